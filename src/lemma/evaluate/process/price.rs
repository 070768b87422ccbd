//! About how many steps of work a quantity takes on a model, so that a search can pass over the dear ones.
//!
//! The solvers keep to a time budget and count no work. A search that timed them would not repeat. The factors here
//! are fitted to their times on generated models, at about 40 ns a step, and are often off by a factor of ten.

use crate::model::Model;
use crate::solve::plan::small::has_few_histories;
use crate::solve::quantities::{Group, Quantity};
use itertools::Itertools;
use libm::pow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// With fewer histories than this, all are taken to be possible.
const FEW_HISTORIES: f64 = 300.0;
/// Sets of states that are followed from step to step.
const MOST_SUPPORTS: usize = 200;

/// The possible histories, summed over the steps, as far as the zeros of the tables show. With `merges`, all those
/// that leave the same state certain count as one.
fn histories(model: &Model, merges: bool) -> f64 {
    let branching = (model.actions() * model.observations()) as f64;
    let all = pow(branching, (model.horizon() - 1) as f64) * (model.observations() * model.horizon().min(2)) as f64;
    let Some(pomdp) = model.pomdp().filter(|_| all > FEW_HISTORIES) else { return all + model.horizon() as f64 };
    // Each set of possible states, with the number of histories that leave it.
    let split = |level: &mut BTreeMap<Vec<usize>, f64>, states: BTreeSet<usize>, [step, action]: [usize; 2], count| {
        let shown = |s: usize| pomdp.emitted(step, action, s).iter().map(|(o, _)| (*o, s)).collect_vec();
        for (_, support) in states.into_iter().flat_map(shown).into_group_map().into_iter().sorted() {
            let is_merged = merges && support.len() == 1;
            let known = level.entry(support).or_default();
            *known = if is_merged { 1.0 } else { *known + count };
        }
    };
    let (mut level, mut total) = (BTreeMap::new(), 0.0);
    split(&mut level, pomdp.initial.iter().map(|(s, _)| *s).collect(), [0, 0], 1.0);
    for step in 1..model.horizon() {
        if level.len() > MOST_SUPPORTS || total > 1e9 {
            return all;
        }
        for (support, count) in std::mem::take(&mut level) {
            total += count;
            for (action, table) in pomdp.transitions(step - 1).iter().enumerate() {
                let next = support.iter().flat_map(|s| table.rows[*s].iter().map(|(t, _)| *t));
                split(&mut level, next.collect(), [step, action], count);
            }
        }
    }
    all.min(total + level.values().sum::<f64>())
}

/// The bits of the longest denominator among the probabilities.
fn longest_denominator(model: &Model) -> f64 {
    let steps = model.pomdp().into_iter().flat_map(|own| own.emission.stored().iter().chain(own.transition.stored()));
    let tables = steps.dedup_by(|x, y| Arc::ptr_eq(x, y)).flat_map(|step| step.iter());
    tables.flat_map(|table| table.values()).map(|x| x.denom().bits()).max().unwrap_or(0) as f64
}

/// What any quantity takes on a model with these S, A, O and H.
pub fn entry_price([s, a, o, h]: [usize; 4]) -> usize {
    let [s, a, o, h] = [s, a, o, h].map(|size| size as f64);
    (500.0 + 8.0 * h * (s * (s * a + o) + o * a)) as usize
}

/// What it takes beside that. `length` is that of the tests or the window, if one is given.
pub fn price(quantity: &Quantity, model: &Model, other: Option<&Model>, length: Option<usize>) -> usize {
    let [s, a, o, h] =
        [model.states().unwrap_or(model.observations()), model.actions(), model.observations(), model.horizon()]
            .map(|size| size as f64);
    let (tables, long_numbers) = (h * s * (s * a + o), 1.0 + h / 8.0);
    let futures = o * pow(a * o, length.map_or(h.min(s).min(3.0), |length| length as f64) - 1.0);
    let ranks = h * a * o * s * s * (1.0 + s / 8.0) + h * 300.0;
    let own = match (quantity.name, quantity.group) {
        ("window", _) => 0.0,
        ("mdp_value", _) => (tables + h * s * a * o) * long_numbers,
        // Each choice of actions for the windows of one step may have to be followed, and a part of those after it.
        ("memory_value", _) if length.unwrap_or(1) < model.horizon() => {
            let windows = o * pow(a * o, length.unwrap_or(1) as f64 - 1.0);
            let choices = pow(a, windows.min(pow(o, h - 2.0)).min(o * o) * h / 6.0);
            s * (s + o) * (histories(model, true) + h * a * windows * (30.0 + choices)) * long_numbers
        }
        ("transition_rank" | "action_rank" | "emission_rank" | "separation" | "decodable_length", _) => {
            tables * s / 4.0
        }
        (name, Group::Pair) if name.ends_with("_distance") => tables,
        ("revealing", _) => ranks + h * (8_000.0 + s * s * (10.0 * s * s + futures)),
        ("revealing_length" | "m" | "predictive_length", _) => 2.0 * ranks + h * s * futures.min(o * s * s),
        // There is a linear program for each way to split the states in two, unless the table is square.
        (_, Group::Observability) => {
            let kinds =
                model.pomdp().map_or(0, |own| own.emission.stored().iter().unique_by(|step| Arc::as_ptr(step)).count());
            kinds as f64 * s * o * if s < o { 30.0 * pow(2.0, s) } else { 4.0 * s }
        }
        (_, Group::Ranks) => ranks,
        (_, Group::Regularity) => {
            let beliefs = histories(model, true);
            let rank = s.min(beliefs);
            ranks + s * rank * (beliefs * pow(1.6, rank) + h * futures) / 2.0
        }
        ("window_value" | "value_gap", _) => 8.0 * s * (s + o) * histories(model, false) * long_numbers,
        (_, Group::Windows | Group::Beliefs) => {
            let windows = (o * pow(a * o, length.unwrap_or(1) as f64 - 1.0)).min(1e3);
            2.0 * s * (s + o) * (histories(model, true) + h * windows) * long_numbers
        }
        (_, Group::Value | Group::Policy) if has_few_histories(model) => s * (s + o) * histories(model, false),
        // A given policy is followed, and nothing is planned.
        ("policy_value", _) => s * (s + o) * histories(model, true) * long_numbers / a,
        (_, Group::Value | Group::Policy) => s * (s + o) * histories(model, true) * long_numbers + h * 15_000.0,
        (_, Group::Pair | Group::PairAndPolicy) => {
            // Histories that are possible in both models seldom merge, since the ratios of their likelihoods differ.
            let both = |merges| [model, other.unwrap_or(model)].map(|own| histories(own, merges));
            let ([first, second], [all, others]) = (both(true), both(false));
            // A distance follows a history no further once one model has ruled it out.
            let alone = if quantity.name == "value_difference" { first + second } else { h * a * o };
            3.0 * s * (s + o) * (alone + all.min(others)) * long_numbers
        }
    };
    (own * (1.0 + longest_denominator(model) / 12.0)) as usize
}
