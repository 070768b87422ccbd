//! The filter that starts from a prior and reads one window.

use super::design;
use crate::base::budget::{Budget, Decided};
use crate::base::error::unknown;
use crate::exact::sparse::{self, Matrix, Sparse};
use crate::exact::{Q, Z, ratio};
use crate::model::{Operators, Pomdp, shared};
use itertools::Itertools;
use num_traits::One;
use std::sync::{Arc, OnceLock};

/// What a window filter believes about the state before it reads the window's first observation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Prior {
    /// Uniform on all states
    #[default]
    Uniform,
    /// Uniform on the states that some policy reaches at that step
    Reachable,
    /// The mean of a barycentric spanner of the transition rows into that step
    Spanner,
}

impl Prior {
    const ALL: [Self; 3] = [Self::Uniform, Self::Reachable, Self::Spanner];

    pub(crate) fn named(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|prior| prior.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| unknown("prior", name, Self::ALL.map(Self::name)))
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Uniform => "uniform",
            Self::Reachable => "reachable",
            Self::Spanner => "spanner",
        }
    }
}

/// Beliefs are primitive integer vectors, to be divided by their sum.
pub type Belief = Sparse<Z>;

/// Each prior covers every state that the one before leads to, so no filter divides by zero.
pub struct Filter<'a> {
    pub model: &'a Pomdp,
    pub updates: &'a [Arc<Operators>],
    /// For each step but the first.
    priors: Vec<Arc<Sparse<Q>>>,
    /// For each update: by state, the mass of each of its matrices. They are made when first read.
    predictions: Vec<Arc<OnceLock<Matrix<Z>>>>,
}

impl<'a> Filter<'a> {
    pub fn new(model: &'a Pomdp, updates: &'a [Arc<Operators>], prior: Prior, budget: &Budget) -> Decided<Self> {
        let uniform = |states: &[usize]| Arc::new(states.iter().map(|s| (*s, Q::one())).collect_vec());
        let priors = match prior {
            Prior::Uniform => vec![uniform(&(0..model.states.len()).collect_vec()); updates.len()],
            Prior::Reachable => {
                let mut reached = model.initial.iter().map(|(s, _)| *s).collect_vec();
                let next = |t| {
                    let rows =
                        itertools::iproduct!(model.transitions(t).iter(), &reached).map(|(table, s)| &table.rows[*s]);
                    reached = rows.flat_map(|row| row.iter().map(|(s, _)| *s)).unique().sorted().collect();
                    budget.check().map(|()| uniform(&reached))
                };
                (0..updates.len()).map(next).collect::<Decided<_>>()?
            }
            Prior::Spanner => shared(
                0..updates.len(),
                |t| Arc::as_ptr(model.transitions(t)),
                |t| {
                    let rows = design::spanner(model, t, budget)?;
                    Ok(sparse::accumulate(rows.into_iter().flat_map(|row| design::row(model, t, row).clone())))
                },
            )?,
        };
        let predictions = shared(0..updates.len(), |t| Arc::as_ptr(&updates[t]), |_| Decided::Ok(OnceLock::new()))?;
        Ok(Self { model, updates, priors, predictions })
    }

    /// The update after a step but the last and, over its denominator, the chance in each state of each of its labels.
    pub fn predictions(&self, step: usize) -> Option<(&Matrix<Z>, &'a Operators)> {
        let update = self.updates.get(step)?;
        let chances = self.predictions[step].get_or_init(|| {
            let masses = |map: &Matrix<Z>| map.rows.iter().map(|(s, row)| (*s, sparse::total(row))).collect();
            Matrix::from_rows(update.maps.iter().map(|(_, map)| masses(map)), update.dimensions[0]).transposed()
        });
        Some((chances, update))
    }

    /// The prior for the state at a step but the first, which need not sum to 1.
    pub fn prior(&self, step: usize) -> &Sparse<Q> {
        &self.priors[step - 1]
    }

    /// The first observations, each with its probability and the belief after it.
    pub fn roots(&self) -> Vec<(usize, Q, Belief)> {
        let root = |(o, joint): (usize, Sparse<Q>)| {
            (o, joint.iter().map(|(_, p)| p).sum(), sparse::primitive(sparse::clear_denominators(&joint).0))
        };
        self.model.first_observations().into_iter().map(root).collect()
    }

    /// The belief after the first observation of a window that starts at `step`, after `action`.
    pub fn restart(&self, step: usize, action: usize, observation: usize) -> Belief {
        let emission = self.model.emission_after(step, action).expect("only the first step is silent");
        let product = |p: &Q, e: &Q| Q::new_raw(p.numer() * e.numer(), p.denom() * e.denom());
        let joint = self.priors[step - 1]
            .iter()
            .filter_map(|(s, p)| Some((*s, product(p, sparse::entry(&emission.rows[*s], observation)?))));
        sparse::primitive(sparse::clear_denominators(&joint.collect_vec()).0)
    }

    /// The observations that may follow an action, each with its probability and the next belief.
    pub fn outcomes(&self, step: usize, action: usize, belief: &Belief) -> Sparse<(Q, Belief)> {
        let (update, mass) = (&self.updates[step], sparse::total(belief));
        let own = update.maps[update.maps.partition_point(|([a, _], _)| *a < action)..]
            .iter()
            .take_while(|([a, _], _)| *a == action);
        let images = own.map(|([_, o], map)| (*o, map.apply(belief))).filter(|(_, image)| !image.is_empty());
        images
            .map(|(o, image)| {
                (o, (ratio(sparse::total(&image), &mass * &update.denominator), sparse::primitive(image)))
            })
            .collect()
    }
}
