//! The definitions and settings that the files of one paper share.

use super::Library;
use super::source::{Dialect, NOTATION_MARK, Source};
use super::syntax;
use crate::base::error::{Error, Result};
use crate::base::workers;
use itertools::Itertools;
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Notation {
    /// The name and the text of each item, with the comment directly above it.
    items: Vec<(String, String)>,
}

/// The name of each item, and where it starts.
fn items(text: &str) -> Vec<(String, usize)> {
    let (items, _) = workers::on_deep_stack(|| syntax::file(text, false));
    items.into_iter().map(|item| (item.name.text, item.start)).collect()
}

/// The place of the comment lines that end at `start`, or else `start`.
fn with_comment(text: &str, start: usize) -> usize {
    let comment = text[..start].split_inclusive('\n').rev().take_while(|line| line.starts_with('#'));
    start - comment.map(str::len).sum::<usize>()
}

impl Notation {
    /// `name` is what messages call the file.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let library = Library::parse(name, text)?;
        if let Some(item) = library.lemmas.iter().chain(&library.bounds).next() {
            let cause = "a paper's notation has only definitions, families and settings";
            return Err(Error::at(item.source.line(item.span), cause).in_file(name));
        }
        Ok(Self::unchecked(text))
    }

    /// Of a text that is known to pass [`Self::parse`].
    pub fn unchecked(text: &str) -> Self {
        let text = Source::new("", text, Dialect::File).text;
        let (names, starts): (Vec<_>, Vec<_>) =
            items(&text).into_iter().map(|(name, start)| (name, with_comment(&text, start))).unzip();
        let texts = starts.into_iter().chain([text.len()]).tuple_windows().map(|(start, end)| {
            // A comment that stands apart is about what follows.
            let lines = text[start..end].lines().collect_vec();
            let last = lines.iter().rposition(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
            lines[..last.map_or(0, |last| last + 1)].join("\n")
        });
        Self { items: names.into_iter().zip(texts).collect() }
    }

    /// The text, and after it each item that it names, directly or not, and does not define itself.
    /// So it stands alone, and its lines keep their numbers.
    pub fn complete(&self, text: &str) -> String {
        if self.items.is_empty() {
            return text.to_owned();
        }
        let plain = Source::new("", text, Dialect::File).text;
        let own: BTreeSet<String> = items(&plain).into_iter().map(|(name, _)| name).collect();
        let (mut waiting, mut needed) = (vec![plain.as_str()], BTreeSet::new());
        while let Some(reader) = waiting.pop() {
            let words = syntax::words(reader);
            for (place, (name, item)) in self.items.iter().enumerate() {
                if words.contains(name.as_str()) && !own.contains(name) && needed.insert(place) {
                    waiting.push(item);
                }
            }
        }
        if needed.is_empty() {
            return text.to_owned();
        }
        let items = needed.into_iter().map(|place| &self.items[place].1).join("\n\n");
        format!("{}\n\n{NOTATION_MARK}\n\n{items}\n", text.trim_end())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHARED: &str = "## Numbers\n\n# Twice.\ndef double(x) = 2 * x\n\n## More\n\ndef four(x) = double(double(x))\n\
                          def unused = 1\nsetting reals:\n  given x: real\n";

    #[test]
    fn a_text_gets_the_items_that_it_needs_and_no_other() {
        let notation = Notation::parse("notation.lemma", SHARED).unwrap();
        let (_, added) = notation
            .complete("lemma a in reals: claim four(x) == 4 * x # unused")
            .split_once("paper\n\n")
            .map(|(own, added)| (own.to_owned(), added.to_owned()))
            .unwrap();
        assert_eq!(
            added,
            "# Twice.\ndef double(x) = 2 * x\n\ndef four(x) = double(double(x))\n\nsetting reals:\n  given x: real\n"
        );
        let hiding = "def four(x) = 4 * x\nlemma a: claim four(1) == 4";
        assert_eq!(notation.complete(hiding), hiding);
    }

    #[test]
    fn notation_states_nothing() {
        let error = Notation::parse("notation.lemma", &format!("{SHARED}lemma a: claim 0 < 1")).err().unwrap();
        assert!(error.to_string().starts_with("notation.lemma, line 12: a paper's notation has only"), "{error}");
    }
}
