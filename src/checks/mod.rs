//! Checking the papers' statements on generated instances, stored witnesses or a given model.
//!
//! ```
//! use pomcheck::Budget;
//! use pomcheck::checks::{self, Verdict};
//!
//! let report = checks::on_random("porl2.lemma-17b", 20, 0, &Budget::unlimited())?;
//! assert_eq!(report.verdict, Verdict::Violated);
//! # Ok::<(), pomcheck::Error>(())
//! ```

mod adapters;
pub(crate) mod harness;
pub(crate) mod on_model;
#[path = "../../checks/mod.rs"]
mod papers;

pub use crate::base::Verdict;
pub use harness::Report;

use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::claims::{self, Claim};
use crate::solve::analysis::Analysis;
use harness::Check;
use std::sync::{LazyLock, OnceLock};

/// The checks that have the id of a statement. There is at most one, as a test shows.
fn of_claim(claim: &'static Claim) -> impl Iterator<Item = Check> {
    static IN_RUST: LazyLock<Vec<Check>> = LazyLock::new(papers::checks);
    let adapter = adapters::all().into_iter().find(|adapter| adapter.id == claim.id);
    IN_RUST.iter().filter(|check| check.claim.id == claim.id).cloned().chain(Check::of_text(claim, adapter.as_ref()))
}

/// Every check, in the order of the claims.
pub(crate) fn all() -> &'static [Check] {
    static CHECKS: LazyLock<Vec<Check>> = LazyLock::new(|| claims::headers().iter().flat_map(of_claim).collect());
    &CHECKS
}

/// The check of its explicit form, under the id of a statement that hides its constant.
fn stand_in(printed: &'static Claim) -> Option<Check> {
    let explicit =
        claims::headers().iter().find(|claim| claim.explicit_form_of().is_some_and(|own| own.id == printed.id))?;
    Some(of_claim(explicit).next()?.under(printed))
}

/// The statement's own check or, for one with a hidden constant, that of its explicit form. No other text is compiled.
pub(crate) fn find(id: &str) -> Result<&'static Check> {
    static FOUND: LazyLock<Vec<OnceLock<Option<Check>>>> =
        LazyLock::new(|| claims::headers().iter().map(|_| OnceLock::new()).collect());
    let place = claims::place(id)?;
    let claim = &claims::headers()[place];
    let found = FOUND[place].get_or_init(|| of_claim(claim).next().or_else(|| stand_in(claim))).as_ref();
    found.ok_or_else(|| {
        if claim.text.is_some() {
            return Error::new(format!(
                "{0} is a bound, and has no check; `bounds MODEL --bound {0}` evaluates it",
                claim.id
            ));
        }
        Error::new(format!("{} has no check ({}): {}", claim.id, claim.status.describe(), claim.method.trim()))
    })
}

/// The checks of a user's paper, which last as long as the process. An unchanged copy of one of ours has its check.
pub(crate) fn of_paper(claims: Vec<Claim>) -> Vec<&'static Check> {
    let check = |claim: &'static Claim| {
        let is_copy = |ours: &&Check| {
            let texts = ours.claim.text.as_ref().zip(claim.text.as_ref());
            ours.claim.id == claim.id && texts.is_some_and(|(ours, theirs)| ours.source == theirs.source)
        };
        find(&claim.id).ok().filter(is_copy).or_else(|| Some(Box::leak(Box::new(Check::of_text(claim, None)?))))
    };
    claims.leak().iter().filter_map(check).collect()
}

/// A check holds only the header of its statement, and a user of the library may read any field.
fn with_full_claims(mut report: Report) -> Result<Report> {
    report.claim = claims::find(&report.claim.id)?;
    report.checked_as = report.checked_as.map(|claim| claims::find(&claim.id)).transpose()?;
    Ok(report)
}

/// Checks a statement on `instances` generated instances. One with a hidden constant is checked in
/// its explicit form, which [`Report::checked_as`] then names.
///
/// # Errors
/// If no statement has this id, or it has no check.
pub fn on_random(id: &str, instances: usize, seed: u64, budget: &Budget) -> Result<Report> {
    with_full_claims(find(id)?.statement().on_random(instances, seed, budget))
}

/// Checks a statement on a model, within the budget of its analysis. The seed draws whatever else
/// the statement speaks of, such as a second model.
///
/// # Errors
/// If no statement has this id, or it has no check.
pub fn on_model(id: &str, analysis: &Analysis, seed: u64) -> Result<Report> {
    with_full_claims(find(id)?.statement().on_model(analysis, seed, &analysis.budget))
}

#[cfg(test)]
mod tests;
