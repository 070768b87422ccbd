//! The `pomdp/1` format.

use super::arrays::Dimension;
use super::tables::{Axis, LoneNumber, read_initial, read_names, read_rewards, read_shape, read_steps, read_table};
use super::tables::{with_lone_numbers, write_names, write_row, write_steps, write_table};
use super::{Fields, Node};
use crate::base::error::Result;
use crate::exact::Q;
use crate::format::rows::Rows;
use crate::format::{Loaded, ReadOptions};
use crate::model::{Names, Pomdp, Reward, Rule, Shape, Steps, Table};
use num_traits::{One, Signed};
use serde_json::{Value, json};

pub const FORMAT: &str = "pomdp/1";

const KEYS: [&str; 18] = [
    "format",
    "comment",
    "horizon",
    "states",
    "actions",
    "observations",
    "initial",
    "emission",
    "transition",
    "reward",
    "silent_start",
    "action_emission",
    "state_reward",
    "outcome_reward",
    "discount",
    "values",
    "other",
    "policy",
];
const RULE_KEYS: [&str; 5] = ["action", "state", "next_state", "observation", "value"];

pub fn read(node: &Node, options: &ReadOptions) -> Result<Loaded> {
    let fields = node.fields(&KEYS)?;
    with_lone_numbers(&fields, |lone| read_fields(&fields, lone, options))
}

fn read_fields(fields: &Fields, lone: LoneNumber, options: &ReadOptions) -> Result<Loaded> {
    let states = read_names(fields.need("states")?, "state", lone)?;
    let shape = read_shape(fields, states.len(), lone)?;
    let silent_start = fields.get("silent_start").map_or(Ok(false), |node| node.flag())?;
    let reader = Reader { fields, states: (&states, "state"), shape: &shape, silent_start };
    let mut rows = Rows::new(options);

    let start = fields.need("initial")?;
    let initial = read_initial(start, reader.states, &mut rows)?;
    let initial = rows.law(initial, || start.line(), || "the start belief `initial`".to_owned())?;
    let (emission, transition) = (reader.emission(&mut rows)?, reader.transition(&mut rows)?);
    let reward = reader.reward(emission.is_every() && transition.is_every(), &mut rows)?;
    let (discount, minimise) = (reader.discount()?, reader.minimise()?);
    let mut warnings = rows.finish()?;
    let mut model = Pomdp { shape, states, initial, silent_start, emission, transition, reward, discount, minimise };
    if !model.is_first_emission_defined() {
        return Err(fields.need("action_emission")?.error(
            "no action comes before the first observation, so `action_emission` needs `\"silent_start\": true`, or the \
             same rows under every action for the states of `initial`",
        ));
    }

    if let Some(horizon) = options.horizon {
        if horizon < model.horizon() && model.is_given_by_step() {
            warnings.push(format!("only the first {horizon} of the file's {} steps are used", model.horizon()));
        }
        model.set_horizon(horizon)?;
    }
    Ok(Loaded { model: model.into(), warnings, horizon_assumed: false })
}

struct Reader<'a> {
    fields: &'a Fields<'a>,
    states: Axis<'a>,
    shape: &'a Shape,
    silent_start: bool,
}

impl<'a> Reader<'a> {
    fn by_action(&self, node: Node, columns: Axis, rows: &mut Rows, key: &str) -> Result<Vec<Table>> {
        let items = node.items_for(self.shape.actions.len(), "action")?.into_iter().enumerate();
        items.map(|(a, item)| read_table(item, self.states, columns, rows, Some(&format!("`{key}[{a}]`")))).collect()
    }

    fn emission(&self, rows: &mut Rows) -> Result<Steps<Vec<Table>>> {
        let columns = (&self.shape.observations, "observation");
        let steps = if self.silent_start {
            Dimension::new(self.shape.horizon - 1, "step after the silent one")
        } else {
            Dimension::new(self.shape.horizon, "step")
        };
        let Some(node) = self.fields.get("action_emission") else {
            let (node, axes) = (self.fields.need("emission")?, [self.states, columns]);
            return read_steps(node, "emission", steps, &axes, rows, |node, rows, place| {
                Ok(vec![read_table(node, self.states, columns, rows, Some(&format!("`{place}`")))?])
            });
        };
        if self.fields.get("emission").is_some() {
            return Err(node.error("`action_emission` stands in place of `emission`, so give only one of them"));
        }
        let axes = [(&self.shape.actions, "action"), self.states, columns];
        read_steps(node, "action_emission", steps, &axes, rows, |node, rows, place| {
            self.by_action(node, columns, rows, place).map(Pomdp::merge_emissions)
        })
    }

    fn transition(&self, rows: &mut Rows) -> Result<Steps<Vec<Table>>> {
        if self.shape.horizon == 1 && self.fields.get("transition").is_none() {
            return Ok(Steps::Each(Vec::new()));
        }
        let steps = Dimension::new(self.shape.horizon - 1, "step but the last");
        let axes = [(&self.shape.actions, "action"), self.states, (self.states.0, "next state")];
        read_steps(self.fields.need("transition")?, "transition", steps, &axes, rows, |node, rows, place| {
            self.by_action(node, self.states, rows, place)
        })
    }

    fn reward(&self, stationary: bool, rows: &mut Rows) -> Result<Reward> {
        if let Some(node) = self.fields.get("reward").filter(|_| self.silent_start) {
            return Err(node.error("`reward` needs an observation at every step; with a silent start use `state_reward` or `outcome_reward`"));
        }
        let observed =
            read_rewards(self.fields, "reward", (&self.shape.observations, "observation"), self.shape, rows)?;
        let state = read_rewards(self.fields, "state_reward", self.states, self.shape, rows)?;
        let mut rules = Vec::new();
        rows.begin_table();
        // MATLAB writes a list of one rule as that rule.
        let listed = |node: Node<'a>| if node.is_object() { Ok(vec![node]) } else { node.items() };
        for node in self.fields.get("outcome_reward").map_or(Ok(Vec::new()), listed)? {
            if !stationary {
                return Err(node.error("`outcome_reward` looks past the last step, so emissions and transitions must be given once, for every step"));
            }
            let (fields, mut when) = (node.fields(&RULE_KEYS)?, [None; 4]);
            for (part, (key, names)) in
                when.iter_mut().zip(RULE_KEYS.into_iter().zip(rule_sets(self.states.0, self.shape)))
            {
                *part = fields.get(key).map(|node| node.member(names, key.trim_start_matches("next_"))).transpose()?;
            }
            let value = fields.need("value")?.number()?;
            rows.admit([&value], || node.line())?;
            rules.push(Rule { when, value });
        }
        Ok(Reward { observed, state, rules })
    }

    fn discount(&self) -> Result<Q> {
        let Some(node) = self.fields.get("discount") else { return Ok(Q::one()) };
        Some(node.number()?)
            .filter(|x| !x.is_negative() && *x <= Q::one())
            .ok_or_else(|| node.error("the discount must be from 0 to 1"))
    }

    fn minimise(&self) -> Result<bool> {
        let Some(node) = self.fields.get("values") else { return Ok(false) };
        match node.text()?.trim().to_lowercase().as_str() {
            "reward" | "rewards" => Ok(false),
            "cost" | "costs" => Ok(true),
            _ => Err(node.error("`values` must be \"reward\" or \"cost\"")),
        }
    }
}

fn rule_sets<'a>(states: &'a Names, shape: &'a Shape) -> [&'a Names; 4] {
    [&shape.actions, states, states, &shape.observations]
}

pub fn write(model: &Pomdp) -> Value {
    let mut file = json!({
        "format": FORMAT,
        "horizon": model.horizon(),
        "states": write_names(&model.states),
        "actions": write_names(&model.shape.actions),
        "observations": write_names(&model.shape.observations),
    });
    if !model.discount.is_one() {
        file["discount"] = model.discount.to_string().into();
    }
    if model.minimise {
        file["values"] = "cost".into();
    }
    if model.silent_start {
        file["silent_start"] = true.into();
    }
    file["initial"] = write_row(&model.initial, model.states.len());
    let by_action =
        |tables: &Vec<Table>| tables.iter().cycle().take(model.shape.actions.len()).map(write_table).collect();
    if model.emission.stored().iter().any(|tables| tables.len() > 1) {
        file["action_emission"] = write_steps(&model.emission, by_action);
    } else {
        file["emission"] = write_steps(&model.emission, |tables| write_table(&tables[0]));
    }
    file["transition"] = write_steps(&model.transition, by_action);
    for (key, steps) in [("reward", &model.reward.observed), ("state_reward", &model.reward.state)] {
        if let Some(steps) = steps {
            file[key] = write_steps(steps, write_table);
        }
    }
    let write_rule = |rule: &Rule| {
        let parts = RULE_KEYS.into_iter().zip(rule.when).filter_map(|(key, part)| Some((key.to_owned(), part?.into())));
        Value::Object(parts.chain([("value".to_owned(), rule.value.to_string().into())]).collect())
    };
    if !model.reward.rules.is_empty() {
        file["outcome_reward"] = model.reward.rules.iter().map(write_rule).collect();
    }
    file
}
