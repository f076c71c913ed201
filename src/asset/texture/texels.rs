//! Decoded texels, and how tiles are cut from them.

use glam::{IVec2, UVec2};

use super::chain::{BORDER, MipChain};

/// RGBA in rows, top first.
#[derive(Clone)]
pub(crate) struct Texels {
    pub size: UVec2,
    pub values: Vec<[u8; 4]>,
}

impl From<image::RgbaImage> for Texels {
    fn from(image: image::RgbaImage) -> Self {
        let size = image.dimensions().into();
        Self {
            size,
            values: bytemuck::try_cast_vec(image.into_raw()).unwrap_or_else(|(_, bytes)| bytes.as_chunks().0.to_vec()),
        }
    }
}

impl Texels {
    pub fn blank(size: UVec2) -> Self {
        Self { size, values: vec![[0; 4]; size.as_usizevec2().element_product()] }
    }

    /// A rectangle, and `margin` more texels on each side. Beyond an edge lies the far side if that axis repeats, or else the edge again.
    pub fn cut(&self, corner: UVec2, size: UVec2, margin: u32, repeats: [bool; 2]) -> Self {
        let (first, size) = (corner.as_ivec2() - IVec2::splat(margin as i32), size + 2 * margin);
        let [columns, rows] = [0, 1].map(|axis| {
            let length = self.size[axis] as i32;
            let within = |at: i32| if repeats[axis] { at.rem_euclid(length) } else { at.clamp(0, length - 1) };
            (first[axis]..).take(size[axis] as usize).map(|at| within(at) as usize).collect::<Vec<_>>()
        });
        let mut values = Vec::with_capacity(columns.len() * rows.len());
        for row in rows {
            let row = &self.values[row * self.size.x as usize..];
            values.extend(columns.iter().map(|&column| row[column]));
        }
        Self { size, values }
    }

    /// `part` must fit there.
    pub fn paste(&mut self, part: &Self, corner: UVec2) {
        for (row, y) in part.values.chunks(part.size.x as usize).zip(corner.y as usize..) {
            self.values[y * self.size.x as usize + corner.x as usize..][..row.len()].copy_from_slice(row);
        }
    }

    /// The tail of a chain, from its levels there.
    pub fn tail(chain: &MipChain, levels: &[Self], repeats: [bool; 2]) -> Self {
        let mut tail = Self::blank(chain.tail_size());
        for ((column, _), level) in chain.tail().zip(levels) {
            tail.paste(&level.cut(UVec2::ZERO, level.size, BORDER, repeats), UVec2::new(column, 0));
        }
        tail
    }
}
