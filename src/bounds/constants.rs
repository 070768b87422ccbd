//! The constants of a model in one of its forms, each the worst over the members of its class.

use super::facts::{Facts, SEARCH_TIME, Search};
use crate::analysis::Analysis;
use crate::belief;
use crate::budget::{Decided, Undecided};
use crate::exact::{Interval, Q, Z, common_denominator, lcm};
use crate::model::{Pomdp, Table};
use crate::structure::core_tests::{Catalogue, Tests};
use crate::structure::gamma::Gamma;
use crate::structure::{alpha, decodable, tables};
use itertools::Itertools;
use num_traits::Zero;
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

/// Which model a constant is of. One in the papers' form is never reduced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// As it was given. "Does not apply" speaks of this one.
    Own,
    /// As a learner sees it.
    Seen,
    /// The same process, with states that keep the model's γ and its core tests.
    Separated,
}

/// What has been computed for one form.
#[derive(Default)]
pub struct Known {
    alphas: RefCell<BTreeMap<usize, Decided<Option<Interval>>>>,
    belief_errors: RefCell<BTreeMap<usize, Decided<Q>>>,
    least_m: OnceCell<Decided<Option<usize>>>,
    late_length: OnceCell<Decided<Option<usize>>>,
    is_observable: OnceCell<Decided<bool>>,
    gamma: OnceCell<Decided<Option<Interval>>>,
}

#[derive(Clone, Copy)]
pub struct Constants<'a> {
    pub facts: &'a Facts<'a>,
    pub form: Form,
}

impl<'a> Constants<'a> {
    fn known(self) -> &'a Known {
        &self.facts.known[self.form as usize]
    }

    /// The model, and then the other members of its class.
    pub fn views(self) -> Decided<Vec<&'a Analysis>> {
        self.facts.views(self.form)
    }

    fn each<T>(self, compute: impl Fn(&Analysis) -> Decided<T>) -> Decided<Vec<T>> {
        self.views()?.into_iter().map(compute).collect()
    }

    /// The largest of some count; `None` without a model, or if some member has none.
    pub fn worst(self, count: impl Fn(&Analysis) -> Decided<Option<usize>>) -> Decided<Option<usize>> {
        let counts: Option<Vec<_>> = self.each(count)?.into_iter().collect();
        Ok(counts.and_then(|counts| counts.into_iter().max()))
    }

    /// The least common denominator of the model's probabilities.
    pub fn grid(self) -> Decided<Option<Z>> {
        let Some(pomdp) = self.views()?.first().and_then(|view| view.model().pomdp()) else { return Ok(None) };
        let steps = pomdp
            .emission
            .stored()
            .iter()
            .chain(pomdp.transition.stored())
            .unique_by(|tables| std::sync::Arc::as_ptr(tables));
        let start = common_denominator(pomdp.initial.iter().map(|(_, p)| p));
        Ok(Some(steps.fold(start, |all, tables| lcm(&all, &common_denominator(tables.iter().flat_map(Table::values))))))
    }

    /// The least m whose futures are core.
    pub fn least_m(self) -> Decided<Option<usize>> {
        let own = |view: &Analysis| match view.settings.tests {
            None => view.m(),
            Some(_) => Catalogue::new(view.form()?, 0, &view.budget).least_m(view.levels()?).map(Some),
        };
        self.known().least_m.get_or_init(|| self.worst(own)).clone()
    }

    /// The least m of the paper's definition of decodability.
    pub fn late_length(self) -> Decided<Option<usize>> {
        let own =
            |view: &Analysis| Ok(view.latent(|pomdp| decodable::late_length(pomdp, &view.budget.share(3)))?.flatten());
        self.known().late_length.get_or_init(|| self.worst(own)).clone()
    }

    /// Whether γ is positive, which takes no search.
    pub fn is_observable(self) -> Decided<bool> {
        let own = |view: &Analysis| {
            let pomdp = view.pomdp()?;
            Ok(tables::emission_ranks(pomdp, &view.budget)?
                .into_iter()
                .flatten()
                .all(|rank| rank == pomdp.states.len()))
        };
        self.known().is_observable.get_or_init(|| Ok(!self.each(own)?.contains(&false))).clone()
    }

    /// γ; `None` without a model.
    pub fn gamma(self) -> Decided<Option<Interval>> {
        let own = |view: &Analysis| {
            if self.form != Form::Separated {
                return Ok(view.gamma());
            }
            // It has many more states, and only the lower end is used: a short search will mostly do.
            let within = |pomdp: &Pomdp, budget| {
                let steps = Gamma::of_model(pomdp, &budget);
                steps.iter().flatten().map(|gamma| gamma.value.clone()).reduce(Interval::least)
            };
            let (pomdp, budget) = (view.pomdp()?, view.budget.share(3));
            let quick = within(pomdp, budget.at_most(SEARCH_TIME)).filter(|gamma| !gamma.lower().is_zero());
            Ok(quick.or_else(|| within(pomdp, budget)))
        };
        self.known().gamma.get_or_init(|| Ok(self.each(own)?.into_iter().flatten().reduce(Interval::least))).clone()
    }

    /// Whether a search can still afford this m or L.
    pub fn can_try(self, search: Search, length: usize) -> bool {
        let is_known = match search {
            Search::Futures => self.known().alphas.borrow().contains_key(&length),
            Search::Window => self.known().belief_errors.borrow().contains_key(&length),
        };
        is_known || !self.facts.search_budget(search).is_spent()
    }

    /// α for the m-step futures; `None` if they are not core. One that is `needed` gets more time.
    pub fn alpha(self, m: usize, needed: bool) -> Decided<Option<Interval>> {
        let own = |view: &Analysis| {
            // The time for the searches of a whole analysis may be over before a separated model is made.
            if self.form != Form::Separated && view.m()? == Some(m) {
                return view.alpha();
            }
            let budget = if needed { view.budget.share(3) } else { self.facts.search_budget(Search::Futures).share(2) };
            Ok(alpha::regularity(view.form()?, view.levels()?, &Tests::Futures(m), &budget, &budget)?.alpha())
        };
        let worst = || {
            let all: Option<Vec<_>> = self.each(own)?.into_iter().collect();
            Ok(all.and_then(|all| all.into_iter().reduce(Interval::least)))
        };
        self.known().alphas.borrow_mut().entry(m).or_insert_with(worst).clone()
    }

    /// At least the belief error of a window, with the prior that the paper's analysis needs; 0 without a model.
    pub fn belief_error(self, window: usize) -> Decided<Q> {
        let own = |view: &Analysis| {
            let pomdp = view.model().pomdp().ok_or_else(|| Undecided::because("a PSR has no beliefs"))?;
            if window >= pomdp.horizon() {
                return Ok(Q::zero());
            }
            let budget = self.facts.search_budget(Search::Window);
            let filter = belief::Filter::new(pomdp, view.updates()?, belief::Prior::Spanner, &budget)?;
            Ok(belief::step_errors(&filter, window, &budget)
                .belief
                .iter()
                .map(|error| error.rounded(64).upper().clone())
                .max()
                .unwrap_or_default())
        };
        let worst = || Ok(self.each(own)?.into_iter().max().unwrap_or_default());
        self.known().belief_errors.borrow_mut().entry(window).or_insert_with(worst).clone()
    }
}
