//! Typed, bounds-checked reading of glTF accessors.

use super::buffers::Buffers;
use super::document::{Accessor, entry};
use crate::error::{Fault, ensure, fault};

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

impl Accessor {
    fn width(&self, least: usize, most: usize) -> Result<usize, Fault> {
        let widths = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
        let width = widths.into_iter().find(|&(shape, width)| shape == self.shape && (least..=most).contains(&width));
        Ok(width.ok_or_else(|| fault!("its type {:?} does not suit its use", self.shape))?.1)
    }

    /// An element from its components as they are stored. Absent ones are 1.
    fn element<const N: usize>(&self, component: Component, stored: impl Iterator<Item = f64>) -> [f64; N] {
        let mut values = [1.0; N];
        for (value, stored) in values.iter_mut().zip(stored) {
            *value = if self.normalized && component.unit > 1.0 { (stored / component.unit).max(-1.0) } else { stored };
        }
        values
    }
}

impl Buffers<'_> {
    /// Converts each element of an accessor that has `least` to `N` components.
    pub fn read<const N: usize, T: Clone>(
        &self,
        index: usize,
        least: usize,
        convert: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>, Fault> {
        let accessor = entry(&self.document.accessors, index, "accessor")?;
        self.read_elements(accessor, least, convert).map_err(|fault| fault.at(format_args!("accessor {index}")))
    }

    /// Like [`Buffers::read`], for an accessor whose data is the attribute `id` of a Draco mesh.
    pub fn read_draco<const N: usize, T>(
        &self,
        index: usize,
        least: usize,
        (mesh, id): (&draco_core::Mesh, u32),
        convert: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>, Fault> {
        let accessor = entry(&self.document.accessors, index, "accessor")?;
        let (width, component) = (accessor.width(least, N)?, Component::of(accessor.component_type)?);
        let attribute =
            mesh.attribute_by_unique_id(id).ok_or_else(|| fault!("its Draco data has no attribute {id}"))?;
        self.spend(mesh.num_points(), size_of::<T>())?;
        let values = attribute.read_f32s(mesh.num_points(), width);
        Ok(values
            .chunks(width)
            .map(|stored| convert(accessor.element(component, stored.iter().map(|&value| value.into()))))
            .collect())
    }

    fn read_elements<const N: usize, T: Clone>(
        &self,
        accessor: &Accessor,
        least: usize,
        convert: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>, Fault> {
        let component = Component::of(accessor.component_type)?;
        let decode = |bytes: &[u8]| {
            convert(accessor.element(component, bytes.chunks_exact(component.bytes).map(component.decode)))
        };
        let size = accessor.width(least, N)? * component.bytes;
        let stored = accessor
            .buffer_view
            .map(|view| self.elements(view, accessor.byte_offset, accessor.count, size))
            .transpose()?;
        self.spend(accessor.count, size_of::<T>())?;
        let mut elements: Vec<T> = stored
            .map_or_else(|| vec![decode(&[0; 64][..size]); accessor.count], |stored| stored.map(decode).collect());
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
        let (index, bytes) = (view, self.view(view)?);
        let view = &self.document.buffer_views[index];
        let stride = view.byte_stride.filter(|&stride| stride > 0).unwrap_or(size);
        ensure!(stride >= size, "the stride of buffer view {index} is shorter than an element");
        let bytes = bytes.get(offset..).unwrap_or_default();
        let room = bytes.len().checked_sub(size).map_or(0, |rest| rest / stride + 1);
        ensure!(count <= room, "it counts {count} elements, but buffer view {index} holds {room}");
        Ok(bytes.chunks(stride).take(count).map(move |element| &element[..size]))
    }
}
