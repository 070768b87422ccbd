//! Rounding a model's numbers to a fixed number of decimal places, for tools that read no fractions.

use crate::exact::sparse::Sparse;
use crate::exact::{Q, Z, decimal, ratio};
use itertools::Itertools;
use num_traits::{One, Pow, Signed, Zero};

/// Rounds numbers, and keeps the largest change of each kind.
pub struct Rounding {
    places: usize,
    /// The number of last places in 1.
    scale: Z,
    probability_error: Q,
    reward_error: Q,
    discount_error: Q,
    /// The positive probabilities that became 0.
    lost: usize,
}

fn record(largest: &mut Q, exact: &Q, rounded: &Q) {
    let error = (exact - rounded).abs();
    if error > *largest {
        *largest = error;
    }
}

impl Rounding {
    pub fn new(places: usize) -> Self {
        let scale = Pow::pow(Z::from(10), places);
        Self {
            places,
            scale,
            probability_error: Q::zero(),
            reward_error: Q::zero(),
            discount_error: Q::zero(),
            lost: 0,
        }
    }

    fn nearest_units(&self, x: &Q) -> Z {
        (x * &self.scale).round().to_integer()
    }

    pub fn reward(&mut self, reward: &Q) -> Q {
        let rounded = ratio(self.nearest_units(reward), self.scale.clone());
        record(&mut self.reward_error, reward, &rounded);
        rounded
    }

    /// A discount below 1 stays below it, so that the infinite horizon keeps a value.
    pub fn discount(&mut self, discount: &Q) -> Q {
        let most = if discount.is_one() { self.scale.clone() } else { &self.scale - 1 };
        let rounded = ratio(self.nearest_units(discount).min(most), self.scale.clone());
        record(&mut self.discount_error, discount, &rounded);
        rounded
    }

    /// The method of largest remainders: every entry is rounded down, and then those that lost most
    /// are rounded up instead until the sum is 1 again. None moves by a whole last place.
    pub fn law(&mut self, law: &Sparse<Q>) -> Sparse<Q> {
        let scaled = law.iter().map(|(_, p)| p * &self.scale).collect_vec();
        let mut units = scaled.iter().map(Q::to_integer).collect_vec();
        let lacking = &self.scale - units.iter().sum::<Z>();
        let lacking = usize::try_from(lacking).expect("each entry of a law loses less than one unit");
        for i in (0..law.len()).sorted_by_cached_key(|&i| std::cmp::Reverse(scaled[i].fract())).take(lacking) {
            units[i] += 1;
        }
        let mut rounded = Vec::new();
        for ((column, exact), units) in law.iter().zip(units) {
            let p = ratio(units, self.scale.clone());
            record(&mut self.probability_error, exact, &p);
            if p.is_zero() {
                self.lost += 1;
            } else {
                rounded.push((*column, p));
            }
        }
        rounded
    }

    /// What has changed, if anything has.
    pub fn note(&self) -> Option<String> {
        let errors = [
            ("a probability", &self.probability_error),
            ("a reward", &self.reward_error),
            ("the discount", &self.discount_error),
        ];
        let moved = errors.iter().filter(|(_, error)| !error.is_zero());
        let moved = moved.map(|(what, error)| format!("{what} by at most {}", decimal::above(error, 2))).join(", and ");
        let lost = match self.lost {
            0 => String::new(),
            1 => "; 1 positive probability became 0".to_owned(),
            count => format!("; {count} positive probabilities became 0"),
        };
        let places = if self.places == 1 { "1 decimal".to_owned() } else { format!("{} decimals", self.places) };
        (!moved.is_empty()).then(|| format!("rounding to {places} moved {moved}{lost}; every row still sums to 1"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::testing::property;
    use crate::exact::{q, sparse};

    #[test]
    fn a_rounded_law_sums_to_one_and_is_within_the_stated_error() {
        fn holds(weights: Vec<u8>, places: u8) -> bool {
            let weights = weights.into_iter().map(i64::from).chain([1]).collect_vec();
            let exact = weights.iter().map(|&weight| q(weight, weights.iter().sum())).collect_vec();
            let mut rounding = Rounding::new(1 + usize::from(places % 4));
            let rounded = sparse::to_dense(&rounding.law(&sparse::from_dense(exact.clone())), exact.len());
            let unit = q(1, 10_i64.pow(1 + u32::from(places % 4)));
            let error = exact.iter().zip(&rounded).map(|(x, y)| (x - y).abs()).max().unwrap();
            rounded.iter().sum::<Q>().is_one()
                && rounded.iter().all(|p| (p / &unit).is_integer())
                && error < unit
                && error == rounding.probability_error
        }
        property(holds as fn(_, _) -> _);
    }

    #[test]
    fn a_discount_below_one_stays_below_it() {
        let rounded = [q(999, 1000), q(1, 1), q(2, 3)].map(|discount| Rounding::new(2).discount(&discount));
        assert_eq!(rounded, [q(99, 100), q(1, 1), q(67, 100)]);
    }
}
