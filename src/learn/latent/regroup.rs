//! A way out of EM's usual local maximum, in which two states do one job and another does two.

use super::em::Candidate;
use super::laws::{Laws, pool};
use super::{Move, first_best};
use crate::learn::random::Random;
use itertools::Itertools;

/// The state between two moves that would be missed least, and the one most like it.
fn most_alike(into: &Move, out: &Move, visits: &[f64]) -> Option<(usize, usize)> {
    let states = into.to();
    let profile = |s: usize| {
        let tables = [(&into.emission.chances, into.symbols()), (&out.transition.chances, out.to()), (&out.rewards, 1)];
        let rows = tables.into_iter().flat_map(|(table, width)| table.chunks_exact(width).skip(s).step_by(states));
        rows.flatten().copied().collect_vec()
    };
    let profiles = (0..states).map(profile).collect_vec();
    let distance = |x: usize, y: usize| profiles[x].iter().zip(&profiles[y]).map(|(p, q)| (p - q).abs()).sum::<f64>();
    let pairs = (0..states).cartesian_product(0..states).filter(|(x, y)| x != y).collect_vec();
    pairs.get(first_best(pairs.iter().map(|(x, y)| -visits[*x] * distance(*x, *y))).0).copied()
}

/// The model with two states of step `t` merged, a random one split, and the step's emissions
/// shared by all actions. `None` if there is only one state.
pub fn regrouped(best: &Candidate, t: usize, random: &mut Random) -> Option<Candidate> {
    let mut rival = best.clone();
    let [into, out] = rival.model.moves.get_disjoint_mut([t, t + 1]).expect("a move follows every step");
    let states = into.to();
    let (freed, heir) = most_alike(into, out, &pool(&best.counts[t].moves, states))?;
    let split = (freed + 1 + random.below(states - 1)) % states;
    into.emission = Laws::estimate(&pool(&best.counts[t].shown, states * into.symbols()), into.symbols());
    let incoming = into.factors.as_mut().map_or(&mut into.transition, |[_, omega]| omega);
    for law in incoming.chances.chunks_exact_mut(states) {
        let share = [0.1, 0.9][random.below(2)];
        law[heir] += law[freed];
        (law[freed], law[split]) = (law[split] * share, law[split] * (1.0 - share));
    }
    for laws in [&mut into.emission, out.factors.as_mut().map_or(&mut out.transition, |[psi, _]| psi)] {
        for group in laws.chances.chunks_exact_mut(states * laws.width) {
            group.copy_within(split * laws.width..(split + 1) * laws.width, freed * laws.width);
        }
    }
    for step in [into, out] {
        if let Some(factors) = step.factors.take() {
            step.set_factors(factors);
        }
    }
    rival.payouts[t..=t + 1].fill(None);
    Some(rival)
}
