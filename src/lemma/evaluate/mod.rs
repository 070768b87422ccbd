//! The exact back end: the value of an expression, and the truth of a statement, on one instance.

mod builtins;
mod distance;
pub mod family;
mod folds;
mod histories;
mod logic;
mod operators;
mod process;
mod products;
mod psr;
mod tables;
mod truth;
mod value;

pub use super::numbers::MOST_WORK;
pub use distance::Distance;
pub use family::member;
pub use folds::Values;
pub use histories::extreme_choices;
pub use process::{Process, Request, entry_price, price};
pub use tables::Tables;
pub use truth::{Comparison, Level, Outcome, Role, Truth};
pub use value::{Aim, History, Key, Plan, Policy, Rules, Value};

use super::numbers::{Array, Cause, Found, Gap, Meter, Number};
use super::source::Span;
use super::tree::{Expr, GlobalKind, Item, Kind, Quantifier, Reference, Type};
use crate::solve::belief::Prior;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Levels of expressions, through all calls that have not returned.
const MOST_DEPTH: usize = 3_000;
/// Results that are kept for another use.
const MOST_REMEMBERED: usize = 100_000;
/// Quantities that are listed beside a counterexample.
const MOST_READ: usize = 1_000;

pub struct Evaluator<'a> {
    pub item: &'a Item,
    pub meter: &'a Meter,
    /// A `let` is computed when it is first read.
    globals: Vec<Option<Found<Value>>>,
    /// Of the `given`s that have indices.
    entries: BTreeMap<(usize, Vec<Key>), Value>,
    /// The local variables of all calls. Those of the innermost start at `base`.
    locals: Vec<Value>,
    base: usize,
    /// The open policy whose quantifier can be moved into the statement at hand.
    goal: Option<(u64, Quantifier)>,
    /// A `given` is an open policy, and no types have shown that its uses are linear.
    has_open_given: bool,
    /// Nothing reads the distance of the statement at hand.
    ignores_distance: bool,
    /// By the address of a function or family, and by its arguments.
    calls: FxHashMap<(usize, Vec<Key>), Value>,
    /// The matrices whose addresses are in those keys. No other can get such an address while they are here.
    keyed: Vec<Value>,
    /// By a model's id and a sequence of observations and actions: its chance jointly with each state.
    joints: FxHashMap<u64, FxHashMap<Vec<u32>, Arc<Array>>>,
    scaled: products::ScaledArrays,
    /// The policy of a conjecture.
    pub policy: Option<&'a crate::model::Policy>,
    /// The quantities still to come, which share the time that is left.
    pub to_come: usize,
    /// Each quantity that was read, under its full name.
    pub read: Vec<(String, Found<Number>)>,
    /// The user's comparisons that were not trivial, and the branches of their `if`s that were taken.
    pub reached: Vec<Span>,
}

/// Both values. What does not exist outweighs what is not known.
fn both<T>(first: Found<T>, second: impl FnOnce() -> Found<T>) -> Found<(T, T)> {
    match first {
        Ok(first) => Ok((first, second()?)),
        Err(gap) if gap.cause == Cause::Unknown => {
            Err(second().err().filter(|other| other.cause != Cause::Unknown).unwrap_or(gap))
        }
        Err(gap) => Err(gap),
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(item: &'a Item, meter: &'a Meter) -> Self {
        let (entries, locals, calls, joints, read) = Default::default();
        let (globals, to_come) = (vec![None; item.globals.len()], item.references);
        Self {
            item,
            meter,
            globals,
            entries,
            locals,
            base: 0,
            goal: None,
            has_open_given: false,
            ignores_distance: false,
            calls,
            keyed: Vec::new(),
            joints,
            scaled: Default::default(),
            policy: None,
            to_come,
            read,
            reached: Vec::new(),
        }
    }

    /// Gives a global its value, or one entry of a table.
    pub fn set(&mut self, global: usize, indices: &[Key], value: Value) {
        self.has_open_given |= matches!(value, Value::Policy(Policy::Open(..)));
        match indices {
            [] => self.globals[global] = Some(Ok(value)),
            _ => drop(self.entries.insert((global, indices.to_vec()), value)),
        }
    }

    pub fn global(&mut self, place: usize) -> Found<Value> {
        if let Some(known) = &self.globals[place] {
            return known.clone();
        }
        let found = match &self.item.globals[place].kind {
            GlobalKind::Let(body) | GlobalKind::Parameter(body) => {
                self.with_arguments(Vec::new(), |evaluator| evaluator.value(body))
            }
            _ => Err(Cause::Undefined.because("does not exist")),
        };
        self.globals[place].insert(found).clone()
    }

    /// Runs `work` with these as its only local variables.
    pub fn with_arguments<T>(&mut self, arguments: Vec<Value>, work: impl FnOnce(&mut Self) -> T) -> T {
        let base = std::mem::replace(&mut self.base, self.locals.len());
        self.locals.extend(arguments);
        let found = work(self);
        self.locals.truncate(self.base);
        self.base = base;
        found
    }

    /// Names the expression at `span` as the subject of a gap that has none. The user's own text is preferred.
    fn explain(&self, span: Span, mut gap: Box<Gap>) -> Box<Gap> {
        if !span.is_standard && gap.cause != Cause::Nonlinear {
            gap.span = gap.span.or(Some(span));
            if !gap.is_complete {
                (gap.why, gap.is_complete) = (format!("{} {}", self.item.source.quote(span), gap.why).into(), true);
            }
        }
        gap
    }

    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Found<T>) -> Found<T> {
        self.meter.charge(1)?;
        let depth = self.meter.depth.get();
        if depth >= MOST_DEPTH {
            return Err(Cause::Limit.sentence(format!("a recursion goes deeper than {MOST_DEPTH} levels")));
        }
        self.meter.depth.set(depth + 1);
        let found = work(self);
        self.meter.depth.set(depth);
        found
    }

    pub fn value(&mut self, expression: &Expr) -> Found<Value> {
        // Most expressions are variables, which go no deeper.
        let known = match expression.kind {
            Kind::Local(place) => Some(&self.locals[self.base + place]),
            Kind::Global(place) if !matches!(expression.ty, Type::Statement) => {
                self.globals[place].as_ref().and_then(|found| found.as_ref().ok())
            }
            _ => None,
        };
        if let Some(value) = known {
            return self.meter.charge(1).map(|()| value.clone()).map_err(|gap| self.explain(expression.span, gap));
        }
        self.deeper(|evaluator| evaluator.by_kind(expression)).map_err(|gap| self.explain(expression.span, gap))
    }

    pub fn number(&mut self, expression: &Expr) -> Found<Number> {
        self.value(expression)?.into_number()
    }

    /// A step, a size or an index.
    pub fn whole(&mut self, expression: &Expr) -> Found<i64> {
        self.number(expression)?.whole(self.meter).map_err(|gap| self.explain(expression.span, gap))
    }

    fn values(&mut self, all: &[Expr]) -> Found<Vec<Value>> {
        all.iter().map(|each| self.value(each)).collect()
    }

    fn by_kind(&mut self, expression: &Expr) -> Found<Value> {
        match &expression.kind {
            Kind::Local(place) => Ok(self.locals[self.base + place].clone()),
            _ if matches!(expression.ty, Type::Statement) => Ok(Value::Truth(Arc::new(self.as_condition(expression)?))),
            Kind::Number(x) => Number::from(x).paid(self.meter).map(Value::Number),
            Kind::Global(place) => self.global(*place),
            Kind::Entry(place, indices) => self.entry(*place, indices),
            Kind::Call(function, arguments) => {
                let function = &self.item.functions[*function];
                let key = if function.is_recursive && !self.meter.is_approximate() {
                    Value::key_in_recursion
                } else {
                    Value::key
                };
                self.remembered(function, arguments, key, |evaluator, arguments| {
                    evaluator.with_arguments(arguments, |evaluator| evaluator.value(&function.body))
                })
            }
            Kind::Member(family, arguments) => {
                self.remembered(&**family, arguments, Value::key, |evaluator, arguments| {
                    let tables = member(family, arguments.into_iter().map(Some).collect(), evaluator.meter)?;
                    Ok(Value::Model(Process::of_tables(tables)))
                })
            }
            Kind::Builtin(builtin, arguments) if builtin.is_of_psr() => {
                self.remembered(builtin.signature(), arguments, Value::key, |evaluator, arguments| {
                    evaluator.of_psr(*builtin, arguments[0].model()?, &arguments[1..])
                })
            }
            Kind::Builtin(builtin, arguments) => {
                self.values(arguments).and_then(|arguments| self.built_in(*builtin, arguments))
            }
            Kind::Quantity(reference) => self.quantity(reference).map(Value::Number),
            Kind::Index(array, indices) => self.index(array, indices),
            Kind::Negate(inner) => self.value(inner)?.negate(self.meter),
            Kind::Chain(first, rest) => self.operations(first, rest),
            Kind::If(parts) => self.branch(parts).and_then(|branch| self.value(branch)),
            Kind::Fold(fold, binders, body) => self.fold(*fold, binders, body),
            Kind::Compare(..)
            | Kind::Exists(_)
            | Kind::Not(_)
            | Kind::Join(..)
            | Kind::Implies(_)
            | Kind::Quantified(..)
            | Kind::Invalid => Err(value::mistyped()),
        }
    }

    fn entry(&mut self, place: usize, indices: &[Expr]) -> Found<Value> {
        let mut key = |index: &Expr| match index.ty {
            Type::History => Ok(Key::History(self.value(index)?.history()?.clone())),
            _ => self.whole(index).map(|n| Key::Number(n, 1)),
        };
        let key = (place, indices.iter().map(&mut key).collect::<Found<_>>()?);
        self.entries.get(&key).cloned().ok_or_else(|| Cause::Undefined.because("is outside its table"))
    }

    /// A call on small arguments, or on the very same matrices, is computed once, so that a recursion over steps and states stays polynomial.
    fn remembered<T>(
        &mut self,
        callee: &T,
        arguments: &[Expr],
        key: fn(&Value) -> Option<Key>,
        call: impl FnOnce(&mut Self, Vec<Value>) -> Found<Value>,
    ) -> Found<Value> {
        let arguments = self.values(arguments)?;
        let key =
            arguments.iter().map(key).collect::<Option<_>>().map(|keys| (std::ptr::from_ref(callee).addr(), keys));
        if let Some(known) = key.as_ref().and_then(|key| self.calls.get(key)) {
            return Ok(known.clone());
        }
        let key = key.filter(|_| self.calls.len() < MOST_REMEMBERED);
        if key.is_some() {
            self.keyed.extend(arguments.iter().filter(|argument| matches!(argument, Value::Matrix(_))).cloned());
        }
        let found = call(self, arguments)?;
        self.calls.extend(key.map(|key| (key, found.clone())));
        Ok(found)
    }

    fn index(&mut self, array: &Expr, indices: &[Expr]) -> Found<Value> {
        let (whole, mut places) = (self.value(array)?, [0; 2]);
        let (array, is_vector) = (whole.array()?, matches!(whole, Value::Vector(_)));
        let axes = if is_vector { [array.columns; 2] } else { [array.rows, array.columns] };
        for (place, index, axis) in itertools::izip!(&mut places, indices, axes) {
            let found = match self.value(index)? {
                Value::History(history) => axis.histories.and_then(|sizes| history.position(sizes)),
                number => usize::try_from(
                    number.into_number()?.whole(self.meter).map_err(|gap| self.explain(index.span, gap))?,
                )
                .ok(),
            };
            *place = found
                .filter(|place| *place < axis.length)
                .ok_or_else(|| Cause::Undefined.because("has an index out of range"))?;
        }
        Ok(match (is_vector, indices.len()) {
            (true, _) => array.entries[places[0]].clone().into(),
            (false, 1) => {
                self.meter.charge(array.width())?;
                Value::vector(Array { columns: array.columns, ..Array::vector(array.row(places[0]).to_vec()) })
            }
            (false, _) => array.at(places[0], places[1]).clone().into(),
        })
    }

    fn quantity(&mut self, reference: &Reference) -> Found<Number> {
        let Reference { quantity, prior, .. } = *reference;
        let model = self.value(&reference.model);
        let other = reference.other.as_ref().map(|other| self.value(other)).transpose();
        let length = reference.length.as_ref().map(|length| self.whole(length)).transpose()?;
        let index = reference.index.as_ref().map(|index| self.whole(index)).transpose()?;
        let (model, other) = (model?, other?);
        let other = other.as_ref().map(Value::model).transpose()?;
        let request =
            Request { quantity, other: other.map(|other| &**other), policy: self.policy, length, prior, index };
        self.meter.charge(16)?;
        let found = model.model()?.quantity(&request, self.meter.budget.share(self.to_come), self.meter);
        self.to_come = self.to_come.saturating_sub(1);

        let owner = |model: &Expr| match model.kind {
            Kind::Global(place) => Some(&*self.item.globals[place].name),
            _ => None,
        };
        if self.meter.is_approximate() {
            return found;
        }
        let mut name = match (owner(&reference.model), reference.other.as_ref().map(owner)) {
            (Some(""), _) => reference.name.to_owned(),
            (Some(model), None | Some(Some(""))) => format!("{model}.{}", reference.name),
            (Some(model), Some(Some(other))) => format!("{}({model}, {other})", reference.name),
            _ => return found,
        };
        match length {
            Some(length) if prior == Prior::default() => name += &format!("({length})"),
            Some(length) => name += &format!("({length}, {})", prior.name()),
            None => {}
        }
        name.extend(index.map(|index| format!("[{index}]")));
        let found = found
            .map_err(|gap| if gap.is_complete { gap } else { gap.cause.sentence(format!("`{name}` {}", gap.why)) });
        if self.read.len() < MOST_READ && self.read.iter().all(|(read, _)| *read != name) {
            self.read.push((name, found.clone()));
        }
        found
    }
}
