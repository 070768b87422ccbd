//! A paper as a folder of text: those of the catalogue, and a user's.

use crate::command::{Scratch, command, finish, json, output, refused, run};
use itertools::Itertools;
use pomcheck::checks::{self, Verdict};
use pomcheck::{Budget, claims};
use serde_json::{Value, json};

const MEAN: &str = r#"#: title = "A square of a mean"
#: source = "Lemma 1"
#: kind = "inequality"
#: status = "confirmed"
#: statement = "The square of a sum of two is at most twice the sum of the squares."
#: variants.no-factor = "the factor 2 can be dropped"

lemma squares:
  given x, y: real
  claim (x + y)^2 <= 2 * (x^2 + y^2)

lemma no_factor:
  given x, y: real
  claim (x + y)^2 <= x^2 + y^2
"#;

const SLIP: &str = r#"#: title = "A false one"
#: source = "Lemma 2"
#: kind = "inequality"
#: status = "false-as-printed"
#: statement = "A real is not 17/13."
#: uses = ["mine.lemma-1", "crane.lemma-4"]
#: erratum = "It can be."
#: counterexample = '{"x": "17/13"}'
lemma slip: given x: real claim x != 17/13
"#;

const BOUND: &str = r#"#: title = "Episodes"
#: source = "Theorem 3"
#: kind = "asymptotic bound"
#: status = "not-checkable"
#: statement = "So many episodes are enough."
bound samples: given H: size given epsilon: real episodes H / epsilon^2
"#;

/// The folder `mine`, with these files in place of the usual ones of their names.
fn paper(scratch: &Scratch, changed: &[(&str, &str)]) -> String {
    std::fs::create_dir_all(scratch.path("mine")).unwrap();
    let usual = [
        ("paper.toml", "title = \"My paper\"\nname = \"Mine\""),
        ("lemma-1.lemma", MEAN),
        ("lemma-2.lemma", SLIP),
        ("theorem-3.lemma", BOUND),
        ("notes.txt", "This is no entry."),
    ];
    for (name, text) in usual.iter().chain(changed) {
        scratch.write(&format!("mine/{name}"), text);
    }
    scratch.path("mine")
}

/// The exit status, and the id, variant, verdict and contradiction of each check.
fn verdicts(arguments: &str) -> (i32, Value) {
    let found = run(&format!("{arguments} --json"), "");
    let report: Value = serde_json::from_str(&found.out).unwrap_or_else(|_| panic!("{arguments}: {}", found.err));
    let brief = |check: &Value| json!(["id", "variant", "verdict", "contradicts_status"].map(|key| &check[key]));
    (found.code, report["checks"].as_array().unwrap().iter().map(brief).collect())
}

fn text_claims() -> Vec<Value> {
    let mut all = json("claims", "")["claims"].as_array().unwrap().clone();
    all.retain(|claim| claim["lemma"].is_string());
    all
}

#[test]
fn a_users_folder_is_listed_checked_and_evaluated() {
    let scratch = Scratch::new();
    let folder = paper(&scratch, &[]);
    let listed = json(&format!("claims {folder}"), "")["claims"].take();
    assert_eq!([&listed[0]["lemma"], &listed[0]["paper"], &listed[1]["id"]], [MEAN, "My paper", "mine.lemma-2"]);
    assert_eq!((&listed[0]["supports"], &listed[2]["checked"]), (&json!(["mine.lemma-2"]), &json!(false)));
    assert!(listed[0]["formula"].as_str().unwrap().contains(r"\le 2"), "{listed}");

    let expected = json!([
        ["mine.lemma-1", null, "holds", false],
        ["mine.lemma-1", "no-factor", "violated", false],
        ["mine.lemma-2", null, "violated", false],
    ]);
    assert_eq!(verdicts(&format!("check {folder} --variants")), (0, expected));

    let rows = json(&format!("bounds H=3 --epsilon 1/2 --bound {folder}"), "")["bounds"].take();
    let own = rows.as_array().unwrap().iter().find(|row| row["id"] == "mine.theorem-3").unwrap();
    assert_eq!(own["episodes"]["lower"], "12");
}

#[test]
fn a_statement_of_a_users_folder_answers_to_its_id() {
    let scratch = Scratch::new();
    let folder = paper(&scratch, &[]);
    let id = format!("{folder}.lemma-1");
    assert_eq!(verdicts(&format!("check {id} --random 50")), (0, json!([["mine.lemma-1", null, "holds", false]])));
    let refuted = (1, json!([["mine.lemma-1", "no-factor", "violated", false]]));
    assert_eq!(verdicts(&format!("check {id}:no-factor")), refuted);
    let shard = scratch.write("shard.json", output(&format!("check {id}:no-factor --shard 1/1"), ""));
    assert_eq!(verdicts(&format!("merge {shard}")), refuted);
    assert_eq!(json(&format!("check {id} --tex"), "")["statements"][0]["id"], "mine.lemma-1");
    for place in [scratch.path(""), folder.clone()] {
        let page = finish(command("claims mine.LEMMA-1").current_dir(place), "").out;
        assert!(page.contains("A square of a mean") && page.contains("mine.lemma-2"), "{page}");
    }
    refused(&format!("check {folder}.lemma-7"), "", &["unknown claim", "did you mean"]);
    refused(&format!("check {folder}.theorem-3"), "", &["has no check"]);

    let other = Scratch::new();
    let twin = paper(&other, &[("lemma-1.lemma", &MEAN.replace("<= 2 *", "<= 1 *"))]);
    let (_, both) = verdicts(&format!("check {id} {twin}.lemma-1 --random 50"));
    assert_eq!([&both[0][2], &both[1][2]], ["holds", "violated"]);
    refused(&format!("check {id} {twin}.lemma-1 --shard 1/2"), "", &["two statements with the id"]);
}

#[test]
fn a_verdict_against_a_status_fails_the_run() {
    let scratch = Scratch::new();
    let folder = paper(&scratch, &[("lemma-1.lemma", &MEAN.replace("<= 2 *", "<= 1.99 *"))]);
    let (code, found) = verdicts(&format!("check {folder}"));
    assert_eq!((code, &found[0]), (1, &json!(["mine.lemma-1", null, "violated", true])));
    let text = run(&format!("check {folder}"), "").out;
    assert!(text.contains("AGAINST ITS STATUS") && text.contains("Counterexample to mine.lemma-1"), "{text}");

    let folder = paper(&scratch, &[("lemma-2.lemma", &SLIP.replace("\"17/13\"}", "1}"))]);
    let (code, found) = verdicts(&format!("check {folder}"));
    assert_eq!((code, &found[1]), (1, &json!(["mine.lemma-2", null, "holds", true])));
}

#[test]
fn a_statement_with_ties_holds_where_it_is_not_tied() {
    let scratch = Scratch::new();
    let tied = "given x: integer in 1..9\n  claim x > 4 or sqrt(x + 1) + sqrt(x + 2) <= sqrt(2 * x + 3 + 2 * sqrt((x + 1) * (x + 2)))";
    let text = MEAN.replace("given x, y: real\n  claim (x + y)^2 <= 2 * (x^2 + y^2)", tied);
    let command = format!("check {} --random 50", paper(&scratch, &[("lemma-1.lemma", &text)]));
    let found = json(&command, "")["checks"][0].take();
    assert!(found["verdict"] == "holds" && found["tied"].as_u64() > Some(0), "{found}");
    let shard = output(&format!("{command} --shard 1/1"), "");
    for text in [output(&command, ""), output("merge -", &shard)] {
        assert!(text.contains("holds where not tied"), "{text}");
    }
}

#[test]
fn the_shards_of_a_folder_merge_to_its_run() {
    let scratch = Scratch::new();
    let folder = paper(&scratch, &[]);
    for flags in ["--variants", "--random 600"] {
        let shard =
            |i| scratch.write(&format!("{i}.json"), output(&format!("check {folder} {flags} --shard {i}/2"), ""));
        let merged = json(&format!("merge {} {}", shard(1), shard(2)), "");
        assert_eq!(merged, json(&format!("check {folder} {flags}"), ""));
    }
}

#[test]
fn a_statement_takes_what_it_needs_from_the_notation_and_stands_alone() {
    let scratch = Scratch::new();
    let notation =
        "def square(x) = x^2\ndef cube(x) = x^3\nsetting two: given x, y: real let total = square(x) + square(y)";
    let text = MEAN.replace(":\n  given x, y: real", " in two:").replace("x^2 + y^2", "total");
    let folder = paper(&scratch, &[("notation.lemma", notation), ("lemma-1.lemma", &text)]);
    let listed = json(&format!("claims {folder}"), "")["claims"].take();
    let whole = listed[0]["lemma"].as_str().unwrap();
    assert!(listed.as_array().unwrap().len() == 3 && whole.starts_with(&text) && !whole.contains("cube"), "{whole}");

    let refuted = (1, json!([["no_factor", null, "violated", false]]));
    let (alone, out) = (scratch.write("alone.lemma", whole), scratch.path("found"));
    assert_eq!(verdicts(&format!("check {alone}:no_factor")), refuted);
    assert_eq!(verdicts(&format!("check {folder}/lemma-1.lemma:no_factor")), refuted);
    assert_eq!(verdicts(&format!("check {folder} --variants --random 200 --witness-out {out}")).0, 0);
    assert_eq!(verdicts(&format!("check --replay {out}/mine.lemma-1_no-factor.json")), refuted);
}

#[test]
fn a_report_says_where_a_shared_clause_is_and_how_large_a_constant() {
    let scratch = Scratch::new();
    let notation = "setting two: given x, y: real assume x > y";
    let text = MEAN.replace("squares:\n  given x, y: real", "squares in two: constant C").replace("<= 2 *", "<= C *");
    let text = text.replace("confirmed", "not-checkable");
    let folder = paper(&scratch, &[("notation.lemma", notation), ("lemma-1.lemma", &text)]);
    let found = json(&format!("check {folder} --random 400"), "")["checks"][0].take();
    assert!(found["verdict"] == "undecided" && found["detail"].as_str().unwrap().contains("valid C ≥ 1.9"), "{found}");
    assert!(output(&format!("check {folder} --random 400 --verbose"), "").contains("`x > y` in the paper's notation"));
}

#[test]
fn a_counterexample_is_reported_as_the_opposite_of_a_claim() {
    for (claim, left, relation, right) in [
        ("x >= 3", "3", "<=", "2"),
        ("x < 2", "2", "<", "2"),
        ("x != 2", "2", "!=", "2"),
        ("not x < 3", "3", "<=", "2"),
        ("not x == 2", "2", "!=", "2"),
        ("x * ones(2) == point(2, 0) * 2", "2", "=", "0"),
    ] {
        let scratch = Scratch::new();
        let text = SLIP.replace("\"17/13\"}", "2}").replace("x != 17/13", claim);
        let found =
            json(&format!("check {}", paper(&scratch, &[("lemma-2.lemma", &text)])), "")["checks"][1]["witness"].take();
        assert_eq!(
            [&found["left"]["lower"], &found["relation"], &found["right"]["lower"]],
            [left, relation, right],
            "{claim}"
        );
    }
}

#[test]
fn a_file_as_people_save_it_gives_the_same_entry() {
    let scratch = Scratch::new();
    let listed = |text: &str| {
        let mut found = json(&format!("claims {}", paper(&scratch, &[("lemma-1.lemma", text)])), "");
        found["claims"][0]["lemma"].take();
        found
    };
    assert_eq!(listed(&format!("\u{feff}{}", MEAN.replace('\n', "\r\n").replace("  ", "\t"))), listed(MEAN));
}

#[test]
fn a_faulty_entry_is_refused_with_its_file_and_line() {
    for (name, text, said) in [
        ("lemma-1.lemma", MEAN.replace("#: kind", "#: knid"), "lemma-1.lemma, line 3: unknown field `knid`"),
        ("lemma-1.lemma", MEAN.replace("\"confirmed\"", "confirmed"), "lemma-1.lemma, line 4"),
        (
            "lemma-1.lemma",
            MEAN.replace("lemma no_factor", "lemma other"),
            "line 6: the variant `no-factor` has no lemma",
        ),
        ("lemma-1.lemma", format!("{MEAN}lemma more: claim 0 < 1"), "line 15: a later lemma is a false variant"),
        ("lemma-1.lemma", MEAN.replace("2 * (x^2", "2 * (z^2"), "lemma-1.lemma:10:"),
        ("lemma-1.lemma", "lemma bare: claim 0 < 1".to_owned(), "starts with its entry"),
        ("lemma-2.lemma", SLIP.replace("#: erratum", "# "), "line 4: this status needs an `erratum`"),
        ("lemma-2.lemma", SLIP.replace("false-as-printed", "confirmed"), "line 8: a `counterexample` goes with"),
        ("theorem-3.lemma", BOUND.replace("not-checkable", "confirmed"), "line 4: no instance confirms a bound"),
        ("lemma-1.lemma", MEAN.replace("claim (x + y)^2 <= 2", "constant C claim (x + y)^2 <= C"), "with a `constant`"),
        ("notation.lemma", "def a = 1\ndef b = c".to_owned(), "notation.lemma:2:9"),
        ("lemma-2.lemma", SLIP.replace("{\"x\"", "{\"y\""), "line 8: its `counterexample` is malformed"),
        ("lemma-2.lemma", SLIP.replace("crane.lemma-4", "crane.lemma-99"), "line 6: it uses `crane.lemma-99`"),
        ("paper.toml", "title = \"My paper\"".to_owned(), "paper.toml, line 1: missing field `name`"),
    ] {
        let scratch = Scratch::new();
        let found = run(&format!("check {}", paper(&scratch, &[(name, &text)])), "");
        assert!(found.code == 2 && found.err.contains(said), "{said}: {}", found.err);
    }
}

#[test]
fn each_confirmed_text_of_the_catalogue_holds_on_instances_that_are_not_trivial() {
    let confirmed = text_claims().into_iter().filter(|claim| claim["status"] == "confirmed").collect_vec();
    assert!(confirmed.iter().map(|claim| claim["paper"].as_str()).unique().count() >= 2);
    for claim in confirmed {
        let id = claim["id"].as_str().unwrap();
        let search = |instances| checks::on_random(id, instances, 1, &Budget::unlimited()).unwrap();
        let mut report = search(200);
        // A window filter is exact on most small models, so its lemmas need more instances.
        if report.verdict == Verdict::Holds && report.nontrivial <= Some(20) {
            report = search(1_000);
        }
        assert!(report.verdict == Verdict::Holds && report.nontrivial > Some(20), "{report:?}");
    }
}

#[test]
fn each_bound_of_the_catalogue_is_evaluated_by_its_id() {
    let bounds = text_claims().into_iter().filter(|claim| claim["checked"] == false).collect_vec();
    assert!(!bounds.is_empty());
    for claim in &bounds {
        let id = claim["id"].as_str().unwrap();
        let rows =
            json(&format!("bounds tests/cases/fully-observed.json --class-size 8 --bound {id}"), "")["bounds"].take();
        let own = rows.as_array().unwrap().iter().find(|row| row["id"] == id).unwrap();
        assert!(own["episodes"]["approx"].as_f64() > Some(1.0), "{own}");
        assert_eq!(own["guarantee"] == "rate-only" && own["rank"].is_null(), claim["hidden_constant"] == true, "{own}");
        assert!(run(&format!("check {id}"), "").err.contains("is a bound"));
        assert!(checks::on_random(id, 1, 0, &Budget::unlimited()).is_err() && claims::find(id).is_ok());
    }
}
