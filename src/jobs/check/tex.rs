//! `check --tex`: the statements, typeset, with no search.

use crate::base::error::{Error, Result, quoted, unknown};
use crate::claims::{self, Claim};
use crate::jobs::claims::Paper;
use crate::lemma::tex::{self, Detail};
use crate::lemma::tree::Item;
use std::sync::Arc;

pub enum Statement {
    /// Of the catalogue, as `ID` or `ID:VARIANT`.
    Id(String),
    Paper(Paper),
    Lemma(Arc<Item>),
}

pub struct Request {
    pub statements: Vec<Statement>,
    pub detail: Detail,
}

/// The id and the LaTeX of each statement.
pub struct Typeset(pub Vec<(String, String)>);

impl Request {
    pub fn run(self) -> Result<Typeset> {
        let (Self { statements, detail }, mut all) = (self, Vec::new());
        for statement in statements {
            match statement {
                Statement::Id(id) => {
                    let (id, variant) = id.split_once(':').map_or((&*id, None), |(id, variant)| (id, Some(variant)));
                    all.push(typeset(claims::header(id)?, variant, detail)?);
                }
                Statement::Paper(paper) => {
                    for claim in paper.claims()? {
                        all.push(typeset(&claim, None, detail)?);
                    }
                }
                Statement::Lemma(lemma) => all.push((lemma.name.clone(), tex::typeset(&lemma, detail))),
            }
        }
        Ok(Typeset(all))
    }
}

/// A statement's text or, if it has none or that is only one step of it, its formula.
fn typeset(claim: &Claim, variant: Option<&str>, detail: Detail) -> Result<(String, String)> {
    let id = variant.map_or_else(|| claim.id.clone(), |name| format!("{}:{name}", claim.id));
    let text = claim.text.as_ref().filter(|text| text.is_bound || variant.is_some() || !claim.is_asymptotic());
    let tex = match (text, variant) {
        (Some(text), _) => {
            let unknown = || {
                Error::new(unknown("variant", variant.unwrap_or_default(), claim.variants.keys().map(String::as_str)))
            };
            tex::typeset(text.lemma(variant).ok_or_else(unknown)?, detail)
        }
        (None, Some(_)) => {
            let id = quoted(&id);
            return Err(Error::new(format!("{id} is no lemma file, and a false variant has no formula for --tex")));
        }
        (None, None) => format!("\\begin{{equation*}}\n{}\n\\end{{equation*}}\n", claim.formula.trim()),
    };
    Ok((id, tex))
}
