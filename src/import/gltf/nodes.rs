//! A glTF scene's node tree, with its lights, cameras, joints and instances.

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4, Vec3};

use super::buffers::Buffers;
use super::document::{self, Attributes, Document, entry};
use crate::camera::{Camera, Projection};
use crate::error::{Fault, ensure};
use crate::import::flaws::Flaws;
use crate::light::{Light, LightKind};
use crate::mesh::{Joint, Node, in_model_space};

/// A node with two parents is copied with all below it, and so a small file could stand for any number.
const MOST_COPIED_NODES: usize = 1 << 18;

pub(super) struct Tree {
    /// Depth first, and without their meshes.
    pub nodes: Vec<Node>,
    /// Each one's index in the file.
    pub sources: Vec<usize>,
    /// For each node of the file, its transform into the model's space.
    in_model: Vec<DAffine3>,
    /// For each node of the file, its indices among `nodes`.
    pub places: Vec<Vec<usize>>,
}

impl Tree {
    pub fn of(document: &Document, scene: Option<usize>, flaws: &mut Flaws) -> Result<Self, Fault> {
        let roots = match scene {
            None if document.scenes.is_empty() => &[][..],
            _ => &entry(&document.scenes, scene.unwrap_or(document.scene), "scene")?.nodes,
        };
        let mut pending: Vec<(usize, Option<usize>)> = roots.iter().rev().map(|&root| (root, None)).collect();
        let (mut nodes, mut sources, mut seen) = (Vec::new(), Vec::<usize>::new(), vec![false; document.nodes.len()]);
        // The way from a root to the latest node, as places in `nodes`.
        let (mut path, mut is_on_path) = (Vec::<usize>::new(), vec![false; document.nodes.len()]);
        while let Some((index, parent)) = pending.pop() {
            let node = entry(&document.nodes, index, "node")?;
            while let Some(left) = path.pop_if(|last| Some(*last) != parent) {
                is_on_path[sources[left]] = false;
            }
            ensure!(!std::mem::replace(&mut is_on_path[index], true), "node {index} is its own ancestor");
            path.push(nodes.len());
            flaws.place = ("node", index as u64);
            if std::mem::replace(&mut seen[index], true) {
                flaws.note("a node with two parents");
            }
            ensure!(
                nodes.len() + pending.len() < document.nodes.len() + MOST_COPIED_NODES,
                "its nodes with several parents make more than {MOST_COPIED_NODES} copies"
            );
            pending.extend(node.children.iter().rev().map(|&child| (child, Some(nodes.len()))));
            let light =
                node.extensions.punctual.as_ref().map(|used| document.extensions.punctual.lights.get(used.light));
            let camera = node.camera.map(|index| document.cameras.get(index));
            if matches!(light, Some(None)) || matches!(camera, Some(None)) {
                flaws.note("a light or a camera that does not exist");
            }
            nodes.push(Node {
                name: node.name.clone(),
                parent,
                transform: transform(node),
                mesh: None,
                light: light.flatten().map(self::light),
                camera: camera.flatten().and_then(self::camera),
            });
            sources.push(index);
        }
        let mut in_model: Vec<DAffine3> = document.nodes.iter().map(transform).collect();
        in_model_space(&nodes).zip(&sources).for_each(|((_, transform), &index)| in_model[index] = transform);
        let mut places = vec![Vec::new(); document.nodes.len()];
        sources.iter().enumerate().for_each(|(place, &index)| places[index].push(place));
        Ok(Self { nodes, sources, in_model, places })
    }

    /// Each joint of a skin, with the transform from the mesh's space to the model's.
    pub fn joints(&self, skin: usize, buffers: &Buffers, flaws: &mut Flaws) -> Result<(Vec<Joint>, Vec<DMat4>), Fault> {
        let skin = entry(&buffers.document.skins, skin, "skin")?;
        let inverses =
            skin.inverse_bind_matrices.map(|index| buffers.read(index, 16, |columns| DMat4::from_cols_array(&columns)));
        let inverses = inverses.transpose()?;
        if inverses.as_ref().is_some_and(|inverses| inverses.len() < skin.joints.len()) {
            flaws.note("a joint without an inverse bind matrix");
        }
        let inverses = inverses.unwrap_or_default().into_iter().chain(std::iter::repeat(DMat4::IDENTITY));
        let joints = skin.joints.iter().zip(inverses).map(|(&index, inverse)| {
            let default = DMat4::from(*entry(&self.in_model, index, "node")?) * inverse;
            // One that is not in the scene stays where it is.
            let node = self.places[index].last().copied();
            let joint_from_mesh = DAffine3::from_mat4(if node.is_some() { inverse } else { default });
            Ok((Joint { node, joint_from_mesh }, default))
        });
        joints.collect()
    }
}

fn composed(translation: [f64; 3], rotation: Option<[f64; 4]>, scale: Option<[f64; 3]>) -> DAffine3 {
    let rotation = DQuat::from_vec4(rotation.map_or(DVec4::W, DVec4::from).normalize_or(DVec4::W));
    DAffine3::from_scale_rotation_translation(scale.map_or(DVec3::ONE, DVec3::from), rotation, translation.into())
}

fn transform(node: &document::Node) -> DAffine3 {
    node.matrix.map_or_else(
        || composed(node.translation, node.rotation, node.scale),
        |matrix| DAffine3::from_mat4(DMat4::from_cols_array(&matrix)),
    )
}

/// The transforms of `EXT_mesh_gpu_instancing`, in their node's space.
pub(super) fn instances(attributes: &Attributes, buffers: &Buffers) -> Result<impl Iterator<Item = DAffine3>, Fault> {
    let counts = attributes
        .values()
        .map(|&index| entry(&buffers.document.accessors, index, "accessor").map(|accessor| accessor.count));
    let counts = counts.collect::<Result<Vec<usize>, Fault>>()?;
    let count = counts.first().copied().unwrap_or(1);
    ensure!(counts.iter().all(|&other| other == count), "its instances' attributes differ in their counts");
    buffers.spend(count, 2 * size_of::<Node>())?;
    let vectors = |name: &str| {
        attributes.get(name).map_or(Ok(Vec::new()), |&index| buffers.read(index, 3, |vector: [f64; 3]| vector))
    };
    let (translations, scales) = (vectors("TRANSLATION")?, vectors("SCALE")?);
    let rotations = attributes
        .get("ROTATION")
        .map_or(Ok(Vec::new()), |&index| buffers.read(index, 4, |rotation: [f64; 4]| rotation))?;
    Ok((0..count).map(move |i| {
        composed(translations.get(i).copied().unwrap_or_default(), rotations.get(i).copied(), scales.get(i).copied())
    }))
}

fn light(source: &document::Light) -> Light {
    let kind = match source.kind.as_str() {
        "directional" => LightKind::Directional,
        "spot" => LightKind::Spot {
            inner_angle: source.spot.inner_cone_angle.to_degrees(),
            outer_angle: source.spot.outer_cone_angle.map_or(45.0, f32::to_degrees),
        },
        _ => LightKind::Point,
    };
    let color = source.color.map_or(Vec3::ONE, Vec3::from) * source.intensity.unwrap_or(1.0);
    Light { range: source.range.filter(|&range| range > 0.0).unwrap_or(f32::INFINITY), ..Light::new(kind, color) }
}

fn camera(source: &document::Camera) -> Option<Camera> {
    let perspective =
        source.perspective.as_ref().map(|lens| (Projection::Perspective { fov_y: lens.yfov.to_degrees() }, lens.znear));
    // Depth needs a near plane that is not at the eye.
    let orthographic = source.orthographic.as_ref().map(|lens| {
        (Projection::Orthographic { height: 2.0 * lens.ymag.abs() }, lens.znear.max(1e-4 * lens.ymag.abs()))
    });
    perspective.or(orthographic).map(|(projection, near)| Camera {
        projection,
        near,
        ..Camera::looking_at(DVec3::ZERO, DVec3::NEG_Z)
    })
}
