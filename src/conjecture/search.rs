//! The search: a fixed list of numbered units of work, each with its own stream of random numbers.
//!
//! A unit tries edge cases, then fresh draws, and then walks from the tightest of them towards less
//! slack. Nothing passes between units, so they can run in any order, on any threads or machines.

use super::finding::Kind;
use super::members::{BuiltIn, Members};
use super::outcome::{Example, Outcome, Partial, Tally, UNIT};
use super::parameters::Parameters;
use super::source::{Ground, Source, Trial};
use super::{Conjecture, Instance, Needs, draw, shrink};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::family::UserFamily;
use crate::{Rng, seeded, workers};
use std::sync::Mutex;

/// The instances of a unit that come before its walk.
const DRAWS: usize = 90;
const GENERATED: usize = 4_000;
const AROUND_A_MODEL: usize = 200;

#[derive(Clone, Default)]
enum Space {
    #[default]
    Any,
    Family(Members),
    Given(Vec<Instance>),
}

/// Which instances to try a conjecture on. The result depends on these choices alone, unless the
/// budget ends.
#[derive(Clone, Default)]
pub struct Search {
    space: Space,
    instances: Option<usize>,
    seed: u64,
    keeps_witness: bool,
}

/// A share of the instances: of those generated, or of those around one given model.
#[derive(Clone, Copy)]
struct Unit {
    given: usize,
    instances: usize,
}

/// What one unit came to.
struct Walked {
    tally: Tally,
    /// The counterexample, or else the instance that held most narrowly.
    nearest: Option<Trial>,
}

impl Search {
    /// A search among small POMDPs in the papers' form, with rewards in [0, 1].
    pub fn new() -> Self {
        Self::default()
    }

    /// A search that stays within a named family, such as `lock` or `lock horizon=3 actions=2`.
    ///
    /// # Errors
    /// For an unknown family or key, or a value out of range.
    pub fn in_family(family: &str) -> Result<Self> {
        Ok(Self { space: Space::Family(Members::BuiltIn(BuiltIn::parse(family)?)), ..Self::default() })
    }

    /// As [`Self::in_family`], with the `key=value` pairs that stay fixed.
    pub(crate) fn in_user_family(family: UserFamily, fixed: Vec<String>, budget: Budget) -> Result<Self> {
        let members = Members::User(Box::new(Parameters::new(family, fixed, budget)?));
        Ok(Self { space: Space::Family(members), ..Self::default() })
    }

    /// These instances alone. A second model or a policy that one needs and lacks is searched for.
    pub fn on(instances: Vec<Instance>) -> Self {
        Self { space: Space::Given(instances), ..Self::default() }
    }

    /// How many instances to try: by default 4,000, or 200 for each given one that lacks a part.
    #[must_use]
    pub fn instances(self, instances: usize) -> Self {
        Self { instances: Some(instances), ..self }
    }

    /// Fixes all randomness; 0 by default.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Leaves a counterexample as it was found.
    #[must_use]
    pub fn without_shrinking(self) -> Self {
        Self { keeps_witness: true, ..self }
    }

    /// Runs the search to its first counterexample, on as many threads as rayon's current pool has.
    ///
    /// # Errors
    /// If a given PSR lacks a second model: none can be drawn for it.
    pub fn run(&self, conjecture: &dyn Conjecture, budget: &Budget) -> Result<Outcome> {
        Ok(self.run_part(conjecture, |_| true, budget, || ())?.outcome())
    }

    /// The instances for each given model, or for the one space.
    fn shares(&self, needs: Needs) -> Vec<usize> {
        let around = |given: &Instance| {
            if given.lacks(needs) == Needs::default() { 1 } else { self.instances.unwrap_or(AROUND_A_MODEL) }
        };
        match &self.space {
            Space::Given(instances) => instances.iter().map(around).collect(),
            Space::Any | Space::Family(_) => vec![self.instances.unwrap_or(GENERATED)],
        }
    }

    /// The instances that were given, if any were.
    pub(crate) fn given(&self) -> &[Instance] {
        if let Space::Given(instances) = &self.space { instances } else { &[] }
    }

    /// The number of units.
    pub(crate) fn units(&self, conjecture: &dyn Conjecture) -> usize {
        self.shares(conjecture.needs()).iter().fold(0, |sum, share| sum.saturating_add(share.div_ceil(UNIT)))
    }

    /// Runs the units whose numbers are chosen, up to the first of them that finds a counterexample.
    /// `done` is called after each.
    pub(crate) fn run_part(
        &self,
        conjecture: &dyn Conjecture,
        is_chosen: impl Fn(usize) -> bool + Send,
        budget: &Budget,
        done: impl Fn() + Sync,
    ) -> Result<Partial> {
        let needs = conjecture.needs();
        if matches!(&self.space, Space::Given(all) if all.iter().any(|given| given.lacks(needs).other && given.tables(0).is_none()))
        {
            return Err(Error::new("the conjecture is about two models, and no second one can be drawn for a PSR"));
        }
        let pool = if matches!(self.space, Space::Any) {
            draw::size_pool(|sizes| conjecture.allows(sizes, budget))
        } else {
            Vec::new()
        };
        let ground = |unit: Unit| {
            let source = match &self.space {
                Space::Any => Source::Any(&pool),
                Space::Family(members) => Source::Family(members),
                Space::Given(instances) => Source::Given(&instances[unit.given]),
            };
            Ground { conjecture, needs, source, budget }
        };
        let units = self.shares(needs).into_iter().enumerate().flat_map(|(given, share)| {
            (0..share).step_by(UNIT).map(move |first| Unit { given, instances: UNIT.min(share - first) })
        });
        let waiting = Mutex::new(units.enumerate().filter(move |(number, _)| is_chosen(*number)));
        let partial = Mutex::new(Partial::new(self.units(conjecture)));
        let first = Mutex::new(None::<(usize, Unit, Trial)>);
        let is_overtaken = |number: usize| held(&first).as_ref().is_some_and(|(earlier, ..)| *earlier < number);
        let next = || held(&waiting).next().filter(|(number, _)| !is_overtaken(*number) && !budget.is_spent());
        let work = || {
            while let Some((number, unit)) = next() {
                let ground = ground(unit);
                let Walked { tally, nearest } =
                    walk(&ground, number, unit, &mut self.stream(number), || is_overtaken(number));
                let (violation, tightest) = match nearest {
                    Some(trial) if trial.finding.is_violated() => (Some(trial), None),
                    other => (None, other),
                };
                held(&partial).record(number, tally, tightest.map(|trial| Example::of(trial, &ground, unit.given)));
                let mut first = held(&first);
                if let Some(trial) = violation.filter(|_| first.as_ref().is_none_or(|(earlier, ..)| number < *earlier))
                {
                    *first = Some((number, unit, trial));
                }
                done();
            }
        };
        workers::on_threads(workers::count().min(self.units(conjecture)), work);
        workers::on_threads(1, || {
            let Some((number, unit, trial)) = held(&first).take() else { return };
            let witness = self.witness(&ground(unit), number, unit, trial);
            held(&partial).refute(number, witness);
        });
        Ok(partial.into_inner().expect("no worker has panicked"))
    }

    fn stream(&self, unit: usize) -> Rng {
        let mut rng = seeded(self.seed);
        rng.set_stream(unit as u64);
        rng
    }

    fn witness(&self, ground: &Ground, number: usize, unit: Unit, trial: Trial) -> Example {
        if self.keeps_witness {
            return Example::of(trial, ground, unit.given);
        }
        let found = Example::of(trial.clone(), ground, unit.given);
        Example::of(shrink::shrink(ground, trial, &mut self.stream(!number)), ground, unit.given).shrunk_from(found)
    }
}

fn held<T>(lock: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    lock.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

fn walk(ground: &Ground, number: usize, unit: Unit, rng: &mut Rng, is_overtaken: impl Fn() -> bool) -> Walked {
    // The first two units have all their extreme sizes, and each later unit has one.
    let extremes = match (ground.source, number) {
        (Source::Any(_), 0) => &draw::EXTREMES[..],
        (Source::Any(_), 1) => &draw::HIDDEN_EXTREMES[..],
        (Source::Any(_), _) => std::slice::from_ref(&draw::EXTREMES[number % draw::EXTREMES.len()]),
        _ => &[],
    };
    let mut extremes = extremes.iter().filter(|sizes| ground.conjecture.allows(**sizes, ground.budget));
    let (mut tally, mut nearest, mut here) = (Tally::default(), None::<Trial>, None::<Trial>);
    for turn in 0..unit.instances {
        if ground.budget.is_spent() || is_overtaken() {
            return Walked { tally, nearest };
        }
        // The user did not ask for an extreme size, so one that cannot be decided gives way to a draw.
        let extreme = extremes.next().map(|sizes| ground.judge(ground.extreme(*sizes, number, rng)));
        let trial = extreme.filter(|trial| trial.finding.kind != Kind::Undecided).unwrap_or_else(|| {
            let from = here.as_ref().filter(|here| turn >= DRAWS && here.finding.slack.is_some());
            ground.judge(match from {
                Some(here) => ground.step(&here.candidate, rng),
                None => ground.draw(rng),
            })
        });
        tally.count(&trial.finding);
        if trial.finding.kind <= Kind::Holds && nearest.as_ref().is_none_or(|best| trial.tightness() < best.tightness())
        {
            nearest = Some(trial.clone());
        }
        if trial.finding.is_violated() {
            break;
        }
        if ground.can_leave(&trial.candidate) && here.as_ref().is_none_or(|here| trial.is_no_further_than(here)) {
            here = Some(trial.after(here.as_ref()));
        }
    }
    Walked { tally: Tally { is_finished: true, ..tally }, nearest }
}
