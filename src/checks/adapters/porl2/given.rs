//! The values that a user's model and choices settle in the statements that are lemma text.

use crate::base::budget::{Budget, Decided, within};
use crate::base::seeded;
use crate::checks::adapters::values::{history, matrix, vector};
use crate::checks::harness::{Checked, Sides, Stop, Values, require};
use crate::checks::papers::latent::{distinct_steps, emits_by_action, latent};
use crate::checks::papers::porl2::assumptions::predictive_length;
use crate::checks::papers::porl2::cut::{Cut, Room};
use crate::checks::papers::porl2::{design, histories, models};
use crate::exact::{Q, count, q, sparse};
use crate::lemma::evaluate::{History, Policy, Rules, Value};
use crate::model::families::random;
use crate::model::{Pomdp, Shape, Table};
use crate::solve::analysis::Analysis;
use crate::solve::belief::{Filter, Prior};
use itertools::Itertools;
use num_traits::{One, Zero};

/// Values of a function of the window and the action, at one step.
const MOST_VALUES: usize = 500_000;
/// Entries of the transition tables of an MDP, over all its steps.
const MOST_MDP_ENTRIES: usize = 600_000;
/// With more states, a second MDP that is drawn has fractions that are too long.
const MOST_DRAWN_STATES: usize = 8;

/// With the table `name(h)`: the prior of each step but the first, as a law on this many states.
pub fn with_priors(values: Values, name: &str, model: &Pomdp, prior: Prior, states: usize) -> Decided<Values> {
    let budget = Budget::unlimited();
    let updates = model.updates(&budget)?;
    let filter = Filter::new(model, &updates, prior, &budget)?;
    Ok((1..model.horizon()).fold(values, |values, t| {
        let (weights, mass) =
            (sparse::to_dense(filter.prior(t), states), filter.prior(t).iter().map(|(_, p)| p).sum::<Q>());
        values.with(format!("{name}({})", t + 1), vector(&weights.iter().map(|p| p / &mass).collect_vec()))
    }))
}

/// The model M, the window L, which need not pass the horizon, and the priors b.
pub fn windowed(model: &Pomdp, window: usize, prior: Prior) -> Decided<Values> {
    let values = Values::new().with_model("M", model.clone()).with("L", window.min(model.horizon()));
    with_priors(values, "b", model, prior, model.states.len())
}

/// With the table `g(h, z)`, from a function of the step and of a window that an action follows.
pub fn with_function(
    mut values: Values,
    shape: &Shape,
    window: usize,
    g: impl Fn(usize, &[usize]) -> Q,
) -> Decided<Values> {
    for t in 0..shape.horizon {
        let sizes @ [_, actions, _] = [shape.observations.len(), shape.actions.len(), window.min(t + 1)];
        let windows = History::axis(sizes).length;
        within(windows.saturating_mul(actions), MOST_VALUES, "values of g at a step")?;
        for z in (0..windows).map(|place| History::at(place, sizes)) {
            let trace = |a| z.0.iter().map(|item| *item as usize).chain([a]).collect_vec();
            let row = (0..actions).map(|a| g(t, &trace(a))).collect_vec();
            values = values.with(format!("g({}, ({z}))", t + 1), vector(&row));
        }
    }
    Ok(values)
}

/// Room for so many histories a step, and in any case for the window and so many steps more.
fn room(analysis: &Analysis, histories: usize, more: usize) -> Room {
    Room { histories, steps: analysis.window().saturating_add(more), path_steps: 0 }
}

/// Says what was done to the model, and then the rest.
fn noted(cut: Cut, rest: Option<&str>, sides: &mut Sides) -> Pomdp {
    let parts = cut.reading().into_iter().chain(rest.map(str::to_owned)).collect_vec();
    if !parts.is_empty() {
        sides.note(parts.join("; "));
    }
    cut.model
}

pub fn first_steps(analysis: &Analysis, sides: &mut Sides) -> Checked<Values> {
    let room = Room { histories: 1000, steps: 1 + usize::from(analysis.model().silent_start()), path_steps: 0 };
    Ok(Values::new().with_model("M", noted(Cut::of(latent(analysis.model())?, room)?, None, sides)))
}

pub fn paths(analysis: &Analysis, sides: &mut Sides) -> Checked<Values> {
    let room = Room { path_steps: analysis.window(), ..room(analysis, 600, 1) };
    let model = noted(Cut::of_dynamics(latent(analysis.model())?, room, &sides.budget(analysis))?, None, sides);
    Ok(windowed(&model, analysis.window(), Prior::Uniform)?)
}

pub fn filter(analysis: &Analysis, sides: &mut Sides) -> Checked<Values> {
    let cut = Cut::of(latent(analysis.model())?, room(analysis, 250, 2))?;
    require(cut.horizon > 1, "with one step there is no transition")?;
    Ok(windowed(&noted(cut, None, sides), analysis.window(), analysis.settings.prior)?)
}

pub fn filter_with_rewards(analysis: &Analysis, sides: &mut Sides) -> Checked<Values> {
    let cut = Cut::with_rewards(latent(analysis.model())?, room(analysis, 10_000, 2), &sides.budget(analysis))?;
    Ok(windowed(&noted(cut, None, sides), analysis.window(), analysis.settings.prior)?)
}

pub fn decodable(analysis: &Analysis, sides: &mut Sides) -> Checked<Values> {
    let model = latent(analysis.model())?;
    let window = analysis.decodable_length()?;
    if let Err(why) = within(model.states.len() * model.horizon(), 2000, "pairs of a state and a step") {
        require(!emits_by_action(model), "emissions depend on the action, so one prior need not suit every window")?;
        require(window.is_some(), "no window fixes the state")?;
        return Err(why.into());
    }
    if let Some(window) = window {
        let spans = if window < model.horizon() { "" } else { ", which spans the horizon and is always exact" };
        sides.note(format!("with the least decoding window, {window}{spans}"));
    }
    Ok(Values::new().with_model("M", model.clone()))
}

/// The model without the last steps that only repeat earlier ones, and f = 1.
pub fn transitions(analysis: &Analysis, sides: &mut Sides) -> Checked<Values> {
    let mut model = design::fits_a_design(analysis)?.clone();
    let steps = model.horizon().min(distinct_steps(&model).last().unwrap_or(0) + 3);
    model.set_horizon(steps).expect("a model can be cut short");
    sides.note("with a design within 1% of optimal");
    let ones = (0..model.states.len()).fold(Values::new(), |values, s| values.with(format!("f({s})"), 1));
    Ok(ones.with_model("M", model))
}

/// The user's window, or else one with which all these models satisfy Assumption 2.
fn predictive_window(analysis: &Analysis, models: &[&Pomdp], sides: &Sides) -> Decided<usize> {
    let mut unsettled = models.iter().filter(|_| analysis.settings.window.is_none());
    unsettled
        .try_fold(analysis.window(), |window, model| Ok(window.max(predictive_length(model, &sides.budget(analysis))?)))
}

/// The data are one episode: the last in order.
pub fn planning(analysis: &Analysis, sides: &mut Sides) -> Checked<Values> {
    let cut = Cut::with_rewards(latent(analysis.model())?, room(analysis, 100, 1), &sides.budget(analysis))?;
    let model = noted(cut, None, sides);
    let levels = histories::listed(&model, &sides.budget(analysis))?;
    let episode = history(&levels.last().and_then(|level| level.last()).expect("some episode is possible").history.0);
    let values = windowed(&model, predictive_window(analysis, &[&model], sides)?, Prior::Uniform)?;
    Ok(values.with("n", 1).with("episode(0)", Value::History(episode)))
}

/// The true model of an iteration, and a learned one near it.
fn pair(cut: Cut, sides: &mut Sides) -> [Pomdp; 2] {
    let model = noted(cut, Some("the rest of each instance is chosen for it"), sides);
    let learned = models::perturbed(&model, q(1, 10), &mut seeded(sides.seed));
    [model, learned]
}

fn pair_without_rewards(analysis: &Analysis, sides: &mut Sides) -> Checked<[Pomdp; 2]> {
    Ok(pair(Cut::of_dynamics(latent(analysis.model())?, room(analysis, 40, 1), &sides.budget(analysis))?, sides))
}

pub fn decodable_model(analysis: &Analysis, sides: &mut Sides) -> Checked<Values> {
    let [model, _] = pair_without_rewards(analysis, sides)?;
    Ok(windowed(&model, predictive_window(analysis, &[&model], sides)?, Prior::Uniform)?)
}

/// Where the printed data laws matter most: k = 100 policies play action 0, and g is 1 on every other action.
fn with_untried_actions(model: &Pomdp, window: usize, prior: Prior) -> Decided<Values> {
    let first_action = Rules::of_choices(&Default::default(), model.shape.actions.len(), model.horizon());
    let values = windowed(model, window, prior)?.with("pi_data", Value::Policy(Policy::Chosen(first_action.into())));
    let g = |_, trace: &[usize]| count(usize::from(trace.last() != Some(&0)));
    with_function(values.with("k", 100).with("lambda", 1), &model.shape, window, g)
}

pub fn decodable_untried(analysis: &Analysis, sides: &mut Sides) -> Checked<Values> {
    let [model, _] = pair_without_rewards(analysis, sides)?;
    Ok(with_untried_actions(&model, predictive_window(analysis, &[&model], sides)?, Prior::Uniform)?)
}

pub fn filtered_untried(analysis: &Analysis, sides: &mut Sides) -> Checked<Values> {
    let [model, _] = pair_without_rewards(analysis, sides)?;
    Ok(with_untried_actions(&model, analysis.window(), analysis.settings.prior)?)
}

fn both_decodable(analysis: &Analysis, [model, learned]: [Pomdp; 2], sides: &Sides) -> Checked<Values> {
    let window = predictive_window(analysis, &[&model, &learned], sides)?;
    Ok(windowed(&model, window, Prior::Uniform)?.with_model("N", learned).with("zeta_0", 0))
}

pub fn decodable_pair(analysis: &Analysis, sides: &mut Sides) -> Checked<Values> {
    both_decodable(analysis, pair_without_rewards(analysis, sides)?, sides)
}

pub fn decodable_pair_with_rewards(analysis: &Analysis, sides: &mut Sides) -> Checked<Values> {
    let cut = Cut::with_rewards(latent(analysis.model())?, room(analysis, 40, 1), &sides.budget(analysis))?;
    both_decodable(analysis, pair(cut, sides), sides)
}

pub fn filtered_pair(analysis: &Analysis, sides: &mut Sides) -> Checked<Values> {
    let ([model, learned], prior) = (pair_without_rewards(analysis, sides)?, analysis.settings.prior);
    let values = with_priors(windowed(&model, analysis.window(), prior)?, "b_N", &learned, prior, model.states.len())?;
    Ok(values.with_model("N", learned))
}

/// The MDP (P, r) of the latent states. Its reward is the model's, discounted and averaged over what the state emits.
pub fn latent_mdp(analysis: &Analysis, sides: &mut Sides) -> Checked<Values> {
    let model = analysis.model().pomdp().ok_or_else(|| Stop::HypothesisNotMet("a PSR has no latent MDP".to_owned()))?;
    let (states, actions) = (model.states.len(), model.shape.actions.len());
    within(states * states * actions, MOST_MDP_ENTRIES / 2, "entries in the transitions of a step")?;
    let horizon =
        model.horizon().min(1 + MOST_MDP_ENTRIES / (actions * (states * states + 50)).min(MOST_MDP_ENTRIES / 2));
    if horizon < model.horizon() {
        sides.note(format!("only the first {horizon} of {} steps are checked", model.horizon()));
    }
    let mut values = Values::new().with("S", states).with("A", actions).with("H", horizon);
    values = values.with("mu", vector(&sparse::to_dense(&model.initial, states)));
    for (t, latent) in model.expected_rewards(&sides.budget(analysis))?.iter().enumerate().take(horizon) {
        sides.budget(analysis).check()?;
        let observed = |s, a| match model.reward.by_observation(t) {
            Some(table) => model.emitted(t, 0, s).iter().map(|(o, p)| p * table.get(*o, a)).sum(),
            None => Q::zero(),
        };
        let weight = num_traits::pow(model.discount.clone(), t);
        let reward = Table::from_fn(states, actions, |s, a| (latent.get(s, a) + observed(s, a)) * &weight);
        values = values.with(format!("r({})", t + 1), matrix(&reward));
    }
    let zero = matrix(&Table::new(vec![Vec::new(); states], states));
    for (t, a) in itertools::iproduct!(0..horizon - 1, 0..actions) {
        let (table, name) = (&model.transitions(t)[a], |letter| format!("{letter}({}, {a})", t + 1));
        values = values.with(name("P"), matrix(table)).with(name("D"), zero.clone());
        if states > MOST_DRAWN_STATES {
            values = values.with(name("K"), matrix(&lazy(table)));
        }
    }
    Ok(values)
}

/// The kernel that half of the time stays where it is.
fn lazy(kernel: &Table) -> Table {
    let halves = vec![(0, q(1, 2)), (1, q(1, 2))];
    let rows =
        kernel.rows.iter().enumerate().map(|(s, row)| random::mixture(&halves, &[row.to_vec(), vec![(s, Q::one())]]));
    Table::new(rows, kernel.width)
}
