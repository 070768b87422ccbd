//! The user's names as symbols, no two alike.
//!
//! A single letter is italic and a word is sans-serif. Roman, bold and blackboard letters are left
//! to the notation, so no name can pass for a built-in.

use super::math::{Level, Math};
use super::{expressions_of, own_functions};
use crate::lemma::source::Span;
use crate::lemma::tree::{Clause, Item, Kind};
use itertools::Itertools;
use std::collections::{HashMap, HashSet};

/// Each letter that TeX has, with the characters for it. The Greek ones that are missing look Latin.
const LETTERS: &str = "alpha:α beta:β gamma:γ delta:δ varepsilon:ε epsilon:ϵ zeta:ζ eta:η theta:θ vartheta:ϑ iota:ι \
    kappa:κ lambda:λ mu:μµ nu:ν xi:ξ pi:π varpi:ϖ rho:ρ varrho:ϱ sigma:σ varsigma:ς tau:τ upsilon:υ phi:ϕ varphi:φ chi:χ \
    psi:ψ omega:ω Gamma:Γ Delta:Δ Theta:Θ Lambda:Λ Xi:Ξ Pi:Π Sigma:Σ Upsilon:Υ Phi:Φ Psi:Ψ Omega:Ω ell:ℓ";
/// Each accent, the letters that have it, and those letters without it.
const ACCENTS: [(&str, &str, &str); 6] = [
    ("acute", "áéíóúýćńśźÁÉÍÓÚ", "aeiouycnszAEIOU"),
    ("grave", "àèìòùÀÈ", "aeiouAE"),
    ("hat", "âêîôûŷĉĝĥŝŵÂÊÔĈĜĤŜ", "aeiouycghswAEOCGHS"),
    ("ddot", "äëïöüÄÖÜ", "aeiouAOU"),
    ("tilde", "ãñõÃÑÕ", "anoANO"),
    ("check", "čěňřšžČŠŽ", "cenrszCSZ"),
];
/// A longer word may be broken over lines.
const LONGEST_RUN: usize = 16;

fn letters() -> impl Iterator<Item = (&'static str, &'static str)> {
    LETTERS.split_whitespace().filter_map(|entry| entry.split_once(':'))
}

/// The command for a Greek letter, without its backslash.
pub fn greek_command(c: char) -> Option<&'static str> {
    (!c.is_ascii()).then(|| letters().find(|(_, own)| own.contains(c)))?.map(|(name, _)| name)
}

/// The Greek letter of this name, as a report writes it.
pub fn greek_letter(name: &str) -> Option<char> {
    let name = if matches!(name, "eps" | "epsilon") { "varepsilon" } else { name };
    letters().find(|(own, _)| *own == name)?.1.chars().next()
}

fn special_letter(c: char) -> Option<String> {
    let accented = ACCENTS.iter().find_map(|(accent, with, without)| {
        with.chars().zip(without.chars()).find(|(own, _)| *own == c).map(|(_, bare)| format!(r"\{accent}{{{bare}}}"))
    });
    accented.or_else(|| greek_command(c).map(|name| format!(r"\{name}")))
}

/// The TeX of a text that is one letter, or the name of one.
fn letter(text: &str) -> Option<String> {
    match text.chars().exactly_one() {
        Ok(c) if c.is_ascii_alphabetic() => Some(text.to_owned()),
        Ok(c) => special_letter(c),
        Err(_) if text == "eps" => Some(r"\varepsilon".to_owned()),
        Err(_) => letters().find(|(name, _)| *name == text).map(|(name, _)| format!(r"\{name}")),
    }
}

/// A letter that pdflatex does not have is shown as its code point.
pub fn word(font: &str, text: &str) -> Math {
    let character = |c: char| match c {
        '_' => r"\_".to_owned(),
        _ if c.is_ascii() => c.to_string(),
        _ => format!("{{{}}}", special_letter(c).unwrap_or_else(|| format!(r"\langle {:04X}\rangle", u32::from(c)))),
    };
    let text = in_ascii_marks(text);
    let (characters, run) = (text.chars().collect_vec(), if text.is_ascii() { LONGEST_RUN } else { LONGEST_RUN / 4 });
    let runs = characters.chunks(run).map(|run| format!(r"\{font}{{{}}}", run.iter().copied().map(character).join("")));
    runs.map(Math::new).reduce(|all, run| all.then(Math::last_resort()).then(run)).unwrap_or_default()
}

/// The letter of a name such as `mu_hat_1'`, and the name as that letter with its marks.
fn marked_letter(name: &str) -> Option<(String, Math)> {
    let bare = name.trim_end_matches('\'');
    let (primes, mut parts) = (name.len() - bare.len(), bare.split('_'));
    let head = parts.next()?;
    let stem = head.trim_end_matches(|c: char| c.is_ascii_digit());
    let (base, digits) = (letter(stem)?, &head[stem.len()..]);
    let (mut tex, mut is_starred, mut subscripts) = (base.clone(), false, Vec::new());
    for part in (!digits.is_empty()).then_some(digits).into_iter().chain(parts) {
        match part {
            "hat" | "tilde" | "bar" if tex == base => tex = format!(r"\{part}{{{base}}}"),
            "star" if !is_starred => is_starred = true,
            _ if part.is_empty() || part.contains('\'') => return None,
            _ if part.bytes().all(|c| c.is_ascii_digit()) => subscripts.push(part.to_owned()),
            _ => subscripts.push(letter(part).unwrap_or_else(|| word("mathsf", part).tex())),
        }
    }
    tex += &if is_starred { format!("^{{*{}}}", r"\prime".repeat(primes)) } else { "'".repeat(primes) };
    if !subscripts.is_empty() {
        tex += &format!("_{{{}}}", subscripts.join(","));
    }
    let symbol = Math::new(tex).at(if is_starred || primes > 0 { Level::Scripted } else { Level::Atom });
    (symbol.width < LONGEST_RUN as f32 / 2.0).then_some((base, symbol))
}

fn in_ascii_marks(name: &str) -> String {
    let plain = |c: char| match c {
        '′' => '\'',
        '₀'..='₉' => char::from(b'0' + (u32::from(c) - u32::from('₀')) as u8),
        _ => c,
    };
    name.chars().map(plain).collect()
}

/// How a name is printed if no other is in its way.
pub fn symbol(name: &str) -> Math {
    let name = in_ascii_marks(name);
    marked_letter(&name).map_or_else(|| word("mathsf", &name), |(_, symbol)| symbol)
}

/// A variable by its name alone, as scopes tell those apart; a function or a family also by where it is defined.
type Key = (String, Option<Span>);

#[derive(Default)]
pub struct Names {
    symbols: HashMap<Key, Math>,
    /// How many names have wanted each symbol.
    wanted: HashMap<String, usize>,
    letters: HashSet<String>,
    /// Some name, such as `αβ`, would pass for a product of its letters.
    pub has_greek_word: bool,
}

impl Names {
    /// Those of a lemma and of its families.
    pub fn of(items: &[&Item]) -> Self {
        let (mut variables, mut definitions) = (Vec::new(), Vec::new());
        for item in items {
            variables.extend(item.globals.iter().map(|global| &global.name));
            variables.extend(item.givens().flat_map(|(_, indices, _)| indices).map(|index| &index.name));
            for function in own_functions(item) {
                variables.extend(&function.parameters);
                definitions.push((&function.name, Some(function.span)));
            }
            for clause in &item.clauses {
                if let Clause::Part(_, indices, _) = clause {
                    variables.extend(indices);
                }
            }
            for expression in expressions_of(item) {
                if let Kind::Fold(_, binders, _) | Kind::Quantified(_, binders, _) = &expression.kind {
                    variables.extend(binders.iter().map(|binder| &binder.name));
                }
            }
        }
        let families = items[1..].iter().map(|family| (&family.name, Some(family.span)));
        let mut names = Self::default();
        for (name, span) in variables.into_iter().map(|name| (name, None)).chain(definitions).chain(families) {
            names.get(name, span);
            match marked_letter(&in_ascii_marks(name)) {
                Some((letter, _)) => _ = names.letters.insert(letter),
                None => names.has_greek_word |= name.chars().any(|c| letters().any(|(_, own)| own.contains(c))),
            }
        }
        names
    }

    /// Of two names that want one symbol, such as `mu` and `μ`, the second is underlined, and any more are numbered.
    pub fn get(&mut self, name: &str, definition: Option<Span>) -> Math {
        let unique = || {
            let symbol = symbol(name);
            let (tex, level) = (symbol.tex(), symbol.level);
            match *self.wanted.entry(tex.clone()).and_modify(|times| *times += 1).or_insert(1) {
                1 => symbol,
                2 => Math::new(format!(r"\underline{{{tex}}}")).at(level),
                times => Math::new(format!(r"\underset{{{times}}}{{\underline{{{tex}}}}}")).at(level),
            }
        };
        self.symbols.entry((name.to_owned(), definition)).or_insert_with(unique).clone()
    }

    /// A letter of the notation, such as the γ of a model. It is bold if the user has that letter too.
    pub fn reserved(&self, letter: &str) -> String {
        if self.letters.contains(letter) { format!(r"\boldsymbol{{{letter}}}") } else { letter.to_owned() }
    }
}
