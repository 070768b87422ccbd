//! PORL² as `porl2.theorem-19.explicit` has it. Floats compute the bonus and the planner's sums.
//!
//! Rewards and the bonus are in units of R here.

use super::features::{Factor, Features};
use super::histories::Histories;
use super::likelihoods::{Chances, Likelihoods};
use super::world::{Move, Sampler};
use super::{Learner, Method, Setup};
use crate::base::budget::{Budget, Decided};
use crate::base::error::Result;
use crate::exact::sparse::Sparse;
use crate::exact::{Interval, Q, count, sum};
use crate::learn::learner::{decode, encode};
use crate::learn::world::float;
use crate::model::{Model, ObservableForm, Pomdp};
use itertools::Itertools;
use num_traits::Zero;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// The largest bonus.
const CAP: f64 = 2.0;

/// A window and an action in a member's window MDP.
struct Choice {
    /// `window * actions + action`.
    pair: usize,
    /// Its place among the features of the step.
    feature: usize,
    /// The law of the next window.
    next: Vec<(usize, f64)>,
}

/// One step of a member's window MDP.
struct Stage {
    /// Every action of each window that the member allows.
    choices: Vec<Choice>,
    /// No transition follows the last step, which has no features and no bonus.
    features: Option<Features>,
}

pub struct Porl2 {
    /// By member and step.
    stages: Vec<Vec<Stage>>,
    /// By window and action, less the least of the step.
    rewards: Vec<f64>,
    /// For each step, the episode that goes to D and the one that goes to D′.
    episodes: Vec<[Vec<Move>; 2]>,
    lambda: f64,
    /// √2 a, or 0 without optimism.
    alpha: f64,
}

/// For each step h: follow the policy, with the last L, or the last 2L, actions up to a_h uniform. An episode is
/// recorded up to the observation after a_h, if there is one.
pub fn exploration(horizon: usize, window: usize) -> Vec<[Vec<Move>; 2]> {
    let moves = |h: usize, uniform: usize| {
        (1..=h.min(horizon - 1)).map(|step| if step + uniform > h { Move::Uniform } else { Move::Follow }).collect()
    };
    (1..=horizon).map(|h| [moves(h, window), moves(h, 2 * window)]).collect()
}

impl Porl2 {
    pub fn new(
        histories: &Histories,
        class: &[Model],
        rank: usize,
        total_reward: &Q,
        setup: &Setup,
        budget: &Budget,
    ) -> Decided<Self> {
        let log = |times: usize| {
            Interval::from(count(times) * count(class.len()) / &setup.delta).ln().approx().expect("it is short")
        };
        let (iota, lambda) = (log(2), 2.0 * log(4 * rank * histories.horizon));
        let sequences = float(&count(histories.actions).pow(histories.window_length as i32));
        let a = (48.0 * sequences * iota + lambda * rank as f64).sqrt();
        let stages = |(member, model): (usize, &Model)| {
            let pomdp = model.pomdp().expect("the hypotheses ask for latent states");
            let view = Member { histories, member, pomdp, form: model.observable_form(budget)? };
            view.stages(lambda, budget)
        };
        Ok(Self {
            stages: class.iter().enumerate().map(stages).try_collect()?,
            rewards: rewards(histories, total_reward),
            episodes: exploration(histories.horizon, histories.window_length),
            lambda,
            alpha: if setup.is_optimistic { 2f64.sqrt() * a } else { 0.0 },
        })
    }
}

fn rewards(histories: &Histories, total_reward: &Q) -> Vec<f64> {
    let mut rewards = Vec::new();
    for (_, windows) in &(0..histories.windows.len()).chunk_by(|window| histories.windows[*window].0) {
        let pairs = windows.flat_map(|window| (0..histories.actions).map(move |action| (window, action)));
        let gains = pairs.map(|(window, action)| histories.gain(window, action)).collect_vec();
        let least = *gains.iter().min().expect("a step has a window");
        rewards.extend(
            gains.iter().map(|&gain| if gain == least { 0.0 } else { float(&((gain - least) / total_reward)) }),
        );
    }
    rewards
}

/// One member of the class, while its window MDP is made.
struct Member<'a> {
    histories: &'a Histories,
    member: usize,
    pomdp: &'a Pomdp,
    form: ObservableForm,
}

impl Member<'_> {
    fn stages(&self, lambda: f64, budget: &Budget) -> Decided<Vec<Stage>> {
        let nodes = &self.histories.nodes;
        // By Assumption 2, any history that the member allows predicts the next state as its window does.
        let possible = (0..nodes.len()).filter(|node| !self.histories.chance(*node, self.member).is_zero());
        let steps = possible.unique_by(|node| nodes[*node].window).chunk_by(|node| nodes[*node].step);
        steps.into_iter().map(|(step, examples)| self.stage(step, examples, lambda, budget)).collect()
    }

    /// `examples` are a history for each window.
    fn stage(
        &self,
        step: usize,
        examples: impl Iterator<Item = usize>,
        lambda: f64,
        budget: &Budget,
    ) -> Decided<Stage> {
        let histories = self.histories;
        let factor = (step + 1 < histories.horizon).then(|| Factor::new(self.pomdp, step, budget)).transpose()?;
        let (mut choices, mut vectors, mut numbers) = (Vec::new(), Vec::new(), FxHashMap::default());
        for node in examples {
            budget.check()?;
            let belief = factor.as_ref().map(|factor| (factor, self.belief(node)));
            for action in 0..histories.actions {
                let feature = belief.as_ref().map_or(0, |(factor, belief)| {
                    *numbers.entry(factor.mean(belief, action)).or_insert_with_key(|vector| {
                        vectors.push(vector.clone());
                        vectors.len() - 1
                    })
                });
                let pair = histories.nodes[node].window * histories.actions + action;
                choices.push(Choice { pair, feature, next: self.next_windows(node, action) });
            }
        }
        let features = factor.map(|factor| Features::new(&factor, &vectors, lambda, budget)).transpose()?;
        Ok(Stage { choices, features })
    }

    fn belief(&self, node: usize) -> Sparse<Q> {
        let (step, observation) = (self.histories.nodes[node].step, self.histories.nodes[node].observation);
        let emission = self.pomdp.emission_after(step, 0).expect("every step shows an observation");
        let before = self.form.state(&self.histories.past(node));
        let joint = before.into_iter().map(|(state, weight)| (state, emission.get(state, observation) * weight));
        let joint = joint.collect_vec();
        let total = sum(joint.iter().map(|(_, weight)| weight));
        joint.into_iter().map(|(state, weight)| (state, weight / &total)).collect()
    }

    fn next_windows(&self, node: usize, action: usize) -> Vec<(usize, f64)> {
        let chance = |node| self.histories.chance(node, self.member);
        let children = self.histories.children(node, action).filter(|child| !chance(*child).is_zero());
        children.map(|child| (self.histories.nodes[child].window, float(&(chance(child) / chance(node))))).collect()
    }
}

impl Method for Porl2 {
    fn start<'a>(&'a self, histories: &'a Histories, chances: &'a Chances) -> Box<dyn Learner + 'a> {
        let windows = histories.windows.len();
        let state = State {
            likelihoods: Likelihoods::new(histories.members),
            visits: vec![0; windows * histories.actions],
            policy: vec![0; windows],
            fitted: 0,
        };
        let room = Room { values: vec![0.0; windows], ..Room::default() };
        Box::new(Run { method: self, histories, chances, state, room })
    }

    fn round_length(&self) -> usize {
        2 * self.episodes.len()
    }

    fn parameters(&self) -> Vec<(&'static str, f64)> {
        vec![("lambda", self.lambda), ("bonus", self.alpha)]
    }
}

#[derive(Serialize, Deserialize)]
struct State {
    likelihoods: Likelihoods,
    /// By window and action: how often it is in D.
    visits: Vec<u64>,
    /// By window. The first policy takes action 0, and so does each where its member rules the window out.
    policy: Vec<usize>,
    /// The member that it was planned in.
    fitted: usize,
}

/// What the planner writes over in each round.
#[derive(Default)]
struct Room {
    /// By window.
    values: Vec<f64>,
    /// These two are by feature of one step.
    visits: Vec<u64>,
    bonuses: Vec<f64>,
    matrix: Vec<f64>,
}

struct Run<'a> {
    method: &'a Porl2,
    histories: &'a Histories,
    chances: &'a Chances,
    state: State,
    room: Room,
}

impl Run<'_> {
    fn collect(&mut self, sampler: &mut Sampler) {
        let (Histories { nodes, actions, horizon, .. }, state) = (self.histories, &mut self.state);
        for (step, [near, far]) in self.method.episodes.iter().enumerate() {
            let end = sampler.play(near, &state.policy);
            if let Some((node, action)) = nodes[end].parent.filter(|_| step + 1 < *horizon) {
                state.visits[nodes[node].window * actions + action] += 1;
            }
            state.likelihoods.add(self.chances, end);
            state.likelihoods.add(self.chances, sampler.play(far, &state.policy));
        }
    }

    /// The likeliest member allows every window of the data, so each visit is to one of its choices.
    fn set_bonuses(&mut self, stage: &Stage) -> Result<()> {
        let (Room { visits, bonuses, matrix, .. }, alpha) = (&mut self.room, self.method.alpha);
        bonuses.clear();
        bonuses.resize(stage.features.as_ref().map_or(1, Features::count), 0.0);
        let Some(features) = stage.features.as_ref().filter(|_| alpha > 0.0) else { return Ok(()) };
        visits.clear();
        visits.resize(bonuses.len(), 0);
        stage.choices.iter().for_each(|choice| visits[choice.feature] += self.state.visits[choice.pair]);
        features.squared_norms(visits, matrix, bonuses)?;
        bonuses.iter_mut().for_each(|entry| *entry = CAP.min(alpha * entry.sqrt()));
        Ok(())
    }

    /// Backward induction on windows, over all next observations. Says whether the policy has changed.
    fn plan(&mut self) -> Result<bool> {
        let (method, actions, mut has_changed) = (self.method, self.histories.actions, false);
        for stage in method.stages[self.state.fitted].iter().rev() {
            self.set_bonuses(stage)?;
            let Room { values, bonuses, .. } = &mut self.room;
            for choices in stage.choices.chunks_exact(actions) {
                let (mut best, mut most) = (0, f64::NEG_INFINITY);
                for (action, Choice { pair, feature, next }) in choices.iter().enumerate() {
                    let ahead: f64 = next.iter().map(|(window, chance)| chance * values[*window]).sum();
                    let value = method.rewards[*pair] + bonuses[*feature] + ahead;
                    if value > most {
                        (best, most) = (action, value);
                    }
                }
                let window = choices[0].pair / actions;
                has_changed |= self.state.policy[window] != best;
                (self.state.policy[window], values[window]) = (best, most);
            }
        }
        Ok(has_changed)
    }
}

impl Learner for Run<'_> {
    fn round(&mut self, sampler: &mut Sampler) -> Result<bool> {
        self.collect(sampler);
        let fitted = self.state.likelihoods.likeliest();
        let is_other = fitted != std::mem::replace(&mut self.state.fitted, fitted);
        if is_other {
            self.state.policy.fill(0);
        }
        Ok(self.plan()? || is_other)
    }

    fn policy(&self) -> &[usize] {
        &self.state.policy
    }

    fn save(&self) -> Vec<u8> {
        encode(&self.state)
    }

    fn restore(&mut self, saved: &[u8]) -> Result<()> {
        self.state = decode(saved)?;
        Ok(())
    }
}
