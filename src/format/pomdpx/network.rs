//! The joint law of some variables, as the product of a conditional law for each.

use super::function::{Function, Match};
use super::variables::{Role, Space, Variables};
use super::work::Work;
use super::xml::Element;
use crate::base::error::{Error, Result, quoted};
use crate::base::limits;
use crate::exact::sparse::Sparse;
use crate::exact::{Q, ratio};
use crate::format::rows::Rows;
use crate::model::Row;
use itertools::Itertools;
use num_traits::One;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A place in a network's list of probabilities. A large flat table holds few different numbers,
/// so each product is worked out once, and equal rows are found without comparing fractions.
type Probability = usize;
const CERTAIN: Probability = 0;

/// What flattening counts against the limits.
pub struct Tally {
    pub rows: Rows,
    pub work: Work,
}

/// A conditional law, whose rows are checked and repaired when they are first used.
struct Factor<'a> {
    function: Function<'a>,
    rows: Vec<Sparse<Probability>>,
    by_entries: FxHashMap<Vec<Match>, usize>,
    /// The row for each combination of the parents, once known. It is empty if they are too many.
    by_parents: Vec<Option<u32>>,
}

pub struct Network<'a> {
    pub line: usize,
    pub space: Space<'a>,
    /// Each comes after those of its parents.
    factors: Vec<Factor<'a>>,
    probabilities: Vec<Q>,
    products: FxHashMap<[Probability; 2], Probability>,
    shared_rows: FxHashMap<Sparse<Probability>, Row>,
    /// Space to work in.
    found: Vec<Match>,
    outcomes: Sparse<Probability>,
}

impl<'a> Network<'a> {
    /// Reads the section `name` of the file, which gives the law of the variables with a role.
    pub fn read(root: &Element, name: &str, role: Role, variables: &'a Variables, held: &mut Rows) -> Result<Self> {
        let space = variables.space(role);
        let section = if space.variables.is_empty() { root.optional(name)? } else { Some(root.required(name)?) };
        let line = section.unwrap_or(root).line;
        let mut functions: Vec<Function> = Vec::new();
        for element in section.iter().flat_map(|section| &section.children) {
            let function = Function::read(element, role, variables, held)?;
            if functions.iter().any(|earlier| earlier.variable.slot == function.variable.slot) {
                return Err(element.error(format!("{} has a second `<CondProb>`", quoted(&function.variable.name))));
            }
            functions.push(function);
        }
        let is_given = |slot| functions.iter().any(|function| function.variable.slot == slot);
        if let Some(variable) = space.variables.iter().find(|variable| !is_given(variable.slot)) {
            return Err(Error::at(line, format!("`<{name}>` lacks a `<CondProb>` for {}", quoted(&variable.name))));
        }
        Ok(Self {
            line,
            space,
            factors: parents_first(functions)?.into_iter().map(Factor::new).collect(),
            probabilities: vec![Q::one()],
            products: FxHashMap::default(),
            shared_rows: FxHashMap::default(),
            found: Vec::new(),
            outcomes: Vec::new(),
        })
    }

    /// The joint law, given the other variables' values in the assignment. The number of each
    /// outcome is increased by `offset`.
    pub fn law(&mut self, assignment: &mut [usize], offset: usize, tally: &mut Tally) -> Result<Row> {
        self.outcomes.clear();
        self.branch(0, CERTAIN, assignment, tally)?;
        tally.rows.reserve(self.outcomes.len(), || self.line)?;
        self.outcomes.iter_mut().for_each(|(outcome, _)| *outcome += offset);
        self.outcomes.sort_unstable();
        if let Some(row) = self.shared_rows.get(&self.outcomes) {
            return Ok(Arc::clone(row));
        }
        let row: Row = Arc::new(self.outcomes.iter().map(|&(i, p)| (i, self.probabilities[p].clone())).collect());
        tally.rows.admit(row.iter().map(|(_, p)| p), || self.line)?;
        self.shared_rows.insert(self.outcomes.clone(), Arc::clone(&row));
        Ok(row)
    }

    /// Collects the outcomes in which the variables before `depth` have their values in the
    /// assignment, which has the probability `so_far`.
    fn branch(&mut self, depth: usize, so_far: Probability, assignment: &mut [usize], tally: &mut Tally) -> Result<()> {
        if depth == self.factors.len() {
            self.outcomes.push((self.space.index(assignment) as usize, so_far));
            return tally.work.spend(depth + Work::ENTRY, self.line);
        }
        let row = self.factors[depth].row(assignment, &mut self.found, &mut self.probabilities, tally)?;
        for i in 0..self.factors[depth].rows[row].len() {
            let (value, p) = self.factors[depth].rows[row][i];
            assignment[self.factors[depth].function.variable.slot] = value;
            let product = self.multiply(so_far, p, &mut tally.work)?;
            self.branch(depth + 1, product, assignment, tally)?;
        }
        Ok(())
    }

    fn multiply(&mut self, left: Probability, right: Probability, work: &mut Work) -> Result<Probability> {
        if left == CERTAIN || right == CERTAIN {
            return Ok(if left == CERTAIN { right } else { left });
        }
        if let Some(&product) = self.products.get(&[left, right]) {
            return Ok(product);
        }
        let (x, y) = (&self.probabilities[left], &self.probabilities[right]);
        let product = ratio(x.numer() * y.numer(), x.denom() * y.denom());
        work.spend_on(&product, self.line)?;
        work.spend(Work::KEPT, self.line)?;
        self.products.insert([left, right], self.probabilities.len());
        self.probabilities.push(product);
        Ok(self.probabilities.len() - 1)
    }
}

impl<'a> Factor<'a> {
    fn new(function: Function<'a>) -> Self {
        let combinations = Some(function.parents.len()).filter(|&count| count <= limits::ROWS);
        let by_parents = vec![None; combinations.unwrap_or(0)];
        Self { function, rows: Vec::new(), by_entries: FxHashMap::default(), by_parents }
    }

    /// The place in `rows` of the law for the parents' values.
    fn row(
        &mut self,
        assignment: &[usize],
        found: &mut Vec<Match>,
        probabilities: &mut Vec<Q>,
        tally: &mut Tally,
    ) -> Result<usize> {
        let function = &self.function;
        tally.work.spend(1 + function.parents.variables.len(), function.line)?;
        let known = usize::try_from(function.parents.index(assignment)).ok().and_then(|i| self.by_parents.get_mut(i));
        if let Some(Some(row)) = known {
            return Ok(*row as usize);
        }
        function.find(assignment, found, &mut tally.work)?;
        let row = match self.by_entries.get(found) {
            Some(&row) => row,
            None => {
                self.rows.push(checked_row(function, assignment, found, probabilities, tally)?);
                self.by_entries.insert(found.clone(), self.rows.len() - 1);
                self.rows.len() - 1
            }
        };
        if let Some(known) = known {
            *known = u32::try_from(row).ok();
        }
        Ok(row)
    }
}

/// The row that the entries found give, repaired if need be, with its numbers added to the list.
fn checked_row(
    function: &Function,
    assignment: &[usize],
    found: &[Match],
    probabilities: &mut Vec<Q>,
    tally: &mut Tally,
) -> Result<Sparse<Probability>> {
    let what = || {
        let condition = if function.parents.variables.is_empty() { "" } else { " given " };
        format!("the law of {}{condition}{}", quoted(&function.variable.name), function.parents.describe(assignment))
    };
    let line = function.line_of(found);
    if found.is_empty() {
        return Err(Error::at(line, format!("no `<Entry>` gives {}", what())));
    }
    let given = function.row(found);
    tally.work.spend(found.len().saturating_mul(Work::KEPT), line)?;
    given.iter().try_for_each(|(_, p)| tally.work.spend_on(p, line))?;
    let mut row: Sparse<Probability> = Vec::new();
    for (value, p) in tally.rows.law(given, || line, what)? {
        let is_repeated = row.last().is_some_and(|&(_, last)| probabilities[last] == p);
        if !p.is_one() && !is_repeated {
            probabilities.push(p.clone());
        }
        row.push((value, if p.is_one() { CERTAIN } else { probabilities.len() - 1 }));
    }
    Ok(row)
}

/// The functions in an order in which each comes after those of its parents.
fn parents_first(mut waiting: Vec<Function>) -> Result<Vec<Function>> {
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let is_waiting = |slot| waiting.iter().any(|function| function.variable.slot == slot);
        let is_ready = |function: &Function| !function.parents.variables.iter().any(|parent| is_waiting(parent.slot));
        let Some(ready) = waiting.iter().position(is_ready) else {
            let names = waiting.iter().map(|function| quoted(&function.variable.name)).join(", ");
            return Err(Error::at(waiting[0].line, format!("the parents form a cycle among {names}")));
        };
        ordered.push(waiting.remove(ready));
    }
    Ok(ordered)
}
