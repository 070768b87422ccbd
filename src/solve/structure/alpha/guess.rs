//! Good core histories, proposed in floats. Nothing here is trusted.

use crate::base::budget::Budget;
use crate::exact::float::dot;
use itertools::Itertools;
use nalgebra::DMatrix;

/// Among many points, a swap that multiplies the volume by less than this is not worth its time.
pub const WORTHWHILE_VOLUME: f64 = 1.1;
/// Coordinates that the swaps of one descent may update.
const MOST_UPDATES: usize = 40_000_000;
/// For each of the longest targets, the points that are tried in every place.
const TRIED_TARGETS: usize = 3;
const TRIED_POINTS: usize = 3;
/// A coordinate smaller than this part of the largest is taken for round-off.
const NOISE: f64 = 1e-7;

pub fn norm(x: &[f64]) -> f64 {
    x.iter().map(|x| x.abs()).sum()
}

fn largest(x: &[f64]) -> f64 {
    x.iter().fold(0.0, |largest, x| if x.abs() > largest { x.abs() } else { largest })
}

/// The sign of each coordinate, or 0 for round-off.
pub fn signs(x: &[f64]) -> Vec<f64> {
    let noise = NOISE * largest(x);
    x.iter().map(|x| if x.abs() > noise { x.signum() } else { 0.0 }).collect()
}

/// Picks `rank` points, each the farthest from the span of those before. `inner(p)` gives the
/// inner products of all points with point `p`. Also returns the points in orthonormal coordinates.
pub fn farthest(
    mut residuals: Vec<f64>,
    rank: usize,
    inner: impl Fn(usize) -> Vec<f64>,
) -> (Vec<usize>, Vec<Vec<f64>>) {
    let (mut chosen, mut points) = (Vec::new(), vec![Vec::new(); residuals.len()]);
    for _ in 0..rank {
        let open = (0..residuals.len()).filter(|i| !chosen.contains(i));
        let pick = open.max_by(|&i, &j| residuals[i].total_cmp(&residuals[j])).expect("there are enough points");
        let (length, own) = (residuals[pick].max(f64::MIN_POSITIVE).sqrt(), points[pick].clone());
        for ((point, residual), product) in points.iter_mut().zip(&mut residuals).zip(inner(pick)) {
            let along = (product - dot(point, &own)) / length;
            point.push(along);
            *residual -= along * along;
        }
        chosen.push(pick);
    }
    (chosen, points)
}

/// Points and targets in the coordinates of the current basis.
pub struct Frame {
    pub basis: Vec<usize>,
    points: Vec<Vec<f64>>,
    targets: Vec<Vec<f64>>,
    /// The first basis, if it is followed.
    axes: Vec<Vec<f64>>,
}

impl Frame {
    pub fn new(basis: Vec<usize>, points: &[Vec<f64>], targets: &[Vec<f64>]) -> Option<Self> {
        let d = basis.len();
        let inverse = DMatrix::from_fn(d, d, |i, j| points[basis[i]][j]).try_inverse()?;
        let express = |all: &[Vec<f64>]| {
            all.iter().map(|x| inverse.as_slice().chunks_exact(d).map(|row| dot(row, x)).collect()).collect()
        };
        Some(Self { basis, points: express(points), targets: express(targets), axes: Vec::new() })
    }

    /// For points and targets that are given in the coordinates of the basis.
    pub fn in_coordinates(basis: Vec<usize>, points: Vec<Vec<f64>>, targets: Vec<Vec<f64>>) -> Self {
        let axes = (0..basis.len()).map(|i| (0..basis.len()).map(|j| f64::from(u8::from(i == j))).collect()).collect();
        Self { basis, points, targets, axes }
    }

    fn swap(&mut self, place: usize, point: usize) {
        let entering = self.points[point].clone();
        for x in self.points.iter_mut().chain(&mut self.targets).chain(&mut self.axes).filter(|x| x[place] != 0.0) {
            let share = x[place] / entering[place];
            x.iter_mut().zip(&entering).for_each(|(x, y)| *x -= share * y);
            x[place] = share;
        }
        self.basis[place] = point;
    }

    /// Swaps while that multiplies the volume of the basis by more than `least_factor`.
    pub fn widen(&mut self, least_factor: f64, budget: &Budget) {
        for _ in (0..4 * self.basis.len()).take_while(|_| !budget.is_spent()) {
            let sizes = self.points.iter().map(|point| largest(point)).enumerate();
            let Some((point, size)) = sizes.filter(|(_, size)| *size > least_factor).max_by(|x, y| x.1.total_cmp(&y.1))
            else {
                return;
            };
            let place = self.points[point].iter().rposition(|x| x.abs() == size).expect("it is the largest entry");
            self.swap(place, point);
        }
    }

    /// Swaps while the largest norm of a target falls.
    pub fn descend(&mut self, budget: &Budget) {
        for _ in (0..20 * self.basis.len()).take_while(|_| !budget.is_spent()) {
            self.targets.sort_by(|x, y| norm(y).total_cmp(&norm(x)));
            let (mut best, mut swap) = (self.targets.first().map_or(0.0, |x| norm(x)) * (1.0 - 1e-12), None);
            for (p, point) in self.points.iter().enumerate().take_while(|_| !budget.is_spent()) {
                for place in (0..point.len()).filter(|&i| point[i].abs() > 1e-7) {
                    let after = |target: &Vec<f64>| {
                        let share = target[place] / point[place];
                        share.abs() + target.iter().zip(point).map(|(x, y)| (x - share * y).abs()).sum::<f64>()
                    };
                    if let Some(worst) =
                        self.targets.iter().map(after).try_fold(0.0, |worst: f64, x| (x < best).then(|| worst.max(x)))
                    {
                        (best, swap) = (worst, Some((place, p)));
                    }
                }
            }
            let Some((place, point)) = swap else { return };
            self.swap(place, point);
        }
    }

    /// Swaps while the targets grow shorter, among the few points that shorten the longest ones fastest. Targets often
    /// tie, so the measure is a high power of each norm. For a single target this is the simplex method.
    pub fn shorten(&mut self, budget: &Budget) {
        let swaps = (4 * self.basis.len()).min(MOST_UPDATES / (self.points.len() * self.basis.len()));
        for _ in (0..swaps).take_while(|_| !budget.is_spent()) {
            self.targets.sort_by(|x, y| norm(y).total_cmp(&norm(x)));
            let norms = self.targets.iter().map(|target| norm(target)).collect_vec();
            let measure = |length: f64| (length / norms[0]).powi(8);
            let (mut best, mut swap) = (norms.iter().map(|&length| measure(length)).sum::<f64>() * 0.999, None);
            for p in self.targets.iter().take(TRIED_TARGETS).flat_map(|target| self.steepest(target)).unique() {
                let (point, noise) = (&self.points[p], NOISE * largest(&self.points[p]));
                let support = (0..point.len()).filter(|&i| point[i].abs() > noise).collect_vec();
                for &place in &support {
                    let after = |(target, length): (&Vec<f64>, &f64)| {
                        let share = target[place] / point[place];
                        let changes = support.iter().map(|&i| (target[i] - share * point[i]).abs() - target[i].abs());
                        measure(length + share.abs() + changes.sum::<f64>())
                    };
                    let mut terms = self.targets.iter().zip(&norms).map(after);
                    if let Some(sum) = terms.try_fold(0.0, |sum, term| Some(sum + term).filter(|sum| *sum < best)) {
                        (best, swap) = (sum, Some((place, p)));
                    }
                }
            }
            let Some((place, point)) = swap else { return };
            self.swap(place, point);
        }
    }

    /// The largest norm of a target.
    pub fn longest(&self) -> f64 {
        self.targets.iter().map(|target| norm(target)).fold(0.0, f64::max)
    }

    /// The points of which a little shortens the target most.
    fn steepest(&self, target: &[f64]) -> Vec<usize> {
        let signs = signs(target);
        let unused = (0..signs.len()).filter(|&i| signs[i] == 0.0).collect_vec();
        let slope = |point: &Vec<f64>| dot(point, &signs).abs() - unused.iter().map(|&i| point[i].abs()).sum::<f64>();
        let slopes = self.points.iter().map(slope).enumerate().filter(|(_, slope)| *slope > 1.0);
        slopes.k_largest_by(TRIED_POINTS, |x, y| x.1.total_cmp(&y.1)).map(|(p, _)| p).collect()
    }

    /// A linear function, in the coordinates of the first basis, that is large on the longest target and small on all
    /// points. The best is the dual solution of the linear program that makes the target from the least of the points.
    pub fn dual(mut self, budget: &Budget) -> Vec<f64> {
        self.targets.sort_by(|x, y| norm(y).total_cmp(&norm(x)));
        self.targets.truncate(1);
        let (before, early) = self.best_signs();
        self.shorten(budget);
        let (after, late) = self.best_signs();
        if after > before { late } else { early }
    }

    /// Among the signs of the target's few largest coordinates, those with the best ratio of the value on the target to
    /// the largest on a point. Gives that ratio, and the function in the coordinates of the first basis.
    fn best_signs(&self) -> (f64, Vec<f64>) {
        let target = &self.targets[0];
        let order = (0..target.len()).sorted_by(|&i, &j| target[j].abs().total_cmp(&target[i].abs())).collect_vec();
        let mut peaks = vec![0.0f64; order.len()];
        for point in &self.points {
            let mut value = 0.0;
            for (peak, &i) in peaks.iter_mut().zip(&order) {
                value += point[i] * target[i].signum();
                *peak = peak.max(value.abs());
            }
        }
        let (mut value, mut best) = (0.0, (0.0, 1));
        for (taken, (peak, &i)) in (1..).zip(peaks.iter().zip(&order)) {
            value += target[i].abs();
            if value / peak > best.0 {
                best = (value / peak, taken);
            }
        }
        let on_axis = |axis: &Vec<f64>| order[..best.1].iter().map(|&i| axis[i] * target[i].signum()).sum();
        (best.0, self.axes.iter().map(on_axis).collect())
    }
}
