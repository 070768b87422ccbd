//! The check of a statement that is lemma text.

use super::report::Report;
use super::run::Runner;
use super::{Adapter, Check, Checked, Part, Plan, Sides, Stop, Variant};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::shard::Shard;
use crate::claims::Claim;
use crate::format::json::Node;
use crate::lemma::check::{self as search, Example, Values, time_to_report};
use crate::lemma::search::Extent;
use crate::lemma::tree::Item;
use crate::solve::analysis::Analysis;
use serde_json::{Map, Value, json};
use std::sync::Arc;

/// How many instances a plain run tries, unless the entry says.
const INSTANCES: usize = 2_000;
/// The same around a user's model, unless an adapter says.
const AROUND_A_MODEL: usize = 200;

struct Text {
    lemma: Arc<Item>,
    adapter: Option<Adapter>,
}

impl Check {
    /// `None` unless the statement is a lemma in a lemma file.
    pub fn of_text(claim: &'static Claim, adapter: Option<&Adapter>) -> Option<Self> {
        let text = claim.text.as_ref().filter(|text| !text.is_bound)?;
        let runner =
            |lemma: &Arc<Item>| Arc::new(Text { lemma: lemma.clone(), adapter: adapter.cloned() }) as Arc<dyn Runner>;
        let variants = text
            .variants
            .iter()
            .map(|(name, lemma)| (Some(Variant { name, says: &claim.variants[name] }), runner(lemma)));
        Some(Self {
            claim,
            checked_as: None,
            instances: claim.instances.unwrap_or(INSTANCES),
            takes_model: adapter.is_some_and(|own| own.on_model.is_some()),
            reads_choices: adapter.is_some(),
            runners: [(None, runner(&text.statement))].into_iter().chain(variants).collect(),
        })
    }
}

/// An instance of a lemma as a `witness/1` file has it: its first model, and apart from that the other values.
pub(super) fn write_instance(lemma: &Item, values: &Value) -> Value {
    let mut given = values.as_object().cloned().unwrap_or_default();
    match lemma.first_model().and_then(|(place, _)| given.shift_remove(&lemma.globals[place].name)) {
        // A PSR whose tests were chosen is an object with its `model` and those.
        Some(mut psr) if psr.get("model").is_some() => {
            psr["given"] = given.into();
            psr
        }
        Some(model) => json!({"model": model, "given": given}),
        None => json!({"given": given}),
    }
}

/// The values of such an instance by their names. `None` for an older one.
pub(super) fn named_values(lemma: &Item, instance: &Value) -> Option<Value> {
    let name = lemma.first_model().map(|(place, _)| lemma.globals[place].name.clone());
    let has_tests = ["m", "tests"].iter().any(|key| instance.get(key).is_some());
    let model = name.zip(if has_tests { Some(instance) } else { instance.get("model") }.cloned());
    Some(model.into_iter().chain(instance.get("given")?.as_object()?.clone()).collect::<Map<_, _>>().into())
}

/// Such an instance in the names of the lemma, with each `let`.
pub(super) fn example(lemma: &Arc<Item>, instance: &Value, budget: &Budget) -> Option<Example> {
    let (text, budget) = (named_values(lemma, instance)?.to_string(), time_to_report(budget));
    let node = Node::parse(&text).ok()?;
    let part = search::Check::of(lemma).on_instance(&node, node.members().ok()?, budget).ok()?;
    let found = search::Report::of(lemma, &part, budget);
    found.witness.or(found.tightest)
}

impl Text {
    fn count(&self, report: &mut Report, part: &search::Part, budget: &Budget) {
        report.absorb(report.of_search(&search::Report::of(&self.lemma, part, time_to_report(budget))));
    }

    /// An older witness may stand for several instances. It counts as the worst of them.
    fn migrated(&self, instances: Vec<Values>, node: Node, budget: Budget) -> Result<Option<search::Part>> {
        let tried = instances.into_iter().map(|values| search::Check::with(&self.lemma, values).on_its_values(budget));
        let parts = tried.collect::<Result<Vec<_>>>().map_err(|error| node.error(error))?;
        let slack = |part: &search::Part| part.tightest.as_ref().map_or(f64::INFINITY, |found| found.slack);
        Ok(parts.into_iter().min_by(|x, y| y.verdict().cmp(&x.verdict()).then(slack(x).total_cmp(&slack(y)))))
    }

    /// With the number of instances to try around them.
    fn settled(&self, analysis: &Analysis, sides: &mut Sides) -> Checked<(Vec<Values>, usize)> {
        if let Some(adapter) = &self.adapter {
            let settle = adapter.on_model.as_ref().ok_or_else(Stop::not_about_a_model)?;
            return Ok((settle(analysis, sides)?, adapter.draws));
        }
        let (place, _) = self.lemma.first_model().ok_or_else(Stop::not_about_a_model)?;
        let values = Values::new().with_model(&self.lemma.globals[place].name, analysis.model().clone());
        Ok((vec![values], AROUND_A_MODEL))
    }
}

impl Runner for Text {
    fn lemma(&self) -> Option<&Arc<Item>> {
        Some(&self.lemma)
    }

    fn random(&self, part: &mut Part, plan: Plan, shard: Shard, seed: u64, budget: &Budget) {
        part.search = (plan.generated > 0)
            .then(|| search::Check::of(&self.lemma).run(plan.extent(), seed, *budget, |unit| shard.is_dealt(unit)));
    }

    fn file(&self, report: &mut Report, node: Node, budget: &Budget) -> Result<()> {
        let is_older = node.members()?.iter().all(|(key, _)| key != "given");
        if let Some(adapter) = self.adapter.as_ref().filter(|_| is_older) {
            let instances = (adapter.migration)(node, budget)?;
            match instances.map(|instances| self.migrated(instances, node, *budget)) {
                Ok(Ok(Some(part))) => self.count(report, &part, budget),
                Ok(Ok(None)) => report.record((Sides::default(), Ok(())), || Value::Null),
                Ok(Err(error)) => return Err(error),
                Err(why) => report.record((Sides::default(), Err(why)), || Value::Null),
            }
            return Ok(());
        }
        let first = self.lemma.first_model().map(|(place, _)| self.lemma.globals[place].name.clone());
        let fields = node.fields(if first.is_some() { &["model", "m", "tests", "given"] } else { &["given"] })?;
        let model = if fields.get("m").or(fields.get("tests")).is_some() { Some(node) } else { fields.get("model") };
        let members = first.zip(model).into_iter().chain(fields.need("given")?.members()?).collect();
        self.count(report, &search::Check::of(&self.lemma).on_instance(&node, members, *budget)?, budget);
        Ok(())
    }

    fn model(&self, report: &mut Report, analysis: &Analysis, seed: u64, budget: &Budget) {
        let mut sides = Sides { seed, turn: Some(*budget), ..Sides::default() };
        match budget.check().map_err(Stop::from).and_then(|()| self.settled(analysis, &mut sides)) {
            Ok((settled, instances)) => {
                let extent = Extent { instances: Some(instances), ..Extent::default() };
                for values in settled {
                    let trials = search::Check::with(&self.lemma, values).trials(extent, seed, *budget, |_| true);
                    report.absorb(report.of_search(&search::Report::of_trials(
                        &self.lemma,
                        trials,
                        time_to_report(budget),
                    )));
                }
                if let Some(note) = sides.note.filter(|_| report.tested > 0) {
                    report.preface(note);
                }
            }
            Err(why) => report.record((sides, Err(why)), || Value::Null),
        }
    }
}
