//! `claims` and `check`.

use crate::command::{Scratch, json, output, refused, run};
use itertools::Itertools;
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

/// A ring of 14 states, with four actions that move round it, and seven observations that each show two states.
fn ring() -> String {
    let moves =
        itertools::iproduct!(0..4, 0..14).map(|(a, s)| format!("T: {a} : {s} : {} 1", (s + a * a + s / 7) % 14));
    let shown = (0..14).map(|s| format!("O: * : {s} : {} 1", s % 7));
    format!("discount: 1 values: reward states: 14 actions: 4 observations: 7\n{}", moves.chain(shown).join("\n"))
}

#[test]
fn a_maze_with_hundreds_of_tests_is_decided() {
    for id in ["crane.lemma-1", "crane.core-matrix", "porl2.bayes-operator.corrected", "porl2.eq-12", "porl2.lemma-25"]
    {
        assert_eq!(checked(&format!("{id} --model - --horizon 4"), &ring()).1["verdict"], "holds", "{id}");
    }
    let (code, check) = checked("crane.lemma-11 --model - --horizon 4", &ring());
    assert!(
        code == 0 && check["detail"] == "the futures that no history can pass are left out of the tests",
        "{check}"
    );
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
fn a_claim_that_says_nothing_names_its_hypothesis() {
    let (_, check) = checked("crane.entry-bound --model tiger", "");
    assert!(check["detail"].as_str().unwrap().contains("`is_square(f, h - 1)` is false"), "{check}");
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
    assert!(claim["status"] == "misprint" && claim["repairs"][0] == "porl2.lemma-17b.corrected");
    assert!(output("claims crane.lemma-16", "").contains("crane.theorem-2"));
    refused("check porl2.lemma-71", "", &["did you mean"]);
    refused("check porl2.table-1", "", &["has no check", "not checkable"]);
}

/// The entries for which a field is given or true.
fn claims_with(field: &str) -> Vec<Value> {
    let mut claims = json("claims", "")["claims"].as_array().unwrap().clone();
    claims.retain(|claim| !claim[field].is_null() && claim[field] != false);
    assert!(!claims.is_empty(), "no entry has {field}");
    claims
}

fn id(claim: &Value) -> &str {
    claim["id"].as_str().unwrap()
}

fn unwrapped(text: &str) -> String {
    text.split_whitespace().join(" ")
}

#[test]
fn a_misprint_that_is_read_literally_is_violated_and_never_called_false() {
    for claim in claims_with("literal") {
        let found = run(&format!("check {} --random 0 --format csv", id(&claim)), "");
        assert!(found.out.contains("misprint") && !found.out.contains("false"), "{}", found.out);
    }
    let (code, check) = checked("porl2.lemma-17b", "");
    assert!(code == 1 && check["literal"] == true && check["contradicts_status"] == false);
    for (arguments, verdict) in
        [("", "violated if read literally"), ("--model tiger --horizon 2", "holds here, read literally")]
    {
        let text = run(&format!("check porl2.lemma-17b {arguments}"), "").out;
        assert!(text.contains(verdict) && !text.contains("false"), "{text}");
    }
}

#[test]
fn an_unstated_scale_of_features_is_a_slip_of_the_definition_in_both_papers() {
    let errata = claims_with("erratum");
    let entry = |name: &str| errata.iter().find(|claim| id(claim) == name).expect(name);
    for (statement, definition) in [("porl2.lemma-12", "porl2.def-1"), ("crane.bracket-low-rank", "crane.def-4")] {
        assert!(entry(statement)["status"] == "misprint" && entry(statement)["literal"] == true, "{statement}");
        assert!(entry(statement)["reply"].as_str().unwrap().contains(id(entry(definition))), "{statement}");
    }
}

#[test]
fn the_wrong_model_of_the_witnesses_with_many_actions_fits_the_data_more_often_than_delta() {
    for text in [
        include_str!("../../theorems/witnesses/porl2.lemma-21/many-actions.json"),
        include_str!("../../theorems/witnesses/porl2.lemma-21/as-proved.json"),
        include_str!("../../theorems/witnesses/porl2.lemma-28/many-actions.json"),
    ] {
        let instance = &serde_json::from_str::<Value>(text).unwrap()["instance"];
        let [k, lambda, actions] =
            [&instance["k"], &instance["lambda"], &instance["model"]["actions"]].map(|x| x.as_f64().unwrap());
        // The models differ after one pair of actions, and each round draws two uniform pairs for that step.
        let (unseen, delta) = ((1.0 - actions.powi(-2)).powf(2.0 * k), 0.1);
        assert!(instance["window"] == 3 && unseen > delta && lambda > 2.0 * (2.0 * k / delta).ln(), "{unseen}");
        assert_eq!(checked("--replay -", text).1["verdict"], "violated");
    }
}

#[test]
fn every_listing_sets_apart_what_text_extraction_may_explain() {
    let doubtful = claims_with("extraction");
    let ids = doubtful.iter().map(id).collect_vec();
    assert!(["porl2.bayes-operator", "porl2.lemma-17b", "crane.lemma-15"].iter().all(|id| ids.contains(id)));
    let check = format!("check {} porl2.lemma-15 porl2.lemma-17 --random 1", ids.join(" "));
    for command in ["claims --verbose", &check] {
        for format in ["text", "markdown", "latex", "csv"] {
            let text = run(&format!("{command} --format {format}"), "").out.replace("{-}", "-");
            let warning = text[..text.find("text extraction").expect(format)].rfind('\n').unwrap();
            let (before, after) = text.split_at(warning);
            let lists = |part: &str, id: &str| part.split([' ', ',', '\n']).any(|word| word == id);
            assert!(ids.iter().all(|id| !lists(before, id) && lists(after, id)), "{text}");
            assert!(lists(before, "porl2.lemma-15") && lists(before, "porl2.lemma-17"), "{text}");
        }
    }
    let counted = unwrapped(&output("claims", ""));
    assert!(counted.contains(&format!("{} may come from our text extraction", ids.len())), "{counted}");
    let verdicts = unwrapped(&output("check --model tiger --horizon 3 --paper porl2", ""));
    assert!(verdicts.contains("no fault of the paper: porl2.bayes-operator, porl2.lemma-17b "), "{verdicts}");
    for id in ids {
        assert!(unwrapped(&output(&format!("claims {id}"), "")).contains("text extraction may be the cause"), "{id}");
        assert_eq!(checked(&format!("{id} --random 0"), "").1["extraction"], true);
    }
    let summary = output("analyze tiger --horizon 3 --only checks --format markdown", "");
    let row = summary.lines().find(|row| row.split([' ', ',', '\\']).any(|word| word == "lemma-17b")).unwrap();
    assert!(row.starts_with("| text extraction?") && summary.contains("may not be the paper's"), "{summary}");
}

#[test]
fn an_erratum_is_shown_with_its_reply_and_consequence() {
    for claim in claims_with("erratum") {
        let page = unwrapped(&output(&format!("claims {}", id(&claim)), ""));
        let shows = |field: &str| page.contains(&unwrapped(claim[field].as_str().expect(field)));
        assert!(shows("reply") && shows("consequence") && page.contains("not the authors' words"), "{page}");
    }
}

#[test]
fn a_hidden_constant_is_tested_in_explicit_form_under_the_id_asked_for() {
    let (code, check) = checked("porl2.lemma-22 --random 3", "");
    assert!(code == 0 && check["id"] == "porl2.lemma-22" && check["status"] != "confirmed");
    assert_eq!(check["checked_as"], "porl2.lemma-22.explicit");
    for format in ["text", "markdown", "latex", "csv"] {
        let text = unwrapped(&output(&format!("check porl2.lemma-22 --random 3 --format {format}"), ""));
        assert!(text.contains("explicit form holds") && text.contains("not the printed statement"), "{text}");
    }
    let scratch = Scratch::new();
    checked(&format!("porl2.lemma-22:one-over-k --random 20 --witness-out {}", scratch.path("out")), "");
    let (code, replayed) = checked("--replay -", &scratch.read("out/porl2.lemma-22_one-over-k.json"));
    assert!(code == 1 && replayed["id"] == "porl2.lemma-22" && replayed["variant"] == "one-over-k");
}

#[test]
fn a_misprinted_assumption_may_fail_on_a_model() {
    let scratch = Scratch::new();
    let other = scratch.write("other.json", output("model lock horizon=2 secret=1", ""));
    let lock = output("model lock horizon=2 secret=0", "");
    let (code, check) = checked(&format!("crane.assumption-4 --model - --class {other}"), &lock);
    assert!(code == 1 && check["status"] == "misprint" && check["contradicts_status"] == false, "{check}");
}

#[test]
fn a_rate_is_undecided_although_the_step_that_is_tested_agrees() {
    let scratch = Scratch::new();
    let seen = "tests/cases/fully-observed.json";
    for id in [2, 3, 4, 7].map(|number| format!("crane.corollary-{number}")) {
        for instances in ["--random 20".to_owned(), format!("--model {seen} --class {seen}")] {
            let arguments = format!("{id} {instances}");
            let (code, check) = checked(&arguments, "");
            assert!(code == 3 && check["verdict"] == "undecided" && check["tested"] != 0, "{check}");
            assert!(check["detail"].as_str().unwrap().contains("one step of the proof agreed"), "{check}");
            let shard = output(&format!("check {arguments} --shard 1/1"), "");
            assert!(!shard.contains("\"holds\""), "{shard}");
            let merged = run(&format!("merge {}", scratch.write("shard.json", shard)), "");
            assert!(merged.code == 3 && merged.out.contains("undecided, rate untested"), "{}", merged.out);
        }
    }
}

#[test]
fn an_identity_that_is_tested_as_a_distance_is_not_called_trivial() {
    let crane = ["lemma-12", "assumption-2", "assumption-4", "assumption-4.corrected"].map(|id| format!("crane.{id}"));
    let porl2 =
        ["algorithm-3", "bayes-operator.corrected", "eq-12", "lemma-24.decodable"].map(|id| format!("porl2.{id}"));
    for id in crane.iter().chain(&porl2) {
        let (_, check) = checked(&format!("{id} --random 10"), "");
        assert!(check["verdict"] == "holds" && check["nontrivial"] != 0, "{check}");
    }
    // Every filter is exact if its window spans the horizon.
    for (horizon, nontrivial) in [(1, 0), (2, 1)] {
        let model = serde_json::json!({
            "format": "pomdp/1", "horizon": horizon, "states": 1, "actions": 1, "observations": 1,
            "initial": [1], "emission": [[1]], "transition": [[[1]]],
        });
        let (_, check) = checked("porl2.lemma-24.decodable --model -", &model.to_string());
        assert!(check["verdict"] == "holds" && check["nontrivial"] == nontrivial, "{check}");
    }
}

#[test]
fn a_verdict_from_trivial_instances_alone_says_so() {
    // A window that spans the horizon loses nothing, so both the gap and its bound are 0.
    for (window, nontrivial) in [(3, 0), (1, 1)] {
        let arguments = format!("porl2.lemma-9 --model tiger --horizon 3 --window {window}");
        let (_, check) = checked(&arguments, "");
        assert!(check["verdict"] == "holds" && check["tested"] == 1 && check["nontrivial"] == nontrivial, "{check}");
        for format in ["text", "markdown", "latex", "csv"] {
            let text = output(&format!("check {arguments} --format {format}"), "");
            assert_eq!(text.contains("only trivially"), nontrivial == 0, "{text}");
        }
    }
}

#[test]
fn a_stored_counterexample_that_the_budget_cuts_short_contradicts_nothing() {
    let (code, check) = checked("porl2.lemma-21 --budget 0", "");
    assert!(code == 3 && check["verdict"] == "undecided" && check["contradicts_status"] == false, "{check}");
}

/// About a minute.
#[test]
#[ignore = "slow"]
fn the_whole_catalogue_matches_its_statuses() {
    let found = json("check --variants", "");
    for check in found["checks"].as_array().unwrap() {
        let fails = check["status"] == "false-as-printed" || check["literal"] == true || !check["variant"].is_null();
        let expected = match check["id"].as_str().unwrap() {
            _ if fails => "violated",
            "crane.corollary-2" | "crane.corollary-3" | "crane.corollary-4" | "crane.corollary-7" => "undecided",
            "multi-observation.theorem-9" => "undecided",
            _ => "holds",
        };
        assert!(check["verdict"] == expected && check["tested"].as_u64() > Some(0), "{check}");
    }
}
