//! The symbols of one statement, so that an instance of it can be shown in the same notation.

use super::math::{Math, SQUARE};
use super::names::{Names, symbol, word};
use super::{Detail, Printer, notation, with_families};
use crate::base::workers;
use crate::lemma::builtins::Builtin;
use crate::lemma::tree::{GlobalKind, Item, Relation};
use crate::solve::quantities::{self, Group};

#[derive(Clone)]
pub struct Comparison {
    pub formula: Math,
    /// It is in the standard library, and so in the names of a definition there.
    pub is_standard: bool,
}

#[derive(Default)]
pub struct Glossary<'a> {
    item: Option<&'a Item>,
    names: Names,
    /// The one that was asked for, if the statement has it.
    pub comparison: Option<Comparison>,
}

/// The name of a model that a conjecture does not declare.
pub(super) fn implicit(name: &str) -> &str {
    match name {
        "" => "M",
        "other" => "M'",
        _ => name,
    }
}

/// A name, and the arguments in each pair of brackets after it.
fn split(text: &str) -> (&str, Vec<Vec<&str>>) {
    let mut parts = text.split('(');
    (parts.next().unwrap_or_default(), parts.map(|own| own.trim_end_matches(')').split(", ").collect()).collect())
}

/// A number, or a word such as the name of a prior.
fn argument(text: &str) -> Math {
    if text.parse::<i64>().is_ok() { Math::new(text) } else { word("mathrm", text) }
}

impl<'a> Glossary<'a> {
    /// For an instance that has no statement in the language.
    pub fn plain() -> Self {
        Self::default()
    }

    /// `sought` is a comparison, with its sides as they are written.
    pub fn of(item: &'a Item, sought: Option<([&'a str; 2], Relation)>) -> Self {
        workers::on_deep_stack(|| {
            let items = with_families(item);
            let mut printer = Printer { sought, ..Printer::new(&items) };
            printer.lemma(&items, Detail::Statement);
            if sought.is_some() && printer.found.is_none() {
                printer.lemma(&items, Detail::Definitions);
            }
            Self { item: Some(item), names: printer.names, comparison: printer.found }
        })
    }

    fn is_conjecture(&self) -> bool {
        self.item.is_some_and(|item| item.globals.iter().any(|global| matches!(global.kind, GlobalKind::Implicit)))
    }

    /// A `given` or a bound variable, such as `lambda` or `G(1)`.
    pub fn variable(&mut self, text: &str) -> Math {
        let (name, indices) = split(text);
        let name = if self.is_conjecture() { implicit(name) } else { name };
        self.names.get(name, None).applied(indices.concat().into_iter().map(argument).collect())
    }

    /// A `let`, or a quantity as the evaluator names it: `M.alpha(2)[1]`, `distance(M, N)`, or `gamma` in a conjecture.
    pub fn computed(&mut self, text: &str) -> Math {
        let (call, index) = text.strip_suffix(']').and_then(|own| own.split_once('[')).unzip();
        let (head, mut lists) = split(call.unwrap_or(text));
        let (owner, name) = head.split_once('.').unzip();
        let name = name.unwrap_or(head);
        let is_global = self.item.is_some_and(|item| item.globals.iter().any(|global| global.name == text));
        let Some(quantity) = quantities::all().find(|own| own.name == name).filter(|_| !is_global) else {
            return self.variable(text);
        };
        let models = match (owner, quantity.group) {
            (Some(owner), _) => vec![owner],
            _ if !self.is_conjecture() && !lists.is_empty() => lists.remove(0),
            (_, Group::Pair | Group::PairAndPolicy) => vec!["", "other"],
            _ => vec![""],
        };
        let models = models.into_iter().map(|model| self.variable(model)).collect::<Vec<_>>();
        let rest = lists.concat().into_iter().map(argument);
        let arguments = models.into_iter().chain(rest).collect::<Vec<_>>();
        let whole = notation::noted(notation::of_quantity(name, arguments.len()), name, arguments, &self.names);
        index.into_iter().fold(whole, |whole, index| whole.then(argument(index).fenced(SQUARE)))
    }

    /// A model's `initial`, or its `emission`, `transition`, `reward` or `latent_reward` at a step and perhaps an action.
    pub fn table(&self, model: &Math, member: &str, mut indices: Vec<Math>) -> Math {
        let (builtin, most) = match member {
            "initial" => (Builtin::Initial, 0),
            "emission" => (Builtin::Emission, 2),
            "transition" => (Builtin::Transition, 2),
            "reward" => (Builtin::Reward, 1),
            _ => (Builtin::LatentReward, 1),
        };
        indices.truncate(most);
        indices.insert(0, model.clone());
        notation::noted(notation::of_builtin(builtin, indices.len()), member, indices, &self.names)
    }
}

/// Any text as a symbol, such as a key of a stored instance.
pub fn label(text: &str) -> Math {
    let name: String = text.chars().map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
    symbol(&name)
}
