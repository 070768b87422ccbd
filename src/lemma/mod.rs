//! The lemma language, as a small compiler.
//!
//! `syntax` reads the text, and `types` turns that into the typed `tree`. The back ends share nothing
//! else: `evaluate` computes on the `numbers`, and `check` lets the `search` feed it `instances`.

#[cfg(test)]
mod book;
pub mod bound;
pub mod builtins;
pub mod check;
pub mod conjecture;
pub mod coq;
pub mod evaluate;
pub mod family;
pub mod instances;
pub mod notation;
pub mod numbers;
pub mod parts;
mod reads;
pub mod search;
pub mod source;
mod standard;
mod syntax;
pub mod tex;
pub mod tree;
mod types;

pub use types::Statement;
pub use types::term::Term;

use crate::base::error::{Error, Result, unknown};
use crate::base::workers;
use source::{Diagnostic, Dialect, Source};
use std::sync::Arc;
use tree::Item;

/// The items of a lemma file that has no errors.
pub struct Library {
    pub name: String,
    pub lemmas: Vec<Arc<Item>>,
    pub families: Vec<Arc<Item>>,
    pub bounds: Vec<Arc<Item>>,
    /// Each over its source line.
    pub warnings: Vec<String>,
}

impl Library {
    /// `name` is what messages call the file. The error shows every fault that was found.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        workers::on_deep_stack(|| types::file(Source::new(name, text, Dialect::File)))
    }

    /// As [`Self::parse`], for an editor: every error and warning with its place, and the items if there is no error.
    pub fn diagnose(name: &str, text: &str) -> (Option<Self>, Vec<Diagnostic>) {
        let source = Arc::new(Source::new(name, text, Dialect::File));
        let (library, diagnostics) = workers::on_deep_stack(|| types::diagnose(&source));
        (diagnostics.iter().all(|found| found.is_warning).then_some(library), diagnostics)
    }

    /// The item of this name among `items`, which are of the `kind` that an error names.
    pub fn find(&self, kind: &str, items: &[Arc<Item>], name: &str) -> Result<Arc<Item>> {
        let found = items.iter().find(|item| item.name == name).cloned();
        found.ok_or_else(|| match items {
            [] => Error::new(format!("it has no {kind}")).in_file(&self.name),
            _ => Error::new(unknown(kind, name, items.iter().map(|item| &*item.name))).in_file(&self.name),
        })
    }

    pub fn lemma(&self, name: &str) -> Result<Arc<Item>> {
        self.find("lemma", &self.lemmas, name)
    }
}

impl Statement {
    /// `role` is what an error calls the text, such as "the conjecture".
    pub fn parse(text: &str, role: &str) -> Result<Self> {
        types::conjecture(Source::new(role, text, Dialect::Conjecture))
    }

    /// The numbers in its text.
    pub fn literals(&self) -> impl Iterator<Item = crate::exact::Q> {
        self.item.expressions().filter_map(tree::Expr::literal)
    }

    pub fn claim(&self) -> &tree::Expr {
        match &self.item.clauses[..] {
            [tree::Clause::Claim(claim)] => claim,
            _ => unreachable!("a statement is one claim"),
        }
    }
}
