//! Named values as sentences and equations: numbers and arrays, a POMDP's tables, and a policy's rules.

use super::numbers::Numbers;
use super::text::{self, with_full_stop};
use crate::exact::{Interval, parse_number};
use crate::lemma::check::Shown;
use crate::lemma::tex::{self, Glossary, Height, Math};
use crate::report::lemmas::{ModelTables, window_in_words};
use crate::report::prose::Verbatim;
use itertools::Itertools;
use serde_json::Value;

/// Of the numbers of one value, and of the equations of a list, unless everything is asked for.
const MOST_NUMBERS: usize = 600;
const MOST_EQUATIONS: usize = 120;
/// In ems, of the equations that stay in the line of their sentence.
const WIDEST_IN_LINE: f32 = 16.0;

const MEMBERS: [(&str, &str); 5] = [
    ("initial", "is the law of the first state"),
    ("emission", "is the emission kernel of step $h$, with a row for each state"),
    ("transition", "is the transition kernel of the action $a$ at step $h$, with a row for each state that it leaves"),
    ("reward", "is the reward of step $h$, by observation and action"),
    ("latent_reward", "is the reward of step $h$, by state and action"),
];

/// What is to be said of some values.
pub struct Values<'a, 'b> {
    glossary: &'a mut Glossary<'b>,
    numbers: Numbers<'a>,
    /// Those of the numbers and arrays.
    equations: Vec<Math>,
    /// The models and policies, each a sentence with the equations that end it.
    sentences: Vec<(String, Vec<Math>)>,
    /// The tables of a model that have been explained.
    explained: Vec<&'static str>,
}

fn number(value: &Value) -> Option<Interval> {
    match value {
        Value::String(text) => parse_number(text).ok().map(Interval::from),
        Value::Number(number) => parse_number(&number.to_string()).ok().map(Interval::from),
        _ => None,
    }
}

fn vector(value: &Value) -> Option<Vec<Interval>> {
    value.as_array().filter(|entries| !entries.is_empty())?.iter().map(number).collect()
}

fn matrix(value: &Value) -> Option<Vec<Vec<Interval>>> {
    let rows: Vec<_> = value.as_array()?.iter().map(vector).collect::<Option<_>>()?;
    rows.iter().map(Vec::len).all_equal_value().is_ok().then_some(rows)
}

/// The observations and actions of a history, which are written with spaces between them.
fn history(written: &str) -> Option<Math> {
    let item = |word: &str| match word {
        "-" => Some(Math::new(r"{-}")),
        _ => word.bytes().all(|c| c.is_ascii_digit()).then(|| Math::new(word)),
    };
    written.split_whitespace().map(item).collect::<Option<Vec<_>>>().map(Math::list)
}

/// They end a sentence: in its line if they are small, and else in a display, several to a line.
fn ending(equations: Vec<Math>) -> String {
    if equations.is_empty() {
        return "\n".to_owned();
    }
    let is_low = equations.iter().all(|own| own.height <= Height::Bracketed && !own.tex().contains("frac"));
    if is_low && equations.iter().map(|own| own.width).sum::<f32>() <= WIDEST_IN_LINE {
        return format!(" {}.\n", equations.iter().map(Math::inline).join(", "));
    }
    // A line would much rather end between two equations than within one.
    let all = equations.into_iter().map(|own| own.grouped().grouped().grouped());
    let all = all.reduce(|all, next| all.and(",").and(r"\quad ").or_break("").then(next));
    format!("\n{}", tex::display(all.unwrap_or_default().and(".")))
}

impl<'a, 'b> Values<'a, 'b> {
    pub fn new(glossary: &'a mut Glossary<'b>, numbers: Numbers<'a>) -> Self {
        Self { glossary, numbers, equations: Vec::new(), sentences: Vec::new(), explained: Vec::new() }
    }

    fn prose(&self, words: &str) -> String {
        text::sentence(words, &Verbatim::default(), self.numbers.style)
    }

    fn say(&mut self, sentence: String) {
        self.sentences.push((sentence, Vec::new()));
    }

    fn is_too_long(&self, numbers: usize) -> bool {
        numbers > MOST_NUMBERS && !self.numbers.style.verbose
    }

    fn array(&mut self, name: Math, rows: &[Vec<Interval>], is_vector: bool) {
        match rows.iter().map(Vec::len).sum() {
            0 => self.say(format!("{} is empty.", name.inline())),
            count if self.is_too_long(count) => {
                self.say(format!("The {count} entries of {} are left out.", name.inline()))
            }
            _ => self.equations.extend(self.numbers.array(&name, rows, is_vector)),
        }
    }

    /// `naming` gives the symbol of a name.
    pub fn add_all<'v>(
        &mut self,
        values: impl IntoIterator<Item = &'v (String, Shown)>,
        naming: fn(&mut Glossary<'b>, &str) -> Math,
    ) {
        for (name, value) in values {
            let name = naming(self.glossary, name);
            self.add(name, value);
        }
    }

    pub fn add(&mut self, name: Math, value: &Shown) {
        match value {
            Shown::Number(number) => self.equations.push(self.numbers.equation(name, number)),
            Shown::Vector(entries) => self.array(name, std::slice::from_ref(entries), true),
            Shown::Matrix(rows) => self.array(name, rows, false),
            Shown::Text(words) => self.words(name, words),
            Shown::Stored(stored) if let Some(file) = stored.get("model") => {
                self.stored(name.clone(), Vec::new(), file);
                match stored.get("m") {
                    Some(m) => self.say(format!("The core tests of {} are the futures of length {m}.", name.inline())),
                    None => self.stored(name.and(".").then(tex::word("mathrm", "tests")), Vec::new(), &stored["tests"]),
                }
            }
            Shown::Stored(stored) => self.stored(name, Vec::new(), stored),
        }
    }

    fn words(&mut self, name: Math, words: &str) {
        match (words.strip_prefix('(').and_then(|rest| history(rest.strip_suffix(')')?)), words) {
            (Some(history), _) => {
                self.equations.push(name.grouped().infix(" = ", Math::default().applied(vec![history])))
            }
            (_, "true" | "false") => self.equations.push(name.and(&format!(r"\text{{ is {words}}}"))),
            _ => {
                let words = words.strip_prefix("none: ").map_or_else(
                    || {
                        format!(
                            "{} {words}",
                            if words.ends_with("numbers") || words.ends_with("sign") { "has" } else { "is" }
                        )
                    },
                    |why| format!("is not defined: {why}"),
                );
                self.say(format!("Here {} {}", name.inline(), self.prose(&with_full_stop(&words))))
            }
        }
    }

    /// Any JSON: what is no model, policy or array of numbers is shown member by member.
    pub fn stored(&mut self, name: Math, indices: Vec<Math>, value: &Value) {
        let whole = name.clone().applied(indices.clone());
        if let Some(model) = value.get("format").and_then(|_| ModelTables::of(value)) {
            return self.model(whole, &model);
        } else if let Some(policy) = self.policy(&whole, value) {
            return self.sentences.push(policy);
        } else if let Some(shown) = (number(value).map(Shown::Number))
            .or_else(|| vector(value).map(Shown::Vector))
            .or_else(|| matrix(value).map(Shown::Matrix))
        {
            return self.add(whole, &shown);
        }
        match value {
            Value::Array(items) => {
                for (at, item) in items.iter().enumerate() {
                    self.stored(name.clone(), [&indices[..], &[Math::new(at.to_string())]].concat(), item);
                }
            }
            Value::Object(members) => {
                if members.contains_key("operators") {
                    self.say(format!(
                        "Here {} is a PSR, whose operators go by step, observation and action, each counted from 0.",
                        whole.inline()
                    ));
                }
                for (key, member) in members.iter().filter(|(key, _)| *key != "format") {
                    match history(key) {
                        Some(index) => self.stored(name.clone(), [&indices[..], &[index]].concat(), member),
                        None => self.stored(whole.clone().and(".").then(tex::label(key)), Vec::new(), member),
                    }
                }
            }
            Value::String(words) => match history(words) {
                Some(_) => self.words(whole, &format!("({words})")),
                None => self.say(format!("{} is {}.", whole.inline(), text::code(words))),
            },
            Value::Bool(truth) => self.words(whole, &truth.to_string()),
            Value::Null | Value::Number(_) => {}
        }
    }

    fn model(&mut self, name: Math, model: &ModelTables) {
        let facts = self.prose(&model.facts.join(", ").replace("a silent first step", "no first observation"));
        let opening = format!("Let {} be the POMDP with {facts}", name.inline());
        if self.is_too_long(model.tables.iter().flat_map(|table| &table.rows).map(Vec::len).sum()) {
            return self.say(format!("{opening}. Its tables are left out."));
        }
        let mut equations = Vec::new();
        for table in &model.tables {
            let at_step = |step: &usize| {
                let indices = [*step].into_iter().chain(table.action).map(|index| Math::new(index.to_string()));
                self.glossary.table(&name, table.member, indices.collect())
            };
            let mut steps = table.steps.clone().collect_vec();
            let dots = (steps.len() > 3).then(|| steps.drain(1..steps.len() - 1).count()).map(|_| Math::new(r"\dots"));
            let mut names = steps.iter().map(at_step).collect_vec();
            names.splice(1..1, dots);
            let names = names.into_iter().reduce(|all, next| all.infix(" = ", next)).unwrap_or_default();
            let names = if steps.len() > 1 { names.at(tex::Level::Relation) } else { names };
            equations.extend(self.numbers.array(&names, &table.rows, table.member == "initial"));
        }
        self.sentences.push((format!("{opening}, and"), equations));
        let mut meanings = Vec::new();
        for (member, meaning) in
            MEMBERS.into_iter().filter(|(member, _)| !self.explained.contains(member)).collect_vec()
        {
            let Some(table) = model.tables.iter().find(|table| table.member == member) else { continue };
            let indices = ["h"].into_iter().chain(table.action.map(|_| "a")).map(Math::new).collect();
            let after = if member == "emission" && table.action.is_some() { ", after the action $a$" } else { "" };
            meanings.push(format!("{} {meaning}{after}", self.glossary.table(&name, member, indices).inline()));
            self.explained.push(member);
        }
        if !meanings.is_empty() {
            self.say(format!("Here {}. States, actions and observations count from 0.", meanings.join("; ")));
        }
    }

    /// `None` unless it is a table of rules, where a window that has no rule takes action 0.
    fn policy(&self, name: &Math, stored: &Value) -> Option<(String, Vec<Math>)> {
        let (window, steps) = (stored.get("window")?.as_u64()? as usize, stored.get("steps")?.as_array()?);
        let mut rules = Vec::new();
        for (step, own) in (1..).zip(steps) {
            for (seen, choice) in own.as_object()? {
                let sure = |law: &Vec<Value>| law.iter().position(|chance| chance == "1").map(|action| action as u64);
                let action = choice.as_u64().or_else(|| sure(choice.as_array()?));
                let first = Math::new(action.map_or_else(|| r"{\cdot}".to_owned(), |action| action.to_string()));
                let chance = name.clone().applied(vec![first.infix(r" \mid ", history(seen)?)]);
                let equations = match action {
                    Some(0) => Vec::new(),
                    Some(_) => vec![chance.infix(" = ", Math::new("1"))],
                    None => self.numbers.array(&chance, &[vector(choice)?], true),
                };
                rules.extend(equations.into_iter().map(|own| own.and(&format!(r"\text{{ at step {step}}}"))));
            }
        }
        let (name, reads) =
            (name.inline(), window_in_words(window, steps.len()).replace("(o a … o)", r"$(o, a, \dots, o)$"));
        Some(match rules.len() {
            0 => (format!("Let {name} be the policy that always takes action 0."), rules),
            count if self.is_too_long(count * 5) => {
                (format!("Let {name} be a policy that reads {reads}. Its {count} rules are left out."), Vec::new())
            }
            _ => (format!("Let {name} be the policy that reads {reads}, and takes action 0 except that"), rules),
        })
    }

    /// The opening is the words before the numbers and arrays, if there are any.
    pub fn tex(mut self, opening: &str) -> String {
        if self.equations.len() > MOST_EQUATIONS && !self.numbers.style.verbose {
            let rest = self.equations.drain(MOST_EQUATIONS..).count();
            self.say(format!("Another {rest} values are left out."));
        }
        let first = (!self.equations.is_empty()).then(|| (opening.to_owned(), self.equations));
        first.into_iter().chain(self.sentences).map(|(words, equations)| words + &ending(equations)).join("")
    }
}
