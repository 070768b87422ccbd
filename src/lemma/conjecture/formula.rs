//! A conjecture as text: a lemma of one line, about a model that it does not name.

use super::{Conjecture, Finding, Instance, Needs};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::exact::{Interval, Q};
use crate::lemma::Statement;
use crate::lemma::evaluate::{Evaluator, Level, MOST_WORK, Outcome, Process, Truth, Value};
use crate::lemma::numbers::{Cause, Found, Meter};
use crate::lemma::parts::Parts;
use crate::lemma::search::{Figures, Judgement, Sides};
use crate::lemma::tree::{Expr, Kind, Quantifier};
use crate::model::Policy;
use itertools::Itertools;
use std::sync::Arc;

/// A conjecture in the language of `pomcheck refute`, with its assumptions.
pub struct Formula {
    claim: Statement,
    assumptions: Vec<Statement>,
    parts: Parts,
}

/// What is known of one instance so far. Each quantity is computed once, whichever statements read it.
pub(super) struct Facts {
    models: [Option<Arc<Process>>; 2],
    policy: Option<Policy>,
    budget: Budget,
    /// Steps of work for each statement, and those of all so far.
    limit: u64,
    work: u64,
    is_too_large: bool,
    /// The numbers in the statements so far.
    pub literals: Vec<Q>,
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
    pub fn of(instance: &Instance, budget: Budget, limit: u64) -> Self {
        let models = [Some(instance.model()), instance.other()].map(|model| model.cloned().map(Process::of_model));
        let (policy, literals, quantities) = (instance.policy().cloned(), Vec::new(), Vec::new());
        Self { models, policy, budget, limit, work: 0, is_too_large: false, literals, to_come: 0, quantities }
    }

    /// Runs `work` on a meter, and takes note of how much it was, or that it was too much.
    pub fn metered<T>(&mut self, work: impl FnOnce(&mut Self, &Meter) -> Found<T>) -> Found<T> {
        let meter = Meter::of_search(self.limit, self.budget);
        let found = work(self, &meter);
        self.work += meter.work();
        self.is_too_large |= found.as_ref().is_err_and(|gap| gap.cause == Cause::Limit);
        found
    }

    pub fn evaluate<T>(&mut self, statement: &Statement, work: impl FnOnce(&mut Evaluator) -> Found<T>) -> Found<T> {
        self.metered(|facts, meter| facts.evaluate_on(meter, statement, work))
    }

    fn evaluate_on<T>(&mut self, meter: &Meter, statement: &Statement, work: impl FnOnce(&mut Evaluator) -> T) -> T {
        let mut evaluator = Evaluator::new(&statement.item, meter);
        (evaluator.policy, evaluator.to_come) = (self.policy.as_ref(), self.to_come.max(statement.item.references));
        for (place, model) in self.models.iter().enumerate() {
            model.iter().for_each(|model| evaluator.set(place, &[], Value::Model(model.clone())));
        }
        let found = work(&mut evaluator);
        self.to_come = evaluator.to_come;
        for (name, number) in evaluator.read {
            let known = match number {
                Ok(number) => number.enclosure(meter).map(Some),
                Err(gap) => (gap.cause == Cause::Undefined).then_some(None),
            };
            let is_new = self.quantities.iter().all(|(other, _)| *other != name);
            self.quantities.extend(known.filter(|_| is_new).map(|known| (name, known)));
        }
        found
    }

    pub fn answer(&mut self, statement: &Statement) -> Answer {
        self.answer_and(statement, |_| ())
    }

    /// `then` may read what the evaluator has reached.
    fn answer_and(&mut self, statement: &Statement, then: impl FnOnce(&Evaluator)) -> Answer {
        let found = self.evaluate(statement, |evaluator| {
            let truth = evaluator.truth(statement.claim())?;
            then(evaluator);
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
                Some(Sides {
                    left: left?,
                    relation: found.relation.sign().to_owned(),
                    right: right?,
                    at,
                    role: found.role,
                })
            });
            Ok(Answer { truth, sides })
        });
        found.unwrap_or_else(|gap| Truth::stopped(gap).into())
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
        let (mut judgement, figures) = (Judgement::of(&truth), Figures { sides, quantities: self.quantities.clone() });
        (judgement.figures, judgement.is_too_large) =
            (figures, self.is_too_large && judgement.outcome == Outcome::Undecided);
        Finding { judgement, work: self.work, literals: self.literals.clone() }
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
        let claim = Statement::parse(text, "the conjecture")?;
        Ok(Self { parts: Parts::of(&claim.item), claim, assumptions: Vec::new() })
    }

    /// Adds a hypothesis. An instance that misses it is not tested.
    ///
    /// # Errors
    /// With the column and cause.
    pub fn assuming(mut self, text: &str) -> Result<Self> {
        self.assumptions.push(Statement::parse(text, "the assumption")?);
        Ok(self)
    }

    fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.assumptions.iter().chain([&self.claim])
    }
}

impl Conjecture for Formula {
    fn judge(&self, instance: &Instance, budget: &Budget) -> Finding {
        self.judge_within(instance, budget, MOST_WORK)
    }

    fn judge_within(&self, instance: &Instance, budget: &Budget, limit: u64) -> Finding {
        let (mut facts, mut unreached) = (Facts::of(instance, *budget, limit), Vec::new());
        facts.to_come = self.statements().map(|part| part.item.references).sum();
        let Answer { truth: hypothesis, mut sides } = facts.all(&self.assumptions);
        let truth = hypothesis.implies(|| {
            let conclusion = facts.answer_and(&self.claim, |evaluator| unreached = self.parts.unreached(evaluator));
            sides = conclusion.sides;
            Ok(conclusion.truth)
        });
        let mut finding = facts.finding(Answer { truth: truth.unwrap_or_else(Truth::stopped), sides });
        finding.judgement.unreached = unreached;
        finding
    }

    fn literals(&self, _: Option<&Instance>, _: &Budget) -> Vec<Q> {
        self.statements().flat_map(Statement::literals).collect()
    }

    fn needs(&self) -> Needs {
        self.statements().fold(Needs::default(), |needs, part| needs.and(part.needs))
    }

    fn allows(&self, sizes: [usize; 4], budget: &Budget) -> bool {
        let guard =
            if let Kind::Implies(both) = &self.claim.claim().kind { Some((&self.claim, &both[0])) } else { None };
        allow(self.assumptions.iter().map(|assumption| (assumption, assumption.claim())).chain(guard), sizes, budget)
    }
}
