//! From a cluster to its code.

use super::{
    ACROSS, Across, CONSTANT, FIRST_VERTEX_SHIFTS, Gate, WITH_BINDINGS, WITH_TANGENTS, Walk, bindings, channel_count,
    first_channel,
};
use crate::asset::bits::{BitWriter, zigzag};
use crate::asset::cluster::{Cluster, MAX_VERTICES, Vertex, channel};

/// What the encoder writes, held back until the Rice shifts are known.
enum Token {
    Bits { value: u32, bits: u32 },
    Across(Across),
    Vertex { same_position_as: Option<(u32, u32)>, differences: [u32; channel::COUNT] },
}

struct Encoder<'a> {
    cluster: &'a Cluster,
    walk: Walk,
    tokens: Vec<Token>,
    /// Between the cluster's vertex numbers and the walk's.
    renumbered: [Option<u8>; MAX_VERTICES],
    original: Vec<u8>,
}

impl Encoder<'_> {
    /// Codes a corner's number or, if it is new, its values.
    fn corner(&mut self, corner: u8, gate: Option<Gate>) -> u8 {
        let bits = self.walk.index_bits();
        if let Some(known) = self.renumbered[usize::from(corner)] {
            self.tokens.push(Token::Bits { value: known.into(), bits });
            return known;
        }
        let (values, predicted) = (self.cluster.vertices[usize::from(corner)].channels(), self.walk.predict(gate));
        let twin = self.walk.vertices.iter().position(|v| v[0] == values[0] && v[1] == values[1] && v[2] == values[2]);
        self.tokens.push(Token::Vertex {
            same_position_as: twin.map(|twin| (twin as u32, bits)),
            differences: std::array::from_fn(|i| zigzag(values[i].wrapping_sub(predicted[i]))),
        });
        let number = self.walk.vertices.len() as u8;
        self.walk.vertices.push(values);
        self.original.push(corner);
        self.renumbered[usize::from(corner)] = Some(number);
        number
    }

    fn cross(&mut self, gate: Gate, corner: u8) {
        let known = self.renumbered[usize::from(corner)];
        let across = match known {
            None => Across::NewVertex,
            Some(known) if known == self.walk.following[usize::from(gate.to)] => Across::Following,
            Some(known) if known == self.walk.preceding[usize::from(gate.from)] => Across::Preceding,
            Some(_) => Across::EarlierVertex,
        };
        self.tokens.push(Token::Across(across));
        let third =
            known.filter(|_| across != Across::EarlierVertex).unwrap_or_else(|| self.corner(corner, Some(gate)));
        self.walk.add_triangle([gate.from, gate.to, third]);
    }

    fn walk(&mut self) {
        let triangles = &self.cluster.triangles;
        // Bit `t`: triangle `t` touches the vertex.
        let mut touching = [0u128; MAX_VERTICES];
        for (number, corners) in triangles.iter().enumerate() {
            corners.iter().for_each(|&corner| touching[usize::from(corner)] |= 1 << number);
        }
        let mut left = u128::MAX >> (128 - triangles.len());
        while left != 0 {
            let Some(gate) = self.walk.next_gate() else {
                let corners = triangles[left.trailing_zeros() as usize].map(|corner| {
                    let is_new = self.renumbered[usize::from(corner)].is_none();
                    self.tokens.push(Token::Bits { value: is_new.into(), bits: 1 });
                    self.corner(corner, None)
                });
                self.walk.add_triangle(corners);
                left &= left - 1;
                continue;
            };
            let [from, to] = [gate.from, gate.to].map(|vertex| self.original[usize::from(vertex)]);
            let shared = left & touching[usize::from(from)] & touching[usize::from(to)];
            let mut candidates = std::iter::successors(Some(shared), |set| Some(set & set.wrapping_sub(1)))
                .take_while(|&set| set != 0)
                .map(|set| set.trailing_zeros() as usize);
            let neighbour = candidates.find_map(|number| {
                let corners = triangles[number];
                let first = (0..3).find(|&i| corners[i] == from && corners[(i + 1) % 3] == to)?;
                Some((number, corners[(first + 2) % 3]))
            });
            match neighbour {
                Some((number, corner)) => {
                    self.cross(gate, corner);
                    left &= !(1 << number);
                }
                None => self.tokens.push(Token::Across(Across::Nothing)),
            }
        }
    }

    /// For each channel, the Rice shift that suits its mean difference. The first vertex is left out.
    fn shifts(&self) -> [u32; channel::COUNT] {
        let (mut sums, mut counts) = ([0u64; channel::COUNT], [0u64; channel::COUNT]);
        let vertices = self.tokens.iter().filter_map(|token| match token {
            Token::Vertex { same_position_as, differences } => Some((same_position_as.is_some(), differences)),
            _ => None,
        });
        for (is_twin, differences) in vertices.skip(1) {
            for i in first_channel(is_twin)..channel::COUNT {
                sums[i] += u64::from(differences[i]);
                counts[i] += 1;
            }
        }
        std::array::from_fn(|i| match sums[i] {
            0 => CONSTANT,
            sum => (sum * 9 / (10 * counts[i])).max(1).ilog2().min(CONSTANT - 1),
        })
    }
}

/// Encodes all but `finer_group`. Vertices and triangles may come back in another order.
pub(crate) fn encode(cluster: &Cluster) -> Vec<u8> {
    let mut encoder = Encoder {
        cluster,
        walk: Walk::new(),
        tokens: Vec::new(),
        renumbered: [None; MAX_VERTICES],
        original: Vec::new(),
    };
    encoder.walk();
    let shifts = encoder.shifts();
    let has_twins = encoder.tokens.iter().any(|token| matches!(token, Token::Vertex { same_position_as: Some(_), .. }));

    let mut out = BitWriter::default();
    out.write(cluster.triangles.len() as u32 - 1, 7);
    out.write(has_twins.into(), 1);
    if !cluster.bindings.is_empty() {
        out.write(WITH_BINDINGS, 5);
    }
    let has_tangents = cluster.vertices.iter().any(|vertex| vertex.tangent != Vertex::NO_TANGENT);
    if has_tangents {
        out.write(WITH_TANGENTS, 5);
    }
    let count = channel_count(has_tangents);
    shifts[..count].iter().for_each(|&shift| out.write(shift, 5));
    let mut active = &FIRST_VERTEX_SHIFTS;
    for token in &encoder.tokens {
        match *token {
            Token::Bits { value, bits } => out.write(value, bits),
            Token::Across(across) => out.write_unary(across as u32, ACROSS.len() as u32 - 1),
            Token::Vertex { same_position_as, differences } => {
                out.write(same_position_as.is_some().into(), has_twins.into());
                if let Some((twin, bits)) = same_position_as {
                    out.write(twin, bits);
                }
                for i in (first_channel(same_position_as.is_some())..count).filter(|&i| active[i] != CONSTANT) {
                    out.write_rice(differences[i], active[i]);
                }
                active = &shifts;
            }
        }
    }
    let in_order = encoder.original.iter().filter_map(|&vertex| cluster.bindings.get(usize::from(vertex)).copied());
    bindings::encode(in_order, &mut out);
    out.into_bytes()
}
