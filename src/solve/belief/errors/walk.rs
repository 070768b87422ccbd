//! The errors of one step in fractions, by a walk over merged histories.

use super::tree::FixedTree;
use super::{Error, Span};
use crate::base::budget::{Budget, Decided};
use crate::exact::sparse::{self, Sparse};
use crate::exact::{Q, Z, ratio};
use crate::solve::belief::filter::{Belief, Filter};
use crate::solve::plan::walk::{Step, Tree, Walk};
use num_traits::{Signed, Zero};
use std::cell::Cell;

pub struct Walked {
    /// The belief error and the prediction error.
    pub errors: [Q; 2],
    /// The histories of the last step that differ in a belief.
    pub leaves: usize,
}

pub fn both_errors(filter: &Filter, span: Span, budget: &Budget) -> Decided<Walked> {
    walk(filter, span, None, budget)
}

/// The guide's error, from only those actions that it cannot rule out.
pub fn guided_error(filter: &Filter, guide: &FixedTree, budget: &Budget) -> Decided<Q> {
    let [belief, prediction] = walk(filter, guide.span, Some(guide), budget)?.errors;
    Ok(if guide.error == Error::Belief { belief } else { prediction })
}

fn walk(filter: &Filter, span: Span, guide: Option<&FixedTree>, budget: &Budget) -> Decided<Walked> {
    let roots = filter.roots().into_iter().map(|(_, chance, belief)| (chance, [belief, Vec::new()])).collect();
    let leaves = Cell::new(0);
    let errors = Walk::new(Errors { filter, span, guide, leaves: &leaves }, budget).total(0, roots)?;
    Ok(Walked { errors, leaves: leaves.get() })
}

/// A node is the true belief and, once the window has begun, the filter's.
struct Errors<'a> {
    filter: &'a Filter<'a>,
    span: Span,
    guide: Option<&'a FixedTree<'a>>,
    leaves: &'a Cell<usize>,
}

impl Tree<2> for Errors<'_> {
    type Node = [Belief; 2];

    fn actions(&self, level: usize, [belief, windowed]: &Self::Node) -> Vec<Step<Self::Node, 2>> {
        let (filter, actions) = (self.filter, self.filter.model.shape.actions.len());
        if level == self.span.end {
            self.leaves.set(self.leaves.get() + 1);
            return vec![Step { payoff: self.distances(belief, windowed), children: Vec::new() }];
        }
        let step = |a: usize| {
            let follow = |o: usize| match (level + 1).cmp(&self.span.start) {
                std::cmp::Ordering::Less => Vec::new(),
                std::cmp::Ordering::Equal => filter.restart(level + 1, a, o),
                std::cmp::Ordering::Greater => sparse::primitive(filter.updates[level].apply([a, o], windowed)),
            };
            let children =
                filter.outcomes(level, a, belief).into_iter().map(|(o, (chance, next))| (chance, [next, follow(o)]));
            Step { payoff: [Q::zero(), Q::zero()], children: children.collect() }
        };
        let viable = self.guide.and_then(|guide| guide.viable_actions(level, belief, windowed).ok());
        viable.unwrap_or_else(|| (0..actions).collect()).into_iter().map(step).collect()
    }

    fn bytes(node: &Self::Node) -> usize {
        node.iter().map(|belief| sparse::bytes(belief)).sum()
    }
}

impl Errors<'_> {
    fn distances(&self, belief: &Belief, windowed: &Belief) -> [Q; 2] {
        let (own, other) = (sparse::total(belief), sparse::total(windowed));
        let terms = belief.iter().map(|(s, x)| (*s, x * &other)).chain(windowed.iter().map(|(s, x)| (*s, -(x * &own))));
        let (gap, unit): (Sparse<Z>, _) = (sparse::accumulate(terms), own * other);
        let needs_prediction = self.guide.is_none_or(|guide| guide.error == Error::Prediction);
        let predictions = self.filter.predictions(self.span.end).filter(|_| needs_prediction);
        let predicted = predictions.map_or_else(Q::zero, |(chances, update)| {
            let by_label = chances.apply(&gap).into_iter();
            let by_action = sparse::accumulate(by_label.map(|(label, x)| (update.maps[label].0[0], x.abs())));
            ratio(
                by_action.into_iter().map(|(_, distance)| distance).max().unwrap_or_default(),
                &unit * &update.denominator,
            )
        });
        [ratio(gap.iter().map(|(_, x)| x.abs()).sum(), unit), predicted]
    }
}
