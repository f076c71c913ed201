//! Many copies of a mesh that stand on other nodes, and stick to them.

mod patch;
mod planting;

use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3Swizzles};

pub(super) use patch::{Bed, Patch, Plant, PlantShape};
pub use planting::Brush;

use super::file::unknown;
use super::graph::{Record, Scene};
use super::ik::turn;
use super::node::NodeId;
use crate::error::{Fault, Result, ensure};

/// A kind of plant, and how it is placed. Changing it leaves the plants that are there in their places.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FoliageType {
    /// The name of one of the scene's meshes. Its +Y is up.
    pub mesh: String,
    /// Places tried for each square unit. Those that break a limit stay bare.
    pub density: f64,
    /// The least distance between two plants of this type.
    pub spacing: f64,
    /// The least and the greatest scale.
    pub scale: [f64; 2],
    /// The steepest ground that it grows on, in degrees up to 180.
    pub max_slope: f64,
    /// From 0, upright, to 1, along the ground's normal.
    pub align: f64,
    /// Whether traces and spring arms hit it, and queries find it.
    pub solid: bool,
}

impl FoliageType {
    /// One plant for each square unit, upright, on slopes up to 45 degrees, and not solid.
    pub fn new(mesh: impl Into<String>) -> Self {
        Self {
            mesh: mesh.into(),
            density: 1.0,
            spacing: 0.0,
            scale: [1.0; 2],
            max_slope: 45.0,
            align: 0.0,
            solid: false,
        }
    }

    pub(super) fn check(&self, scene: &Scene) -> Result<(), Fault> {
        scene.mesh_entry(&self.mesh)?;
        ensure!(
            [self.density, self.spacing].iter().all(|value| (0.0..f64::INFINITY).contains(value)),
            "its density and spacing must be 0 or more"
        );
        ensure!(
            0.0 < self.scale[0] && self.scale[0] <= self.scale[1] && self.scale[1] < 1e30,
            "its scale must be a range above 0"
        );
        ensure!((0.0..=180.0).contains(&self.max_slope), "its max_slope must be from 0 to 180 degrees");
        ensure!((0.0..=1.0).contains(&self.align), "its align must be from 0 to 1");
        Ok(())
    }

    /// From upright to how it stands on ground with this normal.
    fn tilt(&self, normal: DVec3) -> DQuat {
        DQuat::IDENTITY.slerp(turn(DVec3::Y, normal), self.align).normalize()
    }
}

impl Scene {
    /// Adds a foliage type, or changes the one of this name.
    pub fn set_foliage_type(&mut self, name: &str, kind: FoliageType) -> Result<()> {
        kind.check(self).map_err(|fault| fault.at(format_args!("foliage {name:?}")))?;
        self.change_tables(|tables| _ = tables.foliage_types.insert(name.to_owned(), kind));
        Ok(())
    }

    /// Removes a foliage type and all its plants.
    pub fn remove_foliage_type(&mut self, name: &str) -> Result<()> {
        self.foliage_type(name)?;
        for base in self.foliage_bases(name) {
            self.record_mut(base).foliage.remove(name);
            self.announce(base);
        }
        self.tables_mut().foliage_types.remove(name);
        Ok(())
    }

    /// The foliage types with their names, in order.
    pub fn foliage_types(&self) -> impl Iterator<Item = (&str, &FoliageType)> {
        self.tables.foliage_types.iter().map(|(name, kind)| (name.as_str(), kind))
    }

    /// The nodes that plants of a type stand on, in order.
    pub fn foliage_bases(&self, name: &str) -> Vec<NodeId> {
        self.bases.iter().copied().filter(|base| self.entries[base].record.foliage.contains_key(name)).collect()
    }

    /// For each plant of a type on a base, the transform from its mesh's space to the world's.
    pub fn plants(&self, name: &str, base: NodeId) -> impl Iterator<Item = DAffine3> {
        let patch = self
            .entries
            .get(&base)
            .and_then(|entry| Some((DAffine3::from(entry.world), entry.record.foliage.get(name)?)));
        patch.into_iter().flat_map(|(world, patch)| patch.plants().map(move |plant| world * plant.transform()))
    }

    fn foliage_type(&self, name: &str) -> Result<&FoliageType, Fault> {
        self.tables
            .foliage_types
            .get(name)
            .ok_or_else(|| unknown("foliage type", name, self.tables.foliage_types.keys()))
    }

    /// Puts the plants of a node's new record onto its terrain again, wherever that is not what it was. Without ground, they go.
    pub(super) fn replant(&self, id: NodeId, record: &mut Record) {
        let entry = &self.entries[&id];
        let Some(before) = &entry.record.node.terrain else { return };
        let (now, world) = (record.node.terrain.as_deref(), DAffine3::from(entry.world).matrix3);
        let (inverse, for_normals) = (world.inverse(), world.inverse().transpose());
        record.foliage.retain(|name, patch| {
            let tilt = |normal: DVec3| self.tables.foliage_types[name].tilt(for_normals * normal);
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
}
