//! The constants of a model as a learner sees it, each the worst over the members of its class.

use super::Query;
use crate::analysis::{Analysis, Settings};
use crate::belief;
use crate::budget::{Budget, Decided, Undecided};
use crate::exact::{Interval, Q, Z, common_denominator, lcm};
use crate::model::{Kind, Model, Table};
use crate::structure::core_tests::{Catalogue, Tests};
use crate::structure::{alpha, decodable};
use itertools::Itertools;
use num_traits::{One, Zero};
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::time::Duration;

/// The most time for all the tests and windows tried beyond those that are needed.
const SEARCH_TIME: Duration = Duration::from_secs(2);
/// While `(OA)^H` has at most this many bits, all the formulas together take about a second.
const SHORT_BITS: u64 = 8_000;

pub struct Facts<'a> {
    pub query: &'a Query,
    pub analysis: Option<&'a Analysis>,
    /// For evaluating the formulas. Short ones are evaluated even once the searches have used up the time.
    pub arithmetic: Budget,
    members: Vec<Analysis>,
    alphas: RefCell<BTreeMap<usize, Decided<Option<Interval>>>>,
    belief_errors: RefCell<BTreeMap<usize, Decided<Q>>>,
    late_length: OnceCell<Decided<Option<usize>>>,
    searches: [OnceCell<Budget>; 2],
    rewards: OnceCell<(Q, Q)>,
}

/// What is searched for the best bound.
#[derive(Clone, Copy)]
pub enum Search {
    Futures,
    Window,
}

impl<'a> Facts<'a> {
    pub fn new(analysis: Option<&'a Analysis>, query: &'a Query, budget: &Budget) -> Self {
        let members = analysis.into_iter().flat_map(|own| {
            let others = own.settings.class.iter().filter(|member| !member.has_same_dynamics(own.model()));
            others.map(|member| {
                Analysis::with(member.clone(), own.budget, Settings { class: Vec::new(), ..own.settings.clone() })
            })
        });
        let (alphas, belief_errors, late_length, searches, rewards) = Default::default();
        let (members, arithmetic) =
            (members.collect(), if has_short_numbers(analysis, query) { Budget::unlimited() } else { *budget });
        Self { query, analysis, arithmetic, members, alphas, belief_errors, late_length, searches, rewards }
    }

    /// The model as a learner sees it, and then the other members of its class.
    pub fn views(&self) -> Decided<Vec<&Analysis>> {
        self.analysis.into_iter().chain(&self.members).map(Analysis::learner_view).collect()
    }

    /// The largest of some count; `None` without a model, or if some member has none.
    pub fn worst(&self, count: impl Fn(&Analysis) -> Decided<Option<usize>>) -> Decided<Option<usize>> {
        let counts = self.views()?.into_iter().map(count).collect::<Decided<Option<Vec<_>>>>()?;
        Ok(counts.and_then(|counts| counts.into_iter().max()))
    }

    /// The number of class files, and whether the model is among them.
    pub fn class(&self) -> Option<(usize, bool)> {
        let files = self.analysis?.settings.class.len();
        (files > 0).then_some((files, self.members.len() < files))
    }

    pub fn is_psr(&self) -> bool {
        self.analysis.is_some_and(|analysis| analysis.model().pomdp().is_none())
    }

    /// What rewards are divided by to lie in [0, 1], and the largest total after that. Each step's
    /// rewards are first shifted to start from 0, which changes no difference of values.
    pub fn rewards(&self) -> Decided<Option<(Q, Q)>> {
        let Some(view) = self.views()?.first().copied() else { return Ok(None) };
        let found = self.rewards.get_or_init(|| {
            let (steps, discount) = match &view.model().0 {
                Kind::Pomdp(pomdp) => (&pomdp.reward.observed, pomdp.discount.clone()),
                Kind::Psr(psr) => (&psr.reward, Q::one()),
            };
            let (mut widest, mut total, mut weight) = (Q::one(), Interval::from(0), Interval::from(1));
            for table in steps.iter().flat_map(|steps| (0..view.model().horizon()).filter_map(|t| steps.get(t))) {
                let range = weight.clone() * range(table);
                (widest, total) = (widest.max(range.upper().clone()), (total + range).rounded(256));
                weight = (weight * discount.clone()).rounded(256);
            }
            (widest.clone(), total.upper() / widest)
        });
        Ok(Some(found.clone()))
    }

    pub fn scale(&self) -> Decided<Q> {
        Ok(self.rewards()?.map_or_else(Q::one, |(scale, _)| scale))
    }

    /// The least common denominator of the model's probabilities.
    pub fn grid(&self) -> Decided<Option<Z>> {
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
    pub fn least_m(&self) -> Decided<Option<usize>> {
        self.worst(|view| match view.settings.tests {
            None => view.m(),
            Some(_) => Catalogue::new(view.form()?, 0, &view.budget).least_m(view.levels()?).map(Some),
        })
    }

    /// The least m of the paper's definition of decodability.
    pub fn late_length(&self) -> Decided<Option<usize>> {
        let own =
            |view: &Analysis| Ok(view.latent(|pomdp| decodable::late_length(pomdp, &view.budget.share(3)))?.flatten());
        self.late_length.get_or_init(|| self.worst(own)).clone()
    }

    fn search_budget(&self, search: Search) -> Budget {
        let budget = self.analysis.map_or_else(Budget::unlimited, |analysis| analysis.budget);
        *self.searches[search as usize].get_or_init(|| budget.share(3).at_most(SEARCH_TIME))
    }

    /// Whether a search can still afford this m or L.
    pub fn can_try(&self, search: Search, length: usize) -> bool {
        let is_known = match search {
            Search::Futures => self.alphas.borrow().contains_key(&length),
            Search::Window => self.belief_errors.borrow().contains_key(&length),
        };
        is_known || !self.search_budget(search).is_spent()
    }

    /// α for the m-step futures; `None` if they are not core. One that is `needed` gets more time.
    pub fn alpha(&self, m: usize, needed: bool) -> Decided<Option<Interval>> {
        let own = |view: &Analysis| {
            if view.m()? == Some(m) {
                return view.alpha();
            }
            let budget = if needed { view.budget.share(3) } else { self.search_budget(Search::Futures).share(2) };
            Ok(alpha::regularity(view.form()?, view.levels()?, &Tests::Futures(m), &budget, &budget)?.alpha())
        };
        let worst = || {
            Ok(self
                .views()?
                .into_iter()
                .map(own)
                .collect::<Decided<Option<Vec<_>>>>()?
                .and_then(|all| all.into_iter().reduce(Interval::least)))
        };
        self.alphas.borrow_mut().entry(m).or_insert_with(worst).clone()
    }

    /// At least the belief error of a window, with the prior that the paper's analysis needs; 0 without a model.
    pub fn belief_error(&self, window: usize) -> Decided<Q> {
        let own = |view: &Analysis| {
            let pomdp = view.model().pomdp().ok_or_else(|| Undecided::because("a PSR has no beliefs"))?;
            if window >= pomdp.horizon() {
                return Ok(Q::zero());
            }
            let budget = self.search_budget(Search::Window);
            let filter = belief::Filter::new(pomdp, view.updates()?, belief::Prior::Spanner, &budget)?;
            Ok(belief::step_errors(&filter, window, &budget)
                .belief
                .iter()
                .map(|error| error.rounded(64).upper().clone())
                .max()
                .unwrap_or_default())
        };
        let worst = || {
            Ok(self.views()?.into_iter().map(own).collect::<Decided<Vec<_>>>()?.into_iter().max().unwrap_or_default())
        };
        self.belief_errors.borrow_mut().entry(window).or_insert_with(worst).clone()
    }
}

fn has_short_numbers(analysis: Option<&Analysis>, query: &Query) -> bool {
    let size = |key: &str, own: fn(&Model) -> usize| {
        let own = analysis.map_or(1, |analysis| own(analysis.model()));
        query.get(key).map_or_else(|| own.into(), Q::to_integer)
    };
    let steps = size("H", Model::horizon).max(size("L", |_| 1));
    steps * (size("A", Model::actions).bits() + size("O", Model::observations).bits()) <= SHORT_BITS.into()
}

/// The greatest entry of a table less the least.
fn range(table: &Table) -> Q {
    let zero = (table.values().count() < table.rows.len() * table.width).then(Q::zero);
    table.values().chain(&zero).minmax().into_option().map_or_else(Q::zero, |(least, most)| most - least)
}
