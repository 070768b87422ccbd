//! The different predictive states of a level, or a sample of them.

use crate::base::budget::Budget;
use crate::exact::Z;
use crate::exact::sparse::{self, Matrix, Sparse};
use crate::model::{ObservableForm, Trace};
use crate::solve::structure::ranks::Level;
use itertools::Itertools;
use rand::seq::SliceRandom;
use rustc_hash::FxHashSet;
use std::rc::Rc;

const MOST_BYTES: usize = 64 << 20;
/// Bytes in all the successors of a sample that are tried.
const MOST_SAMPLED_BYTES: usize = 6 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    All,
    /// Every state is a mixture of those listed.
    Hull,
    Sample,
}

type Members = Vec<(Trace, Sparse<Z>)>;

pub struct States {
    /// The level's core histories come first.
    pub members: Rc<Members>,
    pub rank: usize,
    pub coverage: Coverage,
    pub level: usize,
    /// For a sample, the members of the level before, and the last level that is no sample.
    pub parents: Option<Rc<Members>>,
    complete: Option<Rc<Self>>,
}

/// A column for each minimal core test: vectors with proportional images predict alike.
pub fn coordinates(level: &Level) -> Matrix<Z> {
    Matrix::from_columns(level.core_tests().map(|(_, function)| function), level.width())
}

impl States {
    fn all(members: Members, rank: usize, level: usize) -> Self {
        Self { members: members.into(), rank, coverage: Coverage::All, level, parents: None, complete: None }
    }

    pub fn first(form: &ObservableForm, level: &Level) -> Self {
        Self::all(vec![(Trace::default(), form.start.clone())], level.rank(), 0)
    }

    /// The last level up to this one whose states are all mixtures of its members.
    pub fn last_complete(&self) -> &Self {
        self.complete.as_deref().unwrap_or(self)
    }

    /// The states of the next level.
    pub fn next(self: &Rc<Self>, form: &ObservableForm, levels: &[Level], budget: &Budget) -> Self {
        let t = self.level + 1;
        let (level, rank) = (&levels[t], levels[t].rank());
        if rank == 1 {
            return Self::all(level.core_histories().cloned().collect(), rank, t);
        }
        let is_small = rank <= super::MOST_EXACT_RANK;
        let most = match self.coverage {
            _ if !is_small => 2_000,
            Coverage::All if rank <= 6 => 120_000,
            Coverage::All => 20_000,
            _ => 3_000,
        };
        // Successors cost time whether or not they are new, which only a search by cuts repays.
        let most_tried = match self.coverage {
            Coverage::Sample => MOST_SAMPLED_BYTES,
            _ if is_small => usize::MAX,
            _ => MOST_BYTES / 2,
        };
        let coordinates = coordinates(level);
        let key =
            |vector: &Sparse<Z>| if is_small { sparse::primitive(coordinates.apply(vector)) } else { vector.clone() };
        let mut members = level.core_histories().cloned().collect_vec();
        let mut seen: FxHashSet<_> = members.iter().map(|(_, vector)| key(vector)).collect();
        let mut parents = self.members.iter().collect_vec();
        if parents.len() * form.steps[t - 1].maps.len() > most {
            parents.shuffle(&mut crate::base::seeded(0));
        }
        let (mut coverage, mut bytes, mut tried) = (self.coverage, 0, 0);
        for (history, vector) in parents {
            if tried > most_tried || members.len() > most || bytes > MOST_BYTES || budget.is_spent() {
                coverage = Coverage::Sample;
                break;
            }
            for (label, image) in form.steps[t - 1].images(vector) {
                tried += sparse::bytes(&image);
                let image = sparse::primitive(image);
                if seen.insert(key(&image)) {
                    bytes += 2 * sparse::bytes(&image) + 16 * t;
                    members.push((history.then(&label), image));
                }
            }
        }
        let mut states = Self { coverage, ..Self::all(members, rank, t) };
        if coverage == Coverage::Sample {
            states.parents = Some(self.members.clone());
            states.complete = Some(self.complete.as_ref().unwrap_or(self).clone());
        }
        if rank == 2 && (states.members.len() > 1000 || levels[t..].iter().all(|later| later.rank() <= 2)) {
            states.keep_ends(&coordinates);
        }
        states
    }

    /// States of rank 2 lie on a segment. Its ends are the best core histories, and the extreme
    /// states of the next level are among their successors.
    fn keep_ends(&mut self, coordinates: &Matrix<Z>) {
        let points =
            self.members.iter().map(|(_, vector)| sparse::to_dense(&coordinates.apply(vector), 2)).collect_vec();
        // Coordinates are probabilities of tests, so all points lie in one quadrant.
        let ends =
            (0..points.len()).minmax_by(|&i, &j| (&points[i][0] * &points[j][1]).cmp(&(&points[j][0] * &points[i][1])));
        let (low, high) = ends.into_option().expect("there are two core histories");
        if points.len() > 2 && self.coverage == Coverage::All {
            self.coverage = Coverage::Hull;
        }
        self.members = vec![self.members[low].clone(), self.members[high].clone()].into();
    }

    /// Vectors whose non-negative combinations include every state, if any are known.
    pub fn hull<'a>(&'a self, form: &'a ObservableForm, t: usize) -> Option<Vec<Sparse<Z>>> {
        if self.coverage != Coverage::Sample {
            return Some(self.members.iter().map(|(_, vector)| vector.clone()).collect());
        }
        let rows = form.steps[t - 1].maps.iter().flat_map(|(_, map)| &map.rows);
        form.has_states.then(|| rows.map(|(_, row)| sparse::primitive(row.clone())).unique().collect())
    }
}
