//! What Coq has done with a statement. `proofs/run` holds each header to it.

use super::{Claim, Status};
use serde::{Deserialize, Serialize};

/// What Coq accepts of the statement that is generated from an entry's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Proof {
    /// A proof of it, for all sizes. Of a misprint, the text is the evident reading.
    Proved,
    /// A proof of its negation. Of a misprint, the text is the literal reading.
    Refuted,
}

impl Claim {
    /// What Coq has done with it, in words.
    pub(crate) fn in_coq(&self) -> Option<&'static str> {
        match (self.proof, self.status == Status::Misprint) {
            (Some(Proof::Proved), false) => Some("proved in Coq"),
            (Some(Proof::Proved), true) => Some("proved in Coq as read"),
            (Some(Proof::Refuted), false) => Some("refuted in Coq"),
            (Some(Proof::Refuted), true) => Some("refuted in Coq if read literally"),
            (None, _) => self.unproved_part.as_ref().map(|_| "proved in part"),
        }
    }

    /// Its status with that, briefly enough for a column.
    pub(crate) fn status_in_words(&self) -> String {
        let proof = match (self.status, self.proof, self.in_coq()) {
            (status, _, None) => return status.describe().to_owned(),
            (Status::Confirmed, _, Some(words)) => return words.to_owned(),
            (_, None, Some(words)) => words,
            (_, Some(Proof::Proved), _) => "proved as read",
            (Status::Misprint, ..) => "literal text refuted",
            _ => "refuted",
        };
        format!("{}; {proof}", self.status.describe())
    }

    /// A user's entry has a proof only if it is an unchanged copy of ours.
    pub(super) fn with_our_proof(self) -> Self {
        let is_copied = |ours: &&Self| {
            ours.text.as_ref().zip(self.text.as_ref()).is_some_and(|(ours, own)| ours.source == own.source)
        };
        let ours = super::header(&self.id).ok().filter(is_copied);
        Self {
            proof: ours.and_then(|ours| ours.proof),
            unproved_part: ours.and_then(|ours| ours.unproved_part.clone()),
            ..self
        }
    }
}

/// The statement and those under it, but for definitions: those that are proved, and those that are taken on trust.
pub(crate) fn proved_and_trusted(id: &str) -> (Vec<&'static Claim>, Vec<&'static Claim>) {
    let all =
        super::header(id).into_iter().flat_map(|claim| [vec![claim], claim.rests_on_among(super::headers())].concat());
    all.filter(|claim| claim.status != Status::Predicate).partition(|claim| claim.proof == Some(Proof::Proved))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::claims::headers;

    #[test]
    fn only_a_whole_true_text_is_proved_and_only_a_false_one_refuted() {
        for claim in headers().iter().filter(|claim| claim.in_coq().is_some()) {
            assert!(claim.text.is_some() && !claim.is_asymptotic(), "{}", claim.id);
            assert_eq!(claim.proof == Some(Proof::Refuted), claim.has_counterexample(), "{}", claim.id);
            assert!(claim.proof.is_none() || claim.unproved_part.is_none(), "{}", claim.id);
        }
    }

    #[test]
    fn a_bound_is_among_what_it_takes_on_trust() {
        let (proved, trusted) = proved_and_trusted("crane.theorem-2.explicit");
        let has = |claims: &[&Claim], id: &str| claims.iter().any(|claim| claim.id == id);
        assert!(has(&proved, "crane.lemma-14") && !has(&trusted, "crane.lemma-14"));
        assert!(has(&trusted, "crane.theorem-2.explicit") && has(&trusted, "crane.lemma-17.explicit"));
        assert!(!has(&trusted, "crane.assumption-1"));
    }
}
