//! The flat table of instances: 32 bytes each, with side entries for what does not fit.

use std::sync::atomic::{AtomicU32, Ordering};

use bytemuck::Zeroable;
use glam::{DAffine3, Vec3};
use rustc_hash::FxHashMap;

use super::assets::{AssetId, LoadedMesh};
use super::changes::Changes;
use super::chunks::{self, Chunks};
use super::hierarchy::Hierarchy;
use super::linear::Linear;
use super::styles::{self, Appearance, Styles};
use crate::error::{Error, Result, ensure};
use crate::render::gpu::layout::*;
use crate::render::gpu::records::{GeneralLinear, Instance, PreviousTransform};
use crate::render::gpu::{MirroredBuffer, Tables};
use crate::spatial::Bounds;

/// An instance that a [`Renderer`](crate::Renderer) holds. It goes stale when the instance is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstanceId {
    index: u32,
    /// Counts the process's instances, so that it tells apart those of one slot, and those of two renderers.
    serial: u32,
}

impl InstanceId {
    /// Its number in [`Output::Instances`](crate::Output::Instances). Numbers count up from zero,
    /// and those of removed instances are used again.
    pub fn index(self) -> u32 {
        self.index
    }

    /// The handle as an integer, for a script or another language. It holds for this process only.
    pub fn to_bits(self) -> u64 {
        u64::from(self.serial) << 32 | u64::from(self.index)
    }

    /// The handle that [`InstanceId::to_bits`] was called on. An integer that no instance has gives a stale one.
    pub fn from_bits(bits: u64) -> Self {
        Self { index: bits as u32, serial: (bits >> 32) as u32 }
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
    serial: u32,
    sides: Sides,
    /// Its style's address, or zero.
    style: u32,
    /// The asset, and the mesh within it. None while the slot is free.
    mesh: Option<(AssetId, u32)>,
}

/// A transform that has been checked, from a mesh's grid to the world.
pub(crate) struct CheckedTransform {
    pub world_from_grid: DAffine3,
    linear: Linear,
    stretch: f64,
}

impl CheckedTransform {
    pub fn of(mesh: &LoadedMesh, transform: &DAffine3) -> Result<Self> {
        let world_from_grid = *transform * mesh.mesh_from_grid;
        ensure!(world_from_grid.is_finite(), "an instance's transform is not finite");
        let (linear, stretch) = Linear::of(world_from_grid.matrix3);
        let reach = world_from_grid.translation.abs().max_element().max(stretch * mesh.diameter);
        ensure!(reach < 1e18, "an instance reaches {reach:e} units from the origin; the limit is 1e18");
        Ok(Self { world_from_grid, linear, stretch })
    }
}

pub(crate) struct Instances {
    pub records: MirroredBuffer<Instance>,
    pub hierarchy: Hierarchy,
    slots: Vec<Slot>,
    free: Vec<u32>,
    chunks: Chunks,
    pub styles: Styles,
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
    pub fn new(device: &wgpu::Device, binding_bytes: u64) -> Self {
        let most_bytes = binding_bytes.min(u64::from(MAX_INSTANCES) * size_of::<Instance>() as u64);
        Self {
            records: MirroredBuffer::new(device, "instances", most_bytes),
            hierarchy: Hierarchy::new(device, binding_bytes),
            slots: Vec::new(),
            free: Vec::new(),
            chunks: Chunks::default(),
            styles: Styles::default(),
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
        let slot = self.slots.get(id.index as usize).filter(|slot| slot.serial == id.serial);
        slot.and_then(|slot| slot.mesh).ok_or_else(|| Error::stale("instance"))
    }

    /// The instances of an asset, each with its mesh.
    pub fn of_asset(&self, asset: AssetId) -> Vec<(InstanceId, u32)> {
        let live = self.slots.iter().zip(0..).filter_map(|(slot, index)| {
            let (_, mesh) = slot.mesh.filter(|(owner, _)| *owner == asset)?;
            Some((InstanceId { index, serial: slot.serial }, mesh))
        });
        live.take(self.counts.get(&asset).map_or(0, |&count| count as usize)).collect()
    }

    /// The address of a slot's pose, or zero.
    pub fn pose_of(&self, index: u32, tables: &Tables) -> u32 {
        styles::pose_in(self.slots[index as usize].style, tables)
    }

    /// The handle of a slot's instance.
    pub fn id_of(&self, index: u32) -> InstanceId {
        InstanceId { index, serial: self.slots[index as usize].serial }
    }

    /// None for a slot that draws nothing.
    pub fn world_from_grid(&self, index: u32, tables: &Tables) -> Option<DAffine3> {
        let record = Some(&self.records.values()[index as usize]).filter(|record| record.chunk != 0)?;
        Some(world_from_grid(record, &self.chunks, tables))
    }

    /// A pose has moved an instance's vertices within a box of its grid, by at most `shift` steps.
    pub fn note_change(&mut self, index: u32, on_grid: Bounds, shift: f64, tables: &Tables) {
        let is_shown = !styles::is_hidden(self.slots[index as usize].style, tables);
        if let Some(world_from_grid) = self.world_from_grid(index, tables).filter(|_| is_shown) {
            self.changes.note_shift(on_grid, shift, &world_from_grid);
        }
    }

    /// The box around an instance's mesh is another.
    pub fn note_new_bounds(&mut self, index: u32) {
        self.hierarchy.touch(index, self.slots.len());
    }

    /// `pose` is an address, or zero.
    pub fn add(
        &mut self,
        name: (AssetId, u32),
        mesh: &LoadedMesh,
        checked: &CheckedTransform,
        sides: Sides,
        pose: u32,
        tables: &mut Tables,
    ) -> Result<InstanceId> {
        let index = self.free.last().copied().unwrap_or(self.slots.len() as u32);
        if u64::from(index) >= self.records.limit() {
            return Err(Error::Device(format!("this device holds {} instances at most", self.records.limit())));
        }
        static NEXT_SERIAL: AtomicU32 = AtomicU32::new(1);
        let style = self.styles.join(&Appearance::default(), mesh.materials, pose, tables)?;
        let slot = Slot { serial: NEXT_SERIAL.fetch_add(1, Ordering::Relaxed), sides, style, mesh: Some(name) };
        let record =
            self.record(mesh, checked, slot, None, tables).inspect_err(|_| self.styles.leave(style, tables))?;
        self.records.edit(index as usize, 1)[0] = record;
        if self.free.pop().is_some() {
            self.moving.insert(index, None);
            self.slots[index as usize] = slot;
        } else {
            self.slots.push(slot);
        }
        self.hierarchy.touch(index, self.slots.len());
        *self.counts.entry(name.0).or_default() += 1;
        self.source_triangles += mesh.source_triangles;
        Ok(InstanceId { index, serial: slot.serial })
    }

    pub fn set_transform(
        &mut self,
        id: InstanceId,
        mesh: &LoadedMesh,
        checked: &CheckedTransform,
        tables: &mut Tables,
    ) -> Result<()> {
        let old = self.records.values()[id.index as usize];
        let was_drawn = (id.index as usize) < self.drawn_slots && old.chunk != 0;
        let previous = self
            .moving
            .get(&id.index)
            .copied()
            .unwrap_or_else(|| was_drawn.then(|| world_from_grid(&old, &self.chunks, tables)));
        let record = self.record(mesh, checked, self.slots[id.index as usize], previous, tables)?;
        self.replace(id.index, record, mesh, tables);
        self.moving.insert(id.index, previous);
        Ok(())
    }

    pub fn set_appearance(
        &mut self,
        id: InstanceId,
        mesh: &LoadedMesh,
        appearance: &Appearance,
        tables: &mut Tables,
    ) -> Result<()> {
        let style = self.styles.join(appearance, mesh.materials, self.pose_of(id.index, tables), tables)?;
        let record = self.records.values()[id.index as usize];
        if let Some(address) =
            mesh.address.filter(|_| record.chunk != 0 && style != self.slots[id.index as usize].style)
        {
            let old_chunk = record.chunk & INSTANCE_CHUNK_MASK;
            let joined = self.chunks.join(address, style, self.chunks.origin(old_chunk), tables);
            let chunk = joined.inspect_err(|_| self.styles.leave(style, tables))?;
            self.changes.note(mesh.bounds, &world_from_grid(&record, &self.chunks, tables));
            self.chunks.leave(old_chunk, tables);
            self.records.edit(id.index as usize, 1)[0].chunk = record.chunk & !INSTANCE_CHUNK_MASK | chunk;
        }
        self.styles.leave(std::mem::replace(&mut self.slots[id.index as usize].style, style), tables);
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
        slot.mesh = None;
        self.styles.leave(slot.style, tables);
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
            let (address, linear) = (side_entry(&record), stored_linear(&record, tables));
            let old_end = address + side_rows(record.chunk);
            record.chunk &= !INSTANCE_MOVED;
            tables.free(address + side_rows(record.chunk)..old_end);
            if let Linear::Similarity(quaternion) = linear {
                record.linear = quaternion.map(f32::to_bits);
            }
            self.records.edit(index as usize, 1)[0] = record;
        }
        self.moved = std::mem::take(&mut self.moving).into_keys().collect();
        self.drawn_slots = self.slots.len();
    }

    /// Updates the hierarchy. Also tightens the box around all instances, once there have been enough changes to pay for that.
    ///
    /// `mesh_bounds` is given an asset, a mesh, and the address of a pose or zero.
    pub fn refit(&mut self, tables: &Tables, mesh_bounds: impl Fn(AssetId, u32, u32) -> Option<Bounds>) {
        let Self { records, hierarchy, slots, chunks, changes, .. } = self;
        let placed = |index: usize| {
            let record = Some(&records.values()[index]).filter(|record| record.chunk != 0)?;
            let (asset, mesh) = slots[index].mesh?;
            Some((
                mesh_bounds(asset, mesh, styles::pose_in(slots[index].style, tables))?,
                world_from_grid(record, chunks, tables),
            ))
        };
        hierarchy.update(slots.len(), |index| {
            placed(index as usize).map_or(Bounds::EMPTY, |(on_grid, transform)| as_drawn(on_grid, &transform))
        });
        if changes.count - changes.fitted_at > 2 * slots.len() as u64 {
            let drawn = (0..slots.len()).filter(|&index| !styles::is_hidden(slots[index].style, tables));
            let boxes = drawn.filter_map(placed).map(|(on_grid, transform)| on_grid.transformed(&transform));
            changes.bounds = boxes.fold(Bounds::EMPTY, Bounds::union);
            changes.fitted_at = changes.count;
        }
    }

    /// Takes a place in a chunk and a side entry, which [`Instances::replace`] gives back.
    fn record(
        &mut self,
        mesh: &LoadedMesh,
        checked: &CheckedTransform,
        slot: Slot,
        previous: Option<DAffine3>,
        tables: &mut Tables,
    ) -> Result<Instance> {
        let CheckedTransform { world_from_grid, linear, stretch } = *checked;
        // Scaled to nothing, it covers no pixel.
        let Some(address) = mesh.address.filter(|_| stretch > 1e-30) else { return Ok(Instance::zeroed()) };

        let flag = |set: bool, flag: u32| if set { flag } else { 0 };
        let flags = flag(matches!(linear, Linear::General(_)), INSTANCE_GENERAL)
            | flag(previous.is_some(), INSTANCE_MOVED)
            | flag(slot.sides == Sides::Front, INSTANCE_ONE_SIDED)
            | flag(slot.sides == Sides::Both, INSTANCE_TWO_SIDED);
        let origin = chunks::origin_for(world_from_grid.translation, stretch * mesh.diameter);
        let chunk = self.chunks.join(address, slot.style, origin, tables)?;
        let mut record = Instance {
            translation: (world_from_grid.translation - origin).as_vec3().into(),
            chunk: chunk | flags,
            linear: if let Linear::Similarity(quaternion) = linear { quaternion.map(f32::to_bits) } else { [0; 4] },
        };
        if side_rows(flags) > 0 {
            let side =
                tables.allocate(side_rows(flags) as usize).inspect_err(|_| self.chunks.leave(chunk, tables))?.start;
            match linear {
                Linear::Similarity(quaternion) => tables.write(side, &[quaternion]),
                Linear::General(general) => tables.write(side, &[general]),
            }
            if let Some(previous) = previous {
                let [x_axis, y_axis, z_axis] = previous.matrix3.as_mat3().to_cols_array_2d();
                let Vec3 { x, y, z } = (previous.translation - origin).as_vec3();
                tables.write(side + SIDE_PREVIOUS, &[PreviousTransform { x_axis, x, y_axis, y, z_axis, z }]);
            }
            record.linear = [side, 0, 0, 0];
        }
        if !styles::is_hidden(slot.style, tables) {
            self.changes.note(mesh.bounds, &world_from_grid);
        }
        Ok(record)
    }

    fn replace(&mut self, index: u32, record: Instance, mesh: &LoadedMesh, tables: &mut Tables) {
        let old = std::mem::replace(&mut self.records.edit(index as usize, 1)[0], record);
        self.hierarchy.touch(index, self.slots.len());
        if old.chunk != 0 && !styles::is_hidden(self.slots[index as usize].style, tables) {
            self.changes.note(mesh.bounds, &world_from_grid(&old, &self.chunks, tables));
        }
        self.chunks.leave(old.chunk & INSTANCE_CHUNK_MASK, tables);
        if side_rows(old.chunk) > 0 {
            tables.free(side_entry(&old)..side_entry(&old) + side_rows(old.chunk));
        }
    }
}

fn world_from_grid(record: &Instance, chunks: &Chunks, tables: &Tables) -> DAffine3 {
    let translation = chunks.origin(record.chunk & INSTANCE_CHUNK_MASK) + Vec3::from(record.translation).as_dvec3();
    DAffine3::from_mat3_translation(stored_linear(record, tables).matrix(), translation)
}

/// An instance's box in the world, with room for the GPU's rounding. That follows the size of a chunk, and the distance from the grid's origin.
fn as_drawn(on_grid: Bounds, world_from_grid: &DAffine3) -> Bounds {
    let bounds = on_grid.transformed(world_from_grid);
    bounds.grown(1e-4 * (bounds.size() + (bounds.center() - world_from_grid.translation).abs()).max_element())
}

fn side_rows(flags: u32) -> u32 {
    if flags & INSTANCE_MOVED != 0 {
        SIDE_PREVIOUS + rows::<PreviousTransform>()
    } else if flags & INSTANCE_GENERAL != 0 {
        SIDE_PREVIOUS
    } else {
        0
    }
}

/// For an instance that is general or has moved.
fn side_entry(record: &Instance) -> u32 {
    record.linear[0]
}

fn stored_linear(record: &Instance, tables: &Tables) -> Linear {
    if record.chunk & INSTANCE_GENERAL != 0 {
        Linear::General(tables.read::<GeneralLinear>(side_entry(record)))
    } else if record.chunk & INSTANCE_MOVED != 0 {
        Linear::Similarity(tables.read(side_entry(record)))
    } else {
        Linear::Similarity(record.linear.map(f32::from_bits))
    }
}
