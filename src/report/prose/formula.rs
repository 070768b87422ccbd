//! One word as a formula.

use crate::lemma::tex::{greek_command, greek_letter};

#[derive(Clone, Debug, PartialEq)]
pub enum Atom {
    /// Digits, perhaps with a point.
    Number(String),
    /// A mantissa and a power of ten.
    Scientific(String, String),
    Fraction(String, String),
    Variable(char),
    /// An upright word, such as `ln` or the subscript of `d_lin`.
    Name(String),
    Sign(char),
    Raised(Vec<Atom>),
    Lowered(Vec<Atom>),
}

const RELATIONS: &str = "=<>≤≥≠≈∈";
const OPERATIONS: &str = "+−×·/";
const OTHER_SIGNS: &str = "()[]|‖,…√⌈⌉∞";
const SPELLINGS: [(&str, char); 7] =
    [("<=", '≤'), (">=", '≥'), ("!=", '≠'), ("==", '='), ("-", '−'), ("*", '·'), ("'", '′')];
const FUNCTIONS: [&str; 10] = ["ln", "log", "exp", "min", "max", "sqrt", "abs", "floor", "ceil", "sum"];
/// Raised and lowered characters, and the same on the line.
const RAISED: [&str; 2] = ["⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿᵀ", "0123456789+-n⊤"];
const LOWERED: [&str; 2] = ["₀₁₂₃₄₅₆₇₈₉", "0123456789"];
/// Of scripts within scripts.
const DEEPEST: usize = 2;

impl Atom {
    pub fn is_relation(&self) -> bool {
        matches!(self, Self::Sign(sign) if RELATIONS.contains(*sign))
    }

    pub fn is_operation(&self) -> bool {
        matches!(self, Self::Sign(sign) if OPERATIONS.contains(*sign))
    }

    pub fn is_script(&self) -> bool {
        matches!(self, Self::Raised(_) | Self::Lowered(_))
    }
}

fn take<'a>(rest: &mut &'a str, belongs: impl Fn(char) -> bool) -> &'a str {
    let taken;
    (taken, *rest) = rest.split_at(rest.find(|c| !belongs(c)).unwrap_or(rest.len()));
    taken
}

fn number(rest: &mut &str) -> Atom {
    let digits_after = |rest: &mut &str, mark: &str| {
        let mut after = rest.strip_prefix(mark).filter(|after| after.starts_with(|c: char| c.is_ascii_digit()))?;
        let digits = take(&mut after, |c| c.is_ascii_digit());
        *rest = after;
        Some(format!("{mark}{digits}"))
    };
    let mantissa = take(rest, |c| c.is_ascii_digit()).to_owned() + &digits_after(rest, ".").unwrap_or_default();
    match digits_after(rest, "e").or_else(|| digits_after(rest, "e-")) {
        Some(power) => Atom::Scientific(mantissa, power[1..].to_owned()),
        None => Atom::Number(mantissa),
    }
}

fn variable(letters: &str) -> Option<Atom> {
    match letters.as_bytes() {
        [only] if only.is_ascii_alphabetic() => Some(Atom::Variable(char::from(*only))),
        _ => greek_letter(letters).map(Atom::Variable),
    }
}

/// What follows `^`: a group in brackets, or one number or variable with its sign.
fn exponent<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let whole = *rest;
    let Some(inside) = rest.strip_prefix(['(', '{']) else {
        *rest = rest.strip_prefix('-').unwrap_or(rest);
        match rest.starts_with(|c: char| c.is_ascii_digit()) {
            true => _ = number(rest),
            false => _ = take(rest, char::is_alphabetic),
        }
        return Some(&whole[..whole.len() - rest.len()]);
    };
    let mut depth = 1;
    let end = inside.find(|c| {
        depth += i32::from(matches!(c, '(' | '{')) - i32::from(matches!(c, ')' | '}'));
        depth == 0
    })?;
    *rest = &inside[end + 1..];
    Some(&inside[..end])
}

/// The script that the rest begins with, if it does. The inner `None` is for one that cannot be read.
fn script(rest: &mut &str, depth: usize) -> Option<Option<Atom>> {
    let on_the_line = |rest: &mut &str, [shifted, plain]: [&str; 2]| {
        let level = |c| shifted.chars().zip(plain.chars()).find(|(own, _)| *own == c).map(|(_, plain)| plain);
        Some(take(rest, |c| level(c).is_some()).chars().filter_map(level).collect::<String>()).filter(|s| !s.is_empty())
    };
    if let Some(after) = rest.strip_prefix('^') {
        *rest = after;
        return Some(exponent(rest).and_then(|inside| atoms(inside, depth + 1)).map(Atom::Raised));
    } else if let Some(after) = rest.strip_prefix('_') {
        *rest = after;
        let index = take(rest, |c| c.is_ascii_alphanumeric());
        let name = || (1..=5).contains(&index.len()).then(|| vec![Atom::Name(index.to_owned())]);
        return Some(atoms(index, depth + 1).or_else(name).map(Atom::Lowered));
    } else if let Some(raised) = on_the_line(rest, RAISED) {
        let sign = (raised == "⊤").then(|| vec![Atom::Sign('⊤')]);
        return Some(sign.or_else(|| atoms(&raised, depth + 1)).map(Atom::Raised));
    }
    on_the_line(rest, LOWERED).map(|digits| Some(Atom::Lowered(vec![Atom::Number(digits)])))
}

fn atoms(word: &str, depth: usize) -> Option<Vec<Atom>> {
    let (mut all, mut rest) = (Vec::<Atom>::new(), word);
    let has_products = depth > 0 || word.contains(|c| "/^·²√".contains(c) || greek_command(c).is_some());
    while let Some(first) = rest.chars().next().filter(|_| depth <= DEEPEST) {
        if let Some(script) = script(&mut rest, depth) {
            let (script, mut earlier) = (script?, all.iter().rev().take_while(|atom| atom.is_script()));
            let is_double = earlier.any(|own| std::mem::discriminant(own) == std::mem::discriminant(&script));
            if is_double || matches!(all.last(), None | Some(Atom::Scientific(..))) {
                return None;
            }
            all.push(script);
        } else if first.is_ascii_digit() {
            all.push(number(&mut rest));
        } else if first.is_ascii_alphabetic() {
            let letters = take(&mut rest, |c| c.is_ascii_alphabetic());
            match variable(letters) {
                _ if rest.starts_with(|c: char| c.is_ascii_digit()) => return None,
                Some(variable) => all.push(variable),
                None if FUNCTIONS.contains(&letters) => all.push(Atom::Name(letters.to_owned())),
                None if has_products && letters.len() == 2 && letters.contains(char::is_uppercase) => {
                    all.extend(letters.chars().map(Atom::Variable))
                }
                None => return None,
            }
        } else if rest == "*" && matches!(all.last(), Some(Atom::Variable(_))) {
            all.push(Atom::Raised(vec![Atom::Sign('*')]));
            rest = "";
        } else if let Some(after) = rest.strip_prefix("..").filter(|after| !all.is_empty() && !after.is_empty()) {
            all.extend([',', '…', ','].map(Atom::Sign));
            rest = after;
        } else if let Some((spelling, sign)) = SPELLINGS.iter().find(|(spelling, _)| rest.starts_with(spelling)) {
            rest = &rest[spelling.len()..];
            // An apostrophe or a quotation mark is no prime.
            if *sign == '′' && (all.is_empty() || rest.starts_with(char::is_alphabetic)) {
                return None;
            }
            all.push(Atom::Sign(*sign));
        } else {
            let is_sign = [RELATIONS, OPERATIONS, OTHER_SIGNS].iter().any(|signs| signs.contains(first));
            all.push(if is_sign { Atom::Sign(first) } else { greek_command(first).map(|_| Atom::Variable(first))? });
            rest = &rest[first.len_utf8()..];
        }
    }
    (rest.is_empty() && !all.is_empty()).then_some(all)
}

/// `None` unless the whole word is a formula.
pub fn read(word: &str) -> Option<Vec<Atom>> {
    let is_unfinished = |all: &[Atom]| matches!(all, [_, .., last] if last.is_operation() || last.is_relation());
    let is_english = FUNCTIONS[1..].contains(&word);
    // "(-)" is a silent observation, and "/a/1" a path.
    atoms(word, 0)
        .filter(|all| !is_unfinished(all) && !is_english && word != "(-)" && (word == "/" || !word.starts_with('/')))
}

/// Whether a bracket is still to be closed.
pub fn is_open(atoms: &[Atom]) -> bool {
    let count = |signs: &str| atoms.iter().filter(|atom| matches!(atom, Atom::Sign(c) if signs.contains(*c))).count();
    count("([") > count(")]")
}

/// A quotient of whole numbers that is a term by itself becomes a fraction. A power of ten in a quotient gets brackets.
pub fn with_fractions(atoms: &[Atom]) -> Vec<Atom> {
    let ends_term = |atom: Option<&Atom>, signs: &str| {
        atom.is_none_or(|atom| atom.is_relation() || matches!(atom, Atom::Sign(sign) if signs.contains(*sign)))
    };
    let (mut all, mut rest) = (Vec::new(), atoms);
    while let [first, after @ ..] = rest {
        rest = after;
        match (first, after) {
            (Atom::Number(top), [Atom::Sign('/'), Atom::Number(bottom), after @ ..])
                if !top.contains('.')
                    && !bottom.contains('.')
                    && ends_term(all.last(), ",([+−")
                    && ends_term(after.first(), ",)]+−") =>
            {
                all.push(Atom::Fraction(top.clone(), bottom.clone()));
                rest = after;
            }
            (Atom::Scientific(..), _) if all.last() == Some(&Atom::Sign('/')) => {
                all.extend([Atom::Sign('('), first.clone(), Atom::Sign(')')])
            }
            _ => all.push(first.clone()),
        }
    }
    all
}
