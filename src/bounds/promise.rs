//! A bound on the regret, as a function of the rounds.

use super::curve::Curve;
use super::row::Formula;
use super::{Facts, Row};
use crate::exact::{Interval, Q};

/// One whose hypotheses are proved to hold.
pub struct Promise {
    pub row: Row,
    /// What rewards were divided by.
    pub scale: Q,
    curve: Curve,
}

impl Promise {
    /// For the regret bound with this id. The error says why it does not apply.
    pub fn new(facts: &Facts, id: &str) -> Result<Self, String> {
        let bound = super::all().find(|bound| bound.id == id).expect("the id is that of a bound");
        let (row, formula) = bound.row_and_formula(facts);
        let reason = row.reason.clone().unwrap_or_default();
        match (&row.applies, formula, facts.scale()) {
            (Ok(true), Some(Formula::Curve(curve)), Ok(scale)) => Ok(Self { row, scale, curve }),
            (Ok(false), ..) => Err(format!("{id} does not apply: {reason}")),
            _ => Err(format!("the hypotheses of {id} were not decided: {reason}")),
        }
    }

    /// An input of the formula, which must have it.
    pub fn input(&self, name: &str) -> &Q {
        self.row.inputs.iter().find(|input| input.name == name).expect("the formula has this input").value.upper()
    }

    /// The episodes that the theorem counts for a round.
    pub fn round_length(&self) -> &Q {
        self.curve.round.upper()
    }

    /// After at least one round, in the model's own units. It is the `regret` of the row for so many rounds.
    pub fn regret(&self, rounds: u64) -> Interval {
        let rounds = Q::from_integer(rounds.into());
        (self.curve.error(&rounds) * self.scale.clone()).rounded(64) * rounds
    }
}
