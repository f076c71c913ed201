//! Poses a file's meshes on the CPU, with none of Scree's code: glTF by its specification, and FBX by `ufbx`'s own evaluation.

use std::path::Path;

use scree::glam::{DMat4, DQuat, DVec3};
use serde_json::Value;

/// Triangles in the model's space.
#[derive(Default)]
pub struct Posed {
    pub points: Vec<DVec3>,
    pub corners: Vec<u32>,
}

impl Posed {
    pub fn ply(&self) -> Vec<u8> {
        let (points, faces) = (self.points.len(), self.corners.len() / 3);
        let mut bytes = format!(
            "ply\nformat binary_little_endian 1.0\nelement vertex {points}\nproperty float x\nproperty float y\n\
             property float z\nelement face {faces}\nproperty list uchar int vertex_indices\nend_header\n"
        )
        .into_bytes();
        bytes.extend(self.points.iter().flat_map(|point| point.as_vec3().to_array()).flat_map(f32::to_le_bytes));
        for face in self.corners.chunks(3) {
            bytes.push(3);
            bytes.extend(face.iter().flat_map(|corner| corner.to_le_bytes()));
        }
        bytes
    }
}

/// For a `.glb` or an `.fbx`.
pub fn pose(file: &Path, clip: usize, time: f64) -> Posed {
    match file.extension().unwrap() == "fbx" {
        true => pose_fbx(file, clip, time),
        false => Glb::read(file).pose(clip, time),
    }
}

fn pose_fbx(file: &Path, clip: usize, time: f64) -> Posed {
    let options = ufbx::LoadOpts {
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        evaluate_skinning: true,
        ..Default::default()
    };
    let at_rest = ufbx::load_file(file.to_str().unwrap(), options).unwrap();
    let (stack, options) =
        (&at_rest.anim_stacks[clip], ufbx::EvaluateOpts { evaluate_skinning: true, ..Default::default() });
    let scene = ufbx::evaluate_scene(&at_rest, &stack.anim, stack.time_begin + time, options).unwrap();
    let mut posed = Posed::default();
    for (node, mesh) in scene.nodes.iter().filter_map(|node| Some((node, node.mesh.as_ref()?))) {
        for &face in &mesh.faces {
            for corner in fan(&at_rest.meshes[mesh.element.typed_id as usize], face) {
                let own = mesh.skinned_position[corner];
                let point =
                    if mesh.skinned_is_local { ufbx::transform_position(&node.geometry_to_world, own) } else { own };
                posed.corners.push(posed.points.len() as u32);
                posed.points.push(DVec3::new(point.x, point.y, point.z));
            }
        }
    }
    posed
}

/// FBX leaves open how a quad that is not flat splits. Scree's manual says: from its first corner, unless only the other diagonal lies within it.
fn fan(mesh: &ufbx::Mesh, face: ufbx::Face) -> impl Iterator<Item = usize> {
    let (first, count) = (face.index_begin as usize, face.num_indices as usize);
    assert!(count <= 4);
    let corner = move |place: usize| first + place % count;
    let [a, b, c, d] =
        [0, 1, 2, 3].map(|place| mesh.skinned_position[corner(place)]).map(|own| DVec3::new(own.x, own.y, own.z));
    let axis = (c - a).cross(d - b).abs().max_position();
    let lies_within = |[a, b, c, d]: [DVec3; 4]| (b - a).cross(c - a)[axis] * (c - a).cross(d - a)[axis] >= 0.0;
    let hub = usize::from(!lies_within([a, b, c, d]) && lies_within([b, c, d, a]));
    (1..count - 1).flat_map(move |place| [hub, hub + place, hub + place + 1].map(corner))
}

struct Glb {
    json: Value,
    buffer: Vec<u8>,
}

fn index(value: &Value) -> Option<usize> {
    Some(value.as_u64()? as usize)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn numbers(value: &Value, usual: &[f64]) -> Vec<f64> {
    value.as_array().map_or(usual.to_vec(), |all| all.iter().map(|number| number.as_f64().unwrap()).collect())
}

impl Glb {
    fn read(file: &Path) -> Self {
        let bytes = std::fs::read(file).unwrap();
        let end = 20 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        Self { json: serde_json::from_slice(&bytes[20..end]).unwrap(), buffer: bytes[end + 8..].to_vec() }
    }

    /// All its numbers, end to end.
    fn accessor(&self, number: &Value) -> Vec<f64> {
        let accessor = &self.json["accessors"][index(number).unwrap()];
        let view = &self.json["bufferViews"][index(&accessor["bufferView"]).unwrap()];
        assert!(accessor["sparse"].is_null());
        let width = match accessor["type"].as_str().unwrap() {
            "SCALAR" => 1,
            "MAT4" => 16,
            vector => vector[3..].parse().unwrap(),
        };
        type Read = fn(&[u8]) -> f64;
        let (size, largest, read): (usize, f64, Read) = match index(&accessor["componentType"]).unwrap() {
            5121 => (1, 255.0, |bytes| bytes[0].into()),
            5123 => (2, 65535.0, |bytes| bytemuck::pod_read_unaligned::<u16>(bytes).into()),
            5125 => (4, 1.0, |bytes| bytemuck::pod_read_unaligned::<u32>(bytes).into()),
            5126 => (4, 1.0, |bytes| bytemuck::pod_read_unaligned::<f32>(bytes).into()),
            other => panic!("component type {other}"),
        };
        let start = index(&view["byteOffset"]).unwrap_or(0) + index(&accessor["byteOffset"]).unwrap_or(0);
        let stride = index(&view["byteStride"]).unwrap_or(width * size);
        let unit = if accessor["normalized"] == true { largest } else { 1.0 };
        let rows =
            (0..index(&accessor["count"]).unwrap()).map(|row| &self.buffer[start + row * stride..][..width * size]);
        rows.flat_map(|row| row.chunks(size)).map(|bytes| read(bytes) / unit).collect()
    }

    fn sample(&self, sampler: &Value, is_rotation: bool, time: f64) -> Vec<f64> {
        let (times, values) = (self.accessor(&sampler["input"]), self.accessor(&sampler["output"]));
        let keys: Vec<&[f64]> = values.chunks(values.len() / times.len()).collect();
        let before = times.iter().rposition(|&key| key <= time);
        let (from, to) = before.map_or((0, 0), |from| (from, (from + 1).min(times.len() - 1)));
        let span = times[to] - times[from];
        let t = if span > 0.0 { (time - times[from]) / span } else { 0.0 };
        let (a, b) = (keys[from], keys[to]);
        match sampler["interpolation"].as_str().unwrap_or("LINEAR") {
            "STEP" => a.to_vec(),
            "CUBICSPLINE" => {
                let (width, t2, t3) = (a.len() / 3, t * t, t * t * t);
                let part = |i: usize| {
                    (2.0 * t3 - 3.0 * t2 + 1.0) * a[width + i]
                        + span * (t3 - 2.0 * t2 + t) * a[2 * width + i]
                        + (3.0 * t2 - 2.0 * t3) * b[width + i]
                        + span * (t3 - t2) * b[i]
                };
                (0..width).map(part).collect()
            }
            _ if is_rotation => {
                DQuat::from_slice(a).normalize().slerp(DQuat::from_slice(b).normalize(), t).to_array().into()
            }
            _ => a.iter().zip(b).map(|(a, b)| a + t * (b - a)).collect(),
        }
    }

    fn pose(&self, clip: usize, time: f64) -> Posed {
        let (mut nodes, animation) = (list(&self.json["nodes"]).to_vec(), &self.json["animations"][clip]);
        for channel in list(&animation["channels"]) {
            let (path, node) =
                (channel["target"]["path"].as_str().unwrap(), index(&channel["target"]["node"]).unwrap());
            let sampler = &animation["samplers"][index(&channel["sampler"]).unwrap()];
            nodes[node][path] = self.sample(sampler, path == "rotation", time).into();
        }
        let mut placed = vec![None; nodes.len()];
        let roots = list(&self.json["scenes"][index(&self.json["scene"]).unwrap_or(0)]["nodes"]);
        let mut pending: Vec<(&Value, DMat4)> = roots.iter().map(|root| (root, DMat4::IDENTITY)).collect();
        while let Some((number, parent)) = pending.pop() {
            let node = &nodes[index(number).unwrap()];
            let parts = DMat4::from_scale_rotation_translation(
                DVec3::from_slice(&numbers(&node["scale"], &[1.0; 3])),
                DQuat::from_slice(&numbers(&node["rotation"], &[0.0, 0.0, 0.0, 1.0])).normalize(),
                DVec3::from_slice(&numbers(&node["translation"], &[0.0; 3])),
            );
            let world = parent * DMat4::from_cols_slice(&numbers(&node["matrix"], &parts.to_cols_array()));
            placed[index(number).unwrap()] = Some(world);
            pending.extend(list(&node["children"]).iter().map(|child| (child, world)));
        }
        let mut posed = Posed::default();
        for (node, world) in nodes.iter().zip(&placed).filter_map(|(node, world)| Some((node, (*world)?))) {
            let Some(mesh) = index(&node["mesh"]).map(|mesh| &self.json["meshes"][mesh]) else { continue };
            let joints = index(&node["skin"]).map(|skin| self.joints(&self.json["skins"][skin], &placed));
            let weights = numbers(&node["weights"], &numbers(&mesh["weights"], &[]));
            for primitive in list(&mesh["primitives"]) {
                let points = self.points(primitive, &weights, joints.as_deref(), world);
                let corners = match &primitive["indices"] {
                    Value::Null => (0..points.len()).collect(),
                    indices => Vec::from_iter(self.accessor(indices).into_iter().map(|corner| corner as usize)),
                };
                posed.corners.extend(corners.iter().map(|corner| (posed.points.len() + corner) as u32));
                posed.points.extend(points);
            }
        }
        posed
    }

    fn joints(&self, skin: &Value, placed: &[Option<DMat4>]) -> Vec<DMat4> {
        let inverses = self.accessor(&skin["inverseBindMatrices"]);
        let joints = list(&skin["joints"]).iter().zip(inverses.chunks(16));
        joints.map(|(node, inverse)| placed[index(node).unwrap()].unwrap() * DMat4::from_cols_slice(inverse)).collect()
    }

    fn points(&self, primitive: &Value, morphs: &[f64], joints: Option<&[DMat4]>, world: DMat4) -> Vec<DVec3> {
        let attributes = &primitive["attributes"];
        let mut coordinates = self.accessor(&attributes["POSITION"]);
        for (target, weight) in list(&primitive["targets"]).iter().zip(morphs) {
            coordinates
                .iter_mut()
                .zip(self.accessor(&target["POSITION"]))
                .for_each(|(own, offset)| *own += weight * offset);
        }
        let points = coordinates.chunks(3).map(DVec3::from_slice);
        let Some(joints) = joints else { return points.map(|point| world.transform_point3(point)).collect() };
        assert!(attributes["JOINTS_1"].is_null());
        let [numbers, weights] = ["JOINTS_0", "WEIGHTS_0"].map(|name| self.accessor(&attributes[name]));
        let skinned = points.zip(numbers.chunks(4).zip(weights.chunks(4))).map(|(point, (numbers, weights))| {
            let moved = |(&joint, weight): (&f64, &f64)| joints[joint as usize].transform_point3(point) * weight;
            numbers.iter().zip(weights).map(moved).sum::<DVec3>() / weights.iter().sum::<f64>()
        });
        skinned.collect()
    }
}
