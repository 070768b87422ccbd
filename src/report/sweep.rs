//! A sweep as a table, as JSON and as a plot.

use super::plot::{Plot, Series};
use super::{Document, Grid, Style, csv_ends, fill, number_json};
use crate::bounds;
use crate::exact::{Q, decimal};
use crate::sweep::{Field, Point, Table};
use itertools::Itertools;
use serde_json::{Map, Value, json};

fn parameter(x: &Q) -> String {
    decimal::exact(x).filter(|text| text.len() <= 16).unwrap_or_else(|| decimal::nearest(x, 15))
}

pub fn json(sweep: &Table) -> Value {
    let point = |point: &Point| {
        let at: Map<_, _> =
            sweep.axes.iter().zip(&point.at).map(|(axis, x)| (axis.key.clone(), x.to_string().into())).collect();
        let fields = sweep.fields.iter().zip(&point.values).map(|(field, value)| {
            (field.name(), value.clone().map(|value| value.as_ref().map_or(Value::Null, number_json)))
        });
        let mut entry = json!({"at": at});
        fill(&mut entry, fields.collect(), Vec::new());
        entry
    };
    json!({"format": "sweep/1", "points": sweep.points.iter().map(point).collect_vec()})
}

/// Both ends of each field. They are empty where it does not exist, does not apply or is undecided.
pub fn csv(sweep: &Table) -> Grid {
    let ends = sweep.fields.iter().flat_map(|field| ["lower", "upper"].map(|end| format!("{}_{end}", field.name())));
    let mut grid = Grid {
        header: sweep.axes.iter().map(|axis| axis.key.clone()).chain(ends).chain(["undecided".to_owned()]).collect(),
        ..Grid::default()
    };
    for point in &sweep.points {
        let ends = point.values.iter().flat_map(|value| csv_ends(value.as_ref().ok().and_then(Option::as_ref)));
        let undecided = sweep
            .fields
            .iter()
            .zip(&point.values)
            .filter(|(_, value)| value.is_err())
            .map(|(field, _)| field.name())
            .join(" ");
        grid.push(point.at.iter().map(parameter).chain(ends).chain([undecided]));
    }
    grid
}

pub fn document(sweep: &Table, style: &Style) -> Document {
    let names = sweep.fields.iter().map(|field| field.name()).collect_vec();
    let header = sweep.axes.iter().map(|axis| &axis.key).chain(&names).map(String::as_str).collect_vec();
    let mut grid = Grid::new(&sweep.title, &header);
    for point in &sweep.points {
        let cells = sweep.fields.iter().zip(&point.values).map(|(field, value)| match (field, value) {
            (_, Err(_)) => "undecided".to_owned(),
            (_, Ok(None)) => "none".to_owned(),
            (Field::Bound(id), Ok(Some(number))) if bounds::is_lower(id) => style.large_below(number),
            (Field::Bound(_), Ok(Some(number))) => style.large(number),
            (Field::Quantity(..), Ok(Some(number))) => style.number(number),
        });
        grid.push(point.at.iter().map(decimal::brief).chain(cells));
    }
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
            .map(|(axis, x)| format!(", {}={}", axis.key, decimal::brief(x)))
            .join("");
        for (i, field) in sweep.fields.iter().enumerate() {
            let points = line
                .iter()
                .map(|point| (point.at[0].clone(), point.values[i].clone().ok().flatten()))
                .sorted_by(|x, y| x.0.cmp(&y.0));
            series.push(Series { name: format!("{}{setting}", field.name()), points: points.collect() });
        }
    }
    let label = match &sweep.fields[..] {
        [Field::Bound(id)] => format!("episodes ({id})"),
        [only] => only.name(),
        all if all.iter().all(|field| matches!(field, Field::Bound(_))) => "episodes".to_owned(),
        _ => String::new(),
    };
    Plot { labels: [sweep.axes[0].key.clone(), label], logarithmic, series, bands: Vec::new() }.svg()
}
