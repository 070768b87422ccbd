//! Gathering a certificate's evidence from an analysis. Its claims are what the verifier proves.

use crate::base::budget::{Budget, Decided, Undecided, within};
use crate::certificate::{AlphaEvidence, Certificate, GammaEvidence, Spans, ValueEvidence, alpha, rank};
use crate::exact::dense::Dense;
use crate::model::Trace;
use crate::model::closure::{self, Basis};
use crate::solve::analysis::Analysis;
use crate::solve::plan::evidence;
use crate::solve::structure::core_tests::Tests;
use crate::solve::structure::gamma::{Evidence, Gamma};
use itertools::Itertools;
use std::sync::Arc;

/// Numbers in the evidence for γ. Past this, only the witnesses are kept.
const MOST_NUMBERS: usize = 400_000;

/// The certificate for the chosen fields, and those that had to be left out with the reason.
pub fn certify(
    analysis: &Analysis,
    wants: impl Fn(&str) -> bool,
    budget: &Budget,
) -> (Certificate, Vec<(&'static str, Undecided)>) {
    let mut missing = Vec::new();
    fn gather<T>(
        missing: &mut Vec<(&'static str, Undecided)>,
        field: &'static str,
        wanted: bool,
        find: impl FnOnce() -> Decided<Option<T>>,
    ) -> Option<T> {
        wanted.then(find)?.map_err(|why| missing.push((field, why))).ok()?
    }
    // Exact evidence can prove an exact value. An interval is proved best by the solver that needs no more work.
    let is_open = || analysis.settings.is_infinite || analysis.value().is_ok_and(|value| value.exact().is_none());
    let solution = (wants("value") && is_open()).then(|| analysis.discounted(&|_| ())).flatten();
    let discounted_value = solution.map(|solution| solution.evidence.clone());
    let mut certificate = Certificate {
        model: analysis.model().clone(),
        claims: Vec::new(),
        value: gather(&mut missing, "value", wants("value") && discounted_value.is_none(), || {
            if analysis.settings.is_infinite {
                analysis.budget.check()?;
                return Err(Undecided::because("the search found no evidence within its limits"));
            }
            let followed = evidence::histories(analysis.process()?, &budget.share(4));
            Ok(Some(ValueEvidence { policy: analysis.optimal_policy()?, followed }))
        }),
        discounted_value,
        transition_rows: gather(&mut missing, "transition_rank", wants("transition_rank"), || {
            analysis.latent(|_| Ok(analysis.transition_bases()?.iter().map(|basis| basis.to_vec()).collect()))
        }),
        spans: gather(&mut missing, "psr_rank", wants("psr_rank") || wants("alpha"), || {
            rank_evidence(analysis, budget).map(Some)
        }),
        alpha: gather(&mut missing, "alpha", wants("alpha"), || alpha_evidence(analysis)),
        gamma: gather(&mut missing, "gamma", wants("gamma"), || Ok(gamma_evidence(analysis))),
    };
    let verification = certificate.verify(budget);
    for (field, why) in verification.undecided {
        missing.push((field, why));
    }
    let is_proved = |field: &str| verification.proves.iter().any(|(name, _)| *name == field);
    certificate.value.take_if(|_| !is_proved("value"));
    certificate.discounted_value.take_if(|_| !is_proved("value"));
    certificate.transition_rows.take_if(|_| !is_proved("transition_rank"));
    certificate.spans.take_if(|_| !is_proved("psr_rank"));
    certificate.alpha.take_if(|_| !is_proved("alpha"));
    certificate.gamma.take_if(|_| !is_proved("gamma"));
    certificate.claims = verification.proves;
    (certificate, missing)
}

/// Bases of all histories and all tests or, where the verifier would not show that they span, only the cores.
fn rank_evidence(analysis: &Analysis, budget: &Budget) -> Decided<Spans> {
    let (form, levels) = (analysis.form()?, analysis.levels()?);
    if levels.iter().any(|level| level.width() > rank::MOST_WIDTH) {
        let histories = levels.iter().map(|level| level.core_histories().map(|(trace, _)| trace.clone()).collect());
        let tests = levels.iter().map(|level| level.core_tests().map(|(trace, _)| trace.clone()).collect());
        return Ok(Spans { histories: histories.collect(), tests: tests.collect() });
    }
    let mut histories = vec![closure::start(form, budget)?];
    for step in &form.steps {
        histories.push(histories[histories.len() - 1].forward_unproved(step, budget)?);
    }
    let traces = |basis: Basis| basis.members.into_iter().map(|(trace, _)| trace).collect_vec();
    let tests = closure::tests(form, budget)?.into_iter().map(traces).collect();
    Ok(Spans { histories: histories.into_iter().map(traces).collect(), tests })
}

fn alpha_evidence(analysis: &Analysis) -> Decided<Option<AlphaEvidence>> {
    let histories = analysis.regularity()?.0.iter().map(|step| Some(step.as_ref()?.histories.clone()));
    let Some(core_histories) = histories.collect::<Option<Vec<Vec<Trace>>>>() else { return Ok(None) };
    within(core_histories.iter().map(Vec::len).max().unwrap_or(0), alpha::MOST_RANK, "core histories")?;
    let form = analysis.form()?;
    within((0..form.levels()).map(|t| form.width(t)).max().unwrap_or(0), rank::MOST_WIDTH, "entries in a vector")?;
    let tests = match analysis.tests()? {
        Tests::Futures(m) => Ok(*m),
        Tests::Given(lists) => Err(lists.clone()),
    };
    Ok(Some(AlphaEvidence { tests, core_histories }))
}

fn gamma_evidence(analysis: &Analysis) -> Option<Vec<GammaEvidence>> {
    let stored = analysis.model().pomdp()?.emission.stored().len();
    let tables = analysis.gammas()?.iter().filter(|tables| !tables.is_empty()).take(stored).flatten().collect_vec();
    let mut room = MOST_NUMBERS;
    let mut evidence = |gamma: &Arc<Gamma>| {
        let mut fitting = |rows: &Dense<_>| {
            room.checked_sub(rows.iter().map(Vec::len).sum()).map(|left| (room = left, rows.clone()).1)
        };
        let beliefs = gamma.beliefs.clone();
        match &gamma.evidence {
            Evidence::None => GammaEvidence { beliefs, ..GammaEvidence::default() },
            Evidence::LeftInverse(rows) => GammaEvidence { beliefs, left_inverse: fitting(rows), scores: None },
            Evidence::Scores(rows) => GammaEvidence { beliefs, left_inverse: None, scores: fitting(rows) },
        }
    };
    (!tables.is_empty()).then(|| tables.into_iter().map(&mut evidence).collect())
}
