//! Reads small text files as editors and shells write them.

use std::io::{self, Read};
use std::path::Path;

/// For a file that the user has not named, where a pipe would only block.
pub fn read(path: &Path) -> io::Result<String> {
    if !std::fs::metadata(path)?.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    decode(std::fs::File::open(path)?)
}

/// UTF-8 or, by its byte-order mark, UTF-16.
pub fn decode(reader: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(reader).read_to_end(&mut bytes)?;
    if bytes.iter().take(2).any(|&byte| byte == 0) {
        return Err(io::Error::other("it is not text, or is UTF-16 without a byte-order mark; save it as UTF-8"));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
