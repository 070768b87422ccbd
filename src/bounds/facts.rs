//! What all the bounds of one query share: the model and its class, the rewards' range, and the time.

use super::Query;
use super::constants::{Constants, Form, Known};
use crate::analysis::{Analysis, Settings};
use crate::budget::{Budget, Decided};
use crate::exact::{Interval, Q};
use crate::model::{Kind, Model, Pomdp, Table};
use itertools::Itertools;
use num_traits::{One, Zero};
use std::cell::OnceCell;
use std::time::Duration;

/// The most time for all the tests and windows tried beyond those that are needed.
pub const SEARCH_TIME: Duration = Duration::from_secs(2);
/// While `(OA)^H` has at most this many bits, all the formulas together take about a second.
const SHORT_BITS: u64 = 8_000;

pub struct Facts<'a> {
    pub query: &'a Query,
    pub analysis: Option<&'a Analysis>,
    /// For evaluating the formulas. Short ones are evaluated even once the searches have used up the time.
    pub arithmetic: Budget,
    members: Vec<Analysis>,
    separated: OnceCell<Decided<Vec<Analysis>>>,
    /// For each [`Form`].
    pub(super) known: [Known; 3],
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
        let (separated, known, searches, rewards) = Default::default();
        let (members, arithmetic) =
            (members.collect(), if has_short_numbers(analysis, query) { Budget::unlimited() } else { *budget });
        Self { query, analysis, arithmetic, members, separated, known, searches, rewards }
    }

    pub(super) fn constants(&self, form: Form) -> Constants<'_> {
        Constants { facts: self, form }
    }

    /// The model, and then the other members of its class.
    fn given(&self) -> impl Iterator<Item = &Analysis> {
        self.analysis.into_iter().chain(&self.members)
    }

    /// Whether the bounds are for a reduction of the model or of some member.
    pub fn is_reduced(&self) -> bool {
        self.given().any(|given| given.to_reduce().is_some())
    }

    /// The model and then the other members, in one form.
    pub(super) fn views(&self, form: Form) -> Decided<Vec<&Analysis>> {
        match form {
            Form::Own => Ok(self.given().collect()),
            Form::Seen => self.given().map(Analysis::learner_view).collect(),
            Form::Separated => {
                let all = self.separated.get_or_init(|| self.separate());
                Ok(all.as_ref().map_err(Clone::clone)?.iter().collect())
            }
        }
    }

    fn separate(&self) -> Decided<Vec<Analysis>> {
        // A learner sees the same things whichever member is true.
        let shows_action = self.given().filter_map(|given| given.model().pomdp()).any(Pomdp::needs_action_shown);
        let separated = |given: &Analysis| {
            Ok(given.of_reduction(given.pomdp()?.with_states_separated(shows_action, &given.budget)?))
        };
        self.given().map(separated).collect()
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
        let Some(view) = self.views(Form::Seen)?.first().copied() else { return Ok(None) };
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

    pub(super) fn search_budget(&self, search: Search) -> Budget {
        let budget = self.analysis.map_or_else(Budget::unlimited, |analysis| analysis.budget);
        *self.searches[search as usize].get_or_init(|| budget.share(3).at_most(SEARCH_TIME))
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
