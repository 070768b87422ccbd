//! Runs commands inside another program, which is how the Python package works. Not part of the
//! stable interface.

use super::Arguments;
use super::session::Session;
pub use crate::budget::Interrupt;
pub use crate::conjecture::language::inquiry::{Function, Inquiry, Unanswered};
use crate::error::{Error, Result};
pub use crate::format::files::write;
use clap::Parser;
use itertools::Itertools;
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

/// What the program gives one command besides its arguments.
#[derive(Default)]
pub struct Host {
    /// Files that are read from here, and not from the disk.
    pub files: HashMap<PathBuf, Vec<u8>>,
    /// The conjecture of `refute`, whose EXPR is then only its name.
    pub function: Option<Function>,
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
    /// Its warnings and notes.
    pub warnings: Vec<String>,
}

/// Runs `pomcheck` with these arguments. Any number of commands may run side by side.
///
/// # Errors
/// Where the command would exit with status 2.
pub fn run(arguments: Vec<OsString>, host: Arc<Host>) -> Result<Output> {
    let parsed = Arguments::try_parse_from(["pomcheck".into()].into_iter().chain(arguments));
    let Arguments { command, global } = parsed.map_err(|fault| {
        // The first paragraph has the cause, and the others speak of the shell.
        let cause = fault.to_string().lines().map(str::trim).take_while(|line| !line.is_empty()).join(" ");
        Error::new(cause.trim_start_matches("error: "))
    })?;
    let session = Session::new(global, Some(host));
    let exit = session.with_workers(|| super::run(command, &session))?;
    session.go_on()?;
    Ok(Output { status: exit as u8, ..session.into_output() })
}
