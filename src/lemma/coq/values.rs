//! The values of an instance as Coq terms, in the forms of `proofs/compute/Witnesses.v`.

use super::code::Sort;
use crate::exact::sparse;
use crate::lemma::evaluate::{Key, Policy, Process, Rules, Value};
use crate::lemma::instances::Entry;
use crate::lemma::numbers::{Array, Meter, Number};
use crate::lemma::tree::{Binder, Property, Type};
use crate::model::{SILENT, Trace};
use crate::solve::analysis::{Analysis, Settings};
use crate::solve::structure::core_tests::Tests;
use crate::solve::structure::dynamics;
use itertools::Itertools;
use num_traits::Signed;
use std::sync::Arc;

fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", items.into_iter().join("; "))
}

/// In a model's tables, the last item of a list also stands for all later ones.
fn short_list(items: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    let mut items: Vec<_> = items.into_iter().collect::<Option<_>>()?;
    while matches!(&items[..], [.., before, last] if before == last) {
        items.pop();
    }
    Some(list(items))
}

fn fraction(x: &Number) -> Option<String> {
    x.fraction().map(|x| if x.is_integer() { x.to_string() } else { format!("{} # {}", x.numer(), x.denom()) })
}

fn fractions(row: &[Number]) -> Option<String> {
    row.iter().map(fraction).collect::<Option<Vec<_>>>().map(list)
}

fn table(array: &Arc<Array>) -> Option<String> {
    short_list((0..array.height()).map(|i| short_list(array.row(i).iter().map(fraction))))
}

fn history(items: impl IntoIterator<Item = impl ToString>) -> String {
    format!("history_of {}%Z", list(items.into_iter().map(|item| item.to_string())))
}

/// In the language, a silent step shows observation 0.
fn traces(traces: impl IntoIterator<Item = Trace>) -> String {
    list(traces.into_iter().map(|trace| history(trace.0.iter().map(|item| if *item == SILENT { 0 } else { *item }))))
}

/// What the evaluator chooses when it reads a model as a PSR.
fn chosen_lists(process: &Process, meter: &Meter) -> Option<String> {
    let settings = Settings { tests: process.tests.clone(), lists_histories: true, ..Settings::default() };
    let analysis = Analysis::with(process.model()?.clone(), meter.budget, settings);
    let (form, levels, regularity) = (analysis.form().ok()?, analysis.levels().ok()?, analysis.regularity().ok()?);
    let pasts = |histories: Vec<Trace>| traces(histories.iter().map(|history| history.then(&[0])));
    // As in `dynamics::spanning_states`.
    let spanning = |level: usize| {
        let Some(before) = level.checked_sub(1) else { return vec![Trace(Vec::new())] };
        let next = levels[before].core_histories().flat_map(|(history, vector)| {
            form.steps[before].images(vector).map(move |(label, image)| (history.then(&label[..]), image))
        });
        let possible = next.filter(|(_, image)| form.readouts[level].mass_of(image).is_positive());
        possible.unique_by(|(_, image)| sparse::primitive(image.clone())).map(|(history, _)| history).collect()
    };
    let by_level =
        |own: &dyn Fn(usize) -> Option<String>| (0..process.horizon).map(own).collect::<Option<Vec<_>>>().map(list);
    let lists = [
        by_level(&|level| process.listed_tests(level, meter).ok().map(traces))?,
        if let Tests::Futures(m) = process.core_tests(meter).ok()? {
            format!("(Some {m}%Z)")
        } else {
            "None".to_owned()
        },
        by_level(&|level| Some(pasts(regularity.0[level].as_ref()?.histories.clone())))?,
        by_level(&|level| process.core_histories(level, meter).ok().map(pasts))?,
        by_level(&|level| Some(traces(dynamics::spanning_tests(form, levels, level))))?,
        by_level(&|level| Some(pasts(spanning(level))))?,
    ];
    Some(format!("(literal (Chosen_lists\n{}))", lists.join("\n")))
}

fn model(process: &Process, is_psr: bool, meter: &Meter) -> Option<String> {
    let tables = process.tables(&meter.budget).ok()?;
    let by_action = |steps: &[Vec<Arc<Array>>]| short_list(steps.iter().map(|step| short_list(step.iter().map(table))));
    let [states, actions, observations, horizon] = process.sizes();
    let fields = [
        format!("state_count := {states}; action_count := {actions}; observation_count := {observations}"),
        format!("step_count := {horizon}"),
        format!("initial_table := {}", fractions(&tables.initial.entries)?),
        format!("emission_tables := {}", by_action(&tables.emission)?),
        format!("transition_tables := {}", by_action(&tables.transition)?),
        format!("reward_tables := {}", short_list(tables.reward.iter().map(table))?),
        format!("latent_reward_tables := {}", short_list(tables.latent_reward.iter().map(table))?),
        format!("discount_factor := {}", fraction(&tables.discount)?),
        format!("starts_silently := {}; counts_costs := {}", tables.silent_start, tables.minimise),
    ];
    let chosen = if is_psr { chosen_lists(process, meter)? } else { "nothing_chosen".to_owned() };
    Some(format!("model_of (literal {{|\n{} |}})\n{chosen}", fields.join(";\n")))
}

/// A history that the rules leave out takes action 0. If they leave out none, the first law also serves those that do
/// not fit the model, so that a positive policy stays positive.
pub fn rules(rules: &Rules, is_positive: bool) -> Option<String> {
    let laws =
        rules.steps.iter().enumerate().flat_map(|(t, step)| step.iter().map(move |(seen, law)| (t + 1, seen, law)));
    let usual = match laws.clone().next().filter(|_| is_positive) {
        Some((.., law)) => fractions(law)?,
        None => "[1]".to_owned(),
    };
    let listed = laws.map(|(h, seen, law)| Some(format!("({h}%Z, {}, {})", history(seen), fractions(law)?)));
    let listed = list(listed.collect::<Option<Vec<_>>>()?);
    Some(format!("Rules {} {} {} {listed} {usual}", rules.actions, rules.steps.len(), rules.window))
}

/// `None` for a PSR that has no latent states, and for a number that is no fraction.
pub fn value(Entry { value, space, .. }: &Entry, sort: Sort, meter: &Meter) -> Option<String> {
    Some(match value {
        Value::Number(x) if sort == Sort::Whole => format!("({})%Z", fraction(x)?),
        Value::Number(x) => real(x)?,
        Value::Vector(array) => format!("vector_of (literal {})", fractions(&array.entries)?),
        Value::Matrix(array) => {
            let rows = (0..array.height()).map(|i| fractions(array.row(i))).collect::<Option<Vec<_>>>()?;
            format!("matrix_of (literal {})", list(rows))
        }
        Value::Model(process) => model(process, space.has(Property::Psr), meter)?,
        Value::Policy(Policy::Chosen(own)) => {
            format!("policy_of (literal ({}))", rules(own, space.has(Property::Positive))?)
        }
        Value::History(own) => format!("literal ({})", history(own.0.iter())),
        Value::Policy(_) | Value::Truth(_) => return None,
    })
}

pub fn real(x: &Number) -> Option<String> {
    fraction(x).map(|x| format!("Q2R (literal ({x}))"))
}

/// What stands in a table outside its ranges.
fn filler(sort: Sort) -> &'static str {
    match sort {
        Sort::Whole => "0%Z",
        Sort::Real | Sort::Statement => "0%R",
        Sort::Vector(_) => "vector_of []",
        Sort::Matrix(..) => "matrix_of []",
        Sort::Model => "model_of (literal (Tables 0 0 0 0 [] [] [] [] [] 0 false false)) nothing_chosen",
        Sort::Policy => "policy_of (uniform_rules 1 1)",
        Sort::History => "first_seen 0",
    }
}

/// A table with these indices as a function, from its entries in order.
pub fn function(indices: &[Binder], entries: &[(&[Key], String)], sort: Sort) -> String {
    let Some((first, rest)) = indices.split_first() else {
        return entries.first().map_or_else(|| filler(sort).to_owned(), |(_, text)| text.clone());
    };
    let branches = entries.chunk_by(|x, y| x.0[0] == y.0[0]).map(|same| {
        let key = if let Key::History(own) = &same[0].0[0] {
            format!("literal ({})", history(own.0.iter()))
        } else {
            format!("({})%Z", same[0].0[0])
        };
        let inner = same.iter().map(|(keys, text)| (&keys[1..], text.clone())).collect_vec();
        format!("\nIf index = {key} then ({}) else", function(rest, &inner, sort))
    });
    let ty = if first.ty == Type::History { "history" } else { "Z" };
    format!("fun index : {ty} => {} {}", branches.collect::<String>(), function(rest, &[], sort))
}
