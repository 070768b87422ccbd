//! The search: what it finds in corners, what it says of a survivor, and its bounds on constants.

use crate::command::{Scratch, exact, q, run, run_words};
use crate::examples::check;
use itertools::Itertools;
use serde_json::{Value, json};

fn lemma(clauses: &str, flags: &str) -> Value {
    let mut report = check(&format!("- {flags}"), &format!("lemma l: {clauses}"));
    report["checks"].get(0).cloned().unwrap_or_else(|| report["constants"][0].take())
}

fn refute(conjecture: &str, assumption: &str, flags: &str) -> Value {
    let assumed = ["--assume", assumption].into_iter().filter(|_| !assumption.is_empty());
    let found =
        run_words(["refute", conjecture, "--json"].into_iter().chain(assumed).chain(flags.split_whitespace()), "");
    serde_json::from_str(&found.out).unwrap_or_else(|_| panic!("{conjecture}: {}", found.err))
}

fn benchmark(file: &str) -> String {
    std::fs::read_to_string(format!("{}/bench/search/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn each_statement_of_the_benchmark_has_a_witness() {
    let (scratch, mut count) = (Scratch::new(), 0);
    for part in ["tuning", "held-out"] {
        let [witnesses, conjectures]: [Value; 2] = ["witnesses", "conjectures"]
            .map(|file| serde_json::from_str(&benchmark(&format!("{part}/{file}.json"))).unwrap());
        let text = benchmark(&format!("{part}/statements.lemma"));
        for name in text.lines().filter_map(|line| line.strip_prefix("lemma ")?.strip_suffix(':')) {
            let file = json!({"format": "lemma-witness/1", "lemma": name, "instance": witnesses[name], "text": [text]});
            assert_eq!(run("check --replay -", file.to_string()).code, 1, "{name}");
            count += 1;
        }
        for entry in conjectures.as_array().unwrap() {
            let path = scratch.write("witness.json", witnesses[entry["name"].as_str().unwrap()].to_string());
            let assumption = entry["assume"]
                .as_array()
                .unwrap()
                .iter()
                .map(|text| format!("({})", text.as_str().unwrap()))
                .join(" and ");
            let found = refute(entry["conjecture"].as_str().unwrap(), &assumption, &format!("--model {path}"));
            assert_eq!((&found["verdict"], &found["instances"]), (&json!("violated"), &json!(1)), "{entry}");
            count += 1;
        }
    }
    assert!(count >= 60);
}

#[test]
fn lemmas_that_fail_only_in_a_corner_are_refuted_and_sampling_misses_them() {
    for clauses in [
        // Near a face, at two nearly equal arguments, and in a narrow window.
        "given p: distribution(3) claim min(p) == 0 or min(p) >= 1e-25",
        "given p, q: positive distribution(3) assume min(p) > 1/4 claim p == q or norm1(p - q) > 1e-8",
        "given K: kernel(2, 3) claim not (0.31415 < sigma(K, 2) < 0.31416)",
        // At a size that the statement names, and at one that it does not.
        "given S, O: size given K: kernel(S, O) claim rank(K) <= 36",
        "given n: size given p: distribution(n) claim entropy(p) <= 4",
        "given n: integer in 2..900 given x: vector(n) claim norm1(x)^2 <= 400 * (x * x)",
        // On an equation, and where three parts must turn at once.
        "given x, y: real assume 7 * x + 13 * y == 1/17 claim x < 3/2",
        "given x: real in [0, 1] claim 101 * x + 1/7 != 38",
        "given x, y, z: real claim abs(x - 0.37) > 1/500 or abs(y - x - 5.1) > 1/500 or abs(z * y - 2) > 1/500",
    ] {
        assert_eq!(lemma(clauses, "")["verdict"], "violated", "{clauses}");
        assert_ne!(lemma(clauses, "--sampling-only --random 2000")["verdict"], "violated", "{clauses}");
    }
}

#[test]
fn conjectures_that_fail_only_in_a_corner_are_refuted() {
    for (conjecture, assumption) in [
        ("belief_error(2) <= belief_error(1)", ""),
        ("belief_error(4) <= belief_error(3)", ""),
        ("gamma == 0", "S >= 8"),
        ("psr_rank <= 10", ""),
        ("psr_rank <= 5 * O", ""),
        ("A < 4 or O < 5 or H < 6", ""),
        ("gamma == 0 or gamma >= 1e-6", ""),
        ("not (0.700 < gamma < 0.701)", ""),
        ("transition_rank < 23", "S == 23 and A == O + 3"),
    ] {
        assert_eq!(refute(conjecture, assumption, "--random 30000")["verdict"], "violated", "{conjecture}");
    }
}

#[test]
fn the_best_and_the_worst_policy_are_tried() {
    // At a horizon of 20, the optimal policy is too large for a table.
    for (conjecture, model) in
        [("regret > 0", "tiger"), ("regret > 0", "tiger --horizon 20"), ("policy_value > -200", "tiger")]
    {
        assert_eq!(
            refute(conjecture, "", &format!("--model {model}"))["verdict"],
            "violated",
            "{conjecture} on {model}"
        );
    }
    let squared = "given M: general pomdp given pi: policy(M) claim (M.value - value(M, pi))^2 > 0";
    assert_eq!(lemma(squared, "--model tiger")["verdict"], "violated");
    for near in [
        "positive policy(M) claim value(M, pi) < 2",
        "policy(M) claim (M.value - value(M, pi))^2 == 0 or M.value - value(M, pi) > 1e-6",
        "policy(M) claim not (-30 < value(M, pi) < -29)",
    ] {
        let found = lemma(&format!("given M: general pomdp given pi: {near}"), "--model tiger --horizon 3");
        assert_eq!(found["verdict"], "violated", "{near}");
    }
    let positive = lemma("given M: pomdp given pi: positive policy(M) claim value(M, pi) <= M.value", "--random 200");
    let kinds = positive["kinds"].as_object().unwrap().keys().filter(|kind| kind.ends_with("policy")).join(", ");
    assert_eq!(kinds, "nearly optimal policy, nearly worst policy, randomised policy, uniform policy");
    let found = lemma("given M: pomdp given pi: policy(M) claim value(M, pi)^2 <= M.value^2", "--random 200");
    for kind in ["optimal", "worst", "uniform", "deterministic", "randomised"] {
        assert!(found["kinds"][format!("{kind} policy")]["nontrivial"].as_u64().unwrap() > 0, "{kind}");
    }
}

#[test]
fn doubles_decide_nothing() {
    // In doubles, each is false or has no value on many instances.
    for claim in ["x + 1e-30 > x", "(x + 10^20) - 10^20 == x", "exp(-900 * x) > 0", "sqrt(x + 1e-40) > sqrt(x)"] {
        let found = lemma(&format!("given x: real in [1/3, 1] claim {claim}"), "--random 400");
        assert_eq!((&found["verdict"], &found["instances"]), (&json!("holds"), &json!(400)), "{claim}");
        assert!(found["estimates"].as_u64().unwrap() > 0);
    }
    // Doubles cannot tell these sides apart, and fractions can.
    assert_eq!(lemma("given x: real in [1/3, 1] claim x + 1e-30 <= x", "")["verdict"], "violated");
}

#[test]
fn a_survivor_says_what_was_tried_and_what_was_not() {
    let clauses = "given S: size given K: kernel(S, S)
        claim dobrushin(K) <= 1
        claim trace(K) > S implies rank(K) == 7
        claim (if S == 0 then 5 else S) >= 1";
    let found = lemma(clauses, "--random 1200");
    for kind in ["random", "identity", "chain", "lock", "block", "near-singular", "optimised"] {
        assert!(found["kinds"][kind]["nontrivial"].as_u64().unwrap() > 0, "{kind}: {found}");
    }
    let largest = found["sizes"]["S"][1].as_u64().unwrap();
    let never = json!(["`rank(K) == 7` on line 3", "the branch `5` on line 4", format!("S > {largest}")]);
    assert!(largest >= 12 && found["never_reached"] == never, "{found}");
    let text = run("check - --random 200", format!("lemma l: {clauses}")).out;
    assert!(["kinds", "never reached", "tightest", "rank(K) == 7"].iter().all(|part| text.contains(part)), "{text}");

    let found = refute("value <= H and (S < 0 implies gamma > 2)", "", "--random 300");
    assert!(found["never_reached"][0] == "`gamma > 2`" && found["nontrivial"] == 300, "{found}");
}

#[test]
fn of_sides_with_opposite_signs_the_nearest_are_the_tightest() {
    let found = lemma("given x: real in [-200, -1] claim x < 2", "--random 200");
    assert_eq!(exact(&found["tightest"]["left"]), q("-1"));
}

#[test]
fn a_verdict_says_when_every_instance_was_trivial_or_skipped() {
    let trivial = lemma("given x: real claim x - x <= 2 * (x - x)", "--random 50");
    assert!(trivial["nontrivial"] == 0 && trivial["detail"].as_str().unwrap().contains("trivial"));
    assert_eq!(lemma("given x: real in [2, 3] claim x - x <= ln(x^2) - 2 * ln(x)", "--random 50")["nontrivial"], 0);
    assert!(lemma("given x: real claim x <= x", "--random 50")["detail"].is_null());
    assert!(refute("S - S <= H - H", "", "--random 50")["detail"].as_str().unwrap().contains("trivial"));
    assert!(run("refute S-S<=H-H --random 50", "").out.contains("holds only trivially"));
    assert!(run("check - --random 50", "lemma l: given x: real claim 1 / (x - x) > 0").out.contains("all skipped"));
}

#[test]
fn a_budget_that_ends_after_the_needed_instances_leaves_a_verdict() {
    let scratch = Scratch::new();
    let shard = run("check - --shard 1/1", "lemma l: given x: integer in 0..9 claim x < 10").out;
    let merged = |kept: usize| {
        let mut file: Value = serde_json::from_str(&shard).unwrap();
        file["results"][0]["tallies"].as_object_mut().unwrap().retain(|unit, _| unit.parse::<usize>().unwrap() < kept);
        let report = run(&format!("merge {} --json", scratch.write("shard.json", file.to_string())), "").out;
        let found = serde_json::from_str::<Value>(&report).unwrap()["checks"][0].take();
        json!([found["verdict"], found["instances"], found["ended_by_budget"]])
    };
    assert_eq!(merged(5), json!(["undecided", 1000, true]));
    assert_eq!(merged(6), json!(["holds", 2000, true]));
    assert_eq!(merged(99)[2], false);
}

#[test]
fn only_a_budget_in_seconds_makes_a_search_go_further() {
    let instances = |budget| {
        lemma("given x: real claim x < x + 1", &format!("--sampling-only --budget {budget}"))["instances"].take()
    };
    assert_eq!([instances("unlimited"), instances("1e9")], [26_000, 90_000]);
}

#[test]
fn a_sharp_constant_is_approached_from_below() {
    let known: Value = serde_json::from_str(&benchmark("constants.json")).unwrap();
    for name in ["pinsker", "hoeffding", "hellinger_above_tv", "khintchine", "third_central_moment", "bayes_step"] {
        let found = check(&format!("bench/search/constants.lemma:{name} --random 4000"), "")["constants"][0].take();
        let (at_least, sharp) = (exact(&found["at_least"]), q(known[name]["sharp"].as_str().unwrap()));
        assert!(&sharp * q("0.99") <= at_least && at_least <= sharp, "{name}: {at_least}");
        assert!(found["estimate"]["by_size"].as_array().unwrap().iter().all(|own| own["trend"] != "grows"), "{found}");
    }
}

#[test]
fn a_hidden_size_is_named_and_plotted() {
    let scratch = Scratch::new();
    let clauses = "given S, O: size given K: kernel(S, O) constant C claim frobenius(K) <= C";
    let found = lemma(clauses, &format!("--random 1000 --plot {}", scratch.path("plot.svg")));
    let trends =
        json!([{"size": "S", "trend": "grows", "power": 0.5}, {"size": "O", "trend": "levels-off", "power": null}]);
    assert_eq!(found["estimate"]["by_size"], trends, "{found}");
    assert!(["<svg", "C by S", "C by O"].iter().all(|part| scratch.read("plot.svg").contains(part)));
    assert!(run("check - --random 400", format!("lemma l: {clauses}")).out.contains("estimate: seems to grow with S"));

    for claim in ["sqrt(x) <= C * x", "ln(1 / x) <= C"] {
        let endless = lemma(&format!("given x: real in (0, 1) constant C claim {claim}"), "--random 1000");
        assert_eq!(endless["estimate"]["seems_unbounded"], true, "{claim}");
    }
    let none = run(&format!("check - --plot {}", scratch.path("none.svg")), "lemma l: claim 0 < 1");
    assert!(none.err.contains("there is no plot") && !std::path::Path::new(&scratch.path("none.svg")).exists());
}

#[test]
fn a_counterexample_outside_the_papers_form_replays() {
    let scratch = Scratch::new();
    let clauses = "given M: general pomdp(2, 2, 2, 2) claim M.emission(2, 0) == M.emission(2, 1)";
    lemma(clauses, &format!("--witness-out {}", scratch.path("found")));
    assert_eq!(run("check --replay -", scratch.read("found/l.json")).code, 1);
}

#[test]
fn a_rise_that_ends_is_not_called_growth_without_end() {
    let estimate =
        |clauses: &str| lemma(&format!("given n: size {clauses}"), "--random 2000")["estimate"]["summary"].clone();
    assert_eq!(estimate("constant C claim n^3 <= C * exp(n / 10)"), "seems to level off in n");
    assert_eq!(estimate("constant C assume n >= C claim ln(n) <= n / 10"), "seems to level off in n");
    assert_eq!(estimate("constant C claim n^3 <= C * n^2"), "seems to grow with n (about as n^1.0)");
    let searched = estimate("given x: real in [0, 1] constant C claim x * n^3 <= C * exp(n / 10)");
    assert!(searched.as_str().unwrap().contains(", but no larger n up to "), "{searched}");
}

#[test]
fn the_largest_bound_that_is_reported_is_not_taken_for_a_limit() {
    for clauses in ["constant C claim 10^n <= C * n", "given x: real in [0, 1] constant C claim x * n^n <= C"] {
        let found = lemma(&format!("given n: size {clauses}"), "--random 2500");
        assert!(exact(&found["at_least"]) > q("9e47"), "{found}");
        assert_eq!(found["estimate"]["summary"], "seems to grow with n (fast, as an exponential would)", "{found}");
    }
}

#[test]
fn a_constant_that_nothing_raises_is_not_said_to_have_no_bound() {
    let text = |constant: &str, claim: &str| {
        run("check - --random 50", format!("lemma l: given x: real in [0, 1] constant {constant} claim {claim}")).out
    };
    let (least, free) = (text("C >= 1", "x / 2 <= C"), text("C", "-x <= C"));
    assert!(least.contains("no lower bound found for C") && !least.contains("`constant C"), "{least}");
    assert!(free.contains("no lower bound found for C") && free.contains("`constant C"), "{free}");
}
