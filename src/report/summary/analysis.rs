//! `analyze` on one screen.

use super::assumptions::assumptions;
use super::{bounds, verdicts};
use crate::jobs::analyze::Survey;
use crate::report::analysis::{document, is_trivial, label, requested_rows};
use crate::report::{Document, Grid, Style};
use crate::solve::quantities::{Figure, Group, Quantity};
use itertools::Itertools;

/// The quantities that get a row among the constants. With `--window`, all those of the window do.
const CONSTANTS: [&str; 4] = ["value", "transition_rank", "psr_rank", "belief_error"];
/// Those that the assumptions show, or call undecided.
const IN_ASSUMPTIONS: [&str; 10] = [
    "m",
    "alpha",
    "alpha_per_step",
    "gamma",
    "gamma_per_step",
    "gamma_per_action",
    "revealing",
    "revealing_length",
    "decodable_length",
    "predictive_length",
];

/// The summary, or the full report if everything or some chosen part was asked for.
pub fn analysis(survey: &Survey, style: &Style) -> Document {
    if style.verbose || survey.is_selection {
        return document(survey, style);
    }
    let checks = survey.checks.as_deref().map(verdicts::on_model);
    let best = survey.bounds.as_ref().map(|found| bounds::best(found, style));
    let grids = [constants(survey, style), assumptions(survey, style)].into_iter().chain(checks).chain(best);
    Document { lead: survey.subject.lead(), grids: grids.collect() }
}

fn has_row(survey: &Survey, quantity: &Quantity) -> bool {
    let is_asked = quantity.group == Group::Beliefs && survey.analysis().settings.window.is_some();
    CONSTANTS.contains(&quantity.name) || is_asked && quantity.name != "window"
}

fn constants(survey: &Survey, style: &Style) -> Grid {
    let mut grid = Grid::plain("Constants", &["quantity", "value", "note"]);
    for (quantity, found) in survey.figures.iter().filter(|(quantity, _)| has_row(survey, quantity)) {
        let label = label(survey, quantity);
        match found.as_ref().map(|figure| (figure, quantity.summary(figure))) {
            Err(why) => grid.push([label, "undecided", &why.to_string()]),
            Ok((_, None)) => {}
            Ok((figure, Some(number))) => {
                let value = if quantity.name == "value" { style.number(&number) } else { style.brief(&number) };
                let mark = if is_trivial(survey, quantity, found) { " (trivial)" } else { "" };
                grid.push([label.to_owned(), value + mark, note(survey, quantity, figure, style)]);
            }
        }
    }
    requested_rows(survey, &mut grid, style);
    let others = survey.figures.iter().filter(|(own, _)| !has_row(survey, own) && !IN_ASSUMPTIONS.contains(&own.name));
    let undecided = others.filter(|(_, found)| found.is_err()).map(|(quantity, _)| quantity.label).join(", ");
    grid.notes.extend((!undecided.is_empty()).then(|| format!("Undecided: {undecided}.")));
    grid
}

fn note(survey: &Survey, quantity: &Quantity, figure: &Figure, style: &Style) -> String {
    let analysis = survey.analysis();
    let window = format!("window {}, {} prior", analysis.window(), analysis.settings.prior.name());
    match (quantity.group, figure) {
        (Group::Value, Figure::Number(value)) if value.exact().is_none() => "a proved interval".to_owned(),
        (Group::Ranks, Figure::List(steps)) => {
            let by_step = match steps.iter().all_equal() {
                true => "at every step".to_owned(),
                false => format!("the largest of {}", style.figure(figure)),
            };
            let numerical = survey.numerical_ranks.iter().find(|(name, _)| *name == quantity.name);
            let noise = numerical.and_then(|(_, ranks)| quantity.summary(ranks));
            let noise =
                noise.map(|rank| format!("in floats at most {}: some may be rounding noise", style.brief(&rank)));
            [by_step].into_iter().chain(noise).join("; ")
        }
        (Group::Beliefs, _) if quantity.summary(figure).is_some_and(|number| number.exact().is_none()) => {
            format!("a proved interval; {window}")
        }
        (Group::Beliefs, Figure::List(_)) => format!("at the worst step and policy; {window}"),
        (Group::Beliefs, _) => window,
        _ => String::new(),
    }
}
