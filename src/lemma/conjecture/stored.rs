//! Examples and the parts of a search in JSON, as a shard holds them. Every number is text, so that it comes back exactly.

use super::{Example, Instance};
use crate::exact::Interval;
use crate::format::ReadOptions;
use crate::lemma::evaluate::Role;
use crate::lemma::search::{Account, Count, Part, Sides, Tally, Tightest};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Stored {
    instance: Value,
    slack: Option<String>,
    sides: Option<StoredSides>,
    #[serde(default)]
    role: Role,
    quantities: Vec<(String, Option<Ends>)>,
    given: Option<usize>,
    member: Option<String>,
    original: Option<Box<Example>>,
}

type Ends = [String; 2];
type StoredSides = ((String, Ends), String, (String, Ends), String);

impl From<Example> for Stored {
    fn from(Example { instance, slack, sides, quantities, given, member, original }: Example) -> Self {
        let side = |(text, x): (String, Interval)| (text, x.to_ends());
        Self {
            instance: instance.write(),
            slack: slack.map(|slack| slack.to_string()),
            role: sides.as_ref().map(|sides| sides.role).unwrap_or_default(),
            sides: sides.map(|sides| (side(sides.left), sides.relation, side(sides.right), sides.at)),
            quantities: quantities.into_iter().map(|(name, x)| (name, x.as_ref().map(Interval::to_ends))).collect(),
            given,
            member,
            original,
        }
    }
}

impl TryFrom<Stored> for Example {
    type Error = String;

    fn try_from(
        Stored { instance, slack, sides, role, quantities, given, member, original }: Stored,
    ) -> Result<Self, String> {
        let side = |(text, ends)| Interval::from_ends(ends).map(|x| (text, x));
        let sides = sides.map(|(left, relation, right, at)| {
            Ok::<_, String>(Sides { left: side(left)?, relation, right: side(right)?, at, role })
        });
        Ok(Self {
            instance: Instance::parse(&instance.to_string(), &ReadOptions::default())
                .map_err(|cause| cause.to_string())?
                .0,
            slack: slack.map(|slack| slack.parse().map_err(|_| "a slack is malformed")).transpose()?,
            sides: sides.transpose()?,
            quantities: quantities
                .into_iter()
                .map(|(name, ends)| Ok((name, ends.map(Interval::from_ends).transpose()?)))
                .collect::<Result<_, String>>()?,
            given,
            member,
            original,
        })
    }
}

/// The instances of one unit. Shards of the first release have the fields that have no default.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredTally {
    tested: usize,
    not_met: usize,
    skipped: usize,
    /// With those that are `tied`.
    undecided: usize,
    skipped_because: Option<String>,
    undecided_because: Option<String>,
    is_finished: bool,
    #[serde(default)]
    tied: usize,
    #[serde(default)]
    tied_because: Option<String>,
    #[serde(default)]
    nontrivial: usize,
    #[serde(default)]
    sizes: Vec<(String, [usize; 2])>,
    #[serde(default)]
    account: Account,
    #[serde(default)]
    ends_search: bool,
}

impl From<Tally> for StoredTally {
    fn from(tally: Tally) -> Self {
        let Tally {
            tested,
            nontrivial,
            tied,
            not_met,
            skipped,
            undecided,
            sizes,
            account,
            is_finished,
            ends_search,
            ..
        } = tally;
        Self {
            tested,
            not_met,
            skipped: skipped.instances,
            undecided: undecided.instances + tied.instances,
            skipped_because: skipped.because,
            undecided_because: undecided.because,
            is_finished,
            tied: tied.instances,
            tied_because: tied.because,
            nontrivial,
            sizes,
            account,
            ends_search,
        }
    }
}

impl From<StoredTally> for Tally {
    fn from(stored: StoredTally) -> Self {
        let StoredTally { tested, not_met, nontrivial, sizes, account, is_finished, ends_search, .. } = stored;
        Self {
            skipped: Count { instances: stored.skipped, because: stored.skipped_because },
            undecided: Count {
                instances: stored.undecided.saturating_sub(stored.tied),
                because: stored.undecided_because,
            },
            tied: Count { instances: stored.tied, because: stored.tied_because },
            ..Self { tested, not_met, nontrivial, sizes, account, is_finished, ends_search, ..Self::default() }
        }
    }
}

/// What some of a search's units found. Each example has the number of its unit.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredPart {
    units: usize,
    #[serde(default)]
    optional: usize,
    tallies: BTreeMap<usize, StoredTally>,
    witness: Option<(usize, Example)>,
    tightest: Option<(usize, Example)>,
}

impl From<Part<Example>> for StoredPart {
    fn from(Part { units, optional, tallies, witness, tightest, .. }: Part<Example>) -> Self {
        let tallies = tallies.into_iter().map(|(unit, tally)| (unit, tally.into())).collect();
        Self { units, optional, tallies, witness, tightest: tightest.map(|found| (found.unit, found.example)) }
    }
}

impl From<StoredPart> for Part<Example> {
    fn from(StoredPart { units, optional, tallies, witness, tightest }: StoredPart) -> Self {
        let mut tallies: BTreeMap<usize, Tally> =
            tallies.into_iter().map(|(unit, tally)| (unit, tally.into())).collect();
        if let Some(tally) = witness.as_ref().and_then(|(unit, _)| tallies.get_mut(unit)) {
            tally.ends_search = true;
        }
        let tightest = tightest.map(|(unit, example)| {
            let bulk = example.instance.sizes().into_iter().flatten().sum();
            Tightest { slack: example.slack.unwrap_or(f64::INFINITY), bulk, unit, example }
        });
        Self { tallies, witness, tightest, ..Self::new(units, optional) }
    }
}
