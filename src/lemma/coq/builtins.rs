//! Which Coq function each built-in and each quantity is.

use super::code::{Code, Index, Sort};
use super::scope::{Parameter, Scope};
use super::terms::{Term, conditions, library};
use crate::base::error::Result;
use crate::lemma::builtins::Builtin;
use crate::lemma::source::Span;
use crate::lemma::tree::{Expr, Kind, Reference};
use itertools::Itertools;

const VECTOR: Sort = Sort::Vector(Index::Whole);
const MATRIX: Sort = Sort::Matrix(Index::Whole, Index::Whole);

/// Its name in the language's files, and the sort of its result. Its arguments that are numbers must be whole.
fn counterpart(builtin: Builtin, first: Sort, arguments: usize) -> Option<(&'static str, Sort)> {
    use Builtin::*;
    let transposed = if let Sort::Matrix(rows, columns) = first { Sort::Matrix(columns, rows) } else { first };
    Some(match (builtin, arguments) {
        (Min, _) => ("smallest", Sort::Real),
        (Max, _) => ("largest", Sort::Real),
        (Sum, _) => ("total", Sort::Real),
        (Norm1, _) => ("norm1", Sort::Real),
        (Norm2, _) => ("norm2", Sort::Real),
        (NormInf, _) => ("norm_inf", Sort::Real),
        (Length, _) => ("vector_length", Sort::Whole),
        (Transpose, _) => ("transpose", transposed),
        (Inverse, _) => ("inverse", transposed),
        (PseudoInverse, _) => ("pinv", transposed),
        (Determinant, _) => ("det", Sort::Real),
        (Trace, _) => ("trace", Sort::Real),
        (Rank, _) => ("rank", Sort::Whole),
        (Sigma, _) => ("singular_value", Sort::Real),
        (Eigenvalue, _) if first == transposed => ("eigenvalue", Sort::Real),
        (Observability, _) => ("observability", Sort::Real),
        (LeftInverseNorm, _) => ("left_inverse_norm", Sort::Real),
        (States, _) => ("states", Sort::Whole),
        (Actions, _) => ("actions", Sort::Whole),
        (Observations, _) => ("observations", Sort::Whole),
        (Horizon, _) => ("horizon", Sort::Whole),
        (Discount, _) => ("discount", Sort::Real),
        (Initial, _) => ("initial", VECTOR),
        (Emission, 2) => ("emission", MATRIX),
        (Emission, _) => ("emission_after", MATRIX),
        (Transition, _) => ("transition", MATRIX),
        (Reward, _) => ("reward", MATRIX),
        (LatentReward, _) => ("latent_reward", MATRIX),
        (Run, _) => ("run", Sort::Vector(Index::History)),
        (Chance, _) => ("chance", Sort::Real),
        (Likelihood, _) => ("likelihood", Sort::Real),
        (Belief, _) => ("belief", VECTOR),
        (Value, _) => ("value", Sort::Real),
        (Weight, 2) => ("weight", Sort::Real),
        (Weight, _) => ("weight_with", Sort::Real),
        (Act, _) => ("act", VECTOR),
        (ThenUniform, _) => ("then_uniform", Sort::Policy),
        (Start, _) => ("first_seen", Sort::History),
        (Extend, _) => ("extend", Sort::History),
        (Join, _) => ("join", Sort::History),
        (Prefix, _) => ("prefix", Sort::History),
        (Suffix, _) => ("suffix", Sort::History),
        (Steps, _) => ("steps", Sort::Whole),
        (Observation, _) => ("observation_at", Sort::Whole),
        (Action, _) => ("action_at", Sort::Whole),
        (Tests, _) => ("test_count", Sort::Whole),
        (Test, _) => ("test", Sort::History),
        (ActionSequences, _) => ("action_sequences", Sort::Whole),
        (FirstPrediction, _) => ("start", VECTOR),
        (Operator, _) => ("operator", MATRIX),
        (CoreMatrix, _) => ("core_matrix", MATRIX),
        (CoreHistory, _) => ("core_history", Sort::History),
        (Dynamics, 2) => ("dynamics", MATRIX),
        (Predictions, _) => ("predictions", VECTOR),
        (Entries, _) => ("entries", VECTOR),
        (WithEntries, _) => ("with_entries", Sort::Model),
        (Parameters, _) => ("parameters", VECTOR),
        (WithParameters, _) => ("with_parameters", Sort::Model),
        _ => return None,
    })
}

/// The same for a quantity, whole or at one step.
fn quantity_counterpart(name: &str, has_step: bool) -> Option<(&'static str, Sort)> {
    Some(match (name, has_step) {
        ("value", false) => ("optimal_value", Sort::Real),
        ("psr_rank", false) => ("psr_rank", Sort::Whole),
        ("psr_rank", true) => ("psr_rank_at", Sort::Whole),
        ("transition_rank", false) => ("transition_rank", Sort::Whole),
        ("transition_rank", true) => ("transition_rank_at", Sort::Whole),
        ("action_rank", false) => ("action_rank", Sort::Whole),
        ("action_rank", true) => ("action_rank_at", Sort::Whole),
        ("m", false) => ("futures_length", Sort::Whole),
        ("gamma" | "gamma_per_step", false) => ("gamma_least", Sort::Real),
        ("gamma_per_step", true) => ("gamma_at", Sort::Real),
        ("decodable_length", false) => ("decodable_length", Sort::Whole),
        ("predictive_length", false) => ("predictive_length", Sort::Whole),
        ("distance", false) => ("distance", Sort::Real),
        ("value_difference", false) => ("value_difference", Sort::Real),
        ("initial_distance", false) => ("initial_distance", Sort::Real),
        ("row_distance", false) => ("row_distance", Sort::Real),
        ("entry_distance", false) => ("entry_distance", Sort::Real),
        _ => return None,
    })
}

fn of_one_number(builtin: Builtin, x: &Term) -> Term {
    let real = |name, condition: Option<&str>| {
        let exists = condition.into_iter().fold(x.exists.clone(), |all, sign| all.and(x.against_zero(sign)));
        Term::new(Code::apply(name, [&x.real()]), Sort::Real, exists)
    };
    match (builtin, x.sort) {
        (Builtin::Floor | Builtin::Ceil, Sort::Whole) => x.clone(),
        (Builtin::Floor, _) => library("floor", &[x], Sort::Whole),
        (Builtin::Ceil, _) => library("ceil", &[x], Sort::Whole),
        (Builtin::Abs, Sort::Whole) => library("Z.abs", &[x], Sort::Whole),
        (Builtin::Abs, _) => real("Rabs", None),
        (Builtin::Sqrt, _) => real("sqrt", Some(">=")),
        (Builtin::Ln, _) => real("ln", Some(">")),
        (Builtin::Log2, _) => real("log2", Some(">")),
        _ => real("exp", None),
    }
}

fn of_two_numbers(builtin: Builtin, x: &Term, y: &Term) -> Term {
    let (exists, [of_whole, of_real]) = match builtin {
        Builtin::Sum => return x.arithmetic("+", y),
        Builtin::Min => (conditions([x, y]), ["Z.min", "Rmin"]),
        Builtin::Max => (conditions([x, y]), ["Z.max", "Rmax"]),
        _ => (conditions([x, y]).and(y.against_zero("<>")), ["Z.modulo", "modulo"]),
    };
    Term::of_numbers([x, y], exists, |both, sort| {
        Code::apply(if sort == Sort::Whole { of_whole } else { of_real }, &both)
    })
}

impl Scope<'_, '_> {
    pub fn built_in(&mut self, span: Span, builtin: Builtin, arguments: &[Expr]) -> Result<Term> {
        // The block that `dynamics` gives is pomcheck's choice, but its rank is that of the whole matrix.
        if let (Builtin::Rank, [Expr { kind: Kind::Builtin(Builtin::Dynamics, inner), .. }]) = (builtin, arguments) {
            let name = if inner.len() == 2 { "psr_rank_at" } else { "futures_rank" };
            let inner = self.terms(inner)?;
            return Ok(with_whole_numbers(name, &inner, Sort::Whole));
        }
        if builtin.is_of_psr() && !matches!(builtin, Builtin::Entries | Builtin::WithEntries) {
            self.require_only_psrs(span)?;
        }
        if builtin == Builtin::Reward {
            self.require_absent(span, Builtin::WithParameters)?;
        }
        let arguments = self.terms(arguments)?;
        let is_nonzero = |matrix: &Term| conditions(&arguments).and(Code::apply("is_nonzero", [&matrix.code]));
        match (builtin, &arguments[..]) {
            (_, [x]) if x.is_number() && builtin != Builtin::Start => Ok(of_one_number(builtin, x)),
            (_, [first, rest @ ..]) if first.is_number() && !rest.is_empty() => {
                Ok(rest.iter().fold(first.clone(), |x, y| of_two_numbers(builtin, &x, y)))
            }
            (Builtin::Spanner, [matrix]) if matrix.sort == MATRIX => Ok(Term::new(
                Code::apply(&self.name_of(Parameter::Spanner), [&matrix.code]),
                MATRIX,
                is_nonzero(matrix),
            )),
            (Builtin::Design, [matrix, tolerance]) if matrix.sort == MATRIX => {
                let code = Code::apply(&self.name_of(Parameter::Design), [&matrix.code, &tolerance.real()]);
                Ok(Term::new(code, VECTOR, is_nonzero(matrix).and(tolerance.against_zero(">"))))
            }
            (Builtin::WithEntries | Builtin::WithParameters, [_, vector]) if vector.sort != VECTOR => {
                Err(self.mixed_indices(span))
            }
            _ => match counterpart(builtin, arguments[0].sort, arguments.len()) {
                Some((name, sort)) => Ok(with_whole_numbers(name, &arguments, sort)),
                None if builtin == Builtin::Dynamics => Err(self.refusal(span, "only its rank has one")),
                None => Err(self.mixed_indices(span)),
            },
        }
    }

    pub fn quantity(&mut self, span: Span, reference: &Reference) -> Result<Term> {
        let Reference { quantity, model, other, length, index, .. } = reference;
        let found = quantity_counterpart(quantity.name, index.is_some()).filter(|_| length.is_none());
        let (name, sort) = found
            .ok_or_else(|| self.refusal(span, &format!("the quantity `{}` is not defined there", reference.name)))?;
        if quantity.name == "m" {
            self.require_only_psrs(span)?;
        }
        let arguments: Vec<_> =
            [model].into_iter().chain(other).chain(index).map(|each| self.term(each)).try_collect()?;
        Ok(with_whole_numbers(name, &arguments, sort))
    }
}

fn with_whole_numbers(name: &str, arguments: &[Term], sort: Sort) -> Term {
    let arguments =
        arguments.iter().map(|each| each.as_sort(Sort::Whole).unwrap_or_else(|| each.clone())).collect_vec();
    library(name, &arguments.iter().collect_vec(), sort)
}
