//! `check`, whole or in shards.

mod coq;
mod findings;
mod lemmas;
mod merge;
pub mod tex;

pub use findings::{Findings, Scope};
pub use merge::merge;

use super::claims::{Named, Paper};
use super::input::{Choices, DEFAULT_HORIZON_NOTE, NamedModel, Searching, Text};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::base::shard::Shard;
use crate::checks::harness::{self, Case, Data, Form, Part, Plan};
use crate::checks::{self, Report};
use crate::claims;
use crate::claims::filter::Filter;
use crate::format::json::Node;
use crate::format::json::shard::fingerprint;
use crate::jobs::{self, Context, Sharded};
use crate::lemma;
use crate::lemma::check::time_to_report;
use crate::lemma::tree::Item;
use crate::solve::analysis::{Analysis, Claimed, Settings};
use itertools::Itertools;
use lemmas::Searches;
use serde_json::{Value, json};
use std::sync::Arc;
use std::time::Duration;

const DEFAULT_BUDGET: Duration = Duration::from_secs(600);

/// With no ids, papers or lemmas, it is for the whole catalogue.
#[derive(Default)]
pub struct Request {
    pub ids: Vec<Named>,
    pub papers: Vec<Paper>,
    pub lemmas: Vec<Arc<Item>>,
    /// It chooses among the statements of papers.
    pub filter: Filter,
    /// Also run the false variants of the papers' statements.
    pub variants: bool,
    /// The one instance, in place of generated ones.
    pub model: Option<(NamedModel, Choices)>,
    /// Constants to test the model against.
    pub claimed: Claimed,
    pub searching: Searching,
    pub shard: Option<Shard>,
}

/// The statement or variant of this name. One of a user's paper, among the `own`, comes before one of ours.
fn form(name: &str, own: &[&'static harness::Check]) -> Result<Form<'static>> {
    let (id, variant) = Named::split(name);
    let check = own
        .iter()
        .find(|check| check.claim.id.eq_ignore_ascii_case(id))
        .map_or_else(|| checks::find(id), |check| Ok(check))?;
    variant.map_or(Ok(check.statement()), |variant| check.variant(variant).map_err(Error::new))
}

fn named_form(named: &Named) -> Result<Form<'static>> {
    if named.paper.is_none() {
        return form(&named.name, &[]);
    }
    let claim = named.find(Named::split(&named.name).0)?;
    let no_check = Error::new(format!("{} is no lemma, and has no check", claim.id));
    let own = checks::of_paper(vec![claim]);
    if own.is_empty() { Err(no_check) } else { form(&named.name, &own) }
}

fn checks_of(paper: &Paper) -> Result<Vec<&'static harness::Check>> {
    let checks = checks::of_paper(paper.claims()?);
    if checks.is_empty() { Err(Error::new("it has no lemma").in_file(&paper.path)) } else { Ok(checks) }
}

impl Request {
    pub fn run(self, context: &Context) -> Result<Sharded<Findings>> {
        let (own, shard) = (&self.lemmas, self.shard.unwrap_or(Shard::WHOLE));
        if self.variants && !own.is_empty() {
            let note = "--variants is for the papers' statements; in a file, a false variant is a lemma of its own";
            context.complain("note", note);
        }
        let (forms, scope, extent) = (self.forms()?, self.scope(), self.searching.extent(context));
        let papers = if self.shard.is_some() { self.papers_of_shard(&forms)? } else { Vec::new() };
        let analysis =
            self.model.as_ref().map(|(model, choices)| self.analysis(model, choices, &forms, context)).transpose()?;
        let searches = Searches { lemmas: own, model: analysis.as_ref().map(Analysis::model), extent };
        let found = searches.run(
            shard,
            context.budget_until(if forms.is_empty() { 90 } else { 45 }, DEFAULT_BUDGET),
            context,
        )?;
        // On a model the shards share out the statements, and otherwise each statement's instances.
        let on_model = analysis.as_ref().map(|analysis| {
            context.with_progress(None, |_| {
                checks::on_model::run_all(&shard.hand(forms.iter().copied()), analysis, context.seed)
            })
        });
        let budget = context.budget_until(95, DEFAULT_BUDGET);
        let parts = if on_model.is_some() { Vec::new() } else { self.on_generated(&forms, shard, &budget, context) };
        if self.shard.is_some() {
            let mut run = self.describe(&forms, analysis.as_ref());
            if !own.is_empty() {
                run["lemmas"] = lemmas::describe(own, &found, extent);
            }
            if !papers.is_empty() {
                (run["papers"], run["whole_papers"]) = (json!(papers), scope.whole_papers.into());
            }
            if extent.is_plain {
                run["sampling_only"] = true.into();
            }
            if !self.filter.is_empty() {
                run["filter"] = json!(self.filter);
            }
            let results = on_model
                .iter()
                .flatten()
                .map(Report::write)
                .chain(forms.iter().zip(&parts).map(|(form, part)| form.write_part(part, shard, &budget)))
                .chain(own.iter().zip(&found).map(|(lemma, part)| lemma::check::Check::of(lemma).write_part(part)));
            return Ok(Sharded::part(shard, "check", run, results.collect(), context));
        }
        let reports = on_model.unwrap_or_else(|| {
            forms.iter().zip(parts).map(|(form, part)| form.join(self.plan(form), [part], &budget)).collect()
        });
        let lemmas = own
            .iter()
            .zip(found)
            .map(|(lemma, part)| lemma::check::Report::of(lemma, &part, time_to_report(&budget)))
            .collect_vec();
        Ok(Sharded::Whole(Findings { reports, lemmas, scope, filter: self.filter.clone() }))
    }

    /// The user's papers, in which a merge looks the statements up by their ids alone.
    fn papers_of_shard(&self, forms: &[Form]) -> Result<Vec<&Paper>> {
        let papers = self.papers.iter().chain(self.ids.iter().flat_map(|named| &named.paper));
        let papers = papers.unique_by(|paper| &paper.path).collect_vec();
        let own: Vec<_> = papers.iter().copied().map(checks_of).flatten_ok().try_collect()?;
        for asked in forms.iter().map(|form| form.check.claim) {
            if form(&asked.id, &own)?.check.claim.lemma != asked.lemma {
                return Err(Error::new(format!("a shard cannot tell apart two statements with the id {}", asked.id)));
            }
        }
        Ok(papers)
    }

    fn scope(&self) -> Scope {
        let everything = self.ids.is_empty() && self.papers.is_empty() && self.lemmas.is_empty();
        Scope { everything, whole_papers: self.ids.is_empty(), on_model: self.model.is_some() }
    }

    fn plan(&self, form: &Form) -> Plan {
        Plan {
            sampling_only: self.searching.sampling_only,
            ..self.searching.random.map_or_else(|| form.plan(), Plan::random)
        }
    }

    /// The run of a shard, which [`merge()`] reads.
    fn describe(&self, forms: &[Form], analysis: Option<&Analysis>) -> Value {
        json!({
            "model": analysis.map(|analysis| fingerprint(&Case::behind(analysis).write())),
            "everything": self.scope().everything,
            "statements": forms.iter().map(Form::name).collect_vec(),
            "stored": self.searching.random.is_none(),
            "instances": forms.iter().map(|form| self.plan(form).generated).collect_vec(),
        })
    }

    fn forms(&self) -> Result<Vec<Form<'static>>> {
        let mut named: Vec<_> = if self.scope().everything {
            let every = checks::all().iter().filter(|check| self.model.is_none() || check.takes_model);
            every.map(harness::Check::statement).collect()
        } else {
            self.ids.iter().map(named_form).try_collect()?
        };
        for paper in &self.papers {
            named.extend(checks_of(paper)?.into_iter().map(harness::Check::statement));
        }
        let with_variants = |form: Form<'static>| {
            [form].into_iter().chain(form.check.variants().filter(move |_| self.variants && form.variant.is_none()))
        };
        Ok(self.chosen(named)?.into_iter().flat_map(with_variants).collect())
    }

    /// Those that match the filter, of which there must be one.
    fn chosen(&self, mut forms: Vec<Form<'static>>) -> Result<Vec<Form<'static>>> {
        let filter = &self.filter;
        if filter.is_empty() {
            return Ok(forms);
        }
        if !self.lemmas.is_empty() {
            return Err(Error::new(
                "--paper, --status, --proof and --word choose among the statements of papers; one lemma of a file is FILE.lemma:NAME",
            ));
        }
        let candidates = match self.scope().everything {
            true => claims::headers().iter().collect_vec(),
            false => forms.iter().map(|form| form.check.claim).collect(),
        };
        filter.require_match(&candidates)?;
        forms.retain(|form| filter.matches(form.check.claim));
        if forms.is_empty() {
            let check = if self.model.is_some() { "a check that takes a model" } else { "a check of its own" };
            return Err(Error::new(format!(
                "no statement with {filter} has {check}; `pomcheck claims` lists them with the same options"
            )));
        }
        Ok(forms)
    }

    fn on_generated(&self, forms: &[Form], shard: Shard, budget: &Budget, context: &Context) -> Vec<Part> {
        context.with_progress(Some(forms.len()), |bar| {
            let run = |form: &Form| {
                bar.set_message(form.check.claim.id.clone());
                let part = form.part(self.plan(form), shard, context.seed, budget);
                bar.inc(1);
                part
            };
            forms.iter().map(run).collect()
        })
    }

    fn analysis(&self, given: &NamedModel, choices: &Choices, forms: &[Form], context: &Context) -> Result<Analysis> {
        if !forms.iter().any(|form| form.check.reads_choices) && choices.is_given() {
            return Err(Error::new(
                "--m, --tests, --window, --prior and --class are for the statements of PORL² and CRANE; a lemma says which it means",
            ));
        }
        let Claimed { alpha, gamma, rank } = &self.claimed;
        let flags = [("alpha", alpha.is_some()), ("gamma", gamma.is_some()), ("rank", rank.is_some())];
        for (flag, _) in flags.into_iter().filter(|(_, is_given)| *is_given) {
            let readers = claims::readers_of(flag);
            if !forms.iter().any(|form| readers.contains(&&*form.check.subject().id)) {
                return Err(Error::new(format!(
                    "none of these checks reads --{flag}; it is for {}",
                    readers.join(", ")
                )));
            }
        }
        if given.horizon_assumed {
            context.complain("note", DEFAULT_HORIZON_NOTE);
        }
        let searches = Some(context.budget_until(50, jobs::DEFAULT_BUDGET));
        let settings = Settings { claimed: self.claimed.clone(), searches, ..choices.settings(&given.model)? };
        Ok(Analysis::with(given.model.clone(), context.budget(), settings))
    }
}

/// A request to check the instance of a witness file, which is of the catalogue or of a lemma file.
pub struct Replay(pub Text);

impl Replay {
    pub fn run(self, context: &Context) -> Result<Findings> {
        let replay = |text: &str| {
            if Node::parse(text).and_then(|node| node.format(&[lemma::check::WITNESS_FORMAT])).is_ok() {
                return Ok((Vec::new(), vec![lemma::check::replay(text, context.budget_until(95, DEFAULT_BUDGET))?]));
            }
            Ok((vec![harness::replay(text, &context.budget())?], Vec::new()))
        };
        let (reports, lemmas) = context.with_progress(None, |_| self.0.parse(replay))?;
        Ok(Findings { reports, lemmas, scope: Scope::default(), filter: Filter::default() })
    }
}
