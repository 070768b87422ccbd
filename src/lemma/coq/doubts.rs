//! Where Coq's computation may fail to decide what the evaluator decided.
//!
//! It has fractions and ranges between fractions, so it cannot see that two irrational numbers are equal.

use super::code::Sort;
use super::scope::sort_of;
use crate::exact::Q;
use crate::lemma::builtins::Builtin;
use crate::lemma::evaluate::Comparison;
use crate::lemma::numbers::{Meter, Number};
use crate::lemma::tree::{Binder, Clause, Expr, GlobalKind, Item, Kind, Operator, Quantifier, Range, Type};
use itertools::Itertools;
use num_traits::Signed;

/// Coq's ranges tell two numbers apart if they differ within this many digits.
const MOST_DIGITS: i32 = 20;

/// A variable counts as whole, since nearly all that stand in an exponent are indices.
fn is_plainly_whole(item: &Item, exponent: &Expr) -> bool {
    use Builtin::{Actions, Ceil, Floor, Horizon, Observations, Rank, States, Steps};
    match &exponent.kind {
        Kind::Number(x) => x.is_integer(),
        Kind::Negate(inner) => is_plainly_whole(item, inner),
        Kind::Chain(first, rest) => {
            let keeps = |operator| matches!(operator, Operator::Add | Operator::Subtract | Operator::Multiply);
            is_plainly_whole(item, first)
                && rest.iter().all(|(operator, x)| keeps(*operator) && is_plainly_whole(item, x))
        }
        Kind::Global(place) => match &item.globals[*place].kind {
            GlobalKind::Given { domain, .. } => sort_of(domain) == Sort::Whole,
            _ => item.definition(*place).is_some_and(|own| is_plainly_whole(item, own)),
        },
        Kind::Builtin(builtin, _) => {
            matches!(builtin, States | Actions | Observations | Horizon | Steps | Floor | Ceil | Rank)
        }
        Kind::Local(_) => true,
        _ => false,
    }
}

fn may_be_irrational(item: &Item, expression: &Expr) -> bool {
    use Builtin::{Eigenvalue, Exp, Ln, Log2, Norm2, Sigma, Sqrt};
    match &expression.kind {
        Kind::Builtin(builtin, _) => matches!(builtin, Sqrt | Ln | Log2 | Exp | Norm2 | Sigma | Eigenvalue),
        Kind::Chain(_, rest) => {
            rest.iter().any(|(operator, x)| *operator == Operator::Power && !is_plainly_whole(item, x))
        }
        _ => false,
    }
}

fn has_policies(binders: &[Binder]) -> bool {
    binders.iter().any(|binder| matches!(binder.range, Range::Policies(_)))
}

/// The parts of an expression whose values must be known exactly, or whose truth must be known both ways.
fn exact_parts(expression: &Expr) -> Vec<&Expr> {
    use Builtin::*;
    match &expression.kind {
        Kind::If(parts) => vec![&parts[0]],
        Kind::Implies(both) => vec![&both[0]],
        Kind::Not(inner) | Kind::Exists(inner) => vec![inner],
        Kind::Quantified(Quantifier::Some, _, body) => vec![body],
        Kind::Builtin(
            Floor | Ceil | Mod | Sqrt | Ln | Log2 | Rank | Inverse | PseudoInverse | Sigma | Eigenvalue | Observability
            | WithEntries | WithParameters,
            arguments,
        ) => arguments.iter().collect(),
        Kind::Call(_, arguments) => arguments.iter().filter(|each| each.ty == Type::Statement).collect(),
        Kind::Fold(_, binders, _) => binders.iter().flat_map(|binder| binder.range.parts()).collect(),
        _ => Vec::new(),
    }
}

/// Why the text of a lemma leaves a doubt, if it does.
pub fn of_lemma(item: &Item) -> Option<&'static str> {
    let (mut hypotheses, mut claims) = (Vec::new(), Vec::new());
    for clause in &item.clauses {
        match clause {
            Clause::Assume(hypothesis) => hypotheses.push(hypothesis),
            Clause::Claim(claim) => claims.push(claim),
            Clause::Global(place) => {
                if let GlobalKind::Given { domain, .. } = &item.globals[*place].kind {
                    hypotheses.extend(domain.base.parts());
                    hypotheses.extend(domain.properties.iter().filter_map(|(_, number)| number.as_ref()));
                }
            }
            Clause::Part(..) => {}
        }
    }
    let all = item.read_by(hypotheses.iter().chain(&claims).copied().collect_vec());
    let exact = item.read_by(all.iter().copied().flat_map(exact_parts).chain(hypotheses).collect_vec());
    let is_about_policies = |own: &&Expr| matches!(&own.kind, Kind::Quantified(_, binders, _) if has_policies(binders));
    let asks_for_a_policy =
        |own: &&Expr| matches!(&own.kind, Kind::Quantified(Quantifier::Some, binders, _) if has_policies(binders));
    let is_over_policies = |own: &&Expr| matches!(&own.kind, Kind::Fold(_, binders, _) if has_policies(binders));
    let recurses = |own: &&Expr| match &own.kind {
        Kind::Call(function, arguments) if item.functions[*function].is_recursive => {
            arguments.iter().any(|argument| matches!(argument.ty, Type::Policy(_)))
        }
        _ => false,
    };
    let is_bounded_only = |own: &&Expr| matches!(&own.kind, Kind::Builtin(Builtin::LeftInverseNorm, _));
    let chooses = |own: &&Expr| matches!(&own.kind, Kind::Builtin(Builtin::Spanner | Builtin::Design, _));
    if item.constants().next().is_some() {
        Some("it has a constant")
    } else if all.iter().any(chooses) {
        Some("Coq may choose another spanner or design")
    } else if all.iter().any(is_bounded_only) {
        Some("Coq only has a range for `left_inverse_norm`")
    } else if exact.iter().any(|own| may_be_irrational(item, own)) {
        Some("it may need an irrational number exactly")
    } else if exact.iter().any(is_about_policies) || all.iter().any(asks_for_a_policy) {
        Some("it may need a comparison to hold for every policy")
    } else if item.read_by(all.iter().copied().filter(is_over_policies).collect_vec()).iter().any(recurses) {
        Some("a recursion reads a policy under an extreme over all policies")
    } else {
        None
    }
}

/// Of the comparison that decides a counterexample.
pub fn of_sides(item: &Item, comparison: &Comparison, meter: &Meter) -> Option<&'static str> {
    let claims =
        item.clauses.iter().filter_map(|clause| if let Clause::Claim(claim) = clause { Some(claim) } else { None });
    let is_rational = !item.read_by(claims.collect_vec()).iter().any(|own| may_be_irrational(item, own));
    let middle = |x: &Number| x.enclosure(meter).map(|range| (range.lower().clone(), range.upper() - range.lower()));
    let are_apart = || {
        let [(left, own), (right, other)] =
            [middle(comparison.left.1.number().ok()?)?, middle(comparison.right.1.number().ok()?)?];
        let least =
            Q::from_integer(10.into()).pow(-MOST_DIGITS) * (left.abs() + right.abs() + Q::from_integer(1.into()));
        Some((left - right).abs() > least + own + other)
    };
    (!is_rational && are_apart() != Some(true)).then_some("its sides may be irrational, and are equal or very close")
}
