//! The values that a model, its tests and its class give to the statements that are lemma text.

use crate::base::budget::{Budget, Decided, within};
use crate::base::seeded;
use crate::checks::adapters::values::vector;
use crate::checks::harness::{Checked, Sides, Values, require};
use crate::checks::papers::crane::class::{given_class, on_same_tests, require_whole_model, with_truth};
use crate::checks::papers::crane::episodes::Episodes;
use crate::checks::papers::crane::pomdps::{decoding_m, require_revealing, revealing_m};
use crate::checks::papers::crane::psrs::require_core_tests;
use crate::checks::papers::crane::tables::{matching_rows, nudge, require_small, rows};
use crate::checks::papers::latent::{emits_by_action, latent};
use crate::exact::{Q, count, q, sparse};
use crate::lemma::evaluate::{Process, Value};
use crate::lemma::numbers::Number;
use crate::model::{Kind, Model, Pomdp, Psr, Reward, Steps, Table, Trace};
use crate::solve::analysis::{Analysis, Settings};
use crate::solve::plan::bracket::bracket_size;
use crate::solve::structure::alpha::Regularity;
use crate::solve::structure::core_tests::Tests;
use crate::solve::structure::dynamics;
use itertools::Itertools;
use num_traits::{One, Zero};
use rand::RngExt;

/// Episodes of a model whose histories a statement lists one by one.
const MOST_EPISODES: usize = 1_500;
/// Up to this many tests a step, those that no history can pass are kept.
const FEW_TESTS: usize = 16;
const MOST_PARAMETERS: usize = 60_000;
/// The same once the tests that no history can pass are left out, as nothing more can be.
const MOST_POSSIBLE_PARAMETERS: usize = 250_000;
/// Second models that are drawn around a given one.
const DRAWS: usize = 3;

type Instances = Checked<Vec<Values>>;

/// The model with these rewards alone. The type `like` asks for the same rewards, which most statements never read.
pub fn with_rewards(model: &Model, observed: Option<Steps<Table>>) -> Model {
    match &model.0 {
        Kind::Psr(psr) => Psr { reward: observed, ..(**psr).clone() }.into(),
        Kind::Pomdp(pomdp) => {
            let reward = Reward { observed, ..Reward::default() };
            Pomdp { reward, discount: Q::one(), minimise: false, ..(**pomdp).clone() }.into()
        }
    }
}

/// The tests of each step.
pub fn all_tests(analysis: &Analysis) -> Checked<Vec<Vec<Trace>>> {
    let model = analysis.model();
    Ok((0..model.horizon()).map(|t| dynamics::listed(model, analysis.tests()?, t)).try_collect()?)
}

/// The model and its class, cut to the steps whose histories can be listed.
pub fn first_steps(analysis: &Analysis, sides: &mut Sides) -> Checked<Analysis> {
    let (model, mut settings) = (analysis.model(), analysis.settings.clone());
    let episodes =
        |steps: usize| (model.actions() * model.observations()).saturating_pow(steps as u32) / model.actions();
    let steps = (2..=model.horizon()).take_while(|steps| episodes(*steps) <= MOST_EPISODES).last().unwrap_or(2);
    let cut = |member: &Model| {
        let mut pomdp = member.pomdp()?.clone();
        pomdp.set_horizon(steps).ok().map(|()| Model::from(pomdp))
    };
    let class: Option<Vec<_>> = settings.class.iter().map(cut).collect();
    let has_futures = settings.tests.is_none() || analysis.chosen_m().is_some();
    let Some((model, class)) = cut(model).zip(class).filter(|_| steps < model.horizon() && has_futures) else {
        return Ok(Analysis::with(model.clone(), analysis.budget, settings));
    };
    sides.note(format!("on the first {steps} steps"));
    settings = Settings { class, tests: Some(analysis.tests()?.clone()), ..settings };
    Ok(Analysis::with(model, analysis.budget, settings))
}

pub fn small_pomdp(analysis: &Analysis, _: &mut Sides) -> Instances {
    require_small(analysis.model())?;
    Ok(vec![Values::new().with_model("M", latent(analysis.model())?.clone())])
}

pub fn emitting_by_state(analysis: &Analysis, sides: &mut Sides) -> Instances {
    let mut model = latent(analysis.model())?.clone();
    if emits_by_action(&model) {
        model = model.with_action_in_state(&sides.budget(analysis))?;
        let states = model.states.len();
        sides.note(format!(
            "emissions depend on the action, so the state is joined to the last action: {states} states"
        ));
    }
    Ok(vec![Values::new().with_model("M", model)])
}

fn with_length(analysis: &Analysis, m: usize, sides: &mut Sides) -> Instances {
    sides.note(format!("with m = {m}"));
    Ok(vec![Values::new().with_model("M", with_rewards(analysis.model(), None)).with("m", m)])
}

pub fn revealing_length(analysis: &Analysis, sides: &mut Sides) -> Instances {
    with_length(analysis, revealing_m(analysis)?, sides)
}

pub fn decoding_length(analysis: &Analysis, sides: &mut Sides) -> Instances {
    with_length(analysis, decoding_m(analysis, &analysis.budget)?, sides)
}

/// The corollaries ask for a class that holds the whole model, though the step that is tested does not read it.
fn in_its_class(analysis: &Analysis, length: fn(&Analysis, &Budget) -> Checked<usize>, sides: &mut Sides) -> Instances {
    require_whole_model(analysis)?;
    let instances = with_length(analysis, length(analysis, &analysis.budget)?, sides);
    sides.note("tested: the m-step futures are core tests, and the PSR rank is within the transition rank");
    instances
}

pub fn revealing_in_its_class(analysis: &Analysis, sides: &mut Sides) -> Instances {
    in_its_class(analysis, require_revealing, sides)
}

pub fn decodable_in_its_class(analysis: &Analysis, sides: &mut Sides) -> Instances {
    in_its_class(analysis, decoding_m, sides)
}

/// Its tests need not be core.
pub fn listed_tests(analysis: &Analysis, _: &mut Sides) -> Instances {
    require_small(analysis.model())?;
    let mut values = Values::new().with_model("f", analysis.model().clone());
    for (h, tests) in all_tests(analysis)?.iter().enumerate() {
        values = values.with(format!("n({h})"), tests.len());
        for (i, test) in tests.iter().enumerate() {
            // In the language, a silent step shows observation 0.
            let text = test.to_string().replace('-', "0");
            values =
                values.with(format!("l({h}, {i})"), test.observations()).with_json(format!("u({h}, {i})"), text.into());
        }
    }
    Ok(vec![values])
}

/// Where futures are many, those that no history can pass are left out. The operators are 0 on them.
fn on_possible_tests(analysis: &Analysis, regularity: Option<&Regularity>) -> Checked<Values> {
    let are_few = all_tests(analysis).is_ok_and(|tests| tests.iter().all(|own| own.len() <= FEW_TESTS));
    let tests = match are_few {
        true => analysis.settings.tests.clone(),
        false => Some(Tests::Given(analysis.psr()?.tests.clone())),
    };
    Ok(Values::new().with("f", Value::Model(Process::of_system(analysis.model(), tests, regularity))))
}

pub fn operators(analysis: &Analysis, _: &mut Sides) -> Instances {
    require_core_tests(analysis)?;
    Ok(vec![on_possible_tests(analysis, None)?])
}

pub fn regular_operators(analysis: &Analysis, _: &mut Sides) -> Instances {
    require_core_tests(analysis)?;
    Ok(vec![on_possible_tests(analysis, Some(analysis.regularity()?))?.with("y", own_parameters(analysis))])
}

/// Those that a PSR was given with, projected or not. They are empty unless it was given on the tests of the analysis.
fn own_parameters(analysis: &Analysis) -> Value {
    let is_on_tests = |psr: &Psr| all_tests(analysis).is_ok_and(|tests| psr.tests == tests);
    match &analysis.model().0 {
        Kind::Psr(psr) if is_on_tests(psr) && psr.parameter_count() <= MOST_PARAMETERS => vector(&psr.parameters()),
        _ => vector(&[]),
    }
}

/// The model as `f`, with the core histories that all checks of this analysis share.
pub fn regular(analysis: &Analysis) -> Checked<Values> {
    require_core_tests(analysis)?;
    require_small(analysis.model())?;
    // The tests must be few enough to list.
    all_tests(analysis)?;
    let process = Process::of_system(analysis.model(), analysis.settings.tests.clone(), Some(analysis.regularity()?));
    Ok(Values::new().with("f", Value::Model(process)).with("y", own_parameters(analysis)))
}

pub fn regular_system(analysis: &Analysis, _: &mut Sides) -> Instances {
    Ok(vec![regular(analysis)?])
}

pub fn regular_pomdp(analysis: &Analysis, sides: &mut Sides) -> Instances {
    latent(analysis.model())?;
    regular_system(analysis, sides)
}

/// The truth as `f`, and these members on its tests. All have the given rewards.
fn on_tests(analysis: &Analysis, members: &[&Model], rewards: Option<Steps<Table>>) -> Checked<(Values, Vec<Value>)> {
    let paid = members.iter().copied().chain([analysis.model()]).map(|model| with_rewards(model, rewards.clone()));
    let mut all = on_same_tests(analysis, &paid.collect_vec(), &analysis.budget)?;
    let truth = regular(&all.remove(members.len()))?;
    all.iter().try_for_each(require_core_tests)?;
    let value =
        |member: &Analysis| Value::Model(Process::of_system(member.model(), member.settings.tests.clone(), None));
    Ok((truth, all.iter().map(value).collect()))
}

fn each_member(analysis: &Analysis, rewards: Option<Steps<Table>>) -> Instances {
    let (truth, members) = on_tests(analysis, &given_class(analysis)?.iter().collect_vec(), rewards)?;
    Ok(members.into_iter().map(|member| truth.clone().with("g", member)).collect())
}

pub fn members(analysis: &Analysis, _: &mut Sides) -> Instances {
    each_member(analysis, None)
}

/// A learner knows the rewards, so each member gets those of the truth.
pub fn paid_members(analysis: &Analysis, _: &mut Sides) -> Instances {
    let model = analysis.model();
    given_class(analysis)?;
    Episodes::of(model)?.returns(model)?;
    each_member(analysis, model.all_known_rewards())
}

/// The members other than the truth.
fn others(analysis: &Analysis) -> Checked<Vec<&Model>> {
    let mut members = with_truth(analysis)?;
    members.pop();
    require(!members.is_empty(), "the class has one member").map(|()| members)
}

pub fn psr_class(analysis: &Analysis, _: &mut Sides) -> Instances {
    let (truth, members) = on_tests(analysis, &others(analysis)?, None)?;
    let values = truth.with("n", members.len());
    Ok(vec![members.into_iter().enumerate().fold(values, |all, (i, member)| all.with(format!("F({i})"), member))])
}

pub fn pomdp_class(analysis: &Analysis, _: &mut Sides) -> Instances {
    matching_rows(with_truth(analysis)?)?;
    let members = others(analysis)?;
    let mut values = Values::new().with_model("M", with_rewards(analysis.model(), None)).with("n", members.len());
    for (i, member) in members.into_iter().enumerate() {
        values = values.with_model(format!("F({i})"), with_rewards(member, None));
    }
    Ok(vec![values])
}

pub fn first_steps_of_pomdp_class(analysis: &Analysis, sides: &mut Sides) -> Instances {
    given_class(analysis)?;
    pomdp_class(&first_steps(analysis, sides)?, sides)
}

/// Two POMDPs, and a pattern that is added over and over to the entries of the second.
pub fn two_pomdps(model: &Pomdp, other: &Pomdp, pattern: &[Q]) -> Checked<Values> {
    let entries = rows(other)?.iter().map(Vec::len).sum();
    let [model, other] = [model, other].map(|own| with_rewards(&own.clone().into(), None));
    let values = Values::new().with_model("M", model).with_model("N", other);
    Ok(values.with("c", usize::from(!pattern.is_empty())).with("x", vector(&repeated(pattern, entries))))
}

/// The model beside others whose start law has moved, so that their histories often merge.
pub fn neighbours(analysis: &Analysis, sides: &mut Sides) -> Instances {
    let (model, rng) = (latent(analysis.model())?, &mut seeded(sides.seed));
    require_small(analysis.model())?;
    let draw = |_| {
        // The weight keeps it inside the printed radius of Lemma 10.
        let weight = count(14 * model.shape.observations.len().pow(2) * rng.random_range(1..=3)).recip();
        let initial = sparse::from_dense(nudge(sparse::to_dense(&model.initial, model.states.len()), &weight, rng));
        let other = Pomdp { initial, ..model.clone() };
        let values = two_pomdps(model, &other, &[])?;
        // This walk gives up early where histories do not merge, and that of `distance` does not.
        bracket_size(&[analysis.model(), &other.into()], &sides.budget(analysis))?;
        Ok(values)
    };
    (0..DRAWS).map(draw).collect()
}

pub fn neighbours_in_a_net(analysis: &Analysis, sides: &mut Sides) -> Instances {
    sides.note("only the distance between neighbours is checked, not the size of the net");
    neighbours(analysis, sides)
}

/// An empty pattern gives zeros.
fn repeated(pattern: &[Q], length: usize) -> Vec<Q> {
    pattern.iter().cloned().cycle().chain(std::iter::repeat(Q::zero())).take(length).collect()
}

/// The number of entries of `q_0`, and then of each step's operators.
fn parameter_counts(model: &Model, tests: &[Vec<Trace>], most: usize) -> Decided<Vec<usize>> {
    let operators = |t: usize| dynamics::observations_at(model, t).len() * model.actions();
    let steps = (0..model.horizon() - 1).map(|t| operators(t) * tests[t].len() * tests[t + 1].len());
    let counts = [tests[0].len()].into_iter().chain(steps).collect_vec();
    within(counts.iter().sum(), most, "operator entries").map(|()| counts)
}

fn spread(patterns: &[Vec<Q>], counts: &[usize]) -> Vec<Vec<Q>> {
    counts.iter().enumerate().map(|(i, count)| repeated(patterns.get(i).map_or(&[], Vec::as_slice), *count)).collect()
}

/// The change of `q_0`, and then that of each step's operators, from a pattern for each.
pub fn changes(analysis: &Analysis, patterns: &[Vec<Q>]) -> Checked<Vec<Vec<Q>>> {
    Ok(spread(patterns, &parameter_counts(analysis.model(), &all_tests(analysis)?, MOST_PARAMETERS)?))
}

/// The system on tests whose operators can be written out, with those tests and its [`parameter_counts`].
/// Where all futures are too many, those that no history can pass are left out, but for the last observations.
fn with_few_parameters(analysis: &Analysis, sides: &mut Sides) -> Checked<(Values, Tests, Vec<usize>)> {
    let (model, mut all) = (analysis.model(), all_tests(analysis)?);
    if let Ok(counts) = parameter_counts(model, &all, MOST_PARAMETERS) {
        return Ok((regular(analysis)?, analysis.tests()?.clone(), counts));
    }
    require_core_tests(analysis)?;
    let last = all.len() - 1;
    all[..last].clone_from_slice(&analysis.psr()?.tests[..last]);
    let (counts, tests) = (parameter_counts(model, &all, MOST_POSSIBLE_PARAMETERS)?, Tests::Given(all));
    sides.add_note("the futures that no history can pass are left out of the tests");
    let process = Process::of_system(model, Some(tests.clone()), Some(analysis.regularity()?));
    Ok((Values::new().with("f", Value::Model(process)).with("y", own_parameters(analysis)), tests, counts))
}

/// Only the last operators move, so that the two systems' histories merge until then. ε₁ is `U_A`.
pub fn last_operators_moved(analysis: &Analysis, sides: &mut Sides) -> Instances {
    let (model, rng) = (analysis.model(), &mut seeded(sides.seed));
    require_small(model)?;
    let (values, tests, counts) = with_few_parameters(analysis, sides)?;
    let values = values.with("epsilon", Number::from(&Q::from(tests.most_action_sequences(analysis.form()?))));
    let draw = |_| {
        let mut patterns = vec![Vec::new(); model.horizon() - 1];
        patterns.push((0..rng.random_range(1..=7)).map(|_| q(rng.random_range(-4..=4).clamp(-2, 2), 2)).collect());
        values.clone().with("x", vector(&spread(&patterns, &counts).concat()))
    };
    Ok((0..DRAWS).map(draw).collect())
}
