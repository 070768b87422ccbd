//! Counts and lists in words.

use crate::base::error::printable;
use itertools::Itertools;

/// Such as "1 misprint" or "2 misprints".
pub fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

/// Each count that is not 0, with its words.
pub fn counts<'a>(parts: impl IntoIterator<Item = (usize, &'a str)>) -> String {
    parts.into_iter().filter(|(count, _)| *count > 0).map(|(count, words)| format!("{count} {words}")).join(", ")
}

/// A statement and its explicit form are written as one: `crane.theorem-1[.explicit]`.
pub fn ids(all: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let all = all.into_iter().map(|id| printable(id.as_ref())).collect_vec();
    let is_folded = |id: &&String| id.strip_suffix(".explicit").is_some_and(|own| all.iter().any(|other| other == own));
    let spelled = |id: &String| match all.contains(&format!("{id}.explicit")) {
        true => format!("{id}[.explicit]"),
        false => id.clone(),
    };
    all.iter().filter(|id| !is_folded(id)).map(spelled).join(", ")
}
