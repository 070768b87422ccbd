//! The branching within one step: an action for each class in turn.
//!
//! A step may have thousands of classes, so the choices are kept on a stack and not in a recursion.

use super::search::{Found, Rule, Search};
use super::windows::{Belief, Decision, Group, Move, Stem};
use crate::base::budget::Decided;
use crate::exact::Z;
use crate::model::Trace;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// A class in the order of branching.
struct Turn<'a> {
    decision: &'a Decision<'a>,
    group: usize,
    /// The turn at which its group begins.
    first: usize,
    /// What the bound of a partial choice holds for this class, until it is its turn. The first of a group also
    /// gives back the group's loss, which is counted anew as the group's classes merge.
    estimate: Z,
}

/// A move for the class whose turn it is.
struct Pick<'a> {
    taken: &'a Move,
    /// Its stem, merged with those of the earlier classes of the group that lead to the same windows.
    stem: Rc<Stem>,
    /// At least the value of every policy that makes the picks up to this one.
    bound: Z,
}

impl Search<'_, '_> {
    /// A bound for a group, with perfect recall from the next step on.
    pub fn best_merging(&mut self, step: usize, group: &Group, need: &Z) -> Decided<Z> {
        let found = self.branch(step, std::slice::from_ref(group), need, |_, _, picks, _| Ok(stop(picks)))?;
        Ok(found.upper)
    }

    /// The best actions for these groups, and for all the windows that follow.
    pub fn best_actions(&mut self, step: usize, groups: &[Group], need: &Z) -> Decided<Found> {
        self.branch(step, groups, need, |search, turns, picks, need| {
            let earned: Z = picks.iter().map(|pick| &pick.taken.reward).sum();
            let mut found = search.step(step + 1, search.next_windows(turns, picks), &(need - &earned))?;
            found.upper += earned;
            if found.upper > *need {
                found.rules.extend(rules(step, turns, picks));
            }
            Ok(found)
        })
    }

    /// Gives `complete` every choice of actions whose bound is above the need, which rises with what it returns.
    fn branch(
        &mut self,
        step: usize,
        groups: &[Group],
        need: &Z,
        mut complete: impl FnMut(&mut Self, &[Turn], &[Pick], &Z) -> Decided<Found>,
    ) -> Decided<Found> {
        let (turns, total) = (turns(groups), groups.iter().map(|group| &group.bound).sum::<Z>());
        let (mut need, mut found, mut picks) = (need.clone(), Found::default(), Vec::new());
        // For each turn so far, the picks that are yet to be tried.
        let mut untried = vec![self.candidates(step, &turns[0], &picks, &total, &need)?];
        while let Some(candidates) = untried.last_mut() {
            let candidate = candidates.pop();
            picks.truncate(untried.len() - 1);
            let bound = candidate.as_ref().map(|pick| pick.bound.clone()).unwrap_or_default();
            let Some(pick) = candidate.filter(|pick| pick.bound > need) else {
                found.upper = found.upper.max(bound);
                untried.pop();
                continue;
            };
            picks.push(pick);
            if let Some(turn) = turns.get(picks.len()) {
                untried.push(self.candidates(step, turn, &picks, &bound, &need)?);
                continue;
            }
            let own = complete(self, &turns, &picks, &need)?;
            if self.pass.is_greedy {
                return Ok(Found { upper: total, rules: own.rules });
            }
            if own.upper > need {
                (need, found.rules) = (&own.upper + &self.pass.tolerance, own.rules);
            }
            found.upper = found.upper.max(own.upper);
        }
        Ok(found)
    }

    /// The picks for a turn, the most promising last. One that cannot meet the need is not merged.
    fn candidates<'a>(
        &mut self,
        step: usize,
        turn: &Turn<'a>,
        picks: &[Pick],
        bound: &Z,
        need: &Z,
    ) -> Decided<Vec<Pick<'a>>> {
        let (others, mut candidates) = (bound - &turn.estimate, Vec::new());
        for taken in turn.decision.moves.iter().rev() {
            let (fellows, kept) = (&picks[turn.first..], self.kept_action(taken));
            self.work.charge(4 + fellows.len() / 16)?;
            let mut pick = Pick { taken, stem: taken.stem.clone(), bound: &others + &taken.bound };
            if pick.bound > *need
                && let Some(earlier) = fellows.iter().rfind(|earlier| self.kept_action(earlier.taken) == kept)
            {
                pick.stem = self.merge(step + 1, &earlier.stem, &taken.stem)?;
                pick.bound += &pick.stem.bound - &earlier.stem.bound - &taken.stem.bound;
            }
            candidates.push(pick);
        }
        candidates.sort_by(|x, y| x.bound.cmp(&y.bound));
        Ok(candidates)
    }

    /// The action, if the next window holds it.
    fn kept_action(&self, taken: &Move) -> Option<usize> {
        (self.tree.window > 1).then_some(taken.action)
    }

    /// The last pick that leads to a stem holds the whole of it.
    fn next_windows(&self, turns: &[Turn], picks: &[Pick]) -> Vec<(Trace, Rc<Belief>)> {
        let last: FxHashMap<_, _> = turns
            .iter()
            .zip(picks)
            .zip(0..)
            .map(|((turn, pick), i)| ((turn.group, self.kept_action(pick.taken)), i))
            .collect();
        let mut windows = Vec::new();
        for i in last.into_values().sorted_unstable() {
            let (seen, pick): (&Trace, &Pick) = (&turns[i].decision.class.windows[0], &picks[i]);
            let after = |belief: &Belief| seen.then(&[pick.taken.action, belief.observation]).window(self.tree.window);
            windows.extend(pick.stem.beliefs.iter().map(|belief| (after(belief), belief.clone())));
        }
        windows
    }
}

fn turns<'a>(groups: &'a [Group]) -> Vec<Turn<'a>> {
    let mut turns = Vec::new();
    for (group, own) in groups.iter().enumerate() {
        let first = turns.len();
        let turn = |decision: &'a Decision| Turn { decision, group, first, estimate: decision.bound().clone() };
        turns.extend(own.decisions.iter().map(turn));
        turns[first].estimate -= own.loss();
    }
    turns
}

fn stop(picks: &[Pick]) -> Found {
    Found::at_most(picks[picks.len() - 1].bound.clone())
}

fn rules<'a>(step: usize, turns: &'a [Turn], picks: &'a [Pick]) -> impl Iterator<Item = Rule> {
    turns.iter().zip(picks).flat_map(move |(turn, pick)| {
        turn.decision.class.windows.iter().map(move |seen| (step, seen.clone(), pick.taken.action))
    })
}
