//! The narrowest bracket around the laws of some models, for the policy that makes it widest.
//!
//! A model need not be valid here: its parameters may be signed, and the weights of its episodes need not sum to 1.

use super::walk::{Step, Tree, Walk};
use crate::base::budget::{Budget, Decided};
use crate::exact::sparse::{self, Sparse};
use crate::exact::{Q, Z, content, lcm, ratio};
use crate::model::{Kind, Model, ObservableForm};
use itertools::{Itertools, izip};
use num_traits::{One, Zero};

/// Histories of different models seldom merge, so a walk that has passed this has little hope.
const MOST_BYTES: usize = 8 << 20;

/// The sum over the episodes of the largest weight less the least. For two models it is the 1-norm between their
/// weights. All must have the same horizon, actions and observations.
pub fn bracket_size(models: &[&Model], budget: &Budget) -> Decided<Q> {
    let forms: Vec<_> = models.iter().map(|model| model.observable_form(budget)).try_collect()?;
    let start = |model: &&Model| match &model.0 {
        Kind::Pomdp(pomdp) => sparse::clear_denominators(&pomdp.initial),
        Kind::Psr(psr) => sparse::clear_denominators(&psr.initial),
    };
    let tree = Histories { forms };
    let Step { payoff: [whole], children: roots } = tree.arrive(0, models.iter().map(start).collect());
    let [size] = Walk::new(tree, budget).with_most_bytes(MOST_BYTES).total(0, roots)?;
    Ok(whole + size)
}

struct Histories {
    forms: Vec<ObservableForm>,
}

/// A history and the observation after it. The history has a vector in each model, and all are on one scale.
#[derive(PartialEq, Eq, Hash)]
struct Node {
    vectors: Vec<Sparse<Z>>,
    observation: usize,
}

impl Histories {
    /// What comes of a history whose vectors are given, each with its denominator. The last step has no nodes.
    fn arrive(&self, level: usize, fractions: Vec<(Sparse<Z>, Z)>) -> Step<Node, 1> {
        match level + 1 == self.forms[0].levels() {
            true => Step { payoff: [self.spread(&fractions)], children: Vec::new() },
            false => Step { payoff: [Q::zero()], children: self.nodes(level, fractions) },
        }
    }

    fn nodes(&self, level: usize, fractions: Vec<(Sparse<Z>, Z)>) -> Vec<(Q, Node)> {
        let common = fractions.iter().fold(Z::one(), |all, (_, own)| lcm(&all, own));
        let on_scale = |(vector, own): (Sparse<Z>, Z)| {
            let factor = &common / own;
            vector.into_iter().map(|(i, x)| (i, x * &factor)).collect_vec()
        };
        let mut vectors = fractions.into_iter().map(on_scale).collect_vec();
        let divisor = content(vectors.iter().flatten().map(|(_, x)| x));
        if divisor.is_zero() {
            return Vec::new();
        }
        vectors.iter_mut().flatten().for_each(|(_, x)| *x /= &divisor);
        let weight = ratio(divisor, common);
        let observations = self.forms.iter().flat_map(|form| form.steps[level].maps.iter().map(|([o, _], _)| *o));
        let node = |observation| (weight.clone(), Node { vectors: vectors.clone(), observation });
        observations.sorted().dedup().map(node).collect()
    }

    /// At the last step: the largest weight of an episode less the least, summed over the observations. The history
    /// has these vectors, each with its denominator.
    fn spread(&self, fractions: &[(Sparse<Z>, Z)]) -> Q {
        let readouts = self.forms.iter().map(|form| &form.readouts[form.levels() - 1]).collect_vec();
        let units = izip!(&readouts, fractions).map(|(readout, (_, own))| &readout.denominator * own).collect_vec();
        let common = units.iter().fold(Z::one(), |all, own| lcm(&all, own));
        let factors = units.iter().map(|own| &common / own).collect_vec();
        let spread = |observation: usize| {
            let weights = izip!(&readouts, fractions, &factors).map(|(readout, (vector, _), factor)| {
                let function = sparse::entry(&readout.observations, observation).map_or(&[][..], Vec::as_slice);
                sparse::dot::<Z>(function, vector) * factor
            });
            weights.minmax().into_option().map_or_else(Z::zero, |(least, most)| most - least)
        };
        let observations = readouts.iter().flat_map(|readout| readout.observations.iter().map(|(o, _)| *o));
        ratio(observations.sorted().dedup().map(spread).sum(), common)
    }
}

impl Tree<1> for Histories {
    type Node = Node;

    fn actions(&self, level: usize, node: &Node) -> Vec<Step<Node, 1>> {
        let step = |action: usize| {
            let images = izip!(&self.forms, &node.vectors).map(|(form, vector)| {
                let operators = &form.steps[level];
                (operators.apply([node.observation, action], vector), operators.denominator.clone())
            });
            self.arrive(level + 1, images.collect())
        };
        (0..self.forms[0].actions).map(step).collect()
    }

    fn bytes(node: &Node) -> usize {
        node.vectors.iter().map(|vector| sparse::bytes(vector)).sum()
    }
}
