//! The options of a command as keywords with values, which is how Python gives them.
//!
//! A command reads each keyword into a typed field, and names it as its flag is spelled: `--policy-out <FILE>` is the
//! keyword `policy_out`, and the operand `<MODEL>` is `MODEL`. The refusals are those of the command line, as
//! `cli/tests.rs` checks.

use crate::base::error::{Error, Result};
use itertools::Itertools;
use std::ffi::OsString;
use std::fmt::Display;
use std::path::PathBuf;

/// One value of a keyword.
#[derive(Clone, Debug, PartialEq)]
pub enum Given {
    /// For an option that takes a value, false leaves it out.
    Switch(bool),
    /// A name, a path, or a number spelled exactly.
    Text(OsString),
}

/// Reading never fails: a bad value is left out, and [`Self::finish`] reports the first.
#[derive(Default)]
pub struct Keywords {
    given: Vec<(String, Vec<Given>)>,
    /// The spellings of all that were read.
    known: Vec<&'static str>,
    /// Pairs of keywords.
    conflicts: Vec<[&'static str; 2]>,
    requirements: Vec<[&'static str; 2]>,
    /// The spellings of those that are required and absent.
    missing: Vec<&'static str>,
    fault: Option<String>,
}

fn keyword_of(spelling: &str) -> String {
    let name = spelling.trim_start_matches(['-', '<', '[']).split([' ', '>', '[', ']']).next();
    name.unwrap_or_default().replace('-', "_")
}

impl Keywords {
    pub fn new(given: Vec<(String, Vec<Given>)>) -> Self {
        Self { given, ..Self::default() }
    }

    pub fn switch(&mut self, spelling: &'static str) -> bool {
        let values = self.values(spelling).into_iter().filter(|value| *value != Given::Switch(false)).collect();
        match self.single(spelling, values) {
            Some(Given::Text(text)) => {
                self.refuse(format!(
                    "unexpected value '{}' for '{spelling}' found; no more were expected",
                    text.display()
                ));
                false
            }
            value => value.is_some(),
        }
    }

    /// A switch for which false is not the same as absent.
    pub fn truth(&mut self, spelling: &'static str) -> Option<bool> {
        let values = self.values(spelling);
        match self.single(spelling, values)? {
            Given::Switch(is_true) => Some(is_true),
            Given::Text(text) => text.to_str().and_then(|text| text.parse().ok()).or_else(|| {
                self.refuse_choice(spelling, &text.to_string_lossy(), "true, false");
                None
            }),
        }
    }

    pub fn one<T, E: Display>(
        &mut self,
        spelling: &'static str,
        parse: impl Fn(&str) -> std::result::Result<T, E>,
    ) -> Option<T> {
        let values = self.many(spelling, parse);
        self.single(spelling, values)
    }

    pub fn many<T, E: Display>(
        &mut self,
        spelling: &'static str,
        parse: impl Fn(&str) -> std::result::Result<T, E>,
    ) -> Vec<T> {
        let words = self.words(spelling);
        words.iter().filter_map(|word| self.parsed(spelling, word, &parse)).collect()
    }

    /// As [`Self::many`], where a value may be several with commas between them.
    pub fn list<T, E: Display>(
        &mut self,
        spelling: &'static str,
        parse: impl Fn(&str) -> std::result::Result<T, E>,
    ) -> Vec<T> {
        let words = self.words(spelling);
        words.iter().flat_map(|word| word.split(',')).filter_map(|item| self.parsed(spelling, item, &parse)).collect()
    }

    pub fn word(&mut self, spelling: &'static str) -> Option<String> {
        let words = self.words(spelling);
        self.single(spelling, words)
    }

    pub fn words(&mut self, spelling: &'static str) -> Vec<String> {
        let words = self.texts(spelling).into_iter().map(OsString::into_string).try_collect();
        words.unwrap_or_else(|_| {
            self.refuse("invalid UTF-8 was detected in one or more arguments".to_owned());
            Vec::new()
        })
    }

    pub fn path(&mut self, spelling: &'static str) -> Option<PathBuf> {
        let paths = self.paths(spelling);
        self.single(spelling, paths)
    }

    pub fn paths(&mut self, spelling: &'static str) -> Vec<PathBuf> {
        let texts = self.texts(spelling);
        if texts.iter().any(|text| text.is_empty()) {
            self.refuse(no_value(spelling));
        }
        texts.into_iter().map(PathBuf::from).collect()
    }

    /// One of some values, by its name in any letter case.
    pub fn choice<T: Copy>(
        &mut self,
        spelling: &'static str,
        values: &[(T, &str)],
        name: fn(T) -> &'static str,
    ) -> Option<T> {
        self.refuse_switch(spelling, values, name);
        let word = self.word(spelling)?;
        self.named(spelling, &word, values, name)
    }

    /// As [`Self::choice`], for any number of them, which may have commas between them.
    pub fn choices<T: Copy>(
        &mut self,
        spelling: &'static str,
        values: &[(T, &str)],
        name: fn(T) -> &'static str,
    ) -> Vec<T> {
        self.refuse_switch(spelling, values, name);
        let words: Vec<String> = self.list(spelling, str::parse);
        words.iter().filter_map(|word| self.named(spelling, word, values, name)).collect()
    }

    fn refuse_switch<T: Copy>(&mut self, spelling: &'static str, values: &[(T, &str)], name: fn(T) -> &'static str) {
        if self.values(spelling).contains(&Given::Switch(true)) {
            self.named(spelling, "", values, name);
        }
    }

    fn named<T: Copy>(
        &mut self,
        spelling: &str,
        word: &str,
        values: &[(T, &str)],
        name: fn(T) -> &'static str,
    ) -> Option<T> {
        let found = values.iter().map(|(value, _)| *value).find(|value| name(*value).eq_ignore_ascii_case(word));
        if found.is_none() {
            self.refuse_choice(spelling, word, &values.iter().map(|(value, _)| name(*value)).join(", "));
        }
        found
    }

    /// The first keyword cannot be given with any of the others.
    pub fn conflict(&mut self, keyword: &'static str, others: &[&'static str]) {
        self.conflicts.extend(others.iter().map(|other| [keyword, *other]));
    }

    /// The first keyword needs the second.
    pub fn requires(&mut self, keyword: &'static str, other: &'static str) {
        self.requirements.push([keyword, other]);
    }

    /// One of the keywords must be given.
    pub fn require(&mut self, keywords: &[&str], spelling: &'static str) {
        if !keywords.iter().any(|keyword| self.present().contains(keyword)) {
            self.missing.push(spelling);
        }
    }

    /// Refuses a keyword that was not read, a bad value, a conflict, and whatever is missing.
    pub fn finish(self) -> Result<()> {
        let unknown = self.present().find(|keyword| self.spelling(keyword).is_none());
        let unknown = unknown.map(|keyword| format!("unexpected argument '--{}' found", keyword.replace('_', "-")));
        let fault = unknown.or_else(|| self.fault.clone()).or_else(|| self.first_conflict()).or_else(|| self.absent());
        fault.map_or(Ok(()), |fault| Err(Error::new(fault)))
    }

    fn first_conflict(&self) -> Option<String> {
        self.present().find_map(|keyword| {
            let (own, others) =
                (self.spelling(keyword)?, self.rivals(keyword).filter_map(|other| self.spelling(other)));
            match &others.collect_vec()[..] {
                [] => None,
                [other] => Some(format!("the argument '{own}' cannot be used with '{other}'")),
                others => Some(format!("the argument '{own}' cannot be used with: {}", others.join(" "))),
            }
        })
    }

    /// A keyword is not required where another rules it out.
    fn absent(&self) -> Option<String> {
        let is_unmet = |[keyword, other]: &&[&str; 2]| {
            self.present().contains(keyword) && !self.present().contains(other) && self.rivals(other).next().is_none()
        };
        let as_given = |[keyword, _]: &&[&str; 2]| self.present().position(|own| own == *keyword);
        let unmet = self.requirements.iter().filter(is_unmet).sorted_by_key(as_given);
        let unmet = unmet.filter_map(|[_, other]| self.spelling(other));
        // An optional operand is shown as a required one.
        let unmet =
            unmet.map(|own| if own.starts_with('[') { own.replace('[', "<").replace(']', ">") } else { own.into() });
        let absent = self.missing.iter().map(ToString::to_string).chain(unmet).unique().join(" ");
        (!absent.is_empty()).then(|| format!("the following required arguments were not provided: {absent}"))
    }

    /// The keywords that have a value other than false, in the order given.
    fn present(&self) -> impl Iterator<Item = &str> {
        let is_set = |values: &[Given]| values.iter().any(|value| *value != Given::Switch(false));
        self.given.iter().filter(move |(_, values)| is_set(values)).map(|(keyword, _)| &**keyword)
    }

    /// Those among them that conflict with this one.
    fn rivals(&self, keyword: &str) -> impl Iterator<Item = &str> {
        self.present().filter(move |other| {
            self.conflicts.iter().any(|pair| *pair == [keyword, other] || *pair == [other, keyword])
        })
    }

    fn spelling(&self, keyword: &str) -> Option<&'static str> {
        self.known.iter().copied().find(|spelling| keyword_of(spelling) == keyword)
    }

    fn values(&mut self, spelling: &'static str) -> Vec<Given> {
        self.known.push(spelling);
        let keyword = keyword_of(spelling);
        self.given.iter().filter(|(own, _)| *own == keyword).flat_map(|(_, values)| values.clone()).collect()
    }

    fn texts(&mut self, spelling: &'static str) -> Vec<OsString> {
        let values = self.values(spelling);
        if values.contains(&Given::Switch(true)) {
            self.refuse(no_value(spelling));
        }
        values.into_iter().filter_map(|value| if let Given::Text(text) = value { Some(text) } else { None }).collect()
    }

    fn single<T>(&mut self, spelling: &str, mut values: Vec<T>) -> Option<T> {
        if values.len() > 1 {
            self.refuse(format!("the argument '{spelling}' cannot be used multiple times"));
        }
        values.pop()
    }

    fn parsed<T, E: Display>(
        &mut self,
        spelling: &str,
        word: &str,
        parse: impl Fn(&str) -> std::result::Result<T, E>,
    ) -> Option<T> {
        parse(word).map_err(|cause| self.refuse(format!("invalid value '{word}' for '{spelling}': {cause}"))).ok()
    }

    fn refuse_choice(&mut self, spelling: &str, word: &str, names: &str) {
        let cause =
            if word.is_empty() { no_value(spelling) } else { format!("invalid value '{word}' for '{spelling}'") };
        self.refuse(format!("{cause} [possible values: {names}]"));
    }

    fn refuse(&mut self, message: String) {
        self.fault.get_or_insert(message);
    }
}

fn no_value(spelling: &str) -> String {
    format!("a value is required for '{spelling}' but none was supplied")
}
