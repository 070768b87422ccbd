//! The report of `analyze`.

use super::json::figure_json;
use super::value::WINDOW_POLICIES;
use super::{Document, Grid, Style, bounds, checks, csv_ends, fill, number_json, witnesses};
use crate::base::budget::{Decided, Undecided};
use crate::exact::{Interval, count, decimal};
use crate::jobs::analyze::Survey;
use crate::solve::belief::design::Design;
use crate::solve::numerical_rank::NOISE;
use crate::solve::quantities::{Figure, FromFigure, Group, Quantity};
use crate::solve::structure::predictive;
use itertools::Itertools;
use serde_json::{Value, json};

pub fn json(survey: &Survey) -> Value {
    let mut report = survey.subject.json("analyze/1");
    let cloned = |why: &Undecided| why.clone();
    let mut fields = survey
        .figures
        .iter()
        .map(|(quantity, figure)| (quantity.name.to_owned(), figure.as_ref().map(figure_json).map_err(cloned)))
        .collect_vec();
    let mut add =
        |name: &str, field: Option<Decided<Value>>| fields.extend(field.map(|field| (name.to_owned(), field)));
    add("prior", survey.figure("window").map(|_| Ok(survey.analysis().settings.prior.name().into())));
    add("least_window", survey.least_window.clone().map(|found| found.map(Value::from)));
    let design = |design: &Design| {
        let states = survey.analysis().model().states().unwrap_or(1);
        let weights = design
            .weights
            .iter()
            .map(|(row, weight)| json!({"action": row / states, "state": row % states, "weight": weight.to_string()}));
        json!({"rank": design.rank, "leverage": number_json(&design.leverage.clone().into()), "weights": weights.collect_vec()})
    };
    add(
        "design",
        survey.designs.clone().map(|found| {
            found.map(|steps| steps.map_or(Value::Null, |steps| steps.iter().map(|step| design(step)).collect()))
        }),
    );
    let revealing = survey.figure("revealing").and(survey.analysis().chosen_m());
    add("revealing_m", survey.figure("revealing").map(|_| Ok(revealing_m(survey).into())));
    let figures = survey.figures.iter().filter(|(quantity, figure)| is_trivial(survey, quantity, figure));
    let others = [
        revealing.filter(|m| tests_span_horizon(survey, *m)).map(|_| "m"),
        has_trivial_least_window(survey).then_some("least_window"),
    ];
    let trivial = figures.map(|(quantity, _)| quantity.name).chain(others.into_iter().flatten());
    add("trivial", Some(Ok(trivial.unique().collect())));
    let numerical = survey.numerical_ranks.iter().map(|(name, ranks)| (*name, figure_json(ranks)));
    add("numerical_rank", (!survey.numerical_ranks.is_empty()).then(|| Ok(numerical.collect())));
    add("witnesses", Some(Ok(witnesses::json(survey))));
    add("checks", survey.checks.as_ref().map(|reports| Ok(reports.iter().map(checks::json).collect())));
    let mut undecided = survey.checks.as_deref().map_or_else(Vec::new, checks::undecided);
    if let Some(found) = &survey.bounds {
        fields.extend(bounds::fields(found));
        fields.push(("best_theorem".to_owned(), Ok(found.best_theorem().map(bounds::row_json).into())));
        undecided.extend(bounds::undecided(found));
    }
    fill(&mut report, fields, undecided);
    report
}

const SPANS: &str = "trivial: it spans the horizon";

/// The m that the revealing constant is for.
fn revealing_m(survey: &Survey) -> Option<usize> {
    Some(survey.analysis().revealing().ok()??.length)
}

/// After the first step, which has one history, they reach the end.
pub(super) fn tests_span_horizon(survey: &Survey, m: usize) -> bool {
    m >= survey.analysis().model().horizon() - 1
}

fn has_trivial_least_window(survey: &Survey) -> bool {
    matches!(survey.least_window, Some(Ok(Some(window))) if window >= survey.analysis().model().horizon())
}

/// A length that every model has, since it spans the horizon, or a figure that such a window settles.
pub(super) fn is_trivial(survey: &Survey, quantity: &Quantity, figure: &Decided<Figure>) -> bool {
    let horizon = survey.analysis().model().horizon();
    // A window that holds the first action as well lacks only the silent observation.
    let free = usize::from(survey.analysis().model().pomdp().is_some_and(|pomdp| pomdp.emission_depends_on_action(1)));
    match (quantity.name, figure) {
        ("m", Ok(Figure::Count(length))) => tests_span_horizon(survey, *length),
        ("predictive_length", Ok(Figure::Count(length))) => {
            survey.analysis().model().pomdp().is_some_and(|pomdp| predictive::is_trivial(pomdp, *length))
        }
        ("decodable_length", Ok(Figure::Count(length))) => length + free >= horizon,
        (_, Ok(Figure::None) | Err(_)) => false,
        ("window" | "belief_error" | "window_value" | "value_gap" | "memory_value", _) => {
            survey.analysis().window() >= horizon
        }
        // Nothing is predicted at the last step.
        ("prediction_error", _) => survey.analysis().window() >= horizon - 1,
        _ => false,
    }
}

/// Quantities that are shown in the note of another, when that one is there.
const FOLDED: [(&str, &str); 8] = [
    ("classical_rank", "psr_rank"),
    ("m", "alpha"),
    ("alpha_per_step", "alpha"),
    ("gamma_per_step", "gamma"),
    ("gamma_per_action", "gamma"),
    ("revealing_length", "revealing"),
    ("window", "belief_error"),
    ("window", "memory_value"),
];

fn note(survey: &Survey, name: &str, figure: &Figure, style: &Style) -> Vec<Option<String>> {
    let (analysis, horizon) = (survey.analysis(), survey.analysis().model().horizon());
    let other = |name: &str| survey.figure(name)?.as_ref().ok().filter(|figure| **figure != Figure::None);
    let with = |name: &str, words: &str| other(name).map(|figure| format!("{words} {}", style.figure(figure)));
    let joined = |parts: [Option<String>; 2]| Some(parts.into_iter().flatten().join("; "));
    let text = |words: &str| Some(words.to_owned());
    let length = |m: usize, spans: bool| if spans { format!("m = {m} ({SPANS})") } else { format!("m = {m}") };
    match name {
        _ if *figure == Figure::None && analysis.model().pomdp().is_none() && name != "alpha" => {
            vec![text("a PSR has no latent states")]
        }
        "value" if matches!(figure, Figure::Number(value) if value.exact().is_none()) => {
            vec![text("a proved interval")]
        }
        "transition_rank" | "prediction_error" if horizon > 1 => vec![Some(format!("h = 1..{}", horizon - 1))],
        "belief_error" => vec![Some(format!("h = 1..{horizon}"))],
        "psr_rank" => vec![
            joined([Some(format!("h = 0..{}", horizon - 1)), with("classical_rank", "classical rank")]),
            witnesses::core_tests(analysis, style),
        ],
        "alpha" => {
            let tests = analysis
                .m()
                .ok()
                .flatten()
                .map_or_else(|| "the given tests".to_owned(), |m| length(m, tests_span_horizon(survey, m)));
            let tests = if *figure == Figure::None { format!("{tests}: not core tests") } else { tests };
            vec![joined([Some(tests), with("alpha_per_step", "by step:")]), witnesses::alpha(analysis, style)]
        }
        "gamma" => {
            let actions = &analysis.model().shape().actions;
            let by_action = other("gamma_per_action")
                .and_then(Vec::<Interval>::from_figure)
                .filter(|all| all.len() <= 6 || style.verbose);
            let by_action = by_action.map(|all| {
                format!(
                    "by action: {}",
                    all.iter()
                        .enumerate()
                        .map(|(a, gamma)| format!("{} {}", actions.label(a), style.brief(gamma)))
                        .join(", ")
                )
            });
            let by_step = analysis
                .gamma_per_step()
                .filter(|steps| !steps.iter().flatten().all_equal())
                .and(with("gamma_per_step", "by step:"));
            vec![joined([by_step, by_action]), witnesses::gamma(analysis, style)]
        }
        "revealing" => {
            if analysis.model().observes_nothing() {
                return vec![text("no step is observed")];
            }
            let Some(m) = revealing_m(survey) else { return vec![text("no m-step emission matrices have full rank")] };
            let spans = analysis.chosen_m().is_some_and(|chosen| tests_span_horizon(survey, chosen));
            let least = other("revealing_length").filter(|least| **least != Figure::Count(m));
            let least = least.and(with("revealing_length", "the least m with full rank is"));
            vec![joined([Some(format!("least singular value, for {}", length(m, spans))), least])]
        }
        "decodable_length" => vec![witnesses::decodable(analysis, style)],
        "predictive_length" => vec![witnesses::predictive(analysis, style)],
        "memory_value" => vec![Some(format!("L = {}, {WINDOW_POLICIES}", analysis.window()))],
        "value_gap" => vec![text("between the POMDP and its window MDP")],
        _ => Vec::new(),
    }
}

/// The note on a rank that is above its numerical one.
fn noise(survey: &Survey, name: &str, style: &Style) -> Option<String> {
    let (_, ranks) = survey.numerical_ranks.iter().find(|(rank, _)| *rank == name)?;
    Some(format!(
        "the numerical rank is {} (in floats, at a relative tolerance of {NOISE:e}): the rest may be noise from rounding",
        style.figure(ranks)
    ))
}

pub(super) fn label(survey: &Survey, quantity: &Quantity) -> &'static str {
    match quantity.name {
        "value" if survey.subject.minimises() => "least cost",
        "memory_value" if survey.subject.minimises() => "least finite-memory cost",
        "mdp_value" if survey.subject.minimises() => "fully observed cost",
        _ => quantity.label,
    }
}

fn section(survey: &Survey, title: String, groups: &[Group], style: &Style) -> Grid {
    let mut grid = Grid::plain(title, &["quantity", "value", "note"]);
    grid.names.extend(survey.subject.names());
    for (quantity, figure) in survey.figures.iter().filter(|(quantity, _)| groups.contains(&quantity.group)) {
        let is_folded = FOLDED.iter().any(|(name, into)| {
            *name == quantity.name && survey.figure(into).is_some_and(|host| host.is_ok() == figure.is_ok())
        });
        let label = label(survey, quantity);
        match figure {
            _ if is_folded => {}
            Err(why) => grid.push([label, "undecided", &why.to_string()]),
            Ok(found) => {
                let mark = if is_trivial(survey, quantity, figure) { " (trivial)" } else { "" };
                let notes = note(survey, quantity.name, found, style)
                    .into_iter()
                    .chain([noise(survey, quantity.name, style)])
                    .flatten()
                    .filter(|line| !line.is_empty())
                    .join("\n");
                grid.push([label.to_owned(), style.figure(found) + mark, notes]);
            }
        }
    }
    grid
}

/// Adds the rows that `--belief-tolerance` and `--design` ask for.
pub(super) fn requested_rows(survey: &Survey, grid: &mut Grid, style: &Style) {
    let mut extra = |label: &str, found: Decided<Figure>, note: &str| match found {
        Ok(figure) => grid.push([label, &style.figure(&figure), note]),
        Err(why) => grid.push([label, "undecided", &why.to_string()]),
    };
    if let Some(found) = survey.least_window.clone() {
        let mark = if has_trivial_least_window(survey) { format!(" ({SPANS})") } else { String::new() };
        let note = format!("whose belief error is within the tolerance at every step{mark}");
        extra("least window", found.map(Figure::from), &note);
    }
    if let Some(found) = survey.designs.clone() {
        let excess = found.iter().flatten().flatten().map(|design| &design.leverage / count(design.rank)).max();
        let note = excess.map_or_else(String::new, |most| {
            format!("rows by step; leverage at most {} times the rank", decimal::above(&most, 7))
        });
        extra(
            "G-optimal design",
            found.map(|steps| steps.map(|steps| steps.iter().map(|design| design.weights.len()).collect_vec()).into()),
            &note,
        );
    }
}

pub fn document(survey: &Survey, style: &Style) -> Document {
    let analysis = survey.analysis();
    let (window, prior) = (analysis.window(), analysis.settings.prior.name());
    let title = if window >= analysis.model().horizon() {
        format!("Approximate beliefs (window {window}, {SPANS}, so the filter is exact for every model)")
    } else {
        format!("Approximate beliefs (window {window}, {prior} prior), for the worst policy")
    };
    let mut beliefs = section(survey, title, &[Group::Beliefs], style);
    if analysis.model().pomdp().is_none()
        && !survey.figures.iter().all(|(quantity, _)| quantity.group == Group::Beliefs)
    {
        beliefs.rows.clear();
    }
    requested_rows(survey, &mut beliefs, style);
    let structure = [Group::Value, Group::Ranks, Group::Regularity, Group::Observability, Group::Windows];
    let mut grids = vec![section(survey, "Value and structure".to_owned(), &structure, style), beliefs];
    grids.extend(survey.checks.as_deref().map(|reports| checks::summary(reports, style)));
    let value = survey
        .figure("value")
        .and_then(|figure| if let Ok(Figure::Number(value)) = figure { Some(value) } else { None });
    if let Some(found) = &survey.bounds {
        grids.extend(bounds::grids(found, value, style));
    }
    grids.retain(|grid| !grid.rows.is_empty());
    Document { lead: survey.subject.lead(), grids }
}

/// One row for each number, verdict and bound.
pub fn csv(survey: &Survey) -> Grid {
    let mut grid = Grid::new("", &["name", "index", "lower", "upper", "exact", "note"]);
    let mut push = |name: &str, index: Option<usize>, number: Option<Interval>, note: String| {
        let ([lower, upper], exact) =
            (csv_ends(number.as_ref()), number.as_ref().and_then(Interval::exact).map(ToString::to_string));
        grid.push([
            name.to_owned(),
            index.map(|i| i.to_string()).unwrap_or_default(),
            lower,
            upper,
            exact.unwrap_or_default(),
            note,
        ]);
    };
    for (quantity, figure) in &survey.figures {
        let note = |item: &Figure| {
            if *item == Figure::None {
                "none".to_owned()
            } else {
                note(survey, quantity.name, item, &Style::default())
                    .into_iter()
                    .chain([noise(survey, quantity.name, &Style::default())])
                    .chain([is_trivial(survey, quantity, figure).then(|| "trivial".to_owned())])
                    .flatten()
                    .filter(|line| !line.is_empty())
                    .join("; ")
            }
        };
        // Steps count as in the papers, and actions from 0.
        let first = quantity.steps.map_or(0, |steps| steps.first);
        match figure {
            Err(why) => push(quantity.name, None, None, format!("undecided: {why}")),
            Ok(Figure::List(items)) => items
                .iter()
                .zip(first..)
                .for_each(|(item, i)| push(quantity.name, Some(i), quantity.summary(item), note(item))),
            Ok(item) => push(quantity.name, None, quantity.summary(item), note(item)),
        }
    }
    for report in survey.checks.iter().flatten() {
        push(&report.claim.id, None, None, checks::verdict(report));
    }
    for row in survey.bounds.iter().flat_map(|found| &found.rows) {
        push(row.id, None, row.episodes.clone().ok().flatten(), bounds::worth(row));
    }
    grid
}
