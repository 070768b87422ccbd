//! Inputs on which shortcuts to the best α give a wrong answer.

use crate::command::{Scratch, ends, exact, json, output, q, refused};
use crate::reference::best_alpha;
use itertools::Itertools;
use pomcheck::Q;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

const SPIRAL: [&str; 4] = ["0 2/3 1/3", "1/3 0 2/3", "2/3 1/3 0", "0 1 0"];

fn identity(n: usize) -> Vec<Vec<usize>> {
    (0..n).map(|i| (0..n).map(|j| usize::from(i == j)).collect()).collect()
}

/// A model whose predictive states after one step are the given laws.
pub fn menu(laws: &[&str]) -> String {
    let n = laws[0].split(' ').count();
    let transition = laws.iter().map(|law| vec![law.split(' ').collect_vec(); n]).collect_vec();
    json!({"format": "pomdp/1", "horizon": 2, "states": n, "actions": laws.len(), "observations": n, "initial": identity(n)[0], "emission": identity(n), "transition": transition}).to_string()
}

/// The least `‖K⁺‖`.
fn norm(laws: &[&str]) -> Q {
    exact(&json("analyze - --m 1 --only alpha", &menu(laws))["alpha_per_step"][1]).recip()
}

#[test]
fn extreme_points_do_not_suffice_for_a_square_matrix() {
    let corners = ["0 1/2 1/2", "1/2 0 1/2", "1/4 3/4 0", "3/4 1/4 0"];
    let with = |point| norm(&[&corners[..], &[point]].concat());
    assert_eq!([norm(&corners), with("1/4 1/4 1/2"), with("13/50 13/50 12/25")], ["4", "3", "19/6"].map(q));
}

#[test]
fn extreme_points_do_not_suffice_for_a_tall_matrix() {
    let points = ["0 1/2 0 1/2", "0 1/2 1/2 0", "1/2 0 1/2 0", "1/2 0 0 1/2", "0 1/2 1/4 1/4"];
    assert_eq!([norm(&points[..4]), norm(&points)], ["3", "5/2"].map(q));
}

#[test]
fn the_largest_volume_is_not_the_best() {
    assert_eq!([norm(&SPIRAL[1..]), norm(&SPIRAL)], ["5/2", "7/3"].map(q));
}

#[test]
fn single_swaps_do_not_reach_the_best() {
    assert_eq!(norm(&[&SPIRAL[..3], &["1 0 0", "1/3 2/3 0"]].concat()), q("2"));
}

#[test]
fn a_part_of_a_basis_does_not_bound_the_whole() {
    let points = ["1/2 1/2 0", "1/3 1/2 1/6", "1/2 0 1/2"];
    assert_eq!([norm(&points[..2]), norm(&points)], ["22/3", "7"].map(q));
}

#[test]
fn the_best_histories_do_not_extend_those_of_the_step_before() {
    let (blank, draw) = (vec![[1, 0, 0]; 3], SPIRAL.map(|law| vec![law.split(' ').collect_vec(); 3]));
    let shift = (0..4).map(|a| (0..3).map(|s| identity(3)[(s + a) % 3].clone()).collect_vec()).collect_vec();
    let file = json!({"format": "pomdp/1", "horizon": 3, "states": 3, "actions": 4, "observations": 3, "initial": [1, 0, 0], "emission": [blank, blank, identity(3)], "transition": [draw, shift]});
    assert_eq!(exact(&json("analyze - --m 2 --only alpha", &file.to_string())["alpha_per_step"][2]), q("1"));
}

#[test]
fn the_cut_search_agrees_with_enumeration_on_random_menus() {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    for _ in 0..40 {
        let n = rng.random_range(3..=4);
        let mut law = || {
            let weights = (0..n).map(|_| rng.random_range(0..5)).collect_vec();
            weights.iter().map(|w| format!("{}/{}", w + 1, weights.iter().sum::<usize>() + n)).join(" ")
        };
        let laws = (0..9).map(|_| law()).collect_vec();
        let states = laws.iter().map(|law| law.split(' ').map(q).collect_vec()).collect_vec();
        assert_eq!(
            norm(&laws.iter().map(String::as_str).collect_vec()).recip(),
            best_alpha(&states, crate::reference::rank(states.clone())),
            "{laws:?}"
        );
    }
}

#[test]
fn past_the_exact_rank_the_interval_holds_the_norm_of_the_only_basis() {
    let n = 26;
    let laws =
        (0..n).map(|i| (0..n).map(|j| ["2/3", "1/3"].get((j + n - i) % n).unwrap_or(&"0")).join(" ")).collect_vec();
    let states = laws.iter().map(|law| law.split(' ').map(q).collect_vec()).collect_vec();
    let [lower, upper] = ends(
        &json("analyze - --m 1 --only alpha", &menu(&laws.iter().map(String::as_str).collect_vec()))["alpha_per_step"]
            [1],
    );
    let truth = best_alpha(&states, n);
    assert!(lower <= truth && truth <= upper && &truth - lower < q("1e-10") && upper < truth * q("3"));
}

#[test]
fn users_may_give_their_own_core_tests() {
    let (scratch, lock) = (Scratch::new(), output("model lock p=1/3 horizon=3", ""));
    let alpha = |tests: Value| {
        let path = scratch.write("tests.json", json!({"format": "tests/1", "tests": tests}).to_string());
        json(&format!("analyze - --tests {path} --only alpha"), &lock)
    };
    assert_eq!(
        alpha(json!(["good", "bad", "dummy"]))["alpha_per_step"],
        json("analyze - --m 1 --only alpha", &lock)["alpha_per_step"]
    );
    let short = alpha(json!([["2"], ["good", "dummy"], ["0", "1"]]));
    assert_eq!(
        (exact(&short["alpha_per_step"][0]), exact(&short["alpha_per_step"][1]), &short["m"]),
        (q("2/3"), q("1/6"), &Value::Null)
    );
    assert!(alpha(json!(["dummy"]))["alpha"].is_null());
    let path = scratch.write("late.json", r#"{"format": "tests/1", "tests": [["0"], ["0"], ["0 0 0"]]}"#);
    refused(&format!("analyze - --tests {path}"), &lock, &["late.json, line 1", "past the horizon"]);
}
