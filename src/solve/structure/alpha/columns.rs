//! The longest column of `K⁺`, which has one for each test.
//!
//! A column is a linear image of its test's probabilities. Futures form a tree, which is searched by branch and bound:
//! the map is carried forward through each observation and action, in fixed point with a proved error.

use crate::base::budget::{Budget, Decided};
use crate::exact::sparse::{self, Matrix, Sparse};
use crate::exact::{Q, Z, approximate, ratio};
use crate::model::{ObservableForm, Trace};
use crate::solve::structure::core_tests::Listing;
use itertools::Itertools;
use num_traits::{Signed, ToPrimitive};
use std::cmp::Reverse;

/// Columns kept to guide the choice of histories.
const MOST_KEPT: usize = 48;
/// Products of words in one search.
const MOST_PRODUCTS: usize = 300_000_000;
/// Probabilities are multiples of two to the minus this.
const BITS: u32 = 62;

pub struct Longest {
    /// At least the 1-norm of every column.
    pub norm: Q,
    /// The longest that were met, in order, each with its test.
    pub columns: Vec<(Trace, Vec<f64>)>,
}

/// Among listed tests. `map` takes a test's probabilities to its column, over `unit`.
pub fn of_list(map: &Matrix<Z>, unit: &Z, listing: &Listing, budget: &Budget) -> Decided<Longest> {
    let (unit, mut kept) = (unit * &listing.denominator, Kept::default());
    for (test, function) in &listing.tests {
        budget.check()?;
        let column = sparse::to_dense(&map.apply(function), map.width);
        let floats = || (test.clone(), column.iter().map(|x| approximate(x, &unit)).collect());
        kept.offer(crate::exact::dense::norm(&column), floats);
    }
    Ok(Longest { norm: ratio(kept.largest(), unit), columns: kept.into_columns() })
}

/// Among the futures of `m` observations from level `t`. The form must have states.
pub fn of_futures(
    map: &Matrix<Z>,
    unit: &Z,
    form: &ObservableForm,
    t: usize,
    m: usize,
    budget: &Budget,
) -> Decided<Longest> {
    let layers = layers(form, t, m, budget)?;
    // The sizes of all entries sum to 2^61 at most. No step raises that sum, but for its rounding.
    let total: Z = map.rows.iter().flat_map(|(_, row)| row).map(|(_, x)| x.abs()).sum();
    let shift = total.bits().saturating_sub(u64::from(BITS) - 1);
    let mut root = vec![Vec::new(); map.height];
    for (s, row) in &map.rows {
        let shortened = |x: &Z| (x >> shift).to_i64().expect("the shift leaves room");
        root[*s] = sparse::to_dense(row, map.width).iter().map(shortened).collect();
    }
    let (rank, scale) = (map.width, approximate(&(Z::from(1) << shift), unit));
    let mut search = Search { rank, scale, kept: Kept::default(), passed_over: 0, products: 0, budget };
    search.visit(&root, &layers, &Trace::default());
    // At the root and in each layer, every entry is rounded by a unit at most, and the rounding of the probabilities
    // costs a unit for each state. Errors do not grow later, since the probabilities from a state sum to 1 at most.
    let widest = (t..t + layers.len()).map(|level| form.width(level)).max().unwrap_or(0);
    let error = Z::from(layers.len() + 1) * (rank + 1) * widest;
    let norm = ratio((error + search.kept.largest().max(search.passed_over)) << shift, unit.clone());
    Ok(Longest { norm, columns: search.kept.into_columns() })
}

/// The longest columns so far, with their lengths, in order.
#[derive(Default)]
struct Kept<T>(Vec<(T, (Trace, Vec<f64>))>);

impl<T: Ord + Clone + Default> Kept<T> {
    fn offer(&mut self, length: T, column: impl FnOnce() -> (Trace, Vec<f64>)) {
        let place = self.0.partition_point(|(held, _)| *held >= length);
        if place < MOST_KEPT {
            self.0.insert(place, (length, column()));
            self.0.truncate(MOST_KEPT);
        }
    }

    fn largest(&self) -> T {
        self.0.first().map(|(length, _)| length.clone()).unwrap_or_default()
    }

    fn into_columns(self) -> Vec<(Trace, Vec<f64>)> {
        self.0.into_iter().map(|(_, column)| column).collect()
    }
}

/// An observation and an action, or the last observation, which leads to a single state.
struct Branch {
    label: Vec<usize>,
    /// For each next state, the probability of reaching it from each state, rounded down.
    arrivals: Sparse<Sparse<u64>>,
    next_states: usize,
    /// From each state, at least the probability of every test that begins with this branch.
    ceilings: Sparse<u64>,
}

impl Branch {
    /// `later` is at least the probability of every rest of a test, from each next state.
    fn new(label: &[usize], arrivals: &[(usize, Sparse<Z>)], denominator: &Z, later: &[u64]) -> Self {
        let floor = |x: &Z| ((x << BITS) / denominator).to_u64().expect("a probability is at most 1");
        let arrivals: Sparse<Sparse<u64>> =
            arrivals.iter().map(|(next, from)| (*next, from.iter().map(|(s, x)| (*s, floor(x))).collect())).collect();
        let terms = arrivals
            .iter()
            .flat_map(|(next, from)| from.iter().map(|(s, p)| (*s, u128::from(p + 1) * u128::from(later[*next]))));
        let round_up = |(s, sum): (usize, u128)| (s, ((sum >> BITS) as u64 + 1).min(1 << BITS));
        let ceilings = sparse::accumulate(terms).into_iter().map(round_up).collect();
        Self { label: label.to_vec(), arrivals, next_states: later.len(), ceilings }
    }
}

/// The branches at each depth of the tree.
fn layers(form: &ObservableForm, t: usize, m: usize, budget: &Budget) -> Decided<Vec<Vec<Branch>>> {
    let end = form.levels().min(t.saturating_add(m)) - 1;
    let readout = &form.readouts[end];
    let last = |(o, function): &(usize, Sparse<Z>)| {
        Branch::new(&[*o], &[(0, function.clone())], &readout.denominator, &[1 << BITS])
    };
    let mut layers = vec![readout.observations.iter().map(last).collect_vec()];
    for (level, step) in form.steps.iter().enumerate().take(end).skip(t).rev() {
        let mut later = vec![0; form.width(level + 1)];
        for (s, ceiling) in layers[layers.len() - 1].iter().flat_map(|branch| &branch.ceilings) {
            later[*s] = later[*s].max(*ceiling);
        }
        let branch = |(label, map): &([usize; 2], Matrix<Z>)| {
            budget.check().map(|()| Branch::new(label, &map.rows, &step.denominator, &later))
        };
        layers.push(step.transposed().iter().map(branch).try_collect()?);
    }
    layers.reverse();
    Ok(layers)
}

struct Search<'a> {
    rank: usize,
    /// The value of one unit.
    scale: f64,
    kept: Kept<u64>,
    /// At least the length of every column that was not looked at.
    passed_over: u64,
    products: usize,
    budget: &'a Budget,
}

impl Search<'_> {
    /// `map` has, for each state, what it adds to a column; an empty row adds nothing.
    fn visit(&mut self, map: &[Vec<i64>], layers: &[Vec<Branch>], test: &Trace) {
        let sizes = map.iter().map(|row| row.iter().map(|x| x.unsigned_abs()).sum::<u64>()).collect_vec();
        let Some((branches, deeper)) = layers.split_first() else {
            let floats =
                sparse::to_dense(&sparse::from_dense(map[0].iter().map(|&x| x as f64 * self.scale)), self.rank);
            return self.kept.offer(sizes[0], || (test.clone(), floats));
        };
        let bound = |branch: &Branch| {
            let terms = branch.ceilings.iter().map(|(s, ceiling)| u128::from(sizes[*s]) * u128::from(*ceiling));
            terms.sum::<u128>().div_ceil(1 << BITS) as u64
        };
        self.products += map.len() + branches.iter().map(|branch| branch.ceilings.len()).sum::<usize>();
        let in_order =
            branches.iter().map(|branch| (bound(branch), branch)).sorted_by_key(|(bound, _)| Reverse(*bound));
        for (bound, branch) in in_order {
            if bound <= self.kept.largest() || self.products > MOST_PRODUCTS || self.budget.is_spent() {
                self.passed_over = self.passed_over.max(bound);
                return;
            }
            let carried = self.carry(map, branch);
            self.visit(&carried, deeper, &test.then(&branch.label));
        }
    }

    fn carry(&mut self, map: &[Vec<i64>], branch: &Branch) -> Vec<Vec<i64>> {
        let (mut carried, mut sums) = (vec![Vec::new(); branch.next_states], Vec::<i128>::new());
        for (next, from) in &branch.arrivals {
            for (s, p) in from.iter().filter(|(s, _)| !map[*s].is_empty()) {
                sums.resize(self.rank, 0);
                // The sizes of all entries sum to less than 2^62, so nothing wraps.
                let p = i128::from(*p as i64);
                sums.iter_mut().zip(&map[*s]).for_each(|(sum, x)| *sum = sum.wrapping_add(p.wrapping_mul((*x).into())));
                self.products += self.rank;
            }
            self.products += from.len();
            carried[*next] = sums.drain(..).map(|sum| (sum >> BITS) as i64).collect();
        }
        carried
    }
}
