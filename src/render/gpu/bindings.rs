//! Every resource that a shader can bind: its name and type there, and its number.

use std::fmt::Write;

use wgpu::{BindingType, BufferBindingType};

use crate::render::layout::PAGE_WORDS;

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Uniform,
    Read,
    Write,
    Texture,
}

macro_rules! slots {
    ($($(#[$doc:meta])* $slot:ident $access:ident $declaration:literal,)*) => {
        /// A buffer that one pass writes and another reads has a slot for each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(in crate::render) enum Slot {
            $($(#[$doc])* $slot,)*
        }

        const SLOTS: &[(Slot, Access, &str)] = &[$((Slot::$slot, Access::$access, $declaration)),*];
    };
}

slots! {
    Frame Uniform "frame: Frame",
    /// A small number that tells the calls of one pipeline apart.
    Step Uniform "step: u32",
    Instances Read "instances: array<Instance>",
    Tables Read "tables: array<vec4u>",
    Counters Write "counters: Counters",
    /// The queues, then the raster bins.
    Lists Write "lists: array<atomic<u32>>",
    FinishedLists Read "finished_lists: array<u32>",
    HiddenInstances Write "hidden_instances: array<u32>",
    PageDemand Write "page_demand: array<atomic<u32>>",
    VisibleOut Write "visible_out: array<VisibleCluster>",
    Visible Read "visible_clusters: array<VisibleCluster>",
    ArgumentsOut Write "arguments_out: Arguments",
    Arguments Read "arguments: Arguments",
    /// Each atomics tier declares it with a type of its own.
    VisibilityOut Write "",
    Visibility Read "visibility: array<vec2u>",
    PyramidOut Write "pyramid_out: array<u32>",
    Pyramid Read "pyramid: array<u32>",
    OverdrawOut Write "overdraw_out: array<atomic<u32>>",
    Overdraw Read "overdraw: array<u32>",
    TileBinsOut Write "tile_bins_out: array<atomic<u32>>",
    TileBins Read "tile_bins: array<u32>",
    Albedo Texture "albedo_texture: texture_2d<f32>",
    Normal Texture "normal_texture: texture_2d<f32>",
    /// The pool's first bank. The others take the numbers after it.
    Pool Read "",
}

/// The distance between the values in the buffer behind [`Slot::Step`].
pub(super) const STEP_STRIDE: u32 = 256;

/// The declarations of all slots, and `pool_word`, which reads a pool of `banks` with `bank_pages` each.
pub(super) fn declarations(banks: u32, bank_pages: u32) -> String {
    let mut source = format!("const VISIBILITY_OUT = {}u;\n", Slot::VisibilityOut as u32);
    for (slot, access, declaration) in SLOTS.iter().filter(|(.., declaration)| !declaration.is_empty()) {
        let space = match access {
            Access::Uniform => "<uniform>",
            Access::Read => "<storage>",
            Access::Write => "<storage, read_write>",
            Access::Texture => "",
        };
        _ = writeln!(source, "@group(0) @binding({}) var{space} {declaration};", *slot as u32);
    }
    let mut body = String::new();
    for bank in (0..banks).rev() {
        _ = writeln!(source, "@group(0) @binding({}) var<storage> pool_{bank}: array<u32>;", Slot::Pool as u32 + bank);
        _ = match bank * bank_pages * PAGE_WORDS {
            0 => write!(body, "return pool_0[address];"),
            first => write!(body, "if address >= {first}u {{ return pool_{bank}[address - {first}u]; }} "),
        };
    }
    source + &format!("fn pool_word(address: u32) -> u32 {{ {body} }}\n")
}

/// Each slot with its binding numbers.
fn numbered(slots: &[Slot], banks: u32) -> impl Iterator<Item = (Slot, u32)> {
    let count = move |slot: Slot| if slot == Slot::Pool { banks } else { 1 };
    [Slot::Frame, Slot::Step]
        .iter()
        .chain(slots)
        .flat_map(move |&slot| (0..count(slot)).map(move |i| (slot, slot as u32 + i)))
}

/// The layout for a program that binds `slots`, besides the frame and the step.
pub(super) fn layout(device: &wgpu::Device, slots: &[Slot], banks: u32, is_compute: bool) -> wgpu::BindGroupLayout {
    let entry = |(slot, binding): (Slot, u32)| {
        let access = SLOTS[slot as usize].1;
        let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: slot == Slot::Step, min_binding_size: None };
        let ty = match access {
            Access::Uniform => buffer(BufferBindingType::Uniform),
            Access::Read | Access::Write => buffer(BufferBindingType::Storage { read_only: access == Access::Read }),
            Access::Texture => BindingType::Texture {
                sample_type: wgpu::TextureSampleType::Float { filterable: false },
                view_dimension: wgpu::TextureViewDimension::D2,
                multisampled: false,
            },
        };
        let visibility = match access {
            _ if is_compute => wgpu::ShaderStages::COMPUTE,
            Access::Write | Access::Texture => wgpu::ShaderStages::FRAGMENT,
            Access::Uniform | Access::Read => wgpu::ShaderStages::VERTEX_FRAGMENT,
        };
        wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
    };
    let entries: Vec<_> = numbered(slots, banks).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

/// What is behind the slots in one frame.
#[derive(Default)]
pub(in crate::render) struct Bindings<'a> {
    resources: Vec<(u32, wgpu::BindingResource<'a>)>,
}

impl<'a> Bindings<'a> {
    pub fn buffer(&mut self, slots: &[Slot], buffer: &'a wgpu::Buffer) {
        for &slot in slots {
            let size = wgpu::BufferSize::new(if slot == Slot::Step { 16 } else { 0 });
            self.resources
                .push((slot as u32, wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size })));
        }
    }

    pub fn texture(&mut self, slot: Slot, view: &'a wgpu::TextureView) {
        self.resources.push((slot as u32, wgpu::BindingResource::TextureView(view)));
    }

    pub fn pool(&mut self, banks: &'a [wgpu::Buffer]) {
        self.resources.extend((Slot::Pool as u32..).zip(banks.iter().map(wgpu::Buffer::as_entire_binding)));
    }

    pub(super) fn group(
        &self,
        device: &wgpu::Device,
        layout: &wgpu::BindGroupLayout,
        slots: &[Slot],
        banks: u32,
    ) -> wgpu::BindGroup {
        let entries = numbered(slots, banks).filter_map(|(_, binding)| {
            let (_, resource) = self.resources.iter().find(|(number, _)| *number == binding)?;
            Some(wgpu::BindGroupEntry { binding, resource: resource.clone() })
        });
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries.collect::<Vec<_>>(),
        })
    }
}
