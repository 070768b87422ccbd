//! Lemmas 2 and 8: the PSR rank of a POMDP is at most its number of states, and its transition rank.

use crate::analysis::Analysis;
use crate::budget::{Budget, Decided};
use crate::checks::direct;
use crate::checks::harness::{Case, Check, Checked, Sides, model_check, require};
use crate::checks::latent::{emits_by_action, latent};
use crate::exact::{span, sparse};
use crate::model::{Model, Pomdp};
use crate::structure::{ranks, tables};
use itertools::Itertools;
use std::borrow::Cow;

/// Up to this many episodes, the system-dynamics matrices are written out in full.
const MOST_EPISODES: usize = 1500;

pub fn checks() -> Vec<Check> {
    vec![
        model_check("crane.lemma-2", Case::any, |analysis, sides, budget| {
            rank_bound(analysis, sides, budget, "S", |model, _| Ok(model.states.len()))
        })
        .model_variant("observations", "the PSR rank is at most O", |analysis, sides, budget| {
            rank_bound(analysis, sides, budget, "O", |model, _| Ok(model.shape.observations.len()))
        })
        .build(),
        model_check("crane.lemma-8", Case::any, |analysis, sides, budget| {
            rank_bound(analysis, sides, budget, "the transition rank", transition_rank)
        })
        .model_variant(
            "per-action",
            "the PSR rank is at most the largest rank of one action's matrix",
            |analysis, sides, budget| rank_bound(analysis, sides, budget, "the rank of one action", rank_of_one_action),
        )
        .build(),
    ]
}

fn rank_bound(
    analysis: &Analysis,
    sides: &mut Sides,
    budget: &Budget,
    name: &str,
    bound: fn(&Pomdp, &Budget) -> Checked<usize>,
) -> Checked {
    let given = latent(analysis.model())?;
    let mut model = Cow::Borrowed(given);
    if emits_by_action(given) {
        model = Cow::Owned(given.with_action_in_state(budget)?);
        sides.note(format!(
            "emissions depend on the action, so the state is joined to the last action: {} states",
            model.states.len()
        ));
    }
    let bound = bound(&model, budget)?;
    let episodes = (given.shape.actions.len() * given.shape.observations.len()).checked_pow(given.horizon() as u32);
    let ranks = match episodes.is_some_and(|episodes| episodes <= MOST_EPISODES && given.horizon() <= 10) {
        true => ranks_in_full(&model.into_owned().into(), budget)?,
        false => analysis.psr_rank()?,
    };
    sides.at_most(ranks.into_iter().max().unwrap_or(0), bound, || format!("the PSR rank against {name}"));
    Ok(())
}

/// The ranks of the matrices of all histories against all tests that reach the horizon. Shorter
/// tests are sums of those.
fn ranks_in_full(model: &Model, budget: &Budget) -> Decided<Vec<usize>> {
    let levels = direct::histories(model, usize::MAX, budget)?;
    let ends = levels[levels.len() - 1]
        .iter()
        .flat_map(|end| end.observations().into_iter().map(move |o| (end.history.then(&[o]), end.joint(&[o]))));
    let episodes = ends.collect_vec();
    let rank = |t: usize| {
        let tests = episodes.iter().map(|(episode, _)| &episode.0[2 * t..]).sorted().dedup().collect_vec();
        let rows = episodes.chunk_by(|(x, _), (y, _)| x.0[..2 * t] == y.0[..2 * t]).map(|same_history| {
            let entries = same_history
                .iter()
                .map(|(episode, p)| (tests.partition_point(|test| *test < &episode.0[2 * t..]), p.clone()));
            sparse::clear_denominators(&sparse::accumulate(entries)).0
        });
        span::rank(&rows.collect_vec(), tests.len(), budget)
    };
    (0..levels.len()).map(rank).collect()
}

fn transition_rank(model: &Pomdp, budget: &Budget) -> Checked<usize> {
    require(model.horizon() > 1, "with one step there is no transition")?;
    Ok(ranks::transition_bases(model, budget)?.iter().map(|basis| basis.len()).max().unwrap_or(0))
}

fn rank_of_one_action(model: &Pomdp, budget: &Budget) -> Checked<usize> {
    require(model.horizon() > 1, "with one step there is no transition")?;
    Ok(tables::action_ranks(model, budget)?.into_iter().max().unwrap_or(0))
}
