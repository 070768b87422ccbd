//! The user's names as Coq identifiers that capture nothing.

use super::files::LANGUAGE;
use itertools::Itertools;
use std::collections::HashSet;
use std::sync::LazyLock;

/// Coq's keywords, and what a statement takes from the standard library or binds itself.
const OF_COQ: &str = "_ as at by cofix else end exists exists2 fix for forall fun if If in is let match mod of return then \
    using where with Prop SProp Set Type Axiom CoFixpoint Definition Fixpoint Hypothesis Parameter Theorem Variable \
    True False R Z IZR Rabs Rmax Rmin In sqrt ln exp powerRZ tt unit list nil pair λ \
    self self_exists arguments place spanner design";

/// In a pattern, these are no variables.
const CONSTRUCTORS: &str = "S O I left right inleft inright inl inr Some None true false cons conj exist existT Eq Lt Gt \
    Z0 Zpos Zneg N0 Npos xH xI xO Qmake identity_refl eq_refl Model Policy Choices From_tables From_likelihood \
    From_operators In_initial In_emission In_transition In_start In_operator";

/// The ends of the names that are made from those of definitions and lemmas.
const ENDINGS: [&str; 11] = [
    "_exists",
    "_step",
    "_surely",
    "_possibly",
    "_reached",
    "_hypotheses",
    "_claims",
    "_statement",
    "_nonvacuous",
    "_refuted",
    "_instance",
];

/// The identifiers of a Coq text, and its keywords.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '\''))
        .map(|word| word.trim_start_matches('\''))
        .filter(|word| !word.is_empty())
}

/// Each name that the language's files define: the word after a keyword, and constructors and fields.
static DEFINED: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    let is_keyword = |word| ["Definition", "Fixpoint", "Inductive", "Record", "Class"].contains(&word);
    let definitions = LANGUAGE.iter().flat_map(|(_, text)| words(text).tuple_windows());
    let members =
        "Vector Matrix indices entry rows columns cell first_seen extend states actions observations horizon discount";
    definitions.filter_map(|(keyword, name)| is_keyword(keyword).then_some(name)).chain(words(members)).collect()
});

pub fn is_constructor(name: &str) -> bool {
    CONSTRUCTORS.split(' ').any(|own| own == name)
}

pub fn is_defined(name: &str) -> bool {
    DEFINED.contains(name)
}

/// With only the letters that Coq is sure to take, and never two `_` in a row, which mark a second definition of a name.
pub fn plain(name: &str) -> String {
    let letter = |c: char| match c {
        '_' | '\'' | 'α'..='ω' | 'Α'..='Ρ' | 'Σ'..='Ω' => c.to_string(),
        '-' | '.' | ':' => "_".to_owned(),
        _ if c.is_ascii_alphanumeric() => c.to_string(),
        _ => format!("u{:x}", u32::from(c)),
    };
    let letters: String = name.chars().map(letter).collect();
    let start = if letters.starts_with(|c: char| c.is_alphabetic()) { "" } else { "x" };
    start.chars().chain(letters.chars().dedup_by(|x, y| (*x, *y) == ('_', '_'))).collect()
}

/// The name, with as many primes as keep it apart from Coq's names and from those that are taken.
pub fn fresh(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = plain(name);
    while is_taken(&name)
        || is_defined(&name)
        || OF_COQ.split(' ').contains(&&*name)
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
    {
        name.push('\'');
    }
    name
}

/// Of a `def` or a `let`. It leaves the constructors of Coq's own types to the proofs that follow.
pub fn of_definition(name: &str) -> String {
    fresh(name, |name| ["S", "O", "I"].contains(&name))
}
