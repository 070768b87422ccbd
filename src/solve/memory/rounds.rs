//! The methods take turns in rounds of doubling work, until the best policy meets the upper bound.

use super::graph::Tables;
use super::local::LocalSearch;
use super::recall::Recall;
use super::search::{Pass, Rule, Tree};
use super::work::Work;
use crate::base::budget::Budget;
use crate::exact::{Interval, Z};
use crate::model::{Model, Policy};
use crate::solve::plan::ceiling::Ceiling;
use crate::solve::plan::{self, Optimum, Process};
use num_traits::{One, Zero};
use std::time::Duration;
use web_time::Instant;

/// The allowance of the first round and of the last, as powers of 2.
const FIRST_ROUND: u32 = 14;
const LAST_ROUND: u32 = 34;
/// A model has few beliefs if its optimum takes at most this much work.
const LITTLE_WORK: u64 = 1 << 18;
/// Products of floats that the local search may spend for each product of integers in the search.
const FLOATS_PER_INTEGER: u64 = 6;
/// The rounded bounds are off by under 2^-30 of the range of values. A gap under 2^-28 of it may be a tie.
const TOLERANCE_BITS: u32 = 28;
/// From one pass to the next, the bound under which classes are released falls by at most half of 32 parts.
const PARTS: u32 = 32;

/// All values are in the integers of the process's first level.
pub struct Rounds<'p> {
    model: &'p Model,
    process: &'p Process,
    budget: &'p Budget,
    tree: Tree<'p>,
    local: Option<LocalSearch<'p>>,
    /// It is worth at least `lower`.
    policy: Policy,
    lower: Z,
    upper: Z,
    tolerance: Z,
    /// The largest bound that the last finished pass released. `None` once only near ties are left.
    released: Option<Z>,
    /// The parts by which the next pass goes below it.
    stride: u32,
    /// The optimum took little work, so the values of other beliefs are likely to be cheap too.
    has_few_beliefs: bool,
    needs_planner: bool,
    needs_dive: bool,
}

impl<'p> Rounds<'p> {
    /// A model with few histories needs no rounded bounds, and no planner.
    pub fn new(model: &'p Model, process: &'p Process, window: usize, is_small: bool, budget: &'p Budget) -> Self {
        let upper: Z = process.roots.iter().map(|root| process.ceiling(0, root.context, &root.belief)).sum();
        let ceiling = if is_small { None } else { Ceiling::new(process, budget) };
        Self {
            model,
            process,
            budget,
            tree: Tree::new(process, window, Recall::new(process, ceiling)),
            local: LocalSearch::new(process, window, budget).ok(),
            policy: Policy::first_action(window, process.horizon()),
            lower: Z::zero(),
            tolerance: &upper >> TOLERANCE_BITS,
            released: Some(upper.clone()),
            upper,
            stride: PARTS / 2,
            has_few_beliefs: false,
            needs_planner: !is_small,
            needs_dive: !is_small,
        }
    }

    pub fn run(mut self) -> Optimum {
        self.try_perfect_recall();
        for allowance in (FIRST_ROUND..=LAST_ROUND).map(|round| 1 << round) {
            let started = Instant::now();
            self.search_locally(allowance);
            self.dive(allowance / 4);
            self.search(allowance);
            if self.is_over() {
                break;
            }
            // These two count no work, so they get time in step with the others. Each round takes them up again.
            let slice = started.elapsed() / 4;
            self.improve_ceiling(if self.has_few_beliefs { slice / 4 } else { slice * 2 });
            self.plan(slice);
        }
        self.tree.discard();
        Optimum::new(self.process.value(self.lower, self.upper), self.policy)
    }

    fn is_over(&self) -> bool {
        self.lower == self.upper || self.budget.is_spent()
    }

    fn try_perfect_recall(&mut self) {
        let work = Work::new(LITTLE_WORK, self.budget);
        let values = self.process.roots.iter().map(|root| self.tree.recall.value(0, root.context, &root.belief, &work));
        if let Ok(optimum) = values.sum() {
            (self.upper, self.has_few_beliefs, self.needs_planner) = (optimum, true, false);
        }
    }

    /// Exact values serve where they are cheap and the rounded bounds are loose, or if there are no rounded bounds.
    fn exact_steps(&self) -> usize {
        match &self.tree.recall.ceiling {
            Some(ceiling) if self.has_few_beliefs => ceiling.tight_from(),
            Some(_) => 0,
            None => self.process.horizon(),
        }
    }

    fn search_locally(&mut self, allowance: u64) {
        let Some(local) = &mut self.local else { return };
        local.run(FLOATS_PER_INTEGER * allowance, &self.budget.share(2));
        if let Some((window, tables)) = local.proposal() {
            self.consider(window, tables);
        }
    }

    /// One greedy descent. It meets only the windows of its own policy, so it serves where not all can be listed.
    fn dive(&mut self, allowance: u64) {
        let pass = Pass { is_greedy: true, exact_steps: self.exact_steps(), ..Pass::default() };
        let (need, work) = (-Z::one() - &self.upper, Work::new(allowance, self.budget));
        if self.needs_dive
            && !self.is_over()
            && let Ok((found, _)) = self.tree.search(&pass, &need, &work)
        {
            self.needs_dive = false;
            self.take_rules(found.rules, true);
        }
    }

    fn search(&mut self, allowance: u64) {
        let work = Work::new(allowance, self.budget);
        while let Some(released) = self.released.clone().filter(|_| !self.is_over()) {
            let (release, tolerance) = (released * (PARTS - self.stride) / PARTS, self.tolerance.clone());
            let pass = Pass { release, tolerance, exact_steps: self.exact_steps(), is_greedy: false };
            let Some(released) = self.pass(&pass, &work) else {
                self.stride = self.stride.div_ceil(2);
                return;
            };
            self.stride = (2 * self.stride).min(PARTS / 2);
            self.released = released.filter(|_| self.upper > &self.lower + &self.tolerance);
        }
        // Near ties are told apart by listing them, or else by exact bounds. Either may be far cheaper.
        for exact_steps in [self.exact_steps(), self.process.horizon()] {
            if !self.is_over() {
                self.pass(&Pass { exact_steps, ..Pass::default() }, &Work::new(allowance / 2, self.budget));
            }
        }
    }

    /// If it ends, it returns the largest bound that it released.
    fn pass(&mut self, pass: &Pass, work: &Work) -> Option<Option<Z>> {
        let need = &self.lower + &pass.tolerance;
        let (found, released) = self.tree.search(pass, &need, work).ok()?;
        if found.upper > need {
            self.take_rules(found.rules, released.is_none());
        }
        self.upper = found.upper.min(self.upper.clone());
        Some(released)
    }

    /// The local search fills in and improves the rules. They are a policy by themselves if nothing was released.
    fn take_rules(&mut self, rules: Vec<Rule>, is_whole: bool) {
        let (window, mut tables) = (self.tree.window, vec![Default::default(); self.process.horizon()] as Tables);
        for (step, seen, action) in rules {
            tables[step].insert(seen, action);
        }
        let proposal = self.local.as_mut().and_then(|local| {
            local.try_tables(&tables, window, self.budget);
            local.proposal()
        });
        for (window, tables) in is_whole.then_some((window, tables)).into_iter().chain(proposal) {
            self.consider(window, tables);
        }
    }

    /// Values a policy, and keeps it unless it is worse. No other step raises the lower end.
    fn consider(&mut self, window: usize, tables: Tables) {
        let policy = Policy::from_tables(window, tables);
        let [lower, _] = self.ends(&plan::policy_value(self.model, || Ok(self.process), &policy, self.budget));
        if lower >= self.lower {
            (self.lower, self.policy) = (lower, policy);
        }
    }

    fn improve_ceiling(&mut self, slice: Duration) {
        let Some(ceiling) = &mut self.tree.recall.ceiling else { return };
        self.needs_dive |=
            ceiling.improve(&(&self.process.scales[0].ceiling / Z::from(1u64 << 30)), slice, self.budget);
        self.needs_planner &= ceiling.tight_from() > 0;
    }

    /// No policy with a window beats the optimum, and the planner may bound that better than the search does.
    fn plan(&mut self, slice: Duration) {
        if !self.needs_planner {
            return;
        }
        let turn = self.budget.at_most(slice);
        let [lower, upper] = self.ends(&plan::optimum(self.model, || Ok(self.process), &turn).value);
        self.needs_planner = lower != upper && lower < self.upper;
        self.upper = upper.min(self.upper.clone());
    }

    /// The worse and the better end of a value. Every value is an integer, so they are rounded inwards.
    fn ends(&self, value: &Interval) -> [Z; 2] {
        let [zero, one] = [Z::zero(), Z::one()].map(|total| self.process.value(total.clone(), total).lower().clone());
        let mut ends = [value.lower(), value.upper()].map(|end| (end - &zero) / (&one - &zero));
        ends.sort();
        [ends[0].ceil().to_integer(), ends[1].floor().to_integer()]
    }
}
