//! When an [`Analysis`] turns to the `discounted` solver, and how its result joins that of the exact planner.

use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::certificate::discounted::Horizon;
use crate::certificate::discounted::tables::Stationary;
use crate::exact::{Interval, Q, q};
use crate::model::policy::Form;
use crate::model::{Controller, Model, Policy};
use crate::solve::analysis::{Analysis, Settings};
use crate::solve::discounted::{self, Goal, Solution};
use crate::solve::plan::{self, Optimum, range};
use num_traits::{Signed, ToPrimitive};

/// A shorter horizon is left to the exact planner alone, unless a precision is asked for.
const LEAST_STEPS: usize = 20;
/// If the last step weighs less than this, a search that does not reach its precision leaves the exact one no hope.
const NEGLIGIBLE_WEIGHT: f64 = 0.01;

/// Refuses a model that has no infinite horizon.
pub fn require_infinite(model: &Model) -> Result<()> {
    let refusal = |cause| Error::new(format!("this model has no infinite horizon: {cause}"));
    Stationary::of(model, Horizon::Infinite).map(drop).map_err(refusal)
}

impl Analysis {
    /// The discounted optimum over an infinite horizon, in an interval at most `precision` wide unless the budget or
    /// the memory ends first, and a controller that is worth at least its worse end. The model's horizon plays no part.
    ///
    /// # Errors
    /// Unless the model is a POMDP with a discount below 1 and one set of tables for every step, and the precision is
    /// positive.
    pub fn infinite_horizon_value(&self, precision: &Q) -> Result<(Interval, Policy)> {
        require_infinite(self.model())?;
        if !precision.is_positive() {
            return Err(Error::new("the precision must be positive"));
        }
        let settings = Settings { is_infinite: true, precision: Some(precision.clone()), ..Settings::default() };
        let optimum = Self::with(self.model().clone(), self.budget, settings).best_of_solvers();
        Ok((optimum.value.clone(), optimum.policy()))
    }

    pub(crate) fn horizon(&self) -> Horizon {
        if self.settings.is_infinite { Horizon::Infinite } else { Horizon::Steps(self.model().horizon()) }
    }

    pub(crate) fn precision(&self) -> Q {
        self.settings.precision.clone().unwrap_or_else(|| q(1, 10_000))
    }

    /// What the `discounted` solver proves, if it applies. The first to ask hears of its progress.
    pub(crate) fn discounted(&self, progress: &(dyn Fn(&Interval) + Sync)) -> Option<&Solution> {
        let solve = || {
            let (horizon, precision) = (self.horizon(), self.precision());
            let (model, budget) = (Stationary::of(self.model(), horizon).ok()?, self.discounted_budget()?);
            let will_certify = self.settings.will_certify;
            let goal = Goal { horizon, precision: &precision, budget: &budget, will_certify, progress };
            let solve = || discounted::solve(model, goal);
            plan::on_own_pool(solve).unwrap_or_else(solve)
        };
        self.solutions.discounted.get_or_init(solve).as_ref()
    }

    /// Its part of the budget. The exact planner gets what it leaves.
    fn discounted_budget(&self) -> Option<Budget> {
        let Horizon::Steps(steps) = self.horizon() else { return Some(self.budget) };
        let last_weight = self.model().pomdp()?.discount.to_f64()?.powf(steps as f64);
        let tenths = if last_weight < NEGLIGIBLE_WEIGHT { 9 } else { 5 };
        let part = self.budget.remaining().map_or(self.budget, |left| self.budget.at_most(left / 10 * tenths));
        (steps >= LEAST_STEPS || self.settings.precision.is_some()).then_some(part)
    }

    pub(super) fn best_of_solvers(&self) -> Optimum {
        let planned = || plan::optimum(self.model(), || self.process(), &self.budget);
        let found = match self.discounted(&|_| ()) {
            Some(Solution { value, evidence, .. }) => {
                Optimum::of_controller(value.clone(), evidence.lower.controller.clone(), self.horizon())
            }
            None if self.settings.is_infinite => {
                Optimum::new(range::for_ever(self.model()), Controller::blind().into())
            }
            None => return planned(),
        };
        let width = found.value.upper() - found.value.lower();
        if self.settings.is_infinite || self.settings.precision.as_ref().is_some_and(|asked| width <= *asked) {
            return found;
        }
        planned().meet(found, self.model())
    }

    /// The value of a policy that fits the model.
    pub(super) fn policy_value(&self, policy: &Policy) -> Result<Interval> {
        let planned = || plan::policy_value(self.model(), || self.process(), policy, &self.budget);
        let (horizon, precision) = (self.horizon(), self.precision());
        match (&policy.0, Stationary::of(self.model(), horizon)) {
            (Form::Controller(controller), Ok(model)) => {
                let budget = self.budget.share(if self.settings.is_infinite { 1 } else { 2 });
                let goal =
                    Goal { horizon, precision: &precision, budget: &budget, will_certify: false, progress: &|_| () };
                let value = || discounted::value_of(controller, model, goal);
                let value = plan::on_own_pool(value).unwrap_or_else(value);
                let rest = if self.settings.is_infinite { range::for_ever(self.model()) } else { planned() };
                Ok(value.into_iter().fold(rest, Interval::meet))
            }
            _ if self.settings.is_infinite => {
                Err(Error::new("this policy is given step by step, and an infinite horizon needs a controller/1 file"))
            }
            _ => Ok(planned()),
        }
    }
}
