//! Histories, tests and windows.

use super::Shape;
use crate::base::error::quoted;
use itertools::Itertools;
use std::fmt;

/// The first observation of a model that shows nothing before the first action.
pub const SILENT: usize = usize::MAX;

/// Observations with the actions between them, oldest first. A history ends in an action; a test
/// or a window ends in an observation.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Trace(pub Vec<usize>);

impl Trace {
    /// This trace followed by `more`.
    pub fn then(&self, more: &[usize]) -> Self {
        Self([&self.0, more].concat())
    }

    /// The number of observations.
    pub fn observations(&self) -> usize {
        self.0.len().div_ceil(2)
    }

    /// The last `window` observations, with the actions between them.
    pub fn window(&self, window: usize) -> Self {
        Self(self.0[2 * self.observations().saturating_sub(window)..].to_vec())
    }

    /// The items of the last `observations` observations, with the actions between them; none for 0.
    pub fn suffix(&self, observations: usize) -> &[usize] {
        &self.0[self.0.len().saturating_sub((2 * observations).saturating_sub(1))..]
    }

    /// The actions alone.
    pub fn actions(&self) -> Vec<usize> {
        self.0.iter().skip(1).step_by(2).copied().collect()
    }

    /// Reads indices or names separated by spaces, with `-` for the silent observation.
    pub fn parse(text: &str, shape: &Shape) -> Result<Self, String> {
        let read = |(i, word): (usize, &str)| match word {
            "-" if i == 0 => Ok(SILENT),
            _ if i % 2 == 0 => shape.observations.find(word, "observation"),
            _ => shape.actions.find(word, "action"),
        };
        let items = text.split_whitespace().enumerate().map(read).collect::<Result<_, _>>();
        items.map(Self).map_err(|cause| format!("in {}: {cause}", quoted(text)))
    }

    /// The trace in the model's own names.
    pub fn named(&self, shape: &Shape) -> String {
        let name = |(i, &item): (usize, &usize)| match item {
            SILENT => "-".to_owned(),
            _ if i % 2 == 0 => shape.observations.label(item),
            _ => shape.actions.label(item),
        };
        self.0.iter().enumerate().map(name).join(" ")
    }
}

/// Indices separated by spaces, as in files.
impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = |&item: &usize| if item == SILENT { "-".to_owned() } else { item.to_string() };
        write!(f, "{}", self.0.iter().map(word).format(" "))
    }
}
