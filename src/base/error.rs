//! Bad input.

use std::fmt;

/// Bad input: its cause and, when it came from a file, the file and line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    file: Option<String>,
    line: Option<usize>,
    cause: String,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        Self { file: None, line: None, cause: cause.to_string() }
    }

    pub(crate) fn at(line: usize, cause: impl fmt::Display) -> Self {
        Self { line: Some(line), ..Self::new(cause) }
    }

    pub(crate) fn in_file(self, file: impl fmt::Display) -> Self {
        Self { file: Some(file.to_string()), ..self }
    }

    pub(crate) fn cause(&self) -> &str {
        &self.cause
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{file}, line {line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.cause)
    }
}

/// The user's text in backticks, shortened and printable.
pub(crate) fn quoted(text: &str) -> String {
    const SHOWN: usize = 40;
    let head: String = text.chars().take(SHOWN).collect();
    let more = if head.len() < text.len() { "..." } else { "" };
    format!("`{}{more}`", printable(&head))
}

/// Stands in a text for bytes of its file that are not UTF-8. Unicode keeps it for such private use, whereas a file
/// may well hold the replacement character itself.
pub(crate) const NOT_UTF8: char = '\u{fdd0}';

/// Whether a character steers the display of the text around it: it is a control, a line break, or sets a direction.
pub(crate) fn is_steering(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with such characters escaped, so that a terminal or a page shows them.
pub(crate) fn printable(text: &str) -> String {
    let escape = |c: char| match c {
        NOT_UTF8 => char::REPLACEMENT_CHARACTER.to_string(),
        _ if is_steering(c) => c.escape_default().to_string(),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}

/// "unknown `kind` `word`", with the nearest known word or, for a short list, all of them.
pub(crate) fn unknown<'a>(kind: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let start: String = word.chars().take(64).collect();
    let nearest = known.iter().map(|k| (strsim::damerau_levenshtein(&start, k), k)).min();
    let hint = match nearest {
        Some((distance, name)) if distance <= 2 && distance < start.len() => {
            format!("; did you mean {}?", quoted(name))
        }
        Some(_) if known.len() <= 16 => format!("; expected one of: {}", printable(&known.join(", "))),
        _ => String::new(),
    };
    format!("unknown {kind} {}{hint}", quoted(word))
}
