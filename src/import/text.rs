//! Lines, words and numbers of text formats, however the file was saved.

use std::io::BufRead;

use glam::DVec3;

use crate::error::{Fault, ensure, fault};

/// Reads lines that end in LF, CR LF or CR.
pub(super) struct Lines<R> {
    reader: R,
    line: Vec<u8>,
    number: u64,
    /// The last line ended in CR, so an LF may belong to it. It is not consumed ahead of time,
    /// since binary data may follow.
    after_carriage_return: bool,
    /// The file ends within the current line.
    pub lacks_line_end: bool,
}

impl<R: BufRead> Lines<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, line: Vec::new(), number: 0, after_carriage_return: false, lacks_line_end: false }
    }

    /// Moves to the next line that holds a word. False at the end of the file.
    pub fn advance(&mut self) -> Result<bool, Fault> {
        while self.advance_to_any()? {
            if self.words().next().is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Like [`Lines::advance`], and also stops at a line that is empty or a comment.
    pub fn advance_to_any(&mut self) -> Result<bool, Fault> {
        self.line.clear();
        self.append()
    }

    /// Like [`Lines::advance`], and also passes the comments that writers put among numbers.
    pub fn advance_to_data(&mut self) -> Result<bool, Fault> {
        while self.advance()? {
            if !self.words().next().is_some_and(starts_comment) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The current line's number, from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// Joins the following lines for as long as this one ends in a backslash, outside a comment.
    pub fn join_continued(&mut self) -> Result<(), Fault> {
        let mut start = 0;
        while self.line.trim_ascii_end().ends_with(b"\\") && !self.line[start..].contains(&b'#') {
            start = self.line.trim_ascii_end().len() - 1;
            self.line[start] = b' ';
            self.append()?;
        }
        Ok(())
    }

    fn append(&mut self) -> Result<bool, Fault> {
        self.skip_line_feed()?;
        let start = self.line.len();
        self.number += 1;
        loop {
            let buffer = self.reader.fill_buf()?;
            let Some(end) = buffer.iter().position(|&byte| matches!(byte, b'\n' | b'\r')) else {
                let length = buffer.len();
                self.line.extend_from_slice(buffer);
                self.reader.consume(length);
                if length == 0 {
                    self.lacks_line_end = true;
                    return Ok(self.line.len() > start);
                }
                continue;
            };
            self.line.extend_from_slice(&buffer[..end]);
            self.after_carriage_return = buffer[end] == b'\r';
            self.reader.consume(end + 1);
            return Ok(true);
        }
    }

    pub fn ends_in_lone_carriage_return(&mut self) -> Result<bool, Fault> {
        Ok(self.after_carriage_return && !self.skip_line_feed()?)
    }

    /// Consumes the LF of a CR LF pair, and tells whether there was one.
    pub fn skip_line_feed(&mut self) -> Result<bool, Fault> {
        let paired = std::mem::take(&mut self.after_carriage_return) && self.reader.fill_buf()?.starts_with(b"\n");
        self.reader.consume(usize::from(paired));
        Ok(paired)
    }

    /// The current line's words, up to a `#` comment.
    pub fn words(&self) -> impl Iterator<Item = &[u8]> + Clone {
        // Microsoft's C library prints NaN as `-1.#IND`.
        let is_comment = |&at: &usize| self.line[at] == b'#' && !self.line[..at].ends_with(b"1.");
        let code = &self.line[..(0..self.line.len()).find(is_comment).unwrap_or(self.line.len())];
        // Old tools pad with NUL or end a file with Ctrl-Z.
        code.split(|&byte| byte <= b' ').filter(|word| !word.is_empty())
    }

    /// The current line after its first `words` words, as a name: with its spaces and any `#`.
    pub fn rest(&self, words: usize) -> String {
        String::from_utf8_lossy(self.rest_bytes(words)).into_owned()
    }

    /// Like [`Lines::rest`], for telling apart names that are not UTF-8.
    pub fn rest_bytes(&self, words: usize) -> &[u8] {
        let skip_word = |text: &[u8]| text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len());
        (0..words).fold(self.line.trim_ascii(), |rest, _| rest[skip_word(rest)..].trim_ascii_start())
    }

    /// Whether the current line's first word is this one, in any letter case.
    pub fn starts_with(&self, keyword: &str) -> bool {
        self.words().next().is_some_and(|word| word.eq_ignore_ascii_case(keyword.as_bytes()))
    }

    /// Puts the current line's number in front of a cause.
    pub fn locate(&self, fault: Fault) -> Fault {
        fault.at(format_args!("line {}", self.number))
    }

    pub fn into_inner(self) -> R {
        self.reader
    }
}

/// Whether a comment of a kind that the format does not define starts with this word.
pub(super) fn starts_comment(word: &[u8]) -> bool {
    matches!(word, [b'/', b'/', ..] | [b';' | b'{', ..] | b"comment" | b"obj_info")
}

/// A word from a file, short and printable enough for a message.
pub(super) fn quoted(word: &[u8]) -> String {
    format!("{:?}", String::from_utf8_lossy(&word[..word.len().min(40)]))
}

pub(super) fn number(word: &[u8]) -> Result<f64, Fault> {
    fast_float2::parse(word).map_err(|_| match word.contains(&b',') {
        true => fault!("{} has a comma; save the file with decimal points and no separators", quoted(word)),
        false => fault!("{} is not a number", quoted(word)),
    })
}

/// For a value that the model can do without: NaN if it is missing or no number. A decimal comma is still an error.
pub(super) fn optional_number(word: Option<&[u8]>) -> Result<f64, Fault> {
    let Some(word) = word else { return Ok(f64::NAN) };
    number(word).or_else(|fault| if word.contains(&b',') { Err(fault) } else { Ok(f64::NAN) })
}

/// The next three words, each as an [`optional_number`].
pub(super) fn optional_vector<'a>(words: &mut impl Iterator<Item = &'a [u8]>) -> Result<DVec3, Fault> {
    let mut next = || optional_number(words.next());
    Ok(DVec3::new(next()?, next()?, next()?))
}

/// The next three words as a vector.
pub(super) fn vector<'a>(words: &mut impl Iterator<Item = &'a [u8]>) -> Result<DVec3, Fault> {
    let mut next = || number(words.next().ok_or_else(|| fault!("three numbers are needed"))?);
    Ok(DVec3::new(next()?, next()?, next()?))
}

pub(super) fn integer(word: &[u8]) -> Result<i64, Fault> {
    let parsed = std::str::from_utf8(word).ok().and_then(|word| word.parse().ok());
    parsed.ok_or_else(|| fault!("{} is not a whole number", quoted(word)))
}

pub(super) fn finite(position: DVec3) -> Result<DVec3, Fault> {
    ensure!(position.as_vec3().is_finite(), "the position {position} is NaN or infinite");
    Ok(position)
}
