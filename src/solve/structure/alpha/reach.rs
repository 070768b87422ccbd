//! The largest size of a linear function on the predictive states of a level, which may be too many to list.
//!
//! The function is carried back through the last steps of a history, together with their probability. The largest
//! ratio of the two, over the latent states, bounds every history that ends so. The ending with the highest bound is
//! made longer, until it reaches a level whose states are all known.

use super::states::States;
use crate::base::budget::{Budget, Decided};
use crate::exact::sparse::{self, Matrix, Sparse};
use crate::exact::{Q, Z};
use crate::model::ObservableForm;
use num_traits::{Signed, Zero};
use std::collections::BinaryHeap;

/// Bytes in the endings that wait.
const MOST_BYTES: usize = 32 << 20;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Ending {
    /// A PSR has no latent states to give a bound.
    is_unbounded: bool,
    bound: Size,
    level: usize,
    function: Sparse<Z>,
    mass: Sparse<Z>,
}

/// A fraction that is not reduced, with a positive denominator.
#[derive(Clone)]
struct Size(Z, Z);

impl Ord for Size {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        (&self.0 * &other.1).cmp(&(&other.0 * &self.1))
    }
}

impl PartialOrd for Size {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Size {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Size {}

/// The largest ratio of the entries of two vectors, where the second is positive.
fn largest_ratio(values: &[(usize, Z)], masses: &[(usize, Z)]) -> Size {
    let ratios = sparse::matches(values, masses).map(|(_, value, mass)| Size(value.abs(), mass.clone()));
    ratios.max().unwrap_or(Size(Z::zero(), 1.into()))
}

/// At least `|function·v| / mass·v` for the vector `v` of every history of a level, if a bound is found. The function
/// must be a combination of tests. The search ends near its value on the histories `attained`, or after
/// `most_products`.
pub fn largest(
    form: &ObservableForm,
    states: &States,
    function: Sparse<Z>,
    attained: &[&Sparse<Z>],
    most_products: usize,
    budget: &Budget,
) -> Decided<Option<Q>> {
    let known = states.last_complete();
    let members = Matrix::from_columns(known.members.iter().map(|(_, vector)| vector), form.width(known.level));
    let mass = form.readouts[states.level].mass.clone();
    let size = |vector: &&Sparse<Z>| Size(sparse::dot::<Z>(&function, vector).abs(), sparse::dot::<Z>(&mass, vector));
    let mut attained = attained.iter().map(size).max().unwrap_or(Size(Z::zero(), 1.into()));
    let ending = |level, function: Sparse<Z>, mass: Sparse<Z>| {
        let bound = largest_ratio(&function, if form.has_states { &mass } else { &[] });
        Ending { is_unbounded: !form.has_states, bound, level, function, mass }
    };
    let mut open = BinaryHeap::from([ending(states.level, function, mass)]);
    let (mut products, mut bytes) = (0, 0);
    while let Some(highest) = open.peek() {
        let is_near = !highest.is_unbounded && highest.bound <= Size(&attained.0 * 5, &attained.1 * 4);
        let is_over = is_near || products > most_products || bytes > MOST_BYTES || budget.is_spent();
        if is_over && products > 0 {
            break;
        }
        budget.check()?;
        let Ending { level, function, mass, .. } = open.pop().expect("there is an ending");
        if level == known.level {
            products += 1 + 2 * mass.iter().map(|(s, _)| members.row(*s).len()).sum::<usize>();
            attained = attained.max(largest_ratio(&members.apply(&function), &members.apply(&mass)));
            continue;
        }
        for (_, back) in form.steps[level - 1].transposed() {
            products += 1 + 2 * mass.iter().map(|(s, _)| back.row(*s).len()).sum::<usize>();
            let earlier = back.apply(&function);
            if earlier.is_empty() {
                continue;
            }
            let longer = ending(level - 1, earlier, back.apply(&mass));
            if longer.is_unbounded || longer.bound > attained {
                bytes += sparse::bytes(&longer.function) + sparse::bytes(&longer.mass);
                open.push(longer);
            }
        }
    }
    let Size(top, bottom) = match open.pop() {
        Some(highest) if highest.is_unbounded => return Ok(None),
        Some(highest) => attained.max(highest.bound),
        None => attained,
    };
    Ok(Some(crate::exact::ratio(top, bottom)))
}
