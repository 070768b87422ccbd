//! A statement as Coq propositions.
//!
//! The evaluator finds a statement true, false, or neither because something in it does not exist. A lemma fails where
//! its hypotheses are true and a claim is false. So a hypothesis is read as `surely`, and a claim as `possibly`.

use super::code::{Code, Conditions, Sort};
use super::folds::Bound;
use super::scope::Scope;
use super::terms::{Term, conditions, same_shape};
use crate::base::error::Result;
use crate::lemma::tree::{Expr, Kind, Quantifier, Relation};
use itertools::Itertools;

#[derive(Clone)]
pub struct Truth {
    /// With no side conditions. It agrees with the evaluator wherever that decides the statement.
    pub plain: Code,
    /// The evaluator finds it true.
    pub surely: Code,
    /// The evaluator does not find it false.
    pub possibly: Code,
    /// Some comparison in it is made, so that it is not true merely by an empty range or a false hypothesis.
    pub reached: Code,
    /// All that it reads exists.
    pub exists: Conditions,
    /// It is false only if all that it reads exists.
    pub is_strict: bool,
}

impl Truth {
    pub fn atom(plain: Code, exists: Conditions) -> Self {
        Self {
            surely: exists.beside(&plain),
            possibly: exists.imply(&plain),
            reached: exists.code(),
            plain,
            exists,
            is_strict: true,
        }
    }

    /// Where the statement is read only if these hold.
    pub fn given(self, before: &Conditions) -> Self {
        Self {
            surely: before.beside(&self.surely),
            possibly: before.imply(&self.possibly),
            reached: before.beside(&self.reached),
            exists: before.clone().and_all(&self.exists),
            ..self
        }
    }

    /// As the condition of an `if`, which needs it to be false, or true with nothing missing.
    pub fn as_condition(&self) -> Term {
        let exists = match self.is_strict {
            true => self.exists.clone(),
            false => Conditions::default().and_under(&self.exists, |own| self.possibly.implies(&own)),
        };
        Term::new(self.plain.clone(), Sort::Statement, exists)
    }

    fn negated(self) -> Self {
        if self.is_strict {
            return Self::atom(self.plain.not(), self.exists);
        }
        Self { plain: self.plain.not(), surely: self.possibly.not(), possibly: self.surely.not(), ..self }
    }

    pub fn joined(quantifier: Quantifier, parts: &[Self]) -> Self {
        if let [one] = parts {
            return one.clone();
        }
        let join = if quantifier == Quantifier::Every { Code::all } else { Code::any };
        let each = |reading: fn(&Self) -> &Code| parts.iter().map(reading).cloned().collect_vec();
        Self {
            plain: join(&each(|part| &part.plain)),
            surely: join(&each(|part| &part.surely)),
            possibly: join(&each(|part| &part.possibly)),
            reached: Code::any(&each(|part| &part.reached).into_iter().unique().collect_vec()),
            exists: parts.iter().fold(Conditions::default(), |all, part| all.and_all(&part.exists)),
            is_strict: false,
        }
    }

    fn implies(&self, conclusion: &Self) -> Self {
        let read = self.exists.clone().and_all(&conclusion.exists);
        Self {
            plain: self.plain.implies(&conclusion.plain),
            surely: self.possibly.implies(&conclusion.surely),
            possibly: self.surely.implies(&conclusion.possibly),
            reached: Code::all(&[self.surely.clone(), conclusion.reached.clone()]),
            exists: Conditions::default().and_under(&read, |own| self.possibly.implies(&own)),
            is_strict: false,
        }
    }

    fn quantified(self, quantifier: Quantifier, variable: &Bound) -> Self {
        let [every, some] = variable.values.quantifiers;
        let own = if quantifier == Quantifier::Every { every } else { some };
        let truth = Self {
            plain: variable.under(own, &self.plain),
            surely: variable.under(own, &self.surely),
            possibly: variable.under(own, &self.possibly),
            reached: variable.under(some, &self.reached),
            exists: Conditions::default().and_under(&self.exists, |exists| variable.under(every, &exists)),
            is_strict: false,
        };
        truth.given(&variable.values.exists)
    }

    fn branch(condition: &Term, yes: &Self, no: &Self) -> Self {
        let either = |reading: fn(&Self) -> &Code| condition.code.branch(reading(yes), reading(no));
        let truth = Self {
            plain: either(|own| &own.plain),
            surely: either(|own| &own.surely),
            possibly: either(|own| &own.possibly),
            reached: either(|own| &own.reached),
            exists: Conditions::default()
                .and_under(&yes.exists, |own| condition.code.implies(&own))
                .and_under(&no.exists, |own| condition.code.not().implies(&own)),
            is_strict: false,
        };
        truth.given(&condition.exists)
    }
}

/// `None` if they are arrays with indices of different kinds.
fn comparison(left: &Term, relation: Relation, right: &Term) -> Option<Truth> {
    let (exists, sign) = (
        conditions([left, right]),
        match relation {
            Relation::Equal => "=",
            Relation::Unequal => "<>",
            _ => relation.sign(),
        },
    );
    let arrays = |name| {
        let equal = Code::apply(name, [&left.code, &right.code]);
        let plain = if relation == Relation::Equal { equal } else { equal.not() };
        Truth::atom(plain, exists.clone().and(same_shape(left, right)))
    };
    Some(match left.sort {
        Sort::Whole | Sort::Real => Truth::atom(left.arithmetic(sign, right).code, exists),
        _ if left.sort != right.sort => return None,
        Sort::Vector(_) => arrays("vector_equal"),
        Sort::Matrix(..) => arrays("matrix_equal"),
        _ => Truth::atom(left.code.infix(sign, &right.code, left.sort), exists),
    })
}

impl Scope<'_, '_> {
    pub fn truth(&mut self, statement: &Expr) -> Result<Truth> {
        let truth = self.by_form(statement)?;
        let size = truth.surely.size() + truth.possibly.size() + truth.exists.size();
        self.require_short(statement.span, size).map(|()| truth)
    }

    fn by_form(&mut self, statement: &Expr) -> Result<Truth> {
        let span = statement.span;
        Ok(match &statement.kind {
            Kind::Compare(operands, relations) => {
                let operands = self.terms(operands)?;
                let links = operands.iter().tuple_windows().zip(relations);
                let links: Option<Vec<_>> = links.map(|((x, y), relation)| comparison(x, *relation, y)).collect();
                Truth::joined(Quantifier::Every, &links.ok_or_else(|| self.mixed_indices(span))?)
            }
            Kind::Exists(inner) => {
                let exists = self.term(inner)?.exists.code();
                if super::names::words(&exists.text()).contains(&"self_exists") {
                    return Err(self.refusal(span, "a definition asks whether its own call exists"));
                }
                Truth::atom(exists, Conditions::default())
            }
            Kind::Not(inner) => self.truth(inner)?.negated(),
            Kind::Join(quantifier, parts) => {
                Truth::joined(*quantifier, &parts.iter().map(|part| self.truth(part)).collect::<Result<Vec<_>>>()?)
            }
            Kind::Implies(both) => self.truth(&both[0])?.implies(&self.truth(&both[1])?),
            Kind::Quantified(quantifier, binders, body) => {
                let (bound, truth) = self.binding(binders, |scope| scope.truth(body))?;
                bound.iter().rev().fold(truth, |inner, variable| inner.quantified(*quantifier, variable))
            }
            Kind::If(parts) => Truth::branch(&self.term(&parts[0])?, &self.truth(&parts[1])?, &self.truth(&parts[2])?),
            Kind::Call(function, arguments) => self.called_statement(span, *function, arguments)?,
            Kind::Global(place) => self.named_statement(*place)?,
            Kind::Local(place) => Truth::atom(self.local(*place).code, Conditions::default()),
            _ => unreachable!("nothing else is a statement"),
        })
    }
}
