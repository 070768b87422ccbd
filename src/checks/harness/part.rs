//! One shard's share of the instances of a form, and the report on all shares.

use super::report::Report;
use super::searched::Searched;
use super::{Form, Plan};
use crate::base::Verdict;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::shard::Shard;
use crate::format::json::Node;
use crate::lemma::check::{self as search, time_to_report};
use crate::lemma::search::Tally;
use serde_json::{Value, json};
use std::sync::Arc;

/// More than the stored witnesses of any form, in this release or another.
const MOST_STORED: usize = 1000;

pub struct Part {
    /// The instances that were counted one by one.
    pub(super) counted: Report,
    /// The units of the search of a lemma.
    pub(super) search: Option<search::Part>,
}

impl Form<'_> {
    pub fn part(&self, plan: Plan, shard: Shard, seed: u64, budget: &Budget) -> Part {
        let mut part = Part { counted: self.blank(), search: None };
        if plan.stored && shard.number() == 1 {
            self.stored().for_each(|stored| self.add_stored(&mut part.counted, stored, budget));
        }
        self.runner.random(&mut part, plan, shard, seed, budget);
        part
    }

    /// The tally of a shard. Under `search` is what a merge needs to make the same tally as one run.
    pub fn write_part(&self, Part { counted, search }: &Part, shard: Shard, budget: &Budget) -> Value {
        let Some((lemma, units)) = self.runner.lemma().zip(search.as_ref()) else { return counted.write() };
        let (mut whole, mut own) = (counted.clone(), units.clone());
        let of_others = (0..units.units).filter(|unit| !shard.is_dealt(*unit));
        own.tallies.extend(of_others.map(|unit| (unit, Tally { is_finished: true, ..Tally::default() })));
        whole.absorb(whole.of_search(&search::Report::of(lemma, &own, time_to_report(budget))));
        let mut written = whole.write();
        written["search"] = json!({"stored": counted.write(), "part": search::Check::of(lemma).write_part(units)});
        written
    }

    /// Reads what [`Self::write_part`] wrote. Only a budget that ran out excuses it from some of its instances.
    pub fn read_part(&self, plan: Plan, shard: Shard, node: Node, budget: &Budget) -> Result<Part> {
        let written = node.members()?.into_iter().find(|(key, _)| key == "search").zip(self.runner.lemma());
        let (counted, search, due) = match written {
            Some(((_, search), lemma)) => {
                let (fields, check) = (search.fields(&["stored", "part"])?, search::Check::of(lemma));
                let units = check.effort(plan.extent()).units();
                let own = check.read_part(&fields.need("part")?, units, |unit| shard.is_dealt(unit), *budget)?;
                (fields.need("stored")?, Some(own), 0)
            }
            None => (node, None, shard.stretch(plan.generated).len()),
        };
        let report = Report::read(self, counted)?;
        let most = due.saturating_add(if plan.stored && shard.number() == 1 { MOST_STORED } else { 0 });
        if report.instances > most || report.instances < due && report.verdict < Verdict::Undecided {
            return Err(node.error(format!("shard {shard} has {due} generated instances, not {}", report.instances)));
        }
        Ok(Part { counted: self.reconsider(report, budget), search })
    }

    /// The report on the parts of all shards, in their order.
    pub fn join(&self, plan: Plan, parts: impl IntoIterator<Item = Part>, budget: &Budget) -> Report {
        self.run(false, budget, |report| {
            let mut units = None::<search::Part>;
            for Part { counted, search } in parts {
                report.absorb(counted);
                match (&mut units, search) {
                    (Some(whole), Some(more)) => whole.join(more),
                    (whole, more) => *whole = whole.take().or(more),
                }
            }
            if let Some((lemma, units)) = self.runner.lemma().zip(units) {
                let found = search::Report::of(lemma, &units, time_to_report(budget));
                report.absorb(report.of_search(&found));
                report.searched = Some(Searched(Arc::new(found)));
            }
            report.contradicts = plan.stored && self.has_counterexample() && report.verdict < Verdict::Undecided;
        })
    }
}
