//! Pieces of Coq text, with brackets only where they are needed.

use itertools::Itertools;

/// What the indices of an array are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Index {
    Whole,
    History,
}

/// The Coq type of a value. A number is `Whole` where the text shows that it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Whole,
    Real,
    Statement,
    Vector(Index),
    Matrix(Index, Index),
    Model,
    Policy,
    History,
}

impl Index {
    pub fn sort(self) -> Sort {
        if self == Self::Whole { Sort::Whole } else { Sort::History }
    }
}

impl Sort {
    pub fn text(self) -> String {
        match self {
            Self::Whole => "Z".to_owned(),
            Self::Real => "R".to_owned(),
            Self::Statement => "Prop".to_owned(),
            Self::Vector(index) => format!("vector {}", index.sort().text()),
            Self::Matrix(rows, columns) => format!("matrix {} {}", rows.sort().text(), columns.sort().text()),
            Self::Model => "model".to_owned(),
            Self::Policy => "policy".to_owned(),
            Self::History => "history".to_owned(),
        }
    }
}

/// Coq's levels: the lower, the tighter.
const ATOM: u8 = 0;
const APPLICATION: u8 = 10;
const NEGATIVE: u8 = 35;
const COMPARISON: u8 = 70;
const NOT: u8 = 75;
const AND: u8 = 80;
const OR: u8 = 85;
const IMPLIES: u8 = 99;
const BINDER: u8 = 200;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Code {
    text: String,
    level: u8,
    /// It is arithmetic on whole numbers, so that it needs `%Z` in any other place.
    is_whole: bool,
    /// It holds arithmetic on reals, so that it needs `%R` inside `%Z`.
    has_real: bool,
}

impl Code {
    fn made_of<'a>(parts: impl IntoIterator<Item = &'a Self>, level: u8, text: String) -> Self {
        Self { text, level, is_whole: false, has_real: parts.into_iter().any(|part| part.has_real) }
    }

    pub fn name(name: impl Into<String>) -> Self {
        Self::made_of([], ATOM, name.into())
    }

    pub fn size(&self) -> usize {
        self.text.len()
    }

    /// Where any term may stand.
    pub fn text(&self) -> String {
        self.within(BINDER)
    }

    fn within(&self, level: u8) -> String {
        match (self.is_whole, self.level) {
            (true, ATOM) => format!("{}%Z", self.text),
            (true, _) => format!("({})%Z", self.text),
            _ => self.bracketed(level),
        }
    }

    fn bracketed(&self, level: u8) -> String {
        if self.level <= level { self.text.clone() } else { format!("({})", self.text) }
    }

    fn operand(&self, sort: Sort, level: u8) -> String {
        match sort {
            Sort::Whole if self.has_real => format!("({})%R", self.text),
            Sort::Whole => self.bracketed(level),
            _ => self.within(level),
        }
    }

    fn arithmetic(sort: Sort, level: u8, text: String) -> Self {
        Self { text, level, is_whole: sort == Sort::Whole, has_real: sort != Sort::Whole }
    }

    /// `digits` has no sign.
    pub fn numeral(sort: Sort, digits: impl ToString) -> Self {
        Self::arithmetic(sort, ATOM, digits.to_string())
    }

    pub fn negative(&self, sort: Sort) -> Self {
        Self::arithmetic(sort, NEGATIVE, format!("- {}", self.operand(sort, APPLICATION)))
    }

    /// An operation on two numbers of this sort, or a comparison of them.
    pub fn infix(&self, sign: &str, right: &Self, sort: Sort) -> Self {
        let (level, left_level) = match sign {
            "^" => (30, APPLICATION),
            "*" | "/" => (40, 40),
            "+" | "-" => (50, 50),
            _ => (COMPARISON, COMPARISON - 1),
        };
        Self::arithmetic(
            sort,
            level,
            format!("{} {sign} {}", self.operand(sort, left_level), right.operand(sort, level - 1)),
        )
    }

    pub fn apply<'a>(function: &str, arguments: impl IntoIterator<Item = &'a Self>) -> Self {
        let arguments = arguments.into_iter().collect_vec();
        let text = [function.to_owned()].into_iter().chain(arguments.iter().map(|each| each.within(ATOM))).join(" ");
        Self::made_of(arguments.iter().copied(), if arguments.is_empty() { ATOM } else { APPLICATION }, text)
    }

    pub fn tuple(parts: &[Self]) -> Self {
        match parts {
            [] => Self::name("tt"),
            [one] => one.clone(),
            _ => Self::made_of(parts, ATOM, format!("({})", parts.iter().map(Self::text).join(", "))),
        }
    }

    /// The function of a variable, or of a tuple of them, that this is the body of.
    pub fn of(&self, pattern: &str) -> Self {
        let quote = if pattern.starts_with('(') { "'" } else { "" };
        Self::made_of([self], BINDER, format!("fun {quote}{pattern} => {}", self.text()))
    }

    pub fn with(&self, pattern: &str, value: &Self) -> Self {
        let quote = if pattern.starts_with('(') { "'" } else { "" };
        Self::made_of([self, value], BINDER, format!("let {quote}{pattern} := {} in {}", value.text(), self.text()))
    }

    pub fn branch(&self, yes: &Self, no: &Self) -> Self {
        let text = format!("If {} then {} else {}", self.within(IMPLIES), yes.within(IMPLIES), no.text());
        Self::made_of([self, yes, no], BINDER, text)
    }

    pub fn not(&self) -> Self {
        Self::made_of([self], NOT, format!("~ {}", self.within(APPLICATION)))
    }

    fn joined(parts: &[Self], sign: &str, level: u8, none: &str) -> Self {
        match parts {
            [] => Self::name(none),
            [one] => one.clone(),
            _ => Self::made_of(parts, level, parts.iter().map(|part| part.within(level - 1)).join(sign)),
        }
    }

    pub fn all(parts: &[Self]) -> Self {
        Self::joined(parts, " /\\ ", AND, "True")
    }

    /// Their conjunction, with a line for each.
    pub fn all_on_lines(parts: &[Self]) -> String {
        Self::joined(parts, "\n/\\ ", AND, "True").text()
    }

    pub fn any(parts: &[Self]) -> Self {
        Self::joined(parts, " \\/ ", OR, "False")
    }

    pub fn implies(&self, conclusion: &Self) -> Self {
        Self::made_of([self, conclusion], IMPLIES, format!("{} -> {}", self.within(OR), conclusion.within(IMPLIES)))
    }
}

/// What must be so for something to exist.
#[derive(Clone, Debug, Default)]
pub struct Conditions(Vec<Code>);

impl Conditions {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn size(&self) -> usize {
        self.0.iter().map(Code::size).sum()
    }

    pub fn and(mut self, condition: Code) -> Self {
        if !self.0.contains(&condition) {
            self.0.push(condition);
        }
        self
    }

    pub fn and_all(self, more: &Self) -> Self {
        more.0.iter().cloned().fold(self, Self::and)
    }

    /// With `more` under a guard or a binder, unless it asks for nothing.
    pub fn and_under(self, more: &Self, guard: impl FnOnce(Code) -> Code) -> Self {
        if more.is_empty() { self } else { self.and(guard(more.code())) }
    }

    pub fn code(&self) -> Code {
        Code::all(&self.0)
    }

    pub fn imply(&self, statement: &Code) -> Code {
        if self.is_empty() { statement.clone() } else { self.code().implies(statement) }
    }

    pub fn beside(&self, statement: &Code) -> Code {
        if self.is_empty() { statement.clone() } else { Code::all(&[self.code(), statement.clone()]) }
    }
}
