//! The definitions of a generated file. One that several lemmas share stands once.

use super::names;
use itertools::Itertools;
use std::collections::{HashMap, HashSet};

/// Stands for the name of a definition in its own text, until it has one.
pub const OWN_NAME: &str = "\u{1}";
const WIDTH: usize = 120;

/// A definition, or one of those that go with it, such as its side condition.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Sentence {
    /// What is put after the name.
    pub ending: &'static str,
    /// The arguments and the type.
    pub head: String,
    pub body: String,
}

#[derive(Clone, Default)]
pub struct Store {
    /// Each name with its text, after all that it uses.
    sentences: Vec<(String, String)>,
    known: HashMap<(String, Vec<Sentence>), String>,
    taken: HashSet<String>,
}

impl Store {
    /// The name under which these stand. If another definition has the `wanted` one, that of the `lemma` is added.
    pub fn define(&mut self, wanted: &str, lemma: &str, group: Vec<Sentence>) -> String {
        let key = (wanted.to_owned(), group);
        if let Some(name) = self.known.get(&key) {
            return name.clone();
        }
        let numbered = (2..).map(|number| format!("{wanted}__{lemma}_{number}"));
        let mut candidates = [wanted.to_owned(), format!("{wanted}__{lemma}")].into_iter().chain(numbered);
        let is_free = |name: &String| key.1.iter().all(|own| !self.taken.contains(&format!("{name}{}", own.ending)));
        let name = candidates.find(is_free).expect("there is no end of them");
        for Sentence { ending, head, body } in &key.1 {
            let (full, body) = (format!("{name}{ending}"), body.replace(OWN_NAME, &name));
            let head = wrapped(&format!("Definition {full} {head} :="), "", "    ");
            self.sentences.push((full.clone(), format!("{head}\n{}.\n", wrapped(&body, "  ", "    "))));
            self.taken.insert(full);
        }
        self.known.insert(key, name.clone());
        name
    }

    /// The definitions of these names, and all that they use.
    pub fn text(&self, roots: impl IntoIterator<Item = String>) -> String {
        let mut needed: HashSet<String> = roots.into_iter().collect();
        let mut kept = Vec::new();
        for (name, text) in self.sentences.iter().rev() {
            if needed.contains(name) {
                needed.extend(names::words(text).map(str::to_owned));
                kept.push(text);
            }
        }
        kept.into_iter().rev().join("\n")
    }
}

/// Each line of the text on lines of its own.
pub fn wrapped(text: &str, first_indent: &str, later_indent: &str) -> String {
    let options = textwrap::Options::new(WIDTH - 1)
        .initial_indent(first_indent)
        .subsequent_indent(later_indent)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    text.lines().map(|line| textwrap::fill(line, &options)).join("\n")
}
