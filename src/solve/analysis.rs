//! A model with the choices made for it, and the typed front of the table of quantities.

use crate::base::budget::{Budget, Decided};
use crate::base::error::Result;
use crate::exact::{Interval, Q};
use crate::model::{Model, Policy};
use crate::solve::belief::Prior;
use crate::solve::quantities::Figures;
use crate::solve::solutions::Solutions;
use crate::solve::structure::core_tests::Tests;
use std::num::NonZeroUsize;

const GAMMA_IS_DECIDED: &str = "a search for γ that is cut short gives an interval";

/// The choices that some quantities depend on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    /// By default, the least futures that are core.
    pub tests: Option<Tests>,
    /// By default 1.
    pub window: Option<NonZeroUsize>,
    pub prior: Prior,
    /// Constants to test the assumptions against, in place of the best that are found.
    pub claimed: Claimed,
    /// The learner's model class, if it is given member by member.
    pub class: Vec<Model>,
    /// What messages call its members, if they have names.
    pub class_names: Vec<String>,
    /// An earlier end for the searches that others wait for.
    pub searches: Option<Budget>,
    /// An earlier end for the walks over all histories, which on a large model have no hope.
    pub walks: Option<Budget>,
    /// A model with few histories is valued by listing them, which spares the planner's start-up.
    pub lists_histories: bool,
    /// The value is over an infinite horizon. Nothing else may then be asked.
    pub is_infinite: bool,
    /// A width at which the search for a discounted value may end.
    pub precision: Option<Q>,
    /// The evidence for that value must fit in a file.
    pub will_certify: bool,
    /// The second model and the policy of a conjecture.
    pub other: Option<Model>,
    pub policy: Option<Policy>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Claimed {
    pub alpha: Option<Q>,
    pub gamma: Option<Q>,
    pub rank: Option<usize>,
}

/// The exact quantities of one model.
///
/// Each is computed when first asked for and then kept; several threads may ask at once. All share
/// one [`Budget`]. When it ends, a number comes back as a proved [`Interval`] and anything else as
/// [`Undecided`](crate::Undecided). `None` means that the quantity does not exist, as γ does not for a PSR.
pub struct Analysis {
    model: Model,
    pub(crate) budget: Budget,
    pub(crate) settings: Settings,
    pub(super) figures: Figures,
    pub(super) solutions: Solutions,
}

impl Analysis {
    /// An analysis that has computed nothing yet.
    pub fn new(model: Model, budget: Budget) -> Self {
        Self::with(model, budget, Settings::default())
    }

    pub(crate) fn with(model: Model, budget: Budget, settings: Settings) -> Self {
        Self { model, budget, settings, figures: Figures::default(), solutions: Solutions::default() }
    }

    /// Uses the `m`-step futures as tests, in place of the least that are core.
    #[must_use]
    pub fn with_futures(self, m: NonZeroUsize) -> Self {
        Self::with(self.model, self.budget, Settings { tests: Some(Tests::Futures(m.get())), ..self.settings })
    }

    /// Uses this window for policies and approximate beliefs, and this prior, in place of 1 and the uniform prior.
    #[must_use]
    pub fn with_window(self, window: NonZeroUsize, prior: Prior) -> Self {
        Self::with(self.model, self.budget, Settings { window: Some(window), prior, ..self.settings })
    }

    /// The model under analysis.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The best expected discounted reward, or the least expected cost.
    pub fn value(&self) -> Decided<Interval> {
        self.read("value")
    }

    /// A policy that attains the value or, if that is an interval, at least its worse end.
    pub fn optimal_policy(&self) -> Decided<Policy> {
        Ok(self.optimum()?.policy())
    }

    /// The value of the best policy that reads only the window. A randomised one does no better than this.
    pub fn memory_value(&self) -> Decided<Interval> {
        self.read("memory_value")
    }

    /// A deterministic policy with at most that window, which attains that value or at least its worse end.
    pub fn memory_policy(&self) -> Decided<Policy> {
        Ok(self.memory_optimum()?.policy())
    }

    /// The optimum of an agent that sees the state as well as the observation.
    pub fn mdp_value(&self) -> Decided<Option<Interval>> {
        self.read("mdp_value")
    }

    /// The value of a policy.
    ///
    /// # Errors
    /// The outer one, for a policy of another shape than the model.
    pub fn value_of(&self, policy: &Policy) -> Result<Decided<Interval>> {
        policy.require_fit(self.model.shape())?;
        self.policy_value(policy).map(Ok)
    }

    /// The rank of the stacked transition matrix, for h = 1..H-1.
    pub fn transition_rank(&self) -> Decided<Option<Vec<usize>>> {
        self.read("transition_rank")
    }

    /// The rank of the system-dynamics matrix after h = 0..H-1 observations and actions.
    pub fn psr_rank(&self) -> Decided<Vec<usize>> {
        self.read("psr_rank")
    }

    /// The dimension of the span of the vectors P(test | state), for tests that begin with an action.
    pub fn classical_rank(&self) -> Decided<Option<usize>> {
        self.read("classical_rank")
    }

    /// The number of observations in the futures used as tests; `None` for tests given one by one.
    pub fn m(&self) -> Decided<Option<usize>> {
        self.read("m")
    }

    /// The best α for those tests; `None` if at some step they are not core tests.
    pub fn alpha(&self) -> Decided<Option<Interval>> {
        self.read("alpha")
    }

    /// The best α for h = 0..H-1.
    pub fn alpha_per_step(&self) -> Decided<Vec<Option<Interval>>> {
        self.read("alpha_per_step")
    }

    /// The best γ: the least over the steps that show an observation, and over the actions.
    /// It is never undecided, since it lies between 0 and 1.
    pub fn gamma(&self) -> Option<Interval> {
        self.read("gamma").expect(GAMMA_IS_DECIDED)
    }

    /// The best γ for h = 1..H; `None` at a silent step.
    pub fn gamma_per_step(&self) -> Option<Vec<Option<Interval>>> {
        self.read("gamma_per_step").expect(GAMMA_IS_DECIDED)
    }

    /// The least window that fixes the state at every step; `None` also if no window does.
    pub fn decodable_length(&self) -> Decided<Option<usize>> {
        self.read("decodable_length")
    }

    /// The least window that fixes the law of the next state at every step.
    pub fn predictive_length(&self) -> Decided<Option<usize>> {
        self.read("predictive_length")
    }

    /// The worst policy's expected 1-norm between the belief and the window filter's, for h = 1..H.
    pub fn belief_error(&self) -> Decided<Option<Vec<Interval>>> {
        self.read("belief_error")
    }

    /// Likewise between their laws of the next observation, for h = 1..H-1.
    pub fn prediction_error(&self) -> Decided<Option<Vec<Interval>>> {
        self.read("prediction_error")
    }
}
