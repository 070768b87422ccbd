//! Where a search went and where it did not, for a lemma and for a conjecture alike.

use crate::base::error::printable;
use crate::lemma::search::{Tally, USUAL};
use itertools::Itertools;
use serde_json::{Map, Value, json};

pub const ONLY_TRIVIALLY: &str = "every tested instance was trivial: each comparison had 0 on both sides";
/// Of the parts of a claim that were never reached.
const MOST_PARTS: usize = 5;

/// A shard of the first release has none.
fn has_account(tally: &Tally) -> bool {
    !tally.account.kinds.is_empty() || tally.nontrivial > 0 || tally.account.unreached.is_some()
}

pub fn is_only_trivial(tally: &Tally) -> bool {
    has_account(tally) && tally.tested > 0 && tally.nontrivial == 0
}

/// The parts of the claim and the sizes that the search cannot vouch for, each as a phrase.
pub fn beyond_reach(tally: &Tally) -> Vec<String> {
    let account = &tally.account;
    let ranges = if tally.nontrivial > 0 { &account.nontrivial_sizes } else { &tally.sizes };
    // A size that never varied was not the search's to choose.
    let varies = |name: &String| tally.sizes.iter().any(|(own, [least, most])| own == name && least < most);
    let past = |(name, [_, most]): &(String, [usize; 2])| {
        let only_trivially = tally.sizes.iter().any(|(own, [_, largest])| own == name && largest > most);
        format!("{name} > {most}{}", if only_trivially { " but trivially" } else { "" })
    };
    let larger = ranges.iter().filter(|(name, _)| varies(name)).map(past);
    account.unreached.iter().flatten().cloned().chain(larger).collect()
}

/// Those, and the kinds of instance that said nothing.
fn never_reached(tally: &Tally) -> Vec<String> {
    let kinds = tally.account.kinds.iter().filter(|(_, [_, nontrivial])| *nontrivial == 0 && tally.nontrivial > 0);
    let kinds = kinds.map(|(kind, _)| format!("a nontrivial instance of the kind {kind}"));
    beyond_reach(tally).into_iter().chain(kinds).collect()
}

/// A label and a text for each row.
pub fn rows(tally: &Tally, is_ended_by_budget: bool) -> Vec<Vec<String>> {
    let (account, mut rows) = (&tally.account, Vec::new());
    let mut row =
        |label: &str, text: String| rows.extend((!text.is_empty()).then(|| vec![label.to_owned(), printable(&text)]));
    let size = |(name, [least, most]): &(String, [usize; 2])| {
        if least == most { format!("{name} = {least}") } else { format!("{name} = {least}..{most}") }
    };
    let large = tally.sizes.iter().filter(|(_, [least, most])| *most > USUAL.max(*least)).count();
    let caveat = if large > 1 { "; seldom were two large at once" } else { "" };
    row("sizes", tally.sizes.iter().map(size).join(", ") + caveat);
    if tally.instances() > 1 {
        let kinds = account.kinds.iter().sorted_by_key(|(_, [instances, _])| std::cmp::Reverse(*instances));
        row("kinds", kinds.map(|(kind, [instances, _])| format!("{kind} {instances}")).join(", "));
    }
    if account.estimates > 0 {
        row("estimates", format!("{} more in floating point, to steer the search", account.estimates));
    }
    if let Some(why) = &account.given_up.because {
        row("given up", format!("{} large or extreme candidates; the first: {why}", account.given_up.instances));
    }
    if is_ended_by_budget {
        row("ended", "by the budget or an interruption".to_owned());
    }
    let parts = account.unreached.as_ref().map_or(0, Vec::len);
    let mut never = never_reached(tally);
    if parts > MOST_PARTS {
        never.splice(MOST_PARTS..parts, [format!("{} more parts of the claim", parts - MOST_PARTS)]);
    }
    row("never reached", never.join("; "));
    rows
}

pub fn json(tally: &Tally, is_ended_by_budget: bool) -> Map<String, Value> {
    let account = &tally.account;
    let ranges = |all: &[(String, [usize; 2])]| {
        all.iter().map(|(name, ends)| (name.clone(), json!(ends))).collect::<Map<_, _>>()
    };
    let kind = |(kind, [instances, nontrivial]): (&String, &[usize; 2])| {
        (kind.clone(), json!({"instances": instances, "nontrivial": nontrivial}))
    };
    let fields = [
        ("nontrivial", json!((has_account(tally) || tally.tested == 0).then_some(tally.nontrivial))),
        ("sizes", ranges(&tally.sizes).into()),
        ("nontrivial_sizes", ranges(&account.nontrivial_sizes).into()),
        ("kinds", account.kinds.iter().map(kind).collect::<Map<_, _>>().into()),
        ("estimates", account.estimates.into()),
        ("given_up", account.given_up.instances.into()),
        ("given_up_because", json!(account.given_up.because)),
        ("never_reached", never_reached(tally).into()),
        ("ended_by_budget", is_ended_by_budget.into()),
    ];
    fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}
