//! One result of a paper, evaluated.

use super::curve::Curve;
use super::facts::Facts;
use super::sheet::{Filled, Gap, Input, Sheet};
use crate::base::budget::{Budget, Decided};
use crate::claims::{self, Claim, Status};
use crate::exact::{Interval, Q};
use num_traits::Signed;

/// What a number of episodes is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Guarantee {
    /// All constants are traced. The tracing is derived here, and unrefereed.
    Explicit,
    /// The printed rate with its hidden constants set to 1, which promises nothing.
    RateOnly,
    /// Likewise, and the proof has a gap with no known repair.
    ProofGap,
    /// The user's own bound. Nothing has checked that it is true.
    Unverified,
}

impl Guarantee {
    /// Whether the bound hides constants, and so promises nothing.
    pub(crate) fn is_rate(self) -> bool {
        matches!(self, Self::RateOnly | Self::ProofGap)
    }

    /// The name used in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Explicit => "explicit",
            Self::RateOnly => "rate-only",
            Self::ProofGap => "proof-gap",
            Self::Unverified => "unverified",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Episodes that are enough for an ε-optimal policy.
    Samples,
    /// Episodes after which the mean regret is at most ε.
    Regret,
    /// Episodes that every learner needs.
    Lower,
}

/// A formula with its inputs filled in.
pub enum Formula {
    /// The episodes are `numerator / ε²`.
    Closed {
        numerator: Interval,
    },
    Curve(Curve),
    /// The episodes themselves, whatever ε is.
    Count(Interval),
}

impl Formula {
    /// `None` if no number of episodes reaches the error.
    pub fn episodes(&self, epsilon: &Q, budget: &Budget) -> Decided<Option<Interval>> {
        Ok(match self {
            Self::Closed { numerator } => Some((numerator.clone() / Interval::from(epsilon.clone()).pow(2)).tidy()),
            Self::Curve(curve) => curve.rounds(epsilon, budget)?.map(|rounds| rounds * &curve.round),
            Self::Count(episodes) => Some(episodes.clone().tidy()),
        })
    }

    /// The error that some episodes buy.
    pub fn error(&self, episodes: &Q) -> Option<Interval> {
        match self {
            Self::Closed { numerator } => Some((numerator.clone() / episodes.clone()).sqrt()),
            Self::Curve(curve) => Some(curve.error(&curve.rounds_in(episodes)?)),
            Self::Count(_) => None,
        }
    }
}

/// A result of a paper, or the baseline.
pub struct Bound {
    pub id: &'static str,
    pub kind: Kind,
    pub guarantee: Guarantee,
    pub fill: fn(&mut Sheet) -> Filled<Formula>,
}

/// One bound, evaluated.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Row {
    /// The id of its claim, `baseline`, or the name of a user's bound.
    pub id: &'static str,
    /// Whether its hypotheses hold. Without a model they are taken as given.
    pub applies: Decided<bool>,
    /// Why they do not or are undecided, or why there is no number.
    pub reason: Option<String>,
    /// What the number is worth.
    pub guarantee: Guarantee,
    /// An enclosure of the episodes that the formula asks for, whether or not the bound applies;
    /// `None` if an input is lacking, or no number of episodes reaches ε.
    pub episodes: Decided<Option<Interval>>,
    pub(crate) kind: Kind,
    /// Its place among the explicit sample bounds that apply, from 1.
    pub(crate) rank: Option<usize>,
    pub(crate) inputs: Vec<Input>,
    /// Numbers whose product is the episodes.
    pub(crate) factors: Vec<(&'static str, Interval)>,
    pub(crate) notes: Vec<String>,
    /// It needs a window or tests that span the horizon, which every model has.
    pub(crate) trivial: bool,
    pub(crate) lacks_input: bool,
    /// The ε that the episodes buy is one that every policy meets.
    pub(crate) buys_nothing: bool,
    pub(crate) rounds: Option<Interval>,
    /// The episodes from which a regret bound is below the largest regret there can be.
    pub(crate) beats_trivial: Option<Interval>,
    /// The ε, and the regret, at the episodes of the query, in the model's own units.
    pub(crate) epsilon_bought: Option<Interval>,
    pub(crate) regret: Option<Interval>,
}

/// The statement, and those under it, that are not right as printed.
pub fn errata(id: &str) -> Vec<&'static Claim> {
    let all = claims::header(id)
        .into_iter()
        .flat_map(|claim| [vec![claim], claim.rests_on_among(claims::headers())].concat());
    all.filter(|claim| matches!(claim.status, Status::FalseAsPrinted | Status::Misprint | Status::ProofGap)).collect()
}

impl Row {
    pub(crate) fn errata(&self) -> Vec<&'static Claim> {
        if self.guarantee == Guarantee::Unverified { Vec::new() } else { errata(self.id) }
    }

    /// Of an explicit bound, what Coq has proved under it, and what is taken on trust.
    pub(crate) fn proved_and_trusted(&self) -> (Vec<&'static Claim>, Vec<&'static Claim>) {
        if self.guarantee == Guarantee::Explicit {
            claims::proof::proved_and_trusted(self.id)
        } else {
            Default::default()
        }
    }
}

impl Bound {
    pub fn row(&self, facts: &Facts) -> Row {
        self.row_and_formula(facts).0
    }

    /// There is a formula if every input was found.
    pub fn row_and_formula(&self, facts: &Facts) -> (Row, Option<Formula>) {
        let mut sheet = Sheet::new(facts);
        let filled = sheet.filled_by(self.fill);
        let mut row = Row::new(self.id, self.kind, self.guarantee, &sheet);
        let formula = filled.and_then(|formula| row.evaluate(&formula, sheet).map(|()| formula));
        let formula = formula.map_err(|gap| row.stop(gap)).ok();
        (row, formula)
    }
}

impl Row {
    /// With what the sheet says of its hypotheses, and no number yet.
    pub(super) fn new(id: &'static str, kind: Kind, guarantee: Guarantee, sheet: &Sheet) -> Self {
        let (applies, reason) = match (sheet.doubts.first(), &sheet.open) {
            (Some(doubt), _) => (Ok(false), Some(doubt.clone())),
            (None, Some(why)) => (Err(why.clone()), Some(why.to_string())),
            (None, None) => (Ok(true), None),
        };
        Self {
            id,
            applies,
            reason,
            guarantee,
            episodes: Ok(None),
            kind,
            rank: None,
            inputs: sheet.inputs.clone(),
            factors: Vec::new(),
            notes: sheet.notes.clone(),
            trivial: sheet.trivial,
            lacks_input: false,
            buys_nothing: false,
            rounds: None,
            beats_trivial: None,
            epsilon_bought: None,
            regret: None,
        }
    }

    /// Says why it has no number.
    pub(super) fn stop(&mut self, gap: Gap) {
        match gap {
            Gap::NotMet(why) => (self.applies, self.reason) = (Ok(false), Some(why)),
            Gap::Missing(what) => {
                (self.applies, self.reason, self.lacks_input) = (Ok(false), Some(format!("it needs {what}")), true)
            }
            Gap::Undecided(why) => {
                (self.applies, self.episodes, self.reason) = (Err(why.clone()), Err(why.clone()), Some(why.to_string()))
            }
        }
    }

    fn evaluate(&mut self, formula: &Formula, mut sheet: Sheet) -> Filled<()> {
        let budget = &sheet.facts.arithmetic;
        let episodes = formula.episodes(&sheet.epsilon_unrecorded()?, budget)?;
        if self.kind == Kind::Regret {
            if let Some(largest) = sheet.total_reward().ok().filter(|total| total.lower().is_positive()) {
                self.beats_trivial = formula.episodes(largest.lower(), budget)?;
            }
            self.inputs = sheet.inputs.clone();
        }
        match &episodes {
            None => {
                self.reason.get_or_insert_with(|| {
                    "its error term keeps the bound above ε for any number of episodes".to_owned()
                });
            }
            Some(episodes)
                if !sheet.factors.is_empty()
                    && sheet.factors.iter().all(|(_, factor)| factor.lower().is_positive()) =>
            {
                let rest = sheet.factors.iter().fold(episodes.clone(), |rest, (_, factor)| rest / factor);
                let rest =
                    matches!(formula, Formula::Curve(_)).then_some(("constants, logarithms and smaller terms", rest));
                self.factors =
                    sheet.factors.drain(..).chain(rest).map(|(name, factor)| (name, factor.rounded(64))).collect();
            }
            Some(_) => {}
        }
        let (given, scale) = (sheet.facts.query.get("episodes"), sheet.facts.scale()?);
        let bought =
            given.and_then(|given| sheet.inverse.take().map_or_else(|| formula.error(given), |inverse| inverse(given)));
        self.buys_nothing =
            bought.as_ref().zip(sheet.total_reward().ok()).is_some_and(|(error, total)| error.lower() >= total.upper());
        self.epsilon_bought = bought.map(|error| (error * scale).rounded(64));
        if let Formula::Curve(curve) = formula {
            self.rounds = episodes.clone().map(|episodes| episodes / &curve.round);
            if self.kind == Kind::Regret {
                self.regret = self
                    .epsilon_bought
                    .clone()
                    .zip(given.and_then(|given| curve.rounds_in(given)))
                    .map(|(error, rounds)| error * rounds);
            }
        }
        self.episodes = Ok(episodes);
        Ok(())
    }
}
