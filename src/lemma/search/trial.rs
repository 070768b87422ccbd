//! One instance: its values are taken in the order of the lemma, and the lemma is judged on them.

use crate::budget::Budget;
use crate::lemma::evaluate::{Evaluator, Finding, Level, MOST_WORK, Outcome, Policy, Rules, Truth, Value};
use crate::lemma::instances::{self, Entry, Instance, Place, Shape, Space};
use crate::lemma::numbers::{Cause, Found, Gap, Meter, Number};
use crate::lemma::source::Span;
use crate::lemma::tree::{Clause, GlobalKind, Item, Property, Quantifier};
use std::sync::Arc;

/// Gives the value at a place, from its type and the earlier values, or says why it has none.
pub type Fill<'a> = dyn FnMut(&Place, &Space, &Instance, &Meter) -> Found<Result<Value, String>> + 'a;

/// What a lemma says of one instance.
#[derive(Clone)]
pub struct Judgement {
    pub truth: Truth,
    /// The assumption or type that the instance does not meet, and for a type, why.
    pub rejected_by: Option<(Span, Option<String>)>,
    /// A limit on work was met.
    pub is_too_large: bool,
    /// It holds for every policy in place of a `given` one, and the instance has the worst.
    pub is_for_every_policy: bool,
}

#[derive(Clone)]
pub struct Trial {
    pub instance: Instance,
    pub judgement: Judgement,
}

impl Judgement {
    fn of(truth: Truth) -> Self {
        Self { truth, rejected_by: None, is_too_large: false, is_for_every_policy: false }
    }

    fn stopped(gap: Box<Gap>) -> Self {
        Self { is_too_large: gap.cause == Cause::Limit, ..Self::of(Truth::stopped(gap)) }
    }

    fn rejected(truth: Truth, by: Span, why: Option<String>) -> Self {
        Self { rejected_by: Some((by, why)), ..Self::of(truth.unmet()) }
    }

    pub fn finding(&self) -> Finding {
        self.truth.finding()
    }

    pub fn is_violated(&self) -> bool {
        self.truth.level == Level::False
    }

    /// Less is nearer to a counterexample. An instance that fails a later assumption has met the earlier ones.
    pub fn remoteness(&self) -> (Outcome, std::cmp::Reverse<Option<Span>>, f64) {
        (self.finding().outcome, std::cmp::Reverse(self.rejected_by.as_ref().map(|(by, _)| *by)), self.truth.slack)
    }
}

/// An evaluator with the values of an instance, in which each constant stands for all that it may be.
pub fn evaluator<'a>(lemma: &'a Item, instance: &Instance, meter: &'a Meter) -> Evaluator<'a> {
    let mut evaluator = Evaluator::new(lemma, meter);
    for (place, global) in lemma.globals.iter().enumerate() {
        if let GlobalKind::Constant { least } = &global.kind {
            evaluator.set(place, &[], Number::anywhere(least.as_ref(), None).into());
        }
    }
    instance.0.iter().for_each(|((given, indices), entry)| evaluator.set(*given, indices, entry.value.clone()));
    evaluator
}

/// The claims among these clauses, under their assumptions. With `open`, for every choice of that policy.
fn decide(evaluator: &mut Evaluator, clauses: &[Clause], open: Option<u64>) -> Found<Judgement> {
    let mut hypotheses = Vec::new();
    for clause in clauses {
        if let Clause::Assume(hypothesis) = clause {
            match evaluator.truth(hypothesis)? {
                truth if truth.level == Level::False => return Ok(Judgement::rejected(truth, hypothesis.span, None)),
                truth => hypotheses.push(truth),
            }
        }
    }
    let claims = clauses.iter().filter_map(|clause| if let Clause::Claim(claim) = clause { Some(claim) } else { None });
    let conclusion = || {
        let each = claims.map(|claim| {
            if let Some(id) = open { evaluator.for_every_policy(id, claim) } else { evaluator.truth(claim) }
        });
        Ok(Truth::join_all(each.collect::<Found<Vec<_>>>()?, Quantifier::Every))
    };
    Truth::join_all(hypotheses, Quantifier::Every).implies(conclusion).map(Judgement::of)
}

pub fn judge(evaluator: &mut Evaluator) -> Judgement {
    let lemma = evaluator.item;
    decide(evaluator, &lemma.clauses, None).unwrap_or_else(Judgement::stopped)
}

/// The instance, or as much of it as there is with the judgement on why there is no more.
pub fn build(lemma: &Item, meter: &Meter, fill: &mut Fill) -> Result<Instance, Box<Trial>> {
    let mut instance = Instance::default();
    let mut evaluator = evaluator(lemma, &instance, meter);
    for (at, clause) in lemma.clauses.iter().enumerate() {
        let Clause::Global(given) = *clause else { continue };
        let GlobalKind::Given { indices, domain } = &lemma.globals[given].kind else { continue };
        let mut fault = None;
        let filled = evaluator.for_each(indices, &mut |evaluator, indices| {
            let place = (given, indices.to_vec());
            let found = match Space::of(domain, evaluator)? {
                Some(space) => {
                    fill(&place, &space, &instance, meter)?.map(|value| Entry { value, space: Arc::new(space) })
                }
                None => Err("there is no such value".to_owned()),
            };
            let entry = found.map_err(|why| {
                fault = Some(format!("`{}`: {why}", instances::name(lemma, &place)));
                Cause::Undefined.because("has no value")
            })?;
            evaluator.set(given, indices, entry.value.clone());
            instance.0.insert(place, entry);
            meter.charge(16)
        });
        let Err(gap) = filled else { continue };
        // An earlier assumption may be there to rule this out.
        let judgement = match decide(&mut evaluator, &lemma.clauses[..at], None) {
            Ok(earlier) if earlier.rejected_by.is_some() => earlier,
            _ if fault.is_some() => Judgement::rejected(Truth::plain(false), domain.span, fault),
            _ => Judgement::stopped(gap),
        };
        return Err(Box::new(Trial { instance, judgement }));
    }
    Ok(instance)
}

impl Trial {
    /// The lemma on the values that `fill` gives, as they are.
    pub fn of(lemma: &Item, meter: &Meter, fill: &mut Fill) -> Self {
        build(lemma, meter, fill).map_or_else(|trial| *trial, |instance| Self::on(lemma, instance, meter))
    }

    pub fn on(lemma: &Item, instance: Instance, meter: &Meter) -> Self {
        Self { judgement: judge(&mut evaluator(lemma, &instance, meter)), instance }
    }

    /// As [`Self::on`], but with the worst policy for a `given` one, where the lemma is linear in it.
    pub fn with_worst_policy(lemma: &Item, instance: Instance, work: u64, budget: Budget) -> Self {
        Self::for_every_policy(lemma, &instance, &Meter::new(work, budget))
            .unwrap_or_else(|| Self::on(lemma, instance, &Meter::new(work, budget)))
    }

    fn for_every_policy(lemma: &Item, instance: &Instance, meter: &Meter) -> Option<Self> {
        let is_free = |space: &Space| space.properties.iter().all(|(property, _)| *property == Property::Deterministic);
        let (place, model) = instance.0.iter().rev().find_map(|(place, entry)| match &entry.space.shape {
            Shape::Policy(model) if place.1.is_empty() && is_free(&entry.space) => Some((place, model)),
            _ => None,
        })?;
        let ((id, policy), mut evaluator) =
            (Policy::open(model.actions, model.horizon), evaluator(lemma, instance, meter));
        evaluator.set(place.0, &[], Value::Policy(policy));
        let mut judgement = decide(&mut evaluator, &lemma.clauses, Some(id)).ok()?;
        let outcome = judgement.finding().outcome;
        let mut worst = instance.clone();
        if let Some((_, choices)) = judgement.truth.comparison.as_mut().and_then(|comparison| comparison.choices.take())
        {
            worst.0.get_mut(place)?.value =
                Value::Policy(Policy::Chosen(Arc::new(Rules::of_choices(&choices, model.actions, model.horizon))));
        }
        match outcome {
            Outcome::Holds => {
                // A later type may depend on the policy, and then need not be met with the worst one.
                let is_last = worst.0.keys().next_back() == Some(place);
                let fits = is_last || build(lemma, meter, &mut copy_of(&worst, Some(place))).is_ok();
                let instance = if fits { worst } else { instance.clone() };
                Some(Self { instance, judgement: Judgement { is_for_every_policy: true, ..judgement } })
            }
            Outcome::Violated => {
                Some(Self::again(lemma, &worst, meter.budget)).filter(|trial| trial.judgement.is_violated())
            }
            _ => None,
        }
    }

    /// The lemma on exactly these values, each checked against its type.
    pub fn again(lemma: &Item, instance: &Instance, budget: Budget) -> Self {
        Self::of(lemma, &Meter::new(MOST_WORK, budget), &mut copy_of(instance, None))
    }
}

/// Fills in the values of an instance. Each is checked against its type, but for those up to the place `trusted`.
fn copy_of<'a>(
    instance: &'a Instance,
    trusted: Option<&'a Place>,
) -> impl FnMut(&Place, &Space, &Instance, &Meter) -> Found<Result<Value, String>> + 'a {
    move |place, space, _, meter| match instance.0.get(place) {
        Some(entry) if Some(place) <= trusted => Ok(Ok(entry.value.clone())),
        Some(entry) => checked(entry.value.clone(), space, meter),
        None => Ok(Err("it has no value".to_owned())),
    }
}

/// The value, if it is of the type.
pub fn checked(value: Value, space: &Space, meter: &Meter) -> Found<Result<Value, String>> {
    Ok(space.fault(&value, meter)?.map_or(Ok(value), Err))
}
