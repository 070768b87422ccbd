//! One instance: its values are taken in the order of the lemma, and the lemma is judged on them.

use super::Check;
use crate::lemma::evaluate::{Evaluator, Level, Outcome, Policy, Process, Rules, Truth, Value};
use crate::lemma::instances::{self, Entry, Instance, Shape, Space};
use crate::lemma::numbers::{Cause, Found, Meter, Number};
use crate::lemma::search::{Built, Constants, Count, Fill, Judgement, Outline, Policies, Rejection, Subject, Trial};
use crate::lemma::source::Span;
use crate::lemma::tree::{Clause, Expr, GlobalKind, Item, Kind, Property, Quantifier, Relation};
use std::sync::Arc;

/// What the other constants are while one is estimated.
const VERY_LARGE: f64 = 1e30;

/// The truth of some clauses, and the assumption that is false if one is: its place among them, and its text.
pub(super) struct Decision {
    pub truth: Truth,
    unmet: Option<(usize, Span)>,
}

/// An evaluator with the values of an instance.
pub(super) fn evaluator<'a>(
    lemma: &'a Item,
    instance: &Instance,
    constants: &Constants,
    meter: &'a Meter,
) -> Evaluator<'a> {
    let mut evaluator = Evaluator::new(lemma, meter);
    for (number, place) in lemma.constants().enumerate() {
        let GlobalKind::Constant { least } = &lemma.globals[place].kind else { continue };
        let value = match constants {
            Constants::Least => least.as_ref().map_or(Number::ONE, Number::from),
            Constants::At(own, value) if *own == number => value.clone(),
            Constants::At(..) => Number::with_digits(VERY_LARGE, 1),
            Constants::UpTo(own, bound) if *own == number => Number::anywhere(least.as_ref(), Some(bound)),
            Constants::UpTo(..) | Constants::Anything => Number::anywhere(least.as_ref(), None),
        };
        evaluator.set(place, &[], value.into());
    }
    instance.0.iter().for_each(|((given, indices), entry)| evaluator.set(*given, indices, entry.value.clone()));
    evaluator
}

/// An equation that holds has no slack. So that it does not hide how tight an inequality is, it yields to one.
fn all_claims(mut claims: Vec<Truth>) -> Truth {
    let is_equation = |claim: &Truth| claim.comparison.as_ref().map(|found| found.relation == Relation::Equal);
    if claims.iter().any(|claim| is_equation(claim) == Some(false)) {
        let equations =
            claims.iter_mut().filter(|claim| claim.level == Level::True && is_equation(claim) == Some(true));
        equations.for_each(|claim| claim.slack = 1.0);
    }
    Truth::join_all(claims, Quantifier::Every)
}

/// The claims among these clauses, under their assumptions. With `open`, for every choice of that policy.
pub(super) fn decide(evaluator: &mut Evaluator, clauses: &[Clause], open: Option<u64>) -> Found<Decision> {
    let mut hypotheses = Vec::new();
    for (at, clause) in clauses.iter().enumerate() {
        if let Clause::Assume(hypothesis) = clause {
            match evaluator.truth(hypothesis)? {
                truth if truth.level == Level::False => {
                    return Ok(Decision { truth: truth.unmet(), unmet: Some((at, hypothesis.span)) });
                }
                truth => hypotheses.push(truth),
            }
        }
    }
    let claims = clauses.iter().filter_map(|clause| if let Clause::Claim(claim) = clause { Some(claim) } else { None });
    let conclusion = || {
        let each = claims.map(|claim| {
            if let Some(id) = open { evaluator.for_every_policy(id, claim) } else { evaluator.truth(claim) }
        });
        each.collect::<Found<Vec<_>>>().map(all_claims)
    };
    Truth::join_all(hypotheses, Quantifier::Every).implies(conclusion).map(|truth| Decision { truth, unmet: None })
}

impl Check<'_> {
    /// `why` is the reason for which a type has no value.
    fn judgement(&self, Decision { truth, unmet }: &Decision, why: Option<String>, evaluator: &Evaluator) -> Judgement {
        let (source, mut judgement) = (&self.lemma.source, Judgement::of(truth));
        judgement.clauses_left = unmet.map_or(0, |(at, _)| self.lemma.clauses.len() - at);
        if !evaluator.meter.is_approximate() {
            let rejection =
                |(_, by)| Rejection { line: source.line(by), text: source.excerpt(by), count: Count::one(why) };
            (judgement.rejected_by, judgement.unreached) = (unmet.map(rejection), self.parts.unreached(evaluator));
        }
        judgement
    }

    fn as_given(&self, instance: Instance, constants: &Constants, meter: &Meter) -> Trial {
        let mut evaluator = evaluator(self.lemma, &instance, constants, meter);
        let judgement = decide(&mut evaluator, &self.lemma.clauses, None).map_or_else(Judgement::stopped, |found| {
            let judgement = self.judgement(&found, None, &evaluator);
            let kept = found.truth.comparison.filter(|_| !self.pinned.is_empty() && !meter.is_approximate());
            Judgement { comparison: kept.map(Arc::from), ..judgement }
        });
        Trial { instance, judgement }
    }

    /// `None` unless the lemma is linear in a `given` policy, and decided for all at once.
    fn for_every_policy(&self, instance: &Instance, constants: &Constants, meter: &Meter) -> Option<Trial> {
        let is_free = |space: &Space| space.properties.iter().all(|(property, _)| *property == Property::Deterministic);
        let (place, model) = instance.0.iter().rev().find_map(|(place, entry)| match &entry.space.shape {
            Shape::Policy(model) if place.1.is_empty() && is_free(&entry.space) => Some((place, model)),
            _ => None,
        })?;
        let ((id, policy), mut evaluator) =
            (Policy::open(model.actions, model.horizon), evaluator(self.lemma, instance, constants, meter));
        evaluator.set(place.0, &[], Value::Policy(policy));
        let mut decision = decide(&mut evaluator, &self.lemma.clauses, Some(id)).ok()?;
        let judgement = Judgement { is_for_every_policy: true, ..self.judgement(&decision, None, &evaluator) };
        if !judgement.is_tested() {
            return None;
        }
        let mut worst = instance.clone();
        if let Some((_, choices)) = decision.truth.comparison.as_mut().and_then(|comparison| comparison.choices.take())
        {
            worst.0.get_mut(place)?.value =
                Value::Policy(Policy::Chosen(Arc::new(Rules::of_choices(&choices, model.actions, model.horizon))));
        }
        if meter.is_approximate() {
            return Some(Trial { instance: worst, judgement });
        }
        // A later type may depend on the policy, and then need not be met with the worst one.
        let mut copy = |own: &_, space: &Space, _: &Instance, meter: &Meter| match worst.0.get(own) {
            Some(entry) if own < place => Ok(Ok(entry.value.clone())),
            Some(entry) => space.checked(entry.value.clone(), meter),
            None => Ok(Err("it has no value".to_owned())),
        };
        match judgement.outcome {
            Outcome::Violated => {
                let again = self.as_given(self.build(&meter.renewed(), &mut copy).ok()?, constants, &meter.renewed());
                Some(again).filter(|trial| trial.judgement.is_violated())
            }
            _ if worst.0.keys().next_back() == Some(place) => Some(Trial { instance: worst, judgement }),
            _ => Some(Trial { instance: self.build(meter, &mut copy).unwrap_or_else(|_| instance.clone()), judgement }),
        }
    }

    /// The assumptions, and the hypothesis of a single claim.
    fn hypotheses(&self) -> impl Iterator<Item = &Expr> {
        let claims = self.lemma.clauses.iter().filter(|clause| matches!(clause, Clause::Claim(_))).count();
        self.lemma.clauses.iter().filter_map(move |clause| match clause {
            Clause::Assume(hypothesis) => Some(hypothesis),
            Clause::Claim(Expr { kind: Kind::Implies(both), .. }) if claims == 1 => Some(&both[0]),
            _ => None,
        })
    }
}

impl Subject for Check<'_> {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn build(&self, meter: &Meter, fill: &mut Fill) -> Built {
        let (lemma, mut instance) = (self.lemma, Instance::default());
        let mut evaluator = evaluator(lemma, &instance, &Constants::Anything, meter);
        for (at, clause) in lemma.clauses.iter().enumerate() {
            let Clause::Global(given) = *clause else { continue };
            let GlobalKind::Given { indices, domain } = &lemma.globals[given].kind else { continue };
            let mut fault = None;
            let filled = evaluator.for_each(indices, &mut |evaluator, indices| {
                let place = (given, indices.to_vec());
                let found = match Space::of(domain, evaluator)? {
                    Some(space) => {
                        let name = (!self.pinned.is_empty()).then(|| instances::name(lemma, &place));
                        let pinned = name.and_then(|name| self.pinned.get(&name, &space, meter));
                        let is_free = pinned.is_none();
                        let value = pinned.unwrap_or_else(|| fill(&place, &space, &instance, meter))?;
                        value.map(|value| Entry { value, space: Arc::new(space), is_free })
                    }
                    None => Err("there is no such value".to_owned()),
                };
                let entry = found.map_err(|why| {
                    fault = Some(format!("`{}`: {why}", instances::name(lemma, &place)));
                    Cause::Undefined.because("has no value")
                })?;
                evaluator.set(given, indices, entry.value.clone());
                instance.0.insert(place, entry);
                meter.charge(32)
            });
            let Err(gap) = filled else { continue };
            // An earlier assumption may be there to rule this out.
            let judgement = match decide(&mut evaluator, &lemma.clauses[..at], None) {
                Ok(earlier) if earlier.unmet.is_some() => self.judgement(&earlier, None, &evaluator),
                _ if fault.is_some() => {
                    let decision = Decision { truth: Truth::plain(false).unmet(), unmet: Some((at, domain.span)) };
                    self.judgement(&decision, fault, &evaluator)
                }
                _ => Judgement::stopped(gap),
            };
            return Err(Box::new(Trial { instance, judgement }));
        }
        Ok(instance)
    }

    fn judge(&self, instance: Instance, constants: &Constants, policies: Policies, meter: &Meter) -> Trial {
        let for_all = (policies == Policies::Worst).then(|| {
            let own = meter.renewed();
            let found = self.for_every_policy(&instance, constants, &own);
            meter.note(own.work());
            found
        });
        for_all.flatten().unwrap_or_else(|| self.as_given(instance, constants, meter))
    }

    fn allows(&self, sizes: &[usize], meter: &Meter) -> bool {
        let mut evaluator = evaluator(self.lemma, &Instance::default(), &Constants::Anything, meter);
        for (at, size) in self.outline.sizes.iter().enumerate().filter(|(_, size)| size.is_free) {
            match (size.axis, sizes[at..].first_chunk()) {
                (None, _) => evaluator.set(size.given, &[], sizes[at].into()),
                (Some(0), Some(own)) => evaluator.set(size.given, &[], Value::Model(Arc::new(Process::of_sizes(*own)))),
                _ => {}
            }
        }
        // What does not exist yet may exist on an instance.
        let asks_what_exists =
            |hypothesis: &&Expr| hypothesis.descendants().iter().any(|part| matches!(part.kind, Kind::Exists(_)));
        let mut hypotheses = self.hypotheses().filter(|hypothesis| !asks_what_exists(hypothesis));
        hypotheses.all(|hypothesis| !evaluator.truth(hypothesis).is_ok_and(|truth| truth.level == Level::False))
    }
}
