//! The search for a counterexample to a lemma: numbered units of work, each with its own stream of
//! random numbers. Nothing passes between units, so they can run on any threads or machines.

mod constants;
mod example;
mod part;
mod report;
mod shrink;
mod stored;
mod trial;
mod walk;

pub use example::{Example, Shown};
pub use part::{Count, Part, Tally};
pub use report::{Constant, Report};
pub use stored::{WITNESS_FORMAT, replay};

use super::evaluate::{Process, Value};
use super::instances::{Instance, Place};
use super::numbers::Meter;
use super::tree::{Base, GlobalKind, Item, Kind};
use crate::budget::Budget;
use crate::error::{Error, Result, quoted};
use crate::model::Model;
use crate::{Rng, seeded, workers};
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use trial::Trial;
use walk::Walked;

/// Instances in a unit of work.
const UNIT: usize = 200;
const GENERATED: usize = 2_000;
const AROUND_A_MODEL: usize = 200;

/// The result depends on these choices alone, unless the budget ends.
pub struct Search<'a> {
    lemma: &'a Item,
    /// The values that the user gave.
    pinned: BTreeMap<Place, Value>,
    instances: usize,
    seed: u64,
    budget: &'a Budget,
}

/// The values that a model settles: the first model that is `given`, and the names that stand for its sizes.
fn pin(lemma: &Item, model: &Model) -> Result<BTreeMap<Place, Value>> {
    let (given, domain) = lemma
        .first_model()
        .ok_or_else(|| Error::new(format!("--model has no place in {}: no model is `given`", quoted(&lemma.name))))?;
    let model = Process::of_model(model.clone());
    let mut pinned = BTreeMap::new();
    if let Base::Pomdp(Some(sizes)) = &domain.base {
        for (written, size) in sizes.iter().zip(model.sizes()) {
            if let Kind::Global(place) = written.kind
                && matches!(lemma.globals[place].kind, GlobalKind::Given { .. })
            {
                pinned.insert((place, Vec::new()), size.into());
            }
        }
    }
    pinned.insert((given, Vec::new()), Value::Model(model));
    Ok(pinned)
}

impl<'a> Search<'a> {
    /// One instance is enough where nothing is left to draw.
    pub fn new(
        lemma: &'a Item,
        model: Option<&Model>,
        instances: Option<usize>,
        seed: u64,
        budget: &'a Budget,
    ) -> Result<Self> {
        let pinned = model.map(|model| pin(lemma, model)).transpose()?.unwrap_or_default();
        let instances = instances.unwrap_or(if model.is_some() { AROUND_A_MODEL } else { GENERATED });
        let instances = if lemma.givens().count() == pinned.len() { instances.min(1) } else { instances };
        Ok(Self { lemma, pinned, instances, seed, budget })
    }

    pub fn units(&self) -> usize {
        self.instances.div_ceil(UNIT)
    }

    fn stream(&self, unit: usize) -> Rng {
        let mut rng = seeded(self.seed);
        rng.set_stream(unit as u64);
        rng
    }

    /// Runs the units whose numbers are chosen, up to the first of them that ends the search.
    pub fn run(&self, is_chosen: impl Fn(usize) -> bool + Sync) -> Part {
        let waiting = Mutex::new((0..self.units()).filter(|unit| is_chosen(*unit)));
        let whole = Mutex::new((Part { units: self.units(), ..Part::default() }, None));
        let held = || whole.lock().unwrap_or_else(PoisonError::into_inner);
        let is_overtaken = |unit: usize| held().1.is_some_and(|last| last < unit);
        let next = || {
            waiting
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .next()
                .filter(|unit| !is_overtaken(*unit) && !self.budget.is_spent())
        };
        workers::on_threads(workers::count().min(self.units()), || {
            while let Some(unit) = next() {
                let Walked { tally, nearest, bounds } =
                    self.walk(unit, UNIT.min(self.instances - unit * UNIT), || is_overtaken(unit));
                let mut own = Part { tallies: [(unit, tally)].into(), bounds, ..Part::default() };
                match nearest {
                    Some(trial) if trial.judgement.is_violated() => own.witness = Some((unit, trial.instance)),
                    other => own.tightest = other.map(|trial| (trial.judgement.truth.slack, unit, trial.instance)),
                }
                let (part, last) = &mut *held();
                part.join(own);
                *last = part.last_unit();
            }
        });
        let (mut part, _) = whole.into_inner().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, instance)) = &mut part.witness {
            *instance = self
                .shrunk(instance, |found, meter| Trial::on(self.lemma, found.clone(), meter).judgement.is_violated());
        }
        for (constant, bound) in &mut part.bounds.0 {
            if let Some((place, _, instance)) = &mut bound.best {
                let place = *place;
                *instance = self
                    .shrunk(instance, |found, meter| constants::rules_out(self.lemma, found, *constant, place, meter));
            }
        }
        part
    }

    fn shrunk(&self, instance: &Instance, shows: impl Fn(&Instance, &Meter) -> bool + Sync) -> Instance {
        workers::on_deep_stack(|| self.shrink(instance.clone(), &shows))
    }
}
