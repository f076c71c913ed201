//! Scenes.

use std::collections::hash_map::{Entry, HashMap};
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Context, ensure};
use bytemuck::pod_collect_to_vec;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use rayon::prelude::*;
use scree::Ray;
use scree::glam::{DAffine3, DMat4, DVec3};
use scree::scene::{Animation, Node, NodeId, Transform};

use crate::arguments::drawing_with;
use crate::assets::Asset;
use crate::calls::{locked, long, short, unique_number};
use crate::content::Content;

/// A matrix, row by row.
pub type Rows = [[f64; 4]; 4];
type Corners = [[f64; 3]; 2];

/// Rays between two looks at whether the user has given up.
const RAYS_AT_ONCE: usize = 4096;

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

    /// `is_alone`: it is all that the scene will ever show.
    fn add(&self, py: Python, asset: &Asset, matrix: Rows, name: Option<String>, is_alone: bool) -> PyResult<u64> {
        long(py, |progress| {
            let baked = if is_alone { &asset.alone } else { asset.with_levels(progress)? };
            let (mut scene, mut meshes, transform) = (locked(&self.scene), locked(&self.meshes), transform(matrix)?);
            if let Entry::Vacant(place) = meshes.entry(asset.number) {
                let mut names =
                    (1..).map(|count| if count > 1 { format!("{} {count}", asset.name) } else { asset.name.clone() });
                let name = names.find(|name| scene.meshes().all(|other| other != name)).unwrap_or_default();
                scene.add_mesh(&name, baked.clone())?;
                place.insert(name);
            }
            let mut node = Node::of_mesh(&meshes[&asset.number]).with_transform(transform);
            node.name = name.unwrap_or_else(|| asset.name.clone());
            node.parts = (baked.parts().nodes().len() > baked.nodes().len()).then(Vec::new);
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

    /// `manner` is the time, the speed, whether it loops, and the seconds of its fade.
    fn play(&self, py: Python, node: u64, clip: Option<String>, manner: (f64, f64, bool, f64)) -> PyResult<()> {
        short(py, || {
            let (mut scene, id) = (locked(&self.scene), NodeId::from_bits(node));
            let node = scene.node(id).context("the instance has been removed")?;
            let asset = node.mesh.as_ref().and_then(|mesh| scene.mesh_asset(mesh)).context("it shows no model")?;
            clip.as_ref().map(|name| asset.find_clip(name)).transpose()?;
            let mut animation: Animation = node.animation.as_deref().cloned().unwrap_or_default();
            animation.clip = clip;
            (animation.time, animation.speed, animation.is_looping, animation.fade) = manner;
            scene.change(id, |node| node.animation = Some(animation.into()))?;
            // The same clip starts again too.
            Ok(scene.seek(id, manner.0)?)
        })
    }

    fn time(&self, py: Python, node: u64) -> PyResult<f64> {
        short(py, || Ok(locked(&self.scene).player(NodeId::from_bits(node)).map_or(0.0, scree::Player::time)))
    }

    fn seek(&self, py: Python, node: u64, time: f64) -> PyResult<()> {
        short(py, || Ok(locked(&self.scene).seek(NodeId::from_bits(node), time)?))
    }

    fn advance(&self, py: Python, seconds: f64) -> PyResult<()> {
        long(py, |_| Ok(locked(&self.scene).tick(seconds)?))
    }

    fn bounds(&self, py: Python) -> PyResult<Corners> {
        long(py, |_| {
            let bounds = locked(&self.scene).tight_bounds()?;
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
