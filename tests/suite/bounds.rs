//! The bounds: their formulas, their hypotheses and their inputs.

use crate::command::{Scratch, ends, exact, json, output, q, refused};
use itertools::Itertools;
use serde_json::{Value, json};

const PARAMETERS: &str =
    "H=5 S=4 A=3 O=6 d=3 L=2 m=2 alpha=1/7 gamma=9/10 epsilon_1=1e-6 R=2 d_lin=4 p=1e-4 epsilon=1/8 delta=1/30 F=1e9";

/// For those parameters, from the formulas in 80-digit arithmetic (mpmath), with whole numbers of
/// rounds found by bisection.
const EXPECTED: [(&str, &str); 35] = [
    ("porl2.theorem-5", "33097719680.64845453978176546814770359142"),
    ("porl2.theorem-5.explicit", "22291592946450.0"),
    ("porl2.theorem-19.explicit", "22291592946450.0"),
    ("porl2.theorem-10", "33097719680.64845453978176546814770359142"),
    ("porl2.theorem-19", "63628532635.0"),
    ("porl2.theorem-31", "63943137855.0"),
    ("porl2.lemma-32", "63943137855.0"),
    ("crane.theorem-1", "2561385265632439319497635.0"),
    ("crane.theorem-1.explicit", "6913355137109608230.0"),
    ("crane.theorem-2", "2561385265632439319497635.0"),
    ("crane.theorem-2.explicit", "6913355137109608230.0"),
    ("crane.corollary-1", "201511042414589113507562156592.0"),
    ("crane.corollary-1.explicit", "10792682599624088124300.0"),
    ("crane.corollary-2", "2049108212505951455598108.0"),
    ("crane.corollary-2.explicit", "3019124527913711496.0"),
    ("crane.corollary-3", "201511042414589113507562156592.0"),
    ("crane.corollary-3.explicit", "10792682599624088124300.0"),
    ("crane.corollary-4", "216425695044595334516955818004.0"),
    ("crane.corollary-4.explicit", "11305539639632066044584.0"),
    ("crane.corollary-5", "3535050883186461654857987310555204975.0"),
    ("crane.corollary-5.explicit", "126944329207067346823821195.0"),
    ("crane.corollary-6", "138544023353154750991610126472.0"),
    ("crane.corollary-6.explicit", "8857183889893602027396.0"),
    ("crane.corollary-7", "138544023353154750991610126472.0"),
    ("crane.corollary-7.explicit", "8857183889893602027396.0"),
    ("baseline", "12606828.0"),
    ("crane.theorem-3", "81.0"),
    ("crane.theorem-3.corrected", "5.0"),
    ("crane.bracket-tabular", "33763.71424290044157339131670337671408333"),
    ("crane.bracket-tabular.explicit", "4943.317267323391926910620876744379156642"),
    ("crane.bracket-low-rank.corrected", "5856.674742818579969648261216860199197491"),
    ("crane.bracket-linear", "127227.2204691456158837611253677505966489"),
    ("crane.bracket-linear.corrected", "2282.199327068048237963621888436175425665"),
    ("crane.entry-bound", "75088833.51765092505162862802003395598167"),
    ("crane.entry-bound.corrected", "27535063.11825192756616454214386329332987"),
];

fn row(report: &Value, id: &str) -> Value {
    let rows = ["bounds", "brackets"].into_iter().flat_map(|list| report[list].as_array().into_iter().flatten());
    rows.into_iter().find(|row| row["id"] == id).unwrap_or_else(|| panic!("no row {id}")).clone()
}

fn bound(arguments: &str, id: &str) -> Value {
    row(&json(&format!("bounds {arguments}"), ""), id)
}

fn approx(number: &Value) -> f64 {
    number["approx"].as_f64().unwrap()
}

#[test]
fn every_formula_encloses_an_independent_evaluation_tightly() {
    let report = json(&format!("bounds {PARAMETERS}"), "");
    assert_eq!(
        report["bounds"].as_array().unwrap().len() + report["brackets"].as_array().unwrap().len(),
        EXPECTED.len()
    );
    for (id, expected) in EXPECTED {
        let found = row(&report, id);
        let ([lower, upper], expected) = (ends(found.get("episodes").unwrap_or(&found["log_brackets"])), q(expected));
        assert!(lower <= expected && expected <= upper && upper - lower <= expected * q("1e-12"), "{id}: {found}");
    }
}

#[test]
fn the_worked_figures_are_reproduced() {
    let porl2 = bound("H=3 A=2 d=2 L=1 R=1 --class-size 4 --delta 1/10 --epsilon 1/2", "porl2.theorem-5.explicit");
    approx::assert_relative_eq!(approx(&porl2["rounds"]), 5e7, max_relative = 0.1);
    let lock =
        json("bounds - --m 1 --class-size 4 --delta 1/10 --epsilon 1/2", &output("model lock p=1/2 horizon=3", ""));
    // The roots of Reg(T) = T/2 and Reg(T) = T are 264383259.2 and 55953594.08.
    assert_eq!(exact(&row(&lock, "crane.theorem-1.explicit")["rounds"]), q("264383260"));
    assert_eq!(exact(&row(&lock, "crane.theorem-2.explicit")["beats_trivial"]), q("55953595") * q("3"));
}

#[test]
fn huge_answers_are_ordinary() {
    let found = bound("H=300 A=10 L=200 d=3 --class-size 1e5000", "porl2.theorem-5.explicit");
    assert!(ends(&found["episodes"])[0] > q("1e400") && found["episodes"]["approx"].is_null());
    assert!(output("bounds H=300 A=10 L=200 d=3 --class-size 1e5000", "").contains("e42"));
}

#[test]
fn the_episodes_of_a_bound_buy_its_epsilon() {
    for id in
        ["porl2.theorem-5", "porl2.theorem-5.explicit", "porl2.theorem-10", "crane.theorem-1.explicit", "baseline"]
    {
        let options = "lock --m 1 --epsilon 1/4";
        let episodes = ends(&bound(options, id)["episodes"])[1].ceil();
        approx::assert_relative_eq!(
            approx(&bound(&format!("{options} --episodes {episodes}"), id)["epsilon_bought"]),
            0.25,
            max_relative = 1e-4
        );
    }
}

#[test]
fn a_row_says_why_it_does_not_apply() {
    for (arguments, id, reason) in [
        ("tiger --horizon 3", "porl2.theorem-10", "γ = 0"),
        ("tiger --horizon 3", "crane.theorem-3", "lock alone"),
        ("lock L=1", "porl2.theorem-5", "predictive length is 3"),
        ("lock H=7", "porl2.theorem-5.explicit", "whose H is 4"),
        ("lock R=1/1000", "baseline", "above the given R"),
        ("lock p=1/3", "crane.theorem-3", "p is not"),
        ("lock F=1", "crane.theorem-3.corrected", "too small"),
        ("lock L=1 epsilon_1=0", "porl2.theorem-31", "given ε₁"),
        ("lock U=1", "crane.corollary-5.explicit", "given U"),
        ("lock F=1 --class lock --class lock", "crane.theorem-1", "given F"),
        ("lock alpha=1/2", "crane.theorem-1", "given α"),
        ("tests/cases/dense-0.json m=1", "crane.theorem-1", "not core"),
        ("tests/cases/dense-0.json", "crane.corollary-3", "not m-step decodable"),
        ("matching-polytope", "porl2.theorem-5", "latent states"),
        ("H=7 A=10 L=2 d=3", "porl2.theorem-5", "--class-size"),
    ] {
        let found = bound(arguments, id);
        assert!(
            found["applies"] == false && found["rank"].is_null() && found["reason"].as_str().unwrap().contains(reason),
            "{found}"
        );
    }
}

#[test]
fn a_key_that_was_not_compared_with_the_model_leaves_the_hypotheses_undecided() {
    let (report, id) = (json("bounds lock d=1 L=1 --budget 0", ""), "porl2.theorem-5.explicit");
    let found = row(&report, id);
    assert!(found.get("applies").is_none() && found["rank"].is_null() && found["episodes"].is_object(), "{found}");
    assert!(report["undecided"].as_array().unwrap().contains(&json!(id)));
}

#[test]
fn only_long_formulas_wait_for_the_budget() {
    let with = |sizes: &str| bound(&format!("{sizes} S=2 d=2 m=9 alpha=1/2 --budget 0"), "crane.corollary-5");
    assert!(with("H=10 A=10 O=10")["episodes"].is_object());
    assert!(with("H=1000 A=1e18 O=1e18").get("episodes").is_none());
}

#[test]
fn a_delta_next_to_one_is_ordinary() {
    let keys = format!("H=1 S=1 A=1 O=1 d=1 L=1 m=1 alpha=1 gamma=1 epsilon_1=0 F=1 delta=0.{}", "9".repeat(50));
    let report = json(&format!("bounds {keys} episodes=1"), "");
    for id in ["porl2.theorem-5", "porl2.theorem-10", "porl2.theorem-19", "crane.theorem-1"] {
        assert!(ends(&row(&report, id)["episodes"])[0] > q("0"), "{id}");
    }
}

#[test]
fn only_explicit_bounds_are_ranked_and_gaps_are_named() {
    let report = json("bounds lock --m 1", "");
    for found in report["bounds"].as_array().unwrap() {
        assert_eq!(
            found["rank"].is_u64(),
            found["guarantee"] == "explicit" && found["kind"] == "samples" && found["applies"] == true,
            "{found}"
        );
        assert_eq!(found["constants"] == "explicit", found["guarantee"] == "explicit");
        assert!(
            found["id"] == "baseline" || pomcheck::claims::find(found["id"].as_str().unwrap()).is_ok(),
            "{}",
            found["id"]
        );
    }
    let gap = row(&report, "porl2.theorem-10");
    assert!(
        gap["guarantee"] == "proof-gap"
            && gap["rests_on"].as_array().unwrap().contains(&json!({"id": "porl2.theorem-31", "status": "proof-gap"}))
    );
    let crane = row(&report, "crane.theorem-1.explicit");
    assert!(
        exact(&crane["inputs"]["alpha"]) == q("1/10")
            && crane["notes"].to_string().contains("every member of the class")
    );
    let product: f64 = crane["factors"].as_array().unwrap().iter().map(|factor| approx(&factor["value"])).product();
    approx::assert_relative_eq!(product, approx(&crane["episodes"]), max_relative = 1e-9);
    assert!(approx(&bound("lock", "crane.theorem-1.explicit")["episodes"]) < approx(&crane["episodes"]));
}

#[test]
fn a_class_of_files_gives_its_worst_constants_and_must_hold_the_model() {
    let scratch = Scratch::new();
    let [sharp, blurred] = [("a.json", "0 1"), ("b.json", "1/2 1/2")]
        .map(|(name, law)| scratch.write(name, crate::alpha::menu(&["1 0", law])));
    let both = bound(&format!("{sharp} m=1 --class {sharp} --class {blurred}"), "crane.theorem-1.explicit");
    assert_eq!(
        (exact(&both["inputs"]["alpha"]), exact(&both["inputs"]["F"]), &both["applies"]),
        (q("1/3"), q("2"), &json!(true))
    );
    assert_eq!(bound(&format!("{sharp} --class {blurred}"), "crane.theorem-1")["applies"], false);
    refused(&format!("bounds {sharp} --class lock"), "", &["lock", "must agree"]);
}

/// Writes a fully observed model of two states, with some fields replaced.
fn member(scratch: &Scratch, name: &str, fields: Value) -> String {
    let mut model = json!({
        "format": "pomdp/1", "horizon": 3, "states": 2, "actions": 2, "observations": 2, "initial": [0.5, 0.5],
        "emission": [[1, 0], [0, 1]], "transition": [[[0.9, 0.1], [0.9, 0.1]], [[0.9, 0.1], [0.9, 0.1]]],
    });
    fields.as_object().unwrap().iter().for_each(|(key, value)| model[key] = value.clone());
    scratch.write(name, model.to_string())
}

#[test]
fn a_reason_names_the_member_that_it_is_about() {
    let scratch = Scratch::new();
    let good = member(&scratch, "good.json", json!({}));
    let (stay, blur) = (json!([[1, 0], [0, 1]]), json!([[0.75, 0.25], [0.25, 0.75]]));
    let blind = json!({"emission": [[0.5, 0.5], [0.5, 0.5]]});
    let blurred = json!({"emission": blur, "transition": [stay, stay]});
    let late = json!({"emission": [stay, [[1, 0], [1, 0]], stay], "transition": [stay, stay]});
    for (fields, keys, id) in [
        (&blind, "", "porl2.theorem-10"),
        (&blind, "", "crane.corollary-1"),
        (&blind, "", "crane.corollary-3"),
        (&late, "m=1", "crane.theorem-1"),
        (&late, "m=1", "crane.corollary-1"),
        (&blurred, "d=1", "porl2.theorem-5"),
        (&blurred, "L=1", "porl2.theorem-5"),
        (&blurred, "gamma=1", "porl2.theorem-10"),
        (&blurred, "alpha=0.8 m=1", "crane.theorem-1"),
        (&blurred, "L=1 epsilon_1=0", "porl2.theorem-31"),
        (&blurred, "d_lin=1", "crane.corollary-6"),
    ] {
        let bad = member(&scratch, "bad.json", fields.clone());
        for (model, who) in [(&good, format!("the class member {bad}")), (&bad, "the model".to_owned())] {
            let found = bound(&format!("{model} {keys} --class {good} --class {bad}"), id);
            let reason = found["reason"].as_str().unwrap_or_default();
            assert!(found["applies"] == false && reason.contains(&who) && !reason.contains(&good), "{keys} {found}");
        }
    }
}

#[test]
fn latent_rewards_are_measured_over_the_whole_class() {
    let scratch = Scratch::new();
    let [small, large, cost] = [("a.json", 0.001), ("b.json", 5.0), ("c.json", -2.0)]
        .map(|(name, pay)| member(&scratch, name, json!({"state_reward": [[pay, pay], [0, 0]]})));
    let reports = [&small, &large, &cost]
        .map(|model| json(&format!("bounds {model} m=1 --class {small} --class {large} --class {cost}"), ""));
    for report in &reports {
        assert_eq!(exact(&report["reward_scale"]), q("7"));
        // Each of two observations comes with one of four rewards.
        assert_eq!(row(report, "crane.theorem-1")["inputs"]["O"], 8);
        for id in ["porl2.theorem-5.explicit", "crane.theorem-1.explicit", "baseline"] {
            let found = row(report, id);
            assert!(found["applies"] == true && exact(&found["inputs"]["R"]) >= q("3"), "{found}");
            assert_eq!(found["episodes"], row(&reports[0], id)["episodes"], "{id}");
        }
    }
}

#[test]
fn no_theorem_applies_to_a_class_without_one_known_reward() {
    let scratch = Scratch::new();
    let pays = json!([[1, 1], [0, 0]]);
    let model = member(&scratch, "model.json", json!({"reward": pays}));
    for (fields, is_decided) in [
        (json!({"reward": [[0, 0], [1, 1]]}), true),
        (json!({"reward": [[5, 5], [0, 0]], "initial": [1, 0]}), true),
        (json!({"reward": pays, "discount": 0.5}), true),
        (json!({"reward": pays, "state_reward": pays}), false),
    ] {
        let other = member(&scratch, "other.json", fields);
        let report = json(&format!("bounds {model} --class {model} --class {other}"), "");
        for (id, _) in EXPECTED.iter().filter(|(id, _)| id.contains("theorem") || id.contains("corollary")) {
            let found = row(&report, id);
            assert!(found["applies"] != true && found["rank"].is_null(), "{found}");
            if !id.starts_with("crane.theorem-3") {
                assert!(found["reason"].as_str().unwrap().contains(&other), "{found}");
                assert_eq!(found["applies"] == false, is_decided, "{found}");
            }
        }
        assert_eq!(row(&report, "baseline")["applies"], true);
    }
}

#[test]
fn a_model_whose_only_step_is_silent_is_said_to_observe_nothing() {
    let model = "states: 1 actions: 2 observations: 2 T: * identity O: 0 uniform O: 1 : 0 : 0 1 R: 0 : * : * : * 1";
    let found = row(&json("bounds - --horizon 1", model), "crane.corollary-1");
    assert!(found["reason"].as_str().unwrap().contains("no step of the model is observed"), "{found}");
    assert!(output("analyze - --horizon 1 --only revealing", model).contains("no step is observed"));
}

#[test]
fn latent_rewards_are_shown_and_epsilon_is_rescaled() {
    let report = json("bounds tiger --horizon 3", "");
    assert_eq!((exact(&report["reward_scale"]), &report["learner_model"]["horizon"]), (q("110"), &json!(4)));
    assert_eq!(exact(&row(&report, "baseline")["inputs"]["epsilon"]), q("1/1100"));
    assert_eq!(report["learner_model"]["value"], json("value tiger --horizon 3", "")["value"]);
    // Here the first reward tells the state, so showing it is worth something.
    let telling =
        "states: 2 actions: 2 observations: 1 T: * identity O: * uniform R: 0 : 0 : * : * 1 R: 1 : 1 : * : * 1";
    assert_eq!(
        [
            crate::command::value("--horizon 2", telling),
            exact(&json("bounds - --horizon 2", telling)["learner_model"]["value"])
        ],
        [q("1"), q("3/2")]
    );
}

#[test]
fn parameters_out_of_range_are_named() {
    for (arguments, name) in [
        ("--epsilon 0", "epsilon"),
        ("--epsilon -1", "epsilon"),
        ("--delta 1", "delta"),
        ("--class-size 0", "class size"),
        ("gamma=2", "gamma"),
        ("H=2.5", "`H`"),
        ("Q=1", "`Q`"),
        ("H=2 h=3", "twice"),
    ] {
        refused(&format!("bounds lock {arguments}"), "", &[name]);
    }
}

const OBSERVABLE: [&str; 3] = ["porl2.theorem-10", "porl2.theorem-31", "porl2.lemma-32"];
const REVEALING: [&str; 4] = ["crane.corollary-1", "crane.corollary-2", "crane.corollary-4", "crane.corollary-6"];
const DECODABLE: [&str; 2] = ["crane.corollary-3", "crane.corollary-7"];

/// Each bound that needs a property of the latent states, and whether `analyze` finds it, where it decides.
pub fn hypotheses(analysis: &Value) -> Vec<(&'static str, bool)> {
    let gamma = analysis.get("gamma").filter(|gamma| !gamma.is_null()).map(ends);
    let observable = gamma.filter(|[lower, upper]| lower == upper || *lower > q("0")).map(|[lower, _]| lower > q("0"));
    let revealing = analysis.get("revealing_length").map(|length| !length.is_null());
    // Definition 5 leaves the first steps free, so it can hold where `decodable_length` is null.
    let decodable = analysis["decodable_length"].is_u64().then_some(true);
    let groups = [(&OBSERVABLE[..], observable), (&REVEALING, revealing), (&DECODABLE, decodable)];
    groups.into_iter().flat_map(|(ids, holds)| ids.iter().filter_map(move |id| Some((*id, holds?)))).collect()
}

/// No bound is refused for lack of what `analyze` finds, and none claims more without saying so.
#[track_caller]
pub fn assert_agree(analysis: &Value, bounds: &Value, model: &str) {
    for (id, holds) in hypotheses(analysis) {
        let found = row(bounds, id);
        let is_excused = found["notes"].to_string().contains("though not as it is given");
        assert!(found["applies"] != !holds || !holds && is_excused, "{model}: {found}");
    }
}

const STRUCTURE: &str = "--only gamma,revealing_length,decodable_length";

#[test]
fn a_fully_observed_model_meets_every_hypothesis() {
    for file in ["tests/cases/fully-observed.json", "tests/cases/fully-observed.pomdp"] {
        let report = json(&format!("bounds {file}"), "");
        for id in OBSERVABLE.into_iter().chain(REVEALING).chain(DECODABLE) {
            assert_eq!(row(&report, id)["applies"], true, "{file}: {}", row(&report, id));
        }
        assert_eq!(exact(&row(&report, "porl2.theorem-10")["inputs"]["gamma"]), q("1"));
        assert_eq!(row(&report, "crane.corollary-1")["inputs"]["m"], 1);
    }
}

#[test]
fn bounds_apply_wherever_analyze_finds_their_hypotheses() {
    let mut met = Vec::new();
    for seed in 0..24 {
        let mut model = crate::random::model(seed, 3, [2, 2, 2]);
        if seed % 4 == 2 {
            // In the papers' form but for a latent reward.
            model["state_reward"] = model.as_object_mut().unwrap().remove("reward").unwrap();
        }
        // A given α spares the search for the best m.
        let [analysis, bounds] =
            [&format!("analyze - {STRUCTURE}"), "bounds - alpha=1e-9"].map(|command| json(command, &model.to_string()));
        assert_agree(&analysis, &bounds, &format!("seed {seed}"));
        for (id, holds) in hypotheses(&analysis) {
            assert!(!holds || row(&bounds, id)["applies"] == true, "seed {seed}: {}", row(&bounds, id));
            met.push((id, holds, bounds["learner_model"].is_null()));
        }
    }
    for is_in_papers_form in [false, true] {
        let cases = [(OBSERVABLE[0], true), (OBSERVABLE[0], false), (REVEALING[0], true), (DECODABLE[0], true)];
        assert!(cases.iter().all(|&(id, holds)| met.contains(&(id, holds, is_in_papers_form))), "{met:?}");
    }
}

/// Two states that mix. What they emit and pay is added.
const MIXING: &str = "states: 2 actions: 2 observations: 2 T: 0 0.9 0.1 0.3 0.7 T: 1 0.2 0.8 0.6 0.4";

#[test]
fn an_observation_whose_meaning_depends_on_the_action_is_read_with_it() {
    let swapped = format!("{MIXING} O: 0 1 0 0 1 O: 1 0 1 1 0 R: * : * : 1 : * 1");
    let report = json("bounds - --horizon 4 --m 1", &swapped);
    for id in ["porl2.theorem-10", "crane.corollary-1.explicit"] {
        assert_eq!(row(&report, id)["applies"], true, "{}", row(&report, id));
    }
    assert_eq!(exact(&row(&report, "porl2.theorem-10")["inputs"]["gamma"]), q("1"));
}

#[test]
fn where_only_the_reduction_stands_in_the_way_a_row_says_so() {
    // The pairs of an observation and a reward are too few to tell which state was left.
    let tangled = "states: 3 actions: 1 observations: 3 T: * uniform O: * 0.5 0.25 0.25 0.25 0.5 0.25 0.25 0.25 0.5 \
                   R: * : 0 : * : 0 1 R: * : 1 : * : 1 1";
    let paid_by_state = "tests/cases/fully-observed.json";
    for (arguments, input, id) in [
        ("- --horizon 3".to_owned(), tangled, "porl2.theorem-10"),
        (format!("{paid_by_state} d=2"), "", "porl2.theorem-5.explicit"),
        (format!("{paid_by_state} H=5"), "", "baseline"),
        (format!("{paid_by_state} S=2"), "", "crane.corollary-1.explicit"),
    ] {
        let found = row(&json(&format!("bounds {arguments}"), input), id);
        let blames_us =
            found["reason"].as_str().is_some_and(|why| why.contains("only our reduction stands in the way"));
        assert!(found.get("applies").is_none() && found["rank"].is_null() && blames_us, "{arguments}: {found}");
    }
    for (key, id) in [("d=1", "porl2.theorem-5.explicit"), ("H=9", "baseline")] {
        assert_eq!(bound(&format!("{paid_by_state} {key}"), id)["applies"], false, "{key}");
    }
}

#[test]
fn a_rank_is_the_same_in_every_report() {
    let mut ranks = Vec::new();
    for model in ["lock --m 1", "tiger --horizon 3 --m 2", "tests/cases/fully-observed.pomdp --m 4"] {
        let [analysis, bounds] = ["analyze --only bounds", "bounds"].map(|to| json(&format!("{to} {model}"), ""));
        for found in analysis["bounds"].as_array().unwrap() {
            assert_eq!(found["rank"], row(&bounds, found["id"].as_str().unwrap())["rank"], "{model}: {found}");
            ranks.extend(found["rank"].as_u64());
        }
    }
    // `analyze` shows three explicit rows.
    assert!(ranks.iter().any(|rank| *rank > 3), "{ranks:?}");
}

#[test]
fn faults_that_may_come_from_text_extraction_stand_apart() {
    let (report, text) = (json("bounds lock --m 1", ""), output("bounds lock --m 1 --verbose", ""));
    let rows = ["bounds", "brackets"].into_iter().flat_map(|list| report[list].as_array().unwrap());
    let mut extracted = Vec::new();
    for listed in rows.flat_map(|found| found["rests_on"].as_array().unwrap()) {
        let claim = pomcheck::claims::find(listed["id"].as_str().unwrap()).unwrap();
        assert_eq!(listed["extraction"] == true, claim.extraction, "{listed}");
        extracted.extend(claim.extraction.then_some(&*claim.id));
    }
    assert!(extracted.contains(&"porl2.lemma-17b"));
    let words = text.split_whitespace().join(" ");
    let ids = |label: &str| {
        let lists = words.split(label).skip(1).map(|rest| rest.split(' ').take_while_inclusive(|id| id.ends_with(',')));
        lists.flatten().map(|id| id.trim_end_matches(',')).collect_vec()
    };
    let apart = ids("text extraction may be the cause, and not the paper: ");
    assert!(apart.contains(&"porl2.lemma-17b") && apart.iter().all(|id| extracted.contains(id)), "{apart:?}");
    assert!(["misprint: ", "false as printed: "].into_iter().flat_map(ids).all(|id| !extracted.contains(&id)));
}

#[test]
fn the_explicit_porl2_bounds_name_their_factors_and_take_a_rank_that_has_them() {
    let scratch = Scratch::new();
    let [low, high] = [1, 3].map(|rank| {
        let text = output(&format!("model low-rank states=3 horizon=3 rank={rank}"), "");
        let mut model: Value = serde_json::from_str(&text).unwrap();
        // The rewards are drawn at random, and members must share them.
        model.as_object_mut().unwrap().remove("reward");
        scratch.write(&format!("{rank}.json"), model.to_string())
    });
    let class = format!("{low} --m 3 --class {low} --class {high}");
    let [report, too_low] = ["", "d=2"].map(|key| json(&format!("bounds {class} {key}"), ""));
    for id in ["porl2.theorem-5.explicit", "porl2.theorem-19.explicit"] {
        let found = row(&report, id);
        assert_eq!([&found["inputs"]["d"], &found["applies"]], [&json!(3), &json!(true)]);
        assert!(found["notes"].to_string().contains("‖φ‖₂ ≤ 1 and W ≤ d"), "{found}");
        assert_eq!(row(&too_low, id)["applies"], false);
    }
    assert!(pomcheck::claims::find("porl2.def-1.normalised").is_ok());
}
