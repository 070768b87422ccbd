//! The built-ins of models, policies and histories: tables, chances, beliefs and values.

use super::value::mistyped;
use super::{Aim, Evaluator, History, MOST_REMEMBERED, Policy, Process, Tables, Value};
use crate::base::nearest_usize;
use crate::lemma::Statement;
use crate::lemma::builtins::Builtin;
use crate::lemma::numbers::{Array, Cause, Choices, Found, Meter, Number};
use std::ops::Range;
use std::sync::{Arc, LazyLock};

/// Is told of a possible history, with its chance jointly with each state for fixed actions, and with the policy's weight.
type Visit<'v, 'a> = dyn FnMut(&mut Evaluator<'a>, &[u32], &Array, &Number) -> Found<()> + 'v;

impl<'a> Evaluator<'a> {
    /// A whole number in a range. `what` names it in the reason if it is not.
    pub(super) fn within(&self, value: &Value, range: Range<usize>, what: &str) -> Found<usize> {
        let n = value.number()?.whole(self.meter)?;
        let found = usize::try_from(n).ok().filter(|n| range.contains(n));
        found.ok_or_else(|| Cause::Undefined.because(format!("does not exist: there is no {what} {n} here")))
    }

    /// A step of a model, counted from 1.
    pub(super) fn step(&self, model: &Process, value: &Value) -> Found<usize> {
        self.within(value, 1..model.horizon + 1, "step")
    }

    pub(super) fn of_model(&mut self, builtin: Builtin, model: &Process, arguments: &[Value]) -> Found<Value> {
        let meter = self.meter;
        let (tables, matrix) = (|| model.tables(&meter.budget), |array: &Arc<Array>| Ok(Value::Matrix(array.clone())));
        let rewards = || model.rewards(&meter.budget);
        match (builtin, arguments) {
            (Builtin::States, _) => {
                model.states.map(Value::from).ok_or_else(|| Cause::Undefined.because("does not exist"))
            }
            (Builtin::Actions, _) => Ok(model.actions.into()),
            (Builtin::Observations, _) => Ok(model.observations.into()),
            (Builtin::Horizon, _) => Ok(model.horizon.into()),
            (Builtin::Discount, _) => Ok(rewards()?.discount.clone().into()),
            (Builtin::Initial, _) => Ok(Value::Vector(tables()?.initial.clone())),
            (Builtin::Reward, [h]) => matrix(&rewards()?.reward[self.step(model, h)? - 1]),
            (Builtin::LatentReward, [h]) => matrix(&tables()?.latent_reward[self.step(model, h)? - 1]),
            (Builtin::Transition, [h, a]) => {
                let step = self.within(h, 1..model.horizon, "transition from step")?;
                matrix(&tables()?.transition[step - 1][self.within(a, 0..model.actions, "action")?])
            }
            (Builtin::Emission, [h, action @ ..]) => {
                let (tables, step) = (tables()?, self.step(model, h)? - 1);
                match action {
                    _ if step == 0 && tables.silent_start => {
                        Err(Cause::Undefined.because("does not exist: the first step is silent"))
                    }
                    [a] => matrix(tables.emission_after(step, self.within(a, 0..model.actions, "action")?)),
                    _ if tables.emission[step].len() == 1 => matrix(&tables.emission[step][0]),
                    _ => Err(Cause::Undefined.because("depends on the action before it")),
                }
            }
            (Builtin::Likelihood, [tau]) => self.likelihood(model, tau.history()?).map(Value::Number),
            (Builtin::Belief, [tau]) => {
                let (history, chance) = (tau.history()?, self.likelihood(model, tau.history()?)?);
                if chance.is_zero() {
                    return Err(Cause::Undefined.because("follows an impossible history"));
                }
                let scale = chance.reciprocal(meter)?;
                Ok(Value::vector(self.joint(model, tables()?, &history.0)?.map(meter, |x| x.multiply(&scale, meter))?))
            }
            (Builtin::Chance, [pi, tau]) => {
                let (policy, likelihood) = (fitted(pi, model)?, self.likelihood(model, tau.history()?)?);
                let items = &tau.history()?.0;
                Ok(likelihood.multiply(&self.weight(policy, &items[..items.len() - 1])?, meter)?.into())
            }
            (Builtin::Run, [pi, h]) => {
                let sizes = [model.observations, model.actions, self.step(model, h)?];
                let columns = History::axis(sizes);
                Array::reserve(1, columns.length, meter)?;
                let mut law = Array { columns, ..Array::vector(vec![Number::ZERO; columns.length]) };
                for (history, chance) in self.run(model, pi, h)? {
                    law.entries[history.position(sizes).ok_or_else(mistyped)?] = chance;
                }
                Ok(Value::vector(law))
            }
            (Builtin::Value, [pi]) => self.policy_value(model, fitted(pi, model)?).map(Value::Number),
            _ => Err(mistyped()),
        }
    }

    pub(super) fn of_history(&mut self, builtin: Builtin, arguments: &[Value]) -> Found<Value> {
        const ANY: Range<usize> = 0..u32::MAX as usize;
        let history = |items: &[u32]| self.meter.charge(items.len()).map(|()| Value::History(History(items.into())));
        match (builtin, arguments) {
            (Builtin::Start, [o]) => history(&[self.within(o, ANY, "observation")? as u32]),
            (Builtin::Extend, [Value::History(tau), a, o]) => history(
                &[&tau.0[..], &[self.within(a, ANY, "action")? as u32, self.within(o, ANY, "observation")? as u32]]
                    .concat(),
            ),
            (Builtin::Join, [Value::History(tau), a, Value::History(rho)]) => {
                history(&[&tau.0[..], &[self.within(a, ANY, "action")? as u32], &rho.0].concat())
            }
            (Builtin::ThenUniform, [Value::Policy(policy), h]) => {
                let own = nearest_usize(h.number()?.whole(self.meter)?.saturating_sub(1));
                policy.then_uniform(own).map(Value::Policy)
            }
            (Builtin::Steps, [Value::History(tau)]) => Ok(tau.steps().into()),
            (Builtin::Action, [Value::History(tau), k]) => {
                Ok((tau.0[2 * self.within(k, 1..tau.steps(), "action at step")? - 1] as usize).into())
            }
            (_, [Value::History(tau), k]) => {
                let at = 2 * (self.within(k, 1..tau.steps() + 1, "step")? - 1);
                match builtin {
                    Builtin::Prefix => history(&tau.0[..=at]),
                    Builtin::Suffix => history(&tau.0[at..]),
                    _ => Ok((tau.0[at] as usize).into()),
                }
            }
            (_, [Value::Policy(policy), Value::History(tau), action @ ..]) => {
                let (actions, horizon) = policy.sizes();
                if tau.steps() > horizon || !tau.fits(usize::MAX, actions) {
                    return Err(Cause::Undefined.because("has a history that the policy is not for"));
                }
                match (builtin, action) {
                    (Builtin::Act, _) => {
                        self.meter.charge(actions)?;
                        let law = (0..actions).map(|a| policy.chance(&tau.0, a)).collect::<Found<_>>()?;
                        Ok(Value::vector(Array::vector(law)))
                    }
                    (_, [a]) => self
                        .weight(policy, &[&tau.0[..], &[self.within(a, 0..actions, "action")? as u32]].concat())
                        .map(Value::Number),
                    _ => self.weight(policy, &tau.0[..tau.0.len() - 1]).map(Value::Number),
                }
            }
            _ => Err(mistyped()),
        }
    }

    /// The product of the probabilities that a policy gives the actions of o₁ a₁ … o_h a_h.
    fn weight(&self, policy: &Policy, sequence: &[u32]) -> Found<Number> {
        self.meter.charge(sequence.len())?;
        match policy {
            Policy::Open(open, _) => open.weight(sequence, self.meter),
            _ => (1..sequence.len()).step_by(2).try_fold(Number::ONE, |weight, at| {
                weight.multiply(&policy.chance(&sequence[..at], sequence[at] as usize)?, self.meter)
            }),
        }
    }

    /// The weight of a sequence, from that of the one without its last observation and action.
    fn next_weight(&self, policy: &Policy, before: &Number, history: &[u32], action: usize) -> Found<Number> {
        match policy {
            Policy::Open(..) => self.weight(policy, &[history, &[action as u32]].concat()),
            _ => before.multiply(&policy.chance(history, action)?, self.meter),
        }
    }

    /// The chance of the observations of a sequence jointly with each state, if its actions are taken.
    /// A PSR counts as having one state.
    fn joint(&mut self, model: &Process, tables: &Tables, sequence: &[u32]) -> Found<Arc<Array>> {
        let Some((last, before)) = sequence.split_last() else { return Ok(tables.initial.clone()) };
        self.meter.charge(1 + sequence.len() / 4)?;
        if let Some(known) = self.joints.get(&model.id).and_then(|known| known.get(sequence)) {
            return Ok(known.clone());
        }
        if model.states.is_none() {
            return Ok(Arc::new(Array::vector(vec![model.likelihood(sequence, self.meter)?])));
        }
        let (earlier, step, last) = (self.joint(model, tables, before)?, before.len() / 2, *last as usize);
        let joint = Arc::new(if sequence.len().is_multiple_of(2) {
            earlier.product(&tables.transition[step][last], self.meter)?
        } else {
            let emission = tables.emission_after(step, before.last().map_or(0, |action| *action as usize));
            self.meter.charge(earlier.width())?;
            let seen = earlier.entries.iter().enumerate().map(|(s, x)| x.multiply(emission.at(s, last), self.meter));
            Array::vector(seen.collect::<Found<_>>()?)
        });
        let known = self.joints.entry(model.id).or_default();
        known.extend((known.len() < MOST_REMEMBERED).then(|| (sequence.to_vec(), joint.clone())));
        Ok(joint)
    }

    fn likelihood(&mut self, model: &Process, history: &History) -> Found<Number> {
        if history.steps() > model.horizon || !history.fits(model.observations, model.actions) {
            return Err(Cause::Undefined.because("has a history that is not one of the model"));
        }
        Number::total(&self.joint(model, model.rewards(&self.meter.budget)?, &history.0)?.entries, self.meter)
    }

    /// Visits each possible history that goes on from a sequence of this weight, up to a last step.
    fn walk(
        &mut self,
        on: (&Process, &Policy, usize),
        sequence: &mut Vec<u32>,
        weight: &Number,
        visit: &mut Visit<'_, 'a>,
    ) -> Found<()> {
        let (model, policy, last) = on;
        model.require_valid()?;
        let (tables, step) = (model.rewards(&self.meter.budget)?, sequence.len() / 2 + 1);
        for observation in 0..model.observations {
            sequence.push(observation as u32);
            let joint = self.joint(model, tables, sequence)?;
            if !joint.entries.iter().all(Number::is_zero) {
                visit(self, sequence, &joint, weight)?;
                for action in (0..model.actions).filter(|_| step < last) {
                    let weight = self.next_weight(policy, weight, sequence, action)?;
                    sequence.push(action as u32);
                    if !weight.is_zero() {
                        self.deeper(|evaluator| evaluator.walk(on, sequence, &weight, visit))?;
                    }
                    sequence.pop();
                }
            }
            sequence.pop();
        }
        Ok(())
    }

    /// The possible histories up to a step, with their chances.
    pub(super) fn run(&mut self, model: &Process, policy: &Value, step: &Value) -> Found<Vec<(History, Number)>> {
        let (last, mut law) = (self.step(model, step)?, Vec::new());
        self.walk(
            (model, fitted(policy, model)?, last),
            &mut Vec::new(),
            &Number::ONE,
            &mut |evaluator, history, joint, weight| {
                if history.len() == 2 * last - 1 {
                    evaluator.meter.charge(history.len())?;
                    law.push((
                        History(history.into()),
                        Number::total(&joint.entries, evaluator.meter)?.multiply(weight, evaluator.meter)?,
                    ));
                }
                Ok(())
            },
        )?;
        Ok(law)
    }

    /// The possible histories up to a step, each with the chance that it happens and is followed by each action.
    pub(super) fn run_and_act(
        &mut self,
        model: &Process,
        policy: &Value,
        step: &Value,
    ) -> Found<Vec<(History, Vec<Number>)>> {
        let (policy, last, mut law) = (fitted(policy, model)?, self.step(model, step)?, Vec::new());
        self.walk((model, policy, last), &mut Vec::new(), &Number::ONE, &mut |evaluator, history, joint, weight| {
            if history.len() == 2 * last - 1 {
                let meter = evaluator.meter;
                meter.charge(history.len() + model.actions)?;
                let mass = Number::total(&joint.entries, meter)?;
                let chance = |action| mass.multiply(&evaluator.next_weight(policy, weight, history, action)?, meter);
                law.push((History(history.into()), (0..model.actions).map(chance).collect::<Found<_>>()?));
            }
            Ok(())
        })?;
        Ok(law)
    }

    fn policy_value(&mut self, model: &Process, policy: &Policy) -> Found<Number> {
        let (meter, mut value) = (self.meter, Number::ZERO);
        let tables = model.rewards(&meter.budget)?;
        self.walk(
            (model, policy, model.horizon),
            &mut Vec::new(),
            &Number::ONE,
            &mut |evaluator, history, joint, weight| {
                let (step, mass) = (history.len() / 2, Number::total(&joint.entries, meter)?);
                let (observed, latent) = (
                    tables.reward[step].row(history[2 * step] as usize),
                    joint.product(&tables.latent_reward[step], meter)?,
                );
                let discount = tables.discount.power(&step.into(), meter)?;
                for (action, (observed, latent)) in observed.iter().zip(latent.entries).enumerate() {
                    let paid = latent.add(&mass.multiply(observed, meter)?, meter)?.multiply(&discount, meter)?;
                    let term = paid.multiply(&evaluator.next_weight(policy, weight, history, action)?, meter)?;
                    value = std::mem::replace(&mut value, Number::ZERO).add(&term, meter)?;
                }
                Ok(())
            },
        )?;
        Ok(value)
    }
}

/// The best or the worst policy of a model, by backward recursion over all its histories.
pub fn extreme_choices(model: &Process, aim: Aim, meter: &Meter) -> Found<Choices> {
    static ANY: LazyLock<Statement> = LazyLock::new(|| Statement::parse("0 < 1", "").expect("it is a statement"));
    let (id, policy) = Policy::open(model.actions, model.horizon);
    let value = Evaluator::new(&ANY.item, meter).policy_value(model, &policy)?;
    let is_largest = (aim == Aim::Best) != model.rewards(&meter.budget)?.minimise;
    Ok(if is_largest { value } else { value.negate(meter)? }.maximise(id, meter)?.1)
}

fn fitted<'v>(policy: &'v Value, model: &Process) -> Found<&'v Policy> {
    let policy = policy.policy()?;
    match policy.sizes() == (model.actions, model.horizon) {
        true => Ok(policy),
        false => Err(Cause::Undefined.because("has a policy for other actions or another horizon")),
    }
}
