//! Models as other programs and people write them, and errors that name their cause.

use crate::command::{Scratch, exact, json, output, q, refused, run};
use itertools::Itertools;
use serde_json::{Value, json};

const INPUTS: &str = "tests/inputs";
const HEADER: &str = "discount: 1\nvalues: reward\nstates: 2\nactions: 2\nobservations: lo hi\n";
const TABLES: &str = "T: * identity\nO: * uniform\n";

fn input(name: &str) -> String {
    std::fs::read_to_string(format!("{}/{INPUTS}/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn converted(text: &str) -> Value {
    json("convert -", text)
}

fn changed(model: &Value, parts: Value) -> String {
    let mut model = model.clone();
    model.as_object_mut().unwrap().extend(parts.as_object().unwrap().clone());
    serde_json::to_string_pretty(&model).unwrap()
}

/// A model of these sizes whose entries differ, with its tables given for each step or once for all.
fn numbered([horizon, states, actions, observations]: [usize; 4], is_by_step: bool) -> Value {
    let mut counter = 0;
    let mut law = |length: usize| -> Value {
        counter += 1;
        (0..length).map(|i| format!("{}/{}", 1 + counter * usize::from(i == 0), length + counter)).collect()
    };
    let mut table = |steps: usize, sizes: &[usize], length: usize| {
        let sizes = [&[steps][..usize::from(is_by_step)], sizes].concat();
        let rows = (0..sizes.iter().product()).map(|_| law(length)).collect_vec();
        let group = |items: Vec<Value>, &size| items.chunks(size).map(Value::from).collect();
        sizes.iter().rev().fold(rows, group).remove(0)
    };
    json!({
        "format": "pomdp/1", "horizon": horizon, "states": states, "actions": actions, "observations": observations,
        "initial": vec![format!("1/{states}"); states], "emission": table(horizon, &[states], observations),
        "transition": table(horizon - 1, &[actions, states], states), "reward": table(horizon, &[observations], actions),
    })
}

/// With every list of one item replaced by that item.
fn squeezed(value: &Value) -> Value {
    match value {
        Value::Array(items) if items.len() == 1 => squeezed(&items[0]),
        Value::Array(items) => items.iter().map(squeezed).collect(),
        Value::Object(members) => members.iter().map(|(key, item)| (key.clone(), squeezed(item))).collect(),
        scalar => scalar.clone(),
    }
}

/// With every scalar in a list of its own.
fn boxed(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(boxed).collect(),
        Value::Object(members) => members.iter().map(|(key, item)| (key.clone(), boxed(item))).collect(),
        scalar => json!([scalar]),
    }
}

#[test]
fn squeezed_and_boxed_arrays_of_every_small_shape_are_the_same_model() {
    for (states, actions, observations, is_by_step) in itertools::iproduct!(1..3, 1..3, 1..3, [false, true]) {
        let model = numbered([3, states, actions, observations], is_by_step);
        let expected = converted(&model.to_string());
        assert_eq!(converted(&squeezed(&model).to_string()), expected, "{model}");
        assert_eq!(converted(&boxed(&model).to_string()), expected, "{model}");
    }
}

#[test]
fn what_matlab_and_r_write_is_read() {
    let matlab = converted(&input("matlab-squeezed.json"));
    assert_eq!(
        [&matlab["transition"], &matlab["reward"]],
        [&json!([[["1", "0"], ["0", "1"]]]), &json!([["1"], ["0"]])]
    );
    let r = input("r-boxed.json");
    assert_eq!(converted(&r), converted(&r.replace("[3]", "3").replace(r#"["pomdp/1"]"#, r#""pomdp/1""#)));

    let plain = changed(
        &numbered([2, 2, 1, 2], false),
        json!({
            "actions": ["wait"], "discount": 0.5, "values": "cost", "silent_start": false, "initial": {"1": 1},
            "outcome_reward": [{"action": "wait", "state": 1, "value": 3}],
        }),
    );
    let model: Value = serde_json::from_str(&plain).unwrap();
    for written in [squeezed(&model).to_string(), boxed(&model).to_string(), plain.replace("cost", "Costs")] {
        assert_eq!(converted(&written), converted(&plain), "{written}");
    }
}

#[test]
fn a_lone_number_in_a_list_is_a_name_only_if_the_tables_have_one_member() {
    let actions = |count, is_by_step| {
        converted(&changed(&numbered([3, 2, count, 2], is_by_step), json!({"actions": [2], "reward": null})))["actions"]
            .take()
    };
    assert_eq!([actions(1, false), actions(1, true), actions(2, false)], [json!(["2"]), json!(["2"]), json!(2)]);
}

#[test]
fn a_wrong_shape_names_the_key_and_the_shape_expected() {
    let model = numbered([3, 2, 1, 3], false);
    for (parts, place, shape) in [
        (
            json!({"transition": [1, 0]}),
            "`transition` is nested 1 deep",
            "1×2×2 as [action][state][next state], or 2×1×2×2",
        ),
        (
            json!({"emission": [[1, 0], [0, 1], [1, 0]]}),
            "`emission` has length 3, but needs 2",
            "2×3 as [state][observation]",
        ),
        (json!({"emission": [[1, 0, 0], [0, 1]]}), "`emission[1]` has length 2, but needs 3", "2×3"),
        (json!({"emission": [[1, 0, 0], 1]}), "`emission[1]` must be a list", "2×3"),
        (json!({"reward": [[1, 0, 0]]}), "`reward` has length 1, but needs 3", "3×1 as [observation][action]"),
        (json!({"state_reward": 1}), "`state_reward` is nested 0 deep", "2×1"),
        (json!({"initial": [1, 0, 0]}), "`initial` has length 3", "2 as [state]"),
    ] {
        refused("value -", &changed(&model, parts), &[", line ", place, shape]);
    }
    let psr = json!({"format": "psr/1", "horizon": 2, "actions": 1, "observations": 2, "tests": ["0", "1"], "initial": [1, 0]});
    for (parts, place) in [
        (json!({"operators": []}), "`operators` has length 0"),
        (json!({"operators": [[[[[1, 0]]], {}]]}), "`operators[0][0][0]` has length 1"),
        (json!({"operators": [{}], "last": [[1, 0], [1]]}), "`last[1]` has length 1"),
    ] {
        refused("value -", &changed(&psr, parts), &[place, "must be"]);
    }
}

#[test]
fn plurals_and_values_without_a_space_are_read() {
    assert_eq!(exact(&json(&format!("value {INPUTS}/values-rewards.pomdp --horizon 2"), "")["value"]), q("2"));
    assert_eq!(converted(&input("values-rewards.pomdp").replace("rewards", "COSTS"))["values"], "cost");
    for (tight, spaced) in [
        ("R:*:*:*:*-4", "R: * : * : * : * -4"),
        ("R:*:*:*:*+.5e1 R:1:*:*:0-4", "R: * : * : * : * 5 R: 1 : * : * : 0 -4"),
        ("R:0:1:*-1 2", "R: 0 : 1 : * -1 2"),
        ("T:0:*:*0.5 T:1:*uniform O:*identity", "T: * uniform O: * identity"),
    ] {
        assert_eq!(converted(&format!("{HEADER}{TABLES}{tight}")), converted(&format!("{HEADER}{TABLES}{spaced}")));
    }
    // A name is never split, and neither is what may be meant as a range.
    let named = converted(&format!("{}{TABLES}R:*:*:*:*-4 7", HEADER.replace("hi", "*-4")));
    assert_eq!(named["outcome_reward"], json!([{"observation": 1, "value": "7"}]));
    for entry in ["R: 0 : 0 : 0-1 5", "R: *-1 : 0 : 0 : 0 5", "R:*:*:*:hi-4"] {
        refused("value -", &format!("{HEADER}{TABLES}{entry}"), &["line 8", "unknown"]);
    }
}

#[test]
fn a_fault_in_a_statement_is_called_by_its_name() {
    for (file, line, cause) in [
        ("unknown-statement-wrong-word.pomdp", "line 6", "unknown statement `label`"),
        ("observation-four-fields.pomdp", "line 8", "`O:` has at most three fields"),
        ("numeric-names.pomdp", "line 3", "a name cannot be a number"),
    ] {
        refused(&format!("value {INPUTS}/{file}"), "", &[file, line, cause]);
    }
    for (statement, cause) in [
        ("label goal: lo", "unknown statement `label`"),
        ("label 0 1 : lo", "unknown statement `label`"),
        ("start: 1 0 \nlabel 0: lo", "unknown statement `label`"),
        ("T 0 : 0 : 1 1", "`T` needs a colon"),
        ("o: * : * : * : * 1", "`O:` has at most three fields"),
        ("O: 0 : 0 : lo : hi : 1", "`O:` has at most three fields"),
        ("T: 0 : 0 : 1 : lo 1", "`T:` has at most three fields"),
        ("R: 0 : 0 : 1 : lo : 0 1", "`R:` has at most four fields"),
    ] {
        refused("value -", &format!("{HEADER}{statement}\n{TABLES}"), &[cause]);
    }
    for names in ["lo 2", "0.5 1.5", "1 hi"] {
        refused("value -", &HEADER.replace("lo hi", names), &["line 5", "a name cannot be a number"]);
    }
}

#[test]
fn a_file_of_another_tool_is_named_with_what_is_read() {
    let drn = input("commented.drn");
    let prism = "pomdp\nobservables o endobservables\nmodule m\n  s : [0..1];\nendmodule\n";
    for (bytes, kind) in [
        (drn.clone().into_bytes(), "Storm's DRN"),
        (drn.replace("// a comment", "\u{feff}").replace('\n', "\r\n").to_uppercase().into_bytes(), "Storm's DRN"),
        (prism.into(), "PRISM"),
        (format!("// {{a grid}}\n{prism}").into_bytes(), "PRISM"),
        (prism.replace("pomdp", "const int N = 2;").into_bytes(), "PRISM"),
        (b"# Dec-Tiger\nagents: 2\ndiscount: 1\nstates: left right\n".to_vec(), "Dec-POMDP"),
        (br#"{"jani-version": 1, "type": "mdp"}"#.to_vec(), "JANI"),
        (b"\x1f\x8b\x08\x08\xa3\xf1\x00\x00".to_vec(), "gzip"),
        (b"PK\x03\x04\x2d\x00".to_vec(), "zip"),
        (b"\x93NUMPY\x01\x00".to_vec(), ".npy"),
    ] {
        let found = run("value -", bytes);
        assert!(
            found.code == 2 && [kind, "not read", "Cassandra"].iter().all(|part| found.err.contains(part)),
            "{}",
            found.err
        );
    }
    // Such words do not keep a model from being read.
    assert_eq!(converted(&format!("{}{TABLES}", HEADER.replace("hi", "endmodule")))["observations"][1], "endmodule");
}

#[test]
fn bytes_that_are_not_utf_8_are_refused_in_names_and_pass_in_comments() {
    refused(&format!("value {INPUTS}/latin1-key.json"), "", &["line 1", "the state `d\u{fffd}faut`", "not UTF-8"]);
    let latin1 = |text: String| text.chars().map(|c| u8::try_from(c).unwrap()).collect_vec();
    let model = numbered([2, 2, 2, 2], false);
    for text in [
        format!("{}{TABLES}", HEADER.replace("lo hi", "é è")),
        format!("{}{TABLES}", HEADER.replace("lo hi", "é hi")),
        format!("{HEADER}{TABLES}R: * : * : * : é 1"),
        changed(&model, json!({"actions": ["arrêt", "go"]})),
    ] {
        let found = run("value -", latin1(text));
        assert!(found.code == 2 && found.err.contains("not UTF-8"), "{}", found.err);
    }
    for text in [format!("# é\n{HEADER}{TABLES}"), changed(&model, json!({"comment": "é"}))] {
        assert_eq!(run("convert -", latin1(text.clone())).out, output("convert -", &text));
    }
    // An earlier release wrote the replacement character for such bytes.
    assert_eq!(converted(&changed(&model, json!({"states": ["d\u{fffd}faut", "ok"]})))["states"][0], "d\u{fffd}faut");
}

#[test]
fn characters_that_steer_a_display_are_escaped_in_every_form() {
    let steering = ['\u{202e}', '\u{2066}', '\u{200f}', '\u{2028}', '\u{1b}', '\u{7f}', '\u{9b}'];
    let names = |first: &str| json!([format!("{first}{}", steering.iter().join("")), "off"]);
    let given: Value = serde_json::from_str(&input("bidi.json")).unwrap();
    let model = changed(&given, json!({"states": names("s"), "actions": names("a"), "observations": names("o")}));
    assert_eq!(converted(&model)["states"], names("s"));
    assert!(output(&format!("analyze {INPUTS}/bidi.json --only gamma"), "").contains(r"\u{202e}abc"));

    let scratch = Scratch::new();
    let analyze = "analyze - --only gamma,alpha,psr_rank,decodable_length --verbose";
    let mut texts = ["", "--json", "--format markdown", "--format latex", "--format csv"]
        .map(|form| output(&format!("{analyze} {form}"), &model))
        .to_vec();
    output(&format!("{analyze} --html {}", scratch.path("page.html")), &model);
    texts.extend([scratch.read("page.html"), output("convert -", &model)]);
    texts.push(run("refute S==1 --model -", &model).out);
    texts.push(run("value -", changed(&serde_json::from_str(&model).unwrap(), json!({"initial": {"x": 1}}))).err);
    for text in texts {
        assert!(!text.is_empty() && !text.contains(steering), "{text:?}");
    }
}
