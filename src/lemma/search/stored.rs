//! Witness files, and the parts that shards print. An instance that is read is checked again.

use super::constants::{self, Bound, Bounds, PLACES};
use super::trial::{self, Trial};
use super::{Example, Part, Report, Tally, UNIT};
use crate::budget::Budget;
use crate::error::Result;
use crate::format::json::{self, Node};
use crate::lemma::Library;
use crate::lemma::evaluate::{MOST_WORK, Outcome};
use crate::lemma::instances::{self, Instance};
use crate::lemma::numbers::Meter;
use crate::lemma::tree::Item;
use crate::workers;
use itertools::Itertools;
use serde_json::{Map, Value as Json, json};
use std::collections::BTreeMap;

pub const WITNESS_FORMAT: &str = "lemma-witness/1";

pub fn write_instance(lemma: &Item, instance: &Instance) -> Json {
    let entries = instance
        .0
        .iter()
        .map(|(place, entry)| (instances::name(lemma, place), instances::write(&entry.value, &entry.space.shape)));
    entries.collect::<Map<_, _>>().into()
}

/// The lemma on the instance at `node`.
fn read_trial(lemma: &Item, node: &Node, budget: Budget) -> Result<Trial> {
    let (mut values, mut error) = (BTreeMap::from_iter(node.members()?), None);
    let trial = Trial::of(lemma, &Meter::new(MOST_WORK, budget), &mut |place, space, _, meter| {
        let name = instances::name(lemma, place);
        let found = values.remove(&name).ok_or_else(|| node.error(format!("it has no value for `{name}`")));
        match found.and_then(|value| instances::read(&value, space)) {
            Ok(value) => trial::checked(value, space, meter),
            Err(cause) => Ok(Err(error.insert(cause).to_string())),
        }
    });
    match (
        error,
        values
            .values()
            .next()
            .filter(|_| trial.judgement.rejected_by.is_none() && trial.judgement.finding().outcome <= Outcome::Tied),
    ) {
        (Some(error), _) => Err(error),
        (None, Some(extra)) => Err(extra.error("the lemma has no such `given`")),
        (None, None) => Ok(trial),
    }
}

impl Example {
    /// A file that holds the lemma's text too, so that it replays by itself.
    pub fn file(&self, lemma: &Item) -> String {
        let text = lemma.source.text.lines().collect_vec();
        json::pretty(&json!({"format": WITNESS_FORMAT, "lemma": lemma.name, "instance": self.instance, "text": text}))
    }
}

/// Checks the lemma of a witness file on its instance.
pub fn replay(text: &str, budget: Budget) -> Result<Report> {
    let (lemma, part) = workers::on_deep_stack(|| {
        let node = Node::parse(text)?;
        node.format(&[WITNESS_FORMAT])?;
        let fields = node.fields(&["format", "lemma", "instance", "text"])?;
        let (name, lines) = (fields.need("lemma")?, fields.need("text")?);
        let library =
            Library::parse("its text", &lines.read::<Vec<String>>()?.join("\n")).map_err(|cause| lines.error(cause))?;
        let lemma = library.lemma(&name.text()?).map_err(|cause| name.error(cause))?;
        let mut trial = read_trial(&lemma, &fields.need("instance")?, budget)?;
        let mut part = Part { units: 1, ..Part::default() };
        if lemma.constants().next().is_some() {
            part.bounds.offer(&super::Search::new(&lemma, None, None, 0, &budget)?, 0, &mut trial, None);
        }
        part.tallies.entry(0).or_insert(Tally { is_finished: true, ..Tally::default() }).count(&lemma, &trial);
        match trial.judgement.finding().outcome {
            Outcome::Violated => part.witness = Some((0, trial.instance)),
            Outcome::Holds => part.tightest = Some((0.0, 0, trial.instance)),
            _ => {}
        }
        Result::Ok((lemma, part))
    })?;
    Ok(part.report(&lemma, budget))
}

impl Part {
    pub fn write(&self, lemma: &Item) -> Json {
        let bound = |(constant, bound): (&usize, &Bound)| {
            let best = bound
                .best
                .as_ref()
                .map(|(place, unit, instance)| json!([place, unit, write_instance(lemma, instance)]));
            json!([constant, best, bound.by_size.iter().collect_vec()])
        };
        json!({
            "tallies": self.tallies,
            "witness": self.witness.as_ref().map(|(unit, instance)| json!([unit, write_instance(lemma, instance)])),
            "tightest": self.tightest.as_ref().map(|(slack, unit, instance)| json!([slack.to_string(), unit, write_instance(lemma, instance)])),
            "bounds": self.bounds.0.iter().map(bound).collect_vec(),
        })
    }

    /// The chosen units of a search that has `units` in all.
    pub fn read(
        lemma: &Item,
        node: &Node,
        units: usize,
        is_chosen: impl Fn(usize) -> bool + Sync,
        budget: Budget,
    ) -> Result<Self> {
        workers::on_deep_stack(|| {
            let fields = node.fields(&["tallies", "witness", "tightest", "bounds"])?;
            let mut part = Self { units, tallies: fields.need("tallies")?.read()?, ..Self::default() };
            if !part.tallies.iter().all(|(unit, tally)| *unit < units && is_chosen(*unit) && tally.instances() <= UNIT)
            {
                return Err(node.error("these are not the results of this shard"));
            }
            if let Some(witness) = fields.get("witness") {
                let items = witness.items_for(2, "field")?;
                let (unit, trial) = (items[0].whole()?, read_trial(lemma, &items[1], budget)?);
                if !trial.judgement.is_violated() || !part.tallies.get(&unit).is_some_and(|tally| tally.ends_search) {
                    return Err(witness.error("this counterexample was not confirmed"));
                }
                part.witness = Some((unit, trial.instance));
            }
            if let Some(tightest) = fields.get("tightest") {
                let items = tightest.items_for(3, "field")?;
                let slack = items[0].text()?.parse().map_err(|_| items[0].error("a slack is malformed"))?;
                part.tightest = Some((slack, items[1].whole()?, read_trial(lemma, &items[2], budget)?.instance));
            }
            part.bounds = Bounds(
                fields
                    .need("bounds")?
                    .items()?
                    .iter()
                    .map(|bound| read_bound(lemma, bound, budget))
                    .collect::<Result<_>>()?,
            );
            Ok(part)
        })
    }
}

fn read_bound(lemma: &Item, node: &Node, budget: Budget) -> Result<(usize, Bound)> {
    let items = node.items_for(3, "field")?;
    let (constant, by_size) = (items[0].whole()?, BTreeMap::from_iter(items[2].read::<Vec<((String, usize), u32)>>()?));
    let mut best = None;
    if !items[1].is_null() {
        let items = items[1].items_for(3, "field")?;
        best = Some((items[0].read::<u32>()?, items[1].whole()?, read_trial(lemma, &items[2], budget)?.instance));
    }
    let is_proved = |(place, _, instance): &(u32, usize, Instance)| {
        *place < PLACES && constants::rules_out(lemma, instance, constant, *place, &Meter::new(MOST_WORK, budget))
    };
    let highest = best.as_ref().map(|(place, ..)| place);
    match lemma.constants().contains(&constant) && best.iter().all(is_proved) && by_size.values().max() <= highest {
        true => Ok((constant, Bound { best, by_size })),
        false => Err(node.error("this bound on a constant was not confirmed")),
    }
}
