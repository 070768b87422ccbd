//! What the search of a lemma found, in the terms of a check.

use super::report::{RATE_UNTESTED, Report, Witness};
use super::{Comparison, text};
use crate::base::Verdict;
use crate::exact::{Interval, decimal};
use crate::lemma::check::{self as search, Example, Shown};
use crate::lemma::tree::{Item, Relation};
use serde_json::Value;
use std::cmp::Ordering::{Equal, Greater, Less};
use std::sync::Arc;

const OPEN_CONSTANT: &str = "no instance can confirm its constant";

/// The account of a search, and its bounds on the constants.
#[derive(Clone)]
pub struct Searched(pub Arc<search::Report>);

impl std::fmt::Debug for Searched {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.tally.fmt(f)
    }
}

fn entries(shown: &Shown) -> Option<Vec<&Interval>> {
    match shown {
        Shown::Vector(entries) => Some(entries.iter().collect()),
        Shown::Matrix(rows) => Some(rows.iter().flatten().collect()),
        _ => None,
    }
}

/// Whether the enclosures leave no doubt of it.
fn is_proved(left: &Interval, relation: Relation, right: &Interval) -> bool {
    let (least, most) = (left.lower().cmp(right.upper()), left.upper().cmp(right.lower()));
    let mut possible = [Less, Equal, Greater].into_iter().filter(|order| (least..=most).contains(order));
    possible.all(|order| relation.admits(order))
}

/// The comparison that decides an instance, as one that the statement claims. `None` if it is not one of numbers.
fn claimed(example: &Example, is_violated: bool) -> Option<Comparison> {
    let ([(first, left), (second, right)], written) = example.comparison.as_ref()?;
    let (left, right, entry) = match (left, right) {
        (Shown::Number(left), Shown::Number(right)) => (left, right, ""),
        _ => {
            let mut pairs = entries(left)?.into_iter().zip(entries(right)?);
            let (left, right) = pairs.find(|(left, right)| is_proved(left, Relation::Unequal, right))?;
            (left, right, ", in the first entry that differs")
        }
    };
    // Under `not`, or in a hypothesis, what is claimed is the opposite of what is written.
    let is_opposite = is_proved(left, if is_violated { *written } else { written.negated() }, right);
    let ((first, left), relation, (second, right)) = match if is_opposite { written.negated() } else { *written } {
        Relation::AtLeast => ((second, right), Relation::AtMost, (first, left)),
        Relation::Greater => ((second, right), Relation::Less, (first, left)),
        relation => ((first, left), relation, (second, right)),
    };
    let place = Some(example.place()).filter(|at| !at.is_empty()).map(|at| format!(", at {at}")).unwrap_or_default();
    let at = format!("`{first}` against `{second}`{place}{entry}");
    Some(Comparison { at, left: left.clone(), relation, right: right.clone() })
}

fn counterexample(lemma: &Item, example: &Example) -> Witness {
    let at = "whether the statement is false, as 1 or 0".to_owned();
    let indicator = || Comparison { at, left: 1.into(), relation: Relation::Equal, right: 0.into() };
    Witness {
        sides: claimed(example, true).unwrap_or_else(indicator),
        instance: text::write_instance(lemma, &example.instance),
    }
}

impl Report {
    /// A report on the same statement, of the instances of a search alone.
    pub(super) fn of_search(&self, found: &search::Report) -> Self {
        let (tally, lemma) = (&found.tally, &found.lemma);
        let lacks_only_rate = found.verdict == Verdict::Holds && self.is_of_rate();
        let bounded = found.constants.iter().filter(|constant| constant.witness.is_some());
        let bounds = bounded.map(|own| format!("; every valid {} ≥ {}", own.name, decimal::below(&own.at_least, 6)));
        let open = match found.constants.is_empty() {
            true => RATE_UNTESTED.to_owned(),
            false => OPEN_CONSTANT.to_owned() + &bounds.collect::<String>(),
        };
        let tied = (found.verdict == Verdict::Holds && tally.tied.instances > 0)
            .then(|| "instances whose sides could not be told apart count neither for nor against".to_owned());
        let witness = found.witness.as_ref().map(|example| counterexample(lemma, example));
        let tightest = found.tightest.as_ref().and_then(|example| {
            let instance = if self.is_large { Value::Null } else { text::write_instance(lemma, &example.instance) };
            Some(Witness { sides: claimed(example, false).filter(|sides| sides.ratio().is_some())?, instance })
        });
        Self {
            checked_as: self.checked_as,
            variant: self.variant,
            verdict: if lacks_only_rate { Verdict::Undecided } else { found.verdict },
            lacks_only_rate,
            tested: tally.tested,
            nontrivial: Some(tally.nontrivial),
            instances: tally.instances(),
            tied: tally.tied.instances,
            detail: lacks_only_rate.then_some(open).or_else(|| found.reason()).or(tied),
            is_refuted_exactly: witness.is_some(),
            witness,
            tightest,
            ..Self::blank(self.claim)
        }
    }
}
