//! The rewards of one step, by the observation and the action.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Paid {
    /// The number of rewards of each pair, and their mean.
    pairs: Vec<(u64, f64)>,
    /// Some pair has paid two different rewards.
    pub is_latent: bool,
}

impl Paid {
    pub fn new(pairs: usize) -> Self {
        Self { pairs: vec![(0, 0.0); pairs], is_latent: false }
    }

    /// A pair is numbered `symbol * actions + action`.
    pub fn add(&mut self, pair: usize, reward: f32) {
        let (count, mean) = &mut self.pairs[pair];
        self.is_latent |= *count > 0 && *mean != f64::from(reward);
        *count += 1;
        *mean += (f64::from(reward) - *mean) / *count as f64;
    }

    pub fn mean(&self, pair: usize) -> Option<f64> {
        let (count, mean) = self.pairs[pair];
        (count > 0).then_some(mean)
    }
}
