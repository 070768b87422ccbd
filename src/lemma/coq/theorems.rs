//! Theorems about one instance, which Coq proves by computing: that it refutes a lemma, or meets its hypotheses.

use super::scope::sort_of;
use super::store::wrapped;
use super::{Statements, doubts, files, names, values};
use crate::base::budget::Budget;
use crate::lemma::check::Check;
use crate::lemma::evaluate::{History, Policy, Value};
use crate::lemma::instances::Instance;
use crate::lemma::numbers::{MOST_WORK, Meter, Number};
use crate::lemma::tree::{Binder, GlobalKind, Item};
use itertools::Itertools;
use std::collections::BTreeSet;

/// Beyond these, Coq would take minutes: steps of the evaluator's work, histories of a model, and bytes of the values.
const MOST_STEPS: u64 = 5_000_000;
const MOST_HISTORIES: usize = 5_000;
const MOST_TEXT: usize = 200_000;
/// Beyond this many steps, it may.
const MOST_SAFE_STEPS: u64 = 300_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shows {
    /// `NAME_refuted`.
    Refutation,
    /// `NAME_instance`.
    Instance,
}

pub struct Theorem {
    pub shows: Shows,
    pub text: String,
    /// The files that it imports.
    pub imports: BTreeSet<&'static str>,
    /// Why its proof may fail. It is then only attempted, so that the project builds either way.
    pub doubt: Option<&'static str>,
}

/// The name and value of each `given`.
fn givens(item: &Item, instance: &Instance, meter: &Meter) -> Option<Vec<(String, String)>> {
    let given = |(place, indices, domain): (usize, &[Binder], _)| {
        let own = instance.0.iter().filter(|((given, _), _)| *given == place);
        let entries = own.map(|((_, keys), entry)| Some((&keys[..], values::value(entry, sort_of(domain), meter)?)));
        let value = values::function(indices, &entries.collect::<Option<Vec<_>>>()?, sort_of(domain));
        Some((format!("{}_{place}", names::plain(&item.globals[place].name)), value))
    };
    item.givens().map(given).collect()
}

fn most_histories(instance: &Instance) -> usize {
    let models = instance.0.values().filter_map(|entry| entry.value.model().ok());
    models.map(|model| History::axis([model.observations, model.actions, model.horizon]).length).max().unwrap_or(0)
}

impl Theorem {
    /// For the lemma that has this `name` in Coq. An error says why there is none.
    pub fn of(shows: Shows, name: &str, item: &Item, instance: &Instance, budget: Budget) -> Result<Self, String> {
        let mut alone = Statements::default();
        let own = alone.add("lemma", item).map_err(|error| error.to_string())?;
        let root = format!("{own}_{}", if shows == Shows::Refutation { "statement" } else { "nonvacuous" });
        let statement = alone.store.text([root]);
        let words = files::words_behind(&statement);
        let meter = &Meter::new(MOST_WORK, budget);
        let comparison = Check::of(item).deciding(instance, meter);
        let steps_of_work = meter.work();
        let is_too_large =
            steps_of_work > MOST_STEPS || words.contains("histories") && most_histories(instance) > MOST_HISTORIES;
        let too_large = || "the instance is too large for Coq to compute".to_owned();
        if is_too_large {
            return Err(too_large());
        }
        let rules = [("is_spanner_rule", "spanner"), ("is_design_rule", "design")];
        let rules = rules.into_iter().filter(|(test, _)| words.contains(test));
        let mut values = rules.map(|(_, rule)| (rule.to_owned(), format!("computed_{rule}"))).collect_vec();
        values.extend(givens(item, instance, meter).ok_or("only a model with latent states can be written for Coq")?);
        if values.iter().map(|(_, value)| value.len()).sum::<usize>() > MOST_TEXT {
            return Err(too_large());
        }

        let mut steps = values.iter().map(|(name, value)| format!("pose ({name} := {value})")).collect_vec();
        let values = values.iter().map(|(name, _)| name.as_str()).collect_vec();
        let mut doubt = doubts::of_lemma(item).or((steps_of_work > MOST_SAFE_STEPS).then_some("it may take too long"));
        let (theorem, claim) = match shows {
            Shows::Refutation => {
                doubt = doubt.or_else(|| doubts::of_sides(item, comparison.as_ref()?, meter));
                let around = comparison.iter().flat_map(|comparison| &comparison.at);
                let suspects = around.filter_map(|(_, value)| match value {
                    Value::Policy(Policy::Chosen(rules)) => values::rules(rules, false),
                    _ => None,
                });
                let suspects = Some(suspects.format("; ").to_string()).filter(|listed| !listed.is_empty());
                steps.extend(suspects.map(|listed| format!("pose (suspected := [{listed}] : Suspects)")));
                steps.extend(refuting(name, item, &values));
                (format!("{name}_refuted"), format!("~ {name}_statement"))
            }
            Shows::Instance => {
                steps.extend(instantiating(item, &values));
                (format!("{name}_instance"), format!("{name}_nonvacuous"))
            }
        };
        let lines = |end| steps.iter().map(|step| wrapped(step, "  ", "    ").replace('\n', "\n  ")).join(end);
        let text = match doubt {
            None => format!("Theorem {theorem} : {claim}.\nProof.\n{}.\nQed.\n", lines(".\n")),
            Some(why) => format!(
                "(** Theorem {theorem} : {claim}.\n    It is only attempted, since {why}. *)\n\
                 Goal True.\n  attempt {theorem} ({claim}) by (\n{}).\nDefined.\n",
                lines(";\n")
            ),
        };
        Ok(Self { shows, text, imports: files::twins_of(&words), doubt })
    }
}

/// The least value of each constant, if it has one.
fn constants(item: &Item) -> Vec<Option<Number>> {
    let least = |place: usize| match &item.globals[place].kind {
        GlobalKind::Constant { least } => least.as_ref().map(Number::from),
        _ => None,
    };
    item.constants().map(least).collect()
}

/// The statement has a bound on each constant, and a second one if it has a least value.
fn bounds(constants: &[Option<Number>]) -> usize {
    constants.len() + constants.iter().flatten().count()
}

fn refuting(name: &str, item: &Item, values: &[&str]) -> [String; 3] {
    let constants = constants(item);
    let unknown = (0..constants.len()).map(|number| format!("constant{number}")).collect_vec();
    let parts = unknown.iter().map(String::as_str).chain(std::iter::repeat_n("_", bounds(&constants)));
    let pattern =
        if unknown.is_empty() { "statement".to_owned() } else { format!("({} & statement)", parts.format(" & ")) };
    let all = unknown.iter().map(String::as_str).chain(values.iter().copied()).map(|each| format!(" {each}")).join("");
    [
        format!("intros {pattern}"),
        format!("assert (witness : {name}_hypotheses{all} /\\ ~ {name}_claims{all}) by by_computation"),
        format!(
            "exact (proj2 witness (statement {}(proj1 witness)))",
            values.iter().map(|each| format!("{each} ")).join("")
        ),
    ]
}

/// Each constant has its least value, or 1.
fn instantiating(item: &Item, values: &[&str]) -> Vec<String> {
    let constants = constants(item);
    let chosen = constants.iter().filter_map(|least| values::real(least.as_ref().unwrap_or(&Number::ONE)));
    let mut steps = chosen.map(|value| format!("exists ({value})")).collect_vec();
    steps.extend(std::iter::repeat_n("(split; [by_computation |])".to_owned(), bounds(&constants)));
    steps.extend((!values.is_empty()).then(|| format!("exists {}", values.join(", "))));
    steps.push("by_computation".to_owned());
    steps
}
