//! Forward search over merged beliefs, in integers.

use super::fixed::Belief;
use super::graph::Plan;
use super::guide::Guide;
use super::informed::Informed;
use super::margin::Margins;
use super::process::{Branch, Process};
use crate::base::budget::{Budget, Decided, within};
use crate::exact::{Z, dot, make_primitive};
use dashmap::DashMap;
use itertools::Itertools;
use num_traits::Zero;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// About the memory for the beliefs that are solved, and again for those of one pass that are not.
const MOST_BYTES: usize = 400 << 20;
/// Children are searched side by side at the first levels only.
const PARALLEL_LEVELS: usize = 12;

/// Bounds on the value of a belief, and a plan that is worth at least the lower.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub lower: Z,
    pub upper: Z,
    pub plan: Arc<Plan>,
}

impl Outcome {
    pub fn unknown(process: &Process, level: usize, context: usize, belief: &[Z]) -> Self {
        Self { lower: Z::zero(), upper: process.ceiling(level, context, belief), plan: Arc::default() }
    }

    fn exact((value, plan): (Z, Arc<Plan>)) -> Self {
        Self { lower: value.clone(), upper: value, plan }
    }

    pub fn is_exact(&self) -> bool {
        self.lower == self.upper
    }

    /// Joins what is proved about the same belief.
    pub fn tighten(&mut self, other: Self) {
        if other.lower >= self.lower {
            (self.lower, self.plan) = (other.lower, other.plan);
        }
        self.cap(other.upper);
    }

    /// Takes in another upper bound.
    pub fn cap(&mut self, upper: Z) {
        if upper < self.upper {
            self.upper = upper;
        }
    }

    fn times(&self, factor: &Z) -> Self {
        Self { lower: &self.lower * factor, upper: &self.upper * factor, plan: self.plan.clone() }
    }
}

/// Outcomes by level, context and primitive belief.
#[derive(Default)]
struct Memo {
    outcomes: DashMap<(usize, usize, Vec<Z>), Outcome, FxBuildHasher>,
    bytes: AtomicUsize,
}

pub struct Search<'a> {
    process: &'a Process,
    informed: Option<Informed>,
    margins: Margins<'a>,
    solved: Memo,
    /// The plan for each action at the last step.
    endings: Vec<Arc<Plan>>,
}

impl<'a> Search<'a> {
    pub fn new(process: &'a Process, budget: &Budget) -> Self {
        let informed = process.has_states.then(|| Informed::new(process, budget).ok()).flatten();
        let endings =
            (0..process.choices(0, 0).len()).map(|action| Arc::new(Plan { action, next: Vec::new() })).collect();
        Self { process, informed, margins: Margins::new(process), solved: Memo::default(), endings }
    }

    pub fn is_full(&self) -> bool {
        self.solved.bytes.load(Relaxed) > MOST_BYTES
    }

    /// Frees the solved beliefs without making the caller wait for it.
    pub fn discard(self) {
        let solved = self.solved;
        rayon::spawn(move || drop(solved));
    }

    /// Searches from every root down to level `cutoff`, where the guide's bounds stand in. If there
    /// is a guide, it must have solved that level; it bounds each action by looking ahead to level `goal`.
    pub fn roots(&self, guide: Option<&Guide>, cutoff: usize, goal: usize, budget: &Budget) -> Decided<Vec<Outcome>> {
        let pass = Pass { search: self, guide, cutoff, goal, open: Memo::default(), budget };
        self.process.roots.par_iter().map(|root| pass.visit(0, root.context, root.belief.clone())).collect()
    }
}

struct Pass<'a> {
    search: &'a Search<'a>,
    guide: Option<&'a Guide>,
    cutoff: usize,
    goal: usize,
    /// What this pass has bounded but not solved.
    open: Memo,
    budget: &'a Budget,
}

impl Pass<'_> {
    fn visit(&self, level: usize, context: usize, mut belief: Vec<Z>) -> Decided<Outcome> {
        let process = self.search.process;
        if level + 1 == process.horizon() {
            let values = process.choices(level, context).iter().map(|choice| dot(&choice.reward, &belief));
            let (action, value) = values
                .enumerate()
                .reduce(|best, next| if next.1 > best.1 { next } else { best })
                .expect("there is an action");
            return Ok(Outcome::exact((value, self.search.endings[action].clone())));
        }
        if let Some(found) = self.search.informed.as_ref().and_then(|known| known.optimum(level, context, &belief)) {
            return Ok(Outcome::exact(found));
        }
        self.budget.check()?;
        let factor = make_primitive(&mut belief);
        let key = (level, context, belief);
        if let Some(found) = self.search.solved.outcomes.get(&key).or_else(|| self.open.outcomes.get(&key)) {
            return Ok(found.times(&factor));
        }
        let outcome = if level >= self.cutoff {
            self.estimate(level, context, &key.2)
        } else if let Some(found) =
            self.guide.and_then(|guide| self.search.margins.optimum(guide, level, context, &key.2))
        {
            Outcome::exact(found)
        } else {
            self.expand(level, context, &key.2)?
        };
        let numbers = key
            .2
            .iter()
            .chain([&outcome.lower, &outcome.upper])
            .map(|x| 32 + if x.is_zero() { 0 } else { 32 + x.bits() as usize / 8 });
        let bytes = 200 + 16 * outcome.plan.next.len() + numbers.sum::<usize>();
        let (scaled, memo) =
            (outcome.times(&factor), if outcome.is_exact() { &self.search.solved } else { &self.open });
        if memo.bytes.fetch_add(bytes, Relaxed) <= MOST_BYTES {
            memo.outcomes.insert(key, outcome);
        } else if self.cutoff == process.horizon() || !outcome.is_exact() {
            within(MOST_BYTES + 1, MOST_BYTES, "bytes of beliefs")?;
        }
        Ok(scaled)
    }

    fn estimate(&self, level: usize, context: usize, belief: &[Z]) -> Outcome {
        let Some(guide) = self.guide else { return Outcome::unknown(self.search.process, level, context, belief) };
        let rounded = Belief::new(belief);
        let (lower, plan) = guide.lower_bound(level, context, &rounded);
        Outcome {
            lower,
            upper: guide.above(level, &rounded, guide.upper_bound(level, context, &rounded.entries)),
            plan,
        }
    }

    /// The actions with an upper bound for each, the most promising first.
    fn candidates(&self, level: usize, context: usize, belief: &[Z]) -> Decided<Vec<(Z, usize)>> {
        let process = self.search.process;
        let Some(guide) = self.guide else {
            let ceiling = process.ceiling(level, context, belief);
            return Ok((0..process.choices(level, context).len()).map(|a| (ceiling.clone(), a)).collect());
        };
        let rounded = Belief::new(belief);
        let bounds = guide.action_bounds(level, context, &rounded.entries, self.goal, 0, self.budget)?;
        Ok(bounds.into_iter().map(|(bound, a)| (guide.above(level, &rounded, bound), a)).collect())
    }

    fn expand(&self, level: usize, context: usize, belief: &[Z]) -> Decided<Outcome> {
        let mut best: Option<Outcome> = None;
        for (bound, action) in self.candidates(level, context, belief)? {
            let informed =
                || self.search.informed.as_ref().map(|informed| informed.bound(level, context, action, belief));
            if best
                .as_ref()
                .is_some_and(|best| bound <= best.upper || informed().is_some_and(|bound| bound <= best.upper))
            {
                continue;
            }
            let mut found = self.act(level, context, action, belief)?;
            found.upper = found.upper.min(bound);
            best = Some(match best {
                Some(best) if best.lower >= found.lower => Outcome { upper: best.upper.max(found.upper), ..best },
                Some(best) => Outcome { upper: best.upper.max(found.upper), ..found },
                None => found,
            });
        }
        Ok(best.expect("there is an action"))
    }

    fn act(&self, level: usize, context: usize, action: usize, belief: &[Z]) -> Decided<Outcome> {
        let process = self.search.process;
        let choice = &process.choices(level, context)[action];
        let children = process.children(level, choice, belief);
        let visit = |(branch, child): (&Branch<Z>, Vec<Z>)| {
            Ok((branch.observation, self.visit(level + 1, branch.context, child)?))
        };
        let found: Vec<(usize, Outcome)> = match level < PARALLEL_LEVELS && level + 2 < process.horizon() {
            true => children.collect_vec().into_par_iter().map(visit).collect::<Decided<_>>()?,
            false => children.map(visit).collect::<Decided<_>>()?,
        };
        let now = process.reward(level, choice, belief);
        let total = |end: fn(&Outcome) -> &Z| {
            found.iter().map(|(_, child)| end(child)).sum::<Z>() * &process.scales[level].future + &now
        };
        let (lower, upper) = (total(|child| &child.lower), total(|child| &child.upper));
        let next = found.into_iter().map(|(observation, child)| (observation, child.plan)).collect();
        Ok(Outcome { lower, upper, plan: Arc::new(Plan { action, next }) })
    }
}
