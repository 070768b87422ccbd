//! `merge`.

use super::keywords::Keywords;
use super::layout::Layout;
use super::outputs;
use super::session::Session;
use super::sharding::{Outputs, first_given};
use super::{check, proved, refute, sweep};
use crate::base::error::{Error, Result};
use crate::format::files;
use crate::format::json::shard::Shards;
use crate::jobs::Status;
use crate::jobs::merge::{Merged, Request};
use std::path::PathBuf;

/// Join the shards of a check, refute, sweep or learn into what one run would give
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[cfg_attr(
    feature = "cli",
    command(after_help = "Example:
  pomcheck check crane.lemma-16 --random 10000 --shard 1/2 > 1.json
  pomcheck check crane.lemma-16 --random 10000 --shard 2/2 > 2.json
  pomcheck merge 1.json 2.json")
)]
pub struct Merge {
    /// Every shard of the run, in any order
    #[cfg_attr(feature = "cli", arg(value_name = "SHARD", required = true))]
    shards: Vec<PathBuf>,
    #[cfg_attr(feature = "cli", command(flatten))]
    layout: Layout,
    #[cfg_attr(
        feature = "cli",
        command(flatten, next_help_heading = "For the shards of check (--plot also draws the regret of learn)")
    )]
    check: check::Output,
    #[cfg_attr(feature = "cli", command(flatten, next_help_heading = "For the shards of refute"))]
    refute: refute::Output,
    #[cfg_attr(feature = "cli", command(flatten, next_help_heading = "For the shards of sweep"))]
    sweep: sweep::Output,
}

impl Merge {
    pub fn from_keywords(given: &mut Keywords) -> Self {
        given.require(&["SHARD"], "<SHARD>...");
        Self {
            shards: given.paths("<SHARD>..."),
            layout: Layout::from_keywords(given),
            check: check::Output::from_keywords(given),
            refute: refute::Output::from_keywords(given),
            sweep: sweep::Output::from_keywords(given),
        }
    }

    pub fn run(self, session: &Session) -> Result<Status> {
        let read = |path: &PathBuf| session.read_with(path, |text| Ok((files::display(path), text.to_owned())));
        let texts = self.shards.iter().map(read).collect::<Result<Vec<_>>>()?;
        let shards = Shards::gather(&texts)?;
        let outputs: [(&str, Outputs); _] =
            [("check", &self.check.flags()), ("refute", &self.refute.flags()), ("sweep", &self.sweep.flags())];
        for (command, flags) in outputs.iter().filter(|(command, _)| *command != shards.command) {
            // The shards of learn have a plot too.
            let others = flags.iter().copied().filter(|(flag, _)| (&*shards.command, *flag) != ("learn", "plot"));
            if let Some(flag) = first_given(&others.collect::<Vec<_>>()) {
                return Err(Error::new(format!("--{flag} is for the shards of {command}, which these are not")));
            }
        }
        outputs::prepare(&[&self.check.plot, &self.refute.witness, &self.sweep.svg], &self.shards, session)?;
        outputs::prepare_folder(&self.check.witness_out, session)?;
        match (Request { shards, shrinks_given: self.refute.witness.is_some() }).run(session)? {
            Merged::Check(found) => self.check.show(&found, self.layout, session),
            Merged::Learn(trial) => proved::show(&trial, self.layout, [&None, &self.check.plot], session),
            Merged::Refute(found) => self.refute.show(&found, self.layout, session),
            Merged::Sweep(table) => self.sweep.show(&table, self.layout, session),
        }
    }
}
