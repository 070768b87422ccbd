//! Definition 1 and Assumptions 1 and 2: the PSR rank, α, and the tests of the last step.

use crate::base::Rng;
use crate::base::budget::{Budget, Decided, Undecided};
use crate::checks::harness::{Case, Check, Checked, Sides, Stop, model_check, require};
use crate::checks::papers::latent::latent;
use crate::exact::{Interval, Q, clear_denominators, dense, ratio, sparse};
use crate::model::{Table, closure};
use crate::solve::analysis::{Analysis, Settings};
use crate::solve::structure::alpha::MOST_EXACT_RANK;
use crate::solve::structure::core_tests::{Catalogue, Tests};
use crate::solve::structure::{dynamics, tables};
use itertools::{Itertools, izip};
use num_traits::Signed;
use rand::RngExt;

/// Entries of the largest core matrix that is written out.
const MOST_ENTRIES: usize = 6_000;

pub fn checks() -> Vec<Check> {
    vec![
        model_check("crane.def-1", Case::any, psr_rank)
            .model_variant("smaller-span", "d_h is the smaller of the spans of the beliefs and of the tests", spans)
            .instances(60)
            .build(),
        model_check("crane.assumption-1", Case::any, |analysis, sides, budget| {
            regularity(analysis, sides, budget, dense::transposed)
        })
        .model_variant("row-sums", "the norm is the largest row sum", |analysis, sides, budget| {
            regularity(analysis, sides, budget, <[_]>::to_vec)
        })
        .build(),
        model_check("crane.assumption-2", any_with_futures, last_tests)
            .model_variant("more-tests", "adding a test never lowers α", more_tests)
            .build(),
    ]
}

/// A small model with futures of 1 to 3 observations as its tests, core or not.
fn any_with_futures(rng: &mut Rng) -> Case {
    let case = Case::any(rng);
    let m = rng.random_range(1..=case.model.horizon().min(3));
    with_futures(case, m)
}

pub fn with_futures(mut case: Case, m: usize) -> Case {
    case.settings.tests = Some(Tests::Futures(m));
    case
}

/// Stops unless the analysis's tests are core at every step.
pub fn require_core_tests(analysis: &Analysis) -> Checked {
    analysis
        .not_core_at()?
        .map_or(Ok(()), |t| Err(Stop::HypothesisNotMet(format!("the tests are not core after {t} steps"))))
}

/// The best α, whose lower end is positive.
pub fn proved_alpha(analysis: &Analysis) -> Checked<Interval> {
    require_core_tests(analysis)?;
    let alpha = analysis.alpha()?.filter(|alpha| alpha.lower().is_positive());
    Ok(alpha.ok_or_else(|| Undecided::overlap("no positive lower bound on α was proved"))?)
}

fn psr_rank(analysis: &Analysis, sides: &mut Sides, budget: &Budget) -> Checked {
    let (form, levels, ranks) = (analysis.form()?, analysis.levels()?, analysis.psr_rank()?);
    if let Some(claimed) = analysis.settings.claimed.rank {
        let found = ranks.iter().copied().max().unwrap_or(0);
        sides.at_most(found, claimed, || "the PSR rank against the claimed rank".to_owned());
    }
    for (t, found) in ranks.into_iter().enumerate() {
        let tests = dynamics::spanning_tests(form, levels, t);
        let states = dynamics::spanning_states(form, levels, t, budget)?;
        let written = tables::rank(&dynamics::predictions(form, t, &tests, &states, budget)?, budget)?;
        sides.equal(found, written, || format!("the polynomial-time d_{t} against the rank of D_{t} written out"));
    }
    Ok(())
}

fn spans(analysis: &Analysis, sides: &mut Sides, budget: &Budget) -> Checked {
    require(latent(analysis.model())?.emits_as_in_papers(), "an observation must depend on the state alone")?;
    let (beliefs, tests) = (closure::histories(analysis.form()?, budget)?, closure::tests(analysis.form()?, budget)?);
    for (t, (level, beliefs, tests)) in izip!(analysis.levels()?, beliefs, tests).enumerate() {
        let smaller = tests.dimension().min(beliefs.dimension());
        sides.equal(level.rank(), smaller, || format!("d_{t} against the smaller span"));
    }
    Ok(())
}

/// The rows of `(KᵀK)⁻¹Kᵀ`, if `K` has full column rank.
fn pseudo_inverse(matrix: &Table, budget: &Budget) -> Decided<Option<Vec<Vec<Q>>>> {
    let rows = matrix.rows.iter().map(|row| sparse::to_dense(row, matrix.width)).collect_vec();
    let (columns, scales): (Vec<_>, Vec<_>) =
        dense::transposed(&rows).iter().map(|column| clear_denominators(column)).unzip();
    let Some((inverse, denominator)) = dense::inverse(&dense::inner_products(&columns, &columns, budget)?, budget)?
    else {
        return Ok(None);
    };
    let product = dense::inner_products(&inverse, &dense::transposed(&columns), budget)?;
    let scaled = izip!(product, scales).map(|(row, scale)| {
        budget.check().map(|()| row.iter().map(|x| ratio(x * &scale, denominator.clone())).collect())
    });
    scaled.collect::<Decided<_>>().map(Some)
}

/// Gives the columns or the rows of a matrix.
type Lines = fn(&[Vec<Q>]) -> Vec<Vec<Q>>;

/// The norm of a matrix is the largest 1-norm among its `lines`.
fn regularity(analysis: &Analysis, sides: &mut Sides, budget: &Budget, lines: Lines) -> Checked {
    require_core_tests(analysis)?;
    if let (Some(claimed), Some(best)) = (&analysis.settings.claimed.alpha, analysis.alpha()?) {
        sides.at_most(claimed.clone(), best, || "the claimed α against the best".to_owned());
    }
    let (alpha, form) = (proved_alpha(analysis)?, analysis.form()?);
    let mut catalogue = Catalogue::new(form, 20 * MOST_ENTRIES, budget);
    for (t, step) in analysis.regularity()?.0.iter().flatten().enumerate() {
        let is_small =
            |tests: usize| tests * step.histories.len() <= MOST_ENTRIES && step.histories.len() <= MOST_EXACT_RANK;
        let Some(listed) = catalogue.list(analysis.tests()?, t).ok().filter(|listed| is_small(listed.tests.len()))
        else {
            sides.note("some core matrices are too large to write out; there α rests on the search's own proof");
            continue;
        };
        let tests = listed.tests.iter().map(|(test, _)| test.clone()).collect_vec();
        let states = step.histories.iter().map(|history| form.state(&history.0)).collect_vec();
        let inverse = pseudo_inverse(&dynamics::predictions(form, t, &tests, &states, budget)?, budget)?;
        sides.equal(usize::from(inverse.is_some()), 1, || {
            format!("whether the core histories of step {t} are independent")
        });
        let norms =
            inverse.into_iter().flat_map(|rows| lines(&rows)).map(|line| line.iter().map(Signed::abs).sum::<Q>());
        if let Some(norm) = norms.max() {
            sides.at_most(norm, alpha.lower().recip(), || format!("‖K⁺‖ against 1/α at h = {t}"));
        }
    }
    Ok(())
}

fn last_tests(analysis: &Analysis, sides: &mut Sides, _: &Budget) -> Checked {
    // The last step has the same futures for every m.
    let (model, tests) = (analysis.model(), analysis.settings.tests.as_ref().unwrap_or(&Tests::Futures(1)));
    let last = dynamics::listed(model, tests, model.horizon() - 1)?;
    let observations = dynamics::observations_at(model, model.horizon() - 1);
    let missing = observations.into_iter().filter(|&o| !last.iter().any(|test| test.0 == [o])).count();
    sides.same(missing, true, || "the observations that are not tests of the last step".to_owned());
    Ok(())
}

fn more_tests(analysis: &Analysis, sides: &mut Sides, budget: &Budget) -> Checked {
    let model = analysis.model();
    let mut lists: Vec<_> =
        (0..model.horizon()).map(|t| dynamics::listed(model, analysis.tests()?, t)).try_collect()?;
    require(lists[0].len() > 1, "the first step has only one test")?;
    lists[0].pop();
    let fewer =
        Analysis::with(model.clone(), *budget, Settings { tests: Some(Tests::Given(lists)), ..Settings::default() });
    sides.at_most(proved_alpha(&fewer)?, proved_alpha(analysis)?, || {
        "α without the first step's last test, against α with it".to_owned()
    });
    Ok(())
}
