//! The bounds: their formulas, their hypotheses and their inputs.

use crate::command::{Scratch, ends, exact, json, output, q, refused};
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
