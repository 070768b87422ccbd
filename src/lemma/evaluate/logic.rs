//! The truth of a statement.

use super::distance::Sides;
use super::value::mistyped;
use super::{Comparison, Distance, Evaluator, Level, Policy, Rules, Truth, Value, both};
use crate::lemma::numbers::{Cause, Found, Number, Order};
use crate::lemma::tree::{Binder, Expr, Kind, Operator, Quantifier, Range, Relation};
use itertools::Itertools;
use num_traits::Zero;
use std::cmp::Ordering;
use std::sync::Arc;

/// A comparison as it is written.
#[derive(Clone, Copy)]
struct Written<'e> {
    left: &'e Expr,
    relation: Relation,
    right: &'e Expr,
}

impl<'e> Written<'e> {
    /// The other side, if one is a written 0.
    fn other_than_zero(self) -> Option<&'e Expr> {
        let is_zero = |side: &Expr| matches!(&side.kind, Kind::Number(x) if x.is_zero());
        is_zero(self.left).then_some(self.right).or(is_zero(self.right).then_some(self.left))
    }
}

/// Whether it calls nothing and has no `if` in it, so that little is lost if it is evaluated twice.
fn is_simple(expression: &Expr) -> bool {
    match &expression.kind {
        Kind::Number(_) | Kind::Local(_) | Kind::Global(_) => true,
        Kind::Index(array, indices) => is_simple(array) && indices.iter().all(is_simple),
        Kind::Builtin(_, arguments) => arguments.iter().all(is_simple),
        _ => false,
    }
}

/// `or`, `for some`, and the negations of `and` and `for every`.
fn offers_alternatives(statement: &Expr) -> bool {
    let is_joined = |part: &Expr, by| matches!(part.kind, Kind::Join(own, _) | Kind::Quantified(own, ..) if own == by);
    is_joined(statement, Quantifier::Some)
        || matches!(&statement.kind, Kind::Not(inner) if is_joined(inner, Quantifier::Every))
}

fn level(relation: Relation, order: Order) -> Level {
    let possible = [Ordering::Less, Ordering::Equal, Ordering::Greater]
        .into_iter()
        .filter(|each| (order.least..=order.most).contains(each));
    match possible.map(|each| relation.admits(each)).all_equal_value() {
        Ok(true) => Level::True,
        Ok(false) => Level::False,
        Err(_) if !order.is_tie => Level::Unknown,
        Err(_) if relation.admits(Ordering::Equal) => Level::TrueIfTied,
        Err(_) => Level::FalseIfTied,
    }
}

fn note(truth: &mut Truth, name: &str, value: Value) {
    if let Some(comparison) = &mut truth.comparison {
        comparison.at.push((name.to_owned(), value));
    }
}

impl Evaluator<'_> {
    /// The error is a limit that was met, or a use of an open policy that is not linear.
    pub fn truth(&mut self, statement: &Expr) -> Found<Truth> {
        self.deeper(|evaluator| evaluator.by_form(statement))
            .map(|truth| truth.with_role(offers_alternatives(statement)))
            .or_else(|gap| Truth::open(self.explain(statement.span, gap)))
    }

    /// That it is true of every choice of the open policy with this id.
    pub fn for_every_policy(&mut self, id: u64, statement: &Expr) -> Found<Truth> {
        self.with_goal(Some((id, Quantifier::Every)), |evaluator| evaluator.truth(statement))
    }

    fn with_goal<T>(&mut self, goal: Option<(u64, Quantifier)>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.goal, goal);
        let found = work(self);
        self.goal = outer;
        found
    }

    /// The quantifier of an open policy moves only into parts that are joined in the same way.
    fn within_join<T>(&mut self, quantifier: Quantifier, work: impl FnOnce(&mut Self) -> T) -> T {
        self.with_goal(self.goal.filter(|(_, own)| *own == quantifier), work)
    }

    /// A statement that something else depends on, so that no quantifier can move into it.
    pub(super) fn as_condition(&mut self, statement: &Expr) -> Found<Truth> {
        self.with_goal(None, |evaluator| evaluator.truth(statement))
    }

    fn without_distance<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.ignores_distance, true);
        let found = work(self);
        self.ignores_distance = outer;
        found
    }

    /// The branch of an `if` that is taken. The other is never evaluated.
    pub(super) fn branch<'e>(&mut self, [condition, first, second]: &'e [Expr; 3]) -> Found<&'e Expr> {
        let is_true = self.plain_condition(condition).map_or_else(|| self.condition(condition), Ok)?;
        let taken = if is_true { first } else { second };
        self.reach(taken);
        Ok(taken)
    }

    /// The quick answer to a comparison of two simple numbers, if it has one.
    fn plain_condition(&mut self, condition: &Expr) -> Option<bool> {
        let Kind::Compare(operands, relations) = &condition.kind else { return None };
        let ([left, right], [relation]) = (&operands[..], &relations[..]) else { return None };
        if !is_simple(left) || !is_simple(right) {
            return None;
        }
        let (left, right) = (self.value(left).ok()?, self.value(right).ok()?);
        let order = left.number().ok()?.compare(right.number().ok()?, self.meter).ok()?;
        order.known().map(|order| relation.admits(order))
    }

    fn condition(&mut self, condition: &Expr) -> Found<bool> {
        match self.without_distance(|evaluator| evaluator.as_condition(condition))? {
            truth if truth.is_settled() => Ok(truth.level == Level::True),
            // A part that is in doubt may yet make it false.
            Truth { missing: Some(why), level, doubt, .. } if level == Level::True || doubt.is_none() => {
                Err(Cause::Undefined.sentence(why))
            }
            Truth { doubt, .. } => Err(Cause::Unknown.sentence(doubt.unwrap_or_default())),
        }
    }

    fn reach(&mut self, part: &Expr) {
        if !part.span.is_standard && !self.reached.contains(&part.span) {
            self.reached.push(part.span);
        }
    }

    fn by_form(&mut self, statement: &Expr) -> Found<Truth> {
        let item = self.item;
        match &statement.kind {
            Kind::Compare(operands, relations) => self.chain(operands, relations).inspect(|truth| {
                if !truth.is_trivial && truth.missing.is_none() {
                    self.reach(statement);
                }
            }),
            Kind::Exists(inner) => match self.value(inner) {
                Ok(_) => Ok(Truth::plain(true)),
                // What is missing under one policy may exist under another.
                Err(gap) if gap.cause == Cause::Undefined && self.has_open_given => {
                    Err(Cause::Nonlinear.because("is not linear in the policy"))
                }
                Err(gap) if gap.cause == Cause::Undefined => Ok(Truth::plain(false)),
                Err(gap) => Err(gap),
            },
            Kind::Not(inner) => self.as_condition(inner).map(Truth::negated),
            Kind::Join(quantifier, parts) => self.within_join(*quantifier, |evaluator| {
                parts
                    .iter()
                    .map(|part| evaluator.truth(part))
                    .process_results(|parts| Truth::join_all(parts, *quantifier))
            }),
            Kind::Implies(both) => self.as_condition(&both[0])?.implies(|| self.truth(&both[1])),
            Kind::Quantified(quantifier, binders, body) => {
                self.within_join(*quantifier, |evaluator| evaluator.quantified(*quantifier, binders, body))
            }
            Kind::If(parts) => self.branch(parts).and_then(|branch| self.truth(branch)),
            Kind::Call(function, arguments) => {
                let arguments = self.values(arguments)?;
                self.with_arguments(arguments, |evaluator| evaluator.truth(&item.functions[*function].body))
            }
            Kind::Global(place) => self.global(*place).and_then(truth_of),
            Kind::Local(place) => truth_of(self.locals[self.base + place].clone()),
            _ => Err(mistyped()),
        }
    }

    fn quantified(&mut self, quantifier: Quantifier, binders: &[Binder], body: &Expr) -> Found<Truth> {
        let Some((binder, rest)) = binders.split_first() else { return self.truth(body) };
        let inner = |evaluator: &mut Self, value| {
            let found = evaluator.with_variable(value, |evaluator| evaluator.quantified(quantifier, rest, body));
            found.or_else(|gap| Truth::open(evaluator.explain(body.span, gap)))
        };
        if let Range::Policies(model) = &binder.range {
            let (id, policy) = self.open_policy(model)?;
            let (actions, horizon) = policy.sizes();
            let mut truth =
                self.with_goal(Some((id, quantifier)), |evaluator| inner(evaluator, Value::Policy(policy)))?;
            if let Some((_, choices)) = truth.comparison.as_mut().and_then(|comparison| comparison.choices.take()) {
                note(
                    &mut truth,
                    &binder.name,
                    Value::Policy(Policy::Chosen(Arc::new(Rules::of_choices(&choices, actions, horizon)))),
                );
            }
            return Ok(truth);
        }
        let mut joined = None::<(Truth, Value)>;
        for value in self.paid_range(binder)?.iter() {
            let part = inner(self, value.clone())?;
            joined = Some(match joined {
                Some((all, at)) => {
                    let at = if all.yields_to(&part, quantifier) { value } else { at };
                    (all.join(part, quantifier), at)
                }
                None => (part, value),
            });
        }
        let Some((mut truth, at)) = joined else { return Ok(Truth::empty(quantifier)) };
        note(&mut truth, &binder.name, at);
        Ok(truth)
    }

    fn chain(&mut self, operands: &[Expr], relations: &[Relation]) -> Found<Truth> {
        let (mut left, mut joined) = (self.value(&operands[0]), None::<Truth>);
        // A chain is a conjunction.
        let goal = self.goal.filter(|(_, quantifier)| relations.len() == 1 || *quantifier == Quantifier::Every);
        for (pair, relation) in operands.windows(2).zip(relations) {
            let written = Written { left: &pair[0], relation: *relation, right: &pair[1] };
            if left.as_ref().is_err_and(|gap| matches!(gap.cause, Cause::Limit | Cause::Nonlinear)) {
                return left.map(|_| Truth::plain(false));
            }
            let right = self.value(&pair[1]);
            let found = both(left, || right.clone())
                .and_then(|(x, y)| self.with_goal(goal, |evaluator| evaluator.compare(written, x, y)));
            let part = found.or_else(|gap| Truth::open(self.explain(pair[0].span.to(pair[1].span), gap)))?;
            (left, joined) = (right, Some(joined.map_or(part.clone(), |all| all.join(part, Quantifier::Every))));
        }
        joined.ok_or_else(mistyped)
    }

    fn compare(&mut self, written: Written, left: Value, right: Value) -> Found<Truth> {
        let is_equation = written.relation == Relation::Equal;
        let (x, y) = match (&left, &right) {
            (Value::Number(x), Value::Number(y)) => return self.compare_numbers(written, x, y),
            (Value::History(x), Value::History(y)) => {
                let truth = Truth::plain((x == y) == is_equation);
                return Ok(Truth { comparison: Some(comparison(written, left, right)), ..truth });
            }
            _ => (left.array()?, right.array()?),
        };
        x.require_shape_of(y)?;
        let quantifier = if is_equation { Quantifier::Every } else { Quantifier::Some };
        self.within_join(quantifier, |evaluator| {
            let entry = |(k, (own, other)): (usize, _)| {
                evaluator.meter.charge(4)?;
                let mut truth = evaluator.compare_numbers(written, own, other)?;
                if matches!(left, Value::Matrix(_)) {
                    note(&mut truth, "column", (k % x.width()).into());
                    note(&mut truth, "row", (k / x.width()).into());
                } else {
                    note(&mut truth, "entry", k.into());
                }
                Ok(truth)
            };
            x.entries
                .iter()
                .zip(&y.entries)
                .enumerate()
                .map(entry)
                .process_results(|parts| Truth::join_all(parts, quantifier))
        })
    }

    fn compare_numbers(&mut self, written: Written, x: &Number, y: &Number) -> Found<Truth> {
        if !matches!((x, y), (Number::Linear(_), _) | (_, Number::Linear(_))) {
            let (order, scale) = (x.compare(y, self.meter)?, self.cancelled(written));
            return Ok(self.judged(written, Sides { left: x, right: y, order, scale }));
        }
        let nonlinear = || Cause::Nonlinear.because("is not linear in the policy");
        let (id, quantifier) = self.goal.ok_or_else(nonlinear)?;
        // At the policy that raises the left side furthest above the right, or the right above the left.
        let extreme = |raises_left: bool| {
            let (high, low) = if raises_left { (x, y) } else { (y, x) };
            let (gap, choices) = high.clone().subtract(low, self.meter)?.maximise(id, self.meter)?;
            let order = if raises_left { gap.sign(self.meter) } else { Number::ZERO.compare(&gap, self.meter) }?;
            let (left, right) = (&x.under(&choices, self.meter)?, &y.under(&choices, self.meter)?);
            let scale = written.other_than_zero().map(|_| 1.0);
            let mut truth = self.judged(written, Sides { left, right, order, scale });
            truth.comparison.iter_mut().for_each(|comparison| comparison.choices = Some((id, choices.clone())));
            Found::Ok(truth)
        };
        match (written.relation, quantifier) {
            (Relation::Less | Relation::AtMost, _) => extreme(quantifier == Quantifier::Every),
            (Relation::Greater | Relation::AtLeast, _) => extreme(quantifier == Quantifier::Some),
            (Relation::Equal, Quantifier::Every) => Ok(extreme(true)?.join(extreme(false)?, Quantifier::Every)),
            _ => Err(nonlinear()),
        }
    }

    /// What a side that stands against a written 0 is measured by: the size of its terms if it is a sum, and else 1.
    fn cancelled(&mut self, written: Written) -> Option<f64> {
        let side = written.other_than_zero()?;
        let definition = if let Kind::Global(place) = side.kind { self.item.definition(place) } else { None };
        let Kind::Chain(first, rest) = &definition.unwrap_or(side).kind else { return Some(1.0) };
        if self.ignores_distance || !matches!(rest[..], [(Operator::Add | Operator::Subtract, _), ..]) {
            return Some(1.0);
        }
        let terms = [&**first].into_iter().chain(rest.iter().map(|(_, term)| term));
        let total = |own: &mut Self| terms.map(|term| Ok(own.number(term)?.approximate().abs())).sum::<Found<f64>>();
        let total = self.without_distance(|own| {
            if definition.is_some() { own.with_arguments(Vec::new(), total) } else { total(own) }
        });
        Some(total.ok().filter(|total| *total > 0.0).unwrap_or(1.0))
    }

    fn judged(&self, written: Written, sides: Sides) -> Truth {
        let (Written { left, relation, right }, Sides { left: x, right: y, .. }) = (written, sides);
        let level = level(relation, sides.order);
        let doubt = (!matches!(level, Level::False | Level::True)).then(|| {
            let [left, right] = [left, right].map(|side| self.item.source.quote(side.span));
            match level {
                Level::Unknown => format!("the enclosures of {left} and {right} overlap"),
                Level::TrueIfTied => format!("{left} and {right} agree as far as they could be computed"),
                _ => format!(
                    "{left} and {right} agree as far as they could be computed, and if they are equal, `{}` fails",
                    relation.sign()
                ),
            }
        });
        Truth {
            level,
            slack: sides.slack(relation),
            distance: if self.ignores_distance { Distance::flat(true) } else { sides.distance(relation) },
            is_trivial: sides.is_trivial(),
            comparison: Some(comparison(written, x.clone().into(), y.clone().into())),
            doubt,
            ..Truth::plain(true)
        }
    }
}

fn comparison(Written { left, relation, right }: Written, x: Value, y: Value) -> Box<Comparison> {
    let (left, right) = ((left.span, x), (right.span, y));
    Box::new(Comparison {
        left,
        relation,
        right,
        at: Vec::new(),
        choices: None,
        is_negated: false,
        role: Default::default(),
    })
}

fn truth_of(value: Value) -> Found<Truth> {
    if let Value::Truth(truth) = value { Ok(Arc::unwrap_or_clone(truth)) } else { Err(mistyped()) }
}
