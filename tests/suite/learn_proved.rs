//! `learn --as-proved`.

use crate::command::{Scratch, ends, exact, json, output, q, refused, run};
use crate::learn::untimed;
use itertools::Itertools;
use serde_json::Value;

/// Writes a class, and gives the words that name its last member as the model, and then the class.
fn class(scratch: &Scratch, members: impl IntoIterator<Item = String>) -> String {
    let paths =
        members.into_iter().enumerate().map(|(k, text)| scratch.write(&format!("{k}.json"), text)).collect_vec();
    format!("{} --class {}", paths.last().unwrap(), paths.join(" --class "))
}

fn locks(scratch: &Scratch, keys: &str, secrets: &[&str]) -> String {
    class(scratch, secrets.iter().map(|secret| output(&format!("model lock {keys} secret={secret}"), "")))
}

/// The first action pays 1/2 surely, and the second pays 1 with this chance. `more` are further members of the file.
fn arms([wins, loses]: [&str; 2], more: &str) -> String {
    format!(
        r#"{{"format": "pomdp/1", "horizon": 2, "states": 3, "actions": 2, "observations": 3, "initial": [1, 0, 0],
        "emission": [[1, 0, 0], [0, 1, 0], [0, 0, 1]], {more}
        "transition": [[[1, 0, 0], [1, 0, 0], [1, 0, 0]], [[0, "{wins}", "{loses}"], [1, 0, 0], [1, 0, 0]]],
        "reward": [[[0, 0], [0, 0], [0, 0]], [["1/2", "1/2"], [1, 1], [0, 0]]]}}"#
    )
}

fn two_arms(scratch: &Scratch, more: &str) -> String {
    class(scratch, [["1/10", "9/10"], ["9/10", "1/10"]].map(|chances| arms(chances, more)))
}

#[test]
fn the_bound_and_the_sample_size_are_those_of_bounds() {
    let scratch = Scratch::new();
    let given = locks(&scratch, "horizon=3 p=2/5", &["0,0", "0,1", "1,0", "1,1"]);
    for (algorithm, choice) in [("crane", ""), ("crane", "--m 2"), ("porl2", ""), ("porl2", "--window 3")] {
        let rest = format!("{given} {choice} --episodes 6000 --epsilon 1/4 --delta 1/10");
        let (found, all) =
            (json(&format!("learn {algorithm} {rest} --as-proved"), ""), json(&format!("bounds {rest}"), ""));
        let row = |id: &Value| all["bounds"].as_array().unwrap().iter().find(|row| row["id"] == *id).unwrap();
        let theorem = &found["theorem"];
        assert_eq!(theorem["bound"], row(&theorem["id"])["regret"]);
        assert_eq!(theorem["promised_rounds"], row(&theorem["sample_id"])["rounds"]);
        assert_eq!(found["inputs"], row(&theorem["id"])["inputs"]);
        assert_eq!((&theorem["within_bound"], &theorem["below_trivial"]), (&true.into(), &false.into()));
        assert!(found["episodes"].as_u64().unwrap() <= 6000 && theorem["regret"].as_f64().unwrap() >= 0.0);
    }
}

#[test]
fn the_constants_are_those_of_the_theorems() {
    let scratch = Scratch::new();
    let given = locks(&scratch, "horizon=2 p=2/5", &["0", "1"]);
    let parameter = |algorithm: &str, name: &str| {
        json(&format!("learn {algorithm} {given} --as-proved --episodes 40"), "")["parameters"][name].as_f64().unwrap()
    };
    // |F| = H = A = d = 2, L = 1 and δ = 1/20.
    let (iota, lambda) = (80f64.ln(), 2.0 * 640f64.ln());
    assert!((parameter("crane", "beta") - iota).abs() < 1e-9 && (parameter("porl2", "lambda") - lambda).abs() < 1e-9);
    assert!((parameter("porl2", "bonus") - (2.0 * (96.0 * iota + 2.0 * lambda)).sqrt()).abs() < 1e-9);
}

#[test]
fn crane_loses_one_round_to_a_wrong_secret() {
    let scratch = Scratch::new();
    let (given, policy) = (locks(&scratch, "horizon=2 p=2/5", &["0", "1"]), scratch.path("policy.json"));
    let found = json(&format!("learn crane {given} --as-proved --episodes 200 --m 1 --policy-out {policy}"), "");
    let theorem = &found["theorem"];
    assert_eq!((&theorem["rounds"], &theorem["regret"]), (&100.into(), &1.0.into()));
    assert_eq!((&theorem["epsilon_optimal_from"], &found["return"]), (&10.into(), &0.99.into()));
    assert_eq!(exact(&json(&format!("value {} --policy {policy}", scratch.path("1.json")), "")["value"]), q("1"));
}

#[test]
fn a_run_ends_at_the_sample_size_and_without_optimism_it_breaks_the_bound() {
    let scratch = Scratch::new();
    let given = two_arms(&scratch, "");
    let found = json(&format!("learn crane {given} --as-proved --epsilon 20"), "")["theorem"].take();
    assert_eq!(q(&found["rounds"].to_string()), ends(&found["promised_rounds"])[1]);
    assert!(ends(&found["bound"])[1] <= q("20") * q(&found["rounds"].to_string()));

    // Of the two members, the first gives up at once, and is never shown to be wrong.
    let given = class(&scratch, [["0", "1"], ["1", "0"]].map(|chances| arms(chances, "")));
    let command = format!("learn crane {given} --as-proved --epsilon 49/100 --delta 1/2");
    let (kept, broken) = (json(&command, ""), json(&format!("{command} --no-optimism"), ""));
    assert_eq!((&kept["broken"], &kept["theorem"]["below_trivial"]), (&0.into(), &true.into()));
    assert_eq!((&broken["broken"], &broken["theorem"]["within_bound"]), (&1.into(), &false.into()));
    assert_eq!(broken["theorem"]["epsilon_optimal_from"], Value::Null);
}

#[test]
fn porl2_needs_its_bonus_where_only_a_far_step_tells_the_members_apart() {
    let scratch = Scratch::new();
    let truth = output("model lock horizon=4 p=1 secret=1,1,1", "");
    let mut shut: Value = serde_json::from_str(&truth).unwrap();
    let open = serde_json::json!([[[0, 1], [0, 1]], [[1, 0], [0, 1]]]);
    shut["transition"] = serde_json::json!([open, open, [open[0], open[0]]]);
    let command = format!("learn porl2 {} --as-proved --episodes 80000", class(&scratch, [shut.to_string(), truth]));
    let regret = |more: &str| json(&format!("{command} {more}"), "")["theorem"]["regret"].as_f64().unwrap();
    assert_eq!(regret("--no-optimism"), 10_000.0);
    assert!(regret("") < 5_000.0);
}

#[test]
fn costs_and_discounts_are_in_the_models_own_units() {
    let scratch = Scratch::new();
    let given = two_arms(&scratch, r#""discount": "1/2", "values": "cost","#);
    for algorithm in ["crane", "porl2"] {
        let found = json(&format!("learn {algorithm} {given} --as-proved --episodes 40000"), "");
        assert_eq!([exact(&found["optimum"]), exact(&found["largest_gap"])], [q("1/4"), q("1/5")]);
        assert!((0.25..0.3).contains(&found["return"].as_f64().unwrap()), "{found}");
    }
}

#[test]
fn a_hypothesis_that_fails_is_named() {
    let scratch = Scratch::new();
    let given = locks(&scratch, "horizon=4 p=2/5", &["0,0,0", "1,1,1"]);
    let [other, truth] = ["0.json", "1.json"].map(|name| scratch.path(name));
    let mut paid: Value = serde_json::from_str(&scratch.read("0.json")).unwrap();
    paid["reward"] = serde_json::json!([[1, 0], [0, 0], [0, 0]]);
    let paid = scratch.write("paid.json", paid.to_string());
    for (arguments, reason) in [
        (format!("crane {truth}"), "--class"),
        (format!("crane {truth} --class {other}"), "not among the class files"),
        (format!("porl2 {given} --class {paid}"), "must be known"),
        (format!("porl2 {given} --window 1"), "above the given L"),
        (format!("porl2 {given} --window 5"), "longer than the horizon"),
        (format!("crane {given} --window 1"), "no setting `window`"),
        (format!("briee {given}"), "no explicit theorem"),
        (format!("crane {given} --beta 1"), "cannot be used with"),
        (format!("crane {given} --delta 1"), "strictly between 0 and 1"),
        (format!("crane {given} --episodes 1"), "one round takes"),
        ("crane tiger --class tiger".to_owned(), "latent rewards"),
        ("porl2 pocomblock".to_owned(), "needs a model"),
    ] {
        refused(&format!("learn {arguments} --as-proved"), "", &[reason]);
    }
    refused("learn crane lock --no-optimism", "", &["--as-proved"]);
}

#[test]
fn threads_shards_and_checkpoints_give_the_same_runs() {
    let scratch = Scratch::new();
    let given = two_arms(&scratch, "");
    for algorithm in ["crane", "porl2"] {
        let command = format!("learn {algorithm} {given} --as-proved --episodes 4000 --seeds 3");
        let whole = untimed(json(&format!("{command} --threads 1"), ""));
        assert_eq!(untimed(json(&format!("{command} --threads 3"), "")), whole);

        let shard = |k| scratch.write(&format!("shard-{k}"), output(&format!("{command} --shard {k}/4"), ""));
        let (shards, plot) = ((1..=4).map(shard).join(" "), scratch.path("plot.svg"));
        assert_eq!(untimed(json(&format!("merge {shards} --plot {plot}"), "")), whole);
        assert!(scratch.read("plot.svg").contains("summed regret"));

        let kept = format!("{command} --checkpoint {}", scratch.path(algorithm));
        let first = json(&kept, "");
        // Runs that are read back have the times that they took.
        assert_eq!(json(&kept, "")["runs"], first["runs"]);
        assert_eq!(untimed(first), whole);
        refused(&format!("{kept} --delta 1/3"), "", &["another job", "`delta`"]);
    }
}

#[test]
fn a_seed_that_has_played_no_round_does_not_keep_the_bound() {
    let mut shard: Value = serde_json::from_str(include_str!("../fixtures/shard-1-learn.json")).unwrap();
    shard["results"]["runs"][1]["regrets"] = serde_json::json!({});
    let scratch = Scratch::new();
    let found = run(&format!("merge {} --json", scratch.write("shard", shard.to_string())), "");
    let report: Value = serde_json::from_str(&found.out).unwrap();
    assert_eq!((found.code, &report["seeds"], &report["finished"]), (3, &2.into(), &1.into()));
    assert_eq!(report["runs"][1]["theorem"]["within_bound"], Value::Null);
}

#[test]
fn a_stored_shard_and_checkpoint_open() {
    let command = "learn porl2 lock --horizon 3 --class lock --as-proved --episodes 600 --seeds 2";
    let (scratch, fresh) = (Scratch::new(), untimed(json(command, "")));
    assert_eq!(untimed(json("merge tests/fixtures/shard-1-learn.json", "")), fresh);

    // This one was stopped on its way, while the wrong member was still in the confidence set.
    let stored = include_bytes!("../fixtures/checkpoint-2-as-proved.bin");
    let given = class(&scratch, [["0.501", "0.499"], ["0.499", "0.501"]].map(|chances| arms(chances, "")));
    let command = &format!("learn crane {given} --as-proved --episodes 2000000");
    let resuming = format!("{command} --checkpoint {}", scratch.write("kept", stored));
    let (resumed, fresh) = (json(&resuming, ""), json(command, ""));
    assert_eq!(untimed(resumed), untimed(fresh));
    refused(&format!("{resuming} --epsilon 1/3"), "", &["another job"]);
}

#[test]
fn crane_runs_on_a_class_of_psrs_as_on_the_pomdps_that_they_describe() {
    let scratch = Scratch::new();
    let psr = |secret: &str| {
        output("convert - --to psr", &output(&format!("model lock p=2/5 horizon=2 secret={secret}"), ""))
    };
    let learn = |given: &str| json(&format!("learn crane {given} --as-proved --episodes 400"), "");
    let on_pomdps = learn(&locks(&scratch, "horizon=2 p=2/5", &["0", "1"]));
    let given = class(&scratch, ["0", "1"].map(psr));
    assert_eq!(learn(&given)["theorem"], on_pomdps["theorem"]);
    refused(&format!("learn porl2 {given} --as-proved"), "", &["needs latent states"]);
}
