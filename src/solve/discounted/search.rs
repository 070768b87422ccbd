//! The search in floats: rounds that improve each end in turn, with more work for the one that has gained more.

use super::episodes::episode;
use super::informed::informed;
use super::lower::Lower;
use super::problem::Problem;
use super::upper::Upper;
use super::work::Effort;
use crate::base::budget::Budget;
use crate::base::{Rng, seeded};
use std::collections::VecDeque;

/// The numbers that each end may hold.
const MOST_SIZE: usize = 40_000_000;
const LEAST_ROUND_WORK: u64 = 50_000;
/// A round of the upper end adds this part to all the work, and one of the lower end this part to its own.
const UPPER_ROUND: f64 = 0.00005;
const LOWER_ROUND: f64 = 0.1;
/// The least and the most of the work that go to the lower end.
const LOWER_SHARE: [f64; 2] = [0.2, 0.6];
/// The part of the lower end's work that goes to the graph's beliefs. Sampled episodes get the rest.
const AT_NODES: f64 = 0.3;
/// The search ends when its work has grown so many times, from at least this much, with no headway.
const PATIENCE: u64 = 16;
const LEAST_PATIENT_WORK: u64 = 200_000_000;
const MOST_START_WORK: u64 = 2_000_000_000;

/// The work that an end had done at times, and how far it had come.
#[derive(Default)]
struct Pace(VecDeque<(u64, f64)>);

impl Pace {
    /// Only about the last third of the work is remembered.
    fn note(&mut self, work: u64, progress: f64) {
        self.0.push_back((work, progress));
        while self.0.get(1).is_some_and(|(then, _)| *then < work - work / 3) {
            self.0.pop_front();
        }
    }

    fn rate(&self) -> f64 {
        let ends = self.0.front().zip(self.0.back());
        ends.map_or(0.0, |(first, last)| (last.1 - first.1).max(0.0) / (last.0 - first.0 + 1) as f64)
    }
}

/// The last policy iteration of the lower end.
#[derive(Default)]
struct Closing {
    ended_at: u64,
    work: u64,
    /// The active plans that it left.
    kept: usize,
}

impl Closing {
    /// The next is due once backups have had much more work, and sooner if they have doubled the active plans.
    /// With a long discount, backups alone would take many steps to converge.
    fn is_next_due(&self, lower: &Lower) -> bool {
        let patience = match lower.active() >= 2 * self.kept + 20 {
            true if lower.problem.has_long_discount() => 0.4,
            true => 2.0,
            false => 6.0,
        };
        (lower.work.done - self.ended_at) as f64 >= patience * self.work as f64
    }
}

pub struct Search<'a> {
    problem: &'a Problem<'a>,
    pub lower: Lower<'a>,
    pub upper: Upper<'a>,
    rng: Rng,
    /// Of the lower end and of the upper.
    paces: [Pace; 2],
    /// The work that the lower end is owed, which is negative if it has had more than its share.
    owed: f64,
    closing: Closing,
    /// That of one backup of the lower end, lately.
    backup_work: u64,
    model_size: usize,
    /// The work and the gap when that last fell by a hundredth.
    headway: (u64, f64),
}

impl<'a> Search<'a> {
    /// The first bounds are found to about `tolerance`.
    pub fn new(problem: &'a Problem<'a>, tolerance: f64, budget: &Budget) -> Self {
        let upper = Upper::new(problem, informed(problem, tolerance, &budget.share(3)));
        let effort = Effort { tolerance: tolerance.max(1e-4), most_work: MOST_START_WORK, budget: &budget.share(4) };
        let lower = Lower::new(problem, effort);
        let model_size = problem.blocks.iter().flat_map(|block| &block.moves).map(|choice| choice.size).sum();
        let paces = Default::default();
        Self {
            problem,
            lower,
            upper,
            rng: seeded(0),
            paces,
            owed: 0.0,
            closing: Closing::default(),
            backup_work: 1000,
            model_size,
            headway: (0, f64::INFINITY),
        }
    }

    pub fn gap(&self) -> f64 {
        (self.upper.graph.value() - self.lower.value()).max(0.0)
    }

    pub fn work(&self) -> u64 {
        self.lower.work.done + self.upper.graph.work.done
    }

    /// The numbers that a proof has to go through, roughly.
    pub fn size(&self) -> usize {
        self.model_size + self.upper.graph.size + self.lower.size
    }

    /// Whether it has used up its memory, has a gap that is lost in round-off, or with no end to its budget has long
    /// made no headway.
    pub fn is_stuck(&self, budget: &Budget) -> bool {
        let least_gap = 16.0 * f64::EPSILON * (1.0 + self.problem.recurrence());
        self.upper.graph.size > MOST_SIZE && self.lower.size > MOST_SIZE
            || self.headway.1 <= least_gap
            || budget.remaining().is_none() && self.work() > PATIENCE * self.headway.0.max(LEAST_PATIENT_WORK)
    }

    pub fn round(&mut self, budget: &Budget) {
        let gap = self.gap();
        if gap < 0.99 * self.headway.1 {
            self.headway = (self.work(), gap);
        }
        let most_work = ((UPPER_ROUND * self.work() as f64) as u64).max(LEAST_ROUND_WORK);
        let effort = Effort { tolerance: (0.01 * gap).max(1e-15), most_work, budget };
        let started = self.upper.graph.work.done;
        let is_upper_full = self.upper.graph.size > MOST_SIZE;
        if (self.owed >= 0.0 || is_upper_full) && self.lower.size <= MOST_SIZE {
            self.improve_lower(effort);
        }
        if is_upper_full {
            return;
        }
        self.upper.improve(&self.lower, gap, effort);
        let work = self.upper.graph.work.done - started;
        self.paces[1].note(self.upper.graph.work.done, -self.upper.graph.value());
        let [lower, upper] = self.paces.each_ref().map(Pace::rate);
        let share =
            if lower + upper > 0.0 { lower / (lower + upper) } else { 0.5 }.clamp(LOWER_SHARE[0], LOWER_SHARE[1]);
        self.owed += work as f64 * share / (1.0 - share);
    }

    fn improve_lower(&mut self, Effort { tolerance, most_work, budget }: Effort) {
        let started = self.lower.work.done;
        let most_work = (self.owed as u64).max(most_work).max((LOWER_ROUND * started as f64) as u64);
        // An improvement may recur at every step.
        let least_improvement = 0.03 * tolerance * (1.0 - self.problem.discount);
        let drawn =
            self.upper.sites((AT_NODES * most_work as f64 / (self.backup_work + 1) as f64) as usize + 1, &mut self.rng);
        let mut batches = drawn.chunks(64);
        while self.lower.work.done < started + most_work && self.lower.size <= MOST_SIZE && !budget.is_spent() {
            let (opened, ceilings) = (self.lower.work.done, &self.upper.graph.values.corners);
            let sites = match batches.next() {
                Some(batch) => batch.to_vec(),
                None => episode(&mut self.lower, ceilings, tolerance, &mut self.rng),
            };
            self.lower.improve_at(&sites, ceilings, least_improvement, budget);
            self.lower.work += 1000;
            self.backup_work = (self.lower.work.done - opened) / sites.len().max(1) as u64;
            if self.closing.is_next_due(&self.lower) || self.lower.size > MOST_SIZE {
                let opened = self.lower.work.done;
                let most_work = (opened / 2).max(50 * LEAST_ROUND_WORK);
                self.lower.close_loops(Effort { tolerance: tolerance / 10.0, most_work, budget });
                let (ended_at, kept) = (self.lower.work.done, self.lower.active());
                self.closing = Closing { ended_at, work: ended_at - opened, kept };
            }
        }
        if !budget.is_spent() {
            self.upper.read_lower(&self.lower);
        }
        self.paces[0].note(self.lower.work.done, self.lower.value());
        self.owed -= (self.lower.work.done - started) as f64;
    }
}
