//! A lemma as a paper would state it, typeset from the typed tree alone.
//!
//! The result is `align*` blocks of plain ASCII, which are at once LaTeX (with amsmath and amssymb)
//! and KaTeX in display mode. Neither breaks a formula by itself, so `lines` does.

mod expressions;
mod glossary;
mod lines;
mod math;
mod names;
mod notation;
mod operators;
mod sentences;
mod types;

pub use expressions::relation_sign;
pub use glossary::{Glossary, label};
pub use math::{Height, Level, Math};
pub use names::{greek_command, greek_letter, word};
pub use operators::number;

use super::source::Span;
use super::tree::{Base, Clause, Expr, Function, GlobalKind, Item, Kind, Relation};
use crate::base::workers;
use names::Names;

/// How much is said of the notation and of the standard library.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Statement,
    Definitions,
}

pub fn typeset(lemma: &Item, detail: Detail) -> String {
    workers::on_deep_stack(|| {
        let items = with_families(lemma);
        lines::blocks(Printer::new(&items).lemma(&items, detail))
    })
}

/// The statement alone and in one piece, to stand in a display.
pub fn formula(lemma: &Item) -> String {
    workers::on_deep_stack(|| {
        let items = with_families(lemma);
        lines::aligned(&Printer::new(&items).lemma(&items, Detail::Statement)[1..])
    })
}

/// The claim of a conjecture.
pub fn claim(conjecture: &Item) -> Math {
    workers::on_deep_stack(|| {
        let claims = conjecture
            .clauses
            .iter()
            .filter_map(|clause| if let Clause::Claim(claim) = clause { Some(claim) } else { None });
        let mut printer = Printer::new(&[conjecture]);
        Math::list(claims.map(|claim| printer.expression(claim)))
    })
}

/// As [`typeset`], for LaTeX alone: flush left, and in one block within which a page may end.
pub fn in_running_text(lemma: &Item, detail: Detail) -> String {
    workers::on_deep_stack(|| {
        let items = with_families(lemma);
        lines::breakable(&Printer::new(&items).lemma(&items, detail), true)
    })
}

/// One formula, in as many lines as it needs.
pub fn display(formula: Math) -> String {
    lines::breakable(&[lines::Paragraph { indent: 0, text: formula, is_heading: false }], false)
}

/// What is in scope, and what has been used so far.
struct Printer<'a> {
    item: &'a Item,
    names: Names,
    locals: Vec<&'a str>,
    /// The lemma, with the place of the model whose sizes are plain S, A, O and H.
    main_model: Option<(Span, usize)>,
    /// In a subscript or a superscript, where nothing is stacked.
    is_in_script: bool,
    /// In a definition that is used at several types, so that the notation cannot depend on them.
    is_untyped: bool,
    counts_from_zero: bool,
    /// A vector or matrix is built over a range that need not start at 0.
    shifts_indices: bool,
    /// Each piece of notation that was used, with its meaning.
    legend: Vec<Math>,
    /// A comparison to keep when it is printed: its sides as they are written, and its relation.
    sought: Option<([&'a str; 2], Relation)>,
    found: Option<glossary::Comparison>,
}

impl<'a> Printer<'a> {
    fn new(items: &[&'a Item]) -> Self {
        let lemma = items[0];
        let main_model = lemma
            .givens()
            .find(|(_, indices, domain)| indices.is_empty() && matches!(domain.base, Base::Pomdp(None)))
            .map(|(place, ..)| place)
            .or_else(|| lemma.globals.iter().position(|global| matches!(global.kind, GlobalKind::Implicit)))
            .map(|place| (lemma.span, place));
        Self {
            item: lemma,
            names: Names::of(items),
            locals: Vec::new(),
            main_model,
            is_in_script: false,
            is_untyped: false,
            counts_from_zero: false,
            shifts_indices: false,
            legend: Vec::new(),
            sought: None,
            found: None,
        }
    }
}

/// The lemma, and then each family that it names, directly or through another.
fn with_families(lemma: &Item) -> Vec<&Item> {
    let (mut items, mut done) = (vec![lemma], 0);
    while let Some(item) = items.get(done) {
        for expression in expressions_of(item) {
            if let Kind::Member(family, _) = &expression.kind
                && items.iter().all(|known| known.span != family.span)
            {
                items.push(family);
            }
        }
        done += 1;
    }
    items
}

fn own_functions(item: &Item) -> impl Iterator<Item = &Function> {
    item.functions.iter().filter(|function| !function.span.is_standard)
}

/// Every expression that the user wrote for an item, with all that are within it.
fn expressions_of(item: &Item) -> Vec<&Expr> {
    let mut all: Vec<&Expr> = own_functions(item).map(|function| &function.body).collect();
    for clause in &item.clauses {
        match clause {
            Clause::Assume(body) | Clause::Claim(body) | Clause::Part(_, _, body) => all.push(body),
            Clause::Global(place) => match &item.globals[*place].kind {
                GlobalKind::Let(body) | GlobalKind::Parameter(body) => all.push(body),
                GlobalKind::Given { indices, domain } => {
                    all.extend(indices.iter().flat_map(|index| index.range.parts()));
                    all.extend(types::expressions_of(domain));
                }
                GlobalKind::Constant { .. } | GlobalKind::Implicit => {}
            },
        }
    }
    let mut done = 0;
    while let Some(expression) = all.get(done) {
        all.extend(expression.parts());
        done += 1;
    }
    all
}
