//! The flat table of instances: 32 bytes each, with side entries for what does not fit.

use std::num::NonZeroU32;

use bytemuck::Zeroable;
use glam::{DAffine3, Vec3};
use rustc_hash::FxHashMap;

use super::assets::{AssetId, LoadedMesh};
use super::changes::Changes;
use super::chunks::{self, Chunks};
use super::gpu::Mirror;
use super::layout::*;
use super::records::Instance;
use super::shape::{self, Shape};
use super::tables::Tables;
use crate::error::{Error, Result, ensure};
use crate::spatial::Bounds;

/// An instance that a [`Renderer`](super::Renderer) holds. It goes stale when the instance is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstanceId {
    index: u32,
    generation: NonZeroU32,
    renderer: u32,
}

impl InstanceId {
    /// Its number in [`Output::Instances`](super::Output::Instances). Numbers count up from zero,
    /// and those of removed instances are used again.
    pub fn index(self) -> u32 {
        self.index
    }
}

/// Which sides of an instance's triangles are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sides {
    /// As each material says.
    #[default]
    ByMaterial,
    /// Only the front.
    Front,
    /// Front and back.
    Both,
}

#[derive(Clone, Copy)]
struct Slot {
    generation: NonZeroU32,
    sides: Sides,
    /// The asset, and the mesh within it. None while the slot is free.
    mesh: Option<(AssetId, u32)>,
}

pub(super) struct Instances {
    pub records: Mirror<Instance>,
    renderer: u32,
    slots: Vec<Slot>,
    free: Vec<u32>,
    chunks: Chunks,
    /// How many each asset has, which spares a search through all of them for one that has none.
    counts: FxHashMap<AssetId, u32>,
    /// For those moved since the latest frame, where their grid stood in it. None for new ones.
    moving: FxHashMap<u32, Option<DAffine3>>,
    /// Slots from here on were added since the latest frame.
    drawn_slots: usize,
    /// Those that moved for the latest frame, and still say so.
    moved: Vec<u32>,
    pub source_triangles: u64,
    pub changes: Changes,
}

impl Instances {
    pub fn new(device: &wgpu::Device, binding_bytes: u64, renderer: u32) -> Self {
        let most_bytes = binding_bytes.min(u64::from(MAX_INSTANCES) * size_of::<Instance>() as u64);
        Self {
            records: Mirror::new(device, "instances", most_bytes),
            renderer,
            slots: Vec::new(),
            free: Vec::new(),
            chunks: Chunks::default(),
            counts: FxHashMap::default(),
            moving: FxHashMap::default(),
            drawn_slots: 0,
            moved: Vec::new(),
            source_triangles: 0,
            changes: Changes::default(),
        }
    }

    pub fn count(&self) -> u32 {
        (self.slots.len() - self.free.len()) as u32
    }

    /// The asset and the mesh of a live instance.
    pub fn mesh_of(&self, id: InstanceId) -> Result<(AssetId, u32)> {
        ensure!(id.renderer == self.renderer, "the instance belongs to another renderer");
        let slot = self.slots.get(id.index as usize).filter(|slot| slot.generation == id.generation);
        slot.and_then(|slot| slot.mesh).ok_or_else(|| Error::Invalid(format!("instance {} has been removed", id.index)))
    }

    /// The instances of an asset, each with its mesh.
    pub fn of_asset(&self, asset: AssetId) -> Vec<(InstanceId, u32)> {
        let live = self.slots.iter().zip(0..).filter_map(|(slot, index)| {
            let (_, mesh) = slot.mesh.filter(|(owner, _)| *owner == asset)?;
            Some((InstanceId { index, generation: slot.generation, renderer: self.renderer }, mesh))
        });
        live.take(self.counts.get(&asset).map_or(0, |&count| count as usize)).collect()
    }

    pub fn add(
        &mut self,
        name: (AssetId, u32),
        mesh: &LoadedMesh,
        transform: &DAffine3,
        sides: Sides,
        tables: &mut Tables,
    ) -> Result<InstanceId> {
        let index = self.free.last().copied().unwrap_or(self.slots.len() as u32);
        if u64::from(index) >= self.records.limit() {
            return Err(Error::Device(format!("this device holds {} instances at most", self.records.limit())));
        }
        self.records.edit(index as usize, 1)[0] = self.record(mesh, transform, sides, None, tables)?;
        if self.free.pop().is_some() {
            self.moving.insert(index, None);
        } else {
            self.slots.push(Slot { generation: NonZeroU32::MIN, sides, mesh: None });
        }
        let slot = &mut self.slots[index as usize];
        (slot.sides, slot.mesh) = (sides, Some(name));
        *self.counts.entry(name.0).or_default() += 1;
        self.source_triangles += mesh.source_triangles;
        Ok(InstanceId { index, generation: slot.generation, renderer: self.renderer })
    }

    pub fn set_transform(
        &mut self,
        id: InstanceId,
        mesh: &LoadedMesh,
        transform: &DAffine3,
        tables: &mut Tables,
    ) -> Result<()> {
        let old = self.records.values()[id.index as usize];
        let was_drawn = (id.index as usize) < self.drawn_slots && old.chunk != 0;
        let previous = self
            .moving
            .get(&id.index)
            .copied()
            .unwrap_or_else(|| was_drawn.then(|| self.world_from_grid(&old, tables)));
        let record = self.record(mesh, transform, self.slots[id.index as usize].sides, previous, tables)?;
        self.replace(id.index, record, mesh, tables);
        self.moving.insert(id.index, previous);
        Ok(())
    }

    pub fn remove(&mut self, id: InstanceId, mesh: &LoadedMesh, tables: &mut Tables) {
        self.replace(id.index, Instance::zeroed(), mesh, tables);
        let slot = &mut self.slots[id.index as usize];
        if let Some((asset, _)) = slot.mesh
            && let Some(count @ 2..) = self.counts.remove(&asset)
        {
            self.counts.insert(asset, count - 1);
        }
        (slot.mesh, slot.generation) = (None, slot.generation.checked_add(1).unwrap_or(NonZeroU32::MIN));
        self.free.push(id.index);
        self.moving.remove(&id.index);
        self.source_triangles -= mesh.source_triangles;
    }

    /// Those that moved for the previous frame, and not since, come to rest.
    pub fn begin_frame(&mut self, tables: &mut Tables) {
        for index in std::mem::take(&mut self.moved) {
            let mut record = self.records.values()[index as usize];
            if record.chunk & INSTANCE_MOVED == 0 || self.moving.contains_key(&index) {
                continue;
            }
            let (address, shape) = (record.shape[0], stored_shape(&record, tables));
            let old_end = address + side_rows(record.chunk);
            record.chunk &= !INSTANCE_MOVED;
            tables.free(address + side_rows(record.chunk)..old_end);
            if let Shape::Similarity(quaternion) = shape {
                record.shape = quaternion.map(f32::to_bits);
            }
            self.records.edit(index as usize, 1)[0] = record;
        }
        self.moved = std::mem::take(&mut self.moving).into_keys().collect();
        self.drawn_slots = self.slots.len();
    }

    /// Tightens the box around all instances, once there have been enough changes to pay for that.
    pub fn refit(&mut self, tables: &Tables, bounds_of: impl Fn(AssetId, u32) -> Option<Bounds>) {
        if self.changes.count - self.changes.fitted_at > 2 * self.slots.len() as u64 {
            let drawn = self.slots.iter().zip(self.records.values()).filter(|(_, record)| record.chunk != 0);
            let boxes = drawn.filter_map(|(slot, record)| {
                Some(
                    slot.mesh
                        .and_then(|(asset, mesh)| bounds_of(asset, mesh))?
                        .transformed(&self.world_from_grid(record, tables)),
                )
            });
            (self.changes.bounds, self.changes.fitted_at) =
                (boxes.fold(Bounds::EMPTY, Bounds::union), self.changes.count);
        }
    }

    /// Takes a place in a chunk and a side entry, which [`Instances::replace`] gives back.
    fn record(
        &mut self,
        mesh: &LoadedMesh,
        transform: &DAffine3,
        sides: Sides,
        previous: Option<DAffine3>,
        tables: &mut Tables,
    ) -> Result<Instance> {
        let world_from_grid = *transform * mesh.mesh_from_grid;
        ensure!(world_from_grid.is_finite(), "an instance's transform is not finite");
        let (shape, stretch) = Shape::of(world_from_grid.matrix3);
        let reach = world_from_grid.translation.abs().max_element().max(stretch * mesh.diameter);
        ensure!(reach < 1e18, "an instance reaches {reach:e} units from the origin; the limit is 1e18");
        // Scaled to nothing, it covers no pixel.
        let Some(address) = mesh.address.filter(|_| stretch > 1e-30) else { return Ok(Instance::zeroed()) };

        let flag = |set: bool, flag: u32| if set { flag } else { 0 };
        let flags = flag(matches!(shape, Shape::General(_)), INSTANCE_GENERAL)
            | flag(previous.is_some(), INSTANCE_MOVED)
            | flag(sides == Sides::Front, INSTANCE_ONE_SIDED)
            | flag(sides == Sides::Both, INSTANCE_TWO_SIDED);
        let origin = chunks::origin_for(world_from_grid.translation, stretch * mesh.diameter);
        let chunk = self.chunks.join(address, origin, tables)?;
        let mut record = Instance {
            translation: (world_from_grid.translation - origin).as_vec3().into(),
            chunk: chunk | flags,
            shape: shape.rows()[0].map(f32::to_bits),
        };
        if side_rows(flags) > 0 {
            let side =
                tables.allocate(side_rows(flags) as usize).inspect_err(|_| self.chunks.leave(chunk, tables))?.start;
            tables.write(side, shape.rows());
            if let Some(previous) = previous {
                tables.write(side + SIDE_PREVIOUS, &shape::columns(previous.matrix3, previous.translation - origin));
            }
            record.shape = [side, 0, 0, 0];
        }
        self.changes.note(mesh.bounds, &world_from_grid);
        Ok(record)
    }

    fn replace(&mut self, index: u32, record: Instance, mesh: &LoadedMesh, tables: &mut Tables) {
        let old = std::mem::replace(&mut self.records.edit(index as usize, 1)[0], record);
        if old.chunk != 0 {
            self.changes.note(mesh.bounds, &self.world_from_grid(&old, tables));
        }
        self.chunks.leave(old.chunk & INSTANCE_CHUNK_MASK, tables);
        if side_rows(old.chunk) > 0 {
            tables.free(old.shape[0]..old.shape[0] + side_rows(old.chunk));
        }
    }

    fn world_from_grid(&self, record: &Instance, tables: &Tables) -> DAffine3 {
        let translation =
            self.chunks.origin(record.chunk & INSTANCE_CHUNK_MASK) + Vec3::from(record.translation).as_dvec3();
        DAffine3::from_mat3_translation(stored_shape(record, tables).linear(), translation)
    }
}

fn side_rows(flags: u32) -> u32 {
    if flags & INSTANCE_MOVED != 0 {
        SIDE_PREVIOUS + 3
    } else if flags & INSTANCE_GENERAL != 0 {
        SIDE_PREVIOUS
    } else {
        0
    }
}

fn stored_shape(record: &Instance, tables: &Tables) -> Shape {
    let row = |row: usize| tables.rows.values()[record.shape[0] as usize + row].map(f32::from_bits);
    if record.chunk & INSTANCE_GENERAL != 0 {
        Shape::General([row(0), row(1), row(2)])
    } else {
        Shape::Similarity(if record.chunk & INSTANCE_MOVED != 0 { row(0) } else { record.shape.map(f32::from_bits) })
    }
}
