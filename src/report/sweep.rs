//! A sweep as a table, as JSON and as a plot.

use super::plot::{Plot, Series};
use super::{Document, Grid, Style, csv_ends, fill, number_json};
use crate::bounds;
use crate::exact::{Q, decimal};
use crate::jobs::sweep::{Column, Measure, NO_MODEL, Point, Table};
use crate::solve::quantities::{self, Length};
use itertools::Itertools;
use serde_json::{Map, Value, json};

fn parameter(x: &Q) -> String {
    decimal::exact(x).filter(|text| text.len() <= 16).unwrap_or_else(|| decimal::nearest(x, 15))
}

/// A column's name for people.
fn label(column: &Column) -> String {
    match column.measure {
        Measure::OwnBound => format!("{} (yours, unverified)", column.name),
        Measure::Bound if bounds::is_rate(&column.name) => format!("{} (rate only)", column.name),
        _ => column.name.clone(),
    }
}

/// A column's name for a paper or a plot, where a quantity goes by its words and not by the name that is typed.
fn typeset_label(column: &Column) -> String {
    let (name, length) = column.name.split_at(column.name.find('(').unwrap_or(column.name.len()));
    let length = length.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')?.parse::<usize>().ok());
    let quantity = quantities::find(name).filter(|_| column.measure == Measure::Number);
    match (quantity, length) {
        (Some(quantity), None) if name == column.name => quantity.label.to_owned(),
        (Some(quantity), Some(length)) => {
            let letter = if matches!(quantity.length(), Some(Length::Window)) { "L" } else { "m" };
            format!("{} ({letter} = {length})", quantity.label)
        }
        _ => label(column),
    }
}

/// The bounds that ask for the fewest episodes, if the table is ranked.
fn fewest(sweep: &Table, point: &Point) -> Option<String> {
    let first = |ranks: Vec<(&str, usize)>| ranks.iter().filter(|(_, rank)| *rank == 1).map(|(name, _)| name).join(" ");
    sweep.is_ranked().then(|| sweep.ranks(point).map_or_else(|| "undecided".to_owned(), first))
}

pub fn json(sweep: &Table) -> Value {
    let point = |point: &Point| {
        let at: Map<_, _> =
            sweep.axes.iter().zip(&point.at).map(|(axis, x)| (axis.key.clone(), x.to_string().into())).collect();
        let fields = sweep.columns.iter().zip(&point.values).map(|(field, value)| {
            (field.name.clone(), value.clone().map(|value| value.as_ref().map_or(Value::Null, number_json)))
        });
        let mut entry = json!({"at": at});
        fill(&mut entry, fields.collect(), Vec::new());
        if sweep.is_ranked() {
            let ranks =
                sweep.ranks(point).map(|all| all.into_iter().map(|(name, rank)| (name.to_owned(), rank.into())));
            entry["ranks"] = ranks.map(Iterator::collect::<Map<_, _>>).into();
        }
        entry
    };
    let mut report = json!({"format": "sweep/1", "points": sweep.points.iter().map(point).collect_vec()});
    if sweep.is_ranked() {
        let own = sweep.columns.iter().filter(|column| column.measure == Measure::OwnBound);
        report["unverified"] = own.map(|column| column.name.clone()).collect();
    }
    report
}

/// Both ends of each field. They are empty where it does not exist, does not apply or is undecided.
pub fn csv(sweep: &Table) -> Grid {
    let ends = sweep.columns.iter().flat_map(|field| ["lower", "upper"].map(|end| format!("{}_{end}", field.name)));
    let last = sweep.is_ranked().then_some("fewest").into_iter().chain(["undecided"]).map(str::to_owned);
    let header = sweep.axes.iter().map(|axis| axis.key.clone()).chain(ends).chain(last).collect();
    let mut grid = Grid { header, ..Grid::default() };
    for point in &sweep.points {
        let ends = point.values.iter().flat_map(|value| csv_ends(value.as_ref().ok().and_then(Option::as_ref)));
        let undecided = sweep
            .columns
            .iter()
            .zip(&point.values)
            .filter(|(_, value)| value.is_err())
            .map(|(field, _)| field.name.clone())
            .join(" ");
        grid.push(point.at.iter().map(parameter).chain(ends).chain(fewest(sweep, point)).chain([undecided]));
    }
    grid
}

pub fn document(sweep: &Table, style: &Style) -> Document {
    let names = sweep.columns.iter().map(label).chain(sweep.is_ranked().then(|| "fewest".to_owned())).collect_vec();
    let header = sweep.axes.iter().map(|axis| &axis.key).chain(&names).map(String::as_str).collect_vec();
    let typeset = sweep.axes.iter().map(|axis| axis.key.clone()).chain(sweep.columns.iter().map(typeset_label));
    let typeset = typeset.chain(names[sweep.columns.len()..].iter().cloned()).collect();
    // The title is the model's name, if there is one, and then the keys that stay fixed.
    let (fixed, name): (Vec<_>, Vec<_>) = sweep.title.split_whitespace().partition(|word| word.contains('='));
    let subject = Some(name.join(" "))
        .filter(|name| name != NO_MODEL)
        .into_iter()
        .chain(fixed.iter().map(|pair| pair.replace('=', " = ")));
    let (subject, keys) =
        (subject.filter(|own| !own.is_empty()).join(", "), sweep.axes.iter().map(|axis| &axis.key).join(" and "));
    let title =
        if subject.is_empty() { format!("Results by {keys}") } else { format!("Results by {keys}, for {subject}") };
    let mut grid = Grid { typeset: Some((title, typeset)), keys: sweep.axes.len(), ..Grid::new(&sweep.title, &header) };
    grid.names.extend(name);
    for point in &sweep.points {
        let cells = sweep.columns.iter().zip(&point.values).map(|(field, value)| match (field.measure, value) {
            (_, Err(_)) => "undecided".to_owned(),
            (_, Ok(None)) => "none".to_owned(),
            (Measure::Bound, Ok(Some(number))) if bounds::is_lower(&field.name) => style.large_below(number),
            (Measure::Bound | Measure::OwnBound, Ok(Some(number))) => style.large(number),
            (Measure::Number, Ok(Some(number))) => style.number(number),
        });
        grid.push(point.at.iter().map(decimal::brief).chain(cells).chain(fewest(sweep, point)));
    }
    if sweep.columns.iter().any(|column| column.measure == Measure::Bound && !bounds::is_lower(&column.name)) {
        let usual = bounds::Query::default();
        let [epsilon, delta] = [usual.epsilon(), usual.delta()].map(|number| decimal::brief(&number));
        let accuracy = format!("Bounds count episodes. Unless they are given, ε = {epsilon} and δ = {delta}.");
        grid.notes.push(format!(
            "{accuracy} {} Explicit: our own constants, for repaired theorems, unrefereed.",
            super::bounds::RATE_ONLY
        ));
    }
    let remark = "A bound of yours that is given a model is for the model as given, with ε in its units. All others are for the model as a learner sees it, with rewards and ε scaled to fit [0, 1].";
    grid.notes.extend(sweep.is_ranked().then(|| remark.to_owned()));
    Document { lead: Vec::new(), grids: vec![grid] }
}

/// The first axis runs across, and each setting of the others has its own lines.
pub fn svg(sweep: &Table, logarithmic: [Option<bool>; 2]) -> String {
    let mut series = Vec::new();
    for line in sweep.points.chunks(sweep.axes[0].values.len()) {
        let setting = sweep
            .axes
            .iter()
            .zip(&line[0].at)
            .skip(1)
            .map(|(axis, x)| format!(", {} = {}", axis.key, decimal::brief(x)))
            .join("");
        for (i, field) in sweep.columns.iter().enumerate() {
            let points = line
                .iter()
                .map(|point| (point.at[0].clone(), point.values[i].clone().ok().flatten()))
                .sorted_by(|x, y| x.0.cmp(&y.0));
            series.push(Series { name: format!("{}{setting}", typeset_label(field)), points: points.collect() });
        }
    }
    let label = match &sweep.columns[..] {
        [only] if only.measure == Measure::Number => typeset_label(only),
        [only] => format!("episodes ({})", label(only)),
        all if all.iter().all(|column| column.measure != Measure::Number) => "episodes".to_owned(),
        _ => String::new(),
    };
    Plot { labels: [sweep.axes[0].key.clone(), label], logarithmic, series, bands: Vec::new() }.svg()
}
