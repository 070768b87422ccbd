//! Reading a policy for a model.

use super::words::Words;
use super::{CONTROLLER_FORMAT, FULL_FORMAT, PLAIN_FORMAT};
use crate::base::error::{Result, quoted};
use crate::exact::Q;
use crate::exact::sparse::Sparse;
use crate::format::ReadOptions;
use crate::format::json::{Fields, Node};
use crate::format::rows::Rows;
use crate::model::policy::{self, Edges, Form};
use crate::model::{Controller, Model, Policy, SILENT, Trace};
use num_traits::{One, Zero};
use std::collections::BTreeMap;

struct Reader<'a> {
    model: &'a Model,
    words: Words<'a>,
    rows: Rows,
}

/// The policy, and a warning for each kind of repair to its probabilities.
pub fn read_policy(node: &Node, model: &Model, options: &ReadOptions) -> Result<(Policy, Vec<String>)> {
    if node.format(&[PLAIN_FORMAT, FULL_FORMAT, CONTROLLER_FORMAT])? == CONTROLLER_FORMAT {
        return Ok((read_controller(node, model)?.into(), Vec::new()));
    }
    let mut reader = Reader { model, words: Words::new(model.shape()), rows: Rows::new(options) };
    let is_graph = node.members()?.iter().any(|(key, _)| key.eq_ignore_ascii_case("nodes"));
    let policy = if is_graph { reader.graph(node) } else { reader.table(node) }?;
    Ok((policy, reader.rows.finish()?))
}

/// For a certificate, in which nothing is repaired.
pub fn read_deterministic_policy(node: &Node, model: &Model) -> Result<Policy> {
    let (policy, _) = read_policy(node, model, &ReadOptions { strict: true, ..ReadOptions::default() })?;
    if policy.is_randomised() {
        return Err(node.error("this policy is randomised, and a certificate needs a deterministic one"));
    }
    Ok(policy)
}

pub fn read_controller(node: &Node, model: &Model) -> Result<Controller> {
    node.format(&[CONTROLLER_FORMAT])?;
    let reader = Reader { model, words: Words::new(model.shape()), rows: Rows::new(&ReadOptions::default()) };
    let fields = node.fields(&["format", "comment", "start", "nodes"])?;
    let list = fields.need("nodes")?;
    let nodes = Some(list.items()?).filter(|nodes| !nodes.is_empty());
    let nodes = nodes.ok_or_else(|| list.error("a controller needs a node"))?;
    let targets = |step| Targets { step, count: nodes.len(), owner: "the controller".to_owned() };
    let (first, later) = (targets(0), targets(1));
    Ok(Controller {
        start: reader.edges(&fields, "start", &first)?,
        nodes: nodes.iter().map(|node| reader.node(node, &later)).collect::<Result<_>>()?,
    })
}

/// For two keys that are written differently and mean the same.
fn given_twice(kind: &str, earlier: &str, later: &str) -> String {
    format!("{} and {} are the same {kind}, so it is given twice", quoted(earlier), quoted(later))
}

/// The nodes that edges may lead to.
struct Targets {
    /// That of the edges' observations.
    step: usize,
    count: usize,
    owner: String,
}

impl Reader<'_> {
    /// A key of `observations` observations that ends at `step`.
    fn key(&self, key: &str, step: usize, observations: usize) -> std::result::Result<Trace, String> {
        let trace = self.words.read_window(key, observations)?;
        if trace.0.len() != 2 * observations - 1 {
            let form = match observations {
                1 => "is one observation".to_owned(),
                _ => format!("has {observations} observations with the actions between them"),
            };
            return Err(format!("at step {} a key {form}, unlike {}", step + 1, quoted(key)));
        }
        if (trace.0[0] == SILENT) != (self.model.silent_start() && observations == step + 1) {
            return Err(format!(
                "{} does not fit: `-` stands for the first observation exactly when that is silent",
                quoted(key)
            ));
        }
        Ok(trace)
    }

    fn action(&self, node: &Node) -> Result<usize> {
        let (names, kind) = self.words.actions;
        match node.word()?.trim() {
            word if self.words.unquoted(word).is_some() => {
                self.words.find(word, (names, kind)).map_err(|cause| node.error(cause))
            }
            _ => node.member(names, kind),
        }
    }

    /// A list with the probability of each action, an object with those of some, or one action. A list of one item
    /// is the last, as R writes it, unless it can only be the first.
    fn law(&mut self, node: &Node, what: impl Fn() -> String) -> Result<Sparse<Q>> {
        let (actions, is_list) = (self.model.actions(), node.unboxed().is_array());
        let (mut chances, mut spellings) = (BTreeMap::new(), BTreeMap::new());
        if node.is_object() {
            for (word, chance) in node.members()? {
                let action = self.words.find(word.trim(), self.words.actions).map_err(|cause| chance.error(cause))?;
                if let Some(earlier) = spellings.insert(action, word.clone()) {
                    return Err(chance.error(given_twice("action", &earlier, &word)));
                }
                chances.insert(action, chance.number()?);
            }
        } else if is_list || node.is_array() && actions == 1 && self.action(node).is_err() {
            for (action, chance) in node.items_for(actions, "action")?.iter().enumerate() {
                chances.insert(action, chance.number()?);
            }
        } else {
            return Ok(vec![(self.action(node)?, Q::one())]);
        }
        let row: Sparse<Q> = chances.into_iter().filter(|(_, chance)| !chance.is_zero()).collect();
        self.rows.reserve(row.len(), || node.line())?;
        self.rows.law(row, || node.line(), what)
    }

    fn table(&mut self, node: &Node) -> Result<Policy> {
        let fields = node.fields(&["format", "comment", "window", "steps"])?;
        let given = fields.need("window")?;
        let window = Some(given.whole()?)
            .filter(|&window| window > 0)
            .ok_or_else(|| given.error("`window` must be at least 1"))?;
        let mut steps = Vec::new();
        for (t, node) in fields.need("steps")?.items_for(self.model.horizon(), "step of the model")?.iter().enumerate()
        {
            self.rows.begin_table();
            let (mut table, mut spellings) = (BTreeMap::new(), BTreeMap::new());
            for (key, rule) in node.members()? {
                let seen = self.key(&key, t, window.min(t + 1)).map_err(|cause| rule.error(cause))?;
                let law = self.law(&rule, || format!("the row of {} at step {}", quoted(&key), t + 1))?;
                if let Some(earlier) = spellings.insert(seen.clone(), key.clone()) {
                    return Err(rule.error(given_twice("window", &earlier, &key)));
                }
                table.insert(seen, law);
            }
            steps.push(table);
        }
        Ok(Policy::from_laws(window, steps))
    }

    fn graph(&self, node: &Node) -> Result<Policy> {
        let fields = node.fields(&["format", "comment", "start", "nodes"])?;
        let layers = fields.need("nodes")?.items_for(self.model.horizon(), "step of the model")?;
        let nonempty = |layer: &Node<'_>| {
            layer
                .items()
                .and_then(|nodes| nodes.first().map(|_| nodes.len()).ok_or_else(|| layer.error("a step needs a node")))
        };
        let sizes = layers.iter().map(nonempty).collect::<Result<Vec<_>>>()?;
        let targets = |step: usize| Targets {
            step,
            count: sizes.get(step).copied().unwrap_or(0),
            owner: format!("step {}", step + 1),
        };
        let layer = |(t, layer): (usize, &Node)| {
            let next = targets(t + 1);
            layer.items()?.iter().map(|node| self.node(node, &next)).collect()
        };
        Ok(Policy(Form::Graph {
            start: self.edges(&fields, "start", &targets(0))?,
            steps: layers.iter().enumerate().map(layer).collect::<Result<_>>()?,
        }))
    }

    fn edges(&self, fields: &Fields, name: &str, targets: &Targets) -> Result<Edges> {
        let (node, mut edges, mut spellings) = (fields.get(name), Edges::new(), BTreeMap::new());
        let shape = || {
            format!(
                "`{name}` must be an object that gives a node for each observation, such as {{\"{}\": 0}}",
                if targets.step == 0 && self.model.silent_start() { "-" } else { "0" }
            )
        };
        if let Some(node) = node.filter(|node| !node.is_object()) {
            return Err(node.error(shape()));
        }
        for (key, target) in node.map_or(Ok(Vec::new()), |node| node.members())? {
            let (seen, next) = (self.key(&key, targets.step, 1).map_err(|cause| target.error(cause))?, target.whole()?);
            if next >= targets.count {
                return Err(target.error(format!("{} has no node {next}", targets.owner)));
            }
            if let Some(earlier) = spellings.insert(seen.0[0], key.clone()) {
                return Err(target.error(given_twice("observation", &earlier, &key)));
            }
            edges.insert(seen.0[0], next);
        }
        Ok(edges)
    }

    fn node(&self, node: &Node, targets: &Targets) -> Result<policy::Node> {
        let fields = node.fields(&["action", "next"])?;
        let action = fields.need("action")?;
        if action.is_object() || action.unboxed().is_array() {
            return Err(action.error("a node has one action; a randomised policy needs `window` and `steps`"));
        }
        Ok(policy::Node { action: self.action(&action)?, next: self.edges(&fields, "next", targets)? })
    }
}
