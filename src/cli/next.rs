//! The command that a report ends with, spelled for a shell.

use crate::base::error::printable;
use crate::commands::caller::Next;
use itertools::Itertools;
use std::path::Path;

/// Flags that change nothing in a report. A second run need not write the files again.
const LEFT_OUT: [&str; 6] = ["--threads", "--html", "--certificate", "--witness-out", "--coq", "--plot"];

/// A build that is not installed is run by a relative path, as `cargo run` does, and only that path finds it again.
fn program(called: &str) -> &str {
    if Path::new(called).is_relative() { called } else { "pomcheck" }
}

fn with_verbose(arguments: &[String]) -> Vec<&str> {
    let (before, operands) = arguments.split_at(arguments.iter().take_while(|word| *word != "--").count());
    let (mut words, mut kept) = (before.iter().map(String::as_str), Vec::new());
    while let Some(word) = words.next() {
        match word.split_once('=') {
            None if LEFT_OUT.contains(&word) => _ = words.next(),
            Some((flag, _)) if LEFT_OUT.contains(&flag) => {}
            _ => kept.push(word),
        }
    }
    kept.into_iter().chain(["--verbose"]).chain(operands.iter().map(String::as_str)).collect()
}

fn is_standard_input(word: &str) -> bool {
    word == "-" || word.starts_with("-:") || word.ends_with("=-") || word == "/dev/stdin"
}

/// The last lines of a report, for a process that was `called` so. The command is alone on the last, and never wrapped.
pub fn closing(purpose: &str, next: Next, called: &[String]) -> String {
    let (name, arguments) = called.split_first().map_or(("pomcheck", called), |(name, rest)| (program(name), rest));
    let words = match next {
        Next::Verbose => with_verbose(arguments),
        Next::Run { command, operand } if operand.starts_with('-') => vec![command, "--", operand],
        Next::Run { command, operand } => vec![command, operand],
    };
    let input = if words.iter().any(|word| is_standard_input(word)) { ", with the same standard input" } else { "" };
    let line = [name].into_iter().chain(words).map(|word| shell_escape::escape(word.into())).join(" ");
    format!("{purpose}{input}:\n  {}", printable(&line))
}
