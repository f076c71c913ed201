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

impl Error {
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
