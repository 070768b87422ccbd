//! A conjecture as the search sees it: a lemma whose `given`s are a model, a second model and a policy, or a family's keys.

use super::members::Members;
use super::{Conjecture, Example, Instance, Needs, instance};
use crate::base::budget::Budget;
use crate::lemma::evaluate::{Outcome, Policy, Process, Value, entry_price};
use crate::lemma::instances::{self, Entry, Shape, Space, deterministic_policy};
use crate::lemma::numbers::{Found, Meter};
use crate::lemma::search::{Built, Constants, Fill, Judgement, Outline, Policies, Size, Subject, Trial};
use crate::lemma::tree::Property;
use crate::model::Model;
use std::sync::Arc;
use std::time::Duration;
use web_time::Instant;

/// The places of the `given`s. A family's keys come before them.
const MODEL: usize = 1 << 20;
const OTHER: usize = MODEL + 1;
const POLICY: usize = MODEL + 2;

#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// Models in the papers' form.
    Any,
    Family(&'a Members),
    /// Only what the instance lacks is drawn and changed.
    Given(&'a Instance),
    /// A given instance that is being shrunk.
    Shrunk(&'a Instance),
}

pub struct Question<'a> {
    conjecture: &'a dyn Conjecture,
    needs: Needs,
    source: Source<'a>,
    /// The model and the second model, where the user gave them.
    given: [Option<Arc<Process>>; 2],
    outline: Outline,
}

/// Adds a value that the search does not choose. Its type is never read.
fn fix(values: &mut instances::Instance, given: usize, model: Arc<Process>) {
    let space = Arc::new(Space::new(Shape::Size, &[]));
    values.0.insert((given, Vec::new()), Entry { value: Value::Model(model), space, is_free: false });
}

/// Adds a value from `fill`, and says whether there was one.
fn choose(values: &mut instances::Instance, given: usize, space: Space, meter: &Meter, fill: &mut Fill) -> Found<bool> {
    let place = (given, Vec::new());
    let found =
        fill(&place, &space, values, meter)?.map(|value| Entry { value, space: Arc::new(space), is_free: true });
    Ok(found.map(|entry| values.0.insert(place, entry)).is_ok())
}

fn process(values: &instances::Instance, given: usize) -> Option<&Arc<Process>> {
    values.value(given)?.model().ok()
}

impl<'a> Question<'a> {
    pub fn new(conjecture: &'a dyn Conjecture, source: Source<'a>, budget: &Budget) -> Self {
        let (needs, is_free) = (conjecture.needs(), matches!(source, Source::Any | Source::Shrunk(_)));
        let of_model = ["S", "A", "O", "H"].into_iter().enumerate();
        let mut sizes: Vec<_> = of_model
            .map(|(axis, name)| Size { name: name.to_owned(), given: MODEL, axis: Some(axis), is_free })
            .collect();
        if let Source::Family(members) = source {
            let keys = members.keys.iter().enumerate().filter(|(_, key)| key.is_size());
            sizes.splice(..0, keys.map(|(k, _)| Size { name: String::new(), given: 2 * k, axis: None, is_free: true }));
        }
        let given = match source {
            Source::Given(given) => {
                [Some(given.model()), given.other()].map(|model| model.cloned().map(Process::shared))
            }
            _ => [None, None],
        };
        let sample = matches!(source, Source::Any).then(|| Instance::sample(needs));
        let literals = Outline::worth_trying(&conjecture.literals(sample.as_ref(), budget));
        let has_given_model = matches!(source, Source::Given(_) | Source::Shrunk(_));
        Self {
            conjecture,
            needs,
            source,
            given,
            outline: Outline { sizes, literals, has_given_model, ..Outline::default() },
        }
    }

    fn given_instance(&self) -> Option<&Instance> {
        if let Source::Given(given) | Source::Shrunk(given) = self.source { Some(given) } else { None }
    }

    fn build_member(
        &self,
        members: &Members,
        values: &mut instances::Instance,
        meter: &Meter,
        fill: &mut Fill,
    ) -> Found<bool> {
        for (k, key) in members.keys.iter().enumerate() {
            if !choose(values, 2 * k, key.space(None, members.keeps_default()), meter, fill)? {
                return Ok(false);
            }
            let second = key.space(values.value(2 * k).and_then(|first| first.number().ok()), 1.0 - key.differs);
            if self.needs.other && key.differs > 0.0 && !choose(values, 2 * k + 1, second, meter, fill)? {
                return Ok(false);
            }
        }
        let Some(Instance { model, other, .. }) = members.member(values, self.needs, meter)? else { return Ok(false) };
        fix(values, MODEL, Process::of_model(model));
        other.into_iter().for_each(|other| fix(values, OTHER, Process::of_model(other)));
        Ok(true)
    }

    /// Says whether all the values were found.
    fn fill_in(&self, values: &mut instances::Instance, meter: &Meter, fill: &mut Fill) -> Found<bool> {
        let form: &[Property] = if self.given_instance().is_some() { &[Property::General] } else { &[] };
        let any_model = |sizes, like| Space::new(Shape::Model { sizes, like }, form);
        let has_model = match (self.source, &self.given[0]) {
            (Source::Family(members), _) => self.build_member(members, values, meter, fill)?,
            (_, Some(model)) => {
                fix(values, MODEL, model.clone());
                true
            }
            _ => choose(values, MODEL, any_model(None, None), meter, fill)?,
        };
        let Some(model) = process(values, MODEL).filter(|_| has_model).cloned() else { return Ok(false) };
        if self.needs.other && values.value(OTHER).is_none() {
            let space = match (&self.given[1], self.given_instance().and_then(|given| Some((given, given.other()?)))) {
                (Some(other), _) => {
                    fix(values, OTHER, other.clone());
                    None
                }
                // A second model that the user gave keeps its own rewards, and its own states if their number differs.
                (None, Some((given, other))) => {
                    let mut sizes = model.sizes();
                    sizes[0] = other.states().filter(|own| Some(*own) != given.model().states()).unwrap_or(sizes[0]);
                    Some(any_model(Some(sizes), None))
                }
                (None, None) => Some(any_model(Some(model.sizes()), Some(model.clone()))),
            };
            if !space.map_or(Ok(true), |space| choose(values, OTHER, space, meter, fill))? {
                return Ok(false);
            }
        }
        if !self.needs.policy || self.given_instance().is_some_and(|given| given.policy().is_some()) {
            return Ok(true);
        }
        let space = Space { is_for_solvers: true, ..Space::new(Shape::Policy(model), &[Property::Deterministic]) };
        choose(values, POLICY, space, meter, fill)
    }

    /// What the conjecture is judged on. A model that the search has made is as its file would be read.
    pub fn instance(&self, values: &instances::Instance) -> Instance {
        let model = |given| process(values, given).and_then(|process| process.model()).cloned();
        let first: Model = model(MODEL).expect("an instance has a model");
        let policy = match values.value(POLICY) {
            Some(Value::Policy(Policy::Chosen(rules))) => Some(deterministic_policy(rules, first.silent_start())),
            _ => self
                .given_instance()
                .and_then(Instance::policy)
                .filter(|_| self.needs.policy)
                .map(|own| instance::fitted(own, &first)),
        };
        let instance = Instance { model: first, other: model(OTHER), policy };
        let is_made = values.0.get(&(MODEL, Vec::new())).is_some_and(|entry| entry.is_free);
        if is_made && self.given_instance().is_some() { instance.spelled_out() } else { instance }
    }

    /// `given` is the place of its model among those that the user gave.
    pub fn example(&self, Trial { instance: values, judgement }: Trial, given: usize) -> Example {
        let member =
            if let Source::Family(members) = self.source { Some(members.describe(&values, self.needs)) } else { None };
        Example::new(self.instance(&values), judgement, self.given_instance().map(|_| given), member)
    }
}

impl Subject for Question<'_> {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn build(&self, meter: &Meter, fill: &mut Fill) -> Built {
        let mut instance = instances::Instance::default();
        let judgement = match self.fill_in(&mut instance, meter, fill) {
            Ok(true) => return Ok(instance),
            Ok(false) => Judgement {
                is_void: true,
                ..Judgement::plain(Outcome::Undecided, Some("no instance could be made".to_owned()))
            },
            Err(gap) => Judgement::stopped(gap),
        };
        Err(Box::new(Trial { instance, judgement }))
    }

    /// A model of the user's may be large, and a wide interval is often enough. So if time is limited, it gets a short
    /// time first, and then more.
    fn judge(&self, values: instances::Instance, _: &Constants, _: Policies, meter: &Meter) -> Trial {
        let sizes = process(&values, MODEL).map_or([1; 4], |model| model.sizes());
        if let Err(gap) = meter.charge_solver(entry_price(sizes).saturating_mul(1 + usize::from(self.needs.other))) {
            return Trial { instance: values, judgement: Judgement::stopped(gap) };
        }
        let (instance, budget) = (self.instance(&values), meter.budget);
        let mut time = budget.remaining().and(self.outline.has_given_model.then_some(Duration::from_secs(1)));
        loop {
            let (turn, started) = (time.map_or(budget, |time| budget.at_most(time)), Instant::now());
            let finding = self.conjecture.judge_within(&instance, &turn, meter.limit());
            let may_help = time.is_some_and(|time| started.elapsed() > time / 50) && !budget.is_spent();
            if finding.judgement.outcome != Outcome::Undecided || !may_help {
                meter.note(finding.work);
                return Trial { instance: values, judgement: finding.judgement };
            }
            time = time.map(|time| time * 6).filter(|time| budget.remaining().is_some_and(|left| left > *time * 4));
        }
    }

    fn allows(&self, sizes: &[usize], meter: &Meter) -> bool {
        match (self.source, sizes.try_into()) {
            (Source::Any, Ok(sizes)) => self.conjecture.allows(sizes, &meter.budget),
            _ => true,
        }
    }
}
