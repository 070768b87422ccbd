//! The two-layer encoder: φ(z, a) = Σ_i softmax(B f(z))_i softmax(C[i, a]), fitted by Adam.
//!
//! f(z) holds the raw window, and each older observation again in the slot of the action after it:
//! whether an action was a state's key is not linear in the two apart. Hidden units lie in the lanes.

use super::block::Block;
use super::mixture::Mixture;
use super::recipe::Recipe;
use crate::learn::lanes::{LANES, Lanes, ONE, each, exp, greater, ln, total, vectorised};
use crate::learn::random::{Key, below};
use itertools::izip;

/// Fits from fresh weights, of which the likeliest is kept.
pub const RESTARTS: usize = 2;
const STEPS: usize = 120;
pub const MINIBATCH: usize = 256;
const RATE: f32 = 0.1;
/// The standard deviation of fresh weights.
const SPREAD: f32 = 0.1;
/// The penalty is half of this times the squared weights of B.
const DECAY: f32 = 0.1;
/// Adam's two rates of forgetting, and what it adds to the root.
const ADAM: [f32; 3] = [0.1, 0.001, 1e-5];

/// Where the weights lie: B by input, and then C by action and component.
#[derive(Clone, Copy)]
struct Layout {
    /// Observations in the window.
    places: usize,
    /// The inputs from one observation: its coordinates, and 1.
    inputs: usize,
    actions: usize,
    live: usize,
}

/// A window: the inputs from each observation, and the action after each.
#[derive(Clone, Copy)]
struct Window<'a> {
    inputs: &'a [f32],
    actions: &'a [u32],
}

/// The transitions of a step, one after another.
struct Data {
    layout: Layout,
    inputs: Vec<f32>,
    actions: Vec<u32>,
    /// Of the next observation, under each component.
    densities: Vec<f32>,
    /// The samples whose next observation is nearest to each mean, where there are any.
    strata: Vec<Vec<u32>>,
}

#[inline(always)]
fn softmax(logits: &Lanes) -> Lanes {
    let (top, mut raised) = (logits.iter().copied().fold(f32::MIN, greater), Lanes::default());
    for i in 0..LANES {
        raised[i] = exp(logits[i] - top);
    }
    let sum = total(raised);
    each(|i| raised[i] / sum)
}

impl Layout {
    fn encoder_size(self) -> usize {
        (self.places + (self.places - 1) * self.actions) * self.inputs
    }

    fn size(self) -> usize {
        self.encoder_size() + self.actions * self.live
    }

    /// The `k`-th of the 2·places - 1 groups of inputs that are not zero, and its first weight.
    #[inline(always)]
    fn group(self, k: usize, window: Window<'_>) -> (&[f32], usize) {
        let place = k / 2;
        let slot = if k.is_multiple_of(2) {
            place
        } else {
            self.places + place * self.actions + window.actions[place] as usize
        };
        (&window.inputs[place * self.inputs..][..self.inputs], slot * self.inputs)
    }

    #[inline(always)]
    fn encode(self, weights: &[Lanes], window: Window) -> Lanes {
        let mut logits = Lanes::default();
        for k in 0..2 * self.places - 1 {
            let (inputs, first) = self.group(k, window);
            let mut sum = Lanes::default();
            for (x, weight) in inputs.iter().zip(&weights[first..]) {
                sum = each(|i| x.mul_add(weight[i], sum[i]));
            }
            logits = each(|i| logits[i] + sum[i]);
        }
        softmax(&logits)
    }

    /// For each action and component, its chance from each hidden unit.
    #[inline(always)]
    fn moves(self, weights: &[Lanes]) -> Vec<Lanes> {
        let mut moves = weights[self.encoder_size()..].to_vec();
        for law in moves.chunks_exact_mut(self.live) {
            let (mut top, mut sum) = ([f32::MIN; LANES], Lanes::default());
            for logits in &*law {
                top = each(|i| greater(logits[i], top[i]));
            }
            for entry in &mut *law {
                for i in 0..LANES {
                    entry[i] = exp(entry[i] - top[i]);
                    sum[i] += entry[i];
                }
            }
            for entry in law {
                *entry = each(|i| entry[i] / sum[i]);
            }
        }
        moves
    }
}

/// What brings the longest mean of a mixture to length 1.
fn scale(decoder: &Mixture) -> f32 {
    let squares = decoder.means.chunks_exact(decoder.width).map(|mean| mean.iter().fold(0.0, |sum, x| sum + x * x));
    1.0 / squares.fold(decoder.variance, greater).sqrt()
}

/// One sample's pass through the network.
struct Forward {
    /// The law of the hidden unit.
    hidden: Lanes,
    /// The density of the next observation from each unit, and in all.
    by_unit: Lanes,
    density: f32,
    /// Where the sample's action begins in the moves.
    first_move: usize,
}

impl Data {
    #[inline(always)]
    fn new(blocks: &[Block], actions: usize, window: &[Mixture], next: &Mixture) -> Self {
        let layout = Layout { places: window.len(), inputs: next.width + 1, actions, live: next.components() };
        let (inputs, actions, densities, strata) = (Vec::new(), Vec::new(), Vec::new(), vec![Vec::new(); layout.live]);
        let (mut data, scales) =
            (Self { layout, inputs, actions, densities, strata }, window.iter().map(scale).collect::<Vec<_>>());
        let (mut squares, mut densities) = (vec![Lanes::default(); layout.live], vec![Lanes::default(); layout.live]);
        for (b, block) in blocks.iter().enumerate() {
            let nearest = next.nearest(block.next());
            next.densities(block.next(), &mut squares, &mut densities);
            for lane in 0..LANES {
                for (place, scale) in scales.iter().enumerate() {
                    data.inputs.extend(block.points(place).iter().map(|x| x[lane] * scale).chain([1.0]));
                    data.actions.push(block.actions[place][lane]);
                }
                data.densities.extend(densities.iter().map(|density| density[lane]));
                data.strata[nearest[lane] as usize].push((b * LANES + lane) as u32);
            }
        }
        data.strata.retain(|stratum| !stratum.is_empty());
        data
    }

    fn len(&self) -> usize {
        self.actions.len() / self.layout.places
    }

    #[inline(always)]
    fn sample(&self, n: usize) -> (Window<'_>, &[f32]) {
        let Layout { places, inputs, live, .. } = self.layout;
        let window =
            Window { inputs: &self.inputs[n * places * inputs..], actions: &self.actions[n * places..][..places] };
        (window, &self.densities[n * live..][..live])
    }

    #[inline(always)]
    fn forward(&self, n: usize, weights: &[Lanes], moves: &[Lanes]) -> Forward {
        let (window, densities) = self.sample(n);
        let (hidden, mut by_unit) = (self.layout.encode(weights, window), Lanes::default());
        let first_move = window.actions[self.layout.places - 1] as usize * self.layout.live;
        for (density, chance) in densities.iter().zip(&moves[first_move..]) {
            by_unit = each(|i| density.mul_add(chance[i], by_unit[i]));
        }
        Forward { hidden, by_unit, density: total(each(|i| hidden[i] * by_unit[i])), first_move }
    }

    /// Adds `weight` times the gradient of a sample's log-likelihood.
    #[inline(always)]
    fn add_gradient(&self, (n, weight): (usize, f32), weights: &[Lanes], moves: &[Lanes], gradient: &mut [Lanes]) {
        let ((window, densities), layout) = (self.sample(n), self.layout);
        let Forward { hidden, by_unit, density, first_move } = self.forward(n, weights, moves);
        let pull = each(|i| weight / density * hidden[i]);
        let of_logits = each(|i| pull[i] * (by_unit[i] - density));
        for k in 0..2 * layout.places - 1 {
            let (inputs, first) = layout.group(k, window);
            for (x, sum) in inputs.iter().zip(&mut gradient[first..]) {
                *sum = each(|i| x.mul_add(of_logits[i], sum[i]));
            }
        }
        for (own, chance, sum) in
            izip!(densities, &moves[first_move..], &mut gradient[layout.encoder_size() + first_move..])
        {
            *sum = each(|i| (pull[i] * chance[i]).mul_add(own - by_unit[i], sum[i]));
        }
    }

    /// A sample and its importance weight. The strata take turns, so that a rare one is always seen.
    #[inline(always)]
    fn pick(&self, slot: usize, bits: u32) -> (usize, f32) {
        let stratum = &self.strata[slot % self.strata.len()];
        (
            stratum[below(bits, stratum.len()) as usize] as usize,
            (self.strata.len() * stratum.len()) as f32 / self.len() as f32,
        )
    }

    /// Copies some samples side by side. Reading each one amid its own arithmetic would wait for memory every time.
    #[inline(always)]
    fn gather(&self, picks: &[(usize, f32)]) -> Self {
        fn rows<T: Copy>(all: &[T], length: usize, picks: &[(usize, f32)]) -> Vec<T> {
            let mut copied = Vec::with_capacity(picks.len() * length);
            picks.iter().for_each(|(n, _)| copied.extend_from_slice(&all[n * length..][..length]));
            copied
        }
        let layout = self.layout;
        Self {
            layout,
            inputs: rows(&self.inputs, layout.places * layout.inputs, picks),
            actions: rows(&self.actions, layout.places, picks),
            densities: rows(&self.densities, layout.live, picks),
            strata: Vec::new(),
        }
    }

    #[inline(always)]
    fn train(&self, key: Key) -> Vec<Lanes> {
        let (layout, mut weights) = (self.layout, vec![Lanes::default(); self.layout.size().next_multiple_of(2)]);
        key.normals([0, STEPS as u32], SPREAD, &mut weights);
        weights.truncate(layout.size());
        let zeros = || vec![Lanes::default(); layout.size()];
        let (mut means, mut squares, mut gradient, mut left) = (zeros(), zeros(), zeros(), [1.0; 2]);
        let decay = DECAY * MINIBATCH as f32 / self.len() as f32;
        for step in 0..STEPS {
            let moves = layout.moves(&weights);
            for (k, (sum, weight)) in gradient.iter_mut().zip(&weights).enumerate() {
                *sum = if k < layout.encoder_size() { each(|i| -decay * weight[i]) } else { Lanes::default() };
            }
            let mut picks = [(0, 0.0); MINIBATCH];
            for first in (0..MINIBATCH).step_by(LANES) {
                let [bits, _] = key.lanes([first as u32, step as u32]);
                for (slot, bits) in (first..).zip(bits) {
                    picks[slot] = self.pick(slot, bits);
                }
            }
            let minibatch = self.gather(&picks);
            for (slot, (_, weight)) in picks.into_iter().enumerate() {
                minibatch.add_gradient((slot, weight), &weights, &moves, &mut gradient);
            }
            left = [left[0] * (1.0 - ADAM[0]), left[1] * (1.0 - ADAM[1])];
            for (weight, mean, square, g) in izip!(&mut weights, &mut means, &mut squares, &gradient) {
                *mean = each(|i| mean[i] + ADAM[0] * (g[i] - mean[i]));
                *square = each(|i| square[i] + ADAM[1] * (g[i] * g[i] - square[i]));
                let size = each(|i| (square[i] / (1.0 - left[1])).sqrt() + ADAM[2]);
                *weight = each(|i| weight[i] + RATE / (1.0 - left[0]) * mean[i] / size[i]);
            }
        }
        weights
    }

    /// The penalised log-likelihood of all samples, in fixed point.
    #[inline(always)]
    fn score(&self, weights: &[Lanes]) -> i64 {
        let (moves, mut score) = (self.layout.moves(weights), 0);
        for n in 0..self.len() {
            score += (ln(self.forward(n, weights, &moves).density) * ONE) as i64;
        }
        let encoder = weights[..self.layout.encoder_size()].as_flattened();
        score - encoder.iter().map(|x| (0.5 * DECAY * x * x * ONE) as i64).sum::<i64>()
    }
}

/// Trains the network on the raw windows of a step. The planner needs φ on finitely many windows,
/// so this gives its table on the windows of means.
pub fn fit(blocks: &[Block], h: usize, recipe: &Recipe, decoders: &[Mixture], key: Key) -> Vec<f32> {
    let (cells, rank, window) = (recipe.cells, recipe.rank, &decoders[recipe.cells.steps(h)]);
    vectorised(
        #[inline(always)]
        || {
            let (data, mut best) = (Data::new(blocks, cells.actions, window, &decoders[h + 1]), (i64::MIN, Vec::new()));
            for restart in 0..RESTARTS {
                let weights = data.train(key.child(restart, 0));
                let score = data.score(&weights);
                best = if score > best.0 { (score, weights) } else { best };
            }
            let (layout, moves) = (data.layout, data.layout.moves(&best.1));
            let (mut inputs, mut actions) = (vec![1.0; layout.places * layout.inputs], vec![0; layout.places]);
            let mut table = vec![0.0; cells.rows(h) * rank];
            for (mut cell, rows) in table.chunks_exact_mut(cells.actions * rank).enumerate() {
                for (place, decoder) in window.iter().enumerate().rev() {
                    let mean =
                        &decoder.means[(cell % rank).min(decoder.components() - 1) * decoder.width..][..decoder.width];
                    let scale = scale(decoder);
                    inputs[place * layout.inputs..].iter_mut().zip(mean).for_each(|(input, x)| *input = x * scale);
                    actions[place.saturating_sub(1)] =
                        if place > 0 { (cell / rank % cells.actions) as u32 } else { actions[0] };
                    cell /= rank * cells.actions;
                }
                let hidden = layout.encode(&best.1, Window { inputs: &inputs, actions: &actions });
                for (phi, law) in rows.chunks_exact_mut(rank).zip(moves.chunks_exact(layout.live)) {
                    phi.iter_mut().zip(law).for_each(|(p, chance)| *p = total(each(|i| hidden[i] * chance[i])));
                }
            }
            table
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::random::Random;

    /// The log-likelihood of the only sample, from the formula, in f64.
    fn reference(data: &Data, weights: &[f64]) -> f64 {
        let Layout { inputs, actions, live, .. } = data.layout;
        let (old, new) = data.inputs.split_at(inputs);
        let crossed = (0..actions as u32).flat_map(|a| old.iter().map(move |x| x * f32::from(a == data.actions[0])));
        let f: Vec<f64> = old.iter().chain(new).copied().chain(crossed).map(f64::from).collect();
        let unit = |i: usize| f.iter().enumerate().map(|(k, x)| x * weights[k * LANES + i]).sum::<f64>().exp();
        let raised = |i: usize, j: usize| weights[(f.len() + data.actions[1] as usize * live + j) * LANES + i].exp();
        let chance = |i, j| {
            unit(i) / (0..LANES).map(unit).sum::<f64>() * raised(i, j) / (0..live).map(|k| raised(i, k)).sum::<f64>()
        };
        itertools::iproduct!(0..LANES, 0..live)
            .map(|(i, j)| chance(i, j) * f64::from(data.densities[j]))
            .sum::<f64>()
            .ln()
    }

    #[test]
    fn the_gradient_agrees_with_finite_differences() {
        let (layout, mut random) = (Layout { places: 2, inputs: 3, actions: 3, live: 3 }, Random::new(Key([4, 4])));
        let inputs = vec![0.3, -0.8, 1.0, 0.5, 0.2, 1.0];
        let data = Data { layout, inputs, actions: vec![2, 1], densities: vec![0.02, 1.0, 0.3], strata: Vec::new() };
        let weights: Vec<Lanes> = (0..layout.size()).map(|_| std::array::from_fn(|_| 0.7 * random.normal())).collect();
        let (moves, mut gradient) = (layout.moves(&weights), vec![Lanes::default(); layout.size()]);
        data.add_gradient((0, 2.0), &weights, &moves, &mut gradient);

        let wide: Vec<f64> = weights.as_flattened().iter().map(|x| f64::from(*x)).collect();
        assert!((f64::from(ln(data.forward(0, &weights, &moves).density)) - reference(&data, &wide)).abs() < 1e-6);
        for (k, found) in gradient.as_flattened().iter().enumerate() {
            let moved = |by: f64| reference(&data, &[&wide[..k], &[wide[k] + by], &wide[k + 1..]].concat());
            assert!((f64::from(*found) - 2.0 * (moved(1e-5) - moved(-1e-5)) / 2e-5).abs() < 1e-6, "weight {k}");
        }
        assert!(gradient.as_flattened().iter().filter(|x| x.abs() > 1e-4).count() > 100);
    }
}
