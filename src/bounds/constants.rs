//! The constants of a model in one of its forms, each the worst over the members of its class.

use super::facts::{Facts, Search};
use crate::base::budget::{Decided, Undecided};
use crate::exact::{Interval, Q, Z, common_denominator, lcm};
use crate::model::Table;
use crate::solve::analysis::Analysis;
use crate::solve::belief;
use crate::solve::structure::core_tests::{Catalogue, Tests};
use crate::solve::structure::gamma::Gamma;
use crate::solve::structure::{alpha, decodable, tables};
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

/// What has been computed for one member in one form.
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
    /// One member alone, in place of the whole class. The model is 0.
    pub only: Option<usize>,
}

impl<'a> Constants<'a> {
    /// The model, and then the other members of its class.
    pub fn views(self) -> Decided<Vec<&'a Analysis>> {
        let all = self.facts.views(self.form)?;
        Ok(self.only.map_or_else(|| all.clone(), |member| vec![all[member]]))
    }

    fn each<T>(self, compute: impl Fn(&Analysis, &Known) -> Decided<T>) -> Decided<Vec<T>> {
        let known = self.facts.known[self.only.unwrap_or(0)..].iter().map(|forms| &forms[self.form as usize]);
        self.views()?.into_iter().zip(known).map(|(view, known)| compute(view, known)).collect()
    }

    /// Computes something once for each member.
    fn kept<T: Clone>(
        self,
        cell: fn(&Known) -> &OnceCell<Decided<T>>,
        compute: impl Fn(&Analysis) -> Decided<T>,
    ) -> Decided<Vec<T>> {
        self.each(|view, known| cell(known).get_or_init(|| compute(view)).clone())
    }

    /// The name of the member that a reason is about, which is the first of which `is_so` holds.
    pub fn who(self, is_so: impl Fn(Self) -> Decided<bool>) -> String {
        let members = self.facts.known.len();
        let found = (0..members).find(|&member| members == 1 || is_so(Self { only: Some(member), ..self }) == Ok(true));
        found.map_or_else(|| "the class".to_owned(), |member| self.facts.name(member))
    }

    /// The largest of some count; `None` without a model, or if some member has none.
    pub fn worst(self, count: impl Fn(&Analysis) -> Decided<Option<usize>>) -> Decided<Option<usize>> {
        self.each(|view, _| count(view)).map(largest)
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
        self.kept(|known| &known.least_m, own).map(largest)
    }

    /// The least m of the paper's definition of decodability.
    pub fn late_length(self) -> Decided<Option<usize>> {
        let own =
            |view: &Analysis| Ok(view.latent(|pomdp| decodable::late_length(pomdp, &view.budget.share(3)))?.flatten());
        self.kept(|known| &known.late_length, own).map(largest)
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
        Ok(!self.kept(|known| &known.is_observable, own)?.contains(&false))
    }

    /// γ; `None` without a model.
    pub fn gamma(self) -> Decided<Option<Interval>> {
        let own = |view: &Analysis| {
            if self.form != Form::Separated {
                return Ok(view.gamma());
            }
            // It has many more states, and only the lower end is used: a short search will mostly do.
            let steps = Gamma::of_model(view.pomdp()?, &view.budget.share(4));
            Ok(steps.iter().flatten().map(|gamma| gamma.value.clone()).reduce(Interval::least))
        };
        Ok(self.kept(|known| &known.gamma, own)?.into_iter().flatten().reduce(Interval::least))
    }

    /// Whether a search can still afford this m or L.
    pub fn can_try(self, search: Search, length: usize) -> bool {
        let known = &self.facts.known[0][self.form as usize];
        let is_known = match search {
            Search::Futures => known.alphas.borrow().contains_key(&length),
            Search::Window => known.belief_errors.borrow().contains_key(&length),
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
            let (tests, wanted) = (Tests::Futures(m), alpha::Wanted::Least);
            Ok(alpha::regularity(view.form()?, view.levels()?, &tests, wanted, &budget, &budget)?.alpha())
        };
        self.each(|view, known| known.alphas.borrow_mut().entry(m).or_insert_with(|| own(view)).clone()).map(least)
    }

    /// α for the tests given one by one; `None` if they are not core.
    pub fn listed_alpha(self) -> Decided<Option<Interval>> {
        self.each(|view, _| view.alpha()).map(least)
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
        let all = self
            .each(|view, known| known.belief_errors.borrow_mut().entry(window).or_insert_with(|| own(view)).clone())?;
        Ok(all.into_iter().max().unwrap_or_default())
    }
}

/// `None` if any is.
fn largest(counts: Vec<Option<usize>>) -> Option<usize> {
    counts.into_iter().collect::<Option<Vec<_>>>()?.into_iter().max()
}

/// `None` if any is.
fn least(values: Vec<Option<Interval>>) -> Option<Interval> {
    values.into_iter().collect::<Option<Vec<_>>>()?.into_iter().reduce(Interval::least)
}
