//! `learn`, with PORL².

use crate::command::{Scratch, command, exact, json, output, q, refused, run};
use serde_json::Value;
use std::process::Stdio;

/// A report without what differs from run to run.
pub fn untimed(mut report: Value) -> Value {
    report["seconds"].take();
    report["start_seconds"].take();
    report["runs"].as_array_mut().unwrap().iter_mut().for_each(|run| drop(run["seconds"].take()));
    report
}

pub fn runs(report: Value) -> Value {
    untimed(report)["runs"].take()
}

/// What a checkpoint holds, without learning any more.
fn kept(arguments: &str) -> Value {
    runs(serde_json::from_str(&run(&format!("{arguments} --json --budget 0"), "").out).unwrap())
}

#[test]
fn the_lock_is_solved_at_the_papers_horizon() {
    let found = json("learn porl2 pocomblock --seeds 2", "");
    assert_eq!((&found["horizon"], &found["solved"], &found["device"]), (&7.into(), &2.into(), &"cpu".into()));
    assert!(found["episodes"].as_u64().unwrap() <= 15_000 && found["return"].as_f64().unwrap() >= 0.99);
    let faithful = json("learn porl2 pocomblock --horizon 4 --faithful", "");
    assert_eq!(faithful["solved"], 1);
    assert_eq!(faithful["episodes"], faithful["runs"][0]["rounds"].as_u64().unwrap() * 2 * 4 * 64);
}

#[test]
fn the_neural_encoder_solves_a_short_lock() {
    let found = json("learn porl2 pocomblock --horizon 3 --neural --episodes 10000", "");
    assert_eq!((&found["class"], &found["solved"]), (&"neural".into(), &1.into()));
}

#[test]
fn the_published_lock_needs_no_memory() {
    let scratch = Scratch::new();
    let policy = scratch.path("policy.json");
    output(&format!("learn porl2 pocomblock --window 1 --seed 12345 --episodes 20000 --policy-out {policy}"), "");
    assert_eq!(serde_json::from_str::<Value>(&scratch.read("policy.json")).unwrap()["window"], 1);
    let value = |more: &str| exact(&json(&format!("value pocomblock --horizon 7 --seed 12345 {more}"), "")["value"]);
    assert_eq!([value(&format!("--policy {policy}")), value("")], [q("1"), q("1")]);
}

#[test]
fn the_memory_lock_needs_a_window() {
    let with =
        |window| json(&format!("learn porl2 pocomblock-memory --horizon 4 --episodes 8000 --window {window}"), "");
    let (short, long) = (with(1), with(2));
    assert_eq!((&short["runs"][0]["end"], &long["runs"][0]["end"]), (&"ceiling".into(), &"solved".into()));
    assert!(short["success"].as_f64().unwrap() < 0.28 && short["episodes"].as_u64().unwrap() <= 8_000);
}

#[test]
fn a_seed_gives_the_same_run_on_any_threads_and_in_any_company() {
    for job in ["pocomblock --horizon 4", "tiger --episodes 3000 --rank 1"] {
        let with = |more: &str| runs(json(&format!("learn porl2 {job} {more}"), ""));
        let together = with("--seed 4 --seeds 3 --threads 2");
        assert_eq!(together, with("--seed-list 4,5,6 --threads 1"));
        assert_eq!(together[1], with("--seed 5 --threads 3")[0]);
    }
}

#[test]
fn exact_figures_agree_with_the_value_command() {
    let scratch = Scratch::new();
    let costs = output("convert tiger --to cassandra", "").replace("values: reward", "values: cost");
    for (model, sign) in [(output("model tiger", ""), 1), (costs, -1)] {
        let files = format!("--policy-out {} --curve {}", scratch.path("p"), scratch.path("c"));
        let found = json(&format!("learn porl2 - --horizon 3 --episodes 20000 --epsilon 3 {files}"), &model);
        let value = |more: &str| exact(&json(&format!("value - --horizon 3 {more}"), &model)["value"]);
        let (optimum, learned, sign) =
            (value(""), value(&format!("--policy {}", scratch.path("p"))), q(&sign.to_string()));
        assert_eq!([exact(&found["optimum"]), exact(&found["value"])], [optimum.clone(), learned.clone()]);
        assert_eq!(exact(&found["gap"]), (&optimum - learned) * &sign);
        assert!(exact(&found["gap"]) <= q("3") && found["episodes_to_epsilon"].is_u64());
        let rounds = found["runs"][0]["rounds"].as_u64().unwrap();
        assert_eq!(exact(&found["regret"]), (optimum - exact(&found["mixture_value"])) * sign * q(&rounds.to_string()));
        assert_eq!((&found["return"], &found["return_is_exact"]), (&found["value"]["approx"], &true.into()));
        assert_eq!(found["bounds"][0]["id"], "porl2.theorem-5");
        assert_eq!(scratch.read("c").lines().count() as u64, rounds + 1);
    }
}

#[test]
fn sampled_returns_have_confidence_intervals() {
    let ends = |interval: &Value| [0, 1].map(|k| interval[k].as_f64().unwrap());
    let costs = output("convert tiger --to cassandra", "").replace("values: reward", "values: cost");
    for model in [output("model tiger", ""), costs] {
        let job = "learn porl2 - --horizon 3 --episodes 2000";
        let (valued, sampled) = (json(job, &model), json(&format!("{job} --no-exact"), &model));
        let [lower, upper] = ends(&sampled["return_interval"]);
        assert!([&valued, &sampled].iter().all(|found| (lower..=upper).contains(&found["return"].as_f64().unwrap())));
        // A twentieth of the range of three rewards, each from -100 to 10.
        assert!(upper - lower < 16.5 && valued["return_interval"].is_null() && sampled["success_interval"].is_null());
    }
    let lock = json("learn porl2 pocomblock --horizon 3", "");
    assert_eq!((&lock["confidence"], &lock["start_seconds"]), (&0.95.into(), &Value::Null));
    for field in ["return_interval", "success_interval"] {
        let [lower, upper] = ends(&lock["runs"][0][field]);
        assert!(0.98 < lower && lower < upper && upper <= 1.0);
    }
    assert!(output("learn porl2 pocomblock --horizon 3", "").contains("The 95% confidence interval of the return is"));
}

#[test]
fn a_long_run_on_vectors_keeps_no_more_than_a_short_one() {
    let scratch = Scratch::new();
    let job = "learn porl2 pocomblock-memory --horizon 2 --window 1 --batch 16 --episodes 1e9";
    let mut child = command(&format!("{job} --checkpoint {} --checkpoint-every 0", scratch.path("c")));
    let mut child = child.stdout(Stdio::null()).spawn().unwrap();
    let size = loop {
        let stored = std::fs::read(scratch.path("c")).unwrap_or_default();
        let copy = format!("{job} --checkpoint {}", scratch.write("copy", &stored));
        let rounds = kept(&copy)[0]["rounds"].as_u64().unwrap();
        if rounds >= 100 || child.try_wait().unwrap().is_some() {
            break stored.len() as u64 / rounds;
        }
    };
    child.kill().and_then(|()| child.wait()).unwrap();
    // The vectors of one round take 4,096 bytes.
    assert!(size < 500, "{size} bytes for each round");
}

#[test]
fn curves_have_bands_and_keep_the_seeds_that_stopped() {
    let scratch = Scratch::new();
    output(
        &format!(
            "learn porl2 pocomblock --horizon 3 --seeds 6 --curve {} --plot {}",
            scratch.path("c"),
            scratch.path("p")
        ),
        "",
    );
    let rows: Vec<Vec<f64>> =
        scratch.read("c").lines().skip(1).map(|row| row.split(',').map(|x| x.parse().unwrap()).collect()).collect();
    assert!(rows.iter().all(|row| row[2..7].is_sorted()) && rows[0][1] == 6.0 && rows[0][4] < 0.9);
    assert!(rows.last().is_some_and(|row| row[1] < 6.0 && row[2] >= 0.99));
    assert_eq!(scratch.read("p").matches("<polygon").count(), 2);
}

#[test]
fn a_killed_run_resumes_to_the_same_result() {
    let scratch = Scratch::new();
    let job = "learn porl2 pocomblock-memory --horizon 3 --window 1 --episodes 12000";
    let saving = format!("{job} --checkpoint {} --checkpoint-every 0", scratch.path("c"));
    let mut child = command(&saving).stdout(Stdio::null()).spawn().unwrap();
    while !std::fs::exists(scratch.path("c")).unwrap() && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(kept(&saving)[0]["rounds"] != 0);
    assert_eq!(runs(json(&saving, "")), runs(json(job, "")));
}

#[test]
fn stored_checkpoints_open_and_go_on() {
    let scratch = Scratch::new();
    let jobs = [
        ("2-summarised", "porl2 pocomblock-memory --horizon 2 --window 1 --batch 16 --episodes 16000"),
        ("1-tables", "porl2 tiger --horizon 3 --episodes 4000"),
        ("1-mixture", "porl2 pocomblock-memory --horizon 2 --window 1 --batch 16 --episodes 1600"),
        ("1-porl2-finite", "porl2 lock --horizon 2 --class lock --batch 4 --episodes 300"),
        ("1-observable", "porl2-observable lock --horizon 2 --batch 4 --episodes 300"),
        ("1-crane", "crane lock --horizon 2 --batch 4 --episodes 300"),
        ("1-crane-finite", "crane lock --horizon 2 --class lock --batch 4 --episodes 300"),
        ("1-briee", "briee lock --horizon 2 --batch 16 --episodes 200"),
    ];
    for (name, job) in jobs {
        let stored =
            std::fs::read(format!("{}/tests/fixtures/checkpoint-{name}.bin", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let resuming = format!("learn {job} --checkpoint {}", scratch.write("c", &stored));
        assert!(kept(&resuming)[0]["rounds"] != 0 && kept(&resuming)[0]["end"] == "stopped");
        assert_eq!(runs(json(&resuming, "")), runs(json(&format!("learn {job}"), "")));

        refused(&format!("{resuming} --faithful"), "", &["another job", "`faithful`"]);
        scratch.write("c", &stored[..stored.len() - 1]);
        refused(&resuming, "", &["damaged"]);
        scratch.write("c", "my notes\n");
        refused(&resuming, "", &["line 1", "no checkpoint/1 file"]);
        assert_eq!(scratch.read("c"), "my notes\n");
    }
}

#[test]
fn a_checkpoint_of_another_class_is_refused() {
    let scratch = Scratch::new();
    let job = format!("learn porl2 lock --episodes 100 --checkpoint {}", scratch.path("c"));
    output(&format!("{job} --class lock"), "");
    refused(&format!("{job} --class -"), &output("model lock p=1/2", ""), &["another job", "`digests`"]);
}

#[test]
fn a_budget_that_ends_while_a_class_is_prepared_leaves_a_stopped_run() {
    for learner in ["crane", "porl2-observable --faithful"] {
        let found = run(&format!("learn {learner} lock --class lock --budget 0 --json"), "");
        assert_eq!(found.code, 3, "{}", found.err);
        let report: Value = serde_json::from_str(&found.out).unwrap();
        assert_eq!((&report["parameters"]["members"], &report["runs"][0]["end"]), (&1.into(), &"stopped".into()));
    }
}

#[test]
fn a_large_batch_is_reported_as_it_was_given() {
    let found = run("learn porl2 tiger --horizon 1 --batch 16777217 --episodes 2e7 --budget 0", "");
    assert!(found.out.contains("batch 16777217,"), "{}", found.out);
}

#[test]
fn seeds_that_never_started_are_in_no_median() {
    let scratch = Scratch::new();
    let job = format!("learn porl2 tiger --episodes 600 --checkpoint {}", scratch.path("c"));
    let (alone, among) = (json(&job, ""), run(&format!("{job} --seeds 5 --budget 0 --json"), ""));
    let found: Value = serde_json::from_str(&among.out).unwrap();
    assert_eq!((among.code, &found["started"]), (3, &1.into()));
    ["episodes", "return", "return_is_exact"].iter().for_each(|field| assert_eq!(found[field], alone[field]));
}

#[test]
fn rewards_that_rounding_merges_are_warned_of() {
    let model = |rewards: &str| {
        let tables = r#""initial": [1], "emission": [[1]], "transition": [[[1]], [[1]], [[1]]]"#;
        let sizes = r#""format": "pomdp/1", "horizon": 2, "states": 1, "actions": 3, "observations": 1"#;
        format!(r#"{{{sizes}, {tables}, "reward": [[{rewards}]]}}"#)
    };
    let warns = |rewards| run("learn porl2 - --episodes 100", model(rewards)).err.contains("may not tell them apart");
    assert!(warns("0, 0.05, -1e6") && !warns("0, 0.05, -1e3"));
    assert!(warns("1e9, 1e9, 1000000001") && !warns("1e3, 1e3, 1001"));
}

#[test]
fn a_small_plan_of_crane_is_written_as_a_table() {
    let scratch = Scratch::new();
    let found = json(&format!("learn crane tiger --horizon 3 --episodes 2000 --policy-out {}", scratch.path("p")), "");
    assert!(scratch.read("p").contains("\"window\": 3"));
    assert_eq!(json(&format!("value tiger --horizon 3 --policy {}", scratch.path("p")), "")["value"], found["value"]);
}

#[test]
fn an_epsilon_past_the_limit_is_refused_before_the_learning() {
    let scratch = Scratch::new();
    let checkpoint = scratch.path("c");
    refused(&format!("learn porl2 tiger --epsilon 1e-1000 --checkpoint {checkpoint}"), "", &["`epsilon`", "limit"]);
    assert!(!std::fs::exists(checkpoint).unwrap());
}

#[test]
fn bad_settings_are_refused() {
    for (arguments, cause) in [
        ("porl2 tiger --neural", "shows symbols"),
        ("porl2 tiger --beta 2", "no setting `beta`"),
        ("porl2 tiger --episodes 3", "one round takes 6 episodes"),
        ("porl2 tiger --episodes 1e10", "from 1 to 1000000000"),
        ("porl2 tiger --episodes 2.5", "whole number"),
        ("porl2 tiger --rank 33", "from 1 to 32"),
        ("porl2 tiger --bonus -1", "negative"),
        ("porl2 tiger --seed-list 1,2,1", "twice"),
        ("porl2 tiger --seeds 100001", "limit"),
        ("porl2 tiger --curve target/x --plot target/x", "two outputs"),
        ("porl2 pocomblock --batch 100", "multiple of 16"),
        ("porl2 pocomblock --window 7", "past the limit"),
        ("porl2 pocomblock --horizon 0", "horizon"),
        ("porl2 pocomlock", "no such file"),
    ] {
        refused(&format!("learn {arguments}"), "", &[cause]);
    }
}
