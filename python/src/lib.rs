//! `pomcheck._native`: runs a command of pomcheck without the GIL, and stops it on Ctrl-C.

use pomcheck::embed::{self, Host};
use pyo3::exceptions::{PyOSError, PyRuntimeError};
use pyo3::prelude::*;
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

pyo3::import_exception!(pomcheck._errors, InputError);

/// How often Python gets to run its signal handlers.
const POLL: Duration = Duration::from_millis(50);
/// How long an interrupted command is waited for. After that it is left to end by itself.
const GRACE: Duration = Duration::from_secs(1);

/// The exit status, the result in each of its forms, and the warnings.
type Output = (u8, HashMap<&'static str, String>, Vec<String>);

/// Runs `pomcheck` with these arguments. It reads `files` in place of those on disk.
#[pyfunction]
fn run(py: Python, arguments: Vec<OsString>, files: HashMap<PathBuf, Vec<u8>>) -> PyResult<Output> {
    let host = Arc::new(Host { files, ..Host::default() });
    let (sender, receiver) = mpsc::channel();
    let shared = host.clone();
    std::thread::Builder::new().spawn(move || drop(sender.send(embed::run(arguments, shared))))?;
    let output = py.detach(move || {
        loop {
            match receiver.recv_timeout(POLL) {
                Ok(outcome) => break outcome.map_err(|error| InputError::new_err(error.to_string())),
                Err(RecvTimeoutError::Disconnected) => {
                    break Err(PyRuntimeError::new_err("pomcheck met a bug; standard error has the details"));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            if let Err(signal) = Python::attach(|py| py.check_signals()) {
                host.interrupt.raise();
                _ = receiver.recv_timeout(GRACE);
                break Err(signal);
            }
        }
    })?;
    Ok((output.status, output.forms.into_iter().collect(), output.warnings))
}

/// Replaces a file in one step.
#[pyfunction]
fn write(path: PathBuf, text: &str) -> PyResult<()> {
    embed::write(&path, text).map_err(|error| PyOSError::new_err(error.to_string()))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{run, write};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
