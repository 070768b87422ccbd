//! The jobs on a lemma text.

use super::{Page, fields};
use crate::base::error::{Error, Result};
use crate::jobs::check::{self, Findings};
use crate::jobs::input::Searching;
use crate::jobs::{Context, Observer, Sharded};
use crate::lemma::Library;
use crate::lemma::source::{Diagnostic, utf16_offsets};
use crate::lemma::tex::{Detail, typeset};
use crate::lemma::tree::Item;
use crate::report::{self, Style};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value, json};
use std::sync::Arc;

/// What messages and witnesses call the text.
pub const FILE: &str = "playground.lemma";
const MOST_DIAGNOSTICS: usize = 200;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Request {
    lemma: String,
    seed: String,
    /// As `--random`.
    count: String,
}

/// The places are offsets in UTF-16, as an editor counts.
pub fn compile(text: &str) -> Value {
    let ((library, diagnostics), offsets) = (Library::diagnose(FILE, text), utf16_offsets(text));
    let placed = |Diagnostic { is_warning, span, message, help, .. }: &Diagnostic| {
        json!({
            "from": offsets[span.start],
            "to": offsets[span.end],
            "severity": if *is_warning { "warning" } else { "error" },
            "message": std::iter::once(message).chain(help).join("\n"),
        })
    };
    let statements = |items: &[Arc<Item>]| {
        items.iter().map(|item| json!({"name": item.name, "tex": typeset(item, Detail::Statement)})).collect_vec()
    };
    let errors_first = diagnostics.iter().sorted_by_key(|found| found.is_warning);
    json!({
        "diagnostics": errors_first.take(MOST_DIAGNOSTICS).map(placed).collect_vec(),
        "lemmas": library.as_ref().map(|library| statements(&library.lemmas)),
        "bounds": library.as_ref().map(|library| statements(&library.bounds)),
    })
}

fn files(named: impl Iterator<Item = (String, String)>) -> Value {
    named.map(|(name, text)| json!({"name": name, "text": text})).collect()
}

impl Request {
    /// Each lemma is a job of its own, so that its report is posted before the next starts.
    pub fn check(&self, page: &Page) -> Result<Findings> {
        let seed = fields::seed(&self.seed)?;
        let searching = Searching { random: fields::whole("number of instances", &self.count)?, sampling_only: false };
        let library = Library::parse(FILE, &self.lemma)?;
        library.warnings.iter().for_each(|warning| page.complain("warning", warning));
        let mut all: Option<Findings> = None;
        for (place, lemma) in library.lemmas.iter().enumerate() {
            page.post("start", json!({"name": lemma.name, "place": place, "of": library.lemmas.len()}));
            let request = check::Request { lemmas: vec![lemma.clone()], searching, ..check::Request::default() };
            let Sharded::Whole(found) = request.run(&Context::new(seed, None, page))? else {
                unreachable!("no shard was asked for")
            };
            let mut card = report::lemmas::card(&found.lemmas[0]);
            card["files"] = files(found.witness_files());
            page.post("lemma", card);
            match &mut all {
                Some(all) => all.lemmas.extend(found.lemmas),
                None => all = Some(found),
            }
        }
        all.ok_or_else(|| Error::new("the text has no lemma"))
    }
}

/// The whole check, in the forms that can be saved.
pub fn summary(found: &Findings) -> Value {
    json!({"json": found.json(), "latex": found.latex(&Style::default())})
}

pub fn coq(found: &Findings, page: &Page) -> Result<Value> {
    Ok(files(found.coq_project(&Context::new(0, None, page))?.into_iter()))
}
