//! The library's one error type.

use std::io;
use std::path::{Path, PathBuf};

/// Why an operation failed. The message is fit to show to a user.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the operating system said.
        cause: io::Error,
    },
    /// A file's contents are broken or not supported.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Content {
        /// The file.
        path: PathBuf,
        /// The place in the file, and what is wrong there.
        cause: String,
    },
    /// An argument is not usable: a NaN transform, a stale handle, an index out of range.
    #[error("{0}")]
    Invalid(String),
    /// The device lacks a capability, or the work passes one of its limits.
    #[error("{0}")]
    Device(String),
    /// Background work was cancelled before it finished.
    #[error("cancelled")]
    Cancelled,
    /// Background work panicked, with this message.
    #[error("background work failed unexpectedly: {0}")]
    Panicked(String),
    /// The operating system would not start a thread.
    #[error("cannot start a thread: {0}")]
    Thread(io::Error),
}

/// A result with the library's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What a program may want to do about an [`Error`], whatever its message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file does not exist.
    NotFound,
    /// Reading or writing failed for another reason. It may work later.
    Io,
    /// The contents of a file, or of bytes in memory, are broken or not supported.
    Content,
    /// A handle's asset, instance or node has been removed, or the handle is another renderer's.
    StaleHandle,
    /// Another argument is not usable.
    Invalid,
    /// The device has been lost. Open another, and make a new renderer on it.
    DeviceLost,
    /// The device lacks a capability, or the work passes one of its limits or a pool's.
    Device,
    /// The work was cancelled.
    Cancelled,
    /// Background work panicked, or its thread did not start.
    Internal,
}

// Programs match on the variants `Invalid` and `Device`, which hold only a message. So the finer kinds are marked in it.
const STALE: &str = "has been removed, or belongs to another renderer";
const STALE_NODE: &str = "does not exist, or has been removed";
const LOST: &str = "the device has been lost";
/// Stands for a file's name, for an asset that has none.
pub(crate) const NAMELESS_ASSET: &str = "baked asset";

impl Error {
    /// Tells errors apart without their messages.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Io { cause, .. } if cause.kind() == io::ErrorKind::NotFound => ErrorKind::NotFound,
            Self::Io { .. } => ErrorKind::Io,
            Self::Content { .. } => ErrorKind::Content,
            Self::Invalid(cause) if cause.ends_with(STALE) || cause.ends_with(STALE_NODE) => ErrorKind::StaleHandle,
            Self::Invalid(cause) if cause.starts_with(NAMELESS_ASSET) => ErrorKind::Content,
            Self::Invalid(_) => ErrorKind::Invalid,
            Self::Device(cause) if cause.ends_with(LOST) => ErrorKind::DeviceLost,
            Self::Device(_) => ErrorKind::Device,
            Self::Cancelled => ErrorKind::Cancelled,
            Self::Panicked(_) | Self::Thread(_) => ErrorKind::Internal,
        }
    }

    /// For a handle of a renderer's.
    pub(crate) fn stale(what: &str) -> Self {
        Self::Invalid(format!("the {what} {STALE}"))
    }

    #[cfg(feature = "scene")]
    pub(crate) fn stale_node(id: impl std::fmt::Display) -> Self {
        Self::Invalid(format!("node {id} {STALE_NODE}"))
    }

    pub(crate) fn lost_device(while_doing: &str) -> Self {
        Self::Device(format!("{while_doing}: {LOST}"))
    }

    /// Names the mesh file in an error of the bake's, which knows only a model.
    #[cfg(all(feature = "import", feature = "bake"))]
    pub(crate) fn of_model_in(self, path: &Path) -> Self {
        match self {
            Self::Invalid(cause) => Fault::Content(cause).in_file(path),
            other => other,
        }
    }

    pub(crate) fn io(path: &Path, cause: io::Error) -> Self {
        Self::Io { path: path.to_owned(), cause }
    }
}

/// A failure inside a reader that does not know its file's name.
#[derive(Debug)]
pub(crate) enum Fault {
    Io(io::Error),
    Content(String),
}

impl Fault {
    pub fn in_file(self, path: &Path) -> Error {
        match self {
            Self::Io(cause) => Error::io(path, cause),
            Self::Content(cause) => Error::Content { path: path.to_owned(), cause },
        }
    }

    /// Puts a place, such as "line 7", in front of the cause.
    pub fn at(self, place: impl std::fmt::Display) -> Self {
        match self {
            Self::Content(cause) => Self::Content(format!("{place}: {cause}")),
            io => io,
        }
    }
}

impl From<io::Error> for Fault {
    fn from(cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::UnexpectedEof => fault!("the file ends too early"),
            _ => Self::Io(cause),
        }
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::Invalid(match fault {
            Fault::Io(cause) => cause.to_string(),
            Fault::Content(cause) => cause,
        })
    }
}

/// Formats a [`Fault::Content`].
macro_rules! fault {
    ($($message:tt)*) => { $crate::error::Fault::Content(format!($($message)*)) };
}

/// Returns a [`Fault::Content`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::fault!($($message)*).into());
        }
    };
}

pub(crate) use {ensure, fault};
