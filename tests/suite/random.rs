//! The command against brute force, on seeded random models in and out of the papers' form.

use crate::command::{Scratch, exact, json, output, plain, value};
use crate::reference::{self, Reference};
use itertools::Itertools;
use pomcheck::Q;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

fn law(n: usize, zeros: f64, rng: &mut ChaCha8Rng) -> Vec<String> {
    let mut weights = (0..n).map(|_| if rng.random_bool(zeros) { 0 } else { rng.random_range(1..4) }).collect_vec();
    weights[rng.random_range(0..n)] += 1;
    weights.iter().map(|w| format!("{w}/{}", weights.iter().sum::<u32>())).collect()
}

fn nested(sizes: &[usize], leaf: &mut impl FnMut() -> Value) -> Value {
    sizes.first().map(|n| (0..*n).map(|_| nested(&sizes[1..], leaf)).collect()).unwrap_or_else(leaf)
}

/// Odd seeds have a silent start, emissions by action, latent rewards, a discount, and maybe costs.
pub fn model(seed: u64, horizon: usize, [states, actions, observations]: [usize; 3]) -> Value {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let zeros = [0.0, 0.5, 0.8][rng.random_range(0..3)];
    let mut laws = |sizes: &[usize], n: usize| nested(sizes, &mut || law(n, zeros, rng).into());
    let mut file = json!({
        "format": "pomdp/1", "horizon": horizon, "states": states, "actions": actions, "observations": observations,
        "initial": laws(&[], states), "transition": laws(&[horizon - 1, actions, states], states),
    });
    let (key, rows) = if seed % 2 == 1 {
        (file["silent_start"], file["discount"]) = (true.into(), "9/10".into());
        (file["action_emission"], file["values"]) =
            (laws(&[horizon - 1, actions, states], observations), ["reward", "cost"][seed as usize / 2 % 2].into());
        ("state_reward", states)
    } else {
        file["emission"] = laws(&[horizon, states], observations);
        ("reward", observations)
    };
    file[key] = nested(&[horizon, rows, actions], &mut || format!("{}/2", rng.random_range(-3..4)).into());
    file
}

fn texts(numbers: impl IntoIterator<Item = impl Into<Option<Q>>>) -> Value {
    numbers.into_iter().map(|x| x.into().map(|x| x.to_string())).collect()
}

#[test]
fn every_quantity_agrees_with_brute_force() {
    let shapes = [
        (3, [3, 2, 2]),
        (4, [2, 2, 2]),
        (3, [2, 2, 3]),
        (1, [2, 2, 2]),
        (4, [3, 1, 2]),
        (2, [4, 3, 3]),
        (3, [1, 2, 2]),
    ];
    for (seed, (horizon, sizes)) in (0..42).zip(shapes.into_iter().cycle()) {
        let (file, m, window) = (model(seed, horizon, sizes), 1 + seed as usize / 2 % 2, 1 + seed as usize / 4 % 2);
        let (reference, prior) =
            (Reference::new(&file), ["uniform", "reachable"][usize::from(seed % 3 == 0 && horizon < 4)]);
        let [belief, prediction] = reference.errors(window, prior == "reachable");
        let mut expected = json!({
            "value": reference.value().to_string(), "transition_rank": reference.transition_rank(), "psr_rank": reference.psr_rank(),
            "alpha_per_step": texts(reference.alpha_per_step(m)), "gamma_per_step": texts(reference.gamma_per_step()),
            "decodable_length": reference.decodable_length(), "predictive_length": reference.predictive_length(),
            "belief_error": texts(belief), "prediction_error": texts(prediction),
        });
        if prior == "uniform" {
            [expected["window_value"], expected["value_gap"]] =
                reference.window_mdp(window).map(|x| x.to_string().into());
        }
        let fields = expected.as_object().unwrap();
        let found = json(
            &format!("analyze - --m {m} --window {window} --prior {prior} --only {}", fields.keys().join(",")),
            &file.to_string(),
        );
        fields.iter().for_each(|(field, value)| assert_eq!(&plain(&found[field]), value, "{field} for seed {seed}"));
    }
}

#[test]
fn window_lengths_agree_with_brute_force_on_longer_sparse_models() {
    let mut lengths = Vec::new();
    for seed in 0..40 {
        let family =
            if seed % 2 == 0 { "decodable states=3 observations=2 window=3" } else { "sparse states=3 observations=2" };
        let file = output(&format!("model {family} horizon=5 --seed {seed}"), "");
        let (reference, found) = (
            Reference::new(&serde_json::from_str(&file).unwrap()),
            json("analyze - --only decodable_length,predictive_length", &file),
        );
        let expected = (json!(reference.decodable_length()), json!(reference.predictive_length()));
        assert_eq!((found["decodable_length"].clone(), found["predictive_length"].clone()), expected, "seed {seed}");
        for (field, witness) in
            found["witnesses"].as_object().unwrap().iter().filter(|(field, _)| !found[field].is_null())
        {
            let shared = 2 * found[field].as_u64().unwrap() as usize - 3;
            let [x, y] =
                [0, 1].map(|i| witness["histories"][i].as_str().unwrap().rsplit(' ').take(shared).collect_vec());
            assert!(x == y && x.len() == shared, "{witness}");
        }
        lengths.push(expected.1);
    }
    assert!(lengths.iter().unique().count() >= 3);
}

#[test]
fn optimal_policies_attain_the_brute_force_value_with_any_number_of_threads() {
    let scratch = Scratch::new();
    for seed in 100..116 {
        let (file, path) = (model(seed, 5, [4, 2, 2]), scratch.path("policy.json"));
        let (reference, text) = (Reference::new(&file), file.to_string());
        let best = reference.value();
        assert_eq!(value(&format!("--threads {} --policy-out {path}", 1 + seed % 3), &text), best);
        assert_eq!(reference.value_of(&serde_json::from_str(&scratch.read("policy.json")).unwrap()), best);
        assert_eq!(value(&format!("--policy {path}"), &text), best);
    }
}

#[test]
fn gamma_agrees_with_brute_force_on_wider_tables() {
    for (seed, [states, observations]) in (0..).step_by(2).zip([[4, 6], [5, 7], [6, 6], [3, 9], [5, 8], [13, 14]]) {
        let file = model(seed, 1, [states, 1, observations]);
        let rows = file["emission"][0]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| row.as_array().unwrap().iter().map(|p| crate::command::q(p.as_str().unwrap())).collect())
            .collect_vec();
        assert_eq!(
            exact(&json("analyze - --only gamma", &file.to_string())["gamma"]),
            reference::gamma(&rows),
            "seed {seed}"
        );
    }
}

#[test]
fn a_model_and_its_psr_agree_wherever_no_latent_state_is_needed() {
    for seed in (0..16).step_by(2) {
        let file = model(seed, 3, [3, 2, 2]).to_string();
        let [own, psr] = [file.clone(), output("convert - --to psr", &file)]
            .map(|text| json("analyze - --only value,psr_rank,alpha,gamma", &text));
        ["value", "psr_rank", "m", "alpha_per_step"]
            .iter()
            .for_each(|field| assert_eq!(own[field], psr[field], "{field} for seed {seed}"));
        assert!(psr["gamma"].is_null());
    }
}

#[test]
fn no_check_goes_against_its_status_on_models_outside_the_papers_form() {
    for (seed, horizon) in [(1, 3), (3, 2), (5, 1), (7, 3), (2, 1), (4, 3)] {
        let found = json("analyze - --only checks", &model(seed, horizon, [2, 2, 2]).to_string());
        assert!(found["checks"].as_array().unwrap().iter().all(|check| check["contradicts_status"] == false));
    }
}

#[test]
fn designs_have_the_leverage_they_state_and_the_spanner_prior_filters() {
    let file = output("model low-rank states=5 rank=3 --seed 2", "");
    let found = json(
        "analyze - --design 1/1000 --prior spanner --belief-tolerance 0 --only transition_rank,belief_error",
        &file,
    );
    let tables: Value = serde_json::from_str(&file).unwrap();
    for (t, design) in found["design"].as_array().unwrap().iter().enumerate() {
        let row = |a: usize, s: usize| {
            nalgebra::DVector::from_fn(5, |j, _| {
                num_traits::ToPrimitive::to_f64(&crate::command::q(tables["transition"][t][a][s][j].as_str().unwrap()))
                    .unwrap()
            })
        };
        let term = |part: &Value| {
            let x = row(part["action"].as_u64().unwrap() as usize, part["state"].as_u64().unwrap() as usize);
            &x * x.transpose()
                * num_traits::ToPrimitive::to_f64(&crate::command::q(part["weight"].as_str().unwrap())).unwrap()
        };
        let inverse = design["weights"]
            .as_array()
            .unwrap()
            .iter()
            .map(term)
            .sum::<nalgebra::DMatrix<f64>>()
            .pseudo_inverse(1e-10)
            .unwrap();
        let largest =
            itertools::iproduct!(0..2, 0..5).map(|(a, s)| row(a, s).dot(&(&inverse * row(a, s)))).fold(0.0, f64::max);
        approx::assert_relative_eq!(design["leverage"]["approx"].as_f64().unwrap(), largest, max_relative = 1e-8);
        assert!(design["rank"] == found["transition_rank"][t] && largest <= 1.001 * design["rank"].as_f64().unwrap());
    }
    assert_eq!((exact(&found["belief_error"][0]), &found["least_window"]), (Q::default(), &json!(3)));
}

#[test]
fn the_revealing_constant_encloses_the_floating_point_singular_value() {
    let file = model(6, 1, [4, 1, 6]);
    let entry = |s: usize, o: usize| {
        num_traits::ToPrimitive::to_f64(&crate::command::q(file["emission"][0][s][o].as_str().unwrap())).unwrap()
    };
    let found = json("analyze - --only revealing", &file.to_string());
    approx::assert_relative_eq!(
        found["revealing"]["approx"].as_f64().unwrap(),
        nalgebra::DMatrix::from_fn(4, 6, entry).singular_values().min(),
        max_relative = 1e-10
    );
}
