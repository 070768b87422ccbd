//! `claims`: the statements of the catalogue, or of a user's paper.

use crate::base::error::{Error, Result, unknown};
use crate::claims::filter::Filter;
use crate::claims::paper::Folder;
use crate::claims::{self, Claim};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// The files of a paper. A shard holds them, so that a merge needs no folder.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Paper {
    /// The name of the folder, which is the first part of each id.
    pub prefix: String,
    pub path: String,
    pub files: Vec<(String, String)>,
}

impl Paper {
    pub fn claims(&self) -> Result<Vec<Claim>> {
        // A copy of one of our papers stands in for it.
        let others = claims::headers().iter().filter(|claim| !claim.is_of(&self.prefix)).cloned().collect_vec();
        let files = self.files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
        Folder { prefix: &self.prefix, path: &self.path, files }.claims(Some(&others))
    }
}

/// A statement as `ID`, or its false variant as `ID:VARIANT`.
pub struct Named {
    /// `None` for the catalogue.
    pub paper: Option<Paper>,
    pub name: String,
}

impl Named {
    /// The id and the variant.
    pub fn split(name: &str) -> (&str, Option<&str>) {
        name.rsplit_once(':').map_or((name, None), |(id, variant)| (id, Some(variant)))
    }

    /// The entry with this id, in any letter case, among those of its paper.
    pub fn find(&self, id: &str) -> Result<Claim> {
        let Some(paper) = &self.paper else { return claims::header(id).map(Claim::in_full) };
        let claims = paper.claims()?;
        let found = claims.iter().find(|claim| claim.id.eq_ignore_ascii_case(id)).cloned();
        found
            .ok_or_else(|| Error::new(unknown("claim", id, claims.iter().map(|claim| &*claim.id))).in_file(&paper.path))
    }
}

pub enum Request {
    Catalogue,
    One(Named),
    Paper(Paper),
}

pub struct Listing {
    pub shown: Vec<Claim>,
    /// All that they can rest on, or that can rest on them.
    pub known: Vec<Claim>,
}

impl Request {
    pub fn run(&self, filter: &Filter) -> Result<Listing> {
        let mut shown = match self {
            Self::Catalogue => claims::headers().to_vec(),
            Self::One(named) => vec![named.find(&named.name)?],
            Self::Paper(paper) => paper.claims()?,
        };
        let own = match self {
            Self::Paper(_) => shown.clone(),
            Self::One(Named { paper: Some(paper), .. }) => paper.claims()?,
            _ => Vec::new(),
        };
        filter.require_match(&shown.iter().collect_vec())?;
        shown.retain(|claim| filter.matches(claim));
        let known = own.iter().chain(claims::headers()).unique_by(|claim| &claim.id).cloned().collect();
        Ok(Listing { shown, known })
    }
}
