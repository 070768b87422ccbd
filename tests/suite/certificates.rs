//! Certificates prove what the analysis found, and nothing false.

use crate::command::{Scratch, ends, json, output, q, run};
use crate::reference::Reference;
use itertools::Itertools;
use pomcheck::Q;
use serde_json::{Value, json};

const FIELDS: &str = "value,transition_rank,psr_rank,alpha,gamma";

fn certified(model: &str, options: &str) -> (Value, Value) {
    let scratch = Scratch::new();
    let found = json(&format!("analyze - {options} --only {FIELDS} --certificate {}", scratch.path("c.json")), model);
    (found, serde_json::from_str(&scratch.read("c.json")).unwrap())
}

#[test]
fn a_certificate_proves_the_figures_of_its_analysis() {
    let random = (0..6).map(|seed| crate::random::model(seed, 3, [3, 2, 4]).to_string());
    for model in ["tiger horizon=12", "lock", "pocomblock actions=3", "matching-polytope", "latent-mdp"]
        .map(|family| output(&format!("model {family}"), ""))
        .into_iter()
        .chain(random)
    {
        let (found, certificate) = certified(&model, "");
        let verified = json("verify -", &certificate.to_string());
        let proves = &verified["proves"];
        assert_eq!(
            (&verified["valid"], &proves["value"], &proves["gamma"]),
            (&json!(true), &found["value"], &found["gamma"]),
            "{model}"
        );
        assert!(
            q(proves["alpha"]["lower"].as_str().unwrap()) >= ends(&found["alpha"])[0]
                && proves["alpha"]["upper"].is_null()
        );
        for field in ["psr_rank", "transition_rank"].into_iter().filter(|field| !found[field].is_null()) {
            assert_eq!(
                crate::command::plain(&proves[field]),
                found[field].as_array().unwrap().iter().map(Value::to_string).collect::<Value>()
            );
        }
    }
}

#[test]
fn a_psr_with_rewards_has_its_value_certified() {
    let (found, certificate) =
        certified(&output("convert - --to psr", &crate::random::model(2, 3, [3, 2, 2]).to_string()), "");
    assert_eq!(json("verify -", &certificate.to_string())["proves"]["value"], found["value"]);
}

#[test]
fn a_certificate_is_tied_to_its_model() {
    let scratch = Scratch::new();
    let path = scratch.path("c.json");
    output(&format!("value tiger --horizon 3 --certificate {path}"), "");
    let code = |model: &str, options: &str| run(&format!("verify {path} {options}"), model).code;
    assert_eq!(
        [code("", "--model tiger"), code(&output("model tiger horizon=3 --to cassandra", ""), "--model -")],
        [0, 0]
    );
    assert_eq!(
        [
            code("", "--model tiger --horizon 4"),
            code(&output("model tiger horizon=3 accuracy=0.8", ""), "--model -"),
            code("", "--model lock")
        ],
        [1, 1, 1]
    );
}

#[test]
fn missing_evidence_proves_only_an_interval() {
    let (found, mut certificate) = certified(&output("model tiger", ""), "");
    certificate["evidence"]["value"]["followed"] = json!([]);
    let rejected = run("verify - --json", certificate.to_string());
    let [lower, upper] = ends(&serde_json::from_str::<Value>(&rejected.out).unwrap()["proves"]["value"]);
    assert!(rejected.code == 1 && lower == ends(&found["value"])[0] && lower < upper);
    certificate["claims"]["value"]["upper"] = upper.to_string().into();
    assert_eq!(run("verify -", certificate.to_string()).code, 0);
}

#[test]
fn no_certificate_is_written_that_proves_nothing() {
    let scratch = Scratch::new();
    let (old, new) = (scratch.write("old.json", "earlier"), scratch.path("new.json"));
    let psr = scratch.write("psr.json", output("convert lock --to psr", ""));
    for (arguments, why) in [
        ("value tiger --horizon 14 --budget 0", "budget ran out"),
        ("analyze tiger --horizon 14 --only value,psr_rank,alpha --budget 0", "budget ran out"),
        ("analyze tiger --only decodable_length", "only these have evidence"),
        ("analyze tiger --horizon 1 --only transition_rank", "no evidence"),
        (&format!("analyze {psr} --only gamma"), "no evidence"),
    ] {
        for path in [&*old, &new, "-"] {
            let found = run(&format!("{arguments} --certificate {path}"), "");
            let said = ["no certificate was written: it would prove nothing", why];
            assert!(said.iter().all(|part| found.err.contains(part)), "{arguments}: {}", found.err);
            assert_eq!(found.err.contains("is left as it was"), path == old);
            assert_eq!(found.out.is_empty(), path == "-");
        }
        assert!(scratch.read("old.json") == "earlier" && !std::fs::exists(&new).unwrap(), "{arguments}");
    }
}

#[test]
fn a_short_budget_never_weakens_a_stored_certificate() {
    let scratch = Scratch::new();
    let path = scratch.path("c.json");
    let claims = || serde_json::from_str::<Value>(&scratch.read("c.json")).unwrap()["claims"].clone();
    for command in [format!("analyze tiger --only {FIELDS}"), "value tiger".to_owned()] {
        let certify = |budget: &str| run(&format!("{command} --horizon 10 --certificate {path} --budget {budget}"), "");
        certify("unlimited");
        let whole = claims();
        // Where the time ends varies, and the file must come through wherever it does.
        for budget in ["0", "0.002", "0.005", "0.01", "0.02", "0.05", "0.1"] {
            let found = certify(budget);
            assert_eq!(claims(), whole, "{command}, {budget}: {}", found.err);
            assert!(found.err.is_empty() || found.err.contains("is left as it was"), "{}", found.err);
        }
        // Asking for less is no accident.
        output(&format!("analyze tiger --horizon 10 --only psr_rank --certificate {path}"), "");
        assert!(claims()["value"].is_null() && !claims()["psr_rank"].is_null());
    }
}

#[test]
fn a_certificate_that_proves_nothing_is_invalid() {
    let (_, whole) = certified(&output("model tiger horizon=2", ""), "");
    let verify = |claims: &Value, evidence: &Value| {
        let mut certificate = whole.clone();
        (certificate["claims"], certificate["evidence"]) = (claims.clone(), evidence.clone());
        let found = run("verify - --json", certificate.to_string());
        let report: Value = serde_json::from_str(&found.out).unwrap();
        (found.code, report["valid"].clone(), report["faults"].clone())
    };
    let tables = whole["evidence"]["gamma"].as_array().unwrap().len();
    for (claims, evidence) in [
        (json!({}), json!({})),
        (json!({"gamma": {"lower": "0", "upper": "1"}}), json!({"gamma": vec![json!({}); tables]})),
        (json!({"transition_rank": [{}]}), json!({"transition_rank": [[]]})),
    ] {
        assert_eq!(verify(&claims, &evidence), (1, json!(false), json!(["the certificate proves nothing"])));
    }
    assert_eq!(verify(&json!({}), &whole["evidence"]), (0, json!(true), json!([])));
}

/// The JSON pointer of every number, and of every history or test.
fn leaves(value: &Value, path: String) -> Vec<String> {
    match value {
        Value::Array(items) => {
            items.iter().enumerate().flat_map(|(i, item)| leaves(item, format!("{path}/{i}"))).collect()
        }
        Value::Object(members) => {
            members.iter().flat_map(|(key, item)| leaves(item, format!("{path}/{key}"))).collect()
        }
        Value::String(text) if !text.starts_with(|c: char| c.is_ascii_digit() || c == '-') => Vec::new(),
        Value::String(_) | Value::Number(_) => vec![path],
        _ => Vec::new(),
    }
}

fn changes(leaf: &Value) -> Vec<Value> {
    match (leaf.as_u64(), leaf.as_str().unwrap_or_default()) {
        (Some(n), _) => vec![json!(n + 1), json!(n.abs_diff(1))],
        (_, trace) if trace.contains(' ') || trace == "-" => {
            vec![json!(trace.replacen('0', "1", 1)), json!(trace.replace('1', "0"))]
        }
        (_, number) => ["1/1000", "-1"].map(|step| json!((q(number) + q(step)).to_string())).into(),
    }
}

/// Whether every claim is true of the certificate's own model, by brute force.
fn is_true(certificate: &Value) -> bool {
    let (reference, claims) = (Reference::new(&certificate["model"]), &certificate["claims"]);
    let within = |claim: &Value, truth: Q| {
        claim["lower"].as_str().is_none_or(|end| q(end) <= truth)
            && claim["upper"].as_str().is_none_or(|end| truth <= q(end))
    };
    let ranks = |field: &str, truth: Vec<usize>| {
        truth.into_iter().enumerate().all(|(t, rank)| within(&claims[field][t], Q::from_integer(rank.into())))
    };
    let alpha = reference
        .alpha_per_step(certificate["evidence"]["alpha"]["m"].as_u64().unwrap() as usize)
        .into_iter()
        .min()
        .unwrap();
    within(&claims["value"], reference.value())
        && within(&claims["gamma"], reference.gamma_per_step().into_iter().flatten().min().unwrap())
        && alpha.is_some_and(|alpha| within(&claims["alpha"], alpha))
        && ranks("psr_rank", reference.psr_rank())
        && ranks("transition_rank", reference.transition_rank())
}

/// Evidence is changed together with a claim too, since evidence alone can only lose its proof.
#[test]
fn with_any_one_number_changed_nothing_false_is_accepted_or_proved() {
    let (mut accepted, mut rejected) = (0, 0);
    for (seed, horizon, sizes) in [(10, 2, [3, 2, 4]), (3, 3, [2, 2, 2])] {
        let (_, original) = certified(&crate::random::model(seed, horizon, sizes).to_string(), "");
        assert!(is_true(&original));
        for (path, change) in leaves(&original, String::new())
            .into_iter()
            .flat_map(|path| {
                changes(original.pointer(&path).unwrap()).into_iter().map(move |change| (path.clone(), change))
            })
            .collect_vec()
        {
            let mut changed = original.clone();
            *changed.pointer_mut(&path).unwrap() = change;
            let found = run("verify - --json", changed.to_string());
            assert!([0, 1, 2].contains(&found.code), "{path}: {}", found.err);
            *if found.code == 0 { &mut accepted } else { &mut rejected } += 1;
            assert!(found.code != 0 || is_true(&changed), "{path}");
            if found.code == 1 && !path.starts_with("/claims") {
                changed["claims"] = serde_json::from_str::<Value>(&found.out).unwrap()["proves"].clone();
                assert!(changed["claims"]["alpha"].is_null() || is_true(&changed), "{path}");
            }
        }
    }
    assert!(accepted > 20 && rejected > 200, "{accepted} and {rejected}");
}
