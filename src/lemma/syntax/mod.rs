//! What was written, before any name has a meaning.

mod expressions;
mod items;
mod parser;
mod tokens;

pub use items::{conjecture, file};
pub use tokens::words;

use super::source::Span;
use crate::exact::Q;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub struct Item {
    /// The place of its keyword.
    pub start: usize,
    pub name: Name,
    /// The names after `in`.
    pub settings: Vec<Name>,
    pub kind: ItemKind,
}

#[derive(Debug)]
pub enum ItemKind {
    Definition(Definition),
    Lemma(Vec<Clause>),
    Setting(Vec<Clause>),
    /// Its parameters with their defaults, and its clauses.
    Family(Vec<(Name, Expr)>, Vec<Clause>),
    Bound(Vec<Clause>),
    /// It has a syntax error, so its uses are not looked into.
    Broken,
}

/// What follows the name in a `def`, a `let` or a table of a family.
#[derive(Debug)]
pub struct Definition {
    pub parameters: Vec<Name>,
    pub body: Expr,
}

#[derive(Debug)]
pub enum Clause {
    /// Each name with its indices, as in `given T(a in A): kernel(S, S)`.
    Given(Vec<(Name, Vec<Binder>)>, Box<Domain>),
    Let(Name, Definition),
    Assume(Expr),
    /// With the least value that it may have.
    Constant(Name, Option<Expr>),
    Claim(Expr),
    /// A size or a table of a family, or the episodes of a bound. The name is in lower case.
    Part(Name, Definition),
}

/// The type of a `given`, such as `observable(1/2) pomdp like M`.
#[derive(Debug)]
pub struct Domain {
    /// The properties, and last the type itself, each with its arguments.
    pub words: Vec<(Name, Vec<Expr>)>,
    pub like: Option<Expr>,
    pub within: Option<Within>,
    pub span: Span,
}

#[derive(Debug)]
pub enum Within {
    Range(Range),
    /// Each end, with whether it is open.
    Interval(Box<[(Expr, bool); 2]>),
}

#[derive(Debug)]
pub struct Expr {
    pub span: Span,
    pub kind: Kind,
}

#[derive(Debug)]
pub enum Kind {
    Number(Q),
    Name(Name),
    Call(Name, Vec<Expr>),
    /// `M.name`, or `M.name(...)`.
    Member(Box<Expr>, Name, Vec<Expr>),
    Index(Box<Expr>, Vec<Expr>),
    Negate(Box<Expr>),
    /// The first operand, and then each operation in turn.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    If(Box<[Expr; 3]>),
    /// `sum(i in N: X)` and its kin.
    Fold(Name, Vec<Binder>, Box<Expr>),
    /// Each operand against the next.
    Compare(Vec<Expr>, Vec<Relation>),
    Not(Box<Expr>),
    Join(Quantifier, Vec<Expr>),
    Implies(Box<[Expr; 2]>),
    Quantified(Quantifier, Vec<Binder>, Box<Expr>),
}

/// Some variables, each of which runs over the same range.
#[derive(Debug)]
pub struct Binder {
    pub names: Vec<Name>,
    pub range: Range,
}

#[derive(Debug)]
pub enum Range {
    /// None is written, as in `for every h:`.
    Steps,
    Between(Box<[Expr; 2]>),
    /// A size, or a call such as `rows(K)`.
    Of(Box<Expr>),
    Law(Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

/// `and` and `for every`, or `or` and `for some`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    Every,
    Some,
}

impl Operator {
    pub fn sign(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Power => "^",
        }
    }
}

impl Relation {
    pub const ALL: [Self; 6] = [Self::Less, Self::AtMost, Self::Equal, Self::Unequal, Self::AtLeast, Self::Greater];

    pub fn sign(self) -> &'static str {
        match self {
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Equal => "==",
            Self::Unequal => "!=",
            Self::AtLeast => ">=",
            Self::Greater => ">",
        }
    }

    /// JSON files write an equation with one `=`.
    pub fn json_sign(self) -> &'static str {
        if self == Self::Equal { "=" } else { self.sign() }
    }

    /// What holds between the same sides exactly where this does not.
    pub fn negated(self) -> Self {
        match self {
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::AtLeast => Self::Less,
            Self::Greater => Self::AtMost,
        }
    }

    pub fn admits(self, order: std::cmp::Ordering) -> bool {
        match self {
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::AtLeast => order.is_ge(),
            Self::Greater => order.is_gt(),
        }
    }
}

impl Range {
    fn expressions(&self) -> &[Expr] {
        match self {
            Self::Steps => &[],
            Self::Between(ends) => &ends[..],
            Self::Of(inner) | Self::Law(inner) => std::slice::from_ref(inner),
        }
    }
}

impl Clause {
    /// The names that it introduces.
    pub fn names(&self) -> Vec<&Name> {
        match self {
            Self::Given(names, _) => names.iter().map(|(name, _)| name).collect(),
            Self::Let(name, _) | Self::Constant(name, _) => vec![name],
            Self::Assume(_) | Self::Claim(_) | Self::Part(..) => Vec::new(),
        }
    }

    /// Its outermost expressions.
    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Self::Given(names, domain) => {
                let indices = names.iter().flat_map(|(_, binders)| binders).flat_map(|own| own.range.expressions());
                let within = match &domain.within {
                    Some(Within::Range(range)) => range.expressions().iter().collect(),
                    Some(Within::Interval(ends)) => ends.iter().map(|(end, _)| end).collect(),
                    None => Vec::new(),
                };
                let arguments = domain.words.iter().flat_map(|(_, arguments)| arguments);
                indices.chain(arguments).chain(&domain.like).chain(within).collect()
            }
            Self::Let(_, definition) | Self::Part(_, definition) => vec![&definition.body],
            Self::Assume(body) | Self::Claim(body) => vec![body],
            Self::Constant(_, least) => least.iter().collect(),
        }
    }
}

impl Expr {
    /// Calls `visit` on this expression and on every one within it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        let ranges = |binders: &'a [Binder]| binders.iter().flat_map(|binder| binder.range.expressions());
        let parts: Vec<&Self> = match &self.kind {
            Kind::Number(_) | Kind::Name(_) => Vec::new(),
            Kind::Call(_, all) | Kind::Compare(all, _) | Kind::Join(_, all) => all.iter().collect(),
            Kind::Member(first, _, rest) | Kind::Index(first, rest) => [&**first].into_iter().chain(rest).collect(),
            Kind::Negate(inner) | Kind::Not(inner) => vec![inner],
            Kind::Chain(first, rest) => [&**first].into_iter().chain(rest.iter().map(|(_, operand)| operand)).collect(),
            Kind::If(all) => all.iter().collect(),
            Kind::Implies(both) => both.iter().collect(),
            Kind::Fold(_, binders, body) | Kind::Quantified(_, binders, body) => {
                ranges(binders).chain([&**body]).collect()
            }
        };
        for part in parts {
            part.walk(visit);
        }
    }
}
