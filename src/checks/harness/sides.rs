//! The comparisons that a check makes on one instance.

use crate::base::budget::{Budget, Undecided};
use crate::exact::{Interval, Q};
use crate::lemma::tree::Relation;
use crate::solve::analysis::Analysis;
use num_traits::{Signed, Zero};

/// Why a check says nothing about an instance.
#[derive(Clone, Debug)]
pub enum Stop {
    HypothesisNotMet(String),
    Undecided(Undecided),
}

impl From<Undecided> for Stop {
    fn from(why: Undecided) -> Self {
        Self::Undecided(why)
    }
}

impl Stop {
    pub(super) fn not_about_a_model() -> Self {
        Self::HypothesisNotMet("it is not a statement about a given model".to_owned())
    }
}

pub type Checked<T = ()> = Result<T, Stop>;

/// Stops unless a hypothesis holds; `otherwise` says what is the case instead.
pub fn require(holds: bool, otherwise: impl Into<String>) -> Checked {
    if holds { Ok(()) } else { Err(Stop::HypothesisNotMet(otherwise.into())) }
}

/// The two sides of a statement at one place.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// What the sides are, and where.
    pub at: String,
    pub left: Interval,
    /// Never `>=` or `>`: the side that is claimed to be smaller is on the left.
    pub relation: Relation,
    pub right: Interval,
}

impl Comparison {
    /// Left over right, for an inequality whose right side is positive.
    pub fn ratio(&self) -> Option<Interval> {
        (matches!(self.relation, Relation::Less | Relation::AtMost) && self.right.lower().is_positive())
            .then(|| self.left.clone() / &self.right)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Sides {
    pub(super) comparisons: usize,
    /// Some comparison was between things other than 0.
    pub(super) is_nontrivial: bool,
    pub(super) violation: Option<Comparison>,
    /// A comparison whose enclosures overlap.
    pub(super) overlap: Option<Comparison>,
    pub(super) tightest: Option<(Q, Comparison)>,
    pub(super) note: Option<String>,
    pub(super) confidence: Option<String>,
    /// For what an adapter draws around a given model.
    pub seed: u64,
    /// The time of this check, where several share that of an analysis.
    pub(super) turn: Option<Budget>,
}

impl Sides {
    /// For what an adapter computes that no other check can use.
    pub fn budget(&self, analysis: &Analysis) -> Budget {
        self.turn.unwrap_or(analysis.budget)
    }

    fn count(&mut self, sides: [&Interval; 2]) {
        self.comparisons += 1;
        self.is_nontrivial |= !sides.iter().all(|side| side.exact().is_some_and(Zero::is_zero));
    }

    /// The statement says `left <= right`. Overlapping enclosures leave it undecided.
    pub fn at_most(&mut self, left: impl Into<Interval>, right: impl Into<Interval>, at: impl FnOnce() -> String) {
        let (left, right) = (left.into(), right.into());
        self.count([&left, &right]);
        let (holds, fails) = (left.upper() <= right.lower(), left.lower() > right.upper());
        let ratio = right.upper().is_positive().then(|| left.lower() / right.upper());
        let comparison = || Comparison { at: at(), left, relation: Relation::AtMost, right };
        match ratio {
            _ if fails => drop(self.violation.get_or_insert_with(comparison)),
            _ if !holds => drop(self.overlap.get_or_insert_with(comparison)),
            Some(ratio) if self.tightest.as_ref().is_none_or(|(tightest, _)| ratio > *tightest) => {
                self.tightest = Some((ratio, comparison()))
            }
            _ => {}
        }
    }

    /// The statement says `left = right`. Only exact numbers can confirm that.
    pub fn equal(&mut self, left: impl Into<Interval>, right: impl Into<Interval>, at: impl FnOnce() -> String) {
        let (left, right) = (left.into(), right.into());
        self.count([&left, &right]);
        if left.exact().is_none() || left != right {
            let apart = left.lower() > right.upper() || right.lower() > left.upper();
            let slot = if apart { &mut self.violation } else { &mut self.overlap };
            slot.get_or_insert_with(|| Comparison { at: at(), left, relation: Relation::Equal, right });
        }
    }

    /// The statement says that two things are the same, which is tested as a distance of 0 between them.
    /// `is_nontrivial` says that there was something to compare: at the least, they are not both 0.
    pub fn same(&mut self, distance: impl Into<Interval>, is_nontrivial: bool, at: impl FnOnce() -> String) {
        self.equal(distance, 0, at);
        self.is_nontrivial |= is_nontrivial;
    }

    /// Says how the statement was read or reduced on this instance.
    pub fn note(&mut self, note: impl Into<String>) {
        self.note = Some(note.into());
    }

    /// Keeps the note that there is, and says this after it.
    pub fn add_note(&mut self, note: &str) {
        self.note = Some(self.note.take().map_or_else(|| note.to_owned(), |first| format!("{first}; {note}")));
    }

    /// Marks a side as a confidence interval from a simulation, not a proved enclosure.
    pub fn statistical(&mut self, confidence: impl Into<String>) {
        self.confidence = Some(confidence.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::q;

    #[test]
    fn overlapping_enclosures_decide_nothing() {
        let (wide, mut sides) = (Interval::new(q(1, 1), q(3, 1)), Sides::default());
        sides.at_most(&wide, 2, String::new);
        sides.equal(&wide, &wide, String::new);
        assert!(sides.overlap.is_some() && sides.violation.is_none() && sides.tightest.is_none());
        sides.at_most(&wide, 3, String::new);
        assert!(sides.violation.is_none());
        sides.at_most(&wide, q(1, 2), String::new);
        assert!(sides.violation.is_some());
    }

    #[test]
    fn enclosures_that_touch_are_neither_apart_nor_equal() {
        let between = |lower, upper| Interval::new(q(lower, 1), q(upper, 1));
        let outcome = |relation, left, right| {
            let mut sides = Sides::default();
            match relation {
                Relation::AtMost => sides.at_most(left, right, String::new),
                _ => sides.equal(left, right, String::new),
            }
            assert_eq!(sides.comparisons, 1);
            if sides.violation.is_some() {
                "fails"
            } else if sides.overlap.is_some() {
                "unknown"
            } else {
                "holds"
            }
        };
        for (left, right, expected) in [
            ([2, 2], [2, 2], ["holds", "holds"]),
            ([1, 2], [2, 3], ["holds", "unknown"]),
            ([2, 3], [1, 2], ["unknown", "unknown"]),
            ([1, 1], [2, 3], ["holds", "fails"]),
            ([3, 4], [2, 2], ["fails", "fails"]),
        ] {
            let found = [Relation::AtMost, Relation::Equal]
                .map(|relation| outcome(relation, between(left[0], left[1]), between(right[0], right[1])));
            assert_eq!(found, expected, "{left:?} and {right:?}");
        }
    }

    #[test]
    fn one_side_other_than_zero_makes_an_instance_nontrivial() {
        let (mut bounds, mut identities) = (Sides::default(), Sides::default());
        for (both, expected) in [(0, false), (2, true), (0, true)] {
            bounds.at_most(0, both, String::new);
            identities.equal(both, both, String::new);
            assert_eq!([bounds.is_nontrivial, identities.is_nontrivial], [expected; 2]);
        }
    }

    #[test]
    fn a_distance_of_zero_is_nontrivial_if_the_things_compared_are() {
        for (distance, is_nontrivial, expected) in [(0, false, false), (0, true, true), (1, false, true)] {
            let mut sides = Sides::default();
            sides.same(distance, is_nontrivial, String::new);
            assert_eq!((sides.is_nontrivial, sides.violation.is_some()), (expected, distance > 0));
        }
    }

    #[test]
    fn the_first_of_the_largest_ratios_is_the_tightest() {
        let mut sides = Sides::default();
        for (left, right) in [(0, 0), (5, 9), (3, 4), (6, 8), (1, 2)] {
            sides.at_most(left, right, || format!("{left} of {right}"));
        }
        let (ratio, tightest) = sides.tightest.unwrap();
        assert_eq!((&*tightest.at, tightest.ratio()), ("3 of 4", Some(ratio.into())));
        assert_eq!(Comparison { relation: Relation::Equal, ..tightest.clone() }.ratio(), None);
        assert_eq!(Comparison { right: 0.into(), ..tightest }.ratio(), None);
    }
}
