//! The exact regret of a run, round by round.

use super::Experiment;
use crate::exact::{Q, Z, lcm, numerator_over, ratio};
use num_traits::Signed;
use rustc_hash::FxHashMap;

/// Actions in the policies whose gaps are kept. Past it they are all forgotten, so memory does not grow with the run.
const MOST_KEPT: usize = 1 << 20;

/// The sum of the gaps less ε for each round. The mixture so far is ε-optimal unless that is positive.
pub struct Regret<'a> {
    experiment: &'a Experiment,
    /// Every gap, and ε, is an integer over this.
    unit: Z,
    excess: Z,
    /// What a round of each policy adds to the excess.
    terms: Vec<Z>,
    places: FxHashMap<Vec<usize>, usize>,
    /// The place of the last round's policy.
    current: Option<usize>,
}

impl<'a> Regret<'a> {
    /// After some rounds with this regret.
    pub fn new(experiment: &'a Experiment, rounds: u64, regret: &Q) -> Self {
        let unit = lcm(&experiment.world.unit, experiment.epsilon.denom());
        let excess = numerator_over(&(regret - &experiment.epsilon * Z::from(rounds)), &unit);
        Self { experiment, unit, excess, terms: Vec::new(), places: FxHashMap::default(), current: None }
    }

    /// Charges a round to a policy, which is that of the round before unless it `may_differ`.
    pub fn charge(&mut self, policy: &[usize], may_differ: bool) {
        let place = self.current.filter(|_| !may_differ).unwrap_or_else(|| self.place_of(policy));
        self.excess += &self.terms[place];
        self.current = Some(place);
    }

    fn place_of(&mut self, policy: &[usize]) -> usize {
        if let Some(place) = self.places.get(policy) {
            return *place;
        }
        if self.terms.len() * policy.len() > MOST_KEPT {
            self.terms.clear();
            self.places.clear();
        }
        let Experiment { histories, world, epsilon, .. } = self.experiment;
        let shortfall = world.shortfall(histories, |node| policy[histories.nodes[node].window]);
        self.terms.push(shortfall * (&self.unit / &world.unit) - numerator_over(epsilon, &self.unit));
        self.places.insert(policy.to_vec(), self.terms.len() - 1);
        self.terms.len() - 1
    }

    /// Whether the uniform mixture of the policies so far is more than ε from the optimum.
    pub fn falls_short(&self) -> bool {
        self.excess.is_positive()
    }

    /// `rounds` are all that were charged.
    pub fn total(&self, rounds: u64) -> Q {
        ratio(self.excess.clone(), self.unit.clone()) + &self.experiment.epsilon * Z::from(rounds)
    }
}
