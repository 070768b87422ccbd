//! The upper bounds of "PAC Reinforcement Learning for Predictive State Representations".

use super::brackets::{Class, Size};
use super::curve::{Curve, Terms};
use super::facts::Search;
use super::row::Guarantee::{self, Explicit, RateOnly};
use super::row::Kind::{self, Regret, Samples};
use super::row::{Bound, Formula};
use super::sheet::{Filled, Gap, Sheet, steps};
use crate::budget::Undecided;
use crate::exact::{Interval, Z};
use crate::structure::core_tests::Tests;
use num_traits::Zero;

/// Lengths of tests that are tried beyond the least.
const FURTHER_LENGTHS: usize = 6;

/// Why the futures are core tests.
#[derive(Clone, Copy, PartialEq)]
enum Reason {
    /// Their rank says so.
    Rank,
    Revealing,
    Decodable,
}

macro_rules! bounds {
    ($($id:literal: $kind:ident, $reason:ident, $class:ident;)*) => {
        &[$(
            Bound { id: $id, kind: $kind, guarantee: RateOnly, fill: |sheet| best(sheet, $kind, RateOnly, Reason::$reason, Class::$class) },
            Bound { id: concat!($id, ".explicit"), kind: $kind, guarantee: Explicit, fill: |sheet| best(sheet, $kind, Explicit, Reason::$reason, Class::$class) },
        )*]
    };
}

pub const BOUNDS: &[Bound] = bounds! {
    "crane.theorem-1": Samples, Rank, Given;
    "crane.theorem-2": Regret, Rank, Given;
    "crane.corollary-1": Samples, Revealing, Tabular;
    "crane.corollary-2": Samples, Revealing, FiniteLowRank;
    "crane.corollary-3": Samples, Decodable, Tabular;
    "crane.corollary-4": Samples, Revealing, LowRank;
    "crane.corollary-5": Samples, Rank, Operators;
    "crane.corollary-6": Samples, Revealing, Linear;
    "crane.corollary-7": Samples, Decodable, Linear;
};

/// The core tests, as the formulas see them.
#[derive(Clone)]
pub struct Core {
    /// For futures, their length.
    pub m: Option<usize>,
    pub sequences: Interval,
    pub alpha: Interval,
    /// For tests given one by one, the most at a step.
    pub listed: Option<usize>,
}

/// The formula for the length of tests that gives the fewest episodes.
fn best(sheet: &mut Sheet, kind: Kind, guarantee: Guarantee, reason: Reason, class: Class) -> Filled<Formula> {
    if guarantee == RateOnly && kind == Samples {
        sheet.note("the paper prints only poly(...); this is the rate that its Theorem 2 implies");
    }
    sheet.for_whole_class("d, the core tests and α");
    let formula = |sheet: &mut Sheet, core: &Core| formula(sheet, core, guarantee, reason, class);
    let (least, fixed) = (least_length(sheet, reason)?, fixed_length(sheet));
    if let Some(core) = if reason == Reason::Rank && fixed.is_none() { listed_core(sheet)? } else { None } {
        return formula(sheet, &core);
    }
    let Some(first) = fixed.or(least) else {
        let sequences = sheet
            .given("U_A")
            .filter(|_| reason == Reason::Rank)
            .ok_or_else(|| Sheet::missing(if reason == Reason::Rank { "m or U_A" } else { "m" }))?;
        let alpha = sheet.given("alpha").ok_or_else(|| Sheet::missing("alpha"))?;
        return formula(sheet, &Core { m: None, sequences, alpha, listed: None });
    };
    if let Some(least) = least.filter(|least| first < *least) {
        let what = [
            (Reason::Revealing, "the model is not weakly revealing"),
            (Reason::Decodable, "the model is not decodable"),
        ];
        let what =
            what.into_iter().find(|(why, _)| *why == reason).map_or("the futures are not core tests", |(_, what)| what);
        return Err(Gap::NotMet(format!("{what} for m = {first}; the least m is {least}")));
    }
    let (epsilon, start) = (sheet.epsilon_unrecorded()?, sheet.clone());
    let attempt = |m: usize, alpha: Option<Interval>| {
        let mut trial = start.clone();
        let core = futures(&mut trial, m, alpha, m == first)?;
        let formula = formula(&mut trial, &core)?;
        Filled::Ok((formula.episodes(&epsilon).map(|episodes| episodes.upper().clone()), m, formula, trial))
    };
    let (mut best, mut last) = (attempt(first, None)?, first);
    let is_free = fixed.is_none() && ["alpha", "U_A", "H", "A"].iter().all(|key| sheet.facts.query.get(key).is_none());
    for m in (first + 1..=steps(&sheet.size("H")?)).take(if is_free { FURTHER_LENGTHS } else { 0 }) {
        // α is at most U_A, which rules out many lengths without a search.
        if attempt(m, Some(sheet.size("A")?.pow(m - 1)))?.0 < best.0 {
            let Some(found) = sheet.facts.can_try(Search::Futures, m).then(|| attempt(m, None).ok()).flatten() else {
                break;
            };
            best = if found.0 < best.0 { found } else { best };
        }
        last = m;
    }
    let (_, m, formula, trial) = best;
    *sheet = trial;
    let source =
        if last > first { format!("the best of {first} to {last}") } else { sheet.source("the least that works") };
    sheet.record("m", m, if fixed.is_some() { "given".to_owned() } else { source });
    Ok(formula)
}

fn fixed_length(sheet: &Sheet) -> Option<usize> {
    let chosen = sheet.facts.analysis.and_then(|analysis| match analysis.settings.tests {
        Some(Tests::Futures(m)) => Some(m),
        _ => None,
    });
    sheet.facts.query.get("m").map(|m| steps(&m.clone().into())).or(chosen)
}

/// The least length that meets the hypothesis; `None` without a model.
fn least_length(sheet: &Sheet, reason: Reason) -> Filled<Option<usize>> {
    if !sheet.has_model() {
        return Ok(None);
    }
    let (least, otherwise) = match reason {
        Reason::Rank => return Ok(sheet.facts.least_m()?),
        Reason::Revealing => {
            (sheet.facts.worst(|view| Ok(view.revealing()?.map(|found| found.length)))?, "weakly revealing")
        }
        Reason::Decodable => (sheet.facts.late_length()?, "decodable"),
    };
    sheet.needs_states()?;
    least.map(Some).ok_or_else(|| Gap::NotMet(format!("the model is not m-step {otherwise} for any m")))
}

/// The α to use: the given one, or the lower end of the model's.
fn alpha(sheet: &mut Sheet, own: Option<Interval>) -> Filled {
    match (sheet.given("alpha"), own) {
        (Some(given), own) => {
            if own.is_some_and(|own| own.lower() < given.lower()) {
                sheet.doubts.push("the model is not proved regular with the given α".to_owned());
            }
            Ok(given)
        }
        (None, None) => Err(Sheet::missing("alpha")),
        (None, Some(own)) if own.lower().is_zero() => {
            Err(Undecided::because("no positive lower bound on α was proved").into())
        }
        (None, Some(own)) => Ok(sheet.record(
            "alpha",
            own.lower().clone(),
            sheet.source(if own.exact().is_some() { "the best α" } else { "α's proved lower bound" }),
        )),
    }
}

/// The m-step futures, with `assumed` in place of their α if it is given.
pub fn futures(sheet: &mut Sheet, m: usize, assumed: Option<Interval>, needed: bool) -> Filled<Core> {
    let horizon = steps(&sheet.size("H")?);
    let own = if assumed.is_some() || !sheet.has_model() { assumed } else { sheet.facts.alpha(m, needed)? };
    let (alpha, m) = (alpha(sheet, own)?, m.min(horizon));
    sheet.mark_if_trivial("m", m, horizon);
    let counted = sheet.size("A")?.pow(m - 1);
    let sequences = sheet.given("U_A").unwrap_or_else(|| sheet.record("U_A", counted.clone(), "A^(m-1)"));
    if sequences.lower() < counted.lower() {
        sheet.doubts.push("the futures have A^(m-1) action sequences, more than the given U_A".to_owned());
    }
    Ok(Core { m: Some(m), sequences, alpha, listed: None })
}

/// The user's own tests, if they carry over to the model that a learner sees.
fn listed_core(sheet: &mut Sheet) -> Filled<Option<Core>> {
    let views = sheet.facts.views()?;
    let Some((view, tests @ Tests::Given(lists))) =
        views.first().and_then(|view| Some((view, view.settings.tests.as_ref()?)))
    else {
        if sheet.facts.analysis.is_some_and(|analysis| matches!(analysis.settings.tests, Some(Tests::Given(_)))) {
            sheet.note("the given tests do not carry over to the model that a learner sees, so its futures are used");
        }
        return Ok(None);
    };
    if lists[lists.len() - 1].len() < view.model().observations() {
        return Err(Gap::NotMet("Assumption 2 fails: the tests of the last step lack an observation".to_owned()));
    }
    let alphas = views.iter().map(|view| view.alpha()).collect::<Result<Option<Vec<_>>, _>>()?;
    let own = alphas
        .ok_or_else(|| Gap::NotMet("the given tests are not core tests".to_owned()))?
        .into_iter()
        .reduce(Interval::least);
    let sequences: Z = tests.most_action_sequences(view.form()?);
    let sequences = sheet.record("U_A", sequences, "from the given tests");
    Ok(Some(Core { m: None, sequences, alpha: alpha(sheet, own)?, listed: lists.iter().map(Vec::len).max() }))
}

fn formula(sheet: &mut Sheet, core: &Core, guarantee: Guarantee, reason: Reason, class: Class) -> Filled<Formula> {
    let (h, a, d, size) = (sheet.size("H")?, sheet.size("A")?, class.rank(sheet)?, class.size(sheet, core)?);
    let (delta, inverse_square) = (sheet.delta(), Interval::from(1) / sheet.epsilon()?.pow(2));
    let (u, inverse) = (core.sequences.clone(), Interval::from(1) / &core.alpha);
    // The corollaries for POMDPs explore only while m steps are left.
    let depth = h.clone() - core.m.filter(|_| reason != Reason::Rank).unwrap_or(1);
    let round = (depth.clone() + 1) * &u;
    // Brackets have the radius 1/(T H U_A).
    let radius = {
        let per_round = h.clone() * &u;
        move |rounds: &Interval| Interval::from(1) / (per_round.clone() * rounds)
    };
    if guarantee == RateOnly {
        let others = h.clone() * sheet.size("O")? * &a / delta;
        sheet.factors = vec![
            ("d⁴", d.pow(4)),
            ("H⁸", h.pow(8)),
            ("U_A⁹", u.pow(9)),
            ("A⁴", a.pow(4)),
            ("1/α⁶", inverse.pow(6)),
            ("1/ε²", inverse_square),
        ];
        let front = d.pow(2) * h.pow(7).sqrt() * u.pow(4) * a.pow(2) * inverse.pow(3);
        return Ok(Formula::Curve(Curve::new(round, move |rounds| {
            Terms::slow(front.clone() * ((others.clone() * rounds).ln() + size.log(&radius(rounds))))
        })));
    }
    let r = sheet.total_reward()?;
    sheet.factors = vec![
        ("R²", r.pow(2)),
        ("d²", d.pow(2)),
        ("H³", h.pow(3)),
        ("U_A⁶", u.pow(6)),
        ("A⁴", a.pow(4)),
        ("1/α⁴", inverse.pow(4)),
        ("1/ε²", inverse_square),
    ];
    let front = r * &u * &inverse / 2;
    let (start, growth) = (a.clone() * u.pow(3) * inverse.pow(2) * 2, a.clone() * (a * &u * inverse + 1));
    let confidence = (Interval::from(2) / delta).ln();
    Ok(Formula::Curve(Curve::new(round, move |rounds| {
        let distance = match &size {
            Size::Finite(log) => (confidence.clone() + log) * 12,
            Size::Brackets(log) => (confidence.clone() + 1 + log(&radius(rounds))) * 36,
        };
        let eluder = depth.clone() * &d * (rounds.clone() + 1).ln() / Interval::from(2).ln();
        let fast = front.clone() * (eluder.clone() * &start + u.clone() * 2);
        Terms { fast, ..Terms::slow(front.clone() * (eluder * &growth + 2) * (distance * &u).sqrt()) }
    })))
}

/// The core tests that the bracket number of a tabular PSR is stated for.
pub fn default_core(sheet: &mut Sheet) -> Filled<Core> {
    if let Some(core) = listed_core(sheet)? {
        return Ok(core);
    }
    let m = fixed_length(sheet).or(least_length(sheet, Reason::Rank)?).ok_or_else(|| Sheet::missing("m"))?;
    futures(sheet, m, None, true)
}
