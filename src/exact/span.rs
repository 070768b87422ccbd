//! Exact subspaces: found modulo primes, lifted to fractions, and confirmed in integers.

use super::modular::{Echelon, Field};
use super::sparse::{self, Matrix, Sparse};
use super::{Q, Z, ratio};
use crate::base::budget::{Budget, Decided};
use num_integer::Integer;
use num_traits::{One, Signed, Zero};
use std::collections::BTreeMap;

/// A subspace in reduced row echelon form.
#[derive(Clone, Debug)]
pub struct Subspace {
    width: usize,
    /// Each pivot column with the rest of its row. The pivot itself is 1.
    rows: Sparse<Sparse<Q>>,
}

impl Subspace {
    /// The span of vectors that are independent modulo `field`.
    pub fn lift(basis: &[&Sparse<Z>], width: usize, field: Field, budget: &Budget) -> Decided<Self> {
        let mut lifting = Lifting::new(basis.to_vec(), width, field);
        loop {
            if let Some(span) = lifting.advance(budget)? {
                return Ok(span);
            }
        }
    }

    pub fn dimension(&self) -> usize {
        self.rows.len()
    }

    /// The reduced basis in integers or, if they take less room, the given vectors that span it.
    pub fn shorter_than(&self, given: &[Sparse<Z>]) -> Vec<Sparse<Z>> {
        let reduced: Vec<_> = self.rows.iter().map(|(pivot, rest)| with_unit(*pivot, rest.clone())).collect();
        if room(&reduced) <= room(given) { reduced } else { given.to_vec() }
    }

    /// A basis of the vectors orthogonal to the subspace.
    pub fn annihilator(&self) -> Vec<Sparse<Z>> {
        let mut columns = vec![Some(Vec::new()); self.width];
        for (pivot, rest) in &self.rows {
            columns[*pivot] = None;
            for (j, x) in rest {
                columns[*j].get_or_insert_default().push((*pivot, -x));
            }
        }
        columns.into_iter().enumerate().filter_map(|(j, rest)| Some(with_unit(j, rest?))).collect()
    }

    /// Whether every one of the vectors lies in the subspace.
    pub fn holds_all<'a>(&self, vectors: impl IntoIterator<Item = &'a Sparse<Z>>, budget: &Budget) -> Decided<bool> {
        let normals = Matrix::from_rows(self.annihilator(), self.width).transposed();
        for vector in vectors {
            budget.check()?;
            if !normals.apply(vector).is_empty() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// The search for the reduced form of a span, one prime at a time. It needs more primes the longer that form is.
pub struct Lifting<'a> {
    basis: Vec<&'a Sparse<Z>>,
    width: usize,
    fields: Box<dyn Iterator<Item = Field>>,
    images: Images,
    attempt_at: usize,
}

impl<'a> Lifting<'a> {
    /// The vectors must be independent modulo `field`.
    pub fn new(basis: Vec<&'a Sparse<Z>>, width: usize, field: Field) -> Self {
        let fields = std::iter::once(field).chain(Field::all().filter(move |other| other.0 != field.0));
        Self { basis, width, fields: Box::new(fields), images: Images::default(), attempt_at: 1 }
    }

    /// The bits in the product of the primes so far.
    pub fn precision(&self) -> u64 {
        self.images.modulus.bits()
    }

    /// A measure of the work so far, for comparing two liftings of one dimension.
    pub fn work(&self) -> usize {
        self.images.primes * self.width
    }

    /// Takes one more prime, and gives the span if that was enough.
    pub fn advance(&mut self, budget: &Budget) -> Decided<Option<Subspace>> {
        let field = self.fields.next().expect("only finitely many primes divide a minor");
        let mut echelon = Echelon::new(field, self.width);
        for vector in &self.basis {
            budget.check()?;
            echelon.insert(&field.vector(vector));
        }
        if echelon.rank() < self.basis.len()
            || !self.images.add(field, echelon.into_rows())
            || self.images.primes < self.attempt_at
        {
            return Ok(None);
        }
        self.attempt_at = self.images.primes + self.images.primes.div_ceil(2);
        let Some(rows) = self.images.fractions(budget)? else { return Ok(None) };
        // It has the dimension of the span, so it is the span if it holds the basis.
        let candidate = Subspace { width: self.width, rows };
        Ok(candidate.holds_all(self.basis.iter().copied(), budget)?.then_some(candidate))
    }
}

/// About the bits that some vectors take.
pub fn room(vectors: &[Sparse<Z>]) -> u64 {
    vectors.iter().flatten().map(|(_, x)| 32 + x.bits()).sum()
}

/// An integer multiple of `rest` with a 1 added at `index`.
fn with_unit(index: usize, mut rest: Sparse<Q>) -> Sparse<Z> {
    rest.insert(rest.partition_point(|(i, _)| *i < index), (index, Q::one()));
    sparse::clear_denominators(&rest).0
}

/// The indices of a maximal independent subset, preferring early vectors.
pub fn independent(vectors: &[Sparse<Z>], width: usize, budget: &Budget) -> Decided<Vec<usize>> {
    let mut used = vec![false; width];
    vectors.iter().flatten().for_each(|(j, _)| used[*j] = true);
    let most = used.iter().filter(|&&u| u).count().min(vectors.iter().filter(|v| !v.is_empty()).count());
    for field in Field::all() {
        let mut echelon = Echelon::new(field, width);
        let mut chosen = Vec::new();
        for (i, vector) in vectors.iter().enumerate() {
            budget.check()?;
            if echelon.insert(&field.vector(vector)) {
                chosen.push(i);
            }
            if chosen.len() == most {
                return Ok(chosen);
            }
        }
        let basis: Vec<_> = chosen.iter().map(|&i| &vectors[i]).collect();
        if Subspace::lift(&basis, width, field, budget)?.holds_all(vectors, budget)? {
            return Ok(chosen);
        }
    }
    unreachable!("only finitely many primes divide a minor")
}

/// The span of any vectors.
pub fn span(vectors: &[Sparse<Z>], width: usize, budget: &Budget) -> Decided<Subspace> {
    let basis: Vec<_> = independent(vectors, width, budget)?.into_iter().map(|i| &vectors[i]).collect();
    Subspace::lift(&basis, width, Field::first(), budget)
}

/// The exact rank.
pub fn rank(vectors: &[Sparse<Z>], width: usize, budget: &Budget) -> Decided<usize> {
    independent(vectors, width, budget).map(|chosen| chosen.len())
}

/// One echelon form modulo a growing product of primes.
#[derive(Default)]
struct Images {
    primes: usize,
    modulus: Z,
    rows: Sparse<BTreeMap<usize, Z>>,
}

impl Images {
    /// Adds the form modulo one more prime, unless that prime hides a pivot.
    fn add(&mut self, field: Field, rows: Sparse<Sparse<u64>>) -> bool {
        let order = rows.iter().map(|row| row.0).cmp(self.rows.iter().map(|row| row.0));
        if self.primes == 0 || order.is_lt() {
            let empty = rows.iter().map(|(pivot, _)| (*pivot, BTreeMap::new())).collect();
            *self = Self { primes: 0, modulus: Z::one(), rows: empty };
        } else if order.is_gt() {
            return false;
        }
        let inverse = field.inverse(field.residue(&self.modulus));
        for ((_, known), (_, new)) in self.rows.iter_mut().zip(&rows) {
            for (j, _) in new {
                known.entry(*j).or_default();
            }
            for (j, x) in known {
                let gap = sparse::entry(new, *j).unwrap_or(&0) + field.0 - field.residue(x);
                *x += &self.modulus * field.add_product(0, gap, inverse);
            }
        }
        self.modulus *= field.0;
        self.primes += 1;
        true
    }

    /// The short fractions with these residues, if there are any.
    fn fractions(&self, budget: &Budget) -> Decided<Option<Sparse<Sparse<Q>>>> {
        let bound = Z::one() << (self.modulus.bits() / 2 - 2);
        // Entries mostly share a denominator, so most need no Euclidean algorithm.
        let mut denominator = Z::one();
        let mut rows = Vec::new();
        for (pivot, residues) in &self.rows {
            let mut row = Vec::new();
            for (j, x) in residues {
                budget.check()?;
                let mut numerator = x * &denominator % &self.modulus;
                if numerator > bound {
                    numerator -= &self.modulus;
                }
                if numerator.abs() > bound {
                    match reconstruct(x, &self.modulus, &bound, budget)? {
                        Some(fraction) => (numerator, denominator) = fraction,
                        None => return Ok(None),
                    }
                }
                row.push((*j, ratio(numerator, denominator.clone())));
            }
            rows.push((*pivot, row));
        }
        Ok(Some(rows))
    }
}

/// A fraction congruent to `residue` whose numerator and denominator are at most `bound`.
fn reconstruct(residue: &Z, modulus: &Z, bound: &Z, budget: &Budget) -> Decided<Option<(Z, Z)>> {
    let (mut r, mut s) = ((modulus.clone(), residue.clone()), (Z::zero(), Z::one()));
    while &r.1 > bound {
        budget.check()?;
        let (quotient, rest) = r.0.div_rem(&r.1);
        let next = s.0 - quotient * &s.1;
        (r, s) = ((r.1, rest), (s.1, next));
    }
    Ok((&s.1.abs() <= bound).then(|| (r.1 * s.1.signum(), s.1.abs())))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::testing::property;

    #[test]
    fn a_product_through_k_dimensions_has_rank_k() {
        fn has_rank(seed: u64, k: u8) -> bool {
            use rand::RngExt;
            let (mut rng, k) = (crate::base::seeded(seed), usize::from(k % 6));
            let mut random = |n: usize, m: usize| -> Vec<Sparse<Z>> {
                (0..n).map(|_| sparse::from_dense((0..m).map(|_| Z::from(rng.random::<i128>())))).collect()
            };
            let right = Matrix::from_rows(random(k, 7), 7);
            let product: Vec<_> = random(8, k).iter().map(|row| right.apply(row)).collect();
            let normals = span(&product, 7, &Budget::unlimited()).unwrap().annihilator();
            rank(&product, 7, &Budget::unlimited()) == Ok(k)
                && normals.len() == 7 - k
                && normals.iter().all(|n| product.iter().all(|row| sparse::dot::<Z>(n, row).is_zero()))
        }
        property(has_rank as fn(_, _) -> _);
    }

    #[test]
    fn primes_that_divide_a_minor_do_not_lower_the_rank() {
        let unlucky: Z = Field::all().take(3).map(|field| Z::from(field.0)).product();
        let rows = [vec![(0, Z::one()), (1, Z::one())], vec![(0, Z::one()), (1, &unlucky + 1)]];
        assert_eq!(rank(&rows, 2, &Budget::unlimited()), Ok(2));
        let hidden_pivot = [vec![(0, unlucky.clone()), (1, Z::one())]];
        assert_eq!(
            span(&hidden_pivot, 2, &Budget::unlimited()).unwrap().annihilator(),
            [vec![(0, -Z::one()), (1, unlucky)]]
        );
    }

    fn rows(entries: &[&[i64]]) -> Vec<Sparse<Z>> {
        crate::exact::testing::integers(entries).into_iter().map(sparse::from_dense).collect()
    }

    #[test]
    fn a_subspace_knows_its_size_and_members() {
        let (all, given) = (Budget::unlimited(), rows(&[&[0, 0, 0], &[2, 4, 6], &[1, 2, 3], &[5, 5, 10]]));
        let plane = span(&given, 3, &all).unwrap();
        assert_eq!((plane.width, plane.dimension(), independent(&given, 3, &all)), (3, 2, Ok(vec![1, 3])));
        assert_eq!([[7, 2, 9], [7, 2, 8]].map(|x| plane.holds_all(&rows(&[&x]), &all)), [Ok(true), Ok(false)]);
        assert_eq!(plane.annihilator(), rows(&[&[-1, -1, 1]]));
    }

    #[test]
    fn the_shorter_of_two_bases_is_kept() {
        let shorter = |given: &[Sparse<Z>]| span(given, 5, &Budget::unlimited()).unwrap().shorter_than(given);
        assert_eq!(shorter(&rows(&[&[3, 4, 0, 0, 0], &[5, 6, 0, 0, 0]])), rows(&[&[1], &[0, 1]]));
        let short = rows(&[&[1000, 1, 3, 5, 7], &[1, 1000, 2, 9, 4]]);
        assert_eq!(shorter(&short), short);
    }

    #[test]
    fn a_prime_that_hides_a_pivot_is_passed_over_wherever_it_comes() {
        for unlucky in Field::all().take(3).map(|field| Z::from(field.0)) {
            let long = Z::from(3).pow(200);
            let line = span(&[vec![(0, unlucky.clone()), (1, long.clone())]], 2, &Budget::unlimited()).unwrap();
            assert_eq!(line.annihilator(), [vec![(0, -long), (1, unlucky)]]);
        }
    }

    #[test]
    fn a_later_prime_that_lowers_the_rank_is_passed_over() {
        let (unlucky, long) = (Z::from(Field::all().nth(1).unwrap().0), Z::from(3).pow(200));
        let given = [vec![(0, Z::one()), (2, long.clone())], vec![(1, unlucky.clone()), (2, unlucky * &long)]];
        let plane = span(&given, 3, &Budget::unlimited()).unwrap();
        assert_eq!(plane.annihilator(), [vec![(0, -&long), (1, -&long), (2, Z::one())]]);
    }
}
