//! Choosing statements by paper, status, proof and word.

use super::{Claim, Proof, Status};
use crate::base::error::{Error, Result, quoted, unknown};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// A word finds the letter of its name, and the letter finds the word.
const GREEK: [(&str, &str); 6] =
    [("α", "alpha"), ("β", "beta"), ("γ", "gamma"), ("δ", "delta"), ("ε", "epsilon"), ("λ", "lambda")];

impl Status {
    /// Each status, with what it means.
    pub(crate) const ALL: &[(Self, &str)] = &[
        (Self::Confirmed, "held on every instance tried, which alone is no proof"),
        (Self::FalseAsPrinted, "refuted on every reading that the paper supplies"),
        (Self::Misprint, "holds on the evident reading"),
        (Self::ProofGap, "not refuted, but its proof has a gap"),
        (Self::NotCheckable, "no computation can confirm or refute it"),
        (Self::Predicate, "a definition or assumption"),
    ];

    /// As in JSON.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Confirmed => "confirmed",
            Self::FalseAsPrinted => "false-as-printed",
            Self::Misprint => "misprint",
            Self::ProofGap => "proof-gap",
            Self::NotCheckable => "not-checkable",
            Self::Predicate => "predicate",
        }
    }
}

/// What Coq has done with a statement.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum InCoq {
    Proved,
    Refuted,
    Partial,
    None,
}

impl InCoq {
    /// Each, with what it means.
    pub const ALL: &[(Self, &str)] = &[
        (Self::Proved, "Coq proves it; of a misprint, the evident reading"),
        (Self::Refuted, "Coq proves its negation; of a misprint, that of the literal reading"),
        (Self::Partial, "Coq proves its lemma text, and the statement says more"),
        (Self::None, "neither proved nor refuted as a whole"),
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::Refuted => "refuted",
            Self::Partial => "partial",
            Self::None => "none",
        }
    }

    pub fn is_true_of(self, claim: &Claim) -> bool {
        match self {
            Self::Proved => claim.proof == Some(Proof::Proved),
            Self::Refuted => claim.proof == Some(Proof::Refuted),
            Self::Partial => claim.unproved_part.is_some(),
            Self::None => claim.proof.is_none(),
        }
    }
}

/// A statement matches if it has one of the papers, one of the statuses, one of the proofs and all of the words.
/// An empty list asks nothing.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Filter {
    pub papers: Vec<String>,
    pub statuses: Vec<Status>,
    pub proofs: Vec<InCoq>,
    pub words: Vec<String>,
}

fn folded(text: &str) -> String {
    let spaced = text.to_lowercase().split_whitespace().join(" ");
    GREEK.iter().fold(spaced, |text, (letter, name)| text.replace(letter, name))
}

fn has_word(claim: &Claim, word: &str) -> bool {
    let (word, texts) = (folded(word), [&claim.id, &claim.title, &claim.source, &claim.kind, &claim.statement]);
    texts.into_iter().chain(&claim.hypotheses).any(|text| folded(text).contains(&word))
}

fn is_named(prefix: &str, paper: &str) -> bool {
    prefix.eq_ignore_ascii_case(paper.trim())
}

impl Filter {
    pub fn is_empty(&self) -> bool {
        self.papers.is_empty() && self.statuses.is_empty() && self.proofs.is_empty() && self.words.is_empty()
    }

    pub fn matches(&self, claim: &Claim) -> bool {
        (self.papers.is_empty() || self.papers.iter().any(|paper| is_named(claim.prefix, paper)))
            && (self.statuses.is_empty() || self.statuses.contains(&claim.status))
            && (self.proofs.is_empty() || self.proofs.iter().any(|proof| proof.is_true_of(claim)))
            && self.words.iter().all(|word| has_word(claim, word))
    }

    /// Refuses a paper that is not known, an empty word, and a filter that none of these statements match.
    pub fn require_match(&self, claims: &[&Claim]) -> Result<()> {
        let known = claims.iter().copied().chain(super::headers()).map(|claim| claim.prefix).unique().collect_vec();
        if let Some(paper) = self.papers.iter().find(|paper| !known.iter().any(|prefix| is_named(prefix, paper))) {
            return Err(Error::new(unknown("paper", paper, known)));
        }
        if self.words.iter().any(|word| word.trim().is_empty()) {
            return Err(Error::new("the word to look for is empty"));
        }
        if self.is_empty() || claims.iter().any(|claim| self.matches(claim)) {
            return Ok(());
        }
        Err(Error::new(match claims {
            [claim] => format!("{} does not have {self}", claim.id),
            _ => format!("none of the {} statements has {self}", claims.len()),
        }))
    }
}

/// Such as "the paper `crane` and the status `misprint` or `proof-gap`".
impl std::fmt::Display for Filter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let choices = [
            ("paper", self.papers.iter().map(|paper| quoted(paper)).join(" or ")),
            ("status", self.statuses.iter().map(|status| quoted(status.name())).join(" or ")),
            ("proof", self.proofs.iter().map(|proof| quoted(proof.name())).join(" or ")),
        ];
        let words = self.words.iter().map(|word| ("word", quoted(word)));
        let parts = choices.into_iter().filter(|(_, values)| !values.is_empty()).chain(words);
        f.write_str(&parts.map(|(what, values)| format!("the {what} {values}")).join(" and "))
    }
}
