//! From what was written to the typed tree: names, types, and sizes as polynomials in the `given`s.
//!
//! A definition has no types of its own. Its body is checked for each list of types that it is
//! called with, so `def tv(p, q)` serves vectors of any size.

mod binders;
mod builtins;
mod calls;
mod checker;
mod domains;
mod expressions;
mod items;
mod linearity;
mod quantities;
mod settings;
mod size;
pub mod term;

pub use items::{Statement, conjecture, diagnose, file};
pub use size::Size;

use std::fmt;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// With its value, as far as the text shows it.
    Number(Size),
    Statement,
    Vector(Axis),
    Matrix(Axis, Axis),
    /// With its S, A, O and H.
    Model(Arc<[Size; 4]>),
    /// With the sizes of the model that it was made for.
    Policy(Arc<[Size; 4]>),
    History,
    /// Of what has an error. It fits everywhere, so that one error is reported once.
    Invalid,
}

/// The indices of a vector, or the rows or columns of a matrix.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Axis {
    pub size: Size,
    /// It has a place for each history.
    pub of_histories: bool,
}

impl From<Size> for Axis {
    fn from(size: Size) -> Self {
        Self { size, of_histories: false }
    }
}

impl Axis {
    const HISTORIES: Self = Self { size: Size::UNKNOWN, of_histories: true };

    /// The type of an index that runs over it.
    fn index(&self) -> Type {
        if self.of_histories { Type::History } else { Type::NUMBER }
    }
}

impl Type {
    pub const NUMBER: Self = Self::Number(Size::UNKNOWN);

    fn size(&self) -> Size {
        if let Self::Number(size) = self { size.clone() } else { Size::UNKNOWN }
    }

    fn is_invalid(&self) -> bool {
        *self == Self::Invalid
    }
}

impl fmt::Display for Axis {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.of_histories { f.write_str("histories") } else { self.size.fmt(f) }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(_) => f.write_str("a number"),
            Self::Statement => f.write_str("true or false"),
            Self::Vector(axis) => write!(f, "a vector({axis})"),
            Self::Matrix(rows, columns) => write!(f, "a matrix({rows}, {columns})"),
            Self::Model(_) => f.write_str("a model"),
            Self::Policy(_) => f.write_str("a policy"),
            Self::History => f.write_str("a history"),
            Self::Invalid => f.write_str("something with an error"),
        }
    }
}
