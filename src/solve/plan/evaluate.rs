//! The value of a given policy.

use super::Process;
use crate::base::budget::Budget;
use crate::exact::{Interval, Z, numerator_over, ratio};
use crate::model::Policy;
use crate::model::policy::Memory;
use num_traits::{One, Zero};
use rustc_hash::FxHashMap;

/// Numbers held for one step.
const MOST_ENTRIES: usize = 4_000_000;

/// Histories that leave the policy with the same memory are added up, so the work is polynomial in
/// the size of the policy. If the budget ends, the steps left are bounded by their rewards' range.
pub fn evaluate(process: &Process, policy: &Policy, budget: &Budget) -> Interval {
    let mut layer = Layer::default();
    for root in &process.roots {
        layer.add(policy.begin(root.observation), root.context, root.belief.clone());
    }
    // The total and the beliefs are over `drawn`: the denominators of the policy's probabilities so far.
    let (mut total, mut weight, mut drawn) = (Z::zero(), Z::one(), Z::one());
    for level in 0..process.horizon() {
        let (mut next, mut earned) = (Layer::default(), Z::zero());
        let denominator = policy.denominator(level);
        for ((memory, context), belief) in &layer.beliefs {
            if budget.is_spent() || next.entries > MOST_ENTRIES {
                let rest: Z =
                    layer.beliefs.iter().map(|((_, context), belief)| process.ceiling(level, *context, belief)).sum();
                return divided(process, total.clone(), total + rest * weight, drawn);
            }
            for (action, chance) in policy.law(level, memory) {
                let choice = &process.choices(level, *context)[action];
                let share = (!denominator.is_one()).then(|| {
                    let factor = numerator_over(chance, &denominator);
                    belief.iter().map(|x| x * &factor).collect()
                });
                let belief = share.as_ref().unwrap_or(belief);
                earned += process.reward(level, choice, belief);
                for (branch, child) in process.children(level, choice, belief) {
                    next.add(policy.after(level, memory, [action, branch.observation]), branch.context, child);
                }
            }
        }
        total = total * &denominator + earned * &weight;
        drawn *= denominator;
        weight *= &process.scales[level].future;
        layer = next;
    }
    divided(process, total.clone(), total, drawn)
}

/// As [`Process::value`], for bounds that are yet to be divided by `drawn`.
fn divided(process: &Process, lower: Z, upper: Z, drawn: Z) -> Interval {
    let whole = process.value(lower, upper);
    if drawn.is_one() {
        return whole;
    }
    let (origin, share) = (process.value(Z::zero(), Z::zero()), ratio(Z::one(), drawn));
    let end = |end| origin.lower() + (end - origin.lower()) * &share;
    Interval::new(end(whole.lower()), end(whole.upper()))
}

#[derive(Default)]
struct Layer {
    beliefs: FxHashMap<(Memory, usize), Vec<Z>>,
    entries: usize,
}

impl Layer {
    fn add(&mut self, memory: Memory, context: usize, belief: Vec<Z>) {
        let held = self.beliefs.entry((memory, context)).or_insert_with(|| {
            self.entries += belief.len() + 8;
            vec![Z::zero(); belief.len()]
        });
        held.iter_mut().zip(belief).for_each(|(sum, x)| *sum += x);
    }
}
