//! `bounds`: what the theorems promise, for a model or for parameters alone.

use super::input::{Choices, NamedModel, Source, horizon_pair};
use super::{Context, DEFAULT_BUDGET, Subject};
use crate::base::budget::{Budget, Decided};
use crate::base::error::Result;
use crate::base::workers::beside;
use crate::bounds::{Bracket, Facts, Guarantee, Own, Query, Row};
use crate::exact::{Interval, Q};
use crate::model::params::key_of;
use crate::solve::analysis::{Analysis, Settings};
use crate::solve::plan;
use itertools::Itertools;

/// A request for every bound. A sweep has one too, for all its points.
#[derive(Default)]
pub struct Request {
    pub model: Option<(Source, Choices)>,
    /// That of a family's member.
    pub horizon: Option<usize>,
    /// `key=value` pairs, for the family if it has such a key, and otherwise for the bounds.
    pub keys: Vec<String>,
    /// Such pairs that are the bounds' even if the family has a key of that name.
    pub accuracy: Vec<String>,
    /// The user's bounds.
    pub own: Vec<Own>,
}

pub struct Evaluation {
    pub subject: Option<Subject>,
    pub keys: Vec<String>,
    pub bounds: Bounds,
}

impl Request {
    pub fn run(self, context: &Context) -> Result<Evaluation> {
        let Self { model, horizon, keys, accuracy, own } = self;
        let family = if let Some((Source::Family(family), _)) = &model { Some(family) } else { None };
        let (of_family, of_bounds): (Vec<_>, Vec<_>) =
            keys.iter().cloned().partition(|pair| family.is_some_and(|family| family.has_key(key_of(pair))));
        let window = model.as_ref().and_then(|(_, choices)| choices.window).map(|window| format!("L={window}"));
        let pairs = of_bounds.into_iter().chain(window).chain(accuracy).collect_vec();
        let of_member = of_family.iter().cloned().chain(horizon_pair(horizon)).collect_vec();
        let parameters = family.map(|family| family.values(&of_member)).transpose()?;
        let query = Query::with_own(&pairs, &own, parameters.unwrap_or_default())?;
        let subject = |(source, choices): (Source, Choices)| -> Result<Subject> {
            let given = match source {
                Source::Family(family) => NamedModel {
                    name: [&family.name].into_iter().chain(&of_family).join(" "),
                    model: family.member(&of_member, context.budget())?,
                    horizon_assumed: false,
                },
                other => other.into_model(horizon, context)?,
            };
            let searches = Some(context.budget_until(55, DEFAULT_BUDGET));
            let settings = Settings { searches, ..choices.settings(&given.model)? };
            Ok(given.into_subject(context.budget_until(85, DEFAULT_BUDGET), settings))
        };
        let subject = model.map(subject).transpose()?;
        let analysis = subject.as_ref().map(|subject| &subject.analysis);
        let bounds = context.with_progress(None, |_| Bounds::all(analysis, &query, &context.budget()));
        Ok(Evaluation { subject, keys, bounds })
    }
}

pub struct Bounds {
    pub epsilon: Q,
    pub delta: Q,
    pub episodes: Option<Q>,
    pub rows: Vec<Row>,
    /// The explicit sample bounds that were not asked for, and with which the rows are ranked.
    pub rivals: Vec<Row>,
    pub brackets: Vec<Bracket>,
    /// What rewards were divided by.
    pub scale: Option<Q>,
    pub view: Option<View>,
}

/// The model that the bounds are for, where that is not the one given.
pub struct View {
    /// Its horizon, states and observations.
    pub sizes: [usize; 3],
    /// Its optimal value, if rewards are shown in it.
    pub value: Option<Decided<Interval>>,
}

impl Bounds {
    /// Every bound and bracket number.
    pub fn all(analysis: Option<&Analysis>, query: &Query, budget: &Budget) -> Self {
        Self::with(analysis, query, None, budget)
    }

    /// Only the bounds with these ids.
    pub fn of(analysis: Option<&Analysis>, query: &Query, ids: &[&str]) -> Self {
        Self::with(analysis, query, Some(ids), &analysis.map_or_else(Budget::unlimited, |given| given.budget))
    }

    /// The explicit sample bound of the papers that asks for the fewest episodes, among those that apply.
    pub fn best_theorem(&self) -> Option<&Row> {
        let is_theorem = |row: &&Row| row.id != "baseline" && row.guarantee == Guarantee::Explicit;
        self.rows
            .iter()
            .chain(&self.rivals)
            .filter(is_theorem)
            .filter(|row| row.rank.is_some())
            .min_by_key(|row| row.rank)
    }

    fn with(analysis: Option<&Analysis>, query: &Query, only: Option<&[&str]>, budget: &Budget) -> Self {
        let is_chosen = |id: &str| only.is_none_or(|ids| ids.contains(&id));
        let changed = analysis.and_then(|given| {
            given.learner_view().ok().filter(|view| !std::ptr::eq(*view, given)).map(|view| (given, view))
        });
        std::thread::scope(|scope| {
            let value = beside(scope, || {
                changed
                    .filter(|(given, view)| view.model().horizon() > given.model().horizon())
                    .map(|(_, view)| Ok(plan::optimum(view.model(), || view.process(), &view.budget.share(4)).value))
            });
            // The constants do not depend on each other, so they are found side by side.
            let ahead = [|view: &Analysis| drop(view.alpha()), |view: &Analysis| drop(view.predictive_length())];
            let _ahead =
                ahead.map(|find| beside(scope, move || analysis.and_then(|given| given.learner_view().ok()).map(find)));
            let facts = Facts::new(analysis, query, budget);
            let (rows, rivals) = facts.ranked_rows(is_chosen).into_iter().partition(|row| is_chosen(row.id));
            let view = changed.map(|(_, view)| view.model()).map(|model| View {
                sizes: [model.horizon(), model.states().unwrap_or(0), model.observations()],
                value: value(),
            });
            let (brackets, scale) = (if only.is_none() { facts.brackets() } else { Vec::new() }, facts.scale().ok());
            Self {
                epsilon: query.epsilon(),
                delta: query.delta(),
                episodes: query.get("episodes").cloned(),
                rows,
                rivals,
                brackets,
                scale,
                view,
            }
        })
    }
}
