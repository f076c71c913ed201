//! Many copies of a mesh that stand on other nodes, and stick to them.

pub(super) mod kind;
pub(super) mod patch;
mod planting;

use glam::{DAffine3, DMat3, DVec3, Vec3Swizzles};

pub use kind::FoliageType;
use patch::Plant;
pub use planting::Brush;

use super::core::id::NodeId;
use super::record::Record;
use super::store::Scene;
use crate::error::{Fault, Result};

impl Scene {
    /// Adds a foliage type, or changes the one of this name.
    pub fn set_foliage_type(&mut self, name: &str, kind: FoliageType) -> Result<()> {
        self.check_foliage_type(&kind).map_err(|fault| fault.at(format_args!("foliage {name:?}")))?;
        self.change_catalog(|catalog| _ = catalog.foliage_types.insert(name.to_owned(), kind));
        Ok(())
    }

    /// Removes a foliage type and all its plants.
    pub fn remove_foliage_type(&mut self, name: &str) -> Result<()> {
        self.catalog.foliage_type(name)?;
        for base in self.foliage_bases(name) {
            self.record_mut(base).foliage.remove(name);
            self.announce(base);
        }
        self.catalog_mut().foliage_types.remove(name);
        Ok(())
    }

    /// Takes over the plants of a type from a [snapshot](Scene::snapshot) that has been planted in, on the bases that both have.
    pub fn adopt_plants(&mut self, name: &str, snapshot: &Self) -> Result<()> {
        self.catalog.foliage_type(name)?;
        for base in snapshot.foliage_bases(name) {
            if self.node(base).is_some() {
                let patch = snapshot.graph.entries[&base].record.foliage[name].clone();
                self.record_mut(base).foliage.insert(name.to_owned(), patch);
                self.bases.insert(base);
                self.announce(base);
            }
        }
        Ok(())
    }

    /// The foliage types with their names, in order.
    pub fn foliage_types(&self) -> impl Iterator<Item = (&str, &FoliageType)> {
        self.catalog.foliage_types.iter().map(|(name, kind)| (name.as_str(), kind))
    }

    /// The nodes that plants of a type stand on, in order.
    pub fn foliage_bases(&self, name: &str) -> Vec<NodeId> {
        self.bases.iter().copied().filter(|base| self.graph.entries[base].record.foliage.contains_key(name)).collect()
    }

    /// For each plant of a type on a base, the transform from its mesh's space to the world's.
    pub fn plants(&self, name: &str, base: NodeId) -> impl Iterator<Item = DAffine3> {
        let patch = self
            .graph
            .entries
            .get(&base)
            .and_then(|entry| Some((DAffine3::from(entry.world), entry.record.foliage.get(name)?)));
        patch.into_iter().flat_map(|(world, patch)| patch.plants().map(move |plant| world * plant.transform()))
    }

    pub(super) fn check_foliage_type(&self, kind: &FoliageType) -> Result<(), Fault> {
        self.catalog.mesh(&kind.mesh)?;
        kind.check()
    }
}

/// Puts the plants of a node's new record onto its terrain again, wherever that is not what it was. Without ground, they go.
pub(super) fn replant(scene: &Scene, id: NodeId, record: &mut Record) {
    let entry = &scene.graph.entries[&id];
    let Some(before) = &entry.record.node.terrain else { return };
    let (now, world) = (record.node.terrain.as_deref(), DAffine3::from(entry.world).matrix3);
    let (inverse, for_normals) = (world.inverse(), world.inverse().transpose());
    record.foliage.retain(|name, patch| {
        let tilt = |normal: DVec3| scene.catalog.foliage_types[name].tilt(for_normals * normal);
        let onto_ground = |plant: &Plant| {
            let was = before.surface_at(plant.position.xz());
            // A node may have a mesh too, and this may stand on that.
            let Some(was) = was.filter(|(point, _)| {
                record.node.mesh.is_none() || (point.y - plant.position.y).abs() < 1e-6 * before.height
            }) else {
                return Some(*plant);
            };
            let (position, normal) = now?.surface_at(plant.position.xz())?;
            let (before, after) = (tilt(was.1), tilt(normal));
            let turned = inverse * DMat3::from_quat(after * before.conjugate()) * world * plant.transform().matrix3;
            let shape = if before != after && turned.is_finite() {
                Plant::new(DAffine3::from_mat3(turned)).shape
            } else {
                plant.shape
            };
            Some(Plant { position: if position == was.0 { plant.position } else { position }, shape })
        };
        patch.revise(|bounds| now.is_none_or(|now| now.differs_under(before, *bounds)), onto_ground);
        patch.count() > 0
    });
}
