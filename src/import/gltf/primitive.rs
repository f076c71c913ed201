//! A glTF mesh's primitives, which all become one [`Mesh`]. Vertices that primitives share are read once, and each mesh takes
//! those that it uses.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::attributes::Reader;
use super::buffers::Buffers;
use super::document::{self, Index, Primitive};
use super::pose::{DefaultPose, PoseKey};
use super::vertices;
use crate::error::{Fault, ensure, fault};
use crate::import::companions::Companions;
use crate::import::flaws::{BAD_MATERIAL, Flaws, SHORT_FACE};
use crate::import::polygon;
use crate::mesh::Mesh;

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;
/// The most that a [`Mesh`] takes for a vertex.
const VERTEX_BYTES: usize = 60;

/// The attributes of a primitive, and of each of its morph targets. Then the view of its Draco data.
type VertexKey<'a> = (Vec<(&'a str, usize)>, Option<usize>);

pub(super) struct MeshReader<'a> {
    buffers: &'a Buffers<'a>,
    /// For each accessor, the first that describes the same data.
    first_alike: Vec<usize>,
    /// How many primitives have these vertices.
    users: FxHashMap<VertexKey<'a>, usize>,
    /// Shared vertices, in each pose that they have been read in.
    posed: FxHashMap<(VertexKey<'a>, PoseKey), Rc<Mesh>>,
}

/// For the shared vertices that a mesh has taken, where they are in it.
type Places = FxHashMap<u32, u32>;

impl<'a> MeshReader<'a> {
    pub fn new(buffers: &'a Buffers<'a>) -> Self {
        let mut firsts = FxHashMap::default();
        let first_alike = buffers.document.accessors.iter().enumerate().map(|(index, own)| match own.buffer_view {
            Some(view) if own.sparse.is_none() => {
                let data = (view, own.byte_offset, own.component_type, own.normalized, own.count, &own.shape);
                *firsts.entry(data).or_insert(index)
            }
            _ => index,
        });
        let mut reader = Self {
            buffers,
            first_alike: first_alike.collect(),
            users: FxHashMap::default(),
            posed: FxHashMap::default(),
        };
        for primitive in buffers.document.meshes.iter().flat_map(|mesh| &mesh.primitives) {
            let key = reader.key(primitive);
            *reader.users.entry(key).or_default() += 1;
        }
        reader
    }

    fn key(&self, primitive: &'a Primitive) -> VertexKey<'a> {
        let attributes = [&primitive.attributes].into_iter().chain(&primitive.targets).flatten();
        let accessors =
            attributes.map(|(name, &index)| (name.as_str(), self.first_alike.get(index).copied().unwrap_or(index)));
        (accessors.collect(), primitive.extensions.draco.as_ref().map(|draco| draco.buffer_view))
    }

    pub fn read(
        &mut self,
        source: &'a document::Mesh,
        pose: &DefaultPose,
        companions: &mut Companions,
    ) -> Result<Mesh, Fault> {
        let (mut mesh, mut shared) = (Mesh::default(), FxHashMap::default());
        for (number, primitive) in source.primitives.iter().enumerate() {
            if primitive.mode.is_some_and(|mode| mode < TRIANGLES) {
                companions.omit("points and lines");
                continue;
            }
            self.append(primitive, pose, &mut mesh, &mut shared, &mut companions.flaws)
                .map_err(|fault| fault.at(format_args!("primitive {number}")))?;
        }
        Ok(mesh)
    }

    fn append(
        &mut self,
        primitive: &'a Primitive,
        pose: &DefaultPose,
        mesh: &mut Mesh,
        shared: &mut FxHashMap<VertexKey<'a>, Places>,
        flaws: &mut Flaws,
    ) -> Result<(), Fault> {
        let (reader, key) = (Reader::new(primitive, self.buffers)?, self.key(primitive));
        let in_pose = (key.clone(), pose.key(primitive));
        let vertices = match self.posed.get(&in_pose) {
            Some(vertices) => vertices.clone(),
            None => match vertices::read(&reader, pose, flaws)? {
                Some(vertices) => Rc::new(vertices),
                None => return Ok(()),
            },
        };
        let (first, count) = (mesh.positions.len() as u32, vertices.positions.len());
        ensure!(first as usize + count < 1 << 30, "the mesh has 2^30 vertices or more");
        let mut triangles = triangles(&reader, count, flaws)?;

        let mut chosen = Vec::new();
        if self.users[&key] > 1 {
            self.posed.insert(in_pose, vertices.clone());
            let places = shared.entry(key).or_default();
            for corner in triangles.as_flattened_mut() {
                *corner = *places.entry(*corner).or_insert_with(|| {
                    chosen.push(*corner);
                    first + chosen.len() as u32 - 1
                });
            }
            self.buffers.spend(chosen.len(), VERTEX_BYTES)?;
        } else {
            chosen.extend(0..count as u32);
            triangles.as_flattened_mut().iter_mut().for_each(|corner| *corner += first);
        }
        vertices::append(mesh, &vertices, &chosen);
        mesh.triangles.extend(triangles);

        let materials = self.buffers.document.materials.len();
        if primitive.material.is_some_and(|Index(index)| index >= materials) {
            flaws.note(BAD_MATERIAL);
        }
        let default = materials + usize::from(!vertices.colors.is_empty());
        let material =
            primitive.material.map(|Index(index)| index).filter(|&index| index < materials).unwrap_or(default);
        mesh.triangle_materials.resize(mesh.triangles.len(), material as u16);
        Ok(())
    }
}

/// Among the primitive's own `count` vertices.
fn triangles(reader: &Reader, count: usize, flaws: &mut Flaws) -> Result<Vec<[u32; 3]>, Fault> {
    let Reader { primitive, buffers, draco } = reader;
    let mode = primitive.mode.filter(|_| draco.is_none()).unwrap_or(TRIANGLES);
    let indices: Vec<u32> = match (draco, primitive.indices) {
        (Some(draco), _) => draco.faces().as_flattened().iter().map(|point| point.0).collect(),
        (None, Some(indices)) => buffers.read(indices, 1, |[index]| index as u32)?,
        (None, None) => (0..count as u32).collect(),
    };
    buffers.spend(indices.len(), if mode == TRIANGLES { 4 } else { 14 })?;
    for &index in &indices {
        ensure!((index as usize) < count, "it uses vertex {index}, but there are {count}");
    }
    match mode {
        TRIANGLES => {
            let (whole, rest) = indices.as_chunks();
            if !rest.is_empty() {
                flaws.note(SHORT_FACE);
            }
            Ok(whole.to_vec())
        }
        STRIP => Ok(polygon::strip(&indices).collect()),
        FAN => Ok(indices.windows(2).skip(1).map(|edge| [edge[0], edge[1], indices[0]]).collect()),
        _ => Err(fault!("{mode} is not a primitive mode")),
    }
}
