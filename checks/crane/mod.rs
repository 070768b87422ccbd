//! "PAC Reinforcement Learning for Predictive State Representations".

mod low_rank;
mod regularity;

use super::harness::Check;

pub fn checks() -> Vec<Check> {
    [low_rank::checks(), regularity::checks()].into_iter().flatten().collect()
}
