//! Every resource that a shader can bind: its name and type there, and its number.

use std::fmt::Write;

use wgpu::{BindingType, BufferBindingType};

use super::kept_groups::{Resource, Resources};
use super::layout::PAGE_WORDS;
use super::variant::{Switch, Variant};

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Uniform,
    /// A uniform at an offset that the call gives.
    Argument,
    Read,
    Write,
    Texture,
    /// A texture whose format may be one that cannot be filtered.
    Numbers,
    /// A texture of unsigned integers.
    Words,
    Layers,
    Sampler,
}

macro_rules! slots {
    ($($(#[$doc:meta])* $slot:ident $access:ident $declaration:literal,)*) => {
        /// A buffer that one pass writes and another reads has a slot for each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Slot {
            $($(#[$doc])* $slot,)*
        }

        const SLOTS: &[(Slot, Access, &str)] = &[$((Slot::$slot, Access::$access, $declaration)),*];
    };
}

slots! {
    Frame Uniform "frame: Frame",
    CullPass Argument "cull_pass: u32",
    RasterCall Argument "raster_call: RasterCall",
    ShadedBin Argument "shaded_bin: u32",
    PlanCall Argument "plan_call: PlanCall",
    SourceLevel Argument "source_level: u32",
    Instances Read "instances: array<Instance>",
    Leaves Read "leaves: array<HierarchyNode>",
    Branches Read "branches: array<HierarchyNode>",
    Tables Read "tables: array<vec4u>",
    Counters Write "counters: Counters",
    /// The queues, the raster bins, and the listed leaves.
    Lists Write "lists: array<atomic<u32>>",
    FinishedLists Read "finished_lists: array<u32>",
    PageDemand Write "page_demand: array<atomic<u32>>",
    VisibleOut Write "visible_out: array<VisibleCluster>",
    Visible Read "visible_clusters: array<VisibleCluster>",
    ArgumentsOut Write "arguments_out: Arguments",
    Arguments Read "arguments: Arguments",
    /// Each atomics tier declares it with a type of its own.
    VisibilityOut Write "",
    Visibility Read "visibility: array<Sample>",
    PyramidOut Write "pyramid_out: array<u32>",
    Pyramid Read "pyramid: array<u32>",
    /// For each pixel: its overdraw, or the two words that `common/sections.wgsl` describes.
    PixelCountsOut Write "pixel_counts_out: array<atomic<u32>>",
    PixelCounts Read "pixel_counts: array<u32>",
    TileBinsOut Write "tile_bins_out: array<atomic<u32>>",
    TileBins Read "tile_bins: array<u32>",
    Albedo Texture "albedo_texture: texture_2d<f32>",
    Normal Texture "normal_texture: texture_2d<f32>",
    Glow Texture "glow_texture: texture_2d<f32>",
    Gloss Words "gloss_texture: texture_2d<u32>",
    /// Premultiplied.
    Lines Texture "lines_texture: texture_2d<f32>",
    LayerColors Texture "layer_colors: texture_2d<f32>",
    LayerDensities Texture "layer_densities: texture_2d<f32>",
    LayerBends Texture "layer_bends: texture_2d<f32>",
    /// The lit solid surfaces, with mip levels.
    Behind Texture "behind_texture: texture_2d<f32>",
    Lit Texture "lit_texture: texture_2d<f32>",
    /// It has the host's format.
    Picture Numbers "picture_texture: texture_2d<f32>",
    History Texture "history_texture: texture_2d<f32>",
    Velocity Texture "velocity_texture: texture_2d<f32>",
    Bloom Texture "bloom_texture: texture_2d<f32>",
    /// The exposure.
    Metered Write "metered: f32",
    Openness Numbers "openness_texture: texture_2d<f32>",
    /// The depth of the host's surfaces that receive shadows.
    Receivers Numbers "receiver_texture: texture_2d<f32>",
    ShadowFrame Uniform "shadows: ShadowFrame",
    ShadowMapOut Write "shadow_map_out: array<u32>",
    ShadowMap Read "shadow_map: array<u32>",
    ShadowPages Write "shadow_pages: array<ShadowPage>",
    ShadowTable Write "shadow_table: ShadowTable",
    ShadowEntries Read "shadow_entries: array<vec4u>",
    DrawnPagesOut Write "drawn_pages_out: array<DrawnPage>",
    DrawnPages Uniform "drawn_pages: array<DrawnPage, MOST_SHADOW_PAGES>",
    ChangedBoxes Read "changed_boxes: array<ChangedBox>",
    Lamps Uniform "lamps: array<Lamp, MOST_LAMPS>",
    LampSetsOut Write "lamp_sets_out: array<u32>",
    LampSets Read "lamp_sets: array<u32>",
    Environment Texture "environment: texture_2d<f32>",
    BlurredEnvironment Layers "blurred_environment: texture_2d_array<f32>",
    /// It repeats across, and clamps at the top and the bottom.
    PanoramaSampler Sampler "panorama_sampler: sampler",
    Atlas Layers "atlas: texture_2d_array<f32>",
    AtlasSampler Sampler "atlas_sampler: sampler",
    /// One binding for each bank, so it comes last.
    Pool Read "",
}

impl Slot {
    fn count(self, variant: Variant) -> u32 {
        if self == Self::Pool { variant.pool_banks } else { 1 }
    }
}

/// The declarations of all slots, and the function that reads the pool's banks.
pub(super) fn declarations(variant: Variant) -> String {
    let Variant { pool_banks: banks, bank_pages, .. } = variant;
    let mut source = format!("const VISIBILITY_OUT = {}u;\n", Slot::VisibilityOut as u32);
    for (slot, access, declaration) in SLOTS.iter().filter(|(.., declaration)| !declaration.is_empty()) {
        let space = match access {
            Access::Uniform | Access::Argument => "<uniform>",
            Access::Read => "<storage>",
            Access::Write => "<storage, read_write>",
            Access::Texture | Access::Numbers | Access::Words | Access::Layers | Access::Sampler => "",
        };
        if variant.has(Switch::CoherentQueues) && matches!(slot, Slot::Counters | Slot::Lists) {
            source += "@coherent ";
        }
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
fn numbered(slots: &[Slot], variant: Variant) -> impl Iterator<Item = (Slot, u32)> {
    // In the shadow pass, they hold the lenses.
    let implied = [Slot::Frame, Slot::ShadowFrame, Slot::DrawnPages];
    let implied = implied.into_iter().take(if variant.has(Switch::ShadowPass) { implied.len() } else { 1 });
    implied
        .chain(slots.iter().copied())
        .flat_map(move |slot| (0..slot.count(variant)).map(move |index| (slot, slot as u32 + index)))
}

/// The layout for a program that binds `slots`, besides the frame.
pub(crate) fn layout_entries(slots: &[Slot], variant: Variant, is_compute: bool) -> Vec<wgpu::BindGroupLayoutEntry> {
    let entry = |(slot, binding): (Slot, u32)| {
        let access = SLOTS[slot as usize].1;
        let buffer =
            |ty| BindingType::Buffer { ty, has_dynamic_offset: access == Access::Argument, min_binding_size: None };
        let ty = match access {
            Access::Uniform | Access::Argument => buffer(BufferBindingType::Uniform),
            Access::Read | Access::Write => buffer(BufferBindingType::Storage { read_only: access == Access::Read }),
            Access::Texture | Access::Numbers | Access::Words | Access::Layers => BindingType::Texture {
                sample_type: match access {
                    Access::Words => wgpu::TextureSampleType::Uint,
                    _ => wgpu::TextureSampleType::Float { filterable: access != Access::Numbers },
                },
                view_dimension: if access == Access::Layers {
                    wgpu::TextureViewDimension::D2Array
                } else {
                    wgpu::TextureViewDimension::D2
                },
                multisampled: false,
            },
            Access::Sampler => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        };
        // A stage may have only eight storage buffers, so each is shown just to those that read it.
        let visibility = match (slot, access) {
            _ if is_compute => wgpu::ShaderStages::COMPUTE,
            (Slot::Arguments | Slot::FinishedLists, _) => wgpu::ShaderStages::VERTEX,
            (Slot::Instances, _) if slots.contains(&Slot::RasterCall) => wgpu::ShaderStages::VERTEX,
            (Slot::Visibility | Slot::ShadowEntries | Slot::ShadowMap | Slot::LampSets, _) => {
                wgpu::ShaderStages::FRAGMENT
            }
            (_, Access::Uniform | Access::Argument | Access::Read) => wgpu::ShaderStages::VERTEX_FRAGMENT,
            _ => wgpu::ShaderStages::FRAGMENT,
        };
        wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
    };
    numbered(slots, variant).map(entry).collect()
}

/// What is behind the slots in one frame. A later resource takes the place of an earlier one.
#[derive(Clone, Default)]
pub(crate) struct Bindings {
    pub resources: Resources,
}

impl Bindings {
    pub fn buffer(&mut self, slots: &[Slot], buffer: &wgpu::Buffer) {
        self.resources.extend(slots.iter().map(|&slot| (slot as u32, Resource::Buffer(buffer.clone()))));
    }

    pub(super) fn arguments(&mut self, buffer: &wgpu::Buffer) {
        for (slot, ..) in SLOTS.iter().filter(|(_, access, _)| *access == Access::Argument) {
            self.resources.push((*slot as u32, Resource::Argument(buffer.clone())));
        }
    }

    pub fn texture(&mut self, slot: Slot, view: &wgpu::TextureView) {
        self.resources.push((slot as u32, Resource::Texture(view.clone())));
    }

    pub fn sampler(&mut self, slot: Slot, sampler: &wgpu::Sampler) {
        self.resources.push((slot as u32, Resource::Sampler(sampler.clone())));
    }

    pub fn pool(&mut self, banks: &[wgpu::Buffer]) {
        self.resources.extend((Slot::Pool as u32..).zip(banks.iter().cloned().map(Resource::Buffer)));
    }

    /// What a program that binds `slots` gets, besides the frame.
    pub(super) fn of(&self, slots: &[Slot], variant: Variant) -> Resources {
        let bound = |(_, binding)| self.resources.iter().rfind(|(number, _)| *number == binding).cloned();
        numbered(slots, variant).filter_map(bound).collect()
    }
}
