//! Making a certificate of an analysis, and `verify`.

use super::{Context, DEFAULT_BUDGET, Status};
use crate::base::budget::{Budget, OUT_OF_TIME, Undecided, UndecidedKind};
use crate::certificate::discounted::Horizon;
use crate::certificate::{Certificate, FIELDS, Range, Verification, file, says_something};
use crate::format::ReadOptions;
use crate::model::Model;
use crate::solve::analysis::Analysis;
use crate::solve::certify::certify;
use itertools::Itertools;

/// The figures that a certificate proves exactly, unless a limit or a short budget leaves them as intervals.
const INTERVALS: [&str; 2] = ["value", "gamma"];

/// The share of the budget for computing; the rest is for a certificate, if one is wanted.
pub(super) fn working_percent(will_certify: bool) -> u32 {
    if will_certify { 50 } else { 90 }
}

pub struct Certify<'a> {
    pub analysis: &'a Analysis,
    /// Whether a field is wanted.
    pub wants: &'a dyn Fn(&str) -> bool,
    /// The text of a file that the certificate would replace.
    pub earlier: Option<String>,
}

pub enum Certified {
    Made(Box<Certificate>),
    /// It should not be kept, for this reason.
    Withheld(String),
}

impl Certify<'_> {
    pub fn run(self, context: &Context) -> Certified {
        let (certificate, missing) =
            context.with_progress(None, |_| certify(self.analysis, self.wants, &context.budget()));
        if context.is_interrupted() {
            // Its evidence was cut short, and it might replace a better one.
            return Certified::Withheld("the run was interrupted".to_owned());
        }
        if let Some(why) = self.objection(&certificate, &missing) {
            return Certified::Withheld(why);
        }
        for (field, why) in missing {
            context.complain("warning", &format!("the certificate leaves out {field}: {why}"));
        }
        let is_interval = |field: &str| {
            certificate
                .claims
                .iter()
                .any(|(name, ranges)| *name == field && ranges.iter().any(|range| range.lower != range.upper))
        };
        for field in INTERVALS.into_iter().filter(|field| is_interval(field)) {
            context.complain(
                "note",
                &format!("the certificate proves an interval for {field}; `pomcheck verify` shows it"),
            );
        }
        Certified::Made(Box::new(certificate))
    }

    /// Why the certificate is worth nothing, or less than the earlier one.
    fn objection(&self, certificate: &Certificate, missing: &[(&str, Undecided)]) -> Option<String> {
        if !says_something(&certificate.claims, &certificate.model) {
            let fields = FIELDS.map(|(field, _)| field);
            let why = if !missing.is_empty() {
                missing.iter().map(|(field, why)| format!("{field}: {why}")).join("; ")
            } else if fields.into_iter().any(self.wants) {
                "there is no evidence for more than a trivial bound".to_owned()
            } else {
                format!("only these have evidence: {}", fields.join(", "))
            };
            return Some(format!("it would prove nothing ({why})"));
        }
        let earlier = self.earlier.as_ref()?;
        let late = missing.iter().filter(|(_, why)| why.kind() == UndecidedKind::Time);
        let late = late.map(|(field, _)| field).join(", ");
        if !late.is_empty() {
            return Some(format!("it would leave out {late} ({OUT_OF_TIME})"));
        }
        let field = sharper_in(earlier, certificate)?;
        Some(format!("it would prove a wider interval for {field} than the file claims"))
    }
}

/// A figure that the file, if it is a certificate for the same model, bounds more tightly than the new one.
fn sharper_in(text: &str, new: &Certificate) -> Option<&'static str> {
    let old = file::read_certificate(text, &ReadOptions::default()).ok()?;
    let is_comparable = old.horizon() == new.horizon() && old.model.is_same_process(&new.model);
    let tests = |of: &Certificate| of.alpha.as_ref().map(|evidence| evidence.tests.clone());
    let is_sharper = |(field, ranges): &&(&'static str, Vec<_>)| {
        let earlier = old.claims.iter().filter(|(name, _)| name == field).flat_map(|(_, ranges)| ranges);
        // Only α depends on a choice, that of the tests.
        (*field != "alpha" || tests(&old) == tests(new))
            && earlier.zip(ranges).any(|(old, new)| !Range::implies(new, old))
    };
    new.claims.iter().find(is_sharper).map(|(field, _)| *field).filter(|_| is_comparable)
}

pub struct Verify {
    pub certificate: Certificate,
    /// The model that it must be about.
    pub model: Option<Model>,
    /// The horizon that it must be about, if the user has stated one.
    pub horizon: Option<Horizon>,
}

pub struct Verified {
    pub certificate: Certificate,
    pub verification: Verification,
}

impl Verify {
    /// For reading the certificate, and for replaying it.
    pub fn budget(context: &Context) -> Budget {
        context.budget_until(95, 6 * DEFAULT_BUDGET)
    }

    pub fn run(self, context: &Context) -> Verified {
        let Self { certificate, model, horizon } = self;
        let mut verification = context.with_progress(None, |_| certificate.verify(&Self::budget(context)));
        let is_about = |expected: Model| match certificate.horizon() {
            Horizon::Infinite => expected.is_same_forever(&certificate.model),
            Horizon::Steps(_) => expected.is_same_process(&certificate.model),
        };
        if !model.is_none_or(is_about) || horizon.is_some_and(|horizon| horizon != certificate.horizon()) {
            verification.faults.insert(0, "the certificate is about another model, or another horizon".to_owned());
        }
        Verified { certificate, verification }
    }
}

impl Verified {
    pub fn status(&self) -> Status {
        match (self.verification.faults.is_empty(), self.verification.undecided.is_empty()) {
            (false, _) => Status::Violated,
            (true, false) => Status::Undecided,
            (true, true) => Status::Done,
        }
    }
}
