//! Making an instance small while it still shows what it did: fewer states and steps, and short fractions.

use super::explorer::Explorer;
use super::population::Member;
use super::sizes::{Sizes, USUAL};
use super::values::Change;
use super::{Constants, Effort, Policies, Subject, Trial};
use crate::base::Rng;
use crate::base::budget::Budget;
use crate::lemma::instances::{self, Draft, Growth, Instance, Place, Resizing};
use crate::lemma::numbers::{Found, MOST_WORK, Meter};
use itertools::Itertools;
use rand::RngExt;

/// Candidates, and steps of work on them. They are counted, not timed, so that the result is the same on every machine.
const MOST_TRIES: usize = 6_000;
const MOST_SHRINKING: u64 = 150_000_000;
/// Indices that are tried for the one that a size loses.
const MOST_INDICES: usize = 8;
/// When a size is made less and nothing at hand still violates: the instances of a search at that size.
const SEARCHED_AGAIN: usize = 120;

pub struct Shrinker<'a> {
    subject: &'a dyn Subject,
    /// The instance must violate the statement with these.
    constants: Constants,
    rng: Rng,
    budget: Budget,
    best: Trial,
    complexity: (usize, usize),
    tries: usize,
    work: u64,
    /// Steps of work on one candidate. A smaller instance can be far dearer, as where γ loses its closed form.
    limit: u64,
}

impl<'a> Shrinker<'a> {
    /// The simplest instance found that is violated as this one is.
    pub fn shrink(subject: &'a dyn Subject, found: Trial, constants: Constants, seed: u64, budget: Budget) -> Trial {
        let (rng, complexity) = (super::stream(seed, u64::MAX), (usize::MAX, 0));
        let mut shrinker =
            Self { subject, constants, rng, budget, best: found, complexity, tries: 0, work: 0, limit: MOST_WORK };
        // This subject may be free to change what that of the search was not.
        if shrinker.offer(Ok(Change::default())) {
            if !subject.outline().has_given_model {
                shrinker.limit = (8 * shrinker.work).clamp(MOST_WORK / 10, MOST_WORK - 1);
            }
            shrinker.run();
        }
        shrinker.best
    }

    fn run(&mut self) {
        let sizes = Sizes::of(self.subject, &self.budget);
        while self.cut(&sizes) || self.search_smaller(&sizes) {}
        self.tries = 0;
        loop {
            let has_shrunk = [self.simplify_everywhere(), self.simplify_each(), self.cut(&sizes)];
            if !has_shrunk.contains(&true) {
                break;
            }
        }
    }

    fn meter(&self) -> Meter {
        Meter::of_search(self.limit, self.budget)
    }

    fn is_spent(&self) -> bool {
        self.tries >= MOST_TRIES || self.work >= MOST_SHRINKING || self.budget.is_spent()
    }

    /// Keeps the changed instance if it is simpler, and still violated.
    fn offer(&mut self, change: Found<Change>) -> bool {
        let (meter, is_spent) = (self.meter(), self.is_spent());
        let Some(change) = change.ok().filter(|_| !is_spent) else { return false };
        let built = change.apply(self.subject, &self.best.instance, true, &mut self.rng, &meter).ok();
        let simpler =
            built.map(|found| (instances::complexity(&found, &meter), found)).filter(|(own, _)| *own < self.complexity);
        let judged =
            simpler.map(|(own, found)| (own, self.subject.judge(found, &self.constants, Policies::AsGiven, &meter)));
        (self.tries, self.work) = (self.tries + usize::from(judged.is_some()), self.work + meter.work() + 500);
        let Some((complexity, trial)) = judged.filter(|(_, trial)| trial.judgement.is_violated()) else { return false };
        (self.best, self.complexity) = (trial, complexity);
        true
    }

    /// Lowers one size, or all that equal it.
    fn cut(&mut self, sizes: &Sizes) -> bool {
        let own = self.subject.outline().sizes_of(&self.best.instance);
        for (&place, with_equal_ones) in sizes.free().iter().rev().cartesian_product([false, true]) {
            let (old, mut wanted) = (own[place], own.clone());
            let places = sizes
                .free()
                .iter()
                .filter(|other| **other == place || with_equal_ones && own[**other] == old)
                .collect_vec();
            if old <= 1 || with_equal_ones && (places.len() == 1 || *places[0] != place) {
                continue;
            }
            for new in [1, old / 2, old - old / 8, old - 1].into_iter().filter(|new| *new < old).dedup() {
                places.iter().for_each(|other| wanted[**other] = new);
                let indices = (0..=new).rev().take(if new + 1 == old { MOST_INDICES } else { 1 }).chain([0]).dedup();
                for index in indices.filter(|_| sizes.allows(&wanted)) {
                    if self.is_spent() {
                        return false;
                    }
                    let resizing = Resizing { index, growth: Growth::Zeros };
                    if self.offer(Change::of_sizes(self.subject, &self.best.instance, &wanted, resizing, &self.meter()))
                    {
                        return true;
                    }
                }
            }
        }
        false
    }

    /// Looks for any counterexample with one size less.
    fn search_smaller(&mut self, sizes: &Sizes) -> bool {
        let outline = self.subject.outline();
        let own = outline.sizes_of(&self.best.instance);
        if !outline.constants.is_empty() || outline.has_given_model || own.iter().sum::<usize>() > USUAL * own.len() {
            return false;
        }
        for &place in sizes.free().iter().filter(|place| own[**place] > 1) {
            let mut wanted = own.clone();
            wanted[place] -= 1;
            if self.is_spent() || !sizes.allows(&wanted) {
                continue;
            }
            let (rng, budget) = (super::stream(self.rng.random(), 0), self.budget);
            let (must_stop, share) = (|| budget.is_spent(), Effort::exactly(SEARCHED_AGAIN).share(0));
            let mut explorer = Explorer::new(self.subject, sizes, share, rng, budget, &must_stop);
            let (meter, from) = (self.meter(), &self.best.instance);
            let resizing = Resizing { index: wanted[place], growth: Growth::Zeros };
            if let Ok(change) = Change::of_sizes(self.subject, from, &wanted, resizing, &meter) {
                let member: Member =
                    explorer.exactly(change.apply(self.subject, from, true, &mut self.rng, &meter), &meter);
                explorer.population.offer(member);
            }
            explorer.fixed_sizes = Some(wanted);
            let explorer = explorer.explore();
            (self.tries, self.work) = (self.tries + SEARCHED_AGAIN, self.work + explorer.work);
            let is_smaller = |found: &Trial| outline.sizes_of(&found.instance).iter().sum::<usize>() < own.iter().sum();
            if let Some(found) = explorer.witness.filter(is_smaller) {
                (self.complexity, self.best) = (instances::complexity(&found.instance, &meter), found);
                return true;
            }
        }
        false
    }

    /// Offers each of the `candidates` for the best instance so far. Those that have just failed wait for the next round.
    fn offer_each(&mut self, candidates: impl Fn(&Instance, &Meter) -> Found<Vec<Change>>) -> bool {
        let (mut failed, mut has_shrunk) = (0, false);
        while !self.is_spent() {
            let (meter, size) = (self.meter(), self.complexity.0);
            let all = candidates(&self.best.instance, &meter).unwrap_or_default();
            self.work += meter.work() + 200 * all.len() as u64;
            let Some(place) = all.into_iter().skip(failed).position(|change| self.offer(Ok(change))) else { break };
            (failed, has_shrunk) = (if self.complexity.0 < size { 0 } else { failed + place }, true);
        }
        has_shrunk
    }

    fn simplify_everywhere(&mut self) -> bool {
        self.offer_each(|instance, meter| {
            let draft = Draft::of(instance, true, meter)?;
            let all = instances::simpler_everywhere(&draft, meter)?;
            all.iter().map(|arrays| draft.changes(arrays, meter).map(Change::from)).collect()
        })
    }

    fn simplify_each(&mut self) -> bool {
        let places: Vec<Place> = self.best.instance.free().map(|(place, _)| place.clone()).collect();
        let mut has_shrunk = false;
        for place in places {
            has_shrunk |= self.offer_each(|instance, meter| {
                let values = instance.0.get(&place).map(|entry| instances::simpler(entry, meter)).transpose()?;
                let resizing = Resizing { index: usize::MAX, growth: Growth::Zeros };
                Ok(values
                    .into_iter()
                    .flatten()
                    .map(|value| Change { values: vec![(place.clone(), value)], resizing })
                    .collect())
            });
        }
        has_shrunk
    }
}
