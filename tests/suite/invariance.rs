//! What must change nothing: the order of states, actions and observations, and a trip through a file.

use crate::command::{ends, json, output};
use crate::random;
use crate::reference::Reference;
use itertools::Itertools;
use pomcheck::{Analysis, Budget, Model, Policy, ReadOptions};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

const QUANTITIES: &str = "value,transition_rank,psr_rank,classical_rank,alpha,gamma,revealing,decodable_length,\
    predictive_length,belief_error,prediction_error,window_value,value_gap";

/// Each level of a table is in the order of its axis: `s`, `a` or `o`, or `h` to leave it as it is.
fn reordered(table: &Value, axes: &str, orders: &[Vec<usize>; 3]) -> Value {
    let Some(axis) = axes.chars().next() else { return table.clone() };
    let items = table.as_array().unwrap();
    let order = "sao".find(axis).map_or_else(|| (0..items.len()).collect(), |which| orders[which].clone());
    order.into_iter().map(|i| reordered(&items[i], &axes[1..], orders)).collect()
}

fn relabelled(model: &Value, orders: &[Vec<usize>; 3]) -> Value {
    let mut model = model.clone();
    for (key, axes) in [
        ("initial", "s"),
        ("transition", "hass"),
        ("emission", "hso"),
        ("action_emission", "haso"),
        ("reward", "hoa"),
        ("state_reward", "hsa"),
    ] {
        if let Some(table) = model.get_mut(key) {
            *table = reordered(table, axes, orders);
        }
    }
    model
}

/// Exact figures are equal. Enclosures of an irrational one overlap, and are narrow.
fn agree(x: &Value, y: &Value) -> bool {
    match (x, y) {
        (Value::Array(x), Value::Array(y)) => x.len() == y.len() && x.iter().zip(y).all(|(x, y)| agree(x, y)),
        (Value::Object(_), Value::Object(_)) if x != y => {
            let ([a, b], [c, d]) = (ends(x), ends(y));
            a <= d && c <= b && (b - a + d - c) < crate::command::q("1e-9")
        }
        _ => x == y,
    }
}

#[test]
fn relabelling_changes_no_quantity() {
    let shapes = [(3, [3, 2, 3]), (4, [2, 3, 2]), (2, [4, 3, 5]), (3, [4, 2, 2]), (4, [3, 2, 2])];
    for (seed, (horizon, sizes)) in (0..30).zip(shapes.into_iter().cycle()) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let orders = sizes.map(|size| {
            let mut order = (0..size).collect_vec();
            while order.is_sorted() {
                order.shuffle(rng);
            }
            order
        });
        let model = random::model(seed, horizon, sizes);
        let options =
            format!("--window {} --prior {}", 1 + seed / 2 % 2, ["uniform", "reachable"][seed as usize / 4 % 2]);
        let [mut before, after] = [model.clone(), relabelled(&model, &orders)]
            .map(|file| json(&format!("analyze - {options} --only {QUANTITIES}"), &file.to_string()));
        if let Some(by_action) = before.get_mut("gamma_per_action").filter(|list| list.is_array()) {
            *by_action = reordered(by_action, "a", &orders);
        }
        assert!(QUANTITIES.split(',').all(|field| before.get(field).is_some()), "seed {seed}: {before}");
        for (field, figure) in before.as_object().unwrap().iter().filter(|(field, _)| *field != "witnesses") {
            assert!(agree(figure, &after[field]), "{field} for seed {seed}: {figure} and {}", after[field]);
        }
    }
}

fn parsed(text: &str) -> Model {
    let mut options = ReadOptions::default();
    options.strict = true;
    Model::parse(text, &options).unwrap_or_else(|error| panic!("{error} in {text}")).model
}

fn names(count: usize, pool: &[&str], rng: &mut ChaCha8Rng) -> Value {
    pool.sample(rng, count).copied().collect()
}

#[test]
fn a_json_model_and_its_policy_are_read_back_whole() {
    let pool = ["a", "A", "two words", "\"\\", "雪", "-", "1/2", "*", "\u{1b}[0m", "null", " padded"];
    for seed in 0..60 {
        let (rng, horizon) = (&mut ChaCha8Rng::seed_from_u64(seed), 1 + seed as usize % 3);
        // Wide rows are written by their nonzero entries.
        let sizes = if seed % 10 == 0 { [20, 1, 2] } else { [3, 2, 3] };
        let plain = random::model(seed, horizon, sizes);
        let mut file = plain.clone();
        for (key, size) in ["states", "actions", "observations"].into_iter().zip(sizes).filter(|(_, size)| *size < 9) {
            file[key] = names(size, &pool, rng);
        }
        let model = parsed(&file.to_string());
        assert_eq!(parsed(&model.to_json()), model, "seed {seed}");
        let written: Value = serde_json::from_str(&model.to_json()).unwrap();
        assert!(["states", "actions", "observations"].iter().all(|key| written[key] == file[key]), "seed {seed}");

        let analysis = Analysis::new(parsed(&model.to_json()), Budget::unlimited());
        let policy = analysis.optimal_policy().unwrap();
        let again = Policy::parse(&policy.to_json(), &model).unwrap();
        assert_eq!(again, policy, "seed {seed}");
        assert_eq!(analysis.value_of(&again).unwrap().unwrap().exact(), Some(&Reference::new(&plain).value()));
    }
}

#[test]
fn a_cassandra_model_is_read_back_whole() {
    let pool = ["start", "include", "uniform", "identity", "reset", "T", "t", "e5", "states", "雪", "a-b"];
    for seed in (1..120).step_by(2) {
        let (rng, sizes) = (&mut ChaCha8Rng::seed_from_u64(seed), [1 + seed as usize % 3, 2, 3]);
        let mut file = random::model(seed, 2, sizes);
        for key in ["transition", "action_emission"] {
            file[key] = file[key][0].take();
        }
        for (key, size) in ["states", "actions", "observations"].into_iter().zip(sizes) {
            file[key] = names(size, &pool, rng);
        }
        let mut rule = |_| {
            let mut rule = json!({"value": format!("{}/6", rng.random_range(-9..9))});
            for (key, size) in
                ["action", "state", "next_state", "observation"].into_iter().zip([2, sizes[0], sizes[0], 3])
            {
                rule[key] = rng.random_bool(0.5).then(|| rng.random_range(0..size)).into();
            }
            rule
        };
        (file["horizon"], file["state_reward"], file["outcome_reward"]) =
            (7.into(), Value::Null, (0..5).map(&mut rule).collect());
        let model = parsed(&file.to_string());
        assert_eq!(parsed(&model.to_cassandra().unwrap()), model, "seed {seed}");
    }
}

#[test]
fn a_psr_is_read_back_whole() {
    for seed in (0..12).step_by(2) {
        let text = output("convert - --to psr", &random::model(seed, 3, [3, 2, 3]).to_string());
        assert_eq!(parsed(&text).to_json(), text, "seed {seed}");
    }
}

#[test]
fn the_longest_numbers_are_read_back() {
    let (thirds, rest) = (format!("0.{}", "3".repeat(5_998)), format!("0.{}", "6".repeat(5_997)));
    let reward = format!("{}e1000", "7".repeat(9_995));
    let text = format!(
        "states: 2 actions: 1 observations: 1 start: {thirds} {rest} T: 0 identity O: 0 uniform R: 0:0:0:0 {reward}"
    );
    let model = Model::parse(&text, &ReadOptions::default()).unwrap().model;
    assert!(parsed(&model.to_json()) == model && parsed(&model.to_cassandra().unwrap()) == model);
}
