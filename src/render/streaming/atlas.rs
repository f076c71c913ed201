//! The GPU memory that tiles live in: one array texture, whose layers are grids of slots.

use glam::{UVec2, UVec3};
use wgpu::{TextureFormat, TextureUsages};

use super::cells::Cell;
use crate::asset::texture::{BORDER, TAIL_ROOM, TILE_SIDE, Texels};
use crate::render::gpu::layout::{ATLAS_SIDE, ATLAS_SIDE_BITS};
use crate::render::gpu::{self, Profile, Uploader};

const SLOT_SIDE: u32 = (TILE_SIDE + 2 * BORDER).next_power_of_two();
pub(super) const SLOT_BYTES: u64 = 4 * SLOT_SIDE.pow(2) as u64;
const SLOTS_ACROSS: u32 = ATLAS_SIDE / SLOT_SIDE;
const LAYER_SLOTS: u32 = SLOTS_ACROSS.pow(2);
const TAILS_ACROSS: u32 = SLOT_SIDE / TAIL_ROOM.x;
pub(super) const TAILS_IN_SLOT: u32 = TAILS_ACROSS * (SLOT_SIDE / TAIL_ROOM.y);
/// Drivers limit one allocation.
const MOST_BYTES: u64 = 3 << 29;

pub(crate) struct Atlas {
    /// None while it holds nothing.
    pub view: Option<wgpu::TextureView>,
    /// The most that the device allows.
    pub(super) most_slots: u32,
    /// It grows beyond these only as far as it must.
    budget_layers: u32,
}

impl Atlas {
    pub(super) fn new(profile: &Profile, budget: u64) -> Self {
        let most_slots = ((MOST_BYTES / SLOT_BYTES) as u32).min(profile.most_layers.saturating_mul(LAYER_SLOTS));
        let budget_slots = (budget / SLOT_BYTES).min(most_slots.into()) as u32;
        Self { view: None, most_slots, budget_layers: budget_slots.div_ceil(LAYER_SLOTS) }
    }

    /// A column, a row and a layer.
    pub(super) fn corner_of_slot(slot: u32) -> UVec3 {
        (UVec2::new(slot, slot / SLOTS_ACROSS) % SLOTS_ACROSS * SLOT_SIDE).extend(slot / LAYER_SLOTS)
    }

    pub(super) fn corner_of_tail(Cell { slot, number, .. }: Cell) -> UVec3 {
        Self::corner_of_slot(slot) + (UVec2::new(number % TAILS_ACROSS, number / TAILS_ACROSS) * TAIL_ROOM).extend(0)
    }

    /// What tells the shaders that texels with their border start here. It is never zero.
    pub(super) fn entry(corner: UVec3) -> u32 {
        (corner.x + BORDER) | (corner.y + BORDER) << ATLAS_SIDE_BITS | corner.z << (2 * ATLAS_SIDE_BITS)
    }

    /// Writes each part at its corner. If it must grow for that, it makes room for the slots that are foreseen too.
    pub(super) fn write(&mut self, uploader: &mut Uploader, parts: &[(UVec3, Texels)], foreseen_slots: u32) {
        let Some(needed) = parts.iter().map(|(corner, _)| corner.z + 1).max() else { return };
        let layers = self.view.as_ref().map_or(0, |view| view.texture().depth_or_array_layers());
        if needed > layers {
            // With room to spare: each copy takes time, and leaves a gap in the device's memory.
            let layers =
                (layers + layers / 2).max(foreseen_slots.div_ceil(LAYER_SLOTS)).min(self.budget_layers).max(needed);
            let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST | TextureUsages::COPY_SRC;
            let size = UVec2::splat(ATLAS_SIDE);
            let view = gpu::texture(uploader.device, size, Some(layers), TextureFormat::Rgba8Unorm, usage);
            if let Some(old) = self.view.replace(view.clone()) {
                uploader.copy_texture(old.texture(), view.texture());
            }
        }
        let Some(view) = &self.view else { return };
        for (corner, texels) in parts {
            uploader.write_texture(view.texture(), *corner, texels.size, texels.values.as_flattened());
        }
    }
}
