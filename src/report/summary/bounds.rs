//! Bounds on one screen.

use super::phrases::ids;
use crate::bounds::{Guarantee, Kind, Row};
use crate::exact::{Interval, decimal};
use crate::jobs::bounds::{Bounds, Evaluation};
use crate::report::bounds::{caveats, details, document, is_own, key_inputs, lead, standing, undecided_explicit};
use crate::report::number::counted;
use crate::report::{Document, Grid, Style};
use itertools::Itertools;
use num_traits::One;

/// A screen of 30 lines, less the three that say how to see more.
const MOST_LINES: usize = 27;
/// However long the rest is, so many explicit bounds are shown.
const FEWEST_EXPLICIT: usize = 2;

/// The episodes of a bound that applies.
fn episodes(row: &Row) -> Option<&Interval> {
    row.episodes.as_ref().ok()?.as_ref().filter(|_| row.applies == Ok(true))
}

/// Those that have a number, from the least. A lower bound comes last.
fn in_order<'a>(rows: impl Iterator<Item = &'a Row>) -> Vec<&'a Row> {
    let key = |row: &&'a Row| (row.kind == Kind::Lower, episodes(row).map(Interval::upper));
    rows.filter(|row| episodes(row).is_some()).sorted_by_key(key).collect()
}

fn accuracy(bounds: &Bounds) -> String {
    format!("ε = {}, δ = {}", decimal::brief(&bounds.epsilon), decimal::brief(&bounds.delta))
}

/// Which model the bounds are for, and in which units.
fn setting(bounds: &Bounds) -> Option<String> {
    let view = bounds.view.as_ref().map(|view| {
        let [h, s, o] = view.sizes;
        let change = if view.value.is_some() { "rewards shown" } else { "last action in the state" };
        format!("As a learner sees the model: {change}, H={h} S={s} O={o}.")
    });
    let scale = bounds.scale.as_ref().filter(|scale| !scale.is_one());
    let scale = scale.map(|scale| format!("Rewards and ε are divided by {}.", decimal::brief(scale)));
    Some(view.into_iter().chain(scale).join(" ")).filter(|text| !text.is_empty())
}

fn table(title: String, rows: &[&Row], bounds: &Bounds, style: &Style) -> Grid {
    let given = bounds.episodes.as_ref().map(|given| format!("ε at {}", style.large(&given.clone().into())));
    let header = [Some("bound"), Some("episodes"), given.as_deref(), Some("note")];
    let mut grid = Grid::new(title, &header.into_iter().flatten().collect_vec());
    grid.is_plain = given.is_none();
    for (row, number) in rows.iter().filter_map(|row| Some((row, episodes(row)?))) {
        let number = if row.kind == Kind::Lower { style.large_below(number) } else { style.large(number) };
        let bought = row.epsilon_bought.as_ref().map_or_else(|| "-".to_owned(), |epsilon| style.large(epsilon));
        let bought = given.as_ref().map(|_| bought + if row.buys_nothing { " (vacuous)" } else { "" });
        grid.push([row.id.to_owned(), number].into_iter().chain(bought).chain([note(row, style)]));
    }
    grid
}

fn note(row: &Row, style: &Style) -> String {
    let marks = [
        (is_own(row), "your own, unverified"),
        (row.guarantee == Guarantee::ProofGap, "proof gap"),
        (row.id == "baseline" && !is_own(row), "brute force"),
        (row.kind == Kind::Regret, "mean regret"),
        (row.kind == Kind::Lower, "a lower bound, for a random lock"),
        (row.trivial, "trivial"),
    ];
    let marks = marks.into_iter().filter(|(applies, _)| *applies).map(|(_, mark)| mark).join(", ");
    [key_inputs(row, style), marks].iter().filter(|text| !text.is_empty()).join("; ")
}

fn lower_bound(row: &Row, style: &Style) -> Option<String> {
    let needed = style.large_below(episodes(row)?);
    Some(format!("Lower bound, to be 1/2-optimal on a random lock: {needed} ({}).", row.id))
}

/// The section of an analysis: the best explicit theorem and brute force, the better first.
pub fn best(bounds: &Bounds, style: &Style) -> Grid {
    let baseline = bounds.rows.iter().find(|row| row.id == "baseline");
    let rows = in_order(bounds.best_theorem().into_iter().chain(baseline));
    let title = format!("Best explicit bounds on the episodes for an ε-optimal policy ({})", accuracy(bounds));
    let mut grid = table(title, &rows, bounds, style);
    grid.notes.extend(match undecided_explicit(bounds) {
        0 if bounds.best_theorem().is_some() => None,
        0 => Some("No explicit theorem applies.".to_owned()),
        open if rows.is_empty() => Some(format!("Undecided: {}.", counted(open, "explicit bound"))),
        open => Some(format!("Undecided, and perhaps better: {}.", counted(open, "explicit bound"))),
    });
    if !rows.is_empty() {
        grid.notes.extend(setting(bounds).into_iter().chain(caveats(&rows)));
    }
    grid
}

/// Each reason once, with the bounds that it covers.
fn reasons(bounds: &Bounds) -> Grid {
    let why = |row: &Row| {
        let label = match row.applies {
            Err(_) => "undecided",
            Ok(false) if row.lacks_input => "not evaluated",
            Ok(false) => "does not apply",
            Ok(true) => "never reaches ε",
        };
        (label, row.reason.clone().unwrap_or_default())
    };
    let mut grid = Grid::plain("Not usable here", &["outcome", "reason"]);
    let rows = bounds.rows.iter().filter(|row| episodes(row).is_none()).collect_vec();
    for group in rows.iter().map(|row| why(row)).unique().sorted_by_key(|(label, _)| *label) {
        let covered = ids(rows.iter().filter(|row| why(row) == group).map(|row| row.id));
        grid.push([group.0.to_owned(), format!("{} ({covered})", group.1)]);
    }
    grid
}

/// So many rows, and any later one that `--bound` asked for.
fn first_of<'a>(rows: &[&'a Row], most: usize) -> Vec<&'a Row> {
    let is_asked = |row: &Row| is_own(row) || !crate::bounds::ids().contains(&row.id);
    rows.iter().enumerate().filter(|(place, row)| *place < most || is_asked(row)).map(|(_, row)| *row).collect()
}

/// What a title adds if some rows are left out.
fn extent(shown: usize, all: usize) -> String {
    if shown == all { String::new() } else { format!(": {shown} of {all} shown") }
}

/// The summary, or the full report if everything is asked for.
///
/// Where the screen is too short, the largest rates give way, and then the largest explicit bounds. No reason does, and
/// no bound of the user's.
pub fn bounds(found: &Evaluation, style: &Style) -> Document {
    if style.verbose {
        return document(found, style);
    }
    let bounds = &found.bounds;
    let (rates, explicit): (Vec<_>, Vec<_>) =
        in_order(bounds.rows.iter()).into_iter().partition(|row| row.guarantee.is_rate());
    let (lower, explicit): (Vec<&Row>, Vec<_>) = explicit.into_iter().partition(|row| row.kind == Kind::Lower);
    let with = |(most_explicit, most_rates): (usize, usize)| {
        let (shown, shown_rates) = (first_of(&explicit, most_explicit), first_of(&rates, most_rates));
        let (asked, part) = (accuracy(bounds), extent(shown.len(), explicit.len()));
        let title = format!("Explicit bounds on the episodes for an ε-optimal policy ({asked}){part}");
        let mut first = table(title, &shown, bounds, style);
        first.notes.extend(shown.iter().filter(|row| is_own(row)).filter_map(|own| standing(own, bounds)));
        first.notes.extend(shown.is_empty().then(|| "None was shown to apply.".to_owned()));
        first.notes.extend(lower.iter().filter_map(|row| lower_bound(row, style)));
        first.notes.extend(caveats(&[&shown[..], &lower].concat()));
        let title = format!(
            "Rates, which promise nothing (hidden constants set to 1){}",
            extent(shown_rates.len(), rates.len())
        );
        let second = (!rates.is_empty()).then(|| table(title, &shown_rates, bounds, style));
        let third = Some(reasons(bounds)).filter(|grid| !grid.rows.is_empty());
        let lead = lead(found).into_iter().chain(setting(bounds)).collect();
        Document { lead, grids: [first].into_iter().chain(second).chain(third).collect() }
    };
    let (fewest_explicit, fewest_rates) = (FEWEST_EXPLICIT.min(explicit.len()), rates.len().min(1));
    let fewer_rates = (fewest_rates..=rates.len()).rev().map(|most| (explicit.len(), most));
    let fewer_explicit = (fewest_explicit..explicit.len()).rev().map(|most| (most, fewest_rates));
    let fitting = fewer_rates.chain(fewer_explicit).map(with).find(|page| page.text().lines().count() <= MOST_LINES);
    let mut page = fitting.unwrap_or_else(|| with((fewest_explicit, 0)));
    page.grids.extend(bounds.rows.iter().filter(|row| is_own(row)).filter_map(|row| details(row, style)));
    page
}
