//! Policies with names and probabilities, wherever a command reads one.

use crate::command::{Scratch, exact, json, output, q, refused, run};

/// It listens with probability about 1/3 and otherwise opens a door. Then it listens twice.
const THIRDS: &str = r#"{"format": "policy/1", "window": 1, "steps": [{"-": [0.333333, 0.333333, 0.333333]}, {}, {}]}"#;

#[test]
fn names_are_written_only_on_request() {
    let scratch = Scratch::new();
    let path = scratch.path("policy.json");
    for (flag, format, has_names) in [("", "policy/1", false), ("--policy-names", "policy/2", true)] {
        output(&format!("value tiger --horizon 3 --policy-out {path} {flag}"), "");
        let file = scratch.read("policy.json");
        assert!(file.contains(format) && file.contains(r#""- listen hear-left": "listen""#) == has_names, "{file}");
        assert_eq!(exact(&json(&format!("value tiger --horizon 3 --policy {path}"), "")["value"]), q("11549/5000"));
    }
    refused("value tiger --policy-names", "", &["--policy-out"]);
}

#[test]
fn a_row_is_repaired_with_a_warning_or_refused() {
    let scratch = Scratch::new();
    let command = format!("value tiger --horizon 3 --policy {}", scratch.write("thirds.json", THIRDS));
    assert_eq!(exact(&json(&command, "")["value"]), q("-91/3") - q("1.8525"));
    assert!(run(&command, "").err.contains("thirds.json: 1 row does not sum to 1"));
    refused(&format!("{command} --strict"), "", &["thirds.json, line 1", "sums to 0.999999"]);
}

/// Two hearings agree with probability 0.745 in one model and 0.5 in the other.
#[test]
fn a_conjecture_reads_a_randomised_policy_and_its_witness_keeps_it() {
    let scratch = Scratch::new();
    let [model, other] = [("sharp.json", "0.85"), ("deaf.json", "0.5")]
        .map(|(name, accuracy)| scratch.write(name, output(&format!("model tiger horizon=3 accuracy={accuracy}"), "")));
    let given = format!("--model {model} --other {other} --policy {}", scratch.write("thirds.json", THIRDS));
    assert_eq!(json(&format!("refute policy_distance==49/300 {given}"), "")["verdict"], "holds");
    let witness = scratch.path("witness.json");
    assert_eq!(run(&format!("refute policy_distance==0 {given} --witness {witness}"), "").code, 1);
    assert_eq!(run(&format!("refute policy_distance==0 --model {witness}"), "").code, 1);
}
