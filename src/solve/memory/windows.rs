//! The windows that a partial policy reaches at one step, and what each action would lead to.

use super::work::bytes;
use crate::exact::{Z, make_primitive};
use crate::model::Trace;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The sum of the vectors of some histories that end in the same observation.
#[derive(Clone)]
pub struct Belief {
    pub observation: usize,
    pub context: usize,
    pub vector: Vec<Z>,
    /// At least what any policy earns from it.
    pub bound: Z,
}

/// Windows that differ only in what is about to be forgotten, and whose beliefs are proportional.
/// Whatever the rest of the policy, one action is best for all of them.
pub struct Class {
    pub windows: Vec<Trace>,
    pub belief: Belief,
}

/// The next windows that differ only in their last observation, in order of that observation.
pub struct Stem {
    pub beliefs: Vec<Rc<Belief>>,
    pub bound: Z,
}

/// What an action does for a class.
pub struct Move {
    pub action: usize,
    pub reward: Z,
    pub stem: Rc<Stem>,
    /// The reward, and the bound of the stem.
    pub bound: Z,
}

/// A class with its moves, the most promising first.
pub struct Decision<'a> {
    pub class: &'a Class,
    pub moves: Vec<Move>,
}

/// Classes that differ only in what is about to be forgotten. Those that take the same action merge.
pub struct Group<'a> {
    pub decisions: Vec<Decision<'a>>,
    /// At least what they earn together.
    pub bound: Z,
}

impl Class {
    /// Its last observations, with the actions between them. They must be fewer than the window holds.
    pub fn suffix(&self, observations: usize) -> &[usize] {
        self.windows[0].suffix(observations)
    }

    /// Classes with a common suffix are neighbours, and those of one group come in order of falling bound.
    pub fn all(windows: Vec<(Trace, Rc<Belief>)>, window: usize) -> Vec<Self> {
        let (mut classes, mut places) = (Vec::<Self>::new(), FxHashMap::default());
        for (seen, belief) in windows {
            let mut direction = belief.vector.clone();
            make_primitive(&mut direction);
            let kind = (seen.suffix(window - 1).to_vec(), belief.context, direction);
            let place = *places.entry(kind).or_insert(classes.len());
            match classes.get_mut(place) {
                Some(class) => {
                    class.windows.push(seen);
                    class.belief.vector.iter_mut().zip(&belief.vector).for_each(|(sum, x)| *sum += x);
                    class.belief.bound += &belief.bound;
                }
                None => classes.push(Self { windows: vec![seen], belief: Rc::unwrap_or_clone(belief) }),
            }
        }
        classes.sort_by(|x, y| {
            let [own, other] = [x, y].map(|class| class.suffix(window - 1).iter().rev());
            own.cmp(other).then_with(|| y.belief.bound.cmp(&x.belief.bound))
        });
        classes
    }

    /// The runs of sorted classes that agree in their last observations.
    pub fn runs(classes: &[Self], observations: usize) -> impl Iterator<Item = &[Self]> {
        classes.chunk_by(move |x, y| x.suffix(observations) == y.suffix(observations))
    }

    pub fn bound(classes: &[Self]) -> Z {
        classes.iter().map(|class| &class.belief.bound).sum()
    }
}

impl Stem {
    pub fn new(beliefs: Vec<Rc<Belief>>) -> Rc<Self> {
        Rc::new(Self { bound: beliefs.iter().map(|belief| &belief.bound).sum(), beliefs })
    }

    /// All that the later steps depend on.
    pub fn content(&self) -> impl Iterator<Item = (usize, &[Z])> {
        self.beliefs.iter().map(|belief| (belief.observation, &belief.vector[..]))
    }

    pub fn bytes(&self) -> usize {
        64 + self.beliefs.iter().map(|belief| 64 + bytes(belief.vector.iter().chain([&belief.bound]))).sum::<usize>()
    }
}

impl Decision<'_> {
    pub fn bound(&self) -> &Z {
        &self.moves[0].bound
    }
}

impl<'a> Group<'a> {
    pub fn new(decisions: Vec<Decision<'a>>) -> Self {
        Self { bound: decisions.iter().map(Decision::bound).sum(), decisions }
    }

    /// What its bound has counted as lost by merging.
    pub fn loss(&self) -> Z {
        self.decisions.iter().map(Decision::bound).sum::<Z>() - &self.bound
    }
}
