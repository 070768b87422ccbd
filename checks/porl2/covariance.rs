//! Lemma 16: the empirical covariance stays within a factor of the population's.

use super::models::pick;
use super::runs::{self, Experiment, Tally};
use crate::base::Rng;
use crate::base::budget::{Budget, Decided};
use crate::checks::harness::{Check, Checked, Instance, Sides, check, ensure, instance, require};
use crate::exact::{Interval, Q, clear_denominators, count, dense, q, sparse, sum_of_products};
use crate::model::Table;
use crate::model::families::random;
use itertools::Itertools;
use num_traits::{One, Signed, Zero};
use rand::RngExt;

instance! {
    struct Sampling {
        /// The set Φ. Each feature has a row for each point.
        features: Vec<Table>,
        /// Laws of the point. While point i is the most frequent, the next is drawn from row i, taken in turn.
        laws: Table,
        samples: usize,
        delta: Q,
        /// If given, the runs are simulated.
        seed: Option<usize>,
    }
}

pub fn checks() -> Vec<Check> {
    vec![
        check("porl2.lemma-16.explicit", generate, failure(Sampling::ridge))
            .variant("small-ridge", "λ = 1/4 will do", failure(|_| q(1, 4).into()))
            .instances(60)
            .build(),
    ]
}

impl Sampling {
    fn dimension(&self) -> usize {
        self.features[0].width
    }

    /// 2 ln(2d|Φ|/δ).
    fn ridge(&self) -> Interval {
        Interval::from(count(2 * self.dimension() * self.features.len()) / &self.delta).ln() * 2
    }

    /// How often each point was expected.
    fn expected(&self, tally: &Tally) -> Vec<Q> {
        let (uses, mut terms) =
            (tally.uses.iter().copied().map(count).collect_vec(), vec![Vec::new(); self.laws.width]);
        for (law, times) in self.laws.rows.iter().zip(&uses) {
            law.iter().for_each(|(x, p)| terms[*x].push([p, times]));
        }
        terms.into_iter().map(sum_of_products).collect()
    }
}

/// Whether the covariance with the first weights is at most twice that with the second.
fn is_within_twice(features: &[Vec<Vec<Q>>], [first, second]: [&[Q]; 2], ridge: &Q, budget: &Budget) -> Decided<bool> {
    let weights = first.iter().zip(second).map(|(x, y)| y + y - x).collect_vec();
    // No feature is longer than 1, so the ridge covers this much weight.
    if !(weights.iter().filter(|w| w.is_negative()).sum::<Q>() + ridge).is_negative() {
        return Ok(true);
    }
    for points in features {
        let dimension = points[0].len();
        let entry = |(i, j): (usize, usize)| {
            let moment = sum_of_products(weights.iter().zip(points).map(|(weight, x)| [weight, &x[i], &x[j]]));
            if i == j { moment + ridge } else { moment }
        };
        let (entries, _) =
            clear_denominators(&itertools::iproduct!(0..dimension, 0..dimension).map(entry).collect_vec());
        if dense::least_eigenvalue_sign(entries.chunks(dimension).map(<[_]>::to_vec).collect(), budget)?.is_lt() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// λ is rounded up to a multiple of 1/64.
fn failure(ridge: fn(&Sampling) -> Interval) -> impl Fn(&Sampling, &mut Sides, &Budget) -> Checked {
    move |given, sides, budget| {
        let points = |feature: &Table| feature.rows.iter().map(|x| sparse::to_dense(x, feature.width)).collect_vec();
        let features = given.features.iter().map(points).collect_vec();
        let is_short = |point: &Vec<Q>| point.iter().map(|x| x * x).sum::<Q>() <= Q::one();
        require(features.iter().flatten().all(is_short), "a feature is longer than 1")?;
        let ridge = (ridge(given).upper() * count(64)).ceil() / count(64);
        let judge = |tally: &Tally| {
            let (seen, expected) = (tally.outcomes.iter().map(|n| count(*n)).collect_vec(), given.expected(tally));
            let is_within = |weights| is_within_twice(&features, weights, &ridge, budget);
            let holds = is_within([&seen, &expected])? && is_within([&expected, &seen])?;
            Ok(tally.outcomes.iter().position_max().filter(|_| holds).map(|x| x % given.laws.rows.len()))
        };
        let laws = given.laws.rows.iter().map(|law| law.to_vec()).collect_vec();
        Ok(Experiment::new(&laws, given.laws.width, given.samples).compare(
            &judge,
            given.seed,
            &given.delta,
            sides,
            budget,
        )?)
    }
}

/// Many independent samples, fewer adaptive ones, or many adaptive ones to be simulated.
fn generate(rng: &mut Rng) -> Sampling {
    let (is_simulated, is_adaptive) = (rng.random_ratio(1, 12), rng.random_ratio(1, 2));
    let (points, laws, samples) = match (is_simulated, is_adaptive) {
        (true, _) => (4, 3, rng.random_range(30..=50)),
        (false, true) => (2, 2, rng.random_range(10..=20)),
        (false, false) => (2, 1, rng.random_range(20..=50)),
    };
    let dimension = rng.random_range(1..=points.min(3));
    let vector = |point: usize, rng: &mut Rng| match rng.random_range(0..6) {
        0 if dimension > 1 => vec![(0, q(3, 5)), (1, pick(&[q(4, 5), q(-4, 5)], rng))],
        1 => sparse::from_dense([pick(&[Q::zero(), q(1, 2)], rng)]),
        _ => (point < dimension).then(|| (point, Q::one())).into_iter().collect(),
    };
    let feature = |rng: &mut Rng| Table::new((0..points).map(|point| vector(point, rng)), dimension);
    Sampling {
        features: (0..rng.random_range(1..=2)).map(|_| feature(rng)).collect(),
        laws: Table::new((0..laws).map(|_| random::law_on(0..points, rng)), points),
        samples,
        delta: if is_simulated { q(1, 2) } else { pick(&[q(1, 10), q(1, 2), q(9, 10)], rng) },
        seed: is_simulated.then(|| rng.random_range(0..1 << 20)),
    }
}

impl Instance for Sampling {
    fn validate(&self) -> Result<(), String> {
        runs::validate(self.samples, &self.delta)?;
        runs::validate_laws(&self.laws)?;
        let fits = |table: &Table| {
            runs::is_small(table) && (table.rows.len(), table.width) == (self.laws.width, self.dimension())
        };
        ensure(
            (1..=32).contains(&self.features.len()) && self.features.iter().all(fits),
            "there must be from 1 to 32 features of one dimension, at most 8, each with a row for each point",
        )
    }
}
