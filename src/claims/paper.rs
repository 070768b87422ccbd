//! A paper is a folder: `paper.toml`, and a file for each statement.

use super::{Claim, Status, text};
use crate::base::error::{Error, Result, quoted};
use crate::lemma::notation::Notation;
use crate::model::params::interned;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::sync::Arc;

/// The file that makes a folder a paper.
pub const PAPER_FILE: &str = "paper.toml";
/// The file of what the paper's lemma files share.
pub const NOTATION_FILE: &str = "notation.lemma";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Paper {
    /// With the version that was read.
    title: String,
    /// What the book calls it.
    name: String,
}

/// The files of a paper, each with its name and text.
pub struct Folder<'a> {
    /// The first part of each id.
    pub prefix: &'a str,
    /// What messages call the folder.
    pub path: &'a str,
    pub files: Vec<(&'a str, &'a str)>,
}

pub(super) fn from_toml<T: DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|fault| {
        let before = fault.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        Error::at(1 + before.matches('\n').count(), crate::base::error::printable(fault.message()))
    })
}

/// The line on which an entry sets this key, be it a TOML file or a lemma file. It is 1 if none does.
pub(super) fn line_of(key: &str, entry: &str) -> usize {
    let sets_key = |line: &str| {
        let line = line.trim_start().trim_start_matches(text::HEADER).replace(['"', '\'', ' ', '\t'], "");
        line.strip_prefix(key).is_some_and(|rest| rest.starts_with(['=', '.']))
    };
    entry.lines().position(sets_key).map_or(1, |index| index + 1)
}

/// The name of the statement in a file of a paper, and whether it is lemma text. `None` for any other file.
pub fn entry_name(file: &str) -> Option<(&str, bool)> {
    let (stem, ending) =
        file.rsplit_once('.').filter(|_| !file.starts_with('.') && ![PAPER_FILE, NOTATION_FILE].contains(&file))?;
    let is_text = ending.eq_ignore_ascii_case("lemma");
    (is_text || ending.eq_ignore_ascii_case("toml")).then_some((stem, is_text))
}

/// What no entry may be, whoever wrote it: the key at fault, and why.
fn fault(claim: &Claim) -> Option<(&'static str, &'static str)> {
    let is_faulty = matches!(claim.status, Status::FalseAsPrinted | Status::Misprint | Status::ProofGap);
    let text_keys = [
        ("variants", !claim.variants.is_empty()),
        ("counterexample", claim.counterexample.is_some()),
        ("instances", claim.instances.is_some()),
    ];
    let text_key = text_keys.into_iter().find_map(|(key, is_set)| is_set.then_some(key));
    match claim.text {
        _ if is_faulty && claim.erratum.is_none() => Some(("status", "this status needs an `erratum`")),
        _ if claim.hidden_constant && claim.status == Status::Confirmed => {
            Some(("status", "no instance confirms a statement with a hidden constant"))
        }
        None if text_key.is_some() => {
            Some((text_key?, "`variants`, `counterexample` and `instances` are for a lemma file"))
        }
        None if claim.formula.is_empty() || claim.method.is_empty() => {
            Some(("formula", "an entry that is no lemma file needs a `formula` and a `method`"))
        }
        Some(_) if claim.counterexample.is_some() && !claim.has_counterexample() => {
            Some(("counterexample", "a `counterexample` goes with the status `false-as-printed` or with `literal`"))
        }
        _ => None,
    }
}

impl<'a> Folder<'a> {
    fn name_of(&self, file: &str) -> String {
        format!("{}/{file}", self.path)
    }

    /// Its statements. What they use must be among them or the `others`. Without those it is a paper of the
    /// catalogue, of which only the headers are read now.
    pub fn claims(&self, others: Option<&[Claim]>) -> Result<Vec<Claim>> {
        let (_, text) = self
            .files
            .iter()
            .find(|(name, _)| *name == PAPER_FILE)
            .ok_or_else(|| Error::new(format!("it has no {PAPER_FILE}")).in_file(self.path))?;
        let paper: Paper = from_toml(text).map_err(|error| error.in_file(self.name_of(PAPER_FILE)))?;
        let (mut claims, mut files) = (Vec::<Claim>::new(), Vec::new());
        let notation = self.files.iter().find(|(name, _)| *name == NOTATION_FILE);
        let notation = Arc::new(match notation {
            Some((name, text)) if others.is_some() => Notation::parse(&self.name_of(name), text)?,
            Some((_, text)) => Notation::unchecked(text),
            None => Notation::default(),
        });
        let read = |(file, text): &(&str, &'a str)| {
            let ((name, is_text), file) = (entry_name(file)?, self.name_of(file));
            let entry = match is_text {
                true if others.is_some() => text::read(&file, notation.complete(text)),
                true => text::read_header(&file, text, notation.clone()),
                false => from_toml(text).map_err(|error| error.in_file(&file)),
            };
            Some((format!("{}.{name}", self.prefix), file, *text, entry))
        };
        for (id, file, text, entry) in self.files.iter().filter_map(read) {
            let entry = entry?;
            let is_taken =
                claims.iter().chain(others.into_iter().flatten()).any(|other| other.id.eq_ignore_ascii_case(&id));
            if is_taken {
                return Err(Error::new(format!("there is another statement with the id {}", quoted(&id))).in_file(file));
            }
            if let Some((key, cause)) = fault(&entry) {
                return Err(Error::at(line_of(key, text), cause).in_file(file));
            }
            let (title, prefix) = (interned(&paper.title), interned(self.prefix));
            let claim = Claim { id, paper: title, prefix, paper_name: paper.name.clone(), ..entry };
            claims.push(if others.is_some() { claim.with_our_proof() } else { claim });
            files.push((file, text));
        }
        for (claim, (file, text)) in claims.iter().zip(files).filter(|_| others.is_some()) {
            let is_known =
                |id: &&String| claims.iter().chain(others.into_iter().flatten()).any(|other| other.id == **id);
            if let Some(id) = claim.uses.iter().find(|id| !is_known(id)) {
                let cause = format!("it uses {}, which is no statement's id", quoted(id));
                return Err(Error::at(line_of("uses", text), cause).in_file(file));
            }
        }
        claims.sort_by_cached_key(|claim| super::natural_order(&claim.id));
        Ok(claims)
    }
}
