//! Nameless files for the work on a model that does not fit in memory. The system removes them however the process ends.

#[cfg(feature = "import")]
mod column;
#[cfg(feature = "bake")]
mod kept;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytemuck::Pod;

use crate::error::{Error, Result};
#[cfg(feature = "import")]
pub(crate) use column::Column;
#[cfg(feature = "bake")]
pub(crate) use kept::Kept;

/// A file that any thread appends lists to, and reads them back from.
pub(crate) struct Scratch {
    folder: PathBuf,
    file: Mutex<File>,
    /// Of a read whose caller could not fail.
    failure: Mutex<Option<Error>>,
}

/// Where a list lies in a [`Scratch`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    pub offset: u64,
    /// Of its values.
    pub count: usize,
}

/// Says why a folder matters, which the user may never have named.
pub(crate) fn error_in(folder: &Path, cause: io::Error) -> Error {
    Error::io(folder, io::Error::new(cause.kind(), format!("{cause}; a large bake keeps its work in this folder")))
}

impl Scratch {
    pub fn new(folder: &Path) -> Result<Self> {
        let file = tempfile::tempfile_in(folder).map_err(|cause| error_in(folder, cause))?;
        Ok(Self::on(file, folder))
    }

    /// Goes on at the end of a file that lies in `folder`.
    pub fn on(file: File, folder: &Path) -> Self {
        Self { folder: folder.to_owned(), file: Mutex::new(file), failure: Mutex::default() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn file(&self) -> MutexGuard<'_, File> {
        self.file.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn put<T: Pod>(&self, values: &[T]) -> Result<Extent> {
        if values.is_empty() {
            return Ok(Extent::default());
        }
        let mut file = self.file();
        let written =
            file.seek(SeekFrom::End(0)).and_then(|end| file.write_all(bytemuck::cast_slice(values)).map(|()| end));
        Ok(Extent { offset: written.map_err(|cause| error_in(&self.folder, cause))?, count: values.len() })
    }

    pub fn get<T: Pod>(&self, extent: Extent) -> Result<Vec<T>> {
        let mut values = bytemuck::zeroed_vec(extent.count);
        if extent.count > 0 {
            let mut file = self.file();
            file.seek(SeekFrom::Start(extent.offset))
                .and_then(|_| file.read_exact(bytemuck::cast_slice_mut(&mut values)))
                .map_err(|cause| error_in(&self.folder, cause))?;
        }
        Ok(values)
    }

    /// For inner loops: a read that fails gives zeros, and [`Scratch::check`] its error.
    pub fn get_or_zeros<T: Pod>(&self, extent: Extent) -> Vec<T> {
        self.get(extent).unwrap_or_else(|error| {
            *self.failure.lock().unwrap_or_else(PoisonError::into_inner) = Some(error);
            bytemuck::zeroed_vec(extent.count)
        })
    }

    pub fn check(&self) -> Result<()> {
        self.failure.lock().unwrap_or_else(PoisonError::into_inner).take().map_or(Ok(()), Err)
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_and_a_failed_read_name_the_folder() {
    use crate::testing::assert_fails;

    let full = Scratch::on(File::options().write(true).open("/dev/full").unwrap(), Path::new("work"));
    assert_fails(full.put(&[1u32]).map(drop), "work: No space left on device (os error 28); a large bake keeps");
    full.check().unwrap();
    assert_eq!(full.get_or_zeros::<u32>(Extent { offset: 0, count: 2 }), [0, 0]);
    assert_fails(full.check(), "work: ");
}
