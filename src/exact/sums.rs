//! Sums of products of integers of a few words. A product of such integers costs less than the memory that it asks
//! for, so here the products of their words are added in place, and the carries wait until the end.

use super::Z;
use super::sparse::Sparse;
use num_bigint::Sign;
use num_traits::Zero;

/// With fewer terms in all, or for each entry of the result, setting up costs more than it saves.
pub const LEAST_TERMS: usize = 48;
const LEAST_TERMS_EACH: usize = 3;
/// With more products of words in a term, the integers' own multiplication is faster.
const MOST_WORD_PRODUCTS: usize = 96;

fn words(x: &Z) -> usize {
    x.iter_u64_digits().len()
}

/// The sum of the rows, each times its factor; `None` where plain arithmetic is the faster way.
pub fn combination<'a>(terms: impl Iterator<Item = (&'a Z, &'a Sparse<Z>)> + Clone, width: usize) -> Option<Sparse<Z>> {
    let (all, longest) = terms.clone().fold((0, 0), |(all, most), (_, row)| (all + row.len(), row.len().max(most)));
    if all < LEAST_TERMS.max(LEAST_TERMS_EACH * longest) {
        return None;
    }
    let factor_words = terms.clone().map(|(factor, _)| words(factor)).max()?;
    let entry_words = terms.clone().flat_map(|(_, row)| row).map(|(_, x)| words(x)).max()?;
    if factor_words * entry_words > MOST_WORD_PRODUCTS {
        return None;
    }
    // Each entry that is met gets a place for each word of its sum.
    let (length, mut starts, mut places) = (factor_words + entry_words, vec![usize::MAX; width], Vec::new());
    let mut digits = Vec::new();
    for (factor, row) in terms {
        digits.clear();
        digits.extend(factor.iter_u64_digits());
        for (j, x) in row {
            if starts[*j] == usize::MAX {
                starts[*j] = places.len();
                places.resize(places.len() + length, 0);
            }
            let sum = &mut places[starts[*j]..][..length];
            if factor.sign() == x.sign() {
                add_product(sum, &digits, x, i128::wrapping_add);
            } else {
                add_product(sum, &digits, x, i128::wrapping_sub);
            }
        }
    }
    let (met, mut halves) = (starts.into_iter().enumerate().filter(|(_, start)| *start != usize::MAX), Vec::new());
    let sums = met.map(|(j, start)| (j, carried(&places[start..][..length], &mut halves)));
    Some(sums.filter(|(_, sum)| !sum.is_zero()).collect())
}

/// Each product moves a place by less than 2^65, so it would take 2^62 of them to wrap.
#[inline(always)]
fn add_product(sum: &mut [i128], digits: &[u64], x: &Z, add: impl Fn(i128, i128) -> i128) {
    for (offset, y) in x.iter_u64_digits().enumerate() {
        let (places, mut high) = (&mut sum[offset..=offset + digits.len()], 0);
        for (place, digit) in places.iter_mut().zip(digits) {
            let product = (u128::from(*digit) * u128::from(y)).wrapping_add(high);
            *place = add(*place, i128::from(product as u64));
            high = product >> 64;
        }
        places[digits.len()] = add(places[digits.len()], high as i128);
    }
}

/// The integer with these places, the lowest first. `halves` is room to work in.
fn carried(places: &[i128], halves: &mut Vec<u32>) -> Z {
    let is_negative = places.iter().fold(0, |carry, place| (carry + place) >> 64) < 0;
    let mut carry = 0;
    halves.clear();
    for place in places.iter().chain([&0]) {
        carry += if is_negative { -*place } else { *place };
        halves.extend([carry as u32, (carry >> 32) as u32]);
        carry >>= 64;
    }
    Z::from_slice(if is_negative { Sign::Minus } else { Sign::Plus }, halves)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::sparse;
    use crate::exact::testing::property;
    use rand::RngExt;

    #[test]
    fn combinations_agree_with_plain_arithmetic() {
        fn agrees(seed: u64) -> bool {
            let mut rng = crate::base::seeded(seed);
            // Words of all ones or all zeros make the longest carries.
            let mut draw = || {
                let sign = if rng.random() { Sign::Plus } else { Sign::Minus };
                let length = rng.random_range(1..10);
                let half = |_| [0, u32::MAX, u32::MAX, rng.random()][rng.random_range(0..4)];
                Z::from_slice(sign, &(0..length).map(half).collect::<Vec<_>>())
            };
            let mut terms: Vec<_> = (0..30).map(|_| (draw(), sparse::from_dense([(); 5].map(|()| draw())))).collect();
            terms.extend([(1.into(), vec![(6, 7.into())]), ((-7).into(), vec![(6, 1.into())])]);
            let plain = terms.iter().flat_map(|(factor, row)| row.iter().map(move |(j, x)| (*j, factor * x)));
            combination(terms.iter().map(|(factor, row)| (factor, row)), 7) == Some(sparse::accumulate(plain))
        }
        property(agrees as fn(_) -> _);
    }
}
