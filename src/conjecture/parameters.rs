//! How a search draws, moves and shrinks the parameters of a user's family. Nothing states their
//! ranges, so it works from the defaults, and passes over the values that make no model.

use super::members::{Member, any_share};
use super::{Instance, Needs, draw};
use crate::Rng;
use crate::budget::Budget;
use crate::error::Result;
use crate::exact::{Q, count, q};
use crate::family::UserFamily;
use crate::model::Model;
use crate::params::{interned, key_of};
use itertools::Itertools;
use num_traits::{Signed, Zero};
use rand::RngExt;

/// S, A, O and H of a model that is small enough for any search.
const USUAL_SIZES: [usize; 4] = [3, 2, 3, 3];

#[derive(Clone)]
pub struct Parameters {
    pub family: UserFamily,
    fixed: Vec<String>,
    /// The free parameters, each at its default.
    pub defaults: Member,
    is_whole: Vec<bool>,
    /// The member for the defaults.
    usual: Instance,
}

impl Parameters {
    pub fn new(family: UserFamily, fixed: Vec<String>, budget: Budget) -> Result<Self> {
        let usual = Instance::new(family.member(&fixed, budget)?);
        let is_free = |place: &usize| fixed.iter().all(|pair| family.place(key_of(pair)) != Some(*place));
        let free = (0..family.parameters.len()).filter(is_free).map(|place| &family.parameters[place]);
        let (values, is_whole) = free
            .filter_map(|own| Some(((interned(&own.name), [own.default.clone()?, own.default.clone()?]), own.is_whole)))
            .unzip();
        Ok(Self { family, fixed, defaults: Member { values, seeds: [0; 2] }, is_whole, usual })
    }

    /// Sizes up to those of the defaults are the user's choice.
    pub fn is_modest(&self, instance: &Instance) -> bool {
        let (sizes, own) = (instance.extent(), self.usual.extent());
        let counted = |i: usize| if sizes[i] <= own[i] { sizes[i].min(USUAL_SIZES[i]) } else { sizes[i] };
        (0..4).all(|i| sizes[i] <= own[i].max(USUAL_SIZES[i])) || draw::is_modest(std::array::from_fn(counted))
    }

    /// A value with the sign of the default, or 0.
    fn any_value(&self, key: usize, rng: &mut Rng) -> Q {
        let default = &self.defaults.values[key].1[0];
        let size = match (self.is_whole[key], rng.random_range(0..10)) {
            (_, 0) => default.abs(),
            (true, 1) => Q::zero(),
            (true, 2 | 3) => (default.abs() + q(rng.random_range(-2..=2), 1)).abs(),
            (true, 4) => (default.abs() * draw::share(rng)).ceil(),
            (true, _) => count(rng.random_range(1..=5)),
            (false, 1..=3) if !default.is_zero() => default.abs() * q(rng.random_range(0..=20), 10),
            (false, 4 | 5) => q(rng.random_range(0..=20), 20),
            (false, _) => any_share(rng),
        };
        if default.is_negative() { -size } else { size }
    }

    /// The second model seldom differs in a whole number, since that is mostly a size.
    fn differs(&self, key: usize, rng: &mut Rng) -> bool {
        rng.random_bool(if self.is_whole[key] { 0.15 } else { 0.5 })
    }

    pub fn draw(&self, rng: &mut Rng) -> Member {
        let mut member = self.defaults.clone();
        for (key, (_, values)) in member.values.iter_mut().enumerate() {
            // Among many parameters, a draw of all would seldom be valid.
            if rng.random_range(0..self.is_whole.len()) < 4 {
                let first = self.any_value(key, rng);
                *values = [first.clone(), if self.differs(key, rng) { self.any_value(key, rng) } else { first }];
            }
        }
        member
    }

    pub fn settings(&self, member: &Member, place: usize) -> Vec<String> {
        let free = member.values.iter().map(|(key, values)| format!("{key}={}", values[place]));
        free.chain(self.fixed.iter().cloned()).collect()
    }

    pub fn build(&self, member: &Member, needs: Needs, budget: &Budget) -> Option<Instance> {
        let model = |place| -> Option<Model> {
            let settings = self.settings(member, place);
            let is_usual = settings == self.settings(&self.defaults, 0);
            if is_usual { Some(self.usual.model().clone()) } else { self.family.member(&settings, *budget).ok() }
        };
        let instance = Instance::new(model(0)?);
        if needs.other { instance.with_other(model(1)?).ok() } else { Some(instance) }
    }

    /// With one parameter changed.
    pub fn moved(&self, member: &Member, rng: &mut Rng) -> Member {
        if member.values.is_empty() {
            return member.clone();
        }
        let (key, place) = (rng.random_range(0..member.values.len()), rng.random_range(0..2));
        let (default, mut values) = (&self.defaults.values[key].1[0], member.values[key].1.clone());
        let from = &values[place];
        let near = if self.is_whole[key] {
            from + q(if rng.random_bool(0.5) { 1 } else { -1 }, 1)
        } else {
            // Steps are in thousandths, or finer where the default is small.
            let parts = count(1000) * if default.is_zero() { count(1) } else { default.recip().abs().ceil() };
            let target = if rng.random_bool(0.25) { from * q(3, 2) } else { self.any_value(key, rng) };
            ((from + (target - from) * draw::share(rng)) * &parts).round() / parts
        };
        if !near.is_zero() && near.is_negative() != default.is_negative() {
            return member.clone();
        }
        values[place] = near.clone();
        member.with(key, if self.differs(key, rng) { values } else { [near.clone(), near] })
    }

    /// With one whole number nearer to 0, or one fraction shorter.
    pub fn simpler(&self, member: &Member) -> Vec<Member> {
        let of_key = |key: usize| {
            if !self.is_whole[key] {
                return member.rounded(key).collect_vec();
            }
            let values = &member.values[key].1;
            let largest = values[0].abs().max(values[1].abs());
            let limits = (0..8).map(count).chain([(&largest / count(2)).floor(), &largest - count(1)]);
            let limits = limits.filter(|limit| *limit < largest && !limit.is_negative()).unique();
            limits.map(|limit| member.with(key, values.clone().map(|x| x.clamp(-&limit, limit.clone())))).collect()
        };
        (0..member.values.len()).sorted_by_key(|key| !self.is_whole[*key]).flat_map(of_key).collect()
    }
}
