//! One `<CondProb>` or `<Func>`. Its entries stay as rules, since the table that they span may be
//! far larger than the part that the model uses. The last entry for a cell wins.

use super::variables::{Role, Space, Variable, Variables};
use super::work::Work;
use super::xml::Element;
use crate::base::error::{Result, quoted};
use crate::exact::sparse::{self, Sparse};
use crate::exact::{Q, count, parse_number};
use crate::format::rows::Rows;
use itertools::Itertools;
use num_traits::{One, Zero};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// What an `<Instance>` says of one variable.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Choice {
    Value(usize),
    /// `*`: every value has the same number.
    Any,
    /// `-`: each value has its own number.
    Each,
}

enum Numbers {
    Listed(Sparse<Q>),
    Uniform,
    Identity,
}

struct Entry<'a> {
    line: usize,
    /// The parents marked `-`.
    listed: Space<'a>,
    /// What it says of the function's own variable. A reward counts as `Any`.
    own: Choice,
    numbers: Numbers,
}

/// The entries that name a value for the same parents.
struct Pattern<'a> {
    named: Space<'a>,
    /// The entries in force, by the combination that they name.
    entries: FxHashMap<u64, Vec<usize>>,
}

/// An entry that applies to the parents' values, and which of its rows does.
pub type Match = (usize, usize);

pub struct Function<'a> {
    pub line: usize,
    pub variable: &'a Variable,
    pub parents: Space<'a>,
    entries: Vec<Entry<'a>>,
    patterns: Vec<Pattern<'a>>,
}

impl<'a> Function<'a> {
    /// Reads a function of a variable with the given role. `held` counts the numbers of the file.
    pub fn read(element: &Element, role: Role, variables: &'a Variables, held: &mut Rows) -> Result<Self> {
        let variable = own_variable(element.required("Var")?, role, variables)?;
        let parents = parents(element.required("Parent")?, role, variables)?;
        let mut function = Self { line: element.line, variable, parents, entries: Vec::new(), patterns: Vec::new() };
        let mut places = FxHashMap::default();
        let mut assignment = variables.assignment();
        for entry in &element.required("Parameter")?.children {
            let (choices, own) = function.choices(entry.required("Instance")?)?;
            let (mut named, mut listed) = (Space { variables: Vec::new() }, Space { variables: Vec::new() });
            for (&parent, choice) in function.parents.variables.iter().zip(choices) {
                match choice {
                    Choice::Value(value) => {
                        assignment[parent.slot] = value;
                        named.variables.push(parent);
                    }
                    Choice::Each => listed.variables.push(parent),
                    Choice::Any => {}
                }
            }
            let numbers = function.numbers(entry, &listed, own, held)?;
            let combination = named.index(&assignment);
            let place =
                *places.entry(named.variables.iter().map(|parent| parent.slot).collect_vec()).or_insert_with(|| {
                    function.patterns.push(Pattern { named, entries: FxHashMap::default() });
                    function.patterns.len() - 1
                });
            let in_force = function.patterns[place].entries.entry(combination).or_default();
            if !matches!(own, Choice::Value(_)) {
                in_force.clear();
            }
            in_force.push(function.entries.len());
            function.entries.push(Entry { line: entry.line, listed, own, numbers });
        }
        Ok(function)
    }

    fn is_reward(&self) -> bool {
        self.variable.role == Role::Reward
    }

    /// What an instance says of each parent, and of the variable.
    fn choices(&self, instance: &Element) -> Result<(Vec<Choice>, Choice)> {
        let variables = self.parents.variables.iter().copied().chain((!self.is_reward()).then_some(self.variable));
        let (given, wanted) = (instance.words().count(), variables.clone().count());
        // A constant reward has no parents, and its instance may repeat `null` or be a wildcard.
        let is_constant =
            wanted == 0 && ["null", "*", "-"].iter().any(|word| instance.text().eq_ignore_ascii_case(word));
        if given != wanted && !is_constant {
            let names = variables.map(|variable| quoted(&variable.name)).join(", ");
            let list = if wanted == 0 { String::new() } else { format!(": a word for each of {names}") };
            return Err(instance.error(format!("`<Instance>` has length {given}, but needs {wanted}{list}")));
        }
        let choice = |(variable, word): (&Variable, &str)| match word {
            "*" => Ok(Choice::Any),
            "-" => Ok(Choice::Each),
            _ => variable.find(word).map(Choice::Value).map_err(|cause| instance.error(cause)),
        };
        let mut choices = variables.zip(instance.words()).map(choice).collect::<Result<Vec<_>>>()?;
        let own = if self.is_reward() { None } else { choices.pop() };
        Ok((choices, own.unwrap_or(Choice::Any)))
    }

    fn numbers(&self, entry: &Element, listed: &Space, own: Choice, held: &mut Rows) -> Result<Numbers> {
        let (name, other) = if self.is_reward() { ("ValueTable", "ProbTable") } else { ("ProbTable", "ValueTable") };
        if let Some(wrong) = entry.optional(other)? {
            return Err(wrong.error(format!("expected `<{name}>` here, found `<{other}>`")));
        }
        let table = entry.required(name)?;
        let is = |keyword| table.text().eq_ignore_ascii_case(keyword);
        let width = if own == Choice::Each { self.variable.size() } else { 1 };
        if self.is_reward() && (is("uniform") || is("identity")) {
            return Err(table.error(format!("{} is for probabilities, not rewards", quoted(table.text()))));
        }
        if is("uniform") {
            return match own {
                Choice::Value(_) => Err(table.error("`uniform` needs `-` or `*` as the last word of `<Instance>`")),
                _ => Ok(Numbers::Uniform),
            };
        }
        if is("identity") {
            let is_square = own == Choice::Each && listed.variables.len() == 1 && listed.len() == width;
            return is_square.then_some(Numbers::Identity).ok_or_else(|| {
                table.error("`identity` needs `-` for the variable, and for one parent that has as many values")
            });
        }
        let (given, wanted) = (table.words().count(), listed.len().saturating_mul(width));
        if given != wanted {
            let cause = format!("`<{name}>` has length {given}, but the `-` in its `<Instance>` call for {wanted}");
            return Err(table.error(cause));
        }
        let mut numbers = Vec::new();
        for (i, word) in table.words().enumerate().filter(|(_, word)| !["0", "0.0"].contains(word)) {
            let number = parse_number(word).map_err(|fault| table.error(fault.cause()))?;
            if !number.is_zero() {
                held.reserve(1, || table.line)?;
                numbers.push((i, number));
            }
        }
        numbers.shrink_to_fit();
        Ok(Numbers::Listed(numbers))
    }

    /// Lists the entries that decide the row for the parents' values, in the order of the file.
    pub fn find(&self, assignment: &[usize], found: &mut Vec<Match>, work: &mut Work) -> Result<()> {
        found.clear();
        for pattern in &self.patterns {
            let in_force = pattern.entries.get(&pattern.named.index(assignment)).map_or(&[][..], Vec::as_slice);
            let per_entry = Work::ENTRY + self.parents.variables.len();
            work.spend(Work::ENTRY + pattern.named.variables.len() + in_force.len() * per_entry, self.line)?;
            found.extend(in_force.iter().map(|&i| (i, self.entries[i].listed.index(assignment) as usize)));
        }
        found.sort_unstable();
        let last_whole_row = found.iter().rposition(|&(i, _)| !matches!(self.entries[i].own, Choice::Value(_)));
        found.drain(..last_whole_row.unwrap_or(0));
        Ok(())
    }

    /// The line of the last of these entries.
    pub fn line_of(&self, found: &[Match]) -> usize {
        found.last().map_or(self.line, |&(i, _)| self.entries[i].line)
    }

    /// The reward that these entries give, unless it is 0.
    pub fn reward(&self, found: &[Match]) -> Option<&Q> {
        let &(i, row) = found.last()?;
        let Numbers::Listed(numbers) = &self.entries[i].numbers else { return None };
        sparse::entry(numbers, row)
    }

    /// The probabilities that these entries give.
    pub fn row(&self, found: &[Match]) -> Sparse<Q> {
        let width = self.variable.size();
        let mut cells = BTreeMap::new();
        let fill = |p: Q| (0..width).map(move |value| (value, p.clone()));
        for &(i, row) in found {
            match (&self.entries[i].numbers, self.entries[i].own) {
                (Numbers::Identity, _) => cells.extend([(row, Q::one())]),
                (Numbers::Uniform, _) => cells.extend(fill(count(width).recip())),
                (Numbers::Listed(numbers), Choice::Any) => {
                    cells.extend(sparse::entry(numbers, row).cloned().into_iter().flat_map(fill));
                }
                (Numbers::Listed(numbers), Choice::Each) => {
                    let [start, end] = [row, row + 1].map(|row| numbers.partition_point(|(at, _)| *at < row * width));
                    cells.extend(numbers[start..end].iter().map(|(at, p)| (at % width, p.clone())));
                }
                (Numbers::Listed(numbers), Choice::Value(value)) => {
                    cells.remove(&value);
                    cells.extend(sparse::entry(numbers, row).map(|p| (value, p.clone())));
                }
            }
        }
        cells.into_iter().collect()
    }
}

fn own_variable<'a>(element: &Element, role: Role, variables: &'a Variables) -> Result<&'a Variable> {
    // The name of a reward variable is in no list, so it may hold a space.
    let variable = variables.find(element.text()).map_err(|cause| match element.words().count() {
        1 => element.error(cause),
        _ => element.error("`<Var>` must name one variable; give a joint law as a `<CondProb>` for each"),
    })?;
    if variable.role != role {
        let (name, is, wanted) = (quoted(&variable.name), variable.role.describe(), role.describe());
        return Err(element.error(format!("{name} is {is}, but `<Var>` here must be {wanted}")));
    }
    Ok(variable)
}

fn parents<'a>(element: &Element, role: Role, variables: &'a Variables) -> Result<Space<'a>> {
    let allowed: &[Role] = match role {
        Role::State => &[Role::State],
        Role::NextState => &[Role::Action, Role::State, Role::NextState],
        Role::Observation => &[Role::Action, Role::NextState, Role::Observation],
        Role::Action | Role::Reward => &[Role::Action, Role::State, Role::NextState, Role::Observation],
    };
    let mut parents: Vec<&Variable> = Vec::new();
    for word in element.words().filter(|_| !element.text().eq_ignore_ascii_case("null")) {
        let parent = variables.find(word).map_err(|cause| element.error(cause))?;
        if !allowed.contains(&parent.role) {
            let (name, is) = (quoted(word), parent.role.describe());
            return Err(element.error(format!("{name} is {is}, which cannot be a parent of {}", role.describe())));
        }
        if parents.iter().any(|earlier| earlier.slot == parent.slot) {
            return Err(element.error(format!("the parent {} is given twice", quoted(word))));
        }
        parents.push(parent);
    }
    Ok(Space { variables: parents })
}
