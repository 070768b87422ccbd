//! How far the window filter is from the true belief, for the worst policy.

use super::filter::{Belief, Filter};
use crate::base::budget::{Budget, Decided};
use crate::exact::sparse::{self, Sparse};
use crate::exact::{Interval, Q, Z, count, ratio};
use crate::solve::plan::walk::{Step, Tree, Walk};
use num_traits::{Signed, Zero};

/// The largest expected 1-norm of each error, over all policies. A step that is not finished has
/// the interval from 0 to 2.
#[derive(Debug)]
pub struct StepErrors {
    /// Between the beliefs, at each step.
    pub belief: Vec<Interval>,
    /// Between the laws of the next observation, at each step but the last.
    pub prediction: Vec<Interval>,
}

pub fn step_errors(filter: &Filter, window: usize, budget: &Budget) -> StepErrors {
    let mut errors = StepErrors { belief: Vec::new(), prediction: Vec::new() };
    let mut stopped = false;
    for step in 0..filter.model.horizon() {
        let found = if stopped { None } else { at_step(filter, window, step, budget).ok() };
        stopped = found.is_none();
        let [belief, prediction] =
            found.map_or_else(|| [(); 2].map(|()| Interval::new(count(0), count(2))), |both| both.map(Interval::from));
        errors.belief.push(belief);
        errors.prediction.extend((step + 1 < filter.model.horizon()).then_some(prediction));
    }
    errors
}

/// The least window whose belief error is at most `tolerance` at every step.
pub fn least_window(filter: &Filter, tolerance: &Q, budget: &Budget) -> Decided<usize> {
    let horizon = filter.model.horizon();
    'windows: for window in 1..horizon {
        for step in window..horizon {
            let found = at_step(filter, window, step, budget)
                .map_err(|why| why.after(format!("between {window} and {horizon}; ")))?;
            if found[0] > *tolerance {
                continue 'windows;
            }
        }
        return Ok(window);
    }
    Ok(horizon)
}

fn at_step(filter: &Filter, window: usize, step: usize, budget: &Budget) -> Decided<[Q; 2]> {
    if step < window {
        return Ok([Q::zero(), Q::zero()]);
    }
    let roots = filter.roots().into_iter().map(|(_, chance, belief)| (chance, [belief, Vec::new()])).collect();
    Walk::new(Errors { filter, start: step + 1 - window, end: step }, budget).total(0, roots)
}

/// A node is the true belief and, once the window has begun, the filter's.
struct Errors<'a> {
    filter: &'a Filter<'a>,
    start: usize,
    end: usize,
}

impl Tree<2> for Errors<'_> {
    type Node = [Belief; 2];

    fn actions(&self, level: usize, [belief, windowed]: &Self::Node) -> Vec<Step<Self::Node, 2>> {
        let (filter, actions) = (self.filter, self.filter.model.shape.actions.len());
        if level == self.end {
            return vec![Step { payoff: self.distances(belief, windowed), children: Vec::new() }];
        }
        let step = |a: usize| {
            let follow = |o: usize| match (level + 1).cmp(&self.start) {
                std::cmp::Ordering::Less => Vec::new(),
                std::cmp::Ordering::Equal => filter.restart(level + 1, a, o),
                std::cmp::Ordering::Greater => sparse::primitive(filter.updates[level].apply([a, o], windowed)),
            };
            let children =
                filter.outcomes(level, a, belief).into_iter().map(|(o, (chance, next))| (chance, [next, follow(o)]));
            Step { payoff: [Q::zero(), Q::zero()], children: children.collect() }
        };
        (0..actions).map(step).collect()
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
        let predicted = self.filter.updates.get(self.end).map_or_else(Q::zero, |update| {
            let by_action =
                sparse::accumulate(update.images(&gap).map(|([a, _], image)| (a, sparse::total(&image).abs())));
            ratio(
                by_action.into_iter().map(|(_, distance)| distance).max().unwrap_or_default(),
                &unit * &update.denominator,
            )
        });
        [ratio(gap.iter().map(|(_, x)| x.abs()).sum(), unit), predicted]
    }
}
