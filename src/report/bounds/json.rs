//! Bounds as JSON.

use super::kind;
use crate::base::budget::Decided;
use crate::bounds::{Bracket, Guarantee, Input, Row};
use crate::claims::Claim;
use crate::exact::Interval;
use crate::jobs::bounds::Bounds;
use crate::report::number_json;
use itertools::Itertools;
use serde_json::{Map, Value, json};

fn inputs_json(inputs: &[Input], part: fn(&Input) -> Value) -> Value {
    inputs.iter().map(|input| (input.name.to_owned(), part(input))).collect::<Map<_, _>>().into()
}

fn input_json(input: &Input) -> Value {
    input_value_json(input.name, &input.value)
}

/// Sizes are plain integers.
pub fn input_value_json(name: &str, value: &Interval) -> Value {
    let is_size = ["H", "S", "A", "O", "d", "L", "m", "d_lin"].contains(&name);
    let size = value.exact().filter(|_| is_size).and_then(num_traits::ToPrimitive::to_u64);
    size.map_or_else(|| number_json(value), Value::from)
}

fn errata_json(errata: &[&Claim]) -> Value {
    let entry = |claim: &&Claim| {
        let mut entry = json!({"id": claim.id, "status": claim.status});
        if claim.extraction {
            entry["extraction"] = true.into();
        }
        entry
    };
    errata.iter().sorted_by_key(|claim| claim.extraction).map(entry).collect()
}

fn constants(is_explicit: bool) -> &'static str {
    if is_explicit { "explicit" } else { "hidden" }
}

pub fn row_json(row: &Row) -> Value {
    let optional = |number: &Option<Interval>| number.as_ref().map_or(Value::Null, number_json);
    let mut entry = json!({"id": row.id, "kind": kind(row)});
    row.applies.iter().for_each(|applies| entry["applies"] = (*applies).into());
    row.episodes.iter().for_each(|episodes| entry["episodes"] = optional(episodes));
    let (proved, trusted) = row.proved_and_trusted();
    let ids = |claims: &[&Claim]| claims.iter().map(|claim| claim.id.clone()).collect_vec();
    let rest = json!({
        "reason": row.reason,
        "constants": constants(matches!(row.guarantee, Guarantee::Explicit | Guarantee::Unverified)),
        "guarantee": row.guarantee.name(),
        "rank": row.rank,
        "trivial": row.trivial,
        "rounds": optional(&row.rounds),
        "beats_trivial": optional(&row.beats_trivial),
        "epsilon_bought": optional(&row.epsilon_bought),
        "regret": optional(&row.regret),
        "inputs": inputs_json(&row.inputs, input_json),
        "sources": inputs_json(&row.inputs, |input| input.source.as_str().into()),
        "factors": row.factors.iter().map(|(name, value)| json!({"name": name, "value": number_json(value)})).collect_vec(),
        "rests_on": errata_json(&row.errata()),
        "proved": ids(&proved),
        "on_trust": ids(&trusted),
        "notes": row.notes,
    });
    rest.as_object().into_iter().flatten().for_each(|(key, value)| entry[key] = value.clone());
    entry
}

fn bracket_json(bracket: &Bracket) -> Value {
    json!({
        "id": bracket.id, "constants": constants(bracket.is_explicit), "log_brackets": bracket.log.as_ref().ok().map(number_json),
        "reason": bracket.log.as_ref().err(), "inputs": inputs_json(&bracket.inputs, input_json), "rests_on": errata_json(&bracket.errata),
    })
}

/// The members that bounds add to a JSON report.
pub fn fields(bounds: &Bounds) -> Vec<(String, Decided<Value>)> {
    let number = |x: &crate::exact::Q| number_json(&x.clone().into());
    let view = bounds.view.as_ref().map(|view| {
        let ([horizon, states, observations], value) = (view.sizes, view.value.as_ref());
        let mut entry = json!({"horizon": horizon, "states": states, "observations": observations, "rewards_shown": value.is_some()});
        value.into_iter().flatten().for_each(|value| entry["value"] = number_json(value));
        entry
    });
    let mut fields = vec![
        ("epsilon", number(&bounds.epsilon)),
        ("delta", number(&bounds.delta)),
        ("reward_scale", bounds.scale.as_ref().map_or(Value::Null, number)),
        ("learner_model", view.into()),
        ("bounds", bounds.rows.iter().map(row_json).collect()),
    ];
    fields.extend(
        (!bounds.brackets.is_empty()).then(|| ("brackets", bounds.brackets.iter().map(bracket_json).collect())),
    );
    fields.into_iter().map(|(name, value)| (name.to_owned(), Ok(value))).collect()
}

pub fn undecided(bounds: &Bounds) -> Vec<(String, String)> {
    bounds.rows.iter().filter_map(|row| Some((row.id.to_owned(), row.applies.as_ref().err()?.to_string()))).collect()
}
