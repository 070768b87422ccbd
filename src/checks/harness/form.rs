//! A statement or a false variant, run on generated, stored or given instances.

use super::report::{Report, WITNESS_FORMAT};
use super::run::Runner;
use super::{Check, Variant};
use crate::base::Verdict;
use crate::base::budget::Budget;
use crate::base::error::{Result, unknown};
use crate::base::shard::Shard;
use crate::format::json::Node;
use crate::lemma::search::Extent;
use crate::lemma::tree::Item;
use crate::solve::analysis::Analysis;
use std::sync::Arc;

/// About the entries of the largest model that is kept as the tightest instance.
const MOST_KEPT_ENTRIES: usize = 20_000;

/// The search for a counterexample that is known to exist, and is not stored, may go on for so many instances.
const UNTIL_REFUTED: usize = 26_000;

/// The instance of a witness file, and its comment.
pub(super) type Stored<'a> = (Node<'a>, Option<String>);

/// Which instances a form is run on.
#[derive(Clone, Copy)]
pub struct Plan {
    /// The stored witnesses come first, and one of them is the one shown.
    pub stored: bool,
    pub generated: usize,
    /// The search of a lemma only draws.
    pub sampling_only: bool,
}

impl Plan {
    /// So many generated instances, and no stored one.
    pub fn random(generated: usize) -> Self {
        Self { stored: false, generated, sampling_only: false }
    }

    pub(super) fn extent(self) -> Extent {
        Extent { instances: Some(self.generated), is_plain: self.sampling_only, has_budget: false }
    }
}

/// A statement, or one of its false variants, ready to run.
#[derive(Clone, Copy)]
pub struct Form<'a> {
    pub check: &'a Check,
    pub variant: Option<Variant>,
    pub(super) runner: &'a dyn Runner,
}

impl Form<'_> {
    /// The id, followed for a variant by `:` and its name.
    pub fn name(&self) -> String {
        self.blank().name()
    }

    /// Its text, if it has one.
    pub fn lemma(&self) -> Option<&Arc<Item>> {
        self.runner.lemma()
    }

    /// That of a plain run. A search ends at its first counterexample, so a stored one stands in for it.
    pub fn plan(&self) -> Plan {
        let generated = match self.lemma().is_some() && self.has_counterexample() {
            true if self.stored().next().is_some() => 0,
            true => UNTIL_REFUTED.max(self.check.instances),
            false => self.check.instances,
        };
        Plan { stored: true, ..Plan::random(generated) }
    }

    pub(super) fn has_counterexample(&self) -> bool {
        self.variant.is_some() || self.check.subject().has_counterexample()
    }

    /// The report on no instances.
    pub(super) fn blank(&self) -> Report {
        Report { checked_as: self.check.checked_as, variant: self.variant, ..Report::blank(self.check.claim) }
    }

    /// `is_given` says that the instance is the user's, which need not satisfy an assumption.
    pub(super) fn run(&self, is_given: bool, budget: &Budget, fill: impl FnOnce(&mut Report)) -> Report {
        let (claim, mut report) = (self.check.subject(), Report { budget: *budget, ..self.blank() });
        fill(&mut report);
        if report.is_of_evident_reading() && report.verdict == Verdict::Holds {
            report.preface("in the reading that its erratum gives".to_owned());
        }
        if self.check.checked_as.is_some() && matches!(report.verdict, Verdict::Holds | Verdict::Violated) {
            report.preface(format!(
                "what was tested is {}, with our constant, and not the printed statement, which hides its own",
                claim.id
            ));
        }
        let may_fail = self.has_counterexample() || is_given && claim.is_condition();
        report.contradicts |= report.verdict == Verdict::Violated && !may_fail;
        report
    }

    pub fn on_random(&self, count: usize, seed: u64, budget: &Budget) -> Report {
        self.whole(Plan::random(count), seed, budget)
    }

    pub fn whole(&self, plan: Plan, seed: u64, budget: &Budget) -> Report {
        self.join(plan, [self.part(plan, Shard::WHOLE, seed, budget)], budget)
    }

    pub fn on_model(&self, analysis: &Analysis, seed: u64, budget: &Budget) -> Report {
        let (model, states) = (analysis.model(), analysis.model().states().unwrap_or(1));
        self.run(true, budget, |report| {
            report.is_large =
                model.horizon() * (states + model.observations()) * (states + model.actions()) > MOST_KEPT_ENTRIES;
            self.runner.model(report, analysis, seed, budget);
        })
    }

    /// The instances of the stored witnesses for this form.
    pub(super) fn stored(&self) -> impl Iterator<Item = Stored<'static>> {
        let claim = self.check.subject();
        let files = claim.witnesses().map(|text| {
            parse(text).unwrap_or_else(|fault| panic!("a stored witness of {} is malformed: {fault}", claim.id))
        });
        let own = files.filter(|(form, _)| form.variant.map(|v| v.name) == self.variant.map(|v| v.name));
        let of_entry = claim.counterexample.iter().filter(|_| self.variant.is_none());
        let of_entry = of_entry.map(|text| (Node::parse(text).expect("it was read with its entry"), None));
        own.map(|(_, stored)| stored).chain(of_entry)
    }

    pub(super) fn add_stored(&self, report: &mut Report, (node, comment): Stored, budget: &Budget) {
        if report.witness.is_none() {
            report.comment = comment;
        }
        self.runner
            .file(report, node, budget)
            .unwrap_or_else(|fault| panic!("a stored witness of {} is malformed: {fault}", self.check.claim.id));
    }

    #[cfg(test)]
    pub fn on_each_stored(&self, budget: &Budget) -> Vec<Report> {
        self.stored().map(|node| self.run(false, budget, |report| self.add_stored(report, node, budget))).collect()
    }

    /// A shard may have been written when the statement was read differently. So a counterexample that
    /// goes against its status is tried again, and if it misses the hypotheses, the shard shows nothing.
    pub fn reconsider(&self, part: Report, budget: &Budget) -> Report {
        let Some(witness) = part.witness.as_ref().filter(|_| !self.has_counterexample()) else { return part };
        let (instance, mut again) = (witness.instance.to_string(), self.blank());
        let read = Node::parse(&instance).and_then(|node| self.runner.file(&mut again, node, budget));
        if read.is_err() || again.verdict != Verdict::HypothesisNotMet {
            return part;
        }
        again.preface("a shard is not counted, since its counterexample misses the hypotheses".to_owned());
        Report { instances: part.instances, ..again }
    }
}

/// The form that a witness file names, and its instance.
fn parse(text: &str) -> Result<(Form<'static>, Stored<'_>)> {
    let node = Node::parse(text.trim_start_matches('\u{feff}'))?;
    node.format(&[WITNESS_FORMAT])?;
    let fields = node.fields(&["format", "comment", "claim", "variant", "instance"])?;
    let id = fields.need("claim")?;
    let check = crate::checks::find(&id.text()?).map_err(|cause| id.error(cause))?;
    let form = match fields.get("variant") {
        Some(name) => check.variant(&name.text()?).map_err(|cause| name.error(cause))?,
        None => check.statement(),
    };
    Ok((form, (fields.need("instance")?, fields.get("comment").and_then(|comment| comment.text().ok()))))
}

impl Check {
    pub fn variant(&self, name: &str) -> std::result::Result<Form<'_>, String> {
        let found =
            self.variants().find(|form| form.variant.is_some_and(|variant| variant.name.eq_ignore_ascii_case(name)));
        found.ok_or_else(|| unknown("variant", name, self.variants().filter_map(|form| Some(form.variant?.name))))
    }
}

/// Checks the instance of a `witness/1` file.
pub fn replay(text: &str, budget: &Budget) -> Result<Report> {
    let (form, (node, _)) = parse(text)?;
    let mut read = Ok(());
    let report = form.run(true, budget, |report| read = form.runner.file(report, node, budget));
    read.map(|()| report)
}
