//! Many statements, counted by the values that choose among them.

use super::phrases::{counts, listed};
use crate::base::error::printable;
use crate::claims::filter::{Filter, InCoq};
use crate::claims::{Claim, Status};
use crate::report::Page;
use crate::report::number::counted;
use itertools::Itertools;

/// Up to so many statements get a row each, and no summary.
pub const MOST_LISTED: usize = 24;
/// Up to so many are all named in a summary. Of more, only the false ones are.
const MOST_NAMED: usize = 48;

pub fn claims(claims: &[&Claim], filter: &Filter) -> String {
    let mut page = Page::default();
    let chosen = if filter.is_empty() { String::new() } else { format!(" with {filter}") };
    let derived = claims.iter().filter(|claim| claim.derived).count();
    let origins = counts([(claims.len() - derived, "as printed"), (derived, "derived here")]);
    page.hang("", &format!("{}{chosen}: {origins}", counted(claims.len(), "statement")));
    page.line("The options below and --word choose among them, and `pomcheck claims ID` shows one.");
    let those = |has: &dyn Fn(&Claim) -> bool| claims.iter().copied().filter(|claim| has(claim)).collect_vec();
    let mut section = |title: &str, rows: Vec<(&str, usize, String)>| {
        let rows = rows.into_iter().filter(|(_, count, _)| *count > 0);
        let rows = rows.map(|(name, count, text)| vec![printable(name), count.to_string(), text]).collect_vec();
        if !rows.is_empty() {
            page.heading(title);
            page.columns(&rows);
        }
    };
    let of_status = |&(status, meaning): &(Status, &str)| {
        let own = those(&|claim| claim.status == status);
        let is_named = claims.len() <= MOST_NAMED || status == Status::FalseAsPrinted;
        (status.name(), own.len(), status_text(meaning, &own, is_named))
    };
    section("By status (--status)", Status::ALL.iter().map(of_status).collect());
    let of_proof = |&(proof, meaning): &(InCoq, &str)| {
        (proof.name(), those(&|claim| proof.is_true_of(claim)).len(), meaning.to_owned())
    };
    section("By proof (--proof)", InCoq::ALL.iter().filter(|(proof, _)| *proof != InCoq::None).map(of_proof).collect());
    let of_paper =
        |first: &&Claim| (first.prefix, those(&|claim| claim.prefix == first.prefix).len(), printable(first.paper));
    if claims.len() > MOST_NAMED {
        section("By paper (--paper)", claims.iter().unique_by(|claim| claim.prefix).map(of_paper).collect());
    }
    page.finish()
}

/// The faults that may come from text extraction are kept apart from the paper's.
fn status_text(meaning: &str, claims: &[&Claim], is_named: bool) -> String {
    let (extracted, others): (Vec<&Claim>, Vec<&Claim>) = claims.iter().partition(|claim| claim.extraction);
    let named = |words: &str, claims: &[&Claim]| match is_named && !claims.is_empty() {
        true => listed(words, &claims.iter().map(|claim| &claim.id).collect_vec()),
        false => words.to_owned(),
    };
    let caution = format!("{} may come from our text extraction", extracted.len());
    let caution = (!extracted.is_empty()).then(|| named(&caution, &extracted));
    [named(meaning, &others)].into_iter().chain(caution).join(if is_named { "\n" } else { "; " })
}
