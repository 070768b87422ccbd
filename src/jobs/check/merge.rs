//! Joining the shards of `check`.

use super::lemmas::Described;
use super::{DEFAULT_BUDGET, Findings, Scope, checks_of, form};
use crate::base::error::Result;
use crate::base::shard::undeal;
use crate::checks::Report;
use crate::checks::harness::Plan;
use crate::format::json::shard::Shards;
use crate::jobs::Context;
use crate::jobs::claims::Paper;
use crate::lemma::check::time_to_report;
use itertools::Itertools;

pub fn merge(shards: &Shards, context: &Context) -> Result<Findings> {
    let keys = [
        "model",
        "everything",
        "statements",
        "stored",
        "instances",
        "lemmas",
        "papers",
        "whole_papers",
        "sampling_only",
        "filter",
    ];
    let (statements, scope, filter, described) = shards.run(&keys, |run| {
        let flag = |key| run.get(key).map_or(Ok(false), |node| node.flag());
        let (names, stored, sampling_only) =
            (run.need("statements")?.items()?, run.need("stored")?.flag()?, flag("sampling_only")?);
        let papers: Vec<Paper> = run.get("papers").map_or(Ok(Vec::new()), |node| node.read())?;
        let own: Vec<_> = papers.iter().map(checks_of).flatten_ok().try_collect()?;
        let counts = run.need("instances")?.items_for(names.len(), "statement")?;
        let statements = names.iter().zip(counts).map(|(name, count)| {
            let form = form(&name.text()?, &own).map_err(|cause| name.error(cause))?;
            Ok((form, Plan { stored, generated: count.whole()?, sampling_only }))
        });
        let described = run.get("lemmas").map(|lemmas| Described::read(&lemmas)).transpose()?.unwrap_or_default();
        let everything = run.need("everything")?.flag()?;
        let whole_papers = everything || flag("whole_papers")?;
        let scope = Scope { everything, whole_papers, on_model: run.get("model").is_some() };
        let filter = run.get("filter").map(|node| node.read()).transpose()?.unwrap_or_default();
        Ok((statements.collect::<Result<Vec<_>>>()?, scope, filter, described))
    })?;
    let budget = context.budget_until(90, DEFAULT_BUDGET);
    let results = shards.results(|shard, results| {
        let own = if scope.on_model { shard.hand(&statements) } else { statements.iter().collect() };
        let mut nodes = results.items_for(own.len() + described.len(), "statement of this shard")?;
        let of_lemmas = described.parts(shard, &nodes.split_off(own.len()), budget)?;
        let (mut reports, mut parts) = (Vec::new(), Vec::new());
        for ((form, plan), node) in own.into_iter().zip(nodes) {
            match scope.on_model {
                true => reports.push(form.reconsider(Report::read(form, node)?, &budget)),
                false => parts.push(form.read_part(*plan, shard, node, &budget)?),
            }
        }
        Ok((reports, parts.into_iter(), of_lemmas))
    })?;
    let (reports, mut parts, of_lemmas): (Vec<_>, Vec<_>, Vec<_>) = results.into_iter().multiunzip();
    let reports = match scope.on_model {
        true => undeal(reports),
        false => statements
            .iter()
            .map(|(form, plan)| form.join(*plan, parts.iter_mut().filter_map(Iterator::next), &budget))
            .collect(),
    };
    Ok(Findings { reports, lemmas: described.join(of_lemmas, time_to_report(&budget)), scope, filter })
}
