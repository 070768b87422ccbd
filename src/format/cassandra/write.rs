//! Writing a Cassandra file that reads back as the same model, and that pomdp-solve reads rightly.

use super::HORIZON_COMMENT;
use super::rounding::Rounding;
use super::tokens::Tokens;
use crate::base::error::{is_steering, quoted};
use crate::exact::sparse::{self, Sparse};
use crate::exact::{Q, count, decimal};
use crate::model::{Names, Pomdp, Steps, Table};
use itertools::Itertools;
use num_traits::ToPrimitive;
use std::borrow::Cow;

/// The words that pomdp-solve does not take as names.
const RESERVED: [&str; 16] = [
    "discount",
    "values",
    "states",
    "actions",
    "observations",
    "T",
    "O",
    "R",
    "uniform",
    "identity",
    "reward",
    "cost",
    "start",
    "include",
    "exclude",
    "reset",
];

#[derive(Clone, Copy)]
pub struct WriteOptions {
    pub with_horizon: bool,
    /// The decimal places to round to. Without them every number is exact.
    pub decimals: Option<usize>,
}

pub struct Written {
    pub text: String,
    /// What other tools will not read.
    pub warnings: Vec<String>,
    /// What rounding has changed.
    pub note: Option<String>,
}

struct Writer {
    text: String,
    rounding: Option<Rounding>,
    /// Some number has no finite decimal.
    has_fractions: bool,
    /// Some number is past the range of floats.
    has_huge_numbers: bool,
}

/// The file, or why the format cannot hold the model.
pub fn write(model: &Pomdp, options: WriteOptions) -> Result<Written, String> {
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
    let rounding = options.decimals.map(Rounding::new);
    let mut out = Writer { text: String::new(), rounding, has_fractions: false, has_huge_numbers: false };
    if options.with_horizon {
        out.line(format!("{HORIZON_COMMENT} {}", model.horizon()));
    }
    let discount = out.discount(&model.discount);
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
            let value = out.reward(value);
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
        let value = out.reward(&rule.value);
        out.line(format!("R: {at} {value}"));
    }
    Ok(out.finish(unreadable_names([states, actions, observations])))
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

/// A warning about the names that only this library reads.
fn unreadable_names(sets: [&Names; 3]) -> Option<String> {
    const SHOWN: usize = 5;
    let is_readable = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
            && !RESERVED.contains(&name)
    };
    let found =
        sets.into_iter().filter_map(Names::list).flatten().filter(|name| !is_readable(name)).unique().collect_vec();
    let listed = found.iter().take(SHOWN).map(|name| quoted(name)).join(", ");
    let more = if found.len() > SHOWN { format!(" and {} more", found.len() - SHOWN) } else { String::new() };
    let noun = if found.len() == 1 { "name" } else { "names" };
    (!found.is_empty()).then(|| {
        format!(
            "pomdp-solve cannot read the {noun} {listed}{more}: it takes an ASCII letter followed by letters, digits, \
             `_` and `-`, and no keyword of the format"
        )
    })
}

fn is_uniform(row: &Sparse<Q>) -> bool {
    let share = count(row.len()).recip();
    row.iter().all(|(_, p)| *p == share)
}

impl Writer {
    fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend([line.as_ref(), "\n"]);
    }

    fn finish(self, unreadable_names: Option<String>) -> Written {
        let fractions = "some numbers have no finite decimal and are written as fractions, which other tools do not \
                         read; `convert --decimals N` rounds them";
        let huge = "some rewards are past the range of floats, and other tools will read them as infinite";
        let about_numbers = [(self.has_fractions, fractions), (self.has_huge_numbers, huge)];
        let about_numbers = about_numbers.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text.to_owned());
        let note = self.rounding.and_then(|rounding| rounding.note());
        let heading = note.as_ref().map_or_else(String::new, |note| format!("# Not exact: {note}.\n"));
        Written { text: heading + &self.text, warnings: about_numbers.chain(unreadable_names).collect(), note }
    }

    fn number(&mut self, x: &Q) -> String {
        // pomdp-solve reads digits with no point into an integer of 32 bits, and then applies the sign.
        let needs_point = x.is_integer() && x.numer().bits() > 31;
        let decimal = decimal::exact(x).map(|text| if needs_point { text + ".0" } else { text });
        let decimal = decimal.filter(|text| text.len() <= crate::base::limits::DIGITS);
        self.has_fractions |= decimal.is_none() && !x.is_integer();
        decimal.unwrap_or_else(|| x.to_string())
    }

    fn discount(&mut self, discount: &Q) -> String {
        let rounded = self.rounding.as_mut().map(|rounding| rounding.discount(discount));
        self.number(rounded.as_ref().unwrap_or(discount))
    }

    fn reward(&mut self, reward: &Q) -> String {
        self.has_huge_numbers |= !reward.to_f64().is_some_and(f64::is_finite);
        let rounded = self.rounding.as_mut().map(|rounding| rounding.reward(reward));
        self.number(rounded.as_ref().unwrap_or(reward))
    }

    fn law<'a>(&mut self, law: &'a Sparse<Q>) -> Cow<'a, Sparse<Q>> {
        self.rounding.as_mut().map_or(Cow::Borrowed(law), |rounding| Cow::Owned(rounding.law(law)))
    }

    fn start(&mut self, initial: &Sparse<Q>, states: &Names) {
        let line = match is_uniform(initial) {
            true if initial.len() == states.len() => "start: uniform".to_owned(),
            true => format!("start include: {}", initial.iter().map(|(s, _)| states.label(*s)).join(" ")),
            false => {
                let dense = sparse::to_dense(&self.law(initial), states.len());
                format!("start: {}", dense.iter().map(|p| self.number(p)).join(" "))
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
                    for (j, p) in self.law(row).iter() {
                        let p = self.number(p);
                        self.line(format!("{head} : {} {p}", columns.label(*j)));
                    }
                }
            }
        }
    }
}
