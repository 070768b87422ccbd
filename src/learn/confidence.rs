//! Confidence intervals for what an evaluation measures.

use super::episodes::Interface;
use super::lanes::ONE;
use super::run::Run;

/// The least chance that an interval holds the true mean.
pub const CONFIDENCE: f64 = 0.95;
const BISECTIONS: usize = 50;

/// The relative entropy between two coins.
fn divergence(p: f64, q: f64) -> f64 {
    let term = |p: f64, q: f64| if p > 0.0 { p * libm::log(p / q) } else { 0.0 };
    term(p, q) + term(1.0 - p, 1.0 - q)
}

/// Encloses the true mean of independent samples from 0 to 1, but with the chance `risk`. This is Theorem 1 of
/// Hoeffding, "Probability Inequalities for Sums of Bounded Random Variables", which holds for every law and size.
fn around(mean: f64, samples: u64, risk: f64) -> [f64; 2] {
    let allowed = libm::log(2.0 / risk) / samples as f64;
    [0.0, 1.0].map(|end| {
        let (mut inside, mut outside) = (mean, end);
        for _ in 0..BISECTIONS {
            let middle = f64::midpoint(inside, outside);
            *(if divergence(mean, middle) <= allowed { &mut inside } else { &mut outside }) = middle;
        }
        outside
    })
}

impl Run {
    /// The chance that the interval of the last round may miss. A run with a goal ends on a good evaluation, which
    /// favours lucky ones. So both evaluations of round k get 1/(2k(k + 1)) of the risk, and all hold at once.
    fn risk(&self, interface: &Interface) -> f64 {
        let rounds = self.rounds.len() as f64;
        (1.0 - CONFIDENCE) / if interface.goal.is_some() { 2.0 * rounds * (rounds + 1.0) } else { 1.0 }
    }

    /// For the return of the last greedy policy, unless that is known exactly.
    pub fn return_interval(&self, interface: &Interface) -> Option<[f64; 2]> {
        if self.value().is_some_and(|value| value.exact().is_some()) {
            return None;
        }
        let (estimate, most) = (self.rounds.last()?.estimate, interface.most_earned as f64);
        let mean = estimate.rewards as f64 / f64::from(ONE) / estimate.episodes as f64 / most;
        let [x, y] = around(mean, estimate.episodes, self.risk(interface)).map(|end| interface.own_return(end * most));
        Some([x.min(y), x.max(y)])
    }

    /// For the chance that the last greedy policy reaches the goal, if there is one.
    pub fn success_interval(&self, interface: &Interface) -> Option<[f64; 2]> {
        let estimate = interface.goal.and(self.rounds.last())?.estimate;
        Some(around(estimate.success(), estimate.episodes, self.risk(interface)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use approx::assert_relative_eq;

    #[test]
    fn intervals_cover_every_coin() {
        const TOSSES: usize = 60;
        let intervals: Vec<_> = (0..=TOSSES).map(|k| around(k as f64 / TOSSES as f64, TOSSES as u64, 0.05)).collect();
        for bias in (0..=200).map(|k| f64::from(k) / 200.0) {
            let mut law = vec![1.0];
            for _ in 0..TOSSES {
                let (tails, heads) = (law.iter().chain(&[0.0]), [0.0].iter().chain(&law));
                law = tails.zip(heads).map(|(tails, heads)| tails * (1.0 - bias) + heads * bias).collect();
            }
            let covering = intervals.iter().zip(&law).filter(|([low, high], _)| (*low..=*high).contains(&bias));
            assert!(covering.map(|(_, chance)| chance).sum::<f64>() >= 0.95, "{bias}");
        }
    }

    #[test]
    fn equal_samples_give_the_exact_interval_of_a_coin() {
        let end = 0.025f64.powf(1.0 / 4096.0);
        assert_relative_eq!(around(1.0, 4096, 0.05)[..], [end, 1.0], epsilon = 1e-12);
        assert_relative_eq!(around(0.0, 4096, 0.05)[..], [0.0, 1.0 - end], epsilon = 1e-12);
    }
}
