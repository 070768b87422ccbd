//! POMDPX as people write it.

mod factored;

use pomcheck::{Analysis, Budget, Loaded, Model, Q, ReadOptions, parse_number};
use serde_json::{Value, json};

const TIGER: &str = include_str!("../seeds/pomdpx/tiger.pomdpx");
const GUESS: &str = include_str!("../seeds/pomdpx/guess.pomdpx");
const OBSERVED: &str = include_str!("../seeds/pomdpx/observed.pomdpx");

fn loaded(text: &str) -> Loaded {
    Model::parse(text, &ReadOptions::default()).unwrap()
}

fn as_json(model: &Model) -> Value {
    serde_json::from_str(&model.to_json()).unwrap()
}

fn value(text: &str, horizon: usize) -> Q {
    let mut options = ReadOptions::default();
    options.horizon = Some(horizon);
    let found = Analysis::new(Model::parse(text, &options).unwrap().model, Budget::unlimited()).value().unwrap();
    assert_eq!(found.lower(), found.upper());
    found.lower().clone()
}

fn q(text: &str) -> Q {
    parse_number(text).unwrap()
}

#[track_caller]
fn refused(text: &str, line: usize, cause: &str) {
    let error = Model::parse(text, &ReadOptions::default()).unwrap_err();
    assert!(error.line() == Some(line) && error.to_string().contains(cause), "not `{cause}` on line {line}: {error}");
}

#[test]
fn the_tiger_has_its_known_value_however_the_file_is_dressed() {
    assert_eq!(value(TIGER, 3), q("2.3098"));
    let clean = loaded(TIGER);
    assert!(clean.warnings.is_empty() && clean.horizon_assumed);
    for text in [
        format!("\u{feff}{}", TIGER.replace('\n', "\r\n")),
        TIGER.replace(' ', "\t").replace('\n', "\r"),
        TIGER.replace("<pomdpx", "<!DOCTYPE pomdpx SYSTEM 'pomdpx.dtd'><pomdpx"),
        TIGER.replace("listen left o1", "LISTEN Left 1"),
    ] {
        assert_eq!(loaded(&text).model, clean.model);
    }
    assert_eq!(value(&TIGER.to_uppercase(), 3), q("2.3098"));
}

#[test]
fn the_first_step_shows_the_fully_observed_variables_and_nothing_else() {
    // Blind guesses would earn 1/2, and a free first peek 1. Each later peek gains 1/4 and costs 1/10.
    assert_eq!([value(GUESS, 1), value(GUESS, 3)], [q("0.75"), q("2.55")]);
    let Loaded { model, warnings, .. } = loaded(GUESS);
    assert!(warnings.len() == 1 && warnings[0].contains("4 states were added"), "{warnings:?}");
    assert_eq!(loaded(&model.to_json()).model, model);

    let known = loaded(&GUESS.replace("uniform", "1 0"));
    assert!(known.warnings.is_empty() && as_json(&known.model)["silent_start"] == true);
    assert_eq!(known.model.states(), Some(4));
}

#[test]
fn a_first_observation_that_would_depend_on_an_action_is_refused_in_json() {
    let mut file = as_json(&loaded(TIGER).model);
    file["silent_start"] = false.into();
    refused(&file.to_string(), 1, "needs `\"silent_start\": true`");
}

#[test]
fn flat_names_join_the_values() {
    let file = as_json(&loaded(GUESS).model);
    assert_eq!([&file["states"][1], &file["states"][4]], ["s1_tails", "s1_heads_start"]);
    assert_eq!(file["actions"], json!(["heads_yes", "heads_no", "tails_yes", "tails_no"]));
    assert_eq!([&file["observations"][2], &file["observations"][7]], ["o1_nothing", "o2"]);
    assert_eq!(as_json(&loaded(&GUESS.replace("yes", "do_so")).model)["actions"][0], "heads-do_so");
}

#[test]
fn a_fully_observed_model_needs_no_observations_and_no_initial_belief() {
    let Loaded { model, warnings, horizon_assumed, .. } = loaded(OBSERVED);
    assert_eq!((model.states(), model.observations(), model.horizon(), horizon_assumed), (Some(2), 2, 2, false));
    assert_eq!(as_json(&model)["actions"], json!(["r&d", "<idle>"]));
    assert_eq!((warnings.len(), value(OBSERVED, 2)), (2, q("6")));
}

#[test]
fn a_factor_is_repaired_before_it_is_multiplied() {
    // Each factor is within 1e-4 of a law, but their product is not.
    let text = GUESS.replace("0.75 0.25 0.25 0.75", "0.74994 0.24998 0.24998 0.74994").replace(">0.5<", ">0.49996<");
    assert_eq!(loaded(&text).model, loaded(GUESS).model);
    let mut strict = ReadOptions::default();
    strict.strict = true;
    assert!(Model::parse(&text, &strict).unwrap_err().to_string().contains("the law of `coin_0` given `hint_0` = `1`"));
}

#[test]
fn a_file_is_decoded_as_it_declares() {
    let folder = tempfile::tempdir().unwrap();
    let load = |text: &str| {
        let path = folder.path().join("model");
        std::fs::write(&path, text.chars().map(|c| u8::try_from(c).unwrap()).collect::<Vec<_>>()).unwrap();
        Model::load(&path, &ReadOptions::default())
    };
    let text = TIGER.replace("left", "é").replace("right", "è");
    assert_eq!(as_json(&load(&text).unwrap().model)["states"], json!(["é", "è"]));
    assert_eq!(load(&text.replace("ISO-8859-1", "UTF-8")).unwrap_err().line(), Some(6));
}

#[test]
fn an_error_names_its_line_and_cause() {
    for (old, new, line, cause) in [
        ("\"TBL\"", "\"DD\"", 12, "decision diagrams"),
        ("<Entry><Instance>* * *", "<DAG/><Entry><Instance>* * *", 18, "decision diagrams"),
        ("0.95", "1.5", 4, "from 0 to 1"),
        ("0.95", "&half;", 4, "the entity `half`"),
        ("</Discount>", "</Discont>", 4, "`</Discont>`"),
        ("</pomdpx>\n", "", 35, "ends inside the `<pomdpx>`"),
        ("<Variable>", "<Discount>1</Discount><Variable>", 5, "given twice"),
        ("<RewardVar", "<RewardVars", 9, "did you mean `RewardVar`"),
        ("\"after\"", "\"after\" fullObs=\"true\"", 6, "did you mean `fullyObs`"),
        ("\"after\"", "\"after\" fullyObs=\"yes\"", 6, "`true` or `false`"),
        ("\"growl\"", "\"after\"", 7, "two variables are named `after`"),
        (">left right<", ">left left<", 6, "`left` is declared twice"),
        (">2<", ">2.5<", 7, "whole number"),
        ("<Var>after", "<Var>before", 17, "must be the `vnameCurr`"),
        ("choice after", "choice before", 23, "cannot be a parent"),
        ("choice after", "choice afterr", 23, "did you mean `after`"),
        ("after</Var><Parent>choice before", "after</Var><Parent>choice after", 17, "cycle"),
        ("listen left o0", "listen o0", 25, "length 2, but needs 3"),
        ("listen left o0", "listen lft o0", 25, "did you mean `left`"),
        ("0.5 0.5", "0.5", 24, "call for 2"),
        ("0.5 0.5", "0.5 half", 24, "`half` is not a number"),
        ("0.5 0.5", "1.5 -0.5", 24, "negative"),
        (">0.85<", ">0.8<", 26, "`growl` given `choice` = `listen`, `after` = `left` sums to 0.95"),
        ("* * *", "open-left * *", 17, "no `<Entry>` gives the law of `after` given `choice` = `open-right`"),
        ("listen - -", "listen * -", 19, "`identity` needs"),
        ("-1 -1 -100 10 10 -100", "uniform", 32, "not rewards"),
    ] {
        assert!(TIGER.contains(old), "{old}");
        for line_break in ["\n", "\r\n", "\r"] {
            refused(&TIGER.replacen(old, new, 1).replace('\n', line_break), line, cause);
        }
    }
    refused("<html></html>", 1, "not POMDPX");
}

#[test]
fn input_past_a_limit_is_refused() {
    refused(include_str!("../seeds/pomdpx/bad-entities.pomdpx"), 1, "declares entities");
    let nested = |depth| TIGER.replace("<b>two</b>", &["<b>".repeat(depth), "</b>".repeat(depth)].concat());
    assert_eq!(loaded(&nested(15)).model, loaded(TIGER).model);
    refused(&nested(16), 3, "limit of 16 levels");
    let with_variables = |count: usize, size: usize| {
        let variable =
            |i| format!("<StateVar vnamePrev='x{i}' vnameCurr='y{i}'><NumValues>{size}</NumValues></StateVar>");
        TIGER.replace("<ObsVar", &((0..count).map(variable).collect::<String>() + "<ObsVar"))
    };
    refused(&with_variables(40, 2), 7, "limit of 100000 states");
    refused(&with_variables(1, usize::MAX), 7, "limit of 100000");
    refused(&with_variables(64, 1), 7, "limit of 64");
}
