//! Values beside their names: aligned matrices, a model as the members that a lemma reads, and a policy as its rules.

use crate::base::budget::Budget;
use crate::base::error::printable;
use crate::exact::Interval;
use crate::format::ReadOptions;
use crate::format::json::{self, Node};
use crate::lemma::check::Shown;
use crate::lemma::evaluate::Tables;
use crate::lemma::numbers::{Array, Number};
use crate::report::number::counted;
use crate::report::{Page, Style};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;
use textwrap::core::display_width;

/// Of one model, policy or matrix, unless everything is asked for.
const MOST_LINES: usize = 60;
const LONGEST_LINE: usize = 400;
const LONG: &str = "long: --verbose shows it, and --witness-out saves the instance";

pub struct Row {
    pub name: String,
    pub content: Content,
}

pub enum Content {
    /// They wrap.
    Words(String),
    /// They stay as they are.
    Lines(Vec<String>),
    /// The entries of a matrix, by rows. A vector is one row.
    Cells(Vec<Vec<String>>),
}

impl Content {
    /// None for words.
    fn lines(&self) -> Vec<String> {
        match self {
            Self::Words(_) => Vec::new(),
            Self::Lines(lines) => lines.clone(),
            Self::Cells(cells) => aligned(cells),
        }
    }
}

impl Row {
    pub fn words(name: &str, text: &str) -> Self {
        Self { name: name.to_owned(), content: Content::Words(printable(text)) }
    }

    fn lines(name: &str, lines: Vec<String>) -> Self {
        Self { name: name.to_owned(), content: Content::Lines(lines) }
    }

    fn cells(name: &str, rows: &[Vec<Interval>], style: &Style) -> Self {
        let entry = |x: &Interval| x.exact().and_then(|x| style.fraction(x)).unwrap_or_else(|| style.number(x));
        let cells = rows.iter().map(|row| row.iter().map(entry).collect()).collect();
        Self { name: name.to_owned(), content: Content::Cells(cells) }
    }
}

pub fn write(page: &mut Page, rows: &[Row]) {
    let width = rows.iter().map(|row| display_width(&row.name)).max().unwrap_or(0);
    let lead = |name: &str| format!("  {name}{}  ", " ".repeat(width - display_width(name)));
    for Row { name, content } in rows {
        match content {
            Content::Words(text) => page.hang(&lead(name), text),
            _ => {
                for (place, line) in content.lines().iter().enumerate() {
                    page.line(lead(if place == 0 { name } else { "" }) + line);
                }
            }
        }
    }
}

pub fn rows(name: &str, value: &Shown, style: &Style) -> Vec<Row> {
    let found = match value {
        Shown::Number(number) => return vec![Row::words(name, &style.number(number))],
        Shown::Text(text) => return vec![Row::words(name, text)],
        Shown::Vector(entries) => vec![Row::cells(name, std::slice::from_ref(entries), style)],
        Shown::Matrix(rows) => vec![Row::cells(name, rows, style)],
        Shown::Stored(stored) if let Some(file) = stored.get("model") => {
            let mut found = rows(name, &Shown::Stored(file.clone()), style);
            let futures = stored.get("m").map(|m| format!("the futures of {m} observations"));
            found.push(Row::words(&format!("{name}.tests"), &futures.unwrap_or_else(|| stored["tests"].to_string())));
            return found;
        }
        Shown::Stored(stored) => policy(name, stored)
            .or_else(|| model(name, stored, style))
            .unwrap_or_else(|| vec![Row::lines(name, json::pretty(stored).lines().map(str::to_owned).collect())]),
    };
    let lines = found.iter().flat_map(|row| row.content.lines()).collect_vec();
    if style.verbose || lines.len() <= MOST_LINES && lines.iter().all(|line| line.len() <= LONGEST_LINE) {
        return found;
    }
    let mut summary = found.into_iter().filter(|row| matches!(row.content, Content::Words(_))).collect_vec();
    summary.push(Row::words(if summary.is_empty() { name } else { "" }, LONG));
    summary
}

/// A line for each row, with the columns under one another.
fn aligned(cells: &[Vec<String>]) -> Vec<String> {
    let width = |column: usize| cells.iter().map(|row| display_width(&row[column])).max().unwrap_or(0);
    let widths = (0..cells.first().map_or(0, Vec::len)).map(width).collect_vec();
    let padded = |(cell, width): (&String, &usize)| " ".repeat(width - display_width(cell)) + cell;
    cells.iter().map(|row| format!("[{}]", row.iter().zip(&widths).map(padded).join(", "))).collect()
}

/// A POMDP as the members that a lemma reads.
pub struct ModelTables {
    /// Its sizes, and where it is outside the papers' form.
    pub facts: Vec<String>,
    pub tables: Vec<ModelTable>,
}

pub struct ModelTable {
    pub member: &'static str,
    /// Neighbouring steps with the same tables are shown once.
    pub steps: RangeInclusive<usize>,
    pub action: Option<usize>,
    pub rows: Vec<Vec<Interval>>,
}

impl ModelTables {
    /// `None` if it is no POMDP, or one too large for its tables to be listed.
    pub fn of(stored: &Value) -> Option<Self> {
        let text = stored.to_string();
        let model = json::read_model(&Node::parse(&text).ok()?, &ReadOptions::default()).ok()?.model;
        let tables = Tables::of(model.pomdp()?, &Budget::unlimited()).ok()?;
        let sizes = tables.sizes();
        let is_paid = |table: &Arc<Array>| !table.entries.iter().all(Number::is_zero);
        let facts = [
            Some(counted(sizes.states, "state")),
            Some(counted(sizes.actions, "action")),
            Some(counted(sizes.observations, "observation")),
            Some(format!("horizon {}", sizes.horizon)),
            tables
                .discount
                .fraction()
                .filter(|_| !tables.discount.is_same(&Number::ONE))
                .map(|x| format!("discount {x}")),
            tables.silent_start.then(|| "a silent first step".to_owned()),
            tables.minimise.then(|| "costs".to_owned()),
            (!tables.reward.iter().chain(&tables.latent_reward).any(is_paid)).then(|| "all rewards 0".to_owned()),
        ];
        let rows = |array: &Array| {
            let row = |i| array.row(i).iter().map(|x| x.fraction().map(Interval::from)).collect::<Option<Vec<_>>>();
            (0..array.height()).map(row).collect::<Option<Vec<_>>>()
        };
        let mut found =
            vec![ModelTable { member: "initial", steps: 1..=1, action: None, rows: rows(&tables.initial)? }];
        let paid = |steps: &[Arc<Array>]| match steps.iter().any(is_paid) {
            true => steps.iter().map(|table| vec![table.clone()]).collect(),
            false => Vec::new(),
        };
        let silent = usize::from(tables.silent_start);
        let members = [
            ("emission", 1 + silent, tables.emission[silent..].to_vec()),
            ("transition", 1, tables.transition.clone()),
            ("reward", 1, paid(&tables.reward)),
            ("latent_reward", 1, paid(&tables.latent_reward)),
        ];
        for (member, mut first, steps) in members {
            for run in steps.chunk_by(|x, y| x.len() == y.len() && x.iter().zip(y).all(|(x, y)| x.is_same(y))) {
                for (action, array) in run[0].iter().enumerate() {
                    let action = (member == "transition" || run[0].len() > 1).then_some(action);
                    found.push(ModelTable { member, steps: first..=first + run.len() - 1, action, rows: rows(array)? });
                }
                first += run.len();
            }
        }
        Some(Self { facts: facts.into_iter().flatten().collect(), tables: found })
    }
}

fn model(name: &str, stored: &Value, style: &Style) -> Option<Vec<Row>> {
    let ModelTables { facts, tables } = ModelTables::of(stored)?;
    let table = |ModelTable { member, steps, action, rows }: ModelTable| {
        let steps = [steps.start(), steps.end()].into_iter().dedup().join("..");
        let action = action.map_or_else(String::new, |action| format!(", {action}"));
        let place = if member == "initial" { String::new() } else { format!("({steps}{action})") };
        Row::cells(&format!("{name}.{member}{place}"), &rows, style)
    };
    Some([Row::words(name, &facts.join(", "))].into_iter().chain(tables.into_iter().map(table)).collect())
}

/// What a policy with this window and so many steps reads.
pub fn window_in_words(window: usize, steps: usize) -> String {
    match window {
        _ if window >= steps => "the history (o a … o)".to_owned(),
        1 => "the last observation".to_owned(),
        _ => format!("the last {window} observations, with the actions between them"),
    }
}

/// A policy as an instance stores it. A window that has no rule takes action 0.
#[derive(Deserialize)]
struct Rules {
    window: usize,
    steps: Vec<BTreeMap<String, Vec<String>>>,
}

fn policy(name: &str, stored: &Value) -> Option<Vec<Row>> {
    let Rules { window, steps } = Rules::deserialize(stored).ok()?;
    let rule = |step: usize, seen: &str, law: &[String]| match law.iter().position(|chance| chance == "1") {
        Some(0) => None,
        Some(action) => Some(format!("step {step}, after ({seen}): action {action}")),
        None => Some(format!("step {step}, after ({seen}): actions by the law [{}]", law.join(", "))),
    };
    let rules =
        (1..).zip(&steps).flat_map(|(step, own)| own.iter().filter_map(move |(seen, law)| rule(step, seen, law)));
    let rules = rules.collect_vec();
    if rules.is_empty() {
        return Some(vec![Row::words(name, "always action 0")]);
    }
    let reads = window_in_words(window, steps.len());
    Some(vec![Row::words(name, &format!("reads {reads}, and takes action 0 except at:")), Row::lines("", rules)])
}
