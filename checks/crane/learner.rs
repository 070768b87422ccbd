//! CRANE on a finite class, and the chance that some event ever happens in a run of it.

use super::class::with_truth;
use super::episodes::{Episodes, Exploration, Plan};
use crate::base::Rng;
use crate::base::budget::{Budget, Decided, Undecided, within};
use crate::checks::harness::Checked;
use crate::checks::papers::simulated::hoeffding;
use crate::exact::{
    Interval, Q, Z, common_denominator, count, make_primitive, numerator_over, q, ratio, sum_of_products,
};
use crate::solve::analysis::Analysis;
use itertools::{Itertools, izip};
use num_traits::{One, Signed, ToPrimitive, Zero};
use rand::RngExt;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

const MOST_MEMBERS: usize = 8;
const MOST_DATA_SETS: usize = 100_000;
/// A simulation looks at its interval after this many runs, and stops once it is decisive.
const LOOKS: [usize; 4] = [100, 400, 1_600, 6_400];
pub const CONFIDENCE: &str = "Hoeffding interval, wrong with probability at most 1e-6 on each instance";

/// What the data so far say. The truth is the last member.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Evidence {
    /// Each member's likelihood, up to a common factor.
    pub likelihoods: Vec<Z>,
    /// In how many rounds each member's plan was followed.
    pub rounds: Vec<usize>,
}

impl Evidence {
    fn after(&self, likelihoods: &[Z]) -> Self {
        Self {
            likelihoods: izip!(&self.likelihoods, likelihoods).map(|(x, y)| x * y).collect(),
            rounds: self.rounds.clone(),
        }
    }

    /// The members whose likelihood is within a factor `slack`, which is `e^β`, of the best.
    pub fn confidence_set(&self, slack: &Q) -> Vec<usize> {
        let least = self.likelihoods.iter().max().cloned().unwrap_or_default() * slack.denom();
        self.likelihoods.iter().positions(|likelihood| likelihood * slack.numer() >= least).collect()
    }
}

/// The episodes of one exploration policy, merged where they say the same.
struct Experiment {
    /// The members' likelihoods, and the true chance.
    outcomes: Vec<(Vec<Z>, Q)>,
    /// Each member's squared 1-norm distance from the truth.
    squares: Vec<Q>,
}

impl Experiment {
    fn new(episodes: Episodes, laws: &[Vec<Q>], plan: &Plan, policy: &Exploration) -> Self {
        let (mut outcomes, mut distances) = (BTreeMap::<Vec<Z>, Q>::new(), vec![Q::zero(); laws.len()]);
        for (episode, real) in laws[laws.len() - 1].iter().enumerate() {
            let weight = policy.weight(episodes, episode);
            if weight.is_zero() || !plan.0[policy.planned()][episodes.prefix(episode, policy.planned())] {
                continue;
            }
            let chances = laws.iter().map(|law| law[episode].clone()).collect_vec();
            izip!(&mut distances, &chances).for_each(|(distance, own)| *distance += (own - real).abs() * &weight);
            if real.is_positive() {
                let mut likelihoods = crate::exact::clear_denominators(&chances).0;
                make_primitive(&mut likelihoods);
                *outcomes.entry(likelihoods).or_default() += real * weight;
            }
        }
        Self { outcomes: outcomes.into_iter().collect(), squares: distances.iter().map(|x| x * x).collect() }
    }

    fn chances(&self) -> impl Iterator<Item = &Q> + Clone {
        self.outcomes.iter().map(|(_, chance)| chance)
    }

    /// The running sums of the chances, as integers over the last.
    fn thresholds(&self) -> Decided<Vec<u128>> {
        let (denominator, mut sum) = (common_denominator(self.chances()), Z::zero());
        let running = self.chances().map(|chance| {
            sum += numerator_over(chance, &denominator);
            sum.to_u128().ok_or_else(|| Undecided::too_large("the chances are too fine to draw from exactly"))
        });
        running.collect()
    }
}

/// Whether a run has failed, asked after each round.
pub type Event<'a> = &'a mut dyn FnMut(&Evidence) -> Decided<bool>;

pub struct Learner {
    /// Each member's optimal value.
    pub values: Vec<Q>,
    /// For each member, the experiments of a round that follows its plan.
    experiments: Vec<Vec<Experiment>>,
    /// For each member's plan, the squared distances of one round.
    squares: Vec<Vec<Q>>,
}

impl Learner {
    pub fn new(analysis: &Analysis, budget: &Budget) -> Checked<Self> {
        let (members, episodes) = (with_truth(analysis)?, Episodes::of(analysis.model())?);
        within(members.len(), MOST_MEMBERS, "members of the class")?;
        let (returns, policies) = (episodes.returns(analysis.model())?, Exploration::all(analysis)?);
        let laws: Vec<_> = members.iter().map(|member| episodes.law(member, budget)).try_collect()?;
        let mut learner = Self { values: Vec::new(), experiments: Vec::new(), squares: Vec::new() };
        for law in &laws {
            let gains = izip!(law, &returns).map(|(chance, paid)| [chance * paid, Q::zero()]).collect();
            let ([value, _], plan) = episodes.best(gains);
            let experiment = |policy| budget.check().map(|()| Experiment::new(episodes, &laws, &plan, policy));
            let round: Vec<_> = policies.iter().map(experiment).try_collect()?;
            learner.squares.push((0..laws.len()).map(|f| round.iter().map(|one| &one.squares[f]).sum()).collect());
            learner.values.push(value);
            learner.experiments.push(round);
        }
        Ok(learner)
    }

    pub fn members(&self) -> usize {
        self.values.len()
    }

    pub fn episodes_per_round(&self) -> usize {
        self.experiments[0].len()
    }

    /// The total true chance of the outcomes of each exploration policy.
    pub fn total_chances(&self) -> impl Iterator<Item = Q> {
        self.experiments.iter().flatten().map(|experiment| experiment.chances().sum())
    }

    pub fn no_evidence(&self) -> Evidence {
        Evidence { likelihoods: vec![Z::one(); self.members()], rounds: vec![0; self.members()] }
    }

    /// A member's squared distances from the truth, summed over all episodes so far.
    pub fn squared_distances(&self, evidence: &Evidence, member: usize) -> Q {
        let rounds = evidence.rounds.iter().copied().map(count).collect_vec();
        sum_of_products(izip!(&self.squares, &rounds).map(|(squares, rounds)| [&squares[member], rounds]))
    }

    /// The first member of the confidence set with the largest value. `slack` is at least 1.
    pub fn optimist(&self, evidence: &Evidence, slack: &Q) -> usize {
        evidence.confidence_set(slack).into_iter().min_by_key(|f| std::cmp::Reverse(&self.values[*f])).unwrap_or(0)
    }

    /// The exact chance that the event happens after some round, summed over all data sets.
    pub fn chance_of(&self, event: Event, rounds: usize, slack: &Q, budget: &Budget) -> Decided<Q> {
        let (mut open, mut denominator, mut failed) = (vec![(self.no_evidence(), Z::one())], Z::one(), Q::zero());
        for _ in 0..rounds {
            let mut running = FxHashMap::default();
            for (mut evidence, weight) in std::mem::take(&mut open) {
                let planner = self.optimist(&evidence, slack);
                evidence.rounds[planner] += 1;
                running.insert((planner, evidence), weight);
            }
            for episode in 0..self.episodes_per_round() {
                running = self.collect(running, episode, &mut denominator, budget)?;
            }
            let (mut merged, mut lost) = (FxHashMap::<Evidence, Z>::default(), Z::zero());
            running.into_iter().for_each(|((_, evidence), weight)| *merged.entry(evidence).or_default() += weight);
            for (evidence, weight) in merged {
                budget.check()?;
                if event(&evidence)? { lost += weight } else { open.push((evidence, weight)) }
            }
            failed += ratio(lost, denominator.clone());
        }
        Ok(failed)
    }

    /// One more episode for each planner and evidence. Chances are numerators over `denominator`.
    fn collect(
        &self,
        running: FxHashMap<(usize, Evidence), Z>,
        episode: usize,
        denominator: &mut Z,
        budget: &Budget,
    ) -> Decided<FxHashMap<(usize, Evidence), Z>> {
        let common = common_denominator(self.experiments.iter().flat_map(|round| round[episode].chances()));
        let mut next = FxHashMap::<_, Z>::default();
        for ((planner, evidence), weight) in running {
            budget.check()?;
            for (likelihoods, chance) in &self.experiments[planner][episode].outcomes {
                let mut longer = evidence.after(likelihoods);
                make_primitive(&mut longer.likelihoods);
                *next.entry((planner, longer)).or_default() += &weight * numerator_over(chance, &common);
            }
            within(next.len(), MOST_DATA_SETS, "different data sets")?;
        }
        *denominator *= common;
        Ok(next)
    }

    /// A confidence interval for that chance, from as many runs as it takes to compare it with `bound`.
    pub fn estimate(
        &self,
        event: Event,
        rounds: usize,
        [slack, bound]: [&Q; 2],
        rng: &mut Rng,
        budget: &Budget,
    ) -> Decided<Interval> {
        let thresholds: Vec<Vec<_>> =
            self.experiments.iter().map(|round| round.iter().map(Experiment::thresholds).collect()).try_collect()?;
        let mut fails = || {
            let mut evidence = self.no_evidence();
            for _ in 0..rounds {
                budget.check()?;
                let planner = self.optimist(&evidence, slack);
                evidence.rounds[planner] += 1;
                for (experiment, sums) in izip!(&self.experiments[planner], &thresholds[planner]) {
                    let drawn = rng.random_range(0..sums[sums.len() - 1]);
                    evidence = evidence.after(&experiment.outcomes[sums.partition_point(|sum| *sum <= drawn)].0);
                }
                if event(&evidence)? {
                    return Ok(true);
                }
            }
            Decided::Ok(false)
        };
        let (mut done, mut failures, mut interval) = (0, 0, Interval::new(q(0, 1), q(1, 1)));
        for runs in LOOKS {
            for _ in done..runs {
                failures += usize::from(fails()?);
            }
            (done, interval) = (runs, hoeffding(failures, runs, LOOKS.len()));
            if interval.upper() <= bound || interval.lower() > bound {
                break;
            }
        }
        Ok(interval)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::papers::crane::class::case_of;
    use crate::model::families::lock;

    #[test]
    fn enumeration_and_simulation_agree_on_a_lock() {
        let budget = Budget::unlimited();
        let [truth, wrong, dim] = [(2, 0), (2, 1), (4, 0)].map(|(p, key)| lock(&q(1, p), 2, &[key]));
        let learner = Learner::new(&case_of(truth, vec![wrong, dim]).analysis(&budget), &budget).unwrap();
        // The dim lock's likelihood ratio is 1/2 for a shown state and 3/2 for a hidden one, so it
        // overtakes the truth only if both episodes of the round hide the state.
        let mut overtaken = |evidence: &Evidence| Ok(evidence.likelihoods[1] > evidence.likelihoods[2]);
        let exact = learner.chance_of(&mut overtaken, 1, &q(4, 1), &budget).unwrap();
        assert_eq!(exact, q(1, 4));
        let estimate =
            learner.estimate(&mut overtaken, 1, [&q(4, 1), &exact], &mut crate::base::seeded(0), &budget).unwrap();
        assert!(*estimate.lower() > q(1, 6) && estimate.lower() < &exact && &exact < estimate.upper());
    }
}
