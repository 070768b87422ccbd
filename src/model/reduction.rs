//! Equivalent models in the papers' form, where an observation depends on the state alone and a
//! reward on the observation and action.

use super::{Names, Pomdp, Reward, SILENT, Shape, Steps, Table, shared};
use crate::budget::{Budget, Decided, within};
use crate::exact::Q;
use crate::exact::sparse::Sparse;
use crate::limits;
use num_traits::{One, Zero};
use rustc_hash::FxHashMap;
use std::hash::Hash;
use std::sync::Arc;

/// Numbers things in the order in which they are first met.
struct Numbering<T> {
    items: Vec<T>,
    numbers: FxHashMap<T, usize>,
}

impl<T: Clone + Eq + Hash> Numbering<T> {
    fn new() -> Self {
        Self { items: Vec::new(), numbers: FxHashMap::default() }
    }

    fn number(&mut self, item: T) -> usize {
        *self.numbers.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() - 1
        })
    }
}

/// A new observation: an old one, and the reward shown with it.
type Symbol = (usize, Q);

/// The new states of one step, and how the step before leads to them.
struct Layer {
    /// An old state, and the law of what it is about to show.
    states: Vec<(usize, Sparse<Q>)>,
    /// By action, a row for each old state of the step before.
    arrivals: Vec<Table>,
}

impl Pomdp {
    /// The same process without rewards, with the state joined to the last action and the silent
    /// observation made an ordinary one. Actions that lead a state to emit alike are not told apart.
    pub fn with_action_in_state(&self, budget: &Budget) -> Decided<Self> {
        Self { reward: Reward::default(), ..self.clone() }.as_a_learner_sees_it(budget)
    }

    /// The model in the papers' form. A latent reward is shown with the next observation, and
    /// paid there, which takes one more step. The discount is folded into the rewards.
    pub fn as_a_learner_sees_it(&self, budget: &Budget) -> Decided<Self> {
        let horizon = self.horizon() + usize::from(self.reward.is_latent());
        let mut symbols = Numbering::new();
        let key =
            |t: usize| t.checked_sub(1).map(|t| (self.move_key(t), self.reward.by_state(t).map(std::ptr::from_ref)));
        let layers = shared(0..horizon, key, |t| match t.checked_sub(1) {
            None => Ok(self.first_layer(&mut symbols)),
            Some(before) => self.layer_after(before, &mut symbols, budget),
        })?;
        let (actions, observations) = (self.shape.actions.len(), symbols.items.len());
        let states = layers.iter().map(|layer| layer.states.len()).max().unwrap_or(0);
        within(states.max(observations) * actions, limits::ROWS, "rows in the reduced model")?;

        // A step with fewer states is padded with unreachable copies of its first.
        let state = |t: usize, s: usize| layers[t].states.get(s).unwrap_or(&layers[t].states[0]);
        let address = |t: usize| Arc::as_ptr(&layers[t]);
        let emission = shared(0..horizon, address, |t| {
            budget.check().map(|()| vec![Table::new((0..states).map(|s| state(t, s).1.clone()), observations)])
        })?;
        let transition = shared(
            0..horizon - 1,
            |t| [address(t), address(t + 1)],
            |t| {
                let table = |from: &Table| Table {
                    rows: (0..states).map(|s| from.rows[state(t, s).0].clone()).collect(),
                    width: states,
                };
                budget.check().map(|()| layers[t + 1].arrivals.iter().map(table).collect())
            },
        )?;

        let (mut rewards, mut weight, mut weight_before) = (Vec::new(), Q::one(), Q::zero());
        for t in 0..horizon {
            budget.check()?;
            let own = self.reward.by_observation(t).filter(|_| t < self.horizon());
            rewards.push(Table::from_fn(observations, actions, |symbol, a| {
                let (o, shown) = &symbols.items[symbol];
                shown * &weight_before
                    + own.filter(|_| *o != SILENT).map_or_else(Q::zero, |table| table.get(*o, a) * &weight)
            }));
            (weight_before, weight) = (weight.clone(), weight * &self.discount);
        }
        let shape = Shape { horizon, actions: self.shape.actions.clone(), observations: Names::numbered(observations) };
        let model = Self::new(
            shape,
            Names::numbered(states),
            self.initial.clone(),
            Steps::Each(emission),
            Steps::Each(transition),
        );
        let reward = Reward { observed: Some(Steps::each(rewards)), ..Reward::default() };
        Ok(Self { reward, minimise: self.minimise, ..model })
    }

    fn first_layer(&self, symbols: &mut Numbering<Symbol>) -> Layer {
        let state = |s| (s, shown(&self.emitted(0, 0, s), |_| Q::zero(), symbols));
        Layer { states: (0..self.states.len()).map(state).collect(), arrivals: Vec::new() }
    }

    fn layer_after(&self, step: usize, symbols: &mut Numbering<Symbol>, budget: &Budget) -> Decided<Layer> {
        let (outcomes, mut states, mut entries) = (self.reward.outcomes(), Numbering::new(), 0);
        let mut arrivals = Vec::new();
        for a in 0..self.shape.actions.len() {
            let mut rows = Vec::new();
            for s in 0..self.states.len() {
                budget.check()?;
                // Tables given step by step end before the added step, where the state can rest.
                let moves = self
                    .transition
                    .get(step)
                    .map_or_else(|| Arc::new(vec![(s, Q::one())]), |tables| tables[a].rows[s].clone());
                let by_state = self.reward.by_state(step).map_or_else(Q::zero, |table| table.get(s, a));
                let mut row = Vec::new();
                for (next, p) in moves.iter() {
                    let law = shown(
                        &self.emitted(step + 1, a, *next),
                        |o| outcomes.get([a, s, *next, o]) + &by_state,
                        symbols,
                    );
                    entries += law.len();
                    row.push((states.number((*next, law)), p.clone()));
                }
                within(entries, limits::ENTRIES, "entries in the reduced model")?;
                row.sort_by_key(|(state, _)| *state);
                rows.push(row);
            }
            arrivals.push(Table::new(rows, 0));
        }
        Ok(Layer { states: states.items, arrivals })
    }
}

/// A law on observations as a law on symbols.
fn shown(law: &Sparse<Q>, reward: impl Fn(usize) -> Q, symbols: &mut Numbering<Symbol>) -> Sparse<Q> {
    let mut row: Sparse<Q> = law.iter().map(|(o, p)| (symbols.number((*o, reward(*o))), p.clone())).collect();
    row.sort_by_key(|(symbol, _)| *symbol);
    row
}
