//! The `.scree` file in each of its versions. `docs/baked-file.md` describes it.
//!
//! A version is defined by the private records of its module, and is frozen once it is released. Each is read into the
//! same [`Directory`], which is free to change. Only the latest is written.

pub(super) mod bytes;
mod sections;
mod v1;
mod v2;

use std::ops::Range;

use super::directory::Directory;
use super::storage::Storage;
use crate::error::{Fault, fault};
pub(super) use sections::is_intact;
#[cfg(any(test, target_family = "wasm"))]
pub(super) use sections::stated_length;
use sections::{Header, Sections};
pub(super) use v2::VERSION;
#[cfg(feature = "bake")]
pub(super) use v2::write::write_front;

/// Reads the directory, unchecked but for its checksums, and finds the section of pages.
pub(super) async fn read_front(storage: &Storage) -> Result<(Directory, Range<u64>), Fault> {
    let header = Header::read(storage).await?;
    let (tags, read): (&[_], fn(&Sections) -> _) = match header.version {
        v1::VERSION => (&v1::TAGS, v1::read),
        v2::VERSION => (&v2::TAGS, v2::read),
        other => return Err(fault!("its format version is {other}, and this Scree reads versions 1 to {VERSION}")),
    };
    let sections = Sections::read(storage, &header, tags, v1::PAGES).await?;
    Ok((read(&sections)?, sections.place_of(v1::PAGES)?))
}

/// The small file within this one, if it has one.
pub(super) async fn read_preview(storage: &Storage) -> Result<Option<Vec<u8>>, Fault> {
    let header = Header::read(storage).await?;
    match header.version {
        v2::VERSION => header.read_section(storage, sections::PREVIEW).await,
        _ => Ok(None),
    }
}
