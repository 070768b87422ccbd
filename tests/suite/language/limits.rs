//! At each limit a file is read or judged, and past it refused or left undecided, in 2 GiB of memory.

use super::outcome;
use crate::command::{Run, finish};
use itertools::Itertools;
use std::process::Command;

fn check(text: &str) -> Run {
    let (program, arguments) =
        (env!("CARGO_BIN_EXE_pomcheck"), "check - --json --random 1 --threads 2 --budget unlimited");
    let mut command = Command::new(if cfg!(target_os = "linux") { "sh" } else { program });
    if cfg!(target_os = "linux") {
        command.args(["-c", r#"ulimit -v 2097152 && exec "$0" "$@""#, program]);
    }
    finish(command.args(arguments.split(' ')), text)
}

#[track_caller]
fn counts_as(expected: &str, text: &str, part: &str) {
    let found = check(text);
    let report = serde_json::from_str(&found.out).unwrap_or_else(|_| panic!("{text:.300}\n{:.2000}", found.err));
    assert_eq!(outcome(&report), expected, "{text:.300}\n{:.2000}", found.out);
    assert!(found.out.contains(part), "{text:.300}\n{:.2000}", found.out);
}

#[track_caller]
fn is_refused(text: &str, part: &str) {
    let found = check(text);
    assert!(found.code == 2 && found.err.contains(part), "{text:.300}\n{:.2000}", found.err);
    assert!(found.err.len() < 20_000, "{:.2000}", found.err);
}

fn each(count: usize, separator: &str, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).join(separator)
}

/// `text(most)` holds, and each larger one is refused.
#[track_caller]
fn has_limit(most: usize, far: usize, part: &str, text: impl Fn(usize) -> String) {
    counts_as("holds", &text(most), "");
    [most + 1, far].into_iter().for_each(|count| is_refused(&text(count), part));
}

/// Families that each read the one before, under this many signs.
fn families(count: usize, signs: usize) -> String {
    let family = |k: usize| {
        let horizon = if k == 0 { "1".to_owned() } else { format!("{}f{}().H", "- ".repeat(signs), k - 1) };
        format!(
            "family f{k}(): horizon {horizon} states 1 actions 1 observations 1 initial(s) = 1 emission(h, s, o) = 1 transition(h, a, s, t) = 1"
        )
    };
    format!("{} lemma a: claim f{}().H == 1", each(count, "\n", family), count - 1)
}

#[test]
fn the_text_has_limits() {
    has_limit(200_000, 3_000_000, "limit of 200000 characters", |n| {
        format!("lemma a: claim 0 < 1 #{}", "é".repeat(n - 22))
    });
    for (open, close) in
        [("(", ")"), ("+", ""), ("abs(", ")"), ("1^", ""), ("sum(i in 1: ", ")"), ("if 1 < 0 then 0 else ", "")]
    {
        has_limit(64, 9_000, "limit of 64 levels", |n| {
            format!("lemma a: claim 0 < {}1{}", open.repeat(n), close.repeat(n))
        });
    }
    for (start, link) in [("", "not "), ("", "0 < 1 implies "), ("", "for every i in 1: "), ("x", "[0]"), ("x", ".H")] {
        is_refused(&format!("lemma a: claim {start}{} 0 < 1", link.repeat(9_000)), "limit of 64 levels");
    }
    let names = |n| each(n, ", ", |k| format!("x{k}"));
    has_limit(16, 9_000, "limit of 16 variables", |n| {
        format!("lemma a: claim for every {} in 1: 0 < 1", names(n).replace(",", " in 1,"))
    });
    has_limit(16, 9_000, "limit of 16 variables", |n| format!("def f({}) = 1 lemma a: claim 0 < 1", names(n)));
    has_limit(200, 9_000, "limit of 200 names", |n| format!("lemma a: given {}: size claim 0 < 1", names(n)));
    has_limit(8, 500, "limit of 8 families", |n| families(n, 60));
    is_refused("lemma a: claim 2^10001 > 0", "limit of ±10000");
    is_refused("lemma a: claim (10^1000)^1000 > 0", "limit of 32768 bits");
    is_refused(&format!("lemma a: claim {}", "x < ".repeat(40_000) + "1"), "more errors");
}

#[test]
fn long_flat_text_is_within_them() {
    counts_as("holds", &format!("lemma a: claim 0{} == 90000", "+1".repeat(90_000)), "");
    counts_as("holds", &format!("lemma a: claim 0 < 1{}", " and 0<1".repeat(20_000)), "");
    counts_as("holds", &format!("lemma a: claim 0{} > 1", "+sqrt(2)".repeat(2_000)), "");
}

#[test]
fn definitions_are_not_written_out_without_end() {
    let chain = |n: usize| each(n, "\n", |k| format!("def f{}(x) = f{k}(x)", k + 1));
    has_limit(398, 6_000, "400 levels", |n| format!("def f0(x) = x\n{}\nlemma a: claim f{n}(1) == 1", chain(n)));
    let doubling = each(60, "\n", |k| format!("def f{}(x) = f{k}(2 * x) + f{k}(2 * x + 1)", k + 1));
    is_refused(&format!("def f0(x) = x\n{doubling}\nlemma a: claim f60(1) > 0"), "limit of 400000 expressions");
    let growing = "def f(v) = if length(v) > 9 then 0 else f(zeros(length(v) + 1)) lemma a: claim f(zeros(1)) == 0";
    is_refused(growing, "past the limit");

    // Each is typed at a small depth, and only the test of linearity goes through them all.
    let lets =
        each(190, "\n", |k| format!("let f{}(pi) = {}f{k}(pi) assume f{}(rho) >= 0", k + 1, "- ".repeat(60), k + 1));
    let head = "lemma a: given M: pomdp given rho: policy(M) let f0(pi) = value(M, pi)";
    is_refused(&format!("{head}\n{lets}\nclaim max(pi in policies(M): f190(pi)) >= 0"), "400 levels");
}

#[test]
fn deep_evaluation_ends_before_the_stack() {
    const DEEPER: &str = "deeper than 3000 levels";
    let count_down = |n| format!("def f(n) = if n == 0 then 0 else 1 + f(n - 1) lemma a: claim f({n}) == {n}");
    counts_as("holds", &count_down(990), "");
    counts_as("not_decided", &count_down(1_000), DEEPER);
    for body in
        ["f(n + 1)", "sum(i in 1: f(n + 1))", "matrix(i in 1, j in 1: f(n + 1))[0, 0]", "E(i ~ ones(1): f(n + 1))"]
    {
        counts_as("not_decided", &format!("def f(n) = if n < 0 then 0 else {body} lemma a: claim f(0) == 0"), DEEPER);
    }
    for body in ["p(n + 1)", "for every i in 1: p(n + 1)", "0 < 1 and not p(n + 1)", "exists(indicator(p(n + 1)))"] {
        counts_as("not_decided", &format!("def p(n) = if n < 0 then 0 < 1 else {body} lemma a: claim p(0)"), DEEPER);
    }
    let lets = each(199, "\n", |k| format!("let x{} = {}x{k}", k + 1, "- ".repeat(60)));
    counts_as("not_decided", &format!("lemma a: let x0 = 1\n{lets}\nclaim x199 == 1"), DEEPER);
    let deep = "let deep(n) = if n == 0 then f0().H else deep(n - 1) horizon deep(900)";
    let nested = (0..7).fold(families(8, 0), |text, k| {
        text.replace(&format!("horizon f{k}().H"), &deep.replace("f0", &format!("f{k}")))
    });
    counts_as("not_decided", &nested, DEEPER);
    counts_as("holds", "def f(n) = if n == 0 then 2 else sqrt(1 + f(n - 1)) lemma a: claim 1 < f(700) < 2", "");
}

/// A model of 1,000 steps, with this many actions.
fn long(actions: usize, claim: &str) -> String {
    format!(
        "family line(H = 1000): horizon H states 1 actions {actions} observations 1 initial(s) = 1 emission(h, s, o) = 1
         transition(h, a, s, t) = 1 reward(h, o, a) = 1 lemma a: let M = line() claim {claim}"
    )
}

#[test]
fn the_longest_horizon_is_walked_or_left_undecided() {
    counts_as("holds", &long(1, "max(pi in policies(M): value(M, pi)) == M.value == 1000"), "");
    counts_as("holds", &long(1, "for every tau in histories(M, 1000): belief(M, tau)[0] == 1"), "");
    counts_as("skipped", &long(1, "line(1001).H > 0"), "from 1 to 1000");
    for claim in ["max(pi in policies(M): value(M, pi)) > 0", "for every tau in histories(M, 1000): tau.steps > 0"] {
        counts_as("not_decided", &long(2, claim), "steps of work");
    }
    counts_as("not_decided", &long(2, "for every pi in policies(M): sum(run(M, pi, 1000)) == 1"), "4000000 entries");
}

#[test]
fn work_and_memory_have_limits() {
    let claim = |expected, claim: &str, part| counts_as(expected, &format!("lemma a: claim {claim}"), part);
    claim("holds", "(matrix(i in 2000, j in 1: 1) * matrix(i in 1, j in 2000: 1))[0, 0] == 1", "");
    claim("holds", "sum(i in 4000000: 1) > 0", "");
    claim("not_decided", "length(vector(i in 4000001: 0)) > 0", "4000000 entries");
    claim("not_decided", "height(matrix(i in 2001, j in 2000: 0)) > 0", "4000000 entries");
    claim("not_decided", "sum(i in 10^18: i) > 0", "steps of work");
    claim("not_decided", "sum(i in -10^30..10^30: i) > 0", "62 bits");
    claim("not_decided", "product(i in 5: 10^3000 + i) > 0", "32768 bits");
    claim("not_decided", "exp(exp(exp(exp(1 + sum(i in 2: i))))) > 0", "32768 bits");
    claim("not_decided", "eigenvalue(matrix(i in 1200, j in 1200: 1 / (1 + i + j)), 1) > 0", "steps of work");
    // Each entry takes far more memory than a short fraction.
    for entry in ["9".repeat(9_000), "(i + 2^62) * (i + 2^62)".to_owned(), "sqrt(2) * i".to_owned()] {
        claim("not_decided", &format!("length(vector(i in 3000000: {entry})) > 0"), "steps of work");
    }
    // Multiplied out, each of many terms would hold a copy of a long sum.
    let side = "sqrt(1 + sqrt(1 + s * s) * s * s) * s * s";
    counts_as("tied", &format!("lemma a: let s = sum(i in 2..180: ln(i)) claim {side} == {side}"), "");
    let copies = each(30, ", ", |_| "length(2^62 * v)".to_owned());
    counts_as(
        "not_decided",
        &format!("lemma a: let v = vector(i in 10^6: i) claim max({copies}) > 0"),
        "steps of work",
    );
}

#[test]
fn empty_arrays_have_their_usual_meaning() {
    let lemma = |claim| {
        format!("lemma a: let v = zeros(0) let K = matrix(i in 2, j in 0: 1) let Z = transpose(K) * K claim {claim}")
    };
    for claim in [
        "norm1(v) == norm2(v) == norm_inf(v) == sum(v) == v * v == 0 and v == -v",
        "K * v == zeros(2) and K * pinv(K) == 0 * identity(2) and rank(K) == sigma(K, 1) == 0",
        "det(Z) == 1 and trace(Z) == left_inverse_norm(K) == 0 and inverse(Z) == Z^3",
    ] {
        counts_as("holds", &lemma(claim), "");
    }
    for missing in ["max(v) > 0", "v[0] > 0", "E(i ~ v: 1) > 0", "eigenvalue(Z, 1) > 0", "observability(K) > 0"] {
        counts_as("skipped", &lemma(missing), "");
    }
}

#[test]
fn a_huge_type_is_not_drawn() {
    let types = [
        "vector(10^9)",
        "vector(10^30)",
        "kernel(10^5, 10^5)",
        "pomdp(10^4, 10^4, 10^4, 1000)",
        "pomdp(2, 2, 2, 10^9)",
    ];
    for given in types.map(|ty| format!("x: {ty}")).into_iter().chain(["x(i in 10^9): size".to_owned()]) {
        counts_as("not_decided", &format!("lemma a: given {given} claim 0 < 1"), "");
    }
}
