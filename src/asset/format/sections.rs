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
/// The count is used before the checksum is known, and a damaged one could ask for gigabytes.
const MOST_SECTIONS: u32 = 1 << 12;

pub(super) type Tag = [u8; 4];

/// The one section that a reader can do without.
pub(super) const PREVIEW: Tag = *b"PRVW";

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
        Section { tag, required: tag != PREVIEW, bytes: end - length..end, checksum }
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
        Self::decode(&storage.read(0..HEADER_BYTES.min(storage.length())).await?)
    }

    fn decode(bytes: &[u8]) -> Result<Self, Fault> {
        let mut rest = bytes.strip_prefix(&MAGIC).ok_or_else(|| fault!("not a baked Scree file"))?;
        let [version, section_count] = Stored::pull(&mut rest)?;
        ensure!(section_count <= MOST_SECTIONS, "the header is damaged: it claims {section_count} sections");
        Ok(Self { version, section_count })
    }

    /// With the table of sections and its checksum.
    fn bytes(&self) -> u64 {
        table_end(self.section_count) + 4
    }

    async fn read_table(&self, storage: &Storage) -> Result<Vec<Section>, Fault> {
        ensure!(self.bytes() <= storage.length(), "the file is cut short within its table of sections");
        decode_table(&storage.read(0..self.bytes()).await?)
    }

    /// One section's contents, if the file has it.
    pub async fn read_section(&self, storage: &Storage, tag: Tag) -> Result<Option<Vec<u8>>, Fault> {
        let table = self.read_table(storage).await?;
        let Some(section) = table.into_iter().find(|section| section.tag == tag) else { return Ok(None) };
        let bytes = storage.read(section.bytes.clone()).await?;
        section.check(&bytes).map(|()| Some(bytes))
    }
}

/// `front` is the file up to the end of the table's checksum.
fn decode_table(front: &[u8]) -> Result<Vec<Section>, Fault> {
    let (table, mut checksum) = front.split_at(front.len() - 4);
    ensure!(is_intact(table, u32::pull(&mut checksum)?), "the header is damaged: its checksum is wrong");
    Stored::pull(&mut &table[MAGIC.len() + 4..])
}

/// How long a file is by its own word, given its first bytes.
#[cfg(any(test, target_family = "wasm"))]
pub(in crate::asset) fn stated_length(start: &[u8]) -> Option<u64> {
    let front = start.get(..usize::try_from(Header::decode(start).ok()?.bytes()).ok()?)?;
    decode_table(front).ok()?.iter().map(|section| section.bytes.end).max()
}

impl Section {
    fn check(&self, contents: &[u8]) -> Result<(), Fault> {
        let name = self.tag.escape_ascii();
        ensure!(is_intact(contents, self.checksum), "the section {name} is damaged: its checksum is wrong");
        Ok(())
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
        let (length, table) = (storage.length(), header.read_table(storage).await?);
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
        section.check(bytes)?;
        T::pull(&mut &bytes[..]).map_err(|fault| fault.at(format_args!("the section {name}")))
    }

    /// A section that is a list of records, each turned into its form in memory.
    pub fn list<R: Stored, T>(&self, tag: Tag, load: impl Fn(R) -> Result<T, Fault>) -> Result<Vec<T>, Fault> {
        let loaded: Result<_, _> = self.value::<Vec<R>>(tag)?.into_iter().map(load).collect();
        loaded.map_err(|fault| fault.at(format_args!("the section {}", tag.escape_ascii())))
    }
}
