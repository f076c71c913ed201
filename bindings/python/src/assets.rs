//! Baked models.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use bytemuck::pod_collect_to_vec;
use pyo3::prelude::*;
use scree::glam::{DVec3, UVec2};
use scree::{Alpha, BakeSettings, Image, Map, Mesh, Model, Progress};

use crate::arguments::drawing_with;
use crate::calls::{long, unique_number};
use crate::content;
use crate::inputs::Kind;

/// Levels of detail would save a smaller model less in a few dozen views than their bake takes.
const LEAST_TRIANGLES_FOR_LEVELS: u64 = 1 << 15;

#[pyclass(frozen)]
pub struct Asset {
    /// For drawing it alone.
    pub alone: scree::Asset,
    /// If that has no levels of detail: what to bake them from, and their bake once it has been needed.
    source: Option<(Model, BakeSettings)>,
    with_levels: OnceLock<scree::Asset>,
    pub name: String,
    pub number: u64,
}

impl Asset {
    fn of(alone: scree::Asset, source: Option<(Model, BakeSettings)>, file: Option<&Path>) -> Self {
        let name = file.and_then(Path::file_stem).map_or("mesh".into(), |stem| stem.to_string_lossy().into());
        Self { alone, source, with_levels: OnceLock::new(), name, number: unique_number() }
    }

    fn bake(model: Model, parts: bool, file: Option<&Path>, progress: &Progress) -> anyhow::Result<Self> {
        let mut settings = BakeSettings::default();
        settings.keeps_meshes_whole = !parts;
        let mut quick = settings.clone();
        quick.least_triangles_for_levels = LEAST_TRIANGLES_FOR_LEVELS;
        let label = file.map_or(String::new(), |file| format!("{}: ", file.display()));
        let asset = scree::bake_with_progress(&model, &quick, progress).map_err(|error| match file {
            Some(file) => anyhow::Error::from(error).context(file.display().to_string()),
            None => error.into(),
        })?;
        // Import has told of its own.
        asset.warnings().iter().skip(model.warnings.len()).for_each(|warning| log::warn!("{label}{warning}"));
        let lacks_levels = model.triangle_count() < LEAST_TRIANGLES_FOR_LEVELS;
        Ok(Self::of(asset, lacks_levels.then_some((model, settings)), file))
    }

    /// For a scene or a file, where it may have any number of copies, at any distance.
    pub fn with_levels(&self, progress: &Progress) -> anyhow::Result<&scree::Asset> {
        let Some((model, settings)) = &self.source else { return Ok(&self.alone) };
        if let Some(baked) = self.with_levels.get() {
            return Ok(baked);
        }
        let baked = scree::bake_with_progress(model, settings, progress)?;
        Ok(self.with_levels.get_or_init(|| baked))
    }
}

#[pymethods]
impl Asset {
    #[staticmethod]
    fn open(py: Python, path: PathBuf, parts: bool, cache: bool) -> PyResult<Self> {
        long(py, |progress| {
            let is_baked = Kind::of(&path) == Some(Kind::Baked);
            if !is_baked && content::is_small(&path) {
                let model = scree::import_with_progress(&path, &Default::default(), progress)?;
                return Self::bake(model, parts, Some(&path), progress);
            }
            let drawing = drawing_with(&[]);
            if cache || is_baked {
                let (mut assets, _) = content::open_meshes(&[&path], &drawing, parts, None, progress)?;
                return Ok(Self::of(assets.remove(0), None, Some(&path)));
            }
            let mut recipe = drawing.baking.recipe();
            recipe.bake.keeps_meshes_whole = !parts;
            let (asset, _) = recipe.bake_file(&path, progress)?;
            asset.warnings().iter().for_each(|warning| log::warn!("{}: {warning}", path.display()));
            Ok(Self::of(asset, None, Some(&path)))
        })
    }

    /// `vertices` are the positions in double precision, and the normals, texture coordinates and colours, or nothing for each.
    #[staticmethod]
    fn of_arrays(
        py: Python,
        vertices: (&[u8], &[u8], &[u8], &[u8]),
        faces: &[u8],
        texture: Option<([u32; 2], &[u8])>,
    ) -> PyResult<Self> {
        long(py, |progress| {
            let (positions, normals, uvs, colors) = vertices;
            let positions: Vec<DVec3> = pod_collect_to_vec(positions);
            // Single precision would lose the detail of what lies far from the origin.
            let bounds: scree::Bounds = positions.iter().copied().filter(|position| position.is_finite()).collect();
            let is_far = !bounds.is_empty() && bounds.center().length() > 4.0 * bounds.size().length();
            let origin = if is_far { bounds.center().round() } else { DVec3::ZERO };
            let positions = positions.iter().map(|&position| (position - origin).as_vec3().into()).collect();
            let mut mesh = Mesh::new(positions, pod_collect_to_vec(faces));
            mesh.origin = origin;
            mesh.normals = pod_collect_to_vec(normals);
            mesh.uvs = pod_collect_to_vec(uvs);
            mesh.colors = pod_collect_to_vec(colors);

            let mut model = Model::from(mesh);
            if let Some((size, texels)) = texture {
                let (texels, material): (Vec<[u8; 4]>, _) = (pod_collect_to_vec(texels), &mut model.materials[0]);
                material.base_color = [1.0; 4];
                material.base_color_map = Some(Map::new(0));
                material.alpha =
                    if texels.iter().any(|texel| texel[3] < u8::MAX) { Alpha::Mask(0.5) } else { Alpha::Opaque };
                model.images.push(Image::from_pixels(UVec2::from(size), texels)?);
            }
            Self::bake(model, false, None, progress)
        })
    }

    fn triangles(&self) -> u64 {
        self.alone.info().triangles
    }

    /// Each one's name and seconds.
    fn clips(&self) -> Vec<(String, f64)> {
        self.alone.clips().iter().map(|clip| (clip.name.clone(), clip.duration())).collect()
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        long(py, |progress| Ok(self.with_levels(progress)?.save(path)?))
    }
}
