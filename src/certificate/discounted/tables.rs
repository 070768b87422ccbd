//! A discounted model in fixed point, with each number rounded both ways.
//!
//! Costs are negated, and rewards are shifted and scaled so that every discounted sum lies from 0 to [`ONE`].
//! The discount is folded into the transitions. As nothing is negative, rounding every number one way
//! moves every result that way.

use super::Horizon;
use crate::base::budget::{Budget, Decided};
use crate::exact::{Interval, Q, Z, decimal, ratio};
use crate::model::{Model, Pomdp, SILENT, Steps, Table};
use itertools::Itertools;
use num_integer::Integer;
use num_traits::{One, ToPrimitive, Zero};

/// Every such integer is also a float, so any reader of JSON keeps it.
pub const BITS: u32 = 52;
pub const ONE: u64 = 1 << BITS;

/// A number, rounded down and rounded up.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rounded {
    pub down: u64,
    pub up: u64,
}

pub fn product(x: u64, y: u64) -> u128 {
    u128::from(x) * u128::from(y)
}

/// A sum of products, rounded down.
pub fn floor(sum: u128) -> u64 {
    u64::try_from(sum >> BITS).unwrap_or(u64::MAX)
}

/// A sum of products, rounded up. Past 4,096 it is of no use as a bound, and stays there.
pub fn ceil(sum: u128) -> u64 {
    u64::try_from(sum.div_ceil(u128::from(ONE))).unwrap_or(u64::MAX)
}

/// `x * factor`, which must be from 0 to 1.
fn rounded(x: &Q, factor: &Q) -> Rounded {
    let short = |x: &Z, y: &Z| u128::from(x.to_u64()?).checked_mul(u128::from(y.to_u64()?));
    let in_words = || {
        let (top, bottom) = (short(x.numer(), factor.numer())?, short(x.denom(), factor.denom())?);
        let (down, rest) = top.checked_mul(u128::from(ONE))?.div_rem(&bottom);
        Some((down.to_u64(), rest == 0))
    };
    let (down, is_exact) = in_words().unwrap_or_else(|| {
        let (down, rest) = ((x.numer() * factor.numer()) << BITS).div_rem(&(x.denom() * factor.denom()));
        (down.to_u64(), rest.is_zero())
    });
    let down = down.expect("probabilities and scaled rewards are from 0 to 1");
    Rounded { down, up: down + u64::from(!is_exact) }
}

/// The nonzero entries of a table, row after row.
pub struct Rows {
    starts: Vec<usize>,
    entries: Vec<(usize, Rounded)>,
}

impl Rows {
    fn new(table: &Table, factor: &Q, budget: &Budget) -> Decided<Self> {
        let mut rows = Self { starts: vec![0], entries: Vec::new() };
        for some in table.rows.chunks(64) {
            budget.check()?;
            for row in some {
                rows.entries.extend(row.iter().map(|(column, x)| (*column, rounded(x, factor))));
                rows.starts.push(rows.entries.len());
            }
        }
        Ok(rows)
    }

    fn row(&self, index: usize) -> &[(usize, Rounded)] {
        &self.entries[self.starts[index]..self.starts[index + 1]]
    }
}

/// Rewards by row and action, less the least of them.
struct Shifted {
    entries: Vec<Q>,
    least: Q,
    range: Q,
}

impl Shifted {
    /// One more row of zeros follows if `with_zeros`.
    fn new(table: &Table, minimise: bool, with_zeros: bool) -> Self {
        let mut entries = vec![Q::zero(); (table.rows.len() + usize::from(with_zeros)) * table.width];
        for (i, row) in table.rows.iter().enumerate() {
            for (a, x) in row.iter() {
                entries[i * table.width + a] = if minimise { -x } else { x.clone() };
            }
        }
        let (least, most) = entries.iter().dedup().minmax().into_option().expect("a table has an entry");
        Self { least: least.clone(), range: most - least, entries }
    }

    fn rounded(&self, factor: &Q) -> Vec<Rounded> {
        let zero = rounded(&(-&self.least).max(Q::zero()).min(self.range.clone()), factor);
        self.entries.iter().map(|x| if x.is_zero() { zero } else { rounded(&(x - &self.least), factor) }).collect()
    }
}

/// A POMDP with a discount below 1 and the same tables at every step.
#[derive(Clone, Copy)]
pub struct Stationary<'a> {
    pomdp: &'a Pomdp,
    transition: &'a [Table],
    emission: &'a [Table],
    minimise: bool,
}

impl<'a> Stationary<'a> {
    /// Fails with the reason why the model is not of this kind, or cannot go on to that horizon.
    pub fn of(model: &'a Model, horizon: Horizon) -> Result<Self, String> {
        let pomdp = model.pomdp().ok_or("a PSR is given step by step, and has no discount")?;
        if pomdp.discount >= Q::one() {
            let discount = decimal::brief(&pomdp.discount);
            return Err(format!("its discount is {discount}, so the sum of the rewards need not converge"));
        }
        if horizon == Horizon::Infinite && pomdp.is_given_by_step() {
            return Err(format!("its tables are given for {} steps", pomdp.horizon()));
        }
        let rewards = [&pomdp.reward.observed, &pomdp.reward.state].into_iter().flatten();
        match (
            pomdp.transition.constant(),
            pomdp.emission.constant(),
            rewards.map(Steps::constant).all(|r| r.is_some()),
        ) {
            (Some(transition), Some(emission), true) => {
                Ok(Self { pomdp, transition, emission, minimise: pomdp.minimise })
            }
            _ => Err("its tables change from step to step".to_owned()),
        }
    }

    /// The same model, for an agent who wants the opposite.
    pub fn opposite(self) -> Self {
        Self { minimise: !self.minimise, ..self }
    }

    pub fn tables(self, budget: &Budget) -> Decided<Tables> {
        let Self { pomdp, transition, emission, minimise } = self;
        let (one, discount) = (Q::one(), &pomdp.discount);
        let latent = Shifted::new(&pomdp.expected_rewards(budget)?[0], minimise, false);
        let observed = pomdp.reward.by_observation(0).map(|table| Shifted::new(table, minimise, pomdp.silent_start));
        let both = || observed.iter().chain([&latent]);
        let range: Q = both().map(|part| &part.range).sum();
        let scale = range / (&one - discount);
        let factor = if scale.is_zero() { Q::zero() } else { scale.recip() };
        let first = pomdp.first_observations().into_iter();
        Ok(Tables {
            states: pomdp.states.len(),
            actions: pomdp.shape.actions.len(),
            observations: pomdp.shape.observations.len(),
            first: first.map(|(o, joint)| (o, joint.iter().map(|(s, p)| (*s, rounded(p, &one))).collect())).collect(),
            discount: rounded(discount, &one),
            transition: transition.iter().map(|table| Rows::new(table, discount, budget)).try_collect()?,
            emission: emission.iter().map(|table| Rows::new(table, &one, budget)).try_collect()?,
            latent: latent.rounded(&factor),
            observed: observed.as_ref().map_or_else(Vec::new, |part| part.rounded(&factor)),
            shift: both().map(|part| &part.least).sum(),
            scale,
            exact_discount: discount.clone(),
            minimise,
        })
    }
}

pub struct Tables {
    pub states: usize,
    pub actions: usize,
    pub observations: usize,
    /// The law of the first state, jointly with each first observation.
    pub first: Vec<(usize, Vec<(usize, Rounded)>)>,
    pub discount: Rounded,
    transition: Vec<Rows>,
    emission: Vec<Rows>,
    latent: Vec<Rounded>,
    observed: Vec<Rounded>,
    /// What was taken from the reward of each step.
    shift: Q,
    /// The value that [`ONE`] stands for.
    pub scale: Q,
    exact_discount: Q,
    minimise: bool,
}

impl Tables {
    /// The next states, each with its probability times the discount.
    pub fn moves(&self, state: usize, action: usize) -> &[(usize, Rounded)] {
        self.transition[action].row(state)
    }

    /// What a state emits after an action.
    pub fn emitted(&self, state: usize, action: usize) -> &[(usize, Rounded)] {
        self.emission[action.min(self.emission.len() - 1)].row(state)
    }

    /// The part of the reward that depends on the state.
    pub fn reward(&self, state: usize, action: usize) -> Rounded {
        self.latent[state * self.actions + action]
    }

    pub fn has_observed_rewards(&self) -> bool {
        !self.observed.is_empty()
    }

    /// The part that depends on the observation before the action.
    pub fn observed_reward(&self, observation: usize, action: usize) -> Rounded {
        let row = if observation == SILENT { self.observations } else { observation };
        self.observed.get(row * self.actions + action).copied().unwrap_or_default()
    }

    pub fn largest_observed_reward(&self) -> u64 {
        self.observed.iter().map(|reward| reward.up).max().unwrap_or(0)
    }

    /// Bounds in fixed point, as bounds in the model's own terms.
    pub fn value(&self, [lower, upper]: [u64; 2], horizon: Horizon) -> Interval {
        let weight = horizon.weight(&self.exact_discount);
        let most = weight.upper() * (Q::one() - &self.exact_discount);
        let end = |x: u64| ratio(x.into(), ONE.into()).min(most.clone()) * &self.scale;
        let value = Interval::new(end(lower), end(upper)) + weight * Interval::from(self.shift.clone());
        if self.minimise { Interval::from(Q::zero()) - value } else { value }.tidy()
    }
}
