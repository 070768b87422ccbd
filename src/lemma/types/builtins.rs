//! The types of built-in functions and members.

use super::calls::arguments_in_words;
use super::checker::{Checker, invalid};
use super::expressions::{literal, shown};
use super::{Axis, Size, Type};
use crate::base::error::quoted;
use crate::lemma::builtins::{Builtin, Parameter, SIGNATURES, Signature};
use crate::lemma::numbers::Number;
use crate::lemma::source::{Diagnostic, Span};
use crate::lemma::syntax::{self, Name};
use crate::lemma::tree::{Expr, Kind};
use itertools::Itertools;
use num_traits::Zero;
use std::sync::LazyLock;

/// The signatures of a name. Only its case tells `M.H` from `M.h`.
pub fn signatures(word: &str, is_member: bool) -> Vec<&'static Signature> {
    static NAMED: LazyLock<Vec<(&str, &Signature)>> =
        LazyLock::new(|| SIGNATURES.iter().map(|signature| (signature.name(), signature)).collect());
    let is_named = |own: &str| if own.len() == 1 { own == word } else { own.eq_ignore_ascii_case(word) };
    let named = NAMED.iter().filter(|(name, signature)| is_named(name) && signature.is_member() == is_member);
    named.map(|(_, signature)| *signature).collect()
}

impl<'a> Checker<'a, '_> {
    /// A call of a built-in, if the name is one. Where it `is_hidden` by a user's name, it must also fit.
    pub fn built_in(
        &mut self,
        span: Span,
        name: &'a Name,
        arguments: &'a [syntax::Expr],
        is_hidden: bool,
    ) -> Option<Expr> {
        if let ("exists", [inner]) = (&*name.text.to_lowercase(), arguments) {
            let inner = self.as_one_comparison(|checker| checker.expression(inner));
            self.require(&inner, "a value", |ty| *ty != Type::Statement);
            return Some(Expr { span, ty: Type::Statement, kind: Kind::Exists(Box::new(inner)) });
        }
        let found = signatures(&name.text, false);
        let Some(first) = found.first() else { return self.of_two_models(span, name, arguments) };
        let is_list = matches!(first.builtin, Builtin::Min | Builtin::Max | Builtin::Sum) && arguments.len() > 1;
        if is_list {
            let arguments = arguments.iter().map(|argument| self.number(argument)).collect_vec();
            return Some(self.applied(span, first.builtin, arguments));
        }
        if is_hidden && found.iter().all(|signature| signature.parameters.len() != arguments.len()) {
            return None;
        }
        let arguments = arguments.iter().map(|argument| self.expression(argument)).collect();
        Some(self.with_signature(span, &found, arguments))
    }

    /// For a member, the first argument is what stands before the point.
    pub fn with_signature(&mut self, span: Span, signatures: &[&Signature], arguments: Vec<Expr>) -> Expr {
        let usage = || signatures.iter().map(|signature| format!("`{}`", signature.usage)).join(" or ");
        let Some(signature) = signatures.iter().find(|signature| signature.parameters.len() == arguments.len()) else {
            let (first, hidden) = (signatures[0], usize::from(signatures[0].is_member()));
            let (word, wanted) = (quoted(first.name()), arguments_in_words(first.parameters.len() - hidden));
            let error = Diagnostic::error(span, format!("{word} takes {wanted}, not {}", arguments.len() - hidden));
            return self.refuse(error.help(format!("it is written {}", usage())));
        };
        for (parameter, argument) in signature.parameters.iter().zip(&arguments) {
            let (wanted, fits) = match (parameter, &argument.ty) {
                (_, Type::Invalid) => return invalid(span),
                (Parameter::Number, ty) => ("a number", matches!(ty, Type::Number(_))),
                (Parameter::Vector, ty) => ("a vector", matches!(ty, Type::Vector(_))),
                (Parameter::Matrix, ty) => ("a matrix", matches!(ty, Type::Matrix(..))),
                (Parameter::SquareMatrix, ty) => {
                    ("a square matrix", matches!(ty, Type::Matrix(x, y) if self.agree(&x.size, &y.size)))
                }
                (Parameter::Model, ty) => ("a model", matches!(ty, Type::Model(_))),
                (Parameter::Policy, ty) => ("a policy", matches!(ty, Type::Policy(_))),
                (Parameter::History, ty) => ("a history", *ty == Type::History),
            };
            if fits {
                continue;
            }
            let error = Diagnostic::error(argument.span, format!("this is {}, where {wanted} is needed", argument.ty));
            return self.refuse(match (signature.builtin, &argument.ty) {
                (Builtin::Min | Builtin::Max | Builtin::Sum, Type::Number(_)) if self.is_conjecture() => {
                    Diagnostic::error(
                        argument.span,
                        "give two numbers or more, or name the step, as in `(h: gamma[h])`",
                    )
                }
                (Builtin::Min | Builtin::Max | Builtin::Sum, _) => {
                    error.help("give a vector, two numbers or more, or a range, as in `max(i in N: X)`")
                }
                (Builtin::Transpose, Type::Vector(_)) => error.help(
                    "a vector is a row on the left of `*` and a column on its right; `outer(x, y)` is the matrix",
                ),
                (Builtin::Norm1 | Builtin::Norm2 | Builtin::NormInf, Type::Matrix(..)) => error.help(
                    "the norms of a matrix are `max_row_sum(K)`, `max_column_sum(K)`, `frobenius(K)` and `sigma(K, 1)`",
                ),
                _ => error.help(format!("it is written {}", usage())),
            });
        }
        if let [model, policy, ..] = &arguments[..]
            && let (Type::Model(own), Type::Policy(other)) = (&model.ty, &policy.ty)
            && let Some(differs) = (1..4).find(|size| !self.agree(&own[*size], &other[*size]))
        {
            let what = ["states", "actions", "observations", "steps"][differs];
            let message = format!("the model has {} {what}, and the policy is for {}", own[differs], other[differs]);
            let error = shown(Diagnostic::error(span, message), (model.span, &model.ty), policy);
            return self.refuse(error.help("`given N: pomdp like M` has the sizes of M"));
        }
        if let (Builtin::Emission | Builtin::Reward | Builtin::LatentReward | Builtin::Transition, [model, step, ..]) =
            (signature.builtin, &arguments[..])
        {
            let is_from_zero = match step.kind {
                Kind::Local(place) => self.locals[place].extent.is_known(),
                _ => literal(step).is_some_and(|step| step.is_zero()),
            };
            if is_from_zero {
                let warning = Diagnostic::warning(step.span, "this step starts at 0, and steps are counted from 1");
                self.report(warning.help("write `h in 1..M.H`; an instance on which a step does not exist is skipped"));
            }
            self.narrow_steps(model, step, [1, -i64::from(signature.builtin == Builtin::Transition)]);
        }
        self.applied(span, signature.builtin, arguments)
    }

    fn applied(&mut self, span: Span, builtin: Builtin, arguments: Vec<Expr>) -> Expr {
        let constants: Option<Vec<Number>> =
            arguments.iter().map(|argument| Some(Number::from(&argument.ty.size().constant()?))).collect();
        let table = |rows: &Size, columns: &Size| Type::Matrix(rows.clone().into(), columns.clone().into());
        let ty = match (builtin, &arguments[0].ty) {
            (Builtin::Start | Builtin::Extend | Builtin::Join | Builtin::Prefix | Builtin::Suffix, _) => Type::History,
            _ if let Some(constants) = constants => self.folded(span, |meter| builtin.on_numbers(&constants, meter)),
            (Builtin::Transpose | Builtin::Inverse | Builtin::PseudoInverse, Type::Matrix(rows, columns)) => {
                Type::Matrix(columns.clone(), rows.clone())
            }
            (Builtin::Design, Type::Matrix(rows, _)) => Type::Vector(rows.clone()),
            (Builtin::Spanner, Type::Matrix(_, columns)) => Type::Matrix(Size::UNKNOWN.into(), columns.clone()),
            (Builtin::ThenUniform, policy) => policy.clone(),
            (Builtin::Length, Type::Vector(axis)) => Type::Number(axis.size.clone()),
            (Builtin::Act, Type::Policy(sizes)) => Type::Vector(sizes[1].clone().into()),
            (_, Type::Model(sizes)) => {
                let [states, actions, observations, horizon] = &**sizes;
                match builtin {
                    Builtin::States => Type::Number(states.clone()),
                    Builtin::Actions => Type::Number(actions.clone()),
                    Builtin::Observations => Type::Number(observations.clone()),
                    Builtin::Horizon => Type::Number(horizon.clone()),
                    Builtin::Initial | Builtin::Belief => Type::Vector(states.clone().into()),
                    Builtin::Emission => table(states, observations),
                    Builtin::Transition => table(states, states),
                    Builtin::Reward => table(observations, actions),
                    Builtin::LatentReward => table(states, actions),
                    Builtin::Run => Type::Vector(Axis::HISTORIES),
                    Builtin::Test | Builtin::CoreHistory => Type::History,
                    Builtin::FirstPrediction | Builtin::Predictions | Builtin::Entries | Builtin::Parameters => {
                        Type::Vector(Size::UNKNOWN.into())
                    }
                    Builtin::Operator | Builtin::CoreMatrix | Builtin::Dynamics => {
                        table(&Size::UNKNOWN, &Size::UNKNOWN)
                    }
                    Builtin::WithEntries | Builtin::WithParameters => Type::Model(sizes.clone()),
                    _ => Type::NUMBER,
                }
            }
            _ => Type::NUMBER,
        };
        Expr { span, ty, kind: Kind::Builtin(builtin, arguments) }
    }
}
