//! Typed, bounds-checked reading of glTF accessors.

use super::document::{Accessor, Document, entry};
use crate::error::{Fault, ensure, fault};

/// An accessor without a buffer view costs memory that no file size vouches for.
const MOST_IMPLICIT_ELEMENTS: usize = 1 << 24;

pub(super) struct Accessors<'a> {
    pub document: &'a Document,
    pub buffers: &'a [Vec<u8>],
}

type Decode = fn(&[u8]) -> f64;

/// A component type: its size, its decoder, and the value that a normalised 1 has.
#[derive(Clone, Copy)]
struct Component {
    bytes: usize,
    decode: Decode,
    unit: f64,
}

impl Component {
    fn of(code: u32) -> Result<Self, Fault> {
        let (bytes, unit, decode): (usize, f64, Decode) = match code {
            5120 => (1, 127.0, |b| (b[0] as i8).into()),
            5121 => (1, 255.0, |b| b[0].into()),
            5122 => (2, 32767.0, |b| i16::from_le_bytes([b[0], b[1]]).into()),
            5123 => (2, 65535.0, |b| u16::from_le_bytes([b[0], b[1]]).into()),
            5125 => (4, u32::MAX.into(), |b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
            5126 => (4, 1.0, |b| f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
            _ => return Err(fault!("{code} is not a component type")),
        };
        Ok(Self { bytes, decode, unit })
    }
}

impl Accessors<'_> {
    /// Converts each element of an accessor that has `least` to `N` components. Absent ones are 1.
    pub fn read<const N: usize, T: Clone>(
        &self,
        index: usize,
        least: usize,
        convert: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>, Fault> {
        let accessor = entry(&self.document.accessors, index, "accessor")?;
        self.read_elements(accessor, least, convert).map_err(|fault| fault.at(format_args!("accessor {index}")))
    }

    fn read_elements<const N: usize, T: Clone>(
        &self,
        accessor: &Accessor,
        least: usize,
        convert: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>, Fault> {
        let width =
            ["SCALAR", "VEC2", "VEC3", "VEC4"].iter().position(|&shape| shape == accessor.shape).map_or(0, |i| i + 1);
        ensure!((least..=N).contains(&width), "its type {:?} does not suit its use", accessor.shape);
        let component = Component::of(accessor.component_type)?;
        let decode = |bytes: &[u8]| {
            let mut values = [1.0; N];
            for (value, bytes) in values.iter_mut().zip(bytes.chunks_exact(component.bytes)) {
                *value = (component.decode)(bytes);
                if accessor.normalized && component.unit > 1.0 {
                    *value = (*value / component.unit).max(-1.0);
                }
            }
            convert(values)
        };
        let size = width * component.bytes;
        let mut elements: Vec<T> = match accessor.buffer_view {
            Some(view) => self.elements(view, accessor.byte_offset, accessor.count, size)?.map(decode).collect(),
            None => {
                ensure!(
                    accessor.count <= MOST_IMPLICIT_ELEMENTS,
                    "it counts {} elements but has no data",
                    accessor.count
                );
                vec![decode(&[0; 16][..size]); accessor.count]
            }
        };
        if let Some(sparse) = &accessor.sparse {
            let index = Component::of(sparse.indices.component_type)?;
            let indices =
                self.elements(sparse.indices.buffer_view, sparse.indices.byte_offset, sparse.count, index.bytes)?;
            let values = self.elements(sparse.values.buffer_view, sparse.values.byte_offset, sparse.count, size)?;
            for (at, value) in indices.map(index.decode).zip(values) {
                *elements.get_mut(at as usize).ok_or_else(|| fault!("the sparse index {at} is out of range"))? =
                    decode(value);
            }
        }
        Ok(elements)
    }

    /// The bytes of `count` elements of `size` bytes each.
    fn elements(
        &self,
        view: usize,
        offset: usize,
        count: usize,
        size: usize,
    ) -> Result<impl Iterator<Item = &[u8]>, Fault> {
        let index = view;
        let view = entry(&self.document.buffer_views, index, "buffer view")?;
        let buffer = entry(self.buffers, view.buffer, "buffer")?;
        let bytes = buffer.get(view.byte_offset..).and_then(|rest| rest.get(..view.byte_length));
        let bytes =
            bytes.ok_or_else(|| fault!("buffer view {index} passes the end of its {}-byte buffer", buffer.len()))?;
        let stride = view.byte_stride.filter(|&stride| stride > 0).unwrap_or(size);
        ensure!(stride >= size, "the stride of buffer view {index} is shorter than an element");
        let bytes = bytes.get(offset..).unwrap_or_default();
        let room = bytes.len().checked_sub(size).map_or(0, |rest| rest / stride + 1);
        ensure!(count <= room, "it counts {count} elements, but buffer view {index} holds {room}");
        Ok(bytes.chunks(stride).take(count).map(move |element| &element[..size]))
    }
}
