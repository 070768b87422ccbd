//! A proved interval for the optimal value of a POMDP of any size, which narrows with time.
//!
//! This is heuristic search value iteration, with bounds of its own for each step. Below are alpha
//! vectors, each with the plan that earns it. Above is the fast informed bound, lowered at the
//! beliefs that were visited. All of it is in fixed point, and each bound allows for its rounding.

mod bounds;
mod evaluate;
mod stage;
mod tables;

pub use evaluate::evaluate;

use super::fixed::{ONE, times};
use super::graph::{self, Plan};
use crate::base::budget::{Budget, Decided, within};
use crate::base::{Rng, seeded};
use crate::exact::Interval;
use crate::exact::sparse::Sparse;
use crate::model::Pomdp;
use bounds::ActionBounds;
use itertools::Itertools;
use rand::seq::IndexedRandom;
use stage::{REWARD_NOISE, Stage};
use std::cmp::Reverse;
use std::sync::Arc;
use tables::{Belief, Scratch, Successors, Tables, dot, enlarged, mass};
use web_time::Instant;

/// About the memory for vectors, points and plans.
const MOST_BYTES: usize = 400 << 20;
/// Products in all the trials, if the budget has no end.
const MOST_WORK: u64 = 1 << 32;
/// A gap this narrow is left alone: about 1e-12 of the range of the values.
const NEGLIGIBLE: u64 = ONE >> 40;
/// A trial ends where the gap, discounted, is this part of the whole.
const ENOUGH: f64 = 0.05;
/// A sweep also updates each state by itself, where there are at most this many for each visited belief.
const STATES_PER_VISIT: usize = 4;

pub struct Anytime {
    tables: Tables,
    /// The bounds of the first steps: of all, if the memory allows.
    stages: Vec<Stage>,
    scratch: Scratch,
    rng: Rng,
    lower: u64,
    upper: u64,
    /// What to do after each first observation, to earn the lower bound.
    plans: Vec<(usize, Arc<Plan>)>,
    /// Where the next trial may start.
    leads: Vec<Lead>,
    /// By step, the observations and beliefs that a sweep updates.
    visited: Vec<Vec<(usize, Arc<Belief>)>>,
    work: u64,
    /// The work after which the next sweep is due.
    next_sweep: u64,
    /// About the memory that was added since all of it was last weighed.
    new_bytes: usize,
    is_full: bool,
}

/// A belief that a trial may go on to, not normalised, with the gap between its bounds.
struct Lead {
    observation: usize,
    belief: Belief,
    gap: u64,
}

struct Update {
    /// The successors of the action whose upper bound is now the highest.
    leads: Vec<Lead>,
    /// Whether a vector or a point was added.
    has_helped: bool,
}

/// Bounds on the sum of some beliefs' optimal values.
struct Total<'a> {
    lower: u64,
    upper: u64,
    picks: Sparse<&'a bounds::AlphaVector>,
    leads: Vec<Lead>,
}

impl Anytime {
    pub fn new(model: &Pomdp, budget: &Budget) -> Decided<Self> {
        let tables = Tables::new(model, budget)?;
        let horizon = tables.steps.len();
        let plan_bytes = 16 * horizon * tables.actions * model.shape.observations.len();
        within(plan_bytes, MOST_BYTES, "bytes of plans")?;
        let kept = (MOST_BYTES / 2 / (16 * tables.states * (tables.actions + 1))).max(1);

        let (mut stages, informing) = (Vec::<Stage>::new(), budget.share(2));
        for step in (0..horizon).rev() {
            let started = Instant::now();
            let mut stage = Stage::new(&tables, step, stages.last(), budget)?;
            // The tighter bound must leave time for the first bounds of the earlier steps.
            let reserve = started.elapsed() * 2 * step as u32;
            if let Some(next) = stages.last().filter(|_| budget.remaining().is_none_or(|left| left > reserve)) {
                stage.inform(&tables, step, next, &informing);
            }
            if step + 1 >= kept {
                stages.clear();
            }
            stages.push(stage);
        }
        stages.reverse();
        let mut anytime = Self {
            scratch: tables.scratch(),
            tables,
            visited: vec![Vec::new(); stages.len()],
            stages,
            rng: seeded(0),
            lower: 0,
            upper: ONE,
            plans: Vec::new(),
            leads: Vec::new(),
            work: 0,
            next_sweep: 0,
            new_bytes: 0,
            is_full: false,
        };
        anytime.assess_roots();
        Ok(anytime)
    }

    pub fn value(&self) -> Interval {
        self.tables.value(self.lower, self.upper)
    }

    pub fn into_plans(self) -> Vec<(usize, Arc<Plan>)> {
        self.plans
    }

    /// Whether more trials could narrow the interval.
    pub fn can_improve(&self, budget: &Budget) -> bool {
        let is_tired = budget.remaining().is_none() && self.work > MOST_WORK;
        self.upper - self.lower > NEGLIGIBLE && self.stages.len() > 1 && !self.is_full && !is_tired
    }

    /// Runs trials and sweeps until `turn` ends, and finishes the last of them within `budget`. Sweeps
    /// get a third of the work.
    pub fn improve(&mut self, turn: &Budget, budget: &Budget) {
        while self.can_improve(budget) && !turn.is_spent() {
            if self.work > self.next_sweep {
                let before = self.work;
                self.sweep(budget);
                self.next_sweep = self.work + 2 * (self.work - before);
            } else {
                self.trial(budget);
            }
            self.assess_roots();
            if self.new_bytes > MOST_BYTES / 8 {
                (self.is_full, self.new_bytes) = (self.bytes() > MOST_BYTES, 0);
            }
        }
    }

    fn bytes(&self) -> usize {
        let all = || self.stages.iter().flat_map(|stage| &stage.0);
        all().map(ActionBounds::bytes).sum::<usize>() + graph::bytes(all().flat_map(ActionBounds::plans))
    }

    fn assess_roots(&mut self) {
        let roots = self.tables.roots(&mut self.scratch);
        let total = total(&self.tables, 0, &self.stages[0], roots, &mut self.scratch);
        if total.lower >= self.lower {
            self.lower = total.lower;
            self.plans = total.picks.iter().map(|(o, vector)| (*o, vector.plan.clone())).collect();
        }
        (self.upper, self.leads) = (self.upper.min(total.upper), total.leads);
    }

    /// Follows the actions with the highest upper bounds, and observations drawn by their share of
    /// the gap. Each belief is updated on the way out, and again on the way back.
    fn trial(&mut self, budget: &Budget) {
        let (mut leads, mut path) = (std::mem::take(&mut self.leads), Vec::new());
        // The discount so far, and the gap that is not worth following.
        let (mut weight, enough) = (1.0, (self.upper - self.lower) as f64 * ENOUGH);
        // Even a trial that goes nowhere counts as work.
        self.work += 1 << 12;
        while path.len() + 1 < self.stages.len() && !budget.is_spent() {
            let Ok(lead) = leads.choose_weighted(&mut self.rng, |lead| lead.gap as f64) else { break };
            if lead.gap as f64 / mass(&lead.belief) as f64 * ONE as f64 * weight < enough {
                break;
            }
            let (observation, belief) = (lead.observation, Arc::new(enlarged(&lead.belief)));
            leads = self.update(path.len(), observation, &belief).leads;
            self.visited[path.len()].push((observation, belief.clone()));
            weight *= leads.iter().map(|lead| mass(&lead.belief)).sum::<u64>() as f64 / mass(&belief) as f64;
            path.push((observation, belief));
        }
        for (step, (observation, belief)) in path.iter().enumerate().rev().skip(1).take_while(|_| !budget.is_spent()) {
            self.update(step, *observation, belief);
        }
    }

    /// Updates the visited beliefs from the last step back. What a step has gained then reaches all
    /// beliefs of the step before, and not only those of one trial. A belief that adds nothing is dropped.
    fn sweep(&mut self, budget: &Budget) {
        for step in (0..self.stages.len() - 1).rev() {
            let mut visited = std::mem::take(&mut self.visited[step]);
            if self.tables.states <= STATES_PER_VISIT * visited.len() {
                let [stage, next] = self.stages.get_disjoint_mut([step, step + 1]).expect("a next stage is kept");
                stage.inform(&self.tables, step, next, budget);
            }
            visited.retain(|(observation, belief)| {
                budget.is_spent() || self.update(step, *observation, belief).has_helped
            });
            self.visited[step] = visited;
            if budget.is_spent() {
                return;
            }
            self.stages[step].0.iter_mut().for_each(ActionBounds::prune_vectors);
        }
    }

    /// Backs up both bounds at a belief of mass above 1/2.
    fn update(&mut self, step: usize, observation: usize, belief: &Arc<Belief>) -> Update {
        let (tables, scratch) = (&self.tables, &mut self.scratch);
        let [stage, next] = self.stages.get_disjoint_mut([step, step + 1]).expect("a trial stays within the stages");
        let now = &tables.steps[step];
        self.new_bytes += 64 + 24 * belief.len();
        let gains = stage.0.iter().map(|bounds| bounds.gain(belief, scratch)).collect_vec();
        let bounds = stage.informed(now, observation, belief).zip(&gains).map(|(informed, gain)| informed - gain);
        let by_bound = bounds.zip(0..).sorted_unstable_by_key(|pair| Reverse(*pair));

        let (mut highest, mut leads, mut has_helped) = (0, Vec::new(), false);
        let mut best: Option<(u64, u64, usize, _)> = None;
        for (bound, action) in by_bound {
            if bound <= highest {
                break;
            }
            let successors = tables.successors(step, action, belief, scratch);
            let entries: usize = successors.beliefs.iter().map(|(_, belief)| belief.len() + 16).sum();
            self.work += entries as u64 * next.0.iter().map(ActionBounds::count).sum::<usize>() as u64;
            let later = total(tables, step + 1, next, successors, scratch);
            let (reward, paid) = (dot(belief, &now.latent[action]), times(mass(belief), now.paid(observation, action)));
            let (lower, upper) = (reward + later.lower, reward + REWARD_NOISE + later.upper);

            let own: &mut ActionBounds = &mut stage.0[action];
            let gain = dot(belief, &own.informed).saturating_sub(upper);
            if gain > gains[action] + NEGLIGIBLE / 1024 {
                own.add_point(belief.clone(), gain, scratch);
                has_helped = true;
            }
            if bound.min(paid + upper) > highest {
                (highest, leads) = (bound.min(paid + upper), later.leads);
            }
            if best.as_ref().is_none_or(|(value, ..)| paid + lower > *value) {
                best = Some((paid + lower, lower, action, later.picks));
            }
        }
        if let Some((_, lower, action, picks)) = best
            && lower > stage.0[action].best_vector(belief).0 + NEGLIGIBLE / 1024
        {
            let vector = stage::backup(tables, step, action, Some(next), &picks, belief.clone());
            self.new_bytes += 8 * tables.states + 16 * vector.plan.next.len();
            self.work += tables.states as u64;
            stage.0[action].add_vector(vector);
            has_helped = true;
        }
        Update { leads, has_helped }
    }
}

fn total<'a>(
    tables: &Tables,
    step: usize,
    stage: &'a Stage,
    successors: Successors,
    scratch: &mut Scratch,
) -> Total<'a> {
    let mut total = Total { lower: 0, upper: successors.lost, picks: Vec::new(), leads: Vec::new() };
    for (observation, belief) in successors.beliefs {
        let found = stage.assess(&tables.steps[step], observation, &belief, scratch);
        total.lower += found.lower;
        total.upper += found.upper;
        total.picks.push((observation, found.vector));
        total.leads.push(Lead { observation, belief, gap: found.upper - found.lower });
    }
    total
}
