//! "PAC Reinforcement Learning for Predictive State Representations".

mod brackets;
mod chain;
mod class;
mod confidence;
mod core_matrix;
mod core_tests;
mod covers;
mod dynamics;
mod eluder;
mod episodes;
mod exploration;
mod features;
mod latent_mdp;
mod learner;
mod low_rank;
mod lower_bound;
mod parameters;
mod polytope;
mod projection;
mod propagation;
mod regularity;
mod revealing;
mod singular;
mod tables;
mod tabular;

use super::harness::Check;

pub fn checks() -> Vec<Check> {
    let groups = [
        brackets::checks,
        class::checks,
        confidence::checks,
        core_tests::checks,
        covers::checks,
        eluder::checks,
        exploration::checks,
        features::checks,
        latent_mdp::checks,
        low_rank::checks,
        lower_bound::checks,
        polytope::checks,
        projection::checks,
        propagation::checks,
        regularity::checks,
        revealing::checks,
        singular::checks,
        tabular::checks,
    ];
    groups.into_iter().flat_map(|group| group()).collect()
}
