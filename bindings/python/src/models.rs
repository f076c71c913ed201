//! Assets and scenes.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, ensure};
use bytemuck::pod_collect_to_vec;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use rayon::prelude::*;
use scree::glam::{DAffine3, DMat4, DVec3, UVec2};
use scree::scene::{Node, NodeId, Transform};
use scree::{Alpha, Image, Map, Mesh, Model, Ray};

use crate::arguments::drawing_with;
use crate::calls::{locked, long, short};
use crate::content::{self, Content};

/// A matrix, row by row.
pub type Rows = [[f64; 4]; 4];
type Corners = [[f64; 3]; 2];

/// Rays between two looks at whether the user has given up.
const RAYS_AT_ONCE: usize = 4096;

fn unique_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

pub fn affine(rows: Rows) -> anyhow::Result<DAffine3> {
    ensure!(rows[3] == [0.0, 0.0, 0.0, 1.0], "a matrix's last row must be 0, 0, 0, 1; is it transposed?");
    Ok(DAffine3::from_mat4(DMat4::from_cols_array_2d(&rows).transpose()))
}

pub fn rows(matrix: DAffine3) -> Rows {
    DMat4::from(matrix).transpose().to_cols_array_2d()
}

fn transform(rows: Rows) -> anyhow::Result<Transform> {
    let matrix = affine(rows)?;
    let (transform, size) =
        (Transform::from(matrix), matrix.matrix3.abs().to_cols_array().into_iter().fold(0.0, f64::max));
    ensure!(
        DAffine3::from(transform).matrix3.abs_diff_eq(matrix.matrix3, 1e-4 * size),
        "an instance may be moved, turned and scaled along its axes, but this matrix skews it or is not finite"
    );
    Ok(transform)
}

#[pyclass(frozen)]
pub struct Asset {
    asset: scree::Asset,
    name: String,
    number: u64,
}

#[pymethods]
impl Asset {
    #[staticmethod]
    fn open(py: Python, path: PathBuf, parts: bool, cache: bool) -> PyResult<Self> {
        long(py, |progress| {
            let mut drawing = drawing_with(&[]);
            drawing.spares_cache = true;
            let asset = match cache || crate::inputs::Kind::of(&path) == Some(crate::inputs::Kind::Baked) {
                true => content::open_meshes(&[&path], &drawing, parts, None, progress)?.0.remove(0),
                false => {
                    let mut recipe = drawing.baking.recipe();
                    recipe.bake.keeps_meshes_whole = !parts;
                    let (asset, _) = recipe.bake_file(&path, progress)?;
                    asset.warnings().iter().for_each(|warning| log::warn!("{}: {warning}", path.display()));
                    asset
                }
            };
            Ok(Self {
                asset,
                name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
                number: unique_number(),
            })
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
            let asset = scree::bake_with_progress(&model, &Default::default(), progress)?;
            asset.warnings().iter().for_each(|warning| log::warn!("{warning}"));
            Ok(Self { asset, name: "mesh".to_owned(), number: unique_number() })
        })
    }

    fn triangles(&self) -> u64 {
        self.asset.info().triangles
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        long(py, |_| Ok(self.asset.save(path)?))
    }
}

#[pyclass(frozen)]
pub struct Scene {
    pub scene: Mutex<scree::scene::Scene>,
    /// The name of each asset's mesh, by the asset's number.
    meshes: Mutex<HashMap<u64, String>>,
    pub number: u64,
}

impl Scene {
    fn of(scene: scree::scene::Scene) -> Self {
        Self { scene: scene.into(), meshes: Mutex::default(), number: unique_number() }
    }
}

#[pymethods]
impl Scene {
    #[new]
    fn new(py: Python) -> PyResult<Self> {
        short(py, || {
            let mut scene = scree::scene::Scene::new();
            scene.change_settings(|settings| settings.studio = true)?;
            Ok(Self::of(scene))
        })
    }

    #[staticmethod]
    fn open(py: Python, path: PathBuf) -> PyResult<Self> {
        long(py, |progress| {
            let mut content = Content::load(Some(&path), &drawing_with(&[]), None, progress)?;
            content.scene.wait_for_terrain()?;
            Ok(Self::of(content.scene))
        })
    }

    fn add(&self, py: Python, asset: &Asset, matrix: Rows, name: Option<String>) -> PyResult<u64> {
        short(py, || {
            let (mut scene, mut meshes, transform) = (locked(&self.scene), locked(&self.meshes), transform(matrix)?);
            if !meshes.contains_key(&asset.number) {
                let mut names =
                    (1..).map(|count| if count > 1 { format!("{} {count}", asset.name) } else { asset.name.clone() });
                let name = names.find(|name| scene.meshes().all(|other| other != name)).unwrap_or_default();
                scene.add_mesh(&name, asset.asset.clone())?;
                meshes.insert(asset.number, name);
            }
            let mut node = Node::of_mesh(&meshes[&asset.number]).with_transform(transform);
            node.name = name.unwrap_or_else(|| asset.name.clone());
            node.parts = (asset.asset.parts().nodes().len() > asset.asset.nodes().len()).then(Vec::new);
            Ok(scene.add(node)?.to_bits())
        })
    }

    fn remove(&self, py: Python, node: u64) -> PyResult<()> {
        short(py, || Ok(locked(&self.scene).remove(NodeId::from_bits(node))?))
    }

    fn find(&self, py: Python, name: &str) -> PyResult<Option<u64>> {
        short(py, || Ok(locked(&self.scene).find(name).map(NodeId::to_bits)))
    }

    fn transform(&self, py: Python, node: u64) -> PyResult<Rows> {
        let world = || locked(&self.scene).world_transform(NodeId::from_bits(node));
        short(py, || Ok(rows(world().context("the instance has been removed")?.into())))
    }

    fn set_transform(&self, py: Python, node: u64, matrix: Rows) -> PyResult<()> {
        short(py, || Ok(locked(&self.scene).set_world_transform(NodeId::from_bits(node), transform(matrix)?)?))
    }

    fn bounds(&self, py: Python) -> PyResult<Corners> {
        short(py, || {
            let bounds = locked(&self.scene).shown_bounds();
            ensure!(!bounds.is_empty(), "the scene shows nothing, so it has no bounds");
            Ok([bounds.min.into(), bounds.max.into()])
        })
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        long(py, |_| Ok(locked(&self.scene).save(path)?))
    }

    /// Takes an origin and a direction for each ray. Gives its distance, point, normal and node, all as doubles.
    fn trace<'py>(&self, py: Python<'py>, rays: &[u8]) -> PyResult<Bound<'py, PyByteArray>> {
        let hits = long(py, |progress| {
            let (rays, scene): (Vec<[DVec3; 2]>, _) = (pod_collect_to_vec(rays), &*locked(&self.scene));
            let mut hits: Vec<[f64; 8]> = Vec::with_capacity(rays.len());
            for batch in rays.chunks(RAYS_AT_ONCE) {
                progress.report(0.0)?;
                let traced = batch.par_iter().map(|&[origin, direction]| scene.trace(&Ray::new(origin, direction)));
                hits.extend(traced.collect::<scree::Result<Vec<_>>>()?.into_iter().map(|hit| {
                    let Some(scree::scene::Hit { distance, point, normal, node, .. }) = hit else {
                        return [f64::INFINITY, f64::NAN, f64::NAN, f64::NAN, 0.0, 0.0, 0.0, -1.0];
                    };
                    [distance, point.x, point.y, point.z, normal.x, normal.y, normal.z, node.to_bits() as f64]
                }));
            }
            Ok(hits)
        })?;
        Ok(PyByteArray::new(py, bytemuck::cast_slice(&hits)))
    }
}
