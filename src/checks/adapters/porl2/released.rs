//! The instances that the first release wrote, as values for the `given`s of the lemma text.

use super::given;
use crate::base::budget::{Budget, Decided};
use crate::base::error::Result;
use crate::base::seeded;
use crate::checks::adapters::values::{history, matrix, vector};
use crate::checks::harness::{Case, Data, Instance, Migrated, Sides, Stop, Values, ensure, instance, read_instance};
use crate::checks::papers::latent::is_law;
use crate::checks::papers::porl2::cut::{MOST_ROWS, is_in_papers_form};
use crate::checks::papers::porl2::histories::{self, MOST_STEPS};
use crate::exact::{Q, dense, sparse};
use crate::format::json::Node;
use crate::lemma::evaluate::{Policy, Rules, Value};
use crate::lemma::numbers::Number;
use crate::model::families::pocomblock;
use crate::model::{Model, Names, Pomdp, Shape, Table, shrink};
use crate::solve::belief::Prior;
use itertools::Itertools;
use num_traits::{One, Signed, Zero};
use std::collections::BTreeMap;
use std::sync::Arc;

type Valid = std::result::Result<(), String>;

fn one(values: Decided<Values>) -> Migrated {
    Ok(values.map(Vec::from).map_err(Stop::from))
}

/// With g as each pattern of signs on the first four states.
pub fn filter_and_signs(node: Node, budget: &Budget) -> Migrated {
    let case: Case = read_instance(node)?;
    let states = case.model.states().unwrap_or(0);
    let with_signs = |(values, signs): (Values, usize)| {
        let sign = |s: usize| Number::ratio(if s < 4 && signs >> s & 1 == 1 { -1 } else { 1 }, 1);
        (0..states).fold(values, |values, s| values.with(format!("g({s})"), sign(s)))
    };
    let filter = given::filter(&case.analysis(budget), &mut Sides::default());
    Ok(filter.map(|values| std::iter::repeat(values).zip(0..1 << states.min(4)).map(with_signs).collect()))
}

/// Refuses a model of an instance that is large, or not in the papers' form.
fn validate_model(model: &Pomdp, window: usize) -> Valid {
    ensure(
        model.horizon() <= MOST_STEPS && model.states.len() * model.shape.actions.len() <= MOST_ROWS,
        &format!("a model may have at most {MOST_STEPS} steps, and {MOST_ROWS} pairs of a state and an action"),
    )?;
    ensure((1..=MOST_STEPS).contains(&window), &format!("the window must be from 1 to {MOST_STEPS}"))?;
    ensure(
        is_in_papers_form(model),
        "observations must depend on the state alone, and rewards must be undiscounted, lie in [0, 1] and depend on the observation and action alone",
    )
}

/// A note on how the model was made from a user's. Nothing reads it.
#[derive(Clone, Debug)]
struct Reading;

impl Data for Reading {
    fn write(&self) -> serde_json::Value {
        serde_json::Value::Null
    }

    fn read(node: Node) -> Result<Self> {
        node.text().map(|_| Self)
    }
}

/// A function of traces: a list for each step, used in turn.
type Lists<T> = Vec<Vec<T>>;

/// A trace is read as a number whose digits are its observations and actions, modulo the length of the list.
fn look_up<'a, T>(lists: &'a [Vec<T>], step: usize, trace: &[usize], shape: &Shape) -> &'a T {
    let (list, bases) = (&lists[step % lists.len()], [shape.observations.len(), shape.actions.len()]);
    &list[trace.iter().enumerate().fold(0, |number, (i, digit)| (number * bases[i % 2] + digit) % list.len())]
}

fn can_look_up<T>(lists: &[Vec<T>]) -> bool {
    !lists.is_empty() && !lists.iter().any(Vec::is_empty)
}

fn validate_policies(policies: &[Lists<usize>], model: &Pomdp) -> Valid {
    let fits = |own: &Lists<usize>| can_look_up(own) && own.iter().flatten().all(|a| *a < model.shape.actions.len());
    ensure(
        (1..=64).contains(&policies.len()) && policies.iter().all(fits),
        "there must be from 1 to 64 policies, each made of non-empty lists of the model's actions",
    )
}

/// The policy that acts as their uniform mixture does on the histories of these models.
fn mixture(policies: &[Lists<usize>], models: &[&Pomdp], budget: &Budget) -> Decided<Value> {
    let (shape, actions) = (&models[0].shape, models[0].shape.actions.len());
    let mut steps = vec![BTreeMap::new(); shape.horizon];
    for model in models {
        for visit in histories::listed(model, budget)?.into_iter().flatten() {
            let items = &visit.history.0;
            let action = |policy: &Lists<usize>, at: usize| *look_up(policy, at / 2, &items[..at], shape);
            let agrees = |policy: &&Lists<usize>| (1..items.len()).step_by(2).all(|at| action(policy, at) == items[at]);
            let taken = policies.iter().filter(agrees).map(|policy| action(policy, items.len())).collect_vec();
            if !taken.is_empty() {
                let share = |a| Number::ratio(taken.iter().filter(|own| **own == a).count() as i64, taken.len() as i64);
                steps[items.len() / 2].insert(history(items).0.to_vec(), (0..actions).map(share).collect());
            }
        }
    }
    Ok(Value::Policy(Policy::Chosen(Arc::new(Rules { actions, window: shape.horizon, steps, plan: None }))))
}

instance! {
    struct Iteration {
        model: Pomdp,
        /// The true model, if left out. Its own rewards are ignored.
        learned: Option<Pomdp>,
        window: usize,
        prior: Option<Prior>,
        policies: Vec<Lists<usize>>,
        k: usize,
        lambda: Q,
        zeta: Option<Q>,
        /// Zero, if left out.
        g: Option<Lists<Q>>,
        reading: Option<Reading>,
    }
}

impl Instance for Iteration {
    fn validate(&self) -> Valid {
        validate_model(&self.model, self.window)?;
        if let Some(learned) = &self.learned {
            validate_model(learned, self.window)?;
            Model::from(self.model.clone()).same_interface(&learned.clone().into())?;
        }
        validate_policies(&self.policies, &self.model)?;
        ensure(
            self.k > 0 && self.k.is_multiple_of(self.policies.len()),
            "k must be a positive multiple of the number of policies",
        )?;
        ensure(self.lambda.is_positive(), "λ must be positive")?;
        ensure(self.g.as_deref().is_none_or(can_look_up), "g must be made of non-empty lists")
    }
}

/// The model with copies of state 0, which nothing leads to, until it has this many states.
fn padded(model: &Pomdp, states: usize) -> Pomdp {
    let pad = |table: &Table, width| {
        Table::new((0..states).map(|s| table.rows.get(s).unwrap_or(&table.rows[0]).to_vec()), width)
    };
    Pomdp {
        states: Names::numbered(states),
        emission: shrink::map(&model.emission, |tables| tables.iter().map(|table| pad(table, table.width)).collect()),
        transition: shrink::map(&model.transition, |tables| tables.iter().map(|table| pad(table, states)).collect()),
        ..model.clone()
    }
}

impl Iteration {
    fn values(&self, budget: &Budget) -> Decided<Values> {
        let (model, prior) = (&self.model, self.prior.unwrap_or_default());
        let learned = &Pomdp { reward: model.reward.clone(), ..self.learned.clone().unwrap_or_else(|| model.clone()) };
        let states = model.states.len().max(learned.states.len());
        let values = Values::new()
            .with_model("M", padded(model, states))
            .with_model("N", padded(learned, states))
            .with("L", self.window.min(model.horizon()))
            .with("pi_data", mixture(&self.policies, &[model, learned], budget)?)
            .with("k", self.k)
            .with("lambda", Number::from(&self.lambda))
            .with("zeta_0", Number::from(&self.zeta.clone().unwrap_or_default().max(Q::zero())));
        given::with_priors(given::with_priors(values, "b", model, prior, states)?, "b_N", learned, prior, states)
    }
}

pub fn iteration(node: Node, budget: &Budget) -> Migrated {
    one(read_instance::<Iteration>(node)?.values(budget))
}

pub fn iteration_and_function(node: Node, budget: &Budget) -> Migrated {
    let iteration = read_instance::<Iteration>(node)?;
    let (shape, lists) = (&iteration.model.shape, iteration.g.clone().unwrap_or_else(|| vec![vec![Q::zero()]]));
    let g = |step, trace: &[usize]| look_up(&lists, step, trace, shape).clone();
    one(iteration.values(budget).and_then(|values| given::with_function(values, shape, iteration.window, g)))
}

instance! {
    struct Matching { model: Pomdp, window: usize, policies: Vec<Lists<usize>>, reading: Option<Reading> }
}

impl Instance for Matching {
    fn validate(&self) -> Valid {
        validate_model(&self.model, self.window)?;
        validate_policies(&self.policies, &self.model)
    }
}

pub fn matching(node: Node, budget: &Budget) -> Migrated {
    let Matching { model, window, policies, .. } = read_instance(node)?;
    let policy = mixture(&policies, &[&model], budget);
    one(policy.map(|policy| Values::new().with_model("M", model).with("L", window).with("pi", policy)))
}

/// Whether there are episodes, all of `steps` observations with the actions between them.
fn episodes_fit(episodes: &[Vec<usize>], steps: usize, sizes: [usize; 2]) -> Valid {
    let fits =
        |items: &Vec<usize>| items.len() + 1 == 2 * steps && items.iter().enumerate().all(|(i, x)| *x < sizes[i % 2]);
    ensure(
        !episodes.is_empty() && episodes.iter().all(fits),
        "there must be episodes, each with an observation for every step and an action between any two",
    )
}

instance! {
    struct Planning { model: Pomdp, window: usize, episodes: Vec<Vec<usize>>, reading: Option<Reading> }
}

impl Instance for Planning {
    fn validate(&self) -> Valid {
        validate_model(&self.model, self.window)?;
        let shape = &self.model.shape;
        episodes_fit(&self.episodes, shape.horizon, [shape.observations.len(), shape.actions.len()])
    }
}

pub fn planning(node: Node, _: &Budget) -> Migrated {
    let Planning { model, window, episodes, .. } = read_instance(node)?;
    let mut values = Values::new().with("L", window.min(model.horizon())).with("n", episodes.len());
    for (i, episode) in episodes.iter().enumerate() {
        values = values.with(format!("episode({i})"), Value::History(history(episode)));
    }
    Ok(Ok(vec![values.with_model("M", model)]))
}

instance! {
    struct Dataset { actions: usize, window: usize, episodes: Vec<Vec<usize>> }
}

impl Instance for Dataset {
    fn validate(&self) -> Valid {
        let steps = self.episodes.first().map_or(1, |episode| episode.len().div_ceil(2));
        ensure(
            [self.actions, self.window, steps].iter().all(|size| (1..=32).contains(size)),
            "the actions, the window and the steps must each number from 1 to 32",
        )?;
        episodes_fit(&self.episodes, steps, [usize::MAX, self.actions])
    }
}

/// The observations are numbered anew, without gaps.
pub fn dataset(node: Node, _: &Budget) -> Migrated {
    let Dataset { actions, window, episodes } = read_instance(node)?;
    let seen = episodes.iter().flat_map(|episode| episode.iter().step_by(2)).sorted().dedup().collect_vec();
    let mut values = Values::new().with("K", episodes.len()).with("O", seen.len()).with("A", actions);
    for (i, episode) in episodes.iter().enumerate() {
        for (at, item) in episode.iter().enumerate() {
            let (name, item) =
                if at % 2 == 0 { ("observed", seen.partition_point(|own| *own < item)) } else { ("taken", *item) };
            values = values.with(format!("{name}({i}, {})", at / 2 + 1), item);
        }
    }
    Ok(Ok(vec![values.with("H", episodes[0].len().div_ceil(2)).with("L", window)]))
}

instance! {
    struct Lock {
        horizon: usize,
        actions: usize,
        /// Draws the keys.
        seed: usize,
    }
}

impl Instance for Lock {
    fn validate(&self) -> Valid {
        ensure(
            [self.horizon, self.actions].iter().all(|size| (2..=16).contains(size)),
            "the horizon and the number of actions must each be from 2 to 16",
        )
    }
}

pub fn lock(node: Node, _: &Budget) -> Migrated {
    let Lock { horizon, actions, seed } = read_instance(node)?;
    let mut values = Values::new().with("A", actions).with("H", horizon);
    for (h, [first, second]) in
        (1..).zip(pocomblock::Variant::Published.keys(horizon, actions, &mut seeded(seed as u64)))
    {
        values = values.with(format!("key({h}, 0)"), first).with(format!("key({h}, 1)"), second);
    }
    Ok(Ok(vec![values]))
}

instance! {
    struct Growth { lambda: Q, increments: Vec<Vec<Vec<Q>>> }
}

impl Instance for Growth {
    fn validate(&self) -> Valid {
        let size = self.increments.first().map_or(0, Vec::len);
        ensure(self.lambda.is_positive(), "λ₀ must be positive")?;
        ensure(
            (1..=100).contains(&self.increments.len()) && (1..=12).contains(&size),
            "there must be from 1 to 100 increments, of a size from 1 to 12",
        )?;
        let fits = |rows: &Vec<Vec<Q>>| {
            rows.len() == size && rows.iter().all(|row| row.len() == size) && *rows == dense::transposed(rows)
        };
        ensure(self.increments.iter().all(fits), "the increments must be symmetric matrices of one size")
    }
}

pub fn growth(node: Node, _: &Budget) -> Migrated {
    let Growth { lambda, increments } = read_instance(node)?;
    let mut values = Values::new().with("d", increments[0].len()).with("N", increments.len());
    for (n, increment) in (1..).zip(&increments) {
        values = values.with_json(format!("G({n})"), increment.write());
    }
    Ok(Ok(vec![values.with("lambda_0", Number::from(&lambda))]))
}

instance! {
    /// Two MDPs, (P, r) and (P', r + b), and a Markov policy. Lists are by step, and then by action.
    struct Pair {
        initial: Vec<Q>,
        transition: Vec<Vec<Table>>,
        other_transition: Vec<Vec<Table>>,
        /// By state and action, like the next two.
        reward: Vec<Table>,
        bonus: Vec<Table>,
        policy: Vec<Table>,
    }
}

impl Instance for Pair {
    fn validate(&self) -> Valid {
        let (horizon, states, actions) =
            (self.reward.len(), self.initial.len(), self.reward.first().map_or(0, |table| table.width));
        let fits = |tables: &[Table], length: usize, width: usize| {
            tables.len() == length && tables.iter().all(|t| (t.rows.len(), t.width) == (states, width))
        };
        let kernels = [&self.transition, &self.other_transition];
        if !kernels
            .iter()
            .all(|steps| steps.len() + 1 == horizon && steps.iter().all(|tables| fits(tables, actions, states)))
            || ![&self.reward, &self.bonus, &self.policy].iter().all(|tables| fits(tables, horizon, actions))
        {
            return Err("the tables do not agree on the numbers of steps, states and actions".to_owned());
        }
        let sums_to_one = |row: &[(usize, Q)]| row.iter().map(|(_, p)| p).sum::<Q>().is_one();
        let laws =
            self.transition.iter().flatten().chain(&self.policy).all(|table| table.rows.iter().all(|row| is_law(row)));
        let others = self.other_transition.iter().flatten().all(|table| table.rows.iter().all(|row| sums_to_one(row)));
        ensure(laws && others && is_law(&sparse::from_dense(self.initial.clone())), "a row is not a probability law")
    }
}

pub fn two_mdps(node: Node, _: &Budget) -> Migrated {
    let Pair { initial, transition, other_transition, reward, bonus, policy } = read_instance(node)?;
    let (states, actions) = (initial.len(), reward[0].width);
    let mut values = Values::new().with("S", states).with("A", actions).with("H", reward.len());
    for (name, tables) in [("r", &reward), ("b", &bonus), ("pi", &policy)] {
        values =
            (1..).zip(tables).fold(values, |values, (h, table)| values.with(format!("{name}({h})"), matrix(table)));
    }
    for (t, a) in itertools::iproduct!(0..transition.len(), 0..actions) {
        let (first, other) = (&transition[t][a], &other_transition[t][a]);
        let kernel = if other.rows.iter().all(|row| is_law(row)) { other } else { first };
        let rest = Table::from_fn(states, states, |s, next| other.get(s, next) - kernel.get(s, next));
        for (name, table) in [("P", first), ("K", kernel), ("D", &rest)] {
            values = values.with(format!("{name}({}, {a})", t + 1), matrix(table));
        }
    }
    Ok(Ok(vec![values.with("mu", vector(&initial))]))
}
