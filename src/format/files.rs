//! Bytes on disk.

mod destination;

pub use destination::{Destination, pause};

use crate::base::error::{Error, NOT_UTF8, Result};
use crate::base::limits;
use std::io::{self, Read};
use std::path::Path;

/// Whether a path stands for standard input or output. `./-` is a file.
pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// A path to what is read for an input. A file may stand behind standard input.
pub fn source(input: &Path) -> &Path {
    if is_dash(input) { Path::new("/dev/stdin") } else { input }
}

/// How a path is named in messages.
pub fn display(path: &Path) -> String {
    if is_dash(path) { "standard input".to_owned() } else { crate::base::error::printable(&path.to_string_lossy()) }
}

/// Gives the text of a file, or of standard input for `-`, to `parse`, and names the file in errors.
pub fn read_with<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let bytes = read(path).map_err(|cause| Error::new(cause).in_file(display(path)))?;
    parse_bytes(path, &bytes, parse)
}

/// As [`read_with`], for a file whose content is at hand.
pub fn parse_bytes<T>(path: &Path, bytes: &[u8], parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    // A byte order mark or an XML declaration picks the encoding. Bytes that are not UTF-8 are harmless in comments.
    // They are marked, so that a name which has them is refused.
    let encoding = super::pomdpx::declared_encoding(bytes).unwrap_or(encoding_rs::UTF_8);
    let (text, _, has_bad_bytes) = encoding.decode(bytes);
    let text =
        if has_bad_bytes { text.replace(char::REPLACEMENT_CHARACTER, &NOT_UTF8.to_string()).into() } else { text };
    parse(&text).map_err(|error| error.in_file(display(path)))
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> =
        if is_dash(path) { Box::new(io::stdin()) } else { Box::new(std::fs::File::open(path)?) };
    let mut bytes = Vec::new();
    source.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limits::FILE_BYTES {
        return Err(io::Error::other(format!("the file is past the limit of {} MiB", limits::FILE_BYTES >> 20)));
    }
    Ok(bytes)
}

/// Replaces a file in one step, or adds to a stream. `-` is standard output.
pub fn write(path: &Path, contents: &(impl AsRef<[u8]> + ?Sized)) -> Result<()> {
    let written = Destination::of(path).and_then(|destination| destination.write(contents.as_ref()));
    written.map_err(|cause| unwritable(path, &cause))
}

pub fn unwritable(path: &Path, cause: &io::Error) -> Error {
    // The system's own message may name a temporary file.
    let cause = if cause.kind() == io::ErrorKind::Other { cause.to_string() } else { cause.kind().to_string() };
    let name = if is_dash(path) { "standard output".to_owned() } else { display(path) };
    Error::new(format!("cannot be written: {cause}")).in_file(name)
}
