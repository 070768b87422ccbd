//! The decoder: a softmax of a linear map, from a window to a law over states.

use super::descent::fresh;
use super::windows::Windows;
use crate::learn::lanes::{exp, greater, vectorised};
use crate::learn::random::Key;
use serde::{Deserialize, Serialize};

/// Adds a multiple of one row to another.
#[inline(always)]
pub fn add<const N: usize>(sum: &mut [f32; N], times: f32, row: &[f32; N]) {
    let (mut new, row) = (*sum, *row);
    for i in 0..N {
        new[i] = times.mul_add(row[i], new[i]);
    }
    *sum = new;
}

/// Combines the lanes in a fixed order.
#[inline(always)]
fn fold<const N: usize>(x: [f32; N], combine: impl Fn(f32, f32) -> f32) -> f32 {
    let mut four = [x[0], x[1], x[2], x[3]];
    for more in &x.as_chunks::<4>().0[1..] {
        for i in 0..4 {
            four[i] = combine(four[i], more[i]);
        }
    }
    combine(combine(four[0], four[2]), combine(four[1], four[3]))
}

#[inline(always)]
pub fn dot<const N: usize>(x: &[f32; N], y: &[f32; N]) -> f32 {
    let mut products = *x;
    for i in 0..N {
        products[i] *= y[i];
    }
    fold(products, |x, y| x + y)
}

/// The states lie in the first `rank` of `N` lanes, and the other lanes have no mass.
#[derive(Clone, Serialize, Deserialize)]
pub struct Decoder<const N: usize> {
    pub rank: usize,
    /// The inverse of the softmax's temperature.
    pub sharpness: f32,
    /// `N` for each input.
    pub weights: Vec<f32>,
}

impl<const N: usize> Decoder<N> {
    pub fn new(inputs: usize, rank: usize, spread: f32, sharpness: f32, key: Key) -> Self {
        let mut weights = vec![0.0; inputs * N];
        for (row, drawn) in weights.chunks_exact_mut(N).zip(fresh(inputs * rank, spread, key).chunks_exact(rank)) {
            row[..rank].copy_from_slice(drawn);
        }
        Self { rank, sharpness, weights }
    }

    /// The law of the state in each of some windows.
    pub fn laws(&self, windows: &Windows, picks: &[usize]) -> Vec<[f32; N]> {
        let (weights, mut laws) = (self.weights.as_chunks::<N>().0, vec![[0.0; N]; picks.len()]);
        let live: [f32; N] = std::array::from_fn(|i| f32::from(i < self.rank));
        let floor = live.map(|live| (1.0 - live) * f32::MIN);
        vectorised(
            #[inline(always)]
            || {
                for (logits, n) in laws.iter_mut().zip(picks) {
                    *logits = floor;
                    for (start, values) in windows.runs(*n) {
                        let mut sum = [0.0; N];
                        for (x, row) in values.iter().zip(&weights[start..]) {
                            add(&mut sum, *x, row);
                        }
                        add(logits, self.sharpness, &sum);
                    }
                    let top = fold(*logits, greater);
                    add(logits, -top, &[1.0; N]);
                }
                for x in laws.as_flattened_mut() {
                    *x = exp(*x);
                }
                for law in &mut laws {
                    let (raised, share) = (*law, 1.0 / dot(law, &live));
                    for i in 0..N {
                        law[i] = raised[i] * live[i] * share;
                    }
                }
            },
        );
        laws
    }

    /// The gradient by the weights of a function with these `slopes` by the `laws` of some windows.
    pub fn gradient(&self, windows: &Windows, picks: &[usize], laws: &[[f32; N]], slopes: &[[f32; N]]) -> Vec<f32> {
        let mut gradient = vec![[0.0; N]; self.weights.len() / N];
        vectorised(
            #[inline(always)]
            || {
                for ((n, law), slope) in picks.iter().zip(laws).zip(slopes) {
                    let (mean, mut of_logits) = (dot(law, slope), [0.0; N]);
                    for i in 0..N {
                        of_logits[i] = self.sharpness * law[i] * (slope[i] - mean);
                    }
                    for (start, values) in windows.runs(*n) {
                        for (x, sum) in values.iter().zip(&mut gradient[start..]) {
                            add(sum, *x, &of_logits);
                            // Without this the compiler vectorises across the rows, which is far slower.
                            std::hint::black_box(());
                        }
                    }
                }
            },
        );
        gradient.into_flattened()
    }
}
