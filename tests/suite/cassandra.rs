//! The Cassandra format as people write it. In the inputs, `;` is a line break.

use crate::command::{Scratch, json, output, q, refused, run, value};
use serde_json::{Value, json};

const HEADER: &str = "discount: 1; values: reward; states: 2; actions: 1; observations: 2";

fn lines(text: &str) -> String {
    text.replace("; ", "\n")
}

fn file(body: &str) -> String {
    lines(&format!("{HEADER}; {body}"))
}

fn converted(text: &str) -> Value {
    serde_json::from_str(&output("convert -", text)).unwrap()
}

#[test]
fn a_reward_on_the_outcome_is_averaged_and_survives_conversion() {
    let text = file(
        "start: 1 0; T: 0 uniform; O: 0 uniform; R: 0 : 0 : 0 : 0 8; R: 0 : 0 : 0 : 1 4; R: 0 : 0 : 1 : 0 -2; R: 0 : 0 : 1 : 1 2",
    );
    let as_json = output("convert -", &text);
    let back = output("convert - --to cassandra", &as_json);
    for model in [
        &text,
        &as_json,
        &back,
        &file("start: 0; T: 0 uniform; O: 0 uniform; R: 0 : 0; 8 4; -2 2"),
        &file("start: 0; T: 0 uniform; O: 0 uniform; R: 0 : 0 : 0 8 4; R: 0 : 0 : 1 -2 2"),
    ] {
        assert_eq!(value("--horizon 1", model), q("3"));
    }
    assert_eq!(output("convert -", &back), as_json);
}

#[test]
fn rows_that_nearly_sum_to_one_are_repaired_with_one_warning_unless_strict() {
    let text = lines(
        "discount: 1; values: reward; states: 2; actions: 1; observations: 12; T: 0 identity; O: 0 : * : * 0.083333; R: * : * : * : * 1",
    );
    assert_eq!(value("--horizon 2", &text), q("2"));
    let warnings = run("value -", &text).err;
    assert!(warnings.lines().count() == 1 && warnings.contains("2 rows") && warnings.contains("4e-6"), "{warnings}");
    refused("value - --strict", &text, &["line 7", "0.999996"]);
}

#[test]
fn a_later_entry_wins_even_if_it_is_zero_or_less_specific() {
    let header = "discount: 0.5; values: reward; actions: 1; observations: 2; states: live done; start: live; T: 0 : * : done 1; O: 0 uniform";
    assert_eq!(value("--horizon 3", &lines(&format!("{header}; R: * : * : * : * 1; R: * : done : * : * 0"))), q("1"));
    assert_eq!(value("--horizon 3", &lines(&format!("{header}; R: * : done : * : * 0; R: * : * : * : * 1"))), q("7/4"));
    let table = converted(&file(
        "T: 0 : 0 : 1 0.7; T: * identity; T: 0 : 1 : 1 0; T: 0 : 1 : 0 1; T: 0 : 1 : 0 1; O: 0 uniform",
    ));
    assert_eq!(table["transition"], json!([[["1", "0"], ["1", "0"]]]));
}

#[test]
fn every_form_of_start_is_read() {
    let start = |line: &str| {
        converted(&lines(&format!(
            "states: a b-2 c_3; actions: 1; observations: 1; {line}; T: * uniform; O: * uniform"
        )))["initial"]
            .clone()
    };
    for line in ["", "start: uniform", "start: 1/3 1/3 1/3"] {
        assert_eq!(start(line), json!(["1/3", "1/3", "1/3"]));
    }
    for line in ["start: b-2", "start: 1", "start: 0 1 0", "start: 0. +1 .0", "start exclude: a 2", "start:; 0 10e-1 0"]
    {
        assert_eq!(start(line), json!(["0", "1", "0"]), "{line}");
    }
    for line in ["start include: a c_3", "start include : 0 2 2", "start: a c_3", "start exclude: b-2"] {
        assert_eq!(start(line), json!(["1/2", "0", "1/2"]), "{line}");
    }
}

#[test]
fn reset_identity_extra_colons_shared_names_and_costs_are_read() {
    let text = lines(
        "values: cost; observations: goal T; actions: R; states: T goal; start: 0.25 0.75; T:R:T reset; T : 0 : goal : 1 : 1.0; O: R identity; R: R : T : * : goal : 4",
    );
    let model = converted(&text);
    assert_eq!(
        (&model["transition"], &model["emission"]),
        (&json!([[["1/4", "3/4"], ["0", "1"]]]), &json!([["1", "0"], ["0", "1"]]))
    );
    assert_eq!(value("--horizon 1", &text), q("1/4"));
    assert!(run("value -", &text).err.contains("no `discount:`"));
    let choice = |values: &str| {
        lines(&format!(
            "values: {values}; states: 1; actions: 2; observations: 1; T: * identity; O: * uniform; R: 0 : * : * : * 2; R: 1 : * : * : * 3"
        ))
    };
    assert_eq!([value("", &choice("cost")), value("", &choice("reward"))], [q("10"), q("15")]);
}

#[test]
fn a_file_as_people_save_it_gives_the_same_model() {
    let (scratch, clean) = (Scratch::new(), output("convert tiger --to cassandra", ""));
    let expected = converted(&clean);
    let utf16: Vec<u8> = "\u{feff}".encode_utf16().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let shouted = clean
        .replace("T:", "t:")
        .replace("discount", "DISCOUNT")
        .replace("uniform", "Uniform")
        .replace(": listen :", ": LISTEN :");
    let commented =
        [b"# caf\xe9\n".as_slice(), clean.replace(" : ", "\t:\n# \u{201c}note\u{201d}\n").as_bytes()].concat();
    for bytes in [
        clean.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{clean}").into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        utf16,
        shouted.into_bytes(),
        commented,
    ] {
        assert_eq!(json(&format!("convert {}", scratch.write("saved.pomdp", bytes)), ""), expected);
    }
}

#[test]
fn the_default_horizon_is_stated_and_a_given_one_is_kept() {
    let loud = output("model tiger horizon=3 --to cassandra", "").to_uppercase().replace(' ', "\t");
    assert_eq!(converted(&loud)["horizon"], 3);
    let text = file("T: 0 identity; O: 0 uniform; R: * : * : * : * 1");
    assert!(output("value -", &text).contains("horizon 5 (the default"));
    assert_eq!(value("", &output("convert - --horizon 7 --to cassandra", &text)), q("7"));
}

#[test]
fn faults_name_the_file_the_line_and_the_cause() {
    let scratch = Scratch::new();
    for (body, line, cause) in [
        ("T: 0; 1.6 1.6; 0 1; O: 0 uniform", 7, "sums to 3.2"),
        ("start: 0 0; T: 0 identity; O: 0 uniform", 6, "sums to 0"),
        ("start exclude: 0 1; T: 0 identity; O: 0 uniform", 6, "sums to 0"),
        ("T: 0 identity; O: 0 uniform; hello world", 8, "`hello`"),
        ("T: 0 identity; O: 0 uniform; Q: 1", 8, "unknown statement"),
        ("T: 0; 1 0; 0 1 0; O: 0 uniform", 8, "too many numbers"),
        ("T: 0; 1 0; 0; O: 0 uniform", 8, "3 of the 4 numbers"),
        ("T: 0; 1.5 -0.5; 0 1; O: 0 uniform", 7, "negative"),
        ("T: 0 : 2 : 0 1", 6, "out of range"),
        ("T: go identity", 6, "unknown action"),
        ("T: 0 identity", 6, "without the observation row"),
        ("T: 0 identity; OO: 0 : 0 : 0 0 1", 7, "`OO:`"),
        ("costs: 1", 6, "`costs:`"),
        ("states: 3", 6, "given twice"),
        ("T: 0 : 0 : 0 1e99999999999", 6, "limit"),
        ("T: 0 : 0 : 0 0,5", 6, "not a number"),
        ("R: 0 : 0 :", 6, "the file ends"),
    ] {
        refused(
            &format!("value {}", scratch.write("bad.pomdp", file(body))),
            "",
            &[&format!("bad.pomdp, line {line}:"), cause],
        );
    }
    refused("value -", &lines("states: 2; actions: 1; T: 0 identity"), &["line 3", "`observations:` is missing"]);
    refused("value -", "", &["standard input", "the file is empty"]);
    refused("value -", "# nothing yet", &["standard input", "`states:` is missing"]);
    refused("value -", "discount: 1.5", &["from 0 to 1"]);
}

#[test]
fn sizes_past_the_limits_are_refused_before_tables_are_made() {
    let wide = format!("states: 1000 actions: 3 observations: 1 O: * uniform T: * : * : * 0.001{}1", "0".repeat(9_000));
    refused("value -", &wide, &["line 1", "bits for so many entries"]);
    let long = format!("states: 3000 actions: 1 observations: 1 T: 0\n{}", ("1 ".repeat(3000) + "\n").repeat(1400));
    refused("value -", &long, &["line 1335", "4000000 nonzero entries"]);
    for header in [
        "states: 99999999999999999999999",
        "states: 100001",
        "states: 100000; actions: 100000",
        "states: 100000; actions: 1; observations: 1; T: * uniform; O: * uniform",
    ] {
        refused("value -", &lines(header), &["line", "limit"]);
    }
    refused("value tiger --horizon 1001", "", &["horizon", "1000"]);
    refused("model dense states=50000", "", &["limit"]);
}

#[test]
fn a_statement_without_its_colon_is_not_taken_for_names() {
    let model = |rest: &str| {
        lines(&format!("states: a b; actions: 1; observations: x y; {rest}; T: 0 identity; O: 0 : * : x 1"))
    };
    for (lost, keyword) in
        [("start b", "`start:`"), ("Start = b", "`start:`"), ("start=b", "`start:`"), ("values cost", "`values:`")]
    {
        refused("value -", &model(lost), &["line 4", keyword]);
    }
    for names in ["start; z", "start z; start: b"] {
        assert_eq!(converted(&model(names))["observations"], json!(["x", "y", "start", "z"]));
    }
    assert!(run("value -", model("start: b")).err.contains("there is no `R:`"));
}

#[test]
fn an_integer_past_32_bits_is_written_with_a_point() {
    let text = file("T: 0 identity; O: 0 uniform; R: 0:0:0:0 2147483647; R: 0:0:0:1 -2147483648; R: 0:1:*:* 7e11");
    let written = run("convert - --to cassandra", &text);
    assert!([" 2147483647\n", " -2147483648.0\n", " 700000000000.0\n"].iter().all(|end| written.out.contains(end)));
    assert_eq!((written.err.as_str(), converted(&written.out)), ("", converted(&text)));
    assert!(run("convert - --to cassandra", text.replace("7e11", "7e400")).err.contains("range of floats"));
}

#[test]
fn names_that_pomdp_solve_cannot_read_get_one_warning() {
    let text = "discount: 1 values: reward states: a.b Reward x-1_ actions: reward observations: T _u \
                T: * identity O: * uniform R: *:*:*:* 1";
    let written = run("convert - --to cassandra", text);
    assert!(written.err.contains("names `a.b`, `reward`, `T`, `_u`:"), "{}", written.err);
    assert_eq!(converted(&written.out), converted(text));
}

#[test]
fn decimals_on_request_keep_the_sums_and_state_their_error() {
    let text = "discount: 2/3 values: reward states: 3 actions: 1 observations: 2 start: 1/7 2/7 4/7 \
                T: 0 : * 1/6 1/6 2/3 O: 0 : * 1/3000 2999/3000 R: *:*:*:* -100/9";
    assert!(run("convert - --to cassandra", text).err.contains("--decimals"));
    let written = run("convert - --to cassandra --decimals 2", text);
    for part in ["a probability by at most 0.0067", "a reward by at most 0.0012", "3 positive probabilities"] {
        assert!(written.err.contains(part) && written.out.contains(part), "{part}: {}", written.err);
    }
    for part in ["discount: 0.67\n", "start: 0.14 0.29 0.57\n", "T: * : 0 : 2 0.66\n", " -11.11\n"] {
        assert!(written.out.contains(part), "{part}: {}", written.out);
    }
    assert_eq!(value("--strict --horizon 1", &written.out), q("-11.11"));
    assert_eq!(output("convert tiger --to cassandra --decimals 2", ""), output("convert tiger --to cassandra", ""));
    refused("convert tiger --decimals 2", "", &["--to cassandra"]);
    refused("convert tiger --to cassandra --decimals 0", "", &["from 1 to 100"]);
}
