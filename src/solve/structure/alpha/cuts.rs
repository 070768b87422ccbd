//! The exact search for the best core histories.
//!
//! A linear function gives a *cut*: the points on which it is large. A basis that beats the best
//! so far must meet every cut, and each basis that does not yields a cut that it misses. So the
//! search is for a set of points that meets all cuts, over all states and not only the extreme ones.

use super::Step;
use super::geometry::{Evaluation, Geometry, Point};
use super::guess::{self, Frame};
use super::states::Coverage;
use crate::base::budget::{Budget, Decided, within};
use crate::exact::{Interval, Q, Z, approximate, dense, dot, float};
use fixedbitset::FixedBitSet;
use itertools::Itertools;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};

/// Bytes in all cuts.
const MOST_BYTES: usize = 100 << 20;
const FILTER_BITS: i64 = 58;

struct Cut {
    function: Vec<Z>,
    height: Q,
    members: FixedBitSet,
}

/// A node of the search: the points still open to it, after those of the nodes above.
struct Node {
    allowed: FixedBitSet,
    /// The point that it adds, and that point reduced against those above, with its pivot.
    chosen: Option<(usize, Vec<Z>, usize)>,
}

pub struct CutSearch {
    geometry: Geometry,
    best: Evaluation,
    /// A proved upper bound on α.
    ceiling: Option<Q>,
    cuts: Vec<Cut>,
    /// The path from the root; empty once the search is over.
    path: Vec<Node>,
    /// The points in fixed point, and the power of two by which each coordinate was scaled.
    rounded: Vec<Vec<i64>>,
    shifts: Vec<i64>,
}

fn scaled_floor(top: &Z, bottom: &Z, shift: i64) -> i64 {
    let floor = if shift >= 0 { (top << shift).div_floor(bottom) } else { top.div_floor(&(bottom << -shift)) };
    floor.to_i64().expect("the shift leaves room")
}

impl CutSearch {
    /// Starts from the best basis that a local search finds.
    pub fn new(geometry: Geometry, budget: &Budget) -> Decided<Self> {
        let (d, points) = (geometry.rank(), &geometry.points);
        let size = |j: usize| {
            points.iter().map(|p| p.coordinates[j].bits() as i64 - p.mass.bits() as i64 + 1).max().unwrap_or(0)
        };
        let shifts = (0..d).map(|j| FILTER_BITS - size(j)).collect_vec();
        let round = |p: &Point| {
            budget.check().map(|()| {
                p.coordinates.iter().zip(&shifts).map(|(x, shift)| scaled_floor(x, &p.mass, *shift)).collect()
            })
        };
        let rounded = points.iter().map(round).collect::<Decided<Vec<Vec<i64>>>>()?;
        let mut best = geometry.evaluate(&(0..d).collect_vec(), budget)?.expect("the first points are a basis");
        for basis in proposals(&geometry, &rounded, &shifts, &budget.share(4)) {
            best = geometry.evaluate(&basis, budget)?.filter(|found| found.norm < best.norm).unwrap_or(best);
        }
        let mut ceiling = None;
        for function in best.functions(&best.norm, 2).iter().chain(best.rows.iter().take(6)) {
            ceiling = ceiling.into_iter().chain(geometry.dual_bound(function, budget).unwrap_or(None)).min();
        }
        let allowed = (0..points.len()).collect();
        let is_open = ceiling != Some(best.norm.recip()) && geometry.coverage == Coverage::All;
        let path = Vec::from_iter(is_open.then_some(Node { allowed, chosen: None }));
        Ok(Self { geometry, best, ceiling, cuts: Vec::new(), path, rounded, shifts })
    }

    pub fn can_finish(&self) -> bool {
        !self.path.is_empty()
    }

    pub fn report(&self, step: &mut Step) {
        let upper = self.ceiling.iter().chain([step.alpha.upper()]).min().expect("there is a bound").clone();
        step.alpha = Interval::new(self.best.norm.recip(), upper);
        step.histories = self.best.basis.iter().map(|&p| self.geometry.histories[p].clone()).collect();
    }

    /// Goes on from where it stopped.
    pub fn run(&mut self, budget: &Budget) {
        while self.can_finish() {
            match self.advance(budget) {
                Ok(()) if self.path.is_empty() => self.ceiling = Some(self.best.norm.recip()),
                Ok(()) => {}
                Err(_) if budget.is_spent() => return,
                Err(_) => self.path.clear(),
            }
        }
    }

    /// One move of the search. If it is cut short, no part of the space has been passed over.
    fn advance(&mut self, budget: &Budget) -> Decided<()> {
        budget.check()?;
        let chosen = self.path.iter().filter_map(|node| Some(node.chosen.as_ref()?.0)).collect_vec();
        let (allowed, free) = (&self.path[chosen.len()].allowed, self.geometry.rank() - chosen.len());
        let missed = self
            .cuts
            .iter()
            .map(|cut| &cut.members)
            .filter(|members| !chosen.iter().any(|&p| members.contains(p)))
            .collect_vec();
        if missed.is_empty() {
            match self.completion(chosen, allowed) {
                Some(basis) => self.examine(&basis, budget)?,
                None => drop(self.path.pop()),
            }
            return Ok(());
        }
        let Some(point) = branch(&missed, allowed, free) else {
            self.path.pop();
            return Ok(());
        };
        let reduced = self.reduce(point, self.path.iter().filter_map(|node| node.chosen.as_ref()));
        let node = &mut self.path[chosen.len()];
        node.allowed.remove(point);
        let child = reduced.map(|chosen| Node { allowed: node.allowed.clone(), chosen: Some(chosen) });
        self.path.extend(child);
        Ok(())
    }

    /// A point after fraction-free elimination against those before it, unless it depends on them.
    fn reduce<'a>(
        &self,
        point: usize,
        before: impl Iterator<Item = &'a (usize, Vec<Z>, usize)>,
    ) -> Option<(usize, Vec<Z>, usize)> {
        let (mut row, mut previous) = (self.geometry.points[point].coordinates.clone(), &Z::from(1));
        for (_, pivot_row, pivot) in before {
            dense::eliminate(&mut row, pivot_row, *pivot, previous);
            previous = &pivot_row[*pivot];
        }
        let pivot = row.iter().position(|x| !x.is_zero())?;
        Some((point, row, pivot))
    }

    /// A basis that holds the chosen points and otherwise allowed ones, if there is any.
    fn completion(&self, mut basis: Vec<usize>, allowed: &FixedBitSet) -> Option<Vec<usize>> {
        let mut rows = self.path.iter().filter_map(|node| node.chosen.clone()).collect_vec();
        let mut candidates = self.best.basis.iter().copied().filter(|&p| allowed.contains(p)).chain(allowed.ones());
        while basis.len() < self.geometry.rank() {
            let found = candidates.find_map(|point| self.reduce(point, rows.iter()))?;
            basis.push(found.0);
            rows.push(found);
        }
        Some(basis)
    }

    /// Evaluates a basis, and adds cuts that it misses.
    fn examine(&mut self, basis: &[usize], budget: &Budget) -> Decided<()> {
        let found = self.geometry.evaluate(basis, budget)?.expect("the points were chosen independent");
        let functions = found.functions((&found.norm).min(&self.best.norm), 2);
        if found.norm < self.best.norm {
            // The old cuts stay valid, but a better norm makes them smaller.
            self.best = found;
            for i in (0..self.cuts.len()).take_while(|_| !budget.is_spent()) {
                self.cuts[i].members = self.members(&self.cuts[i].function, &self.cuts[i].height);
            }
        }
        for function in functions {
            let height = self.geometry.height(&function);
            self.cuts.push(Cut { members: self.members(&function, &height), function, height });
        }
        let each = self.geometry.points.len() / 8
            + self.best.rows[0].iter().map(|x| 64 + x.bits() as usize / 4).sum::<usize>();
        within(self.cuts.len() * each, MOST_BYTES, "bytes of cuts")
    }

    /// The points on which a function exceeds its height over the best norm. Fixed point settles
    /// those that are not close.
    fn members(&self, function: &[Z], height: &Q) -> FixedBitSet {
        let (bottom, top) = (height.denom() * self.best.norm.numer(), height.numer() * self.best.norm.denom());
        let weights = function.iter().map(|f| f * &bottom).collect_vec();
        let size = weights
            .iter()
            .zip(&self.shifts)
            .map(|(w, shift)| w.bits() as i64 - top.bits() as i64 + 1 - shift)
            .max()
            .unwrap_or(0);
        let power = (FILTER_BITS - size).min(120);
        let rounded =
            weights.iter().zip(&self.shifts).map(|(w, shift)| scaled_floor(w, &top, power - shift)).collect_vec();
        // Each factor is at most 2^58 and within 1 of its true value; the threshold is 2^power.
        let (threshold, error) = (1i128 << power.max(0), (function.len() as i128 + 1) << (FILTER_BITS + 2));
        let mut members = FixedBitSet::with_capacity(self.rounded.len());
        for (p, (near, point)) in self.rounded.iter().zip(&self.geometry.points).enumerate() {
            let estimate =
                near.iter().zip(&rounded).map(|(x, f)| i128::from(*x).wrapping_mul(i128::from(*f))).sum::<i128>().abs();
            let is_close = (estimate - threshold).abs() <= error;
            members.set(
                p,
                if is_close {
                    dot(&weights, &point.coordinates).abs() > &top * &point.mass
                } else {
                    estimate > threshold
                },
            );
        }
        members
    }
}

/// The next point to try, or `None` if `free` more points cannot meet all the missed cuts.
fn branch(missed: &[&FixedBitSet], allowed: &FixedBitSet, free: usize) -> Option<usize> {
    let mut open = allowed.clone();
    if free <= 1 {
        let shared = missed.iter().rev().all(|members| {
            open.intersect_with(members);
            !open.is_clear()
        });
        return open.minimum().filter(|_| shared && free == 1);
    }
    let by_size = missed
        .iter()
        .map(|members| (members.intersection_count(allowed), *members))
        .sorted_by_key(|(size, _)| *size)
        .collect_vec();
    // Cuts with no allowed point in common each need a point of their own.
    let (mut taken, mut apart) = (FixedBitSet::with_capacity(allowed.len()), 0);
    for (_, members) in &by_size {
        if taken.is_disjoint(members) {
            taken.union_with(&(*members & allowed));
            apart += 1;
        }
    }
    open.intersect_with(by_size[0].1);
    open.minimum().filter(|_| apart <= free)
}

/// Bases from floating-point local search: the widest, and the best reached from it.
fn proposals(geometry: &Geometry, rounded: &[Vec<i64>], shifts: &[i64], budget: &Budget) -> Vec<Vec<usize>> {
    let points = rounded.iter().map(|point| point.iter().map(|&x| x as f64).collect_vec()).collect_vec();
    let lowest = shifts.iter().copied().min().unwrap_or(0);
    let shifted = geometry
        .targets
        .iter()
        .map(|target| target.iter().zip(shifts).map(|(x, shift)| x << (shift - lowest)).collect_vec())
        .collect_vec();
    let unit = crate::exact::enclose::largest_norm(&shifted);
    let targets = shifted.iter().map(|target| target.iter().map(|x| approximate(x, &unit)).collect()).collect_vec();
    let squares = points.iter().map(|point| float::dot(point, point)).collect();
    let (first, _) = guess::farthest(squares, geometry.rank(), |p| {
        points.iter().map(|point| float::dot(point, &points[p])).collect()
    });
    let starts = [first, (0..geometry.rank()).collect()];
    let improve = |start: Vec<usize>| {
        let mut frame = Frame::new(start, &points, &targets)?;
        frame.widen(1.0 + 1e-9, budget);
        let widest = frame.basis.clone();
        frame.descend(budget);
        Some([widest, frame.basis])
    };
    starts
        .into_iter()
        .filter_map(improve)
        .flatten()
        .unique_by(|basis| basis.iter().copied().sorted().collect_vec())
        .collect()
}
