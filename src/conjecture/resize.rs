//! Instances of other sizes. Both models change in the same way, and the policy follows.

use super::Instance;
use super::rows::point;
use crate::model::families::Sizes;
use crate::model::families::random::mixture;
use crate::model::policy::Form;
use crate::model::{Model, Names, Policy, Pomdp, Reward, SILENT, Steps, Table, Trace, shrink};
use itertools::Itertools;

/// Larger models only lose steps: each of their other neighbours would be a copy of all tables.
const MOST_ROWS: usize = 3_000;

pub fn sizes(model: &Pomdp) -> Sizes {
    let (actions, observations) = (model.shape.actions.len(), model.shape.observations.len());
    Sizes { horizon: model.horizon(), states: model.states.len(), actions, observations }
}

fn is_plain(model: &Pomdp) -> bool {
    model.emits_as_in_papers() && !model.reward.is_latent()
}

/// The policy for a model that may have lost or gained steps, actions or observations.
pub fn fitted(policy: &Policy, model: &Model) -> Policy {
    let (actions, observations) = (model.actions(), model.observations());
    let mut form = policy.0.clone();
    match &mut form {
        Form::Table { steps, .. } => {
            let is_known =
                |(i, item): (usize, &usize)| *item == SILENT || *item < if i % 2 == 0 { observations } else { actions };
            let fits = |key: &Trace, action: &mut usize| *action < actions && key.0.iter().enumerate().all(is_known);
            steps.resize_with(model.horizon(), Default::default);
            steps.iter_mut().for_each(|table| table.retain(fits));
        }
        Form::Graph { start, steps } => {
            steps.truncate(model.horizon());
            start.retain(|o, _| *o == SILENT || *o < observations);
            for (t, nodes) in steps.iter_mut().enumerate() {
                for node in nodes {
                    node.action = node.action.min(actions - 1);
                    node.next.retain(|o, _| *o < observations && t + 1 < model.horizon());
                }
            }
        }
    }
    Policy(form)
}

impl Instance {
    /// The instances made by the same changes to each model.
    fn changed(&self, change: impl Fn(&Pomdp) -> Vec<Pomdp>) -> Vec<Self> {
        let [firsts, seconds] = [0, 1].map(|place| self.tables(place).map_or_else(Vec::new, &change));
        if self.other.is_some() && firsts.len() != seconds.len() {
            return Vec::new();
        }
        let mut seconds = seconds.into_iter().map(Model::from);
        let instance = |model: Model| Self {
            policy: self.policy.as_ref().map(|policy| fitted(policy, &model)),
            other: seconds.next(),
            model,
        };
        let is_matched =
            |instance: &Self| instance.other.iter().all(|other| instance.model.same_interface(other).is_ok());
        firsts.into_iter().map(Model::from).map(instance).filter(is_matched).collect()
    }

    /// With a shorter horizon, or one state, action, observation or step fewer.
    pub(super) fn smaller(&self) -> Vec<Self> {
        let cut = |model: &Pomdp| {
            let shorter = |horizon| {
                let mut model = model.clone();
                model.set_horizon(horizon).is_ok().then_some(model)
            };
            (1..model.horizon()).filter_map(shorter).collect()
        };
        let within = |model: &Pomdp| {
            let Sizes { horizon, states, actions, observations } = sizes(model);
            if !model.reward.rules.is_empty() || horizon * (states * (actions + 1) + observations) > MOST_ROWS {
                return Vec::new();
            }
            let steps = (0..horizon - 1).filter(|_| is_plain(model)).map(|t| without_step(model, t));
            shrink::smaller(model).into_iter().chain(steps).collect()
        };
        [self.changed(cut), self.changed(within)].concat()
    }

    /// Grown to these sizes. The last step, state and action are repeated.
    pub(super) fn grown(&self, to: Sizes) -> Option<Self> {
        self.changed(|model| Vec::from_iter(is_plain(model).then(|| grown(model, to)))).pop()
    }
}

fn without<T: PartialEq>(steps: &Steps<T>, count: usize, gone: usize) -> Steps<T> {
    Steps::Each((0..count).filter(|t| *t != gone).filter_map(|t| steps.get(t).cloned()).collect())
}

/// Without the first step, the model starts where its first action led.
fn without_step(model: &Pomdp, step: usize) -> Pomdp {
    let (mut shorter, horizon) = (model.clone(), model.horizon());
    if step == 0 {
        shorter.initial =
            mixture(&model.initial, &model.transitions(0)[0].rows.iter().map(|row| row.to_vec()).collect_vec());
    }
    shorter.shape.horizon -= 1;
    shorter.emission = without(&model.emission, horizon, step);
    shorter.transition = without(&model.transition, horizon - 1, step);
    shorter.reward = Reward {
        observed: model.reward.observed.as_ref().map(|steps| without(steps, horizon, step)),
        ..Reward::default()
    };
    shorter
}

fn grown(model: &Pomdp, to: Sizes) -> Pomdp {
    let from = sizes(model);
    let table = |old: Option<&Table>, width: usize| {
        let row =
            |s: usize| old.and_then(|table| table.rows.get(s)).map_or_else(|| point(s % width), |row| row.to_vec());
        Table::new((0..to.states).map(row), width)
    };
    let emission = |t: usize| vec![table(model.emission_after(t.min(from.horizon - 1), 0), to.observations)];
    let transition = |t: usize| {
        let tables = from.horizon.checked_sub(2).map(|last| model.transitions(t.min(last)));
        (0..to.actions).map(|a| table(tables.map(|tables| &tables[a.min(from.actions - 1)]), to.states)).collect()
    };
    let reward = |t: usize| {
        let old = model.reward.by_observation(t.min(from.horizon - 1));
        Table::new(
            (0..to.observations)
                .map(|o| old.and_then(|table| table.rows.get(o)).map_or_else(Vec::new, |row| row.to_vec())),
            to.actions,
        )
    };
    let (emission, transition) =
        (Steps::each((0..to.horizon).map(emission)), Steps::each((0..to.horizon - 1).map(transition)));
    let model = Pomdp::new(to.shape(), Names::numbered(to.states), model.initial.clone(), emission, transition);
    Pomdp { reward: Reward { observed: Some(Steps::each((0..to.horizon).map(reward))), ..Reward::default() }, ..model }
}
