//! Sixteen transitions of one step, between observed vectors.

use super::mixture::Points;
use crate::learn::lanes::{Lanes, Words};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Block {
    /// The observations of the window, and then the next one.
    pub vectors: Vec<Lanes>,
    /// The action after each observation of the window.
    pub actions: Vec<Words>,
    pub rewards: Lanes,
    pub in_covariance: bool,
}

impl Block {
    /// The observations at a place in the window; the place after the last holds the next ones.
    #[inline(always)]
    pub fn points(&self, place: usize) -> Points<'_> {
        let width = self.vectors.len() / (self.actions.len() + 1);
        &self.vectors[place * width..][..width]
    }

    #[inline(always)]
    pub fn next(&self) -> Points<'_> {
        self.points(self.actions.len())
    }
}
