//! "Provably Efficient Representation Learning with Tractable Planning in Low-Rank POMDP".
//!
//! Steps count from 0 here, and from 1 in what is shown.

pub mod assumptions;
mod covariance;
pub mod cut;
pub mod design;
pub mod histories;
mod likelihood;
pub mod models;
mod realisable;
mod runs;

use crate::checks::harness::Check;

pub fn checks() -> Vec<Check> {
    let groups = [assumptions::checks, covariance::checks, design::checks, likelihood::checks, realisable::checks];
    groups.into_iter().flat_map(|group| group()).collect()
}
