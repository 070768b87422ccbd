//! What a search comes to, in parts that can be stored and joined in any order.

use super::Instance;
use super::finding::{Finding, Kind, Sides};
use super::source::{Ground, Source, Trial};
use crate::checks::Verdict;
use crate::exact::Interval;
use crate::format::ReadOptions;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

/// Instances in a unit of work.
pub const UNIT: usize = 200;

/// An instance, with the figures that the conjecture read on it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Example {
    instance: Instance,
    slack: Option<f64>,
    pub(crate) sides: Option<Sides>,
    quantities: Vec<(String, Option<Interval>)>,
    /// Its place among the given instances, if it is one or comes from one.
    pub(crate) given: Option<usize>,
    /// Its family and keys, if the search was in one.
    pub(crate) member: Option<String>,
    /// The given instance that it was shrunk from.
    pub(crate) original: Option<Box<Example>>,
}

impl Example {
    pub(super) fn of(Trial { candidate, finding }: Trial, ground: &Ground, given: usize) -> Self {
        let member = match (ground.source, &candidate.member) {
            (Source::Family(members), Some(member)) => Some(members.describe(member, ground.needs)),
            _ => None,
        };
        let Finding { slack, sides, quantities, .. } = finding;
        let given = matches!(ground.source, Source::Given(_)).then_some(given);
        Self { instance: candidate.instance, slack, sides, quantities, given, member, original: None }
    }

    pub(super) fn shrunk_from(self, original: Self) -> Self {
        Self { original: self.given.map(|_| Box::new(original)), ..self }
    }

    /// The instance.
    pub fn instance(&self) -> &Instance {
        &self.instance
    }

    /// Each quantity that a formula read, by name; `None` for one that does not exist.
    pub fn quantities(&self) -> &[(String, Option<Interval>)] {
        &self.quantities
    }
}

/// An example in JSON, with every number as text so that it comes back exactly.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    instance: Value,
    slack: Option<String>,
    sides: Option<StoredSides>,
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
        Stored { instance, slack, sides, quantities, given, member, original }: Stored,
    ) -> Result<Self, String> {
        let side = |(text, ends)| Interval::from_ends(ends).map(|x| (text, x));
        let sides = sides.map(|(left, relation, right, at)| {
            Ok::<_, String>(Sides { left: side(left)?, relation, right: side(right)?, at })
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

/// The instances of one unit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tally {
    pub tested: usize,
    pub not_met: usize,
    pub skipped: usize,
    pub undecided: usize,
    /// Those of the undecided ones that hold if their sides are equal.
    #[serde(default)]
    pub tied: usize,
    /// The first reason of each kind.
    pub skipped_because: Option<String>,
    pub undecided_because: Option<String>,
    /// It ran to its end, or to a counterexample.
    pub is_finished: bool,
}

impl Tally {
    pub fn count(&mut self, finding: &Finding) {
        let (count, reason) = match finding.kind {
            Kind::Violated | Kind::Holds => (&mut self.tested, &mut None),
            Kind::HypothesisNotMet => (&mut self.not_met, &mut None),
            Kind::Skipped => (&mut self.skipped, &mut self.skipped_because),
            Kind::Tied | Kind::Undecided => (&mut self.undecided, &mut self.undecided_because),
        };
        self.tied += usize::from(finding.kind == Kind::Tied);
        *count += 1;
        *reason = reason.take().or_else(|| finding.reason.clone());
    }
}

/// What some of a search's units found. Joining is associative and commutative.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Partial {
    /// How many the whole search has.
    units: usize,
    tallies: BTreeMap<usize, Tally>,
    /// Each with the number of its unit: the earliest, and the smallest of those with the least slack.
    witness: Option<(usize, Example)>,
    tightest: Option<(usize, Example)>,
}

impl Partial {
    pub(super) fn new(units: usize) -> Self {
        Self { units, tallies: BTreeMap::new(), witness: None, tightest: None }
    }

    pub(super) fn record(&mut self, unit: usize, tally: Tally, tightest: Option<Example>) {
        self.join(Self {
            tallies: [(unit, tally)].into(),
            tightest: tightest.map(|example| (unit, example)),
            ..Self::new(self.units)
        });
    }

    pub(super) fn refute(&mut self, unit: usize, witness: Example) {
        self.join(Self { witness: Some((unit, witness)), ..Self::new(self.units) });
    }

    /// Whether it can have come from these units of a search with `units` in all.
    pub fn fits(&self, units: usize, is_chosen: impl Fn(usize) -> bool) -> bool {
        let counts = |tally: &Tally| [tally.tested, tally.not_met, tally.skipped, tally.undecided];
        let is_unit = |tally| counts(tally).into_iter().fold(0, usize::saturating_add) <= UNIT;
        let mut examples = self.witness.iter().chain(&self.tightest);
        self.units == units
            && self.tallies.iter().all(|(unit, tally)| *unit < units && is_chosen(*unit) && is_unit(tally))
            && examples.all(|(unit, _)| self.tallies.get(unit).is_some_and(|tally| tally.tested > 0))
    }

    /// Adds other units of the same search. Whatever came after the first counterexample is dropped,
    /// since one run would not have got there.
    pub fn join(&mut self, other: Self) {
        let slack = |(_, example): &(usize, Example)| example.slack.unwrap_or(f64::INFINITY);
        let place = |(unit, example): &(usize, Example)| (example.instance.bulk(), *unit);
        let tightest = self.tightest.take().into_iter().chain(other.tightest);
        self.tightest = tightest.min_by(|x, y| slack(x).total_cmp(&slack(y)).then(place(x).cmp(&place(y))));
        self.witness = self.witness.take().into_iter().chain(other.witness).min_by_key(|(unit, _)| *unit);
        self.tallies.extend(other.tallies);
        if let Some((last, _)) = self.witness {
            self.tallies.retain(|unit, _| *unit <= last);
            self.tightest = None;
        }
    }

    /// A unit that is missing or unfinished leaves the conjecture undecided, unless it is violated.
    pub fn outcome(self) -> Outcome {
        let sum = |count: fn(&Tally) -> usize| self.tallies.values().map(count).fold(0, usize::saturating_add);
        let first =
            |reason: fn(&Tally) -> &Option<String>| self.tallies.values().find_map(|tally| reason(tally).clone());
        let (tested, undecided) = (sum(|tally| tally.tested), sum(|tally| tally.undecided));
        let tied = sum(|tally| tally.tied);
        let is_cut_short = self.witness.is_none() && sum(|tally| tally.is_finished.into()) < self.units;
        Outcome {
            verdict: match self.witness {
                Some(_) => Verdict::Violated,
                None if is_cut_short || undecided > tied || tested == 0 && tied > 0 => Verdict::Undecided,
                None if tested > 0 => Verdict::Holds,
                None => Verdict::HypothesisNotMet,
            },
            tested,
            not_met: sum(|tally| tally.not_met),
            skipped: sum(|tally| tally.skipped),
            undecided,
            tied,
            is_cut_short,
            skipped_because: first(|tally| &tally.skipped_because),
            undecided_because: first(|tally| &tally.undecided_because),
            witness: self.witness.map(|(_, example)| example),
            tightest: self.tightest.map(|(_, example)| example),
        }
    }
}

/// What a search found. The counts end at the first counterexample.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// `Holds` speaks of the tested instances alone. `HypothesisNotMet` says that none was tested,
    /// which is also so if all were skipped.
    pub verdict: Verdict,
    /// The instances that met the hypotheses and were decided.
    pub tested: usize,
    /// Those that missed a hypothesis.
    pub not_met: usize,
    /// Those on which something does not exist.
    pub skipped: usize,
    /// Those that were not decided.
    pub undecided: usize,
    /// Those of them that hold if sides which agree as far as they can be computed are equal. They leave the verdict to the others.
    pub tied: usize,
    /// The budget ended before every instance was tried.
    pub is_cut_short: bool,
    /// Why the first skipped instance was skipped.
    pub skipped_because: Option<String>,
    /// Why the first undecided instance is undecided.
    pub undecided_because: Option<String>,
    /// The counterexample.
    pub witness: Option<Example>,
    /// If there is none, the tested instance with the least slack.
    pub tightest: Option<Example>,
}

impl Outcome {
    /// All instances that were tried.
    pub fn instances(&self) -> usize {
        self.tested + self.not_met + self.skipped + self.undecided
    }
}
