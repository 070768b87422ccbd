//! The core tests that the bounds of CRANE are evaluated for, and their α.

use super::sheet::{Filled, Gap, Sheet, steps};
use crate::exact::{Interval, Z};
use crate::structure::core_tests::Tests;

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

/// Why the futures are core tests.
#[derive(Clone, Copy, PartialEq)]
pub enum Reason {
    /// Their rank says so.
    Rank,
    Revealing,
    Decodable,
}

pub fn fixed_length(sheet: &Sheet) -> Option<usize> {
    let chosen = sheet.facts.analysis.and_then(|analysis| match analysis.settings.tests {
        Some(Tests::Futures(m)) => Some(m),
        _ => None,
    });
    sheet.facts.query.get("m").map(|m| steps(&m.clone().into())).or(chosen)
}

/// The least length that meets the hypothesis; `None` without a model.
pub fn least_length(sheet: &Sheet, reason: Reason) -> Filled<Option<usize>> {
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
    let what =
        if own.as_ref().is_some_and(|own| own.exact().is_some()) { "the best α" } else { "α's proved lower bound" };
    sheet.given_or_proved(["alpha", "α", "regular"], own, what)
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
pub fn listed_core(sheet: &mut Sheet) -> Filled<Option<Core>> {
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

/// The core tests that the bracket number of a tabular PSR is stated for.
pub fn default_core(sheet: &mut Sheet) -> Filled<Core> {
    if let Some(core) = listed_core(sheet)? {
        return Ok(core);
    }
    let m = fixed_length(sheet).or(least_length(sheet, Reason::Rank)?).ok_or_else(|| Sheet::missing("m"))?;
    futures(sheet, m, None, true)
}
