//! Mixtures of Gaussians with one shared variance, fitted by EM. Samples lie in the lanes.

use crate::learn::lanes::{LANES, Lanes, ONE, Words, each, exp, fixed, greater, lesser, total, vectorised};
use serde::{Deserialize, Serialize};

/// The least variance, as a share of the squared width of the data per coordinate. Observations
/// without noise would otherwise have an infinite density.
const FLOOR: f32 = 1.0 / 512.0;
/// The pseudo-count of a row of φ.
pub const PRIOR: f32 = 0.01;
/// A component with less weight than this keeps its mean.
const LEAST_MASS: f32 = 1.0 / 1024.0;

/// Sixteen vectors, coordinate by coordinate.
pub type Points<'a> = &'a [Lanes];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mixture {
    pub width: usize,
    /// One after another. There are fewer than were asked for if the data have fewer distinct points.
    pub means: Vec<f32>,
    pub variance: f32,
    pub floor: f32,
}

/// Mixture weights that depend on the sample's row: the table φ.
pub struct Weights<'a> {
    pub rows: &'a [Words],
    pub rank: usize,
    /// For each row and component, the samples that are known only by their number.
    pub earlier: &'a [u32],
    pub table: Vec<f32>,
}

/// The squared distances to the first `N` of some means. Their sums run side by side, so that none waits for another.
#[inline(always)]
fn distances<const N: usize>(x: Points, means: &[f32]) -> [Lanes; N] {
    let (mut sums, mut each_mean) = ([Lanes::default(); N], [&means[..x.len()]; N]);
    for (j, mean) in each_mean.iter_mut().enumerate() {
        *mean = &means[j * x.len()..][..x.len()];
    }
    for (d, x) in x.iter().enumerate() {
        for (sum, mean) in sums.iter_mut().zip(each_mean) {
            let m = mean[d];
            *sum = each(|i| (x[i] - m).mul_add(x[i] - m, sum[i]));
        }
    }
    sums
}

#[inline(always)]
fn add_products(sum: &mut Lanes, x: &Lanes, y: &Lanes) {
    *sum = each(|i| x[i].mul_add(y[i], sum[i]));
}

impl Mixture {
    pub fn components(&self) -> usize {
        self.means.len() / self.width
    }

    /// Takes the sample `first` as a mean, and then each time the sample farthest from the means so
    /// far. Random samples would miss a state that is seen once in a hundred times.
    pub fn seeded(points: &[Points], most: usize, first: usize) -> Self {
        vectorised(
            #[inline(always)]
            || {
                let width = points[0].len();
                let (mut means, mut gaps, mut next, mut reach) =
                    (Vec::new(), vec![[f32::MAX; LANES]; points.len()], first, 0.0);
                for j in 0..most {
                    means.extend(points[next / LANES].iter().map(|x| x[next % LANES]));
                    let mut widest = Lanes::default();
                    for (x, gap) in points.iter().zip(&mut gaps) {
                        let [distance] = distances(x, &means[j * width..]);
                        *gap = each(|i| lesser(distance[i], gap[i]));
                        widest = each(|i| greater(gap[i], widest[i]));
                    }
                    let widest = widest.into_iter().fold(0.0, greater);
                    reach = greater(widest, reach);
                    if widest == 0.0 || j + 1 == most {
                        break;
                    }
                    next = gaps.as_flattened().iter().position(|gap| *gap == widest).unwrap_or(0);
                }
                let mut sum = Lanes::default();
                for gap in &gaps {
                    sum = each(|i| sum[i] + gap[i]);
                }
                let floor = greater(FLOOR * reach / width as f32, 1e-30);
                let variance = greater(total(sum) / (points.len() * LANES * width) as f32, floor);
                Self { width, means, variance, floor }
            },
        )
    }

    /// Visits each component in order, with the squared distances to its mean.
    #[inline(always)]
    fn measure(&self, x: Points, mut visit: impl FnMut(usize, &Lanes)) {
        let (mut j, mut rest) = (0, &self.means[..]);
        while !rest.is_empty() {
            let found: &[Lanes] = if rest.len() >= 3 * self.width {
                &distances::<3>(x, rest)
            } else if rest.len() >= 2 * self.width {
                &distances::<2>(x, rest)
            } else {
                &distances::<1>(x, rest)
            };
            for distance in found {
                visit(j, distance);
                (j, rest) = (j + 1, &rest[self.width..]);
            }
        }
    }

    /// The first of the nearest means.
    #[inline(always)]
    pub fn nearest(&self, x: Points) -> Words {
        let (mut least, mut nearest) = ([f32::MAX; LANES], Words::default());
        self.measure(
            x,
            #[inline(always)]
            |j, distance| {
                nearest = each(|i| if distance[i] < least[i] { j as u32 } else { nearest[i] });
                least = each(|i| lesser(distance[i], least[i]));
            },
        );
        nearest
    }

    /// The greatest squared distance from a sample to its nearest mean.
    pub fn radius(&self, points: &[Points]) -> f32 {
        vectorised(
            #[inline(always)]
            || {
                let mut widest = Lanes::default();
                for x in points {
                    let mut least = [f32::MAX; LANES];
                    self.measure(
                        x,
                        #[inline(always)]
                        |_, distance| least = each(|i| lesser(distance[i], least[i])),
                    );
                    widest = each(|i| greater(least[i], widest[i]));
                }
                widest.into_iter().fold(0.0, greater)
            },
        )
    }

    /// Joins each mean to the first one before it whose squared distance is below `within`, at their midpoint.
    pub fn merge(&mut self, within: f32) {
        let mut kept: Vec<f32> = Vec::new();
        for mean in self.means.chunks_exact(self.width) {
            let square = |other: &[f32]| other.iter().zip(mean).fold(0.0, |sum, (x, m)| (x - m).mul_add(x - m, sum));
            match kept.chunks_exact_mut(self.width).find(|other| square(other) < within) {
                Some(other) => other.iter_mut().zip(mean).for_each(|(x, m)| *x = 0.5 * (*x + m)),
                None => kept.extend(mean),
            }
        }
        self.means = kept;
    }

    /// Each component's squared distance, and its density over that of the nearest.
    #[inline(always)]
    pub fn densities(&self, x: Points, squares: &mut [Lanes], densities: &mut [Lanes]) {
        let (mut least, sharpness) = ([f32::MAX; LANES], 0.5 / self.variance);
        self.measure(
            x,
            #[inline(always)]
            |j, square| {
                squares[j] = *square;
                least = each(|i| lesser(square[i], least[i]));
            },
        );
        for (density, square) in densities.iter_mut().zip(&*squares) {
            *density = each(|i| (least[i] - square[i]) * sharpness);
        }
        for density in densities.as_flattened_mut() {
            *density = exp(*density);
        }
    }

    /// One sweep of EM over the means, the variance and the weights. Without weights, or while their
    /// table is empty, the components are equally likely.
    pub fn sweep(&mut self, points: &[Points], weights: Option<&mut Weights>) {
        let mut sums = vec![Lanes::default(); self.components() * (self.width + 2)];
        self.share_out(points, weights, Some(&mut sums));
        self.maximise(&sums.into_iter().map(total).collect::<Vec<_>>(), points.len() * LANES);
    }

    /// A sweep over the weights alone.
    pub fn reweigh(&self, points: &[Points], weights: &mut Weights) {
        self.share_out(points, Some(weights), None);
    }

    /// Shares each sample among the components, and estimates the weights from that. For each component, `sums`
    /// gets the weighted sums of the coordinates, of the squared distance and of 1.
    fn share_out(&self, points: &[Points], weights: Option<&mut Weights>, mut sums: Option<&mut [Lanes]>) {
        let (live, width) = (self.components(), self.width);
        let earlier = weights.as_ref().map_or(&[][..], |weights| weights.earlier);
        let mut counts: Vec<u64> = earlier.iter().map(|count| u64::from(*count).wrapping_mul(ONE as u64)).collect();
        let (mut squares, mut shares) = (vec![Lanes::default(); live], vec![Lanes::default(); live]);
        vectorised(
            #[inline(always)]
            || {
                for (block, x) in points.iter().enumerate() {
                    self.densities(x, &mut squares, &mut shares);
                    let at = weights.as_ref().map(|w| each(|i| (w.rows[block][i] as usize).wrapping_mul(w.rank)));
                    let mut evidence = Lanes::default();
                    for (j, share) in shares.iter_mut().enumerate() {
                        if let (Some(at), Some(weights)) = (&at, weights.as_ref().filter(|w| !w.table.is_empty())) {
                            *share = each(|i| share[i] * weights.table[j..][at[i]]);
                        }
                        evidence = each(|i| evidence[i] + share[i]);
                    }
                    for j in 0..live {
                        let share = each(|i| shares[j][i] / evidence[i]);
                        if let Some(sums) = &mut sums {
                            let sums = &mut sums[j * (width + 2)..][..width + 2];
                            for (sum, x) in sums.iter_mut().zip(*x) {
                                add_products(sum, &share, x);
                            }
                            add_products(&mut sums[width], &share, &squares[j]);
                            add_products(&mut sums[width + 1], &share, &[1.0; LANES]);
                        }
                        if let Some(at) = &at {
                            let (counts, share) = (&mut counts[j..], each(|i| fixed(share[i])));
                            (0..LANES).for_each(|i| counts[at[i]] = counts[at[i]].wrapping_add(share[i].into()));
                        }
                    }
                }
            },
        );
        if let Some(weights) = weights {
            weights.table = laws(&counts, weights.rank, live);
        }
    }

    fn maximise(&mut self, sums: &[f32], samples: usize) {
        let (width, mut scatter) = (self.width, 0.0);
        for (mean, sums) in self.means.chunks_exact_mut(width).zip(sums.chunks_exact(width + 2)) {
            let mass = sums[width + 1];
            scatter += sums[width];
            // Moving a mean to the centre of its samples takes this much from their scatter.
            for (mean, sum) in mean.iter_mut().zip(sums).filter(|_| mass >= LEAST_MASS) {
                let step = sum / mass - *mean;
                (scatter, *mean) = (scatter - mass * step * step, sum / mass);
            }
        }
        self.variance = greater(scatter / (samples * width) as f32, self.floor);
    }
}

/// Rows of counts in fixed point as laws on their first `live` entries, with the pseudo-count.
pub fn laws(counts: &[u64], rank: usize, live: usize) -> Vec<f32> {
    let (mut table, prior) = (vec![0.0; counts.len()], PRIOR / live as f32);
    for (law, counts) in table.chunks_exact_mut(rank).zip(counts.chunks_exact(rank)) {
        // Most rows were never visited. This is what the formula below gives them.
        if counts.iter().all(|count| *count == 0) {
            law[..live].fill(prior / PRIOR);
            continue;
        }
        let sum = counts.iter().sum::<u64>() as f32 / ONE + PRIOR;
        law[..live].iter_mut().zip(counts).for_each(|(p, count)| *p = (*count as f32 / ONE + prior) / sum);
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::random::{Key, Random};
    use approx::assert_relative_eq;
    use itertools::{Itertools, iproduct};

    const WIDTH: usize = 5;

    /// Three overlapping clouds, and four rows that favour them differently.
    fn data() -> (Vec<Vec<Lanes>>, Vec<Words>) {
        let mut random = Random::new(Key([7, 7]));
        let (mut blocks, mut rows) = (vec![vec![Lanes::default(); WIDTH]; 40], vec![Words::default(); 40]);
        for (block, lane) in iproduct!(0..40, 0..LANES) {
            let row = random.below(4);
            let cloud = if random.uniform() < 0.7 { row % 3 } else { random.below(3) };
            (0..WIDTH)
                .for_each(|d| blocks[block][d][lane] = 0.6 * random.normal() + 10.0 + 2.0 * f32::from(d == cloud));
            rows[block][lane] = row as u32;
        }
        (blocks, rows)
    }

    /// The textbook's sweep in f64: the log-likelihood before it, and the means, variance and table after.
    fn reference(mixture: &Mixture, points: &[Points], weights: &Weights) -> (f64, Vec<f64>, f64, Vec<f64>) {
        let samples = iproduct!(0..points.len(), 0..LANES)
            .map(|(b, i)| (points[b].iter().map(|x| f64::from(x[i])).collect_vec(), weights.rows[b][i] as usize))
            .collect_vec();
        let square =
            |x: &[f64], means: &[f64], j: usize| (0..WIDTH).map(|d| (x[d] - means[j * WIDTH + d]).powi(2)).sum::<f64>();
        let (old, variance) = (mixture.means.iter().map(|m| f64::from(*m)).collect_vec(), f64::from(mixture.variance));
        let joint = |(x, row): &(Vec<f64>, usize)| {
            let weight = |j| weights.table.get(row * 3 + j).map_or(1.0 / 3.0, |p: &f32| f64::from(*p));
            [0, 1, 2]
                .map(|j| weight(j) * (-square(x, &old, j) / 2.0 / variance).exp() / variance.powf(WIDTH as f64 / 2.0))
        };
        let likelihood = samples.iter().map(|sample| joint(sample).iter().sum::<f64>().ln()).sum();
        let shares = samples.iter().map(joint).map(|p| p.map(|x| x / p.iter().sum::<f64>())).collect_vec();
        let sum = |j: usize, f: &dyn Fn(&[f64], usize) -> f64| -> f64 {
            samples.iter().zip(&shares).map(|((x, row), share)| share[j] * f(x, *row)).sum()
        };
        let means = iproduct!(0..3, 0..WIDTH).map(|(j, d)| sum(j, &|x, _| x[d]) / sum(j, &|_, _| 1.0)).collect_vec();
        let scatter: f64 = (0..3).map(|j| sum(j, &|x, _| square(x, &means, j))).sum();
        let count = |r, j| sum(j, &|_, row| f64::from(row == r)) + 0.01 / 3.0;
        let table =
            iproduct!(0..4, 0..3).map(|(r, j)| count(r, j) / (0..3).map(|k| count(r, k)).sum::<f64>()).collect();
        (likelihood, means, scatter / (samples.len() * WIDTH) as f64, table)
    }

    #[test]
    fn sweeps_agree_with_plain_em_and_raise_the_likelihood() {
        let (blocks, rows) = data();
        let points = blocks.iter().map(Vec::as_slice).collect_vec();
        let (mut mixture, mut weights) =
            (Mixture::seeded(&points, 3, 17), Weights { rows: &rows, rank: 3, earlier: &[0; 12], table: Vec::new() });
        let (mut before, wide) = (f64::MIN, |x: &[f32]| x.iter().map(|x| f64::from(*x)).collect_vec());
        for _ in 0..8 {
            let (likelihood, means, variance, table) = reference(&mixture, &points, &weights);
            assert!(likelihood > before);
            before = likelihood;
            mixture.sweep(&points, Some(&mut weights));
            assert_relative_eq!(wide(&mixture.means)[..], means[..], max_relative = 1e-5);
            assert_relative_eq!(f64::from(mixture.variance), variance, max_relative = 1e-4);
            assert_relative_eq!(wide(&weights.table)[..], table[..], epsilon = 1e-5);
        }
        assert!((mixture.variance - 0.36).abs() < 0.03);
    }

    #[test]
    fn only_near_means_merge() {
        let mut mixture = Mixture { width: 2, means: vec![0.0, 0.0, 3.0, 4.0, 1.0, 0.0], variance: 1.0, floor: 1.0 };
        assert_eq!(mixture.radius(&[&[[3.0; LANES], each(|i| if i == 5 { 6.0 } else { 4.0 })]]), 4.0);
        mixture.merge(1.0);
        assert_eq!(mixture.components(), 3);
        mixture.merge(1.5);
        assert_eq!(mixture.means, [0.5, 0.0, 3.0, 4.0]);
    }

    #[test]
    fn seeding_finds_a_lone_point_and_stops_when_none_is_left() {
        let mut blocks = vec![vec![Lanes::default(); 2]; 9];
        blocks[6][1][11] = 4.0;
        let mixture = Mixture::seeded(&blocks.iter().map(Vec::as_slice).collect_vec(), 3, 2);
        assert_eq!((&mixture.means[..], mixture.variance), (&[0.0, 0.0, 0.0, 4.0][..], FLOOR * 8.0));
        assert_eq!(mixture.nearest(&blocks[6]), each(|i| u32::from(i == 11)));
    }
}
