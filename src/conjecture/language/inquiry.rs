//! A conjecture that is another program's function. It asks about each instance in the language, so
//! its arithmetic is as exact as a formula's.

use super::evaluate::{Analyses, Facts, Gap};
use super::logic::{Level, Truth};
use super::syntax::{Quantifier, Statement};
use super::{Written, allow};
use crate::budget::Budget;
use crate::conjecture::{Conjecture, Finding, Instance, Needs};
use crate::error::{Error, Result, quoted};
use crate::exact::Interval;

/// The function, as its program gives it.
pub struct Function {
    /// Tells it from another function of the same name.
    pub mark: String,
    /// What it speaks of.
    pub needs: Needs,
    /// Calls it.
    pub judge: Box<dyn Fn(Inquiry) -> Finding + Send + Sync>,
}

/// Why a question has no answer.
pub enum Unanswered {
    /// The question is at fault.
    Refused(Error),
    /// The function can go no further on this instance, of which this is the finding.
    Stopped(Box<Finding>),
}

impl From<Error> for Unanswered {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

/// The questions about one instance. Each quantity is computed once.
pub struct Inquiry {
    instance: Instance,
    budget: Budget,
    needs: Needs,
    analyses: Analyses,
    quantities: Vec<(String, Option<Interval>)>,
    /// Each statement that was decided, and whether it may steer the search.
    answers: Vec<(Truth, bool)>,
}

impl Inquiry {
    /// The instance.
    pub fn instance(&self) -> &Instance {
        &self.instance
    }

    fn with_facts<T>(&mut self, written: &Written, read: impl for<'a> FnOnce(&mut Facts<'a>, &'a Statement) -> T) -> T {
        let mut facts = Facts::of(&self.instance, written.references, &self.budget);
        (facts.analyses, facts.text) = (std::mem::take(&mut self.analyses), &written.text);
        let found = read(&mut facts, &written.statement);
        self.analyses = std::mem::take(&mut facts.analyses);
        for (name, value) in facts.known() {
            if self.quantities.iter().all(|(other, _)| *other != name) {
                self.quantities.push((name, value));
            }
        }
        found
    }

    fn parse(&self, text: &str) -> Result<Written> {
        let written = Written::parse(text, "conjecture")?;
        let lacks = |what| Err(Error::new(format!("{} needs \"{what}\" among the function's `needs`", quoted(text))));
        match written.needs {
            Needs { other: true, .. } if !self.needs.other => lacks("other"),
            Needs { policy: true, .. } if !self.needs.policy => lacks("policy"),
            _ => Ok(written),
        }
    }

    fn finding(&self, truth: Truth) -> Finding {
        truth.finding(self.quantities.clone())
    }

    fn stopped(&self, truth: Truth) -> Unanswered {
        Unanswered::Stopped(Box::new(self.finding(truth)))
    }

    /// Whether the statement is true, and the number of this answer.
    ///
    /// # Errors
    /// If it is malformed, reads what does not exist, or cannot be decided.
    pub fn decide(&mut self, text: &str) -> std::result::Result<(bool, usize), Unanswered> {
        let written = self.parse(text)?;
        let truth = self.with_facts(&written, |facts, statement| facts.truth(statement));
        if !truth.is_settled() {
            return Err(self.stopped(truth));
        }
        let (is_true, steers) = (truth.level == Level::True, written.references > 0 && truth.sides.is_some());
        self.answers.push((truth, steers));
        Ok((is_true, self.answers.len() - 1))
    }

    /// The value of a term, which with `exactly` must be a fraction.
    ///
    /// # Errors
    /// As [`Self::decide`].
    pub fn value(&mut self, text: &str, exactly: bool) -> std::result::Result<Interval, Unanswered> {
        let written = self.parse(&format!("exists({text})"))?;
        let found = self.with_facts(&written, |facts, statement| match statement {
            Statement::Exists(term) => Some(facts.value(term)),
            _ => None,
        });
        let found = found.ok_or_else(|| Error::new(format!("{} is no number", quoted(text))))?;
        let sharp = found.and_then(|real| match real.rational() {
            None if exactly => Err(Gap::Unknown(format!("{} is not known exactly", quoted(text)))),
            exact => Ok(exact.map_or(real.enclosure, Interval::from)),
        });
        sharp.map_err(|gap| self.stopped(Truth::open(gap)))
    }

    /// The answer that the function's own true or false is taken to rest on: for false the last, as
    /// where a loop stops, and for true the narrowest of those like the last. It decides nothing.
    fn ground(&self, is_true: bool, answer: Option<usize>) -> Truth {
        let mut steering = self.answers.iter().rev().filter(|(_, steers)| *steers).map(|(truth, _)| truth).peekable();
        let last = steering.peek().copied();
        let like_last = steering.filter(|truth| last.is_some_and(|last| last.level == truth.level));
        let guess = if is_true { like_last.min_by(|x, y| x.slack.abs().total_cmp(&y.slack.abs())) } else { last };
        match answer.and_then(|number| self.answers.get(number)).map(|(truth, _)| truth).or(guess).cloned() {
            Some(truth) if (truth.level == Level::True) == is_true => truth,
            Some(truth) => truth.negated(),
            None => Truth { slack: f64::NAN, ..Truth::plain(is_true) },
        }
    }

    /// Takes note of a hypothesis, which is the answer of that number if it is one.
    ///
    /// # Errors
    /// If it is false.
    pub fn assume(&mut self, is_true: bool, answer: Option<usize>) -> std::result::Result<(), Unanswered> {
        if !is_true {
            return Err(self.stopped(self.ground(false, answer).unmet()));
        }
        self.answers.iter_mut().for_each(|(_, steers)| *steers = false);
        Ok(())
    }

    /// The finding for what the function returned, which is the answer of that number if it is one.
    pub fn conclude(&self, is_true: bool, answer: Option<usize>) -> Finding {
        let truth = self.ground(is_true, answer);
        self.finding(Truth { is_vacuous: truth.is_vacuous && answer.is_some(), ..truth })
    }
}

/// A function, which is called only on the instances that meet some written assumptions.
pub struct Assuming<'a> {
    function: &'a Function,
    assumptions: Vec<Written>,
}

impl<'a> Assuming<'a> {
    pub fn new(function: &'a Function, assumptions: &[String]) -> Result<Self> {
        let assumptions = assumptions.iter().map(|text| Written::parse(text, "assumption")).collect::<Result<_>>()?;
        Ok(Self { function, assumptions })
    }
}

impl Conjecture for Assuming<'_> {
    fn judge(&self, instance: &Instance, budget: &Budget) -> Finding {
        let (analyses, quantities, answers) = Default::default();
        let mut inquiry =
            Inquiry { instance: instance.clone(), budget: *budget, needs: self.needs(), analyses, quantities, answers };
        let truth = |written| inquiry.with_facts(written, |facts, statement| facts.truth(statement));
        match Truth::join(Quantifier::Every, self.assumptions.iter().map(truth).collect()) {
            hypothesis if hypothesis.level == Level::False => inquiry.finding(hypothesis.unmet()),
            hypothesis if !hypothesis.is_settled() => inquiry.finding(hypothesis),
            _ => (self.function.judge)(inquiry),
        }
    }

    fn needs(&self) -> Needs {
        self.assumptions.iter().fold(self.function.needs, |needs, written| needs.and(written.needs))
    }

    fn allows(&self, sizes: [usize; 4], budget: &Budget) -> bool {
        allow(self.assumptions.iter().map(|written| (&written.text, &written.statement)), sizes, budget)
    }
}
