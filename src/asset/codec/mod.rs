//! A cluster's form on disk.
//!
//! Triangles are coded as a walk across shared edges, after Rossignac's Edgebreaker (1999), with
//! escapes for any topology. Each new vertex is predicted from the triangle that the walk came from
//! (Touma and Gotsman, 1998), and the difference is Rice-coded. `docs/baked-file.md` has the details.

mod bindings;
mod decoder;
#[cfg(feature = "bake")]
mod encoder;

use super::bits::bits_for;
use super::cluster::{Channels, MAX_VERTICES, channel};
pub(crate) use decoder::decode;
#[cfg(feature = "bake")]
pub(crate) use encoder::encode;

/// In place of a Rice shift: all of the channel's differences are zero, and take no bits.
const CONSTANT: u32 = 31;

/// In place of the first shift, which no position needs so wide: the vertices have tangents, and all shifts follow.
const WITH_TANGENTS: u32 = 30;
/// Likewise, and before that: the vertices' bindings follow the walk.
const WITH_BINDINGS: u32 = 29;

/// What lies across an edge, most frequent first: the index is its unary code.
#[derive(Clone, Copy, PartialEq)]
enum Across {
    NewVertex,
    Following,
    Nothing,
    Preceding,
    EarlierVertex,
}

const ACROSS: [Across; 5] =
    [Across::NewVertex, Across::Following, Across::Nothing, Across::Preceding, Across::EarlierVertex];

/// An edge that a neighbouring triangle would run along, and the corner behind it.
#[derive(Clone, Copy)]
struct Gate {
    from: u8,
    to: u8,
    behind: u8,
}

/// The state that the encoder and the decoder keep in step.
struct Walk {
    vertices: Vec<Channels>,
    triangles: Vec<[u8; 3]>,
    gates: Vec<Gate>,
    /// Bit `b` of row `a`: a triangle runs from `a` to `b`.
    edges: Vec<[u64; MAX_VERTICES / 64]>,
    /// For each vertex, the other end of the latest gate that starts or ends there.
    following: [u8; MAX_VERTICES],
    preceding: [u8; MAX_VERTICES],
}

impl Walk {
    fn new() -> Self {
        Self {
            vertices: Vec::with_capacity(MAX_VERTICES),
            triangles: Vec::new(),
            gates: Vec::new(),
            edges: vec![Default::default(); MAX_VERTICES],
            following: [0; MAX_VERTICES],
            preceding: [0; MAX_VERTICES],
        }
    }

    fn has_edge(&self, from: u8, to: u8) -> bool {
        self.edges[usize::from(from)][usize::from(to / 64)] >> (to % 64) & 1 != 0
    }

    fn add_triangle(&mut self, [a, b, c]: [u8; 3]) {
        self.triangles.push([a, b, c]);
        for (to, from, behind) in [(a, b, c), (c, a, b), (b, c, a)] {
            self.edges[usize::from(to)][usize::from(from / 64)] |= 1 << (from % 64);
            if !self.has_edge(from, to) {
                self.gates.push(Gate { from, to, behind });
                self.following[usize::from(from)] = to;
                self.preceding[usize::from(to)] = from;
            }
        }
    }

    fn next_gate(&mut self) -> Option<Gate> {
        loop {
            let gate = self.gates.pop()?;
            if !self.has_edge(gate.from, gate.to) {
                return Some(gate);
            }
        }
    }

    fn predict(&self, gate: Option<Gate>) -> Channels {
        let Some(gate) = gate else { return self.vertices.last().copied().unwrap_or_default() };
        let (a, b) = (&self.vertices[usize::from(gate.from)], &self.vertices[usize::from(gate.to)]);
        let mut predicted = self.vertices[usize::from(gate.behind)];
        for (i, behind) in predicted.iter_mut().enumerate() {
            let (sum, is_linear) =
                (a[i].wrapping_add(b[i]), channel::POSITION.contains(&i) || channel::UV.contains(&i));
            *behind = if is_linear { sum.wrapping_sub(*behind) } else { sum >> 1 };
        }
        predicted
    }

    fn index_bits(&self) -> u32 {
        bits_for(self.vertices.len().saturating_sub(1) as u32)
    }
}

/// The first vertex has no prediction, so it has shifts of its own.
const FIRST_VERTEX_SHIFTS: [u32; channel::COUNT] = [16, 16, 16, 9, 9, 0, 8, 8, 8, 8, 0, 0, 0, 0, 8, 8];

/// A vertex that shares an earlier one's position stores only its other channels.
fn first_channel(is_twin: bool) -> usize {
    if is_twin { channel::POSITION.end } else { 0 }
}

/// How many channels a cluster stores.
fn channel_count(has_tangents: bool) -> usize {
    if has_tangents { channel::COUNT } else { channel::TANGENT.start }
}
