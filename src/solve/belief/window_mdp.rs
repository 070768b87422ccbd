//! The MDP on windows, in which the next observation and the latent reward come as if the state
//! were drawn from the window filter.

use super::filter::{Belief, Filter};
use crate::base::budget::{Budget, Decided};
use crate::exact::sparse::{self, Matrix, Sparse};
use crate::exact::{Q, Z, count, make_primitive, ratio, sum_of_products};
use crate::model::{Table, shared};
use crate::solve::plan::walk::{Step, Tree, Walk};
use itertools::Itertools;
use num_traits::{One, Zero};
use std::sync::Arc;

#[derive(Debug)]
pub struct WindowMdp {
    /// Its optimal value.
    pub value: Decided<Q>,
    /// The largest difference, over all policies, between the values in it and in the POMDP.
    pub gap: Decided<Q>,
}

pub fn window_mdp(filter: &Filter, window: usize, budget: &Budget) -> Decided<WindowMdp> {
    let tables = filter.model.expected_rewards(budget)?;
    let in_integers = |t: usize| {
        let (mut matrices, denominator) = Table::integers(std::slice::from_ref(&*tables[t]));
        budget.check().map(|()| (matrices.remove(0).transposed(), denominator))
    };
    let rewards = shared(0..tables.len(), |t| Arc::as_ptr(&tables[t]), in_integers)?;
    let extremes = |with_truth: bool| {
        let root = |(observation, chance, belief): (usize, Q, Belief)| {
            let truth = if with_truth { belief.clone() } else { Vec::new() };
            let odds = [Z::from(u8::from(with_truth)), Z::one()];
            (chance * count(1 + usize::from(with_truth)), Node { observation, odds, truth, filters: vec![belief] })
        };
        Walk::new(Both { filter, window, rewards: &rewards }, budget)
            .total(0, filter.roots().into_iter().map(root).collect())
    };
    let value = extremes(false).map(|[most, negated_least]| if filter.model.minimise { -negated_least } else { most });
    Ok(WindowMdp { value, gap: extremes(true).map(|[above, below]| above.max(below)) })
}

/// A history, with its probabilities in the two models scaled to sum to 1.
#[derive(PartialEq, Eq, Hash)]
struct Node {
    observation: usize,
    /// The least whole numbers that are proportional to its probabilities in the POMDP and in the MDP.
    odds: [Z; 2],
    /// The true belief; empty if it cannot happen in the POMDP.
    truth: Belief,
    /// The filters that have begun and will be needed, oldest first; none if it cannot happen in the MDP.
    filters: Vec<Belief>,
}

/// Pays the reward in the MDP less that in the POMDP, with each sign.
struct Both<'a> {
    filter: &'a Filter<'a>,
    window: usize,
    /// For each step: the latent rewards by action and state, and their denominator.
    rewards: &'a [Arc<(Matrix<Z>, Z)>],
}

impl Tree<2> for Both<'_> {
    type Node = Node;

    fn actions(&self, level: usize, node: &Node) -> Vec<Step<Node, 2>> {
        let (model, (latent, denominator)) = (self.filter.model, &*self.rewards[level]);
        let ([real, imagined], whole) = (&node.odds, node.odds.iter().sum::<Z>());
        let shares = [-real, imagined.clone(), imagined - real].map(|odds| Q::new_raw(odds, whole.clone()));
        let step = |a: usize| {
            let mean_reward = |belief: Option<&Belief>| {
                belief.filter(|belief| !belief.is_empty()).map_or_else(Q::zero, |belief| {
                    Q::new_raw(sparse::dot(latent.row(a), belief), denominator * sparse::total(belief))
                })
            };
            let observed =
                model.reward.by_observation(level).map_or_else(Q::zero, |table| table.get(node.observation, a));
            let rewards = [mean_reward(Some(&node.truth)), mean_reward(node.filters.first()), observed];
            let difference = sum_of_products(rewards.iter().zip(&shares).map(<[&Q; 2]>::from));
            let children = if level + 1 < model.horizon() { self.children(level, node, a) } else { Vec::new() };
            Step { payoff: [difference.clone(), -difference], children }
        };
        (0..model.shape.actions.len()).map(step).collect()
    }

    fn bytes(node: &Node) -> usize {
        node.filters.iter().chain([&node.truth]).map(|belief| sparse::bytes(belief)).sum::<usize>()
            + node.odds.iter().map(|odds| odds.bits() as usize / 8).sum::<usize>()
    }
}

impl Both<'_> {
    fn children(&self, level: usize, node: &Node, a: usize) -> Vec<(Q, Node)> {
        let filter = self.filter;
        let outcomes =
            |belief: Option<&Belief>| belief.map_or_else(Sparse::new, |belief| filter.outcomes(level, a, belief));
        let (real, imagined) = (outcomes(Some(&node.truth)), outcomes(node.filters.first()));
        let child = |o: usize| {
            let (in_truth, truth) = sparse::entry(&real, o).cloned().unwrap_or_default();
            let (in_window, filters) = sparse::entry(&imagined, o).map_or_else(Default::default, |(p, _)| {
                let kept = node.filters.iter().skip(usize::from(level + 1 >= self.window));
                let advanced = kept.map(|belief| sparse::primitive(filter.updates[level].apply([a, o], belief)));
                let begun =
                    (level + 1 + self.window <= filter.model.horizon()).then(|| filter.restart(level + 1, a, o));
                (p.clone(), advanced.chain(begun).collect())
            });
            let mut odds = [
                &node.odds[0] * in_truth.numer() * in_window.denom(),
                &node.odds[1] * in_window.numer() * in_truth.denom(),
            ];
            let discount = &filter.model.discount;
            let weight = ratio(
                odds.iter().sum::<Z>() * discount.numer(),
                node.odds.iter().sum::<Z>() * in_truth.denom() * in_window.denom() * discount.denom(),
            );
            make_primitive(&mut odds);
            let observation = if filter.model.reward.observed.is_some() { o } else { 0 };
            (weight, Node { observation, odds, truth, filters })
        };
        real.iter().chain(&imagined).map(|(o, _)| *o).sorted().dedup().map(child).collect()
    }
}
