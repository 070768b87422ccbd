//! The bounds for large steps, on models small enough to list every history and test.

use super::large::Problem;
use super::states::States;
use super::{Step, Wanted, columns, reach, regularity};
use crate::base::budget::Budget;
use crate::exact::sparse::{self, Matrix, Sparse};
use crate::exact::{Interval, Q, Z, count, q, ratio};
use crate::model::families::{Sizes, random};
use crate::model::{ObservableForm, Pomdp};
use crate::solve::structure::core_tests::{Catalogue, Tests};
use crate::solve::structure::ranks::{self, Level};
use itertools::{Itertools, iproduct};
use num_traits::{Signed, Zero};
use rand::RngExt;
use std::rc::Rc;
use std::time::Duration;

const SIZES: Sizes = Sizes { horizon: 4, states: 3, actions: 2, observations: 2 };

fn models() -> impl Iterator<Item = (Pomdp, ObservableForm, Vec<Level>)> {
    (0..16).map(|seed| {
        let (rng, all) = (&mut crate::base::seeded(seed), Budget::unlimited());
        let model = if seed % 2 == 0 { random::dense(SIZES, rng) } else { random::sparse(SIZES, 2, rng) };
        let form = model.observable_form(&all).unwrap();
        let levels = ranks::levels(&form, &all).unwrap();
        (model, form, levels)
    })
}

/// The states of a level. Those after level `complete` are samples that hold only core histories.
fn states(form: &ObservableForm, levels: &[Level], level: usize, complete: usize) -> Rc<States> {
    let budget = |t| if t <= complete { Budget::unlimited() } else { Budget::new(Duration::ZERO) };
    (1..=level).fold(Rc::new(States::first(form, &levels[0])), |states, t| states.next(form, levels, &budget(t)).into())
}

fn chance(row: &[(usize, Q)], outcome: usize) -> Q {
    sparse::entry(row, outcome).cloned().unwrap_or_default()
}

/// The probability of an observation and then of a next state, from the tables.
fn passage(model: &Pomdp, t: usize, [o, a]: [usize; 2], s: usize, next: usize) -> Q {
    chance(&model.emissions(t).unwrap()[0].rows[s], o) * chance(&model.transitions(t)[a].rows[s], next)
}

/// For each future of `m` observations, its probability from each state.
fn futures(model: &Pomdp, t: usize, m: usize) -> Vec<Vec<Q>> {
    if m == 1 {
        return (0..2)
            .map(|o| model.emissions(t).unwrap()[0].rows.iter().map(|row| chance(row, o)).collect())
            .collect();
    }
    let earlier = |(o, a, later): (usize, usize, Vec<Q>)| {
        (0..3).map(|s| (0..3).map(|next| passage(model, t, [o, a], s, next) * &later[next]).sum()).collect()
    };
    iproduct!(0..2, 0..2, futures(model, t + 1, m - 1)).map(earlier).collect()
}

/// For each history of `t` actions, its probability together with each state.
fn joint_laws(model: &Pomdp, t: usize) -> Vec<Vec<Q>> {
    let Some(before) = t.checked_sub(1) else { return vec![sparse::to_dense(&model.initial, 3)] };
    let later = |(o, a, law): (usize, usize, Vec<Q>)| {
        (0..3).map(|next| (0..3).map(|s| passage(model, before, [o, a], s, next) * &law[s]).sum()).collect()
    };
    iproduct!(0..2, 0..2, joint_laws(model, before)).map(later).collect()
}

fn inner(function: &Sparse<Z>, law: &[Q]) -> Q {
    function.iter().map(|(s, x)| &law[*s] * x).sum()
}

#[test]
fn the_search_over_futures_bounds_the_longest_column_closely() {
    let mut rng = crate::base::seeded(0);
    for ((model, form, _), m) in models().zip((1..=4).cycle()) {
        let mut row = || sparse::from_dense((0..3).map(|_| Z::from(rng.random::<i128>())));
        let (rows, unit) = ([row(), row(), row(), row()], Z::from(1) << 120);
        let length = |future: &Vec<Q>| rows.iter().map(|row| inner(row, future).abs()).sum::<Q>() / &unit;
        let truth = futures(&model, 0, m).iter().map(length).max().unwrap();
        let map = Matrix::from_columns(&rows, 3);
        let found = columns::of_futures(&map, &unit, &form, 0, m, &Budget::unlimited()).unwrap().norm;
        assert!(truth <= found && found < truth + q(1, 1_000_000_000_000));
    }
}

#[test]
fn the_search_over_endings_bounds_a_function_on_all_histories_wherever_it_stops() {
    for ((model, form, levels), complete) in models().zip((0..=3).cycle()) {
        let states = states(&form, &levels, 3, complete);
        let tests = levels[3].core_tests().zip([3, -5]);
        let function = sparse::accumulate(tests.flat_map(|((_, test), c)| test.iter().map(move |(s, x)| (*s, x * c))));
        let laws = joint_laws(&model, 3).into_iter().filter(|law| law.iter().any(Signed::is_positive));
        let size = |law: Vec<Q>| inner(&function, &law).abs() / inner(&form.readouts[3].mass, &law);
        let truth = laws.map(size).max().unwrap();
        let bound = |work| reach::largest(&form, &states, function.clone(), &[], work, &Budget::unlimited());
        let bounds = [0, 100, 300, usize::MAX].map(|work| bound(work).unwrap().unwrap());
        assert!(bounds.iter().all(|bound| truth <= *bound) && bounds[3] <= truth * q(5, 4));
    }
}

#[test]
fn the_bounds_for_large_steps_hold_the_exact_alpha() {
    let (all, tests, mut ratios) = (Budget::unlimited(), Tests::Futures(3), Vec::new());
    for ((_, form, levels), complete) in models().zip((0..3).cycle()) {
        let exact = regularity(&form, &levels, &tests, Wanted::EveryStep, &all, &all).unwrap();
        let mut catalogue = Catalogue::new(&form, usize::MAX, &all);
        for (t, truth) in exact.0.iter().enumerate().filter_map(|(t, step)| Some((t, step.as_ref()?.alpha.exact()?))) {
            for listed in [None, catalogue.extremes(&tests, t).ok()] {
                let (states, gram) = (states(&form, &levels, t, complete), catalogue.gram(&tests, t).unwrap());
                let problem = Problem { form: &form, states, tests: &tests, gram, listed };
                let mut step = Step { alpha: Interval::new(Q::zero(), count(100)), histories: Vec::new() };
                let core = problem.start(&mut step, &all).unwrap();
                problem.refine(Some(core), &mut step, &all).unwrap();
                assert!(step.alpha.lower() <= truth && truth <= step.alpha.upper());
                ratios.push(step.alpha.upper() / step.alpha.lower());
            }
        }
    }
    assert!(ratios.len() > 100 && ratios.iter().sorted().nth(ratios.len() * 9 / 10).unwrap() < &count(2));
}

#[test]
fn a_rank_that_floats_invert_has_a_close_interval() {
    // After one action the law of the state, which is shown, is 2/3 and 1/3 on neighbours in a ring.
    let n = 70;
    let law = |i: usize| (0..n).map(|j| *["2/3", "1/3"].get((j + n - i) % n).unwrap_or(&"0")).collect_vec();
    let unit = |i: usize| (0..n).map(|j| usize::from(i == j)).collect_vec();
    let file = serde_json::json!({
        "format": "pomdp/1", "horizon": 2, "states": n, "actions": n, "observations": n, "initial": unit(0),
        "emission": (0..n).map(unit).collect_vec(), "transition": (0..n).map(|a| vec![law(a); n]).collect_vec(),
    });
    let model = crate::Model::parse(&file.to_string(), &crate::ReadOptions::default()).unwrap().model;
    let alpha = crate::Analysis::new(model, Budget::unlimited()).alpha().unwrap().unwrap();
    // A column of the inverse is (3/2) (-1/2)^k / (1 - 2^-n) for k below n, and its sizes sum to 3.
    assert!(*alpha.lower() <= q(1, 3) && q(1, 3) <= *alpha.upper());
    assert!(alpha.upper() - alpha.lower() < ratio(1.into(), 100_000.into()));
}
