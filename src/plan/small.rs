//! The optimal value of a model whose histories can simply be listed.

use super::Process;
use crate::exact::{Interval, Z};
use crate::model::Model;

const MOST_HISTORIES: usize = 4096;

pub fn has_few_histories(model: &Model) -> bool {
    let branching = model.actions() * model.observations();
    branching.checked_pow(model.horizon() as u32).is_some_and(|histories| histories <= MOST_HISTORIES)
}

pub fn value(process: &Process) -> Interval {
    let total: Z = process.roots.iter().map(|root| best(process, 0, root.context, &root.belief)).sum();
    process.value(total.clone(), total)
}

fn best(process: &Process, level: usize, context: usize, belief: &[Z]) -> Z {
    let worth = |choice| {
        let children = process.children(level, choice, belief);
        let ahead: Z = children.map(|(branch, child)| best(process, level + 1, branch.context, &child)).sum();
        process.reward(level, choice, belief) + ahead * &process.scales[level].future
    };
    process.choices(level, context).iter().map(worth).max().expect("there is an action")
}
