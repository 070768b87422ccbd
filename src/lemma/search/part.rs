//! What some units of a search came to. Parts can be joined in any order.

use super::constants::Bounds;
use super::trial::Trial;
use crate::lemma::evaluate::Outcome;
use crate::lemma::instances::Instance;
use crate::lemma::tree::Item;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A count of instances, with the reason of the first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Count {
    pub instances: usize,
    pub because: Option<String>,
}

/// An assumption or a type, and the instances that do not meet it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rejection {
    pub line: usize,
    pub text: String,
    pub count: Count,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tally {
    pub tested: usize,
    /// Those of them on which some comparison does not have 0 on both sides.
    pub nontrivial: usize,
    /// Those of them that were decided for every policy.
    pub for_every_policy: usize,
    pub tied: Count,
    pub not_met: usize,
    pub rejections: Vec<Rejection>,
    pub skipped: Count,
    pub undecided: Count,
    /// The least and the largest value of each size among the tested instances.
    pub sizes: Vec<(String, [usize; 2])>,
    /// It ran to its end, or to an instance that ends the search.
    pub is_finished: bool,
    /// It has a counterexample, or an instance that is too large even at the smallest sizes.
    pub ends_search: bool,
}

impl Count {
    fn add(&mut self, later: Self) {
        *self = Self {
            instances: self.instances.saturating_add(later.instances),
            because: self.because.take().or(later.because),
        };
    }
}

impl Tally {
    pub fn count(&mut self, lemma: &Item, Trial { instance, judgement }: &Trial) {
        let (finding, mut own) = (judgement.finding(), Self::default());
        let one = |because| Count { instances: 1, because };
        match finding.outcome {
            Outcome::Violated | Outcome::Holds => {
                (own.tested, own.nontrivial, own.for_every_policy) =
                    (1, (!judgement.truth.is_trivial).into(), judgement.is_for_every_policy.into());
                own.sizes = instance.sizes(lemma).into_iter().map(|(name, size)| (name, [size; 2])).collect();
            }
            Outcome::HypothesisNotMet => {
                let rejection = |(by, why): &(_, Option<String>)| Rejection {
                    line: lemma.source.line(*by),
                    text: lemma.source.excerpt(*by),
                    count: one(why.clone()),
                };
                (own.not_met, own.rejections) = (1, judgement.rejected_by.iter().map(rejection).collect());
            }
            Outcome::Tied => own.tied = one(finding.reason),
            Outcome::Skipped => own.skipped = one(finding.reason),
            Outcome::Undecided => own.undecided = one(finding.reason),
        }
        self.add(own);
    }

    pub fn add(&mut self, later: Self) {
        let counts = [&mut self.tested, &mut self.nontrivial, &mut self.for_every_policy, &mut self.not_met];
        for (count, more) in
            counts.into_iter().zip([later.tested, later.nontrivial, later.for_every_policy, later.not_met])
        {
            *count = count.saturating_add(more);
        }
        self.tied.add(later.tied);
        self.skipped.add(later.skipped);
        self.undecided.add(later.undecided);
        for rejection in later.rejections {
            match self.rejections.binary_search_by_key(&(rejection.line, &rejection.text), |own| (own.line, &own.text))
            {
                Ok(at) => self.rejections[at].count.add(rejection.count),
                Err(at) => self.rejections.insert(at, rejection),
            }
        }
        for (name, [least, most]) in later.sizes {
            match self.sizes.iter_mut().find(|(own, _)| *own == name) {
                Some((_, own)) => *own = [own[0].min(least), own[1].max(most)],
                None => self.sizes.push((name, [least, most])),
            }
        }
    }

    pub fn instances(&self) -> usize {
        [self.tested, self.tied.instances, self.not_met, self.skipped.instances, self.undecided.instances]
            .into_iter()
            .fold(0, usize::saturating_add)
    }
}

#[derive(Clone, Default)]
pub struct Part {
    /// How many the whole search has.
    pub units: usize,
    pub tallies: BTreeMap<usize, Tally>,
    /// Each with the number of its unit: the earliest, and the earliest of those with the least slack.
    pub witness: Option<(usize, Instance)>,
    pub tightest: Option<(f64, usize, Instance)>,
    pub bounds: Bounds,
}

impl Part {
    /// Adds other units of the same search. What came after the unit that ends it is dropped, since
    /// one run would not have got there.
    pub fn join(&mut self, other: Self) {
        let tightest = self.tightest.take().into_iter().chain(other.tightest);
        self.tightest = tightest.min_by(|x, y| x.0.total_cmp(&y.0).then(x.1.cmp(&y.1)));
        self.witness = self.witness.take().into_iter().chain(other.witness).min_by_key(|(unit, _)| *unit);
        self.tallies.extend(other.tallies);
        self.bounds.join(other.bounds);
        if let Some(last) = self.last_unit() {
            self.tallies.retain(|unit, _| *unit <= last);
            self.witness.take_if(|(unit, _)| *unit > last);
            (self.tightest, self.bounds) = Default::default();
        }
    }

    /// Whether a unit has not been run, or was cut short.
    pub fn lacks(&self, unit: usize) -> bool {
        !self.tallies.get(&unit).is_some_and(|tally| tally.is_finished)
    }

    pub fn last_unit(&self) -> Option<usize> {
        self.tallies.iter().find(|(_, tally)| tally.ends_search).map(|(unit, _)| *unit)
    }
}
