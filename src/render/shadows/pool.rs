//! The shadow pages that all views of a renderer share.

use std::mem::offset_of;
use std::sync::{Arc, Weak};

use glam::{DVec3, UVec2};
use wgpu::BufferUsages;

use crate::render::culling::Canvas;
use crate::render::gpu::layout::{EVERYTHING_CHANGED, MOST_SHADOW_PAGES, SHADOW_PAGE_SIDE, SHADOW_PAGE_WORDS};
use crate::render::gpu::records::{ChangedBox, DrawnPage, ShadowFrame, ShadowPage, ShadowTable, columns};
use crate::render::gpu::{self, Bindings, Profile, Slot, Uploader};
use crate::render::world::{Change, Changes};
use crate::spatial::Bounds;

const PAGE_BYTES: u64 = 4 * SHADOW_PAGE_WORDS as u64;
/// Each page is held against each. More are joined with their neighbours in time, which are mostly of one instance.
const MOST_BOXES: usize = 1024;
/// A view that has been left out of so many rounds of all views no longer counts toward the pool's size.
const ROUNDS_OF_PATIENCE: u32 = 4;

struct Demand {
    view: Weak<()>,
    pages: u32,
    /// The number of its latest frame.
    latest: u32,
}

impl Demand {
    fn is_of(&self, view: &Arc<()>) -> bool {
        self.view.as_ptr() == Arc::as_ptr(view)
    }
}

pub(crate) struct ShadowPool {
    /// The depths of all pages.
    pub texels: wgpu::Buffer,
    pub pages: wgpu::Buffer,
    pub table: wgpu::Buffer,
    drawn: wgpu::Buffer,
    boxes: wgpu::Buffer,
    /// One page.
    pub canvas: Canvas,
    pub capacity: u32,
    pub most_pages: u32,
    /// Of the latest frame with shadows, of any view.
    pub number: u32,
    changes_seen: u64,
    rounds_seen: u64,
    /// See the fields of these names in [`ShadowFrame`], for the frame after the latest.
    reported: u32,
    were_whole: u32,
    were_final: u32,
    demands: Vec<Demand>,
}

impl ShadowPool {
    /// Of the table: what each frame starts anew.
    pub const CLEARED_BYTES: u64 = offset_of!(ShadowTable, wanted) as u64;

    pub fn new(device: &wgpu::Device, profile: &Profile) -> Self {
        let bytes = |each: usize, count: u32| each as u64 * u64::from(count);
        let drawn_bytes = bytes(size_of::<DrawnPage>(), MOST_SHADOW_PAGES);
        Self {
            texels: gpu::storage_buffer(device, "shadow map", 0),
            pages: gpu::storage_buffer(device, "shadow pages", bytes(size_of::<ShadowPage>(), MOST_SHADOW_PAGES)),
            table: gpu::storage_buffer(device, "shadow table", size_of::<ShadowTable>() as u64),
            drawn: gpu::buffer(device, "drawn pages", drawn_bytes, BufferUsages::STORAGE | BufferUsages::UNIFORM),
            boxes: gpu::storage_buffer(device, "changed boxes", size_of::<[ChangedBox; MOST_BOXES]>() as u64),
            canvas: Canvas::new(device, profile, UVec2::splat(SHADOW_PAGE_SIDE)),
            capacity: 0,
            most_pages: (profile.binding_bytes / PAGE_BYTES).min(MOST_SHADOW_PAGES.into()) as u32,
            number: 0,
            changes_seen: 0,
            rounds_seen: 0,
            reported: 0,
            were_whole: 0,
            were_final: 0,
            demands: Vec::new(),
        }
    }

    pub fn bind(&self, bindings: &mut Bindings) {
        bindings.buffer(&[Slot::ShadowMap, Slot::ShadowMapOut], &self.texels);
        bindings.buffer(&[Slot::ShadowPages], &self.pages);
        bindings.buffer(&[Slot::ShadowTable, Slot::ShadowEntries], &self.table);
        bindings.buffer(&[Slot::DrawnPages, Slot::DrawnPagesOut], &self.drawn);
        bindings.buffer(&[Slot::ChangedBoxes], &self.boxes);
    }

    pub fn bytes(&self) -> u64 {
        u64::from(self.capacity) * PAGE_BYTES
    }

    /// Of all views, if this one wants so many pages. Those that they share count for each.
    pub fn demand_with(&self, view: &Arc<()>, pages: u32) -> u32 {
        pages + self.demands.iter().filter(|other| !other.is_of(view)).map(|other| other.pages).sum::<u32>()
    }

    /// Starts a frame of a view that wants about this many pages, and fills in what the pool has to tell it.
    pub fn begin_frame(&mut self, uploader: &mut Uploader, view: &Arc<()>, pages: u32, frame: &mut ShadowFrame) {
        self.number = self.number.wrapping_add(1);
        let patience = ROUNDS_OF_PATIENCE * self.demands.len() as u32;
        self.demands.retain(|other| {
            !other.is_of(view) && other.view.strong_count() > 0 && self.number.wrapping_sub(other.latest) <= patience
        });
        self.demands.push(Demand { view: Arc::downgrade(view), pages, latest: self.number });
        // Ahead of need, so that a moving camera seldom lacks a page.
        let demand = self.demand_with(view, pages);
        let grown = (demand + demand / 2).min(self.most_pages);
        if 5 * demand > 4 * self.capacity && grown > self.capacity {
            self.capacity = grown;
            let bytes = self.bytes();
            uploader.grow(&mut self.texels, "shadow map", bytes);
        }
        frame.number = self.number;
        frame.capacity = self.capacity;
        for (told, own) in [
            (&mut frame.reported, &mut self.reported),
            (&mut frame.were_whole, &mut self.were_whole),
            (&mut frame.were_final, &mut self.were_final),
        ] {
            *told = *own;
            *own <<= 1;
        }
    }

    /// Uploads the boxes of the changes since the last time, and gives their count.
    pub fn upload_changes(&mut self, uploader: &mut Uploader, changes: &Changes, eye: DVec3) -> u32 {
        // A view without shadows may have been drawn meanwhile, and an instance's shifts add up.
        let rounds = changes.rounds - std::mem::replace(&mut self.rounds_seen, changes.rounds);
        let Some(boxes) = changes.since(std::mem::replace(&mut self.changes_seen, changes.count)) else {
            return EVERYTHING_CHANGED;
        };
        let boxes: Vec<Change> = boxes.copied().collect();
        let record = |joined: &[Change]| {
            let around = |own| Bounds { min: DVec3::NEG_ONE, max: DVec3::ONE }.transformed(&own);
            let own = match joined {
                [only] => only.box_from_cube,
                _ => Changes::box_from_cube(
                    joined.iter().map(|own| around(own.box_from_cube)).fold(Bounds::EMPTY, Bounds::union),
                ),
            };
            let center = own.translation - eye;
            let shift = joined.iter().map(|own| own.shift).fold(0.0, f64::max) * rounds.max(1) as f64;
            ChangedBox {
                axes: columns(own.matrix3),
                center: center.as_vec3().into(),
                rounding: (2e-6 * (center.abs() + around(own).size()).max_element()) as f32,
                // Shaders need not have infinities, nor numbers near zero.
                shift: shift.clamp(1e-20, 1e20) as f32,
                padding: [0; 3],
            }
        };
        let records: Vec<ChangedBox> = boxes.chunks(boxes.len().div_ceil(MOST_BOXES).max(1)).map(record).collect();
        uploader.write(&self.boxes, 0, &records);
        records.len() as u32
    }

    /// Takes in the report of the frame of this number.
    pub fn confirm(&mut self, number: u32, is_whole: bool, is_final: bool) {
        let bit = 1u32.checked_shl(self.number.wrapping_sub(number)).unwrap_or(0);
        self.reported |= bit;
        self.were_whole |= bit * u32::from(is_whole);
        self.were_final |= bit * u32::from(is_final);
    }
}
