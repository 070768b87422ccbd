//! Keeps entries, checks and witnesses in step, and runs every check both ways.

use super::*;
use crate::claims::Status;
use crate::exact::{Interval, decimal, q};
use crate::model::Model;
use crate::solve::analysis::{Claimed, Settings};
use itertools::Itertools;
use serde_json::{Value, json};

#[test]
fn every_checkable_entry_has_one_check() {
    for claim in claims::all() {
        let checks = all().iter().filter(|check| check.claim.id == claim.id).count();
        let allowed = match claim.status {
            _ if claim.text.as_ref().is_some_and(|text| text.is_bound) => 0..=0,
            _ if claim.text.is_some() => 1..=1,
            // Only a counterexample for every constant can be the check of a statement that hides one.
            _ if claim.hidden_constant && !claim.has_counterexample() => 0..=0,
            Status::NotCheckable => 0..=0,
            Status::ProofGap => 0..=1,
            _ => 1..=1,
        };
        assert!(allowed.contains(&checks), "{} has {checks} checks", claim.id);
    }
}

#[test]
fn a_statement_that_is_not_refuted_holds_on_instances_that_meet_its_hypotheses() {
    for check in all().iter().filter(|check| !check.claim.has_counterexample()) {
        let report = check.statement().whole(
            harness::Plan {
                stored: true,
                ..harness::Plan::random(check.instances.min(if check.claim.text.is_some() { 200 } else { 24 }))
            },
            1,
            &Budget::unlimited(),
        );
        let expected = if check.claim.is_asymptotic() || check.claim.hidden_constant {
            Verdict::Undecided
        } else {
            Verdict::Holds
        };
        assert!(report.verdict == expected && !report.is_unfinished() && report.tested > 0, "{report:?}");
    }
}

#[test]
fn a_false_statement_or_a_literal_misprint_is_violated_by_each_of_its_stored_witnesses() {
    for check in all().iter().filter(|check| check.claim.has_counterexample()) {
        let replayed = check.statement().on_each_stored(&Budget::unlimited());
        assert!(
            !replayed.is_empty() && replayed.iter().all(|report| report.verdict == Verdict::Violated),
            "{}: {replayed:?}",
            check.claim.id
        );
    }
}

/// A bound that is loosened by accident still holds, and its false variants may still fail. So the
/// sides of each check on a few seeded instances are on record, and a change to them must be meant.
#[test]
fn the_sides_are_those_on_record() {
    let cell = |check: &Check, seed| {
        let report = check.statement().on_random(1, seed, &Budget::unlimited());
        let shown = |side: &Interval| decimal::nearest(side.lower(), 5);
        let sides = report.witness.iter().chain(&report.tightest).map(|found| &found.sides).next();
        let sides = sides.map(|sides| format!(" {} {}", shown(&sides.left), shown(&sides.right)));
        format!("{}{}", report.verdict.name(), sides.unwrap_or_default())
    };
    let line = |check: &Check| format!("{}: {}", check.claim.id, (0..5).map(|seed| cell(check, seed)).join(", "));
    let record = concat!(include_str!("../../checks/crane/sides.txt"), include_str!("../../checks/porl2/sides.txt"));
    let in_rust = all().iter().filter(|check| check.claim.text.is_none());
    let changed: Vec<_> = in_rust.map(line).filter(|line| !record.lines().any(|known| known == line)).collect();
    assert!(changed.is_empty(), "not in the paper's sides.txt:\n{}", changed.join("\n"));
}

/// Each line has an instance as the Rust check of a statement wrote it, with the verdict and the two sides that this
/// check computed. An identity has no sides here, and nor has a statement whose text is in another form, such as
/// the logarithm of the check's.
#[test]
fn a_text_has_the_sides_of_the_check_that_it_replaced() {
    let lines = include_str!("adapters/sides.jsonl").lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let lines = lines.collect_vec();
    for line in &lines {
        let file = json!({"format": "witness/1", "claim": line["claim"], "instance": line["instance"]});
        let report = harness::replay(&file.to_string(), &Budget::unlimited()).unwrap();
        assert_eq!((report.verdict.name() == line["verdict"], report.tested), (true, 1), "{line}");
        let found = report.witness.or(report.tightest).map(|found| [found.sides.left, found.sides.right]);
        for (place, expected) in line["sides"].as_array().unwrap().iter().enumerate() {
            let side = found.as_ref().unwrap()[place].approx().unwrap();
            approx::assert_relative_eq!(side, expected.as_f64().unwrap(), max_relative = 1e-8);
        }
    }
    let ids = lines.iter().map(|line| line["claim"].as_str().unwrap()).unique().sorted().collect_vec();
    assert_eq!(ids, adapters::all().iter().map(|adapter| adapter.id).sorted().collect_vec());
}

#[test]
fn every_check_can_fail() {
    for check in all().iter().filter(|check| !check.claim.hidden_constant || check.claim.text.is_none()) {
        assert!(
            check.claim.has_counterexample() || check.variants().next().is_some(),
            "{} has no false variant",
            check.claim.id
        );
        for variant in check.variants() {
            let mut reports = variant.on_each_stored(&Budget::unlimited());
            if reports.is_empty() {
                reports.push(variant.on_random(variant.plan().generated, 0, &Budget::unlimited()));
            }
            assert!(reports.iter().all(|report| report.verdict == Verdict::Violated), "{reports:?}");
        }
    }
}

#[test]
fn an_entry_names_a_constant_exactly_if_its_check_reads_it() {
    let lock = Model::family("lock", &["horizon=3"], 0).unwrap();
    let verdicts = |claimed: Claimed| {
        let settings = Settings { claimed, class: vec![lock.clone()], ..Settings::default() };
        let analysis = Analysis::with(lock.clone(), Budget::unlimited(), settings);
        all()
            .iter()
            .filter(|check| check.takes_model)
            .map(move |check| (&*check.claim.id, on_model(&check.claim.id, &analysis, 0).unwrap().verdict))
    };
    let plain: Vec<_> = verdicts(Claimed::default()).collect();
    for (constant, too_good) in [
        ("alpha", Claimed { alpha: Some(q(9, 1)), ..Claimed::default() }),
        ("gamma", Claimed { gamma: Some(q(1, 1)), ..Claimed::default() }),
        ("rank", Claimed { rank: Some(1), ..Claimed::default() }),
    ] {
        let changed: Vec<_> = verdicts(too_good).filter(|found| !plain.contains(found)).map(|(id, _)| id).collect();
        assert_eq!(changed, claims::readers_of(constant));
    }
}

#[test]
fn a_statement_with_a_hidden_constant_is_checked_in_its_explicit_form_and_says_so() {
    let stand_ins: Vec<_> = claims::headers().iter().filter_map(stand_in).collect();
    assert!(stand_ins.iter().any(|check| check.claim.id == "porl2.lemma-22"));
    for check in stand_ins.iter().filter(|check| !check.claim.has_counterexample()) {
        let (printed, explicit) = (&check.claim.id, format!("{}.explicit", check.claim.id));
        let [asked, own] = [printed, &explicit].map(|id| on_random(id, 6, 0, &Budget::unlimited()).unwrap());
        assert_eq!((&asked.claim.id, asked.checked_as.map(|claim| &claim.id)), (printed, Some(&explicit)));
        assert_eq!((asked.verdict, asked.tested, own.checked_as.is_none()), (own.verdict, own.tested, true));
        assert!(asked.detail.unwrap().contains("not the printed statement"), "{printed}");
    }
}

#[test]
fn every_stored_witness_is_of_a_check_that_runs_it() {
    for claim in claims::all().iter().filter(|claim| claim.witnesses().next().is_some()) {
        assert!(all().iter().any(|check| check.claim.id == claim.id), "{} has witnesses and no check", claim.id);
    }
}

#[test]
fn a_witness_that_is_found_replays_from_its_file() {
    let report = on_random("porl2.lemma-17b", 20, 3, &Budget::unlimited()).unwrap();
    let replayed = harness::replay(&report.witness_file().unwrap(), &Budget::unlimited()).unwrap();
    assert_eq!((replayed.verdict, replayed.witness_file()), (Verdict::Violated, report.witness_file()));
}

#[test]
fn an_instance_outside_a_statements_terms_is_refused_not_judged() {
    let rounds = include_str!("../../theorems/witnesses/crane.lemma-17.explicit/no-past.json");
    let shifted = include_str!("../../theorems/witnesses/crane.lemma-11/unprojected.json");
    for (stored, key, value, cause) in [
        (rounds, "dimension", json!(2), "`dimension` entries"),
        (rounds, "rounds", vec![json!({"w": [], "x": []}); 501].into(), "at most 500 rounds"),
        (shifted, "scale", json!(0), "`scale` must be positive"),
    ] {
        let mut file: Value = serde_json::from_str(stored).unwrap();
        file["instance"][key] = value;
        let error = harness::replay(&file.to_string(), &Budget::unlimited()).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_spent_budget_or_an_empty_sample_never_holds() {
    let spent = Budget::new(std::time::Duration::ZERO);
    for check in all() {
        assert_eq!(check.statement().on_random(3, 0, &spent).verdict, Verdict::Undecided, "{}", check.claim.id);
        assert_ne!(check.statement().on_random(0, 0, &Budget::unlimited()).verdict, Verdict::Holds);
    }
}
