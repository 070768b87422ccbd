//! Checking a lemma: what the search is given of it, and what is made of the result.

mod example;
mod judge;
mod outline;
mod report;
mod small;
mod stored;
mod values;

pub use example::{Example, Shown};
pub use report::{Constant, Report, time_to_report};
pub use stored::{WITNESS_FORMAT, replay, witness_file};
pub use values::Values;

use super::instances::Instance;
use super::parts::Parts;
use super::search::{self, Constants, Effort, Extent, Outline, Search, Shrinker, Trial};
use super::tree::Item;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result, quoted};
use crate::base::workers;
use crate::model::Model;

pub type Part = search::Part<Instance>;

/// A lemma, with the values that the user gave.
pub struct Check<'a> {
    lemma: &'a Item,
    pinned: Values,
    outline: Outline,
    parts: Parts,
}

impl<'a> Check<'a> {
    /// The search chooses the values that are not given here.
    pub fn with(lemma: &'a Item, pinned: Values) -> Self {
        let pinned = pinned.with_sizes(lemma);
        Self { lemma, outline: outline::of(lemma, &pinned), pinned, parts: Parts::of(lemma) }
    }

    pub fn of(lemma: &'a Item) -> Self {
        Self::with(lemma, Values::new())
    }

    /// The model, if there is one, is the first that is `given`.
    pub fn on(lemma: &'a Item, model: Option<&Model>) -> Result<Self> {
        let Some(model) = model else { return Ok(Self::of(lemma)) };
        let (given, _) = lemma.first_model().ok_or_else(|| {
            Error::new(format!("--model has no place in {}: no model is `given`", quoted(&lemma.name)))
        })?;
        Ok(Self::with(lemma, Values::new().with_model(&lemma.globals[given].name, model.clone())))
    }

    pub fn effort(&self, extent: Extent) -> Effort {
        let effort = extent.effort(self.outline.has_given_model);
        let is_settled = self.lemma.givens().all(|(given, ..)| self.pinned.has(&self.lemma.globals[given].name));
        if is_settled { effort.at_most_one() } else { effort }
    }

    /// Runs the units whose numbers are chosen, and shrinks what they find.
    pub fn run(&self, extent: Extent, seed: u64, budget: Budget, is_chosen: impl Fn(usize) -> bool + Sync) -> Part {
        self.trials(extent, seed, budget, is_chosen).map(|_, trial| trial.instance)
    }

    /// As [`Self::run`], with the judgement of each instance that is kept.
    pub fn trials(
        &self,
        extent: Extent,
        seed: u64,
        budget: Budget,
        is_chosen: impl Fn(usize) -> bool + Sync,
    ) -> search::Part<Trial> {
        let mut part = Search { subjects: vec![(self, self.effort(extent))], seed, budget }.run(is_chosen, || ());
        let shrunk = |found: &Trial, constants: &(dyn Fn() -> Constants + Sync)| {
            workers::on_deep_stack(|| Shrinker::shrink(self, found.clone(), constants(), seed, budget))
        };
        if let Some((_, found)) = &mut part.witness {
            *found = shrunk(found, &|| Constants::Anything);
        }
        for (constant, (place, _, instance)) in
            part.bounds.0.iter_mut().filter_map(|(own, bound)| Some((*own, bound.best.as_mut()?)))
        {
            let found = Trial {
                instance: instance.clone(),
                judgement: search::Judgement::plain(super::evaluate::Outcome::Violated, None),
            };
            *instance = shrunk(&found, &|| Constants::UpTo(constant, search::decimal(*place))).instance;
        }
        part
    }
}
