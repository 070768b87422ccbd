//! The rows of a model's tables, one at a time.

use crate::exact::sparse::{self, Sparse};
use crate::exact::{Q, Z, common_denominator, count};
use crate::model::{Pomdp, Steps, Table};
use itertools::Itertools;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Initial,
    Emission,
    Transition,
    /// Its rows are no laws.
    Reward,
}

/// Where a row is. The step is a place among those stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Place {
    pub part: Part,
    pub step: usize,
    pub table: usize,
    pub row: usize,
}

fn tables(model: &Pomdp, part: Part) -> Vec<&[Table]> {
    match part {
        Part::Initial => Vec::new(),
        Part::Emission => model.emission.stored().iter().map(|tables| tables.as_slice()).collect(),
        Part::Transition => model.transition.stored().iter().map(|tables| tables.as_slice()).collect(),
        Part::Reward => {
            model.reward.observed.iter().flat_map(Steps::stored).map(|table| std::slice::from_ref(&**table)).collect()
        }
    }
}

/// The places of one part's rows.
pub fn places(model: &Pomdp, part: Part) -> Vec<Place> {
    let mut all = Vec::from_iter((part == Part::Initial).then_some(Place { part, step: 0, table: 0, row: 0 }));
    for (step, tables) in tables(model, part).into_iter().enumerate() {
        for (table, Table { rows, .. }) in tables.iter().enumerate() {
            all.extend((0..rows.len()).map(|row| Place { part, step, table, row }));
        }
    }
    all
}

fn step_mut<T: Clone>(steps: &mut Steps<T>, step: usize) -> Option<&mut T> {
    match steps {
        Steps::Every(value) => (step == 0).then(|| Arc::make_mut(value)),
        Steps::Each(values) => values.get_mut(step).map(Arc::make_mut),
    }
}

impl Place {
    pub fn width(self, model: &Pomdp) -> usize {
        match self.part {
            Part::Initial | Part::Transition => model.states.len(),
            Part::Emission => model.shape.observations.len(),
            Part::Reward => model.shape.actions.len(),
        }
    }

    pub fn get(self, model: &Pomdp) -> Option<&Sparse<Q>> {
        if self.part == Part::Initial {
            return Some(&model.initial);
        }
        Some(tables(model, self.part).get(self.step)?.get(self.table)?.rows.get(self.row)?)
    }

    /// Does nothing where the model has no such row.
    pub fn set(self, model: &mut Pomdp, row: &Sparse<Q>) {
        let table = match self.part {
            Part::Initial => return model.initial.clone_from(row),
            Part::Emission => step_mut(&mut model.emission, self.step).and_then(|tables| tables.get_mut(self.table)),
            Part::Transition => {
                step_mut(&mut model.transition, self.step).and_then(|tables| tables.get_mut(self.table))
            }
            Part::Reward => model.reward.observed.as_mut().and_then(|steps| step_mut(steps, self.step)),
        };
        if let Some(held) = table.and_then(|table| table.rows.get_mut(self.row)) {
            *held = Arc::new(row.clone());
        }
        // Emissions that have come to agree after every action are one table, as in a file that is read.
        if let Some(tables) = step_mut(&mut model.emission, self.step).filter(|_| self.part == Part::Emission) {
            *tables = Pomdp::merge_emissions(std::mem::take(tables));
        }
    }
}

pub fn point(outcome: usize) -> Sparse<Q> {
    vec![(outcome, count(1))]
}

pub fn uniform(outcomes: impl IntoIterator<Item = usize>) -> Sparse<Q> {
    let outcomes = outcomes.into_iter().collect_vec();
    outcomes.iter().map(|i| (*i, count(outcomes.len()).recip())).collect()
}

/// `share` of the way from one row to another.
pub fn towards(from: &Sparse<Q>, to: &Sparse<Q>, share: &Q) -> Sparse<Q> {
    let rest = count(1) - share;
    sparse::accumulate(from.iter().map(|(i, x)| (*i, x * &rest)).chain(to.iter().map(|(i, x)| (*i, x * share))))
}

pub fn denominator(row: &Sparse<Q>) -> Z {
    common_denominator(row.iter().map(|(_, x)| x))
}

/// A row nearby in multiples of `1/parts`. Its running sums are rounded, so a law stays a law.
pub fn rounded(row: &Sparse<Q>, parts: usize) -> Sparse<Q> {
    let (mut sum, mut given) = (count(0), count(0));
    let entry = |(i, x): &(usize, Q)| {
        sum += x;
        let before = std::mem::replace(&mut given, (&sum * count(parts)).round() / count(parts));
        (*i, &given - before)
    };
    sparse::accumulate(row.iter().map(entry))
}
