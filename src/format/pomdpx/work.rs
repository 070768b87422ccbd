//! A count of the work of flattening, which a short file could otherwise make endless.

use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::exact::Q;

/// The steps taken so far. One step is about one look at a variable's value.
#[derive(Default)]
pub struct Work(usize);

impl Work {
    /// The steps for an entry that is collected and sorted.
    pub const ENTRY: usize = 4;
    /// Those for something that is kept to the end, so that the limit bounds memory too.
    pub const KEPT: usize = 100;

    pub fn spend(&mut self, steps: usize, line: usize) -> Result<()> {
        self.0 = self.0.saturating_add(steps);
        if self.0 > limits::FLATTENING_STEPS {
            let cause = format!("flattening this model is past the limit of {} steps", limits::FLATTENING_STEPS);
            return Err(Error::at(line, cause));
        }
        Ok(())
    }

    /// Counts one operation on a fraction of this length, whose reduction takes quadratic time.
    pub fn spend_on(&mut self, x: &Q, line: usize) -> Result<()> {
        let words = ((x.numer().bits() + x.denom().bits()) / 64) as usize;
        self.spend(words.saturating_mul(words + 60).saturating_add(60), line)
    }
}
