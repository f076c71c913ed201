//! A glTF's buffers: the GLB chunk, data URIs and files beside it.

use std::io::Read;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::document::{Document, read_chunk};
use crate::error::{Fault, ensure, fault};
use crate::files;

pub(super) fn load(document: &Document, rest: &mut impl Read, gltf: &Path) -> Result<Vec<Vec<u8>>, Fault> {
    let mut load = |uri: Option<&str>| match uri {
        None => read_chunk(rest, b"BIN\0"),
        Some(uri) => match file_of(uri, gltf)? {
            Some(path) => files::read(&path).map_err(|error| fault!("{error}")),
            None => {
                let (_, data) = uri.split_once(";base64,").ok_or_else(|| fault!("its data URI is not base64"))?;
                STANDARD_NO_PAD
                    .decode(data.trim_end_matches('='))
                    .map_err(|error| fault!("its data URI is broken: {error}"))
            }
        },
    };
    let buffers = document.buffers.iter().enumerate();
    buffers
        .map(|(index, buffer)| load(buffer.uri.as_deref()).map_err(|f| f.at(format_args!("buffer {index}"))))
        .collect()
}

/// The file that a URI names, or none for a data URI.
pub(super) fn file_of(uri: &str, gltf: &Path) -> Result<Option<PathBuf>, Fault> {
    if uri.starts_with("data:") {
        return Ok(None);
    }
    let relative = unescape(uri).replace('\\', "/");
    ensure!(!relative.contains(':') && !relative.starts_with('/'), "{uri:?} is not a relative path");
    Ok(Some(gltf.with_file_name(relative)))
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
