//! Expressions and statements that print themselves as the text of a lemma, with as few brackets as it allows.

use itertools::Itertools;
use std::fmt;

#[derive(Clone)]
pub enum Term {
    Integer(i64),
    Name(&'static str),
    /// A function, or with `M.` before its name a member of the model.
    Call(&'static str, Vec<Term>),
    Index(Box<Term>, Vec<Term>),
    /// `-` or `not`.
    Prefix(&'static str, Box<Term>),
    /// Arithmetic, logic, or the `..` of a range.
    Infix(Box<Term>, &'static str, Box<Term>),
    Compare(Vec<Term>, Vec<&'static str>),
    If(Box<[Term; 3]>),
    /// `sum`, `E`, `for every` and their kin, with each variable and its range.
    Bind(&'static str, Vec<(&'static str, Term)>, Box<Term>),
}

pub fn infix(left: Term, sign: &'static str, right: Term) -> Term {
    Term::Infix(Box::new(left), sign, Box::new(right))
}

impl Term {
    /// How tightly it holds together.
    fn level(&self) -> u8 {
        match self {
            Self::If(_) | Self::Bind("for every" | "for some", ..) | Self::Infix(_, "implies", _) => 0,
            Self::Infix(_, "or", _) => 1,
            Self::Infix(_, "and", _) => 2,
            Self::Prefix("not", _) => 3,
            Self::Compare(..) | Self::Infix(_, "..", _) => 4,
            Self::Infix(_, "+" | "-", _) => 5,
            Self::Infix(_, "*" | "/", _) => 6,
            Self::Prefix(..) | Self::Integer(..0) => 7,
            Self::Infix(..) => 8,
            _ => 9,
        }
    }

    fn at(&self, level: u8) -> String {
        if self.level() < level { format!("({self})") } else { self.to_string() }
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let level = self.level();
        match self {
            Self::Integer(n) => write!(f, "{n}"),
            Self::Name(name) => f.write_str(name),
            Self::Call(name, arguments) if arguments.is_empty() => f.write_str(name),
            Self::Call(name, arguments) => write!(f, "{name}({})", arguments.iter().format(", ")),
            Self::Index(array, indices) => write!(f, "{}[{}]", array.at(9), indices.iter().format(", ")),
            Self::Prefix(sign, inner) => write!(f, "{sign} {}", inner.at(level)),
            Self::Infix(left, "implies", right) => write!(f, "{} implies {right}", left.at(1)),
            Self::Infix(left, "^", right) => write!(f, "{}^{}", left.at(9), right.at(7)),
            Self::Infix(left, "..", right) => write!(f, "{}..{}", left.at(5), right.at(5)),
            Self::Infix(left, sign, right) => write!(f, "{} {sign} {}", left.at(level), right.at(level + 1)),
            Self::Compare(operands, signs) => {
                let operands = operands.iter().map(|operand| operand.at(5));
                write!(f, "{}", operands.interleave(signs.iter().map(ToString::to_string)).format(" "))
            }
            Self::If(parts) => write!(f, "if {} then {} else {}", parts[0], parts[1], parts[2]),
            Self::Bind(word, variables, body) => {
                let sign = if *word == "E" { "~" } else { "in" };
                let variables =
                    variables.iter().map(|(name, range)| format!("{name} {sign} {}", range.at(4))).join(", ");
                if level == 0 {
                    write!(f, "{word} {variables}: {body}")
                } else {
                    write!(f, "{word}({variables}: {body})")
                }
            }
        }
    }
}
