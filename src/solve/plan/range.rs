//! What the rewards alone say about a value. It needs no search, so it is there for any model and any budget.

use crate::exact::{Interval, Q};
use crate::model::{Model, Table};
use itertools::Itertools;
use num_traits::{One, Zero};
use rustc_hash::FxHashMap;

/// Sums over the steps are rounded outwards to this many bits, since powers of the discount grow long.
pub const SUM_BITS: u64 = 128;

/// Holds the value of every policy: each step pays between its least and its greatest reward.
pub fn of_model(model: &Model) -> Interval {
    of_first_steps(model, model.horizon(), Q::zero().into())
}

/// Likewise for some first steps, if the value from the next step on is within `later`.
pub fn of_first_steps(model: &Model, steps: usize, later: Interval) -> Interval {
    let (discount, mut paid) = (discount(model), by_step(model));
    let earlier = |total: Interval, step| (total * discount.clone() + paid(step)).rounded(SUM_BITS);
    (0..steps).rev().fold(later, earlier)
}

/// Likewise over an infinite horizon, for a discount below 1 and the same rewards at every step.
pub fn for_ever(model: &Model) -> Interval {
    by_step(model)(0) * (Q::one() - discount(model)).recip()
}

fn discount(model: &Model) -> Q {
    model.pomdp().map_or_else(Q::one, |pomdp| pomdp.discount.clone())
}

/// What a step may pay.
fn by_step(model: &Model) -> impl FnMut(usize) -> Interval {
    let rules = model.pomdp().map_or(&[][..], |pomdp| &pomdp.reward.rules);
    // An outcome that no rule matches pays nothing.
    let by_outcome = hull(rules.iter().map(|rule| &rule.value).chain([&Q::zero()]));
    let mut known = FxHashMap::default();
    move |step| {
        let by_state = model.pomdp().and_then(|pomdp| pomdp.reward.by_state(step));
        let tables = [model.known_rewards(step), by_state].into_iter().flatten();
        tables.fold(by_outcome.clone(), |sum, table| {
            sum + &*known.entry(std::ptr::from_ref(table)).or_insert_with(|| of_table(table))
        })
    }
}

/// From the least entry of a table to the greatest.
pub fn of_table(table: &Table) -> Interval {
    let zero = table.rows.iter().any(|row| row.len() < table.width).then(Q::zero);
    hull(table.values().chain(&zero))
}

fn hull<'a>(numbers: impl Iterator<Item = &'a Q>) -> Interval {
    let (least, most) = numbers.minmax().into_option().expect("there is a reward");
    Interval::new(least.clone(), most.clone())
}
