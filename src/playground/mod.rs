//! The engine of the book's playground: a request as JSON in, and messages as JSON out. Not part of the stable
//! interface. `book/playground/messages.d.ts` describes both from the page's side.

mod fields;
mod lemmas;
mod models;

use crate::base::error::{Error, Result};
use crate::jobs::check::Findings;
use crate::jobs::{Extent, Observer, Progress, UNLIMITED};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
#[serde(tag = "job", rename_all = "lowercase")]
enum Request {
    /// The errors of a lemma text, and its statements in TeX.
    Compile {
        lemma: String,
    },
    Check(lemmas::Request),
    /// The Coq project of the last check.
    Coq,
    Analyze(models::Request),
    Bounds(models::Request),
}

/// It remembers the last check.
#[derive(Default)]
pub struct Engine {
    checked: Option<Findings>,
}

impl Engine {
    /// Posts notes, progress and each lemma's report as they come, and last a `result` or an `error`.
    pub fn answer(&mut self, request: &str, post: &(dyn Fn(&str) + Sync)) {
        let page = Page(post);
        let found = serde_json::from_str(request).map_err(Error::new).and_then(|request| self.run(request, &page));
        match found {
            Ok(result) => page.post("result", result),
            Err(error) => page.post("error", error.to_string().into()),
        }
    }

    fn run(&mut self, request: Request, page: &Page) -> Result<Value> {
        match request {
            Request::Compile { lemma } => Ok(lemmas::compile(&lemma)),
            Request::Check(request) => {
                self.checked = None;
                Ok(lemmas::summary(self.checked.insert(request.check(page)?)))
            }
            Request::Coq => lemmas::coq(self.checked.as_ref().ok_or_else(|| Error::new("nothing is checked"))?, page),
            Request::Analyze(request) => request.analyze(page),
            Request::Bounds(request) => request.bounds(page),
        }
    }
}

/// The page that waits for the answer.
struct Page<'a>(&'a (dyn Fn(&str) + Sync));

impl Page<'_> {
    fn post(&self, kind: &str, body: Value) {
        (self.0)(&json!({"kind": kind, "body": body}).to_string());
    }
}

impl Observer for Page<'_> {
    fn complain(&self, kind: &str, message: &str) {
        self.post("note", format!("{kind}: {message}").into());
    }

    fn watch(&self, extent: Extent, stage: &mut dyn FnMut(&dyn Progress)) {
        if let Extent::Time(_, time) = extent
            && time != UNLIMITED
        {
            self.post("budget", time.as_secs_f64().into());
        }
        stage(self);
    }
}

impl Progress for Page<'_> {
    fn set_units(&self, started: usize, all: usize) {
        self.post("progress", (started as f64 / all as f64).into());
    }
}
