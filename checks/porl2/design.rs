//! Lemma 25: the G-optimal design.

use crate::base::Rng;
use crate::base::budget::{Budget, Decided, within};
use crate::checks::harness::{Case, Check, Checked, Sides, model_check, require};
use crate::checks::papers::latent::{distinct_steps, latent};
use crate::exact::dense::Dense;
use crate::exact::sparse::{self, Sparse};
use crate::exact::{Q, clear_denominators, count, q, span};
use crate::model::Pomdp;
use crate::model::families::{Sizes, random};
use crate::solve::analysis::Analysis;
use crate::solve::belief::design;
use itertools::Itertools;
use num_traits::{One, Signed};
use rand::RngExt;

const MOST_ROWS: usize = 400;
const MOST_RANK: usize = 32;

pub fn checks() -> Vec<Check> {
    vec![
        model_check("porl2.lemma-25", generate, each_step(optimal_design))
            .model_variant("uniform", "the uniform law on the points will do", each_step(uniform_design))
            .instances(60)
            .build(),
    ]
}

fn generate(rng: &mut Rng) -> Case {
    let sizes =
        Sizes { horizon: 3, states: rng.random_range(1..=5), actions: rng.random_range(1..=3), observations: 1 };
    Case::of(match rng.random_range(0..3) {
        0 => random::dense(sizes, rng),
        1 => random::sparse(sizes, 2, rng),
        _ => random::low_rank(sizes, rng.random_range(1..=3), rng),
    })
}

/// Stops unless the model has transitions, with few rows and a small rank.
pub fn fits_a_design(analysis: &Analysis) -> Checked<&Pomdp> {
    let model = latent(analysis.model())?;
    require(model.horizon() > 1, "with one step there is no transition")?;
    within(model.states.len() * model.shape.actions.len(), MOST_ROWS, "transition rows")?;
    let rank = analysis.transition_bases()?.iter().map(|basis| basis.len()).max().unwrap_or(0);
    within(rank, MOST_RANK, "dimensions in a design")?;
    Ok(model)
}

type AtStep = fn(&Pomdp, usize, &mut Sides, &Budget) -> Decided<()>;

fn each_step(evaluate: AtStep) -> impl Fn(&Analysis, &mut Sides, &Budget) -> Checked {
    move |analysis, sides, budget| {
        let model = fits_a_design(analysis)?;
        Ok(distinct_steps(model).try_for_each(|t| evaluate(model, t, sides, budget))?)
    }
}

fn optimal_design(model: &Pomdp, step: usize, sides: &mut Sides, budget: &Budget) -> Decided<()> {
    sides.note("the leverage is checked against 1.01 d, since optimal weights need not be rational");
    let (factors, found) = (design::factors(model, step, budget)?, design::design(model, step, &q(1, 100), budget)?);
    let most = found.rank * (found.rank + 1) / 2;
    let weight = |row: &usize| sparse::entry(&found.weights, *row).cloned().unwrap_or_default();
    let mut weights = sparse::from_dense(factors.rows.iter().map(weight));
    while let Some(fewer) = if weights.len() > most { thinned(&factors.coordinates, &weights, budget)? } else { None } {
        weights = fewer;
    }
    sides.equal(weights.len().saturating_sub(most), 0, || format!("the points past d(d+1)/2 at step {}", step + 1));
    compare(&factors.coordinates, &sparse::to_dense(&weights, factors.rows.len()), step, sides, budget)
}

/// Weights on fewer points with the same second moments and no larger a sum, if there are any.
fn thinned(points: &Dense, weights: &Sparse<Q>, budget: &Budget) -> Decided<Option<Sparse<Q>>> {
    let moments = (0..points[0].len())
        .combinations_with_replacement(2)
        .map(|pair| sparse::from_dense(weights.iter().map(|(i, _)| &points[*i][pair[0]] * &points[*i][pair[1]])));
    let Some(free) = span::span(&moments.collect_vec(), weights.len(), budget)?.annihilator().pop() else {
        return Ok(None);
    };
    let sign = if sparse::total(&free).is_negative() { -Q::one() } else { Q::one() };
    let direction = free.into_iter().map(|(i, x)| (i, &sign * x)).collect_vec();
    let furthest = direction.iter().filter(|(_, x)| x.is_positive()).map(|(i, x)| &weights[*i].1 / x).min();
    Ok(furthest.map(|length| {
        sparse::accumulate(
            weights.iter().cloned().chain(direction.iter().map(|(i, x)| (weights[*i].0, -(x * &length)))),
        )
    }))
}

fn uniform_design(model: &Pomdp, step: usize, sides: &mut Sides, budget: &Budget) -> Decided<()> {
    let points = design::factors(model, step, budget)?.coordinates;
    compare(&points, &vec![Q::one(); points.len()], step, sides, budget)
}

/// The weights need not sum to 1.
fn compare(points: &Dense, weights: &[Q], step: usize, sides: &mut Sides, budget: &Budget) -> Decided<()> {
    let largest = design::leverage(points, &clear_denominators(weights).0, budget)?.expect("the weighted points span");
    sides.at_most(largest, q(101, 100) * count(points[0].len()), || {
        format!("the largest leverage against 1.01 d at step {}", step + 1)
    });
    Ok(())
}
