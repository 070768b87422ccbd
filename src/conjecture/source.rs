//! Where the instances of one unit of work come from, and how the search moves among them.

use super::finding::Kind;
use super::members::{Member, Members};
use super::{Conjecture, Finding, Instance, Needs, draw, moves, resize};
use crate::Rng;
use crate::budget::Budget;
use crate::exact::q;
use crate::model::Pomdp;
use rand::RngExt;
use rand::seq::IndexedRandom;
use std::time::Duration;

#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// Models in the papers' form, of these sizes at first.
    Any(&'a [[usize; 4]]),
    Family(&'a Members),
    /// Only what the instance lacks is drawn and changed.
    Given(&'a Instance),
}

#[derive(Clone)]
pub struct Candidate {
    pub instance: Instance,
    pub member: Option<Member>,
    /// The row whose change last lessened the slack.
    pub lead: Option<moves::Lead>,
}

/// A candidate, and what the conjecture says of it.
#[derive(Clone)]
pub struct Trial {
    pub candidate: Candidate,
    pub finding: Finding,
}

impl Candidate {
    /// A neighbour of the same sizes.
    pub fn near(instance: &Instance, rng: &mut Rng) -> Self {
        let (instance, lead) = instance.moved(rng);
        Self { instance, member: None, lead }
    }
}

impl From<Instance> for Candidate {
    fn from(instance: Instance) -> Self {
        Self { instance, member: None, lead: None }
    }
}

/// A conjecture, with the instances to try it on.
pub struct Ground<'a> {
    pub conjecture: &'a dyn Conjecture,
    pub needs: Needs,
    pub source: Source<'a>,
    pub budget: &'a Budget,
}

impl Ground<'_> {
    /// A model of the user's may be large, and a wide interval is often enough. So it gets a short
    /// time first, and then more.
    pub fn judge(&self, candidate: Candidate) -> Trial {
        let mut time = matches!(self.source, Source::Given(_)).then_some(Duration::from_secs(1));
        loop {
            let turn = time.map_or(*self.budget, |time| self.budget.at_most(time));
            let started = std::time::Instant::now();
            let finding = self.conjecture.judge(&candidate.instance, &turn);
            let may_help = time.is_some_and(|time| started.elapsed() > time / 50) && !self.budget.is_spent();
            if finding.kind != Kind::Undecided || !may_help {
                return Trial { candidate, finding };
            }
            let has_more = |time: &Duration| self.budget.remaining().is_some_and(|left| left > *time * 4);
            time = time.map(|time| time * 6).filter(has_more);
        }
    }

    fn with_policy(&self, mut instance: Instance, rng: &mut Rng) -> Instance {
        if instance.lacks(self.needs).policy {
            instance.policy = Some(draw::policy(&instance.model, rng));
        }
        instance
    }

    /// A model of an extreme size: the plainest in the first unit, the blindest in the second, and then any.
    pub fn extreme(&self, sizes: [usize; 4], unit: usize, rng: &mut Rng) -> Candidate {
        let model = match unit {
            0 => draw::plainest(draw::sized(sizes)),
            1 => draw::blindest(draw::sized(sizes)),
            _ => draw::patterned(draw::sized(sizes), true, rng),
        };
        let share = if unit == 0 { q(1, 200) } else { draw::share(rng) };
        let other = self.needs.other.then(|| moves::blurred(&model, &share).into());
        self.with_policy(Instance { model: model.into(), other, policy: None }, rng).spelled_out().into()
    }

    pub fn of_sizes(&self, sizes: [usize; 4], rng: &mut Rng) -> Candidate {
        let model = draw::model(draw::sized(sizes), rng);
        let mut instance = Instance::new(model.clone().into());
        match self.needs.other.then(|| rng.random_range(0..8)) {
            None => {}
            Some(0) => {
                instance.other = Some(Pomdp { reward: model.reward, ..draw::model(draw::sized(sizes), rng) }.into())
            }
            Some(1) => instance.other = Some(moves::blurred(&model, &draw::share(rng)).into()),
            Some(_) => instance.branch(rng),
        }
        self.with_policy(instance, rng).spelled_out().into()
    }

    /// The member, with this policy if it is given one.
    pub fn member(&self, members: &Members, member: Member, like: Option<&Instance>) -> Option<Candidate> {
        let mut instance = members.build(&member, self.needs, self.budget)?;
        instance.policy = like.and_then(Instance::policy).map(|policy| resize::fitted(policy, &instance.model));
        Some(Candidate { instance: instance.spelled_out(), member: Some(member), lead: None })
    }

    pub fn draw(&self, rng: &mut Rng) -> Candidate {
        match self.source {
            Source::Any(pool) => self.of_sizes(*pool.choose(rng).expect("some sizes are always there"), rng),
            Source::Family(members) => {
                // The hypotheses can leave no member that is modest and allowed. Then the least of a few will do.
                let mut best: Option<((bool, usize), Candidate)> = None;
                for candidate in (0..40).filter_map(|_| self.member(members, members.draw(rng), None)) {
                    let sizes = candidate.instance.extent();
                    let excess = if members.is_modest(&candidate.instance) {
                        0
                    } else {
                        draw::histories(sizes).saturating_mul(sizes[0])
                    };
                    let fault = (!self.conjecture.allows(sizes, self.budget), excess);
                    best = best.filter(|(least, _)| *least <= fault).or(Some((fault, candidate)));
                    if fault == (false, 0) || self.budget.is_spent() {
                        break;
                    }
                }
                let default = || {
                    self.member(members, members.default_member(), None).expect("the defaults were tried at the start")
                };
                let Candidate { instance, member, lead } = best.map_or_else(default, |(_, candidate)| candidate);
                Candidate { instance: self.with_policy(instance, rng), member, lead }
            }
            Source::Given(given) => {
                let mut instance = given.clone().cut_to(self.needs);
                if instance.lacks(self.needs).other {
                    instance.branch(rng);
                }
                self.with_policy(instance, rng).into()
            }
        }
    }

    /// Whether the search may go on from here.
    pub fn can_leave(&self, candidate: &Candidate) -> bool {
        match self.source {
            Source::Any(pool) => {
                draw::is_modest(candidate.instance.extent()) || pool.contains(&candidate.instance.extent())
            }
            Source::Family(_) | Source::Given(_) => true,
        }
    }

    /// A neighbour.
    pub fn step(&self, from: &Candidate, rng: &mut Rng) -> Candidate {
        let mut next = from.clone();
        if let Some(lead) = from.lead.filter(|_| rng.random_bool(0.35)) {
            next.lead = next.instance.follow(lead, rng);
            return next;
        }
        match self.source {
            Source::Any(_) => {
                let resized = match rng.random_range(0..16) {
                    0 => from.instance.smaller().choose(rng).cloned(),
                    1 | 2 => {
                        let mut sizes = from.instance.extent();
                        sizes[rng.random_range(0..4)] += 1;
                        draw::is_modest(sizes).then(|| from.instance.grown(draw::sized(sizes))).flatten()
                    }
                    _ => None,
                };
                next = Candidate::near(resized.as_ref().unwrap_or(&from.instance), rng);
            }
            Source::Family(_) if self.needs.policy && rng.random_bool(0.5) => next.instance.move_policy(rng),
            Source::Family(members) => {
                let is_affordable = |candidate: &Candidate| {
                    let sizes = candidate.instance.extent();
                    members.is_modest(&candidate.instance)
                        || sizes.iter().zip(from.instance.extent()).all(|(new, old)| *new <= old)
                };
                let moved = (0..20).take_while(|_| !self.budget.is_spent()).filter_map(|_| {
                    self.member(members, members.moved(from.member.as_ref()?, rng), Some(&from.instance))
                });
                next = { moved }.find(is_affordable).unwrap_or(next);
            }
            Source::Given(given) => match given.lacks(self.needs) {
                Needs { other: true, policy } if !policy || rng.random_bool(0.5) => match rng.random_bool(0.75) {
                    true => next.lead = next.instance.move_row(&[1], rng),
                    false => next.instance.move_closer(rng),
                },
                _ => next.instance.move_policy(rng),
            },
        }
        next
    }
}

impl Trial {
    /// Of two that are equally near, the smaller is the better example.
    pub fn tightness(&self) -> ((Kind, f64), usize) {
        (self.finding.remoteness(), self.candidate.instance.bulk())
    }

    /// This trial as the next stand of a walk. A change that gained nothing is no lead.
    pub fn after(mut self, before: Option<&Self>) -> Self {
        if let Some(before) = before.filter(|before| {
            before.is_no_further_than(&self) && before.candidate.instance.extent() == self.candidate.instance.extent()
        }) {
            self.candidate.lead = before.candidate.lead;
        }
        self
    }

    /// Ties count, so that a search can cross a plateau.
    pub fn is_no_further_than(&self, other: &Self) -> bool {
        self.finding.remoteness() <= other.finding.remoteness()
    }
}
