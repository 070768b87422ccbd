//! The meaning of a term, straight from the reference of the language.

use super::episodes::{History, Model, Policy};
use super::matrix::{self, Matrix};
use super::real::Failure::{Undefined, Unsure};
use super::real::{Found, Real};
use super::term::Term;
use itertools::Itertools;
use std::rc::Rc;

#[derive(Clone, Debug)]
pub enum Value {
    Number(Real),
    Vector(Vec<Real>),
    Matrix(Matrix),
    History(History),
    Policy(Rc<Policy>),
    Model,
}

/// Kleene's three values, with `None` for the third, and whether all that was read exists.
#[derive(Clone, Copy, Debug)]
pub struct Truth {
    pub is_true: Option<bool>,
    pub is_complete: bool,
}

#[derive(Clone)]
pub struct Scope<'a> {
    pub model: &'a Model,
    /// Each has the parameters `n` and `z`.
    pub functions: &'a [(&'static str, Term)],
    /// The `given`s and then the variables, the innermost last.
    pub names: Vec<(&'static str, Value)>,
    pub givens: usize,
}

impl Value {
    fn number(&self) -> &Real {
        if let Self::Number(x) = self { x } else { panic!("{self:?} is no number") }
    }

    /// A vector is one row.
    pub fn rows(&self) -> Matrix {
        match self {
            Self::Vector(v) => vec![v.clone()],
            Self::Matrix(k) => k.clone(),
            _ => vec![vec![self.number().clone()]],
        }
    }

    fn like(&self, rows: Matrix) -> Self {
        match self {
            Self::Vector(_) => Self::Vector(rows.concat()),
            Self::Matrix(_) => Self::Matrix(rows),
            _ => Self::Number(rows[0][0].clone()),
        }
    }

    fn scaled(&self, factor: &Real) -> Self {
        self.like(self.rows().iter().map(|row| row.iter().map(|x| x.multiply(factor)).collect()).collect())
    }

    fn plus(&self, other: &Self) -> Self {
        let (x, y) = (self.rows(), other.rows());
        self.like(matrix::build(x.len(), x[0].len(), |i, j| x[i][j].add(&y[i][j])))
    }

    /// The place that it stands for among `count`, which are numbered from `first`.
    fn place(&self, first: i64, count: usize) -> Found<usize> {
        usize::try_from(self.number().integer()? - first).ok().filter(|place| *place < count).ok_or(Undefined)
    }
}

fn integer(n: usize) -> Value {
    Value::Number((n as i64).into())
}

fn operate(left: &Value, sign: &str, right: &Value) -> Found<Value> {
    use Value::{Matrix, Number, Vector};
    Ok(match (left, sign, right) {
        (_, "+", _) => left.plus(right),
        (_, "-", _) => left.plus(&right.scaled(&(-1).into())),
        (Number(x), "*", other) | (other, "*", Number(x)) => other.scaled(x),
        (Vector(_), "*", Vector(_)) => {
            Number(matrix::product(&left.rows(), &matrix::transpose(&right.rows()))[0][0].clone())
        }
        (Matrix(k), "*", Vector(_)) => right.like(matrix::product(k, &matrix::transpose(&right.rows()))),
        (_, "*", _) => left.like(matrix::product(&left.rows(), &right.rows())),
        (_, "/", Number(y)) => left.scaled(&Real::from(1).divide(y)?),
        (Number(x), "^", Number(y)) => Number(x.power(y.exact()?)?),
        (Matrix(k), "^", Number(y)) => {
            let base = if y.integer()? < 0 { matrix::inverse(k)? } else { k.clone() };
            let unit = matrix::build(k.len(), k.len(), |i, j| i64::from(i == j).into());
            Matrix((0..y.integer()?.abs()).fold(unit, |power, _| matrix::product(&power, &base)))
        }
        _ => panic!("no such operation: {sign}"),
    })
}

fn relate(left: &Value, sign: &str, right: &Value) -> Found<bool> {
    let (x, y) = (left.rows().concat(), right.rows().concat());
    let orders: Vec<_> = x.iter().zip(&y).map(|(x, y)| x.compare(y)).try_collect()?;
    Ok(match sign {
        "==" => orders.iter().all(|order| order.is_eq()),
        "!=" => orders.iter().any(|order| order.is_ne()),
        "<" => orders[0].is_lt(),
        "<=" => orders[0].is_le(),
        ">" => orders[0].is_gt(),
        _ => orders[0].is_ge(),
    })
}

impl Truth {
    fn of(found: Found<bool>) -> Found<Self> {
        if found == Err(Unsure) { Err(Unsure) } else { Ok(Self { is_true: found.ok(), is_complete: found.is_ok() }) }
    }

    fn not(self) -> Self {
        Self { is_true: self.is_true.map(|is_true| !is_true), ..self }
    }

    /// `or` if one true part decides, and `and` if one false part does.
    fn join(decisive: bool, parts: impl IntoIterator<Item = Found<Self>>) -> Found<Self> {
        let parts: Vec<Self> = parts.into_iter().try_collect()?;
        let has = |value| parts.iter().any(|part| part.is_true == value);
        let is_true = if has(Some(decisive)) { Some(decisive) } else { (!has(None)).then_some(!decisive) };
        Ok(Self { is_true, is_complete: parts.iter().all(|part| part.is_complete) })
    }
}

impl Scope<'_> {
    fn with(&self, name: &'static str, value: Value) -> Self {
        let mut inner = self.clone();
        inner.names.push((name, value));
        inner
    }

    fn branch<'t>(&self, [condition, first, second]: &'t [Term; 3]) -> Found<&'t Term> {
        match self.truth(condition)? {
            Truth { is_true: Some(false), .. } => Ok(second),
            Truth { is_true: Some(true), is_complete: true } => Ok(first),
            _ => Err(Undefined),
        }
    }

    pub fn truth(&self, term: &Term) -> Found<Truth> {
        match term {
            Term::Call("exists", inner) => Truth::of(match self.value(&inner[0]) {
                Err(Unsure) => Err(Unsure),
                found => Ok(found.is_ok()),
            }),
            Term::Compare(operands, signs) => {
                let pair =
                    |(pair, sign): (&[Term], &&str)| relate(&self.value(&pair[0])?, sign, &self.value(&pair[1])?);
                Truth::join(false, operands.windows(2).zip(signs).map(pair).map(Truth::of))
            }
            Term::Prefix(_, inner) => self.truth(inner).map(Truth::not),
            Term::Infix(hypothesis, "implies", conclusion) => match self.truth(hypothesis)? {
                Truth { is_true: Some(false), .. } => Truth::of(Ok(true)),
                truth => Truth::join(true, [Ok(truth.not()), self.truth(conclusion)]),
            },
            Term::Infix(left, word, right) => Truth::join(*word == "or", [self.truth(left), self.truth(right)]),
            Term::If(parts) => self.branch(parts).map_or_else(|why| Truth::of(Err(why)), |branch| self.truth(branch)),
            Term::Bind(word, variables, body) => {
                let [(name, range), rest @ ..] = &variables[..] else { return self.truth(body) };
                let inner = Term::Bind(word, rest.to_vec(), body.clone());
                match self.range(range) {
                    Ok(values) => {
                        Truth::join(*word == "for some", values.into_iter().map(|x| self.with(name, x).truth(&inner)))
                    }
                    Err(why) => Truth::of(Err(why)),
                }
            }
            _ => panic!("{term} is no statement"),
        }
    }

    fn range(&self, range: &Term) -> Found<Vec<Value>> {
        let (model, end) = (self.model, |term| self.value(term)?.number().integer());
        let numbers = |first: i64, last: i64| (first..=last).map(|n| Value::Number(n.into())).collect();
        Ok(match range {
            Term::Infix(first, "..", last) => numbers(end(first)?, end(last)?),
            Term::Call("rows", array) => (0..self.value(&array[0])?.rows().len()).map(integer).collect(),
            Term::Call("columns", array) => (0..self.value(&array[0])?.rows()[0].len()).map(integer).collect(),
            Term::Call("histories", arguments) => {
                let step = self.value(&arguments[1])?.place(1, model.horizon)? + 1;
                model.histories(step).into_iter().map(Value::History).collect()
            }
            Term::Call("policies", _) => {
                model.deterministic_policies().into_iter().map(Rc::new).map(Value::Policy).collect()
            }
            size => numbers(0, end(size)? - 1),
        })
    }

    /// The outcomes of a law that have a chance.
    fn outcomes(&self, law: &Term) -> Found<Vec<(Value, Real)>> {
        let chances = self.value(law)?.rows().concat();
        let signs: Vec<_> = chances.iter().map(Real::sign).try_collect()?;
        if signs.iter().any(|sign| sign.is_lt()) || Real::sum(chances.clone()).compare(&1.into())?.is_ne() {
            return Err(Undefined);
        }
        let values = match law {
            Term::Call("run", arguments) => self.range(&Term::Call("histories", arguments[1..].to_vec()))?,
            _ => (0..chances.len()).map(integer).collect(),
        };
        Ok(values.into_iter().zip(chances).zip(signs).filter(|(_, sign)| sign.is_gt()).map(|(both, _)| both).collect())
    }

    /// The body at each value of the variables, times the chance of these if they are drawn.
    fn terms(&self, is_drawn: bool, variables: &[(&'static str, Term)], body: &Term) -> Found<Vec<Value>> {
        let [(name, range), rest @ ..] = variables else { return Ok(vec![self.value(body)?]) };
        let each = if is_drawn {
            self.outcomes(range)?
        } else {
            self.range(range)?.into_iter().map(|x| (x, 1.into())).collect()
        };
        let mut all = Vec::new();
        for (value, chance) in each {
            all.extend(self.with(name, value).terms(is_drawn, rest, body)?.iter().map(|term| term.scaled(&chance)));
        }
        Ok(all)
    }

    fn fold(&self, word: &str, variables: &[(&'static str, Term)], body: &Term) -> Found<Value> {
        let terms = self.terms(word == "E", variables, body)?;
        let numbers = terms.iter().map(|term| term.number().clone());
        Ok(match word {
            "sum" | "E" => terms.iter().cloned().reduce(|sum, term| sum.plus(&term)).unwrap_or(integer(0)),
            "product" => Value::Number(numbers.fold(1.into(), |product: Real, x| product.multiply(&x))),
            "min" => Value::Number(numbers.reduce(|least, x| least.min(&x)).ok_or(Undefined)?),
            "max" => Value::Number(numbers.reduce(|most, x| most.max(&x)).ok_or(Undefined)?),
            "vector" => Value::Vector(numbers.collect()),
            _ => {
                Value::Matrix(numbers.collect_vec().chunks(self.range(&variables[1].1)?.len()).map(Vec::from).collect())
            }
        })
    }

    pub fn value(&self, term: &Term) -> Found<Value> {
        let values = |terms: &[Term]| terms.iter().map(|term| self.value(term)).collect::<Found<Vec<_>>>();
        match term {
            Term::Integer(n) => Ok(Value::Number((*n).into())),
            Term::Name(name) => Ok(self.names.iter().rfind(|(own, _)| own == name).unwrap().1.clone()),
            Term::Call(name, arguments) => self.call(name, &values(arguments)?),
            Term::Index(array, indices) => match (self.value(array)?, &values(indices)?[..]) {
                (Value::Vector(v), [i]) => Ok(Value::Number(v[i.place(0, v.len())?].clone())),
                (Value::Matrix(k), [i]) => Ok(Value::Vector(k[i.place(0, k.len())?].clone())),
                (Value::Matrix(k), [i, j]) => {
                    Ok(Value::Number(k[i.place(0, k.len())?][j.place(0, k[0].len())?].clone()))
                }
                _ => panic!("{term} has the wrong indices"),
            },
            Term::Prefix(_, inner) => Ok(self.value(inner)?.scaled(&(-1).into())),
            Term::Infix(left, sign, right) => operate(&self.value(left)?, sign, &self.value(right)?),
            Term::If(parts) => self.value(self.branch(parts)?),
            Term::Bind(word, variables, body) => self.fold(word, variables, body),
            Term::Compare(..) => panic!("{term} has no value"),
        }
    }

    fn call(&self, name: &str, arguments: &[Value]) -> Found<Value> {
        use Value::{Matrix, Number, Vector};
        if let Some((_, body)) = self.functions.iter().find(|(own, _)| *own == name) {
            let outer = Self { names: self.names[..self.givens].to_vec(), ..*self };
            return outer.with("n", arguments[0].clone()).with("z", arguments[1].clone()).value(body);
        }
        Ok(Number(match (name, arguments) {
            ("abs", [Number(x)]) => x.abs(),
            ("sqrt", [Number(x)]) => x.sqrt()?,
            ("ln", [Number(x)]) => x.ln()?,
            ("exp", [Number(x)]) => x.exp()?,
            ("floor", [Number(x)]) => x.floor()?,
            ("ceil", [Number(x)]) => x.negate().floor()?.negate(),
            ("mod", [Number(x), Number(n)]) => x.add(&x.divide(n)?.floor()?.multiply(n).negate()),
            ("min", [Number(x), Number(y)]) => x.min(y),
            ("max", [Number(x), Number(y)]) => x.max(y),
            ("norm1", [Vector(v)]) => Real::sum(v.iter().map(Real::abs)),
            ("norm2", [Vector(v)]) => Real::sum(v.iter().map(|x| x.multiply(x))).sqrt()?,
            ("norm_inf", [Vector(v)]) => v.iter().fold(0.into(), |most: Real, x| most.max(&x.abs())),
            ("det", [Matrix(k)]) => matrix::determinant(k),
            ("trace", [Matrix(k)]) => Real::sum((0..k.len()).map(|i| k[i][i].clone())),
            ("rank", [Matrix(k)]) => return matrix::rank(k).map(integer),
            ("sigma", [Matrix(k), Number(place)]) => matrix::singular_value(k, place.integer()?)?,
            ("transpose", [Matrix(k)]) => return Ok(Matrix(matrix::transpose(k))),
            ("inverse", [Matrix(k)]) => return matrix::inverse(k).map(Matrix),
            ("pinv", [Matrix(k)]) => return matrix::pseudo_inverse(k).map(Matrix),
            _ => return self.of_model(name, arguments),
        }))
    }

    fn of_model(&self, name: &str, arguments: &[Value]) -> Found<Value> {
        use Value::{History, Matrix, Number, Policy, Vector};
        let Model { states, actions, observations, horizon, .. } = *self.model;
        let model = self.model;
        let table = |key, fixed: &[usize], rows, columns| {
            Matrix(matrix::build(rows, columns, |i, j| model.entry(key, &[fixed, &[i, j]].concat()).into()))
        };
        Ok(match (name, arguments) {
            ("M.S", []) => integer(states),
            ("M.A", []) => integer(actions),
            ("M.O", []) => integer(observations),
            ("M.H", []) => integer(horizon),
            ("M.value", []) => {
                let values =
                    model.deterministic_policies().iter().map(|policy| model.value(policy)).sorted().collect_vec();
                Number(values[if model.file["values"] == "cost" { 0 } else { values.len() - 1 }].clone().into())
            }
            ("M.initial", []) => Vector((0..states).map(|s| model.entry("initial", &[s]).into()).collect()),
            ("M.reward", [h]) => table("reward", &[h.place(1, horizon)?], observations, actions),
            ("M.transition", [h, a]) => {
                table("transition", &[h.place(1, horizon - 1)?, a.place(0, actions)?], states, states)
            }
            ("M.emission", [h, a]) if model.is_silent() => {
                table("action_emission", &[h.place(2, horizon - 1)?, a.place(0, actions)?], states, observations)
            }
            ("M.emission", [h]) => table("emission", &[h.place(1, horizon)?], states, observations),
            ("value", [_, Policy(policy)]) => Number(model.value(policy).into()),
            ("chance", [_, Policy(policy), History(history)]) => Number(model.chance(policy, history).into()),
            ("run", [_, Policy(policy), h]) => {
                let histories = model.histories(h.place(1, horizon)? + 1);
                Vector(histories.iter().map(|history| model.chance(policy, history).into()).collect())
            }
            ("belief", [_, History(history)]) => {
                let joint = model.joint[history].iter().cloned().map(Real::from).collect_vec();
                operate(&Vector(joint.clone()), "/", &Number(Real::sum(joint)))?
            }
            _ => panic!("no such function: {name} of {arguments:?}"),
        })
    }
}
