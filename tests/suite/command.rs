//! Running the command, and reading its numbers.

use pomcheck::Q;
use serde_json::Value;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

/// Runs `pomcheck` with arguments split at spaces, and this standard input.
pub fn run(arguments: &str, input: impl AsRef<[u8]>) -> Run {
    run_words(arguments.split_whitespace(), input)
}

/// As [`run`], for arguments that hold spaces.
pub fn run_words<'a>(arguments: impl IntoIterator<Item = &'a str>, input: impl AsRef<[u8]>) -> Run {
    finish(&mut command_of(arguments.into_iter().collect()), input)
}

pub fn command(arguments: &str) -> Command {
    command_of(arguments.split_whitespace().collect())
}

/// Unless the words give a budget it has no end, so that a busy machine gives the same answers.
fn command_of(words: Vec<&str>) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pomcheck"));
    if !words.is_empty() && !words.iter().any(|word| word.starts_with("--budget")) {
        command.arg("--budget=unlimited");
    }
    command.args(words).current_dir(env!("CARGO_MANIFEST_DIR"));
    command
}

pub fn finish(command: &mut Command, input: impl AsRef<[u8]>) -> Run {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A command that refuses its arguments never reads.
    _ = child.stdin.take().unwrap().write_all(input.as_ref());
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

/// The output of a run that must succeed.
pub fn output(arguments: &str, input: &str) -> String {
    let found = run(arguments, input);
    assert_eq!(found.code, 0, "{arguments}: {}{}", found.err, found.out);
    found.out
}

/// A report without its last lines, which repeat the command.
#[track_caller]
pub fn body(report: &str) -> &str {
    report.rsplit_once("\nTo ").unwrap_or_else(|| panic!("it ends with no command: {report}")).0
}

pub fn json(arguments: &str, input: &str) -> Value {
    serde_json::from_str(&output(&format!("{arguments} --json"), input)).unwrap()
}

/// Asserts exit status 2, and a message with each of the parts.
#[track_caller]
pub fn refused(arguments: &str, input: &str, parts: &[&str]) {
    let found = run(arguments, input);
    assert_eq!((found.code, &*found.out), (2, ""), "{arguments} on {input}: {}", found.err);
    assert!(parts.iter().all(|part| found.err.contains(part)), "{arguments}: {parts:?} not in {}", found.err);
}

pub fn q(text: &str) -> Q {
    text.parse().unwrap_or_else(|_| pomcheck::parse_number(text).unwrap())
}

pub fn ends(number: &Value) -> [Q; 2] {
    ["lower", "upper"].map(|end| q(number[end].as_str().unwrap_or_else(|| panic!("{number} is no number"))))
}

#[track_caller]
pub fn exact(number: &Value) -> Q {
    let [lower, upper] = ends(number);
    assert_eq!(lower, upper);
    lower
}

/// Exact numbers as the strings of their fractions.
pub fn plain(value: &Value) -> Value {
    match value {
        Value::Object(_) => exact(value).to_string().into(),
        Value::Array(items) => items.iter().map(plain).collect(),
        other => other.clone(),
    }
}

pub fn value(arguments: &str, model: &str) -> Q {
    exact(&json(&format!("value - {arguments}"), model)["value"])
}

/// A folder that is removed at the end of a test.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> String {
        PathBuf::from(self.0.path()).join(name).to_str().unwrap().to_owned()
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) -> String {
        std::fs::write(self.path(name), text).unwrap();
        self.path(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }
}
