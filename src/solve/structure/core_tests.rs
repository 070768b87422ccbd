//! Sets of tests: the m-step futures, or lists that the user gives.

use super::ranks::Level;
use crate::base::budget::{Budget, Decided, within};
use crate::exact::modular::Field;
use crate::exact::sparse::{self, Matrix, Sparse};
use crate::exact::{Z, lcm};
use crate::model::closure::{Basis, single_observations};
use crate::model::{ObservableForm, Operators, Readout, Trace};
use itertools::Itertools;
use num_traits::{One, Pow, Zero};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::sync::Arc;

const MOST_GRAM_ENTRIES: usize = 1_000_000;
const LIST_ENTRIES: &str = "entries in the list of tests";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Tests {
    /// All tests of `m` observations, or as many as the horizon leaves.
    Futures(usize),
    /// A list for each step.
    Given(Vec<Vec<Trace>>),
}

impl Tests {
    /// The number of different action sequences at a level; the empty one counts.
    pub fn action_sequences(&self, form: &ObservableForm, level: usize) -> Z {
        match self {
            Self::Futures(m) => Pow::pow(Z::from(form.actions), (form.levels() - level).min(*m) - 1),
            Self::Given(tests) => tests[level].iter().map(Trace::actions).unique().count().into(),
        }
    }

    /// The papers' `U_A`.
    pub fn most_action_sequences(&self, form: &ObservableForm) -> Z {
        (0..form.levels()).map(|level| self.action_sequences(form, level)).max().unwrap_or_default()
    }
}

/// Tests as functions of a level's vectors, over one denominator.
#[derive(Debug)]
pub struct Listing {
    pub tests: Vec<(Trace, Sparse<Z>)>,
    pub denominator: Z,
}

/// The sum over all tests of the outer product of their functions.
pub struct Gram {
    pub matrix: Matrix<Z>,
    /// The denominator of a function; that of the matrix is its square.
    pub root_denominator: Z,
    /// At least the number of tests that are not zero.
    pub tests: Z,
}

/// Values for the futures of some depth, each built from the one a step later and shorter. Steps
/// with the same tables share them.
struct Chain<T> {
    last: FxHashMap<*const Readout, Decided<Arc<T>>>,
    earlier: FxHashMap<(*const Operators, *const T), Decided<Arc<T>>>,
}

impl<T> Default for Chain<T> {
    fn default() -> Self {
        Self { last: FxHashMap::default(), earlier: FxHashMap::default() }
    }
}

impl<T> Chain<T> {
    fn get(
        &mut self,
        form: &ObservableForm,
        level: usize,
        m: usize,
        last: impl Fn(&Readout) -> Decided<T>,
        earlier: impl Fn(usize, &T) -> Decided<T>,
    ) -> Decided<Arc<T>> {
        let end = form.levels().min(level.saturating_add(m)) - 1;
        let readout = &form.readouts[end];
        let mut value = self.last.entry(Arc::as_ptr(readout)).or_insert_with(|| last(readout).map(Arc::new)).clone()?;
        for t in (level..end).rev() {
            let key = (Arc::as_ptr(&form.steps[t]), Arc::as_ptr(&value));
            value = self.earlier.entry(key).or_insert_with(|| earlier(t, &value).map(Arc::new)).clone()?;
        }
        Ok(value)
    }
}

/// Questions about sets of tests on one model. It remembers its answers, and its failures.
pub struct Catalogue<'a> {
    form: &'a ObservableForm,
    budget: Budget,
    /// The most entries in a list of tests.
    most_entries: usize,
    spans: Chain<Basis>,
    grams: Chain<Gram>,
    lists: Chain<Listing>,
    extremes: Chain<Listing>,
}

impl<'a> Catalogue<'a> {
    pub fn new(form: &'a ObservableForm, most_entries: usize, budget: &Budget) -> Self {
        let (spans, grams, lists, extremes) = Default::default();
        Self { form, budget: *budget, most_entries, spans, grams, lists, extremes }
    }

    pub fn span(&mut self, tests: &Tests, level: usize) -> Decided<Arc<Basis>> {
        let (form, budget) = (self.form, &self.budget);
        match tests {
            Tests::Given(lists) => {
                Basis::of(given(form, level, &lists[level], budget)?.tests, form.width(level), budget).map(Arc::new)
            }
            Tests::Futures(m) => self.spans.get(
                form,
                level,
                *m,
                |readout| Basis::of_observations(readout, budget),
                |t, later| later.backward(&form.steps[t], &single_observations(&form.readouts[t]), budget),
            ),
        }
    }

    pub fn is_core(&mut self, tests: &Tests, levels: &[Level], level: usize) -> Decided<bool> {
        let is_covered = |m: usize| levels[level].core_tests().all(|(test, _)| test.observations() <= m);
        if matches!(tests, Tests::Futures(m) if is_covered(*m)) {
            return Ok(true);
        }
        levels[level].is_core(&*self.span(tests, level)?, &self.budget)
    }

    /// The least m whose futures are core tests at every level.
    pub fn least_m(&mut self, levels: &[Level]) -> Decided<usize> {
        let mut m = 1;
        for level in 0..levels.len() {
            while !self.is_core(&Tests::Futures(m), levels, level)? {
                m += 1;
            }
        }
        Ok(m)
    }

    /// The tests one by one. Futures that no vector can pass are left out.
    pub fn list(&mut self, tests: &Tests, level: usize) -> Decided<Arc<Listing>> {
        self.listing(tests, level, false)
    }

    /// Enough tests to find the largest value of any norm: of parallel futures, only the longest.
    pub fn extremes(&mut self, tests: &Tests, level: usize) -> Decided<Arc<Listing>> {
        self.listing(tests, level, true)
    }

    fn listing(&mut self, tests: &Tests, level: usize, merge: bool) -> Decided<Arc<Listing>> {
        let (form, budget, most) = (self.form, &self.budget, self.most_entries);
        let m = match tests {
            Tests::Given(lists) => return given(form, level, &lists[level], budget).map(Arc::new),
            Tests::Futures(m) => *m,
        };
        let chain = if merge { &mut self.extremes } else { &mut self.lists };
        let last = |readout: &Readout| {
            Ok(Listing { tests: single_observations(readout), denominator: readout.denominator.clone() })
        };
        chain.get(form, level, m, last, |t, later| {
            fit_when_longer(later, &form.steps[t], most, budget)?;
            let (mut tests, mut entries, mut longest) = (Vec::<(Trace, Sparse<Z>)>::new(), 0, FxHashMap::default());
            for ((label, map), (test, function)) in itertools::iproduct!(form.steps[t].transposed(), &later.tests) {
                budget.check()?;
                let image = map.apply(function);
                if image.is_empty() {
                    continue;
                }
                let place = if merge {
                    *longest.entry(sparse::primitive(image.clone())).or_insert(tests.len())
                } else {
                    tests.len()
                };
                let found = (Trace(label.to_vec()).then(&test.0), image);
                match tests.get_mut(place) {
                    Some(held) if held.1[0].1.magnitude() < found.1[0].1.magnitude() => *held = found,
                    Some(_) => {}
                    None => {
                        entries += found.1.len() + found.0.0.len() / 8;
                        within(entries, most, LIST_ENTRIES)?;
                        tests.push(found);
                    }
                }
            }
            Ok(Listing { tests, denominator: &later.denominator * &form.steps[t].denominator })
        })
    }

    /// In polynomial time, however many futures there are.
    pub fn gram(&mut self, tests: &Tests, level: usize) -> Decided<Arc<Gram>> {
        let (form, budget) = (self.form, &self.budget);
        let of_functions = |functions: Vec<Sparse<Z>>, width: usize, root_denominator: Z| {
            let rows = Matrix::from_rows(functions, width);
            let products =
                rows.transposed().rows.into_iter().map(|(i, column)| budget.check().map(|()| (i, rows.apply(&column))));
            Ok(Gram { matrix: sum_of_rows(products, width)?, root_denominator, tests: rows.height.into() })
        };
        let m = match tests {
            Tests::Futures(m) => *m,
            Tests::Given(lists) => {
                let Listing { tests, denominator } = given(form, level, &lists[level], budget)?;
                return of_functions(tests.into_iter().map(|(_, f)| f).collect(), form.width(level), denominator)
                    .map(Arc::new);
            }
        };
        let last = |r: &Readout| {
            of_functions(r.observations.iter().map(|(_, f)| f.clone()).collect(), r.width, r.denominator.clone())
        };
        self.grams.get(form, level, m, last, |t, later| {
            let step = &form.steps[t];
            Ok(Gram {
                matrix: carried_back(&later.matrix, step, budget)?,
                root_denominator: &later.root_denominator * &step.denominator,
                tests: &later.tests * step.maps.len(),
            })
        })
    }
}

/// The sum of `F G Fᵀ` over the matrices `F` of a step.
///
/// In a POMDP, the rows of one state and action for different observations are multiples of one *direction*. The long
/// products are taken once for each pair of directions.
fn carried_back(gram: &Matrix<Z>, step: &Operators, budget: &Budget) -> Decided<Matrix<Z>> {
    // For each action, and each row's index and direction, its multiple for each observation.
    let mut by_action = BTreeMap::<usize, BTreeMap<(usize, Sparse<Z>), Sparse<Z>>>::new();
    for ([o, a], map) in &step.maps {
        budget.check()?;
        for (i, row) in &map.rows {
            let mut direction = row.clone();
            let multiple = sparse::make_primitive(&mut direction);
            by_action.entry(*a).or_default().entry((*i, direction)).or_default().push((*o, multiple));
        }
    }
    let rows = by_action.values().flat_map(|multiples| {
        let directions = Matrix::from_columns(multiples.keys().map(|(_, direction)| direction), gram.width);
        let others = multiples.iter().map(|((j, _), theirs)| (*j, theirs)).collect_vec();
        multiples.iter().map(move |((i, direction), own)| {
            budget.check()?;
            let products = directions.apply(&gram.apply(direction)).into_iter();
            Ok((*i, products.map(|(k, x)| (others[k].0, x * sparse::dot::<Z>(own, others[k].1))).collect()))
        })
    });
    sum_of_rows(rows, step.dimensions[0])
}

/// Fails if the tests one step longer would have more than `most` entries even after parallel ones are merged. They are
/// counted modulo a prime, which is fast and can only merge more.
fn fit_when_longer(later: &Listing, step: &Operators, most: usize, budget: &Budget) -> Decided<()> {
    if later.tests.len().saturating_mul(step.maps.len() * step.dimensions[0]) <= most {
        return Ok(());
    }
    let (field, mut directions, mut entries) = (Field::first(), FxHashSet::default(), 0);
    let functions = later.tests.iter().map(|(_, function)| field.vector(function)).collect_vec();
    for (_, map) in step.transposed() {
        let map = field.matrix(map);
        for function in &functions {
            budget.check()?;
            let mut image = field.apply(function, &map);
            let Some(scale) = image.first().map(|(_, x)| field.inverse(*x)) else { continue };
            image.iter_mut().for_each(|(_, x)| *x = field.add_product(0, *x, scale));
            entries += image.len() * usize::from(directions.insert(image));
            within(entries, most, LIST_ENTRIES)?;
        }
    }
    Ok(())
}

/// The square matrix whose rows are the sums of the terms given for them, each in order of index.
fn sum_of_rows(terms: impl Iterator<Item = Decided<(usize, Sparse<Z>)>>, width: usize) -> Decided<Matrix<Z>> {
    let (mut rows, mut entries) = (vec![Sparse::<Z>::new(); width], 0);
    for term in terms {
        let (i, term) = term?;
        entries -= rows[i].len();
        let merged = std::mem::take(&mut rows[i]).into_iter().merge_by(term, |x, y| x.0 <= y.0);
        let summed = merged.coalesce(|x, y| if x.0 == y.0 { Ok((x.0, x.1 + y.1)) } else { Err((x, y)) });
        rows[i] = summed.filter(|(_, x)| !x.is_zero()).collect();
        entries += rows[i].len();
        within(entries, MOST_GRAM_ENTRIES, "entries in a Gram matrix")?;
    }
    Ok(Matrix::from_rows(rows, width))
}

fn given(form: &ObservableForm, level: usize, tests: &[Trace], budget: &Budget) -> Decided<Listing> {
    let functions =
        tests.iter().map(|test| budget.check().map(|()| form.test(level, &test.0))).collect::<Decided<Vec<_>>>()?;
    let denominator = functions.iter().fold(Z::one(), |all, (_, own)| lcm(&all, own));
    let scaled = functions
        .into_iter()
        .map(|(function, own)| function.into_iter().map(|(i, x)| (i, x * (&denominator / &own))).collect());
    Ok(Listing { tests: tests.iter().cloned().zip(scaled).collect(), denominator })
}
