//! The optimal value of a model whose histories can simply be listed.

use super::Process;
use crate::base::budget::{Budget, Decided};
use crate::exact::{Interval, Z};
use crate::model::Model;
use itertools::Itertools;
use num_traits::Zero;

const MOST_HISTORIES: usize = 4096;

pub fn has_few_histories(model: &Model) -> bool {
    let branching = model.actions() * model.observations();
    branching.checked_pow(model.horizon() as u32).is_some_and(|histories| histories <= MOST_HISTORIES)
}

pub fn value(process: &Process, budget: &Budget) -> Decided<Interval> {
    let roots = process.roots.iter().map(|root| best(process, 0, root.context, &root.belief, budget));
    roots.sum::<Decided<Z>>().map(|total| process.value(total.clone(), total))
}

fn best(process: &Process, level: usize, context: usize, belief: &[Z], budget: &Budget) -> Decided<Z> {
    budget.check()?;
    let worth = |choice| {
        let children = process.children(level, choice, belief);
        let ahead = children.map(|(branch, child)| best(process, level + 1, branch.context, &child, budget));
        Ok(process.reward(level, choice, belief) + ahead.sum::<Decided<Z>>()? * &process.scales[level].future)
    };
    process.choices(level, context).iter().map(worth).fold_ok(Z::zero(), Z::max)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    #[test]
    fn listing_agrees_with_the_planner_and_keeps_to_its_budget() {
        let all = Budget::unlimited();
        let model = Model::family("tiger", &["horizon=4"], 0).unwrap();
        let process = Process::new(&model, &all).unwrap();
        assert_eq!(value(&process, &all), Ok(crate::solve::plan::optimum(&model, || Ok(&process), &all).value));
        assert!(value(&process, &Budget::new(Duration::ZERO)).is_err());
    }
}
