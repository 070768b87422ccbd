//! `merge`: the shards of a run, joined into what one run would give.

use super::{Context, check, proved, refute, sweep};
use crate::base::error::{Error, Result, unknown};
use crate::format::json::shard::Shards;

pub struct Request<'a> {
    pub shards: Shards<'a>,
    /// As in a request of `refute`.
    pub shrinks_given: bool,
}

pub enum Merged {
    Check(check::Findings),
    Learn(Box<proved::Trial>),
    Refute(Box<refute::Refutation>),
    Sweep(sweep::Table),
}

impl Request<'_> {
    pub fn run(self, context: &Context) -> Result<Merged> {
        let shards = &self.shards;
        match &*shards.command {
            "check" => check::merge(shards, context).map(Merged::Check),
            "learn" => proved::merge(shards).map(Box::new).map(Merged::Learn),
            "refute" => refute::merge(shards, self.shrinks_given).map(Box::new).map(Merged::Refute),
            "sweep" => sweep::merge(shards).map(Merged::Sweep),
            other => Err(Error::new(unknown("command", other, ["check", "learn", "refute", "sweep"]))
                .in_file(shards.first_name())),
        }
    }
}
