use super::members::{BuiltIn, Members};
use super::outcome::Partial;
use super::source::{Ground, Source};
use super::*;
use crate::checks::Verdict;
use crate::exact::Q;
use crate::format::ReadOptions;
use crate::model::Model;
use crate::model::families::FAMILIES;
use crate::{seeded, workers};
use std::time::Duration;

fn formula(text: &str) -> Formula {
    Formula::parse(text).unwrap()
}

fn run(search: &Search, conjecture: &dyn Conjecture) -> Outcome {
    search.run(conjecture, &Budget::unlimited()).unwrap()
}

#[test]
fn threads_and_stored_parts_give_what_one_run_gives() {
    let (search, mut verdicts) = (Search::new().instances(750), Vec::new());
    for text in
        ["1 / transition_rank <= value + 1", "transition_distance == 0 and other.regret == 0 implies regret <= 1/2"]
    {
        let conjecture = formula(text);
        let on = |threads| workers::pool(threads).build().unwrap().install(|| run(&search, &conjecture));
        let whole = on(1);
        assert_eq!(on(3), whole);
        let part = |shard| {
            let part = search.run_part(&conjecture, |unit| unit % 3 == shard, &Budget::unlimited(), || ()).unwrap();
            serde_json::from_str::<Partial>(&serde_json::to_string(&part).unwrap()).unwrap()
        };
        let mut joined = part(2);
        joined.join(part(0));
        assert_ne!(joined.clone().outcome().verdict, Verdict::Holds, "a part is missing");
        joined.join(part(1));
        assert_eq!(joined.outcome(), whole);
        verdicts.push((whole.verdict, whole.instances() > 200));
    }
    assert_eq!(verdicts, [(Verdict::Holds, true), (Verdict::Violated, true)]);
}

/// So a witness that is given back is the instance that was judged.
#[test]
fn whatever_the_search_makes_is_read_back_as_it_is() {
    let conjecture = formula("policy_distance >= 0");
    let (pool, budget, rng) = (draw::size_pool(|_| true), Budget::unlimited(), &mut seeded(0));
    let families: Vec<_> =
        FAMILIES.iter().map(|family| Members::BuiltIn(BuiltIn::parse(family.name).unwrap())).collect();
    let tiger = Instance::new(Model::family("tiger", &["horizon=3"], 0).unwrap());
    let sources = families.iter().map(Source::Family).chain([Source::Any(&pool); 25]).chain([Source::Given(&tiger); 3]);
    let strict = ReadOptions { strict: true, ..ReadOptions::default() };
    for source in sources {
        let ground = Ground { conjecture: &conjecture, needs: conjecture.needs(), source, budget: &budget };
        let mut candidate = ground.draw(rng);
        for turn in 0..12 {
            let smaller = if turn == 11 { candidate.instance.clone().spelled_out().smaller() } else { Vec::new() };
            for instance in smaller.iter().chain([&candidate.instance]) {
                let text = instance.to_json();
                assert_eq!(
                    &Instance::parse(&text, &strict).unwrap_or_else(|error| panic!("{error}: {text}")).0,
                    instance
                );
            }
            candidate = ground.step(&candidate, rng);
        }
    }
}

#[test]
fn the_slack_leads_to_what_the_same_search_misses_without_it() {
    let (conjecture, search) =
        (formula("abs(value - 0.3871) > 1/20000"), Search::new().instances(1_000).without_shrinking());
    let blind = |instance: &Instance, budget: &Budget| Finding { slack: None, ..conjecture.judge(instance, budget) };
    assert_eq!(run(&search, &blind).verdict, Verdict::Holds);
    assert_eq!(run(&search, &conjecture).verdict, Verdict::Violated);
}

#[test]
fn a_witness_is_shrunk_to_the_least_sizes_and_short_fractions() {
    for (seed, (text, sizes)) in [
        ("psr_rank <= 2", [3, 1, 3, 2]),
        ("belief_error(2) <= 1/2", [2, 1, 1, 3]),
        ("0 < gamma < 1 implies value <= 5/2", [2, 1, 2, 3]),
        ("S == 6 and H == 5 implies gamma > 0", [6, 1, 1, 5]),
    ]
    .into_iter()
    .enumerate()
    {
        let witness = run(&Search::new().seed(seed as u64), &formula(text)).witness.unwrap();
        assert!(witness.instance().bulk() <= sizes.iter().sum(), "{text}: {:?}", witness.instance().extent());
        let model = witness.instance().model().pomdp().unwrap();
        let tables = model.emission.stored().iter().chain(model.transition.stored()).flat_map(|tables| tables.iter());
        let mut entries = tables.flat_map(|table| table.values()).chain(model.initial.iter().map(|(_, p)| p));
        assert!(entries.all(|p: &Q| *p.denom() <= 4.into()), "{}", witness.instance().to_json());
    }
}

#[test]
fn what_is_not_finished_or_not_decided_does_not_hold() {
    let (search, true_one) = (Search::new().instances(30), formula("S >= 1"));
    assert_eq!(run(&search, &true_one).verdict, Verdict::Holds);
    let cut = search.run(&true_one, &Budget::new(Duration::ZERO)).unwrap();
    assert_eq!((cut.verdict, cut.is_cut_short), (Verdict::Undecided, true));
    let open = run(&search, &formula("S^(S * 10^9) >= 1"));
    assert!(open.verdict == Verdict::Undecided && open.tested > 0 && open.instances() == 30);
    for text in ["S < 0 implies S > 0", "1 / (S - S) > 0"] {
        let outcome = run(&search, &formula(text));
        assert_eq!((outcome.verdict, outcome.tested, outcome.instances()), (Verdict::HypothesisNotMet, 0, 30));
    }
}
