//! The best policy with a window, and the optimum with the state seen, as commands and as quantities.

use crate::command::{Scratch, exact, json, output, q, refused};

#[test]
fn the_report_names_the_class_and_the_policy_attains_the_value() {
    let scratch = Scratch::new();
    let path = scratch.path("policy.json");
    let found = json(&format!("value tiger --horizon 6 --memory 2 --policy-out {path}"), "");
    assert!(found["memory"] == 2 && found["policies"] == "deterministic" && found["randomised_can_do_better"] == false);
    assert_eq!(json(&format!("value tiger --horizon 6 --policy {path}"), "")["value"], found["value"]);
    let policy: serde_json::Value = serde_json::from_str(&scratch.read("policy.json")).unwrap();
    assert!(policy["format"] == "policy/1" && policy["window"] == 2);
    assert!(exact(&found["value"]) < exact(&json("value tiger --horizon 6", "")["value"]));
    let text = output("value tiger --horizon 3 --memory 1", "");
    assert!(text.contains("best value with a window of 1: -1141/400") && text.contains("deterministic"), "{text}");
    assert_eq!(exact(&json("value tiger --horizon 3 --memory 1000000", "")["value"]), q("11549/5000"));
}

#[test]
fn a_window_is_positive_and_has_no_certificate() {
    let path = Scratch::new().path("file.json");
    refused("value tiger --memory 0", "", &["--memory"]);
    refused(&format!("value tiger --memory 2 --certificate {path}"), "", &["--memory", "--certificate"]);
    refused(&format!("value tiger --memory 2 --policy {path}"), "", &["--memory", "--policy"]);
}

#[test]
fn both_are_quantities_that_are_computed_only_on_request() {
    let found = json("analyze tiger --horizon 3 --window 2 --only memory_value,mdp_value", "");
    assert_eq!([exact(&found["memory_value"]), exact(&found["mdp_value"])], [q("11549/5000"), q("28.525")]);
    let usual = json("analyze lock --horizon 2", "");
    assert!(usual.get("memory_value").is_none() && usual.get("mdp_value").is_none());
    let psr = json("analyze tests/fixtures/psr-1.json --only memory_value,mdp_value", "");
    assert!(exact(&psr["memory_value"]) == q("1") && psr["mdp_value"].is_null());
    let swept = json("sweep tiger --horizon 3 --over L=1..3 --show memory_value", "");
    let values = [0, 1, 2].map(|point| exact(&swept["points"][point]["memory_value"]));
    assert_eq!(values, ["-2.8525", "11549/5000", "11549/5000"].map(q));
}

#[test]
fn a_lemma_may_name_them_and_keep_its_own_definitions_of_those_names() {
    let text = "def memory_value(M) = M.memory_value(1)
lemma more_memory_helps:
  given M: pomdp
  assume M.H <= 3
  let mdp_value = M.mdp_value
  claim memory_value(M) <= M.memory_value(2) <= M.memory_value(M.H) == M.value <= mdp_value
";
    let scratch = Scratch::new();
    let found = json(&format!("check {} --random 20", scratch.write("memory.lemma", text)), "");
    assert!(found["checks"][0]["verdict"] == "holds" && found["checks"][0]["tested"].as_u64() > Some(0), "{found}");
}
