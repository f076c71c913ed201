//! A glTF's buffers and their views: the GLB chunk, data URIs and files beside it.

use std::cell::{Cell, OnceCell};
use std::io::Read;
use std::path::PathBuf;
use std::rc::Rc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use rustc_hash::FxHashMap;

use super::container::read_chunk;
use super::document::{Document, entry};
use crate::error::{Fault, ensure, fault};
use crate::import::folder::Folder;

/// Compression and reuse let a small file stand for any amount of data. It may stand for this many
/// bytes, and this many more for each of its own.
const FREE_BYTES: usize = 512 << 20;
const MOST_EXPANSION: usize = 256;

pub(super) struct Buffers<'a> {
    pub document: &'a Document,
    buffers: Vec<Rc<Vec<u8>>>,
    /// For each compressed view.
    decoded: Vec<OnceCell<Vec<u8>>>,
    bytes_left: Cell<usize>,
}

impl<'a> Buffers<'a> {
    pub fn load(document: &'a Document, rest: &mut impl Read, folder: Folder) -> Result<Self, Fault> {
        let mut files: FxHashMap<PathBuf, Rc<Vec<u8>>> = FxHashMap::default();
        let (mut buffers, mut total) = (Vec::new(), 0usize);
        for (index, buffer) in document.buffers.iter().enumerate() {
            let mut load = || {
                let bytes = match buffer.uri.as_deref() {
                    _ if buffer.extensions.meshopt.as_ref().is_some_and(|meshopt| meshopt.fallback) => Vec::new(),
                    // Only the first is in the container. Another without a URI stands in for compressed data.
                    None if index > 0 => Vec::new(),
                    None => read_chunk(rest, b"BIN\0")?,
                    Some(uri) => match file_of(uri, folder)? {
                        Some(path) if files.contains_key(&path) => return Ok(files[&path].clone()),
                        Some(path) => {
                            let bytes = Rc::new(folder.read(&path).map_err(|error| fault!("{error}"))?.into_owned());
                            total += bytes.len();
                            return Ok(files.entry(path).or_insert(bytes).clone());
                        }
                        None => data_of(uri)?,
                    },
                };
                total += bytes.len();
                Ok(Rc::new(bytes))
            };
            buffers.push(load().map_err(|fault: Fault| fault.at(format_args!("buffer {index}")))?);
        }
        let bytes_left = total.saturating_mul(MOST_EXPANSION).saturating_add(FREE_BYTES).into();
        Ok(Self { document, buffers, decoded: vec![OnceCell::new(); document.buffer_views.len()], bytes_left })
    }

    pub fn bytes_left(&self) -> usize {
        self.bytes_left.get()
    }

    /// Call it before making `count` things of `size` bytes.
    pub fn spend(&self, count: usize, size: usize) -> Result<(), Fault> {
        let left = self.bytes_left().checked_sub(count.saturating_mul(size));
        self.bytes_left
            .set(left.ok_or_else(|| fault!("it counts {count} elements, far more than a file of its size can hold"))?);
        Ok(())
    }

    /// Reads what a model can do without. Only what is kept counts, and it may not take the room that the rest needs.
    pub fn as_extra<T>(&self, read: impl FnOnce() -> Result<Vec<T>, Fault>) -> Result<Vec<T>, Fault> {
        let before = self.bytes_left.get();
        let read = read();
        self.bytes_left.set(before);
        let kept = read?;
        ensure!(size_of_val(&kept[..]) <= before / 8, "it is far larger than a file of its size can hold");
        self.spend(kept.len(), size_of::<T>()).map(|()| kept)
    }

    pub fn view(&self, index: usize) -> Result<&[u8], Fault> {
        let view = entry(&self.document.buffer_views, index, "buffer view")?;
        let slice = |buffer: usize, offset: usize, length: usize| {
            let buffer = entry(&self.buffers, buffer, "buffer")?;
            let bytes = buffer.get(offset..).and_then(|rest| rest.get(..length));
            bytes.ok_or_else(|| fault!("buffer view {index} passes the end of its {}-byte buffer", buffer.len()))
        };
        let Some(meshopt) = &view.extensions.meshopt else {
            return slice(view.buffer, view.byte_offset, view.byte_length);
        };
        if let Some(decoded) = self.decoded[index].get() {
            return Ok(decoded);
        }
        let code = slice(meshopt.buffer, meshopt.byte_offset, meshopt.byte_length)?;
        let decoded =
            self.spend(meshopt.count, meshopt.byte_stride).and_then(|()| super::compression::meshopt(meshopt, code));
        let decoded = decoded.map_err(|fault| fault.at(format_args!("buffer view {index}")))?;
        Ok(self.decoded[index].get_or_init(|| decoded))
    }
}

/// The file that a URI names, or none for a data URI.
pub(super) fn file_of(uri: &str, folder: Folder) -> Result<Option<PathBuf>, Fault> {
    if uri.starts_with("data:") {
        return Ok(None);
    }
    ensure!(!uri.contains("://") || uri.starts_with("file:"), "{uri:?} is not a file; Scree does not use the network");
    // Some writers do not escape a percent sign.
    let locate = |name: &str| folder.locate(folder.mesh_file, name);
    Ok(Some(Some(locate(uri)).filter(|path| folder.has_file(path)).unwrap_or_else(|| locate(&unescape(uri)))))
}

pub(super) fn data_of(uri: &str) -> Result<Vec<u8>, Fault> {
    let (_, data) = uri.split_once(";base64,").ok_or_else(|| fault!("its data URI is not base64"))?;
    STANDARD_NO_PAD.decode(data.trim_end_matches('=')).map_err(|error| fault!("its data URI is broken: {error}"))
}

fn unescape(uri: &str) -> String {
    let mut parts = uri.split('%');
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        let (byte, rest) = match part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => (byte, &part[2..]),
            None => (b'%', part),
        };
        bytes.push(byte);
        bytes.extend(rest.bytes());
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
