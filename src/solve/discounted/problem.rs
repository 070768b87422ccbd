//! The model as the search sees it: in floats, with the states in blocks.
//!
//! The units are those of the proof, in which every value is from 0 to 1. A belief or a vector belongs to one block,
//! and names its states by their places there. The last block repeats the states in which an episode can start.

use super::blocks::{blocks, successors};
use crate::base::budget::{Budget, Decided, within};
use crate::certificate::discounted::tables::{ONE, Rounded, Tables};
use crate::exact::sparse;
use itertools::Itertools;
use std::collections::BTreeMap;

/// Entries in the emissions of all blocks, which may repeat those of the model.
const MOST_ENTRIES: usize = 20_000_000;

/// Anything less is lost in the rounding of the proof.
const LEAST_ENTRY: f64 = 1e-18;

/// Places, in increasing order, with their positive weights.
pub type Belief = Vec<(u32, f64)>;

pub fn mass(belief: &[(u32, f64)]) -> f64 {
    belief.iter().map(|(_, p)| p).sum()
}

#[inline(always)]
pub fn dot(belief: &[(u32, f64)], vector: &[f64]) -> f64 {
    if let [(place, p)] = belief {
        return p * vector[*place as usize];
    }
    // Four sums, so that no addition waits for the one before it.
    let (fours, rest) = belief.as_chunks::<4>();
    let mut sums = [rest.iter().map(|(place, p)| p * vector[*place as usize]).sum(), 0.0, 0.0, 0.0];
    for four in fours {
        for (sum, (place, p)) in sums.iter_mut().zip(four) {
            *sum += p * vector[*place as usize];
        }
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}

pub fn normalised(belief: &[(u32, f64)]) -> Belief {
    let total = mass(belief);
    belief.iter().map(|(place, p)| (*place, p / total)).collect()
}

/// The place and the value of the first largest number.
pub fn largest(values: impl IntoIterator<Item = f64>) -> (usize, f64) {
    values.into_iter().enumerate().fold((0, f64::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best })
}

fn float(x: Rounded) -> f64 {
    x.up as f64 / ONE as f64
}

/// An observation after an action, and the block that it leads to.
pub struct Branch {
    pub observation: usize,
    pub block: usize,
    /// For each state that can emit it: its number among the move's targets, its place in the block, and the chance.
    pub emission: Vec<(u32, u32, f64)>,
}

/// What an action does in a block.
pub struct Move {
    pub reward: Vec<f64>,
    /// The number of states that it can lead to.
    pub targets: usize,
    /// Row after row: targets, with their probabilities times the discount.
    transition: Vec<(u32, f64)>,
    row_starts: Vec<usize>,
    pub branches: Vec<Branch>,
    /// By target: the branches that it can emit, each with its place there and the chance.
    emitted: Vec<Vec<(u32, u32, f64)>>,
    /// The numbers in its tables, as a measure of work.
    pub size: usize,
}

impl Move {
    pub fn row(&self, place: usize) -> &[(u32, f64)] {
        &self.transition[self.row_starts[place]..self.row_starts[place + 1]]
    }

    pub fn is_deterministic(&self) -> bool {
        self.transition.len() == self.reward.len()
    }

    /// For each branch, the next belief times its probability and the discount. It is empty if it cannot occur.
    pub fn children(&self, belief: &[(u32, f64)]) -> Vec<Belief> {
        if self.is_sparse(belief) {
            return self.sparse_children(belief);
        }
        let mut next = vec![0.0; self.targets];
        for (place, p) in belief {
            self.row(*place as usize).iter().for_each(|(target, weight)| next[*target as usize] += p * weight);
        }
        let child = |branch: &Branch| {
            let mut child = Vec::with_capacity(branch.emission.len());
            let entries =
                branch.emission.iter().map(|(target, place, chance)| (*place, next[*target as usize] * chance));
            child.extend(entries.filter(|(_, p)| *p > LEAST_ENTRY));
            child
        };
        self.branches.iter().map(child).collect()
    }

    /// Whether it pays to follow the belief's own entries, and not the whole tables.
    fn is_sparse(&self, belief: &[(u32, f64)]) -> bool {
        16 * belief.len() < self.reward.len()
    }

    fn sparse_children(&self, belief: &[(u32, f64)]) -> Vec<Belief> {
        let arrivals = belief.iter().flat_map(|(place, p)| {
            self.row(*place as usize).iter().map(move |(target, weight)| (*target as usize, p * weight))
        });
        let mut children = vec![Vec::new(); self.branches.len()];
        for (target, p) in sparse::accumulate(arrivals) {
            for (branch, place, chance) in self.emitted[target].iter().filter(|(.., chance)| p * chance > LEAST_ENTRY) {
                children[*branch as usize].push((*place, p * chance));
            }
        }
        children
    }

    /// The work of [`Self::children`].
    pub fn children_work(&self, belief: &[(u32, f64)]) -> usize {
        let sparse = 32 * belief.len() * (self.size / self.reward.len()) + 16 * self.branches.len();
        if self.is_sparse(belief) { sparse } else { 2 * self.size }
    }

    /// The value by place of this action, given for each branch a vector of its block and a reward to add to it.
    pub fn vector<'a>(&self, after: impl Fn(usize) -> (&'a [f64], f64)) -> Vec<f64> {
        let mut worths = vec![0.0; self.targets];
        for (index, branch) in self.branches.iter().enumerate() {
            let (vector, reward) = after(index);
            for (target, place, chance) in &branch.emission {
                worths[*target as usize] += chance * (vector[*place as usize] + reward);
            }
        }
        if self.is_deterministic() {
            let rows = self.reward.iter().zip(&self.transition);
            return rows.map(|(reward, (target, weight))| reward + weight * worths[*target as usize]).collect();
        }
        self.reward.iter().enumerate().map(|(place, reward)| reward + dot(self.row(place), &worths)).collect()
    }
}

pub struct Block {
    /// The model's states.
    pub states: Vec<usize>,
    /// By action.
    pub moves: Vec<Move>,
}

pub struct Problem<'a> {
    pub tables: &'a Tables,
    pub blocks: Vec<Block>,
    /// The first observations, each with its belief in the last block, not normalised.
    pub roots: Vec<(usize, Belief)>,
    pub actions: usize,
    pub discount: f64,
}

impl<'a> Problem<'a> {
    pub fn new(tables: &'a Tables, budget: &Budget) -> Decided<Self> {
        let first_states = tables.first.iter().flat_map(|(_, joint)| joint).map(|(state, _)| *state);
        let start = first_states.sorted_unstable().dedup().collect_vec();
        let root = |joint: &[(usize, Rounded)]| {
            joint.iter().map(|(state, p)| (start.partition_point(|other| other < state) as u32, float(*p))).collect()
        };
        let roots = tables.first.iter().map(|(observation, joint)| (*observation, root(joint))).collect();
        let mut sets = blocks(&start, tables, budget)?;
        let mut homes = vec![(0, 0); tables.states];
        for (block, states) in sets.iter().enumerate() {
            states.iter().zip(0..).for_each(|(state, place)| homes[*state] = (block, place));
        }
        sets.push(start);
        let (mut blocks, mut entries, mut numbers) = (Vec::new(), 0, vec![0; tables.states]);
        for states in sets {
            let mut moves = Vec::new();
            for action in 0..tables.actions {
                budget.check()?;
                moves.push(new_move(&states, action, &homes, &mut numbers, tables));
                entries += moves[action].size;
                within(entries, MOST_ENTRIES, "entries in the planner's tables")?;
            }
            blocks.push(Block { states, moves });
        }
        Ok(Self { tables, blocks, roots, actions: tables.actions, discount: float(tables.discount) })
    }

    pub fn start_block(&self) -> usize {
        self.blocks.len() - 1
    }

    /// The reward that depends on the observation before the action.
    pub fn observed_reward(&self, observation: usize, action: usize) -> f64 {
        float(self.tables.observed_reward(observation, action))
    }

    /// Whether value iteration converges much more slowly than most models forget their start.
    pub fn has_long_discount(&self) -> bool {
        self.discount >= 0.98
    }

    /// Whether backups whose changes differ by this much may stop: the later ones add up to less than the
    /// tolerance, or the difference is round-off.
    pub fn has_converged(&self, spread: f64, tolerance: f64) -> bool {
        spread * self.recurrence() <= tolerance || spread <= 2.0 * f64::EPSILON
    }

    /// γ + γ² + ...: what a change that recurs at every later step adds up to.
    pub fn recurrence(&self) -> f64 {
        self.discount / (1.0 - self.discount)
    }
}

/// `homes` has each state's block and place. `numbers` is room for the number of each target.
fn new_move(states: &[usize], action: usize, homes: &[(usize, u32)], numbers: &mut [u32], tables: &Tables) -> Move {
    let (targets, mut branches) = (successors(states, action, tables), BTreeMap::new());
    for (state, target) in targets.iter().zip(0..) {
        numbers[*state] = target;
        let (block, place) = homes[*state];
        for &(observation, chance) in tables.emitted(*state, action) {
            let branch = branches.entry(observation).or_insert(Branch { observation, block, emission: Vec::new() });
            branch.emission.push((target, place, float(chance)));
        }
    }
    let (mut transition, mut row_starts) = (Vec::new(), vec![0]);
    for state in states {
        transition.extend(tables.moves(*state, action).iter().map(|(next, weight)| (numbers[*next], float(*weight))));
        row_starts.push(transition.len());
    }
    let mut emitted = vec![Vec::new(); targets.len()];
    for (branch, index) in branches.values().zip(0..) {
        branch
            .emission
            .iter()
            .for_each(|&(target, place, chance)| emitted[target as usize].push((index, place, chance)));
    }
    Move {
        emitted,
        reward: states.iter().map(|state| float(tables.reward(*state, action))).collect(),
        targets: targets.len(),
        size: transition.len() + branches.values().map(|branch| branch.emission.len() + 8).sum::<usize>(),
        transition,
        row_starts,
        branches: branches.into_values().collect(),
    }
}
