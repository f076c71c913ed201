//! Lays JSON out for people and for diffs: one line to a table's entry, a node, a state or a plant.

use std::io::{Result, Write};

use serde_json::ser::Formatter;

#[derive(Default)]
pub(super) struct Lines {
    /// The lists and objects that are open.
    open: Vec<Open>,
    /// What a list's next value is to follow. That depends on what it turns out to be.
    awaits_value: bool,
}

struct Open {
    is_list: bool,
    has_lines: bool,
}

impl Lines {
    fn new_line<W: ?Sized + Write>(&mut self, out: &mut W) -> Result<()> {
        write!(out, "\n{:1$}", "", 2 * self.open.iter().filter(|open| open.has_lines).count())
    }

    fn start_line<W: ?Sized + Write>(&mut self, out: &mut W) -> Result<()> {
        self.open.last_mut().into_iter().for_each(|open| open.has_lines = true);
        self.new_line(out)
    }

    fn begin<W: ?Sized + Write>(&mut self, out: &mut W, is_list: bool) -> Result<()> {
        if std::mem::take(&mut self.awaits_value) {
            self.start_line(out)?;
        }
        self.open.push(Open { is_list, has_lines: false });
        out.write_all(if is_list { b"[" } else { b"{" })
    }

    fn end<W: ?Sized + Write>(&mut self, out: &mut W, bracket: &[u8]) -> Result<()> {
        if self.open.pop().is_some_and(|open| open.has_lines) {
            self.new_line(out)?;
        }
        out.write_all(bracket)
    }
}

impl Formatter for Lines {
    fn begin_array<W: ?Sized + Write>(&mut self, out: &mut W) -> Result<()> {
        self.begin(out, true)
    }

    fn end_array<W: ?Sized + Write>(&mut self, out: &mut W) -> Result<()> {
        self.end(out, b"]")
    }

    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, is_first: bool) -> Result<()> {
        self.awaits_value = true;
        out.write_all(if is_first { b"" } else { b"," })
    }

    fn end_array_value<W: ?Sized + Write>(&mut self, _: &mut W) -> Result<()> {
        self.awaits_value = false;
        Ok(())
    }

    fn begin_object<W: ?Sized + Write>(&mut self, out: &mut W) -> Result<()> {
        self.begin(out, false)
    }

    fn end_object<W: ?Sized + Write>(&mut self, out: &mut W) -> Result<()> {
        self.end(out, b"}")
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, is_first: bool) -> Result<()> {
        out.write_all(if is_first { b"" } else { b"," })?;
        if self.open.len() <= 2 && self.open.iter().all(|open| !open.is_list) {
            return self.start_line(out);
        }
        out.write_all(if is_first { b"" } else { b" " })
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> Result<()> {
        out.write_all(b": ")
    }
}
