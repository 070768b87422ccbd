//! Writing a policy, with indices or with names.

use super::words::Words;
use super::{CONTROLLER_FORMAT, FULL_FORMAT, PLAIN_FORMAT};
use crate::exact::Q;
use crate::exact::sparse::Sparse;
use crate::model::policy::{Edges, Form, Node};
use crate::model::{Controller, Policy, Trace};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// With indices.
pub fn write_policy(policy: &Policy) -> Value {
    write(policy, None)
}

pub fn write_controller(controller: &Controller) -> Value {
    write_policy(&controller.clone().into())
}

pub fn write(policy: &Policy, words: Option<&Words>) -> Value {
    let format = if words.is_some() || policy.is_randomised() { FULL_FORMAT } else { PLAIN_FORMAT };
    let key = |seen: &Trace| words.map_or_else(|| seen.to_string(), |words| words.write_window(seen));
    let name = |action: usize| words.and_then(|words| words.name(action, words.actions));
    let action = |action: &usize| name(*action).map_or_else(|| json!(action), Value::from);
    let law = |law: &Sparse<Q>| match &law[..] {
        [(sure, _)] => action(sure),
        _ => law.iter().map(|(a, p)| (name(*a).unwrap_or_else(|| a.to_string()), p.to_string())).collect(),
    };
    let edges = |edges: &Edges| edges.iter().map(|(o, node)| (key(&Trace(vec![*o])), *node)).collect::<Value>();
    let node = |node: &Node| json!({"action": action(&node.action), "next": edges(&node.next)});
    match &policy.0 {
        Form::Table { window, steps } => {
            json!({"format": format, "window": window, "steps": tables(steps, key, action)})
        }
        Form::Randomised { window, steps } => {
            json!({"format": format, "window": window, "steps": tables(steps, key, law)})
        }
        Form::Graph { start, steps } => {
            let layers: Value = steps.iter().map(|nodes| nodes.iter().map(node).collect::<Value>()).collect();
            json!({"format": format, "start": edges(start), "nodes": layers})
        }
        Form::Controller(Controller { start, nodes }) => {
            json!({"format": CONTROLLER_FORMAT, "start": edges(start), "nodes": nodes.iter().map(node).collect::<Value>()})
        }
    }
}

fn tables<T>(steps: &[BTreeMap<Trace, T>], key: impl Fn(&Trace) -> String, rule: impl Fn(&T) -> Value) -> Value {
    steps.iter().map(|table| table.iter().map(|(seen, own)| (key(seen), rule(own))).collect::<Value>()).collect()
}
