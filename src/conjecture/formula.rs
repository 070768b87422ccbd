//! A conjecture as text: a lemma of one line, about a model that it does not name.

use super::{Conjecture, Finding, Instance, Needs, Sides};
use crate::budget::Budget;
use crate::error::Result;
use crate::exact::Interval;
use crate::lemma::Statement;
use crate::lemma::evaluate::{Evaluator, Level, MOST_WORK, Process, Truth, Value};
use crate::lemma::numbers::{Cause, Meter};
use crate::lemma::tree::{Expr, Kind, Quantifier};
use crate::model::Policy;
use itertools::Itertools;
use std::sync::Arc;

/// A conjecture in the language of `pomcheck refute`, with its assumptions.
pub struct Formula {
    claim: Statement,
    assumptions: Vec<Statement>,
}

/// What is known of one instance so far. Each quantity is computed once, whichever statements read it.
pub(super) struct Facts {
    models: [Option<Arc<Process>>; 2],
    policy: Option<Policy>,
    budget: Budget,
    /// The quantities still to come, which share the time that is left.
    pub to_come: usize,
    /// Those that were read and decided; `None` for one that does not exist.
    quantities: Vec<(String, Option<Interval>)>,
}

/// The truth of a statement, with the comparison that decides it.
#[derive(Clone)]
pub(super) struct Answer {
    pub truth: Truth,
    pub sides: Option<Sides>,
}

impl From<Truth> for Answer {
    fn from(truth: Truth) -> Self {
        Self { truth, sides: None }
    }
}

impl Answer {
    pub fn map(self, change: impl FnOnce(Truth) -> Truth) -> Self {
        Self { truth: change(self.truth), ..self }
    }
}

impl Facts {
    pub fn of(instance: &Instance, budget: Budget) -> Self {
        let models = [Some(instance.model()), instance.other()].map(|model| model.cloned().map(Process::of_model));
        Self { models, policy: instance.policy().cloned(), budget, to_come: 0, quantities: Vec::new() }
    }

    pub fn evaluate<T>(&mut self, statement: &Statement, work: impl FnOnce(&mut Evaluator) -> T) -> T {
        let meter = Meter::new(MOST_WORK, self.budget);
        let mut evaluator = Evaluator::new(&statement.item, &meter);
        (evaluator.policy, evaluator.to_come) = (self.policy.as_ref(), self.to_come.max(statement.item.references));
        for (place, model) in self.models.iter().enumerate() {
            model.iter().for_each(|model| evaluator.set(place, &[], Value::Model(model.clone())));
        }
        let found = work(&mut evaluator);
        self.to_come = evaluator.to_come;
        for (name, number) in evaluator.read {
            let known = match number {
                Ok(number) => number.enclosure(&meter).map(Some),
                Err(gap) => (gap.cause == Cause::Undefined).then_some(None),
            };
            let is_new = self.quantities.iter().all(|(other, _)| *other != name);
            self.quantities.extend(known.filter(|_| is_new).map(|known| (name, known)));
        }
        found
    }

    pub fn answer(&mut self, statement: &Statement) -> Answer {
        self.evaluate(statement, |evaluator| {
            let truth = evaluator.truth(statement.claim()).unwrap_or_else(Truth::stopped);
            let enclosure = |value: &Value| value.number().ok()?.enclosure(evaluator.meter);
            let sides = truth.comparison.as_ref().and_then(|found| {
                let [left, right] = [&found.left, &found.right]
                    .map(|(span, x)| Some((statement.item.source.excerpt(*span), enclosure(x)?)));
                let at = found
                    .at
                    .iter()
                    .rev()
                    .filter_map(|(name, value)| Some(format!("{name} = {}", value.key()?)))
                    .join(", ");
                Some(Sides { left: left?, relation: found.relation.sign().to_owned(), right: right?, at })
            });
            Answer { truth, sides }
        })
    }

    /// That all of them are true.
    pub fn all(&mut self, statements: &[Statement]) -> Answer {
        let join = |all: Answer, later: Answer| Answer {
            sides: if all.truth.yields_to(&later.truth, Quantifier::Every) { later.sides } else { all.sides },
            truth: all.truth.join(later.truth, Quantifier::Every),
        };
        statements
            .iter()
            .map(|statement| self.answer(statement))
            .reduce(join)
            .unwrap_or_else(|| Truth::plain(true).into())
    }

    pub fn finding(&self, Answer { truth, sides }: Answer) -> Finding {
        Finding { sides, quantities: self.quantities.clone(), ..Finding::of_truth(&truth) }
    }
}

/// Whether an instance of these sizes can meet the hypotheses, each given with the statement that it is part of.
pub(super) fn allow<'a>(
    mut hypotheses: impl Iterator<Item = (&'a Statement, &'a Expr)>,
    sizes: [usize; 4],
    budget: &Budget,
) -> bool {
    hypotheses.all(|(statement, hypothesis)| {
        let (meter, model) = (Meter::new(MOST_WORK, *budget), Arc::new(Process::of_sizes(sizes)));
        let mut evaluator = Evaluator::new(&statement.item, &meter);
        (0..2).for_each(|place| evaluator.set(place, &[], Value::Model(model.clone())));
        !evaluator.truth(hypothesis).is_ok_and(|truth| truth.level == Level::False)
    })
}

impl Formula {
    /// Reads a conjecture such as `alpha(1) >= gamma / 2`.
    ///
    /// # Errors
    /// With the column and cause.
    pub fn parse(text: &str) -> Result<Self> {
        Ok(Self { claim: Statement::parse(text, "the conjecture")?, assumptions: Vec::new() })
    }

    /// Adds a hypothesis. An instance that misses it is not tested.
    ///
    /// # Errors
    /// With the column and cause.
    pub fn assuming(mut self, text: &str) -> Result<Self> {
        self.assumptions.push(Statement::parse(text, "the assumption")?);
        Ok(self)
    }

    fn parts(&self) -> impl Iterator<Item = &Statement> {
        self.assumptions.iter().chain([&self.claim])
    }
}

impl Conjecture for Formula {
    fn judge(&self, instance: &Instance, budget: &Budget) -> Finding {
        let mut facts = Facts::of(instance, *budget);
        facts.to_come = self.parts().map(|part| part.item.references).sum();
        let Answer { truth: hypothesis, mut sides } = facts.all(&self.assumptions);
        let truth = hypothesis.implies(|| {
            let conclusion = facts.answer(&self.claim);
            sides = conclusion.sides;
            Ok(conclusion.truth)
        });
        facts.finding(Answer { truth: truth.unwrap_or_else(Truth::stopped), sides })
    }

    fn needs(&self) -> Needs {
        self.parts().fold(Needs::default(), |needs, part| needs.and(part.needs))
    }

    fn allows(&self, sizes: [usize; 4], budget: &Budget) -> bool {
        let guard =
            if let Kind::Implies(both) = &self.claim.claim().kind { Some((&self.claim, &both[0])) } else { None };
        allow(self.assumptions.iter().map(|assumption| (assumption, assumption.claim())).chain(guard), sizes, budget)
    }
}
