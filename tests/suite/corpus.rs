//! Public Cassandra files with reference values. `POMCHECK_CORPUS` names their folder.

use crate::bounds::{assert_agree, hypotheses};
use crate::command::{ends, exact, json, output, q, refused, value};
use crate::summaries::assert_fits;
use num_traits::Signed;

fn path(name: &str) -> String {
    format!("{}/{name}", std::env::var("POMCHECK_CORPUS").expect("POMCHECK_CORPUS names the folder"))
}

/// File, horizon and value.
fn rows(table: &str) -> Vec<(String, usize, pomcheck::Q)> {
    let text = std::fs::read_to_string(path(table)).unwrap();
    let cells = text.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>());
    cells.map(|cells| (cells[0].to_owned(), cells[1].parse().unwrap(), q(cells[2]))).collect()
}

#[test]
#[ignore = "needs the corpus"]
fn every_exact_value_is_matched() {
    for (file, horizon, expected) in rows("values-exact.tsv") {
        assert_eq!(
            exact(&json(&format!("value {} --horizon {horizon}", path(&file)), "")["value"]),
            expected,
            "{file} at {horizon}"
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_floating_point_value_up_to_horizon_ten_is_matched() {
    for (file, horizon, expected) in rows("values.tsv").into_iter().filter(|row| row.1 <= 10) {
        // The reference solver uses these files' rows as written, without dividing by their sums.
        let is_repaired = ["1d", "4x4.95", "aloha.10", "TagAvoid"].contains(&file.trim_end_matches(".pomdp"));
        let tolerance = q(if is_repaired { "1e-4" } else { "1e-7" }) * expected.abs().max(q("1"));
        let found = ends(&json(&format!("value {} --horizon {horizon}", path(&file)), "")["value"]);
        assert!(found.iter().all(|end| (end - &expected).abs() <= tolerance), "{file} at {horizon}");
    }
}

/// The reference bounds have six digits, and are for the rows as written.
#[test]
#[ignore = "needs the corpus"]
fn every_infinite_horizon_value_meets_the_reference_bounds() {
    let text = std::fs::read_to_string(path("values-discounted.tsv")).unwrap();
    for cells in text.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        let (lower, upper) = (q(cells[2]), q(cells[3]));
        let (precision, slack) = ((&upper - &lower) * q("3/2"), q("1e-4") * lower.abs().max(q("1")));
        let found = json(&format!("value {} --horizon inf --precision {precision}", path(cells[0])), "");
        let [least, most] = ends(&found["value"]);
        assert!(found["precision_met"] == true && least <= upper + &slack && lower - slack <= most, "{}", cells[0]);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn valid_files_convert_both_ways_and_the_two_others_are_refused() {
    let files: Vec<_> = rows("values.tsv").into_iter().filter(|row| row.1 == 1).map(|row| path(&row.0)).collect();
    for file in &files {
        let as_json = output(&format!("convert {file}"), "");
        assert_eq!(output("convert - --strict", &output("convert - --to cassandra", &as_json)), as_json, "{file}");
        assert_eq!(value("--horizon 2", &as_json), exact(&json(&format!("value {file} --horizon 2"), "")["value"]));
    }
    assert_eq!(files.len(), 34);
    refused(&format!("value {}", path("ejs7.pomdp")), "", &["line 22", "action 1 and state 1", "sums to 1.1"]);
    refused(&format!("value {}", path("floatreset.pomdp")), "", &["line 41", "`OO:`"]);
}

#[test]
#[ignore = "needs the corpus"]
fn classical_ranks_are_those_of_other_tools() {
    for (file, rank) in [
        ("tiger.95", 2),
        ("paint.95", 2),
        ("4x3.95", 10),
        ("cheese.95", 11),
        ("network", 7),
        ("shuttle.95", 7),
        ("hallway", 57),
        ("aloha.10", 10),
        ("hallway2", 89),
    ] {
        assert_eq!(
            json(&format!("analyze {}.pomdp --only classical_rank", path(file)), "")["classical_rank"],
            rank,
            "{file}"
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn analyze_and_bounds_run_on_every_valid_file_and_agree() {
    let files: Vec<_> = rows("values.tsv").into_iter().filter(|row| row.1 == 1).map(|row| path(&row.0)).collect();
    assert_eq!(files.len(), 34);
    for file in &files {
        let [analysis, bounds] = ["analyze", "bounds"].map(|command| json(&format!("{command} {file} --budget 1"), ""));
        assert_agree(&analysis, &bounds, file);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn analyze_and_bounds_fit_a_screen_on_every_valid_file() {
    for (file, ..) in rows("values.tsv").into_iter().filter(|row| row.1 == 1) {
        let text = std::fs::read_to_string(path(&file)).unwrap();
        assert_fits("analyze - --budget 1/2", &text, 33);
        assert_fits("bounds - --budget 1/2", &text, 30);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_bounds_for_observable_models_apply_to_every_observable_file() {
    for name in ["cheng.D3-5", "concert", "ejs2", "ejs3", "web-ad"] {
        let model = format!("{}.pomdp --horizon 3", path(name));
        let met = hypotheses(&json(&format!("analyze {model} --only gamma,revealing_length"), ""));
        assert!(met.len() == 7 && met.iter().all(|(_, holds)| *holds), "{name}");
        let bounds = json(&format!("bounds {model}"), "");
        for found in bounds["bounds"].as_array().unwrap() {
            assert!(found["applies"] == true || met.iter().all(|(id, _)| found["id"] != *id), "{name}: {found}");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn pomdpx_files_load_and_agree_with_their_cassandra_twins() {
    let value_of = |file: &str| exact(&json(&format!("value {} --horizon 3", path(file)), "")["value"]);
    for (file, twin) in [
        ("Tiger", "tiger.95"),
        ("tiger-julia-writer", "tiger.95"),
        ("tiger-sarsopjl", "tiger.95"),
        ("Hallway", "hallway"),
        ("Hallway2", "hallway2"),
    ] {
        assert_eq!(value_of(&format!("pomdpx/{file}.pomdpx")), value_of(&format!("{twin}.pomdp")), "{file}");
    }
    for (file, states) in [("gouldian4Exp", 8), ("potoroos", 972), ("RockSample_7_8", 12_800)] {
        let loaded = pomcheck::Model::load(path(&format!("pomdpx/{file}.pomdpx")), &Default::default()).unwrap();
        assert_eq!(loaded.model.states(), Some(states));
    }
}
