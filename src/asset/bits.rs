//! Bit streams, lowest bit first.

#[derive(Default)]
pub(super) struct BitWriter {
    words: Vec<u32>,
    pending: u64,
    pending_bits: u32,
}

/// Quotients from this one on are written as an Elias gamma code, so that an outlier stays short.
const RICE_ESCAPE: u32 = 8;

impl BitWriter {
    /// `value` must fit in `bits`, which is at most 32.
    pub fn write(&mut self, value: u32, bits: u32) {
        self.pending |= u64::from(value) << self.pending_bits;
        self.pending_bits += bits;
        if self.pending_bits >= 32 {
            self.words.push(self.pending as u32);
            self.pending >>= 32;
            self.pending_bits -= 32;
        }
    }

    /// `count` zeros, then a one unless `count` is `limit`.
    #[cfg(feature = "bake")]
    pub fn write_unary(&mut self, count: u32, limit: u32) {
        if count < limit { self.write(1 << count, count + 1) } else { self.write(0, limit) }
    }

    /// A Rice code with a remainder of `shift` bits.
    #[cfg(feature = "bake")]
    pub fn write_rice(&mut self, value: u32, shift: u32) {
        let quotient = value >> shift;
        self.write_unary(quotient, RICE_ESCAPE);
        if quotient >= RICE_ESCAPE {
            let excess = quotient - RICE_ESCAPE + 1;
            self.write_unary(excess.ilog2(), 31);
            self.write(excess & mask(excess.ilog2()), excess.ilog2());
        }
        self.write(value & mask(shift), shift);
    }

    /// Pads with zeros to a whole word.
    pub fn align(&mut self) {
        self.write(0, (32 - self.pending_bits) % 32);
    }

    pub fn into_words(mut self) -> Vec<u32> {
        self.align();
        self.words
    }

    #[cfg(feature = "bake")]
    pub fn into_bytes(self) -> Vec<u8> {
        let length = self.words.len() * 4 + self.pending_bits.div_ceil(8) as usize;
        let mut bytes = Vec::with_capacity(length);
        bytes.extend(self.into_words().into_iter().flat_map(u32::to_le_bytes).take(length));
        bytes
    }
}

/// Reads zeros past the end; [`BitReader::finish`] tells whether that happened.
pub(super) struct BitReader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    fn peek(&self) -> u32 {
        let rest = self.bytes.get(self.position / 8..).unwrap_or_default();
        let window = rest.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|i| *rest.get(i).unwrap_or(&0)));
        (u64::from_le_bytes(window) >> (self.position % 8)) as u32
    }

    pub fn read(&mut self, bits: u32) -> u32 {
        let value = self.peek() & mask(bits);
        self.position += bits as usize;
        value
    }

    pub fn read_unary(&mut self, limit: u32) -> u32 {
        let count = self.peek().trailing_zeros().min(limit);
        self.position += (count + u32::from(count < limit)) as usize;
        count
    }

    pub fn read_rice(&mut self, shift: u32) -> u32 {
        let mut quotient = self.read_unary(RICE_ESCAPE);
        if quotient == RICE_ESCAPE {
            let bits = self.read_unary(31);
            quotient = (1 << bits | self.read(bits)).wrapping_add(RICE_ESCAPE - 1);
        }
        quotient << shift | self.read(shift)
    }

    /// The bytes after the last one touched, or none if the stream was too short.
    pub fn finish(self) -> Option<&'a [u8]> {
        self.bytes.get(self.position.div_ceil(8)..)
    }
}

fn mask(bits: u32) -> u32 {
    ((1u64 << bits) - 1) as u32
}

/// The bits that hold any value up to `highest`.
pub(super) fn bits_for(highest: u32) -> u32 {
    u32::BITS - highest.leading_zeros()
}

pub(super) fn zigzag(value: i32) -> u32 {
    (value << 1 ^ value >> 31) as u32
}

pub(super) fn unzigzag(value: u32) -> i32 {
    (value >> 1) as i32 ^ -((value & 1) as i32)
}

/// Some bits of a word. The shaders get it as a `vec2u`.
#[derive(Clone, Copy)]
pub(crate) struct BitField {
    pub first: u32,
    pub bits: u32,
}

impl BitField {
    /// The word that has this value here, and zeros elsewhere.
    pub fn holding(self, value: u32) -> u32 {
        debug_assert!(value >> self.bits == 0);
        value << self.first
    }
}
