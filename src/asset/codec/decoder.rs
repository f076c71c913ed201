//! From a code, which is not trusted, to its cluster.

use super::{
    ACROSS, Across, CONSTANT, FIRST_VERTEX_SHIFTS, Gate, WITH_BINDINGS, WITH_TANGENTS, Walk, bindings, channel_count,
    first_channel,
};
use crate::asset::bits::{BitReader, unzigzag};
use crate::asset::cluster::{Cluster, Vertex, channel};

struct Decoder<'a> {
    bits: BitReader<'a>,
    walk: Walk,
    has_twins: bool,
    channel_count: usize,
    shifts: [u32; channel::COUNT],
}

impl Decoder<'_> {
    fn earlier_vertex(&mut self) -> Option<u8> {
        let number = self.bits.read(self.walk.index_bits());
        ((number as usize) < self.walk.vertices.len()).then_some(number as u8)
    }

    fn new_vertex(&mut self, gate: Option<Gate>) -> Option<u8> {
        let mut values = self.walk.predict(gate);
        let is_twin = self.bits.read(self.has_twins.into()) == 1;
        if is_twin {
            let twin = usize::from(self.earlier_vertex()?);
            values[channel::POSITION].copy_from_slice(&self.walk.vertices[twin][channel::POSITION]);
        }
        let shifts = if self.walk.vertices.is_empty() { &FIRST_VERTEX_SHIFTS } else { &self.shifts };
        for i in (first_channel(is_twin)..self.channel_count).filter(|&i| shifts[i] != CONSTANT) {
            values[i] = values[i].wrapping_add(unzigzag(self.bits.read_rice(shifts[i])));
        }
        self.walk.vertices.push(values);
        u8::try_from(self.walk.vertices.len() - 1).ok()
    }

    fn step(&mut self) -> Option<()> {
        let corners = match self.walk.next_gate() {
            None => {
                let mut corner = || if self.bits.read(1) == 1 { self.new_vertex(None) } else { self.earlier_vertex() };
                [corner()?, corner()?, corner()?]
            }
            Some(gate) => {
                let third = match ACROSS[self.bits.read_unary(ACROSS.len() as u32 - 1) as usize] {
                    Across::NewVertex => self.new_vertex(Some(gate))?,
                    Across::Following => self.walk.following[usize::from(gate.to)],
                    Across::Preceding => self.walk.preceding[usize::from(gate.from)],
                    Across::EarlierVertex => self.earlier_vertex()?,
                    Across::Nothing => return Some(()),
                };
                [gate.from, gate.to, third]
            }
        };
        self.walk.add_triangle(corners);
        Some(())
    }
}

/// Decodes one cluster from untrusted bytes, and gives the bytes after it. None if they are broken.
pub(crate) fn decode(bytes: &[u8]) -> Option<(Cluster, &[u8])> {
    let mut bits = BitReader::new(bytes);
    let triangle_count = bits.read(7) as usize + 1;
    let has_twins = bits.read(1) == 1;
    let first = bits.read(5);
    let has_bindings = first == WITH_BINDINGS;
    let mut shifts = [if has_bindings { bits.read(5) } else { first }; channel::COUNT];
    let has_tangents = shifts[0] == WITH_TANGENTS;
    let channel_count = channel_count(has_tangents);
    shifts[usize::from(!has_tangents)..channel_count].fill_with(|| bits.read(5));
    let mut decoder = Decoder { bits, walk: Walk::new(), has_twins, channel_count, shifts };
    while decoder.walk.triangles.len() < triangle_count {
        decoder.step()?;
    }
    let bound = if has_bindings { decoder.walk.vertices.len() } else { 0 };
    let bindings = bindings::decode(bound, &mut decoder.bits)?;
    let vertices = decoder.walk.vertices.into_iter().map(Vertex::from_channels).collect::<Option<_>>()?;
    Some((Cluster { vertices, triangles: decoder.walk.triangles, bindings, finer_group: None }, decoder.bits.finish()?))
}
