//! Which explicit theorem speaks of a request, and whether its hypotheses hold.

use super::Request;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::bounds::{Facts, Promise, Query};
use crate::exact::Q;
use crate::jobs::input::{self, NamedModel};
use crate::learn::Algorithm;
use crate::learn::proved::Constants;
use crate::model::Model;
use crate::solve::analysis::{Analysis, Settings};
use itertools::Itertools;
use num_traits::ToPrimitive;

/// A theorem that applies to a model and its class.
pub struct Theorem {
    /// Its bound on the regret.
    pub promise: Promise,
    /// The id of its sample size, which is where that bound falls to ε a round.
    pub sample_id: &'static str,
    pub constants: Constants,
    pub delta: Q,
    pub class: Vec<Model>,
    /// The model's place in the class.
    pub truth: usize,
}

impl Theorem {
    pub fn for_request(request: &Request, budget: Budget) -> Result<Self> {
        let (algorithm, model) = (request.algorithm, &request.model.model);
        let (id, sample_id, foreign) = match algorithm {
            Algorithm::Porl2 => ("porl2.theorem-19.explicit", "porl2.theorem-5.explicit", request.m.map(|_| "m")),
            Algorithm::Crane => {
                ("crane.theorem-2.explicit", "crane.theorem-1.explicit", request.window.map(|_| "window"))
            }
            other => return Err(Error::new(format!("{} has no explicit theorem; porl2 and crane do", other.name()))),
        };
        if let Some(name) = foreign {
            return Err(Error::new(format!("{} has no setting `{name}`", algorithm.name())));
        }
        let refuse = |why: &str| Error::new(format!("{id} does not apply: {why}"));
        if request.class.is_empty() {
            return Err(refuse("it needs a finite class that holds the model; give each member with --class"));
        }
        if let Some(window) = request.window.filter(|window| *window > model.horizon()) {
            return Err(refuse(&format!("a window of {window} is longer than the horizon, {}", model.horizon())));
        }
        let class = input::class(&request.class, Some(model))?;
        if let Some(why) = [&request.model].into_iter().chain(&request.class).find_map(|given| fault(given, algorithm))
        {
            return Err(refuse(&why));
        }
        let truth = class.iter().position(|member| member.has_same_dynamics(model));
        let truth = truth.ok_or_else(|| refuse("the model is not among the class files"))?;

        let class_names = request.class.iter().map(|member| member.name.clone()).collect();
        let settings =
            Settings { class: class.clone(), class_names, searches: Some(budget.share(2)), ..Settings::default() };
        let (analysis, query) = (Analysis::with(model.clone(), budget, settings), query(request)?);
        let promise = Promise::new(&Facts::new(Some(&analysis), &query, &budget), id).map_err(Error::new)?;
        let size = |name| promise.input(name).to_usize().expect("sizes are limited");
        let constants = match algorithm {
            Algorithm::Crane => Constants::Crane { m: size("m") },
            _ => Constants::Porl2 {
                window: size("L"),
                rank: size("d"),
                total_reward: promise.input("R") * &promise.scale,
            },
        };
        Ok(Self { promise, sample_id, constants, delta: query.delta(), class, truth })
    }
}

/// What keeps a model from the form that the theorem is stated for. `bounds` reduces such a model to that form, but
/// the algorithm here runs on the model as it is given.
fn fault(NamedModel { name, model, .. }: &NamedModel, algorithm: Algorithm) -> Option<String> {
    let why = match model.pomdp() {
        None if algorithm == Algorithm::Porl2 => "is a PSR, and it needs latent states",
        Some(pomdp) if pomdp.reward.is_latent() => {
            "has latent rewards, and it needs a known reward of the observation and action"
        }
        Some(pomdp) if pomdp.silent_start => "has a silent first step, and it needs an observation at every step",
        Some(pomdp) if !pomdp.emits_as_in_papers() => {
            "has observations that depend on the action, and it needs them to depend on the state alone"
        }
        _ => return None,
    };
    Some(format!("{name} {why}"))
}

fn query(request: &Request) -> Result<Query> {
    let given = [
        Some(format!("epsilon={}", request.epsilon)),
        request.delta.as_ref().map(|delta| format!("delta={delta}")),
        request.window.map(|window| format!("L={window}")),
        request.m.map(|m| format!("m={m}")),
    ];
    Query::parse(&given.into_iter().flatten().collect_vec())
}
