//! Reads a primitive's attributes.

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};

use super::buffers::Buffers;
use super::document::{Draco, Primitive};
use crate::error::{Error, Fault, fault};
use crate::task::guarded;

/// A primitive's attributes, from its accessors or from its Draco data.
pub(super) struct Reader<'a> {
    pub primitive: &'a Primitive,
    pub buffers: &'a Buffers<'a>,
    pub draco: Option<draco_core::Mesh>,
}

impl<'a> Reader<'a> {
    pub fn new(primitive: &'a Primitive, buffers: &'a Buffers<'a>) -> Result<Self, Fault> {
        let draco = primitive.extensions.draco.as_ref().map(|source| draco(source, buffers)).transpose()?;
        Ok(Self { primitive, buffers, draco })
    }

    pub fn attribute<const N: usize, T: Clone>(
        &self,
        name: &str,
        least: usize,
        convert: impl Fn([f64; N]) -> T,
    ) -> Result<Option<Vec<T>>, Fault> {
        let id = self.primitive.extensions.draco.as_ref().and_then(|draco| draco.attributes.get(name).copied());
        let read = |&index: &usize| match self.draco.as_ref().zip(id) {
            Some(attribute) => self.buffers.read_draco(index, least, attribute, convert),
            None => self.buffers.read(index, least, convert),
        };
        self.primitive.attributes.get(name).map(read).transpose()
    }
}

pub(super) fn narrow<const N: usize>(values: [f64; N]) -> [f32; N] {
    values.map(|value| value as f32)
}

fn draco(source: &Draco, buffers: &Buffers) -> Result<draco_core::Mesh, Fault> {
    /// About what the decoder takes for a triangle or a point.
    const ELEMENT_BYTES: usize = 64;
    let mut limits = DecodeLimits::default();
    limits.max_decoded_bytes = buffers.bytes_left() as u64;
    limits.max_faces = (buffers.bytes_left() / ELEMENT_BYTES) as u64;
    limits.max_points = limits.max_faces;
    let (mut code, mut mesh) =
        (DecoderBuffer::new(buffers.view(source.buffer_view)?).with_limits(limits), draco_core::Mesh::new());
    let decoded =
        guarded(|| MeshDecoder::new().decode(&mut code, &mut mesh).map_err(|error| Error::Invalid(error.to_string())));
    decoded.map_err(|error| fault!("its Draco data is broken: {error}"))?;
    buffers.spend(mesh.num_faces(), size_of::<[u32; 3]>()).map(|()| mesh)
}
