//! The JSON formats.

mod certificate;
mod node;
mod policy;
mod pomdp;
mod pretty;
mod psr;
pub mod shard;
mod syntax;
pub mod tables;

pub use certificate::{read_certificate, write_certificate, write_figures};
pub use node::{Fields, Node};
pub use policy::{read_policy, write_policy};
pub use pretty::pretty;
pub use psr::{read_tests, tests_by_step};

use super::{Loaded, ReadOptions};
use crate::error::Result;
use crate::model::{Kind, Model};
use serde_json::Value;

pub fn read_model(node: &Node, options: &ReadOptions) -> Result<Loaded> {
    match node.format(&[pomdp::FORMAT, psr::FORMAT])? {
        pomdp::FORMAT => pomdp::read(node, options),
        _ => psr::read(node, options),
    }
}

pub fn write_model(model: &Model) -> Value {
    match &model.0 {
        Kind::Pomdp(model) => pomdp::write(model),
        Kind::Psr(model) => psr::write(model),
    }
}
