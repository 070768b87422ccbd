//! Counts and lists in words.

use crate::base::error::printable;
use itertools::Itertools;

/// A longer list names each paper once.
const MOST_WHOLE_IDS: usize = 12;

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

/// Some words and then the ids. A long list has a line for each paper, such as `crane: lemma-2, lemma-3`.
pub fn listed(words: &str, all: &[impl AsRef<str>]) -> String {
    if all.len() <= MOST_WHOLE_IDS {
        return format!("{words}: {}", ids(all));
    }
    let by_paper =
        all.iter().map(|id| id.as_ref().split_once('.').unwrap_or(("", id.as_ref()))).chunk_by(|(paper, _)| *paper);
    let mut lines =
        by_paper.into_iter().map(|(paper, own)| format!("{}: {}", printable(paper), ids(own.map(|(_, name)| name))));
    format!("{words}:\n{}", lines.join("\n"))
}
