//! The zip archive around a 3MF model.

use std::io::{Cursor, Read};

use rustc_hash::FxHashMap;
use zip::ZipArchive;

use crate::error::{Fault, ensure, fault};
use crate::import::companions::Companions;

/// An archive may inflate to this many bytes, and this many more for each of its own. Models compress some ten to one.
const FREE_BYTES: u64 = 16 << 20;
const MOST_EXPANSION: u64 = 100;

/// Attributes of triangles that Bambu Studio and PrusaSlicer add. They name filaments, and not colours.
const SLICERS_PAINT: [&str; 2] = ["paint_color", "mmu_segmentation"];

pub(super) struct Package {
    archive: ZipArchive<Cursor<Vec<u8>>>,
    /// By their [`part_name`].
    entries: FxHashMap<String, usize>,
    limit: u64,
    inflated: u64,
}

/// The names of parts count from the archive's root, in any letter case.
pub(super) fn part_name(path: &str) -> String {
    path.replace('\\', "/").trim_start_matches('/').to_lowercase()
}

impl Package {
    pub fn open(mut reader: impl Read) -> Result<Self, Fault> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes)?;
        let limit = FREE_BYTES + MOST_EXPANSION * bytes.len() as u64;
        let archive = ZipArchive::new(Cursor::new(bytes))
            .map_err(|error| fault!("not a 3MF file, or one that is cut short: {error}"))?;
        let entries = (0..archive.len()).filter_map(|index| Some((part_name(archive.name_for_index(index)?), index)));
        Ok(Self { entries: entries.collect(), archive, limit, inflated: 0 })
    }

    /// It ends at the size that the archive states, which has been checked.
    fn part(&mut self, name: &str) -> Result<impl Read, Fault> {
        let &index = self.entries.get(&part_name(name)).ok_or_else(|| fault!("its part {name:?} is missing"))?;
        let part = self.archive.by_index(index).map_err(|error| fault!("its part {name:?}: {error}"))?;
        let size = part.size();
        self.inflated = self.inflated.saturating_add(size);
        ensure!(
            self.inflated <= self.limit,
            "it inflates to more than {} MiB, the limit for an archive of its size",
            self.limit >> 20
        );
        // With one byte more, a sound part is read to its end, where its checksum is tested.
        Ok(part.take(size + 1))
    }

    pub fn bytes(&mut self, name: &str) -> Result<Vec<u8>, Fault> {
        let mut bytes = Vec::new();
        self.part(name)?.read_to_end(&mut bytes).map_err(|error| fault!("its part {name:?}: {error}"))?;
        Ok(bytes)
    }

    pub fn model(&mut self, name: &str, companions: &mut Companions) -> Result<lib3mf_core::model::Model, Fault> {
        let bytes = self.bytes(name)?;
        if String::from_utf8_lossy(&bytes)
            .split('=')
            .any(|before| SLICERS_PAINT.iter().any(|name| before.ends_with(name)))
        {
            companions.omit("what was painted on in a slicer");
        }
        let text = crate::files::decode_text(bytes.as_slice()).map_err(|fault| fault.at(name))?;
        lib3mf_core::parser::parse_model(text).map_err(|error| fault!("its part {name:?}: {error}"))
    }

    /// The name of the model that has the build.
    pub fn root(&mut self) -> Result<String, Fault> {
        let relations = lib3mf_core::archive::opc::parse_relationships(&self.bytes("_rels/.rels")?);
        let relations = relations.map_err(|error| fault!("its relationships: {error}"))?;
        let model = relations.iter().find(|relation| relation.rel_type.ends_with("/3dmodel"));
        Ok(part_name(&model.ok_or_else(|| fault!("the archive names no 3D model"))?.target))
    }
}
