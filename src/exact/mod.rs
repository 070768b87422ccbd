//! Exact arithmetic: rationals, outward-rounded intervals, linear algebra and linear programs.

pub mod decimal;
pub mod dense;
pub mod enclose;
pub mod float;
mod gcd;
mod integer;
mod interval;
pub mod modular;
mod parse;
pub mod simplex;
pub mod span;
pub mod sparse;
mod sums;
#[cfg(test)]
pub mod testing;

pub use gcd::{gcd, gcd_of_words};
pub use integer::*;
pub use interval::Interval;
pub(crate) use interval::PRECISION;
pub use parse::{parse_number, parse_number_within};

/// An exact rational number.
pub type Q = num_rational::BigRational;
/// An integer of any size.
pub type Z = num_bigint::BigInt;
