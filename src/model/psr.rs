//! Predictive state representations, given by their operators.

use super::{ObservableForm, Operators, Readout, Shape, Steps, Table, Trace};
use crate::exact::Q;
use crate::exact::sparse::{self, Matrix, Sparse};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The parameters of Lemma 4 of "PAC Reinforcement Learning for Predictive State Representations".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Psr {
    pub shape: Shape,
    /// The core tests of each step.
    pub tests: Vec<Vec<Trace>>,
    /// The probability of each test of the first step.
    pub initial: Sparse<Q>,
    /// For each step but the last, the nonzero operators by observation and action. An operator
    /// has a row for each test of the next step and a column for each test of its own.
    pub operators: Vec<BTreeMap<[usize; 2], Matrix<Q>>>,
    /// The probability of each last observation, as a function of the last predictive state.
    pub last: Sparse<Sparse<Q>>,
    /// By observation and action.
    pub reward: Option<Steps<Table>>,
}

impl Psr {
    pub fn observable_form(&self) -> ObservableForm {
        let width = |t: usize| self.tests[t].len();
        let step = |(t, operators): (usize, &BTreeMap<[usize; 2], Matrix<Q>>)| {
            let entries =
                operators.values().flat_map(|m| m.rows.iter().flat_map(|(_, row)| row.iter().map(|(_, x)| x)));
            let denominator = crate::exact::common_denominator(entries);
            let integers = |m: &Matrix<Q>| {
                let rows = m.rows.iter().map(|(i, row)| (*i, sparse::over(row, &denominator))).collect();
                Matrix { rows, height: m.height, width: m.width }.transposed()
            };
            let maps = operators.iter().map(|(label, m)| (*label, integers(m))).collect();
            Arc::new(Operators::new(denominator, [width(t), width(t + 1)], maps))
        };
        let steps: Vec<_> = self.operators.iter().enumerate().map(step).collect();

        let denominator =
            crate::exact::common_denominator(self.last.iter().flat_map(|(_, row)| row.iter().map(|(_, x)| x)));
        let last = self.last.iter().map(|(o, row)| (*o, sparse::over(row, &denominator))).collect();
        let mut readouts = vec![Arc::new(Readout::new(denominator, width(self.shape.horizon - 1), last))];
        // In a valid system the chance of an observation is that of all its futures, whatever
        // action follows it.
        for step in steps.iter().rev() {
            let next = &readouts[readouts.len() - 1];
            let first_action = step.transposed().iter().filter(|([_, a], _)| *a == 0);
            let mut observations: Sparse<_> = first_action.map(|([o, _], map)| (*o, map.apply(&next.mass))).collect();
            let denominator = &step.denominator * &next.denominator;
            let shared = crate::exact::content(
                observations.iter().flat_map(|(_, f)| f.iter().map(|(_, x)| x)).chain([&denominator]),
            );
            observations.iter_mut().flat_map(|(_, function)| function).for_each(|(_, x)| *x /= &shared);
            readouts.push(Arc::new(Readout::new(denominator / shared, step.dimensions[0], observations)));
        }
        readouts.reverse();
        let start = sparse::clear_denominators(&self.initial).0;
        ObservableForm { start, steps, readouts, has_states: false, actions: self.shape.actions.len() }
    }
}
