//! A policy that looks its action up by the cell of its window.

use super::mixture::Mixture;
use super::planner::Choices;
use super::recipe::Cells;
use crate::learn::episodes::Episodes;
use crate::learn::lanes::{Words, each, vectorised};
use crate::learn::learner::Agent;

pub struct TableAgent {
    pub cells: Cells,
    /// For each step, the mixture whose nearest mean is a vector's symbol; empty for symbols.
    pub decoders: Vec<Mixture>,
    pub choices: Choices,
}

impl Cells {
    /// The cell of a step, from the symbols and the actions of its window.
    #[inline(always)]
    pub fn of(self, step: usize, symbol: impl Fn(usize) -> Words, action: impl Fn(usize) -> Words) -> Words {
        let mut cell = Words::default();
        for t in self.steps(step) {
            cell = append(&cell, self.symbols, &symbol(t));
            if t < step {
                cell = append(&cell, self.actions, &action(t));
            }
        }
        cell
    }

    #[inline(always)]
    pub fn row(self, cell: &Words, action: &Words) -> Words {
        append(cell, self.actions, action)
    }

    /// The row of a step in episodes of symbols.
    #[inline(always)]
    pub fn row_in(self, step: usize, seen: &Episodes) -> Words {
        self.row(&self.of(step, |t| seen.symbols[t], |t| seen.actions[t]), &seen.actions[step])
    }
}

#[inline(always)]
fn append(number: &Words, base: usize, digit: &Words) -> Words {
    each(|i| number[i].wrapping_mul(base as u32).wrapping_add(digit[i]))
}

impl Agent for TableAgent {
    fn window(&self) -> usize {
        self.cells.window
    }

    fn act(&self, step: usize, seen: &Episodes) -> Words {
        vectorised(
            #[inline(always)]
            || {
                let cell = self.cells.of(
                    step,
                    #[inline(always)]
                    |t| match self.decoders.get(t) {
                        Some(decoder) => decoder.nearest(seen.vector(t)),
                        None => seen.symbols[t],
                    },
                    |t| seen.actions[t],
                );
                each(|i| self.choices[step][cell[i] as usize])
            },
        )
    }
}
