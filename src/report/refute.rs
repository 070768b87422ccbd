//! The outcome of a search for a counterexample.

use super::{Grid, Page, Style, account, lemmas, number_json};
use crate::base::Verdict;
use crate::base::error::printable;
use crate::jobs::refute::{Question, Refutation};
use crate::lemma::conjecture::{Example, Outcome};
use crate::lemma::search::Sides;
use itertools::Itertools;
use serde_json::{Map, Value, json};

/// A longer instance is left out of JSON, and a much shorter one out of text.
const LONGEST_INSTANCE: usize = 100_000;
const MOST_LINES: usize = 60;
const MOST_QUANTITIES: usize = 12;

pub(super) fn source(question: &Question, example: &Example) -> Option<String> {
    example.given.and_then(|place| question.models.get(place).cloned()).or_else(|| example.member.clone())
}

fn example_json(question: &Question, example: &Example) -> Value {
    let sides = example.sides.as_ref();
    let quantities =
        example.quantities().iter().map(|(name, value)| (name.clone(), json!(value.as_ref().map(number_json))));
    json!({
        "source": source(question, example),
        "comparison": sides.map(comparison),
        "at": sides.map(|sides| &sides.at).filter(|at| !at.is_empty()),
        "left": sides.map(|sides| number_json(&sides.left.1)),
        "relation": sides.map(|sides| &sides.relation),
        "right": sides.map(|sides| number_json(&sides.right.1)),
        "quantities": quantities.collect::<Map<_, _>>(),
        "instance": Some(example.instance().write()).filter(|instance| instance.to_string().len() <= LONGEST_INSTANCE),
        "shrunk_from": example.original.as_ref().map(|original| example_json(question, original)),
    })
}

pub(super) fn undecided_because(outcome: &Outcome) -> Option<&str> {
    let cut =
        outcome.is_cut_short.then_some("the budget or an interruption ended it before enough instances were tried");
    cut.or(outcome.undecided_because.as_deref())
}

fn is_only_trivial(outcome: &Outcome) -> bool {
    outcome.verdict == Verdict::Holds && account::is_only_trivial(&outcome.tally)
}

pub fn json(Refutation { question, outcome }: &Refutation) -> Value {
    let mut report = json!({
        "format": "refute/1",
        "conjecture": question.conjecture,
        "assumptions": question.assumptions,
        "verdict": outcome.verdict.name(),
        "tested": outcome.tested,
        "instances": outcome.instances(),
        "hypothesis_not_met": outcome.not_met,
        "skipped": outcome.skipped,
        "skipped_because": outcome.skipped_because,
        "not_decided": outcome.undecided,
        "tied": outcome.tied,
        "undecided": Vec::from_iter((outcome.verdict == Verdict::Undecided).then_some("verdict")),
        "undecided_because": undecided_because(outcome),
        "witness": outcome.witness.as_ref().map(|example| example_json(question, example)),
        "tightest": outcome.tightest.as_ref().map(|example| example_json(question, example)),
        "detail": is_only_trivial(outcome).then_some(account::ONLY_TRIVIALLY),
    });
    report.as_object_mut().expect("it is an object").extend(account::json(&outcome.tally, outcome.is_ended_by_budget));
    report
}

fn comparison(sides: &Sides) -> String {
    format!("{} {} {}", sides.left.0, sides.relation, sides.right.0)
}

fn one_line(text: &str) -> String {
    printable(&text.split_whitespace().join(" "))
}

fn figures(page: &mut Page, heading: &str, example: &Example, style: &Style) {
    let sizes = ["S", "A", "O", "H"].into_iter().zip(example.instance().sizes());
    page.heading(format!(
        "{heading}: {}",
        sizes.filter_map(|(name, size)| Some(format!("{name} = {}", size?))).join(", ")
    ));
    let mut rows = Vec::new();
    if let Some(sides) = &example.sides {
        let at = if sides.at.is_empty() { String::new() } else { format!(" at {}", sides.at) };
        page.paragraph(lemmas::decided_in(&one_line(&comparison(sides)), &at, sides.role));
        rows.extend(
            [("left", &sides.left.1), ("right", &sides.right.1)]
                .map(|(side, x)| vec![side.to_owned(), style.number(x)]),
        );
    }
    let shown = if style.verbose { usize::MAX } else { MOST_QUANTITIES };
    for (name, value) in example.quantities().iter().take(shown) {
        rows.push(vec![name.clone(), value.as_ref().map_or_else(|| "does not exist".to_owned(), |x| style.number(x))]);
    }
    rows.extend(
        (example.quantities().len() > shown).then(|| vec!["…".to_owned(), "--verbose shows the rest".to_owned()]),
    );
    page.columns(&rows);
}

fn example(page: &mut Page, heading: &str, question: &Question, found: &Example, style: &Style) {
    let named = source(question, found).map_or_else(|| heading.to_owned(), |source| format!("{heading}, {source}"));
    match &found.original {
        Some(original) => {
            figures(page, &named, original, style);
            figures(page, "Shrunk", found, style);
        }
        None => figures(page, &named, found, style),
    }
    let instance = found.instance();
    if found.given.is_some() && found.original.is_none() && instance.other().is_none() && instance.policy().is_none() {
        return;
    }
    let text = instance.to_json();
    page.line("");
    if style.verbose || text.lines().count() <= MOST_LINES && text.len() <= LONGEST_INSTANCE / 20 {
        page.line(textwrap::indent(&text, "  "));
    } else {
        page.paragraph("The instance is long: --verbose shows it, and --witness saves a counterexample.");
    }
}

fn verdict(outcome: &Outcome) -> String {
    match (outcome.verdict, outcome.not_met, outcome.skipped) {
        (Verdict::HypothesisNotMet, 0, 0) => "nothing tested".to_owned(),
        (Verdict::HypothesisNotMet, 0, _) => "nothing tested: every instance was skipped".to_owned(),
        _ if is_only_trivial(outcome) => format!("holds only trivially: {}", account::ONLY_TRIVIALLY),
        (verdict, ..) => verdict.name().replace('-', " "),
    }
}

/// The verdict and both sides of the counterexample, in one row.
pub fn grid(Refutation { question, outcome }: &Refutation, style: &Style) -> Grid {
    let mut grid = Grid::new("Conjecture", &["conjecture", "assuming", "verdict", "tested", "left", "right"]);
    let sides =
        outcome.witness.iter().flat_map(|witness| &witness.sides).flat_map(|sides| [&sides.left.1, &sides.right.1]);
    let assumptions = question.assumptions.iter().map(|own| one_line(own)).join("; ");
    let cells = [one_line(&question.conjecture), assumptions, verdict(outcome), outcome.tested.to_string()];
    grid.push(cells.into_iter().chain(sides.map(|side| style.number(side))));
    grid
}

pub fn text(Refutation { question, outcome }: &Refutation, style: &Style) -> String {
    let mut page = Page::default();
    let row = |label: &str, text: String| vec![label.to_owned(), text];
    let mut rows = vec![row("conjecture", one_line(&question.conjecture))];
    rows.extend(question.assumptions.iter().map(|assumption| row("assuming", one_line(assumption))));
    rows.push(row("verdict", verdict(outcome)));
    let trivial = Some(outcome.tested - outcome.tally.nontrivial)
        .filter(|n| *n > 0 && outcome.witness.is_none() && outcome.tally.nontrivial > 0);
    let trivial = trivial.map_or_else(String::new, |_| format!(", and {} not trivial", outcome.tally.nontrivial));
    rows.push(row("tested", format!("{} of {}{trivial}", outcome.tested, outcome.instances())));
    if question.models.is_empty() && outcome.witness.is_none() {
        let any = "POMDPs in the papers' form: rewards in [0, 1], and emissions by the state alone".to_owned();
        rows.push(row("among", question.family.as_ref().map_or(any, |name| format!("the family {}", one_line(name)))));
    }
    let first = |reason: &Option<String>| {
        reason.as_ref().map_or_else(String::new, |why| format!("; the first: {}", one_line(why)))
    };
    for (label, count, why) in [
        ("hypothesis not met", outcome.not_met, String::new()),
        ("skipped", outcome.skipped, first(&outcome.skipped_because)),
        (
            if outcome.tied == outcome.undecided { "tied" } else { "undecided" },
            outcome.undecided,
            first(&outcome.undecided_because),
        ),
    ] {
        rows.extend((count > 0).then(|| row(label, format!("{count}{why}"))));
    }
    rows.extend(
        outcome.is_cut_short.then(|| {
            row("cut short", "by Ctrl-C or the budget; for the budget, raise it or lower --random".to_owned())
        }),
    );
    if outcome.witness.is_none() && outcome.instances() > question.models.len() {
        rows.extend(account::rows(&outcome.tally, outcome.is_ended_by_budget && !outcome.is_cut_short));
    }
    page.columns(&rows);
    if let Some(witness) = &outcome.witness {
        example(&mut page, "Counterexample", question, witness, style);
    } else if let Some(tightest) = &outcome.tightest {
        example(&mut page, "Tightest instance", question, tightest, style);
        page.heading("It held on the tested instances. That is no proof.");
    }
    page.finish()
}
