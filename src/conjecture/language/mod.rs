//! Conjectures written as text, over the table of quantities.

mod evaluate;
mod identity;
pub(crate) mod inquiry;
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
use evaluate::Facts;
use logic::{Level, Truth};
use syntax::{Quantifier, Statement};

struct Written {
    text: String,
    statement: Statement,
    needs: Needs,
    /// How often it names a quantity.
    references: usize,
}

impl Written {
    /// `role` is what an error calls the text.
    fn parse(text: &str, role: &str) -> Result<Self> {
        let (statement, needs, references) = parse::parse(text).map_err(|fault| fault.shown_in(text, role))?;
        Ok(Self { text: text.to_owned(), statement, needs, references })
    }
}

/// Whether an instance of these sizes can meet the hypotheses, each given with its text.
fn allow<'a>(
    hypotheses: impl IntoIterator<Item = (&'a String, &'a Statement)>,
    sizes: [usize; 4],
    budget: &'a Budget,
) -> bool {
    let mut facts = Facts::of_sizes(sizes.map(Some), budget);
    hypotheses.into_iter().all(|(text, statement)| {
        facts.text = text;
        facts.truth(statement).level != Level::False
    })
}

/// A conjecture in the language of `pomcheck refute`, with its assumptions.
pub struct Formula {
    claim: Written,
    assumptions: Vec<Written>,
}

impl Formula {
    /// Reads a conjecture such as `alpha(1) >= gamma / 2`.
    ///
    /// # Errors
    /// With the column and cause.
    pub fn parse(text: &str) -> Result<Self> {
        Ok(Self { claim: Written::parse(text, "conjecture")?, assumptions: Vec::new() })
    }

    /// Adds a hypothesis. An instance that misses it is not tested.
    ///
    /// # Errors
    /// With the column and cause.
    pub fn assuming(mut self, text: &str) -> Result<Self> {
        self.assumptions.push(Written::parse(text, "assumption")?);
        Ok(self)
    }

    fn parts(&self) -> impl Iterator<Item = &Written> {
        self.assumptions.iter().chain([&self.claim])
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
        let mut facts = Facts::of(instance, self.parts().map(|written| written.references).sum(), budget);
        self.truth(&mut facts).finding(facts.known())
    }

    fn needs(&self) -> Needs {
        self.parts().fold(Needs::default(), |needs, written| needs.and(written.needs))
    }

    fn allows(&self, sizes: [usize; 4], budget: &Budget) -> bool {
        let hypothesis = match &self.claim.statement {
            Statement::Implies(both) => Some((&self.claim.text, &both[0])),
            _ => None,
        };
        let assumptions = self.assumptions.iter().map(|written| (&written.text, &written.statement));
        allow(assumptions.chain(hypothesis), sizes, budget)
    }
}
