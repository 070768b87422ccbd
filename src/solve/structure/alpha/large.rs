//! Bounds on α for a step whose rank is too large, or whose tests or states are too many, for exact search.
//!
//! Any core histories bound α from below, by `1/‖K⁺‖`. Any `y` in the span of the predictive states bounds it from
//! above, by `max |y·q| / max |y_u|` over the states `q` and the tests `u`. Floats propose both.

use super::Step;
use super::columns;
use super::guess::{self, Frame};
use super::pool::{self, Pool};
use super::pseudo_inverse::PseudoInverse;
use super::reach;
use super::states::States;
use crate::base::budget::{Budget, Decided};
use crate::exact::modular::{Echelon, Field};
use crate::exact::sparse::{self, Matrix, Sparse};
use crate::exact::{Interval, Q, Z, count, ratio};
use crate::model::{ObservableForm, Trace};
use crate::solve::structure::core_tests::{Gram, Listing, Tests};
use itertools::Itertools;
use num_traits::{Signed, Zero};
use std::rc::Rc;
use std::sync::Arc;

/// Past this rank, α keeps its trivial interval.
pub const MOST_RANK: usize = 400;
/// Products of long integers for the columns of listed tests.
const MOST_LISTED_PRODUCTS: usize = 20_000_000;
/// Past this many, the tree of futures is searched instead, if it can be.
const FEW_LISTED_PRODUCTS: usize = 1_000_000;
/// The tree of futures is searched if their number has at most this many bits.
const MOST_FUTURES_BITS: u64 = 40;
/// Products of long integers for the largest value of a function on the states.
const MOST_REACH_PRODUCTS: usize = 4_000_000;
/// Times that the core histories are chosen anew.
const MOST_ROUNDS: usize = 3;
/// New core histories are not worth a proof unless floats find them this many times better.
const LEAST_GAIN: f64 = 1.1;
/// Floats see less from a poor basis, so another round follows one that raised the lower end this many times.
const LEAST_GAIN_TO_GO_ON: usize = 16;
/// But not if the ends are no more times apart than this.
const CLOSE_ENOUGH: usize = 4;

type Member = (Trace, Sparse<Z>);

/// One step's states and tests.
pub struct Problem<'a> {
    pub form: &'a ObservableForm,
    pub states: Rc<States>,
    pub tests: &'a Tests,
    pub gram: Arc<Gram>,
    pub listed: Option<Arc<Listing>>,
}

/// Core histories, and what is known of their `K⁺`.
pub struct Core {
    members: Vec<Member>,
    inverse: PseudoInverse,
    /// Its longest columns, in order or, if none was found, a direction in which they are long.
    targets: Vec<Vec<f64>>,
    /// The tests of those columns.
    tests: Vec<Trace>,
}

/// The m of the futures, if their tree can be searched.
pub fn searchable(form: &ObservableForm, tests: &Tests, gram: &Gram) -> Option<usize> {
    match tests {
        Tests::Futures(m) if form.has_states && gram.tests.bits() <= MOST_FUTURES_BITS => Some(*m),
        _ => None,
    }
}

impl Problem<'_> {
    /// Gives the step its first interval.
    pub fn start(&self, step: &mut Step, budget: &Budget) -> Decided<Core> {
        let core = self.bound_below(self.far_apart(budget)?, step, budget)?;
        self.bound_above(&core, &guess::signs(&core.targets[0]), 0, step, budget)?;
        Ok(core)
    }

    /// Narrows the interval, from the core that gave it or else from the step's histories.
    pub fn refine(&self, core: Option<Core>, step: &mut Step, budget: &Budget) -> Decided<()> {
        let mut core = match core {
            Some(core) => core,
            None => {
                let members = step.histories.iter().map(|history| (history.clone(), self.form.state(&history.0)));
                self.bound_below(members.collect(), step, budget)?
            }
        };
        let first = core.members.clone();
        let mut pool = Pool::of(self.form, self.states.level, &first, budget)?;
        pool.fill(self.form, &self.states, budget)?;
        let mut basis = (0..first.len()).collect_vec();
        for _ in 0..MOST_ROUNDS {
            let points = pool.images(&core.inverse.coordinates(&self.gram, budget)?, budget)?;
            let mut frame = Frame::in_coordinates(basis.clone(), points, core.targets.clone());
            frame.widen(guess::WORTHWHILE_VOLUME, budget);
            frame.shorten(budget);
            let (proposed, gain) = (frame.basis.clone(), guess::norm(&core.targets[0]) / frame.longest());
            self.bound_above(&core, &frame.dual(budget), MOST_REACH_PRODUCTS, step, budget)?;
            if gain < LEAST_GAIN {
                break;
            }
            let (chosen, members) = self.independent(&pool, proposed.into_iter().chain(basis.iter().copied()));
            if members.len() < basis.len() || chosen.iter().all(|point| basis.contains(point)) {
                break;
            }
            let before = step.alpha.lower().clone();
            (basis, core) = (chosen, self.bound_below(members, step, budget)?);
            if step.is_within(CLOSE_ENOUGH) || *step.alpha.lower() < before * count(LEAST_GAIN_TO_GO_ON) {
                break;
            }
        }
        Ok(())
    }

    /// Raises the lower end by these core histories, if they are the best so far.
    fn bound_below(&self, members: Vec<Member>, step: &mut Step, budget: &Budget) -> Decided<Core> {
        let (t, vectors) = (self.states.level, members.iter().map(|(_, vector)| vector.clone()).collect());
        let inverse = PseudoInverse::new(vectors, &self.form.readouts[t], &self.gram, budget)?;
        let mut offer = |norm: Q| {
            if norm.recip() > *step.alpha.lower() {
                step.alpha = Interval::new(norm.recip(), step.alpha.upper().clone());
                step.histories = members.iter().map(|(history, _)| history.clone()).collect();
            }
        };
        offer(inverse.norm_by_rows());
        let futures = searchable(self.form, self.tests, &self.gram);
        let is_short = |listed: &&Listing| {
            let entries = listed.tests.iter().map(|(_, function)| function.len()).sum::<usize>();
            entries * members.len() <= if futures.is_some() { FEW_LISTED_PRODUCTS } else { MOST_LISTED_PRODUCTS }
        };
        let longest = match (self.listed.as_deref().filter(is_short), futures) {
            (Some(listed), _) => Some(columns::of_list(&inverse.columns(budget)?, &inverse.unit, listed, budget)?),
            (_, Some(m)) => {
                Some(columns::of_futures(&inverse.columns(budget)?, &inverse.unit, self.form, t, m, budget)?)
            }
            (None, None) => None,
        };
        let (mut tests, mut targets) = (Vec::new(), Vec::new());
        if let Some(longest) = longest {
            offer(inverse.true_norm(longest.norm));
            (tests, targets) = longest.columns.into_iter().unzip();
        }
        if targets.is_empty() {
            targets.push(inverse.long_direction());
        }
        Ok(Core { members, inverse, targets, tests })
    }

    /// Lowers the upper end by the `y` that is this combination of the rows of `K⁺`.
    fn bound_above(
        &self,
        core: &Core,
        of_rows: &[f64],
        most_products: usize,
        step: &mut Step,
        budget: &Budget,
    ) -> Decided<()> {
        let (t, root) = (self.states.level, &self.gram.root_denominator);
        let [vector, function] = core.inverse.combination(of_rows);
        // Some entry of y is at least the root of their mean square.
        let mut peak = ratio((sparse::dot::<Z>(&vector, &function) / &self.gram.tests).sqrt(), root.clone());
        for test in &core.tests {
            budget.check()?;
            let (chances, denominator) = self.form.test(t, &test.0);
            peak = peak.max(ratio(sparse::dot::<Z>(&chances, &vector).abs(), denominator));
        }
        let attained = core.members.iter().map(|(_, vector)| vector).collect_vec();
        let reach = reach::largest(self.form, &self.states, function, &attained, most_products, budget)?;
        if let Some(reach) = reach.filter(|_| peak.is_positive()) {
            let upper = reach * ratio(self.form.readouts[t].denominator.clone(), root * root) / peak;
            step.alpha = step.alpha.clone().meet(Interval::new(Q::zero(), upper));
        }
        Ok(())
    }

    /// Independent states among those listed, each far from the span of those before.
    fn far_apart(&self, budget: &Budget) -> Decided<Vec<Member>> {
        let (States { members, rank, level, .. }, gram) = (&*self.states, &self.gram.matrix);
        let pool = Pool::of(self.form, *level, members.iter(), budget)?;
        let unit = gram.rows.iter().flat_map(|(_, row)| row).map(|(_, x)| x.abs()).max().unwrap_or_default();
        let metric = pool::approximated(gram, &unit);
        let image = |point: &Sparse<f64>| metric.apply_with(point, |total, x, y| *total += x * y);
        let squares = pool.points.iter().map(|point| budget.check().map(|()| sparse::dot::<f64>(&image(point), point)));
        let (order, _) = guess::farthest(squares.try_collect()?, *rank, |p| {
            let own = sparse::to_dense(&image(&pool.points[p]), metric.width);
            pool.points.iter().map(|point| point.iter().map(|(i, x)| x * own[*i]).sum()).collect()
        });
        // Where floats fail, the level's own core histories fill in.
        let (_, chosen) = self.independent(&pool, order.into_iter().chain(0..*rank));
        Ok(if chosen.len() == *rank { chosen } else { members[..*rank].to_vec() })
    }

    /// The earliest of these points whose predictive states are independent, which floats cannot tell.
    fn independent(&self, pool: &Pool, order: impl Iterator<Item = usize>) -> (Vec<usize>, Vec<Member>) {
        let field = Field::first();
        let metric: Matrix<u64> = field.matrix(&self.gram.matrix);
        let mut echelon = Echelon::new(field, metric.width);
        order
            .unique()
            .map(|point| (point, pool.member(point)))
            .filter(|(_, (_, vector))| echelon.insert(&field.apply(&field.vector(vector), &metric)))
            .take(self.states.rank)
            .unzip()
    }
}
