//! The best cover of a belief by points: a linear program, solved in floats.
//!
//! Each point has a *gain*, by which its value is below that of its corners. The program is to make Σ w_j gain_j
//! largest, with Σ w_j b_j at most the belief. Its first step finds the best single point, which is the sawtooth
//! bound. The simplex method then works on a short list of points, and a pass over all of them renews the list.

use super::columns::{Columns, LANES, Lanes, any_above, largest_terms, products, vectorised};
use super::problem::{Belief, largest};

const SMALLEST_PIVOT: f64 = 1e-9;
/// Any cover is sound, so the method may stop short of the best.
const LONGEST_LIST: usize = 64;
const MOST_LISTS: usize = 4;
const MOST_STALLS: usize = 12;

/// The points of one block and action. Each has mass 1.
#[derive(Default)]
pub struct Points {
    columns: Columns,
    gains: Vec<Lanes>,
    pub beliefs: Vec<Belief>,
}

impl Points {
    pub fn new(height: usize) -> Self {
        Self { columns: Columns::new(height), ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.beliefs.len()
    }

    /// Adds a point with no gain yet.
    pub fn push(&mut self, belief: Belief) {
        self.columns.push(belief.iter().map(|(place, p)| (*place as usize, *p)));
        self.beliefs.push(belief);
        self.gains.resize(self.len().div_ceil(LANES), [0.0; LANES]);
    }

    pub fn gains(&self) -> &[f64] {
        self.gains.as_flattened()
    }

    pub fn set_gain(&mut self, point: usize, gain: f64) {
        self.gains.as_flattened_mut()[point] = gain;
    }

    /// Points and their weights, for a belief of mass 1, and the work that it took. It stops when no point
    /// promises more than `tolerance`. The points of `earlier` are on the first list.
    pub fn cover(&self, belief: &[(u32, f64)], earlier: &[(u32, f64)], tolerance: f64) -> (Vec<(u32, f64)>, usize) {
        let tolerance = tolerance.max(1e-15);
        vectorised(
            #[inline(always)]
            || {
                let (room, mut simplex) = (self.room(belief), Simplex::new(belief, self.columns.height()));
                let length = (12 + belief.len() / 2).min(LONGEST_LIST);
                let mut list = self.shortlist(&room, &[], length, tolerance);
                list.extend(earlier.iter().map(|(point, _)| *point as usize));
                simplex.work += self.len() * (belief.len() + 4) / 3;
                for pass in 1.. {
                    if !simplex.improve(self, &list, room.as_flattened(), tolerance) || pass == MOST_LISTS {
                        break;
                    }
                    let prices = simplex.prices();
                    list = self.shortlist(&room, &prices, length, tolerance);
                    simplex.work += self.len() * (prices.len() + 2) / 4;
                }
                (simplex.solution(self), simplex.work)
            },
        )
    }

    /// For each point, the most of it that fits under the belief.
    #[inline(always)]
    fn room(&self, belief: &[(u32, f64)]) -> Vec<Lanes> {
        let inverses: Belief = belief.iter().map(|(place, p)| (*place, p.recip())).collect();
        let ones: Belief = belief.iter().map(|(place, _)| (*place, 1.0)).collect();
        let mut all = Vec::with_capacity(self.gains.len());
        for tile in self.columns.tiles() {
            let mut room = largest_terms(tile, &inverses);
            let inside = if belief.len() == tile.len() { [1.0; LANES] } else { products(tile, &ones) };
            for lane in 0..LANES {
                let fits = (inside[lane] > 1.0 - 1e-13) & (room[lane] > 0.0);
                room[lane] = if fits { room[lane].recip() } else { 0.0 };
            }
            all.push(room);
        }
        all
    }

    /// The points that promise most at these prices of the places.
    #[inline(always)]
    fn shortlist(&self, room: &[Lanes], prices: &[(u32, f64)], length: usize, tolerance: f64) -> Vec<usize> {
        let (mut found, mut threshold) = (Vec::<(f64, usize)>::with_capacity(2 * length + LANES), tolerance);
        let keep_best = |found: &mut Vec<(f64, usize)>| {
            let least = found.select_nth_unstable_by(length - 1, |x, y| y.0.total_cmp(&x.0)).1.0;
            found.truncate(length);
            least
        };
        // Later points tend to be better, so starting with them raises the threshold soon.
        for (index, tile) in self.columns.tiles().enumerate().rev() {
            if !any_above(&room[index], 0.0) {
                continue;
            }
            let mut promise = products(tile, prices);
            for lane in 0..LANES {
                promise[lane] = (self.gains[index][lane] - promise[lane]) * room[index][lane];
            }
            if any_above(&promise, threshold) {
                found.extend(promise.into_iter().zip(index * LANES..).filter(|(promise, _)| *promise > threshold));
                if found.len() >= 2 * length {
                    threshold = keep_best(&mut found);
                }
            }
        }
        if found.len() > length {
            keep_best(&mut found);
        }
        found.into_iter().map(|(_, point)| point).collect()
    }
}

/// The revised simplex method. There is a row for each place of the belief, divided by the belief's entry.
struct Simplex<'a> {
    belief: &'a [(u32, f64)],
    row_of_place: Vec<usize>,
    /// For each row: the point that is basic there, or none for a slack, and its value.
    basic: Vec<Option<usize>>,
    values: Vec<f64>,
    /// The rows that have been pivoted on, with their prices and their columns of the basis's inverse.
    /// Every other row has price 0 and a unit column.
    pivoted: Vec<usize>,
    prices: Vec<f64>,
    inverse: Vec<f64>,
    /// Pivots in a row that gained nothing.
    stalls: usize,
    work: usize,
}

impl<'a> Simplex<'a> {
    fn new(belief: &'a [(u32, f64)], height: usize) -> Self {
        let (rows, mut row_of_place) = (belief.len(), vec![usize::MAX; height]);
        belief.iter().enumerate().for_each(|(row, (place, _))| row_of_place[*place as usize] = row);
        let (basic, values) = (vec![None; rows], vec![1.0; rows]);
        let (pivoted, prices, inverse) = Default::default();
        Self { belief, row_of_place, basic, values, pivoted, prices, inverse, stalls: 0, work: 200 + height }
    }

    /// By place, for points as they are stored.
    fn prices(&self) -> Belief {
        let priced = self.pivoted.iter().zip(&self.prices).filter(|(_, price)| price.abs() > 1e-15);
        priced.map(|(row, price)| (self.belief[*row].0, price / self.belief[*row].1)).collect()
    }

    /// Pivots until no point of the list promises anything, and says whether that went well enough to go on.
    #[inline(always)]
    fn improve(&mut self, points: &Points, list: &[usize], room: &[f64], tolerance: f64) -> bool {
        let (rows, length) = (self.values.len(), list.len());
        // Row by row, an entry for each point of the list.
        let mut entries = vec![0.0; rows * length];
        for (index, point) in list.iter().enumerate() {
            for (place, p) in &points.beliefs[*point] {
                let row = self.row_of_place[*place as usize];
                if row < rows {
                    entries[row * length + index] = p / self.belief[row].1;
                }
            }
        }
        self.work += 2 * rows * length;
        let (mut reduced, mut direction) = (vec![0.0; length], vec![0.0; rows]);
        for pivots in 0..2 * length + 4 {
            reduced.iter_mut().zip(list).for_each(|(reduced, point)| *reduced = points.gains()[*point]);
            for (row, price) in self.pivoted.iter().zip(&self.prices) {
                add_multiple(&mut reduced, -price, &entries[row * length..][..length]);
            }
            let promises = reduced.iter().zip(list).map(|(reduced, point)| reduced * room[*point]);
            let (best, promise) = largest(promises.chain(self.prices.iter().map(|price| -price)));
            if promise <= tolerance {
                return pivots > 0;
            }
            let (entering, gain) = if best < length {
                direction.iter_mut().enumerate().for_each(|(row, x)| *x = entries[row * length + best]);
                self.pivoted.iter().for_each(|row| direction[*row] = 0.0);
                for (row, column) in self.pivoted.iter().zip(self.inverse.chunks_exact(rows)) {
                    add_multiple(&mut direction, entries[row * length + best], column);
                }
                (Some(list[best]), reduced[best])
            } else {
                direction.copy_from_slice(&self.inverse[(best - length) * rows..][..rows]);
                (None, promise)
            };
            self.work += self.pivoted.len() * (2 * rows + length + 24) / 3 + 4 * (rows + length);
            if !self.pivot(entering, gain, &direction) {
                return false;
            }
        }
        true
    }

    #[inline(always)]
    fn pivot(&mut self, entering: Option<usize>, gain: f64, direction: &[f64]) -> bool {
        let rows = direction.len();
        // The slight allowance breaks ties in favour of the largest pivot.
        let speeds = direction.iter().zip(&self.values).map(|(d, value)| d / (value + 1e-13));
        let (row, _) = largest(speeds);
        if direction[row] < SMALLEST_PIVOT {
            return false;
        }
        let step = self.values[row] / direction[row];
        self.values.iter_mut().zip(direction).for_each(|(value, d)| *value = (*value - step * d).max(0.0));
        (self.values[row], self.basic[row]) = (step, entering);
        if !self.pivoted.contains(&row) {
            self.pivoted.push(row);
            self.prices.push(0.0);
            self.inverse.extend((0..rows).map(|other| f64::from(other == row)));
        }
        for (column, price) in self.inverse.chunks_exact_mut(rows).zip(&mut self.prices) {
            let factor = column[row] / direction[row];
            add_multiple(column, -factor, direction);
            column[row] = factor;
            *price += gain * factor;
        }
        self.stalls = if step < 1e-11 { self.stalls + 1 } else { 0 };
        self.stalls <= MOST_STALLS
    }

    /// The weights, made smaller if round-off has left them too large.
    fn solution(&self, points: &Points) -> Vec<(u32, f64)> {
        let terms = self.basic.iter().zip(&self.values).filter_map(|(point, weight)| Some(((*point)?, *weight)));
        let terms: Vec<(usize, f64)> = terms.filter(|(_, weight)| *weight > 1e-11).collect();
        let mut covered = vec![0.0; self.row_of_place.len()];
        for (point, weight) in &terms {
            points.beliefs[*point].iter().for_each(|(place, p)| covered[*place as usize] += weight * p);
        }
        let excess = self.belief.iter().map(|(place, p)| covered[*place as usize] / p).fold(1.0, f64::max);
        terms.into_iter().map(|(point, weight)| (point as u32, weight / excess)).collect()
    }
}

#[inline(always)]
fn add_multiple(sums: &mut [f64], factor: f64, terms: &[f64]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += factor * term;
    }
}
