//! What a certificate proves.

use super::{Document, Grid, Style, fill};
use crate::certificate::file::write_figures;
use crate::certificate::{Certificate, Range, Verification};
use crate::exact::{Interval, Q};
use crate::solve::quantities::Figure;
use itertools::Itertools;
use serde_json::{Value, json};

fn is_valid(verification: &Verification) -> bool {
    verification.faults.is_empty() && verification.undecided.is_empty()
}

fn enclosure(range: &Range) -> Option<Interval> {
    Some(Interval::new(range.lower.clone()?, range.upper.clone()?))
}

pub fn json(certificate: &Certificate, verification: &Verification) -> Value {
    let range = |range: &Range| {
        let [lower, upper] = [&range.lower, &range.upper].map(|end| end.as_ref().map(Q::to_string));
        json!({"lower": lower, "upper": upper, "approx": enclosure(range).and_then(|number| number.approx())})
    };
    let mut report = json!({
        "format": "verify/1", "valid": is_valid(verification), "proves": write_figures(&verification.proves, range),
        "horizon": certificate.horizon().json(), "m": certificate.alpha.as_ref().and_then(|alpha| alpha.tests.as_ref().ok()), "faults": verification.faults,
    });
    fill(
        &mut report,
        Vec::new(),
        verification.undecided.iter().map(|(field, why)| ((*field).to_owned(), why.to_string())).collect(),
    );
    report
}

pub fn text(certificate: &Certificate, verification: &Verification, style: &Style) -> String {
    let mut proves = Grid::plain(
        format!("The evidence proves, for the model in the file at horizon {}", certificate.horizon()),
        &["field", "bounds", "note"],
    );
    for (field, ranges) in &verification.proves {
        let (shown, note) = match (&ranges[..], ranges.iter().map(enclosure).collect::<Option<Vec<_>>>()) {
            ([only], None) => {
                let tests = certificate
                    .alpha
                    .as_ref()
                    .and_then(|alpha| alpha.tests.as_ref().ok())
                    .map_or_else(|| "the listed tests".to_owned(), |m| format!("m = {m}"));
                (
                    only.lower
                        .iter()
                        .map(|x| {
                            format!("≥ {}", style.fraction(x).unwrap_or_else(|| crate::exact::decimal::below(x, 10)))
                        })
                        .join(""),
                    format!("for {tests}; core histories give no upper bound"),
                )
            }
            (_, both) => {
                let both = both.unwrap_or_default();
                let note = if both.iter().all(|number| number.exact().is_some()) {
                    "both directions"
                } else {
                    "an interval only"
                };
                (
                    if field.ends_with("rank") {
                        style.figure(&Figure::from(both))
                    } else {
                        both.iter().map(|number| style.number(number)).join("")
                    },
                    note.to_owned(),
                )
            }
        };
        proves.push([(*field).to_owned(), shown, note]);
    }
    let first = match (verification.faults.is_empty(), is_valid(verification)) {
        (false, _) => "INVALID",
        (true, false) => "undecided: no fault was found, but not everything was checked",
        (true, true) if certificate.claims.is_empty() => "valid, but it claims nothing",
        (true, true) => "valid: every claim follows from the evidence",
    };
    let open = verification.undecided.iter().map(|(field, why)| format!("{field}: {why}"));
    let lead = [first.to_owned()]
        .into_iter()
        .chain(verification.faults.iter().cloned().chain(open).map(|line| format!("  {line}")));
    Document { lead: lead.collect(), grids: Vec::from_iter(Some(proves).filter(|grid| !grid.rows.is_empty())) }.text()
}
