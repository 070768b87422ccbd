//! What the path of an output stands for, and how each kind is written.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf, is_separator};
use std::sync::{PoisonError, RwLock, RwLockWriteGuard};

/// Linux gives up after as many.
const MOST_LINKS: usize = 40;

/// Shared by all who have a file half written.
static WRITING: RwLock<()> = RwLock::new(());

/// Waits for the files being written, and holds back all others until the result is dropped.
pub fn pause() -> RwLockWriteGuard<'static, ()> {
    WRITING.write().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Debug, PartialEq, Eq)]
pub enum Destination {
    /// Named as `-`, `/dev/stdout` or the like.
    StandardOutput,
    /// Another descriptor of this process. Opening its file again would not move the offset that its
    /// other writers share, so it is written through.
    #[cfg(unix)]
    Descriptor(std::os::fd::RawFd),
    /// A device, a pipe, or a descriptor of another process. It is appended to.
    Stream(PathBuf),
    /// An ordinary file, which need not exist, with every link followed. It is replaced.
    File(PathBuf),
}

impl Destination {
    pub fn of(path: &Path) -> io::Result<Self> {
        if super::is_dash(path) {
            return Ok(Self::StandardOutput);
        }
        // One link at a time: the last may dangle, and one may be a descriptor.
        let mut path = path.to_owned();
        for _ in 0..=MOST_LINKS {
            let is_folder = path.is_dir() || path.to_string_lossy().ends_with(is_separator);
            let name = path.file_name().filter(|_| !is_folder).ok_or_else(|| io::Error::other("this is a folder"))?;
            let folder = real_folder(&path)?;
            path = folder.join(name);
            if folder == Path::new("/dev/fd") || folder.starts_with("/proc") && folder.ends_with("fd") {
                return Self::of_descriptor(path);
            }
            match path.symlink_metadata() {
                Ok(found) if found.is_symlink() => path = folder.join(path.read_link()?),
                Ok(found) if !found.is_file() => return Ok(Self::Stream(path)),
                Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(cause),
                _ => return Ok(Self::File(path)),
            }
        }
        Err(io::Error::other("its links run in a circle"))
    }

    fn of_descriptor(path: PathBuf) -> io::Result<Self> {
        if path.symlink_metadata().is_err() {
            return Err(io::Error::other("no such descriptor is open"));
        }
        let is_own =
            path.starts_with("/dev") || Path::new("/proc/self").canonicalize().is_ok_and(|own| path.starts_with(own));
        let number = path.file_name().and_then(|name| name.to_str()?.parse::<i32>().ok());
        Ok(match number.filter(|_| is_own) {
            Some(1) => Self::StandardOutput,
            #[cfg(unix)]
            Some(number) => Self::Descriptor(number),
            _ => Self::Stream(path),
        })
    }

    /// The ordinary file that gets the bytes, if there is one.
    pub fn file(&self) -> Option<PathBuf> {
        let behind = |path: &Path| path.canonicalize().ok().filter(|file| file.is_file());
        match self {
            Self::StandardOutput => behind(Path::new("/dev/stdout")),
            #[cfg(unix)]
            Self::Descriptor(number) => behind(Path::new(&format!("/dev/fd/{number}"))),
            Self::Stream(path) => behind(path),
            Self::File(path) => Some(path.clone()),
        }
    }

    /// Fails if the user may not write here. It changes nothing.
    pub fn check(&self) -> io::Result<()> {
        match self {
            Self::StandardOutput => Ok(()),
            #[cfg(unix)]
            Self::Descriptor(number) => unix::duplicate_for_writing(*number).map(drop),
            // Opening a pipe would wait for its reader, and closing it would end the reader's input.
            #[cfg(unix)]
            Self::Stream(path) => unix::may_write(path),
            #[cfg(not(unix))]
            Self::Stream(_) => Ok(()),
            Self::File(path) => match path.metadata() {
                // The system lets root write it all the same.
                Ok(found) if found.permissions().readonly() => Err(io::Error::other("the file is read-only")),
                Ok(_) => OpenOptions::new().write(true).open(path).map(drop),
                Err(_) => tempfile::tempfile_in(real_folder(path)?).map(drop),
            },
        }
    }

    pub fn write(&self, contents: &[u8]) -> io::Result<()> {
        match self {
            Self::StandardOutput => {
                let mut out = io::stdout().lock();
                match out.write_all(contents).and_then(|()| out.flush()) {
                    // The reader has gone away, as `head` does.
                    Err(cause) if cause.kind() == ErrorKind::BrokenPipe => Ok(()),
                    outcome => outcome,
                }
            }
            #[cfg(unix)]
            Self::Descriptor(number) => unix::duplicate_for_writing(*number)?.write_all(contents),
            Self::Stream(path) => OpenOptions::new().append(true).open(path)?.write_all(contents),
            Self::File(path) => {
                self.check()?;
                let _writing = WRITING.read();
                match replace(path, contents) {
                    // The file may be written and its folder may not, or the file is a mount point.
                    Err(cause) if is_refusal(&cause) && path.exists() => {
                        OpenOptions::new().write(true).truncate(true).open(path)?.write_all(contents)
                    }
                    outcome => outcome,
                }
            }
        }
    }
}

/// The folder of a path, free of links.
fn real_folder(path: &Path) -> io::Result<PathBuf> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    match folder.canonicalize() {
        Ok(folder) if folder.is_dir() => Ok(folder),
        Err(cause) if is_refusal(&cause) => Err(cause),
        _ => Err(io::Error::other("its folder does not exist")),
    }
}

fn is_refusal(cause: &io::Error) -> bool {
    matches!(cause.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem | ErrorKind::ResourceBusy)
}

/// Replaces a file in one step, so that it is never seen half written.
fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let mut file = tempfile::Builder::new().make_in(real_folder(path)?, |name| File::create_new(name))?;
    if let Ok(found) = path.metadata() {
        file.as_file().set_permissions(found.permissions())?;
    }
    file.write_all(contents)?;
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

#[cfg(unix)]
#[allow(unsafe_code)]
mod unix {
    use std::ffi::{CString, c_int};
    use std::fs::File;
    use std::io;
    use std::os::fd::{FromRawFd, RawFd};
    use std::os::unix::ffi::OsStrExt;
    use std::path::Path;

    fn checked(result: c_int) -> io::Result<c_int> {
        if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
    }

    pub fn duplicate_for_writing(number: RawFd) -> io::Result<File> {
        // SAFETY: the call touches no memory, and fails on a number that is not open.
        if checked(unsafe { libc::fcntl(number, libc::F_GETFL) })? & libc::O_ACCMODE == libc::O_RDONLY {
            return Err(io::Error::other("it is open only for reading"));
        }
        // SAFETY: as above, and nothing else owns the new descriptor.
        unsafe { checked(libc::fcntl(number, libc::F_DUPFD_CLOEXEC, 0)).map(|new| File::from_raw_fd(new)) }
    }

    pub fn may_write(path: &Path) -> io::Result<()> {
        let path = CString::new(path.as_os_str().as_bytes())?;
        // SAFETY: the string ends in a zero and outlives the call.
        checked(unsafe { libc::access(path.as_ptr(), libc::W_OK) }).map(drop)
    }
}
