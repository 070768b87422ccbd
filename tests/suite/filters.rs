//! `--paper`, `--status`, `--proof` and `--word`.

use crate::command::{Scratch, body, json, output, refused, run};
use crate::summaries::long_paper;
use serde_json::Value;

fn ids(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item.get("id").unwrap_or(item).as_str().unwrap()).collect()
}

fn is_of(claim: &Value, paper: &str) -> bool {
    claim["id"].as_str().unwrap().starts_with(&format!("{paper}."))
}

fn says(claim: &Value, word: &str) -> bool {
    let fields = ["id", "title", "source", "kind", "statement", "hypotheses"];
    fields.iter().any(|field| claim[field].to_string().to_lowercase().contains(word))
}

#[test]
fn a_filter_keeps_exactly_the_claims_that_match() {
    type Case<'a> = (&'a str, fn(&Value) -> bool);
    let cases: [Case; _] = [
        ("--paper OMLE,multi-observation", |claim| is_of(claim, "omle") || is_of(claim, "multi-observation")),
        ("--status Misprint --status proof-gap", |claim| {
            claim["status"] == "misprint" || claim["status"] == "proof-gap"
        }),
        ("--proof proved --paper crane", |claim| claim["proof"] == "proved" && is_of(claim, "crane")),
        ("--proof refuted,partial", |claim| claim["proof"] == "refuted" || claim["unproved_part"].is_string()),
        ("--proof none --status confirmed", |claim| claim["proof"].is_null() && claim["status"] == "confirmed"),
        ("--word SIMULATION --word second", |claim| says(claim, "simulation") && says(claim, "second")),
        ("--word alpha", |claim| says(claim, "α") || says(claim, "alpha")),
    ];
    let all = json("claims", "");
    for (filter, matches) in cases {
        let expected: Value =
            all["claims"].as_array().unwrap().iter().filter(|claim| matches(claim)).cloned().collect();
        assert_eq!(json(&format!("claims {filter}"), "")["claims"], expected, "{filter}");
    }
    let table = output("claims --paper omle --format csv", "");
    assert!(table.lines().count() > 1 && table.lines().skip(1).all(|line| line.starts_with("omle.")), "{table}");
}

#[test]
fn check_runs_what_claims_lists() {
    let (listed, found) = (json("claims --paper omle", ""), json("check --paper omle --random 20", ""));
    let mut covered = [ids(&found["checks"]), ids(&found["unchecked"])].concat();
    let mut expected = ids(&listed["claims"]);
    covered.sort();
    expected.sort();
    assert_eq!(covered, expected);
    let named = json(&format!("check {} --random 20", ids(&found["checks"]).join(" ")), "");
    assert_eq!(named["checks"], found["checks"]);
}

#[test]
fn a_known_erratum_fails_a_run_only_if_it_is_named() {
    let found = json("check --status false-as-printed", "");
    assert!(found["checks"].as_array().unwrap().iter().all(|check| check["verdict"] == "violated"));
    let named = |filter| run(&format!("check porl2.lemma-14 porl2.lemma-14.corrected {filter}"), "").code;
    assert_eq!([named("--proof refuted"), named("--proof proved")], [1, 0]);
}

#[test]
fn filtered_shards_merge_to_the_whole_run() {
    let scratch = Scratch::new();
    for command in ["check --paper omle --random 20", "check --paper porl2 --status predicate --model lock"] {
        let shards = [1, 2].map(|i| scratch.write(&i.to_string(), output(&format!("{command} --shard {i}/2"), "")));
        let merge = format!("merge {}", shards.join(" "));
        assert_eq!(json(&merge, ""), json(command, ""));
        assert_eq!(body(&output(&merge, "")), body(&output(command, "")));
    }
    let shards = [("1", "omle"), ("2", "omle --word lemma")]
        .map(|(i, rest)| scratch.write(i, output(&format!("check --random 2 --shard {i}/2 --paper {rest}"), "")));
    refused(&format!("merge {}", shards.join(" ")), "", &[]);
}

#[test]
fn a_users_paper_is_filtered_too() {
    let scratch = Scratch::new();
    let paper = long_paper(&scratch, &[("wrong", "claim x <= 1/2")]);
    assert_eq!(ids(&json(&format!("claims {paper} --paper mine --word wrong"), "")["claims"]), ["mine.wrong"]);
    assert_eq!(ids(&json(&format!("check {paper} --word true-13 --random 9"), "")["checks"]), ["mine.true-13"]);
    refused(&format!("claims {paper} --paper crane"), "", &["none of the 14 statements has the paper `crane`"]);
}

#[test]
fn a_bad_filter_is_refused() {
    for command in ["claims", "check"] {
        for (filter, cause) in [
            ("--paper cran", "unknown paper `cran`; did you mean `crane`?"),
            ("--paper porl2.lemma-15", "expected one of: crane,"),
            ("--status wrong", "false-as-printed"),
            ("--proof yes", "proved, refuted, partial, none"),
            ("--word=", "empty"),
            ("--word zebra", "statements has the word `zebra`"),
            ("--paper omle --status misprint", "has the paper `omle` and the status `misprint`"),
            ("porl2.lemma-15 --proof proved", "porl2.lemma-15 does not have the proof `proved`"),
        ] {
            refused(&format!("{command} {filter}"), "", &[cause]);
        }
    }
    refused("check --word porl2.theorem-10", "", &["has a check of its own"]);
    refused("check book/examples/potential.lemma --word potential", "", &["FILE.lemma:NAME"]);
    refused("check porl2.lemma-15 --tex --paper porl2", "", &["cannot be used with"]);
}
