//! The tree of a conjecture. Its parser has checked the kinds: a term is a number, and a statement
//! is true or false.

use crate::belief::Prior;
use crate::error::{Error, printable};
use crate::exact::Q;
use crate::quantities::Quantity;
use textwrap::core::display_width;

/// Bytes of the text.
pub type Span = std::ops::Range<usize>;

pub struct Term {
    pub span: Span,
    pub kind: TermKind,
}

pub enum TermKind {
    Number(Q),
    /// The position of S, A, O or H in [`SIZES`].
    Size(usize),
    /// Bound by the range at this depth, counted from the outermost.
    Variable(usize),
    Quantity(Box<Reference>),
    Unary(Unary, Box<Term>),
    /// The first term, and then each operation in turn.
    Chain(Box<Term>, Vec<(Binary, Term)>),
    Over(Binary, Box<Range>, Box<Term>),
}

pub const SIZES: [&str; 4] = ["S", "A", "O", "H"];

#[derive(Clone, Copy, PartialEq)]
pub enum Unary {
    Minus,
    Abs,
    Sqrt,
    Ln,
    Log2,
    Exp,
    Floor,
    Ceil,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
}

pub struct Reference {
    /// As it is shown: `gamma`, where a step of it is read from `gamma_per_step`.
    pub name: &'static str,
    pub quantity: &'static Quantity,
    pub of_other: bool,
    /// The length of the tests or of the window.
    pub length: Option<Term>,
    pub prior: Prior,
    pub index: Option<Term>,
}

pub struct Range {
    pub variable: String,
    pub first: Term,
    pub last: Term,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

pub const RELATIONS: [(&str, Relation); 6] = [
    ("<", Relation::Less),
    ("<=", Relation::AtMost),
    ("==", Relation::Equal),
    ("!=", Relation::Unequal),
    (">=", Relation::AtLeast),
    (">", Relation::Greater),
];

impl Relation {
    pub fn sign(self) -> &'static str {
        RELATIONS.iter().find(|(_, relation)| *relation == self).expect("every relation has a sign").0
    }
}

pub enum Statement {
    /// Each term against the next.
    Compare(Vec<Term>, Vec<Relation>),
    Exists(Term),
    Not(Box<Statement>),
    Join(Quantifier, Vec<Statement>),
    Implies(Box<[Statement; 2]>),
    Over(Quantifier, Box<Range>, Box<Statement>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Quantifier {
    Every,
    Some,
}

/// What is wrong with a part of the text.
#[derive(Debug)]
pub struct Fault {
    span: Span,
    cause: String,
}

impl Fault {
    pub fn new(span: &Span, cause: impl Into<String>) -> Self {
        Self { span: span.clone(), cause: cause.into() }
    }

    /// The cause and its column, over the text with a mark under the place.
    pub fn shown_in(self, text: &str, role: &str) -> Error {
        const CONTEXT: usize = 60;
        let clean = |part: &str| printable(&part.replace(char::is_whitespace, " "));
        let (before, after) = text.split_at(self.span.start);
        let column = before.chars().count();
        let lead: String = before.chars().skip(column.saturating_sub(CONTEXT)).collect();
        let rest: String = after.chars().take(CONTEXT).collect();
        let cut = |is_cut: bool| if is_cut { "..." } else { "" };
        let lead = format!("{}{}", cut(lead.len() < before.len()), clean(&lead));
        let marked = display_width(&clean(&rest[..self.span.len().min(rest.len())])).max(1);
        Error::new(format!(
            "the {role}, column {}: {}\n  {lead}{}{}\n  {}{}",
            column + 1,
            self.cause,
            clean(&rest),
            cut(rest.len() < after.len()),
            " ".repeat(display_width(&lead)),
            "^".repeat(marked)
        ))
    }
}
