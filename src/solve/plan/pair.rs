//! How far two models are apart, for the policy that tells them apart best.

use super::walk::{Step, Tree, Walk};
use crate::base::budget::{Budget, Decided};
use crate::exact::sparse::{self, Sparse};
use crate::exact::{Q, Z, content, ratio};
use crate::model::policy::Memory;
use crate::model::{Kind, Model, ObservableForm, Policy, Table};
use itertools::Itertools;
use num_traits::{One, Pow, Signed, Zero};
use std::sync::Arc;

/// Two models with the same interface.
pub struct Pair<'a> {
    pub models: [&'a Model; 2],
    pub forms: [&'a ObservableForm; 2],
    pub budget: &'a Budget,
}

impl Pair<'_> {
    /// The 1-norm between the two laws of a whole episode: under the policy, or else the largest.
    pub fn distance(&self, policy: Option<&Policy>) -> Decided<Q> {
        self.walk(Objective::Distance(policy)).map(|[distance, _]| distance)
    }

    /// The largest difference, over all policies, between the values in the two models.
    pub fn value_difference(&self) -> Decided<Q> {
        let latent = |model: &Model| model.pomdp().map_or(Ok(Vec::new()), |pomdp| pomdp.expected_rewards(self.budget));
        let rewards = [latent(self.models[0])?, latent(self.models[1])?];
        self.walk(Objective::Values(rewards)).map(|[above, below]| above.max(below))
    }

    fn walk(&self, objective: Objective) -> Decided<[Q; 2]> {
        let tree = Histories { pair: self, objective };
        let starts = self.forms.map(|form| (form.start.clone(), form.readouts[0].mass_of(&form.start)));
        let roots = tree.nodes(0, starts, |o| tree.policy().map(|policy| policy.begin(o)));
        Walk::new(tree, self.budget).total(0, roots)
    }
}

enum Objective<'a> {
    Distance(Option<&'a Policy>),
    /// With the expected latent rewards of each model.
    Values([Vec<Arc<Table>>; 2]),
}

struct Histories<'a> {
    pair: &'a Pair<'a>,
    objective: Objective<'a>,
}

/// A history and the observation after it. The history's two vectors are on one scale.
#[derive(PartialEq, Eq, Hash)]
struct Node {
    vectors: [Sparse<Z>; 2],
    observation: usize,
    memory: Option<Memory>,
}

impl Histories<'_> {
    fn policy(&self) -> Option<&Policy> {
        if let Objective::Distance(policy) = self.objective { policy } else { None }
    }

    /// The nodes of a history whose two vectors are given, each with what it is to be divided by.
    fn nodes(
        &self,
        level: usize,
        [(x, own), (y, other)]: [(Sparse<Z>, Q); 2],
        memory: impl Fn(usize) -> Option<Memory>,
    ) -> Vec<(Q, Node)> {
        let mut vectors = [(x, own.denom() * other.numer()), (y, other.denom() * own.numer())]
            .map(|(vector, factor)| vector.into_iter().map(|(i, x)| (i, x * &factor)).collect_vec());
        let divisor = content(vectors.iter().flatten().map(|(_, x)| x));
        vectors.iter_mut().flatten().for_each(|(_, x)| *x /= &divisor);
        let weight = ratio(divisor, own.numer() * other.numer());
        let possible = self.pair.forms.iter().zip(&vectors).flat_map(|(form, vector)| {
            let functions = form.readouts[level].observations.iter();
            functions.filter(|(_, function)| !sparse::dot::<Z>(function, vector).is_zero()).map(|(o, _)| *o)
        });
        let node = |observation| Node { vectors: vectors.clone(), observation, memory: memory(observation) };
        possible.sorted().dedup().map(|o| (weight.clone(), node(o))).collect()
    }

    /// The sum, over the entries of one model's vector, of their probability times `worth`.
    fn weigh(&self, side: usize, level: usize, node: &Node, worth: impl Fn(usize) -> Q) -> Q {
        let readout = &self.pair.forms[side].readouts[level];
        let function = sparse::entry(&readout.observations, node.observation).map_or(&[][..], Vec::as_slice);
        let terms = sparse::matches(function, &node.vectors[side]).map(|(i, f, x)| worth(i) * (f * x));
        terms.sum::<Q>() / &readout.denominator
    }

    fn probability(&self, side: usize, level: usize, node: &Node) -> Q {
        let readout = &self.pair.forms[side].readouts[level];
        let function = sparse::entry(&readout.observations, node.observation).map_or(&[][..], Vec::as_slice);
        ratio(sparse::dot::<Z>(function, &node.vectors[side]), readout.denominator.clone())
    }

    /// The 1-norm between the chances of the last observations, after a history that is given as to [`Self::nodes`].
    fn last_distance(&self, vectors: [(Sparse<Z>, Q); 2]) -> Q {
        let readouts = self.pair.forms.map(|form| &form.readouts[form.levels() - 1]);
        let units = [0, 1].map(|side| &readouts[side].denominator * vectors[side].1.numer());
        let chances = |side: usize, factor: Z| {
            let (functions, vector) = (readouts[side].observations.iter(), &vectors[side].0);
            functions.map(move |(o, function)| (*o, sparse::dot::<Z>(function, vector) * &factor))
        };
        let (own, other) =
            (chances(0, &units[1] * vectors[0].1.denom()), chances(1, -&units[0] * vectors[1].1.denom()));
        ratio(sparse::accumulate(own.chain(other)).iter().map(|(_, gap)| gap.abs()).sum(), &units[0] * &units[1])
    }

    fn reward(&self, side: usize, level: usize, node: &Node, action: usize, latent: &[Arc<Table>]) -> Q {
        let observed = |table: Option<&Table>| {
            table
                .map_or_else(Q::zero, |table| table.get(node.observation, action) * self.probability(side, level, node))
        };
        match &self.pair.models[side].0 {
            Kind::Psr(psr) => observed(psr.reward.as_ref().and_then(|steps| steps.get(level)).map(AsRef::as_ref)),
            Kind::Pomdp(pomdp) => {
                let mut paid = observed(pomdp.reward.by_observation(level));
                if latent[level].values().next().is_some() {
                    paid += self.weigh(side, level, node, |i| latent[level].get(i % pomdp.states.len(), action));
                }
                if pomdp.discount.is_one() { paid } else { paid * Pow::pow(&pomdp.discount, level) }
            }
        }
    }
}

impl Tree<2> for Histories<'_> {
    type Node = Node;

    fn actions(&self, level: usize, node: &Node) -> Vec<Step<Node, 2>> {
        let is_last = level + 1 == self.pair.models[0].horizon();
        // Once a model has ruled the history out, all that the other gives to it is distance.
        if matches!(self.objective, Objective::Distance(_)) && (is_last || node.vectors.iter().any(Vec::is_empty)) {
            let gap = self.probability(0, level, node) - self.probability(1, level, node);
            return vec![Step { payoff: [gap.abs(), Q::zero()], children: Vec::new() }];
        }
        let led = self.policy().zip(node.memory.as_ref());
        let step = |a: usize| {
            let gap = match &self.objective {
                Objective::Distance(_) => Q::zero(),
                Objective::Values([own, other]) => {
                    self.reward(0, level, node, a, own) - self.reward(1, level, node, a, other)
                }
            };
            let image = |side: usize| {
                let operators = &self.pair.forms[side].steps[level];
                (operators.apply([node.observation, a], &node.vectors[side]), Q::from(operators.denominator.clone()))
            };
            let memory = |o| led.map(|(policy, memory)| policy.after(level, memory, [a, o]));
            if matches!(self.objective, Objective::Distance(_)) && level + 2 == self.pair.models[0].horizon() {
                return Step { payoff: [self.last_distance([image(0), image(1)]), Q::zero()], children: Vec::new() };
            }
            let children = if is_last { Vec::new() } else { self.nodes(level + 1, [image(0), image(1)], memory) };
            Step { payoff: [gap.clone(), -gap], children }
        };
        match led {
            Some((policy, memory)) => {
                let mut mixed = Step { payoff: [Q::zero(), Q::zero()], children: Vec::new() };
                for (action, chance) in policy.law(level, memory) {
                    let Step { payoff, children } = step(action);
                    mixed.payoff.iter_mut().zip(payoff).for_each(|(sum, paid)| *sum += paid * chance);
                    mixed.children.extend(children.into_iter().map(|(weight, child)| (weight * chance, child)));
                }
                vec![mixed]
            }
            None => (0..self.pair.models[0].actions()).map(step).collect(),
        }
    }

    fn bytes(node: &Node) -> usize {
        node.vectors.iter().map(|vector| sparse::bytes(vector)).sum()
    }
}
