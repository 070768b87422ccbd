//! The text that a lemma is read from, and messages that point into it.

use crate::base::error::{Error, NOT_UTF8, is_steering, printable, quoted};
use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use itertools::Itertools;

/// Further errors of one run are only counted.
const MOST_SHOWN: usize = 20;

/// The line of a text after which come the items that were appended from its paper's notation.
pub const NOTATION_MARK: &str = "## From the notation of the paper";

/// Bytes of the user's text, or of the standard library.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub is_standard: bool,
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn to(self, last: Self) -> Self {
        Self { end: last.end.max(self.end), ..self }
    }

    pub fn contains(self, inner: Self) -> bool {
        self.is_standard == inner.is_standard && self.start <= inner.start && inner.end <= self.end
    }
}

/// The two forms in which the language is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    File,
    /// One statement about a model that it does not name, as `refute` takes it.
    Conjecture,
}

#[derive(Debug)]
pub struct Source {
    /// The file's name, or what an error calls a conjecture.
    pub name: String,
    pub text: String,
    pub dialect: Dialect,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub is_warning: bool,
    pub span: Span,
    pub message: String,
    /// Places with a few words on each.
    pub labels: Vec<(Span, String)>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self { is_warning: false, span, message: message.into(), labels: Vec::new(), help: None }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { is_warning: true, ..Self::error(span, message) }
    }

    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push((span, text.into()));
        self
    }

    /// The first that is given is kept, since it comes from nearest to the fault.
    pub fn help(self, text: impl Into<String>) -> Self {
        Self { help: self.help.or_else(|| Some(text.into())), ..self }
    }
}

/// The characters that count, each with its offset in UTF-16. A byte order mark does not, nor the `\n` after a `\r`.
fn kept(text: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut offset, mut last) = (0, None);
    let placed = text.chars().filter_map(move |c| {
        let own = offset;
        offset += c.len_utf16();
        (last.replace(c) != Some('\r') || c != '\n').then_some((own, c))
    });
    placed.skip_while(|(_, c)| *c == '\u{feff}')
}

fn show(c: char, shown: &mut String) {
    match c {
        '\n' | '\r' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}' => shown.push('\n'),
        NOT_UTF8 => shown.push(char::REPLACEMENT_CHARACTER),
        _ if c != '\t' && is_steering(c) => shown.extend(c.escape_unicode()),
        _ => shown.push(c),
    }
}

/// For each byte of the [`Source`] of this text, and for its end: where that is in the text, counted in UTF-16.
pub fn utf16_offsets(text: &str) -> Vec<usize> {
    let (mut shown, mut offsets) = (String::new(), Vec::new());
    for (offset, c) in kept(text) {
        show(c, &mut shown);
        offsets.resize(shown.len(), offset);
    }
    offsets.push(text.encode_utf16().count());
    offsets
}

impl Source {
    /// Every kind of line break becomes `\n`. A character that would steer a terminal is written out as `\u{1b}`,
    /// so that no part of the text can hold one.
    pub fn new(name: &str, text: &str, dialect: Dialect) -> Self {
        let mut shown = String::with_capacity(text.len());
        kept(text).for_each(|(_, c)| show(c, &mut shown));
        Self { name: name.to_owned(), text: shown, dialect }
    }

    /// The text of a span, on one line and without comments.
    pub fn excerpt(&self, span: Span) -> String {
        let whole = if span.is_standard { super::standard::TEXT } else { &self.text };
        whole[span.start..span.end]
            .lines()
            .flat_map(|line| line.split('#').next())
            .flat_map(str::split_whitespace)
            .join(" ")
    }

    pub fn quote(&self, span: Span) -> String {
        quoted(&self.excerpt(span))
    }

    /// The line on which a span of the user's text starts, counted from 1.
    pub fn line(&self, span: Span) -> usize {
        self.text[..span.start].matches('\n').count() + 1
    }

    /// Where a line is, in words. One that was appended has no number in any file.
    pub fn place(&self, line: usize) -> String {
        match self.text.lines().take(line).any(|earlier| earlier == NOTATION_MARK) {
            true => "in the paper's notation".to_owned(),
            false => format!("on line {line}"),
        }
    }

    /// The message over its source lines, without the word "error" or "warning" before it.
    pub fn render(&self, diagnostic: &Diagnostic) -> String {
        let Diagnostic { span, message, labels, help, .. } = diagnostic;
        let title = match self.dialect {
            Dialect::File => message.clone(),
            Dialect::Conjecture => {
                format!("{}, column {}: {message}", self.name, self.text[..span.start].chars().count() + 1)
            }
        };
        let own_label = labels.iter().find(|(place, _)| place == span).map(|(_, text)| text.as_str());
        let others = labels.iter().filter(|(place, _)| place != span && !place.is_standard);
        let snippet = Snippet::source(&self.text)
            .path((self.dialect == Dialect::File).then(|| printable(&self.name)))
            .annotation(AnnotationKind::Primary.span(span.start..span.end).label(own_label))
            .annotations(others.map(|(place, text)| AnnotationKind::Context.span(place.start..place.end).label(text)));
        let group = Level::ERROR.primary_title(title).element(snippet);
        let group = group.elements(help.iter().map(|help| Level::HELP.message(help)));
        let text = Renderer::plain().render(&[group]);
        text.strip_prefix("error: ").unwrap_or(&text).to_owned()
    }

    /// One error that shows all of these.
    pub fn error(&self, errors: &[Diagnostic]) -> Error {
        let mut text = errors.iter().take(MOST_SHOWN).map(|error| self.render(error)).join("\n\nerror: ");
        if errors.len() > MOST_SHOWN {
            text += &format!("\n\nand {} more errors", errors.len() - MOST_SHOWN);
        }
        Error::new(text)
    }
}

/// The nearest name: one within a few edits, or else one that holds the word or is part of it.
pub fn nearest<'a>(word: &str, names: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let folded: String = word.to_lowercase().chars().take(64).collect();
    let distance = |name: &&str| strsim::damerau_levenshtein(&folded, &name.to_lowercase());
    let close = names.clone().min_by_key(distance).filter(|name| distance(name) <= (folded.chars().count() + 1) / 3);
    let is_related =
        |name: &&str| name.len().min(folded.len()) > 2 && (name.contains(&folded) || folded.contains(name));
    close.or_else(|| names.filter(is_related).min_by_key(distance))
}
