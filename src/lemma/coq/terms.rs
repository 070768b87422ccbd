//! An expression as a total Coq term, beside the conditions under which the evaluator has a value for it.

use super::code::{Code, Conditions, Index, Sort};
use super::scope::Scope;
use crate::base::error::Result;
use crate::exact::Q;
use crate::lemma::source::Span;
use crate::lemma::tree::{Expr, Kind, Operator, Type};
use itertools::Itertools;
use num_traits::{Signed, ToPrimitive, Zero};

/// Bytes of the text of one expression, with its conditions.
const MOST_TEXT: usize = 1_000_000;
/// A written exponent up to this is a `nat`, for which Coq's tactics know the power.
const MOST_PLAIN_EXPONENT: u32 = 100;

#[derive(Clone)]
pub struct Term {
    pub code: Code,
    pub sort: Sort,
    pub exists: Conditions,
    /// Of arithmetic on whole numbers: the same arithmetic on reals.
    as_real: Option<Code>,
}

impl Term {
    pub fn new(code: Code, sort: Sort, exists: Conditions) -> Self {
        Self { code, sort, exists, as_real: None }
    }

    pub fn variable(name: &str, sort: Sort) -> Self {
        Self::new(Code::name(name), sort, Conditions::default())
    }

    pub fn number(x: &Q) -> Self {
        let numerator = |sort| {
            let digits = Code::numeral(sort, x.numer().abs());
            if x.is_negative() { digits.negative(sort) } else { digits }
        };
        let fraction = || numerator(Sort::Real).infix("/", &Code::numeral(Sort::Real, x.denom()), Sort::Real);
        match x.is_integer() {
            true => Self::whole_or_real(numerator, Conditions::default()),
            false => Self::new(fraction(), Sort::Real, Conditions::default()),
        }
    }

    fn whole_or_real(code: impl Fn(Sort) -> Code, exists: Conditions) -> Self {
        Self { as_real: Some(code(Sort::Real)), ..Self::new(code(Sort::Whole), Sort::Whole, exists) }
    }

    /// An operation on numbers that keeps whole numbers whole. `code` gets them all in one sort.
    pub fn of_numbers<const N: usize>(
        numbers: [&Self; N],
        exists: Conditions,
        code: impl Fn([Code; N], Sort) -> Code,
    ) -> Self {
        let in_sort =
            |sort| code(numbers.map(|each| if sort == Sort::Whole { each.code.clone() } else { each.real() }), sort);
        match numbers.iter().all(|each| each.sort == Sort::Whole) {
            true => Self::whole_or_real(in_sort, exists),
            false => Self::new(in_sort(Sort::Real), Sort::Real, exists),
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self.sort, Sort::Whole | Sort::Real)
    }

    pub fn real(&self) -> Code {
        match self.sort {
            Sort::Whole => self.as_real.clone().unwrap_or_else(|| Code::apply("IZR", [&self.code])),
            _ => self.code.clone(),
        }
    }

    /// As a value of this sort, if it is one or both are numbers. A real that must be whole exists only if it is.
    pub fn as_sort(&self, sort: Sort) -> Option<Self> {
        match (self.sort, sort) {
            (Sort::Whole, Sort::Real) => Some(Self::new(self.real(), sort, self.exists.clone())),
            (Sort::Real, Sort::Whole) => {
                let exists = self.exists.clone().and(Code::apply("is_whole", [&self.code]));
                Some(Self::new(Code::apply("floor", [&self.code]), sort, exists))
            }
            _ => (self.sort == sort).then(|| self.clone()),
        }
    }

    /// That a number stands in this relation to 0.
    pub fn against_zero(&self, sign: &str) -> Code {
        self.code.infix(sign, &Code::numeral(self.sort, 0), self.sort)
    }

    pub fn arithmetic(&self, sign: &str, right: &Self) -> Self {
        Self::of_numbers([self, right], conditions([self, right]), |[x, y], sort| x.infix(sign, &y, sort))
    }
}

pub fn conditions<'t>(terms: impl IntoIterator<Item = &'t Term>) -> Conditions {
    terms.into_iter().fold(Conditions::default(), |all, term| all.and_all(&term.exists))
}

/// A function of the language's files, with its own condition if it has one.
pub fn library(name: &str, arguments: &[&Term], sort: Sort) -> Term {
    let (codes, companion) = (arguments.iter().map(|each| &each.code), format!("{name}_exists"));
    let own = super::names::is_defined(&companion).then(|| Code::apply(&companion, codes.clone()));
    let exists = own.into_iter().fold(conditions(arguments.iter().copied()), Conditions::and);
    Term::new(Code::apply(name, codes), sort, exists)
}

/// That two arrays of one sort have the same indices.
pub fn same_shape(left: &Term, right: &Term) -> Code {
    Code::apply(
        if matches!(left.sort, Sort::Vector(_)) { "same_indices" } else { "same_shape" },
        [&left.code, &right.code],
    )
}

fn scaled(factor: &Code, array: &Term, exists: Conditions) -> Term {
    let name = if matches!(array.sort, Sort::Vector(_)) { "vector_scale" } else { "matrix_scale" };
    Term::new(Code::apply(name, [factor, &array.code]), array.sort, exists)
}

fn written(expression: &Expr) -> Option<&Q> {
    if let Kind::Number(x) = &expression.kind { Some(x) } else { None }
}

fn power(base: &Term, exponent: &Term, as_written: Option<&Q>) -> Term {
    let exists = conditions([base, exponent]);
    let plain = as_written.filter(|x| x.is_integer()).and_then(|x| x.to_u32()).filter(|n| *n <= MOST_PLAIN_EXPONENT);
    match (plain, exponent.sort) {
        (Some(n), _) => Term::of_numbers([base], exists, |[x], sort| x.infix("^", &Code::numeral(sort, n), sort)),
        (None, Sort::Whole) => {
            let exists = exists.and(exponent.against_zero("<").implies(&base.against_zero("<>")));
            Term::new(Code::apply("powerRZ", [&base.real(), &exponent.code]), Sort::Real, exists)
        }
        _ => library("power", &[&Term::new(base.real(), Sort::Real, exists), exponent], Sort::Real),
    }
}

impl Scope<'_, '_> {
    pub fn term(&mut self, expression: &Expr) -> Result<Term> {
        let term = self.by_kind(expression)?;
        self.require_short(expression.span, term.code.size() + term.exists.size()).map(|()| term)
    }

    pub fn require_short(&self, span: Span, size: usize) -> Result<()> {
        if size > MOST_TEXT { Err(self.refusal(span, "its text would pass a million characters")) } else { Ok(()) }
    }

    pub fn terms(&mut self, all: &[Expr]) -> Result<Vec<Term>> {
        all.iter().map(|each| self.term(each)).collect()
    }

    pub fn of_sort(&mut self, expression: &Expr, sort: Sort) -> Result<Term> {
        self.term(expression)?.as_sort(sort).ok_or_else(|| self.mixed_indices(expression.span))
    }

    pub fn mixed_indices(&self, span: Span) -> crate::base::error::Error {
        self.refusal(span, "it mixes indices that are histories with ones that are numbers")
    }

    fn by_kind(&mut self, expression: &Expr) -> Result<Term> {
        let span = expression.span;
        match &expression.kind {
            Kind::Local(place) => Ok(self.local(*place)),
            _ if expression.ty == Type::Statement => Ok(self.truth(expression)?.as_condition()),
            Kind::Number(x) => Ok(Term::number(x)),
            Kind::Global(place) => self.global(*place),
            Kind::Entry(place, indices) => self.entry(*place, indices),
            Kind::Call(function, arguments) => self.call(span, *function, arguments),
            Kind::Builtin(builtin, arguments) => self.built_in(span, *builtin, arguments),
            Kind::Quantity(reference) => self.quantity(span, reference),
            Kind::Index(array, indices) => self.index(array, indices),
            Kind::Negate(inner) => Ok(match self.term(inner)? {
                x if x.is_number() => Term::of_numbers([&x], x.exists.clone(), |[x], sort| x.negative(sort)),
                array => scaled(&Code::numeral(Sort::Real, 1).negative(Sort::Real), &array, array.exists.clone()),
            }),
            Kind::Chain(first, rest) => rest.iter().try_fold(self.term(first)?, |left, (operator, right)| {
                let found = self.operation(&left, *operator, right)?;
                self.require_short(span, found.code.size() + found.exists.size()).map(|()| found)
            }),
            Kind::If(parts) => self.conditional(span, parts),
            Kind::Fold(fold, binders, body) => self.fold(span, *fold, binders, body),
            _ => Err(self.refusal(span, "it is a member of a family of models")),
        }
    }

    fn conditional(&mut self, span: Span, [condition, yes, no]: &[Expr; 3]) -> Result<Term> {
        let (condition, yes, no) = (self.term(condition)?, self.term(yes)?, self.term(no)?);
        let exists = (condition.exists.clone())
            .and_under(&yes.exists, |own| condition.code.implies(&own))
            .and_under(&no.exists, |own| condition.code.not().implies(&own));
        match yes.sort == no.sort {
            _ if yes.is_number() => {
                Ok(Term::of_numbers([&yes, &no], exists, |[x, y], _| condition.code.branch(&x, &y)))
            }
            true => Ok(Term::new(condition.code.branch(&yes.code, &no.code), yes.sort, exists)),
            false => Err(self.mixed_indices(span)),
        }
    }

    fn index(&mut self, array: &Expr, indices: &[Expr]) -> Result<Term> {
        let array = self.term(array)?;
        let (name, axes, sort): (_, &[(&str, Index)], _) = match (array.sort, indices.len()) {
            (Sort::Vector(index), _) => ("entry", &[("indices", index)], Sort::Real),
            (Sort::Matrix(rows, columns), 1) => ("row", &[("rows", rows)], Sort::Vector(columns)),
            (Sort::Matrix(rows, columns), _) => ("cell", &[("rows", rows), ("columns", columns)], Sort::Real),
            _ => unreachable!("only an array takes an index"),
        };
        let places: Vec<_> =
            indices.iter().zip(axes).map(|(own, (_, index))| self.of_sort(own, index.sort())).try_collect()?;
        let term = library(name, &[&array].into_iter().chain(&places).collect_vec(), sort);
        let in_range = |(place, (axis, _)): (&Term, &(&str, Index))| {
            Code::apply("In", [&place.code, &Code::apply(axis, [&array.code])])
        };
        Ok(Term { exists: places.iter().zip(axes).map(in_range).fold(term.exists.clone(), Conditions::and), ..term })
    }

    fn operation(&mut self, left: &Term, operator: Operator, operand: &Expr) -> Result<Term> {
        use Operator::{Add, Divide, Multiply, Power, Subtract};
        use Sort::{Matrix, Real, Vector, Whole};
        let right = &self.term(operand)?;
        let (both, exists) = ([left, right], conditions([left, right]));
        let if_nonzero = |exists: Conditions| match written(operand) {
            Some(x) if !x.is_zero() => exists,
            _ => exists.and(right.against_zero("<>")),
        };
        let entrywise = |name, sort| {
            Term::new(Code::apply(name, [&left.code, &right.code]), sort, exists.clone().and(same_shape(left, right)))
        };
        Ok(match (left.sort, operator, right.sort) {
            (Whole | Real, Divide, _) => {
                Term::new(left.real().infix("/", &right.real(), Real), Real, if_nonzero(exists))
            }
            (Whole | Real, Power, _) => power(left, right, written(operand)),
            (Whole | Real, _, Whole | Real) => left.arithmetic(operator.sign(), right),
            (Whole | Real, _, _) => scaled(&left.real(), right, exists),
            (_, Multiply, Whole | Real) => scaled(&right.real(), left, exists),
            (_, Divide, _) => scaled(&Code::numeral(Real, 1).infix("/", &right.real(), Real), left, if_nonzero(exists)),
            (Matrix(i, j), Power, _) if i == j => {
                library("matrix_power", &[left, &self.of_sort(operand, Whole)?], left.sort)
            }
            (Vector(i), Add, Vector(j)) if i == j => entrywise("vector_add", left.sort),
            (Vector(i), Subtract, Vector(j)) if i == j => entrywise("vector_subtract", left.sort),
            (Vector(i), Multiply, Vector(j)) if i == j => entrywise("inner", Real),
            (Matrix(..), Add, _) if left.sort == right.sort => entrywise("matrix_add", left.sort),
            (Matrix(..), Subtract, _) if left.sort == right.sort => entrywise("matrix_subtract", left.sort),
            (Vector(i), Multiply, Matrix(j, k)) if i == j => library("row_times", &both, Vector(k)),
            (Matrix(i, j), Multiply, Vector(k)) if j == k => library("times_column", &both, Vector(i)),
            (Matrix(i, j), Multiply, Matrix(k, l)) if j == k => library("matrix_times", &both, Matrix(i, l)),
            _ => return Err(self.mixed_indices(operand.span)),
        })
    }
}
