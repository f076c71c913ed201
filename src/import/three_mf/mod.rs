//! The 3D Manufacturing Format, with its materials and production extensions. Models come in metres with +Y up.

mod geometry;
mod package;

use std::io::Read;
use std::rc::Rc;

use glam::{DAffine3, DVec3, Mat4};
use lib3mf_core::model::{self as file, Geometry, ResourceId};
use rustc_hash::FxHashMap;

use super::companions::Companions;
use super::sides;
use crate::error::{Fault, ensure, fault};
use crate::mesh::{Model, Node};
use geometry::Materials;
use package::{Package, part_name};

/// Components hold components, and so a small file could stand for any number of nodes.
const MOST_NODES: usize = 1 << 21;
const DEEPEST_NESTING: usize = 100;

/// An object of the file, which any number of nodes may show.
struct Object {
    name: String,
    mesh: Option<usize>,
    components: Vec<(Rc<Object>, DAffine3)>,
    /// Its own, and those of its components.
    node_count: usize,
}

struct Reader<'a, 'b> {
    package: Package,
    parts: FxHashMap<String, Rc<file::Model>>,
    objects: FxHashMap<(String, ResourceId), Rc<Object>>,
    materials: Materials,
    model: Model,
    companions: &'a mut Companions<'b>,
}

pub(super) fn read(reader: impl Read, companions: &mut Companions) -> Result<Model, Fault> {
    let mut package = Package::open(reader)?;
    let root = package.root()?;
    let (parts, objects, materials, model) = Default::default();
    let mut reader = Reader { package, parts, objects, materials, model, companions };
    let part = reader.part(&root)?;
    let items =
        part.build.items.iter().map(|item| (item.path.as_deref(), item.object_id, item.transform.to_cols_array()));
    let build = reader.assemble(String::new(), &root, items, 0)?;

    let in_metres = Model::Y_UP_FROM_Z_UP * DAffine3::from_scale(DVec3::splat(part.unit.scale_factor()));
    let (mut model, mut pending) = (reader.model, vec![(&build, in_metres, None)]);
    while let Some((object, transform, parent)) = pending.pop() {
        let place = Some(model.nodes.len());
        model.nodes.push(Node { name: object.name.clone(), parent, transform, mesh: object.mesh, ..Node::default() });
        pending.extend(object.components.iter().rev().map(|(component, transform)| (&**component, *transform, place)));
    }
    Ok(model)
}

impl Reader<'_, '_> {
    fn part(&mut self, name: &str) -> Result<Rc<file::Model>, Fault> {
        if !self.parts.contains_key(name) {
            self.parts.insert(name.to_owned(), self.package.model(name, self.companions)?.into());
        }
        Ok(self.parts[name].clone())
    }

    /// Each component has the part that it is in, unless that is `part`; its object there; and its matrix.
    fn assemble<'a>(
        &mut self,
        name: String,
        part: &str,
        components: impl Iterator<Item = (Option<&'a str>, ResourceId, [f32; 16])>,
        depth: usize,
    ) -> Result<Object, Fault> {
        ensure!(depth < DEEPEST_NESTING, "an object contains itself, or they nest more than {DEEPEST_NESTING} deep");
        let mut whole = Object { name, mesh: None, components: Vec::new(), node_count: 1 };
        for (path, id, matrix) in components {
            let object = self.object(part_name(path.unwrap_or(part)), id, depth + 1)?;
            whole.node_count += object.node_count;
            ensure!(whole.node_count <= MOST_NODES, "its components make more than {MOST_NODES} nodes");
            whole.components.push((object, DAffine3::from_mat4(Mat4::from_cols_array(&matrix).as_dmat4())));
        }
        Ok(whole)
    }

    fn object(&mut self, part_name: String, id: ResourceId, depth: usize) -> Result<Rc<Object>, Fault> {
        if let Some(known) = self.objects.get(&(part_name.clone(), id)) {
            return Ok(known.clone());
        }
        let part = self.part(&part_name)?;
        let source = part.resources.get_object(id).ok_or_else(|| fault!("object {} does not exist", id.0))?;
        let name = source.name.clone().unwrap_or_default();
        let object = match &source.geometry {
            Geometry::Components(all) => {
                let components = all
                    .components
                    .iter()
                    .map(|own| (own.path.as_deref(), own.object_id, own.transform.to_cols_array()));
                self.assemble(name, &part_name, components, depth)?
            }
            Geometry::Mesh(mesh) => {
                if mesh.beam_lattice.is_some() {
                    self.companions.omit("beam lattices");
                }
                let mut reader = geometry::Reader {
                    part_name: &part_name,
                    resources: &part.resources,
                    package: &mut self.package,
                    materials: &mut self.materials,
                    all: &mut self.model.materials,
                    companions: self.companions,
                };
                let mut mesh = reader.read(source, mesh).map_err(|fault| fault.at(format_args!("object {}", id.0)))?;
                sides::separate(&mut mesh, &[], &mut self.model.materials);
                self.model.meshes.push(mesh);
                Object { name, mesh: Some(self.model.meshes.len() - 1), components: Vec::new(), node_count: 1 }
            }
            _ => {
                self.companions.omit("objects of slices, volumes, displacement or Boolean operations");
                Object { name, mesh: None, components: Vec::new(), node_count: 1 }
            }
        };
        Ok(self.objects.entry((part_name, id)).or_insert(object.into()).clone())
    }
}
