//! The catalogue of statements.

use super::{Grid, Page};
use crate::base::error::printable;
use crate::checks;
use crate::claims::Claim;
use itertools::Itertools;
use serde_json::{Value, json};

/// The heading over the entries whose whole fault may come from text extraction.
pub(super) const EXTRACTION: &str = "Perhaps not the paper's errors: text extraction may be the cause";
pub(super) const EXTRACTION_NOTE: &str =
    "We read text extracted from a PDF. Where text extraction may be the cause, the fault may not be the paper's.";

fn ids(claims: Vec<&Claim>) -> Vec<&str> {
    claims.into_iter().map(|claim| &*claim.id).collect()
}

fn variants(claim: &Claim) -> Vec<(&str, &str)> {
    if let Some(text) = &claim.text {
        return text.variants.iter().map(|(name, _)| (&**name, &*claim.variants[name])).collect();
    }
    let forms = checks::find(&claim.id).into_iter().flat_map(|check| check.variants());
    forms.filter_map(|form| form.variant).map(|variant| (variant.name, variant.says)).collect()
}

pub fn has_check(claim: &Claim) -> bool {
    claim.text.as_ref().map_or_else(|| checks::find(&claim.id).is_ok(), |text| !text.is_bound)
}

/// The id of the explicit form that is checked in its place.
fn checked_as(claim: &Claim) -> Option<&'static str> {
    Some(&checks::find(&claim.id).ok()?.checked_as?.id)
}

fn extraction_last<'a>(claims: &[&'a Claim]) -> impl Iterator<Item = &'a Claim> {
    claims.iter().copied().sorted_by_key(|claim| claim.extraction)
}

/// The `known` are all that they may rest on or support.
pub fn json(claims: &[&Claim], known: &[Claim]) -> Value {
    let entry = |claim: &&Claim| {
        let mut entry = json!(claim.in_full());
        entry["checked"] = has_check(claim).into();
        entry["checked_as"] = checked_as(claim).into();
        entry["supports"] = ids(claim.supports_among(known)).into();
        entry["repairs"] = ids(claim.repairs_among(known)).into();
        entry["variants"] =
            variants(claim).into_iter().map(|(name, says)| json!({"name": name, "says": says})).collect();
        entry
    };
    json!({"format": "claims/1", "claims": claims.iter().map(entry).collect_vec()})
}

pub fn list(claims: &[&Claim]) -> String {
    let mut page = Page::default();
    let heading = |claim: &&Claim| if claim.extraction { EXTRACTION } else { claim.paper };
    for (heading, claims) in &extraction_last(claims).chunk_by(heading) {
        page.heading(printable(heading));
        page.columns(
            &claims
                .map(|claim| [&claim.id, &claim.status_in_words(), &claim.title].map(|text| printable(text)).to_vec())
                .collect_vec(),
        );
    }
    page.finish()
}

pub fn one(claim: &Claim, known: &[Claim]) -> String {
    let origin = match (claim.derived, claim.proof) {
        (false, _) => "",
        (true, Some(_)) => "derived here, after ",
        (true, None) => "derived here and unrefereed, after ",
    };
    let with_status =
        |claims: Vec<&Claim>| claims.iter().map(|used| format!("{} ({})", used.id, used.standing())).join(", ");
    let reply = claim.reply.as_ref().map(|reply| format!("(One that we anticipate, not the authors' words.) {reply}"));
    let stand_in =
        checked_as(claim).map(|id| format!("`check` tests {id}, with our constant, and not this statement."));
    let rows = [
        ("source", format!("{origin}{} of {}", claim.source, claim.paper)),
        ("kind", claim.kind.clone()),
        ("status", claim.standing()),
        ("not proved", claim.unproved_part.clone().unwrap_or_default()),
        ("caution", if claim.extraction { EXTRACTION_NOTE } else { "" }.to_owned()),
        ("assumes", claim.hypotheses.join("\n")),
        ("says", claim.statement.clone()),
        (
            "formula",
            if claim.lemma.is_some() && !claim.is_asymptotic() { String::new() } else { claim.formula.clone() },
        ),
        ("erratum", claim.erratum.clone().unwrap_or_default()),
        ("reply", reply.unwrap_or_default()),
        ("consequence", claim.consequence.clone().unwrap_or_default()),
        ("see also", with_status(claim.repairs_among(known))),
        ("check", [claim.method.clone()].into_iter().chain(stand_in).join("\n")),
        ("false variants", variants(claim).iter().map(|(name, says)| format!("{name}: {says}")).join("\n")),
        (
            "uses",
            with_status(claim.rests_on_among(known).into_iter().filter(|used| claim.uses.contains(&used.id)).collect()),
        ),
        ("rest on it", ids(claim.supports_among(known)).join(", ")),
    ];
    let mut page = Page::default();
    page.heading(format!("{}: {}", claim.id, claim.title));
    page.columns(
        &rows
            .into_iter()
            .filter(|(_, text)| !text.is_empty())
            .map(|(label, text)| vec![label.to_owned(), text])
            .collect_vec(),
    );
    if let Some(text) = &claim.lemma {
        page.heading(format!("Its text, from {}", claim.file));
        text.lines()
            .filter(|line| !line.starts_with("#:"))
            .skip_while(|line| line.is_empty())
            .for_each(|line| page.line(format!("  {line}").trim_end()));
    }
    page.finish()
}

pub fn grid(claims: &[&Claim]) -> Grid {
    let mut grid = Grid::new("Statements", &["id", "source", "status", "subject"]);
    extraction_last(claims).for_each(|claim| grid.push([&claim.id, &claim.source, &claim.standing(), &claim.title]));
    grid.notes.extend(claims.iter().any(|claim| claim.extraction).then(|| EXTRACTION_NOTE.to_owned()));
    grid
}
