//! The optimum of an agent that sees the state, by backward induction in integers.

use crate::base::budget::{Budget, Decided};
use crate::exact::sparse::Matrix;
use crate::exact::{Interval, Z, common_denominator, lcm, numerator_over, ratio};
use crate::model::{Model, Pomdp, Table, shared};
use crate::solve::plan::range;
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
/// depend on it. If the budget ends, the steps that are left count with the range of their rewards.
pub fn value(model: &Model, pomdp: &Pomdp, budget: &Budget) -> Interval {
    let mut solved = None;
    let is_whole = solve(pomdp, &mut solved, budget).is_ok();
    let Some((step, Values { rows, unit })) = solved else { return range::of_model(model) };
    if !is_whole {
        let (least, most) = rows.iter().flatten().minmax().into_option().expect("there is a state");
        let later = Interval::new(ratio(least.clone(), unit.clone()), ratio(most.clone(), unit));
        return range::of_first_steps(model, step, later);
    }
    let start = common_denominator(pomdp.initial.iter().map(|(_, p)| p));
    let total = pomdp.initial.iter().map(|(s, p)| numerator_over(p, &start) * &rows[0][*s]).sum();
    ratio(total, unit * start).into()
}

/// Goes from the last step back. `solved` holds the earliest step so far, with the values of its states.
fn solve(pomdp: &Pomdp, solved: &mut Option<(usize, Values)>, budget: &Budget) -> Decided<()> {
    let (latent, last) = (pomdp.expected_rewards(budget)?, pomdp.horizon() - 1);
    let integers = |t| budget.check().map(|()| Table::integers(pomdp.transitions(t)));
    let transitions = shared(0..last, |t| Arc::as_ptr(pomdp.transitions(t)), integers)?;
    for t in (0..=last).rev() {
        let ahead = solved.as_ref().map(|(_, values)| (&*transitions[t], values));
        let actions = action_values(pomdp, &latent[t], ahead, budget)?;
        *solved = Some((t, state_values(pomdp, t, &actions, budget)?));
    }
    Ok(())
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
