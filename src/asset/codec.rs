//! A cluster's form on disk.
//!
//! Triangles are coded as a walk across shared edges, after Rossignac's Edgebreaker (1999), with
//! escapes for any topology. Each new vertex is predicted from the triangle that the walk came from
//! (Touma and Gotsman, 1998), and the difference is Rice-coded. `docs/baked-file.md` has the details.

use super::bits::{BitReader, BitWriter, bits_for, unzigzag, zigzag};
use super::cluster::{Channels, Cluster, MAX_VERTICES, Vertex, channel};

/// In place of a Rice shift: all of the channel's differences are zero, and take no bits.
const CONSTANT: u32 = 31;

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
    shifts.iter().for_each(|&shift| out.write(shift, 5));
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
                for i in (first_channel(same_position_as.is_some())..channel::COUNT).filter(|&i| active[i] != CONSTANT)
                {
                    out.write_rice(differences[i], active[i]);
                }
                active = &shifts;
            }
        }
    }
    out.into_bytes()
}

/// The first vertex has no prediction, so it has shifts of its own.
const FIRST_VERTEX_SHIFTS: [u32; channel::COUNT] = [16, 16, 16, 9, 9, 0, 8, 8, 8, 8, 0, 0, 0, 0];

struct Decoder<'a> {
    bits: BitReader<'a>,
    walk: Walk,
    has_twins: bool,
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
        for i in (first_channel(is_twin)..channel::COUNT).filter(|&i| shifts[i] != CONSTANT) {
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
    let shifts = std::array::from_fn(|_| bits.read(5));
    let mut decoder = Decoder { bits, walk: Walk::new(), has_twins, shifts };
    while decoder.walk.triangles.len() < triangle_count {
        decoder.step()?;
    }
    let vertices = decoder.walk.vertices.into_iter().map(Vertex::from_channels).collect::<Option<_>>()?;
    Some((Cluster { vertices, triangles: decoder.walk.triangles, finer_group: None }, decoder.bits.finish()?))
}

/// A vertex that shares an earlier one's position stores only its other channels.
fn first_channel(is_twin: bool) -> usize {
    if is_twin { channel::POSITION.end } else { 0 }
}
