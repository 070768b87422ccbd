//! The optimum of an agent that sees the state, by backward induction in integers.

use crate::base::budget::{Budget, Decided};
use crate::exact::sparse::Matrix;
use crate::exact::{Q, Z, common_denominator, lcm, numerator_over, ratio};
use crate::model::{Pomdp, Table, shared};
use itertools::Itertools;
use num_traits::{One, Zero};
use std::sync::Arc;

/// A matrix of integers for each action, and their denominator.
type Transitions = (Vec<Matrix<Z>>, Z);

/// Rows of integers over one denominator.
struct Values {
    rows: Vec<Vec<Z>>,
    unit: Z,
}

/// The best expected discounted reward, or the least cost. The agent sees the observation too, since a reward may
/// depend on it.
pub fn value(pomdp: &Pomdp, budget: &Budget) -> Decided<Q> {
    let (latent, last) = (pomdp.expected_rewards(budget)?, pomdp.horizon() - 1);
    let integers = |t| budget.check().map(|()| Table::integers(pomdp.transitions(t)));
    let transitions = shared(0..last, |t| Arc::as_ptr(pomdp.transitions(t)), integers)?;
    let mut later = None;
    for t in (0..=last).rev() {
        let ahead = later.as_ref().map(|values| (&*transitions[t], values));
        let actions = action_values(pomdp, &latent[t], ahead, budget)?;
        later = Some(state_values(pomdp, t, &actions, budget)?);
    }
    let Values { rows, unit } = later.expect("there is a step");
    let start = common_denominator(pomdp.initial.iter().map(|(_, p)| p));
    let total = pomdp.initial.iter().map(|(s, p)| numerator_over(p, &start) * &rows[0][*s]).sum();
    Ok(ratio(total, unit * start))
}

/// By state and action: the latent reward, and the discounted value of the next step if there is one.
fn action_values(
    pomdp: &Pomdp,
    latent: &Table,
    ahead: Option<(&Transitions, &Values)>,
    budget: &Budget,
) -> Decided<Values> {
    let future_unit =
        ahead.map_or_else(Z::one, |((_, denominator), next)| denominator * &next.unit * pomdp.discount.denom());
    let unit = lcm(&future_unit, &common_denominator(latent.values()));
    let carry = &unit / future_unit * pomdp.discount.numer();
    let value = |s: usize, a: usize| {
        let future = ahead.map_or_else(Z::zero, |((moves, _), next)| {
            let after = &next.rows[a.min(next.rows.len() - 1)];
            moves[a].row(s).iter().map(|(target, p)| p * &after[*target]).sum()
        });
        numerator_over(&latent.get(s, a), &unit) + future * &carry
    };
    let row = |s| budget.check().map(|()| (0..pomdp.shape.actions.len()).map(|a| value(s, a)).collect());
    Ok(Values { rows: (0..pomdp.states.len()).map(row).try_collect()?, unit })
}

/// The value of each state before it emits. There is one row, or one for each previous action if that matters.
fn state_values(pomdp: &Pomdp, step: usize, actions: &Values, budget: &Budget) -> Decided<Values> {
    let best = |values: Vec<Z>| {
        let values = values.into_iter();
        if pomdp.minimise { values.min() } else { values.max() }.expect("there is an action")
    };
    let Some((observed, emissions)) = pomdp.reward.by_observation(step).zip(pomdp.emissions(step)) else {
        return Ok(Values { rows: vec![actions.rows.iter().cloned().map(best).collect()], unit: actions.unit.clone() });
    };
    let unit = lcm(&actions.unit, &common_denominator(observed.values()));
    let (factor, (emissions, denominator)) = (&unit / &actions.unit, Table::integers(emissions));
    let on_seeing = |s: usize, o: usize| {
        let worth = |(a, later): (usize, &Z)| numerator_over(&observed.get(o, a), &unit) + later * &factor;
        best(actions.rows[s].iter().enumerate().map(worth).collect())
    };
    let row = |emission: &Matrix<Z>| {
        let value = |s| budget.check().map(|()| emission.row(s).iter().map(|(o, p)| p * on_seeing(s, *o)).sum());
        (0..pomdp.states.len()).map(value).collect::<Decided<Vec<Z>>>()
    };
    Ok(Values { rows: emissions.iter().map(row).try_collect()?, unit: &unit * denominator })
}
