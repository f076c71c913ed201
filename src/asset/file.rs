//! The layout of a `.scree` file: a header, a table of tagged sections, and the sections.

use std::ops::Range;

use super::bytes::{Stored, stored_fields};
use super::directory::Directory;
use super::storage::Storage;
use crate::error::{Fault, ensure, fault};

/// The line ends and the Ctrl-Z show a transfer in text mode.
const MAGIC: [u8; 8] = *b"SCREE\r\n\x1a";
pub(super) const VERSION: u32 = 1;
/// The magic number, the version and the count of sections.
const HEADER_BYTES: u64 = 16;
const SECTION_ENTRY_BYTES: u64 = 25;

type Tag = [u8; 4];
const SOURCE: Tag = *b"SRCE";
const BOUNDS: Tag = *b"BNDS";
const MATERIALS: Tag = *b"MATS";
const TEXTURES: Tag = *b"TEXS";
const NODES: Tag = *b"NODE";
const MESHES: Tag = *b"MESH";
const GROUPS: Tag = *b"GRPS";
const TREE: Tag = *b"TREE";
const PAGE_TABLE: Tag = *b"PTAB";
const PAGES: Tag = *b"PAGE";
const KNOWN: [Tag; 10] = [SOURCE, BOUNDS, MATERIALS, TEXTURES, NODES, MESHES, GROUPS, TREE, PAGE_TABLE, PAGES];

struct Section {
    tag: Tag,
    /// A reader that does not know the tag must refuse the file, rather than skip the section.
    required: bool,
    bytes: Range<u64>,
    /// Zero for the pages and textures, which each have their own.
    checksum: u32,
}

stored_fields!(Section: tag, required, bytes, checksum);

/// All of a file that comes before its pages.
pub(super) fn write_front(directory: &Directory) -> Vec<u8> {
    fn stored(value: &impl Stored) -> Vec<u8> {
        let mut bytes = Vec::new();
        value.put(&mut bytes);
        bytes
    }
    let contents = [
        (SOURCE, stored(&directory.source_tag)),
        (BOUNDS, stored(&directory.bounds)),
        (MATERIALS, stored(&directory.materials)),
        (TEXTURES, stored(&directory.textures)),
        (NODES, stored(&directory.nodes)),
        (MESHES, stored(&directory.meshes)),
        (GROUPS, stored(&directory.groups)),
        (TREE, stored(&directory.tree)),
        (PAGE_TABLE, stored(&directory.pages)),
    ];
    let page_bytes = directory
        .textures
        .last()
        .map(|texture| texture.bytes.end)
        .or(directory.pages.last().map(|page| page.bytes.end))
        .unwrap_or(0);
    let sizes = contents.iter().map(|(tag, bytes)| (*tag, bytes.len() as u64, crc32fast::hash(bytes)));
    let mut end = table_end(KNOWN.len() as u32) + 4;
    let sections = sizes.chain([(PAGES, page_bytes, 0)]).map(|(tag, length, checksum)| {
        end += length;
        Section { tag, required: true, bytes: end - length..end, checksum }
    });

    let mut out = MAGIC.to_vec();
    VERSION.put(&mut out);
    sections.collect::<Vec<_>>().put(&mut out);
    crc32fast::hash(&out).put(&mut out);
    contents.iter().for_each(|(_, bytes)| out.extend(bytes));
    out
}

/// A fuzzer would never get past a checksum.
pub(super) fn is_intact(bytes: &[u8], checksum: u32) -> bool {
    cfg!(fuzzing) || crc32fast::hash(bytes) == checksum
}

fn table_end(section_count: u32) -> u64 {
    HEADER_BYTES + SECTION_ENTRY_BYTES * u64::from(section_count)
}

/// Reads the directory, unchecked but for its checksums, and finds the section of pages.
pub(super) fn read_front(storage: &Storage) -> Result<(Directory, Range<u64>), Fault> {
    let sections = read_sections(storage)?;
    let find = |tag: Tag| {
        let section = sections.iter().find(|section| section.tag == tag);
        section.ok_or_else(|| fault!("the section {} is missing", tag.escape_ascii()))
    };
    fn content<T: Stored>(storage: &Storage, section: &Section) -> Result<T, Fault> {
        let (bytes, name) = (storage.read(section.bytes.clone())?, section.tag.escape_ascii());
        ensure!(is_intact(&bytes, section.checksum), "the section {name} is damaged: its checksum is wrong");
        T::pull(&mut &bytes[..]).map_err(|fault| fault.at(format_args!("the section {name}")))
    }
    let directory = Directory {
        source_tag: content(storage, find(SOURCE)?)?,
        bounds: content(storage, find(BOUNDS)?)?,
        materials: content(storage, find(MATERIALS)?)?,
        textures: content(storage, find(TEXTURES)?)?,
        nodes: content(storage, find(NODES)?)?,
        meshes: content(storage, find(MESHES)?)?,
        groups: content(storage, find(GROUPS)?)?,
        tree: content(storage, find(TREE)?)?,
        pages: content(storage, find(PAGE_TABLE)?)?,
    };
    Ok((directory, find(PAGES)?.bytes.clone()))
}

fn read_sections(storage: &Storage) -> Result<Vec<Section>, Fault> {
    let length = storage.length();
    let header = storage.read(0..HEADER_BYTES.min(length))?;
    let mut rest = header.strip_prefix(&MAGIC).ok_or_else(|| fault!("not a baked Scree file"))?;
    let (version, count) = (u32::pull(&mut rest)?, u32::pull(&mut rest)?);
    ensure!(version == VERSION, "its format version is {version}, and this Scree reads version {VERSION}");
    ensure!(table_end(count) + 4 <= length, "the file is cut short within its table of sections");

    let front = storage.read(0..table_end(count) + 4)?;
    let (table, mut checksum) = front.split_at(front.len() - 4);
    ensure!(is_intact(table, u32::pull(&mut checksum)?), "the header is damaged: its checksum is wrong");
    let sections = Vec::<Section>::pull(&mut &table[MAGIC.len() + 4..])?;
    for Section { tag, required, bytes, .. } in &sections {
        let name = tag.escape_ascii();
        ensure!(!required || KNOWN.contains(tag), "it needs the section {name}, which takes a newer Scree");
        ensure!(bytes.start <= bytes.end, "the section {name} ends before it starts");
        ensure!(bytes.end <= length, "the file is cut short: it has {length} bytes, and {name} ends at {}", bytes.end);
    }
    Ok(sections)
}
