//! The small random changes of the local search.

use super::rows::{self, Part, Place, point, towards, uniform};
use super::{Instance, draw};
use crate::Rng;
use crate::exact::sparse::{self, Sparse};
use crate::exact::{Q, count, q};
use crate::model::families::random;
use crate::model::policy::Form;
use crate::model::{Pomdp, Steps, Table, shrink};
use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;

/// A row with a larger denominator is rounded to this one, so that fractions stay short.
const FINEST: usize = 3_600;

/// A row that was changed, and in which models.
#[derive(Clone, Copy)]
pub struct Lead {
    models: &'static [usize],
    place: Place,
}

fn any_place(model: &Pomdp, with_rewards: bool, rng: &mut Rng) -> Place {
    let parts = [
        Part::Initial,
        Part::Emission,
        Part::Emission,
        Part::Emission,
        Part::Transition,
        Part::Transition,
        Part::Transition,
        Part::Reward,
    ];
    loop {
        let part = parts[rng.random_range(0..parts.len() - usize::from(!with_rewards))];
        if let Some(place) = rows::places(model, part).choose(rng) {
            return *place;
        }
    }
}

fn changed_row(model: &Pomdp, place: Place, rng: &mut Rng) -> Sparse<Q> {
    let (row, width) = (place.get(model).expect("the place is the model's"), place.width(model));
    if place.part == Part::Reward {
        let value = *[0, 0, 1, 2, 2].choose(rng).expect("there are some");
        let (action, to_all) = (rng.random_range(0..width), rng.random_bool(0.5));
        let entries = sparse::to_dense(row, width).into_iter().enumerate();
        return sparse::from_dense(entries.map(|(a, old)| if to_all || a == action { q(value, 2) } else { old }));
    }
    let mut neighbour = || {
        let near = rows::places(model, place.part)
            .into_iter()
            .filter(|other| other.step == place.step && *other != place)
            .collect_vec();
        near.choose(rng).and_then(|other| other.get(model)).cloned()
    };
    let target = match neighbour() {
        Some(row) if rng.random_bool(0.4) => row,
        _ => match rng.random_range(0..6) {
            0 => uniform(0..width),
            1 => random::sparse_law(width, 3, rng),
            // All but one of its own outcomes.
            2 if row.len() > 1 => {
                let gone = rng.random_range(0..row.len());
                let left = count(1) - &row[gone].1;
                row.iter().filter(|(i, _)| *i != row[gone].0).map(|(i, x)| (*i, x / &left)).collect()
            }
            _ => point(rng.random_range(0..width)),
        },
    };
    let moved = if rng.random_bool(0.35) { target } else { towards(row, &target, &draw::share(rng)) };
    if rows::denominator(&moved) > FINEST.into() { rows::rounded(&moved, FINEST) } else { moved }
}

impl Instance {
    /// Changes one row, at one step or at all, in the models at these places. Rewards are known to a
    /// learner, so they change only if all models do.
    pub(super) fn move_row(&mut self, models: &'static [usize], rng: &mut Rng) -> Option<Lead> {
        let place = any_place(self.tables(models[0])?, models.len() == 1 + usize::from(self.other.is_some()), rng);
        self.follow(Lead { models, place }, rng)
    }

    /// Changes that row again, if it is still there.
    pub(super) fn follow(&mut self, lead: Lead, rng: &mut Rng) -> Option<Lead> {
        let Lead { models, place } = lead;
        let model = self.tables(models[0]).filter(|model| place.get(model).is_some())?;
        let row = changed_row(model, place, rng);
        let steps = if rng.random_bool(0.2) { 0..model.horizon() } else { place.step..place.step + 1 };
        for (which, step) in models.iter().cartesian_product(steps) {
            if let Some(model) = self.tables_mut(*which).filter(|_| step == 0 || place.part != Part::Initial) {
                Place { step, ..place }.set(model, &row);
            }
        }
        Some(lead)
    }

    /// Moves a row in which the two models differ towards the first model's.
    pub(super) fn move_closer(&mut self, rng: &mut Rng) {
        let (Some(model), Some(other)) = (self.tables(0), self.tables(1)) else { return };
        let places =
            [Part::Initial, Part::Emission, Part::Transition].into_iter().flat_map(|part| rows::places(model, part));
        let rows = places
            .filter_map(|place| Some((place, place.get(model)?, place.get(other)?)))
            .filter(|(_, x, y)| x != y)
            .collect_vec();
        let Some((place, own, second)) = rows.choose(rng) else { return };
        let row = if rng.random_bool(0.5) {
            own.to_vec()
        } else {
            rows::rounded(&towards(second, own, &draw::share(rng)), FINEST)
        };
        let place = *place;
        place.set(self.tables_mut(1).expect("it was just read"), &row);
    }

    /// Changes the action for one window, or for all at one step.
    pub(super) fn move_policy(&mut self, rng: &mut Rng) {
        let Some(Form::Table { window, steps }) = self.policy.as_mut().map(|policy| &mut policy.0) else { return };
        let (step, action) = (rng.random_range(0..steps.len()), rng.random_range(0..self.model.actions()));
        let keys = draw::keys(&self.model, *window, step);
        let how_many = if rng.random_bool(0.5) { 1 } else { keys.len() };
        let chosen = keys.sample(rng, how_many);
        steps[step].extend(chosen.map(|key| (key.clone(), action)));
        steps[step].retain(|_, action| *action > 0);
    }

    /// One or two changes that keep the sizes, and the last row that was changed.
    pub(super) fn moved(&self, rng: &mut Rng) -> (Self, Option<Lead>) {
        let (mut instance, mut lead) = (self.clone(), None);
        for _ in 0..if rng.random_bool(0.3) { 2 } else { 1 } {
            match (rng.random_range(0..8), self.other.is_some()) {
                (0 | 1, _) if self.policy.is_some() && self.model.actions() > 1 => instance.move_policy(rng),
                (_, false) | (2, true) => lead = instance.move_row(&[0], rng),
                (0 | 3 | 4, true) => lead = instance.move_row(&[1], rng),
                (5, true) => instance.move_closer(rng),
                (_, true) => lead = instance.move_row(&[0, 1], rng),
            }
        }
        (instance, lead)
    }

    /// Makes the second model from the first, by changing a few rows.
    pub(super) fn branch(&mut self, rng: &mut Rng) {
        self.other = Some(self.model.clone());
        for _ in 0..rng.random_range(1..=3) {
            self.move_row(&[1], rng);
        }
    }
}

/// The model with every emission moved by `share` towards its last observation.
pub fn blurred(model: &Pomdp, share: &Q) -> Pomdp {
    let blur = |table: &Table| {
        Table::new(table.rows.iter().map(|row| towards(row, &point(table.width - 1), share)), table.width)
    };
    let emission: Steps<Vec<Table>> =
        shrink::map(&model.emission, |tables| Pomdp::merge_emissions(tables.iter().map(blur).collect()));
    Pomdp { emission, ..model.clone() }
}
