//! Small models whose answers were found by an outside brute force.

use crate::command::{json, plain, q};
use serde_json::{Value, json};

#[test]
fn every_expected_field_is_matched_exactly() {
    let mut compared = 0;
    for line in include_str!("../cases/expected.jsonl").lines() {
        let Value::Object(mut expected) = serde_json::from_str(line).unwrap() else { panic!("{line}") };
        let model = expected.remove("model").unwrap();
        let fields: Vec<_> = expected.keys().filter(|key| *key != "prior").cloned().collect();
        let options = format!("--m {} --window {} --only {}", expected["m"], expected["window"], fields.join(","));
        let found = json(&format!("analyze tests/cases/{} {options}", model.as_str().unwrap()), "");
        for (field, value) in &expected {
            assert_eq!(&plain(&found[field]), value, "{field} of {model} {options}");
            compared += 1;
        }
    }
    assert_eq!(compared, 24 * 14);
}

#[test]
fn the_tiger_needs_two_step_tests_and_has_rank_above_its_states() {
    let found = json("analyze tiger --horizon 4", "");
    assert_eq!(
        (&found["psr_rank"], &found["classical_rank"], &found["m"]),
        (&json!([1, 2, 3, 2]), &json!(2), &json!(2))
    );
    assert_eq!(
        [plain(&found["alpha"]), plain(&found["gamma_per_action"])],
        [json!("147/649"), json!(["7/10", "0", "0"])]
    );
    assert_eq!(plain(&found["gamma_per_step"]), json!([null, "0", "0", "0"]));
    assert_eq!((&found["undecided"], &found["trivial"]), (&json!([]), &json!(["predictive_length"])));
    assert_eq!(json("analyze tiger --horizon 4 --m 1 --only alpha", "")["alpha"], Value::Null);
}

#[test]
fn the_lock_has_the_constants_of_its_formulas_at_a_long_horizon() {
    let found = json(
        "analyze lock --horizon 200 --only value,psr_rank,alpha,gamma,revealing,decodable_length,predictive_length",
        "",
    );
    for (field, expected) in [("value", "1"), ("alpha", "1/10"), ("gamma", "1/10"), ("revealing", "1/10")] {
        assert_eq!(crate::command::exact(&found[field]), q(expected), "{field}");
    }
    assert_eq!([&found["decodable_length"], &found["predictive_length"], &found["psr_rank"][199]], [199, 199, 2]);
}

#[test]
fn what_does_not_finish_is_an_interval_or_is_named_as_undecided() {
    let found = json("analyze tiger --budget 0", "");
    assert!(found.get("psr_rank").is_none() && found["undecided"].as_array().unwrap().contains(&json!("psr_rank")));
    assert!(found["checks"].as_array().unwrap().iter().all(|check| check["verdict"] == "undecided"));
    assert_eq!(crate::command::ends(&found["gamma"])[0], q("0"));
    // With no time at all, each of the two steps pays from -100 to 10.
    let range = crate::command::ends(&json("value tiger --horizon 2 --budget 0", "")["value"]);
    assert_eq!(range, [q("-195"), q("19.5")]);
}

#[test]
fn the_other_models_of_the_papers_have_their_stated_structure() {
    let analyze = |family: &str, fields: &str| {
        json(&format!("analyze - --only {fields}"), &crate::command::output(&format!("model {family}"), ""))
    };
    for (n, rank) in [(4, 3), (6, 10), (8, 21)] {
        assert_eq!(analyze(&format!("matching-polytope n={n}"), "psr_rank")["psr_rank"], json!([1, rank]));
    }
    let block = analyze("pocomblock horizon=4 actions=2", "value,transition_rank,decodable_length,gamma");
    assert_eq!(
        [plain(&block["value"]), block["transition_rank"].clone(), block["decodable_length"].clone()],
        [json!("1"), json!([2, 2, 2]), json!(2)]
    );
    assert_eq!(plain(&block["gamma_per_step"]), json!(["0", "0", "1", "0"]));
    assert_eq!(analyze("pocomblock-memory horizon=5 actions=3", "decodable_length")["decodable_length"], 2);
    assert_eq!(analyze("latent-mdp states=2 mdps=2", "revealing")["revealing_length"], 2);
    for seed in 0..4 {
        let ranks = |family: &str| {
            analyze(&format!("{family} states=5 rank=2 --seed {seed}"), "transition_rank")["transition_rank"].clone()
        };
        assert!(
            [ranks("low-rank"), ranks("linear")]
                .iter()
                .flat_map(|ranks| ranks.as_array().unwrap())
                .all(|rank| rank.as_u64() <= Some(2))
        );
        let length =
            analyze(&format!("decodable horizon=6 states=5 observations=3 window=3 --seed {seed}"), "decodable_length")
                ["decodable_length"]
                .as_u64();
        assert!(length.is_some_and(|length| length <= 3));
        assert!(
            crate::command::exact(&analyze(&format!("observable gamma=2/5 --seed {seed}"), "gamma")["gamma"])
                >= q("2/5")
        );
    }
}
