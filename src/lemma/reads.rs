//! What the text of an item reads.

use super::tree::{Clause, Expr, GlobalKind, Item, Kind};

impl Expr {
    /// It, and every expression within it.
    pub fn descendants(&self) -> Vec<&Self> {
        let (mut found, mut next) = (vec![self], 0);
        while let Some(&expression) = found.get(next) {
            found.extend(expression.parts());
            next += 1;
        }
        found
    }
}

impl Item {
    /// Every expression in its clauses, `let`s, defaults and functions. Those in types are left out.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let clauses = self.clauses.iter().filter_map(|clause| match clause {
            Clause::Assume(body) | Clause::Claim(body) | Clause::Part(_, _, body) => Some(body),
            Clause::Global(place) => self.definition(*place),
        });
        clauses.chain(self.functions.iter().map(|function| &function.body)).flat_map(Expr::descendants)
    }

    /// The body of a `let`, or the default of a parameter.
    pub fn definition(&self, place: usize) -> Option<&Expr> {
        match &self.globals[place].kind {
            GlobalKind::Let(body) | GlobalKind::Parameter(body) => Some(body),
            _ => None,
        }
    }

    /// For each global, whether these expressions read it, directly or through definitions.
    pub fn globals_read<'a>(&'a self, mut waiting: Vec<&'a Expr>) -> Vec<bool> {
        let (mut is_read, mut is_called) = (vec![false; self.globals.len()], vec![false; self.functions.len()]);
        while let Some(expression) = waiting.pop() {
            waiting.extend(expression.parts());
            match expression.kind {
                Kind::Global(place) if !std::mem::replace(&mut is_read[place], true) => {
                    waiting.extend(self.definition(place));
                }
                Kind::Call(function, _) if !std::mem::replace(&mut is_called[function], true) => {
                    waiting.push(&self.functions[function].body);
                }
                _ => {}
            }
        }
        is_read
    }
}
