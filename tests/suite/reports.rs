//! Text, tables, pages and sweeps.

use crate::command::{Scratch, exact, json, output, q, refused};

/// A model whose names are markup in one format or another.
fn awkward() -> String {
    let model = output("model lock horizon=3", "").replace("\"good\"", "\"<b>_%&$\"").replace("\"bad\"", "\"=1+1\"");
    model.replace("\"dummy\"", r#""a|b\\c \u001b[31m \"q\" 雪""#)
}

#[test]
fn the_readme_shows_the_real_report() {
    let report = output("analyze tiger", "").replace(" --budget=unlimited", "");
    let blocks =
        include_str!("../../README.md").split("```text\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let [lemma, counterexample, start] = blocks.collect::<Vec<_>>()[..] else { panic!("the README has three outputs") };
    assert_eq!(include_str!("../../book/src/tiger.txt"), report);
    assert_eq!(report, start);

    let file = include_str!("../../book/examples/potential.lemma");
    let found = crate::command::run("check -", file).out;
    assert!(file.contains(lemma) && found.contains(counterexample), "{found}");
}

#[test]
fn every_command_has_help_with_an_example() {
    let help = output("--help", "");
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    assert!(commands.contains(&"analyze") && commands.contains(&"completions"));
    for command in commands.into_iter().filter(|command| *command != "help").chain([""]) {
        assert!(
            output(&format!("{command} --help"), "")
                .split("Example")
                .nth(1)
                .is_some_and(|rest| rest.contains(&format!("pomcheck {command}"))),
            "{command}"
        );
    }
}

#[test]
fn long_fractions_come_only_on_request() {
    let whole = exact(&json("value tiger --horizon 20", "")["value"]).to_string();
    let brief = output("value tiger --horizon 20", "");
    assert!(
        !brief.contains(&whole)
            && brief.contains("11.8795687")
            && output("value tiger --horizon 20 --fractions", "").contains(&whole)
    );
}

#[test]
fn names_stay_text_in_every_format() {
    let (scratch, model) = (Scratch::new(), awkward());
    let table =
        |format: &str| output(&format!("analyze - --only alpha,gamma,decodable_length --format {format}"), &model);
    assert!(!table("text").contains('\u{1b}'));
    assert!(table("latex").contains(r"$<$b$>$\_\%\&\$") && table("latex").contains("[U+96EA]"));
    assert!(table("markdown").contains(r"\<b\>\_%\&\$") && table("markdown").contains(r"a\|b\\c"));
    let rows: Vec<_> = csv::Reader::from_reader(table("csv").as_bytes()).records().map(Result::unwrap).collect();
    assert!(
        rows.iter().flatten().any(|cell| cell.contains("=1+1"))
            && !rows.iter().flatten().any(|cell| cell.starts_with('='))
    );
    output(&format!("analyze - --html {}", scratch.path("page.html")), &model);
    let page = scratch.read("page.html");
    assert!(
        page.contains("&lt;b&gt;_%&amp;$")
            && !page.contains("<b>")
            && !page.contains("<script")
            && !page.contains("href")
            && !page.contains("src=")
    );
    assert!(
        ["Core matrices", "<svg", "crane.lemma-16", "crane.theorem-1.explicit"].iter().all(|part| page.contains(part))
    );
}

#[test]
fn a_sweep_tabulates_and_plots() {
    let scratch = Scratch::new();
    let table = output(
        &format!("sweep lock --over p=1/10..3/10:1/10 --show alpha,psr_rank --svg {}", scratch.path("p.svg")),
        "",
    );
    assert_eq!(
        table,
        "p,alpha_lower,alpha_upper,psr_rank_lower,psr_rank_upper,undecided\n0.1,0.1,0.1,2,2,\n0.2,0.2,0.2,2,2,\n0.3,0.3,0.3,2,2,\n"
    );
    assert_eq!(scratch.read("p.svg").matches(r#"class="mark""#).count(), 6 + 2);
    let windows = json("sweep tests/cases/lock.json --over L=1,2,4 --show belief_error", "");
    assert_eq!([0, 1, 2].map(|i| exact(&windows["points"][i]["belief_error"])), ["9/10", "81/100", "0"].map(q));
    let sizes = json("sweep dense --over S=2..3 --show transition_rank", "");
    assert_eq!([0, 1].map(|i| exact(&sizes["points"][i]["transition_rank"])), ["2", "3"].map(q));
    let huge = json(
        &format!(
            "sweep H=300 d=2 F=9 --over L=1..256:x4 --over A=2,10 --show porl2.theorem-5 --svg {}",
            scratch.path("b.svg")
        ),
        "",
    );
    assert_eq!(
        huge["points"][9]["porl2.theorem-5"],
        json("bounds H=300 d=2 F=9 L=256 A=10", "")["bounds"][0]["episodes"]
    );
    assert!(scratch.read("b.svg").contains(">500</tspan>"));
}

#[test]
fn a_sweep_rounds_a_lower_bound_down() {
    let table = |format| output(&format!("sweep A=7 p=1/70 --over H=8 --show crane.theorem-3 --format {format}"), "");
    assert!(table("csv").contains("\n8,12.37") && table("text").ends_with(" 12.3\n"), "{}", table("text"));
}

#[test]
fn a_sweep_makes_no_more_points_once_its_budget_has_ended() {
    assert_eq!(
        output("sweep A=2 d=2 L=2 F=100 --over H=3,4 --show baseline --budget 0", ""),
        "H,baseline_lower,baseline_upper,undecided\n3,,,baseline\n4,,,baseline\n"
    );
}

#[test]
fn a_bad_sweep_is_refused() {
    for (arguments, cause) in [
        ("lock --over q=1..2 --show alpha", "`q`"),
        ("lock --over p=1..3 --show alpha", "at p=2"),
        ("lock --over p=3..1 --show alpha", "does not rise"),
        ("lock --over seed=1..1e9 --show alpha", "limit"),
        ("lock --over p=1 --show alfa", "did you mean `alpha`"),
        ("tests/cases/lock.json --over p=1/10,1/2 --show alpha", "would not change"),
        ("lock --over gamma=1/10,1/2 --show gamma,porl2.theorem-10", "would not change"),
        ("--over H=1..3 --show alpha", "needs a model"),
    ] {
        refused(&format!("sweep {arguments}"), "", &[cause]);
    }
}

#[test]
fn the_revealing_constant_is_for_the_m_that_is_asked_for() {
    let analyze = |flags: &str| json(&format!("analyze tiger --only revealing {flags}"), "");
    let (least, longer) = (analyze(""), analyze("--m 3"));
    // One observation after an opened door says nothing.
    assert_eq!([exact(&analyze("--m 1")["revealing"]), exact(&longer["revealing"])], ["0", "7/10"].map(q));
    assert_eq!([&least["revealing_m"], &longer["revealing_m"], &longer["revealing_length"]], [2, 3, 2]);
    assert!(output("analyze tiger --only revealing --m 3", "").contains("for m = 3"));
    let swept = json("sweep tiger --over m=1..5 --show revealing,revealing(3),alpha(3),belief_error(5)", "");
    for (point, m) in swept["points"].as_array().unwrap().iter().zip(1..) {
        assert_eq!(point["revealing"], analyze(&format!("--m {m}"))["revealing"]);
        assert_eq!(
            [&point["revealing(3)"], &point["alpha(3)"]],
            [&longer["revealing"], &swept["points"][0]["alpha(3)"]]
        );
        assert_eq!(exact(&point["belief_error(5)"]), q("0"));
    }
    assert_eq!(json("sweep tiger --over horizon=5 --show revealing", "")["points"][0]["revealing"], least["revealing"]);
    refused("analyze tiger --only revealing(3)", "", &["--m"]);
    refused("sweep tiger --over m=1 --show revealing(0)", "", &["whole number from 1"]);
    refused("sweep tiger --over m=1 --show gamma(2)", "", &["no parameter"]);
}

#[test]
fn a_length_that_spans_the_horizon_is_marked_trivial() {
    let beliefs = ["window", "belief_error", "prediction_error", "window_value", "value_gap"];
    for (options, trivial) in [
        ("--window 3 --only belief_error,prediction_error,window_value,value_gap", &[][..]),
        ("--window 4 --only belief_error,prediction_error,window_value,value_gap", &["prediction_error"]),
        ("--window 5 --only belief_error,prediction_error,window_value,value_gap", &beliefs),
        ("--window 9 --only belief_error", &beliefs[..2]),
        ("--horizon 1 --only value --belief-tolerance 0", &["least_window"]),
        ("--m 3 --only alpha,revealing", &[]),
        ("--m 4 --only alpha", &["m"]),
        ("--m 9 --only revealing", &["m"]),
    ] {
        let command = format!("analyze tiger {options}");
        assert_eq!(json(&command, "")["trivial"], serde_json::json!(trivial), "{options}");
        assert_eq!(output(&command, "").contains("trivial"), !trivial.is_empty(), "{options}");
    }
}
