//! A sampler for a POMDP, in flat arrays that a device can take as they are.

use super::{float, reward_scale};
use crate::base::budget::{Decided, within};
use crate::base::error::Result;
use crate::exact::Q;
use crate::learn::episodes::{Dice, Episodes, Interface, Simulator, Space};
use crate::learn::lanes::{Words, each, greater, lesser, vectorised};
use crate::model::{Pomdp, SILENT, shared};
use itertools::{Itertools, iproduct};

/// Possible triples of a state and action, the next state and the next observation.
const MOST_OUTCOMES: usize = 16_000_000;

#[derive(Clone, Copy, Default)]
pub struct Outcome {
    /// It happens for random bits up to this that pick no earlier outcome of its row.
    pub threshold: u32,
    pub state: u32,
    pub symbol: u32,
    /// The latent reward, in the learner's scale.
    pub reward: f32,
}

pub struct Step {
    /// The first of its rows, which go by state and then action.
    pub first_row: u32,
    /// Where its rewards by observation and action begin.
    pub first_paid: u32,
    pub discount: f32,
}

pub struct Tabular {
    interface: Interface,
    pub steps: Vec<Step>,
    /// Where each row's outcomes begin. Row 0 is the start of an episode.
    pub rows: Vec<u32>,
    pub outcomes: Vec<Outcome>,
    pub paid: Vec<f32>,
    /// Added to every reward, to make the least one 0.
    pub shift: f32,
    /// Rounding may merge two different rewards.
    pub is_coarse: bool,
}

/// The rows so far, with the latent rewards in the model's own terms.
#[derive(Default)]
struct Rows {
    starts: Vec<u32>,
    outcomes: Vec<Outcome>,
    rewards: Vec<f64>,
}

impl Rows {
    fn push(&mut self, law: impl Iterator<Item = (f64, usize, usize, f64)>) -> Decided<()> {
        self.starts.push(self.outcomes.len() as u32);
        let mut below = 0.0;
        for (chance, state, symbol, reward) in law {
            below += chance;
            let (threshold, symbol) = ((below * 2f64.powi(32) - 1.0) as u32, if symbol == SILENT { 0 } else { symbol });
            self.outcomes.push(Outcome { threshold, state: state as u32, symbol: symbol as u32, reward: 0.0 });
            self.rewards.push(reward);
        }
        self.outcomes.last_mut().expect("a row has an outcome").threshold = u32::MAX;
        within(self.outcomes.len(), MOST_OUTCOMES, "outcomes of moves to sample from")
    }

    /// Adds the rows of a step, and gives the number of the first.
    fn push_step(&mut self, pomdp: &Pomdp, t: usize) -> Decided<u32> {
        let (first, rules, certain) = (self.starts.len(), pomdp.reward.outcomes(), [(0, crate::exact::count(1))]);
        let is_last = t + 1 == pomdp.horizon();
        for (s, a) in iproduct!(0..pomdp.states.len(), 0..pomdp.shape.actions.len()) {
            // After the last action, the move matters only to a reward by rules.
            let moves = pomdp.transition.get(t).filter(|_| !is_last || !pomdp.reward.rules.is_empty());
            let by_state = pomdp.reward.by_state(t).map_or(0.0, |table| float(&table.get(s, a)));
            let emitted = |next: usize| moves.and(pomdp.emission_after(t + 1, a)).map(|table| &table.rows[next][..]);
            let law = moves.map_or(&certain[..], |tables| &tables[a].rows[s]).iter().flat_map(|(next, p)| {
                let rules = &rules;
                emitted(*next).unwrap_or(&certain).iter().map(move |(o, e)| {
                    let reward = by_state + float(&rules.get([a, s, *next, *o]));
                    (float(p) * float(e), *next, if is_last { 0 } else { *o }, reward)
                })
            });
            self.push(law)?;
        }
        Ok(first as u32)
    }
}

impl Tabular {
    pub fn new(pomdp: &Pomdp) -> Decided<Self> {
        let (horizon, actions, symbols) = (pomdp.horizon(), pomdp.shape.actions.len(), pomdp.shape.observations.len());
        let (mut rows, start) = (Rows::default(), pomdp.first_observations());
        rows.push(start.iter().flat_map(|(o, states)| states.iter().map(|(s, p)| (float(p), *s, *o, 0.0))))?;
        let at_start = rows.rewards.len();
        let key = |t| (pomdp.move_key(t), pomdp.reward.by_state(t).map(std::ptr::from_ref), t + 1 == horizon);
        let first_rows = shared(0..horizon, key, |t| rows.push_step(pomdp, t))?;

        let (mut paid, seen) =
            (Vec::new(), |t| pomdp.reward.by_observation(t).filter(|_| t > 0 || !pomdp.silent_start));
        let key = |t| seen(t).map(std::ptr::from_ref);
        let first_paid = shared(0..horizon, key, |t| {
            let entries = iproduct!(0..symbols, 0..actions).map(|(o, a)| seen(t).map(|table| table.get(o, a)));
            paid.extend(entries.map(|entry: Option<Q>| entry.as_ref().map_or(0.0, float)));
            within(paid.len(), MOST_OUTCOMES, "rewards to sample from")
                .map(|()| (paid.len() - symbols * actions) as u32)
        })?;

        let discounts = itertools::iterate(1.0, |weight| weight * float(&pomdp.discount)).take(horizon).collect_vec();
        let ends = |rewards: &[f64]| rewards.iter().copied().minmax().into_option().unwrap_or_default();
        let (latent, observed) = (ends(&rows.rewards[at_start..]), ends(&paid));
        let extremes = iproduct!([latent.0 + observed.0, latent.1 + observed.1], &discounts).map(|(r, w)| r * w);
        let [worst, best] = reward_scale(extremes, pomdp.minimise)?;
        // The parts of a reward are rounded before the shift, so their size counts as well as the range.
        let size =
            [best - worst, latent.0, latent.1, observed.0, observed.1].map(f64::abs).into_iter().fold(0.0, f64::max);
        let is_near = |(x, y): (f64, f64)| x != y && y - x < size / f64::from(1 << 20);
        let is_coarse = [&rows.rewards[at_start..], &paid]
            .iter()
            .any(|rewards| rewards.iter().copied().dedup().sorted_by(f64::total_cmp).tuple_windows().any(is_near));
        let scaled = |reward: &f64| (reward / (best - worst)) as f32;
        rows.outcomes.iter_mut().zip(&rows.rewards).for_each(|(outcome, reward)| outcome.reward = scaled(reward));
        rows.starts.push(rows.outcomes.len() as u32);
        let step =
            |t: usize| Step { first_row: *first_rows[t], first_paid: *first_paid[t], discount: discounts[t] as f32 };
        Ok(Self {
            interface: Interface {
                horizon,
                actions,
                space: Space::Symbols(symbols),
                states: Some(pomdp.states.len()),
                silent_start: pomdp.silent_start,
                rewards: [worst, best],
                most_earned: horizon,
                goal: None,
            },
            steps: (0..horizon).map(step).collect(),
            rows: rows.starts,
            outcomes: rows.outcomes,
            paid: paid.iter().map(scaled).collect(),
            shift: scaled(&-worst),
            is_coarse,
        })
    }

    #[inline(always)]
    fn draw(&self, row: u32, bits: u32) -> Outcome {
        let row = &self.outcomes[self.rows[row as usize] as usize..self.rows[row as usize + 1] as usize];
        row[row.partition_point(|outcome| outcome.threshold < bits)]
    }
}

impl Simulator for Tabular {
    fn interface(&self) -> &Interface {
        &self.interface
    }

    fn play(
        &self,
        dice: Dice,
        steps: usize,
        record: &mut Episodes,
        choose: &mut dyn FnMut(usize, &Episodes) -> Words,
    ) -> Result<()> {
        let actions = self.interface.actions as u32;
        vectorised(
            #[inline(always)]
            || {
                let [bits, _] = dice.roll(0, Dice::MOVE);
                let mut now = each(|i| self.draw(0, bits[i]));
                record.symbols[0] = each(|i| now[i].symbol);
                for (t, step) in self.steps[..steps].iter().enumerate() {
                    let (chosen, [bits, _]) = (choose(t, record), dice.roll(t + 1, Dice::MOVE));
                    let paid = each(|i| self.paid[(step.first_paid + now[i].symbol * actions + chosen[i]) as usize]);
                    now = each(|i| self.draw(step.first_row + now[i].state * actions + chosen[i], bits[i]));
                    let reward = each(|i| (now[i].reward + paid[i]).mul_add(step.discount, self.shift));
                    record.rewards[t] = each(|i| lesser(greater(reward[i], 0.0), 1.0));
                    (record.actions[t], record.symbols[t + 1]) = (chosen, each(|i| now[i].symbol));
                }
            },
        );
        Ok(())
    }
}
