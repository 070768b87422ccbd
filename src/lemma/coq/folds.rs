//! Ranges, and the sums, products, extremes, arrays and expectations over them.

use super::code::{Code, Conditions, Index, Sort};
use super::names;
use super::scope::Scope;
use super::terms::{Term, conditions, library};
use crate::base::error::Result;
use crate::exact::count;
use crate::lemma::builtins::Builtin;
use crate::lemma::source::Span;
use crate::lemma::tree::{Base, Binder, Expr, Fold, GlobalKind, Kind, Range, Type};
use crate::lemma::types::Axis;
use itertools::Itertools;

/// What a variable runs over.
pub struct Values {
    /// A list, or a law, or the model whose policies they are.
    pub code: Code,
    pub exists: Conditions,
    /// Of the variable.
    pub sort: Sort,
    /// The words for `for every` and `for some` over them.
    pub quantifiers: [&'static str; 2],
    /// Of a range `A..B`: its first value, and how many it has.
    shift: Option<[Term; 2]>,
}

/// A variable in scope, with its values.
pub struct Bound {
    pub name: String,
    pub values: Values,
}

impl Bound {
    pub fn under(&self, binder: &str, body: &Code) -> Code {
        Code::apply(binder, [&self.values.code, &body.of(&self.name)])
    }

    /// The conditions of the range, and those of the body at each value.
    pub fn throughout(&self, body: &Conditions) -> Conditions {
        self.values.exists.clone().and_under(body, |own| self.under(self.values.quantifiers[0], &own))
    }
}

pub fn throughout(bound: &[Bound], body: &Conditions) -> Conditions {
    bound.iter().rev().fold(body.clone(), |inner, variable| variable.throughout(&inner))
}

/// The list of all values of some variables together, and the pattern that names them.
fn together(bound: &[Bound]) -> Option<(Code, String)> {
    let (last, earlier) = bound.split_last()?;
    Some(earlier.iter().rev().fold((last.values.code.clone(), last.name.clone()), |(list, pattern), variable| {
        (variable.under("pairs", &list), format!("({}, {pattern})", variable.name))
    }))
}

impl Scope<'_, '_> {
    pub fn values(&mut self, range: &Range) -> Result<Values> {
        let list = |term: Term| Values {
            code: term.code,
            exists: term.exists,
            sort: term.sort,
            quantifiers: ["every", "some"],
            shift: None,
        };
        Ok(match range {
            Range::Between(ends) => {
                let (first, last) = (self.of_sort(&ends[0], Sort::Whole)?, self.of_sort(&ends[1], Sort::Whole)?);
                let length = last.arithmetic("-", &first).arithmetic("+", &Term::number(&count(1)));
                let values = list(library("between", &[&first, &last], Sort::Whole));
                Values { shift: Some([first, length]), ..values }
            }
            Range::Below(size) => list(library("below", &[&self.of_sort(size, Sort::Whole)?], Sort::Whole)),
            Range::Rows(array) | Range::Columns(array) => {
                let array = self.term(array)?;
                let (name, index) = match (array.sort, range) {
                    (Sort::Matrix(rows, _), Range::Rows(_)) => ("rows", rows),
                    (Sort::Matrix(_, columns), _) => ("columns", columns),
                    (Sort::Vector(index), _) => ("indices", index),
                    _ => unreachable!("only an array has indices"),
                };
                list(library(name, &[&array], index.sort()))
            }
            Range::Histories(parts) => list(library(
                "histories",
                &[&self.term(&parts[0])?, &self.of_sort(&parts[1], Sort::Whole)?],
                Sort::History,
            )),
            Range::Policies(model) => {
                Values { sort: Sort::Policy, quantifiers: ["every_policy", "some_policy"], ..list(self.term(model)?) }
            }
            Range::Law(written) => {
                let law = self.term(written)?;
                let Sort::Vector(index) = law.sort else { unreachable!("a law is a vector") };
                let exists = match written.kind {
                    Kind::Builtin(Builtin::Run | Builtin::Act, _) => law.exists.clone(),
                    _ => law.exists.clone().and(Code::apply("is_law", [&law.code])),
                };
                Values { exists, sort: index.sort(), quantifiers: ["on_support", ""], ..list(law) }
            }
        })
    }

    /// What `work` makes with these variables in scope.
    pub fn binding<T>(
        &mut self,
        binders: &[Binder],
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(Vec<Bound>, T)> {
        let bind = |binder: &Binder| {
            let values = self.values(&binder.range)?;
            Result::Ok(Bound { name: self.bind(&binder.name, values.sort), values })
        };
        let bound: Vec<_> = binders.iter().map(bind).try_collect()?;
        let made = work(self)?;
        self.unbind(bound.len());
        Ok((bound, made))
    }

    pub fn fold(&mut self, span: Span, fold: Fold, binders: &[Binder], body: &Expr) -> Result<Term> {
        let (bound, term) = self.binding(binders, |scope| scope.term(body))?;
        let nested = |name| {
            let code = bound.iter().rev().fold(term.real(), |inner, variable| variable.under(name, &inner));
            Ok(Term::new(code, Sort::Real, throughout(&bound, &term.exists)))
        };
        match fold {
            Fold::Sum if term.is_number() => nested("sum"),
            Fold::Product => nested("product"),
            Fold::Expectation if term.is_number() => nested("expectation"),
            Fold::Expectation => Ok(bound.iter().rev().fold(term, mean_of_arrays)),
            Fold::Sum => self.sum_of_arrays(span, binders, &bound, &term, &body.ty),
            Fold::Min => Ok(extreme(["minimum", "policy_minimum"], &bound, &term)),
            Fold::Max => Ok(extreme(["maximum", "policy_maximum"], &bound, &term)),
            Fold::Vector | Fold::Matrix => self.array(span, &bound, &term),
        }
    }

    fn array(&self, span: Span, bound: &[Bound], entry: &Term) -> Result<Term> {
        let index =
            |variable: &Bound| if variable.values.sort == Sort::History { Index::History } else { Index::Whole };
        let (mut axes, mut entries) = (Vec::new(), entry.real());
        for Bound { name, values } in bound.iter().rev() {
            // The indices start at 0, even if the range does not.
            if let Some([first, _]) = &values.shift {
                entries = entries.with(name, &first.code.infix("+", &Code::name(name), Sort::Whole));
            }
            entries = entries.of(name);
            axes.insert(
                0,
                values.shift.as_ref().map_or(values.code.clone(), |[_, length]| Code::apply("below", [&length.code])),
            );
        }
        let (exists, parts) = (throughout(bound, &entry.exists), axes.iter().chain([&entries]));
        match bound {
            [rows, columns] if names::words(&columns.values.code.text()).contains(&&*rows.name) => {
                Err(self.refusal(span, "the range of its columns depends on the row"))
            }
            [rows, columns] => {
                let exists = exists.and(Code::apply("is_inhabited", [&rows.values.code]));
                Ok(Term::new(Code::apply("Matrix", parts), Sort::Matrix(index(rows), index(columns)), exists))
            }
            _ => Ok(Term::new(Code::apply("Vector", parts), Sort::Vector(index(&bound[0])), exists)),
        }
    }

    fn sum_of_arrays(
        &mut self,
        span: Span,
        binders: &[Binder],
        bound: &[Bound],
        term: &Term,
        ty: &Type,
    ) -> Result<Term> {
        let (range, pattern) = together(bound).expect("a sum has a variable");
        let (terms, axes) = (term.code.of(&pattern), axes_of(ty));
        let [name, agree] =
            if axes.len() == 1 { ["sum_of_vectors", "vectors_agree"] } else { ["sum_of_matrices", "matrices_agree"] };
        let exists = throughout(bound, &term.exists).and(Code::apply(agree, [&range, &terms]));
        let mut of_no_terms = vec![Code::name("[]"); axes.len()];
        if !binders.iter().all(|binder| self.is_never_empty(&binder.range)) {
            let lengths = axes.iter().map(|axis| self.length(axis)).collect::<Result<Option<Vec<_>>>>()?;
            let unknown = || self.refusal(span, "it may sum no arrays, and the text does not show their sizes");
            of_no_terms =
                lengths.ok_or_else(unknown)?.iter().map(|length| Code::apply("below", [&length.code])).collect();
        }
        Ok(Term::new(Code::apply(name, of_no_terms.iter().chain([&range, &terms])), term.sort, exists))
    }

    fn is_never_empty(&self, range: &Range) -> bool {
        let is_size = |size: &Expr| match &size.kind {
            Kind::Builtin(builtin, _) => {
                matches!(builtin, Builtin::States | Builtin::Actions | Builtin::Observations | Builtin::Horizon)
            }
            Kind::Global(place) => {
                matches!(&self.item().globals[*place].kind, GlobalKind::Given { domain, .. } if matches!(domain.base, Base::Size))
            }
            _ => false,
        };
        match range {
            Range::Below(size) => is_size(size),
            Range::Between(ends) => {
                matches!(&ends[0].kind, Kind::Number(first) if *first <= count(1)) && is_size(&ends[1])
            }
            _ => matches!(range, Range::Histories(_)),
        }
    }

    /// The length of an axis, if its type shows it.
    fn length(&mut self, axis: &Axis) -> Result<Option<Term>> {
        let Some(terms) = axis.size.terms().filter(|_| !axis.of_histories) else { return Ok(None) };
        let mut total = None::<Term>;
        for (names, coefficient) in terms {
            let factors = names.iter().map(|name| self.size_named(name)).collect::<Result<Option<Vec<_>>>>()?;
            let Some(factors) = factors else { return Ok(None) };
            let product =
                factors.iter().fold(Term::number(coefficient), |product, factor| product.arithmetic("*", factor));
            total = Some(total.map_or(product.clone(), |total| total.arithmetic("+", &product)));
        }
        Ok(total.unwrap_or_else(|| Term::number(&count(0))).as_sort(Sort::Whole))
    }

    /// What a name in a type stands for: a `given`, or a size of a model as in `M.S`.
    fn size_named(&mut self, name: &str) -> Result<Option<Term>> {
        let (owner, member) = name.split_once('.').unwrap_or((name, ""));
        let Some(place) = self.item().globals.iter().position(|global| global.name == owner) else { return Ok(None) };
        let owner = self.global(place)?;
        let members = [("S", "states"), ("A", "actions"), ("O", "observations"), ("H", "horizon")];
        Ok(Some(match members.into_iter().find(|(own, _)| *own == member) {
            Some((_, size)) => Term::new(Code::apply(size, [&owner.code]), Sort::Whole, conditions([])),
            None => owner,
        }))
    }
}

pub fn axes_of(ty: &Type) -> Vec<&Axis> {
    match ty {
        Type::Vector(axis) => vec![axis],
        Type::Matrix(rows, columns) => vec![rows, columns],
        _ => Vec::new(),
    }
}

fn mean_of_arrays(term: Term, variable: &Bound) -> Term {
    let is_vector = matches!(term.sort, Sort::Vector(_));
    let [name, agree] =
        if is_vector { ["mean_of_vectors", "vectors_agree"] } else { ["mean_of_matrices", "matrices_agree"] };
    let shapes = Code::apply(agree, [&Code::apply("support", [&variable.values.code]), &term.code.of(&variable.name)]);
    Term::new(variable.under(name, &term.code), term.sort, variable.throughout(&term.exists).and(shapes))
}

/// The policies can only be the last range.
fn extreme([over_list, over_policies]: [&str; 2], bound: &[Bound], term: &Term) -> Term {
    let (listed, body) = match bound.split_last() {
        Some((last, earlier)) if last.values.sort == Sort::Policy => (earlier, last.under(over_policies, &term.real())),
        _ => (bound, term.real()),
    };
    let exists = throughout(bound, &term.exists);
    match together(listed) {
        Some((range, pattern)) => {
            let code = Code::apply(over_list, [&range, &body.of(&pattern)]);
            Term::new(code, Sort::Real, exists.and(Code::apply("is_inhabited", [&range])))
        }
        None => Term::new(body, Sort::Real, exists),
    }
}
