//! The jobs on a model.

use super::{Page, fields, lemmas};
use crate::base::error::{Error, Result, unknown};
use crate::bounds::{Own, Query};
use crate::format::{Loaded, ReadOptions};
use crate::jobs::input::{Choices, NamedModel, Source, horizon_pair};
use crate::jobs::{Context, analyze, bounds};
use crate::lemma::Library;
use crate::lemma::family::UserFamily;
use crate::model::Model;
use crate::model::families::{FAMILIES, Family};
use crate::report::{self, Document, Grid, Style};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value, json};

/// What messages and reports call a model's text.
const NAME: &str = "model";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Request {
    /// The text of a file or of a family, or a built-in name with its keys.
    model: String,
    horizon: String,
    /// `key=value` pairs for the bounds.
    keys: String,
    /// A text whose bounds are set beside ours.
    lemma: String,
    seed: String,
    budget: String,
}

fn words(text: &str) -> Vec<String> {
    text.split(|c: char| c.is_whitespace() || c == '\u{feff}').filter(|word| !word.is_empty()).map_into().collect()
}

impl Request {
    fn context<'a>(&self, page: &'a Page) -> Result<Context<'a>> {
        Ok(Context::new(fields::seed(&self.seed)?, fields::budget(&self.budget)?, page))
    }

    fn horizon(&self) -> Result<Option<usize>> {
        fields::whole("horizon", &self.horizon)
    }

    /// A name and then only `key=value` pairs are a built-in model, since no file has that form.
    fn built_in(&self, context: &Context) -> Result<Option<NamedModel>> {
        let is_word = |word: &str| word.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
        let words = if self.model.trim().contains('\n') { Vec::new() } else { words(&self.model) };
        let Some((name, keys)) = words.split_first() else { return Ok(None) };
        if !is_word(name) || !keys.iter().all(|pair| pair.contains('=')) {
            return Ok(None);
        }
        let family = Family::named(name)
            .ok_or_else(|| Error::new(unknown("built-in model", name, FAMILIES.iter().map(|family| family.name))))?;
        let horizon = horizon_pair(self.horizon()?);
        let keys = keys.iter().chain(&horizon).map(String::as_str).collect_vec();
        let model = Model::family(family.name, &keys, context.seed)?;
        Ok(Some(NamedModel { name: words.join(" "), model, horizon_assumed: false }))
    }

    fn source(&self, context: &Context) -> Result<Source> {
        if let Some(model) = self.built_in(context)? {
            return Ok(Source::Model(model));
        }
        let options = ReadOptions { horizon: self.horizon()?, budget: context.budget(), ..ReadOptions::default() };
        let has_family = || self.model.lines().any(|line| words(line).first().is_some_and(|word| word == "family"));
        match Model::parse(&self.model, &options) {
            Ok(Loaded { model, warnings, horizon_assumed }) => {
                warnings.iter().for_each(|warning| context.complain("warning", warning));
                Ok(Source::Model(NamedModel { name: NAME.to_owned(), model, horizon_assumed }))
            }
            Err(_) if has_family() => match &Library::parse(NAME, &self.model)?.families[..] {
                [only] => Ok(Source::Family(UserFamily::of_item(only.name.clone(), only.clone()))),
                _ => Err(Error::new("it must have exactly one family").in_file(NAME)),
            },
            Err(error) => Err(error.in_file(NAME)),
        }
    }

    pub fn analyze(&self, page: &Page) -> Result<Value> {
        let context = &self.context(page)?;
        let query = Query::parse(&words(&self.keys))?;
        let request = analyze::Request {
            model: self.source(context)?.into_model(self.horizon()?, context)?,
            only: analyze::Selection::default(),
            choices: Choices::default(),
            query,
            belief_tolerance: None,
            design_tolerance: None,
            plots_windows: false,
            will_certify: false,
        };
        let survey = request.run(context)?;
        let document = report::analysis::document(&survey, &Style::default());
        Ok(forms(report::analysis::json(&survey), &document, |style| report::summary::analysis(&survey, style)))
    }

    /// With no model, they are for the keys alone.
    pub fn bounds(&self, page: &Page) -> Result<Value> {
        let (context, keys) = (&self.context(page)?, words(&self.keys));
        let own = Library::parse(lemmas::FILE, &self.lemma)?.bounds.into_iter().map(|item| Own::new(item, true));
        let has_model = !self.model.trim().is_empty() || keys.is_empty();
        if !has_model && self.horizon()?.is_some() {
            return Err(Error::new("the horizon needs a model; without one, use a key such as H=7"));
        }
        let request = bounds::Request {
            model: has_model.then(|| self.source(context)).transpose()?.map(|source| (source, Choices::default())),
            horizon: self.horizon()?,
            keys,
            own: own.collect(),
            ..bounds::Request::default()
        };
        let found = request.run(context)?;
        let document = report::bounds::document(&found, &Style::default());
        Ok(forms(report::bounds::json(&found), &document, |style| report::summary::bounds(&found, style)))
    }
}

fn tables(document: &Document) -> Value {
    let table = |grid: &Grid| {
        let header = (!grid.is_plain).then_some(&grid.header);
        json!({"title": grid.title, "header": header, "rows": grid.rows, "notes": grid.notes})
    };
    json!({"lead": document.lead, "tables": document.grids.iter().map(table).collect_vec()})
}

/// The `document` is what `--format latex` sets, and the `summary` what a terminal shows.
fn forms(json: Value, document: &Document, summary: impl Fn(&Style) -> Document) -> Value {
    let [short, full] = [false, true].map(|verbose| tables(&summary(&Style { verbose, ..Style::default() })));
    json!({"json": json, "short": short, "full": full, "latex": document.latex(&Style::default())})
}
