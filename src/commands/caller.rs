//! Who runs a command: a terminal, or another program.

use crate::base::error::Result;
use crate::jobs::Observer;
use crate::lemma::conjecture::inquiry::Function;
use crate::lemma::family::FamilyFunction;
use std::path::Path;
use std::sync::Arc;

/// A form of a report.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Json,
    Text,
    Markdown,
    Latex,
    Html,
    Csv,
}

impl Form {
    pub fn name(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Text => "text",
            Self::Markdown => "markdown",
            Self::Latex => "latex",
            Self::Html => "html",
            Self::Csv => "csv",
        }
    }
}

/// What to run after a report.
#[derive(Clone, Copy)]
pub enum Next<'a> {
    /// The same again, with everything shown.
    Verbose,
    Run {
        command: &'a str,
        operand: &'a str,
    },
}

pub trait Caller: Observer {
    /// The last lines of a report, which say how this caller's user runs what comes next. A `purpose` begins with "To".
    fn closing(&self, purpose: &str, next: Next) -> String;

    /// Whether it takes a report in every form, and not only in the one that the options choose.
    fn takes_every_form(&self) -> bool;

    fn report(&self, form: Form, text: String) -> Result<()>;

    /// Says that an output file is named `-`.
    fn reserve_standard_output(&self) {}

    /// Takes such a file.
    fn write_standard_output(&self, text: &str) -> Result<()>;

    /// Whether the command has the process to itself: it may read standard input, and need not free memory.
    fn owns_process(&self) -> bool;

    /// A file that is read from memory, and not from the disk.
    fn file(&self, _path: &Path) -> Option<&[u8]> {
        None
    }

    /// The conjecture of `refute`, if it is a function.
    fn function(&self) -> Option<&Function> {
        None
    }

    /// Families, each of which its name stands for as a model.
    fn families(&self) -> &[Arc<FamilyFunction>] {
        &[]
    }
}
