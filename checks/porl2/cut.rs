//! A user's model, put in the paper's form and cut to a horizon at which its histories can be listed.

use super::histories::MOST_STEPS;
use crate::base::budget::{Budget, Decided, within};
use crate::exact::Q;
use crate::model::{Pomdp, Reward, Steps, Table};
use itertools::Itertools;
use num_traits::{One, Signed, Zero};

/// Transition rows of a model whose histories are listed.
pub const MOST_ROWS: usize = 200;
/// Histories of the shortest cut that a statement still speaks of.
const MOST_NEEDED: usize = 2000;

fn observed_rewards(model: &Pomdp) -> impl Iterator<Item = &Q> + Clone {
    model.reward.observed.iter().flat_map(Steps::stored).flat_map(|table| table.values())
}

pub fn is_in_papers_form(model: &Pomdp) -> bool {
    model.emits_as_in_papers()
        && !model.reward.is_latent()
        && model.discount.is_one()
        && !model.minimise
        && observed_rewards(model).all(|r| !r.is_negative() && *r <= Q::one())
}

/// For each step, a bound on the histories of any model that emits as this one does.
pub fn history_counts(model: &Pomdp) -> impl Iterator<Item = usize> {
    (0..model.horizon().min(MOST_STEPS)).scan(1, move |count: &mut usize, t| {
        let moves = match model.emissions(t).filter(|_| t > 0) {
            None => model.first_observations().len(),
            Some(tables) => {
                let shown = tables.iter().flat_map(|table| &table.rows).flat_map(|row| row.iter().map(|(o, _)| *o));
                shown.unique().count() * model.shape.actions.len()
            }
        };
        *count = count.saturating_mul(moves);
        Some(*count)
    })
}

/// About how many times slower the model's fractions are to work with than short ones.
fn arithmetic_cost(model: &Pomdp) -> usize {
    let tables = model.transition.stored().iter().chain(model.emission.stored()).flat_map(|tables| tables.iter());
    let bits = tables.flat_map(Table::values).map(|p| p.denom().bits()).max().unwrap_or(0);
    (bits as usize / 8).max(1).pow(2)
}

/// How much of a model a check can take.
#[derive(Clone, Copy)]
pub struct Room {
    /// Steps are kept while they have at most this many histories (fewer, if fractions are long),
    pub histories: usize,
    /// but never fewer than this.
    pub steps: usize,
    /// With each history, the paths of states over this many of its steps are listed.
    pub path_steps: usize,
}

/// A user's model, made ready for a check.
pub struct Cut {
    pub model: Pomdp,
    /// The horizon before it was cut.
    pub horizon: usize,
    reduction: Option<&'static str>,
}

impl Cut {
    /// The first steps of a model.
    pub fn of(model: &Pomdp, room: Room) -> Decided<Self> {
        Self::unchanged(model)?.shortened(room)
    }

    /// The first steps of a model without rewards, whose observations depend on the state alone.
    pub fn of_dynamics(model: &Pomdp, room: Room, budget: &Budget) -> Decided<Self> {
        let mut cut = Self::unchanged(model)?;
        cut.model = Pomdp { reward: Reward::default(), discount: Q::one(), minimise: false, ..cut.model };
        if !model.emits_as_in_papers() {
            cut.model = cut.model.with_action_in_state(budget)?;
            cut.reduction = Some("the state is joined to the last action");
        }
        cut.shortened(room)
    }

    /// The first steps of a model in the papers' form, with rewards in [0, 1].
    pub fn with_rewards(model: &Pomdp, room: Room, budget: &Budget) -> Decided<Self> {
        let mut cut = Self::unchanged(model)?;
        if !is_in_papers_form(model) {
            cut.horizon += usize::from(model.reward.is_latent());
            cut.model = rescaled(cut.model.as_a_learner_sees_it(budget)?);
            cut.reduction = Some("the model is put in the papers' form, with rewards shown and scaled to [0, 1]");
        }
        cut.shortened(room)
    }

    fn unchanged(model: &Pomdp) -> Decided<Self> {
        within(model.states.len() * model.shape.actions.len(), MOST_ROWS, "pairs of a state and an action")?;
        let mut cut = Self { model: model.clone(), horizon: model.horizon(), reduction: None };
        cut.keep(MOST_STEPS);
        Ok(cut)
    }

    fn keep(&mut self, steps: usize) {
        self.model.set_horizon(steps.clamp(1, self.model.horizon())).expect("a model can be cut short");
    }

    fn shortened(mut self, room: Room) -> Decided<Self> {
        let states = self.model.states.len();
        within(states * self.model.shape.actions.len(), MOST_ROWS, "pairs of a state and an action")?;
        let paths = |t: usize| states.saturating_pow(room.path_steps.min(t + 1) as u32);
        let counts = history_counts(&self.model).enumerate().map(|(t, own)| own.saturating_mul(paths(t))).collect_vec();
        let fitting = counts.partition_point(|count| *count <= room.histories / arithmetic_cost(&self.model));
        let steps = fitting.max(room.steps).min(counts.len());
        within(counts[steps - 1], MOST_NEEDED.max(room.histories), "histories to list")?;
        self.keep(steps);
        Ok(self)
    }

    /// What was done to the model, if anything was.
    pub fn reading(&self) -> Option<String> {
        let steps = self.model.horizon();
        let cut =
            (steps < self.horizon).then(|| format!("only the first {steps} of {} steps are checked", self.horizon));
        Some(self.reduction.map(str::to_owned).into_iter().chain(cut).join("; ")).filter(|text| !text.is_empty())
    }
}

/// The model with its observed rewards mapped affinely into [0, 1].
fn rescaled(model: Pomdp) -> Pomdp {
    let least = observed_rewards(&model).cloned().fold(Q::zero(), Q::min);
    let range = (observed_rewards(&model).cloned().fold(Q::zero(), Q::max) - &least).max(Q::one());
    let scale =
        |table: &Table| Table::from_fn(table.rows.len(), table.width, |o, a| (table.get(o, a) - &least) / &range);
    let observed = Steps::each((0..model.horizon()).filter_map(|t| model.reward.by_observation(t)).map(scale));
    Pomdp { reward: Reward { observed: Some(observed), ..Reward::default() }, minimise: false, ..model }
}
