//! Long horizons, intervals, and policy files.

use crate::command::{Scratch, ends, exact, json, output, q, refused, value};
use num_traits::{One, Zero};
use pomcheck::{Analysis, Budget, Model, Q};
use std::collections::HashMap;

/// The tiger's value by a recursion on the surplus of roars heard on the left.
fn tiger(steps: usize, surplus: i32, known: &mut HashMap<(usize, i32), Q>) -> Q {
    if let Some(found) = known.get(&(steps, surplus)).cloned().or((steps == 0).then(Q::zero)) {
        return found;
    }
    let odds = q("17/3").pow(surplus);
    let left = &odds / (&odds + Q::one());
    let hears_left = &left * q("0.85") + (Q::one() - &left) * q("0.15");
    let listen = (&hears_left * tiger(steps - 1, surplus + 1, known)
        + (Q::one() - &hears_left) * tiger(steps - 1, surplus - 1, known))
        * q("0.95")
        - Q::one();
    let open = left.clone().max(Q::one() - left) * q("110") - q("100") + tiger(steps - 1, 0, known) * q("0.95");
    known.entry((steps, surplus)).or_insert(listen.max(open)).clone()
}

#[test]
fn a_long_tiger_is_exact_and_its_policy_is_written_as_a_graph() {
    let (scratch, model) = (Scratch::new(), output("model tiger horizon=30", ""));
    let (path, best) = (scratch.path("policy.json"), tiger(30, 0, &mut HashMap::new()));
    assert_eq!(value(&format!("--policy-out {path}"), &model), best);
    assert!(scratch.read("policy.json").contains("\"nodes\""));
    assert_eq!(value(&format!("--policy {path}"), &model), best);
}

#[test]
fn an_interval_holds_the_value_and_its_policy_attains_the_worse_end() {
    let scratch = Scratch::new();
    for seed in [0, 1, 3] {
        let (model, path) = (crate::random::model(seed, 7, [8, 3, 4]).to_string(), scratch.path("policy.json"));
        let best = value("", &model);
        for budget in ["0", "0.03", "0.1"] {
            let [lower, upper] =
                ends(&json(&format!("value - --budget {budget} --policy-out {path}"), &model)["value"]);
            let attained = value(&format!("--policy {path}"), &model);
            assert!([&best, &attained].iter().all(|x| lower <= **x && **x <= upper), "seed {seed}");
        }
    }
}

#[test]
fn a_psr_and_its_policy_get_the_range_of_the_rewards_when_there_is_no_time() {
    // Reading a PSR takes time too, so the command cannot be given none.
    let psr = output("convert lock --to psr", "");
    let model = pomcheck::Model::parse(&psr, &Default::default()).unwrap().model;
    let hurried = pomcheck::Analysis::new(model, pomcheck::Budget::new(std::time::Duration::ZERO));
    let (range, policy) = (hurried.value().unwrap(), hurried.optimal_policy().unwrap());
    assert_eq!(hurried.value_of(&policy).unwrap().unwrap(), range);
    let scratch = Scratch::new();
    let attained = value(&format!("--policy {}", scratch.write("policy.json", policy.to_json())), &psr);
    assert!(*range.lower() <= attained && value("", &psr) <= *range.upper());
}

#[test]
fn a_policy_reads_its_window_and_a_missing_key_means_action_zero() {
    let scratch = Scratch::new();
    let worth = |policy: &str| {
        exact(&json(&format!("value tiger --horizon 2 --policy {}", scratch.write("p.json", policy)), "")["value"])
    };
    assert_eq!(worth(r#"{"format": "policy/1", "window": 1, "steps": [{}, {}]}"#), q("-1.95"));
    assert_eq!(worth(r#"{"format": "policy/1", "window": 1, "steps": [{"-": 0}, {"0": 2, "1": 1}]}"#), q("-7.175"));
    assert_eq!(
        worth(
            r#"{"format": "policy/1", "window": 9, "steps": [{}, {"- listen hear-left": "open-right", "- 0 1": 1}]}"#
        ),
        q("-7.175")
    );
    for (steps, cause) in [
        ("[{}]", "needs 2"),
        (r#"[{"0": 1}, {}]"#, "silent"),
        (r#"[{}, {"0 0 0": 1}]"#, "is one observation"),
        (r#"[{}, {"0": 3}]"#, "out of range"),
    ] {
        let path = scratch.write("bad.json", format!(r#"{{"format": "policy/1", "window": 1, "steps": {steps}}}"#));
        refused(&format!("value tiger --horizon 2 --policy {path}"), "", &["bad.json, line 1", cause]);
    }
}

/// A worker that waits for the planner must not take up the other task, which waits for the same value.
#[test]
fn tasks_of_one_rayon_pool_can_ask_one_analysis_for_its_value() {
    let analysis = Analysis::new(Model::family("tiger", &["horizon=8"], 0).unwrap(), Budget::unlimited());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let (first, second) = pool.join(|| analysis.value(), || analysis.value());
    assert_eq!(
        [first, second].map(|value| value.unwrap().exact().cloned()),
        [(); 2].map(|()| Some(tiger(8, 0, &mut HashMap::new())))
    );
}

#[test]
fn an_output_file_never_replaces_the_model() {
    let (scratch, model) = (Scratch::new(), output("model lock", ""));
    let path = scratch.write("lock.json", &model);
    refused(&format!("value {path} --policy-out {path}"), "", &["would be lost"]);
    refused(&format!("value {path} --policy-out {}", scratch.path("none/p.json")), "", &["folder does not exist"]);
    assert_eq!(scratch.read("lock.json"), model);
}

#[test]
fn the_best_learner_on_the_lock_stays_under_the_bound() {
    let found = json("lower-bound p=1/10 horizon=3 actions=3 --episodes 3", "");
    let column = |name: &str| found["rows"].as_array().unwrap().iter().map(|row| exact(&row[name])).collect::<Vec<_>>();
    assert_eq!(column("success"), ["2/9", "16/45", "22/45", "311/500"].map(q));
    assert_eq!(column("bound"), ["2/9", "2/5", "11/20", "169/250"].map(q));
}
