//! `learn --as-proved`: its own options, and its outputs.

use super::input::positive;
use super::keywords::Keywords;
use super::layout::Layout;
use super::session::Session;
use super::sharding::{Sharding, print_part};
use crate::base::error::{Error, Result};
use crate::base::shard::Shard;
use crate::exact::Q;
use crate::jobs::proved::{Finding, Request, Trial};
use crate::jobs::{Sharded, Status};
use std::path::PathBuf;

/// The options of `learn` that would change the algorithm, or leave its regret out.
const FIXED: [&str; 8] = ["no_exact", "faithful", "neural", "batch", "rank", "states", "bonus", "beta"];

#[cfg_attr(feature = "cli", derive(clap::Args))]
#[cfg_attr(feature = "cli", command(next_help_heading = "Testing a theorem"))]
pub struct AsProved {
    /// Run exactly the algorithm of the explicit theorem on the class, by default to its sample size (porl2, crane)
    #[cfg_attr(feature = "cli", arg(long, conflicts_with_all = FIXED))]
    pub as_proved: bool,
    /// The theorem's probability of failure [default: 1/20]
    #[cfg_attr(feature = "cli", arg(long, value_name = "D", value_parser = positive, allow_hyphen_values = true, requires = "as_proved"))]
    pub delta: Option<Q>,
    /// A control that can break the bound: porl2 has no bonus, and crane plays only the plan of the likeliest member
    #[cfg_attr(feature = "cli", arg(long, requires = "as_proved"))]
    pub no_optimism: bool,
    /// Run part I of N of the seeds, counted from 1, and print it as a shard/1 file for `merge`
    #[cfg_attr(feature = "cli", arg(long, value_name = "I/N", requires = "as_proved"))]
    shard: Option<Shard>,
}

impl AsProved {
    pub fn from_keywords(given: &mut Keywords) -> Self {
        given.conflict("as_proved", &FIXED);
        ["delta", "no_optimism", "shard"].into_iter().for_each(|keyword| given.requires(keyword, "as_proved"));
        Self {
            as_proved: given.switch("--as-proved"),
            delta: given.one("--delta <D>", positive),
            no_optimism: given.switch("--no-optimism"),
            shard: Sharding::from_keywords(given).shard,
        }
    }

    /// The shard to do, if one was asked for.
    pub fn shard(
        &self,
        layout: Layout,
        policy_out: &Option<PathBuf>,
        curve: &Option<PathBuf>,
        plot: &Option<PathBuf>,
    ) -> Result<Option<Shard>> {
        if self.shard.is_some() && (policy_out.is_some() || curve.is_some()) {
            return Err(Error::new("--policy-out and --curve are for a whole run, and not for a shard"));
        }
        Sharding { shard: self.shard }.without(&[layout.flags()[0], ("plot", plot.is_some())])
    }
}

pub fn run(
    request: Request,
    layout: Layout,
    [policy_out, curve, plot]: [&Option<PathBuf>; 3],
    session: &Session,
) -> Result<Status> {
    let Finding { trial, policy } = match request.run(session)? {
        Sharded::Part(file) => return print_part(&file, session),
        Sharded::Whole(finding) => finding,
    };
    let status = show(&trial, layout, [curve, plot], session)?;
    match (policy_out, policy) {
        (Some(path), Some(policy)) => session.write(path, &policy.to_json())?,
        (Some(_), None) => session.complain("warning", "no policy was written: no round was finished"),
        (None, _) => {}
    }
    Ok(status)
}

pub fn show(trial: &Trial, layout: Layout, [curve, plot]: [&Option<PathBuf>; 2], session: &Session) -> Result<Status> {
    layout.print(session, || trial.json(), || trial.document(&session.style), || trial.runs_table())?;
    curve.iter().try_for_each(|path| session.write(path, &trial.curve_table().csv()))?;
    plot.iter().try_for_each(|path| session.write(path, &trial.plot().svg()))?;
    Ok(trial.status())
}
