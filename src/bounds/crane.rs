//! The upper bounds of "PAC Reinforcement Learning for Predictive State Representations".

use super::brackets::{Class, Size};
use super::core_tests::{Core, Reason, fixed_length, futures, least_length, listed_core, too_short};
use super::curve::{Curve, Terms};
use super::facts::Search;
use super::row::Guarantee::{self, Explicit, RateOnly};
use super::row::Kind::{self, Regret, Samples};
use super::row::{Bound, Formula};
use super::sheet::{Filled, Sheet, steps};
use crate::exact::Interval;

/// Lengths of tests that are tried beyond the least.
const FURTHER_LENGTHS: usize = 6;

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

/// The formula for the length of tests that gives the fewest episodes.
fn best(sheet: &mut Sheet, kind: Kind, guarantee: Guarantee, reason: Reason, class: Class) -> Filled<Formula> {
    if guarantee == RateOnly && kind == Samples {
        sheet.note("the paper prints only poly(...); this is the rate that its Theorem 2 implies");
    }
    sheet.needs_common_reward();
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
        return Err(too_short(sheet, reason, first, least));
    }
    let (epsilon, start) = (sheet.epsilon_unrecorded()?, sheet.clone());
    let attempt = |m: usize, alpha: Option<Interval>| {
        let mut trial = start.clone();
        let core = futures(&mut trial, m, alpha, m == first)?;
        let formula = formula(&mut trial, &core)?;
        let episodes = formula.episodes(&epsilon, &trial.facts.arithmetic)?;
        Filled::Ok((episodes.map(|episodes| episodes.upper().clone()), m, formula, trial))
    };
    let (mut best, mut last) = (attempt(first, None)?, first);
    let is_free = fixed.is_none()
        && best.3.doubts.is_empty()
        && ["alpha", "U_A"].iter().all(|key| sheet.facts.query.get(key).is_none());
    for m in (first + 1..=steps(&sheet.size("H")?)).take(if is_free { FURTHER_LENGTHS } else { 0 }) {
        // α is at most U_A, which rules out many lengths without a search.
        if attempt(m, Some(sheet.size("A")?.pow(m - 1)))?.0 < best.0 {
            let Some(found) = sheet.constants().can_try(Search::Futures, m).then(|| attempt(m, None).ok()).flatten()
            else {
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
