//! Histories to choose a core from, with their vectors in floats. Nothing here is trusted.

use super::states::States;
use crate::base::budget::{Budget, Decided};
use crate::exact::sparse::{self, Matrix, Sparse};
use crate::exact::{Z, approximate};
use crate::model::{ObservableForm, Trace};
use itertools::Itertools;
use rand::seq::SliceRandom;

/// The histories of a pool times its rank.
const MOST_COORDINATES: usize = 400_000;

/// A listed history, or one that is a step longer.
struct Source<'a> {
    listed: &'a (Trace, Sparse<Z>),
    step: Option<&'a ([usize; 2], Matrix<Z>)>,
}

pub struct Pool<'a> {
    sources: Vec<Source<'a>>,
    /// Each has mass 1.
    pub points: Vec<Sparse<f64>>,
}

fn floats(vector: &[(usize, Z)], unit: &Z) -> Sparse<f64> {
    vector.iter().map(|(i, x)| (*i, approximate(x, unit))).collect()
}

/// The matrix over `unit`.
pub fn approximated(matrix: &Matrix<Z>, unit: &Z) -> Matrix<f64> {
    let rows = matrix.rows.iter().map(|(i, row)| (*i, floats(row, unit))).collect();
    Matrix { rows, height: matrix.height, width: matrix.width }
}

fn normalised(form: &ObservableForm, level: usize, vector: &[(usize, Z)]) -> Sparse<f64> {
    let readout = &form.readouts[level];
    let mass = sparse::dot::<Z>(&readout.mass, vector);
    vector.iter().map(|(i, x)| (*i, approximate(&(x * &readout.denominator), &mass))).collect()
}

impl<'a> Pool<'a> {
    /// These histories of a level, in order.
    pub fn of(
        form: &ObservableForm,
        level: usize,
        listed: impl IntoIterator<Item = &'a (Trace, Sparse<Z>)>,
        budget: &Budget,
    ) -> Decided<Self> {
        let sources = listed.into_iter().map(|listed| Source { listed, step: None }).collect_vec();
        let points = sources.iter().map(|source| budget.check().map(|()| normalised(form, level, &source.listed.1)));
        Ok(Self { points: points.try_collect()?, sources })
    }

    /// Adds the states of the level or, if only some are listed, as many successors of the level before as there is
    /// room for.
    pub fn fill(&mut self, form: &'a ObservableForm, states: &'a States, budget: &Budget) -> Decided<()> {
        let Some(parents) = &states.parents else {
            let all = Self::of(form, states.level, states.members.iter(), budget)?;
            self.sources.extend(all.sources);
            self.points.extend(all.points);
            return Ok(());
        };
        let (step, readout) = (&form.steps[states.level - 1], &form.readouts[states.level]);
        let maps = step.maps.iter().map(|(_, map)| approximated(map, &step.denominator)).collect_vec();
        let mass = floats(&readout.mass, &readout.denominator);
        let mut parents = parents.iter().collect_vec();
        parents.shuffle(&mut crate::base::seeded(1));
        for listed in parents {
            budget.check()?;
            if self.points.len() * states.rank > MOST_COORDINATES {
                break;
            }
            let parent = normalised(form, states.level - 1, &listed.1);
            for (map, exact) in maps.iter().zip(&step.maps) {
                let mut child = map.apply_with(&parent, |total, x, y| *total += x * y);
                let own_mass = sparse::dot::<f64>(&mass, &child);
                if own_mass > 0.0 {
                    child.iter_mut().for_each(|(_, x)| *x /= own_mass);
                    self.points.push(child);
                    self.sources.push(Source { listed, step: Some(exact) });
                }
            }
        }
        Ok(())
    }

    /// A history with its exact vector.
    pub fn member(&self, index: usize) -> (Trace, Sparse<Z>) {
        let Source { listed, step } = self.sources[index];
        let longer =
            |(label, map): &([usize; 2], Matrix<Z>)| (listed.0.then(label), sparse::primitive(map.apply(&listed.1)));
        step.map_or_else(|| listed.clone(), longer)
    }

    /// The image of each point under the matrix with these rows.
    pub fn images(&self, rows: &[Vec<f64>], budget: &Budget) -> Decided<Vec<Vec<f64>>> {
        let image = |point: &Sparse<f64>| {
            let mut sum = vec![0.0; rows[0].len()];
            for (s, weight) in point {
                sum.iter_mut().zip(&rows[*s]).for_each(|(total, x)| *total += weight * x);
            }
            budget.check().map(|()| sum)
        };
        self.points.iter().map(image).collect()
    }
}
