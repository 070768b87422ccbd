use super::*;
use crate::base::seeded;
use crate::exact::q;
use crate::model::families::{Sizes, random};
use crate::model::{Model, Pomdp};
use crate::solve::belief::Prior;
use rand::RngExt;

/// Calls `test` for each prior and window, and each step that the window does not reach back from, with both exact
/// errors. The exact walk shares no arithmetic with the searches, and is itself tested against a brute force.
fn on_each_window(model: &Pomdp, test: impl Fn(&Filter, Span, [Q; 2])) {
    let all = Budget::unlimited();
    let updates = model.updates(&all).unwrap();
    for prior in [Prior::Uniform, Prior::Reachable, Prior::Spanner] {
        let filter = Filter::new(model, &updates, prior, &all).unwrap();
        for (window, step) in itertools::iproduct!(1..=3, 0..model.horizon()) {
            if let Some(span) = Span::ending_at(step, window) {
                test(&filter, span, walk::both_errors(&filter, span, &all).unwrap().errors);
            }
        }
    }
}

fn every_round_encloses_the_error(filter: &Filter, span: Span, exact: [Q; 2]) {
    let all = Budget::unlimited();
    let (model, work) = (FixedModel::new(filter, &all).unwrap(), Work::new(all));
    let errors = if span.end + 1 < filter.model.horizon() { 2 } else { 1 };
    for (error, exact) in [Error::Belief, Error::Prediction].into_iter().zip(exact).take(errors) {
        let mut search = Search::new(&model, span, error);
        while !search.has_seen_all() {
            search.refine(&work).unwrap();
            let found = search.enclosure();
            assert!(*found.lower() <= exact && exact <= *found.upper(), "{error:?}: {exact} is not in {found:?}");
        }
        assert!(search.enclosure().upper() - search.enclosure().lower() < q(1, 1 << 30));
        assert_eq!(walk::guided_error(filter, &search.tree(&work), &all).unwrap(), exact);
    }
}

#[test]
fn the_searches_agree_with_the_exact_walk() {
    for seed in 0..40 {
        let rng = &mut seeded(seed);
        let [states, actions, observations] = [2..=4, 1..=2, 1..=3].map(|range| rng.random_range(range));
        let sizes = Sizes { horizon: if actions * observations > 4 { 4 } else { 5 }, states, actions, observations };
        let model = match seed % 3 {
            0 => random::dense(sizes, rng),
            1 => random::sparse(sizes, 2, rng),
            _ => random::any_small(rng),
        };
        on_each_window(&model, every_round_encloses_the_error);
    }
}

#[test]
fn a_silent_start_and_chances_below_the_last_bit_are_enclosed() {
    let text = "discount: 1 values: reward states: 3 actions: 2 observations: 2 start: 0.3 0.7 0
        T: 0  0.9 0.1 0  0 0.8 0.2  0.5 0 0.5
        T: 1  1e-30 0.999999999999999999999999999999 0  1 0 0  0 0 1
        O: 0  0.6 0.4  0.1 0.9  1 0
        O: 1  0.999999999999999999999999999999 1e-30  1 0  1 0";
    let model = Model::parse(text, &Default::default()).unwrap().model;
    on_each_window(model.pomdp().unwrap(), every_round_encloses_the_error);
}

#[test]
fn a_few_rounds_bound_a_step_far_beyond_their_reach() {
    let all = Budget::unlimited();
    let model = Model::family("tiger", &["horizon=16"], 0).unwrap();
    let (model, span) = (model.pomdp().unwrap(), Span::ending_at(15, 1).unwrap());
    let updates = model.updates(&all).unwrap();
    let filter = Filter::new(model, &updates, Prior::Uniform, &all).unwrap();
    let (fixed, work) = (FixedModel::new(&filter, &all).unwrap(), Work::new(all));
    let mut search = Search::new(&fixed, span, Error::Belief);
    while work.done() < 1_000_000 {
        search.refine(&work).unwrap();
    }
    let ([exact, _], found) = (walk::both_errors(&filter, span, &all).unwrap().errors, search.enclosure());
    assert!(!search.has_seen_all() && *found.lower() <= exact && exact <= *found.upper());
    assert!(found.upper() - found.lower() < q(1, 4), "{found:?}");
}

#[test]
fn steps_that_the_walk_left_open_become_exact() {
    let all = Budget::unlimited();
    let model = random::dense(Sizes { horizon: 4, states: 3, actions: 3, observations: 2 }, &mut seeded(1));
    let updates = model.updates(&all).unwrap();
    let filter = Filter::new(&model, &updates, Prior::Uniform, &all).unwrap();
    let mut errors = step_errors(&filter, 1, &Budget::new(std::time::Duration::ZERO));
    assert_eq!(errors.belief[3], Interval::new(count(0), count(2)));
    let open = (1..4).filter_map(|step| Span::ending_at(step, 1)).collect_vec();
    errors.enclose(&filter, &open, &all).unwrap();
    let exact = step_errors(&filter, 1, &all);
    assert_eq!((errors.belief, errors.prediction), (exact.belief, exact.prediction));
}
