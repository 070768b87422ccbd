//! What all the bounds of one query share: the model and its class, the rewards' range, and the time.

use super::Query;
use super::constants::{Constants, Form, Known};
use crate::base::budget::{Budget, Decided};
use crate::exact::{Interval, Q};
use crate::model::{Model, Pomdp, Table};
use crate::solve::analysis::{Analysis, Settings};
use itertools::Itertools;
use num_traits::{One, Zero};
use std::cell::OnceCell;

/// While `(OA)^H` has at most this many bits, all the formulas together take about a second.
const SHORT_BITS: u64 = 8_000;

pub struct Facts<'a> {
    pub query: &'a Query,
    pub analysis: Option<&'a Analysis>,
    /// For evaluating the formulas. Short ones are evaluated even once the searches have used up the time.
    pub arithmetic: Budget,
    /// The members other than the model, each with its place in the class.
    members: Vec<(usize, Analysis)>,
    separated: OnceCell<Decided<Vec<Analysis>>>,
    /// For the model and each other member, and each [`Form`].
    pub(super) known: Vec<[Known; 3]>,
    /// For each [`Form`].
    alphabets: [OnceCell<Decided<usize>>; 3],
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
        let others = |own: &Analysis| {
            let settings = Settings { class: Vec::new(), class_names: Vec::new(), ..own.settings.clone() };
            let others =
                own.settings.class.iter().enumerate().filter(|(_, member)| !member.has_same_dynamics(own.model()));
            others
                .map(|(place, member)| (place, Analysis::with(member.clone(), own.budget, settings.clone())))
                .collect()
        };
        let members: Vec<_> = analysis.map(others).unwrap_or_default();
        let known = (0..=members.len()).map(|_| Default::default()).collect();
        let (separated, alphabets, searches, rewards) = Default::default();
        let arithmetic = if has_short_numbers(analysis, query) { Budget::unlimited() } else { *budget };
        Self { query, analysis, arithmetic, members, separated, known, alphabets, searches, rewards }
    }

    pub(super) fn constants(&self, form: Form) -> Constants<'_> {
        Constants { facts: self, form, only: None }
    }

    /// The model, and then the other members of its class.
    fn given(&self) -> impl Iterator<Item = &Analysis> {
        self.analysis.into_iter().chain(self.members.iter().map(|(_, member)| member))
    }

    /// What a reason calls one of those.
    pub(super) fn name(&self, member: usize) -> String {
        member.checked_sub(1).map_or_else(|| "the model".to_owned(), |other| self.name_at(self.members[other].0))
    }

    fn name_at(&self, place: usize) -> String {
        let name = self.analysis.and_then(|own| own.settings.class_names.get(place).cloned());
        format!("the class member {}", name.unwrap_or_else(|| (place + 1).to_string()))
    }

    /// What a reason calls all of them.
    pub(super) fn whole(&self) -> &'static str {
        if self.members.is_empty() { "the model" } else { "the class" }
    }

    /// A member whose known rewards are not the model's.
    pub(super) fn member_with_other_rewards(&self) -> Option<String> {
        let own = self.analysis?;
        let place = own.settings.class.iter().position(|member| !member.has_same_known_rewards(own.model()))?;
        Some(self.name_at(place))
    }

    /// A member with latent rewards and one without, whose reductions differ in their number of steps.
    pub(super) fn members_with_and_without_latent_rewards(&self) -> Option<[String; 2]> {
        let is_latent = |given: &Analysis| given.model().pomdp().is_some_and(|pomdp| pomdp.reward.is_latent());
        let places = [self.given().position(is_latent)?, self.given().position(|given| !is_latent(given))?];
        Some(places.map(|member| self.name(member)))
    }

    /// The observations of all the members together, where each reduction has an alphabet of its own; otherwise 0.
    pub(super) fn common_observations(&self, form: Form) -> Decided<usize> {
        let Some(own) = self.analysis.filter(|_| form != Form::Own && self.is_reduced() && !self.members.is_empty())
        else {
            return Ok(0);
        };
        let class = self.given().filter_map(|given| given.model().pomdp()).collect_vec();
        let shows_action = (form == Form::Separated).then(|| self.shows_action());
        self.alphabets[form as usize]
            .get_or_init(|| Pomdp::common_observations(&class, shows_action, &own.budget))
            .clone()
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

    /// A learner sees the same things whichever member is true.
    fn shows_action(&self) -> bool {
        self.given().filter_map(|given| given.model().pomdp()).any(Pomdp::needs_action_shown)
    }

    fn separate(&self) -> Decided<Vec<Analysis>> {
        let shows_action = self.shows_action();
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
    /// rewards are first shifted to start from 0, which changes no difference of values. The learner
    /// does not know which member is true, so a step's range covers them all.
    pub fn rewards(&self) -> Decided<Option<(Q, Q)>> {
        let models = self.views(Form::Seen)?.into_iter().map(Analysis::model).collect_vec();
        let Some(horizon) = models.iter().map(|model| model.horizon()).max() else { return Ok(None) };
        let found = self.rewards.get_or_init(|| {
            let (mut widest, mut total) = (Q::one(), Interval::from(0));
            let mut weights = vec![Interval::from(1); models.len()];
            for t in 0..horizon {
                let mut ends = Vec::new();
                for (model, weight) in models.iter().zip(&mut weights) {
                    let table = model.known_rewards(t).filter(|_| t < model.horizon());
                    ends.extend(extremes(table).map(|end| weight.clone() * end));
                    let discount = model.pomdp().map_or_else(Q::one, |pomdp| pomdp.discount.clone());
                    *weight = (weight.clone() * discount).rounded(256);
                }
                let [least, most] = [Interval::least, Interval::greatest]
                    .map(|pick| ends.iter().cloned().reduce(pick).unwrap_or_else(|| 0.into()));
                let range = most - least;
                (widest, total) = (widest.max(range.upper().clone()), (total + range).rounded(256));
            }
            (widest.clone(), total.upper() / widest)
        });
        Ok(Some(found.clone()))
    }

    pub fn scale(&self) -> Decided<Q> {
        Ok(self.rewards()?.map_or_else(Q::one, |(scale, _)| scale))
    }

    /// For all the tests, or all the windows, that are tried beyond those that are needed.
    pub(super) fn search_budget(&self, search: Search) -> Budget {
        let budget = self.analysis.map_or_else(Budget::unlimited, |analysis| analysis.budget);
        *self.searches[search as usize].get_or_init(|| budget.share(4))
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

/// The least and the greatest entry of a table. One that is missing is 0.
fn extremes(table: Option<&Table>) -> [Q; 2] {
    let Some(table) = table else { return Default::default() };
    let zero = (table.values().count() < table.rows.len() * table.width).then(Q::zero);
    let ends = table.values().chain(&zero).minmax().into_option();
    ends.map(|(least, most)| [least.clone(), most.clone()]).unwrap_or_default()
}
