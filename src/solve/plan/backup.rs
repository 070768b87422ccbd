//! Sets of alpha vectors, and two ways to carry them back one step.

use super::fixed::{self, ONE};
use super::graph::Plan;
use super::process::{Branch, Choice};
use super::prune::prune;
use crate::base::budget::{Budget, Decided, within};
use itertools::Itertools;
use rayon::prelude::*;
use std::sync::Arc;

/// Numbers in the candidates of one pruning.
const MOST_ENTRIES: usize = 8_000_000;

/// Vectors end to end. Each is at most the value of its plan.
#[derive(Clone, Default)]
pub struct Lower {
    pub vectors: Vec<u64>,
    pub plans: Vec<Arc<Plan>>,
}

/// Sums over some of an action's branches, each with the vector it took at every one of them.
struct Sums {
    vectors: Vec<u64>,
    picks: Vec<Vec<usize>>,
}

fn plan(action: usize, choice: &Choice<u64>, picks: &[usize], next: &[Lower]) -> Arc<Plan> {
    let follow =
        |(branch, pick): (&Branch<u64>, &usize)| (branch.observation, next[branch.context].plans[*pick].clone());
    Arc::new(Plan { action, next: choice.branches.iter().zip(picks).map(follow).collect() })
}

/// What each of the next level's vectors is worth through a branch.
fn project(branch: &Branch<u64>, vectors: &[u64], width: usize) -> Vec<u64> {
    let mut projected = vec![0; vectors.len() / branch.width * width];
    for (vector, into) in vectors.chunks_exact(branch.width).zip(projected.chunks_exact_mut(width)) {
        branch.backward(vector, into);
    }
    projected
}

fn select(vectors: &[u64], width: usize, kept: &[usize]) -> Vec<u64> {
    kept.iter().flat_map(|i| &vectors[i * width..][..width]).copied().collect()
}

/// Incremental pruning: all the vectors that one context needs, and the most that pruning and
/// rounding lose at any belief. That loss is at most about `tolerance`.
pub fn complete(choices: &[Choice<u64>], next: &[Lower], tolerance: u64, budget: &Budget) -> Decided<(Lower, u64)> {
    let width = choices[0].reward.len();
    let by_action = choices
        .par_iter()
        .map(|choice| action_sums(choice, next, tolerance / 3 * 2, budget))
        .collect::<Decided<Vec<_>>>()?;
    let lost = by_action.iter().map(|(_, loss)| *loss).max().unwrap_or(0);
    let vectors = by_action.iter().flat_map(|(sums, _)| &sums.vectors).copied().collect_vec();
    let picks = by_action
        .iter()
        .enumerate()
        .flat_map(|(a, (sums, _))| sums.picks.iter().map(move |picks| (a, picks)))
        .collect_vec();
    let pruned = prune(&vectors, width, tolerance.saturating_sub(lost).max(tolerance / 4), budget)?;
    let plans = pruned.kept.iter().map(|&i| plan(picks[i].0, &choices[picks[i].0], picks[i].1, next)).collect();
    Ok((Lower { vectors: select(&vectors, width, &pruned.kept), plans }, lost + pruned.loss))
}

fn action_sums(choice: &Choice<u64>, next: &[Lower], tolerance: u64, budget: &Budget) -> Decided<(Sums, u64)> {
    let width = choice.reward.len();
    let share = tolerance / (2 * choice.branches.len() as u64).saturating_sub(1).max(1);
    let (mut sums, mut loss) = (Sums { vectors: choice.reward.clone(), picks: vec![Vec::new()] }, fixed::noise(choice));
    for branch in &choice.branches {
        within(next[branch.context].plans.len() * width, MOST_ENTRIES, "numbers in a set of vectors")?;
        let projected = project(branch, &next[branch.context].vectors, width);
        let useful = prune(&projected, width, share, budget)?;
        let terms = select(&projected, width, &useful.kept);
        within(sums.picks.len() * terms.len(), MOST_ENTRIES, "numbers in a set of vectors")?;
        let pairs = itertools::iproduct!(sums.vectors.chunks_exact(width), terms.chunks_exact(width));
        let vectors = pairs.flat_map(|(sum, term)| sum.iter().zip(term).map(|(x, y)| x + y)).collect_vec();
        let mut kept = (0..vectors.len() / width).collect_vec();
        loss += useful.loss;
        if sums.picks.len() > 1 && useful.kept.len() > 1 {
            let pruned = prune(&vectors, width, share, budget)?;
            (kept, loss) = (pruned.kept, loss + pruned.loss);
        }
        let extend =
            |i: &usize| [&sums.picks[i / useful.kept.len()][..], &[useful.kept[i % useful.kept.len()]]].concat();
        sums = Sums { vectors: select(&vectors, width, &kept), picks: kept.iter().map(extend).collect() };
    }
    Ok((sums, loss))
}

/// For each action a vector above its optimal value: that of an agent who learns each state one
/// step late. `next` holds, for each context, vectors whose maximum is above the optimal value.
pub fn informed(choices: &[Choice<u64>], next: &[Vec<u64>], budget: &Budget) -> Decided<Vec<u64>> {
    let mut all = Vec::new();
    for choice in choices {
        let (width, mut vector) = (choice.reward.len(), choice.reward.clone());
        for branch in &choice.branches {
            budget.check()?;
            let projected = project(branch, &next[branch.context], width);
            for (s, entry) in vector.iter_mut().enumerate() {
                *entry += projected[s..].iter().step_by(width).max().expect("a context has a vector");
            }
        }
        let noise = fixed::noise(choice);
        all.extend(vector.into_iter().map(|x| ONE.min(x + noise)));
    }
    Ok(all)
}
