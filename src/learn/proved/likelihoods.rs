//! Each member's likelihood of all the episodes so far, enclosed by outward rounding.
//!
//! The chances of the actions are the same in every member, and are left out.

use super::histories::Histories;
use crate::base::budget::{Budget, Decided};
use crate::learn::crane::product::{Binary, Product};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// Each member's chance of each history, by node and member; `None` for zero.
pub struct Chances(Vec<Option<Product>>);

impl Chances {
    pub fn new(histories: &Histories, budget: &Budget) -> Decided<Self> {
        let enclose = |(node, member)| {
            let chance = histories.chance(node, member);
            budget.check().map(|()| Product::of(chance.numer(), chance.denom()))
        };
        (0..histories.nodes.len()).cartesian_product(0..histories.members).map(enclose).try_collect().map(Self)
    }
}

/// By member; `None` for zero, which the truth's never is.
#[derive(Serialize, Deserialize)]
pub struct Likelihoods(Vec<Option<Product>>);

impl Likelihoods {
    pub fn new(members: usize) -> Self {
        Self(vec![Some(Product::ONE); members])
    }

    /// Takes in the whole of an episode, from its first observation on.
    pub fn add(&mut self, chances: &Chances, node: usize) {
        let chances = &chances.0[node * self.0.len()..];
        for (likelihood, chance) in self.0.iter_mut().zip(chances) {
            if let Some(so_far) = likelihood {
                *likelihood = chance.map(|chance| so_far.times(chance));
            }
        }
    }

    /// A lower bound on the greatest.
    fn best(&self) -> Option<Binary> {
        self.0.iter().flatten().map(|likelihood| likelihood.lower).max()
    }

    /// The first member that is not proved less likely than another.
    pub fn likeliest(&self) -> usize {
        let best = self.best();
        let found = self.0.iter().position(|likelihood| likelihood.is_some_and(|own| Some(own.upper) >= best));
        found.expect("the truth explains its own episodes")
    }

    /// The first of some members that is not proved less likely than another by more than a factor.
    pub fn first_within(&self, factor: Binary, members: &[usize]) -> usize {
        let best = self.best();
        let is_kept = |member: &&usize| self.0[**member].is_some_and(|own| Some(own.upper.times(factor, true)) >= best);
        *members.iter().find(is_kept).expect("the truth explains its own episodes")
    }
}
