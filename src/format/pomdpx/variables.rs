//! The variables of a factored model, and the flat sets that their values span.

use super::xml::Element;
use crate::base::error::{NOT_UTF8, Result, quoted, unknown};
use crate::base::limits;
use crate::model::{Names, oversize};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A state variable before the action.
    State,
    /// A state variable after the action.
    NextState,
    Action,
    Observation,
    Reward,
}

impl Role {
    /// How a variable of this role is declared.
    pub fn describe(self) -> &'static str {
        match self {
            Self::State => "the `vnamePrev` of a state variable",
            Self::NextState => "the `vnameCurr` of a state variable",
            Self::Action => "an action variable",
            Self::Observation => "an observation variable",
            Self::Reward => "a reward variable",
        }
    }

    /// The letter before a value's number.
    fn letter(self) -> &'static str {
        match self {
            Self::Action => "a",
            Self::Observation => "o",
            _ => "s",
        }
    }
}

/// The values of a variable.
pub struct Values {
    pub names: Vec<String>,
    index: FxHashMap<String, usize>,
    /// By lower-case name; `None` where two names differ only in case.
    folded: FxHashMap<String, Option<usize>>,
    /// They were declared by their number.
    numbered: bool,
}

impl Values {
    fn new(names: Vec<String>, numbered: bool) -> std::result::Result<Self, String> {
        let (mut index, mut folded) = (FxHashMap::default(), FxHashMap::default());
        for (i, name) in names.iter().enumerate() {
            if name.contains(NOT_UTF8) {
                return Err(format!(
                    "the name {} has bytes that are not in the file's encoding; save it as UTF-8",
                    quoted(name)
                ));
            }
            if index.insert(name.clone(), i).is_some() {
                return Err(format!("{} is declared twice", quoted(name)));
            }
            folded.entry(name.to_lowercase()).and_modify(|clash| *clash = None).or_insert(Some(i));
        }
        Ok(Self { names, index, folded, numbered })
    }

    fn read(declaration: &Element, role: Role) -> Result<Self> {
        let (element, names) = match (declaration.optional("ValueEnum")?, declaration.optional("NumValues")?) {
            (Some(list), None) => (list, list.words().take(limits::SIZE + 1).map(str::to_owned).collect_vec()),
            (None, Some(count)) => {
                let text = count.text();
                if text.is_empty() || !text.bytes().all(|b| b.is_ascii_digit()) {
                    return Err(count.error(format!("`<NumValues>` must be a whole number, not {}", quoted(text))));
                }
                let size = text.parse().unwrap_or(usize::MAX).min(limits::SIZE + 1);
                (count, (0..size).map(|i| format!("{}{i}", role.letter())).collect())
            }
            _ => {
                let cause = format!("`<{}>` needs either `<ValueEnum>` or `<NumValues>`", declaration.name);
                return Err(declaration.error(cause));
            }
        };
        let cause = match names.iter().find(|name| ["*", "-"].contains(&name.as_str())) {
            Some(name) => format!("a value cannot be named {}", quoted(name)),
            None if names.is_empty() => "a variable needs at least one value".to_owned(),
            None if names.len() > limits::SIZE => format!("the number of values is past the limit of {}", limits::SIZE),
            None => return Self::new(names, element.name == "NumValues").map_err(|cause| element.error(cause)),
        };
        Err(element.error(cause))
    }

    /// A name comes before an index, since values may be named `1 2 3`.
    fn find(&self, word: &str) -> Option<usize> {
        let by_index = || word.parse().ok().filter(|&i| self.numbered && i < self.names.len());
        self.index.get(word).copied().or_else(|| *self.folded.get(&word.to_lowercase())?).or_else(by_index)
    }
}

pub struct Variable {
    pub name: String,
    pub role: Role,
    pub fully_observed: bool,
    pub values: Rc<Values>,
    /// Its place in an assignment, which is a list of a value for each variable.
    pub slot: usize,
}

impl Variable {
    pub fn size(&self) -> usize {
        self.values.names.len()
    }

    pub fn find(&self, word: &str) -> std::result::Result<usize, String> {
        self.values.find(word).ok_or_else(|| {
            let known = self.values.names.iter().map(String::as_str);
            format!("for {}, {}", quoted(&self.name), unknown("value", word, known))
        })
    }
}

pub struct Variables {
    list: Vec<Variable>,
    /// The variables' names.
    names: Values,
}

impl Variables {
    pub fn read(section: &Element) -> Result<Self> {
        if let Some(extra) = section.children.get(limits::VARIABLES) {
            return Err(extra.error(format!("the number of variables is past the limit of {}", limits::VARIABLES)));
        }
        let mut list = Vec::new();
        for declaration in &section.children {
            declare(declaration, &mut list)?;
        }
        let names = Values::new(list.iter().map(|variable| variable.name.clone()).collect(), false);
        let variables = Self { list, names: names.map_err(|cause| section.error(cause))? };
        for (role, element) in [(Role::State, "StateVar"), (Role::Action, "ActionVar")] {
            if variables.space(role).variables.is_empty() {
                return Err(section.error(format!("`<Variable>` lacks a `<{element}>`")));
            }
        }
        let (states, actions) = (variables.space(Role::State).len(), variables.space(Role::Action).len());
        oversize(states, actions, 1).map_or(Ok(variables), |cause| Err(section.error(cause)))
    }

    pub fn find(&self, word: &str) -> std::result::Result<&Variable, String> {
        let found = self.names.find(word).map(|slot| &self.list[slot]);
        found.ok_or_else(|| unknown("variable", word, self.names.names.iter().map(String::as_str)))
    }

    /// An assignment in which every variable has its first value.
    pub fn assignment(&self) -> Vec<usize> {
        vec![0; self.list.len()]
    }

    pub fn space(&self, role: Role) -> Space<'_> {
        Space { variables: self.list.iter().filter(|variable| variable.role == role).collect() }
    }
}

/// Adds the variables of one declaration: two for a state, and else one.
fn declare(declaration: &Element, list: &mut Vec<Variable>) -> Result<()> {
    let (kind, roles): (_, &[_]) = match declaration.name {
        "StateVar" => ("state", &[("vnamePrev", Role::State), ("vnameCurr", Role::NextState)]),
        "ActionVar" => ("action", &[("vname", Role::Action)]),
        "ObsVar" => ("observation", &[("vname", Role::Observation)]),
        _ => ("reward", &[("vname", Role::Reward)]),
    };
    let role = roles[0].1;
    let values = Rc::new(match role {
        Role::Reward => Values::new(Vec::new(), false).map_err(|cause| declaration.error(cause))?,
        _ => Values::read(declaration, role)?,
    });
    let earlier: usize = list.iter().filter(|variable| variable.role == role).map(Variable::size).product();
    if earlier.saturating_mul(values.names.len()) > limits::SIZE {
        let cause = format!("with this variable, the flattened model is past the limit of {} {kind}s", limits::SIZE);
        return Err(declaration.error(cause));
    }
    let fully_observed = match declaration.attribute("fullyObs").map(str::to_ascii_lowercase).as_deref() {
        Some("true" | "1") => true,
        Some("false" | "0") | None => false,
        Some(other) => {
            return Err(declaration.error(format!("`fullyObs` must be `true` or `false`, not {}", quoted(other))));
        }
    };
    for &(key, role) in roles {
        let name = declaration.attribute(key).filter(|name| !name.is_empty());
        let name = name.ok_or_else(|| declaration.error(format!("`<{}>` lacks its `{key}`", declaration.name)))?;
        if list.iter().any(|variable| variable.name == name) {
            return Err(declaration.error(format!("two variables are named {}", quoted(name))));
        }
        let (values, slot) = (Rc::clone(&values), list.len());
        list.push(Variable { name: name.to_owned(), role, fully_observed, values, slot });
    }
    Ok(())
}

/// All combinations of the values of some variables, numbered with the last variable fastest.
#[derive(Clone)]
pub struct Space<'a> {
    pub variables: Vec<&'a Variable>,
}

impl<'a> Space<'a> {
    /// The number of combinations. That of one role's variables is within the limit of sizes.
    pub fn len(&self) -> usize {
        self.variables.iter().fold(1, |count, variable| count.saturating_mul(variable.size()))
    }

    /// The number of the combination in an assignment. It is below the square of the number of
    /// states, times those of actions and observations, which the limits keep within 64 bits.
    pub fn index(&self, assignment: &[usize]) -> u64 {
        self.variables
            .iter()
            .fold(0, |index, variable| index * variable.size() as u64 + assignment[variable.slot] as u64)
    }

    /// Writes a combination into an assignment.
    pub fn assign(&self, mut index: usize, assignment: &mut [usize]) {
        for variable in self.variables.iter().rev() {
            assignment[variable.slot] = index % variable.size();
            index /= variable.size();
        }
    }

    pub fn fully_observed(&self) -> Space<'a> {
        Space { variables: self.variables.iter().copied().filter(|variable| variable.fully_observed).collect() }
    }

    /// The combination in an assignment, as text for an error.
    pub fn describe(&self, assignment: &[usize]) -> String {
        let part = |variable: &&Variable| {
            format!("{} = {}", quoted(&variable.name), quoted(&variable.values.names[assignment[variable.slot]]))
        };
        self.variables.iter().map(part).join(", ")
    }
}

/// Makes the names of a flat set by joining the values of its variables, as in `s03_bad_good`.
pub struct Namer {
    /// It occurs in no value, so different lists of values get different names.
    separator: &'static str,
    /// A letter before every name, if one might otherwise read as a number.
    prefix: &'static str,
    names: Vec<String>,
    bytes: usize,
}

impl Namer {
    pub fn new(variables: &[&Variable], role: Role) -> Self {
        let values = || variables.iter().flat_map(|variable| &variable.values.names);
        let separator = ["_", "-", "."].into_iter().find(|mark| !values().any(|value| value.contains(mark)));
        let mut leading = variables.iter().take(1).flat_map(|variable| &variable.values.names);
        let is_numeric = leading.any(|value| value.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)));
        let prefix = if is_numeric { role.letter() } else { "" };
        Self { separator: separator.unwrap_or(" "), prefix, names: Vec::new(), bytes: 0 }
    }

    /// Adds the name of the variables' values in an assignment, with one more word after them.
    pub fn push(
        &mut self,
        variables: &[&Variable],
        assignment: &[usize],
        last: Option<&str>,
    ) -> std::result::Result<(), String> {
        let values = variables.iter().map(|variable| variable.values.names[assignment[variable.slot]].as_str());
        let name = format!("{}{}", self.prefix, values.chain(last).format(self.separator));
        self.bytes += name.len();
        if self.bytes > limits::FILE_BYTES {
            return Err(format!(
                "the names of the flattened model are past the limit of {} MiB",
                limits::FILE_BYTES >> 20
            ));
        }
        self.names.push(name);
        Ok(())
    }

    pub fn finish(self, kind: &str) -> std::result::Result<Names, String> {
        Names::named(self.names, kind)
    }
}
