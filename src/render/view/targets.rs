//! A view's buffers and textures that follow its size.

use glam::UVec2;
use rustc_hash::FxHashMap;
use wgpu::{TextureFormat, TextureUsages};

use crate::error::{Error, Result, ensure};
use crate::render::culling::Canvas;
use crate::render::gpu::layout::{COVERED_TILE, FIRST_BLOOM_LEVEL, MATERIAL_TILE, PYRAMID_LEVELS_AT_ONCE};
use crate::render::gpu::records::PyramidLevel;
use crate::render::gpu::{self, Bindings, MipChain, Profile, Slot};
use crate::render::settings::Output;

/// An occlusion test reads up to this many texels a side, so it never looks past a level that has no more.
const OCCLUSION_TAPS: u32 = 4;

/// In pixels: how far ambient occlusion and bloom look. The tiles of a large picture overlap by as much.
pub(crate) const MOST_REACH: u32 = 256;

/// What the lit picture is made for. A frame that has both lights it twice.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum LightRange {
    /// Tone-mapped, for the host's colour target.
    Display,
    /// For [`Output::Hdr`].
    Linear,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum ViewTexture {
    Output(Output),
    MaterialDepth,
    Gloss,
    Lines,
    LayerColors,
    LayerDensities,
    LayerBends,
    /// Ambient occlusion and its z, at half the size: as it is found, and smoothed.
    RawOpenness,
    Openness,
    /// Of this level.
    Bloom(u32),
    /// The picture before anti-aliasing.
    Lit,
    /// The finished picture in the host's format, before it is laid into the host's target.
    Picture(TextureFormat),
    /// Two take turns.
    History(LightRange, bool),
}

impl ViewTexture {
    /// Emitted light, with occlusion in alpha.
    pub const GLOW: Self = Self::Output(Output::Emission);

    fn halvings(self) -> u32 {
        match self {
            Self::RawOpenness | Self::Openness => 1,
            Self::Bloom(level) => level,
            _ => 0,
        }
    }

    pub fn format(self) -> TextureFormat {
        match self {
            Self::Picture(format) => format,
            Self::Output(Output::Depth) | Self::MaterialDepth => TextureFormat::Depth32Float,
            Self::Output(Output::Stencil) => TextureFormat::Stencil8,
            Self::Output(Output::Velocity) => TextureFormat::Rg16Float,
            Self::Output(Output::Instances) => TextureFormat::R32Uint,
            Self::Output(Output::Albedo) => TextureFormat::Rgba8UnormSrgb,
            Self::Output(Output::Normal) => TextureFormat::Rgb10a2Unorm,
            Self::Output(Output::Occlusion | Output::Sunlight) => TextureFormat::R8Unorm,
            Self::Gloss => TextureFormat::Rgba32Uint,
            Self::RawOpenness | Self::Openness => TextureFormat::Rg32Float,
            Self::Output(Output::Hdr | Output::Emission)
            | Self::Lines
            | Self::LayerColors
            | Self::LayerDensities
            | Self::LayerBends
            | Self::Bloom(_)
            | Self::Lit
            | Self::History(..) => TextureFormat::Rgba16Float,
        }
    }
}

pub(crate) struct Targets {
    pub size: UVec2,
    /// The pixels, and then the depth pyramid over them. Culling has one binding for both.
    pub visibility: wgpu::Buffer,
    pub pyramid_levels: Vec<PyramidLevel>,
    pub tile_bins: wgpu::Buffer,
    pub pixel_counts: wgpu::Buffer,
    pub canvas: Canvas,
    /// Those that the latest frame used.
    pub textures: FxHashMap<ViewTexture, wgpu::TextureView>,
    /// The lit solid surfaces, in a frame with glass that refracts them.
    pub behind: Option<MipChain>,
}

impl Targets {
    pub fn check_size(profile: &Profile, size: UVec2) -> Result<()> {
        let (UVec2 { x: width, y: height }, side, most_pixels) =
            (size, profile.largest_side, profile.binding_bytes / 10);
        ensure!(width > 0 && height > 0, "a picture of {width}x{height} has no pixels");
        if size.max_element() > side || size.as_u64vec2().element_product() > most_pixels {
            let limits = format!("{side} a side and {most_pixels} pixels");
            return Err(Error::Device(format!(
                "a picture of {width}x{height} passes this device's limits of {limits}"
            )));
        }
        Ok(())
    }

    pub fn new(device: &wgpu::Device, profile: &Profile, size: UVec2) -> Self {
        // The depth is the second word of each pixel.
        let mut pyramid_levels = vec![PyramidLevel { first_word: 1, width: size.x, height: size.y, stride: 2 }];
        let (mut words, mut level) = (2 * size.element_product(), size);
        // As many as whole dispatches build.
        while level.max_element() > OCCLUSION_TAPS || pyramid_levels.len() as u32 % PYRAMID_LEVELS_AT_ONCE != 1 {
            level = (level + 1) / 2;
            pyramid_levels.push(PyramidLevel { first_word: words, width: level.x, height: level.y, stride: 1 });
            words += level.element_product();
        }
        Self {
            size,
            visibility: gpu::storage_buffer(device, "visibility", 4 * u64::from(words)),
            pyramid_levels,
            tile_bins: gpu::storage_buffer(
                device,
                "tile bins",
                4 * u64::from(tiles(size).element_product() + covered_tiles(size).element_product()),
            ),
            pixel_counts: gpu::storage_buffer(device, "pixel counts", 0),
            canvas: Canvas::new(device, profile, size),
            textures: FxHashMap::default(),
            behind: None,
        }
    }

    /// A browser would free its memory only when it next collects garbage, and a window that is resized makes much.
    pub fn free_in_browser(self) {
        if cfg!(target_family = "wasm") {
            [self.visibility, self.tile_bins, self.pixel_counts].iter().for_each(wgpu::Buffer::destroy);
            let views = self.textures.values().chain(self.behind.as_ref().map(|chain| &chain.whole));
            views.for_each(|view| view.texture().destroy());
        }
    }

    /// Keeps just these textures, and makes room for so many counts at each pixel.
    pub fn provide(&mut self, device: &wgpu::Device, textures: &[ViewTexture], counts: u64) {
        self.textures.retain(|texture, _| textures.contains(texture));
        for &texture in textures {
            self.textures.entry(texture).or_insert_with(|| {
                let usage = match texture {
                    ViewTexture::Output(_) => TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC,
                    ViewTexture::MaterialDepth => TextureUsages::empty(),
                    _ => TextureUsages::TEXTURE_BINDING,
                };
                let size = self.size.map(|length| length.div_ceil(1 << texture.halvings()));
                gpu::texture(device, size, None, texture.format(), TextureUsages::RENDER_ATTACHMENT | usage)
            });
        }
        let kept = self.behind.take();
        self.behind = (textures.contains(&ViewTexture::LayerBends))
            .then(|| kept.unwrap_or_else(|| MipChain::new(device, self.size, ViewTexture::Lit.format())));
        let count_bytes = 4 * counts * u64::from(self.size.element_product());
        if self.pixel_counts.size() < count_bytes {
            self.pixel_counts = gpu::storage_buffer(device, "pixel counts", count_bytes);
        }
    }

    pub fn bind(&self, bindings: &mut Bindings) {
        bindings.buffer(&[Slot::Visibility, Slot::VisibilityOut, Slot::Pyramid, Slot::PyramidOut], &self.visibility);
        bindings.buffer(&[Slot::PixelCounts, Slot::PixelCountsOut], &self.pixel_counts);
        bindings.buffer(&[Slot::TileBins, Slot::TileBinsOut], &self.tile_bins);
        for (texture, view) in &self.textures {
            let slot = match *texture {
                ViewTexture::Output(Output::Albedo) => Slot::Albedo,
                ViewTexture::Output(Output::Normal) => Slot::Normal,
                ViewTexture::Output(Output::Velocity) => Slot::Velocity,
                ViewTexture::GLOW => Slot::Glow,
                ViewTexture::Gloss => Slot::Gloss,
                ViewTexture::Lines => Slot::Lines,
                ViewTexture::LayerBends => Slot::LayerBends,
                ViewTexture::LayerColors => Slot::LayerColors,
                ViewTexture::LayerDensities => Slot::LayerDensities,
                ViewTexture::Openness => Slot::Openness,
                ViewTexture::Bloom(FIRST_BLOOM_LEVEL) => Slot::Bloom,
                ViewTexture::Lit => Slot::Lit,
                ViewTexture::Picture(_) => Slot::Picture,
                _ => continue,
            };
            bindings.texture(slot, view);
        }
    }

    /// Those of these textures that the frame has.
    pub fn attachments(&self, textures: &[ViewTexture]) -> Vec<(&wgpu::TextureView, TextureFormat)> {
        textures.iter().filter_map(|texture| Some((self.textures.get(texture)?, texture.format()))).collect()
    }
}

pub(crate) fn covered_tiles(size: UVec2) -> UVec2 {
    size.map(|length| length.div_ceil(COVERED_TILE))
}

pub(crate) fn tiles(size: UVec2) -> UVec2 {
    size.map(|length| length.div_ceil(MATERIAL_TILE))
}

/// The last has about sixteen rows, so that bloom reaches over the same share of any picture, up to [`MOST_REACH`].
pub(crate) fn bloom_levels(whole_size: UVec2) -> std::ops::Range<u32> {
    FIRST_BLOOM_LEVEL..whole_size.y.ilog2().saturating_sub(3).clamp(FIRST_BLOOM_LEVEL + 2, MOST_REACH.ilog2() - 1)
}
