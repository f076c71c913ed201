//! A generated glTF with a skin, a morph target, a rigid part on a bone, and keys of every kind.

use scree::Mesh;
use scree::glam::{Mat4, Quat, Vec3};
use serde_json::{Value, json};

const BONES: usize = 6;
const BONE_LENGTH: f32 = 1.0;

/// Its lists may be spoilt before it is written.
pub struct Worm {
    mesh: Mesh,
    pub joints: Vec<[u16; 4]>,
    pub weights: Vec<[f32; 4]>,
    /// Of the keys of its first clip.
    pub times: [f32; 3],
    /// The nodes of its skin.
    pub bones: Vec<usize>,
}

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    fn add<T: bytemuck::Pod>(&mut self, rows: &[T], kind: &str, component: u32) -> usize {
        self.views.push(json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": size_of_val(rows) }));
        self.bytes.extend(bytemuck::cast_slice(rows));
        let number = self.accessors.len();
        self.accessors
            .push(json!({ "bufferView": number, "count": rows.len(), "type": kind, "componentType": component }));
        number
    }

    fn floats<T: bytemuck::Pod>(&mut self, rows: &[T], kind: &str) -> usize {
        self.add(rows, kind, 5126)
    }
}

impl Worm {
    /// It has `8 * resolution * resolution` triangles, and stands from 0 to about 6 on the Y axis.
    pub fn new(resolution: u32) -> Self {
        let mut mesh = Mesh::rock(3, resolution);
        mesh.positions.iter_mut().for_each(|[x, y, z]| [*x, *y, *z] = [0.7 * *x, 3.0 * *y + 3.0, 0.7 * *z]);
        // A quadratic B-spline over the bones.
        let bind = |&[_, y, _]: &[f32; 3]| {
            let (bone, share) = ((y / BONE_LENGTH).floor(), (y / BONE_LENGTH).rem_euclid(1.0));
            let joints = [-1.0, 0.0, 1.0, -9.0].map(|step| (bone + step).clamp(0.0, BONES as f32 - 1.0) as u16);
            (joints, [0.5 * (1.0 - share).powi(2), 0.75 - (share - 0.5).powi(2), 0.5 * share * share, 0.0])
        };
        let (joints, weights) = mesh.positions.iter().map(bind).unzip();
        Self { mesh, joints, weights, times: [0.0, 0.8, 2.0], bones: (0..BONES).collect() }
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut buffer = Buffer::default();
        let swelling = |&[x, y, z]: &[f32; 3]| [x, 0.0, z].map(|part| part * (1.0 - (y - 3.0).abs()).max(0.0));
        let offsets: Vec<[f32; 3]> = self.mesh.positions.iter().map(swelling).collect();
        let body = json!({
            "attributes": {
                "POSITION": buffer.floats(&self.mesh.positions, "VEC3"),
                "JOINTS_0": buffer.add(&self.joints, "VEC4", 5123),
                "WEIGHTS_0": buffer.floats(&self.weights, "VEC4"),
            },
            "indices": buffer.add(self.mesh.triangles.as_flattened(), "SCALAR", 5125),
            "targets": [{ "POSITION": buffer.floats(&offsets, "VEC3") }],
        });
        let pebble = Mesh::rock(1, 2);
        let hat = json!({
            "attributes": { "POSITION": buffer.floats(&pebble.positions, "VEC3") },
            "indices": buffer.add(pebble.triangles.as_flattened(), "SCALAR", 5125),
        });
        let inverses: Vec<Mat4> =
            (0..BONES).map(|bone| Mat4::from_translation(-Vec3::Y * BONE_LENGTH * bone as f32)).collect();
        let skin = json!({ "joints": self.bones, "inverseBindMatrices": buffer.floats(&inverses, "MAT4") });
        let bone = |number: usize| {
            let rise = if number == 0 { 0.0 } else { BONE_LENGTH };
            json!({ "name": format!("bone {number}"), "translation": [0, rise, 0], "children": [number + 1] })
        };
        let mut nodes: Vec<Value> = (0..BONES).map(bone).collect();
        nodes.push(json!({ "name": "hat", "mesh": 1, "translation": [0, 1.3, 0], "scale": [0.6, 0.2, 0.6] }));
        // A skin does not follow the node that shows it.
        nodes.push(json!({ "name": "body", "mesh": 0, "skin": 0, "translation": [5, 0, 0] }));
        let animations = self.animations(&mut buffer);
        let mut text = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0, BONES + 1] }],
            "nodes": nodes,
            "meshes": [{ "primitives": [body] }, { "primitives": [hat] }],
            "skins": [skin],
            "animations": animations,
            "buffers": [{ "byteLength": buffer.bytes.len() }],
            "bufferViews": buffer.views,
            "accessors": buffer.accessors,
        })
        .to_string();
        text.push_str(&" ".repeat(text.len().next_multiple_of(4) - text.len()));
        let length = |bytes: usize| (bytes as u32).to_le_bytes();
        let (text, bytes) = (text.as_bytes(), &buffer.bytes[..]);
        let whole = length(28 + text.len() + bytes.len());
        [b"glTF", &length(2)[..], &whole, &length(text.len()), b"JSON", text, &length(bytes.len()), b"BIN\0", bytes]
            .concat()
    }

    fn animations(&self, buffer: &mut Buffer) -> Value {
        let turns = [Vec3::new(0.1, 0.0, -0.2), Vec3::new(0.1, 0.5, 0.6), Vec3::new(-0.5, -0.3, 0.0)];
        let turns = turns.map(Quat::from_scaled_axis);
        let bend = json!({ "input": buffer.floats(&self.times, "SCALAR"), "output": buffer.floats(&turns, "VEC4") });
        let channel = |sampler: usize, node: usize, path: &str| json!({ "sampler": sampler, "target": { "node": node, "path": path } });

        let times = buffer.floats(&[0.25_f32, 1.0, 1.5], "SCALAR");
        let slope = Quat::from_xyzw(0.8, 0.0, 0.3, 0.0);
        let cubic = turns.map(|turn| [slope, turn, -slope]);
        let sizes = [Vec3::ONE, Vec3::new(1.4, 0.8, 1.2), Vec3::splat(0.6)];
        let samplers = json!([
            { "input": times, "output": buffer.floats(cubic.as_flattened(), "VEC4"), "interpolation": "CUBICSPLINE" },
            { "input": times, "output": buffer.floats(&sizes, "VEC3"), "interpolation": "STEP" },
            { "input": times, "output": buffer.floats(&[0.2_f32, 1.5, -0.5], "SCALAR") },
            { "input": times, "output": buffer.floats(&[Vec3::ZERO, Vec3::X, Vec3::NEG_Z], "VEC3") },
        ]);
        let swell = [
            channel(0, 2, "rotation"),
            channel(1, 4, "scale"),
            channel(2, BONES + 1, "weights"),
            channel(3, 0, "translation"),
        ];
        json!([
            { "name": "bend", "samplers": [bend], "channels": Vec::from_iter((1..BONES).map(|bone| channel(0, bone, "rotation"))) },
            { "name": "swell", "samplers": samplers, "channels": swell },
        ])
    }
}
