//! Fresh weights, and the gradient steps that move them.

use crate::learn::lanes::{LANES, Lanes, vectorised};
use crate::learn::random::Key;
use itertools::izip;

#[derive(Clone, Copy, Debug)]
pub enum Rule {
    Momentum { rate: f32, momentum: f32 },
    Adam { rate: f32 },
}

/// Independent normal numbers with this standard deviation.
pub fn fresh(count: usize, spread: f32, key: Key) -> Vec<f32> {
    let mut rows = vec![Lanes::default(); count.div_ceil(LANES).next_multiple_of(2)];
    vectorised(
        #[inline(always)]
        || key.normals([0, 0], spread, &mut rows),
    );
    rows.as_flattened()[..count].to_vec()
}

/// What a rule remembers of the gradients of some weights.
pub struct Descent {
    rule: Rule,
    means: Vec<f32>,
    squares: Vec<f32>,
    /// The share of Adam's two averages that their zero start still has.
    left: [f32; 2],
}

impl Descent {
    pub fn new(rule: Rule, weights: usize) -> Self {
        Self { rule, means: vec![0.0; weights], squares: vec![0.0; weights], left: [1.0; 2] }
    }

    #[inline(always)]
    pub fn step(&mut self, weights: &mut [f32], gradient: &[f32]) {
        match self.rule {
            Rule::Momentum { rate, momentum } => {
                for (weight, velocity, g) in izip!(weights, &mut self.means, gradient) {
                    *velocity = momentum * *velocity + g;
                    *weight -= rate * *velocity;
                }
            }
            Rule::Adam { rate } => {
                self.left = [self.left[0] * 0.9, self.left[1] * 0.99];
                let (pace, unbiased) = (rate / (1.0 - self.left[0]), 1.0 / (1.0 - self.left[1]));
                for (weight, mean, square, g) in izip!(weights, &mut self.means, &mut self.squares, gradient) {
                    *mean += 0.1 * (g - *mean);
                    // The constant keeps the root above zero, and the square clear of subnormal numbers.
                    *square += 0.01 * (g * g + 1e-14 - *square);
                    *weight -= pace * *mean / (*square * unbiased).sqrt();
                }
            }
        }
    }
}
