//! `claims` and `check`.

use crate::command::{Scratch, json, output, refused, run};
use serde_json::Value;

fn checked(arguments: &str, input: &str) -> (i32, Value) {
    let found = run(&format!("check {arguments} --json"), input);
    (found.code, serde_json::from_str::<Value>(&found.out).unwrap()["checks"][0].clone())
}

#[test]
fn the_exit_status_follows_the_verdict() {
    for (arguments, code, verdict) in [
        ("porl2.lemma-17", 0, "holds"),
        ("porl2.lemma-17b", 1, "violated"),
        ("porl2.lemma-17b.corrected --model tiger", 0, "holds"),
        ("porl2.lemma-17b --model tiger --horizon 2", 0, "holds"),
        ("crane.lemma-16 --model tiger --m 1", 0, "hypothesis-not-met"),
        ("crane.lemma-2 --model matching-polytope", 0, "hypothesis-not-met"),
        ("crane.lemma-4 --budget 0", 3, "undecided"),
        ("crane.assumption-1 --model lock --alpha 1/10", 0, "holds"),
        ("crane.assumption-1 --model lock --alpha 0.11", 1, "violated"),
        ("crane.lemma-16:no-alpha --model lock", 1, "violated"),
    ] {
        let (found, check) = checked(arguments, "");
        assert_eq!((found, &check["verdict"]), (code, &Value::from(verdict)), "{arguments}");
        assert_eq!(check["tested"] == 0, ["hypothesis-not-met", "undecided"].contains(&verdict));
    }
}

#[test]
fn a_model_outside_the_papers_form_is_reduced_and_says_so() {
    let (code, check) = checked("crane.lemma-2 --model tiger", "");
    assert!(
        code == 0
            && check["verdict"] == "holds"
            && check["detail"].as_str().unwrap().contains("joined to the last action")
    );
}

#[test]
fn a_verdict_never_passes_over_what_was_asked() {
    refused("check crane.def-3 --model lock --alpha 100", "", &["--alpha", "crane.assumption-1"]);
    assert_eq!(checked("crane.def-5 --model lock --window 1", "").0, 1);
    assert!(
        checked("porl2.assumption-2 --model tiger --window 3", "").1["detail"]
            .as_str()
            .unwrap()
            .contains("action before")
    );
    let other = Scratch::new();
    let path = other.write("b.json", output("model lock horizon=2 secret=1", ""));
    let (_, check) =
        checked(&format!("crane.lemma-13 --model - --class {path}"), &output("model lock horizon=2 secret=0", ""));
    assert_eq!(check["verdict"], "hypothesis-not-met");
}

#[test]
fn random_runs_take_only_generated_instances_and_repeat_with_any_threads() {
    let (_, check) = checked("porl2.lemma-17b --random 7 --seed 4 --threads 1", "");
    assert_eq!(
        (&check["instances"], &check),
        (&Value::from(7), &checked("porl2.lemma-17b --random 7 --seed 4 --threads 3", "").1)
    );
}

#[test]
fn a_shrunk_witness_is_saved_and_replayed() {
    let scratch = Scratch::new();
    let (_, found) =
        checked(&format!("crane.lemma-2:observations --random 200 --witness-out {}", scratch.path("out")), "");
    let file = scratch.read("out/crane.lemma-2_observations.json");
    let (code, replayed) = checked("--replay -", &file);
    assert!(
        code == 1 && replayed["witness"] == found["witness"] && found["witness"]["instance"]["model"]["states"] == 3
    );
    let stored = include_str!("../../theorems/witnesses/porl2.lemma-17b/two-states.json");
    refused(
        "check --replay -",
        &stored.replace("\"initial\": [1, 0]", "\"initial\": [1]"),
        &["line 5", "do not agree"],
    );
}

#[test]
fn a_delta_next_to_one_is_ordinary() {
    let delta = format!("0.{}", "9".repeat(50));
    let instance = serde_json::json!({"class": [[["1/2", "1/2"]]], "contexts": [[1]], "samples": 2, "delta": delta});
    let file = serde_json::json!({"format": "witness/1", "claim": "porl2.lemma-11", "instance": instance});
    assert_eq!(checked("--replay -", &file.to_string()).1["verdict"], "holds");
}

#[test]
fn a_claim_shows_its_status_and_what_rests_on_it() {
    let claim = &json("claims PORL2.Lemma-17b", "")["claims"][0];
    assert!(claim["status"] == "false-as-printed" && claim["repairs"][0] == "porl2.lemma-17b.corrected");
    assert!(output("claims crane.lemma-16", "").contains("crane.theorem-2"));
    refused("check porl2.lemma-71", "", &["did you mean"]);
    refused("check porl2.table-1", "", &["has no check", "not checkable"]);
}

/// About a minute.
#[test]
#[ignore = "slow"]
fn the_whole_catalogue_matches_its_statuses() {
    let found = json("check --variants --budget 3000", "");
    for check in found["checks"].as_array().unwrap() {
        let expected =
            if check["status"] == "false-as-printed" || !check["variant"].is_null() { "violated" } else { "holds" };
        assert!(check["verdict"] == expected && check["tested"].as_u64() > Some(0), "{check}");
    }
}
