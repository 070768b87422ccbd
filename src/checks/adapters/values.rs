//! Vectors, tables and histories as values of the lemma language.

use crate::exact::Q;
use crate::lemma::evaluate::{History, Value};
use crate::lemma::numbers::{Array, Number};
use crate::model::Table;

pub fn vector(entries: &[Q]) -> Value {
    Value::vector(Array::vector(entries.iter().map(Number::from).collect()))
}

pub fn matrix(table: &Table) -> Value {
    Value::matrix(Array::of_table(table))
}

pub fn history(items: &[usize]) -> History {
    History(items.iter().map(|item| *item as u32).collect())
}
