//! `check --coq`. The ignored tests need Coq.

use crate::command::{Run, Scratch, json, run};
use itertools::Itertools;
use std::process::Command;

const FALSE_LEMMAS: &str = "tests/fixtures/coq/false.lemma";
const TIES: &str = "proofs/ties/ties.lemma";
const SQUARES: &str = "lemma too_small:
  given x: real in [3, 3]
  claim x^2 <= 8

lemma never_negative:
  given x: real
  claim x^2 >= 0";

fn project(lemmas: &str) -> (Scratch, Run) {
    let scratch = Scratch::new();
    let found = run(&format!("check {lemmas} --random 500 --coq {}", scratch.path("")), "");
    assert_ne!(found.code, 2, "{}", found.err);
    (scratch, found)
}

fn project_of(text: &str) -> (Scratch, Run) {
    let scratch = Scratch::new();
    project(&scratch.write("own.lemma", text))
}

fn lemmas_in(path: &str) -> Vec<String> {
    let text = std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    text.lines().filter_map(|line| Some(line.strip_prefix("lemma ")?.split([' ', ':']).next()?.to_owned())).collect()
}

/// Builds a project, with one more file that uses these theorems. An error has Coq's messages.
fn build(scratch: &Scratch, theorems: &[String]) -> Result<(), String> {
    let uses = theorems.iter().map(|theorem| format!("Check ({theorem}).\n")).join("");
    scratch.write("Uses.v", format!("From Pomcheck Require Import Refutations Instances.\n{uses}"));
    let script = "coq_makefile -f _CoqProject -o Makefile && make -j2 && coqc -R . Pomcheck Uses.v";
    let done = Command::new("sh").args(["-c", script]).current_dir(scratch.path("")).output().unwrap();
    if done.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&done.stderr).into_owned()) }
}

#[test]
fn a_violated_lemma_is_refuted_and_one_that_holds_has_an_instance() {
    let (scratch, found) = project_of(SQUARES);
    assert_eq!(found.code, 1);
    let (refutations, instances) = (scratch.read("Refutations.v"), scratch.read("Instances.v"));
    assert!(refutations.contains("\nTheorem too_small_refuted : ~ too_small_statement.\n"), "{refutations}");
    assert!(instances.contains("\nTheorem never_negative_instance : never_negative_nonvacuous.\n"), "{instances}");
    assert!(!refutations.contains("never_negative") && !instances.contains("too_small"));
}

#[test]
fn a_project_replaces_an_earlier_one_and_no_file_of_the_users() {
    let (scratch, _) = project_of(SQUARES);
    let again = || run(&format!("check porl2.lemma-17b --coq {}", scratch.path("")), "");
    assert_eq!(again().code, 1);
    assert!(scratch.read("Statements.v").contains("porl2_lemma_17b_statement"));
    scratch.write("_CoqProject", "Models.v");
    scratch.write("Models.v", "(* mine *)");
    let refused = again();
    assert!(refused.code == 2 && refused.err.contains("Models.v"), "{}", refused.err);
    assert_eq!([scratch.read("_CoqProject"), scratch.read("Models.v")], ["Models.v", "(* mine *)"]);
}

#[test]
fn what_has_no_translation_is_an_error_that_names_it() {
    let scratch = Scratch::new();
    for (clauses, named) in [
        ("given M: pomdp\nclaim M.belief_error(1) <= 2", "`belief_error`"),
        ("given M: pomdp\nclaim M.tests(1) >= 1", "`psr`"),
        ("given n: integer in 0..3\nclaim sum(sum(i in 1..n: ones(min(n, 2)))) >= 0", "no arrays"),
    ] {
        let file = scratch.write("own.lemma", format!("lemma own:\n{clauses}"));
        let found = run(&format!("check {file} --random 5 --coq {}", scratch.path("project")), "");
        assert!(found.code == 2 && found.err.contains("no translation") && found.err.contains(named), "{}", found.err);
    }
}

#[test]
fn a_comparison_stands_with_the_conditions_under_which_it_exists() {
    let (scratch, _) = project_of("lemma own:\ngiven x: real\nassume ln(x) >= 0\nclaim x / (x - 1) > 1");
    let text = scratch.read("Statements.v");
    assert!(text.contains("x > 0 /\\ ln x >= 0") && text.contains("x - 1 <> 0 -> x / (x - 1) > 1"), "{text}");
}

#[test]
fn only_an_entry_of_ours_is_said_to_be_proved() {
    let proof = |claims: &str| json(&format!("claims {claims}"), "")["claims"][0]["proof"].clone();
    assert_eq!([proof("porl2.lemma-17"), proof("porl2.lemma-17b")], ["proved", "refuted"]);
    assert!(proof("porl2.theorem-19.core").is_null());
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.path("mine")).unwrap();
    scratch.write("mine/paper.toml", "title = 'Mine'\nname = 'Mine'");
    let keys = ["title", "source", "kind", "statement"].map(|key| format!("#: {key} = 'x'\n")).concat();
    scratch.write("mine/a.lemma", format!("{keys}#: status = 'confirmed'\n#: proof = 'proved'\nlemma a:\nclaim 1 < 2"));
    assert!(proof(&scratch.path("mine")).is_null());
}

#[test]
fn a_project_has_all_that_its_files_import_and_no_more() {
    for (lemmas, has_matrices) in [("porl2.lemma-17b", false), ("porl2.lemma-27 omle.eq-24 porl2.lemma-14", true)] {
        let (scratch, _) = project(lemmas);
        let listed = scratch.read("_CoqProject");
        let files = listed.lines().filter(|line| line.ends_with(".v")).collect_vec();
        for text in files.iter().map(|file| scratch.read(file)) {
            let lines = text.lines().filter_map(|line| line.strip_prefix("From Pomcheck Require "));
            for import in lines.flat_map(|line| line.trim_end_matches('.').split(' ').skip(1)) {
                assert!(files.contains(&&*format!("{import}.v")), "{lemmas}: {import}");
            }
            assert!(!text.contains("Admitted"));
        }
        assert_eq!(files.contains(&"Elimination.v"), has_matrices, "{lemmas}");
    }
}

#[test]
fn a_witness_that_is_too_large_leaves_the_statement_and_a_note() {
    let (scratch, found) = project_of("lemma long: given M: pomdp(1, 2, 2, 12) claim M.value < 0");
    assert!(found.err.contains("has no refutation in Coq") && found.err.contains("too large"), "{}", found.err);
    assert!(scratch.read("Statements.v").contains("long_statement"));
    assert!(!scratch.read("Refutations.v").contains("long"));
}

const TIE_OF_ROOTS: &str = "lemma roots: given x: real in [2, 2] assume sqrt(x) * sqrt(x) == x claim x < 1";

#[test]
fn a_proof_that_may_fail_is_only_attempted() {
    let (scratch, found) = project_of(TIE_OF_ROOTS);
    assert!(found.err.contains("irrational"), "{}", found.err);
    let text = scratch.read("Refutations.v");
    assert!(text.contains("attempt roots_refuted") && !text.contains("\nTheorem"), "{text}");
}

#[test]
#[ignore = "needs Coq"]
fn coq_accepts_a_refutation_in_each_part_of_the_language() {
    let theorems =
        lemmas_in(FALSE_LEMMAS).iter().map(|name| format!("{name}_refuted : ~ {name}_statement")).collect_vec();
    build(&project(FALSE_LEMMAS).0, &theorems).unwrap();
}

#[test]
#[ignore = "needs Coq"]
fn coq_computes_the_numbers_that_the_evaluator_does() {
    let theorems = lemmas_in(TIES).iter().map(|name| format!("{name}_instance : {name}_nonvacuous")).collect_vec();
    build(&project(TIES).0, &theorems).unwrap();
}

#[test]
#[ignore = "needs Coq"]
fn coq_rejects_a_wrong_witness_and_builds_without_a_failed_attempt() {
    let (scratch, _) = project_of(&format!("{SQUARES}\n{TIE_OF_ROOTS}"));
    build(&scratch, &["too_small_refuted".to_owned()]).unwrap();
    assert!(build(&scratch, &["roots_refuted".to_owned()]).unwrap_err().contains("roots_refuted"));
    // The first meets the claim, and the second misses the hypothesis.
    let right = scratch.read("Refutations.v");
    for wrong in ["literal (2)", "literal (4)"] {
        scratch.write("Refutations.v", right.replace("literal (3)", wrong));
        assert!(build(&scratch, &[]).unwrap_err().contains("it is false"));
    }
}
