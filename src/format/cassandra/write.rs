//! Writing a Cassandra file that reads back as the same model.

use super::HORIZON_COMMENT;
use super::tokens::Tokens;
use crate::base::error::{is_steering, quoted};
use crate::exact::sparse::{self, Sparse};
use crate::exact::{Q, count, decimal};
use crate::model::{Names, Pomdp, Steps, Table};
use itertools::Itertools;

pub struct Written {
    pub text: String,
    /// Some number has no finite decimal, and other tools will not read it.
    pub has_fractions: bool,
}

/// The file, or why the format cannot hold the model.
pub fn write(model: &Pomdp, with_horizon: bool) -> Result<Written, String> {
    if !model.silent_start {
        return Err("it shows an observation before the first action".into());
    }
    let (Some(transitions), Some(emissions)) = (model.transition.constant(), model.emission.constant()) else {
        return Err("its tables are not the same at every step".into());
    };
    let by_state = model
        .reward
        .state
        .as_ref()
        .map(|steps| Steps::constant(steps).ok_or("its rewards change from step to step"))
        .transpose()?;
    if by_state.is_some() && !model.reward.rules.is_empty() {
        return Err("it adds `state_reward` to `outcome_reward`, and a Cassandra entry replaces another".into());
    }
    let (states, actions, observations) = (&model.states, &model.shape.actions, &model.shape.observations);
    let mut out = Written { text: String::new(), has_fractions: false };
    if with_horizon {
        out.line(format!("{HORIZON_COMMENT} {}", model.horizon()));
    }
    let discount = out.number(&model.discount);
    out.line(format!("discount: {discount}\nvalues: {}", if model.minimise { "cost" } else { "reward" }));
    for (keyword, names) in [("states", states), ("actions", actions), ("observations", observations)] {
        out.line(format!("{keyword}: {}", declaration(names)?));
    }
    out.start(&model.initial, states);
    out.tables("T", transitions, model, states);
    out.tables("O", emissions, model, observations);
    out.line("");
    for (s, row) in by_state.iter().flat_map(|table| table.rows.iter().enumerate()) {
        for (a, value) in row.iter() {
            let value = out.number(value);
            out.line(format!("R: {} : {} : * : * {value}", actions.label(*a), states.label(s)));
        }
    }
    for rule in &model.reward.rules {
        let sets = [actions, states, states, observations];
        let at = rule
            .when
            .iter()
            .zip(sets)
            .map(|(part, names)| part.map_or_else(|| "*".to_owned(), |i| names.label(i)))
            .join(" : ");
        let value = out.number(&rule.value);
        out.line(format!("R: {at} {value}"));
    }
    Ok(out)
}

fn declaration(names: &Names) -> Result<String, String> {
    let Some(list) = names.list() else { return Ok(names.len().to_string()) };
    let is_word = |name: &str| {
        let token = Tokens::new(name).operand();
        !name.contains(is_steering)
            && token.is_some_and(|token| token.text == name && !token.looks_numeric() && !token.is("*"))
    };
    match list.iter().find(|name| !is_word(name)) {
        Some(name) => Err(format!("the name {} is not one word, or reads as a number", quoted(name))),
        None => Ok(list.join(" ")),
    }
}

fn is_uniform(row: &Sparse<Q>) -> bool {
    let share = count(row.len()).recip();
    row.iter().all(|(_, p)| *p == share)
}

impl Written {
    fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend([line.as_ref(), "\n"]);
    }

    fn number(&mut self, x: &Q) -> String {
        let decimal = decimal::exact(x).filter(|text| text.len() <= crate::base::limits::DIGITS);
        self.has_fractions |= decimal.is_none();
        decimal.unwrap_or_else(|| x.to_string())
    }

    fn start(&mut self, initial: &Sparse<Q>, states: &Names) {
        let line = match is_uniform(initial) {
            true if initial.len() == states.len() => "start: uniform".to_owned(),
            true => format!("start include: {}", initial.iter().map(|(s, _)| states.label(*s)).join(" ")),
            false => {
                format!("start: {}", sparse::to_dense(initial, states.len()).iter().map(|p| self.number(p)).join(" "))
            }
        };
        self.line(line);
    }

    /// One table stands for every action.
    fn tables(&mut self, keyword: &str, tables: &[Table], model: &Pomdp, columns: &Names) {
        for (a, table) in tables.iter().enumerate() {
            self.line("");
            let action = if tables.len() == 1 { "*".to_owned() } else { model.shape.actions.label(a) };
            for (s, row) in table.rows.iter().enumerate() {
                let head = format!("{keyword}: {action} : {}", model.states.label(s));
                if row.len() == table.width && is_uniform(row) {
                    self.line(format!("{head} uniform"));
                } else if keyword == "T" && row.len() > 1 && **row == model.initial {
                    self.line(format!("{head} reset"));
                } else {
                    for (j, p) in row.iter() {
                        let p = self.number(p);
                        self.line(format!("{head} : {} {p}", columns.label(*j)));
                    }
                }
            }
        }
    }
}
