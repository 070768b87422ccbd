//! The confidence set of all tabular POMDPs with a given number of states.

use super::agent::GraphAgent;
use super::points::{POINTS, Plan};
use super::{ConfidenceSet, DELTA, Exploration, optimism};
use crate::base::budget::{Budget, Decided};
use crate::base::error::{Error, Result};
use crate::learn::episodes::{Episodes, Interface};
use crate::learn::halt::Halt;
use crate::learn::latent::fit::{Fit, Sizes};
use crate::learn::learner::{Method, decode, encode};
use crate::learn::random::Key;
use crate::learn::settings::Settings;
use crate::model::policy::{Edges, Node};
use std::sync::Arc;

/// Products that one plan may take.
const MOST_WORK: u64 = 1 << 32;

struct Tabular {
    fit: Fit,
    beta: f32,
    silent_start: bool,
}

pub fn method(interface: &Interface, settings: &Settings) -> Result<Method> {
    let sizes @ Sizes { horizon, actions, symbols, states, .. } = Sizes::of(interface, settings)?;
    let points = POINTS + symbols;
    if [actions, symbols, states + 4, points, points]
        .into_iter()
        .fold(horizon as u64, |all, n| all.saturating_mul(n as u64))
        > MOST_WORK
    {
        return Err(Error::new(format!(
            "with {symbols} observations and `states` at {states}, a plan is past the limit of {MOST_WORK} products"
        )));
    }
    // The truth loses about half a unit of log-likelihood to the fit for each free parameter.
    let parameters = states - 1 + states * ((horizon - 1) * actions * (states - 1) + horizon * (symbols - 1));
    let beta = settings.beta.unwrap_or(parameters as f32 / 2.0 + (2.0 / DELTA).ln());
    let silent_start = interface.silent_start;
    let empty = move || Tabular { fit: Fit::new(sizes), beta, silent_start };
    Ok(Method {
        approximation: Some(
            "The optimistic step is approximate: a local search around a fit by EM, with point-based planning in \
             floating point.",
        ),
        ..Exploration::new(interface, settings, 1)?.method("tabular", ("states", states), beta, empty)
    })
}

impl Tabular {
    /// Before there are data, every policy is the best in some model of the set.
    fn first_actions(&self) -> GraphAgent {
        GraphAgent::new(Edges::new(), vec![vec![Node { action: 0, next: Edges::new() }]; self.fit.sizes.horizon])
    }
}

impl ConfidenceSet for Tabular {
    fn optimistic(&self, budget: &Budget) -> Decided<Arc<GraphAgent>> {
        Ok(Arc::new(match &self.fit.best {
            Some(best) => optimism::search(best, &self.fit.data, self.beta.into(), budget)?.1.agent(self.silent_start),
            None => self.first_actions(),
        }))
    }

    fn add(&mut self, episodes: &[Episodes], _budget: &Budget) -> Decided<()> {
        self.fit.has_room(episodes.iter().map(|seen| seen.count).sum())?;
        episodes.iter().for_each(|seen| self.fit.data.add(seen, self.fit.sizes.horizon));
        Ok(())
    }

    fn update(&mut self, key: Key, budget: &Budget) -> std::result::Result<(), Halt> {
        Ok(self.fit.refit(key, budget).map(drop)?)
    }

    fn greedy(&self, budget: &Budget) -> Decided<Arc<GraphAgent>> {
        Ok(Arc::new(match &self.fit.best {
            Some(best) => Plan::new(&best.model, budget)?.agent(self.silent_start),
            None => self.first_actions(),
        }))
    }

    fn save(&self) -> Vec<u8> {
        encode(&self.fit)
    }

    fn restore(&mut self, saved: &[u8]) -> Result<()> {
        self.fit = decode(saved)?;
        Ok(())
    }
}
