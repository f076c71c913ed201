//! The numbers after a PLY header, one at a time.

use std::io::BufRead;

use super::header::Scalar;
use crate::error::{Fault, ensure, fault};
use crate::import::text::{self, Lines};

const PADDING: &[u8] = b"\0\r\n ";

pub(super) trait Values {
    /// A value that is not needed may be NaN, where a line is short.
    fn next(&mut self, scalar: Scalar, is_needed: bool) -> Result<f64, Fault>;

    /// Called before the first record of each element, with the number of values in a record if that is fixed.
    fn start_element(&mut self, _values: Option<usize>) {}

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

    fn next(&mut self, scalar: Scalar, _: bool) -> Result<f64, Fault> {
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

/// A record takes one line, which may be short of optional values or have extra ones. Or it runs over several, and must
/// then end with one: otherwise a single stray value would shift all that follows.
pub(super) struct Text<R> {
    lines: Lines<R>,
    /// The rest of the current line, last value first.
    pending: Vec<f64>,
    /// `lines` is at a line that has not been taken.
    is_ahead: bool,
    /// Of the current record: the lines that it has taken, and the values on those.
    record_lines: u32,
    record_values: usize,
    expected_values: Option<usize>,
    was_on_one_line: bool,
    cause: Option<Fault>,
}

impl<R: BufRead> Text<R> {
    pub fn new(lines: Lines<R>) -> Self {
        Self {
            lines,
            pending: Vec::new(),
            is_ahead: false,
            record_lines: 0,
            record_values: 0,
            expected_values: None,
            was_on_one_line: false,
            cause: None,
        }
    }

    fn words(lines: &Lines<R>) -> impl Iterator<Item = &[u8]> {
        lines.words().take_while(|word| !text::starts_comment(word))
    }

    fn take_line(&mut self) -> Result<(), Fault> {
        ensure!(self.has_record()?, "the file ends too early");
        self.is_ahead = false;
        if self.record_lines == 0 {
            self.cause = None;
        }
        for word in Self::words(&self.lines) {
            let value = text::optional_number(Some(word)).map_err(|fault| self.lines.locate(fault))?;
            if value.is_nan() && self.cause.is_none() {
                self.cause = text::number(word).err().map(|fault| self.lines.locate(fault));
            }
            self.pending.push(value);
        }
        self.pending.reverse();
        self.record_lines += 1;
        self.record_values += self.pending.len();
        Ok(())
    }

    /// Whether a record that has used up its first line ends there, short of some values.
    fn is_short(&mut self) -> Result<bool, Fault> {
        let is_cut_off = self.lines.lacks_line_end && !self.is_ahead;
        Ok(match self.expected_values {
            _ if is_cut_off => false,
            Some(expected) => !self.has_record()? || self.record_values + Self::words(&self.lines).count() > expected,
            None => self.was_on_one_line,
        })
    }
}

impl<R: BufRead> Values for Text<R> {
    fn start_element(&mut self, values: Option<usize>) {
        self.expected_values = values;
        self.was_on_one_line = false;
    }

    fn has_record(&mut self) -> Result<bool, Fault> {
        self.is_ahead = self.is_ahead || self.lines.advance_to_data()?;
        Ok(self.is_ahead)
    }

    fn has_more(&mut self) -> Result<bool, Fault> {
        self.has_record()
    }

    fn next(&mut self, _: Scalar, is_needed: bool) -> Result<f64, Fault> {
        if self.pending.is_empty() {
            if !is_needed && self.record_lines == 1 && self.is_short()? {
                return Ok(f64::NAN);
            }
            self.take_line()?;
        }
        self.pending.pop().ok_or_else(|| fault!("the file ends too early"))
    }

    fn end_record(&mut self, extra: &mut Vec<f64>) -> Result<(), Fault> {
        self.was_on_one_line = std::mem::take(&mut self.record_lines) == 1;
        self.record_values = 0;
        if !(self.pending.is_empty() || self.was_on_one_line) {
            return Err(self.lines.locate(fault!("the number of values does not match the header")));
        }
        extra.extend(self.pending.drain(..).rev());
        Ok(())
    }

    fn take_cause(&mut self) -> Option<Fault> {
        self.cause.take()
    }
}
