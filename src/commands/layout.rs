//! `--format`: the forms in which a command's tables are printed.

use super::caller::Form;
use super::keywords::Keywords;
use super::session::Session;
use crate::base::error::Result;
use crate::report::{Document, Grid, html};
use serde_json::Value;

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
        if session.caller.takes_every_form() {
            let document = document();
            report_tables(&document, document.latex(&session.style), &csv(), session)?;
            return session.print(json, || document.text());
        }
        session.print(json, || match self.format.unwrap_or(Format::Text) {
            Format::Text => document().text(),
            Format::Markdown => document().markdown(),
            Format::Latex => document().latex(&session.style),
            Format::Csv => csv().csv(),
        })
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
        if session.caller.takes_every_form() {
            let document = document();
            report_tables(&document, document.latex(&session.style), &csv(), session)?;
            return session.print(json, text);
        }
        match self.format {
            None | Some(Format::Text) => session.print(json, text),
            Some(_) => self.print(session, json, document, csv),
        }
    }

    /// For a command whose text is more than its one table.
    pub fn print_table(
        self,
        session: &Session,
        json: impl FnOnce() -> Value,
        text: impl FnOnce() -> String,
        grid: impl Fn() -> Grid,
    ) -> Result<()> {
        let latex = || Document { lead: Vec::new(), grids: vec![grid()] }.latex(&session.style);
        self.print_typeset(session, json, text, latex, &grid)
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
        let document = || Document { lead: Vec::new(), grids: vec![grid()] };
        if session.caller.takes_every_form() {
            report_tables(&document(), latex(), &grid(), session)?;
            return session.print(json, text);
        }
        match self.format {
            None | Some(Format::Text) => session.print(json, text),
            Some(Format::Latex) => session.print(json, latex),
            Some(_) => self.print(session, json, document, &grid),
        }
    }
}

/// Gives the caller the tables in every form but text.
fn report_tables(document: &Document, latex: String, csv: &Grid, session: &Session) -> Result<()> {
    let forms = [
        (Form::Markdown, document.markdown()),
        (Form::Latex, latex),
        (Form::Html, html::fragment(document)),
        (Form::Csv, csv.csv()),
    ];
    forms.into_iter().try_for_each(|(form, text)| session.caller.report(form, text))
}
