//! The projected operators of a system, for a set of core tests.

use super::core_tests::{Catalogue, Tests};
use super::ranks::Level;
use crate::base::budget::{Budget, Decided, within};
use crate::exact::sparse::{self, Matrix, Sparse};
use crate::exact::{Q, Z, dense, ratio};
use crate::model::{ObservableForm, Psr, Shape, Trace};
use itertools::Itertools;
use std::collections::BTreeMap;

/// Nonzero entries in all operators.
const MOST_ENTRIES: usize = 1_000_000;
pub const MOST_RANK: usize = 40;

/// One level's tests on its core histories.
struct Core {
    tests: Vec<Trace>,
    /// A column for each test, over `denominator`.
    functions: Matrix<Z>,
    denominator: Z,
    /// The pseudo-inverse of the core matrix, a row for each history, over `inverse_denominator`.
    inverse: Matrix<Z>,
    inverse_denominator: Z,
}

impl Core {
    /// Futures that no history can pass have zero rows and columns everywhere, and are left out.
    fn new(catalogue: &mut Catalogue, tests: &Tests, level: &Level, t: usize, budget: &Budget) -> Decided<Self> {
        within(level.rank(), MOST_RANK, "core histories for writing out the operators")?;
        let (listing, width) = (catalogue.list(tests, t)?, level.width());
        let histories = Matrix::from_columns(level.core_histories().map(|(_, vector)| vector), width);
        let passed = listing.tests.iter().map(|(test, function)| (test, function, histories.apply(function)));
        let kept = passed.filter(|(.., row)| !row.is_empty() || matches!(tests, Tests::Given(_))).collect_vec();
        let core = Matrix::from_rows(kept.iter().map(|(.., row)| row.clone()), level.rank());
        let columns = core.transposed();
        let gram = (0..level.rank()).map(|i| sparse::to_dense(&core.apply(columns.row(i)), level.rank())).collect_vec();
        let (inverse, inverse_denominator) =
            dense::inverse(&gram, budget)?.expect("core tests tell core histories apart");
        let rows = inverse
            .into_iter()
            .map(|row| columns.apply(&sparse::from_dense(row.into_iter().map(|x| x * &listing.denominator))));
        Ok(Self {
            tests: kept.iter().map(|(test, ..)| (*test).clone()).collect(),
            functions: Matrix::from_columns(kept.iter().map(|(_, function, _)| *function), width),
            denominator: listing.denominator.clone(),
            inverse: Matrix::from_rows(rows, kept.len()),
            inverse_denominator,
        })
    }

    /// The projected row that takes these values, over `denominator`, on the core histories.
    fn row(&self, values: &[(usize, Z)], denominator: &Z) -> Sparse<Q> {
        let denominator = denominator * &self.inverse_denominator;
        self.inverse.apply(values).into_iter().map(|(u, x)| (u, ratio(x, denominator.clone()))).collect()
    }
}

/// The system as a PSR without rewards. `tests` must be core at every level.
pub fn psr(shape: &Shape, form: &ObservableForm, levels: &[Level], tests: &Tests, budget: &Budget) -> Decided<Psr> {
    let mut catalogue = Catalogue::new(form, MOST_ENTRIES / 4, budget);
    let cores = levels
        .iter()
        .enumerate()
        .map(|(t, level)| Core::new(&mut catalogue, tests, level, t, budget))
        .collect::<Decided<Vec<_>>>()?;
    let (mut operators, mut entries) = (Vec::new(), 0);
    for (t, step) in form.steps.iter().enumerate() {
        let (next, mut maps) = (&cores[t + 1], BTreeMap::new());
        for (label, map) in &step.maps {
            let columns = levels[t].core_histories().map(|(_, vector)| next.functions.apply(&map.apply(vector)));
            let mut rows = Vec::new();
            for (u, values) in Matrix::from_rows(columns, next.tests.len()).transposed().rows {
                budget.check()?;
                let row = cores[t].row(&values, &(&next.denominator * &step.denominator));
                entries += row.iter().map(|(_, x)| 1 + x.denom().bits() as usize / 512).sum::<usize>();
                within(entries, MOST_ENTRIES, "entries in the operators")?;
                rows.push((u, row));
            }
            if !rows.is_empty() {
                maps.insert(*label, Matrix { rows, height: next.tests.len(), width: cores[t].tests.len() });
            }
        }
        operators.push(maps);
    }
    let (end, first) = (form.levels() - 1, &cores[0]);
    let chance = |function: &Sparse<Z>| {
        sparse::from_dense(levels[end].core_histories().map(|(_, vector)| sparse::dot::<Z>(function, vector)))
    };
    let last = form.readouts[end]
        .observations
        .iter()
        .map(|(o, function)| (*o, cores[end].row(&chance(function), &form.readouts[end].denominator)));
    let mass = form.readouts[0].mass_of(&form.start);
    Ok(Psr {
        shape: shape.clone(),
        initial: first
            .functions
            .apply(&form.start)
            .into_iter()
            .map(|(u, x)| (u, ratio(x, first.denominator.clone()) / &mass))
            .collect(),
        last: last.filter(|(_, row)| !row.is_empty()).collect(),
        tests: cores.into_iter().map(|core| core.tests).collect(),
        operators,
        reward: None,
    })
}
