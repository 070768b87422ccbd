//! The members of a family. A search among them changes only keys and seeds, so that it never leaves
//! the family.

use super::parameters::Parameters;
use super::{Instance, Needs, draw};
use crate::Rng;
use crate::budget::Budget;
use crate::error::Result;
use crate::exact::{Q, count, q};
use crate::model::Model;
use crate::model::families::Family;
use itertools::Itertools;
use rand::RngExt;

/// The keys that are probabilities. The others that have a default are sizes.
const SHARES: [&str; 4] = ["p", "accuracy", "gamma", "discount"];

/// A family, with some of its keys fixed.
#[derive(Clone)]
pub enum Members {
    BuiltIn(BuiltIn),
    User(Box<Parameters>),
}

#[derive(Clone)]
pub struct BuiltIn {
    family: &'static Family,
    fixed: Vec<String>,
    has_fixed_seed: bool,
}

/// The values of the free keys and the seed, for the model and for the second model.
#[derive(Clone, Default)]
pub struct Member {
    pub values: Vec<(&'static str, [Q; 2])>,
    pub seeds: [u64; 2],
}

pub fn any_share(rng: &mut Rng) -> Q {
    if rng.random_bool(0.15) { count(rng.random_range(0..=1)) } else { draw::share(rng) }
}

fn seed(rng: &mut Rng) -> u64 {
    rng.random_range(0..1_000_000)
}

impl Members {
    /// Whether the sizes that the search chose are modest. Those that are fixed are the user's choice.
    pub fn is_modest(&self, instance: &Instance) -> bool {
        match self {
            Self::BuiltIn(family) => family.is_modest(instance),
            Self::User(family) => family.is_modest(instance),
        }
    }

    pub fn draw(&self, rng: &mut Rng) -> Member {
        match self {
            Self::BuiltIn(family) => family.draw(rng),
            Self::User(family) => family.draw(rng),
        }
    }

    /// One that is known to exist.
    pub fn default_member(&self) -> Member {
        match self {
            Self::BuiltIn(_) => Member::default(),
            Self::User(family) => family.defaults.clone(),
        }
    }

    /// The arguments of `pomcheck model` that make each model.
    pub fn describe(&self, member: &Member, needs: Needs) -> String {
        let arguments = |place| {
            let (name, settings) = match self {
                Self::BuiltIn(own) => (own.family.name, own.settings(member, place)),
                Self::User(own) => (&*own.family.name, own.settings(member, place)),
            };
            format!("`{}`", [name.to_owned()].into_iter().chain(settings).join(" "))
        };
        (0..=usize::from(needs.other)).map(arguments).join(" and ")
    }

    /// `None` if the family has no such member.
    pub fn build(&self, member: &Member, needs: Needs, budget: &Budget) -> Option<Instance> {
        match self {
            Self::BuiltIn(family) => family.build(member, needs),
            Self::User(family) => family.build(member, needs, budget),
        }
    }

    pub fn moved(&self, member: &Member, rng: &mut Rng) -> Member {
        match self {
            Self::BuiltIn(_) => member.moved(rng),
            Self::User(family) => family.moved(member, rng),
        }
    }

    pub fn simpler(&self, member: &Member) -> Vec<Member> {
        match self {
            Self::BuiltIn(_) => member.simpler(),
            Self::User(family) => family.simpler(member),
        }
    }
}

impl BuiltIn {
    /// Reads `NAME [key=value ...]`.
    pub fn parse(text: &str) -> Result<Self> {
        let mut words = text.split_whitespace();
        let (name, fixed) = (words.next().unwrap_or_default(), words.collect_vec());
        Model::family(name, &fixed, 0)?;
        let mut members = Self {
            family: Family::named(name).expect("a member was just made"),
            fixed: fixed.into_iter().map(str::to_owned).collect(),
            has_fixed_seed: false,
        };
        members.has_fixed_seed = members.fixes("seed");
        Ok(members)
    }

    fn fixes(&self, key: &str) -> bool {
        self.fixed.iter().any(|pair| pair.split_once('=').is_some_and(|(given, _)| given.eq_ignore_ascii_case(key)))
    }

    fn is_modest(&self, instance: &Instance) -> bool {
        let mut sizes = instance.extent();
        for (size, (key, usual)) in
            sizes.iter_mut().zip([("states", 3), ("actions", 2), ("observations", 3), ("horizon", 3)])
        {
            if self.fixes(key) || self.fixes("n") {
                *size = usual.min(*size);
            }
        }
        draw::is_modest(sizes)
    }

    fn draw(&self, rng: &mut Rng) -> Member {
        let free = self.family.keys.iter().filter(|(key, default)| !default.is_empty() && !self.fixes(key));
        let value = |(key, _): &(&'static str, &str)| {
            let size = |rng: &mut Rng, most| count(rng.random_range(1..=most).max(rng.random_range(1..=most)));
            let first = match *key {
                _ if SHARES.contains(key) => any_share(rng),
                "n" => count(2 * rng.random_range(2..=3)),
                "horizon" => size(rng, 5),
                "states" | "observations" => size(rng, 4),
                _ => size(rng, 3),
            };
            let differs = SHARES.contains(key) && *key != "discount" && rng.random_bool(0.5);
            (*key, [first.clone(), if differs { any_share(rng) } else { first }])
        };
        Member { values: free.map(value).collect(), seeds: [seed(rng), seed(rng)] }
    }

    fn settings(&self, member: &Member, place: usize) -> Vec<String> {
        let free = member.values.iter().map(|(key, values)| format!("{key}={}", values[place]));
        free.chain(self.fixed.iter().cloned())
            .chain((!self.has_fixed_seed).then(|| format!("seed={}", member.seeds[place])))
            .collect()
    }

    /// Where rewards are known to a learner, both models have the first's.
    fn build(&self, member: &Member, needs: Needs) -> Option<Instance> {
        let model = |place| {
            Model::family(self.family.name, &self.settings(member, place).iter().map(String::as_str).collect_vec(), 0)
                .ok()
        };
        let mut instance = Instance::new(model(0)?);
        if needs.other {
            instance.other = Some(model(1)?);
            let known = instance.tables(0).and_then(|model| model.reward.observed.clone());
            instance.tables_mut(1).into_iter().for_each(|other| other.reward.observed.clone_from(&known));
        }
        Some(instance)
    }
}

impl Member {
    pub fn with(&self, key: usize, values: [Q; 2]) -> Self {
        let mut changed = self.clone();
        changed.values[key].1 = values;
        changed
    }

    /// With one key or one seed changed.
    fn moved(&self, rng: &mut Rng) -> Self {
        let (key, place) = (rng.random_range(0..=self.values.len()), rng.random_range(0..2));
        let Some((name, values)) = self.values.get(key) else {
            let mut seeds = self.seeds;
            seeds[place] = seed(rng);
            return Self { seeds, ..self.clone() };
        };
        if !SHARES.contains(name) {
            let size = &values[0] + q([-1, 1][place], 1);
            return self.with(key, [size.clone(), size]);
        }
        let (target, step) = (any_share(rng), draw::share(rng));
        let near = ((&values[place] + (target - &values[place]) * step) * count(1000)).round() / count(1000);
        let mut values = values.clone();
        values[place] = near.clone();
        self.with(key, if *name == "discount" || rng.random_bool(0.5) { [near.clone(), near] } else { values })
    }

    /// With one size smaller, under several seeds, or with one probability shorter.
    fn simpler(&self) -> Vec<Self> {
        let mut found = Vec::new();
        for (key, (name, values)) in self.values.iter().enumerate() {
            if !SHARES.contains(name) {
                let smaller = (1..)
                    .map(count)
                    .take_while(|size| *size < values[0])
                    .map(|size| self.with(key, [size.clone(), size]));
                for member in smaller {
                    found.push(member.clone());
                    found.extend((0..12).map(|seed| Self { seeds: [seed, seed + 12], ..member.clone() }));
                }
                continue;
            }
            found.extend(self.rounded(key));
        }
        found
    }

    /// With shorter fractions for one key.
    pub fn rounded(&self, key: usize) -> impl Iterator<Item = Self> {
        let values = &self.values[key].1;
        [1, 2, 3, 4, 5, 10, 20, 100].map(count).into_iter().filter_map(move |parts| {
            let near =
                values.clone().map(|x| if x.denom() > parts.numer() { (x * &parts).round() / &parts } else { x });
            (near != *values).then(|| self.with(key, near))
        })
    }
}
