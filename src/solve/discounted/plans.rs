//! The nodes of a controller with their alpha vectors, and how to value them.

use super::problem::{Belief, Move, Problem, mass};
use super::work::{Effort, Work, map};
use itertools::izip;
use nalgebra::{DMatrix, DVector};

/// Up to this many numbers, a controller is valued by elimination if backups would take longer.
const MOST_UNKNOWNS: usize = 500;

/// A belief of mass 1, with the observation that led to it.
#[derive(Clone)]
pub struct Site {
    pub block: usize,
    pub observation: usize,
    pub belief: Belief,
}

/// An action, and the plan to follow after each of its branches.
#[derive(Clone)]
pub struct Plan {
    pub block: usize,
    pub action: usize,
    pub next: Vec<usize>,
    /// By place, at most the backup of the next plans' vectors, and so at most its value.
    pub vector: Vec<f64>,
}

impl Plan {
    pub fn choice<'a>(&self, problem: &'a Problem) -> &'a Move {
        &problem.blocks[self.block].moves[self.action]
    }

    /// The backup of the next plans' vectors.
    pub fn backed_up(&self, plans: &[Self], problem: &Problem) -> Vec<f64> {
        let choice = self.choice(problem);
        choice.vector(|branch| {
            let next = &plans[self.next[branch]];
            (&next.vector, problem.observed_reward(choice.branches[branch].observation, next.action))
        })
    }
}

/// The work of one backup of each plan.
pub fn sweep_work(plans: &[Plan], problem: &Problem) -> usize {
    plans.iter().map(|plan| 2 * plan.choice(problem).size + 100).sum()
}

/// Brings the vectors of plans that lead only to each other close to their values, from below, whatever they were.
/// Returns the work done.
pub fn evaluate(plans: &mut [Plan], problem: &Problem, effort: Effort) -> u64 {
    let (each, mut work) = (sweep_work(plans, problem), Work::default());
    let unknowns: usize = plans.iter().map(|plan| plan.vector.len()).sum();
    if unknowns <= MOST_UNKNOWNS && (unknowns.pow(3) as f64) < each as f64 * problem.recurrence() * 8.0 {
        solve(plans, problem);
        work += unknowns.pow(3) / 4;
    }
    loop {
        let (mut least, mut most) = (f64::MAX, f64::MIN);
        let vectors = map(plans, each, |plan| plan.backed_up(plans, problem));
        for (plan, vector) in plans.iter_mut().zip(vectors) {
            for (before, after) in plan.vector.iter().zip(&vector) {
                let change = after - before;
                (least, most) =
                    (if change < least { change } else { least }, if change > most { change } else { most });
            }
            plan.vector = vector;
        }
        work += each;
        let is_close = problem.has_converged(most - least, effort.tolerance);
        if is_close || work.done >= effort.most_work || effort.budget.is_spent() {
            let later = least * problem.recurrence();
            plans.iter_mut().flat_map(|plan| &mut plan.vector).for_each(|value| *value = (*value + later).max(0.0));
            return work.done;
        }
    }
}

/// Sets the vectors to the solution of their linear equations, unless floats find none.
fn solve(plans: &mut [Plan], problem: &Problem) {
    let ends = plans.iter().scan(0, |end, plan| Some(std::mem::replace(end, *end + plan.vector.len())));
    let (starts, unknowns): (Vec<usize>, usize) = (ends.collect(), plans.iter().map(|plan| plan.vector.len()).sum());
    let (mut matrix, mut rewards) = (DMatrix::<f64>::identity(unknowns, unknowns), DVector::zeros(unknowns));
    for (plan, start) in plans.iter().zip(&starts) {
        let choice = plan.choice(problem);
        for (place, row) in (0..plan.vector.len()).zip(*start..) {
            rewards[row] = choice.reward[place];
            for (branch, next, child) in izip!(&choice.branches, &plan.next, choice.children(&[(place as u32, 1.0)])) {
                rewards[row] += mass(&child) * problem.observed_reward(branch.observation, plans[*next].action);
                child.iter().for_each(|(place, p)| matrix[(row, starts[*next] + *place as usize)] -= p);
            }
        }
    }
    if let Some(values) = matrix.lu().solve(&rewards).filter(|values| values.iter().all(|x| x.is_finite())) {
        plans.iter_mut().flat_map(|plan| &mut plan.vector).zip(&values).for_each(|(own, x)| *own = x.clamp(0.0, 1.0));
    }
}

/// The plans that these lead to, in the order in which they are met, and the new number of each.
pub fn reachable(plans: &[Plan], first: impl IntoIterator<Item = usize>) -> (Vec<usize>, Vec<usize>) {
    let (mut order, mut numbers) = (Vec::new(), vec![usize::MAX; plans.len()]);
    let mut meet = |plan: usize, order: &mut Vec<usize>| {
        if numbers[plan] == usize::MAX {
            numbers[plan] = order.len();
            order.push(plan);
        }
    };
    first.into_iter().for_each(|plan| meet(plan, &mut order));
    let mut done = 0;
    while let Some(&plan) = order.get(done) {
        plans[plan].next.iter().for_each(|next| meet(*next, &mut order));
        done += 1;
    }
    (order, numbers)
}
