//! What a proof about one instance needs: a small instance, and how it is decided.

use super::{Check, judge};
use crate::base::budget::Budget;
use crate::base::seeded;
use crate::lemma::evaluate::Comparison;
use crate::lemma::instances::{self, Drawing, Instance, Place, Space, Style};
use crate::lemma::numbers::Meter;
use crate::lemma::search::{Constants, Policies, Size, Subject};
use itertools::Itertools;
use rand::RngExt;
use std::ops::RangeInclusive;

/// The sizes to try, in turn. Those of 1 come late, since they make much trivial.
const SIZES: [RangeInclusive<usize>; 4] = [2..=2, 2..=3, 1..=3, 1..=5];
/// The draws at each of those, and how many tested instances are enough to choose from.
const DRAWS: usize = 300;
const ENOUGH: usize = 12;
const MOST_WORK_ON_ONE: u64 = 2_000_000;

impl Check<'_> {
    /// One that meets the hypotheses and is decided, if possible with sides other than 0. It is the same on every run.
    pub fn small_instance(&self, budget: Budget) -> Option<Instance> {
        let (mut rng, mut found) = (seeded(0), Vec::new());
        for range in SIZES {
            for style in [Style::Random, Style::Structured].into_iter().cycle().take(DRAWS) {
                let meter = &Meter::new(MOST_WORK_ON_ONE, budget);
                let built =
                    self.build(meter, &mut |place: &Place, space: &Space, earlier: &Instance, meter: &Meter| {
                        let is_own = |size: &&Size| size.given == place.0 && size.is_free;
                        let own = self.outline.sizes.iter().filter(is_own);
                        let sizes = own.map(|_| rng.random_range(range.clone())).collect_vec();
                        let drawing = &mut Drawing { style, sizes: &sizes, ..Drawing::default() };
                        Ok(instances::draw(space, earlier, drawing, &mut rng, meter)?.ok_or_else(String::new))
                    });
                let trial =
                    built.ok().map(|instance| self.judge(instance, &Constants::Least, Policies::AsGiven, meter));
                found.extend(trial.filter(|trial| trial.judgement.is_tested()).map(|trial| (trial, meter.work())));
                if found.iter().filter(|(trial, _)| !trial.judgement.is_trivial).count() >= ENOUGH {
                    break;
                }
            }
            if found.iter().any(|(trial, _)| !trial.judgement.is_trivial) {
                break;
            }
        }
        // Of those that put most of the claim to the test, the one of middling work.
        let best = found
            .into_iter()
            .min_set_by_key(|(trial, _)| (trial.judgement.is_trivial, trial.judgement.unreached.len()));
        let middle = best.len() / 2;
        best.into_iter().sorted_by_key(|(_, work)| *work).nth(middle).map(|(trial, _)| trial.instance)
    }

    /// The comparison that decides an instance.
    pub fn deciding(&self, instance: &Instance, meter: &Meter) -> Option<Box<Comparison>> {
        let mut evaluator = judge::evaluator(self.lemma, instance, &Constants::Least, meter);
        judge::decide(&mut evaluator, &self.lemma.clauses, None).ok()?.truth.comparison
    }
}
