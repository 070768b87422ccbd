//! `--format`: the forms in which a command's tables are printed.

use super::caller::Form;
use super::keywords::Keywords;
use super::session::Session;
use crate::base::error::Result;
use crate::report::{Document, Grid, html};
use serde_json::Value;
use std::cell::LazyCell;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Text,
    Markdown,
    Latex,
    Csv,
}

const FORMATS: &[(Format, &str)] =
    &[(Format::Text, ""), (Format::Markdown, ""), (Format::Latex, ""), (Format::Csv, "")];

impl Format {
    fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Markdown => "markdown",
            Self::Latex => "latex",
            Self::Csv => "csv",
        }
    }
}

#[derive(Clone, Copy)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct Layout {
    /// How to write the tables
    #[cfg_attr(feature = "cli", arg(long, value_parser = super::input::one_of(FORMATS, Format::name), ignore_case = true, conflicts_with = "json"))]
    pub format: Option<Format>,
}

impl Layout {
    pub fn from_keywords(given: &mut Keywords) -> Self {
        given.conflict("format", &["json"]);
        Self { format: given.choice("--format <FORMAT>", FORMATS, Format::name) }
    }

    pub fn flags(self) -> [(&'static str, bool); 1] {
        [("format", self.format.is_some())]
    }

    pub fn or(self, default: Format) -> Self {
        Self { format: self.format.or(Some(default)) }
    }

    /// Prints whichever form was asked for.
    pub fn print(
        self,
        session: &Session,
        json: impl FnOnce() -> Value,
        document: impl FnOnce() -> Document,
        csv: impl FnOnce() -> Grid,
    ) -> Result<()> {
        let document = LazyCell::new(document);
        self.print_chosen(session, json, || document.text(), || document.latex(&session.style), &document, csv)
    }

    /// For a command whose text is a summary of its tables.
    pub fn print_summary(
        self,
        session: &Session,
        json: impl FnOnce() -> Value,
        text: impl FnOnce() -> String,
        document: impl FnOnce() -> Document,
        csv: impl FnOnce() -> Grid,
    ) -> Result<()> {
        let document = LazyCell::new(document);
        self.print_chosen(session, json, text, || document.latex(&session.style), &document, csv)
    }

    /// For a command whose text is more than its one table.
    pub fn print_table(
        self,
        session: &Session,
        json: impl FnOnce() -> Value,
        text: impl FnOnce() -> String,
        grid: impl Fn() -> Grid,
    ) -> Result<()> {
        self.print_summary(session, json, text, || Document { lead: Vec::new(), grids: vec![grid()] }, &grid)
    }

    /// For one whose LaTeX is more than that table too.
    pub fn print_typeset(
        self,
        session: &Session,
        json: impl FnOnce() -> Value,
        text: impl FnOnce() -> String,
        latex: impl FnOnce() -> String,
        grid: impl Fn() -> Grid,
    ) -> Result<()> {
        let document = LazyCell::new(|| Document { lead: Vec::new(), grids: vec![grid()] });
        self.print_chosen(session, json, text, latex, &document, &grid)
    }

    /// Makes only the form that was asked for, unless the caller takes them all.
    fn print_chosen(
        self,
        session: &Session,
        json: impl FnOnce() -> Value,
        text: impl FnOnce() -> String,
        latex: impl FnOnce() -> String,
        document: &LazyCell<Document, impl FnOnce() -> Document>,
        csv: impl FnOnce() -> Grid,
    ) -> Result<()> {
        if session.caller.takes_every_form() {
            let tables = [
                (Form::Markdown, document.markdown()),
                (Form::Latex, latex()),
                (Form::Html, html::fragment(document)),
                (Form::Csv, csv().csv()),
            ];
            tables.into_iter().try_for_each(|(form, written)| session.caller.report(form, written))?;
            return session.print(json, text);
        }
        session.print(json, || match self.format.unwrap_or(Format::Text) {
            Format::Text => text(),
            Format::Markdown => document.markdown(),
            Format::Latex => latex(),
            Format::Csv => csv().csv(),
        })
    }
}
