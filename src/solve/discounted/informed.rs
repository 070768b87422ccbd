//! The first upper bound: the values of an agent who learns each state one step late.

use super::problem::{Move, Problem, largest};
use crate::base::budget::Budget;
use rayon::prelude::*;

/// Multiplications in all the backups together. A bound that is cut short is only looser.
const MOST_WORK: u64 = 4_000_000_000;

/// By block, action and place.
pub type Corners = Vec<Vec<Vec<f64>>>;

/// Numbers that a backup does not raise, within about `tolerance` of the least such.
pub fn informed(problem: &Problem, tolerance: f64, budget: &Budget) -> Corners {
    let by_block = problem.blocks.iter().map(|block| vec![vec![0.0; block.states.len()]; problem.actions]);
    let (mut corners, mut work): (Corners, _) = (by_block.collect(), 0);
    // An agent who sees the state is cheaper to value, and gives a good start.
    for sees_state in [true, false] {
        loop {
            let (after, done) = backed_up(problem, &corners, sees_state);
            let changes = after.iter().flatten().flatten().zip(corners.iter().flatten().flatten()).map(|(x, y)| x - y);
            let (least, most) = changes.fold((f64::MAX, f64::MIN), |(least, most), x| (least.min(x), most.max(x)));
            (corners, work) = (after, work + done as u64);
            if problem.has_converged(most - least, tolerance) || work > MOST_WORK || budget.is_spent() {
                corners.iter_mut().flatten().flatten().for_each(|x| *x = (*x + most * problem.recurrence()).min(1.0));
                break;
            }
        }
        if budget.is_spent() {
            break;
        }
    }
    corners
}

pub fn best_by_place(by_action: &[Vec<f64>]) -> Vec<f64> {
    let mut best = by_action[0].clone();
    by_action.iter().for_each(|values| best.iter_mut().zip(values).for_each(|(best, x)| *best = best.max(*x)));
    best
}

/// One backup of all corners, and the work that it took.
fn backed_up(problem: &Problem, corners: &Corners, sees_state: bool) -> (Corners, usize) {
    let best: Vec<Vec<f64>> = corners.iter().map(|by_action| best_by_place(by_action)).collect();
    let most_paid = |observation| largest((0..problem.actions).map(|a| problem.observed_reward(observation, a))).1;
    let vector = |choice: &Move| match sees_state || !problem.tables.has_observed_rewards() && choice.is_deterministic()
    {
        true => {
            let after = |index: usize| {
                let branch = &choice.branches[index];
                (best[branch.block].as_slice(), most_paid(branch.observation))
            };
            (choice.vector(after), choice.size)
        }
        false => informed_vector(problem, choice, corners),
    };
    let is_large =
        problem.blocks.iter().flat_map(|block| &block.moves).map(|choice| choice.size).sum::<usize>() > 20_000;
    let of_block = |moves: &Vec<Move>| -> (Vec<Vec<f64>>, Vec<usize>) {
        if is_large { moves.par_iter().map(vector).unzip() } else { moves.iter().map(vector).unzip() }
    };
    let (after, work): (Corners, Vec<_>) = problem.blocks.iter().map(|block| of_block(&block.moves)).unzip();
    (after, work.iter().flatten().sum())
}

/// From each state by itself, the best next action for each observation.
fn informed_vector(problem: &Problem, choice: &Move, corners: &Corners) -> (Vec<f64>, usize) {
    let actions = problem.actions;
    // For each target: its branches, and for each of them what each next action is worth.
    let mut worths = vec![(Vec::new(), Vec::new()); choice.targets];
    for (index, branch) in choice.branches.iter().enumerate() {
        for (target, place, chance) in &branch.emission {
            let (branches, values) = &mut worths[*target as usize];
            let worth =
                |a: usize| corners[branch.block][a][*place as usize] + problem.observed_reward(branch.observation, a);
            branches.push(index);
            values.extend((0..actions).map(|a| chance * worth(a)));
        }
    }
    let (mut sums, mut work) = (vec![0.0; choice.branches.len() * actions], 0);
    let mut value = |place: usize| {
        for (target, weight) in choice.row(place) {
            let (branches, values) = &worths[*target as usize];
            work += values.len();
            for (index, values) in branches.iter().zip(values.chunks_exact(actions)) {
                sums[index * actions..].iter_mut().zip(values).for_each(|(sum, x)| *sum += weight * x);
            }
        }
        work += sums.len();
        sums.chunks_exact_mut(actions).map(|sums| largest(sums.iter_mut().map(std::mem::take)).1).sum::<f64>()
    };
    let vector = choice.reward.iter().enumerate().map(|(place, reward)| reward + value(place)).collect();
    (vector, work)
}
