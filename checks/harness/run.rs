//! Running a check on many instances, and what comes of it.

use super::{Case, Check, Checked, Comparison, Data, Evaluate, FromModel, Instance, Sides, Stop, Variant};
use crate::analysis::Analysis;
use crate::budget::Budget;
use crate::claims::{Claim, Status};
use crate::error::{Result, unknown};
use crate::format::json::{self, Node};
use crate::{Rng, seeded};
use rayon::prelude::*;
use serde_json::{Value, json};

const WITNESS_FORMAT: &str = "witness/1";
/// Instances drawn around a user's model.
const DRAWS: usize = 3;
/// Instances tried while one witness is shrunk.
const SHRINK_TRIALS: usize = 1500;
/// Instances generated at a time.
const BATCH: usize = 512;

/// What a check found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Verdict {
    /// No instance met the hypotheses.
    HypothesisNotMet,
    /// It held on every instance that met the hypotheses, and there was one. That is not a proof.
    Holds,
    /// It was not violated, but some instance was not finished.
    Undecided,
    /// Some instance meets the hypotheses and breaks the conclusion.
    Violated,
}

impl Verdict {
    /// The name used in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::HypothesisNotMet => "hypothesis-not-met",
            Self::Holds => "holds",
            Self::Undecided => "undecided",
            Self::Violated => "violated",
        }
    }
}

/// An instance, and the two sides on it.
#[derive(Clone, Debug)]
pub struct Witness {
    pub sides: Comparison,
    pub instance: Value,
}

/// The result of checking one statement.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The statement.
    pub claim: &'static Claim,
    /// What was found.
    pub verdict: Verdict,
    /// The instances that met the hypotheses and were decided.
    pub tested: usize,
    /// Why the verdict is what it is, or how the statement was read.
    pub detail: Option<String>,
    pub(crate) variant: Option<Variant>,
    /// The instances that were tried.
    pub(crate) instances: usize,
    pub(crate) witness: Option<Witness>,
    /// The inequality that held with the largest ratio of left to right.
    pub(crate) tightest: Option<Witness>,
    /// How many of the tested instances were simulated, and with what confidence.
    pub(crate) statistical: Option<(usize, String)>,
    /// The verdict goes against the claim's recorded status.
    pub(crate) contradicts: bool,
}

impl Report {
    /// The counterexample as a `witness/1` file, which `pomcheck check --replay` reads.
    pub fn witness_file(&self) -> Option<String> {
        let mut file = json!({"format": WITNESS_FORMAT, "claim": self.claim.id});
        if let Some(variant) = self.variant {
            file["variant"] = variant.name.into();
        }
        file["instance"] = self.witness.as_ref()?.instance.clone();
        Some(json::pretty(&file))
    }

    /// Counts one instance. `instance` is asked for only if it is to be kept.
    fn record(&mut self, (sides, end): Trial, instance: impl Fn() -> Value) {
        let (verdict, detail) = match (end, &sides.overlap) {
            (Err(Stop::HypothesisNotMet(why)), _) => (Verdict::HypothesisNotMet, Some(why)),
            _ if sides.violation.is_some() => (Verdict::Violated, sides.note),
            (Err(Stop::Undecided(why)), _) => (Verdict::Undecided, Some(why.to_string())),
            (Ok(()), Some(overlap)) => {
                (Verdict::Undecided, Some(format!("the enclosures of the two sides overlap: {}", overlap.at)))
            }
            _ if sides.comparisons == 0 => {
                (Verdict::HypothesisNotMet, Some("it says nothing about this instance".to_owned()))
            }
            _ => (Verdict::Holds, sides.note),
        };
        if verdict > self.verdict || self.instances == 0 {
            (self.verdict, self.detail) = (verdict, detail);
        } else if verdict == Verdict::Holds && self.verdict == verdict && self.detail != detail {
            self.detail = None;
        }
        self.instances += 1;
        if !matches!(verdict, Verdict::Holds | Verdict::Violated) {
            return;
        }
        self.tested += 1;
        if let Some(confidence) = sides.confidence {
            self.statistical.get_or_insert((0, confidence)).0 += 1;
        }
        let ratio = |sides: &Comparison| sides.ratio().map(|ratio| ratio.lower().clone());
        match (sides.violation, sides.tightest) {
            (Some(sides), _) => drop(self.witness.get_or_insert_with(|| Witness { sides, instance: instance() })),
            (_, Some((_, sides))) if ratio(&sides) > self.tightest.as_ref().and_then(|best| ratio(&best.sides)) => {
                self.tightest = Some(Witness { sides, instance: instance() });
            }
            _ => {}
        }
    }
}

/// The comparisons made on an instance, and how they ended.
type Trial = (Sides, Checked);

fn trial<T>(evaluate: &Evaluate<T>, instance: &T, budget: &Budget) -> Trial {
    let mut sides = Sides::default();
    let end = budget.check().map_err(Stop::from).and_then(|()| evaluate(instance, &mut sides, budget));
    (sides, end)
}

fn is_violation((sides, end): &Trial) -> bool {
    sides.violation.is_some() && !matches!(end, Err(Stop::HypothesisNotMet(_)))
}

/// A check with its type of instance hidden.
pub trait Runner: Send + Sync {
    fn random(&self, report: &mut Report, count: usize, seed: u64, budget: &Budget);
    fn file(&self, report: &mut Report, node: Node, budget: &Budget) -> Result<()>;
    fn model(&self, report: &mut Report, analysis: &Analysis, seed: u64, budget: &Budget);
}

pub(super) struct Typed<I> {
    pub generate: fn(&mut Rng) -> I,
    pub evaluate: Evaluate<I>,
    pub from_model: FromModel<I>,
}

/// Instance `index` has its own stream, so it is the same for any number of threads.
fn stream(seed: u64, index: usize) -> Rng {
    let mut rng = seeded(seed);
    rng.set_stream(index as u64);
    rng
}

fn size(instance: &impl Data) -> usize {
    instance.write().to_string().len()
}

impl<I: Instance> Typed<I> {
    /// Takes any shorter neighbour that still violates the statement, for as long as there is one.
    fn shrink(&self, mut best: (I, Trial), budget: &Budget) -> (I, Trial) {
        let (mut trials, mut passed) = (0, 0);
        while trials < SHRINK_TRIALS && !budget.is_spent() && size(&best.0) < 20_000 {
            let (length, mut neighbours) =
                (size(&best.0), best.0.simpler().into_iter().enumerate().collect::<Vec<_>>());
            // Those that failed last time are tried last.
            let turn = passed.min(neighbours.len());
            neighbours.rotate_left(turn);
            let shorter = neighbours
                .into_iter()
                .filter(|(_, other)| other.validate().is_ok() && size(other) < length)
                .take(SHRINK_TRIALS - trials);
            let tried = shorter
                .inspect(|_| trials += 1)
                .map(|(place, other)| (place, trial(&self.evaluate, &other, budget), other));
            let Some((place, found, other)) = tried.into_iter().find(|(_, found, _)| is_violation(found)) else {
                break;
            };
            (best, passed) = ((other, found), place);
        }
        best
    }
}

impl<I: Instance> Runner for Typed<I> {
    fn random(&self, report: &mut Report, count: usize, seed: u64, budget: &Budget) {
        let (mut smallest, has_witness): (Option<(I, Trial)>, _) = (None, report.witness.is_some());
        for first in (0..count).step_by(BATCH) {
            let run = |index: usize| {
                let instance = (self.generate)(&mut stream(seed, index));
                debug_assert_eq!(instance.validate(), Ok(()));
                let found = trial(&self.evaluate, &instance, budget);
                (instance, found)
            };
            let batch: Vec<_> = (first..count.min(first.saturating_add(BATCH))).into_par_iter().map(run).collect();
            for (instance, found) in batch {
                if !has_witness
                    && is_violation(&found)
                    && smallest.as_ref().is_none_or(|(best, _)| size(&instance) < size(best))
                {
                    smallest = Some((instance.clone(), found.clone()));
                }
                report.record(found, || instance.write());
            }
            if report.verdict >= Verdict::Undecided && budget.is_spent() {
                break;
            }
        }
        if let Some((instance, (sides, _))) = smallest.map(|found| self.shrink(found, budget)) {
            report.witness = sides.violation.map(|sides| Witness { sides, instance: instance.write() });
            report.detail = sides.note;
        }
    }

    fn file(&self, report: &mut Report, node: Node, budget: &Budget) -> Result<()> {
        let instance = I::read(node)?;
        instance.validate().map_err(|cause| node.error(cause))?;
        report.record(trial(&self.evaluate, &instance, budget), || instance.write());
        Ok(())
    }

    fn model(&self, report: &mut Report, analysis: &Analysis, seed: u64, budget: &Budget) {
        let mut stop = |why: Stop| report.record((Sides::default(), Err(why)), || Value::Null);
        match &self.from_model {
            FromModel::Never => stop(Stop::HypothesisNotMet("it is not a statement about a given model".to_owned())),
            FromModel::Itself(evaluate) => {
                let case = || Case { model: analysis.model().clone(), settings: analysis.settings.clone() }.write();
                report.record(trial(evaluate, analysis, budget), case);
            }
            FromModel::Draw(draw) => {
                for index in 0..DRAWS {
                    match budget.check().map_err(Stop::from).and_then(|()| draw(analysis, &mut stream(seed, index))) {
                        Ok(instance) => report.record(trial(&self.evaluate, &instance, budget), || instance.write()),
                        Err(why) => report.record((Sides::default(), Err(why)), || Value::Null),
                    }
                    if report.verdict >= Verdict::Undecided {
                        break;
                    }
                }
            }
        }
    }
}

/// A statement, or one of its false variants, ready to run.
#[derive(Clone, Copy)]
pub struct Form<'a> {
    pub check: &'a Check,
    pub variant: Option<Variant>,
    pub(super) runner: &'a dyn Runner,
}

impl Form<'_> {
    fn is_known_false(&self) -> bool {
        self.variant.is_some() || self.check.claim.status == Status::FalseAsPrinted
    }

    /// `is_given` says that the instance is the user's, which need not satisfy an assumption.
    fn run(&self, is_given: bool, fill: impl FnOnce(&mut Report)) -> Report {
        let claim = self.check.claim;
        let mut report = Report {
            claim,
            verdict: Verdict::HypothesisNotMet,
            tested: 0,
            detail: Some("no instance was tried".to_owned()),
            variant: self.variant,
            instances: 0,
            witness: None,
            tightest: None,
            statistical: None,
            contradicts: false,
        };
        fill(&mut report);
        let may_fail = self.is_known_false() || is_given && claim.status == Status::Predicate;
        report.contradicts |= report.verdict == Verdict::Violated && !may_fail;
        report
    }

    pub fn on_random(&self, count: usize, seed: u64, budget: &Budget) -> Report {
        self.run(false, |report| self.runner.random(report, count, seed, budget))
    }

    pub fn on_model(&self, analysis: &Analysis, seed: u64, budget: &Budget) -> Report {
        self.run(true, |report| self.runner.model(report, analysis, seed, budget))
    }

    /// The instances of the stored witnesses for this form.
    fn stored(&self) -> impl Iterator<Item = Node<'static>> {
        let files = self.check.claim.witnesses().map(|text| {
            parse(text)
                .unwrap_or_else(|fault| panic!("a stored witness of {} is malformed: {fault}", self.check.claim.id))
        });
        files.filter(|(form, _)| form.variant.map(|v| v.name) == self.variant.map(|v| v.name)).map(|(_, node)| node)
    }

    fn add_stored(&self, report: &mut Report, node: Node, budget: &Budget) {
        self.runner
            .file(report, node, budget)
            .unwrap_or_else(|fault| panic!("a stored witness of {} is malformed: {fault}", self.check.claim.id));
    }

    #[cfg(test)]
    pub fn on_each_stored(&self, budget: &Budget) -> Vec<Report> {
        self.stored().map(|node| self.run(false, |report| self.add_stored(report, node, budget))).collect()
    }

    /// The stored witnesses, and then `count` generated instances. A stored witness is the one shown.
    pub fn by_default(&self, count: usize, seed: u64, budget: &Budget) -> Report {
        self.run(false, |report| {
            self.stored().for_each(|node| self.add_stored(report, node, budget));
            self.runner.random(report, count, seed, budget);
            report.contradicts = self.is_known_false() && report.verdict < Verdict::Undecided;
        })
    }
}

/// The form that a witness file names, and its instance.
fn parse(text: &str) -> Result<(Form<'static>, Node<'_>)> {
    let node = Node::parse(text.trim_start_matches('\u{feff}'))?;
    node.format(&[WITNESS_FORMAT])?;
    let fields = node.fields(&["format", "comment", "claim", "variant", "instance"])?;
    let id = fields.need("claim")?;
    let check = crate::checks::find(&id.text()?).map_err(|cause| id.error(cause))?;
    let form = match fields.get("variant") {
        Some(name) => check.variant(&name.text()?).map_err(|cause| name.error(cause))?,
        None => check.statement(),
    };
    Ok((form, fields.need("instance")?))
}

impl Check {
    pub fn variant(&self, name: &str) -> std::result::Result<Form<'_>, String> {
        let found =
            self.variants().find(|form| form.variant.is_some_and(|variant| variant.name.eq_ignore_ascii_case(name)));
        found.ok_or_else(|| unknown("variant", name, self.variants().filter_map(|form| Some(form.variant?.name))))
    }
}

/// Checks the instance of a `witness/1` file.
pub fn replay(text: &str, budget: &Budget) -> Result<Report> {
    let (form, node) = parse(text)?;
    let mut read = Ok(());
    let report = form.run(true, |report| read = form.runner.file(report, node, budget));
    read.map(|()| report)
}
