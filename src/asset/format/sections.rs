//! What all versions of the file share: a header, a table of tagged sections, and the sections.

use std::ops::Range;

use super::bytes::{Stored, records};
use crate::asset::storage::Storage;
use crate::error::{Fault, ensure, fault};

/// The line ends and the Ctrl-Z show a transfer in text mode.
const MAGIC: [u8; 8] = *b"SCREE\r\n\x1a";
/// The magic number, the version and the count of sections.
const HEADER_BYTES: u64 = 16;
const SECTION_ENTRY_BYTES: u64 = 25;

pub(super) type Tag = [u8; 4];

records! {
    struct Section {
        tag: Tag,
        /// A reader that does not know the tag must refuse the file, rather than skip the section.
        required: bool,
        bytes: Range<u64>,
        /// Zero for the pages and textures, which each have their own.
        checksum: u32,
    }
}

/// The header and the sections in `contents`. One more section, of `last_bytes`, is to follow them.
#[cfg(feature = "bake")]
pub(super) fn write(version: u32, contents: &[(Tag, Vec<u8>)], last: Tag, last_bytes: u64) -> Vec<u8> {
    let sizes = contents.iter().map(|(tag, bytes)| (*tag, bytes.len() as u64, crc32fast::hash(bytes)));
    let mut end = table_end(contents.len() as u32 + 1) + 4;
    let sections = sizes.chain([(last, last_bytes, 0)]).map(|(tag, length, checksum)| {
        end += length;
        Section { tag, required: true, bytes: end - length..end, checksum }
    });

    let mut out = MAGIC.to_vec();
    version.put(&mut out);
    sections.collect::<Vec<_>>().put(&mut out);
    crc32fast::hash(&out).put(&mut out);
    contents.iter().for_each(|(_, bytes)| out.extend(bytes));
    out
}

/// A fuzzer would never get past a checksum.
pub(in crate::asset) fn is_intact(bytes: &[u8], checksum: u32) -> bool {
    cfg!(fuzzing) || crc32fast::hash(bytes) == checksum
}

fn table_end(section_count: u32) -> u64 {
    HEADER_BYTES + SECTION_ENTRY_BYTES * u64::from(section_count)
}

/// The start of a file, which has the magic number.
pub(super) struct Header {
    pub version: u32,
    section_count: u32,
}

impl Header {
    pub async fn read(storage: &Storage) -> Result<Self, Fault> {
        let bytes = storage.read(0..HEADER_BYTES.min(storage.length())).await?;
        let mut rest = bytes.strip_prefix(&MAGIC).ok_or_else(|| fault!("not a baked Scree file"))?;
        let [version, section_count] = Stored::pull(&mut rest)?;
        Ok(Self { version, section_count })
    }
}

/// A checked table of sections, and the contents of those that make up the directory.
pub(super) struct Sections {
    table: Vec<Section>,
    /// The file from `start` on.
    contents: Vec<u8>,
    start: u64,
}

impl Sections {
    /// `known` has the tags of the file's version. All but `streamed` are fetched, in one read.
    pub async fn read(storage: &Storage, header: &Header, known: &[Tag], streamed: Tag) -> Result<Self, Fault> {
        let length = storage.length();
        let table_end = table_end(header.section_count) + 4;
        ensure!(table_end <= length, "the file is cut short within its table of sections");

        let front = storage.read(0..table_end).await?;
        let (table, mut checksum) = front.split_at(front.len() - 4);
        ensure!(is_intact(table, u32::pull(&mut checksum)?), "the header is damaged: its checksum is wrong");
        let table = Vec::<Section>::pull(&mut &table[MAGIC.len() + 4..])?;
        let (mut first, mut last) = (length, 0);
        for Section { tag, required, bytes, .. } in &table {
            let (name, end) = (tag.escape_ascii(), bytes.end);
            ensure!(!required || known.contains(tag), "it needs the section {name}, which takes a newer Scree");
            ensure!(bytes.start <= end, "the section {name} ends before it starts");
            ensure!(end <= length, "the file is cut short: it has {length} bytes, and {name} ends at {end}");
            if known.contains(tag) && *tag != streamed {
                first = first.min(bytes.start);
                last = last.max(end);
            }
        }
        let start = first.min(last);
        Ok(Self { table, contents: storage.read(start..last).await?, start })
    }

    fn find(&self, tag: Tag) -> Result<&Section, Fault> {
        let section = self.table.iter().find(|section| section.tag == tag);
        section.ok_or_else(|| fault!("the section {} is missing", tag.escape_ascii()))
    }

    pub fn has(&self, tag: Tag) -> bool {
        self.table.iter().any(|section| section.tag == tag)
    }

    pub fn place_of(&self, tag: Tag) -> Result<Range<u64>, Fault> {
        Ok(self.find(tag)?.bytes.clone())
    }

    /// A section that holds one value.
    pub fn value<T: Stored>(&self, tag: Tag) -> Result<T, Fault> {
        let (section, name) = (self.find(tag)?, tag.escape_ascii());
        let bytes =
            &self.contents[(section.bytes.start - self.start) as usize..(section.bytes.end - self.start) as usize];
        ensure!(is_intact(bytes, section.checksum), "the section {name} is damaged: its checksum is wrong");
        T::pull(&mut &bytes[..]).map_err(|fault| fault.at(format_args!("the section {name}")))
    }

    /// A section that is a list of records, each turned into its form in memory.
    pub fn list<R: Stored, T>(&self, tag: Tag, load: impl Fn(R) -> Result<T, Fault>) -> Result<Vec<T>, Fault> {
        let loaded: Result<_, _> = self.value::<Vec<R>>(tag)?.into_iter().map(load).collect();
        loaded.map_err(|fault| fault.at(format_args!("the section {}", tag.escape_ascii())))
    }
}
