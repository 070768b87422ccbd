//! The benchmark of "Provably Efficient Representation Learning with Tractable Planning in Low-Rank
//! POMDP", with its noisy observations. `model::families::pocomblock` is its tabular form.

use crate::base::error::Result;
use crate::learn::episodes::{Dice, Episodes, Interface, Simulator, Space};
use crate::learn::lanes::{Lanes, Words, each, vectorised};
use crate::model::families::pocomblock::{BLANK, DEAD, Variant};

pub const ACTIONS: usize = 10;
/// The standard deviation of the noise.
const NOISE: f32 = 0.1;
/// Half of the falls from a good state pay this.
const BAIT: f32 = 0.1;

pub struct Lock {
    interface: Interface,
    variant: Variant,
    /// For each step, the action that keeps each good state alive.
    pub keys: Vec<[usize; 2]>,
}

impl Lock {
    fn interface_at(horizon: usize) -> Interface {
        Interface {
            horizon,
            actions: ACTIONS,
            space: Space::Vectors((horizon + 4).next_power_of_two()),
            states: Some(3),
            silent_start: false,
            rewards: [0.0, 1.0],
            // Only the step that opens the lock or falls from it pays.
            most_earned: 1,
            goal: Some(1.0),
        }
    }

    /// It has the keys of the tabular form with the same seed.
    pub fn new(variant: Variant, horizon: usize, seed: u64) -> Self {
        Self {
            interface: Self::interface_at(horizon),
            variant,
            keys: variant.keys(horizon, ACTIONS, &mut crate::base::seeded(seed)),
        }
    }

    #[inline(always)]
    fn emit(&self, dice: Dice, step: usize, states: &Words, x: &mut [Lanes]) {
        let blank = [0, 1, DEAD].map(|state| self.variant.is_blank(step, state));
        let symbols = each(|i| if blank[states[i] as usize] { BLANK as u32 } else { states[i] });
        x.fill(Lanes::default());
        if symbols == [BLANK as u32; _] {
            return;
        }
        let noisy = self.interface.horizon + 3;
        dice.key.normals(dice.counter(step, Dice::NOISE), NOISE, &mut x[..noisy.next_multiple_of(2)]);
        x[noisy] = Lanes::default();
        mark_and_rotate(step, &symbols, x);
    }

    /// Moves the states, and gives the rewards.
    #[inline(always)]
    fn advance(&self, dice: Dice, step: usize, actions: &Words, states: &mut Words) -> Lanes {
        let ([coin, bait], [first, second]) = (dice.roll(step + 1, Dice::MOVE), self.keys[step].map(|key| key as u32));
        let (before, stays, is_last) = (*states, self.variant.keeps_state(step), step + 1 == self.interface.horizon);
        let opens = each(|i| (before[i] == 0) & (actions[i] == first) | (before[i] == 1) & (actions[i] == second));
        let good = if stays { before } else { each(|i| coin[i] >> 31) };
        *states = each(|i| if opens[i] { good[i] } else { DEAD as u32 });
        let baited = each(|i| if (before[i] != DEAD as u32) & (bait[i] >> 31 == 1) { BAIT } else { 0.0 });
        each(|i| if opens[i] { f32::from(is_last) } else { baited[i] })
    }
}

/// The observations, without noise, that the symbols of the tabular form stand for.
pub fn show(step: usize, symbols: &Words, record: &mut Episodes) {
    let x = record.vector_mut(step);
    x.fill(Lanes::default());
    mark_and_rotate(step, symbols, x);
}

/// Adds the marks of the state and the step to the noise, and multiplies by Sylvester's Hadamard
/// matrix. A blank is all zeros.
#[inline(always)]
fn mark_and_rotate(step: usize, symbols: &Words, x: &mut [Lanes]) {
    for (state, slot) in (0..3).zip(&mut *x) {
        *slot = each(|i| slot[i] + if symbols[i] == state { 1.0 } else { 0.0 });
    }
    let clock = &mut x[3 + step.saturating_sub(1)];
    *clock = each(|i| clock[i] + 1.0);
    for half in (0..x.len().ilog2()).map(|level| 1 << level) {
        for block in x.chunks_exact_mut(2 * half) {
            let (left, right) = block.split_at_mut(half);
            for (left, right) in left.iter_mut().zip(right) {
                (*left, *right) = (each(|i| left[i] + right[i]), each(|i| left[i] - right[i]));
            }
        }
    }
    // A choice here would become a masked store, which is slow on some processors.
    let shown: Words = std::hint::black_box(each(|i| if symbols[i] == BLANK as u32 { 0 } else { u32::MAX }));
    for slot in x {
        *slot = each(|i| f32::from_bits(slot[i].to_bits() & shown[i]));
    }
}

impl Simulator for Lock {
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
        vectorised(
            #[inline(always)]
            || {
                let [coin, _] = dice.roll(0, Dice::MOVE);
                let mut states = each(|i| coin[i] >> 31);
                for t in 0..=steps {
                    self.emit(dice, t, &states, record.vector_mut(t));
                    if t < steps {
                        record.actions[t] = choose(t, record);
                        record.rewards[t] = self.advance(dice, t, &record.actions[t], &mut states);
                    }
                }
            },
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::budget::Budget;
    use crate::learn::episodes::Sampler;
    use crate::learn::random::Key;

    /// The observation before its rotation, by the matrix's definition in f64.
    fn unrotated(x: &[Lanes], lane: usize) -> Vec<f64> {
        let entry = |i: usize, j: usize| if (i & j).count_ones().is_multiple_of(2) { 1.0 } else { -1.0 };
        let slot = |i| x.iter().enumerate().map(|(j, x)| entry(i, j) * f64::from(x[lane])).sum::<f64>();
        (0..x.len()).map(|i| slot(i) / x.len() as f64).collect()
    }

    #[test]
    fn observations_follow_the_definition() {
        let lock = Lock::new(Variant::Published, 7, 3);
        let (mut noise, mut blanks, mut paid) = (Vec::new(), [0; 8], 0.0);
        let inspect = |seen: &Episodes| {
            for (lane, t) in itertools::iproduct!(0..seen.count, 0..=7) {
                paid += seen.rewards.get(t).map_or(0.0, |rewards| rewards[lane]);
                let mut x = unrotated(seen.vector(t), lane);
                if x.iter().all(|x| *x == 0.0) {
                    blanks[t] += 1;
                    continue;
                }
                let state = (0..3).max_by(|i, j| x[*i].total_cmp(&x[*j])).unwrap();
                assert!(state == 1 || t > 0 && t % 2 == 0);
                x[state] -= 1.0;
                x[2 + t.max(1)] -= 1.0;
                assert!(x[10..].iter().all(|x| x.abs() < 1e-6));
                noise.extend_from_slice(&x[..10]);
            }
        };
        Sampler::new(&lock, Key([0, 0]), &Budget::unlimited()).play(0..4_000, 7, |_, _| None, inspect).unwrap();
        let spread = (noise.iter().map(|x| x * x).sum::<f64>() / noise.len() as f64).sqrt();
        assert!((spread - 0.1).abs() < 0.001, "{spread}");
        assert!((1_870..2_130).contains(&blanks[0]) && (3_740..3_860).contains(&blanks[1]) && blanks[2] == 0);
        assert!((paid / 4_000.0 - 0.05).abs() < 0.004);
    }
}
