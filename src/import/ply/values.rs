//! The numbers after a PLY header, one at a time.

use std::io::BufRead;

use super::header::Scalar;
use crate::error::{Fault, ensure, fault};
use crate::import::text::{self, Lines};

const PADDING: &[u8] = b"\0\r\n ";

pub(super) trait Values {
    fn next(&mut self, scalar: Scalar) -> Result<f64, Fault>;

    /// Called before the first record of each element.
    fn start_element(&mut self) {}

    /// Called after the last value of each vertex, face or other record. Adds the values that are left over to `extra`.
    fn end_record(&mut self, _extra: &mut Vec<f64>) -> Result<(), Fault> {
        Ok(())
    }

    /// Why a value of the latest record was NaN, if the file did not say so.
    fn take_cause(&mut self) -> Option<Fault> {
        None
    }

    /// Whether another record starts here. Nothing is used up.
    fn has_record(&mut self) -> Result<bool, Fault>;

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
    fn has_record(&mut self) -> Result<bool, Fault> {
        Ok(self.reader.fill_buf()?.iter().take(4).any(|byte| !PADDING.contains(byte)))
    }

    fn has_more(&mut self) -> Result<bool, Fault> {
        // Less than a triangle takes is padding.
        Ok(self.bytes::<7>().is_ok_and(|bytes| bytes.iter().any(|byte| !PADDING.contains(byte))))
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

/// An element's records each take one line, unless its first runs over several. Then each must end with a line: otherwise
/// a single stray value would shift all that follows.
pub(super) struct Text<R> {
    lines: Lines<R>,
    /// The rest of the current line, last value first.
    pending: Vec<f64>,
    /// Those that the current record has begun.
    record_lines: u32,
    has_one_record_a_line: bool,
    cause: Option<Fault>,
}

impl<R: BufRead> Text<R> {
    pub fn new(lines: Lines<R>) -> Self {
        Self { lines, pending: Vec::new(), record_lines: 0, has_one_record_a_line: false, cause: None }
    }

    fn read_line(&mut self) -> Result<bool, Fault> {
        if !self.lines.advance_to_data()? {
            return Ok(false);
        }
        if self.record_lines == 0 {
            self.cause = None;
        }
        self.record_lines += 1;
        for word in self.lines.words().take_while(|word| !text::starts_comment(word)) {
            let value = text::optional_number(Some(word)).map_err(|fault| self.lines.locate(fault))?;
            if value.is_nan() && self.cause.is_none() {
                self.cause = text::number(word).err().map(|fault| self.lines.locate(fault));
            }
            self.pending.push(value);
        }
        self.pending.reverse();
        Ok(true)
    }
}

impl<R: BufRead> Values for Text<R> {
    fn start_element(&mut self) {
        self.has_one_record_a_line = false;
    }

    fn has_record(&mut self) -> Result<bool, Fault> {
        Ok(!self.pending.is_empty() || self.read_line()?)
    }

    fn has_more(&mut self) -> Result<bool, Fault> {
        self.lines.advance_to_data()
    }

    fn next(&mut self, _: Scalar) -> Result<f64, Fault> {
        if self.pending.is_empty() && self.has_one_record_a_line && self.record_lines > 0 {
            self.cause.get_or_insert_with(|| self.lines.locate(fault!("it has fewer values than the header says")));
            return Ok(f64::NAN);
        }
        self.has_record()?;
        self.pending.pop().ok_or_else(|| fault!("the file ends too early"))
    }

    fn end_record(&mut self, extra: &mut Vec<f64>) -> Result<(), Fault> {
        self.has_one_record_a_line = std::mem::take(&mut self.record_lines) == 1;
        let check = || {
            ensure!(
                self.pending.is_empty() || self.has_one_record_a_line,
                "the number of values does not match the header"
            );
            Ok(())
        };
        check().map_err(|fault| self.lines.locate(fault))?;
        extra.extend(self.pending.drain(..).rev());
        Ok(())
    }

    fn take_cause(&mut self) -> Option<Fault> {
        self.cause.take()
    }
}
