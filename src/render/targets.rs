//! A view's buffers and textures that follow its size.

use glam::UVec2;
use rustc_hash::FxHashMap;
use wgpu::{TextureFormat, TextureUsages};

use super::adapter::Profile;
use super::gpu;
use super::layout::{MATERIAL_TILE, PYRAMID_LEVELS};
use super::settings::Output;
use crate::error::{Error, Result, ensure};

/// The hardware's viewport reaches this far past the picture. Then it never clips an edge that a
/// cluster of the compute rasteriser shares, which would move the edge.
const VIEWPORT_MARGIN: u32 = 128;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Image {
    Output(Output),
    MaterialDepth,
    /// Emitted light and occlusion.
    Glow,
    LayerColors,
    LayerDensities,
    /// The picture before anti-aliasing.
    Lit,
    /// The finished picture in the host's format, before it is laid into the host's target.
    Picture(TextureFormat),
    /// Two take turns.
    History(bool),
}

impl Image {
    pub fn format(self) -> TextureFormat {
        match self {
            Self::Picture(format) => format,
            Self::Output(Output::Depth) | Self::MaterialDepth => TextureFormat::Depth32Float,
            Self::Output(Output::Stencil) => TextureFormat::Stencil8,
            Self::Output(Output::Velocity) => TextureFormat::Rg16Float,
            Self::Output(Output::Instances) => TextureFormat::R32Uint,
            Self::Output(Output::Albedo) => TextureFormat::Rgba8UnormSrgb,
            Self::Output(Output::Normal) => TextureFormat::Rgb10a2Unorm,
            Self::Glow | Self::LayerColors | Self::LayerDensities | Self::Lit | Self::History(_) => {
                TextureFormat::Rgba16Float
            }
        }
    }
}

/// What the hardware rasterises on.
pub(super) struct Canvas {
    /// Attached because a pass must have an attachment, and never written.
    pub placeholder: wgpu::TextureView,
    /// x, y, width and height.
    pub viewport: [f32; 4],
}

impl Canvas {
    pub fn new(device: &wgpu::Device, profile: &Profile, size: UVec2) -> Self {
        // A power of two, so that snapped positions pass through clip space unchanged.
        let viewport = size.map(|length| (length + 2 * VIEWPORT_MARGIN).next_power_of_two().min(profile.largest_side));
        let corner = -((viewport - size) / 2).as_vec2();
        Self {
            placeholder: gpu::texture(device, size, None, 1, TextureFormat::R8Unorm, TextureUsages::RENDER_ATTACHMENT),
            viewport: [corner.x, corner.y, viewport.x as f32, viewport.y as f32],
        }
    }

    pub fn size(&self) -> UVec2 {
        UVec2::new(self.placeholder.texture().width(), self.placeholder.texture().height())
    }
}

pub(super) struct Targets {
    pub size: UVec2,
    /// The pixels, and then the depth pyramid over them. Culling has one binding for both.
    pub visibility: wgpu::Buffer,
    /// Each level's first word, width, height, and words from texel to texel.
    pub pyramid_levels: Vec<[u32; 4]>,
    pub tile_bins: wgpu::Buffer,
    pub overdraw: wgpu::Buffer,
    pub canvas: Canvas,
    /// Those that the latest frame used.
    pub images: FxHashMap<Image, wgpu::TextureView>,
}

impl Targets {
    pub fn new(device: &wgpu::Device, profile: &Profile, size: UVec2) -> Result<Self> {
        let (UVec2 { x: width, y: height }, side, most_pixels) =
            (size, profile.largest_side, profile.binding_bytes / 10);
        ensure!(width > 0 && height > 0, "a picture of {width}x{height} has no pixels");
        if size.max_element() > side || size.as_u64vec2().element_product() > most_pixels {
            let limits = format!("{side} a side and {most_pixels} pixels");
            return Err(Error::Device(format!(
                "a picture of {width}x{height} passes this device's limits of {limits}"
            )));
        }
        let (mut pyramid_levels, mut words, mut level) =
            (vec![[1, width, height, 2]], 2 * size.element_product(), size);
        // In pairs, since a dispatch builds two.
        while (level.max_element() > 1 || pyramid_levels.len() == 1 || pyramid_levels.len() % 2 == 0)
            && pyramid_levels.len() < PYRAMID_LEVELS as usize
        {
            level = (level + 1) / 2;
            pyramid_levels.push([words, level.x, level.y, 1]);
            words += level.element_product();
        }
        Ok(Self {
            size,
            visibility: gpu::storage_buffer(device, "visibility", 4 * u64::from(words)),
            pyramid_levels,
            tile_bins: gpu::storage_buffer(device, "tile bins", 4 * u64::from(tiles(size).element_product())),
            overdraw: gpu::storage_buffer(device, "overdraw", 0),
            canvas: Canvas::new(device, profile, size),
            images: FxHashMap::default(),
        })
    }

    /// Keeps just these images, and the overdraw counts if they are wanted.
    pub fn provide(&mut self, device: &wgpu::Device, images: &[Image], counts_overdraw: bool) {
        self.images.retain(|image, _| images.contains(image));
        for &image in images {
            self.images.entry(image).or_insert_with(|| {
                let usage = match image {
                    Image::Output(_) => TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC,
                    Image::MaterialDepth => TextureUsages::empty(),
                    _ => TextureUsages::TEXTURE_BINDING,
                };
                gpu::texture(device, self.size, None, 1, image.format(), TextureUsages::RENDER_ATTACHMENT | usage)
            });
        }
        let overdraw_bytes = 4 * u64::from(self.size.element_product());
        if counts_overdraw && self.overdraw.size() < overdraw_bytes {
            self.overdraw = gpu::storage_buffer(device, "overdraw", overdraw_bytes);
        }
    }

    /// Those of these images that the frame has.
    pub fn attachments(&self, images: &[Image]) -> Vec<(&wgpu::TextureView, TextureFormat)> {
        images.iter().filter_map(|image| Some((self.images.get(image)?, image.format()))).collect()
    }
}

pub(super) fn tiles(size: UVec2) -> UVec2 {
    size.map(|length| length.div_ceil(MATERIAL_TILE))
}
