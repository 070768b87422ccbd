//! Values for the `given`s of a lemma: drawn by type, changed a little, made simpler, and stored.

mod draw;
mod json;
mod moves;
mod properties;
mod resize;
mod rows;
mod simplify;
mod space;

pub use draw::{Scale, draw};
pub use json::{read, write};
pub use moves::neighbour;
pub use resize::conform;
pub use simplify::{complexity, simpler};
pub use space::{Shape, Space};

use super::evaluate::{Key, Value};
use super::tree::{Base, Item};
use itertools::Itertools;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A `given`, by its place among the globals, and its indices if it is a table.
pub type Place = (usize, Vec<Key>);

#[derive(Clone)]
pub struct Entry {
    pub value: Value,
    /// Its type, with the earlier values put in.
    pub space: Arc<Space>,
}

/// It lacks the later values if the type of one could not be met.
#[derive(Clone, Default)]
pub struct Instance(pub BTreeMap<Place, Entry>);

/// Such as `K` or `T(1, 0)`.
pub fn name(lemma: &Item, (given, indices): &Place) -> String {
    let name = &lemma.globals[*given].name;
    if indices.is_empty() { name.clone() } else { format!("{name}({})", indices.iter().join(", ")) }
}

impl Instance {
    /// Each `size`, and those of each model whose sizes are its own.
    pub fn sizes(&self, lemma: &Item) -> Vec<(String, usize)> {
        let mut sizes = Vec::new();
        for (given, _, domain) in lemma.givens() {
            let name = &lemma.globals[given].name;
            match (&domain.base, self.0.get(&(given, Vec::new())).map(|entry| &entry.value)) {
                (Base::Size, Some(Value::Number(size))) => sizes.push((name.clone(), size.approximate() as usize)),
                (Base::Pomdp(None), Some(Value::Model(model))) => {
                    sizes.extend(
                        ["S", "A", "O", "H"]
                            .into_iter()
                            .zip(model.sizes())
                            .map(|(size, n)| (format!("{name}.{size}"), n)),
                    );
                }
                _ => {}
            }
        }
        sizes
    }
}
