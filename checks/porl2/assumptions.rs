//! The conditions on one model: Definition 1, and Assumptions 2 and 6.

use super::design::fits_a_design;
use super::histories::{self, Visit};
use super::{cut, models};
use crate::base::Rng;
use crate::base::budget::{Budget, Decided};
use crate::checks::harness::{Case, Check, Checked, Sides, Stop, model_check, require};
use crate::checks::papers::latent::{distinct_steps, emits_by_action, latent};
use crate::exact::{Q, q, ratio, span, sparse};
use crate::model::families::{Sizes, random};
use crate::model::{Pomdp, Table};
use crate::solve::analysis::Analysis;
use crate::solve::belief::design;
use crate::solve::structure::{predictive, tables};
use itertools::Itertools;
use num_traits::{One, Signed, Zero};
use rand::RngExt;
use std::num::NonZeroUsize;

pub fn checks() -> Vec<Check> {
    vec![
        model_check("porl2.def-1", low_rank, has_low_rank)
            .model_variant("per-action", "the rank is the largest rank of one action's matrix", rank_of_one_action)
            .instances(60)
            .build(),
        model_check("porl2.assumption-2", decodable, window_predicts)
            .model_variant(
                "implies-decodable",
                "a window that fixes the law of the next state fixes the state",
                window_decodes,
            )
            .build(),
        model_check("porl2.assumption-6", observable, is_observable)
            .model_variant("pairs", "pairs of states are enough to find γ", pairs_suffice)
            .instances(60)
            .build(),
    ]
}

fn low_rank(rng: &mut Rng) -> Case {
    let rank = rng.random_range(1..=3);
    let mut case =
        Case::of(random::low_rank(Sizes { states: rng.random_range(1..=5), ..models::sizes(rng) }, rank, rng));
    case.settings.claimed.rank = Some(rank);
    case
}

fn has_low_rank(analysis: &Analysis, sides: &mut Sides, budget: &Budget) -> Checked {
    let model = latent(analysis.model())?;
    require(model.horizon() > 1, "with one step there is no transition")?;
    let ranks = analysis.transition_bases()?.iter().map(|basis| basis.len()).collect_vec();
    let (rank, claimed) = (ranks.iter().copied().max().unwrap_or(0), analysis.settings.claimed.rank);
    if claimed.is_none() {
        sides.note(format!("no rank is claimed; the least is d = {rank}"));
    }
    sides.at_most(rank, claimed.unwrap_or(model.states.len()), || {
        format!("the transition rank against {}", if claimed.is_some() { "the claimed d" } else { "S" })
    });
    if fits_a_design(analysis).is_ok() {
        distinct_steps(model).try_for_each(|t| rebuild(model, t, ranks[t], sides, budget))?;
    }
    Ok(())
}

fn rebuild(model: &Pomdp, step: usize, rank: usize, sides: &mut Sides, budget: &Budget) -> Decided<()> {
    let design::Factors { spanner, rows, coordinates, unit } = design::factors(model, step, budget)?;
    let omega = spanner.into_iter().map(|row| design::row(model, step, row)).collect_vec();
    let at = |what: &str| format!("{what} at step {}", step + 1);
    sides.equal(omega.len(), rank, || at("the number of factors against the rank"));
    for (row, coordinates) in rows.into_iter().zip(coordinates) {
        budget.check()?;
        let psi = coordinates.into_iter().map(|x| ratio(x, unit.clone())).collect_vec();
        let rebuilt = random::mixture(&sparse::from_dense(psi.clone()), &omega);
        sides.equal(models::distance(&rebuilt, design::row(model, step, row)), 0, || {
            at("the 1-norm between ωᵀψ and a row")
        });
        let largest = psi.iter().map(Signed::abs).fold(Q::one(), Q::max);
        sides.equal(largest, 1, || at("a coordinate past 1"));
    }
    Ok(())
}

fn rank_of_one_action(analysis: &Analysis, sides: &mut Sides, budget: &Budget) -> Checked {
    let ranks = tables::action_ranks(latent(analysis.model())?, budget)?;
    for (t, (basis, of_one)) in analysis.transition_bases()?.iter().zip(ranks).enumerate() {
        sides.equal(basis.len(), of_one, || {
            format!("the rank against the largest rank of one action at step {}", t + 1)
        });
    }
    Ok(())
}

pub fn decodable(rng: &mut Rng) -> Case {
    let window = rng.random_range(1..=2);
    let mut case = Case::of(random::decodable(models::sizes(rng), window, rng));
    case.settings.window = NonZeroUsize::new(window);
    case
}

fn window_predicts(analysis: &Analysis, sides: &mut Sides, budget: &Budget) -> Checked {
    let model = latent(analysis.model())?;
    let (found, whole) = (analysis.prediction()?, (model.horizon() - 1).max(1));
    let spans = predictive::is_trivial(model, found.length);
    let trivial = if spans { ", which spans the history and always works" } else { "" };
    let notes = [
        analysis.settings.window.is_none().then(|| format!("no window is given; the least is L = {}{trivial}", found.length)),
        emits_by_action(model).then(|| "emissions depend on the action, so a window here also holds the action before its oldest observation; a window as in the paper may need one observation more".to_owned()),
    ];
    if notes.iter().any(Option::is_some) {
        sides.note(notes.into_iter().flatten().join("; "));
    }
    sides.at_most(found.length, analysis.settings.window.map_or(whole, NonZeroUsize::get), || match &found.witness {
        Some(([x, y], a)) => {
            format!("the least window against L; with one less, `{x}` and `{y}` differ under action {a}")
        }
        None => "the least window against L".to_owned(),
    });
    if model.emits_as_in_papers() && model.horizon() <= 8 && cut::history_counts(model).all(|count| count <= 250) {
        let levels = histories::listed(model, budget)?;
        let least = (1..whole).find(|window| fixes_next_law(model, &levels, *window)).unwrap_or(whole);
        sides.equal(least, found.length, || "the least window from listed histories and from spans".to_owned());
    }
    Ok(())
}

/// Whether all histories with one window give the next state one law under each action.
fn fixes_next_law(model: &Pomdp, levels: &[Vec<Visit>], window: usize) -> bool {
    levels[..levels.len() - 1].iter().enumerate().all(|(t, level)| {
        let next_laws = |visit: &Visit| {
            let mass = sparse::total(&visit.belief);
            let belief = visit.belief.iter().map(|(s, x)| (*s, ratio(x.clone(), mass.clone()))).collect();
            model.transitions(t).iter().map(|table| random::mixture(&belief, &table.rows)).collect_vec()
        };
        let by_window = level.iter().into_group_map_by(|visit| visit.history.window(window));
        by_window.into_values().all(|visits| visits.into_iter().map(next_laws).all_equal())
    })
}

/// The least window with which a model satisfies Assumption 2.
pub fn predictive_length(model: &Pomdp, budget: &Budget) -> Decided<usize> {
    Ok(Analysis::new(model.clone().into(), *budget).prediction()?.length)
}

fn window_decodes(analysis: &Analysis, sides: &mut Sides, _: &Budget) -> Checked {
    let never = latent(analysis.model())?.horizon() + 1;
    sides.at_most(analysis.decodable_length()?.unwrap_or(never), analysis.prediction()?.length, || {
        "the least decoding window, or H + 1 if there is none, against the least for Assumption 2".to_owned()
    });
    Ok(())
}

fn observable(rng: &mut Rng) -> Case {
    let (states, gamma) = (rng.random_range(1..=4), models::pick(&[q(1, 10), q(1, 2), q(1, 1)], rng));
    let sizes = Sizes { horizon: 2, states, actions: 1, observations: states + rng.random_range(0..=1) };
    let mut case = Case::of(random::observable(sizes, &gamma, rng));
    case.settings.claimed.gamma = Some(gamma);
    case
}

fn emission_tables(model: &Pomdp) -> impl Iterator<Item = &Table> {
    let steps = (0..model.horizon()).filter_map(|t| model.emissions(t));
    steps.unique_by(|tables| std::sync::Arc::as_ptr(tables)).flat_map(|tables| tables.iter())
}

/// The least rank of an emission table. It is S exactly when the model is observable.
pub fn emission_rank(model: &Pomdp, budget: &Budget) -> Decided<usize> {
    emission_tables(model).try_fold(model.states.len(), |least, table| {
        let rows = table.rows.iter().map(|row| sparse::clear_denominators(row).0).collect_vec();
        Ok(least.min(span::rank(&rows, table.width, budget)?))
    })
}

fn is_observable(analysis: &Analysis, sides: &mut Sides, budget: &Budget) -> Checked {
    let model = latent(analysis.model())?;
    require(model.emissions(model.horizon() - 1).is_some(), "no step shows an observation")?;
    let readings = [
        analysis.settings.claimed.gamma.is_none().then_some("no γ is claimed, so the question is whether γ > 0"),
        model.silent_start.then_some("the silent first step is left out"),
        emits_by_action(model).then_some("it must hold after each action"),
    ];
    if readings.iter().any(Option::is_some) {
        sides.note(readings.iter().flatten().join("; "));
    }
    let (states, rank) = (model.states.len(), emission_rank(model, budget)?);
    let claimed = analysis.settings.claimed.gamma.as_ref().filter(|_| rank == states);
    match claimed.and_then(|claimed| Some((claimed, analysis.gamma()?))) {
        Some((claimed, best)) => sides.at_most(claimed.clone(), best, || "the claimed γ against the best".to_owned()),
        None => sides.equal(states, rank, || {
            "S against the least rank of an emission table; γ is 0 unless they agree".to_owned()
        }),
    }
    Ok(())
}

fn pairs_suffice(analysis: &Analysis, sides: &mut Sides, budget: &Budget) -> Checked {
    let best = analysis.gamma().ok_or_else(|| Stop::HypothesisNotMet("the model has no γ".to_owned()))?;
    let mut least = Q::one();
    for (x, y) in emission_tables(latent(analysis.model())?).flat_map(|table| table.rows.iter().tuple_combinations()) {
        budget.check()?;
        least = least.min(models::distance(x, y) * q(1, 2));
    }
    require(!least.is_zero(), "two states emit alike")?;
    sides.at_most(least, best, || "the least ratio over pairs of states against the best γ".to_owned());
    Ok(())
}
