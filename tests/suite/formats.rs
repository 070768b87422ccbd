//! A stored file of each format version, which every later release must open whole.

use crate::command::{ends, exact, json, output, q, run};

#[test]
fn pomdp_1() {
    let path = "tests/fixtures/pomdp-1.json";
    assert_eq!(exact(&json(&format!("value {path} --horizon 3"), "")["value"]), q("11549/5000"));
    assert_eq!(output(&format!("convert {path}"), ""), include_str!("../fixtures/pomdp-1.json"));
}

#[test]
fn psr_1_and_tests_1() {
    assert_eq!(output("convert tests/fixtures/psr-1.json", ""), include_str!("../fixtures/psr-1.json"));
    let found = json("analyze tests/fixtures/psr-1.json --tests tests/fixtures/tests-1.json --only value,alpha", "");
    assert_eq!([exact(&found["value"]), exact(&found["alpha"])], [q("1"), q("1/3")]);
}

#[test]
fn policy_1_as_a_table_and_as_a_graph() {
    for form in ["table", "graph"] {
        assert_eq!(
            exact(&json(&format!("value tiger --horizon 3 --policy tests/fixtures/policy-1-{form}.json"), "")["value"]),
            q("11549/5000")
        );
    }
}

/// Half the time it plays the best policy, and otherwise it listens three times.
#[test]
fn policy_2() {
    let found = json("value tiger --horizon 3 --policy tests/fixtures/policy-2.json", "");
    assert_eq!(exact(&found["value"]), (q("11549/5000") + q("-2.8525")) / q("2"));
}

#[test]
fn certificate_1() {
    let found = json("verify tests/fixtures/certificate-1.json", "");
    assert!(found["valid"] == true && found["proves"].as_object().unwrap().len() == 5);
}

#[test]
fn controller_1_and_certificate_2() {
    let [lower, upper] =
        ends(&json("value tiger --horizon inf --policy tests/fixtures/controller-1.json", "")["value"]);
    assert!(q("19.3712") < lower && upper < q("19.3715"));
    let found = json("verify tests/fixtures/certificate-2.json --model tiger", "");
    let [lower, upper] = ends(&found["proves"]["value"]);
    assert!(found["horizon"] == "inf" && q("19.3712") < lower && upper < q("19.3715"));
}

#[test]
fn witness_1() {
    assert_eq!(run("check --replay tests/fixtures/witness-1.json", "").code, 1);
}

#[test]
fn shard_1_of_each_command() {
    let merged = |command: &str| -> serde_json::Value {
        serde_json::from_str(&run(&format!("merge tests/fixtures/shard-1-{command}.json --json"), "").out).unwrap()
    };
    assert_eq!(exact(&merged("check")["checks"][0]["witness"]["right"]), q("64/27"));
    assert_eq!(exact(&merged("refute")["witness"]["quantities"]["gamma"]), q("1/3"));
    assert_eq!(exact(&merged("sweep")["points"][1]["gamma"]), q("1/2"));
}
