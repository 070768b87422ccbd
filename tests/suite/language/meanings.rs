//! What does not exist, ties, and bounds on constants.

use super::{outcome, report};
use crate::command::{exact, q, refused};

/// Observation 1 is impossible, and no observation tells the states apart.
const BLIND: &str = "family blind(): horizon 2 states 2 actions 2 observations 2 initial(s) = 1/2
    emission(h, s, o) = 1 - o  transition(h, a, s, t) = 1/2  reward(h, o, a) = a";

#[track_caller]
fn count_as(expected: &str, claims: &[&str]) {
    for claim in claims {
        let report = report("-", &format!("{BLIND}\nlemma case: let M = blind() claim {claim}"));
        assert_eq!(outcome(&report), expected, "{claim}");
    }
}

#[test]
fn what_does_not_exist_is_skipped_and_never_holds() {
    let missing = [
        "1 / 0",
        "0 * (1 / 0)",
        "0^-1",
        "1 / (sqrt(2)^2 - 2)",
        "ln(0)",
        "sqrt(-1)",
        "min(i in 0: i)",
        "belief(M, history(1))[0]",
        "M.initial[2]",
        "M.emission(3)[0, 0]",
        "M.transition(2, 0)[0, 0]",
        "M.belief_error(1)[7]",
        "det(inverse(M.emission(1)))",
        "E(i ~ vector(j in 2: 1): i)",
    ];
    for x in missing {
        let claims = ["X == X", "X != X", "not X < 0", "X < 0 or 0 < 1", "X < 0 implies 0 < 1", "X < 0 implies 1 < 0"];
        count_as(
            "skipped",
            &claims.map(|claim| claim.replace('X', &format!("({x})"))).each_ref().map(|claim| &**claim),
        );
        count_as("holds", &[&format!("not exists({x})"), &format!("(if 0 < 1 then 1 else {x}) == 1")]);
        count_as("violated", &[&format!("{x} < 0 and 1 < 0")]);
        count_as("hypothesis_not_met", &[&format!("1 < 0 implies {x} < 0")]);
    }
}

#[test]
fn an_expectation_passes_over_what_has_no_chance() {
    count_as("holds", &["E(i ~ M.emission(1)[0]: 1 / (1 - i)) == 1"]);
    count_as("holds", &["max(pi in policies(M): E(tau ~ run(M, pi, 2): belief(M, tau)[0])) == 1/2"]);
}

#[test]
fn large_arrays_of_long_fractions_agree_with_sums_of_their_entries() {
    let given = "let K = matrix(i in 8, j in 9: (i^2 - 3 * j) * (1 + mod(i * j, 3)) / 7^(30 + mod(i + j, 4)))
        let x = vector(i in 8: (i - 2) / 3^50)  let y = x * K  let n = sum(j in 9: abs(y[j]))";
    for claim in [
        "for every j in 9: y[j] == sum(i in 8: x[i] * K[i, j])",
        "for every i in 8: (K * y)[i] == sum(j in 9: K[i, j] * y[j])",
        "for every i, k in 8: (K * transpose(K))[i, k] == sum(j in 9: K[i, j] * K[k, j])",
        "norm1(y) == n and norm1(y / 5) == n / 5 and norm1(y * 5) == n * 5 and norm1(y * -5) == n * 5",
        "for every j in 9, c in 1..3: (y / c)[j] == y[j] / c and (y * c)[j] == y[j] * c",
        "zeros(8) * K == zeros(9) and norm1(y * sqrt(4)) == 2 * n and norm1(y * sqrt(2)) > n",
    ] {
        assert_eq!(outcome(&report("-", &format!("lemma case: {given} claim {claim}"))), "holds", "{claim}");
    }
}

#[test]
fn large_matrices_have_their_ranks_and_projections() {
    let given = "let K = matrix(i in 20, j in 25: (i + j)^2 / (j + 1)^9)
        let inside = matrix(i in 5, j in 25: K[i, j] - K[2 * i + 7, j] / 3)
        let outside = matrix(i in 5, j in 25: (i + j)^3 / (j + 1)^9)  let P = pinv(K) * K";
    for claim in [
        "rank(K) == 3 and rank(transpose(K)) == 3 and rank(0 * K) == 0 and rank(identity(25)) == 25",
        "rank(matrix(i in 20, j in 20: 1 / (1 + i + j^3))) == 20",
        "inside * pinv(K) * K == inside * P == inside",
        "outside * pinv(K) * K == outside * P and outside * P != outside",
        "inside * pinv(K) * (2 * K) == 2 * inside",
    ] {
        assert_eq!(outcome(&report("-", &format!("lemma case: {given} claim {claim}"))), "holds", "{claim}");
    }
}

#[test]
fn an_empty_sum_of_arrays_is_zero() {
    count_as(
        "holds",
        &["sum(k in 1..0: M.initial) == zeros(2)", "M.reward(1) + sum(k in 0: M.reward(k)) == M.reward(1)"],
    );
    let lemma = "lemma case: given M: pomdp given n: size given v(k in 1..M.H - 1): vector(n + M.S)
        claim for every h in 1..M.H: norm1(sum(k in 1..h - 1: v(k))) <= sum(k in 1..h - 1: norm1(v(k)))";
    assert_eq!(report("- --random 50", lemma)["checks"][0]["tested"], 50);
}

#[test]
fn equal_irrational_numbers_are_never_told_apart() {
    const K: &str = "matrix(i in 2, j in 2: i + 2 * j + 1)";
    let settled = [
        ("sqrt(2) * sqrt(3)", "sqrt(6)"),
        ("ln(8) / ln(2)", "3"),
        ("exp(1/2)^2", "exp(1)"),
        ("1 / (sqrt(2) - 1)", "sqrt(2) + 1"),
        ("ln(2/3) + ln(3/2)", "0"),
        (&format!("sigma({K}, 1)"), &format!("sigma(transpose({K}), 1)")),
    ];
    for (x, y) in settled {
        count_as("holds", &[&format!("{x} == {y}"), &format!("{x} <= {y}"), &format!("not {x} > {y}")]);
        count_as("violated", &[&format!("{x} < {y}"), &format!("{x} != {y}")]);
    }
    let tied = [("sqrt(3 + 2 * sqrt(2))", "1 + sqrt(2)"), (&format!("sigma({K}, 1) * sigma({K}, 2)"), "2")];
    for (x, y) in tied {
        count_as("tied", &[&format!("{x} == {y}"), &format!("{x} >= {y}"), &format!("not {x} < {y}")]);
        count_as("not_decided", &[&format!("{x} < {y}"), &format!("{x} != {y}"), &format!("{x} <= {y} implies 1 < 0")]);
        count_as("violated", &[&format!("{x} + 10^-100 <= {y}")]);
        // Too near to tell, and false.
        count_as("tied", &[&format!("{x} + 10^-1000 <= {y}")]);
    }
}

#[test]
fn a_huge_exponent_is_not_taken_for_a_smaller_one() {
    count_as("not_decided", &["for every n in 64..64: matrix(i in 2, j in 2: abs(i - j))^(2^n) == identity(2)"]);
}

#[test]
fn a_bound_on_a_constant_is_never_above_a_valid_value() {
    // Each with the least valid value, or the infimum of those, and whether the search should come close.
    let claims = [
        ("x <= C", "1", true),
        ("x < C", "1", true),
        ("C * C >= 4 * x", "2", true),
        ("x / C <= 1/3", "3", true),
        ("exp(C) >= exp(2 * x)", "2", true),
        ("abs(C - 3) <= 1 - x or C >= 10", "3", true),
        ("C == 1/7 or C >= 5 * x", "1/7", true),
        ("(C - 2)^2 * (C - 9) >= x - 1", "2", false),
        ("floor(C) == 4 or C > 100 * x", "4", false),
        ("C > 1/2 implies C >= 8 * x", "0", false),
        ("(if C < 1 then 1 else C) >= x", "0", false),
        ("C * D >= x", "0", false),
    ];
    for (claim, sharp, is_close) in claims {
        let report =
            report("- --random 60", &format!("lemma case: given x: real in [0, 1] constant C, D claim {claim}"));
        assert_eq!(report["checks"], serde_json::json!([]), "{claim}");
        let found = exact(&report["constants"][0]["at_least"]);
        assert!(found <= q(sharp) && (!is_close || found >= q(sharp) * q("0.999")), "{claim}: {found}");
    }
}

#[test]
fn the_best_policy_has_the_optimal_value_on_generated_models() {
    for kind in ["", "latent", "general"] {
        let lemma = format!("lemma case: given M: {kind} pomdp claim max(pi in policies(M): value(M, pi)) == M.value");
        let check = &report("- --random 200", &lemma)["checks"][0];
        assert_eq!((check["verdict"].as_str(), check["tested"].as_u64()), (Some("holds"), Some(200)), "{check}");
    }
}

/// Each lemma of the text holds, and on instances that are not trivial.
#[track_caller]
fn all_hold(text: &str) {
    for check in report("- --random 150", text)["checks"].as_array().unwrap() {
        assert!(check["verdict"] == "holds" && check["nontrivial"] != 0 && check["skipped"] == 0, "{check}");
    }
}

#[test]
fn a_spanner_and_a_design_stand_for_all_rows() {
    all_hold(
        "setting points: given n, d: size given K: matrix(n, d) assume rank(K) > 0
        lemma spans in points:
          let C = K * pinv(spanner(K))
          claim C * spanner(K) == K and height(spanner(K)) == rank(K)
          claim for every i in n: norm_inf(C[i]) <= 1
          claim for every j in rows(spanner(K)): for some i in n: spanner(K)[j] == K[i]
        lemma levels in points:
          let Lambda = E(i ~ design(K, 1/20): outer(K[i], K[i]))
          claim rank(Lambda) == rank(K) and for every i in n: K[i] * pinv(Lambda) * K[i] <= 21/20 * rank(K)",
    );
    let missing = ["spanner(0 * identity(2))", "design(0 * identity(2), 1)", "design(identity(2), 0)"];
    missing.into_iter().for_each(|x| count_as("holds", &[&format!("not exists({x})")]));
}

#[test]
fn histories_are_joined_and_a_policy_turns_uniform() {
    all_hold(
        "setting episode: given M: pomdp given pi: policy(M) given tau: history(M, M.H)
        lemma joins in episode:
          claim for every k in 1..M.H - 1: join(prefix(tau, k), tau.action(k), suffix(tau, k + 1)) == tau
        lemma turns in episode:
          claim for every h in 0..M.H + 1, k in 1..M.H:
            act(then_uniform(pi, h), prefix(tau, k)) == (if k < h then act(pi, prefix(tau, k)) else uniform(M.A))
          claim occupancy(M, then_uniform(then_uniform(pi, 1), M.H), M.H) == reach(M, M.H)",
    );
}

#[test]
fn the_mean_over_a_run_and_its_next_action_is_linear_in_the_policy() {
    all_hold(
        "def paid(M, pi) = sum(h in 1..M.H: E(tau ~ run(M, pi, h), a ~ act(pi, tau): M.reward(h)[last_observation(tau), a]))
        lemma best: given M: pomdp claim max(pi in policies(M): paid(M, pi)) == M.value
        lemma drawn: given M: pomdp given pi: positive policy(M) claim paid(M, pi) == value(M, pi)",
    );
    for other in ["act(pi, prefix(tau, 1))", "act(then_uniform(pi, 2), tau)"] {
        let text = format!(
            "lemma a: given M: pomdp claim max(pi in policies(M): E(tau ~ run(M, pi, 2), a ~ {other}: a)) >= 0"
        );
        refused("check -", &text, &["not linear"]);
    }
}

#[test]
fn settings_are_taken_in_turn_and_a_common_one_counts_once() {
    let settings = "setting base: given x: real  setting once in base: let y = x  setting twice in base: let z = 2 * x
        setting total: let t = y + z";
    all_hold(&format!("{settings} lemma a in once, twice, total: claim t == 3 * x"));
    refused("check -", &format!("{settings} lemma a in once, total, twice: claim t == 3 * x"), &["`z`"]);
    refused(
        "check -",
        "setting a: let x = 1  setting b in a, b: let y = 1  lemma c in b: claim y == 1",
        &["stands in itself"],
    );
}

#[test]
fn the_window_filter_in_the_notation_of_porl2_is_that_of_the_solvers() {
    let notation = include_str!("../../../theorems/porl2/notation.lemma");
    let uniform = notation.replace("given b(h in 2..M.H - L + 1): distribution(M.S)", "let b(h) = uniform(M.S)");
    all_hold(&format!(
        "{uniform}
        lemma errors in any_window, true_filter:
          assume M.H >= 3
          claim for every h in 1..M.H: eps_b(h) == M.belief_error(L)[h]
          claim for every h in 1..M.H - 1: eps_p(h) == M.prediction_error(L)[h]
        lemma values in two_values:
          assume M.H >= 3
          claim gap == M.value_gap(L)"
    ));
}
