//! The flags that choose statements, for `check` and `claims`.

use super::keywords::Keywords;
use crate::claims::Status;
use crate::claims::filter::{Filter, InCoq};

#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct Filtering {
    /// Only the statements of these papers, named as their ids begin, such as crane or porl2
    #[cfg_attr(feature = "cli", arg(long, value_name = "PAPER,...", value_delimiter = ','))]
    paper: Vec<String>,
    /// Only the statements with one of these statuses on record
    #[cfg_attr(feature = "cli", arg(long, value_name = "STATUS,...", value_delimiter = ',', value_parser = super::input::one_of(Status::ALL, Status::name), ignore_case = true))]
    status: Vec<Status>,
    /// Only the statements with one of these results in Coq
    #[cfg_attr(feature = "cli", arg(long, value_name = "PROOF,...", value_delimiter = ',', value_parser = super::input::one_of(InCoq::ALL, InCoq::name), ignore_case = true))]
    proof: Vec<InCoq>,
    /// Only the statements with this text in their id, title, source, kind, hypotheses or wording; repeat it to ask for several at once
    #[cfg_attr(feature = "cli", arg(long, value_name = "WORD"))]
    word: Vec<String>,
}

impl Filtering {
    pub fn from_keywords(given: &mut Keywords) -> Self {
        Self {
            paper: given.list("--paper <PAPER,...>", str::parse),
            status: given.choices("--status <STATUS,...>", Status::ALL, Status::name),
            proof: given.choices("--proof <PROOF,...>", InCoq::ALL, InCoq::name),
            word: given.words("--word <WORD>"),
        }
    }

    pub fn filter(&self) -> Filter {
        Filter {
            papers: self.paper.clone(),
            statuses: self.status.clone(),
            proofs: self.proof.clone(),
            words: self.word.clone(),
        }
    }
}
