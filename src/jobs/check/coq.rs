//! `check --coq`: the statements that were checked and what their instances show, as a Coq project.

use super::Findings;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result, quoted};
use crate::base::{Verdict, workers};
use crate::format::json::Node;
use crate::jobs::Context;
use crate::lemma::check::{Check, Example, Part};
use crate::lemma::coq::{Shows, Statements, Theorem};
use crate::lemma::tree::Item;
use std::time::Duration;

/// For finding and writing the instance of one lemma.
const TIME_FOR_ONE: Duration = Duration::from_secs(30);

/// What a check found, as far as a theorem needs it.
struct Checked<'a> {
    /// As a report has it, and as Coq has it.
    names: [String; 2],
    lemma: &'a Item,
    is_violated: bool,
    /// The counterexample, or else the tightest instance.
    example: Option<&'a Example>,
}

impl Checked<'_> {
    fn replayed(&self, budget: Budget) -> Option<Part> {
        let text = self.example?.instance.to_string();
        let node = Node::parse(&text).ok()?;
        Check::of(self.lemma).on_instance(&node, node.members().ok()?, budget).ok()
    }

    /// A note says why there is none, or why it is only attempted.
    fn theorem(&self, context: &Context) -> Option<Theorem> {
        let ([shown, name], budget) = (&self.names, Budget::new(TIME_FOR_ONE));
        let (shows, what) =
            if self.is_violated { (Shows::Refutation, "refutation") } else { (Shows::Instance, "instance") };
        let found = workers::on_deep_stack(|| {
            let instance = match shows {
                Shows::Refutation => self.replayed(budget).and_then(|part| part.witness).map(|(_, instance)| instance),
                Shows::Instance => {
                    let tightest = || Some(self.replayed(budget)?.tightest?.example);
                    Check::of(self.lemma).small_instance(budget).or_else(tightest)
                }
            };
            Theorem::of(shows, name, self.lemma, &instance.ok_or("no small instance was found")?, budget)
        });
        let note = match &found {
            Ok(theorem) => theorem
                .doubt
                .map(|why| format!("Coq will attempt the {what} of {}, and say if it fails: {why}", quoted(shown))),
            Err(why) => Some(format!("{} has no {what} in Coq: {why}", quoted(shown))),
        };
        note.iter().for_each(|note| context.complain("note", note));
        found.ok()
    }
}

impl Findings {
    /// The name and text of each file. Of a whole paper, a statement that has no translation is left out with a note.
    pub fn coq_project(&self, context: &Context) -> Result<Vec<(String, String)>> {
        let (mut statements, mut theorems) = (Statements::default(), Vec::new());
        for report in &self.reports {
            let name = report.name();
            let variant = name.split_once(':').map(|(_, variant)| variant);
            let lemma = report.claim.text.as_ref().and_then(|text| text.lemma(variant));
            let lemma = lemma.ok_or_else(|| {
                Error::new(format!("{} is no lemma file, so it has no statement in Coq", quoted(&name)))
            });
            match lemma.and_then(|lemma| Ok((lemma, statements.add(&name, lemma)?))) {
                Ok((lemma, in_coq)) if report.tested > 0 => {
                    // A violation of the explicit form of a statement is none of the statement.
                    let is_violated = report.verdict == Verdict::Violated && report.checked_as.is_none();
                    let example =
                        report.witness.as_ref().or(report.tightest.as_ref()).and_then(|own| report.example(own));
                    let checked = Checked { names: [name, in_coq], lemma, is_violated, example: example.as_ref() };
                    theorems.extend(checked.theorem(context));
                }
                Err(error) if self.scope.whole_papers => context.complain("note", &error.to_string()),
                found => drop(found?),
            }
        }
        for report in &self.lemmas {
            let names = [report.name(), statements.add(&report.lemma.name, &report.lemma)?];
            let example = report.witness.as_ref().or(report.tightest.as_ref());
            let checked = Checked { names, lemma: &report.lemma, is_violated: report.witness.is_some(), example };
            theorems.extend((report.tally.tested > 0).then(|| checked.theorem(context)).flatten());
        }
        Ok(statements.project(&theorems))
    }
}
