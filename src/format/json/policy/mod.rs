//! The formats `policy/1`, `policy/2` and `controller/1`.
//!
//! The first two are read alike. A file is written as `policy/1` if it holds only indices and sure actions, so that a program
//! that expects no more can tell from the version.

mod read;
#[cfg(test)]
mod tests;
mod words;
mod write;

pub use read::{read_controller, read_deterministic_policy, read_policy};
pub use write::{write_controller, write_policy};

use super::{Node, pretty};
use crate::base::error::Result;
use crate::format::ReadOptions;
use crate::model::{Model, Policy};
use words::Words;

const PLAIN_FORMAT: &str = "policy/1";
const FULL_FORMAT: &str = "policy/2";
const CONTROLLER_FORMAT: &str = "controller/1";

impl Policy {
    /// Reads a `policy/1`, `policy/2` or `controller/1` file for a model. Its probabilities are repaired as a model's are by default.
    ///
    /// # Errors
    /// With the line and cause, if it is malformed or does not fit the model's shape.
    pub fn parse(text: &str, model: &Model) -> Result<Self> {
        Self::parse_with(text, model, &ReadOptions::default()).map(|(policy, _)| policy)
    }

    /// Also returns a warning for each kind of repair.
    pub(crate) fn parse_with(text: &str, model: &Model, options: &ReadOptions) -> Result<(Self, Vec<String>)> {
        read_policy(&Node::parse(text.trim_start_matches('\u{feff}'))?, model, options)
    }

    /// Reads a `controller/1` file, and no other.
    pub(crate) fn parse_controller(text: &str, model: &Model) -> Result<Self> {
        let node = Node::parse(text.trim_start_matches('\u{feff}'))?;
        if node.format(&[PLAIN_FORMAT, FULL_FORMAT]).is_ok() {
            return Err(
                node.error("this policy is given step by step, and an infinite horizon needs a controller/1 file")
            );
        }
        read_controller(&node, model).map(Self::from)
    }

    /// The policy as a file with indices: `policy/1`, `policy/2` if it is randomised, or `controller/1` for a
    /// controller.
    pub fn to_json(&self) -> String {
        pretty(&write_policy(self))
    }

    /// The policy as a `policy/2` or `controller/1` file, with the model's names of the actions and observations.
    pub fn to_json_with_names(&self, model: &Model) -> String {
        pretty(&write::write(self, Some(&Words::new(model.shape()))))
    }
}
