//! Tables of probability laws, and their estimates from expected counts.

use super::{add_scaled, block, normalise};
use serde::{Deserialize, Serialize};

/// The count that each row has before any data, so that no outcome is ever impossible.
pub const PRIOR: f64 = 0.05;

/// A law for each row, in one group or in several.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Laws {
    pub rows: usize,
    pub width: usize,
    pub chances: Vec<f64>,
    /// What keeping the groups apart costs in log-likelihood, by Schwarz's criterion.
    pub penalty: f64,
}

impl Laws {
    pub fn new(chances: Vec<f64>, width: usize) -> Self {
        Self { rows: chances.len() / width, width, chances, penalty: 0.0 }
    }

    pub fn is_grouped(&self) -> bool {
        self.chances.len() > self.rows * self.width
    }

    /// Where the laws of a group begin.
    #[inline(always)]
    pub fn offset(&self, group: usize) -> usize {
        if self.is_grouped() { group * self.rows * self.width } else { 0 }
    }

    #[inline(always)]
    pub fn group(&self, group: usize) -> &[f64] {
        &self.chances[self.offset(group)..][..self.rows * self.width]
    }

    /// The chance of one outcome in each row.
    #[inline(always)]
    pub fn column(&self, group: usize, outcome: usize) -> impl Iterator<Item = f64> {
        let laws = self.group(group);
        (0..self.rows).map(move |row| laws[row * self.width + outcome])
    }

    pub fn estimate(counts: &[f64], width: usize) -> Self {
        let mut chances: Vec<f64> = counts.iter().map(|count| count + PRIOR / width as f64).collect();
        for law in chances.chunks_exact_mut(width) {
            normalise(law);
        }
        Self::new(chances, width)
    }

    /// One law for a row in all its groups, unless separate laws gain `price` for each parameter
    /// that they add. This is the step of Friedman's structural EM.
    pub fn estimate_groups(counts: &[f64], rows: usize, width: usize, price: f64) -> Self {
        let pooled = pool(counts, rows * width);
        let (together, apart) = (Self::estimate(&pooled, width), Self::estimate(counts, width));
        let added = |row: usize| {
            let visited =
                counts.chunks_exact(rows * width).filter(|group| block(group, row, width).iter().any(|n| *n > 0.0));
            let outcomes = block(&pooled, row, width).iter().filter(|n| **n > 0.0);
            visited.count().saturating_sub(1) * outcomes.count().saturating_sub(1)
        };
        let penalty = price * (0..rows).map(added).sum::<usize>() as f64;
        let is_better = penalty > 0.0 && apart.log_likelihood(counts) - penalty > together.log_likelihood(&pooled);
        if is_better { Self { rows, penalty, ..apart } } else { together }
    }

    pub fn log_likelihood(&self, counts: &[f64]) -> f64 {
        counts.iter().zip(&self.chances).filter(|(count, _)| **count > 0.0).map(|(count, p)| count * p.ln()).sum()
    }
}

/// The sum of the parts of a table that have this length.
pub fn pool(counts: &[f64], length: usize) -> Vec<f64> {
    let mut sum = vec![0.0; length];
    counts.chunks_exact(length).for_each(|part| add_scaled(&mut sum, 1.0, part));
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_are_kept_apart_only_on_evidence() {
        let alike = Laws::estimate_groups(&[52.0, 48.0, 48.0, 52.0], 1, 2, 2.0);
        assert!(!alike.is_grouped() && alike.group(1) == [0.5, 0.5]);
        let unlike = Laws::estimate_groups(&[80.0, 20.0, 20.0, 80.0], 1, 2, 2.0);
        assert!(unlike.penalty == 2.0 && (unlike.group(1)[1] - 0.8).abs() < 1e-3);
    }
}
