//! `value --horizon inf`, and long finite horizons.

use crate::command::{Scratch, ends, exact, json, output, q, refused, run};
use pomcheck::{Analysis, Budget, Model, Q};
use serde_json::Value;

/// A machine that wears out unseen. Running it costs more when it is worn, and a check shows wear half the time.
const MACHINE: &str = "discount: 0.9 values: cost states: good worn actions: run check mend observations: quiet noisy
    start: 1 0
    T: run 0.9 0.1 0 1  T: check identity  T: mend 1 0 1 0
    O: * : * : quiet 1  O: check : worn 0.5 0.5
    R: run : worn : * : * 4  R: check : * : * : * 1  R: mend : * : * : * 3";

fn width(number: &Value) -> Q {
    let [lower, upper] = ends(number);
    upper - lower
}

fn encloses(number: &Value, x: &Q) -> bool {
    let [lower, upper] = ends(number);
    lower <= *x && *x <= upper
}

/// The tiger's best policy listens until one side leads by two. Its value solves three linear equations.
fn tiger_value() -> Q {
    let (discount, right, wrong) = (q("0.95"), q("0.85"), q("0.15"));
    let (agree, two_steps) = (&right * &right + &wrong * &wrong, &discount * &discount);
    let opening = &right * &right * q("10") - &wrong * &wrong * q("100");
    let again = &two_steps * (q("1") - &agree) + &two_steps * &discount * &agree;
    (-q("1") - &discount + two_steps * opening) / (q("1") - again)
}

#[test]
fn the_tiger_has_its_known_value_to_any_precision() {
    for (flag, precision) in [("", "1e-4"), ("--precision 1e-8", "1e-8"), ("--precision 5", "5")] {
        let found = json(&format!("value tiger --horizon inf {flag}"), "");
        assert!(encloses(&found["value"], &tiger_value()) && width(&found["value"]) <= q(precision), "{found}");
        assert_eq!((&found["horizon"], &found["precision_met"]), (&"inf".into(), &true.into()));
    }
    let tiger = Analysis::new(Model::family("tiger", &[], 0).unwrap(), Budget::unlimited());
    let (value, controller) = tiger.infinite_horizon_value(&q("1e-6")).unwrap();
    assert!(*value.lower() <= tiger_value() && tiger_value() <= *value.upper());
    assert!(controller.to_json().contains("controller/1") && tiger.infinite_horizon_value(&q("0")).is_err());
}

#[test]
fn an_interval_that_is_too_wide_says_why() {
    let found = json("value tiger --horizon INF --budget 0", "");
    assert!(encloses(&found["value"], &tiger_value()) && found["precision_met"] == false);
    assert!(output("value tiger --horizon inf --budget 0", "").contains("wider than 0.0001: a larger --budget"));
    assert!(output("value tiger --horizon inf --precision 1e-20", "").contains("round-off"));
}

#[test]
fn the_controller_and_the_certificate_of_a_cost_replay() {
    let scratch = Scratch::new();
    let (model, controller, certificate) = (scratch.write("m.pomdp", MACHINE), scratch.path("c"), scratch.path("p"));
    let files = format!("--policy-out {controller} --policy-names --certificate {certificate}");
    let best = json(&format!("value {model} --horizon inf {files}"), "");
    let [lower, upper] = ends(&best["value"]);
    // Sixty steps cost less, by at most 4 a step from there on.
    let [short, _] = ends(&json(&format!("value {model} --horizon 60"), "")["value"]);
    assert!(best["values"] == "cost" && short <= upper && lower <= short + q("0.072"));

    let own = json(&format!("value {model} --horizon inf --policy {controller} --precision 1e-7"), "");
    assert!(ends(&own["value"])[0] <= upper && lower <= ends(&own["value"])[1] && width(&own["value"]) <= q("1e-7"));
    assert!(scratch.read("c").contains("\"mend\""));

    for about in ["", "--horizon inf"] {
        let verified = json(&format!("verify {certificate} --model {model} {about}"), "");
        assert_eq!((&verified["valid"], ends(&verified["proves"]["value"])), (&true.into(), ends(&best["value"])));
    }
    let other = scratch.write("other.pomdp", MACHINE.replace("run 0.9 0.1", "run 0.8 0.2"));
    for about in [format!("{model} --horizon 5"), other] {
        assert_eq!(run(&format!("verify {certificate} --model {about}"), "").code, 1);
    }
    let mut file: Value = serde_json::from_str(&scratch.read("p")).unwrap();
    file["claims"]["value"]["upper"] = lower.to_string().into();
    assert_eq!(run(&format!("verify {}", scratch.write("bold", file.to_string())), "").code, 1);
}

#[test]
fn a_controller_is_a_policy_at_any_horizon() {
    let listening = r#"{"format": "controller/1", "nodes": [{"action": "listen"}]}"#;
    assert_eq!(exact(&json("value tiger --horizon 2 --policy -", listening)["value"]), q("-1.95"));
    assert!(encloses(&json("value tiger --horizon inf --policy -", listening)["value"], &q("-20")));
    refused(
        "value tiger --policy -",
        &listening.replace("\"nodes", "\"start\": 1, \"nodes"),
        &["`start` must be an object"],
    );
}

#[test]
fn a_long_horizon_may_stop_at_a_precision_with_a_policy_and_a_certificate() {
    let scratch = Scratch::new();
    let (policy, certificate) = (scratch.path("policy"), scratch.path("certificate"));
    for (horizon, precision) in [(400, "1e-3"), (60, "1/2")] {
        let files = format!("--policy-out {policy} --certificate {certificate}");
        let found = json(&format!("value - --horizon {horizon} --precision {precision} {files}"), MACHINE);
        assert!(width(&found["value"]) <= q(precision) && scratch.read("policy").contains("policy/1"));
        let own = exact(&json(&format!("value - --horizon {horizon} --policy {policy}"), MACHINE)["value"]);
        let verified = json(&format!("verify {certificate} --model -"), MACHINE);
        assert!(encloses(&found["value"], &own) && verified["horizon"] == horizon);
        assert_eq!(ends(&verified["proves"]["value"]), ends(&found["value"]));
        std::fs::remove_file(&certificate).unwrap();
    }
}

#[test]
fn what_has_no_infinite_horizon_is_refused_with_the_reason() {
    refused(
        "value - --horizon inf",
        &MACHINE.replace("0.9 values", "1 values"),
        &["no infinite horizon", "discount is 1"],
    );
    refused("value tests/fixtures/psr-1.json --horizon inf", "", &["psr-1.json", "PSR"]);
    let mut stepwise = json("model dense horizon=3", "");
    stepwise["discount"] = "1/2".into();
    refused("value - --horizon inf", &stepwise.to_string(), &["given for 3 steps"]);
    refused("analyze tiger --horizon inf", "", &["only `value`"]);
    refused("value tiger --horizon inf --memory 2", "", &["finite horizon"]);
    refused("value tiger --horizon inf --precision 0", "", &["positive"]);
    refused("value tiger --horizon inf --policy tests/fixtures/policy-1-table.json", "", &["controller/1"]);
}
