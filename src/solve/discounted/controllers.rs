//! The value of a given controller.

use super::evidence;
use super::plans::{Plan, evaluate};
use super::problem::Problem;
use super::proof::Prover;
use super::work::Effort;
use crate::base::budget::{Budget, Decided, within};
use crate::certificate::discounted::Horizon;
use crate::certificate::discounted::tables::{ONE, Tables};
use crate::exact::Interval;
use crate::model::Controller;
use rustc_hash::FxHashMap;

/// Numbers in the vectors of all nodes.
const MOST_ENTRIES: usize = 40_000_000;
const MOST_WORK: u64 = 100_000_000_000;

/// The controller's value, to about `precision` in the search's units. `tables` are those of the model, and `opposite`
/// those with its rewards negated: what the controller is sure to earn there bounds it from the other side.
pub fn value(
    controller: &Controller,
    [tables, opposite]: [&Tables; 2],
    horizon: Horizon,
    precision: f64,
    budget: &Budget,
) -> Interval {
    let end = |tables: &Tables, budget: &Budget| {
        tables.value([least(controller, tables, horizon, precision, budget).unwrap_or(0), ONE], horizon)
    };
    end(tables, &budget.share(2)).meet(end(opposite, budget))
}

/// What the controller earns at least, in fixed point.
fn least(controller: &Controller, tables: &Tables, horizon: Horizon, precision: f64, budget: &Budget) -> Option<u64> {
    let problem = Problem::new(tables, budget).ok()?;
    let (mut plans, roots) = plans(controller, &problem).ok()?;
    evaluate(
        &mut plans,
        &problem,
        Effort { tolerance: precision / 4.0, most_work: MOST_WORK, budget: &budget.share(2) },
    );
    let prover = Prover { tables, horizon, gap: precision, budget };
    Some(prover.prove(evidence::of_plans(&problem, &plans, &roots))?.bound)
}

/// A plan for each node and each block in which it can be entered, and the plan of each first observation.
fn plans(controller: &Controller, problem: &Problem) -> Decided<(Vec<Plan>, Vec<usize>)> {
    let (mut numbers, mut met) = (FxHashMap::default(), Vec::new());
    let mut number = |node: Option<&usize>, block: usize, met: &mut Vec<(usize, usize)>| {
        *numbers.entry((node.copied().unwrap_or(0), block)).or_insert_with_key(|pair| {
            met.push(*pair);
            met.len() - 1
        })
    };
    let roots =
        problem.roots.iter().map(|(o, _)| number(controller.start.get(o), problem.start_block(), &mut met)).collect();
    let (mut plans, mut entries) = (Vec::new(), 0);
    while let Some(&(node, block)) = met.get(plans.len()) {
        let (node, own) = (&controller.nodes[node], &problem.blocks[block]);
        let branches = &own.moves[node.action].branches;
        let next =
            branches.iter().map(|branch| number(node.next.get(&branch.observation), branch.block, &mut met)).collect();
        entries += own.states.len() + 4 * branches.len() + 16;
        within(entries, MOST_ENTRIES, "numbers for the nodes of the controller")?;
        plans.push(Plan { block, action: node.action, next, vector: vec![0.0; own.states.len()] });
    }
    Ok((plans, roots))
}
