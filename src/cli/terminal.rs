//! The standard streams of the process, as the caller of a command.

use super::{interrupt, next, progress};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::commands::caller::{Caller, Form, Next};
use crate::format::files;
use crate::jobs::{Extent, Observer, Progress};
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

#[derive(Default)]
pub struct Terminal {
    /// An output file has standard output, so that a pipe gets that file and nothing else.
    standard_output_is_taken: AtomicBool,
}

impl Observer for Terminal {
    fn complain(&self, kind: &str, message: &str) {
        complain(kind, message);
    }

    /// From the first stage on there is something to report, so Ctrl-C is caught.
    fn watch(&self, extent: Extent, stage: &mut dyn FnMut(&dyn Progress)) {
        interrupt::catch(|| {
            complain("\nnote", "stopping, to report what is proved so far; Ctrl-C again quits at once")
        });
        progress::show(extent, |bar| stage(bar));
    }

    fn whole_budget(&self) -> Budget {
        interrupt::budget()
    }
}

impl Caller for Terminal {
    fn closing(&self, purpose: &str, next: Next) -> String {
        let called: Vec<_> = std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
        next::closing(purpose, next, &called)
    }

    fn takes_every_form(&self) -> bool {
        false
    }

    fn report(&self, _: Form, text: String) -> Result<()> {
        if self.standard_output_is_taken.load(Ordering::Relaxed) {
            // A report with nowhere to go must not hold back the file.
            _ = std::io::stderr().write_all(text.as_bytes());
            return Ok(());
        }
        let mut out = std::io::stdout().lock();
        printed(out.write_all(text.as_bytes()).and_then(|()| out.flush()))
    }

    fn reserve_standard_output(&self) {
        self.standard_output_is_taken.store(true, Ordering::Relaxed);
    }

    fn write_standard_output(&self, text: &str) -> Result<()> {
        files::write(Path::new("-"), text)
    }

    fn owns_process(&self) -> bool {
        true
    }
}

pub fn complain(kind: &str, message: &str) {
    // If standard error is gone there is nowhere to say so.
    _ = writeln!(std::io::stderr(), "{kind}: {message}");
}

/// How a write to standard output went. A reader that has gone away, as `head` does, is no error.
pub fn printed(outcome: std::io::Result<()>) -> Result<()> {
    match outcome {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::new(format!("standard output cannot be written: {cause}")))
        }
        _ => Ok(()),
    }
}
