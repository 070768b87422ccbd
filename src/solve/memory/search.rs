//! One pass of branch and bound, step by step and in integers.
//!
//! A node is the set of windows that the choices so far reach, each with the sum of the vectors of its histories.
//! Every policy's value is linear in those vectors. So the best value of a set of windows is at most the sum of the
//! best values of its parts, and that of one window is at most its value with perfect recall.

use super::recall::Recall;
use super::windows::{Belief, Class, Decision, Group, Move, Stem};
use super::work::{Work, bytes};
use crate::base::budget::{Decided, within};
use crate::exact::Z;
use crate::model::Trace;
use crate::solve::plan::Process;
use itertools::{EitherOrBoth, Itertools};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// About the memory for the nodes that are kept, and again for those that are open.
const MOST_BYTES: usize = 300 << 20;

/// How one pass searches. Whatever is chosen here, the bound that it returns is proved.
#[derive(Clone, Default)]
pub struct Pass {
    /// A class whose bound is below this is *released*: it keeps its bound, and is searched no further.
    pub release: Z,
    /// Once a policy is found, another must promise this much more.
    pub tolerance: Z,
    /// The beliefs of this many first steps are bounded by their exact values with perfect recall, and the later
    /// ones by rounded bounds.
    pub exact_steps: usize,
    /// It takes the most promising action in each window, and never goes back.
    pub is_greedy: bool,
}

/// A step, a window and its action.
pub type Rule = (usize, Trace, usize);

/// What the search of a node returns, given a *need*: the value that is of no interest any more.
#[derive(Default)]
pub struct Found {
    /// At least the best value. Where it is above the need, and the pass neither releases, tolerates nor is greedy,
    /// it is the best value and the rules attain it.
    pub upper: Z,
    pub rules: Vec<Rule>,
}

impl Found {
    pub fn at_most(upper: Z) -> Self {
        Self { upper, rules: Vec::new() }
    }
}

/// A step, and for each class what will be remembered of its windows, its context and its vector.
type Node = (usize, Vec<(Vec<usize>, usize, Vec<Z>)>);

/// What the passes over one process share.
pub struct Tree<'p> {
    pub process: &'p Process,
    pub window: usize,
    pub recall: Recall<'p>,
    /// The bounds that have been proved.
    known: FxHashMap<Node, Z>,
    known_bytes: usize,
}

pub(super) struct Search<'a, 'p> {
    pub tree: &'a mut Tree<'p>,
    pub pass: &'a Pass,
    pub work: &'a Work,
    largest_released: Option<Z>,
    open_bytes: usize,
}

impl<'p> Tree<'p> {
    pub fn new(process: &'p Process, window: usize, recall: Recall<'p>) -> Self {
        Self { process, window, recall, known: FxHashMap::default(), known_bytes: 0 }
    }

    /// Searches from the start, and also returns the largest bound of a class that was released.
    pub fn search(&mut self, pass: &Pass, need: &Z, work: &Work) -> Decided<(Found, Option<Z>)> {
        let roots = &self.process.roots;
        let mut search = Search { tree: self, pass, work, largest_released: None, open_bytes: 0 };
        let mut windows = Vec::new();
        for root in roots {
            let belief = search.belief(0, root.observation, root.context, root.belief.clone())?;
            windows.push((Trace(vec![root.observation]), belief));
        }
        Ok((search.step(0, windows, need)?, search.largest_released))
    }

    /// Frees what it has kept without making the caller wait for it, if that is much.
    pub fn discard(self) {
        if self.known_bytes > MOST_BYTES / 64 {
            let kept = (self.known, self.recall.into_solved());
            rayon::spawn(move || drop(kept));
        }
    }

    fn keep(&mut self, node: Node, upper: &Z) {
        let size = |(suffix, _, vector): &(Vec<usize>, _, Vec<Z>)| 96 + 8 * suffix.len() + bytes(vector);
        self.known_bytes += 96 + bytes([upper]) + node.1.iter().map(size).sum::<usize>();
        if self.known_bytes > MOST_BYTES {
            (self.known, self.known_bytes) = Default::default();
        }
        self.known.insert(node, upper.clone());
    }
}

impl Search<'_, '_> {
    fn belief(&mut self, step: usize, observation: usize, context: usize, vector: Vec<Z>) -> Decided<Rc<Belief>> {
        let bound = match step < self.pass.exact_steps {
            true => self.tree.recall.value(step, context, &vector, self.work)?,
            false => self.tree.recall.bound(step, context, &vector),
        };
        Ok(Rc::new(Belief { observation, context, vector, bound }))
    }

    /// Near the end, windows that differ in their last observations stay apart until the horizon, so each such
    /// part is searched by itself.
    pub fn step(&mut self, step: usize, windows: Vec<(Trace, Rc<Belief>)>, need: &Z) -> Decided<Found> {
        let Some(steps_left) = self.tree.process.horizon().checked_sub(step + 1) else { return Ok(Found::default()) };
        let window = self.tree.window;
        windows.iter().try_for_each(|(_, belief)| self.work.charge_belief(&belief.vector))?;
        let classes = Class::all(windows, window);
        let mut found = Found::at_most(Class::bound(&classes));
        let (classes, released): (Vec<_>, Vec<_>) =
            classes.into_iter().partition(|class| class.belief.bound >= self.pass.release);
        let released = released.into_iter().map(|class| class.belief.bound);
        self.largest_released = released.chain(self.largest_released.take()).max();
        let parts = match steps_left {
            0 => classes.chunks(1).collect_vec(),
            _ => Class::runs(&classes, window.saturating_sub(steps_left)).collect_vec(),
        };
        for part in parts {
            if found.upper <= *need {
                break;
            }
            let bound = Class::bound(part);
            found.upper -= &bound;
            let own = self.part(step, part, &(need - &found.upper))?;
            found.upper += own.upper.min(bound);
            found.rules.extend(own.rules);
        }
        Ok(found)
    }

    fn part(&mut self, step: usize, classes: &[Class], need: &Z) -> Decided<Found> {
        let remembered = self.tree.window - 1;
        let content =
            |class: &Class| (class.suffix(remembered).to_vec(), class.belief.context, class.belief.vector.clone());
        let node = (step, classes.iter().map(content).collect());
        if let Some(upper) = self.tree.known.get(&node).filter(|upper| *upper <= need) {
            return Ok(Found::at_most(upper.clone()));
        }
        let open_bytes = self.open_bytes;
        let found = self.expand(step, classes, need)?;
        self.open_bytes = open_bytes;
        self.tree.keep(node, &found.upper);
        Ok(found)
    }

    /// What a group must lose by merging at this step does not depend on the other groups, so it is found first.
    fn expand(&mut self, step: usize, classes: &[Class], need: &Z) -> Decided<Found> {
        let endings = classes.iter().counts_by(|class| class.belief.observation);
        let (mut upper, mut groups) = (Class::bound(classes), Vec::new());
        for members in Class::runs(classes, self.tree.window - 1) {
            // An action that the window holds can tell apart classes that end in the same observation.
            let can_signal = self.tree.window > 1 && endings[&members[0].belief.observation] > 1;
            let decisions = members.iter().map(|class| self.decision(step, class, can_signal));
            let mut group = Group::new(decisions.try_collect()?);
            upper -= Class::bound(members);
            if 1 < members.len() && members.len() < classes.len() && !self.pass.is_greedy {
                group.bound = self.best_merging(step, &group, &(need - &upper))?;
            }
            upper += &group.bound;
            if upper <= *need {
                return Ok(Found::at_most(upper));
            }
            groups.push(group);
        }
        groups.sort_by(|x, y| y.bound.cmp(&x.bound));
        self.best_actions(step, &groups, need)
    }

    /// A move is dropped if the one before it leads to the same beliefs, unless the action can serve as a signal.
    fn decision<'c>(&mut self, step: usize, class: &'c Class, can_signal: bool) -> Decided<Decision<'c>> {
        let (process, Belief { context, vector, .. }) = (self.tree.process, &class.belief);
        let mut moves = Vec::new();
        for (action, choice) in process.choices(step, *context).iter().enumerate() {
            self.work.charge_action(choice)?;
            let children = process.children(step, choice, vector);
            let beliefs =
                children.map(|(branch, child)| self.belief(step + 1, branch.observation, branch.context, child));
            let (stem, reward) = (Stem::new(beliefs.try_collect()?), self.tree.recall.reward(step, choice, vector));
            // The stems that merge with this one are about as large.
            self.open_bytes += 2 * stem.bytes();
            within(self.open_bytes, MOST_BYTES, "bytes of windows")?;
            moves.push(Move { action, bound: &reward + &stem.bound, reward, stem });
        }
        moves.sort_by(|x, y| y.bound.cmp(&x.bound));
        if !can_signal {
            let is_same = |x: &Move, y: &Move| x.stem.bound == y.stem.bound && x.stem.content().eq(y.stem.content());
            moves.dedup_by(|later, earlier| is_same(later, earlier));
        }
        Ok(Decision { class, moves })
    }

    /// The stem of two classes that the windows of `step` can no longer tell apart.
    pub fn merge(&mut self, step: usize, x: &Stem, y: &Stem) -> Decided<Rc<Stem>> {
        let pairs = x.beliefs.iter().merge_join_by(&y.beliefs, |x, y| x.observation.cmp(&y.observation));
        let merged = pairs.map(|pair| match pair {
            EitherOrBoth::Left(alone) | EitherOrBoth::Right(alone) => Ok(alone.clone()),
            EitherOrBoth::Both(x, y) => {
                self.work.charge_belief(&x.vector)?;
                let sum = x.vector.iter().zip(&y.vector).map(|(x, y)| x + y).collect();
                self.belief(step, x.observation, x.context, sum)
            }
        });
        merged.try_collect().map(Stem::new)
    }
}
