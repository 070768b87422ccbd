//! `check --coq`: the statements that were checked, as a Coq project.

use super::Findings;
use crate::base::error::{Error, Result, quoted};
use crate::jobs::Context;
use crate::lemma::coq::Statements;

impl Findings {
    /// The name and text of each file. Of a whole paper, a statement that has no translation is left out with a note.
    pub fn coq_project(&self, context: &Context) -> Result<Vec<(String, String)>> {
        let mut statements = Statements::default();
        for report in &self.reports {
            let name = report.name();
            let variant = name.split_once(':').map(|(_, variant)| variant);
            let lemma = report.claim.text.as_ref().and_then(|text| text.lemma(variant));
            let lemma = lemma.ok_or_else(|| {
                Error::new(format!("{} is no lemma file, so it has no statement in Coq", quoted(&name)))
            });
            match lemma.and_then(|lemma| statements.add(&name, lemma)) {
                Err(error) if self.scope.whole_papers => context.complain("note", &error.to_string()),
                found => drop(found?),
            }
        }
        for report in &self.lemmas {
            statements.add(&report.lemma.name, &report.lemma)?;
        }
        Ok(statements.project())
    }
}
