//! The reports of one screen, and the command that each ends with.

use crate::command::{Scratch, body, ends, json, output, run};
use serde_json::Value;

/// The last line is a command, which is never wrapped.
#[track_caller]
pub fn assert_fits(arguments: &str, input: &str, most_lines: usize) -> String {
    let report = output(arguments, input);
    assert!(report.lines().count() <= most_lines, "{arguments}:\n{report}");
    assert!(body(&report).lines().all(|line| line.chars().count() <= 100), "{arguments}:\n{report}");
    assert!(report.ends_with(" --verbose\n"), "{arguments}:\n{report}");
    report
}

/// With single spaces, and both ids of `ID[.explicit]` written out.
fn flat(text: &str) -> String {
    let both = |word: &str| match word.split_once("[.explicit]") {
        Some((id, rest)) => format!("{id}, {}.explicit{rest}", id.trim_start_matches('(')),
        None => word.to_owned(),
    };
    text.split_whitespace().map(both).collect::<Vec<_>>().join(" ")
}

/// The lines under the heading that begins so.
fn section<'a>(report: &'a str, heading: &str) -> Vec<&'a str> {
    report.lines().skip_while(|line| !line.starts_with(heading)).skip(1).take_while(|line| !line.is_empty()).collect()
}

fn items<'a>(report: &'a Value, field: &str) -> impl Iterator<Item = &'a Value> + Clone {
    report[field].as_array().unwrap().iter()
}

fn text<'a>(item: &'a Value, field: &str) -> &'a str {
    item[field].as_str().unwrap()
}

/// A user's paper of true statements that are on record as such, and of these others.
pub fn long_paper(scratch: &Scratch, others: &[(&str, &str)]) -> String {
    std::fs::create_dir(scratch.path("mine")).unwrap();
    scratch.write("mine/paper.toml", "title = \"Mine\"\nname = \"Mine\"\n");
    let fillers: Vec<_> = (1..=13).map(|i| format!("true-{i}")).collect();
    for (name, clauses) in fillers.iter().map(|name| (&**name, "claim x <= 1")).chain(others.iter().copied()) {
        let header = format!("#: title = \"On {name}\"\n#: source = \"Lemma\"\n#: kind = \"inequality\"\n");
        let rest =
            "#: status = \"confirmed\"\n#: statement = \"It is small.\"\nlemma small:\n  given x: real in [0, 1]";
        scratch.write(&format!("mine/{name}.lemma"), format!("{header}{rest}\n  {clauses}\n"));
    }
    scratch.path("mine")
}

#[test]
fn an_analysis_fits_a_screen() {
    assert_fits("analyze tiger", "", 30);
    assert_fits("analyze lock --window 2 --episodes 1e9", "", 32);
    assert_fits("analyze lock --horizon 1", "", 30);
    assert_fits("analyze tiger --horizon 200 --budget 1", "", 32);
    let assumed = assert_fits("analyze book/examples/machine.pomdp", "", 32);
    assert!(flat(&assumed).contains("horizon 5 (the default: the file states none)"), "{assumed}");
    let psr = assert_fits("analyze -", &output("convert lock --to psr", ""), 30);
    assert!(psr.contains("α-regular") && psr.contains("latent states") && !psr.contains("γ"), "{psr}");
}

#[test]
fn an_analysis_names_all_that_is_undecided() {
    let model = output("model dense states=6 horizon=12", "");
    let (report, found) = (assert_fits("analyze - --budget 0", &model, 32), json("analyze - --budget 0", &model));
    let open = items(&found, "checks").filter(|check| check["verdict"] == "undecided").count();
    assert!(open > 0 && report.contains(&format!(" {open} undecided\n")), "{report}");
    for (field, label) in [("psr_rank", "PSR rank"), ("alpha", "α-regular"), ("value_gap", "value gap")] {
        let line = report.lines().find(|line| line.contains(label)).unwrap();
        assert!(found.get(field).is_none() && line.to_lowercase().contains("undecided"), "{report}");
    }
    assert!(report.contains("a proved interval") && report.contains("explicit bounds."), "{report}");
}

#[test]
fn the_assumptions_agree_with_their_checks() {
    let rows = [
        ("weakly revealing", "crane.def-3"),
        ("γ-observable", "porl2.assumption-6"),
        ("predictive window", "porl2.assumption-2"),
    ];
    for model in ["tiger --horizon 3", "tiger --horizon 3 --m 1", "lock --window 2", "lock --horizon 3"] {
        let report = output(&format!("analyze {model}"), "");
        for (label, id) in rows {
            let line = section(&report, "Assumptions").into_iter().find_map(|line| line.trim().strip_prefix(label));
            let expected = match line.unwrap().split_whitespace().next().unwrap() {
                "yes" | "trivially" => 0,
                "no" => 1,
                other => panic!("{label} is {other}"),
            };
            assert_eq!(run(&format!("check {id} --model {model}"), "").code, expected, "{label}:\n{report}");
        }
    }
}

#[test]
fn an_analysis_gives_the_best_of_all_explicit_theorems() {
    let (all, report) = (json("bounds tiger --horizon 3", ""), output("analyze tiger --horizon 3", ""));
    let theorems = items(&all, "bounds").filter(|row| row["rank"].is_u64() && row["id"] != "baseline");
    let best = theorems.min_by_key(|row| row["rank"].as_u64()).unwrap();
    assert_eq!(&json("analyze tiger --horizon 3", "")["best_theorem"], best);
    let shown = section(&report, "Best explicit bounds").join("\n");
    assert!([text(best, "id"), "baseline", "Unrefereed", "slip"].iter().all(|part| shown.contains(part)), "{report}");
    assert!(output("analyze tiger --horizon 3 --verbose", "").contains(text(best, "id")));
}

#[test]
fn bounds_fit_a_screen_in_order_with_each_reason_once() {
    let scratch = Scratch::new();
    let [one, other] = ["1/10", "1/5"].map(|p| scratch.write(&p[2..], output(&format!("model lock p={p}"), "")));
    for arguments in [
        "tiger",
        "lock --episodes 1e20",
        "book/examples/machine.pomdp --episodes 100 --class-size 8",
        "tiger --budget 0",
        "lock d=1 L=1 alpha=1 gamma=1",
        "H=7 A=10 L=2 d=3 --class-size 1e6",
        "H=7 A=10 S=3 O=4 L=2 d=3 m=2 alpha=1/5 gamma=1/5 epsilon_1=1/10 d_lin=4 p=1/100 --episodes 1e30",
        "H=2",
        &format!("{one} --class {one} --class {other}"),
    ] {
        let command = format!("bounds {arguments}");
        let (report, found) = (assert_fits(&command, "", 30), json(&command, ""));
        let is_usable = |row: &&Value| row["applies"] == true && row["episodes"].is_object();
        let rows_under = |heading| -> Vec<&Value> {
            let row =
                |line: &str| items(&found, "bounds").find(|row| line.split_whitespace().next() == row["id"].as_str());
            section(&report, heading).into_iter().filter_map(row).collect()
        };
        let (explicit, rates) = (rows_under("Explicit bounds"), rows_under("Rates, which promise nothing"));
        assert!(explicit.iter().all(|row| is_usable(row) && row["guarantee"] == "explicit"), "{report}");
        assert!(explicit.is_sorted_by_key(|row| ends(&row["episodes"])[1].clone()), "{report}");
        assert_eq!(!explicit.is_empty(), items(&found, "bounds").any(|row| row["rank"] == 1), "{report}");
        assert!(explicit.first().is_none_or(|row| row["rank"] == 1 && report.contains("Unrefereed")), "{report}");
        assert!(rates.iter().all(|row| is_usable(row) && row["constants"] == "hidden"), "{report}");
        let gaps = rates.iter().filter(|row| row["guarantee"] == "proof-gap").count();
        assert_eq!(report.matches("proof gap").count(), gaps, "{report}");
        let reasons = flat(&section(&report, "Not usable here").join(" "));
        for row in items(&found, "bounds").filter(|row| !is_usable(row)) {
            let start = format!("{} (", text(row, "reason"));
            assert_eq!(reasons.matches(&start).count(), 1, "{start}:\n{report}");
            let covered = reasons.split(&start).nth(1).unwrap().split(')').next().unwrap();
            assert!(covered.split(", ").any(|id| row["id"] == id), "{}:\n{report}", row["id"]);
        }
    }
}

#[test]
fn a_bound_that_was_asked_for_never_gives_way() {
    let scratch = Scratch::new();
    let paper = long_paper(&scratch, &[]);
    let header = "#: title = \"Huge\"\n#: source = \"Theorem\"\n#: kind = \"bound\"\n#: status = \"not-checkable\"";
    for (name, is_rate) in [("rate", true), ("exact", false)] {
        let rest = format!("#: statement = \"Many.\"\n#: hidden_constant = {is_rate}\nbound huge:\n  episodes 10^90");
        scratch.write(&format!("mine/{name}.lemma"), format!("{header}\n{rest}\n"));
    }
    let report = output(&format!("bounds tiger --bound {paper}"), "");
    assert!(section(&report, "Rates").last().unwrap().contains("mine.rate"), "{report}");
    let own = section(&report, "Explicit").into_iter().find(|line| line.contains("mine.exact"));
    assert!(own.unwrap().contains("your own, unverified") && report.contains("if it is true"), "{report}");
}

#[test]
fn tables_in_other_formats_keep_every_row() {
    let markdown = |command: &str| output(&format!("{command} --format markdown"), "");
    let (bounds, claims) = (markdown("bounds lock"), markdown("claims"));
    assert!(items(&json("bounds lock", ""), "bounds").all(|row| bounds.contains(text(row, "id"))));
    assert!(items(&json("claims", ""), "claims").all(|claim| claims.contains(text(claim, "id"))));
    let analysis = markdown("analyze lock --horizon 3");
    assert!(analysis.contains("value gap") && analysis.contains("core histories") && !analysis.contains("To see"));
}

#[test]
fn many_claims_are_counted() {
    let (report, found) = (assert_fits("claims", "", 30), json("claims", ""));
    let listing = output("claims --verbose", "");
    for claim in items(&found, "claims") {
        let alike = items(&found, "claims").filter(|other| other["status"] == claim["status"]).count();
        assert!(flat(&report).contains(&format!(" {} {alike} ", text(claim, "status"))), "{report}");
        assert!(listing.contains(text(claim, "id")));
        assert!(claim["status"] != "false-as-printed" || report.contains(text(claim, "id")), "{report}");
    }
    assert_fits("claims --paper crane", "", 30);
    assert_fits("claims --proof proved", "", 30);
}

#[test]
fn a_summary_of_checks_names_all_but_those_that_hold() {
    let report = assert_fits("check --model lock --horizon 3", "", 32);
    let found = json("check --model lock --horizon 3", "");
    let words: Vec<_> = flat(&report).split([' ', ',']).map(str::to_owned).collect();
    for check in items(&found, "checks").filter(|check| check["verdict"] != "holds" || check["nontrivial"] == 0) {
        let id = text(check, "id");
        assert!(words.iter().any(|word| word == id || word == id.split_once('.').unwrap().1), "{id}:\n{report}");
    }
    let counts = body(&report).lines().filter_map(|line| line.get(..24)?.strip_prefix("  "));
    let counts = counts.filter_map(|start| start.split_whitespace().find_map(|word| word.parse::<usize>().ok()));
    assert_eq!(counts.sum::<usize>(), items(&found, "checks").count(), "{report}");
}

#[test]
fn a_summary_shows_a_surprise_with_its_counterexample() {
    let scratch = Scratch::new();
    let paper = long_paper(&scratch, &[("wrong", "claim x <= 1/2"), ("empty", "assume x > 2\n  claim x <= 1")]);
    let found = run(&format!("check {paper} --random 30"), "");
    assert_eq!(found.code, 1, "{}", found.err);
    for part in ["15 checks: 1 verdict goes AGAINST", "Counterexample to mine.wrong", "not met: mine.empty", "holds 13"]
    {
        assert!(flat(&found.out).contains(part), "{part}:\n{}", found.out);
    }
    assert!(!found.out.contains("mine.true-1"));
    assert!(run(&format!("check {paper} --random 30 --verbose"), "").out.contains("mine.true-1"));
}

/// Runs the last line of a report in a shell.
#[cfg(unix)]
fn pasted(report: &str) -> String {
    let folder = std::path::Path::new(env!("CARGO_BIN_EXE_pomcheck")).parent().unwrap();
    let mut shell = std::process::Command::new("/bin/sh");
    shell.args(["-c", report.lines().last().unwrap()]).env("PATH", folder).current_dir(env!("CARGO_MANIFEST_DIR"));
    crate::command::finish(&mut shell, "").out
}

#[test]
#[cfg(unix)]
fn the_last_line_can_be_pasted() {
    use crate::command::run_words;
    let scratch = Scratch::new();
    let model = scratch.write("it's a $lock! (1).json", output("model lock horizon=3", ""));
    for words in [
        &["analyze", "--window=2", "--seed", "3", "--", &model][..],
        &["bounds", &model, "L=2", "--epsilon", "1/2"],
        &["check", "--word", "simulation lemma", "--random", "5"],
        &["check", "book/examples/potential.lemma"],
        &["claims", "--status", "confirmed,misprint"],
    ] {
        let short = run_words(words.iter().copied(), "").out;
        let long = run_words(["--verbose"].iter().chain(words).copied(), "").out;
        assert!(long.len() > short.len(), "{words:?}");
        assert_eq!(pasted(&short), long, "{short}");
    }
    assert!(pasted(&output("claims --word simulation", "")).starts_with("porl2.lemma-17: "));
    assert!(pasted(&output("claims porl2.lemma-15", "")).contains("Counterexample to porl2.lemma-15"));
}

#[test]
fn the_last_line_writes_no_file_again_and_says_what_it_reads() {
    let scratch = Scratch::new();
    let (page, certificate) = (scratch.path("page"), scratch.path("certificate"));
    let flags = format!("--html {page} --only value --certificate={certificate} --threads 1 --budget 100");
    let report = output(&format!("analyze lock {flags}"), "");
    assert!(report.ends_with(":\n  pomcheck analyze lock --only value --budget 100 --verbose\n"), "{report}");
    let piped = output("analyze - --only value --budget 100", &output("model lock", ""));
    assert!(piped.contains("with the same standard input:\n  pomcheck analyze - "), "{piped}");
    assert!(!output("analyze lock --only value --verbose", "").contains("--verbose"));
}
