//! Where a [glimpse](crate::import::glimpse) finds a PLY's vertices.

use glam::DVec3;

use super::header::{Encoding, Header};
use super::records::Record;
use super::values::Binary;
use crate::import::layout::Layout;
use crate::import::text::{self, Lines};

/// From the file's first bytes. None unless its vertices come first, and are all of one size.
pub(in crate::import) fn layout(start: &[u8], length: u64) -> Option<Layout> {
    let mut lines = Lines::new(start);
    let Header { encoding, elements, .. } = Header::read(&mut lines, length).ok()?;
    let vertices = elements.into_iter().find(|element| element.count > 0).filter(|element| element.name == "vertex")?;
    let (properties, count) = (vertices.properties, vertices.count);
    let column = |name: &str| properties.iter().position(|property| property.name == name);
    let columns = [column("x")?, column("y")?, column("z")?];
    if properties.iter().any(|property| property.length.is_some()) {
        return None;
    }
    if encoding == Encoding::Text {
        return Some(Layout::Lines(Box::new(move |line| {
            let words: Vec<&[u8]> = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect();
            // A face starts with the number of its corners, and an index follows.
            let whole = |column: usize| text::integer(words.get(column)?).ok();
            let is_face =
                whole(0).is_some_and(|corners| (3..words.len() as i64).contains(&corners)) && whole(1).is_some();
            let position = || text::vector(&mut columns.iter().map(|&column| words[column])).ok();
            (words.len() == properties.len() && !is_face).then(position)?
        })));
    }
    let bytes = properties.iter().map(|property| property.scalar.bytes() as u64).sum();
    let position_in = Box::new(move |reader: &[u8]| {
        let mut record = Record { scalars: vec![0.0; properties.len()], ..Record::default() };
        record.read(&properties, None, &mut Binary { reader, big_endian: encoding == Encoding::BigEndian }).ok()?;
        Some(DVec3::from(columns.map(|column| record.scalars[column])))
    });
    Some(Layout::Records { first_byte: (start.len() - lines.into_inner().len()) as u64, bytes, count, position_in })
}
