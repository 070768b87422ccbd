//! The verdict of a whole search.

use super::{Check, Example, Part};
use crate::base::Verdict;
use crate::base::budget::Budget;
use crate::base::workers;
use crate::exact::Q;
use crate::lemma::instances::{Draft, Instance};
use crate::lemma::numbers::{MOST_WORK, Meter, Number};
use crate::lemma::search::{self, Subject, Tally, Trend, Trial, decimal};
use crate::lemma::tree::{Base, Clause, Domain, Expr, Item, Kind};
use itertools::Itertools;
use std::sync::Arc;

/// A bound that is past this, and a thousand times past every number in the lemma, suggests that no constant is valid.
const SUSPICIOUS: f64 = 1e6;

const CUT_SHORT: &str = "the budget or an interruption ended it before enough instances were tried";
/// How the reasons begin for which a model is outside the papers' form.
const OUT_OF_FORM: [&str; 5] =
    ["its first step", "its observations", "it has a discount", "it has costs", "its rewards"];

pub struct Report {
    pub lemma: Arc<Item>,
    /// `Holds` speaks of the tested instances alone. Of a lemma with a constant, it says only that no
    /// instance violates it for every value.
    pub verdict: Verdict,
    /// It ends at the first counterexample.
    pub tally: Tally,
    /// The budget ended before the instances that a verdict needs were tried.
    pub is_cut_short: bool,
    /// It ended at any point of the search.
    pub is_ended_by_budget: bool,
    pub witness: Option<Example>,
    pub tightest: Option<Example>,
    pub constants: Vec<Constant>,
}

pub struct Constant {
    pub name: String,
    /// No smaller value is valid. It is the least that the lemma allows if no instance gave a bound.
    pub at_least: Q,
    /// The best bound among the instances that have each value of each size.
    pub by_size: Vec<(String, usize, Q)>,
    /// An estimate, for each of those sizes.
    pub trends: Vec<(String, Trend)>,
    /// The sizes in which the bound stopped rising: where it did, and the far larger value that was tested.
    pub stalls: Vec<(String, [usize; 2])>,
    /// The bound is so large that it seems to grow without end, even at fixed sizes.
    pub seems_unbounded: bool,
    pub witness: Option<Example>,
}

/// A counterexample that has been found is shown even if the budget ended while it was shrunk. So a search whose
/// budget has an end gets a few seconds of its own for its report.
pub fn time_to_report(search: &Budget) -> Budget {
    search.remaining().map_or(*search, |_| Budget::new(std::time::Duration::from_secs(5)))
}

impl Report {
    pub fn name(&self) -> String {
        self.lemma.name.clone()
    }

    /// Why it is undecided, or why no instance met the hypotheses.
    pub fn reason(&self) -> Option<String> {
        let tally = &self.tally;
        match self.verdict {
            Verdict::Holds | Verdict::Violated => None,
            Verdict::Undecided if self.is_cut_short => Some(CUT_SHORT.to_owned()),
            Verdict::Undecided => tally.undecided.because.clone().or_else(|| tally.tied.because.clone()),
            Verdict::HypothesisNotMet => Some(why_not_met(tally, &self.lemma)),
        }
    }

    pub fn of(lemma: &Arc<Item>, part: &Part, budget: Budget) -> Self {
        Self::with_tightest(lemma, part, budget, |instance| Example::of(lemma, instance, None, budget))
    }

    /// As [`Self::of`], but the tightest instance may lack its `let`s, and is then not evaluated a second time.
    pub fn of_trials(lemma: &Arc<Item>, trials: search::Part<Trial>, budget: Budget) -> Self {
        let kept = trials.tightest.as_ref().and_then(|found| found.example.judgement.comparison.clone());
        Self::with_tightest(lemma, &trials.map(|_, trial| trial.instance), budget, |instance| match &kept {
            Some(comparison) => {
                Example::without_lets(lemma, instance, Some(comparison), &Meter::new(MOST_WORK, budget))
            }
            None => Example::of(lemma, instance, None, budget),
        })
    }

    fn with_tightest(
        lemma: &Arc<Item>,
        part: &Part,
        budget: Budget,
        show: impl Fn(&Instance) -> Example + Sync,
    ) -> Self {
        workers::on_deep_stack(|| {
            let constants = lemma.constants().enumerate().filter(|_| part.witness.is_none());
            let tightest = part.tightest.as_ref().filter(|_| lemma.constants().next().is_none());
            Self {
                lemma: lemma.clone(),
                verdict: part.verdict(),
                tally: part.tally(),
                is_cut_short: part.is_cut_short(),
                is_ended_by_budget: part.is_ended_by_budget(),
                witness: part.witness.as_ref().map(|(_, instance)| Example::of(lemma, instance, None, budget)),
                tightest: tightest.map(|found| show(&found.example)),
                constants: constants.map(|constant| Constant::of(lemma, part, constant, budget)).collect(),
            }
        })
    }
}

/// What to write instead, if a type rejected a model for its form.
fn remedy(why: &str) -> &'static str {
    match why.rsplit_once("`: ").is_some_and(|(_, why)| OUT_OF_FORM.iter().any(|start| why.starts_with(start))) {
        true => ". A `pomdp` is in the papers' form; `general pomdp` takes any",
        false => "",
    }
}

/// Why claims that were true on every instance compared nothing.
fn why_vacuous(lemma: &Item) -> String {
    let claims =
        lemma.clauses.iter().filter_map(|clause| if let Clause::Claim(claim) = clause { Some(claim) } else { None });
    let premise = |part: &Expr| if let Kind::Implies(both) = &part.kind { Some(both[0].span) } else { None };
    let premises = lemma.read_by(claims.collect()).into_iter().filter_map(premise).sorted().dedup();
    match premises.map(|span| lemma.source.quote(span)).join(" or ") {
        none if none.is_empty() => "the claim says nothing, since a range in it is empty".to_owned(),
        some => format!("the claim says nothing, since {some} is false wherever it is read, or a range is empty"),
    }
}

fn why_not_met(tally: &Tally, lemma: &Item) -> String {
    match (tally.rejections.iter().max_by_key(|found| found.count.instances), &tally.skipped.because) {
        (Some(found), _) if found.count.instances >= tally.skipped.instances => {
            let why = found.count.because.iter().map(|why| format!(": {why}{}", remedy(why))).join("");
            format!("`{}` {} is not met{why}", found.text, lemma.source.place(found.line))
        }
        (_, Some(why)) => format!("nothing was tested: {why}"),
        _ if tally.not_met > 0 => why_vacuous(lemma),
        _ => "no instance was tried".to_owned(),
    }
}

/// A bound that still needs such a number after shrinking stopped rising only because the search could go no further.
fn is_at_the_end_of_doubles(instance: &Instance, budget: Budget) -> bool {
    let is_extreme = |x: &Number| !x.is_zero() && !(1e-100..1e100).contains(&x.approximate().abs());
    let draft = Draft::of(instance, false, &Meter::new(MOST_WORK, budget));
    draft.is_ok_and(|draft| draft.arrays.iter().flat_map(|array| &array.entries).any(is_extreme))
}

impl Constant {
    /// The constant has this number among the constants, and this place among the globals.
    fn of(lemma: &Item, part: &Part, (number, place): (usize, usize), budget: Budget) -> Self {
        let (check, bound) = (Check::of(lemma), part.bounds.0.get(&number));
        let (outline, best) = (check.outline(), bound.and_then(|bound| bound.best.as_ref()));
        let at_least = best.map(|(own, ..)| decimal(*own)).or(outline.constants[number].clone()).unwrap_or_default();
        // The best instance was shrunk, so its sizes may be new.
        let mut by_size = bound.map(|bound| bound.by_size.clone()).unwrap_or_default();
        if let Some((own, _, instance)) = best {
            by_size.extend(outline.named_sizes(instance).into_iter().map(|size| (size, *own)));
        }
        let order = |name: &String| outline.sizes.iter().position(|size| size.name == *name);
        let by_size = by_size.into_iter().map(|((name, size), own)| (name, size, decimal(own)));
        let by_size = by_size.sorted_by_key(|(name, ..)| order(name)).collect_vec();
        let double = |x: &Q| Number::from(x).approximate();
        // Where one size is all that is given, a lower bound at a larger size is not due to a weaker search.
        let is_exhaustive = matches!(lemma.givens().exactly_one(), Ok((_, [], Domain { base: Base::Size, .. })));
        let (tally, ceiling) = (part.tally(), search::ceiling());
        let (mut trends, mut stalls) = (Vec::new(), Vec::new());
        for own in by_size.chunk_by(|x, y| x.0 == y.0) {
            let name = &own[0].0;
            let largest = tally.sizes.iter().find(|(size, _)| size == name).map_or(0, |(_, [_, most])| *most);
            let below = own.iter().take_while(|(.., bound)| *bound < ceiling);
            let bounds = below.map(|(_, size, bound)| (*size, double(bound))).collect_vec();
            // What looks like a limit may be only the ceiling.
            let is_cut = bounds.len() < own.len();
            let trend = match Trend::of(&bounds) {
                Trend::LevelsOff if is_cut => Trend::Unknown,
                _ if !is_cut && is_exhaustive && search::has_peaked(&bounds, largest) => Trend::LevelsOff,
                trend => trend,
            };
            trends.push((name.clone(), trend));
            stalls
                .extend(search::stall(&bounds, largest).filter(|_| !is_cut).map(|top| (name.clone(), [top, largest])));
        }
        let written = outline.literals.iter().map(|x| x.approximate().abs()).map(|x| 1e3 * x.max(x.recip()));
        let suspicious = written.fold(SUSPICIOUS, f64::max);
        Self {
            name: lemma.globals[place].name.clone(),
            trends,
            stalls,
            // A bound that needs a large size is the trend's to explain.
            seems_unbounded: best.is_some_and(|(.., instance)| is_at_the_end_of_doubles(instance, budget))
                || double(&at_least) > suspicious
                    && by_size
                        .chunk_by(|x, y| x.0 == y.0)
                        .all(|own| own.iter().take(4).any(|(.., bound)| double(bound) > suspicious)),
            by_size,
            witness: best.map(|(.., instance)| Example::of(lemma, instance, Some((place, &at_least)), budget)),
            at_least,
        }
    }
}
