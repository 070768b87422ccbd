//! What a conjecture is judged on, and its file.

use super::Needs;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::format::json::{self, Node};
use crate::format::{Loaded, ReadOptions};
use crate::lemma::evaluate::price;
use crate::model::policy::Form;
use crate::model::{Kind, Model, Names, Policy, Pomdp, Reward, SILENT, Steps, Table, Trace};
use crate::solve::quantities;
use serde_json::Value;

/// A model and, for a conjecture that speaks of them, a second model and a policy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instance {
    pub(super) model: Model,
    pub(super) other: Option<Model>,
    pub(super) policy: Option<Policy>,
}

impl Instance {
    /// One model.
    pub fn new(model: Model) -> Self {
        Self { model, other: None, policy: None }
    }

    /// Adds the second model.
    ///
    /// # Errors
    /// If an agent could not face it in place of the first.
    pub fn with_other(self, other: Model) -> Result<Self> {
        let cause = "the two models must agree in horizon, actions, observations and whether the start is silent";
        self.model.same_interface(&other).map_err(|_| Error::new(cause))?;
        Ok(Self { other: Some(other), ..self })
    }

    /// Adds the policy.
    ///
    /// # Errors
    /// If it is for another shape of model.
    pub fn with_policy(self, policy: Policy) -> Result<Self> {
        policy.require_fit(self.model.shape())?;
        Ok(Self { policy: Some(policy), ..self })
    }

    /// The model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The second model.
    pub fn other(&self) -> Option<&Model> {
        self.other.as_ref()
    }

    /// The policy.
    pub fn policy(&self) -> Option<&Policy> {
        self.policy.as_ref()
    }

    /// The model's file, with the second model and the policy under the keys `other` and `policy`.
    pub fn to_json(&self) -> String {
        json::pretty(&self.write())
    }

    pub(crate) fn write(&self) -> Value {
        let mut file = json::write_model(&self.model);
        if let Some(other) = &self.other {
            file["other"] = json::write_model(other);
        }
        if let Some(policy) = &self.policy {
            file["policy"] = json::write_policy(policy);
        }
        file
    }

    /// Reads any model file, with the second model and policy that it may hold, and what the
    /// model's reader had to say.
    pub(crate) fn parse(text: &str, options: &ReadOptions) -> Result<(Self, Loaded)> {
        let (mut loaded, text) = (Model::parse(text, options)?, text.trim_start_matches('\u{feff}'));
        let mut instance = Self::new(loaded.model.clone());
        let members = if text.trim_start().starts_with('{') { Node::parse(text)?.members()? } else { Vec::new() };
        for (key, node) in members.into_iter().filter(|(_, node)| !node.is_null()) {
            if key.trim().eq_ignore_ascii_case("other") {
                let other = json::read_model(&node, options)?;
                loaded.warnings.extend(other.warnings.iter().map(|warning| format!("in `other`, {warning}")));
                instance = instance.with_other(other.model).map_err(|cause| node.error(cause))?;
            } else if key.trim().eq_ignore_ascii_case("policy") {
                let (policy, warnings) = json::read_policy(&node, &instance.model, options)?;
                loaded.warnings.extend(warnings.iter().map(|warning| format!("in `policy`, {warning}")));
                instance.policy = Some(policy);
            }
        }
        Ok((instance, loaded))
    }

    /// S, A, O and H.
    pub(crate) fn sizes(&self) -> [Option<usize>; 4] {
        let model = &self.model;
        [model.states(), Some(model.actions()), Some(model.observations()), Some(model.horizon())]
    }

    /// A small one of no special kind.
    pub(super) fn sample(needs: Needs) -> Self {
        let model =
            |seed| Model::family("observable", &["states=2", "observations=2"], seed).expect("there is such a member");
        let policy = Policy::first_action(1, model(0).horizon());
        Self { model: model(0), other: needs.other.then(|| model(1)), policy: needs.policy.then_some(policy) }
    }

    /// The steps of work that are allowed for a function which may ask anything of it.
    pub(super) fn price(&self) -> usize {
        let dear = ["value", "psr_rank", "gamma", "alpha"].into_iter().filter_map(quantities::find);
        dear.map(|quantity| price(quantity, &self.model, None, None)).max().unwrap_or(0)
    }

    /// What is needed and not here.
    pub(crate) fn lacks(&self, needs: Needs) -> Needs {
        Needs { other: needs.other && self.other.is_none(), policy: needs.policy && self.policy.is_none() }
    }

    /// The tables of the model at place 0, or of the second at place 1.
    pub(super) fn tables(&self, place: usize) -> Option<&Pomdp> {
        [Some(&self.model), self.other.as_ref()][place]?.pomdp()
    }

    pub(super) fn tables_mut(&mut self, place: usize) -> Option<&mut Pomdp> {
        match &mut if place == 0 { &mut self.model } else { self.other.as_mut()? }.0 {
            Kind::Pomdp(pomdp) => Some(pomdp),
            Kind::Psr(_) => None,
        }
    }

    /// With whole numbers for sizes, a reward, and every step given by itself.
    pub(super) fn spelled_out(mut self) -> Self {
        for place in 0..2 {
            if let Some(model) = self.tables_mut(place) {
                spell_out(model);
            }
        }
        self
    }
}

/// The policy for a model that may have lost or gained steps, actions or observations.
pub(super) fn fitted(policy: &Policy, model: &Model) -> Policy {
    let (actions, observations) = (model.actions(), model.observations());
    let mut form = policy.0.clone();
    let is_known =
        |(i, item): (usize, &usize)| *item == SILENT || *item < if i % 2 == 0 { observations } else { actions };
    let fits = |key: &Trace, action: usize| action < actions && key.0.iter().enumerate().all(is_known);
    match &mut form {
        Form::Table { steps, .. } => {
            steps.resize_with(model.horizon(), Default::default);
            steps.iter_mut().for_each(|table| table.retain(|key, action| fits(key, *action)));
        }
        Form::Randomised { window, steps } => {
            steps.resize_with(model.horizon(), Default::default);
            steps
                .iter_mut()
                .for_each(|table| table.retain(|key, law| law.iter().all(|(action, _)| fits(key, *action))));
            return Policy::from_laws(*window, std::mem::take(steps));
        }
        Form::Controller(controller) => {
            controller.nodes.iter_mut().for_each(|node| node.action = node.action.min(actions - 1));
            let edges = controller.nodes.iter_mut().map(|node| &mut node.next).chain([&mut controller.start]);
            edges.for_each(|edges| edges.retain(|o, _| *o == SILENT || *o < observations));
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

fn each<T: PartialEq>(steps: &Steps<T>, count: usize) -> Steps<T> {
    Steps::Each((0..count).filter_map(|t| steps.get(t).cloned()).collect())
}

/// A reward on the outcome becomes its expectation given the state, which changes no value.
fn spell_out(model: &mut Pomdp) {
    let (horizon, actions, observations) = (model.horizon(), model.shape.actions.len(), model.shape.observations.len());
    let is_latent = model.reward.is_latent() || model.silent_start;
    let Ok(state) = is_latent.then(|| model.expected_rewards(&Budget::unlimited())).transpose() else { return };
    let nothing = || Steps::every(Table::new(vec![Vec::new(); observations], actions));
    let observed = (!model.silent_start).then(|| each(&model.reward.observed.take().unwrap_or_else(nothing), horizon));
    model.reward = Reward { observed, state: state.map(Steps::Each), rules: Vec::new() };
    model.emission = each(&model.emission, horizon - usize::from(model.silent_start));
    model.transition = each(&model.transition, horizon - 1);
    model.states = Names::numbered(model.states.len());
    (model.shape.actions, model.shape.observations) = (Names::numbered(actions), Names::numbered(observations));
}
