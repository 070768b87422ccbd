use super::*;
use crate::model::{Kind, Names};

fn tiger(actions: [&str; 3], observations: [&str; 2]) -> Model {
    let mut model = Model::family("tiger", &["horizon=3"], 0).unwrap();
    let Kind::Pomdp(pomdp) = &mut model.0 else { unreachable!() };
    (pomdp.shape.actions, pomdp.shape.observations) = (Names::of(&actions), Names::of(&observations));
    model
}

fn file(last_step: &str) -> String {
    format!("{{\"format\": \"policy/1\", \"window\": 2, \"steps\": [{{}}, {{}},\n{last_step}]}}")
}

#[test]
fn a_rule_may_be_written_in_several_ways() {
    let model = tiger(["listen", "open left", "1"], ["hear left", "-"]);
    let read = |step: &str| Policy::parse(&file(step), &model).unwrap();
    for step in
        [r#"{"'hear left' listen '-'": "open left"}"#, r#"{"'Hear Left'  LISTEN 1": [0, 1, 0]}"#, r#"{"0 0 1": ["1"]}"#]
    {
        assert_eq!(read(step), read(r#"{"0 0 1": 1}"#), "{step}");
    }
    assert_eq!(read(r#"{"1 '1' 0": "'1'"}"#), read(r#"{"1 2 0": 2}"#));
    assert_eq!(read(r#"{"0 0 0": {"'1'": 0.75, "listen": "1/4", "1": 0}}"#), read(r#"{"0 0 0": [0.25, 0, "3/4"]}"#));
    let short = |key: &str| {
        Policy::parse(
            &format!(r#"{{"format": "policy/2", "window": 1, "steps": [{{}}, {{"{key}": 1}}, {{}}]}}"#),
            &model,
        )
    };
    assert_eq!(short("hear left").unwrap(), short("0").unwrap());
}

#[test]
fn whatever_the_names_a_written_policy_reads_back() {
    let awkward = [
        (["listen", "left", "right"], ["near", "far"]),
        (["2", "0", "it's so"], ["-", " a\tb "]),
        (["", "1.0", "-"], ["1", "it's"]),
        (["'a", "b'", "a b"], ["'1'", "1"]),
        (["Go", "go", "go on"], ["é", "go on"]),
    ];
    let table = file(r#"{"0 0 1": 1, "1 1 0": 2, "0 2 0": 0}"#);
    let randomised = file(r#"{"0 0 1": ["1/2", "1/3", "1/6"], "1 2 0": 2}"#);
    let graph = r#"{"format": "policy/1", "start": {"-": 0}, "nodes":
        [[{"action": 1, "next": {"0": 0, "1": 1}}], [{"action": 2}, {"action": 0}], [{"action": 1}]]}"#;
    for (actions, observations) in awkward {
        let model = tiger(actions, observations);
        for text in [&table, &randomised, graph] {
            let policy = Policy::parse(text, &model).unwrap();
            let [plain, named] = [policy.to_json(), policy.to_json_with_names(&model)];
            assert_eq!(plain.contains(PLAIN_FORMAT), text != randomised);
            assert!(named.contains(FULL_FORMAT));
            for written in [plain, named] {
                assert_eq!(Policy::parse(&written, &model).as_ref(), Ok(&policy), "{written}");
            }
        }
    }
}

#[test]
fn probabilities_are_repaired_as_those_of_a_model() {
    let model = tiger(["listen", "left", "right"], ["near", "far"]);
    let thirds = file(r#"{"0 0 0": [0.333333, 0.333333, 0.333333]}"#);
    let (policy, warnings) = Policy::parse_with(&thirds, &model, &ReadOptions::default()).unwrap();
    assert_eq!(Ok(policy), Policy::parse(&file(r#"{"0 0 0": ["1/3", "1/3", "1/3"]}"#), &model));
    assert!(warnings[0].contains("divided by its sum"), "{warnings:?}");
    assert!(Policy::parse_with(&thirds, &model, &ReadOptions { strict: true, ..ReadOptions::default() }).is_err());
}

#[test]
fn an_error_names_the_line_and_the_cause() {
    let model = tiger(["listen", "open left", "right"], ["hear left", "far"]);
    let faults = [
        (r#"{"0 0 0": [0.5, 0.4, 0]}"#, "at step 3 sums to 0.9"),
        (r#"{"0 0 0": [1.5, -0.5, 0]}"#, "negative probability"),
        (r#"{"0 0 0": [0.5, 0.5]}"#, "one entry for each action"),
        (r#"{"0 0 0": {}}"#, "sums to 0"),
        (r#"{"0 0 0": {"listen": 0.5, "0": 0.5}}"#, "given twice"),
        (r#"{"0 0 0": {"lisen": 1}}"#, "listen"),
        (r#"{"0 0 0": "'1'"}"#, "unknown action"),
        (r#"{"hear left listen far": 0}"#, "in single quotes"),
        (r#"{"'hear left listen far": 0}"#, "unknown observation"),
    ];
    for (step, cause) in faults {
        let error = Policy::parse(&file(step), &model).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains("line 2"), "{step}: {error}");
    }
    let randomised = file(r#"{"0 0 0": [0.5, 0.5, 0]}"#);
    let error = read_deterministic_policy(&Node::parse(&randomised).unwrap(), &model).unwrap_err();
    assert!(error.to_string().contains("randomised"));
    let graph = r#"{"format": "policy/2", "nodes": [[{"action": [0.5, 0.5, 0]}], [{"action": 0}], [{"action": 0}]]}"#;
    assert!(Policy::parse(graph, &model).unwrap_err().to_string().contains("a node has one action"));
}
