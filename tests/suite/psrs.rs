//! The type `psr`, and the built-ins that read a model as a PSR or as a vector of parameters.

use crate::command::{Scratch, output, run};
use serde_json::{Value, json};

/// Each built-in against the same thing computed from the tables, over all histories.
const IDENTITIES: &str = "
def followed_by(tau, u) =
  if u.steps > 1 then extend(followed_by(tau, prefix(u, u.steps - 1)), u.action(u.steps - 1), last_observation(u))
  else if tau.steps == 1 then u
  else extend(prefix(tau, tau.steps - 1), tau.action(tau.steps - 1), u.observation(1))
def b(f, tau) = if tau.steps == 1 then f.start
  else f.operator(tau.steps - 1, tau.observation(tau.steps - 1), tau.action(tau.steps - 1)) * b(f, prefix(tau, tau.steps - 1))
def written(f, h, m) = matrix(u in histories(f, m), tau in histories(f, h + 1): likelihood(f, followed_by(tau, u)))
def apart(f, g) = max(pi in policies(f): sum(tau in histories(f, f.H):
  weight(pi, tau) * abs(likelihood(f, tau) - likelihood(g, tau))))

lemma operators:
  given f: general psr
  claim for every h in 1..f.H, tau in histories(f, h), u in f.tests(h):
    b(f, tau)[u] == likelihood(f, followed_by(tau, f.test(h, u)))
  claim f.action_sequences == f.A^(min(f.m, f.H) - 1)
  claim f.alpha == 1 / max(h in 0..f.H - 1: max_column_sum(pinv(f.core_matrix(h))))

lemma ranks:
  given f: general psr
  claim for every h in 0..f.H - 1: rank(dynamics(f, h)) == rank(written(f, h, f.H - h))
  claim for every h in 0..f.H - 1, m in 1..f.H - h: rank(dynamics(f, h, m)) == rank(written(f, h, m))
  claim for every h in 0..f.H - 1: f.psr_rank[h]
    == rank(matrix(u in f.tests(h + 1), i in f.psr_rank[h]: b(f, f.core_history(h, i))[u]))
  claim for every m in 1..f.H, u in histories(f, m): predictions(f, 0, u)[0] == likelihood(f, u)

lemma two_systems:
  given f: psr
  given g: psr like f
  claim for every h in 1..f.H: g.tests(h) == f.tests(h) and g.reward(h) == f.reward(h)
  claim distance(f, with_parameters(f, parameters(g))) == distance(f, g)
  claim max(pi in policies(f): value(f, pi)) == f.value

lemma signed_operators:
  given f: general psr
  given x: vector(length(parameters(f)))
  let g = with_parameters(f, x)
  claim parameters(g) == x and distance(f, g) == apart(f, g) and not exists(g.value)
";

const SIGNED_TABLES: &str = "
lemma signed_tables:
  given M: general pomdp
  given x: vector(length(entries(M)))
  let N = with_entries(M, x)
  claim entry_distance(M, N) == norm_inf(entries(M) - x) and with_entries(M, entries(M)).value == M.value
  claim distance(M, N) == max(pi in policies(M): sum(tau in histories(M, M.H):
    weight(pi, tau) * abs(likelihood(M, tau) - likelihood(N, tau))))
";

fn checks(arguments: &str, input: &str) -> Vec<Value> {
    let found = run(&format!("check {arguments} --json"), input);
    let report: Value = serde_json::from_str(&found.out).unwrap_or_else(|_| panic!("{}", found.err));
    report["checks"].as_array().unwrap().clone()
}

#[test]
fn the_built_ins_agree_with_the_tables() {
    for check in checks("- --random 60", &[IDENTITIES, SIGNED_TABLES].concat()) {
        assert!(check["verdict"] == "holds" && check["tested"].as_u64() >= Some(30), "{check}");
    }
}

#[test]
fn a_model_without_states_is_a_psr() {
    let scratch = Scratch::new();
    let psr = output("convert - --to psr", &output("model lock horizon=3", ""));
    let file = scratch.write("own.lemma", IDENTITIES);
    for check in checks(&format!("{file}:operators {file}:ranks {file}:two_systems --model -"), &psr) {
        assert_eq!(check["verdict"], "holds", "{check}");
    }
}

#[test]
fn a_counterexample_keeps_its_tests_and_replays() {
    let scratch = Scratch::new();
    let text = "lemma shortest: given f: psr assume f.psr_rank == 1 claim f.m == 1";
    run(&format!("check - --random 200 --witness-out {}", scratch.path("out")), text);
    let mut file: Value = serde_json::from_str(&scratch.read("out/shortest.json")).unwrap();
    assert!(file["instance"]["f"]["m"].as_u64() > Some(1) && file["instance"]["f"]["model"]["states"] == 1, "{file}");
    assert_eq!(checks("--replay -", &file.to_string())[0]["verdict"], "violated");

    file["instance"]["f"]["m"] = json!(1);
    assert_eq!(checks("--replay -", &file.to_string())[0]["verdict"], "holds");
    file["instance"]["f"]["model"] = serde_json::from_str(include_str!("../cases/dense-0.json")).unwrap();
    assert!(run("check --replay -", file.to_string()).out.contains("its tests are not core"));
}

#[test]
fn a_witness_of_the_catalogue_has_its_tests_beside_its_model() {
    let scratch = Scratch::new();
    let found = checks(&format!("crane.lemma-16:no-sequences --witness-out {}", scratch.path("out")), "");
    let instance = &found[0]["witness"]["instance"];
    assert!(instance["m"] == 2 && instance["model"]["states"] == 1, "{instance}");
    let replayed = checks("--replay -", &scratch.read("out/crane.lemma-16_no-sequences.json"));
    assert_eq!(replayed[0]["witness"], found[0]["witness"]);
}

#[test]
fn a_statement_that_lists_histories_takes_the_first_steps_of_a_long_model() {
    let check = &checks("crane.remark-3 --model lock --horizon 20", "")[0];
    assert!(check["verdict"] == "holds" && check["detail"] == "on the first 4 steps", "{check}");
}
