//! The JSON formats.

mod arrays;
mod node;
mod policy;
mod pomdp;
mod pretty;
mod psr;
pub mod shard;
mod syntax;
pub mod tables;

pub use node::{Fields, Node};
pub use policy::{read_controller, read_deterministic_policy, read_policy, write_controller, write_policy};
pub use pretty::{laid_out, pretty};
pub use psr::{read_tests, tests_by_step};

use super::{Loaded, ReadOptions};
use crate::base::error::Result;
use crate::model::{Kind, Model};
use serde_json::Value;

pub fn read_model(node: &Node, options: &ReadOptions) -> Result<Loaded> {
    let mut loaded = match node.format(&[pomdp::FORMAT, psr::FORMAT])? {
        pomdp::FORMAT => pomdp::read(node, options)?,
        _ => psr::read(node, options)?,
    };
    let (states, shape) = (loaded.model.pomdp().map(|pomdp| &pomdp.states), loaded.model.shape());
    let sets = [(states, "state"), (Some(&shape.actions), "action"), (Some(&shape.observations), "observation")];
    loaded.warnings.extend(sets.into_iter().filter_map(|(names, kind)| names?.confusion(kind)));
    Ok(loaded)
}

pub fn write_model(model: &Model) -> Value {
    match &model.0 {
        Kind::Pomdp(model) => pomdp::write(model),
        Kind::Psr(model) => psr::write(model),
    }
}
