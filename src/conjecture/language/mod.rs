//! Conjectures written as text, over the table of quantities.

mod evaluate;
mod identity;
mod logic;
mod names;
mod parse;
mod real;
mod syntax;
#[cfg(test)]
mod tests;
mod tokens;

pub(crate) use names::quantities;

use super::{Conjecture, Finding, Instance, Needs};
use crate::budget::Budget;
use crate::error::Result;
use evaluate::{Facts, Gap};
use logic::{Level, Truth};
use syntax::{Quantifier, Statement};

struct Written {
    text: String,
    statement: Statement,
}

/// A conjecture in the language of `pomcheck refute`, with its assumptions.
pub struct Formula {
    claim: Written,
    assumptions: Vec<Written>,
    needs: Needs,
    references: usize,
}

impl Formula {
    /// Reads a conjecture such as `alpha(1) >= gamma / 2`.
    ///
    /// # Errors
    /// With the column and cause.
    pub fn parse(text: &str) -> Result<Self> {
        let (statement, needs, references) = parse::parse(text).map_err(|fault| fault.shown_in(text, "conjecture"))?;
        Ok(Self { claim: Written { text: text.to_owned(), statement }, assumptions: Vec::new(), needs, references })
    }

    /// Adds a hypothesis. An instance that misses it is not tested.
    ///
    /// # Errors
    /// With the column and cause.
    pub fn assuming(mut self, text: &str) -> Result<Self> {
        let (statement, needs, references) = parse::parse(text).map_err(|fault| fault.shown_in(text, "assumption"))?;
        self.assumptions.push(Written { text: text.to_owned(), statement });
        self.needs = Needs { other: self.needs.other || needs.other, policy: self.needs.policy || needs.policy };
        self.references += references;
        Ok(self)
    }

    fn truth<'a>(&'a self, facts: &mut Facts<'a>) -> Truth {
        let of = |facts: &mut Facts<'a>, written: &'a Written| {
            facts.text = &written.text;
            facts.truth(&written.statement)
        };
        let hypotheses = self.assumptions.iter().map(|written| of(facts, written)).collect();
        facts.given(Truth::join(Quantifier::Every, hypotheses), |facts| of(facts, &self.claim))
    }
}

impl Conjecture for Formula {
    fn judge(&self, instance: &Instance, budget: &Budget) -> Finding {
        let mut facts = Facts::of(instance, self.references, budget);
        let Truth { level, slack, is_vacuous, sides, missing, doubt } = self.truth(&mut facts);
        let finding = match (level, missing) {
            (Level::False, _) => Finding::violated().with_slack(slack),
            (_, Some(what)) => Finding::skipped(what),
            (Level::Unknown, None) => Finding::undecided(doubt.unwrap_or_default()),
            (Level::True, None) if is_vacuous => Finding::hypothesis_not_met().with_slack(slack),
            (Level::True, None) => Finding::holds().with_slack(slack),
        };
        let known = facts.read.into_iter().filter_map(|(name, value)| match value {
            Ok(real) => Some((name, Some(real.enclosure))),
            Err(Gap::Missing(_)) => Some((name, None)),
            Err(Gap::Unknown(_)) => None,
        });
        Finding { sides, quantities: known.collect(), ..finding }
    }

    fn needs(&self) -> Needs {
        self.needs
    }

    fn allows(&self, sizes: [usize; 4], budget: &Budget) -> bool {
        let hypothesis = match &self.claim.statement {
            Statement::Implies(both) => Some((&self.claim.text, &both[0])),
            _ => None,
        };
        let mut facts = Facts::of_sizes(sizes.map(Some), budget);
        self.assumptions.iter().map(|written| (&written.text, &written.statement)).chain(hypothesis).all(
            |(text, statement)| {
                facts.text = text;
                facts.truth(statement).level != Level::False
            },
        )
    }
}
