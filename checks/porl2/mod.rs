//! "Provably Efficient Representation Learning with Tractable Planning in Low-Rank POMDP".

mod simulation;

use super::harness::Check;

pub fn checks() -> Vec<Check> {
    [simulation::checks()].into_iter().flatten().collect()
}
