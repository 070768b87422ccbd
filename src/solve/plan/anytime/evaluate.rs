//! A proved interval for the value of a given policy, in fixed point.

use super::stage::REWARD_NOISE;
use super::tables::{Belief, Successors, Tables, dot, mass};
use crate::base::budget::{Budget, Decided};
use crate::exact::Interval;
use crate::model::policy::Memory;
use crate::model::{Policy, Pomdp};
use crate::solve::plan::fixed::times;
use itertools::{EitherOrBoth, Itertools};
use rustc_hash::FxHashMap;

/// Numbers held for one step.
const MOST_ENTRIES: usize = 16_000_000;

/// Histories that leave the policy with the same memory are added up. If the budget or the memory
/// ends, the steps left are bounded by their rewards' range.
pub fn evaluate(model: &Pomdp, policy: &Policy, budget: &Budget) -> Decided<Interval> {
    let tables = Tables::new(model, budget)?;
    let (mut scratch, mut layer) = (tables.scratch(), Layer::default());
    layer.add(&tables, 0, policy, tables.roots(&mut scratch), |o| policy.begin(o));
    let (mut total, mut noise) = (0, 0);
    for (t, step) in tables.steps.iter().enumerate() {
        let (mut next, mut earned) = (Layer::default(), layer.paid);
        noise += layer.noise;
        for (memory, belief) in &layer.beliefs {
            if budget.is_spent() || next.entries > MOST_ENTRIES {
                let rest = times(layer.beliefs.values().map(|belief| mass(belief)).sum(), step.ceiling) + 1;
                return Ok(tables.value(total, total + noise + rest));
            }
            let action = policy.action(t, memory);
            earned += dot(belief, &step.latent[action]);
            noise += REWARD_NOISE;
            let successors = tables.successors(t, action, belief, &mut scratch);
            next.add(&tables, t + 1, policy, successors, |o| policy.advance(t, memory, o));
        }
        (total, layer) = (total + earned, next);
    }
    Ok(tables.value(total, total + noise))
}

#[derive(Default)]
struct Layer {
    beliefs: FxHashMap<Memory, Belief>,
    /// The rewards that go with the step's observations.
    paid: u64,
    /// At least the value that rounding has taken on the way here from the step before.
    noise: u64,
    entries: usize,
}

impl Layer {
    fn add(
        &mut self,
        tables: &Tables,
        step: usize,
        policy: &Policy,
        successors: Successors,
        memory_after: impl Fn(usize) -> Memory,
    ) {
        self.noise += successors.lost;
        for (observation, belief) in successors.beliefs {
            let memory = memory_after(observation);
            self.paid += times(mass(&belief), tables.steps[step].paid(observation, policy.action(step, &memory)));
            self.noise += REWARD_NOISE;
            let held = self.beliefs.entry(memory).or_insert_with(|| {
                self.entries += step + 8;
                Vec::new()
            });
            let sum = |terms: EitherOrBoth<(usize, u64)>| terms.reduce(|(s, x), (_, y)| (s, x + y));
            let before = held.len();
            *held = held.drain(..).merge_join_by(belief, |x, y| x.0.cmp(&y.0)).map(sum).collect();
            self.entries += held.len() - before;
        }
    }
}
