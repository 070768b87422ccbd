//! The statements of the papers, and what is known about each.

pub(crate) mod filter;
pub(crate) mod paper;
pub(crate) mod proof;
mod text;

pub use proof::Proof;

use crate::base::error::{Error, Result, unknown};
use crate::model::params::interned;
use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::LazyLock;

static ENTRIES: Dir = include_dir!("$CARGO_MANIFEST_DIR/theorems");

/// What is known about a statement.
///
/// One rule tells a misprint from a falsehood. A fault is a *misprint* if the paper's own text (the
/// proof, a neighbouring display, or a later use) supplies one evident reading, on which the statement
/// holds with nothing added. It is *false as printed* if a counterexample survives every reading that
/// the text supplies, so that the repair needs a hypothesis, a term or a constant that the paper lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// It held on every instance tried. That is not a proof.
    Confirmed,
    /// A stored counterexample refutes it on every reading that the paper supplies.
    FalseAsPrinted,
    /// It has a slip, and holds on the one evident reading that the paper supplies.
    Misprint,
    /// Its proof has a gap, and the statement is not refuted.
    ProofGap,
    /// No computation can confirm or refute it; the entry says why.
    NotCheckable,
    /// A definition or assumption, which a model may or may not satisfy.
    Predicate,
}

impl Status {
    /// The status in words.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Confirmed => "confirmed on instances",
            Self::FalseAsPrinted => "false as printed",
            Self::Misprint => "misprint",
            Self::ProofGap => "gap in the proof, not refuted",
            Self::NotCheckable => "not checkable",
            Self::Predicate => "definition or assumption",
        }
    }
}

/// One statement, as printed or as repaired.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Claim {
    /// Such as `porl2.lemma-17b`; one derived from it has a suffix, such as `.corrected`.
    #[serde(skip_deserializing)]
    pub id: String,
    /// What is known about it.
    pub status: Status,
    /// What Coq accepts, if that is the whole statement or its negation.
    pub proof: Option<Proof>,
    /// What it says beyond its text, if Coq has proved that text alone.
    pub unproved_part: Option<String>,
    /// Its subject, in a few words.
    pub title: String,
    /// The title and version of the paper.
    #[serde(skip_deserializing)]
    pub paper: &'static str,
    /// Where it stands in the paper, such as `Lemma 17`.
    pub source: String,
    /// What sort of statement it is, such as `identity`.
    pub kind: String,
    /// It is derived here, and not taken from the paper.
    #[serde(default)]
    pub derived: bool,
    /// What it assumes.
    #[serde(default)]
    pub hypotheses: Vec<String>,
    /// What it says, in plain text.
    pub statement: String,
    /// Its formula, in TeX.
    #[serde(default)]
    pub formula: String,
    /// The statements that it or its proof rests on.
    #[serde(default)]
    pub uses: Vec<String>,
    /// How it is checked, or why it cannot be.
    #[serde(default)]
    pub method: String,
    /// What is wrong with it as printed, if anything is.
    pub erratum: Option<String>,
    /// The best reply to the erratum that we can give on the authors' behalf, and what remains after it.
    pub reply: Option<String>,
    /// Whether any theorem of the paper changes because of the erratum.
    pub consequence: Option<String>,
    /// The whole fault may come from extracting the text from its PDF, and so may not be the paper's.
    #[serde(default)]
    pub extraction: bool,
    /// Its check takes a misprint literally, so that a stored witness violates it although it is not false.
    #[serde(default)]
    pub literal: bool,
    /// It has an O(·) or an unnamed constant, so that no instance can confirm it. Asked to check it,
    /// pomcheck checks its `.explicit` form, if it has one.
    #[serde(default)]
    pub hidden_constant: bool,
    /// The flag of `check`, such as `alpha`, whose value its check compares with the model's.
    #[serde(skip_serializing)]
    pub(crate) constant: Option<String>,
    /// The lemma file that states it, from which its check and its formula come. `None` if it is not stated in one.
    #[serde(skip_deserializing)]
    pub lemma: Option<String>,
    /// What the book calls the paper.
    #[serde(skip_deserializing)]
    pub(crate) paper_name: String,
    /// The name of its paper's folder, with which its id begins.
    #[serde(skip)]
    pub(crate) prefix: &'static str,
    /// What messages call its lemma file.
    #[serde(skip)]
    pub(crate) file: String,
    /// What each false variant in that file says.
    #[serde(default, skip_serializing)]
    pub(crate) variants: BTreeMap<String, String>,
    /// An instance, as in a `witness/1` file, that violates the statement in that file.
    #[serde(skip_serializing)]
    pub(crate) counterexample: Option<String>,
    /// How many instances of that file a plain run tries.
    #[serde(skip_serializing)]
    pub(crate) instances: Option<usize>,
    #[serde(skip)]
    pub(crate) text: Option<text::Deferred>,
    /// It is not of a user's paper.
    #[serde(skip)]
    pub(crate) is_built_in: bool,
}

/// The folders of the catalogue.
fn papers() -> impl Iterator<Item = paper::Folder<'static>> {
    let name = |path: &'static std::path::Path| path.file_name()?.to_str();
    ENTRIES.dirs().filter(|folder| folder.contains(folder.path().join(paper::PAPER_FILE))).map(move |folder| {
        let files = folder.files().filter_map(|file| name(file.path()).zip(file.contents_utf8())).collect();
        let prefix = name(folder.path()).expect("its name is text");
        paper::Folder { prefix, path: interned(&format!("theorems/{prefix}")), files }
    })
}

static HEADERS: LazyLock<Vec<Claim>> = LazyLock::new(|| {
    let read = |folder: paper::Folder| folder.claims(None).unwrap_or_else(|fault| malformed(&fault));
    papers().flat_map(read).map(|claim| Claim { is_built_in: true, ..claim }).collect()
});

/// The tests read every entry of the catalogue, so a user never meets this.
fn malformed(fault: &Error) -> ! {
    panic!("an entry is malformed: {fault}")
}

/// A key that puts `lemma-2` before `lemma-10`.
fn natural_order(id: &str) -> (String, usize, String) {
    let (head, tail) = id.split_at(id.rfind('-').map_or(id.len(), |dash| dash + 1));
    let (digits, rest) = tail.split_at(tail.find(|c: char| !c.is_ascii_digit()).unwrap_or(tail.len()));
    (head.to_owned(), digits.parse().unwrap_or(usize::MAX), rest.to_owned())
}

/// Every statement, in order of id.
pub fn all() -> &'static [Claim] {
    static CLAIMS: LazyLock<Vec<Claim>> = LazyLock::new(|| headers().iter().map(Claim::in_full).collect());
    &CLAIMS
}

/// The statement with this id, in any letter case.
///
/// # Errors
/// If there is none; the message names the nearest.
pub fn find(id: &str) -> Result<&'static Claim> {
    place(id).map(|place| &all()[place])
}

/// As [`all`], without the fields that [`Claim::in_full`] takes from a lemma file's text. A text is compiled
/// when it is first read, since compiling all takes longer than most commands do.
pub(crate) fn headers() -> &'static [Claim] {
    &HEADERS
}

/// As [`find`], among the [`headers`].
pub(crate) fn header(id: &str) -> Result<&'static Claim> {
    place(id).map(|place| &headers()[place])
}

/// The place of a statement among all.
pub(crate) fn place(id: &str) -> Result<usize> {
    let ids = headers().iter().map(|claim| &*claim.id);
    let found = ids.clone().position(|own| own.eq_ignore_ascii_case(id));
    found.ok_or_else(|| Error::new(unknown("claim", id, ids) + " (`pomcheck claims` lists them)"))
}

/// The ids of the statements whose checks read this constant.
pub(crate) fn readers_of(constant: &str) -> Vec<&'static str> {
    headers().iter().filter(|claim| claim.constant.as_deref() == Some(constant)).map(|claim| &*claim.id).collect()
}

impl Claim {
    /// A stored witness violates its check.
    pub(crate) fn has_counterexample(&self) -> bool {
        self.status == Status::FalseAsPrinted || self.literal
    }

    /// It is a definition or assumption, misprinted or not, which a given model may fail.
    pub(crate) fn is_condition(&self) -> bool {
        self.status == Status::Predicate || self.kind == "assumption"
    }

    /// It gives a rate, of which a check can test no more than some step of the proof.
    pub(crate) fn is_asymptotic(&self) -> bool {
        self.kind.starts_with("asymptotic")
    }

    /// Its status in words, with a warning if the fault may not be the paper's.
    pub(crate) fn standing(&self) -> String {
        let warning = if self.extraction { ", perhaps from text extraction" } else { "" };
        format!("{}{warning}", self.status_in_words())
    }

    /// The statement with a hidden constant of which this is the explicit form.
    pub(crate) fn explicit_form_of(&self) -> Option<&'static Self> {
        header(self.id.strip_suffix(".explicit")?).ok().filter(|printed| printed.hidden_constant)
    }

    /// Whether its id goes on from the name of this paper, or the id of this statement.
    pub(crate) fn is_of(&self, start: &str) -> bool {
        self.id.strip_prefix(start).is_some_and(|rest| rest.starts_with('.'))
    }

    /// Every statement that this one rests on, directly or not.
    pub fn rests_on(&self) -> Vec<&'static Self> {
        self.rests_on_among(all())
    }

    /// Every statement that rests on this one, directly or not.
    pub fn supports(&self) -> Vec<&'static Self> {
        self.supports_among(all())
    }

    /// The repaired or explicit forms of this statement.
    pub fn repairs(&self) -> Vec<&'static Self> {
        self.repairs_among(all())
    }

    pub(crate) fn rests_on_among<'a>(&self, known: &'a [Self]) -> Vec<&'a Self> {
        let mut ids: Vec<&str> = self.uses.iter().map(String::as_str).collect();
        let mut done = 0;
        while let Some(id) = ids.get(done) {
            let further = known.iter().find(|claim| claim.id == *id).map_or(&[][..], |claim| &claim.uses);
            ids.extend(further.iter().map(String::as_str).filter(|id| !ids.contains(id)).collect::<Vec<_>>());
            done += 1;
        }
        known.iter().filter(|claim| ids.contains(&&*claim.id)).collect()
    }

    pub(crate) fn supports_among<'a>(&self, known: &'a [Self]) -> Vec<&'a Self> {
        known.iter().filter(|other| other.rests_on_among(known).iter().any(|used| used.id == self.id)).collect()
    }

    pub(crate) fn repairs_among<'a>(&self, known: &'a [Self]) -> Vec<&'a Self> {
        known.iter().filter(|other| other.is_of(&self.id)).collect()
    }

    /// The texts of its stored `witness/1` files, for the statement and for its false variants.
    pub(crate) fn witnesses(&self) -> impl Iterator<Item = &'static str> {
        let folder = ENTRIES.get_dir(format!("witnesses/{}", self.id)).filter(|_| self.is_built_in);
        folder.into_iter().flat_map(Dir::files).filter_map(include_dir::File::contents_utf8)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_use_only_entries_and_never_themselves() {
        for claim in all() {
            assert!(claim.uses.iter().all(|id| find(id).is_ok()), "{} uses an unknown id", claim.id);
            assert!(claim.rests_on().iter().all(|used| used.id != claim.id), "{} rests on itself", claim.id);
        }
    }

    #[test]
    fn each_paper_passes_what_is_asked_of_a_users() {
        for folder in papers() {
            let others: Vec<_> = headers().iter().filter(|claim| !claim.is_of(folder.prefix)).cloned().collect();
            assert!(!folder.claims(Some(&others)).unwrap().is_empty());
        }
    }

    #[test]
    fn the_public_entries_have_what_comes_from_their_text() {
        assert_none(|claim| {
            claim.formula.is_empty() || claim.method.is_empty() || claim.lemma.is_some() != claim.text.is_some()
        });
    }

    #[test]
    fn a_repair_is_marked_as_derived() {
        for claim in all() {
            assert!(claim.repairs().iter().all(|repair| repair.derived), "a repair of {} is not marked", claim.id);
        }
    }

    #[track_caller]
    fn assert_none(is_wrong: impl Fn(&Claim) -> bool) {
        let ids: Vec<_> = all().iter().filter(|claim| is_wrong(claim)).map(|claim| &claim.id).collect();
        assert!(ids.is_empty(), "{ids:?}");
    }

    #[test]
    fn an_erratum_comes_with_a_reply_and_a_consequence() {
        let is_given = |text: &Option<String>| text.as_ref().is_some_and(|text| !text.trim().is_empty());
        assert_none(|claim| [&claim.reply, &claim.consequence].map(is_given) != [claim.erratum.is_some(); 2]);
    }

    #[test]
    fn what_text_extraction_may_explain_is_not_held_against_the_paper() {
        assert_none(|claim| claim.extraction && (claim.status != Status::Misprint || claim.derived));
    }

    #[test]
    fn only_a_misprint_is_read_literally_and_its_evident_reading_has_an_entry() {
        assert_none(|claim| claim.literal && (claim.status != Status::Misprint || claim.repairs().is_empty()));
    }

    #[test]
    fn a_hidden_constant_is_never_confirmed() {
        let has_order = |claim: &Claim| {
            let mut places = claim.statement.match_indices("O(").map(|(at, _)| &claim.statement[..at]);
            claim.is_asymptotic() || places.any(|before| before.ends_with(' '))
        };
        assert_none(|claim| has_order(claim) && claim.status == Status::Confirmed);
    }
}
