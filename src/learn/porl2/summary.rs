//! What is left of the transitions between vectors once the vectors are dropped: counts by symbol.

use super::mixture::Mixture;
use super::planner::Tally;
use super::recipe::Cells;
use crate::learn::lanes::{LANES, Lanes, each};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Summary {
    /// The last round's, whose symbols the counts are in.
    pub decoders: Vec<Mixture>,
    pub steps: Vec<Counts>,
}

/// The dropped transitions of one step.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    pub tally: Tally,
    /// How often each row led to each symbol.
    pub next: Vec<u32>,
}

/// The means of a decoder as samples, repeated to fill whole blocks. They stand for the dropped vectors
/// in the next fit, so that a state which was not seen lately keeps its symbol.
pub struct Anchors(pub Vec<Vec<Lanes>>);

impl Anchors {
    pub fn of(decoder: &Mixture, rank: usize) -> Self {
        let (width, live) = (decoder.width, decoder.components());
        let block =
            |first: usize| (0..width).map(|d| each(|i| decoder.means[(first + i) % live * width + d])).collect();
        Self((0..rank).step_by(LANES).map(block).collect())
    }

    /// For each old symbol, the nearest of a new decoder.
    pub fn symbols(&self, decoder: &Mixture) -> Vec<u32> {
        self.0.iter().flat_map(|block| decoder.nearest(block)).collect()
    }
}

impl Counts {
    pub fn new(cells: Cells, h: usize) -> Self {
        Self { tally: Tally::new(cells.rows(h)), next: vec![0; cells.rows(h) * cells.symbols] }
    }

    /// The same transitions of step `h`, where the symbol `j` of time `t` has become `renamed[t][j]`.
    pub fn renamed(&self, cells: Cells, h: usize, renamed: &[Vec<u32>]) -> Self {
        let (Cells { symbols, actions, .. }, mut new) = (cells, Self::new(cells, h));
        for (old_row, next) in self.next.chunks_exact(symbols).enumerate() {
            if self.tally.visits[old_row] == 0 {
                continue;
            }
            let (mut row, mut rest, mut unit) = (0, old_row, 1);
            for t in cells.steps(h).rev() {
                row += (renamed[t][rest / actions % symbols] as usize * actions + rest % actions) * unit;
                (rest, unit) = (rest / (symbols * actions), unit * symbols * actions);
            }
            new.tally.visits[row] += self.tally.visits[old_row];
            new.tally.counted[row] += self.tally.counted[old_row];
            new.tally.rewards[row] += self.tally.rewards[old_row];
            for (count, symbol) in next.iter().zip(&renamed[h + 1]) {
                new.next[row * symbols + *symbol as usize] += count;
            }
        }
        new
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::random::{Key, Random};

    #[test]
    fn renaming_counts_is_counting_under_the_new_names() {
        let (cells, mut random) = (Cells { symbols: 3, actions: 2, window: 2 }, Random::new(Key([5, 5])));
        // The first time is outside the window, and the last two merge symbols.
        let renamed = [vec![0, 0, 0], vec![2, 0, 1], vec![1, 1, 0], vec![0, 2, 2]];
        let (mut old, mut new) = (Counts::new(cells, 2), Counts::new(cells, 2));
        for reward in 0..200 {
            let [before, action, now, last_action, next] = [3, 2, 3, 2, 3].map(|n| random.below(n));
            let add = |counts: &mut Counts, name: &dyn Fn(usize, usize) -> usize| {
                let row = ((name(1, before) * 2 + action) * 3 + name(2, now)) * 2 + last_action;
                counts.tally.add(row, reward, reward % 3 == 0);
                counts.next[row * 3 + name(3, next)] += 1;
            };
            add(&mut old, &|_, symbol| symbol);
            add(&mut new, &|t, symbol| renamed[t][symbol] as usize);
        }
        assert_eq!(old.renamed(cells, 2, &renamed), new);
    }
}
