//! The request of `sweep`, whole or for one shard.

use super::field::{Column, Field, split_fields};
use super::shards::write_points;
use super::{Axis, Point, Subject, Sweep, Table};
use crate::base::error::Result;
use crate::base::shard::Shard;
use crate::bounds::Own;
use crate::checks::harness::{Case, Data};
use crate::format::json::shard::fingerprint;
use crate::jobs::input::{Choices, Source, horizon_pair};
use crate::jobs::{Context, DEFAULT_BUDGET, Sharded, bounds};
use crate::model::Model;
use crate::solve::analysis::Settings;
use itertools::Itertools;
use serde_json::json;
use std::collections::BTreeMap;

/// The subject of a sweep over keys alone.
pub const NO_MODEL: &str = "Parameters";

pub struct Request {
    /// The model, the keys and the user's bounds, which are the same at every point.
    pub fixed: bounds::Request,
    pub over: Vec<Axis>,
    /// Lists of fields, with commas between them.
    pub show: Vec<String>,
    pub shard: Option<Shard>,
}

impl Request {
    pub fn run(self, context: &Context) -> Result<Sharded<Table>> {
        let bounds::Request { model, horizon, keys, accuracy, own } = self.fixed;
        let (source, choices) = model.unzip();
        let choices = choices.unwrap_or_default();
        let of_family =
            horizon_pair(horizon).filter(|_| matches!(source, Some(Source::BuiltIn(..) | Source::Family(_))));
        let all_keys = keys.iter().chain(&accuracy).chain(&of_family).cloned().collect_vec();
        let (name, subject, first) = match source {
            None => (NO_MODEL.to_owned(), Subject::Nothing, None),
            Some(Source::Family(family)) => (family.name.clone(), Subject::UserFamily(family), None),
            Some(Source::Model(given)) => (given.name, Subject::Model(given.model.clone()), Some(given.model)),
            Some(source @ Source::BuiltIn(_, family)) => {
                let member = source.into_model(horizon, context)?;
                (member.name, Subject::Family(family), Some(member.model))
            }
        };
        let mut sweep = Sweep {
            subject,
            axes: self.over,
            fixed: keys.into_iter().chain(of_family).collect(),
            accuracy,
            fields: Vec::new(),
            settings: Settings::default(),
            seed: context.seed,
        };
        sweep.fields = fields(&self.show, &sweep.names(), &own)?;
        let case = sweep.case(first, &choices, context)?;
        sweep.settings = case.as_ref().map(|case| case.settings.clone()).unwrap_or_default();
        sweep.fields.iter().try_for_each(|field| field.require_prior(sweep.settings.prior))?;
        let points = sweep.points(self.shard.unwrap_or(Shard::WHOLE), context)?;

        let title = [&name].into_iter().chain(&all_keys).join(" ");
        let shown = sweep.fields.iter().map(Field::name).collect_vec();
        let own = own.iter().filter(|own| shown.iter().any(|name| name == own.id)).collect_vec();
        let ids = own.iter().map(|own| own.id.to_owned()).collect_vec();
        let Some(shard) = self.shard else {
            let columns = shown.into_iter().map(|name| Column::new(name, &ids)).collect();
            return Ok(Sharded::Whole(Table { title, axes: sweep.axes, columns, points }));
        };
        let case = case.as_ref().map(Case::write);
        let (family, model) = match &sweep.subject {
            Subject::UserFamily(family) => (None, Some(json!([family.identity(), sweep.accuracy, case]))),
            Subject::Family(family) => (Some(family.name), case),
            Subject::Nothing | Subject::Model(_) => (None, case),
        };
        let mut run = json!({
            "family": family, "keys": all_keys, "model": model.as_ref().map(fingerprint),
            "over": sweep.axes.iter().map(Axis::to_string).collect_vec(), "show": shown,
        });
        if !own.is_empty() {
            run["bounds"] = ids.into();
            run["bound_files"] = fingerprint(&own.iter().map(|own| &*own.item.source.text).collect()).into();
        }
        // The title is no part of the run: each machine may have the model's file in another place.
        Ok(Sharded::part(shard, "sweep", run, json!({"title": title, "points": write_points(&points)}), context))
    }
}

/// Those that are named, and then the user's bounds that were asked for and not named.
fn fields(show: &[String], names: &[String], own: &[Own]) -> Result<Vec<Field>> {
    let shown = show.iter().flat_map(|list| split_fields(list)).map(str::trim).collect_vec();
    let unnamed = own.iter().filter(|own| own.is_asked_for && !shown.contains(&own.id)).map(|own| own.id);
    shown.iter().copied().chain(unnamed).map(|text| Field::find(text, names, own)).collect()
}

impl Sweep {
    /// The choices, with the model that they are read for. For a user's family it is that of the first point.
    fn case(&self, model: Option<Model>, choices: &Choices, context: &Context) -> Result<Option<Case>> {
        let model = match self.subject {
            Subject::UserFamily(_) if choices.is_given() => self.first_model(&context.budget())?,
            _ => model,
        };
        model.map(|model| Ok(Case { settings: choices.settings(&model)?, model })).transpose()
    }

    fn points(&self, shard: Shard, context: &Context) -> Result<Vec<Point>> {
        let (grid, budget) = (shard.hand(self.grid()?), context.budget_until(92, 6 * DEFAULT_BUDGET));
        let (count, mut notes) = (grid.len(), BTreeMap::new());
        let points = context.with_progress(Some(count), |bar| {
            let point = |(done, at)| {
                context.go_on()?;
                let point =
                    self.point(at, count - done, &budget, |column, note| _ = notes.entry(column).or_insert(note));
                bar.inc(1);
                point
            };
            grid.into_iter().enumerate().map(point).collect::<Result<Vec<_>>>()
        })?;
        notes.values().for_each(|first| context.complain("note", first));
        Ok(points)
    }
}
