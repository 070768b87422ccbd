//! Theorem 3 of "PAC Reinforcement Learning for Predictive State Representations", for the lock.

use super::row::{Bound, Formula, Guarantee, Kind};
use super::sheet::{Filled, Gap, Sheet, steps};
use crate::exact::{Interval, Q, q};
use crate::model::{Model, families};
use num_traits::Signed;

pub const BOUNDS: &[Bound] = &[
    Bound { id: "crane.theorem-3", kind: Kind::Lower, guarantee: Guarantee::RateOnly, fill: printed },
    Bound { id: "crane.theorem-3.corrected", kind: Kind::Lower, guarantee: Guarantee::Explicit, fill: corrected },
];

/// The chance of showing the state, if the model is a lock.
fn lock_parameter(model: &Model) -> Option<Q> {
    let pomdp =
        model.pomdp().filter(|pomdp| pomdp.horizon() > 1 && (model.states(), model.observations()) == (Some(2), 3))?;
    let key = |t| pomdp.transitions(t).iter().position(|table| table.get(0, 0).is_positive());
    let (p, secret) =
        (pomdp.emission_after(0, 0)?.get(0, 0), (0..pomdp.horizon() - 1).map(key).collect::<Option<Vec<_>>>()?);
    let lock = families::lock(&p, model.actions(), &secret);
    let same_step = |t| {
        let same_move = t + 1 == lock.horizon() || pomdp.transitions(t) == lock.transitions(t);
        same_move
            && pomdp.emissions(t) == lock.emissions(t)
            && pomdp.reward.by_observation(t) == lock.reward.by_observation(t)
    };
    let is_plain = !pomdp.reward.is_latent()
        && (&pomdp.initial, &pomdp.discount, pomdp.minimise) == (&lock.initial, &lock.discount, false);
    (is_plain && p.is_positive() && (0..lock.horizon()).all(same_step)).then_some(p)
}

/// `p`, `p H`, and the number of secrets.
fn inputs(sheet: &mut Sheet) -> Filled<[Interval; 3]> {
    let own = sheet
        .facts
        .analysis
        .map(|analysis| {
            lock_parameter(analysis.model()).ok_or_else(|| Gap::NotMet("it is about the lock alone".to_owned()))
        })
        .transpose()?;
    if own.as_ref().zip(sheet.facts.query.get("p")).is_some_and(|(own, given)| own != given) {
        sheet.doubts.push("the model's p is not the given one".to_owned());
    }
    let p = sheet
        .given("p")
        .or_else(|| Some(sheet.record("p", own?, "from the model")))
        .ok_or_else(|| Sheet::missing("the lock's p"))?;
    let (h, a) = (sheet.size("H")?, sheet.size("A")?);
    sheet.note("it is about a lock with a uniformly random secret, a 1/2-optimal policy and a success probability of 1/6, whatever ε and δ are");
    let (secrets, files) = (a.pow(steps(&h) - 1), sheet.facts.class().map(|(files, _)| crate::exact::count(files)));
    if sheet.facts.query.get("F").or(files.as_ref()).is_some_and(|size| size < secrets.lower()) {
        sheet.doubts.push("the class is too small to hold a lock for every secret".to_owned());
    }
    Ok([p.clone(), p * &h, secrets])
}

/// `min(1/(αH), A^(H-1))`, where the paper's α is `p/√2`.
fn printed(sheet: &mut Sheet) -> Filled<Formula> {
    let [p, leaks, secrets] = inputs(sheet)?;
    if *p.lower() >= q(1, 2) {
        sheet.doubts.push("it is stated for p < 1/2".to_owned());
    }
    Ok(Formula::Count((Interval::from(2).sqrt() / leaks).least(secrets)))
}

/// With fewer than `min(1/(12pH), n/12 - 2)` episodes, success has probability below 1/6.
fn corrected(sheet: &mut Sheet) -> Filled<Formula> {
    let [_, leaks, secrets] = inputs(sheet)?;
    sheet.note("`pomcheck lower-bound` gives the exact chance of the best learner");
    Ok(Formula::Count((Interval::from(1) / (leaks * 12)).least(secrets / 12 - 2).greatest(0.into()).ceil()))
}
