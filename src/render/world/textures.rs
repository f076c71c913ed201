//! All assets' textures, as layers of a few arrays: one shader can then sample any of them.

use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages};

use crate::asset::{Asset, TEXTURE_SIDES, Texture};
use crate::error::{Error, Result};
use crate::render::gpu::{self, Profile, Uploader};

/// With the others that a pass samples, within the 16 that any device has.
const MOST_ARRAYS: usize = 12;
/// Drivers limit one allocation.
const MOST_ARRAY_BYTES: u64 = 3 << 29;

#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub array: u32,
    pub layer: u32,
    pub side: u32,
}

impl Place {
    /// The levels of an asset's texture that fit here.
    pub async fn read(self, asset: &Asset, number: usize) -> Result<Vec<u8>> {
        let levels = asset.fetch_texture(number).await?;
        let kept: usize = Texture::levels(self.side).map(|(_, bytes)| bytes).sum();
        Ok(levels[levels.len() - kept..].to_vec())
    }
}

#[derive(Default)]
struct Array {
    side: u32,
    layers: u32,
    free: Vec<u32>,
    /// It gets its new size at the next upload.
    view: Option<wgpu::TextureView>,
}

pub(crate) struct Textures {
    arrays: Vec<Array>,
    /// The levels that fit their place, in BC7.
    pending: Vec<(Place, Vec<u8>)>,
    profile: Profile,
    budget: u64,
    pub used_bytes: u64,
}

impl Textures {
    pub fn new(profile: &Profile, budget: u64) -> Self {
        Self { arrays: Vec::new(), pending: Vec::new(), profile: *profile, budget, used_bytes: 0 }
    }

    fn layer_bytes(&self, side: u32) -> u64 {
        Texture::levels(side).map(|(_, bytes)| bytes as u64).sum::<u64>()
            * if self.profile.keeps_blocks { 1 } else { 4 }
    }

    /// Finds a place for each of an asset's textures, which [`Textures::fill`] fills.
    pub fn add(&mut self, asset: &Asset) -> Result<Vec<Place>> {
        let textures = &asset.directory().textures;
        let fits = |&most: &u32| {
            most <= self.profile.largest_side
                && self.used_bytes
                    + textures.iter().map(|texture| self.layer_bytes(texture.side.min(most))).sum::<u64>()
                    <= self.budget
        };
        let most = sides_from(*TEXTURE_SIDES.end()).find(fits).unwrap_or(*TEXTURE_SIDES.start());
        let mut places = Vec::new();
        for texture in textures {
            let Some(place) = sides_from(texture.side.min(most)).find_map(|side| self.claim(side)) else {
                self.remove(&places);
                return Err(Error::Device("there are more textures than this device's arrays hold".to_owned()));
            };
            places.push(place);
        }
        if let Some((place, _)) = places.iter().zip(textures).find(|(place, texture)| place.side < texture.side) {
            log::warn!("textures are reduced to {} texels a side, to fit the memory for them", place.side);
        }
        Ok(places)
    }

    pub fn fill(&mut self, places: &[Place], levels: Vec<Vec<u8>>) {
        self.pending.extend(places.iter().copied().zip(levels));
    }

    fn most_layers(&self, side: u32) -> u32 {
        (MOST_ARRAY_BYTES / self.layer_bytes(side)).min(self.profile.most_layers.into()) as u32
    }

    fn claim(&mut self, side: u32) -> Option<Place> {
        let most_layers = self.most_layers(side);
        let has_room = |array: &Array| array.side == side && (!array.free.is_empty() || array.layers < most_layers);
        let index = self
            .arrays
            .iter()
            .position(has_room)
            .or_else(|| self.arrays.iter().position(|array| array.layers == 0))
            .or_else(|| {
                self.arrays.extend((self.arrays.len() < MOST_ARRAYS).then(Array::default));
                self.arrays.iter().position(|array| array.layers == 0)
            })?;
        self.used_bytes += self.layer_bytes(side);
        let array = &mut self.arrays[index];
        let layer = array.free.pop().unwrap_or(array.layers);
        array.side = side;
        array.layers = array.layers.max(layer + 1);
        Some(Place { array: index as u32, layer, side })
    }

    pub fn remove(&mut self, places: &[Place]) {
        for place in places {
            self.pending.retain(|(other, _)| (other.array, other.layer) != (place.array, place.layer));
            self.used_bytes -= self.layer_bytes(place.side);
            let array = &mut self.arrays[place.array as usize];
            array.free.push(place.layer);
            if array.free.len() == array.layers as usize {
                *array = Array::default();
            }
        }
    }

    pub fn upload(&mut self, uploader: &mut Uploader) {
        let format = if self.profile.keeps_blocks { TextureFormat::Bc7RgbaUnorm } else { TextureFormat::Rgba8Unorm };
        for index in 0..self.arrays.len() {
            let array = &self.arrays[index];
            let allocated = array.view.as_ref().map_or(0, |view| view.texture().depth_or_array_layers());
            if allocated >= array.layers {
                continue;
            }
            // With room to spare, so that assets that come one by one do not each copy the whole array.
            let layers = (allocated + allocated / 2).min(self.most_layers(array.side)).max(array.layers);
            let array = &mut self.arrays[index];
            let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST | TextureUsages::COPY_SRC;
            let view = gpu::texture(
                uploader.device,
                UVec2::splat(array.side),
                Some(layers),
                array.side.ilog2() + 1,
                format,
                usage,
            );
            if let Some(old) = &array.view {
                uploader.copy_texture(old.texture(), view.texture());
            }
            array.view = Some(view);
        }
        for (place, bytes) in self.pending.drain(..) {
            let (Some(view), mut rest) = (&self.arrays[place.array as usize].view, bytes.as_slice()) else { continue };
            for ((side, length), level) in Texture::levels(place.side).zip(0..) {
                let blocks = rest.split_off(..length).unwrap_or_default();
                let texels = (!self.profile.keeps_blocks).then(|| Texture::decompress(side, blocks));
                uploader.write_texture(view.texture(), place.layer, level, texels.as_deref().unwrap_or(blocks));
            }
        }
    }

    /// None for an array that holds nothing now.
    pub fn views(&self) -> impl ExactSizeIterator<Item = Option<&wgpu::TextureView>> {
        self.arrays.iter().map(|array| array.view.as_ref())
    }
}

/// From this side down.
fn sides_from(largest: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(largest), |side| Some(side / 2)).take_while(|side| TEXTURE_SIDES.contains(side))
}
