//! Algorithm 1 and Lemmas 13 and 15: what CRANE's likelihoods say, with high probability.

use super::class::{case_of, given_class};
use super::covers::bracket_number;
use super::learner::{CONFIDENCE, Event, Evidence, Learner};
use super::psrs::with_futures;
use super::tables::nudged;
use crate::base::Rng;
use crate::base::budget::{Budget, Decided, Undecided};
use crate::checks::harness::{Builder, Case, Check, Checked, Instance, Sides, check, ensure, instance, require};
use crate::exact::{Interval, Q, count, q, ratio};
use crate::model::families::{Sizes, random};
use crate::solve::analysis::Analysis;
use num_traits::{One, Signed, Zero};
use rand::RngExt;

const MOST_ROUNDS: usize = 200;

instance! {
    /// A run of CRANE. The class is that of the case, with the model added as its last member.
    struct Run {
        case: Case,
        rounds: usize,
        delta: Q,
        /// With a seed, runs are simulated instead of enumerated.
        seed: Option<usize>,
    }
}

impl Instance for Run {
    fn validate(&self) -> Result<(), String> {
        ensure((1..=MOST_ROUNDS).contains(&self.rounds), "`rounds` must be from 1 to 200")?;
        ensure(self.delta.is_positive() && self.delta <= Q::one(), "`delta` must be above 0 and at most 1")?;
        self.case.validate()
    }
}

type Statement = fn(&Trial, &mut Sides) -> Checked;

pub fn checks() -> Vec<Check> {
    let no_size: Statement = |trial, sides| trial.truth_stays(sides, q(2, 1) / &trial.run.delta, trial.allowed());
    vec![
        on_runs("crane.algorithm-1", short_run, optimism)
            .variant(
                "always",
                "the truth never leaves the confidence set",
                evaluate(|trial, sides| trial.truth_stays(sides, trial.finite_slack(), Q::zero())),
            )
            .build(),
        on_runs("crane.lemma-13.explicit", any_run, |trial, sides| {
            trial.truth_stays(sides, trial.finite_slack(), trial.allowed())?;
            trial.truth_stays(sides, trial.bracket_slack()?, trial.allowed())?;
            trial.truth_stays(sides, trial.bracket_slack()? * &trial.most_episodes, trial.allowed())
        })
        .variant("no-size", "β = log(2/δ) is enough for any class", evaluate(no_size))
        .build(),
        on_runs("crane.lemma-15", any_run, inverted_ratio).build(),
        on_runs("crane.lemma-15.corrected", any_run, |trial, sides| {
            distances_are_bounded(trial, sides, [4, 0], trial.finite_slack())?;
            distances_are_bounded(trial, sides, [12, 14], q(2, 1) * trial.brackets()? / &trial.run.delta)
        })
        .variant(
            "no-size",
            "the squared distances sum to at most 4Λ",
            evaluate(|trial, sides| distances_are_bounded(trial, sides, [4, 0], Q::one())),
        )
        .variant("one-constant", "one constant can multiply Λ + log(N·T·H·U_A/δ)", evaluate(one_constant))
        .build(),
    ]
}

fn on_runs(id: &'static str, generate: fn(&mut Rng) -> Run, statement: Statement) -> Builder<Run> {
    check(id, generate, evaluate(statement)).instances(40).around_model(|analysis, rng| {
        let holds_truth = given_class(analysis)?.iter().any(|member| member.has_same_dynamics(analysis.model()));
        require(holds_truth, "the model is not among the class files")?;
        Ok(Run { case: Case::behind(analysis), rounds: 1, delta: q(1, rng.random_range(1..=10)), seed: None })
    })
}

fn evaluate(statement: Statement) -> impl Fn(&Run, &mut Sides, &Budget) -> Checked {
    move |run, sides, budget| {
        let analysis = run.case.analysis(budget);
        let learner = Learner::new(&analysis, budget)?;
        let most_episodes = Q::from(analysis.tests()?.most_action_sequences(analysis.form()?))
            * count(run.rounds * analysis.model().horizon());
        statement(&Trial { run, analysis, learner, most_episodes, budget }, sides)
    }
}

fn run_on(sizes: Sizes, others: usize, rounds: usize, rng: &mut Rng) -> Run {
    let truth = random::sparse(sizes, 3, rng);
    let class = (0..others).map(|_| nudged(&truth, &q(rng.random_range(1..=4), 4), rng)).collect();
    Run { case: case_of(truth, class), rounds, delta: q(1, rng.random_range(1..=3)), seed: None }
}

/// Coins for several rounds, or two steps, where the data depend on the plan, for a few.
fn short_run(rng: &mut Rng) -> Run {
    let others = rng.random_range(1..=3);
    if rng.random_bool(0.4) {
        let sizes = Sizes { horizon: 1, states: 2, actions: 1, observations: rng.random_range(2..=3) };
        return run_on(sizes, others, rng.random_range(1..=12), rng);
    }
    let (horizon, rounds) = if rng.random_bool(0.7) { (2, rng.random_range(1..=3)) } else { (3, 1) };
    let run = run_on(Sizes { horizon, states: 2, actions: 2, observations: 2 }, others.min(2), rounds, rng);
    // With single observations as tests a round has H episodes, which keeps its data sets few.
    Run { case: with_futures(run.case, 1), ..run }
}

fn any_run(rng: &mut Rng) -> Run {
    if rng.random_bool(0.85) {
        return short_run(rng);
    }
    let sizes = Sizes { horizon: 3, states: 3, actions: 2, observations: 2 };
    let run = run_on(sizes, 3, rng.random_range(5..=12), rng);
    Run { seed: Some(rng.random_range(0..1_000)), delta: Q::one(), ..run }
}

struct Trial<'a> {
    run: &'a Run,
    analysis: Analysis,
    learner: Learner,
    /// `T·H·U_A`.
    most_episodes: Q,
    budget: &'a Budget,
}

impl Trial<'_> {
    fn allowed(&self) -> Q {
        &self.run.delta * q(1, 2)
    }

    fn brackets(&self) -> Checked<Q> {
        bracket_number(&self.analysis, &self.most_episodes.recip(), self.budget).map(count)
    }

    /// `2|F|/δ`.
    fn finite_slack(&self) -> Q {
        count(self.learner.members()) / self.allowed()
    }

    /// `2e·N/δ`, with e rounded up.
    fn bracket_slack(&self) -> Checked<Q> {
        Ok(q(68, 25) * self.brackets()? / self.allowed())
    }

    /// Compares the chance of an event with its bound, when CRANE runs with `e^β = slack`.
    fn compare(&self, sides: &mut Sides, what: &str, event: Event, slack: &Q, bound: Q) -> Checked {
        let (learner, rounds) = (&self.learner, self.run.rounds);
        let chance = match self.run.seed {
            None => learner.chance_of(event, rounds, slack, self.budget)?.into(),
            Some(seed) => {
                sides.statistical(CONFIDENCE);
                learner.estimate(event, rounds, [slack, &bound], &mut crate::base::seeded(seed as u64), self.budget)?
            }
        };
        sides.at_most(chance, bound, || {
            format!("the chance that {what} within {rounds} rounds of CRANE, run with the threshold e^β = {slack}")
        });
        Ok(())
    }

    fn keeps_truth(&self, evidence: &Evidence, slack: &Q) -> bool {
        evidence.confidence_set(slack).contains(&(self.learner.members() - 1))
    }

    fn truth_stays(&self, sides: &mut Sides, slack: Q, bound: Q) -> Checked {
        let mut is_lost = |evidence: &Evidence| Ok(!self.keeps_truth(evidence, &slack));
        self.compare(sides, "the truth leaves the set", &mut is_lost, &slack, bound)
    }

    /// Compares with δ/2 the chance that `fails` holds for some member. It is given the member's
    /// squared distances and the likelihood ratio of the member over the truth.
    fn some_member(&self, sides: &mut Sides, fails: impl Fn(Q, Q) -> Decided<bool>) -> Checked {
        let mut event = |evidence: &Evidence| {
            let Some((truth, others)) = evidence.likelihoods.split_last() else { return Ok(false) };
            for (f, likelihood) in others.iter().enumerate() {
                if fails(self.learner.squared_distances(evidence, f), ratio(likelihood.clone(), truth.clone()))? {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        self.compare(sides, "the inequality fails", &mut event, &self.finite_slack(), self.allowed())
    }
}

fn optimism(trial: &Trial, sides: &mut Sides) -> Checked {
    let (learner, slack, mut planners) = (&trial.learner, trial.finite_slack(), std::collections::BTreeSet::new());
    sides.at_most(learner.episodes_per_round() * trial.run.rounds, trial.most_episodes.clone(), || {
        "the episodes against T·H·U_A".to_owned()
    });
    for total in learner.total_chances() {
        sides.equal(total, 1, || "the total chance of an exploration policy's episodes".to_owned());
    }
    let mut visit = |evidence: &Evidence| {
        planners.extend(trial.keeps_truth(evidence, &slack).then(|| learner.optimist(evidence, &slack)));
        Ok(false)
    };
    visit(&learner.no_evidence())?;
    learner.chance_of(&mut visit, trial.run.rounds, &slack, trial.budget)?;
    for f in planners {
        sides.at_most(trial.analysis.value()?, learner.values[f].clone(), || {
            format!("V* against the value planned in member {f}")
        });
    }
    Ok(())
}

fn inverted_ratio(trial: &Trial, sides: &mut Sides) -> Checked {
    let size = trial.brackets()? * &trial.most_episodes / &trial.run.delta;
    sides.note(format!("a run fails if its left side is positive while N·T·H·U_A/δ = {size} times the likelihood ratio is at most 1, which no constant c can mend"));
    trial.some_member(sides, |squares, ratio| Ok(squares.is_positive() && ratio * &size <= Q::one()))
}

/// Lemma 15 with its ratio turned. A run fails only if no constant could mend it.
fn one_constant(trial: &Trial, sides: &mut Sides) -> Checked {
    let size = trial.brackets()? * &trial.most_episodes / &trial.run.delta;
    trial.some_member(sides, |squares, ratio| Ok(squares.is_positive() && ratio >= size))
}

/// The inequality is `squares <= factor·(Λ + 2·log(size)) + added`.
fn distances_are_bounded(trial: &Trial, sides: &mut Sides, [factor, added]: [usize; 2], size: Q) -> Checked {
    let square = &size * &size;
    trial.some_member(sides, |squares, likelihood| {
        if likelihood.is_zero() {
            return Ok(false);
        }
        // The operators of `Q` would spend most of a run on reducing these two.
        let excess = ratio(squares.numer() - squares.denom() * added, squares.denom() * factor);
        exceeds_logarithm(&excess, ratio(square.numer() * likelihood.denom(), square.denom() * likelihood.numer()))
    })
}

/// Whether `x > log(y)`.
fn exceeds_logarithm(x: &Q, y: Q) -> Decided<bool> {
    // Most cases are settled by y >= 2^doublings and log(2) > 2/3.
    let doublings = y.numer().bits() as i64 - y.denom().bits() as i64 - 1;
    if doublings >= 0 && *x <= q(2 * doublings, 3) {
        return Ok(false);
    }
    let logarithm = Interval::from(y).ln();
    if x > logarithm.lower() && x <= logarithm.upper() {
        return Err(Undecided::overlap("a logarithm is too close to call"));
    }
    Ok(x > logarithm.upper())
}
