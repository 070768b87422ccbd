//! What passes between a command and another program that runs it in process.

use super::caller::{Caller, Form, Next};
use crate::base::budget::{Budget, Interrupt};
use crate::base::error::Result;
use crate::jobs::Observer;
use crate::lemma::conjecture::inquiry::Function;
use crate::lemma::family::FamilyFunction;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// What the program gives one command besides its options.
#[derive(Default)]
pub struct Host {
    /// Files that are read from here, and not from the disk.
    pub files: HashMap<PathBuf, Vec<u8>>,
    /// The conjecture of `refute`, whose EXPR is then only its name.
    pub function: Option<Function>,
    /// Families, each of which its name stands for as a MODEL.
    pub families: Vec<Arc<FamilyFunction>>,
    /// Stops the command, which then fails.
    pub interrupt: Interrupt,
}

/// What the command would have printed.
#[derive(Default)]
pub struct Output {
    /// The exit status.
    pub status: u8,
    /// The result in each form that it has: `json`, `text`, `markdown`, `latex`, `html` and `csv`.
    pub forms: Vec<(&'static str, String)>,
    /// The file that it was asked to write to `-`.
    pub standard_output: String,
    /// Its warnings and notes.
    pub warnings: Vec<String>,
}

/// A host as the caller of one command, which keeps what the command gives it.
pub struct Hosted<'a> {
    host: &'a Host,
    output: Mutex<Output>,
}

impl<'a> Hosted<'a> {
    pub fn new(host: &'a Host) -> Self {
        Self { host, output: Mutex::default() }
    }

    pub fn output(&self) -> MutexGuard<'_, Output> {
        self.output.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for Hosted<'_> {
    fn complain(&self, _: &str, message: &str) {
        self.output().warnings.push(message.to_owned());
    }

    fn whole_budget(&self) -> Budget {
        self.host.interrupt.budget()
    }

    fn wants_partial_result(&self) -> bool {
        false
    }
}

impl Caller for Hosted<'_> {
    /// The one host is Python.
    fn closing(&self, purpose: &str, next: Next) -> String {
        match next {
            Next::Verbose => format!("{purpose}, call it again with verbose=True."),
            Next::Run { command, operand } => {
                format!("{purpose}:\n  pomcheck.{command}({})", serde_json::json!(operand))
            }
        }
    }

    fn takes_every_form(&self) -> bool {
        true
    }

    fn report(&self, form: Form, text: String) -> Result<()> {
        self.output().forms.push((form.name(), text));
        Ok(())
    }

    fn write_standard_output(&self, text: &str) -> Result<()> {
        self.output().standard_output.push_str(text);
        Ok(())
    }

    fn owns_process(&self) -> bool {
        false
    }

    fn file(&self, path: &Path) -> Option<&[u8]> {
        self.host.files.get(path).map(Vec::as_slice)
    }

    fn function(&self) -> Option<&Function> {
        self.host.function.as_ref()
    }

    fn families(&self) -> &[Arc<FamilyFunction>] {
        &self.host.families
    }
}
