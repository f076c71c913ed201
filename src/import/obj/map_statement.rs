//! An MTL's statement about a map.

use std::path::Path;

use glam::{Affine2, Vec2};

use crate::error::Fault;
use crate::import::companions::Companions;
use crate::import::folder::{Folder, ImageFiles};
use crate::import::udim;
use crate::mesh::{Map, Wrap};

pub(super) struct MapStatement {
    pub files: ImageFiles,
    /// All but its image.
    map: Map,
}

impl MapStatement {
    /// Options may come before or after the name, which may hold spaces.
    pub fn parse(text: &str, library: &Path, folder: Folder) -> Option<Self> {
        const WITH_NUMBERS: &[&str] = &["-o", "-s", "-t", "-mm", "-bm", "-boost", "-texres"];
        const WITH_A_WORD: &[&str] = &["-blendu", "-blendv", "-cc", "-clamp", "-imfchan", "-type", "-colorspace"];
        let (mut scale, mut offset, mut map, mut name) = (Vec2::ONE, Vec2::ZERO, Map::default(), Vec::new());
        let mut words = text.split([' ', '\t']).peekable();
        while let Some(word) = words.next().filter(|word| *word != "#") {
            if WITH_NUMBERS.contains(&word) {
                let values = std::iter::from_fn(|| {
                    words.next_if(|word| word.is_empty() || word.parse::<f32>().is_ok_and(f32::is_finite))
                });
                for (axis, value) in values.filter_map(|value| value.parse().ok()).enumerate() {
                    match word {
                        "-o" if axis < 2 => offset[axis] = value,
                        "-s" if axis < 2 => scale[axis] = value,
                        _ => {}
                    }
                }
            } else if !WITH_A_WORD.contains(&word) {
                name.push(word);
            } else if words.next() == Some("on") && word == "-clamp" {
                map.wrap = [Wrap::Clamp; 2];
            }
        }
        // The file's v runs up.
        map.transform =
            Affine2::from_scale_angle_translation(scale, 0.0, Vec2::new(offset.x, 1.0 - scale.y - offset.y));
        let name = Some(name.join(" ").trim().to_owned()).filter(|name| !name.is_empty())?;
        Some(Self { files: folder.locate_image(&[library, folder.mesh_file], &[&name])?, map })
    }

    pub fn load(&self, companions: &mut Companions) -> Result<Option<Map>, Fault> {
        udim::load(&self.files, self.map, companions)
    }
}
