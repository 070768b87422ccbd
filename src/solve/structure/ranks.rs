//! Transition ranks, PSR ranks, and minimal core tests and histories.

use crate::base::budget::{Budget, Decided};
use crate::exact::sparse::{self, Sparse};
use crate::exact::{Z, span};
use crate::model::closure::{self, Basis, single_observations};
use crate::model::{ObservableForm, Operators, Pomdp, Trace, shared};
use num_traits::One;
use std::sync::Arc;

/// A nonsingular block of the full rank in the system-dynamics matrix of one level.
#[derive(Debug)]
pub struct Level {
    histories: Basis,
    tests: Basis,
}

impl Level {
    pub fn rank(&self) -> usize {
        self.tests.dimension()
    }

    /// The length of the level's vectors.
    pub fn width(&self) -> usize {
        self.tests.width
    }

    pub fn core_histories(&self) -> impl Iterator<Item = &(Trace, Sparse<Z>)> {
        self.histories.members.iter()
    }

    pub fn core_tests(&self) -> impl Iterator<Item = &(Trace, Sparse<Z>)> {
        self.tests.members.iter()
    }

    /// Whether tests with this span are a core test set.
    pub fn is_core(&self, tests: &Basis, budget: &Budget) -> Decided<bool> {
        Ok(tests.dimension() >= self.rank() && self.histories.on(tests, budget)?.dimension() == self.rank())
    }
}

/// The blocks of all levels.
///
/// A level needs the span of all its histories or that of all its tests, and the other may be far larger. So the first
/// is found for the early levels and the second for the late ones. From where they meet, core histories are extended
/// forward and core tests backward: what predicts alike still does after one more step.
pub fn levels(form: &ObservableForm, budget: &Budget) -> Decided<Vec<Level>> {
    let (early, late) = spans(form, budget)?;
    let mut levels = Vec::<Level>::new();
    for (t, all_tests) in (early.len()..).zip(late) {
        let histories = match levels.last().map(|before| &before.histories).or(early.last()) {
            Some(before) => before.forward_on(&form.steps[t - 1], &all_tests, budget)?,
            None => closure::start(form, budget)?.on(&all_tests, budget)?,
        };
        levels.push(Level { tests: matching(all_tests, &histories, budget)?, histories });
    }
    levels.reverse();
    for (t, all_histories) in early.into_iter().enumerate().rev() {
        let (after, single) = (&levels[levels.len() - 1].tests, single_observations(&form.readouts[t]));
        let tests = after.backward_on(&form.steps[t], &single, &all_histories, budget)?;
        levels.push(Level { histories: matching(all_histories, &tests, budget)?, tests });
    }
    levels.reverse();
    Ok(levels)
}

/// The spans of the histories of the first levels, and of the tests of the rest. The smaller side grows first.
fn spans(form: &ObservableForm, budget: &Budget) -> Decided<(Vec<Basis>, Vec<Basis>)> {
    let mut histories = Vec::<Basis>::new();
    let mut tests = vec![Basis::of_observations(&form.readouts[form.levels() - 1], budget)?];
    while histories.len() + tests.len() < form.levels() {
        let (later, t) = (&tests[tests.len() - 1], form.levels() - tests.len() - 1);
        match histories.last() {
            None => histories.push(closure::start(form, budget)?),
            Some(earlier) if span::room(&earlier.short) < span::room(&later.short) => {
                histories.push(earlier.forward(&form.steps[histories.len() - 1], budget)?);
            }
            Some(_) => tests.push(later.backward(&form.steps[t], &single_observations(&form.readouts[t]), budget)?),
        }
    }
    tests.reverse();
    Ok((histories, tests))
}

/// The members of a whole span that make a nonsingular block with a core of the other side.
fn matching(all: Basis, core: &Basis, budget: &Budget) -> Decided<Basis> {
    if all.dimension() == core.dimension() { Ok(all) } else { all.on(core, budget) }
}

/// The rows of all actions at a step, action by action, each scaled to integers.
pub fn transition_rows(model: &Pomdp, step: usize) -> Vec<Sparse<Z>> {
    model.transitions(step).iter().flat_map(|table| &table.rows).map(|row| sparse::clear_denominators(row).0).collect()
}

/// For each step but the last, a basis among the transition rows: `action * states + state`.
pub fn transition_bases(model: &Pomdp, budget: &Budget) -> Decided<Vec<Arc<Vec<usize>>>> {
    let key = |t| Arc::as_ptr(model.transitions(t));
    shared(0..model.horizon() - 1, key, |t| span::independent(&transition_rows(model, t), model.states.len(), budget))
}

/// The dimension of the span of the vectors P(test | state), over tests that begin with an action.
/// Where all steps are alike tests have any length; otherwise it is the largest over the steps.
pub fn classical(model: &Pomdp, updates: &[Arc<Operators>], budget: &Budget) -> Decided<usize> {
    let states = model.states.len();
    let certain = [(Trace::default(), sparse::from_dense(vec![Z::one(); states]))];
    let mut basis = Basis::of(certain.to_vec(), states, budget)?;
    if model.transition.is_every() && model.emission.is_every() {
        let update = updates.first().cloned().map_or_else(|| model.update(0, budget).map(Arc::new), Ok)?;
        loop {
            let longer = basis.backward(&update, &certain, budget)?;
            if longer.dimension() == basis.dimension() {
                return Ok(basis.dimension());
            }
            basis = longer;
        }
    }
    let mut largest = 1;
    for update in updates.iter().rev() {
        basis = basis.backward(update, &certain, budget)?;
        largest = largest.max(basis.dimension());
    }
    Ok(largest)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::dense;
    use crate::model::families::{Sizes, random};
    use itertools::{Itertools, iproduct};
    use num_traits::Zero;

    /// The rank of the whole system-dynamics matrix, by elimination in integers.
    fn written_out(form: &ObservableForm, t: usize) -> usize {
        let mut histories = vec![form.start.clone()];
        for step in &form.steps[..t] {
            histories = histories.iter().flat_map(|vector| step.images(vector).map(|(_, image)| image)).collect();
        }
        let mut tests = form.readouts[form.levels() - 1].observations.iter().map(|(_, f)| f.clone()).collect_vec();
        for step in form.steps[t..].iter().rev() {
            tests = iproduct!(step.transposed(), &tests).map(|((_, map), test)| map.apply(test)).collect();
        }
        let mut pivots = Vec::<(usize, Vec<Z>)>::new();
        for history in &histories {
            let (mut row, mut previous) =
                (tests.iter().map(|test| sparse::dot::<Z>(test, history)).collect_vec(), &Z::one());
            for (column, pivot_row) in &pivots {
                dense::eliminate(&mut row, pivot_row, *column, previous);
                previous = &pivot_row[*column];
            }
            pivots.extend(row.iter().position(|x| !x.is_zero()).map(|column| (column, row)));
        }
        pivots.len()
    }

    #[test]
    fn ranks_of_models_with_few_or_many_states_are_those_of_the_whole_matrix() {
        for (seed, (states, horizon, actions)) in (0..).zip(iproduct!([2, 4, 9, 40, 320], 1..=5, 1..=2)) {
            let (sizes, rng) = (Sizes { horizon, states, actions, observations: 2 }, &mut crate::base::seeded(seed));
            let model = match seed % 3 {
                0 if states < 100 => random::low_rank(sizes, 2, rng),
                _ => random::sparse(sizes, 2, rng),
            };
            let form = model.observable_form(&Budget::unlimited()).unwrap();
            for (t, level) in levels(&form, &Budget::unlimited()).unwrap().iter().enumerate() {
                let row = |(_, test): &(Trace, Sparse<Z>)| {
                    level.core_histories().map(|(_, history)| sparse::dot::<Z>(test, history)).collect_vec()
                };
                let block = level.core_tests().map(row).collect_vec();
                assert_eq!([level.rank(), level.core_histories().count()], [written_out(&form, t); 2], "{seed}");
                assert!(dense::inverse(&block, &Budget::unlimited()).unwrap().is_some(), "{seed}");
            }
        }
    }
}
