//! The states, actions or observations of a model.

use crate::base::error::{NOT_UTF8, printable, quoted, unknown};
use crate::base::limits;
use rustc_hash::FxHashMap;

/// A finite set, numbered from 0 and perhaps named.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Names {
    count: usize,
    names: Vec<String>,
    index: FxHashMap<String, usize>,
    /// By lower-case name; `None` where two names differ only in case.
    folded: FxHashMap<String, Option<usize>>,
}

impl Names {
    pub fn numbered(count: usize) -> Self {
        Self { count, names: Vec::new(), index: FxHashMap::default(), folded: FxHashMap::default() }
    }

    /// Refuses a count outside the limits.
    pub fn check_count(count: Option<usize>, kind: &str) -> Result<usize, String> {
        match count {
            Some(0) => Err(format!("a model needs at least one {kind}")),
            Some(n) if n <= limits::SIZE => Ok(n),
            _ => Err(format!("the number of {kind}s is past the limit of {}", limits::SIZE)),
        }
    }

    pub fn named(names: Vec<String>, kind: &str) -> Result<Self, String> {
        let mut set = Self::numbered(Self::check_count(Some(names.len()), kind)?);
        for (i, name) in names.iter().enumerate() {
            check_bytes(name, kind)?;
            if set.index.insert(name.clone(), i).is_some() {
                return Err(format!("two {kind}s are named {}", quoted(name)));
            }
            set.folded.entry(name.to_lowercase()).and_modify(|clash| *clash = None).or_insert(Some(i));
        }
        Ok(Self { names, ..set })
    }

    /// Names that are known to be distinct.
    pub fn of(names: &[&str]) -> Self {
        Self::named(names.iter().map(|&name| name.to_owned()).collect(), "name").expect("built-in names are distinct")
    }

    pub fn len(&self) -> usize {
        self.count
    }

    /// The names, if there are any.
    pub fn list(&self) -> Option<&[String]> {
        (!self.names.is_empty()).then_some(&self.names)
    }

    /// The name, or else the number, as text for a person.
    pub fn label(&self, index: usize) -> String {
        self.names.get(index).map_or_else(|| index.to_string(), |name| printable(name))
    }

    /// A warning, if some name is the index of another member.
    pub fn confusion(&self, kind: &str) -> Option<String> {
        let other = |(i, name): (usize, &String)| Some((i, self.find(name, kind).ok().filter(|&found| found != i)?));
        let (own, found) = self.names.iter().enumerate().find_map(other)?;
        let [word, meant] = [own, found].map(|i| quoted(&self.names[i]));
        Some(format!(
            "digits in a model, policy or test are an index from 0, so {word} there is the {kind} named {meant}, \
             not the one named {word}; a letter in each name avoids this"
        ))
    }

    /// The member of exactly this name, even if that is all digits.
    pub fn place_of(&self, name: &str) -> Option<usize> {
        self.index.get(name).copied()
    }

    /// The member that a word stands for: digits are always an index, other words a name.
    pub fn find(&self, word: &str, kind: &str) -> Result<usize, String> {
        if !word.is_empty() && word.bytes().all(|b| b.is_ascii_digit()) {
            let out_of_range =
                || format!("{kind} {} is out of range: they are numbered 0 to {}", quoted(word), self.count - 1);
            return word.parse().ok().filter(|&i| i < self.count).ok_or_else(out_of_range);
        }
        check_bytes(word, kind)?;
        let found = self.index.get(word).copied().or_else(|| *self.folded.get(&word.to_lowercase())?);
        found.ok_or_else(|| match self.list() {
            Some(names) => unknown(kind, word, names.iter().map(String::as_str)),
            None => format!("unknown {kind} {}: they are numbered 0 to {}", quoted(word), self.count - 1),
        })
    }
}

/// Different bytes that are not UTF-8 are read alike, so names that have them could not be told apart.
fn check_bytes(name: &str, kind: &str) -> Result<(), String> {
    if name.contains(NOT_UTF8) {
        return Err(format!("the {kind} {} has bytes that are not UTF-8; save the file as UTF-8", quoted(name)));
    }
    Ok(())
}
