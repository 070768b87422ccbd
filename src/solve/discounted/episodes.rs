//! Beliefs at which to improve the lower bound: those of sampled episodes.

use super::informed::Corners;
use super::lower::Lower;
use super::plans::Site;
use super::problem::{dot, largest, mass, normalised};
use crate::base::Rng;
use rand::RngExt;
use rand::seq::IndexedRandom;

const LONGEST: f64 = 200.0;
/// The chance that an episode keeps its guide and never explores. It is longer, so that it values the loops it enters.
const STEADY: f64 = 0.15;
const LONGEST_STEADY: f64 = 1000.0;
/// The chance of a random action.
const EXPLORATION: f64 = 0.1;
/// The chance that a step draws the guide anew, which leads to detours of several steps.
const NEW_GUIDE: f64 = 0.15;

/// Who chooses the actions of an episode.
#[derive(Clone, Copy)]
enum Guide {
    /// The best plan.
    Lower,
    /// The informed bound at the belief.
    Informed,
    /// The informed bound at a state drawn from the belief. It finds rewards that are far away.
    Clairvoyant,
}

impl Guide {
    fn drawn(rng: &mut Rng) -> Self {
        match rng.random::<f64>() {
            ..0.5 => Self::Lower,
            0.5..0.65 => Self::Informed,
            _ => Self::Clairvoyant,
        }
    }
}

/// The beliefs of one episode, the last first. It ends early where the bounds are within `tolerance`.
pub fn episode(lower: &mut Lower, ceilings: &Corners, tolerance: f64, rng: &mut Rng) -> Vec<Site> {
    let problem = lower.problem;
    let (mut guide, is_steady) = (Guide::drawn(rng), rng.random_bool(STEADY));
    let (steps, longest) = if is_steady { (5.0, LONGEST_STEADY) } else { (2.0, LONGEST) };
    let length = (steps * (1.0 + problem.recurrence())).min(longest) as usize;
    let Ok((observation, belief)) = problem.roots.choose_weighted(rng, |(_, belief)| mass(belief)) else {
        return Vec::new();
    };
    let mut site = Site { block: problem.start_block(), observation: *observation, belief: normalised(belief) };
    let (mut sites, mut state) = (Vec::new(), None);
    for _ in 0..length {
        let Site { block, observation, belief } = &site;
        let paid = |action| problem.observed_reward(*observation, action);
        let (plan, value) = lower.best(*block, *observation, belief);
        let by_action = ceilings[*block].iter().enumerate();
        let (hopeful, ceiling) = largest(by_action.clone().map(|(a, corners)| dot(belief, corners) + paid(a)));
        if ceiling - value <= tolerance {
            break;
        }
        let Some(place) = state.or_else(|| draw(belief, rng)) else { break };
        if !is_steady && rng.random_bool(NEW_GUIDE) {
            guide = Guide::drawn(rng);
        }
        let action = match guide {
            _ if !is_steady && rng.random_bool(EXPLORATION) => rng.random_range(0..problem.actions),
            Guide::Lower => lower.plans[plan].action,
            Guide::Informed => hopeful,
            Guide::Clairvoyant => largest(by_action.map(|(a, corners)| corners[place as usize] + paid(a))).0,
        };
        let choice = &problem.blocks[*block].moves[action];
        lower.work += lower.scan_work(*block, belief) + 2 * choice.children_work(belief);
        let (mut children, outcomes) = (choice.children(belief), choice.children(&[(place, 1.0)]));
        sites.push(site);
        let masses: Vec<(u32, f64)> = (0..).zip(outcomes.iter().map(|outcome| mass(outcome))).collect();
        let Some(index) = draw(&masses, rng).map(|index| index as usize) else { break };
        let (branch, child) = (&choice.branches[index], std::mem::take(&mut children[index]));
        if child.is_empty() {
            break;
        }
        state = draw(&outcomes[index], rng);
        site = Site { block: branch.block, observation: branch.observation, belief: normalised(&child) };
    }
    sites.reverse();
    sites
}

fn draw(weights: &[(u32, f64)], rng: &mut Rng) -> Option<u32> {
    weights.choose_weighted(rng, |(_, weight)| *weight).ok().map(|(item, _)| *item)
}
