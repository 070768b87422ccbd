//! Bytes on disk.

use crate::error::{Error, Result};
use crate::limits;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::{PoisonError, RwLock, RwLockWriteGuard};

/// Shared by all who have a temporary file on disk.
static REPLACING: RwLock<()> = RwLock::new(());

/// How a path is named in messages.
pub fn display(path: &Path) -> String {
    if path == Path::new("-") { "standard input".to_owned() } else { crate::error::printable(&path.to_string_lossy()) }
}

/// Gives the text of a file, or of standard input for `-`, to `parse`, and names the file in errors.
pub fn read_with<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let bytes = read(path).map_err(|cause| Error::new(cause).in_file(display(path)))?;
    parse_bytes(path, &bytes, parse)
}

/// As [`read_with`], for a file whose content is at hand.
pub fn parse_bytes<T>(path: &Path, bytes: &[u8], parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    // A byte order mark picks the encoding. Bytes that are not UTF-8 can only be harmless in
    // comments and names, where they stay as replacement characters.
    let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
    parse(&text).map_err(|error| error.in_file(display(path)))
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> =
        if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(std::fs::File::open(path)?) };
    let mut bytes = Vec::new();
    source.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limits::FILE_BYTES {
        return Err(io::Error::other(format!("the file is past the limit of {} MiB", limits::FILE_BYTES >> 20)));
    }
    Ok(bytes)
}

/// Replaces a file in one step, so that it is never seen half written.
pub fn write(path: &Path, contents: &(impl AsRef<[u8]> + ?Sized)) -> Result<()> {
    replace(path, contents.as_ref())
        .map_err(|cause| Error::new(format!("cannot be written: {}", cause.kind())).in_file(path.display()))
}

/// Waits for the files being written, and holds back all others until the result is dropped.
pub fn pause() -> RwLockWriteGuard<'static, ()> {
    REPLACING.write().unwrap_or_else(PoisonError::into_inner)
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let existing = path.metadata().ok();
    if existing.as_ref().is_some_and(|found| !found.is_file()) {
        // A device or pipe must be written to, not replaced.
        return std::fs::write(path, contents);
    }
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let _replacing = REPLACING.read();
    let mut file = tempfile::Builder::new().make_in(folder, |name| std::fs::File::create_new(name))?;
    if let Some(found) = existing {
        file.as_file().set_permissions(found.permissions())?;
    }
    file.write_all(contents)?;
    file.as_file().sync_all()?;
    file.persist(target).map(drop).map_err(|failure| failure.error)
}
