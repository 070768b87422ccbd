//! What every command shares: its options, its caller, and the context of its jobs.

use super::caller::{Caller, Form, Next};
use super::keywords::Keywords;
use crate::base::error::{Error, Result};
use crate::base::workers;
use crate::exact::parse_number;
use crate::format::files;
use crate::format::json::pretty;
use crate::jobs::input::Text;
use crate::jobs::{Context, UNLIMITED};
use crate::report::Style;
use num_traits::{Signed, ToPrimitive};
use serde_json::Value;
use std::path::Path;
use std::time::Duration;

#[cfg_attr(feature = "cli", derive(clap::Args))]
#[cfg_attr(feature = "cli", command(next_help_heading = "Options of every command"))]
pub struct Global {
    /// Print one JSON object in place of the text
    #[cfg_attr(feature = "cli", arg(long, global = true))]
    pub json: bool,
    /// Show fractions of any length
    #[cfg_attr(feature = "cli", arg(long, global = true))]
    fractions: bool,
    /// Show every witness and note
    #[cfg_attr(feature = "cli", arg(short, long, global = true))]
    verbose: bool,
    /// Time for the whole command, or `unlimited` [default: 10; 60 for refute, sweep and verify; 600 for learn, and checks on generated instances]
    #[cfg_attr(feature = "cli", arg(long, global = true, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true))]
    budget: Option<Duration>,
    /// Fixes all randomness
    #[cfg_attr(feature = "cli", arg(long, global = true, value_name = "N", default_value_t = 0))]
    pub seed: u64,
    /// Workers for each search; exact results do not depend on it [default: all cores]
    #[cfg_attr(feature = "cli", arg(long, global = true, value_name = "N", value_parser = threads))]
    threads: Option<u16>,
}

fn seconds(text: &str) -> std::result::Result<Duration, String> {
    if text.eq_ignore_ascii_case("unlimited") {
        return Ok(UNLIMITED);
    }
    let seconds = parse_number(text).map_err(|error| error.to_string())?;
    if seconds.is_negative() {
        return Err("a budget cannot be negative".to_owned());
    }
    Ok(Duration::from_secs_f64(seconds.to_f64().unwrap_or(f64::MAX).min(1e9)))
}

fn threads(text: &str) -> std::result::Result<u16, String> {
    let count = text.parse::<i64>().map_err(|error| error.to_string())?;
    u16::try_from(count)
        .ok()
        .filter(|count| (1..=1024).contains(count))
        .ok_or_else(|| format!("{count} is not in 1..=1024"))
}

impl Global {
    pub fn from_keywords(given: &mut Keywords) -> Self {
        Self {
            json: given.switch("--json"),
            fractions: given.switch("--fractions"),
            verbose: given.switch("--verbose"),
            budget: given.one("--budget <SECONDS>", seconds),
            seed: given.one("--seed <N>", str::parse).unwrap_or(0),
            threads: given.one("--threads <N>", threads),
        }
    }

    /// The workers that were asked for.
    pub fn pool(&self) -> rayon::ThreadPoolBuilder {
        workers::pool(self.threads.map_or(0, usize::from))
    }
}

pub fn no_workers(cause: rayon::ThreadPoolBuildError) -> Error {
    Error::new(format!("the workers could not be started: {cause}"))
}

/// One run of a command. It stands for its [`Context`] too.
pub struct Session<'a> {
    pub global: Global,
    pub style: Style,
    pub caller: &'a dyn Caller,
    context: Context<'a>,
}

impl<'a> std::ops::Deref for Session<'a> {
    type Target = Context<'a>;

    fn deref(&self) -> &Context<'a> {
        &self.context
    }
}

impl<'a> Session<'a> {
    pub fn new(global: Global, caller: &'a dyn Caller) -> Self {
        let style = Style { fractions: global.fractions, verbose: global.verbose };
        Self { context: Context::new(global.seed, global.budget, caller), global, style, caller }
    }

    /// Lets go of something large. A process that is about to end would only be delayed by freeing it.
    pub fn discard<T>(&self, large: T) {
        if self.caller.owns_process() {
            std::mem::forget(large);
        }
    }

    /// Whether there is such a file, on disk or among the caller's.
    pub fn is_file(&self, path: &Path) -> bool {
        self.caller.file(path).is_some() || path.is_file()
    }

    /// As [`files::read_with`], but the caller's files come first.
    pub fn read_with<T>(&self, path: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        match self.caller.file(path) {
            Some(bytes) => files::parse_bytes(path, bytes, parse),
            None if files::is_dash(path) && !self.caller.owns_process() => {
                Err(Error::new("only the command reads standard input"))
            }
            None => files::read_with(path, parse),
        }
    }

    pub fn read(&self, path: &Path) -> Result<Text> {
        self.read_with(path, |text| Ok(Text { name: files::display(path), text: text.to_owned() }))
    }

    /// As [`files::write`], but the caller gets what is meant for `-`.
    pub fn write(&self, path: &Path, text: &str) -> Result<()> {
        if files::is_dash(path) { self.caller.write_standard_output(text) } else { files::write(path, text) }
    }

    /// A text that ends with what to run next.
    pub fn ending_with(&self, text: String, purpose: &str, next: Next) -> String {
        format!("{text}\n{}\n", self.caller.closing(purpose, next))
    }

    /// A text that ends with how to see the rest, unless it shows everything already.
    pub fn offering_more(&self, text: String, purpose: &str) -> String {
        if self.style.verbose { text } else { self.ending_with(text, purpose, Next::Verbose) }
    }

    /// Reports a result that has only one form.
    pub fn print_text(&self, text: &str) -> Result<()> {
        self.caller.report(Form::Text, text.to_owned())
    }

    /// Reports the JSON or the text, whichever was asked for.
    pub fn print(&self, json: impl FnOnce() -> Value, text: impl FnOnce() -> String) -> Result<()> {
        let takes_both = self.caller.takes_every_form();
        if takes_both || self.global.json {
            self.caller.report(Form::Json, pretty(&json()))?;
        }
        if takes_both || !self.global.json {
            self.caller.report(Form::Text, text())?;
        }
        Ok(())
    }
}
