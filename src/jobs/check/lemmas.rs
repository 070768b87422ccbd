//! The lemmas of a user's files in a run of `check`: their searches, their witnesses, and their part of a shard.

use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::shard::Shard;
use crate::format::json::Node;
use crate::jobs::Context;
use crate::lemma::Library;
use crate::lemma::check::{Check, Example, Part, Report, witness_file};
use crate::lemma::search::Extent;
use crate::lemma::tree::Item;
use crate::model::Model;
use itertools::Itertools;
use serde_json::{Value, json};
use std::sync::Arc;

/// The searches of some lemmas, which share one budget.
pub struct Searches<'a> {
    pub lemmas: &'a [Arc<Item>],
    pub model: Option<&'a Model>,
    pub extent: Extent,
}

impl Searches<'_> {
    /// Each gets an equal share of the time that is left, so that a slow one leaves some for the
    /// others. Those that were cut short then share what the others did not need.
    pub fn run(&self, shard: Shard, budget: Budget, context: &Context) -> Result<Vec<Part>> {
        // A lemma that has no place for the model is refused before any other is searched.
        self.lemmas.iter().try_for_each(|lemma| Check::on(lemma, self.model).map(drop))?;
        let mut parts = vec![None::<Part>; self.lemmas.len()];
        context.with_progress(Some(self.lemmas.len()), |bar| {
            for _ in 0..2 {
                let is_open = |part: &Option<Part>, unit| {
                    shard.is_dealt(unit) && part.as_ref().is_none_or(|part| part.lacks(unit))
                };
                let has_work = |part: &Option<Part>| {
                    let needed = |own: &Part| (0..own.units - own.optional).any(|unit| is_open(part, unit));
                    part.as_ref().is_none_or(|own| own.last_unit().is_none() && needed(own))
                };
                let waiting = self.lemmas.iter().zip(&mut parts).filter(|(_, part)| has_work(part)).collect_vec();
                for (left, (lemma, part)) in (1..=waiting.len()).rev().zip(waiting) {
                    bar.set_message(lemma.name.clone());
                    let check = Check::on(lemma, self.model)?;
                    let units = check.effort(self.extent).units();
                    // The search asks about each unit when a worker is free for it.
                    let is_chosen = |unit| {
                        bar.set_units(unit, units);
                        is_open(part, unit)
                    };
                    let more = check.run(self.extent, context.seed, budget.share(left), is_chosen);
                    bar.inc(part.is_none().into());
                    part.get_or_insert(Part::new(more.units, more.optional)).join(more);
                }
            }
            Ok(parts.into_iter().flatten().collect())
        })
    }
}

/// The name and text of a file for each counterexample, and for each instance that bounds a constant.
pub fn witness_files(reports: &[Report]) -> impl Iterator<Item = (String, String)> {
    let files = reports.iter().flat_map(|report| {
        let name = report.name();
        let stem = name.clone();
        let constants = report
            .constants
            .iter()
            .filter_map(move |constant| Some((format!("{stem}.{}", constant.name), constant.witness.as_ref()?)));
        report
            .witness
            .iter()
            .map(move |witness| (name.clone(), witness))
            .chain(constants)
            .map(|(name, witness): (_, &Example)| (name, witness_file(&report.lemma, &witness.instance)))
    });
    // Two files may have lemmas of one name, and a file system may not tell letter case.
    let mut taken = std::collections::BTreeMap::<String, usize>::new();
    files.map(move |(name, text)| {
        match *taken.entry(name.to_lowercase()).and_modify(|times| *times += 1).or_insert(1) {
            1 => (format!("{name}.json"), text),
            times => (format!("{name}-{times}.json"), text),
        }
    })
}

/// What a shard says of its lemmas, so that [`Described`] needs no file.
pub fn describe(lemmas: &[Arc<Item>], parts: &[Part], extent: Extent) -> Value {
    let sources = lemmas.iter().map(|lemma| &lemma.source).unique_by(|source| Arc::as_ptr(source)).collect_vec();
    let lemma = |(lemma, part): (&Arc<Item>, &Part)| {
        json!([sources.iter().position(|source| Arc::ptr_eq(source, &lemma.source)), lemma.name, part.units])
    };
    json!({
        "files": sources.iter().map(|source| [&source.name, &source.text]).collect_vec(),
        "lemmas": lemmas.iter().zip(parts).map(lemma).collect_vec(),
        "random": extent.instances,
        "sampling_only": extent.is_plain,
    })
}

/// The lemmas of a run, each with its number of units.
#[derive(Default)]
pub struct Described(Vec<(Arc<Item>, usize)>);

impl Described {
    pub fn read(node: &Node) -> Result<Self> {
        let fields = node.fields(&["files", "lemmas", "random", "sampling_only"])?;
        let files: Vec<(String, String)> = fields.need("files")?.read()?;
        let libraries = files.iter().map(|(name, text)| Library::parse(name, text)).collect::<Result<Vec<_>>>()?;
        let lemma = |(file, name, units): (usize, String, usize)| {
            let lemma = libraries.get(file).ok_or_else(|| node.error("a lemma has no file"))?.lemma(&name)?;
            Ok((lemma, units))
        };
        fields.need("lemmas")?.read::<Vec<_>>()?.into_iter().map(lemma).collect::<Result<_>>().map(Self)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn parts(&self, shard: Shard, nodes: &[Node], budget: Budget) -> Result<Vec<Part>> {
        self.0
            .iter()
            .zip(nodes)
            .map(|((lemma, units), node)| Check::of(lemma).read_part(node, *units, |unit| shard.is_dealt(unit), budget))
            .collect()
    }

    /// From the parts of every shard.
    pub fn join(&self, shards: Vec<Vec<Part>>, budget: Budget) -> Vec<Report> {
        let whole = shards.into_iter().reduce(|mut whole, parts| {
            whole.iter_mut().zip(parts).for_each(|(whole, part)| whole.join(part));
            whole
        });
        self.0
            .iter()
            .zip(whole.unwrap_or_default())
            .map(|((lemma, _), part)| Report::of(lemma, &part, budget))
            .collect()
    }
}
