//! Bounds as tables for people.

use super::input_text;
use crate::bounds::{Guarantee, Kind, Row};
use crate::claims::{Claim, Status};
use crate::exact::{Interval, decimal};
use crate::jobs::bounds::Bounds;
use crate::report::number::counted;
use crate::report::{Document, Grid, Style};
use itertools::Itertools;
use num_traits::One;

fn place(rank: usize) -> String {
    match rank {
        1 => "best".to_owned(),
        2 => "2nd best".to_owned(),
        3 => "3rd best".to_owned(),
        _ => format!("{rank}th best"),
    }
}

pub fn is_own(row: &Row) -> bool {
    row.guarantee == Guarantee::Unverified
}

fn has_number(row: &Row) -> bool {
    matches!(row.episodes, Ok(Some(_)))
}

/// How a ranked bound of the user's stands against the best of ours.
pub fn standing(own: &Row, bounds: &Bounds) -> Option<String> {
    let best = bounds.rows.iter().filter(|row| row.rank.is_some() && !is_own(row)).min_by_key(|row| row.rank)?;
    let [new, old] = [own, best].map(|row| row.episodes.clone().ok().flatten());
    let verb = match new.zip(old).filter(|_| own.rank.is_some())? {
        (new, old) if new.upper() < old.lower() => "beats",
        (new, old) if new.lower() >= old.upper() => "does not beat",
        _ => "cannot be told apart from",
    };
    let is_changed = bounds.view.is_some() || bounds.scale.as_ref().is_some_and(|scale| !scale.is_one());
    let caveat = if is_changed { " Its notes below say which model and which ε it is for." } else { "" };
    Some(format!("Your {}, if it is true, {verb} the best explicit bound here, {}.{caveat}", own.id, best.id))
}

/// What the row's number is worth, or why it has none.
pub fn worth(row: &Row) -> String {
    let reason = row.reason.as_deref().unwrap_or_default();
    let kind = match row.guarantee {
        Guarantee::Explicit => "explicit",
        Guarantee::RateOnly => "rate only",
        Guarantee::ProofGap => "proof gap, rate only",
        Guarantee::Unverified => "your own, unverified",
    };
    let whose = if is_own(row) { "your own; " } else { "" };
    match (&row.applies, &row.episodes) {
        (Err(_), _) => format!("{whose}undecided: {reason}"),
        (Ok(false), _) if row.lacks_input => format!("{whose}not evaluated: {reason}"),
        (Ok(false), _) => format!("{whose}does not apply: {reason}"),
        (_, Ok(None)) => format!("{kind}; {reason}"),
        _ => [Some(kind.to_owned()), row.rank.map(place), row.trivial.then(|| "trivial".to_owned())]
            .into_iter()
            .flatten()
            .join(", "),
    }
}

/// The constants that differ from bound to bound.
pub fn key_inputs(row: &Row, style: &Style) -> String {
    let key = row.inputs.iter().filter(|input| ["d", "d_lin", "L", "m", "alpha", "gamma"].contains(&input.name));
    key.map(|input| input_text(input, style)).join(" ")
}

fn table(title: &str, rows: &[&Row], bounds: &Bounds, style: &Style) -> Grid {
    let is_regret = rows.iter().all(|row| row.kind == Kind::Regret);
    let bought = bounds
        .episodes
        .as_ref()
        .filter(|_| rows.iter().all(|row| row.kind != Kind::Lower))
        .map(|n| format!("ε at {}", style.large(&n.clone().into())));
    let header =
        [Some("bound"), Some("episodes"), is_regret.then_some("beats trivial"), bought.as_deref(), Some("worth")];
    let mut grid = Grid::new(title, &header.into_iter().flatten().collect_vec());
    for row in rows {
        let shown = |number: Option<&Interval>| match number {
            Some(number) if row.kind == Kind::Lower => style.large_below(number),
            Some(number) => style.large(number),
            None => "-".to_owned(),
        };
        let key_inputs = key_inputs(row, style);
        let worth = [worth(row)]
            .into_iter()
            .chain(Some(key_inputs).filter(|text| has_number(row) && !text.is_empty()))
            .join("; ");
        let cells = [
            Some(row.id.to_owned()),
            Some(shown(row.episodes.as_ref().ok().and_then(Option::as_ref))),
            is_regret.then(|| shown(row.beats_trivial.as_ref())),
            bought
                .as_ref()
                .map(|_| shown(row.epsilon_bought.as_ref()) + if row.buys_nothing { " (vacuous)" } else { "" }),
            Some(worth),
        ];
        grid.push(cells.into_iter().flatten());
    }
    grid
}

/// Which model the bounds are for, and in which units.
fn setting(bounds: &Bounds, own_value: Option<&Interval>, style: &Style) -> Option<String> {
    let view = bounds.view.as_ref().map(|view| {
        let [h, s, o] = view.sizes;
        let change = if view.value.is_some() {
            "each reward shown with the next observation"
        } else {
            "the last action joined to the state"
        };
        let value = match &view.value {
            Some(Ok(value)) if own_value.is_none_or(|own| value.exact().is_some() && own != value) => {
                format!("; its value is {}", style.number(value))
            }
            _ => String::new(),
        };
        format!("For the model as a learner sees it, with {change} (H={h}, S={s}, O={o}){value}.")
    });
    let scale = bounds
        .scale
        .as_ref()
        .filter(|scale| !scale.is_one())
        .map(|scale| format!("Rewards and ε are divided by {} to fit [0, 1].", decimal::brief(scale)));
    Some(view.into_iter().chain(scale).join(" ")).filter(|text| !text.is_empty())
}

pub const RATE_ONLY: &str = "Rate only: hidden constants are set to 1, which promises nothing.";

const TRIVIAL: &str = "Trivial: L or m spans the horizon.";

const RANKS: &str = "A rank is among all the explicit rows of `pomcheck bounds`.";

const FOR_THE_CLASS: &str = "A theorem's inputs must hold for every model of the class.";

/// What these explicit bounds take for granted.
pub fn caveats(rows: &[&Row]) -> Vec<String> {
    if rows.iter().all(|row| row.id == "baseline" || is_own(row)) {
        return Vec::from_iter(
            rows.iter().any(|row| !is_own(row)).then(|| "Unrefereed: our own constants.".to_owned()),
        );
    }
    let errata = rows.iter().flat_map(|row| row.errata()).unique_by(|claim| &claim.id).collect_vec();
    let under = match errata.iter().all(|claim| claim.status == Status::Misprint) {
        _ if errata.is_empty() => String::new(),
        true => format!(", with our reading of {} in the text", counted(errata.len(), "slip")),
        false => format!(", resting on {} with an erratum or a gap", counted(errata.len(), "statement")),
    };
    let trivial = if rows.iter().any(|row| row.trivial) { format!(" {TRIVIAL}") } else { String::new() };
    vec![format!("Unrefereed: our own constants, for repaired theorems{under}."), format!("{FOR_THE_CLASS}{trivial}")]
}

/// What the numbers of these rows are worth.
fn legend<'a>(rows: impl Iterator<Item = &'a Row>) -> String {
    let (rates, explicit): (Vec<_>, Vec<_>) =
        rows.filter(|row| has_number(row)).partition(|row| row.guarantee.is_rate());
    let trivial = rates.iter().any(|row| row.trivial) && !explicit.iter().any(|row| row.trivial);
    let of_rates = [(trivial, TRIVIAL), (!rates.is_empty(), RATE_ONLY)];
    let of_rates = of_rates.into_iter().filter(|(is_used, _)| *is_used).map(|(_, note)| note.to_owned());
    caveats(&explicit).into_iter().chain(of_rates).join(" ")
}

/// The explicit bounds that are not known to apply or not, and that no rank takes into account.
pub fn undecided_explicit(bounds: &Bounds) -> usize {
    bounds.rows.iter().chain(&bounds.rivals).filter(|row| !row.guarantee.is_rate() && row.applies.is_err()).count()
}

fn open_ranks(bounds: &Bounds) -> Option<String> {
    let open = undecided_explicit(bounds);
    (open > 0).then(|| format!("The ranks leave out the undecided explicit bounds ({open}), which may be better."))
}

fn sample_title(bounds: &Bounds) -> String {
    format!(
        "Episodes for an ε-optimal policy (ε = {}, δ = {})",
        decimal::brief(&bounds.epsilon),
        decimal::brief(&bounds.delta)
    )
}

/// The section of another report, which may know the value of the model as given.
pub fn grids(bounds: &Bounds, own_value: Option<&Interval>, style: &Style) -> Vec<Grid> {
    let mut grid = Grid {
        is_plain: bounds.episodes.is_none(),
        ..table(&sample_title(bounds), &bounds.rows.iter().collect_vec(), bounds, style)
    };
    let best = bounds.best_theorem();
    let legend = legend(bounds.rows.iter().chain(best));
    grid.notes.push(setting(bounds, own_value, style).into_iter().chain([legend, RANKS.to_owned()]).join(" "));
    grid.notes.extend(open_ranks(bounds));
    grid.notes.extend(best.and_then(|best| {
        let episodes = style.large(best.episodes.as_ref().ok()?.as_ref()?);
        let trivial = if best.trivial { " It is trivial." } else { "" };
        Some(format!("The best explicit theorem is {}, with {episodes} episodes.{trivial}", best.id))
    }));
    [grid]
        .into_iter()
        .chain(bounds.rows.iter().filter(|_| style.verbose).filter_map(|row| details(row, style)))
        .collect()
}

fn factors(row: &Row, style: &Style) -> String {
    row.factors
        .iter()
        .sorted_by_key(|(_, value)| std::cmp::Reverse(value.upper()))
        .map(|(name, value)| format!("{} ({name})", style.large(value)))
        .join(" × ")
}

/// A line for each status, and a last one for the faults that may not be the paper's.
fn errata_text(errata: &[&Claim]) -> String {
    let line = |label: &str, belongs: &dyn Fn(&Claim) -> bool| {
        let ids = errata.iter().filter(|claim| belongs(claim)).map(|claim| &claim.id).join(", ");
        (!ids.is_empty()).then(|| format!("{label}: {ids}"))
    };
    let papers = [Status::FalseAsPrinted, Status::ProofGap, Status::Misprint]
        .map(|status| line(status.describe(), &|claim| claim.status == status && !claim.extraction));
    let extracted = line("text extraction may be the cause, and not the paper", &|claim| claim.extraction);
    papers.into_iter().chain([extracted]).flatten().join("\n")
}

pub fn details(row: &Row, style: &Style) -> Option<Grid> {
    row.episodes.as_ref().ok()?.as_ref()?;
    let mut grid = Grid::plain(format!("{} in detail", row.id), &["part", "content"]);
    let by_source = row.inputs.iter().map(|input| (&input.source, input_text(input, style))).into_group_map();
    let inputs = row
        .inputs
        .iter()
        .map(|input| &input.source)
        .unique()
        .map(|source| format!("{}: {source}", by_source[source].join(", ")))
        .join("\n");
    let regret = row.regret.as_ref().map(|regret| style.large(regret)).unwrap_or_default();
    let (proved, trusted) = row.proved_and_trusted();
    let ids = |claims: &[&Claim]| claims.iter().map(|claim| &claim.id).join(", ");
    let parts = [
        ("inputs", inputs),
        ("factors", factors(row, style)),
        ("regret", regret),
        ("rests on", errata_text(&row.errata())),
        ("proved in Coq", ids(&proved)),
        ("on trust", ids(&trusted)),
        ("notes", row.notes.join("\n")),
    ];
    parts
        .into_iter()
        .filter(|(_, text)| !text.is_empty())
        .for_each(|(label, text)| grid.push([label.to_owned(), text]));
    Some(grid)
}

/// The report of `bounds`. The best explicit bound is shown in detail, or all if they are asked for.
pub fn document(lead: Vec<String>, bounds: &Bounds, style: &Style) -> Document {
    // Explicit bounds from the least, then rates, and then those without a number.
    let place = |row: &&Row| {
        let episodes = row.episodes.as_ref().ok().and_then(Option::as_ref).map(|number| number.upper().clone());
        (episodes.is_none(), row.guarantee.is_rate(), episodes)
    };
    let of_kind = |kind: Kind| bounds.rows.iter().filter(|row| row.kind == kind).sorted_by_key(place).collect_vec();
    let mut grids = vec![
        table(&sample_title(bounds), &of_kind(Kind::Samples), bounds, style),
        table(
            "Episodes for a mean regret of ε, and for a bound below the largest regret possible",
            &of_kind(Kind::Regret),
            bounds,
            style,
        ),
        table(
            "Episodes that every learner needs on a lock with a random secret, to be 1/2-optimal",
            &of_kind(Kind::Lower),
            bounds,
            style,
        ),
        Grid::new("Logarithms of bracket numbers, at the radius ε", &["bound", "ln N", "worth"]),
    ];
    for bracket in &bounds.brackets {
        let worth = bracket
            .log
            .as_ref()
            .err()
            .cloned()
            .unwrap_or_else(|| if bracket.is_explicit { "explicit" } else { "rate only" }.to_owned());
        grids[3].push([
            bracket.id.to_owned(),
            bracket.log.as_ref().map_or_else(|_| "-".to_owned(), |log| style.large(log)),
            worth,
        ]);
    }
    let (best, baseline) =
        (bounds.best_theorem(), bounds.rows.iter().find(|row| row.id == "baseline" && row.rank.is_some()));
    grids[0].notes.extend(best.zip(baseline).map(|(best, baseline)| {
        format!(
            "The best explicit theorem, {}, {} brute force (the baseline).",
            best.id,
            if best.rank < baseline.rank { "beats" } else { "does not beat" }
        )
    }));
    grids[0].notes.extend(bounds.rows.iter().filter(|row| is_own(row)).filter_map(|own| standing(own, bounds)));
    grids[0].notes.extend(open_ranks(bounds));
    grids[0].notes.push(legend(bounds.rows.iter()));
    grids.extend(
        bounds
            .rows
            .iter()
            .filter(|row| style.verbose || is_own(row) || best.is_some_and(|best| best.id == row.id))
            .filter_map(|row| details(row, style)),
    );
    Document { lead: lead.into_iter().chain(setting(bounds, None, style)).collect(), grids }
}
