//! The finest partition of the states such that every belief lies in one part.
//!
//! What the observations always tell, such as a robot's position, is then not a dimension of the search.

use crate::base::budget::{Budget, Decided};
use crate::certificate::discounted::tables::Tables;
use itertools::Itertools;

/// Sets of states that can be joined. Each state knows its set, and the smaller set moves.
struct Partition {
    set_of: Vec<Option<usize>>,
    members: Vec<Vec<usize>>,
    /// The sets that have grown since their successors were last joined.
    grown: Vec<usize>,
    has_grown: Vec<bool>,
}

impl Partition {
    fn note_growth(&mut self, set: usize) {
        if !std::mem::replace(&mut self.has_grown[set], true) {
            self.grown.push(set);
        }
    }

    fn set(&mut self, state: usize) -> usize {
        self.set_of[state].unwrap_or_else(|| {
            (self.set_of[state], self.members[state]) = (Some(state), vec![state]);
            self.note_growth(state);
            state
        })
    }

    fn join(&mut self, first: usize, second: usize) {
        let mut sets = [self.set(first), self.set(second)];
        if sets[0] != sets[1] {
            sets.sort_by_key(|set| self.members[*set].len());
            let moved = std::mem::take(&mut self.members[sets[0]]);
            moved.iter().for_each(|state| self.set_of[*state] = Some(sets[1]));
            self.members[sets[1]].extend(moved);
            self.note_growth(sets[1]);
        }
    }

    /// Joins the states that one action and one observation can lead to from these.
    fn join_successors(&mut self, states: &[usize], tables: &Tables, budget: &Budget) -> Decided<()> {
        let mut emitters = rustc_hash::FxHashMap::default();
        for action in 0..tables.actions {
            budget.check()?;
            emitters.clear();
            for next in successors(states, action, tables) {
                for (observation, _) in tables.emitted(next, action) {
                    self.join(*emitters.entry(*observation).or_insert(next), next);
                }
            }
        }
        Ok(())
    }
}

/// The states that an action can lead to from these, in increasing order.
pub fn successors(states: &[usize], action: usize, tables: &Tables) -> Vec<usize> {
    let all = states.iter().flat_map(|state| tables.moves(*state, action)).map(|(next, _)| *next);
    all.sorted_unstable().dedup().collect()
}

/// The blocks of the states that can occur after some action, each in increasing order.
pub fn blocks(start: &[usize], tables: &Tables, budget: &Budget) -> Decided<Vec<Vec<usize>>> {
    let states = tables.states;
    let mut partition = Partition {
        set_of: vec![None; states],
        members: vec![Vec::new(); states],
        grown: Vec::new(),
        has_grown: vec![false; states],
    };
    partition.join_successors(start, tables, budget)?;
    while !partition.grown.is_empty() {
        for set in std::mem::take(&mut partition.grown) {
            partition.has_grown[set] = false;
            partition.join_successors(&partition.members[set].clone(), tables, budget)?;
        }
    }
    let sets = partition.members.into_iter().filter(|states| !states.is_empty());
    Ok(sets.map(|states| states.into_iter().sorted_unstable().collect()).collect())
}
