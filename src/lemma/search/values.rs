//! Whole instances: fresh ones, and others with some values or sizes changed.

use super::{Built, Subject};
use crate::base::{Rng, seeded};
use crate::lemma::evaluate::Value;
use crate::lemma::instances::kinds::{self, Kinds};
use crate::lemma::instances::{self, Changes, Drawing, Instance, Place, Resizing, Shape, Space, Style};
use crate::lemma::numbers::{Found, Meter};
use itertools::Itertools;
use rand::RngExt;

/// All that a fresh instance is made from. At other sizes, a structured one has the same patterns.
#[derive(Clone)]
pub struct Recipe {
    pub seed: u64,
    pub style: Style,
    pub sizes: Vec<usize>,
    /// It has nothing that plain sampling would not try.
    pub is_plain: bool,
}

fn found(value: Option<Value>) -> Result<Value, String> {
    value.ok_or_else(|| "no such value was found".to_owned())
}

impl Recipe {
    pub fn build(&self, subject: &dyn Subject, meter: &Meter) -> (Built, Kinds) {
        let (outline, mut all_kinds) = (subject.outline(), Kinds::new());
        let mut stream = seeded(self.seed);
        // The entries of a table are then all alike, as in a model that does not change with the step.
        let is_uniform = stream.random_bool(0.5);
        let built = subject.build(meter, &mut |place: &Place, space: &Space, earlier: &Instance, meter: &Meter| {
            let mut own = (self.style == Style::Structured && (is_uniform || place.1.is_empty()))
                .then(|| super::stream(self.seed, 1 + place.0 as u64));
            let rng = own.as_mut().unwrap_or(&mut stream);
            let is_own = |(size, _): &(&super::Size, _)| size.given == place.0 && size.is_free;
            let sizes =
                outline.sizes.iter().zip(self.sizes.iter().copied()).filter(is_own).map(|(_, n)| n).collect_vec();
            let style =
                if self.style == Style::Structured && rng.random_bool(0.12) { Style::Random } else { self.style };
            let literals = if self.is_plain { &[] } else { &outline.literals[..] };
            let drawing =
                &mut Drawing { style, sizes: &sizes, literals, may_plan: !self.is_plain, kinds: Kinds::new() };
            let value = instances::draw(space, earlier, drawing, rng, meter)?;
            all_kinds.append(&mut drawing.kinds);
            Ok(found(value))
        });
        if all_kinds.iter().all(|kind| kind.ends_with("policy")) {
            all_kinds.insert(if self.style == Style::Extreme { kinds::EXTREME } else { kinds::RANDOM });
        }
        (built, all_kinds)
    }
}

/// The instance in which each value is the one that is known to suit, where its type has one.
pub fn usual(subject: &dyn Subject, rng: &mut Rng, meter: &Meter) -> Built {
    subject.build(meter, &mut |_, space, earlier, meter| match &space.usual {
        Some((value, _)) => Ok(Ok(value.clone().into())),
        None => instances::draw(space, earlier, &mut Drawing::default(), rng, meter).map(found),
    })
}

/// New values for an instance.
#[derive(Default)]
pub struct Change {
    pub values: Changes,
    pub resizing: Resizing,
}

impl From<Changes> for Change {
    fn from(values: Changes) -> Self {
        Self { values, resizing: Resizing::default() }
    }
}

impl Change {
    /// What gives an instance these sizes.
    pub fn of_sizes(
        subject: &dyn Subject,
        from: &Instance,
        sizes: &[usize],
        resizing: Resizing,
        meter: &Meter,
    ) -> Found<Self> {
        let (outline, mut values) = (subject.outline(), Changes::new());
        let wanted = outline.sizes.iter().zip(sizes.iter().copied()).filter(|(size, _)| size.is_free);
        for (given, own) in &wanted.chunk_by(|(size, _)| size.given) {
            let own = own.map(|(_, size)| size).collect_vec();
            let value = match (from.value(given), <[usize; 4]>::try_from(&own[..])) {
                (Some(Value::Model(model)), Ok(sizes)) if sizes != model.sizes() && model.states.is_some() => {
                    Value::Model(model.with_tables(instances::resized(
                        model.tables(&meter.budget)?,
                        sizes,
                        resizing,
                        meter,
                    )?))
                }
                (Some(Value::Number(size)), _) if size.approximate() as usize != own[0] => own[0].into(),
                _ => continue,
            };
            values.push(((given, Vec::new()), value));
        }
        Ok(Self { values, resizing })
    }

    /// The instance with these values, and the later ones made to fit. With `is_checked`, every value is tested against
    /// its type. Otherwise those that plainly keep it are not, and the instance is fit only for an estimate.
    pub fn apply(
        &self,
        subject: &dyn Subject,
        from: &Instance,
        is_checked: bool,
        rng: &mut Rng,
        meter: &Meter,
    ) -> Built {
        subject.build(meter, &mut |place, space, earlier, meter| {
            let Some(entry) = from.0.get(place) else {
                // A table has grown. Its new entries are like the last.
                let last =
                    earlier.0.last_key_value().filter(|(own, entry)| own.0 == place.0 && entry.space.is_same(space));
                return match last.filter(|_| self.resizing.growth != instances::Growth::Zeros) {
                    Some((_, entry)) => space.checked(entry.value.clone(), meter),
                    None => instances::draw(space, earlier, &mut Drawing::default(), rng, meter).map(found),
                };
            };
            let new = self.values.binary_search_by(|(own, _)| own.cmp(place)).ok().map(|at| &self.values[at].1);
            let is_kept = entry.space.is_same(space) && !matches!(space.shape, Shape::Policy(_));
            let is_plain = space.properties.is_empty()
                && matches!(space.shape, Shape::Array { .. } | Shape::Model { like: None, .. });
            let value = new.unwrap_or(&entry.value);
            match is_kept && (new.is_none() || is_plain) {
                true if is_checked => space.checked(value.clone(), meter),
                true => Ok(Ok(value.clone())),
                false => {
                    let value = instances::conform(value, [&entry.space, space], (earlier, self.resizing), rng, meter)?;
                    let is_trusted =
                        !is_checked && space.properties.is_empty() && matches!(space.shape, Shape::Policy(_));
                    if is_trusted { Ok(Ok(value)) } else { space.checked(value, meter) }
                }
            }
        })
    }
}
