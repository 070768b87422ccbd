//! The Coq files that a project needs beside its statements.

use super::names::words;
use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

/// The name and text of each of these files in a folder of `proofs`.
macro_rules! embedded {
    ($folder:literal: $($name:ident)*) => {
        &[$((
            stringify!($name),
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/proofs/", $folder, "/", stringify!($name), ".v")),
        )),*]
    };
}

/// What the language means.
pub const LANGUAGE: &[(&str, &str)] = embedded!("language":
    Numbers Arrays Algebra Histories Models Recursion Quantities Types Predictions Parameters Psr Language);

/// How Coq computes a statement on an instance.
const COMPUTE: &[(&str, &str)] = embedded!("compute":
    Twins ListTwins NumberTwins Memory Terms PolicyForms Translation Elementary ArrayTwins ModelTwins PolicyTwins
    Witnesses Elimination PsrTwins Spectra Planning FormTwins Observability LeftInverses ComputedRules);

/// The facts that those rest on.
const LIBRARY: &[(&str, &str)] = embedded!("library":
    Basics Sums Unfolding Matrices RowSpace Rank PseudoInverse Laws Forms RankInMathComp Determinant Spanners Designs);

/// The file that has the twin of each word, where that is not among the imports of `Witnesses`.
const TWINS: [(&str, &str); 10] = [
    ("rank", "Elimination"),
    ("pinv", "Elimination"),
    ("eigenvalue", "Spectra"),
    ("is_semidefinite_matrix", "Spectra"),
    ("policy_maximum", "FormTwins"),
    ("is_psr", "PsrTwins"),
    ("observability", "Observability"),
    ("left_inverse_norm", "LeftInverses"),
    ("is_spanner_rule", "ComputedRules"),
    ("is_design_rule", "ComputedRules"),
];

/// The text of each definition of the language, by its name.
static DEFINITIONS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let sentences = LANGUAGE.iter().flat_map(|(_, text)| text.split(".\n"));
    let definitions = sentences.filter_map(|own| own.split_once("Definition ").or(own.split_once("Fixpoint ")));
    definitions.filter_map(|(_, text)| Some((words(text).next()?, text))).collect()
});

/// What is reached from the `roots` by taking the `next` of each.
fn closure<'a, Next: IntoIterator<Item = &'a str>>(
    roots: impl IntoIterator<Item = &'a str>,
    next: impl Fn(&str) -> Next,
) -> BTreeSet<&'a str> {
    let (mut found, mut waiting) = (BTreeSet::new(), Vec::from_iter(roots));
    while let Some(own) = waiting.pop() {
        if found.insert(own) {
            waiting.extend(next(own));
        }
    }
    found
}

/// The words of a text, and of the language's definitions that it rests on.
pub fn words_behind(text: &str) -> BTreeSet<&str> {
    closure(words(text), |word| words(DEFINITIONS.get(word).copied().unwrap_or_default()))
}

/// The files that it takes to compute these words.
pub fn twins_of(words: &BTreeSet<&str>) -> BTreeSet<&'static str> {
    TWINS.iter().filter(|(word, _)| words.contains(word)).map(|(_, file)| *file).chain(["Witnesses"]).collect()
}

/// The name and text of the language's files, of these, and of all that they import.
pub fn with_imports<'a>(names: impl IntoIterator<Item = &'a str>) -> impl Iterator<Item = (String, String)> {
    let all = || LANGUAGE.iter().chain(LIBRARY).chain(COMPUTE);
    let imports = |name: &str| {
        let lines = all().find(|(own, _)| *own == name).into_iter().flat_map(|(_, text)| text.lines());
        lines.filter_map(|line| line.strip_prefix("From Pomcheck Require ")).flat_map(|line| words(line).skip(1))
    };
    let needed = closure(names.into_iter().chain(["Language"]), |name| {
        imports(name).map(|own| -> &'a str { own }).collect::<Vec<_>>()
    });
    all().filter(move |(name, _)| needed.contains(name)).map(|(name, text)| (format!("{name}.v"), (*text).to_owned()))
}
