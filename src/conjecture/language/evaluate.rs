//! The value of a term on an instance.

use super::real::{MOST_BITS, Real, Trouble, Worked};
use super::syntax::{Binary, Range, Reference, SIZES, Term, TermKind, Unary};
use crate::analysis::{Analysis, Settings};
use crate::belief::Prior;
use crate::budget::{Budget, Decided};
use crate::conjecture::Instance;
use crate::error::quoted;
use crate::exact::{Interval, Q, Z, count, q};
use crate::quantities::{Figure, Length};
use crate::structure::core_tests::Tests;
use num_traits::{Signed, ToPrimitive};
use std::collections::BTreeMap;
use std::num::NonZeroUsize;

/// Turns of all the ranges together, on one instance.
const MOST_TURNS: usize = 100_000;

/// Why a term has no value, in words.
#[derive(Clone)]
pub enum Gap {
    Missing(String),
    Unknown(String),
}

pub type Valued<T = Real> = Result<T, Gap>;

/// Which analysis a quantity comes from: of the second model, for these tests, this window and this prior.
type Choice = (bool, Option<usize>, Option<usize>, &'static str);

pub type Analyses = BTreeMap<Choice, Analysis>;

/// What is known of one instance so far.
pub struct Facts<'a> {
    /// `None` where only the sizes are known.
    instance: Option<&'a Instance>,
    sizes: [Option<usize>; 4],
    budget: &'a Budget,
    /// The quantities still to come, which share the time that is left.
    to_come: usize,
    pub analyses: Analyses,
    /// Each quantity that was read, under its full name.
    pub read: Vec<(String, Valued)>,
    /// The text that the spans point into.
    pub text: &'a str,
    pub variables: Vec<(&'a str, i64)>,
    turns: usize,
}

fn unary(function: Unary, x: Real) -> Worked {
    match function {
        Unary::Minus => x.negate(),
        Unary::Abs => x.abs(),
        Unary::Sqrt => x.power(q(1, 2).into()),
        Unary::Ln => x.ln(),
        Unary::Log2 => x.ln()?.divide(Real::from(count(2)).ln()?),
        Unary::Exp => x.exp(),
        Unary::Floor => x.negate()?.ceil().negate(),
        Unary::Ceil => Ok(x.ceil()),
    }
}

fn binary(operation: Binary, x: Real, y: Real) -> Worked {
    match operation {
        Binary::Add => x.add(y),
        Binary::Subtract => x.subtract(y),
        Binary::Multiply => x.multiply(y),
        Binary::Divide => x.divide(y),
        Binary::Power => x.power(y),
        Binary::Min => Ok(x.min(y)),
        Binary::Max => Ok(x.max(y)),
    }
}

/// The value of a term whose parts are plain numbers, if it is exact. The error is for one too long.
pub fn constant(term: &Term) -> Result<Option<Q>, String> {
    let plain = |term: &Term| match &term.kind {
        TermKind::Number(x) => Ok(Real::from(x.clone())),
        _ => Err(Trouble::Unknown("is no constant")),
    };
    let worked = match &term.kind {
        TermKind::Unary(function, x) => plain(x).and_then(|x| unary(*function, x)),
        TermKind::Chain(first, rest) => {
            plain(first).and_then(|x| rest.iter().try_fold(x, |x, (operation, y)| binary(*operation, x, plain(y)?)))
        }
        _ => return Ok(None),
    };
    match worked {
        Err(Trouble::TooLong) => Err(format!("this number is past the limit of {MOST_BITS} bits")),
        other => Ok(other.ok().and_then(|x| x.enclosure.exact().cloned())),
    }
}

/// Both values. What does not exist outweighs what is not known.
pub fn both(x: Valued, y: Valued) -> Valued<(Real, Real)> {
    match (x, y) {
        (Ok(x), Ok(y)) => Ok((x, y)),
        (Err(gap @ Gap::Missing(_)), _) | (_, Err(gap @ Gap::Missing(_))) | (Err(gap), _) | (_, Err(gap)) => Err(gap),
    }
}

impl<'a> Facts<'a> {
    pub fn of_sizes(sizes: [Option<usize>; 4], budget: &'a Budget) -> Self {
        let (analyses, read, variables) = Default::default();
        Self { instance: None, sizes, budget, to_come: 0, analyses, read, text: "", variables, turns: 0 }
    }

    pub fn of(instance: &'a Instance, references: usize, budget: &'a Budget) -> Self {
        Self { instance: Some(instance), to_come: references, ..Self::of_sizes(instance.sizes(), budget) }
    }

    /// The quantities that were read and decided; `None` for one that does not exist.
    pub fn known(self) -> Vec<(String, Option<Interval>)> {
        let known = self.read.into_iter().filter_map(|(name, value)| match value {
            Ok(real) => Some((name, Some(real.enclosure))),
            Err(Gap::Missing(_)) => Some((name, None)),
            Err(Gap::Unknown(_)) => None,
        });
        known.collect()
    }

    fn explain(&self, term: &Term, worked: Worked) -> Valued {
        let shown = || quoted(&self.text[term.span.clone()]);
        worked.map_err(|trouble| match trouble {
            Trouble::Undefined(what) => Gap::Missing(format!("{} {what}", shown())),
            Trouble::Unknown(what) => Gap::Unknown(format!("{} {what}", shown())),
            Trouble::TooLong => Gap::Unknown(format!("{} is past the limit of {MOST_BITS} bits", shown())),
        })
    }

    fn combine(&self, term: &Term, operation: Binary, x: Valued, y: Valued) -> Valued {
        let (x, y) = both(x, y)?;
        self.budget.check().map_err(|why| Gap::Unknown(why.to_string()))?;
        self.explain(term, binary(operation, x, y))
    }

    pub fn value(&mut self, term: &'a Term) -> Valued {
        match &term.kind {
            TermKind::Number(x) => Ok(x.clone().into()),
            TermKind::Variable(depth) => Ok(q(self.variables[*depth].1, 1).into()),
            TermKind::Size(size) => self.sizes[*size]
                .map(|n| count(n).into())
                .ok_or_else(|| Gap::Missing(format!("`{}` does not exist", SIZES[*size]))),
            TermKind::Quantity(reference) => self.quantity(reference),
            TermKind::Unary(function, x) => self.value(x).and_then(|x| self.explain(term, unary(*function, x))),
            TermKind::Chain(first, rest) => rest.iter().fold(self.value(first), |x, (operation, y)| {
                let y = self.value(y);
                self.combine(term, *operation, x, y)
            }),
            TermKind::Over(operation, range, body) => {
                let values = self.over(range, |facts| facts.value(body))?;
                let empty = || match operation {
                    Binary::Add => Ok(count(0).into()),
                    _ => self.explain(term, Err(Trouble::Undefined("has no step to range over"))),
                };
                values.into_iter().reduce(|x, y| self.combine(term, *operation, x, y)).unwrap_or_else(empty)
            }
        }
    }

    /// What `body` gives for each value of the range's variable.
    pub fn over<T>(&mut self, range: &'a Range, mut body: impl FnMut(&mut Self) -> T) -> Valued<Vec<T>> {
        let ends = [self.whole(&range.first)?, self.whole(&range.last)?].map(|end| end.to_i32().map(i64::from));
        let [Some(first), Some(last)] = ends else { return Err(Gap::Unknown("a range ends past 32 bits".to_owned())) };
        self.turns = self.turns.saturating_add(usize::try_from(last - first + 1).unwrap_or(0));
        if self.turns > MOST_TURNS {
            return Err(Gap::Unknown(format!("the ranges hold more than {MOST_TURNS} values")));
        }
        let turn = |value: i64| {
            self.budget.check().map_err(|why| Gap::Unknown(why.to_string()))?;
            self.variables.push((&range.variable, value));
            let found = body(self);
            self.variables.pop();
            Ok(found)
        };
        (first..=last).map(turn).collect()
    }

    /// A step or a length.
    fn whole(&mut self, term: &'a Term) -> Valued<Z> {
        let value = self.value(term)?;
        let shown = || quoted(&self.text[term.span.clone()]);
        match value.rational() {
            Some(x) if x.is_integer() => Ok(x.to_integer()),
            None if value.enclosure.lower().ceil() <= *value.enclosure.upper() => {
                Err(Gap::Unknown(format!("{} is not known exactly", shown())))
            }
            _ => Err(Gap::Missing(format!("{} is not a whole number", shown()))),
        }
    }

    fn quantity(&mut self, reference: &'a Reference) -> Valued {
        let Some(instance) = self.instance else { return Err(Gap::Unknown(String::new())) };
        let length = reference.length.as_ref().map(|term| self.whole(term)).transpose()?;
        let index = reference.index.as_ref().map(|term| self.whole(term)).transpose()?;
        let mut name = format!("{}{}", if reference.of_other { "other." } else { "" }, reference.name);
        match &length {
            Some(length) if reference.prior == Prior::default() => name += &format!("({length})"),
            Some(length) => name += &format!("({length}, {})", reference.prior.name()),
            None => {}
        }
        name.extend(index.as_ref().map(|index| format!("[{index}]")));
        if let Some((_, found)) = self.read.iter().find(|(read, _)| *read == name) {
            return found.clone();
        }
        let found = match self.compute(instance, reference, length, index) {
            Ok(Some(number)) => Ok(number),
            Ok(None) => Err(Gap::Missing(format!("`{name}` does not exist"))),
            Err(why) => Err(Gap::Unknown(format!("`{name}`: {why}"))),
        };
        // Past this, a long range would spend its time on looking names up.
        if self.read.len() < 1_000 {
            self.read.push((name, found.clone()));
        }
        found
    }

    fn compute(
        &mut self,
        instance: &Instance,
        reference: &Reference,
        length: Option<Z>,
        index: Option<Z>,
    ) -> Decided<Option<Real>> {
        let Reference { quantity, of_other, prior, .. } = *reference;
        let models = [Some(instance.model()), instance.other()];
        let (Some(model), other) = (models[usize::from(of_other)], models[usize::from(!of_other)]) else {
            return Ok(None);
        };
        if length.as_ref().is_some_and(|length| !length.is_positive()) {
            return Ok(None);
        }
        // Tests and windows end at the horizon.
        let length = length.map(|length| length.to_usize().unwrap_or(usize::MAX).min(model.horizon()));
        let (m, window) = if quantity.length() == Some(Length::Futures) { (length, None) } else { (None, length) };
        let analysis = self.analyses.entry((of_other, m, window, prior.name())).or_insert_with(|| {
            let settings = Settings {
                tests: m.map(Tests::Futures),
                window: window.and_then(NonZeroUsize::new),
                prior,
                lists_histories: true,
                other: other.cloned(),
                policy: instance.policy().cloned(),
                ..Settings::default()
            };
            Analysis::with(model.clone(), *self.budget, settings)
        });
        analysis.budget = self.budget.share(self.to_come);
        self.to_come = self.to_come.saturating_sub(1);
        let figure = (quantity.compute)(analysis)?;
        if let Some(square) = quantity.square.and_then(|square| square(analysis))
            && let Ok(root) = Real::from(square).power(q(1, 2).into())
        {
            return Ok(Some(root));
        }
        let number = match (index, &figure) {
            (Some(index), Figure::List(items)) => {
                let place = usize::try_from(index - quantity.steps.map_or(0, |steps| steps.first));
                place.ok().and_then(|place| quantity.summary(items.get(place)?))
            }
            _ => quantity.summary(&figure),
        };
        Ok(number.map(Real::from))
    }
}
