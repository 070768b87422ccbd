//! The type of a `given` on one instance, and whether a value is of it.

use crate::base::nearest_usize;
use crate::lemma::evaluate::{Evaluator, Policy, Process, Value, Values};
use crate::lemma::numbers::{Array, Found, Meter, Number};
use crate::lemma::tree::{Base, Domain, Expr, Property, Type};
use std::sync::Arc;

pub struct Space {
    pub shape: Shape,
    pub properties: Vec<(Property, Option<Number>)>,
    /// A number that is known to suit, and the chance that a draw keeps it.
    pub usual: Option<(Number, f64)>,
    /// Only the solvers read it, so a policy may be one that has no table of rules.
    pub is_for_solvers: bool,
}

pub enum Shape {
    Size,
    /// From the first to the last, which is no less.
    Integer(Option<[i64; 2]>),
    /// Each end that is finite, with whether it is open.
    Real([Option<(Number, bool)>; 2]),
    /// A vector has no `rows`. With `is_law`, each row is a distribution.
    Array {
        rows: Option<usize>,
        columns: usize,
        is_law: bool,
    },
    /// With S, A, O and H if they are fixed, and the model whose rewards it has.
    Model {
        sizes: Option<[usize; 4]>,
        like: Option<Arc<Process>>,
    },
    /// Of this model.
    Policy(Arc<Process>),
    /// With these observations, actions and steps.
    History([usize; 3]),
}

impl Space {
    /// `None` if no value is of the type.
    pub fn of(domain: &Domain, evaluator: &mut Evaluator) -> Found<Option<Self>> {
        let Some(shape) = Shape::of(&domain.base, evaluator)? else { return Ok(None) };
        let property = |(property, number): &(Property, Option<Expr>)| {
            Ok((*property, number.as_ref().map(|x| evaluator.number(x)).transpose()?))
        };
        let properties = domain.properties.iter().map(property).collect::<Found<_>>()?;
        Ok(Some(Self { properties, ..Self::new(shape, &[]) }))
    }

    /// With properties that take no number.
    pub fn new(shape: Shape, properties: &[Property]) -> Self {
        let properties = properties.iter().map(|property| (*property, None)).collect();
        Self { shape, properties, usual: None, is_for_solvers: false }
    }

    /// Whether every value of the one is plainly a value of the other.
    pub fn is_same(&self, other: &Self) -> bool {
        let same = |x: Option<&Number>, y: Option<&Number>| x.zip(y).is_none_or(|(x, y)| x.is_same(y));
        let has_same_shape = match (&self.shape, &other.shape) {
            (Shape::Size, Shape::Size) => true,
            (Shape::Integer(x), Shape::Integer(y)) => x == y,
            (Shape::Real(x), Shape::Real(y)) => {
                x.iter().zip(y).all(|(x, y)| same(x.as_ref().map(|end| &end.0), y.as_ref().map(|end| &end.0)))
            }
            (Shape::Array { rows, columns, .. }, Shape::Array { rows: r, columns: c, .. }) => (rows, columns) == (r, c),
            (Shape::Model { sizes, like }, Shape::Model { sizes: s, like: l }) => {
                sizes == s && like.as_ref().map(|like| like.id) == l.as_ref().map(|like| like.id)
            }
            (Shape::Policy(x), Shape::Policy(y)) => x.sizes()[1..] == y.sizes()[1..],
            (Shape::History(x), Shape::History(y)) => x == y,
            _ => false,
        };
        has_same_shape && self.properties.iter().zip(&other.properties).all(|(x, y)| same(x.1.as_ref(), y.1.as_ref()))
    }

    /// The value, if it is of this type, or else why not.
    pub fn checked(&self, value: Value, meter: &Meter) -> Found<Result<Value, String>> {
        Ok(self.fault(&value, meter)?.map_or(Ok(value), Err))
    }

    pub fn has(&self, wanted: Property) -> bool {
        self.properties.iter().any(|(property, _)| *property == wanted)
    }

    /// The number in `window(2)` and its kin, rounded down and at least 0.
    pub fn count(&self, wanted: Property, meter: &Meter) -> Found<Option<usize>> {
        let number =
            self.properties.iter().find(|(property, _)| *property == wanted).and_then(|(_, number)| number.as_ref());
        number.map(|x| Ok(nearest_usize(x.floor(meter)?.whole(meter)?))).transpose()
    }

    /// Why a value is not of this type, if it is not.
    pub fn fault(&self, value: &Value, meter: &Meter) -> Found<Option<String>> {
        let fits = match (&self.shape, value) {
            (Shape::Size, Value::Number(n)) => matches!(n, Number::Small(1.., 1)),
            (Shape::Integer(ends), Value::Number(Number::Small(n, 1))) => {
                ends.is_none_or(|[first, last]| (first..=last).contains(n))
            }
            (Shape::Real([lower, upper]), Value::Number(x)) => {
                let is_below = |x: &Number, y: &Number, is_open: bool| {
                    x.compare(y, meter).map(|order| if is_open { order.most.is_lt() } else { order.most.is_le() })
                };
                lower.as_ref().map_or(Ok(true), |(end, is_open)| is_below(end, x, *is_open))?
                    && upper.as_ref().map_or(Ok(true), |(end, is_open)| is_below(x, end, *is_open))?
            }
            (Shape::Array { rows, columns, is_law }, Value::Vector(array) | Value::Matrix(array)) => {
                (array.height(), array.width()) == (rows.unwrap_or(1), *columns)
                    && (!is_law || array.is_kernel(meter)?)
            }
            (Shape::Model { sizes, .. }, Value::Model(model)) => {
                // A PSR may have any number of states behind it.
                let first = usize::from(self.has(Property::Psr));
                sizes.is_none_or(|sizes| sizes[first..] == model.sizes()[first..]) && model.has_valid_laws(meter)?
            }
            (Shape::Policy(model), Value::Policy(policy @ Policy::Chosen(rules))) => {
                let laws = Array::from_rows(rules.steps.iter().flat_map(|step| step.values().cloned()), rules.actions);
                policy.sizes() == (model.actions, model.horizon) && laws.is_kernel(meter)?
            }
            (Shape::History(sizes), Value::History(history)) => history.position(*sizes).is_some(),
            _ => false,
        };
        if fits { self.property_fault(value, meter) } else { Ok(Some("it has other sizes or values".to_owned())) }
    }
}

impl Shape {
    fn of(base: &Base, evaluator: &mut Evaluator) -> Found<Option<Self>> {
        let meter = evaluator.meter;
        let mut size = |size: &Expr, least: usize| {
            Found::Ok(Some(evaluator.whole(size)?).filter(|size| *size >= least as i64).map(nearest_usize))
        };
        let array = |rows: Option<Option<usize>>, columns: Option<usize>, is_law| {
            let Some((rows, columns)) = rows.zip(columns) else { return Ok(None) };
            Array::reserve(rows.unwrap_or(1), columns, meter).map(|()| Some(Self::Array { rows, columns, is_law }))
        };
        match base {
            Base::Size => Ok(Some(Self::Size)),
            Base::Integer(None) => Ok(Some(Self::Integer(None))),
            Base::Integer(Some(range)) => {
                let Values { first, axis } = evaluator.range(range, &Type::NUMBER)?;
                Ok((axis.length > 0).then(|| Self::Integer(Some([first, first + (axis.length - 1) as i64]))))
            }
            Base::Real(ends) => {
                let [lower, upper] = ends.each_ref().map(|end| {
                    end.as_ref().map(|(end, is_open)| Found::Ok((evaluator.number(end)?, *is_open))).transpose()
                });
                Ok(Some(Self::Real([lower?, upper?])))
            }
            Base::Distribution(n) => array(Some(None), size(n, 1)?, true),
            Base::Vector(n) => array(Some(None), size(n, 0)?, false),
            Base::Matrix(rows, columns) => array(size(rows, 1)?.map(Some), size(columns, 1)?, false),
            Base::Kernel(rows, columns) => array(size(rows, 1)?.map(Some), size(columns, 1)?, true),
            Base::Pomdp(None) => Ok(Some(Self::Model { sizes: None, like: None })),
            Base::Pomdp(Some(sizes)) => {
                let sizes = sizes.iter().map(|each| size(each, 1)).collect::<Found<Option<Vec<_>>>>()?;
                Ok(sizes.map(|sizes| Self::Model { sizes: sizes.try_into().ok(), like: None }))
            }
            Base::PomdpLike(model) => {
                let model = evaluator.value(model)?.model()?.clone();
                let states = model.states.unwrap_or(model.observations);
                let sizes = Some([states, model.actions, model.observations, model.horizon]);
                Ok(Some(Self::Model { sizes, like: Some(model) }))
            }
            Base::Policy(model) => Ok(Some(Self::Policy(evaluator.value(model)?.model()?.clone()))),
            Base::History(model, step) => {
                let step = size(step, 1)?;
                let model = evaluator.value(model)?.model()?.clone();
                Ok(step
                    .filter(|step| *step <= model.horizon)
                    .map(|step| Self::History([model.observations, model.actions, step])))
            }
        }
    }
}
