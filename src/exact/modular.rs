//! Linear algebra modulo a prime. Vectors independent there are independent over the rationals;
//! a dependence found there proves nothing until it is confirmed in integers.

use super::Z;
use super::sparse::{self, Matrix, Sparse};
use num_traits::Signed;

/// The integers modulo a prime below 2^62.
#[derive(Clone, Copy, Debug)]
pub struct Field(pub u64);

impl Field {
    /// The primes below 2^62, from the largest down.
    pub fn all() -> impl Iterator<Item = Self> {
        let below = (1..Self::first().0 / 2).rev().map(|k| 2 * k + 1).filter(|&n| primal_check::miller_rabin(n));
        std::iter::once(Self::first()).chain(below.map(Self))
    }

    /// The first of [`Self::all`].
    pub const fn first() -> Self {
        Self((1 << 62) - 57)
    }

    /// `a + b * c`.
    pub fn add_product(self, a: u64, b: u64, c: u64) -> u64 {
        (u128::from(b).wrapping_mul(u128::from(c)).wrapping_add(u128::from(a)) % u128::from(self.0)) as u64
    }

    pub fn inverse(self, x: u64) -> u64 {
        let euclid = num_integer::Integer::extended_gcd(&(x as i64), &(self.0 as i64));
        euclid.x.rem_euclid(self.0 as i64) as u64
    }

    pub fn residue(self, x: &Z) -> u64 {
        let shift_in =
            |high: u64, digit: u64| ((u128::from(high) << 64 | u128::from(digit)) % u128::from(self.0)) as u64;
        let size = x.iter_u64_digits().rev().fold(0, shift_in);
        if x.is_negative() && size != 0 { self.0 - size } else { size }
    }

    pub fn vector(self, vector: &[(usize, Z)]) -> Sparse<u64> {
        vector.iter().map(|(i, x)| (*i, self.residue(x))).filter(|(_, x)| *x != 0).collect()
    }

    pub fn matrix(self, matrix: &Matrix<Z>) -> Matrix<u64> {
        let rows = matrix.rows.iter().map(|(i, row)| (*i, self.vector(row))).collect();
        Matrix { rows, height: matrix.height, width: matrix.width }
    }

    /// `vector * matrix`.
    pub fn apply(self, vector: &[(usize, u64)], matrix: &Matrix<u64>) -> Sparse<u64> {
        matrix.apply_with(vector, |total, x, y| *total = self.add_product(*total, *x, *y))
    }
}

/// A growing subspace in reduced row echelon form.
pub struct Echelon {
    field: Field,
    width: usize,
    /// Each pivot column, in order, with the rest of its row. The pivot itself is 1.
    rows: Sparse<Sparse<u64>>,
}

impl Echelon {
    pub fn new(field: Field, width: usize) -> Self {
        Self { field, width, rows: Vec::new() }
    }

    pub fn rank(&self) -> usize {
        self.rows.len()
    }

    pub fn into_rows(self) -> Sparse<Sparse<u64>> {
        self.rows
    }

    /// Adds a vector, and says whether it lay outside the subspace.
    pub fn insert(&mut self, vector: &[(usize, u64)]) -> bool {
        if vector.is_empty() || self.rank() == self.width {
            return false;
        }
        let field = self.field;
        let mut rest = sparse::to_dense(vector, self.width);
        for (pivot, x, row) in sparse::matches(vector, &self.rows) {
            rest[pivot] = 0;
            subtract(field, &mut rest, *x, row);
        }
        let Some(pivot) = rest.iter().position(|&x| x != 0) else { return false };
        let scale = field.inverse(std::mem::take(&mut rest[pivot]));
        let mut new = sparse::from_dense(rest);
        new.iter_mut().for_each(|(_, x)| *x = field.add_product(0, *x, scale));
        for (_, row) in &mut self.rows {
            if sparse::entry(row, pivot).is_some() {
                let mut dense = sparse::to_dense(row, self.width);
                let factor = std::mem::take(&mut dense[pivot]);
                subtract(field, &mut dense, factor, &new);
                *row = sparse::from_dense(dense);
            }
        }
        let at = self.rows.partition_point(|(column, _)| *column < pivot);
        self.rows.insert(at, (pivot, new));
        true
    }
}

/// Shoup's multiplication: one division serves the whole row.
fn subtract(field: Field, from: &mut [u64], factor: u64, row: &[(usize, u64)]) {
    let (prime, negated) = (field.0, (field.0 - factor) % field.0);
    let ratio = ((u128::from(negated) << 64) / u128::from(prime)) as u64;
    let reduced = |x: u64| x.min(x.wrapping_sub(prime));
    for (j, y) in row {
        // This is the quotient of the product by the prime, or one less.
        let quotient = ((u128::from(ratio) * u128::from(*y)) >> 64) as u64;
        let product = reduced(negated.wrapping_mul(*y).wrapping_sub(quotient.wrapping_mul(prime)));
        from[*j] = reduced(from[*j] + product);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::testing::property;
    use num_integer::Integer;

    #[test]
    fn the_moduli_are_the_primes_below_two_to_the_62() {
        let gaps: Vec<_> = Field::all().take(5).map(|field| (1 << 62) - field.0).collect();
        assert_eq!(gaps, [57, 87, 117, 143, 153]);
        assert!(primal_check::miller_rabin(Field::first().0));
    }

    #[test]
    fn arithmetic_agrees_with_that_of_integers() {
        fn agrees(a: i128, b: i128, c: i128) -> bool {
            let (field, [a, b, c]) = (Field::first(), [a, b, c].map(Z::from));
            let [x, y, z] = [&a, &b, &c].map(|n| field.residue(n));
            Z::from(field.add_product(x, y, z)) == (a + b * c).mod_floor(&field.0.into())
                && (x == 0 || field.add_product(0, x, field.inverse(x)) == 1)
        }
        property(agrees as fn(_, _, _) -> _);
        assert_eq!([-14, -15].map(|n| Field(7).residue(&n.into())), [0, 6]);
    }

    #[test]
    fn subtracting_a_row_agrees_with_plain_products() {
        fn agrees(x: u64, factor: u64, y: u64) -> bool {
            [Field::first(), Field(7)].into_iter().all(|field| {
                let [x, factor, y] = [x, factor, y].map(|n| n % field.0);
                let mut from = [x];
                subtract(field, &mut from, factor, &[(0, y)]);
                field.add_product(from[0], factor, y) == x && from[0] < field.0
            })
        }
        property(agrees as fn(_, _, _) -> _);
    }

    #[test]
    fn multiples_of_the_prime_vanish() {
        let (field, row) = (Field(7), [(0, Z::from(14)), (1, Z::from(-1)), (2, Z::from(9))]);
        assert_eq!(field.vector(&row), [(1, 6), (2, 2)]);
        assert_eq!(field.apply(&[(0, 3)], &field.matrix(&Matrix::from_rows([row.to_vec()], 3))), [(1, 4), (2, 6)]);
    }

    #[test]
    fn the_echelon_form_is_reduced_and_in_order() {
        let mut echelon = Echelon::new(Field(7), 4);
        let rows = [[0, 2, 4, 6], [0, 0, 0, 0], [3, 1, 0, 0], [3, 3, 4, 6], [0, 0, 5, 3]];
        assert_eq!(rows.map(|row| echelon.insert(&sparse::from_dense(row))), [true, false, true, false, true]);
        assert_eq!(echelon.rank(), 3);
        assert_eq!(echelon.into_rows(), [(0, vec![(3, 5)]), (1, vec![(3, 6)]), (2, vec![(3, 2)])]);
    }
}
