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
use std::sync::LazyLock;

static CHECKS: LazyLock<Vec<Check>> = LazyLock::new(|| {
    let adapters = adapters::all();
    let texts = claims::all()
        .iter()
        .filter_map(|claim| Check::of_text(claim, adapters.iter().find(|adapter| adapter.id == claim.id)));
    let mut checks: Vec<Check> = papers::checks().into_iter().chain(texts).collect();
    checks.sort_by_cached_key(|check| claims::all().iter().position(|claim| claim.id == check.claim.id));
    checks
});

/// The checks of explicit forms, under the ids of the statements that hide their constants.
static STAND_INS: LazyLock<Vec<Check>> =
    LazyLock::new(|| all().iter().filter_map(|check| Some(check.under(check.claim.explicit_form_of()?))).collect());

/// Every check, in the order of the claims.
pub(crate) fn all() -> &'static [Check] {
    &CHECKS
}

/// The statement's own check or, for one with a hidden constant, that of its explicit form.
pub(crate) fn find(id: &str) -> Result<&'static Check> {
    let claim = claims::find(id)?;
    let found = all().iter().chain(&*STAND_INS).find(|check| check.claim.id == claim.id);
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
        let ours = all().iter().find(|check| check.claim.id == claim.id && check.claim.lemma == claim.lemma);
        ours.filter(|_| claim.lemma.is_some()).or_else(|| Some(Box::leak(Box::new(Check::of_text(claim, None)?))))
    };
    claims.leak().iter().filter_map(check).collect()
}

/// Checks a statement on `instances` generated instances. One with a hidden constant is checked in
/// its explicit form, which [`Report::checked_as`] then names.
///
/// # Errors
/// If no statement has this id, or it has no check.
pub fn on_random(id: &str, instances: usize, seed: u64, budget: &Budget) -> Result<Report> {
    Ok(find(id)?.statement().on_random(instances, seed, budget))
}

/// Checks a statement on a model, within the budget of its analysis. The seed draws whatever else
/// the statement speaks of, such as a second model.
///
/// # Errors
/// If no statement has this id, or it has no check.
pub fn on_model(id: &str, analysis: &Analysis, seed: u64) -> Result<Report> {
    Ok(find(id)?.statement().on_model(analysis, seed, &analysis.budget))
}

#[cfg(test)]
mod tests;
