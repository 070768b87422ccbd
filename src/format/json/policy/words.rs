//! How a policy spells actions and observations.
//!
//! Digits are an index, `-` is the silent observation, and any other word is a name. In single quotes a name may hold
//! spaces or look like one of the first two.

use crate::base::error::{quoted, unknown};
use crate::format::json::tables::Axis;
use crate::model::{SILENT, Shape, Trace};
use itertools::Itertools;

const QUOTE: char = '\'';

pub struct Words<'a> {
    pub actions: Axis<'a>,
    pub observations: Axis<'a>,
    /// No name begins with a quote, so a quote cannot be mistaken.
    has_quotes: bool,
}

impl<'a> Words<'a> {
    pub fn new(shape: &'a Shape) -> Self {
        let mut words = Self {
            actions: (&shape.actions, "action"),
            observations: (&shape.observations, "observation"),
            has_quotes: true,
        };
        let has_quotes = !words.names().any(|name| name.starts_with(QUOTE));
        words.has_quotes = has_quotes;
        words
    }

    fn names(&self) -> impl Iterator<Item = &'a String> {
        [self.actions.0, self.observations.0].into_iter().flat_map(|names| names.list()).flatten()
    }

    /// What the items of a window are, by their place in it.
    fn axis(&self, place: usize) -> Axis<'a> {
        if place.is_multiple_of(2) { self.observations } else { self.actions }
    }

    /// What stands between the quotes, if the word has them.
    pub fn unquoted<'w>(&self, word: &'w str) -> Option<&'w str> {
        word.strip_prefix(QUOTE)?.strip_suffix(QUOTE).filter(|name| self.has_quotes && !name.contains(QUOTE))
    }

    /// The member that a word stands for.
    pub fn find(&self, word: &str, (names, kind): Axis) -> Result<usize, String> {
        let Some(name) = self.unquoted(word) else { return names.find(word, kind) };
        match names.place_of(name) {
            Some(place) => Ok(place),
            None if name.bytes().all(|b| b.is_ascii_digit()) => {
                Err(unknown(kind, name, names.list().into_iter().flatten().map(String::as_str)))
            }
            None => names.find(name, kind),
        }
    }

    /// The words of a key. One that opens a quote runs to the next quote.
    fn split<'k>(&self, key: &'k str) -> Vec<&'k str> {
        let (mut words, mut rest) = (Vec::new(), key.trim());
        while !rest.is_empty() {
            let closing = rest.strip_prefix(QUOTE).filter(|_| self.has_quotes).and_then(|inner| inner.find(QUOTE));
            let end = closing.map(|place| place + 2).or_else(|| rest.find(char::is_whitespace)).unwrap_or(rest.len());
            words.push(&rest[..end]);
            rest = rest[end..].trim_start();
        }
        words
    }

    /// Reads a key that should have this many observations. A single one needs no quotes around its spaces.
    pub fn read_window(&self, key: &str, observations: usize) -> Result<Trace, String> {
        let read = |(place, word): (usize, &str)| match word {
            "-" if place == 0 => Ok(SILENT),
            _ => self.find(word, self.axis(place)),
        };
        let words = self.split(key);
        if observations == 1
            && words.len() > 1
            && let Ok(observation) = read((0, key.trim()))
        {
            return Ok(Trace(vec![observation]));
        }
        words.into_iter().enumerate().map(read).try_collect().map(Trace).map_err(|cause| {
            let spaced = self.names().find(|name| name.trim().contains(' ') && key.contains(*name));
            let hint = spaced.filter(|name| observations > 1 && !key.contains(&format!("{QUOTE}{name}{QUOTE}")));
            let hint = hint.map(|name| format!("; write {} in single quotes, since it holds a space", quoted(name)));
            format!("in {}: {cause}{}", quoted(key), hint.unwrap_or_default())
        })
    }

    /// The name of a member as a word, if it has a name that can be written so.
    pub fn name(&self, member: usize, (names, _): Axis) -> Option<String> {
        let name = names.list()?.get(member)?;
        if name == "-" || name.bytes().all(|b| b.is_ascii_digit()) || name.contains(char::is_whitespace) {
            return (self.has_quotes && !name.contains(QUOTE)).then(|| format!("{QUOTE}{name}{QUOTE}"));
        }
        Some(name.clone())
    }

    pub fn write_window(&self, window: &Trace) -> String {
        let word = |(place, &item): (usize, &usize)| {
            self.name(item, self.axis(place)).unwrap_or_else(|| Trace(vec![item]).to_string())
        };
        window.0.iter().enumerate().map(word).join(" ")
    }
}
