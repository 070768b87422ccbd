//! A POMDP's own tables in fixed point, with everything rounded down.
//!
//! The transition and the emission are applied one after the other, so these tables are no larger
//! than the model. As in `fixed`, costs are negated, rewards are shifted and scaled so that every
//! value is from 0 to [`ONE`], and the discount is folded into the transition.

use crate::base::budget::{Budget, Decided, within};
use crate::exact::sparse::{Matrix, Sparse};
use crate::exact::{Interval, Q, Z};
use crate::model::{Pomdp, SILENT, Table, shared};
use crate::solve::plan::fixed::{BITS, ONE, times};
use crate::solve::plan::range::{self, SUM_BITS};
use itertools::{Itertools, izip};
use num_traits::{One, ToPrimitive, Zero};
use std::sync::Arc;

/// Numbers in the tables of rewards, which are dense here.
const MOST_REWARDS: usize = 32_000_000;

/// Weights on states, of mass at most [`ONE`].
pub type Belief = Sparse<u64>;

pub struct Tables {
    pub steps: Vec<Step>,
    pub states: usize,
    pub actions: usize,
    observations: usize,
    initial: Belief,
    /// A value x stands for `offset + scale * x / ONE`, negated if it is a cost.
    offset: Interval,
    scale: Q,
    minimise: bool,
}

pub struct Step {
    /// One, or one for each previous action; none at a silent step.
    emissions: Arc<Vec<Emission>>,
    /// By observation and action.
    observed: Option<Arc<Vec<Vec<u64>>>>,
    /// By action and state.
    pub latent: Arc<Vec<Vec<u64>>>,
    /// By action and state; none at the last step.
    pub transitions: Arc<Vec<Vec<Sparse<u64>>>>,
    /// The most that a belief can be worth from here.
    pub ceiling: u64,
}

pub struct Emission {
    by_state: Vec<Sparse<u64>>,
    pub by_observation: Sparse<Sparse<u64>>,
}

/// The beliefs after each observation, not normalised.
pub struct Successors {
    pub beliefs: Sparse<Belief>,
    /// At least the mass that rounding has taken from them, and so at least the value.
    pub lost: u64,
}

/// Room for sums. It is all zero and empty between uses.
pub struct Scratch {
    pub by_state: Vec<u64>,
    pub floats: Vec<f64>,
    by_observation: Vec<Belief>,
}

impl Step {
    pub fn emission(&self, previous_action: usize) -> &Emission {
        &self.emissions[previous_action.min(self.emissions.len() - 1)]
    }

    /// The reward that goes with an observation and an action, for a mass of 1.
    pub fn paid(&self, observation: usize, action: usize) -> u64 {
        self.observed.as_ref().map_or(0, |table| table[observation][action])
    }
}

impl Tables {
    pub fn new(model: &Pomdp, budget: &Budget) -> Decided<Self> {
        let (horizon, actions) = (model.horizon(), model.shape.actions.len());
        let expected = model.expected_rewards(budget)?;
        let latent = Rewards::new(expected.iter().map(|table| Some(&**table)).collect(), model.minimise);
        let observed = Rewards::new((0..horizon).map(|t| model.reward.by_observation(t)).collect(), model.minimise);
        within(latent.size() + observed.size(), MOST_REWARDS, "numbers in the tables of rewards")?;

        // From each step on, the least that any policy earns and the most that it can earn beyond that.
        let (mut offset, mut ceilings) = (Interval::from(Q::zero()), vec![Q::zero(); horizon + 1]);
        for t in (0..horizon).rev() {
            budget.check()?;
            let paid = Interval::clone(&latent.ranges[t]) + &*observed.ranges[t];
            offset = (offset * model.discount.clone() + paid.lower().clone()).rounded(SUM_BITS);
            let ceiling = &ceilings[t + 1] * &model.discount + paid.upper() - paid.lower();
            ceilings[t] = Interval::from(ceiling).rounded(64).upper().clone();
        }
        let scale = ceilings.iter().max().filter(|most| !most.is_zero()).cloned().unwrap_or_else(Q::one);

        let emissions = shared(
            0..horizon,
            |t| model.emissions(t).map(Arc::as_ptr),
            |t| {
                let tables = model.emissions(t).into_iter().flat_map(|tables| tables.iter());
                tables.map(|table| rows(table, &Q::one(), budget).map(Emission::new)).collect::<Decided<Vec<_>>>()
            },
        )?;
        let moves = |t: usize| (t + 1 < horizon).then(|| model.transitions(t));
        let transitions = shared(
            0..horizon,
            |t| moves(t).map(Arc::as_ptr),
            |t| {
                let tables = moves(t).into_iter().flat_map(|tables| tables.iter());
                tables.map(|table| rows(table, &model.discount, budget)).collect::<Decided<Vec<_>>>()
            },
        )?;
        let latent = latent
            .scaled(&scale, budget, |rows| (0..actions).map(|a| rows.iter().map(|row| row[a]).collect()).collect())?;
        let paid = observed.scaled(&scale, budget, |rows| rows)?;
        let steps = izip!(emissions, &observed.tables, paid, latent, transitions, &ceilings).map(
            |(emissions, given, paid, latent, transitions, ceiling)| {
                let ceiling = floor(ceiling, &scale.recip()) + 1;
                Step { emissions, observed: given.map(|_| paid), latent, transitions, ceiling }
            },
        );
        Ok(Self {
            steps: steps.collect(),
            states: model.states.len(),
            actions,
            observations: model.shape.observations.len(),
            initial: model.initial.iter().map(|(s, p)| (*s, floor(p, &Q::one()))).collect(),
            offset,
            scale,
            minimise: model.minimise,
        })
    }

    pub fn scratch(&self) -> Scratch {
        let by_observation = vec![Vec::new(); self.observations];
        Scratch { by_state: vec![0; self.states], floats: vec![0.0; self.states], by_observation }
    }

    /// The beliefs at the first decision.
    pub fn roots(&self, scratch: &mut Scratch) -> Successors {
        let (first, lost) = (&self.steps[0], self.initial.len() as u64);
        match first.emissions.first() {
            Some(emission) => emission.split(&self.initial, lost, scratch),
            None => Successors { beliefs: vec![(SILENT, self.initial.clone())], lost },
        }
    }

    /// The beliefs that an action leads to; none after the last step.
    pub fn successors(&self, step: usize, action: usize, belief: &[(usize, u64)], scratch: &mut Scratch) -> Successors {
        let Some(rows) = self.steps[step].transitions.get(action) else {
            return Successors { beliefs: Vec::new(), lost: 0 };
        };
        let (mut reached, mut lost) = (Vec::new(), 0);
        for &(s, weight) in belief {
            lost += product_noise(&rows[s]);
            for &(next, chance) in &rows[s] {
                let (sum, term) = (&mut scratch.by_state[next], times(weight, chance));
                if *sum == 0 && term > 0 {
                    reached.push(next);
                }
                *sum += term;
            }
        }
        reached.sort_unstable();
        let predicted = reached.into_iter().map(|s| (s, std::mem::take(&mut scratch.by_state[s]))).collect_vec();
        self.steps[step + 1].emission(action).split(&predicted, lost, scratch)
    }

    /// Bounds on a value in fixed point, as bounds in the model's own terms.
    pub fn value(&self, lower: u64, upper: u64) -> Interval {
        let end = |x: u64| &self.scale * Q::new(x.into(), ONE.into());
        let reward = (Interval::new(end(lower), end(upper)) + &self.offset).tidy();
        if self.minimise { Interval::new(-reward.upper(), -reward.lower()) } else { reward }
    }
}

impl Emission {
    fn new(by_state: Vec<Sparse<u64>>) -> Self {
        Self { by_observation: Matrix::from_rows(by_state.clone(), 0).transposed().rows, by_state }
    }

    /// The observations of a state, with their chances.
    pub fn of_state(&self, state: usize) -> &[(usize, u64)] {
        &self.by_state[state]
    }

    fn split(&self, predicted: &[(usize, u64)], mut lost: u64, scratch: &mut Scratch) -> Successors {
        let mut seen = Vec::new();
        for &(s, weight) in predicted {
            lost += product_noise(&self.by_state[s]);
            for &(o, chance) in &self.by_state[s] {
                let (belief, term) = (&mut scratch.by_observation[o], times(weight, chance));
                if term > 0 {
                    if belief.is_empty() {
                        seen.push(o);
                    }
                    belief.push((s, term));
                }
            }
        }
        seen.sort_unstable();
        let mut take = |o: usize| {
            let belief = scratch.by_observation[o].clone();
            scratch.by_observation[o].clear();
            (o, belief)
        };
        Successors { beliefs: seen.into_iter().map(&mut take).collect(), lost }
    }
}

/// One kind of reward at each step, with costs negated.
struct Rewards<'a> {
    tables: Vec<Option<&'a Table>>,
    ranges: Vec<Arc<Interval>>,
    minimise: bool,
}

impl<'a> Rewards<'a> {
    fn new(tables: Vec<Option<&'a Table>>, minimise: bool) -> Self {
        let signed = |t: usize| {
            let range = tables[t].map_or_else(|| Q::zero().into(), range::of_table);
            Ok::<_, std::convert::Infallible>(if minimise { Interval::from(Q::zero()) - range } else { range })
        };
        let Ok(ranges) = shared(0..tables.len(), |t| tables[t].map(std::ptr::from_ref), signed);
        Self { tables, ranges, minimise }
    }

    fn size(&self) -> usize {
        let different = self.tables.iter().flatten().unique_by(|table| std::ptr::from_ref(**table));
        different.map(|table| table.rows.len() * table.width).sum()
    }

    /// The rows of each step less their least entry, with `scale` standing for [`ONE`].
    fn scaled(
        &self,
        scale: &Q,
        budget: &Budget,
        arrange: impl Fn(Vec<Vec<u64>>) -> Vec<Vec<u64>>,
    ) -> Decided<Vec<Arc<Vec<Vec<u64>>>>> {
        let factor = scale.recip();
        let table = |t: usize| {
            let Some(table) = self.tables[t] else { return Ok(Vec::new()) };
            let least = self.ranges[t].lower();
            let shifted = |reward: &Q| floor(&(if self.minimise { -reward - least } else { reward - least }), &factor);
            let is_full = table.rows.iter().all(|row| row.len() == table.width);
            let unpaid = if is_full { 0 } else { shifted(&Q::zero()) };
            let row = |given: &Arc<Sparse<Q>>| {
                let mut row = vec![unpaid; table.width];
                given.iter().for_each(|(a, reward)| row[*a] = shifted(reward));
                budget.check().map(|()| row)
            };
            table.rows.iter().map(row).collect::<Decided<_>>().map(&arrange)
        };
        shared(0..self.tables.len(), |t| self.tables[t].map(std::ptr::from_ref), table)
    }
}

fn rows(table: &Table, factor: &Q, budget: &Budget) -> Decided<Vec<Sparse<u64>>> {
    let row = |row: &Arc<Sparse<Q>>| budget.check().map(|()| row.iter().map(|(i, p)| (*i, floor(p, factor))).collect());
    table.rows.iter().map(row).collect()
}

/// A product from 0 to 1, rounded down.
fn floor(x: &Q, factor: &Q) -> u64 {
    let scaled: Z = ((x.numer() * factor.numer()) << BITS) / (x.denom() * factor.denom());
    scaled.to_u64().expect("chances and scaled rewards are from 0 to 1")
}

/// The most that rounding takes from a row times numbers of at most 1: a unit for each entry, and one for each product.
pub fn product_noise(row: &[(usize, u64)]) -> u64 {
    2 * row.len() as u64
}

pub fn mass(belief: &[(usize, u64)]) -> u64 {
    belief.iter().map(|(_, weight)| weight).sum()
}

/// The value of a vector below 2 at a belief, rounded down. The sum cannot wrap.
pub fn dot(belief: &[(usize, u64)], vector: &[u64]) -> u64 {
    let product = |&(s, weight): &(usize, u64)| u128::from(weight).wrapping_mul(u128::from(vector[s]));
    (belief.iter().map(product).fold(0, u128::wrapping_add) >> BITS) as u64
}

/// A belief that is not zero, times the power of 2 that brings its mass above 1/2.
pub fn enlarged(belief: &[(usize, u64)]) -> Belief {
    let shift = (ONE / mass(belief)).ilog2();
    belief.iter().map(|&(s, weight)| (s, weight << shift)).collect()
}
