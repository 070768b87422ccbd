//! The table of quantities. An entry gives a quantity its JSON field, and its name in `--only`, sweeps, conjectures,
//! lemmas and Python.
//!
//! An entry calls a solver, or reads one of the solutions that several quantities share.

use super::{Figure, Group, Length, Quantity};
use crate::base::budget::Decided;
use crate::exact::Interval;
use crate::model::{Model, Pomdp};
use crate::solve::analysis::Analysis;
use crate::solve::mdp;
use crate::solve::plan::{self, pair::Pair};
use crate::solve::structure::core_tests::Tests;
use crate::solve::structure::gamma::Gamma;
use crate::solve::structure::revealing::Matrices;
use crate::solve::structure::{ranks, tables};
use itertools::Itertools;
use std::sync::Arc;
use std::time::Duration;

/// With many states, even few histories are slow to list, and the planner takes over.
const LONGEST_LISTING: Duration = Duration::from_millis(250);

/// The quantities of one model.
pub const QUANTITIES: &[Quantity] = &[
    Quantity::new("value", Group::Value, "optimal value", |a| figure(value(a))),
    Quantity::new("transition_rank", Group::Ranks, "transition rank", |a| {
        figure(a.latent(|_| Ok(a.transition_bases()?.iter().map(|basis| basis.len()).collect_vec())))
    })
    .by_step(1, 1),
    Quantity::new("psr_rank", Group::Ranks, "PSR rank", |a| {
        Ok(a.levels()?.iter().map(ranks::Level::rank).collect_vec().into())
    })
    .by_step(0, 1),
    Quantity::new("classical_rank", Group::Ranks, "classical rank", |a| {
        figure(a.latent(|pomdp| ranks::classical(pomdp, a.updates()?, &a.budget)))
    }),
    Quantity::new("m", Group::Regularity, "length of tests m", |a| {
        Ok(if let Tests::Futures(m) = a.tests()? { Figure::Count(*m) } else { Figure::None })
    }),
    Quantity::new("alpha", Group::Regularity, "α", |a| Ok(a.regularity()?.alpha().into()))
        .taking(Length::Futures)
        .shown_with(&["m", "alpha_per_step"]),
    Quantity::new("alpha_per_step", Group::Regularity, "α by step", |a| {
        Ok(a.regularity()?.0.iter().map(|step| Some(step.as_ref()?.alpha.clone())).collect_vec().into())
    })
    .by_step(0, 1)
    .taking(Length::Futures),
    Quantity::new("gamma", Group::Observability, "γ", |a| {
        Ok(a.gammas().and_then(|steps| least_gamma(steps.iter().flatten())).into())
    })
    .shown_with(&["gamma_per_step", "gamma_per_action"]),
    Quantity::new("gamma_per_step", Group::Observability, "γ by step", |a| {
        Ok(a.gammas().map(|steps| steps.iter().map(least_gamma).collect_vec()).into())
    })
    .by_step(1, 0),
    Quantity::new("gamma_per_action", Group::Observability, "γ by action", |a| Ok(gamma_per_action(a).into())),
    Quantity::new("revealing_length", Group::Observability, "revealing length", |a| {
        figure(a.latent(|pomdp| Matrices::new(pomdp, a.form()?, &a.budget).least_length()))
    }),
    Quantity::new("revealing", Group::Observability, "revealing constant", |a| {
        figure(a.revealing()?.map(|found| found.constant.clone()).transpose())
    })
    .taking(Length::Futures)
    .shown_with(&["revealing_length"])
    .root_of(|a| a.revealing().ok()??.square.clone()),
    Quantity::new("decodable_length", Group::Windows, "decodable length", |a| {
        figure(a.latent(|_| Ok(a.decodability()?.length)))
    }),
    Quantity::new("predictive_length", Group::Windows, "predictive length", |a| {
        figure(a.latent(|_| Ok(a.prediction()?.length)))
    }),
    Quantity::new("window", Group::Beliefs, "window L", |a| Ok(a.window().into())),
    Quantity::new("belief_error", Group::Beliefs, "belief error", |a| {
        figure(a.latent(|_| Ok(a.step_errors()?.belief.clone())))
    })
    .by_step(1, 0)
    .of_window(),
    Quantity::new("prediction_error", Group::Beliefs, "prediction error", |a| {
        figure(a.latent(|_| Ok(a.step_errors()?.prediction.clone())))
    })
    .by_step(1, 1)
    .of_window(),
    Quantity::new("window_value", Group::Beliefs, "window MDP's value", |a| {
        figure(a.latent(|_| a.window_mdp()?.value.clone()))
    })
    .of_window(),
    Quantity::new("value_gap", Group::Beliefs, "value gap", |a| figure(a.latent(|_| a.window_mdp()?.gap.clone())))
        .of_window(),
    Quantity::new("action_rank", Group::Ranks, "largest rank of one action", |a| {
        figure(a.latent(|pomdp| tables::action_ranks(pomdp, &a.budget)))
    })
    .by_step(1, 1)
    .on_request(),
    Quantity::new("emission_rank", Group::Ranks, "emission rank", |a| {
        figure(a.latent(|pomdp| tables::emission_ranks(pomdp, &a.budget)))
    })
    .by_step(1, 0)
    .on_request(),
    Quantity::new("separation", Group::Observability, "separation of two states", |a| {
        figure(a.latent(|pomdp| tables::separations(pomdp, &a.budget)))
    })
    .by_step(1, 0)
    .on_request(),
    Quantity::new("memory_value", Group::Value, "best finite-memory value", |a| figure(memory_value(a)))
        .of_window()
        .on_request(),
    Quantity::new("mdp_value", Group::Value, "fully observed value", |a| {
        figure(a.latent(|pomdp| Ok(mdp::value(a.model(), pomdp, &a.budget))))
    })
    .on_request(),
];

/// The rest of the table: what needs a second model or a policy, which only a conjecture has.
pub const RELATIONS: &[Quantity] = &[
    Quantity::new("distance", Group::Pair, "distance", |a| figure(with_other(a, |pair| pair.distance(None)))),
    Quantity::new("value_difference", Group::Pair, "value difference", |a| {
        figure(with_other(a, |pair| pair.value_difference()))
    }),
    Quantity::new("initial_distance", Group::Pair, "distance of the start laws", |a| {
        Ok(both_tables(a).map(tables::initial_distance).into())
    }),
    Quantity::new("emission_distance", Group::Pair, "distance of the emissions", |a| {
        figure(both_tables(a).map(|both| tables::emission_distances(both, &a.budget)).transpose())
    })
    .by_step(1, 0),
    Quantity::new("transition_distance", Group::Pair, "distance of the transitions", |a| {
        figure(both_tables(a).map(|both| tables::transition_distances(both, &a.budget)).transpose())
    })
    .by_step(1, 1),
    Quantity::new("row_distance", Group::Pair, "largest change of a row", |a| {
        figure(both_tables(a).map(|both| tables::row_distance(both, &a.budget)).transpose())
    }),
    Quantity::new("entry_distance", Group::Pair, "largest change of an entry", |a| {
        figure(both_tables(a).map(|both| tables::entry_distance(both, &a.budget)).transpose())
    }),
    Quantity::new("policy_value", Group::Policy, "policy's value", |a| figure(policy_value(a))),
    Quantity::new("regret", Group::Policy, "regret", |a| figure(regret(a))),
    Quantity::new("policy_distance", Group::PairAndPolicy, "distance under the policy", |a| {
        figure(with_other(a, |pair| pair.distance(a.settings.policy.as_ref())))
    }),
];

fn figure(found: Decided<impl Into<Figure>>) -> Decided<Figure> {
    found.map(Into::into)
}

fn value(analysis: &Analysis) -> Decided<Interval> {
    if analysis.settings.lists_histories
        && plan::small::has_few_histories(analysis.model())
        && let Ok(value) = plan::small::value(analysis.process()?, &analysis.budget.share(2).at_most(LONGEST_LISTING))
    {
        return Ok(value);
    }
    Ok(analysis.optimum()?.value.clone())
}

fn memory_value(analysis: &Analysis) -> Decided<Interval> {
    if analysis.window() >= analysis.model().horizon() {
        return analysis.value();
    }
    Ok(analysis.memory_optimum()?.value.clone())
}

fn least_gamma<'a>(tables: impl IntoIterator<Item = &'a Arc<Gamma>>) -> Option<Interval> {
    tables.into_iter().map(|gamma| gamma.value.clone()).reduce(Interval::least)
}

/// The least γ over the steps after each action, where emissions depend on it.
fn gamma_per_action(analysis: &Analysis) -> Option<Vec<Interval>> {
    let steps = analysis.gammas().filter(|steps| steps.iter().any(|tables| tables.len() > 1))?;
    let after = |action: usize| least_gamma(steps.iter().filter_map(|tables| tables.get(action).or(tables.first())));
    (0..analysis.model().actions()).map(after).collect()
}

/// Something about this model and the second one.
fn with_other<T>(analysis: &Analysis, compute: impl FnOnce(Pair) -> Decided<T>) -> Decided<Option<T>> {
    let pair = |other: &Model| {
        let forms = [analysis.form()?, &other.observable_form(&analysis.budget)?];
        compute(Pair { models: [analysis.model(), other], forms, budget: &analysis.budget })
    };
    analysis.settings.other.as_ref().map(pair).transpose()
}

/// The tables of this model and of the second, if they have the same states.
fn both_tables(analysis: &Analysis) -> Option<[&Pomdp; 2]> {
    let both = [analysis.model().pomdp()?, analysis.settings.other.as_ref()?.pomdp()?];
    (both[0].states.len() == both[1].states.len()).then_some(both)
}

fn policy_value(analysis: &Analysis) -> Decided<Option<Interval>> {
    analysis
        .settings
        .policy
        .as_ref()
        .map(|policy| Ok(plan::policy_value(analysis.model(), || analysis.process(), policy, &analysis.budget)))
        .transpose()
}

/// How much worse the policy is than the best.
fn regret(analysis: &Analysis) -> Decided<Option<Interval>> {
    let Some(own) = analysis.read::<Option<Interval>>("policy_value")? else { return Ok(None) };
    let (best, minimise) = (analysis.value()?, analysis.model().pomdp().is_some_and(|pomdp| pomdp.minimise));
    Ok(Some(if minimise { own - best } else { best - own }.greatest(0.into())))
}
