//! Fresh values of each type.

use super::rows::{self, Row, index, one_of};
use super::{Shape, Space};
use crate::Rng;
use crate::conjecture::draw as models;
use crate::lemma::evaluate::{History, Policy, Process, Rules, Tables, Value};
use crate::lemma::numbers::{Array, Cause, Found, Meter, Number};
use crate::lemma::tree::Property;
use crate::model::families::random;
use itertools::Itertools;
use rand::RngExt;
use std::sync::{Arc, LazyLock};

/// Draws of one value before its type is taken to have none.
const TRIES: usize = 8;
/// A policy reads a shorter window where one step would have more rules.
const MOST_RULES: usize = 1_500;
/// A model that is `like` a larger one is always a changed copy of it.
const MOST_FRESH_ENTRIES: usize = 5_000;
/// S, A, O and H, each with one pushed far.
const FAR_SIZES: [[usize; 4]; 5] = [[2, 1, 2, 7], [6, 2, 6, 2], [1, 1, 1, 12], [2, 6, 2, 2], [2, 2, 8, 1]];

static USUAL_SIZES: LazyLock<Vec<[usize; 4]>> = LazyLock::new(|| models::size_pool(|_| true));

/// How large the sizes that a lemma leaves free may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// Modest sizes, with numbers that are very large or very near an end of their range.
    Far,
    Usual,
    Modest,
    Small,
}

impl Scale {
    fn cut(self, size: usize, rng: &mut Rng) -> usize {
        match self {
            Self::Usual => size,
            Self::Far | Self::Modest => size.min(3),
            Self::Small => size.min(one_of(&[1, 2, 2, 2], rng)),
        }
    }
}

/// A value of the space, if one is found. It is often equal or close to one of the `earlier` values.
pub fn draw(space: &Space, earlier: &[&Value], scale: Scale, rng: &mut Rng, meter: &Meter) -> Found<Option<Value>> {
    for _ in 0..TRIES {
        let value = match &space.shape {
            Shape::Size => scale.cut(size(rng), rng).into(),
            Shape::Integer(None) if scale == Scale::Far && rng.random_bool(0.5) => {
                Number::ratio(one_of(&[-1, 1], rng) * far(rng), 1).into()
            }
            Shape::Integer(ends) => Number::ratio(integer(*ends, rng), 1).into(),
            Shape::Real(ends) => match earlier.iter().rev().find(|value| matches!(value, Value::Number(_))) {
                Some(&value) if rng.random_bool(0.08) => value.clone(),
                _ => real(ends, scale == Scale::Far && rng.random_bool(0.6), rng, meter)?.into(),
            },
            Shape::Array { rows, columns, is_law } => {
                let array = array(rows.unwrap_or(1), *columns, *is_law, earlier, rng, meter)?;
                if rows.is_some() { Value::matrix(array) } else { Value::vector(array) }
            }
            Shape::Model { sizes, like } => {
                Value::Model(Process::of_tables(model(space, *sizes, like.as_deref(), scale, rng, meter)?))
            }
            Shape::Policy(model) => Value::Policy(Policy::Chosen(Arc::new(policy(space, model, rng, meter)?))),
            Shape::History([observations, actions, steps]) => {
                let radices = [*observations, *actions].into_iter().cycle().take(2 * steps - 1);
                Value::History(History(radices.map(|radix| index(radix, rng) as u32).collect()))
            }
        };
        let value = space.impose(value, rng, meter)?;
        if space.fault(&value, meter)?.is_none() {
            return Ok(Some(value));
        }
    }
    Ok(None)
}

fn size(rng: &mut Rng) -> usize {
    if rng.random_bool(0.02) {
        rng.random_range(6..=10)
    } else {
        one_of(&[1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 3, 3, 4, 4, 4, 5], rng)
    }
}

fn integer(ends: Option<[i64; 2]>, rng: &mut Rng) -> i64 {
    let [first, last] = ends.unwrap_or_else(|| one_of(&[[-3, 3], [-3, 3], [0, 12], [-100, 100]], rng));
    match rng.random_range(0..8) {
        0 => first,
        1 => last,
        2 => rng.random_range(first..=last.min(first + 8)),
        _ => rng.random_range(first..=last),
    }
}

/// From a thousand to 10^18.
fn far(rng: &mut Rng) -> i64 {
    10i64.pow(one_of(&[3, 4, 5, 6, 9, 12, 18], rng))
}

fn real(ends: &[Option<(Number, bool)>; 2], is_far: bool, rng: &mut Rng, meter: &Meter) -> Found<Number> {
    let is_bounded = ends.iter().all(Option::is_some);
    let mut step = |inside: fn(&mut Rng) -> Number| match is_far {
        true if is_bounded || rng.random_bool(0.5) => Number::ratio(1, far(rng)),
        true => Number::ratio(far(rng), 1),
        false if rng.random_bool(0.1) => Number::ZERO,
        false => inside(rng),
    };
    let found = match ends {
        [None, None] if is_far => step(rows::magnitude).multiply(&Number::ratio(one_of(&[-1, 1], rng), 1), meter)?,
        [None, None] => return rows::real(rng, meter),
        [Some((lower, _)), None] => step(rows::magnitude).add(lower, meter)?,
        [None, Some((upper, _))] => upper.clone().subtract(&step(rows::magnitude), meter)?,
        [Some((lower, _)), Some((upper, _))] => {
            let (share, ends) = (step(rows::share), [lower, upper].map(std::slice::from_ref));
            let from = index(2, rng);
            rows::towards(ends[from], ends[1 - from], &share, meter)?.remove(0)
        }
    };
    // An end may be irrational, and a `given` never is.
    Ok(found.rational(meter).map_or_else(|| rows::short(vec![found], false).remove(0), |x| Number::from(&x)))
}

pub fn array(
    height: usize,
    width: usize,
    is_law: bool,
    earlier: &[&Value],
    rng: &mut Rng,
    meter: &Meter,
) -> Found<Array> {
    let fresh = |rng: &mut Rng| rows::any(width, is_law, rng, meter);
    let is_alike = |array: &&Arc<Array>| {
        (array.height(), array.width()) == (height, width) && array.is_kernel(meter).is_ok_and(|own| own || !is_law)
    };
    let peer = rng
        .random_bool(0.25)
        .then(|| earlier.iter().rev().filter_map(|value| value.array().ok()).find(is_alike))
        .flatten();
    let (pattern, share, shift) = (rng.random_range(0..12), rows::share(rng), index(width.max(1), rng));
    let mut all: Vec<Row> = Vec::new();
    for i in 0..height {
        let own = || rows::point(width, (i + shift) % width.max(1));
        all.push(match (peer, pattern) {
            (Some(peer), 0..=2) => peer.row(i).to_vec(),
            (Some(peer), _) => rows::short(rows::towards(peer.row(i), &fresh(rng)?, &share, meter)?, is_law),
            (None, 0) if height > 1 => own(),
            (None, 1) if height > 1 => rows::towards(&own(), &rows::uniform(width), &share, meter)?,
            (None, 2) if height > 1 => rows::towards(&own(), &fresh(rng)?, &share, meter)?,
            // The rank is deficient, or nearly so.
            (None, 3) if i > 0 => all[0].clone(),
            (None, 4) if i > 1 => rows::towards(&all[0], &all[1], &rows::share(rng), meter)?,
            (None, 5) if i > 0 => rows::towards(&all[0], &fresh(rng)?, &share, meter)?,
            (None, 6) if is_law => rows::point(width, index(width, rng)),
            _ => fresh(rng)?,
        });
    }
    Ok(Array::from_rows(all, width))
}

fn model(
    space: &Space,
    fixed: Option<[usize; 4]>,
    like: Option<&Process>,
    scale: Scale,
    rng: &mut Rng,
    meter: &Meter,
) -> Found<Tables> {
    let sizes = fixed.unwrap_or_else(|| {
        let usual = if rng.random_bool(0.02) { one_of(&FAR_SIZES, rng) } else { one_of(&USUAL_SIZES, rng) };
        let mut sizes = usual.map(|size| scale.cut(size, rng));
        if (space.has(Property::Block) || space.has(Property::Observable)) && sizes[2] < sizes[0] {
            sizes.swap(0, 2);
        }
        sizes
    });
    let [states, actions, observations, horizon] = sizes;
    let entries = [states.saturating_mul(actions).saturating_add(observations), states, horizon]
        .into_iter()
        .fold(1, usize::saturating_mul);
    if let Some(like) = like {
        let mut tables = like.tables(&meter.budget)?.clone();
        if tables.silent_start || entries > MOST_FRESH_ENTRIES || rng.random_bool(0.75) {
            (0..rng.random_range(0..=4))
                .try_for_each(|_| super::moves::change_model(&mut tables, space, rng, meter))?;
            return Ok(tables);
        }
    }
    meter.charge(entries.saturating_mul(16))?;
    if like.is_none() && scale != Scale::Small && !models::is_modest(sizes) && !FAR_SIZES.contains(&sizes) {
        return Err(Cause::Limit.sentence("a model is too large".to_owned()));
    }
    crate::model::check_horizon(horizon).map_err(|cause| Cause::Limit.sentence(cause.to_string()))?;

    let drawn = match space.has(Property::Decodable) {
        true => random::decodable(
            models::sized(sizes),
            space.count(Property::Decodable, meter)?.unwrap_or_else(|| rng.random_range(1..=3)).max(1),
            rng,
        ),
        false => models::model(models::sized(sizes), rng),
    };
    let mut tables = Tables::of(&drawn, &meter.budget)?;
    if like.is_some() {
        return Ok(tables);
    }
    if space.has(Property::Latent) || space.has(Property::General) && rng.random_bool(0.5) {
        let least = if space.has(Property::General) { -4 } else { 0 };
        let paid = |_| Arc::new(Array::from_fn(states, actions, |_, _| Number::ratio(rng.random_range(least..=4), 4)));
        tables.latent_reward = (0..horizon).map(paid).collect();
    }
    if space.has(Property::General) {
        leave_the_papers_form(&mut tables, rng, meter)?;
    }
    Ok(tables)
}

/// Emissions that depend on the action, a silent first step and a discount, each now and then.
fn leave_the_papers_form(tables: &mut Tables, rng: &mut Rng, meter: &Meter) -> Found<()> {
    let sizes = tables.sizes();
    if rng.random_bool(0.5) {
        for step in &mut tables.emission[1..] {
            let table = |_| array(sizes.states, sizes.observations, true, &[], rng, meter).map(Arc::new);
            *step = (0..sizes.actions).map(table).collect::<Found<_>>()?;
        }
    }
    if rng.random_bool(0.3) {
        tables.silent_start = true;
        tables.emission[0] = vec![Arc::new(Array::from_rows(
            vec![rows::point(sizes.observations, 0); sizes.states],
            sizes.observations,
        ))];
        tables.reward.fill(Arc::new(Array::from_fn(sizes.observations, sizes.actions, |_, _| Number::ZERO)));
    }
    if rng.random_bool(0.3) {
        tables.discount = rows::share(rng);
    }
    Ok(())
}

/// The windows that a policy of a model can see at a step, counted from 0.
pub fn windows(model: &Process, window: usize, step: usize) -> impl Iterator<Item = Vec<u32>> {
    let sizes = [model.observations, model.actions, window.min(step + 1)];
    (0..History::axis(sizes).length).map(move |place| History::at(place, sizes).0.to_vec())
}

fn policy(space: &Space, model: &Process, rng: &mut Rng, meter: &Meter) -> Found<Rules> {
    let (actions, allowed) =
        (model.actions, space.count(Property::Window, meter)?.unwrap_or(usize::MAX).clamp(1, model.horizon));
    let rules = |window: usize| History::axis([model.observations, actions, window]).length;
    let longest = (1..=allowed).take_while(|window| rules(*window) <= MOST_RULES).last().unwrap_or(1);
    let window = if rng.random_bool(0.3) { 1 } else { longest };
    meter.charge([rules(window), actions, model.horizon].into_iter().fold(1, usize::saturating_mul))?;
    let (pattern, constant) = (rng.random_range(0..8), rows::law(actions, rng, meter)?);
    let mut law = || match pattern {
        0 => Ok(rows::uniform(actions)),
        1 => Ok(constant.clone()),
        2..=4 => Ok(rows::point(actions, index(actions, rng))),
        _ => rows::law(actions, rng, meter),
    };
    let steps =
        (0..model.horizon).map(|step| windows(model, window, step).map(|seen| Found::Ok((seen, law()?))).try_collect());
    Ok(Rules { actions, window, steps: steps.try_collect()? })
}
