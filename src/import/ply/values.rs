//! The numbers after a PLY header, one at a time.

use std::io::BufRead;

use super::header::Scalar;
use crate::error::{Fault, ensure, fault};
use crate::import::text::{self, Lines};

pub(super) trait Values {
    fn next(&mut self, scalar: Scalar) -> Result<f64, Fault>;

    /// Called after the last value of each vertex, face or other record.
    fn end_record(&mut self) -> Result<(), Fault> {
        Ok(())
    }

    /// Whether records follow the last that the header counts.
    fn has_more(&mut self) -> Result<bool, Fault>;
}

pub(super) struct Binary<R> {
    pub reader: R,
    pub big_endian: bool,
}

impl<R: BufRead> Binary<R> {
    fn bytes<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        let mut bytes = [0; N];
        self.reader.read_exact(&mut bytes)?;
        if self.big_endian {
            bytes.reverse();
        }
        Ok(bytes)
    }
}

impl<R: BufRead> Values for Binary<R> {
    fn has_more(&mut self) -> Result<bool, Fault> {
        // Less than a triangle takes is padding.
        Ok(self.bytes::<7>().is_ok_and(|bytes| bytes.iter().any(|byte| !b"\0\r\n ".contains(byte))))
    }

    fn next(&mut self, scalar: Scalar) -> Result<f64, Fault> {
        Ok(match scalar {
            Scalar::I8 => i8::from_le_bytes(self.bytes()?).into(),
            Scalar::U8 => u8::from_le_bytes(self.bytes()?).into(),
            Scalar::I16 => i16::from_le_bytes(self.bytes()?).into(),
            Scalar::U16 => u16::from_le_bytes(self.bytes()?).into(),
            Scalar::I32 => i32::from_le_bytes(self.bytes()?).into(),
            Scalar::U32 => u32::from_le_bytes(self.bytes()?).into(),
            Scalar::F32 => f32::from_le_bytes(self.bytes()?).into(),
            Scalar::F64 => f64::from_le_bytes(self.bytes()?),
        })
    }
}

/// A record may run over several lines, but ends with one: otherwise a single stray value would
/// shift all that follows.
pub(super) struct Text<R> {
    lines: Lines<R>,
    /// The rest of the current line, last value first.
    pending: Vec<f64>,
}

impl<R> Text<R> {
    pub fn new(lines: Lines<R>) -> Self {
        Self { lines, pending: Vec::new() }
    }
}

impl<R: BufRead> Values for Text<R> {
    fn has_more(&mut self) -> Result<bool, Fault> {
        self.lines.advance()
    }

    fn next(&mut self, _: Scalar) -> Result<f64, Fault> {
        if self.pending.is_empty() && self.lines.advance()? {
            for word in self.lines.words() {
                self.pending.push(text::number(word).map_err(|fault| self.lines.locate(fault))?);
            }
            self.pending.reverse();
        }
        self.pending.pop().ok_or_else(|| fault!("the file ends too early"))
    }

    fn end_record(&mut self) -> Result<(), Fault> {
        let check = || {
            ensure!(self.pending.is_empty(), "the number of values does not match the header");
            Ok(())
        };
        check().map_err(|fault| self.lines.locate(fault))
    }
}
