//! JSON values that know their line, and whose numbers are never floats.

use super::syntax::{self, cause, line_at};
use crate::base::error::{Error, Result, printable, quoted, unknown};
use crate::exact::{Q, parse_number};
use crate::model::Names;
use num_traits::ToPrimitive;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::fmt;

/// A well-formed value, still as text.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    source: &'a str,
    raw: &'a str,
    /// Bit `i` says that a list of one item is understood `i` levels down, where none is written.
    understood: u8,
}

/// The members of an object, each with a known key.
pub struct Fields<'a> {
    object: Node<'a>,
    members: Vec<(String, Node<'a>)>,
}

impl<'a> Node<'a> {
    pub fn parse(source: &'a str) -> Result<Self> {
        syntax::check_nesting(source)?;
        let raw: &RawValue = serde_json::from_str(source).map_err(|fault| syntax::explain(source, &fault))?;
        Ok(Self { source, raw: raw.get(), understood: 0 })
    }

    pub fn line(&self) -> usize {
        line_at(self.source, self.raw.as_ptr().addr() - self.source.as_ptr().addr())
    }

    pub fn error(&self, cause: impl fmt::Display) -> Error {
        Error::at(self.line(), cause)
    }

    fn expected(&self, what: &str) -> Error {
        self.error(format!("expected {what}, found {}", quoted(self.raw)))
    }

    fn child(&self, raw: &'a RawValue) -> Self {
        Self { source: self.source, raw: raw.get(), understood: self.understood >> 1 }
    }

    fn is_understood_list(&self) -> bool {
        self.understood & 1 == 1
    }

    pub fn is_array(&self) -> bool {
        self.is_understood_list() || self.raw.starts_with('[')
    }

    pub fn is_object(&self) -> bool {
        !self.is_understood_list() && self.raw.starts_with('{')
    }

    pub fn is_text(&self) -> bool {
        self.raw.starts_with('"')
    }

    pub fn is_null(&self) -> bool {
        self.raw == "null"
    }

    /// The levels of arrays down to the first scalar. An object or empty array is one last level.
    pub fn depth(&self) -> usize {
        let mut marks = self.raw.chars().filter(|c| !c.is_whitespace());
        let arrays = marks.clone().take_while(|&c| c == '[').count();
        arrays + usize::from(marks.nth(arrays) == Some('{'))
    }

    /// The length of a list, of its first item, and so on; and whether an object comes after the last of them.
    pub fn outline(&self) -> (Vec<usize>, bool) {
        let (mut lengths, mut node) = (Vec::new(), *self);
        while let Ok(items) = node.items() {
            lengths.push(items.len());
            let Some(first) = items.first() else { break };
            node = *first;
        }
        (lengths, node.is_object())
    }

    /// The same array, with a list of one item at each level that is said to be missing.
    pub fn unsqueezed(self, missing: &[bool]) -> Self {
        Self { understood: missing.iter().rev().fold(0, |bits, is_missing| bits << 1 | u8::from(*is_missing)), ..self }
    }

    /// R writes a scalar as a list of one item. This is that item, and otherwise the value itself.
    pub fn unboxed(&self) -> Self {
        match self.is_array().then(|| self.items()) {
            Some(Ok(items)) if items.len() == 1 && !items[0].is_array() => items[0],
            _ => *self,
        }
    }

    pub fn items(&self) -> Result<Vec<Self>> {
        if self.is_understood_list() {
            return Ok(vec![Self { understood: self.understood >> 1, ..*self }]);
        }
        let items: Vec<&RawValue> = serde_json::from_str(self.raw).map_err(|_| self.expected("a list"))?;
        Ok(items.into_iter().map(|raw| self.child(raw)).collect())
    }

    /// A list with one item for each of `length` things.
    pub fn items_for(&self, length: usize, things: &str) -> Result<Vec<Self>> {
        let items = self.items()?;
        if items.len() != length {
            return Err(self.error(format!(
                "this list has length {}, but needs {length}: one entry for each {things}",
                items.len()
            )));
        }
        Ok(items)
    }

    /// The members of an object, in the order written. No key may repeat.
    pub fn members(&self) -> Result<Vec<(String, Self)>> {
        let members = serde_json::Deserializer::from_str(self.raw)
            .deserialize_map(InOrder)
            .map_err(|_| self.expected("an object"))?;
        let mut seen = std::collections::HashSet::new();
        if let Some((key, raw)) = members.iter().find(|(key, _)| !seen.insert(key)) {
            return Err(self.child(raw).error(format!("the key {} is given twice", quoted(key))));
        }
        Ok(members.into_iter().map(|(key, raw)| (key, self.child(raw))).collect())
    }

    /// The members of an object whose keys, in any letter case, are all among `known`.
    pub fn fields(&self, known: &[&str]) -> Result<Fields<'a>> {
        let mut members: Vec<(String, Self)> = Vec::new();
        for (key, value) in self.members()? {
            let folded = key.trim().to_lowercase();
            if !known.contains(&&*folded) {
                return Err(value.error(unknown("key", &key, known.iter().copied())));
            }
            if members.iter().any(|(other, _)| *other == folded) {
                return Err(value.error(format!("the key {} is given twice", quoted(&key))));
            }
            members.push((folded, value));
        }
        Ok(Fields { object: *self, members })
    }

    /// Which of the given formats this file declares.
    pub fn format(&self, known: &[&'static str]) -> Result<&'static str> {
        let members = self.members()?;
        let Some((_, node)) = members.iter().find(|(key, _)| key.trim().eq_ignore_ascii_case("format")) else {
            return Err(self.error(format!("`format` is missing; expected \"{}\"", known.join("\" or \""))));
        };
        let name = node.text()?;
        let found = known.iter().find(|format| format.eq_ignore_ascii_case(name.trim()));
        found.copied().ok_or_else(|| {
            node.error(format!("the format is {}; expected \"{}\"", quoted(&name), known.join("\" or \"")))
        })
    }

    pub fn text(&self) -> Result<String> {
        serde_json::from_str(self.unboxed().raw).map_err(|_| self.expected("text in quotes"))
    }

    /// For what a program wrote, or what is only passed on: letter case counts, and so do quotes.
    pub fn read<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(self.raw)
            .map_err(|fault| Error::at(self.line() + fault.line().saturating_sub(1), printable(&cause(&fault))))
    }

    pub fn flag(&self) -> Result<bool> {
        serde_json::from_str(self.unboxed().raw).map_err(|_| self.expected("true or false"))
    }

    /// A scalar as written, without its quotes if it has any.
    pub fn word(&self) -> Result<String> {
        let raw = self.unboxed().raw;
        match raw.as_bytes()[0] {
            b'"' => self.text(),
            b'-' | b'0'..=b'9' => Ok(raw.to_owned()),
            _ => Err(self.expected("a number")),
        }
    }

    pub fn number(&self) -> Result<Q> {
        parse_number(&self.word()?).map_err(|cause| self.error(cause))
    }

    /// A whole number that is not negative.
    pub fn whole(&self) -> Result<usize> {
        let x = self.number()?;
        if !x.is_integer() || x < Q::default() {
            return Err(self.expected("a whole number"));
        }
        x.to_integer()
            .to_usize()
            .ok_or_else(|| self.error(format!("{} is past the limit of any size", quoted(self.raw))))
    }

    /// A state, action or observation, by index or name. An index may be written as a float, as
    /// array libraries do, unless some name is a number too.
    pub fn member(&self, names: &Names, kind: &str) -> Result<usize> {
        let has_numbers = || names.list().into_iter().flatten().any(|name| parse_number(name).is_ok());
        let word = match self.unboxed().raw.strip_suffix(".0") {
            Some(index) if !has_numbers() => index.to_owned(),
            _ => self.word()?,
        };
        names.find(word.trim(), kind).map_err(|cause| self.error(cause))
    }
}

impl<'a> Fields<'a> {
    /// A member that may be left out or null.
    pub fn get(&self, key: &str) -> Option<Node<'a>> {
        self.members.iter().find(|(name, node)| name == key && !node.is_null()).map(|(_, node)| *node)
    }

    pub fn need(&self, key: &str) -> Result<Node<'a>> {
        self.get(key).ok_or_else(|| match self.members.iter().find(|(name, _)| name == key) {
            Some((_, null)) => null.error(format!("`{key}` is null, and needs a value")),
            None => self.object.error(format!("`{key}` is missing")),
        })
    }
}

/// Keeps every member of an object, where a map would drop a repeated key in silence.
struct InOrder;

impl<'a> Visitor<'a> for InOrder {
    type Value = Vec<(String, &'a RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> std::result::Result<Self::Value, M::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
