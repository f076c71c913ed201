//! The scene file, checked and with its paths resolved.

use std::io::Read;
use std::path::{Path, PathBuf};

use glam::{DAffine3, DQuat, DVec3, DVec4, UVec3, Vec3};

use super::camera_path::CameraPath;
use super::json;
use crate::camera::{Camera, Projection};
use crate::error::{Fault, Result, ensure, fault};
use crate::files;
use crate::light::{Light, LightKind};
use crate::mesh::Bounds;

/// The most copies that a scene's nodes may make together: 2 GiB of instance records.
const MOST_COPIES: u64 = 1 << 26;

/// The contents of a scene `.json`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SceneFile {
    /// The mesh files and baked files that nodes use, each once.
    pub meshes: Vec<PathBuf>,
    /// The nodes, in the file's order.
    pub nodes: Vec<SceneNode>,
    /// The camera, if the file has one.
    pub camera: Option<CameraPath>,
    /// Its own lights, in the world. The models may have more.
    pub lights: Vec<Light>,
    /// The `.hdr` file that lights it.
    pub environment: Option<PathBuf>,
    /// What multiplies all light.
    pub exposure: Option<f32>,
}

/// A model in a scene, once or in a grid of copies.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SceneNode {
    /// An index into [`SceneFile::meshes`].
    pub mesh: Option<usize>,
    /// From the model's space to the world's, for the first copy.
    pub transform: DAffine3,
    /// Overrides the model's materials.
    pub double_sided: Option<bool>,
    /// Copies along each axis.
    pub count: UVec3,
    /// From one copy to the next along each axis, in the world.
    pub step: DVec3,
}

impl SceneFile {
    /// Reads and checks a scene file. The mesh files are not opened.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = files::read(path)?;
        Self::parse(&bytes, path.parent().unwrap_or(Path::new(""))).map_err(|fault| fault.in_file(path))
    }

    pub(super) fn parse(bytes: &[u8], folder: &Path) -> Result<Self, Fault> {
        let mut text = Vec::new();
        files::decode_text(bytes)?.read_to_end(&mut text)?;
        let source = json::parse(&text)?;
        let mut scene = Self { camera: source.camera.as_ref().map(camera_path).transpose()?, ..Self::default() };
        let lights = source
            .lights
            .iter()
            .enumerate()
            .map(|(index, source)| light(source).map_err(|fault| fault.at(format_args!("light {index}"))));
        scene.lights = lights.collect::<Result<_, _>>()?;
        scene.environment =
            source.environment.as_deref().map(json::local_path).transpose()?.map(|path| folder.join(path));
        ensure!(
            source.exposure.is_none_or(|exposure| exposure.is_normal() && exposure > 0.0),
            "its exposure must be above 0"
        );
        scene.exposure = source.exposure;
        let mut numbers = rustc_hash::FxHashMap::default();
        for (index, node) in source.nodes.iter().enumerate() {
            let mut number_of = |name: &String| {
                let names = source.meshes.keys().map(String::as_str);
                let path = source
                    .meshes
                    .get(name)
                    .ok_or_else(|| fault!("no mesh is named {name:?}; {}", json::suggest(name, names)))?;
                Ok::<_, Fault>(*numbers.entry(path).or_insert_with(|| {
                    scene.meshes.push(folder.join(path));
                    scene.meshes.len() - 1
                }))
            };
            let node = node.mesh.as_ref().map(&mut number_of).transpose().and_then(|mesh| scene_node(node, mesh));
            scene.nodes.push(node.map_err(|fault| fault.at(format_args!("node {index}")))?);
        }
        let copies: u64 = scene.nodes.iter().map(SceneNode::copy_count).sum();
        ensure!(copies <= MOST_COPIES, "its nodes make {copies} copies; the limit is {MOST_COPIES}");
        Ok(scene)
    }
}

impl SceneNode {
    /// One copy of a model.
    pub fn new(mesh: usize, transform: DAffine3) -> Self {
        Self { mesh: Some(mesh), transform, double_sided: None, count: UVec3::ONE, step: DVec3::ZERO }
    }

    /// How many copies there are.
    pub fn copy_count(&self) -> u64 {
        self.count.to_array().iter().fold(1, |product, &count| product.saturating_mul(count.into()))
    }

    /// Each copy's transform. The place along z changes fastest, and that along x slowest.
    pub fn copies(&self) -> impl Iterator<Item = DAffine3> {
        let (along_y, along_z) = (u64::from(self.count.y), u64::from(self.count.z));
        (0..self.copy_count()).map(move |copy| {
            let place =
                DVec3::from([copy / along_z / along_y, copy / along_z % along_y, copy % along_z].map(|i| i as f64));
            DAffine3 { translation: self.transform.translation + place * self.step, ..self.transform }
        })
    }

    /// The box around all copies, given the box around the first.
    pub fn bounds(&self, first: Bounds) -> Bounds {
        if self.copy_count() == 0 {
            return Bounds::EMPTY;
        }
        let reach = (self.count - 1).as_dvec3() * self.step;
        first.union(Bounds { min: first.min + reach, max: first.max + reach })
    }
}

fn scene_node(node: &json::Node, mesh: Option<usize>) -> Result<SceneNode, Fault> {
    let rotation = node.rotation.map_or(DVec4::W, DVec4::from).try_normalize();
    let rotation =
        DQuat::from_vec4(rotation.ok_or_else(|| fault!("its rotation has no length; none is [0, 0, 0, 1]"))?);
    let scale = node.scale.map_or(DVec3::ONE, DVec3::from);
    let (count, step) =
        node.repeat.as_ref().map_or((DVec3::ONE, DVec3::ZERO), |repeat| (repeat.count.into(), repeat.step.into()));
    ensure!(
        count.min_element() >= 0.0 && count.round() == count,
        "its repeat count {count} is not three whole numbers"
    );
    let copies = count.element_product().max(count.max_element());
    ensure!(copies <= MOST_COPIES as f64, "its repeat makes {copies} copies; the limit is {MOST_COPIES}");
    Ok(SceneNode {
        mesh,
        transform: DAffine3::from_scale_rotation_translation(scale, rotation, node.translation.into()),
        double_sided: node.double_sided,
        count: count.as_uvec3(),
        step,
    })
}

fn light(source: &json::Light) -> Result<Light, Fault> {
    let (inner_angle, outer_angle) = (source.inner_angle, source.outer_angle.unwrap_or(45.0));
    ensure!(
        0.0 <= inner_angle && inner_angle <= outer_angle && outer_angle <= 90.0,
        "its angles must rise from 0 to 90 degrees at most"
    );
    let kind = match source.kind {
        json::LightKind::Point => LightKind::Point,
        json::LightKind::Spot => LightKind::Spot { inner_angle, outer_angle },
        json::LightKind::Directional => LightKind::Directional,
    };
    let color = source.color.map_or(Vec3::ONE, Vec3::from) * source.intensity.unwrap_or(1.0);
    let range = source.range.unwrap_or(f32::INFINITY);
    ensure!(
        color.is_finite() && color.min_element() >= 0.0 && range > 0.0,
        "its colour and intensity must be 0 or more, and its range above 0"
    );
    let direction = source
        .direction
        .map_or(Vec3::NEG_Y, Vec3::from)
        .try_normalize()
        .ok_or_else(|| fault!("its direction has no length"))?;
    Ok(Light { kind, color, position: source.position.into(), direction, range })
}

fn camera_path(source: &json::Camera) -> Result<CameraPath, Fault> {
    let at_key = |key: &json::Key| {
        let mut camera = Camera::looking_at(key.eye.into(), key.target.into());
        camera.near = source.near.unwrap_or(camera.near);
        let orthographic = source.ortho_height.map(|height| Projection::Orthographic { height });
        camera.projection =
            orthographic.or(source.fov_y.map(|fov_y| Projection::Perspective { fov_y })).unwrap_or(camera.projection);
        camera
    };
    for (index, key) in source.path.iter().enumerate() {
        at_key(key).validate().map_err(|error| fault!("camera key {index}: {error}"))?;
    }
    let (first, later) = source.path.split_first().ok_or_else(|| fault!("the camera's path has no key"))?;
    Ok(CameraPath {
        start: at_key(first),
        later_keys: later.iter().map(|key| (key.eye.into(), key.target.into())).collect(),
    })
}
