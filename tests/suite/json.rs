//! The JSON formats of models.

use crate::command::{json, output, plain, q, refused, run, value};
use serde_json::{Value, json};

fn small() -> Value {
    json!({
        "format": "pomdp/1", "horizon": 2, "states": ["x", "y"], "actions": 1, "observations": 2, "initial": ["1/2", 0.5],
        "emission": [[["3/4", "1/4"], [0.25, 7.5e-1]], [[1, 0], {"1": 1}]], "transition": [[{"x": 1}, [0, 1]]], "reward": [[0], [0.1]],
    })
}

fn with(model: &Value, key: &str, part: Value) -> String {
    let mut changed = model.clone();
    changed[key] = part;
    serde_json::to_string_pretty(&changed).unwrap()
}

#[test]
fn numbers_are_exact_and_tables_may_be_sparse_or_hold_at_every_step() {
    assert_eq!(value("", &small().to_string()), q("1/10"));
    assert_eq!(
        value(
            "",
            &format!(
                "\u{feff}{}",
                with(&small(), "reward", Value::Null).replace('\n', "\r\n").replace("horizon", "Horizon")
            )
        ),
        q("0")
    );
    assert_eq!(
        value("", &small().to_string().replace("0.1", "0.1000000000000000000000001")),
        q("0.1000000000000000000000001")
    );
    assert!(run("value - --horizon 1", small().to_string()).err.contains("only the first 1"));
    refused("value - --horizon 3", &small().to_string(), &["given for 2 steps"]);
}

#[test]
fn every_family_reads_back_as_it_was_written_and_repeats_with_its_seed() {
    for family in [
        "tiger",
        "lock",
        "dense",
        "sparse states=40",
        "low-rank",
        "decodable",
        "observable",
        "linear",
        "latent-mdp",
        "matching-polytope",
        "pocomblock",
        "pocomblock-memory",
        "lock horizon=1",
    ] {
        let text = output(&format!("model {family} --seed 5"), "");
        assert_eq!(
            [output("convert - --strict", &text), output(&format!("model {family} seed=5"), "")],
            [text.clone(), text],
            "{family}"
        );
    }
    assert_ne!(output("model dense --seed 1", ""), output("model dense --seed 2", ""));
}

#[test]
fn faults_name_the_line_and_the_cause() {
    for (key, part, cause) in [
        ("initial", json!([1.6, 1.6]), "sums to 3.2"),
        ("initial", json!([0, 0]), "sums to 0"),
        ("initial", json!([1]), "length 1, but needs 2"),
        ("initial", json!([true, 0]), "expected a number"),
        ("initial", json!(["1/0", 0]), "divides by zero"),
        ("initial", json!({"x": 1, "0": 0}), "given twice"),
        ("rewards", json!([]), "did you mean `reward`"),
        ("format", json!("pomdp/2"), "pomdp/1"),
        ("states", json!(["x", "x"]), "two states"),
        ("states", json!(1e12), "limit"),
        ("horizon", json!(0), "horizon"),
        ("transition", json!([1, 0]), "nested 1 deep"),
        ("discount", json!(2), "from 0 to 1"),
        ("outcome_reward", json!([{"value": 1}]), "every step"),
    ] {
        refused("value -", &with(&small(), key, part), &["standard input, line ", cause]);
    }
    refused("value -", "{\n\"format\": \"pomdp/1\",\n\"horizon\": }", &["line 3", "not JSON"]);
    refused("value -", r#"{"format": "pomdp/1", "horizon": 1, "horizon": 2}"#, &["given twice"]);
    refused("value -", &"[".repeat(100_000), &["nesting"]);
    refused("value nowhere.json", "", &["nowhere.json", "no such file"]);
    refused("model lock secret=0,1", "", &["secret"]);
    refused("model lock q=1", "", &["`q`"]);
}

#[test]
fn what_is_nearly_json_is_refused_with_the_way_to_mend_it() {
    let text = serde_json::to_string_pretty(&small()).unwrap();
    for (spoilt, place, hint) in [
        (format!("// my model\n{text}"), "line 1", "no comments"),
        (text.replace("\"actions\"", "# a note\n\"actions\""), "line 8", "no comments"),
        (format!("```json\n{text}\n```"), "line 1", "Markdown fence"),
        (text.replace("\"y\"", "\"y\","), "line 7", "no comma"),
        (text.replace("\"horizon\": 2", "\"horizon\": NaN"), "line 3", "finite"),
        (text.replace("\"horizon\": 2", "\"horizon\": null"), "line 3", "`horizon` is null"),
        (text.replace("\"x\"", "'x'"), "line 5", "double quotes"),
        (text.replace("\"1/2\"", "1/2"), "line 11", "fraction stands in quotes"),
        (" \r\n".to_owned(), "line 1", "empty"),
    ] {
        refused("value -", &spoilt, &[&format!("{place}:"), hint]);
    }
}

#[test]
fn an_index_may_be_a_float_unless_it_could_be_a_name() {
    let policy = r#"{"format": "policy/1", "window": 1.0, "steps": [{"-": 2.0}]}"#;
    assert_eq!(plain(&json("value tiger --horizon 1 --policy -", policy)["value"]), "-45");
    let model = |names: Value| {
        json!({
            "format": "pomdp/1", "horizon": 1, "states": 1, "actions": names, "observations": 1, "initial": [1],
            "emission": [[1]], "transition": [[[1]], [[1]]], "outcome_reward": [{"action": 1.0, "value": 3}],
        })
        .to_string()
    };
    let action = |names| {
        serde_json::from_str::<Value>(&output("convert -", &model(names))).unwrap()["outcome_reward"][0]["action"]
            .take()
    };
    assert_eq!([action(json!(["x", "y"])), action(json!([1.0, 2.5]))], [1, 0]);
    refused("convert -", &model(json!([0.5, 2.5])), &["unknown action `1.0`"]);
}

#[test]
fn a_conversion_that_would_lose_something_says_why() {
    refused("convert lock --to cassandra", "", &["observation before the first action"]);
    refused("convert tiger --to psr", "", &["silent start"]);
    refused("convert matching-polytope --to cassandra", "", &["no latent states"]);
    refused(
        "convert - --to cassandra",
        &output("convert tiger", "").replace("open-left", "open left"),
        &["`open left`"],
    );
}

/// A valid PSR with negative entries: it emits 0 and then 0.
fn signed() -> Value {
    json!({
        "format": "psr/1", "horizon": 2, "actions": 2, "observations": 2, "tests": ["0", "1"], "initial": [1, 0],
        "operators": [[[[[1, -3], [0, 3]], [[1, -3], [0, 3]]], {}]], "reward": [[1, 2], [0, 0]],
    })
}

#[test]
fn a_psr_is_analysed_without_latent_states() {
    let found = json("analyze -", &signed().to_string());
    assert_eq!(
        [plain(&found["value"]), plain(&found["alpha"]), found["psr_rank"].clone(), found["transition_rank"].clone()],
        [json!("4"), json!("1"), json!([1, 1]), Value::Null]
    );
}

#[test]
fn operators_that_give_no_probabilities_are_refused() {
    let both = |first: Value, second: Value| with(&signed(), "operators", json!([[[first, second], {}]]));
    refused("value -", &with(&signed(), "initial", json!([2, 0])), &["sum to 2"]);
    refused("value -", &both(json!([[1, 0], [0, 0]]), json!([[0.5, 0], [0, 0]])), &["depends on the action"]);
    refused(
        "value -",
        &both(json!([[1, 0], [0, 0]]), json!([[2, 0], [-1, 0]])),
        &["`0 1 1` has a negative probability"],
    );
    refused(
        "value -",
        &with(&signed(), "tests", json!([["1", "0"], ["0", "1"]])),
        &["is not the probability of that test"],
    );
}

#[test]
fn a_name_that_is_the_index_of_another_member_gets_a_warning() {
    let warnings = |names: Value| run("value -", with(&small(), "observations", names)).err;
    let found = warnings(json!(["1", "2"]));
    assert!(found.contains("`1` there is the observation named `2`"), "{found}");
    assert_eq!([warnings(json!(["0", "1"])), warnings(json!([10, 20]))], ["", ""]);
}
