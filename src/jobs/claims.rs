//! `claims`: the statements of the catalogue, or of a user's paper.

use crate::base::error::Result;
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

pub enum Request {
    Catalogue,
    /// By its id.
    One(String),
    Paper(Paper),
}

pub struct Listing {
    pub shown: Vec<Claim>,
    /// All that they can rest on, or that can rest on them.
    pub known: Vec<Claim>,
}

impl Request {
    pub fn run(&self) -> Result<Listing> {
        let shown = match self {
            Self::Catalogue => claims::headers().to_vec(),
            Self::One(id) => vec![claims::header(id)?.in_full()],
            Self::Paper(paper) => paper.claims()?,
        };
        let own = shown.iter().filter(|_| matches!(self, Self::Paper(_)));
        let known = own.chain(claims::headers()).unique_by(|claim| &claim.id).cloned().collect();
        Ok(Listing { shown, known })
    }
}
