//! Models whose numbers are floats, or are rounded: their repair, their ranks, and what a release stored for them.

use crate::command::{Scratch, exact, json, output, q, refused, run, value};
use crate::learn::runs;
use itertools::Itertools;
use num_traits::{One, Signed};
use pomcheck::Q;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

/// Made by release 0.1.0, which divided each row by its sum.
const RELEASED: &str = "tests/inputs/released";

/// A model with this start belief, which is written as a list without its brackets.
fn starting(initial: &str) -> String {
    let states = initial.split(',').count();
    let emission = vec!["[1]"; states].join(", ");
    format!(
        r#"{{"format": "pomdp/1", "horizon": 1, "states": {states}, "actions": 1, "observations": 1,
        "initial": [{initial}], "emission": [{emission}]}}"#
    )
}

fn numbers(row: &Value) -> Vec<Q> {
    let number = |x: &Value| q(&x.as_str().map_or_else(|| x.to_string(), str::to_owned));
    row.as_array().unwrap().iter().map(number).collect()
}

#[track_caller]
fn assert_repair(options: &str, given: &str, expected: &str, warning: &str) {
    let found = run(&format!("convert - {options}"), starting(given));
    assert!(found.code == 0 && found.err.contains(warning), "{given}: {}", found.err);
    let model: Value = serde_json::from_str(&found.out).unwrap();
    assert_eq!(numbers(&model["initial"]), expected.split(", ").map(q).collect_vec(), "{given}");
}

#[test]
fn the_remainder_of_floats_goes_to_the_largest_entries() {
    for (given, expected) in [
        ("0.15000000000000002, 0.85", "0.15000000000000002, 0.84999999999999998"),
        ("0.12345679, 0.8765433", "0.12345679, 0.87654321"),
        ("0.4, 0.20000000000000004, 0.4", "0.39999999999999998, 0.20000000000000004, 0.39999999999999998"),
    ] {
        assert_repair("", given, expected, "moved to its largest entry");
    }
}

#[test]
fn typed_rows_short_fractions_and_more_than_round_off_are_divided() {
    for (given, expected) in [
        ("0.333333, 0.666666", "1/3, 2/3"),
        ("0.0833333, 0.916667", "833333/10000003, 9166670/10000003"),
        ("0.00123457, 0.998765", "123457/99999957, 99876500/99999957"),
        ("0.3333333333333333, 0.6666666666666666", "1/3, 2/3"),
        ("0.33333334, 0.33333334, 0.33333334", "1/3, 1/3, 1/3"),
        ("0.123456789, 0.87655", "123456789/1000006789, 876550000/1000006789"),
    ] {
        assert_repair("", given, expected, "divided by its sum");
    }
}

#[test]
fn negative_round_off_is_zero_and_other_negative_entries_are_refused() {
    let file = "tests/inputs/negative-roundoff.json";
    assert_eq!(json(&format!("convert {file}"), "")["initial"], json!(["1", "0"]));
    assert!(run(&format!("value {file}"), "").err.contains("read as 0"));
    refused(&format!("value {file} --strict"), "", &["negative", "without --strict"]);
    assert_repair("", "0.25, 0.75000006, -5.9604645e-08", "0.25, 0.75, 0", "read as 0");
    refused("value - --tolerance 0.1", &starting("1.00001, -0.00001"), &["line 2", "negative"]);
}

#[test]
fn a_refusal_names_the_tolerance_that_does_for_every_row() {
    let file = "tests/inputs/three-digit-start.pomdp";
    refused(&format!("value {file} --horizon 2"), "", &["line 6", "sums to 0.999", "--tolerance 0.001"]);
    for tolerance in ["1e-2", "0.001", "1/1000"] {
        assert_eq!(exact(&json(&format!("value {file} --horizon 2 --tolerance {tolerance}"), "")["value"]), q("2"));
    }
    refused(&format!("value {file} --tolerance 0.000999"), "", &["--tolerance 0.001"]);
    refused(&format!("value {file} --strict"), "", &["--tolerance 0.001 in place of --strict"]);

    let worse_later = starting("0.333, 0.333, 0.333").replacen("[1]", "\n[0.975]", 1);
    refused("value -", &worse_later, &["line 2:", "--tolerance 0.03", "2 such rows", "line 3"]);
    assert_eq!(value("--tolerance 0.03", &worse_later), q("0"));
    assert_repair("--tolerance 1/3", r#""1/3", "1/3""#, "1/2, 1/2", "divided by its sum");
    refused("value - --tolerance 5", &starting("0, 0"), &["sums to 0"]);
    refused("value - --tolerance 0", &starting("0.15000000000000002, 0.85"), &["--tolerance 2e-17"]);
}

#[test]
fn every_command_that_reads_a_model_takes_a_tolerance() {
    let file = "tests/inputs/three-digit-start.pomdp --horizon 2";
    for command in [
        "analyze --only value",
        "convert",
        "bounds",
        "sweep --over window=1 --show value",
        "check crane.lemma-4 --model",
        "refute S==3 --model",
        "learn porl2 --episodes 100",
        "verify tests/fixtures/certificate-1.json --model",
    ] {
        refused(&format!("{command} {file}"), "", &["--tolerance 0.001"]);
        let found = run(&format!("{command} {file} --tolerance 0.001"), "");
        assert!(found.err.contains("divided by its sum"), "{command}: {}", found.err);
    }
    refused(&format!("value {file} --tolerance -1"), "", &["negative"]);
    refused(&format!("value {file} --tolerance 1 --strict"), "", &["cannot be used with"]);
}

/// Random weights divided by their sum, in single or in double precision.
fn float_law(length: usize, is_single: bool, rng: &mut ChaCha8Rng) -> Vec<f64> {
    let weights = (0..length).map(|_| rng.random::<f64>()).collect_vec();
    let (total, single_total) = (weights.iter().sum::<f64>(), weights.iter().map(|&x| x as f32).sum::<f32>());
    let share = |&x: &f64| if is_single { (x as f32 / single_total).to_string().parse().unwrap() } else { x / total };
    weights.iter().map(share).collect()
}

fn float_model(transition: Vec<Vec<Vec<f64>>>, is_single: bool, rng: &mut ChaCha8Rng) -> Value {
    let states = transition[0].len();
    json!({
        "format": "pomdp/1", "horizon": 3, "states": states, "actions": transition.len(), "observations": 3,
        "initial": float_law(states, is_single, rng), "transition": transition,
        "emission": (0..states).map(|_| float_law(3, is_single, rng)).collect_vec(),
    })
}

#[test]
fn a_large_model_of_floats_moves_by_round_off_and_keeps_short_denominators() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for (is_single, round_off) in [(false, q("1e-14")), (true, q("1e-6"))] {
        let transition = (0..10).map(|_| (0..80).map(|_| float_law(80, is_single, rng)).collect()).collect();
        let given = float_model(transition, is_single, rng);
        let read = json("convert -", &given.to_string());
        let rows = |model: &Value| {
            let tables = model["transition"].as_array().unwrap();
            tables.iter().flat_map(|table| table.as_array().unwrap()).map(numbers).collect_vec()
        };
        let power_of_ten = q("1e30").to_integer();
        for (before, after) in rows(&given).iter().zip_eq(rows(&read)) {
            let changes = before.iter().zip(&after).filter(|(x, y)| x != y).map(|(x, y)| (x - y).abs());
            assert!(changes.sum::<Q>() <= round_off);
            assert!(after.iter().all(|x| (&power_of_ten % x.denom()).bits() == 0));
            let in_units: num_bigint::BigInt = after.iter().map(|x| x.numer() * (&power_of_ten / x.denom())).sum();
            assert!(Q::new(in_units, power_of_ten.clone()).is_one());
        }
    }
}

#[test]
fn forty_states_of_floats_have_an_exact_value_and_full_ranks() {
    let found = json("analyze tests/inputs/float40.json --only value,psr_rank", "");
    assert!((exact(&found["value"]) - q("2.913238497031225")).abs() < q("1e-13"));
    assert_eq!((&found["psr_rank"], &found["numerical_rank"]), (&json!([1, 25, 40, 5]), &Value::Null));
}

#[test]
fn a_rank_that_is_of_the_noise_gets_a_note() {
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    for is_single in [false, true] {
        let ends = [0, 1].map(|_| float_law(6, is_single, rng));
        let mut mixture = |_| {
            let weights = float_law(2, is_single, rng);
            let entry = |s: usize| weights[0] * ends[0][s] + weights[1] * ends[1][s];
            (0..6).map(|s| if is_single { f64::from(entry(s) as f32) } else { entry(s) }).collect()
        };
        let transition = (0..2).map(|_| (0..6).map(&mut mixture).collect()).collect();
        let model = float_model(transition, is_single, rng).to_string();
        let command = "analyze - --only transition_rank,psr_rank,action_rank,emission_rank";
        let found = json(command, &model);
        assert_eq!([&found["transition_rank"], &found["psr_rank"]], [&json!([6, 6]), &json!([1, 6, 3])]);
        assert_eq!(
            found["numerical_rank"],
            json!({"transition_rank": [2, 2], "action_rank": [2, 2], "psr_rank": [1, 2, 2]})
        );
        let text = output(command, &model).split_whitespace().join(" ");
        assert!(text.contains("the numerical rank is 1, 2, 2"), "{text}");
    }
}

#[test]
fn a_released_certificate_is_about_its_floats_and_no_others() {
    for (certificate, file, [digits, others]) in [
        ("certificate.json", "floats.json", ["0.34037515718348865", "0.34037515718348866"]),
        ("certificate-cassandra.json", "floats.pomdp", ["0.15000000000000002", "0.15000000000000003"]),
    ] {
        let model = std::fs::read_to_string(format!("{}/{RELEASED}/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let verify = format!("verify {RELEASED}/{certificate} --model -");
        let found = run(&verify, &model);
        assert!(found.code == 0 && found.err.contains("as release 0.1.0 did"), "{}{}", found.out, found.err);
        let found = run(&verify, model.replace(digits, others));
        assert!(found.code == 1 && found.out.contains("another model"), "{}", found.out);
    }
}

#[test]
fn a_new_certificate_is_about_its_floats_and_the_value_has_moved_by_round_off() {
    let scratch = Scratch::new();
    let (file, certificate) = (format!("{RELEASED}/floats.json"), scratch.path("c.json"));
    let now = exact(&json(&format!("value {file} --certificate {certificate}"), "")["value"]);
    let then = exact(&json(&format!("verify {RELEASED}/certificate.json"), "")["proves"]["value"]);
    assert!(now != then && (now - then).abs() < q("1e-15"));
    assert_eq!(run(&format!("verify {certificate} --model {file}"), "").code, 0);
    assert_eq!(run(&format!("verify {certificate} --model {RELEASED}/divided.json"), "").code, 1);
}

#[test]
fn a_released_checkpoint_goes_on_with_the_model_that_it_began_with() {
    let scratch = Scratch::new();
    let checkpoint = scratch.write("c", include_bytes!("../inputs/released/checkpoint.bin"));
    let job = |file: &str| format!("learn porl2 {file} --class {file} --batch 4 --episodes 600");
    let resuming = |file: &str| format!("{} --checkpoint {checkpoint}", job(file));
    let expected = runs(json(&job(&format!("{RELEASED}/divided.json")), ""));
    for _ in 0..2 {
        assert_eq!(runs(json(&resuming(&format!("{RELEASED}/floats.json")), "")), expected);
    }
    let other = include_str!("../inputs/released/floats.json").replace("0.34037515718348865", "0.34037515718348866");
    refused(&resuming(&scratch.write("other.json", other)), "", &["another job"]);
}

#[test]
fn released_shards_merge_but_not_with_those_of_a_later_release() {
    let merged = json(&format!("merge {RELEASED}/shard-1.json {RELEASED}/shard-2.json"), "");
    assert_eq!(merged["points"][2]["value"], json(&format!("value {RELEASED}/divided.json"), "")["value"]);
    let new = output(&format!("sweep {RELEASED}/floats.json --over horizon=1..3 --show value --shard 2/2"), "");
    refused(&format!("merge {RELEASED}/shard-1.json -"), &new, &["another run", "0.1.0"]);
}

#[test]
fn a_row_for_every_action_counts_alike_when_it_is_refused_and_when_it_is_repaired() {
    let model = "discount: 1 values: reward states: 1 actions: 3 observations: 2 T: * identity O: * : 0 0.5 0.49";
    assert!(run("value -", model).err.contains("all 3 such rows"));
    assert!(run("value - --tolerance 0.01", model).err.contains("3 rows do not sum"));
}
