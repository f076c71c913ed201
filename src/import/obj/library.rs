//! MTL files, and the metallic-roughness material that is closest to each of their definitions.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::map_statement::MapStatement;
use crate::error::{Fault, ensure};
use crate::files;
use crate::import::companions::Companions;
use crate::import::folder::{Folder, ImageFiles};
use crate::import::maps;
use crate::import::text::{self, Lines};
use crate::mesh::color::linear_from_srgb;
use crate::mesh::{Alpha, Material};

const NUMBER_KEYWORDS: &[&str] = &["kd", "ke", "ns", "d", "tr", "pr", "pm"];
const MAP_KEYWORDS: &[&str] = &["map_kd", "map_d", "map_ke", "map_pr", "map_pm", "norm", "map_bump", "bump"];

/// What a `newmtl` block says, by keyword in lower case.
#[derive(Default)]
pub(super) struct Definition {
    pub name: Vec<u8>,
    /// A single number stands for all three.
    numbers: BTreeMap<String, [f32; 3]>,
    maps: BTreeMap<String, MapStatement>,
}

/// The files that `mtllib` statements name. One may be a name with spaces, or several names.
pub(super) fn paths(statements: &[String], folder: Folder) -> BTreeSet<PathBuf> {
    let obj = folder.mesh_file;
    let of_statement = |statement: &String| {
        let whole = folder.locate(obj, statement);
        let parts: Vec<PathBuf> = statement
            .split_whitespace()
            .map(|name| folder.locate(obj, name))
            .filter(|path| folder.has_file(path))
            .collect();
        // An OBJ and its library are often renamed together.
        let namesake = Some(obj.with_extension("mtl")).filter(|path| folder.has_file(path));
        if folder.has_file(&whole) {
            vec![whole]
        } else if parts.is_empty() {
            vec![namesake.unwrap_or(whole)]
        } else {
            parts
        }
    };
    statements.iter().collect::<BTreeSet<_>>().into_iter().flat_map(of_statement).collect()
}

/// The definitions, by their names in lower case. A library that cannot be read is left out.
/// Also tells whether any library could be read.
pub(super) fn read_all(
    statements: &[String],
    companions: &mut Companions,
) -> (BTreeMap<String, Vec<Definition>>, bool) {
    let mut is_any_read = false;
    let mut by_name: BTreeMap<String, Vec<Definition>> = BTreeMap::new();
    for path in paths(statements, companions.folder) {
        let bytes = companions.folder.read(&path);
        match bytes.and_then(|bytes| read(&bytes, &path, companions).map_err(|fault| fault.in_file(&path))) {
            Ok(definitions) => {
                is_any_read = true;
                for definition in definitions {
                    by_name
                        .entry(String::from_utf8_lossy(&definition.name).to_lowercase())
                        .or_default()
                        .push(definition);
                }
            }
            Err(error) => companions.omit(format!("materials ({})", companions.describe(&error))),
        }
    }
    (by_name, is_any_read)
}

/// The definition of a name, in any letter case. A comment may follow the name, here or there.
pub(super) fn find<'a>(definitions: &'a BTreeMap<String, Vec<Definition>>, name: &[u8]) -> Option<&'a Definition> {
    let whole = String::from_utf8_lossy(name).to_lowercase();
    let bare = without_comment(&whole);
    let commented = || {
        definitions
            .range(bare.to_owned()..)
            .take_while(|(own, _)| own.starts_with(bare))
            .find(|(own, _)| without_comment(own) == bare)
    };
    let alike = definitions.get(&whole).or_else(|| Some(commented()?.1))?;
    alike.iter().find(|own| own.name == name).or(alike.last())
}

/// 3ds Max numbers its materials as `Material #25`, which is no comment.
fn without_comment(name: &str) -> &str {
    let is_comment = |&at: &usize| !name[at + 1..].starts_with(|next: char| next.is_ascii_digit());
    name.match_indices('#').map(|(at, _)| at).find(is_comment).map_or(name, |at| name[..at].trim_end())
}

fn finite_number(word: &[u8]) -> Result<f64, Fault> {
    let value = text::number(word)?;
    ensure!((value as f32).is_finite(), "{} is not finite", text::quoted(word));
    Ok(value)
}

fn read(bytes: &[u8], path: &Path, companions: &mut Companions) -> Result<Vec<Definition>, Fault> {
    let (mut lines, mut definitions) = (Lines::new(files::decode_text(bytes)?), Vec::new());
    while lines.advance()? {
        lines.join_continued()?;
        let mut words = lines.words();
        let keyword = String::from_utf8_lossy(words.next().unwrap_or_default()).to_lowercase();
        definitions.extend(
            (keyword == "newmtl").then(|| Definition { name: lines.rest_bytes(1).to_vec(), ..Definition::default() }),
        );
        let Some(definition) = definitions.last_mut() else { continue };
        if MAP_KEYWORDS.contains(&keyword.as_str()) {
            definition
                .maps
                .extend(MapStatement::parse(&lines.rest(1), path, companions.folder).map(|map| (keyword, map)));
        } else if NUMBER_KEYWORDS.contains(&keyword.as_str()) {
            match words.filter(|word| *word != b"-halo").take(3).map(finite_number).collect::<Result<Vec<f64>, Fault>>()
            {
                Ok(values) => definition.numbers.extend(
                    values.first().map(|first| (keyword, [0, 1, 2].map(|i| *values.get(i).unwrap_or(first) as f32))),
                ),
                Err(fault) => {
                    companions.omit(format!("a value ({})", companions.describe(&lines.locate(fault).in_file(path))))
                }
            }
        }
    }
    Ok(definitions)
}

impl Definition {
    pub fn images(&self) -> impl Iterator<Item = ImageFiles> {
        self.maps.values().map(|map| map.files.clone())
    }

    pub fn material(&self, plain: &Material, has_uvs: bool, companions: &mut Companions) -> Result<Material, Fault> {
        let number = |keyword: &str| self.numbers.get(keyword).map(|values| values[0]);
        let color = |keyword: &str| self.numbers.get(keyword).map(|values| values.map(linear_from_srgb));
        let mut load = |keywords: &[&str]| {
            let statement = keywords.iter().find_map(|keyword| self.maps.get(*keyword)).filter(|_| has_uvs);
            statement.map_or(Ok(None), |statement| statement.load(companions))
        };
        let (diffuse, opacity, emissive_map) = (load(&["map_kd"])?, load(&["map_d"])?, load(&["map_ke"])?);
        let (roughness, metallic, bump) =
            (load(&["map_pr"])?, load(&["map_pm"])?, load(&["norm", "map_bump", "bump"])?);
        let (base_color_map, alpha) = maps::with_alpha(diffuse, opacity, companions);
        // Exporters write the texture's mean colour beside it, or black, or a grey of their own.
        let [red, green, blue] =
            diffuse.map(|_| [1.0; 3]).or(color("kd")).unwrap_or(std::array::from_fn(|i| plain.base_color[i]));
        // Some write "Tr 1" for an opaque material.
        let cover = number("d").or(number("tr").map(|clear| 1.0 - clear).filter(|&cover| cover > 0.0)).unwrap_or(1.0);
        // The roughness whose highlight is as wide as this Phong exponent's.
        let from_exponent = number("ns").map(|exponent| (2.0 / (exponent.max(0.0) + 2.0)).powf(0.25));
        Ok(Material {
            base_color: [red, green, blue, cover],
            alpha: if cover < 1.0 { Alpha::Blend } else { alpha },
            roughness: roughness.map(|_| 1.0).or(number("pr")).or(from_exponent).unwrap_or(plain.roughness),
            metallic: metallic.map(|_| 1.0).or(number("pm")).unwrap_or(0.0),
            emissive: color("ke")
                .filter(|color| *color != [0.0; 3])
                .or(emissive_map.map(|_| [1.0; 3]))
                .unwrap_or_default(),
            base_color_map,
            emissive_map,
            metallic_roughness_map: maps::metallic_roughness(metallic, roughness, companions),
            normal_map: bump.filter(|map| maps::holds_normals(map, companions)),
            ..plain.clone()
        })
    }
}
