//! The lower bound: a controller that grows by point-based backups and is closed into loops by policy iteration.
//!
//! A plan stays for as long as another leads to it, so the plans are always a controller that attains their vectors.
//! Only those that are best somewhere are *active*, which means that backups choose among them.

use super::columns::{Columns, LANES, any_above, products, vectorised};
use super::informed::Corners;
use super::plans::{Plan, Site, evaluate, reachable, sweep_work};
use super::problem::{Belief, Branch, Problem, dot, largest, mass, normalised};
use super::work::{Effort, Work, map};
use crate::base::budget::Budget;
use crate::model::SILENT;
use itertools::Itertools;

/// The active plans of one block.
struct Active {
    columns: Columns,
    plans: Vec<usize>,
    /// By place, the best of their values.
    best: Vec<f64>,
}

pub struct Lower<'a> {
    pub problem: &'a Problem<'a>,
    pub plans: Vec<Plan>,
    /// By block. The first plan of each serves after an observation that a belief rules out.
    active: Vec<Active>,
    /// Each active plan, with a belief at which it was best.
    witnesses: Vec<(usize, Site)>,
    /// The numbers that it holds.
    pub size: usize,
    pub work: Work,
}

fn uniform(problem: &Problem, block: usize) -> Site {
    let places = problem.blocks[block].states.len();
    Site { block, observation: SILENT, belief: (0..places as u32).map(|place| (place, 1.0 / places as f64)).collect() }
}

impl<'a> Lower<'a> {
    /// Starts from the policies that repeat one action.
    pub fn new(problem: &'a Problem<'a>, effort: Effort) -> Self {
        let blind = |(block, action): (usize, usize)| {
            let own = &problem.blocks[block];
            let next = own.moves[action].branches.iter().map(|branch| branch.block * problem.actions + action);
            Plan { block, action, next: next.collect(), vector: vec![0.0; own.states.len()] }
        };
        let mut plans = (0..problem.blocks.len()).cartesian_product(0..problem.actions).map(blind).collect_vec();
        evaluate(&mut plans, problem, effort);
        let witnesses = plans.iter().enumerate().map(|(index, plan)| (index, uniform(problem, plan.block))).collect();
        let mut lower =
            Self { problem, plans, active: Vec::new(), witnesses: Vec::new(), size: 0, work: Work::default() };
        lower.activate_only(witnesses);
        lower
    }

    fn activate(&mut self, plan: usize, witness: Site) {
        let (vector, active) = (&self.plans[plan].vector, &mut self.active[witness.block]);
        active.columns.push(vector.iter().copied().enumerate());
        active.plans.push(plan);
        active.best.iter_mut().zip(vector).for_each(|(best, value)| *best = best.max(*value));
        self.size += 2 * (vector.len() + witness.belief.len()) + self.plans[plan].next.len() + 24;
        self.witnesses.push((plan, witness));
    }

    fn activate_only(&mut self, witnesses: Vec<(usize, Site)>) {
        let empty =
            |places: usize| Active { columns: Columns::new(places), plans: Vec::new(), best: vec![0.0; places] };
        self.active = self.problem.blocks.iter().map(|block| empty(block.states.len())).collect();
        self.witnesses.clear();
        self.size = self.plans.iter().map(|plan| plan.vector.len() + plan.next.len() + 12).sum();
        witnesses.into_iter().for_each(|(plan, witness)| self.activate(plan, witness));
    }

    /// The best active plan for a belief of any mass, and its value with the observation's reward.
    pub fn best(&self, block: usize, observation: usize, belief: &[(u32, f64)]) -> (usize, f64) {
        let active = &self.active[block];
        let paid = (observation != SILENT && self.problem.tables.has_observed_rewards()).then(|| mass(belief));
        vectorised(
            #[inline(always)]
            || {
                let mut best = (0, -1.0);
                for (tile, plans) in active.columns.tiles().zip(active.plans.chunks(LANES)) {
                    let mut values = products(tile, belief);
                    if let Some(mass) = paid {
                        for (value, plan) in values.iter_mut().zip(plans) {
                            *value += mass * self.problem.observed_reward(observation, self.plans[*plan].action);
                        }
                    }
                    if any_above(&values, best.1) {
                        let (lane, value) = largest(values);
                        best = (plans[lane], value);
                    }
                }
                best
            },
        )
    }

    /// The work of [`Self::best`].
    pub fn scan_work(&self, block: usize, belief: &[(u32, f64)]) -> usize {
        self.active[block].plans.len().next_multiple_of(LANES) * (belief.len() + 1) / 4 + 60
    }

    /// The value of each state, if it is known.
    pub fn corners(&self, block: usize) -> &[f64] {
        &self.active[block].best
    }

    /// The best plan for each first observation.
    pub fn roots(&self) -> impl Iterator<Item = (usize, f64)> {
        self.problem
            .roots
            .iter()
            .map(|(observation, belief)| self.best(self.problem.start_block(), *observation, belief))
    }

    pub fn value(&self) -> f64 {
        self.roots().map(|(_, value)| value).sum()
    }

    pub fn active(&self) -> usize {
        self.witnesses.len()
    }

    /// The best active plan after each branch of an action, the value of going on so, and the work.
    fn look_ahead(&self, site: &Site, action: usize) -> (Vec<usize>, f64, usize) {
        let choice = &self.problem.blocks[site.block].moves[action];
        let mut value = dot(&site.belief, &choice.reward) + self.problem.observed_reward(site.observation, action);
        let mut work = choice.children_work(&site.belief) + 100;
        let follow = |(branch, child): (&Branch, Belief)| {
            if child.is_empty() {
                return self.active[branch.block].plans[0];
            }
            let (plan, worth) = self.best(branch.block, branch.observation, &child);
            (value, work) = (value + worth, work + self.scan_work(branch.block, &child));
            plan
        };
        let next = choice.branches.iter().zip(choice.children(&site.belief)).map(follow).collect();
        (next, value, work)
    }

    /// A plan that is better at a belief than the active ones by more than `tolerance`, and the work.
    fn backup(&self, site: &Site, ceilings: &Corners, tolerance: f64) -> (Option<Plan>, usize) {
        let Site { block, observation, belief } = site;
        let (mut best, mut work) = (None, self.scan_work(*block, belief));
        let mut floor = self.best(*block, *observation, belief).1 + tolerance;
        for (action, ceiling) in ceilings[*block].iter().enumerate() {
            if dot(belief, ceiling) + self.problem.observed_reward(*observation, action) > floor {
                let (next, value, done) = self.look_ahead(site, action);
                work += done;
                if value > floor {
                    (best, floor) = (Some(Plan { block: *block, action, next, vector: Vec::new() }), value);
                }
            }
        }
        (best.map(|plan| Plan { vector: plan.backed_up(&self.plans, self.problem), ..plan }), work)
    }

    /// Backs up at these beliefs in turn, a few at a time if there are several threads.
    pub fn improve_at(&mut self, sites: &[Site], ceilings: &Corners, tolerance: f64, budget: &Budget) {
        let (threads, mut rest, mut each) = (rayon::current_num_threads(), sites, 0);
        while !rest.is_empty() && !budget.is_spent() {
            let some;
            (some, rest) = rest.split_at(if threads > 1 && each > 50_000 { 2 * threads } else { 1 }.min(rest.len()));
            let found = map(some, each * some.len(), |site| self.backup(site, ceilings, tolerance));
            each = found.iter().map(|(_, work)| work).sum::<usize>() / some.len();
            for (site, (plan, work)) in some.iter().zip(found) {
                self.work += work;
                if let Some(plan) = plan {
                    self.work += 2 * plan.choice(self.problem).size + 8 * plan.vector.len();
                    self.plans.push(plan);
                    self.activate(self.plans.len() - 1, site.clone());
                }
            }
        }
    }

    /// Policy iteration. Each active plan gets a copy that leads to the copies that are best after its witness.
    /// The copies are valued as one controller, and each witness then keeps the best plan, new or old.
    pub fn close_loops(&mut self, effort: Effort) {
        let mut numbers = vec![usize::MAX; self.plans.len()];
        self.witnesses.iter().enumerate().for_each(|(number, (plan, _))| numbers[*plan] = number);
        let copy = |(plan, site): &(usize, Site)| {
            let (next, _, work) = self.look_ahead(site, self.plans[*plan].action);
            let copy = Plan { next: next.iter().map(|next| numbers[*next]).collect(), ..self.plans[*plan].clone() };
            (copy, work)
        };
        let guess = 1000 * self.witnesses.len();
        let copies = map(&self.witnesses, guess, |witness| effort.budget.check().map(|()| copy(witness)));
        let Ok(copies) = copies.into_iter().collect::<Result<Vec<_>, _>>() else { return };
        let (mut copies, work): (Vec<Plan>, Vec<usize>) = copies.into_iter().unzip();
        let sweeps = (2.0 * (1.0 + self.problem.recurrence())) as u64;
        let most_work = effort.most_work.min(sweeps.saturating_mul(sweep_work(&copies, self.problem) as u64));
        work.into_iter().for_each(|work| self.work += work);
        self.work.done += evaluate(&mut copies, self.problem, Effort { most_work, ..effort });
        if effort.budget.is_spent() {
            return;
        }
        let (first, sites) = (self.plans.len(), self.witnesses.iter().map(|(_, site)| site.clone()).collect_vec());
        for (mut copy, site) in copies.into_iter().zip(&sites) {
            copy.next.iter_mut().for_each(|next| *next += first);
            self.plans.push(copy);
            self.activate(self.plans.len() - 1, site.clone());
        }
        self.prune(sites, first, effort);
    }

    /// Keeps active the best plan at each of these beliefs, which are the witnesses of the copies from `first` on.
    /// A copy that is nearly best is preferred, so that older plans can go.
    fn prune(&mut self, sites: Vec<Site>, first: usize, effort: Effort) {
        let problem = self.problem;
        let root = |(observation, belief): &(usize, Belief)| Site {
            block: problem.start_block(),
            observation: *observation,
            belief: normalised(belief),
        };
        let fixed =
            (0..problem.blocks.len()).map(|block| uniform(problem, block)).chain(problem.roots.iter().map(root));
        let sites = fixed.map(|site| (None, site)).chain((first..).map(Some).zip(sites)).collect_vec();
        let work = sites.iter().map(|(_, site)| self.scan_work(site.block, &site.belief)).sum();
        let kept = map(&sites, work, |(copy, Site { block, observation, belief })| {
            let (best, value) = self.best(*block, *observation, belief);
            let worth = |plan: &Plan| dot(belief, &plan.vector) + problem.observed_reward(*observation, plan.action);
            let is_near = |copy: &usize| best < first && worth(&self.plans[*copy]) >= value - effort.tolerance;
            copy.filter(is_near).unwrap_or(best)
        });
        let (order, numbers) = reachable(&self.plans, kept.iter().copied());
        let mut old = std::mem::take(&mut self.plans).into_iter().map(Some).collect_vec();
        self.plans = order.iter().filter_map(|plan| old[*plan].take()).collect();
        self.plans.iter_mut().flat_map(|plan| &mut plan.next).for_each(|next| *next = numbers[*next]);
        let witnesses = kept.iter().zip(sites).map(|(plan, (_, site))| (numbers[*plan], site));
        self.activate_only(witnesses.unique_by(|(plan, _)| *plan).collect());
        self.work += work;
    }
}
