//! Counter-based randomness: a draw is a function of a key and of where it is used, so episodes can
//! be played in any order, on any device.

use super::lanes::{Lanes, ONE, Words, circle, each, ln};
use pulp::bytemuck::cast_slice_mut;
use pulp::{Simd, WithSimd};

/// A key of Threefry-2x32-20, from Salmon et al., "Parallel Random Numbers: As Easy as 1, 2, 3".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Key(pub [u32; 2]);

/// What a round of a run draws numbers for.
#[derive(Clone, Copy)]
pub enum Purpose {
    Training = 0,
    Fitting = 1,
    Evaluation = 2,
    LastEvaluation = 3,
}

impl Key {
    pub fn of(seed: u64, purpose: Purpose, round: usize) -> Self {
        Self([seed as u32, (seed >> 32) as u32]).child(purpose as usize, round)
    }

    /// An independent key for each pair of labels.
    pub fn child(self, first: usize, second: usize) -> Self {
        Self(self.bits([first as u32, second as u32]))
    }

    pub fn bits(self, counter: [u32; 2]) -> [u32; 2] {
        threefry(pulp::Scalar, self, counter)
    }

    /// Fills two halves with bits. Lane `i` of their row `k` has the counter `[first + i, second + k]`.
    #[inline(always)]
    fn fill(self, [first, second]: [u32; 2], left: &mut [Words], right: &mut [Words]) {
        for (k, (left, right)) in (0..).zip(left.iter_mut().zip(&mut *right)) {
            (*left, *right) = (each(|i| first.wrapping_add(i as u32)), [second.wrapping_add(k); _]);
        }
        pulp::Arch::new().dispatch(InPlace(self, left.as_flattened_mut(), right.as_flattened_mut()));
    }

    /// The bits of sixteen counters in a row.
    #[inline(always)]
    pub fn lanes(self, counter: [u32; 2]) -> [Words; 2] {
        let mut bits = [Words::default(); 2];
        let (left, right) = bits.split_at_mut(1);
        self.fill(counter, left, right);
        bits
    }

    /// Fills an even number of rows with normal numbers of this standard deviation. Box and Muller's
    /// method turns the bits of a counter into a number in each half.
    #[inline(always)]
    pub fn normals(self, counter: [u32; 2], deviation: f32, rows: &mut [Lanes]) {
        let (left, right) = rows.split_at_mut(rows.len() / 2);
        self.fill(counter, cast_slice_mut(left), cast_slice_mut(right));
        for (x, y) in left.as_flattened_mut().iter_mut().zip(right.as_flattened_mut()) {
            let (radius, point) = (deviation * (-2.0 * ln(unit(x.to_bits()))).sqrt(), circle(y.to_bits()));
            (*x, *y) = (radius * point[0], radius * point[1]);
        }
    }
}

/// Turns counters into their bits. The compiler does not vectorise rotations by itself.
struct InPlace<'a>(Key, &'a mut [u32], &'a mut [u32]);

impl WithSimd for InPlace<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        for (x, y) in S::as_mut_simd_u32s(self.1).0.iter_mut().zip(S::as_mut_simd_u32s(self.2).0) {
            [*x, *y] = threefry(simd, self.0, [*x, *y]);
        }
    }
}

#[inline(always)]
fn threefry<S: Simd>(simd: S, Key([first, second]): Key, [x, y]: [S::u32s; 2]) -> [S::u32s; 2] {
    let keys = [first, second, first ^ second ^ 0x1BD1_1BDA];
    let state = [simd.add_u32s(x, simd.splat_u32s(first)), simd.add_u32s(y, simd.splat_u32s(second))];
    let state = four_rounds::<S, 1>(simd, state, keys);
    let state = four_rounds::<S, 2>(simd, state, keys);
    let state = four_rounds::<S, 3>(simd, state, keys);
    let state = four_rounds::<S, 4>(simd, state, keys);
    four_rounds::<S, 5>(simd, state, keys)
}

#[inline(always)]
fn four_rounds<S: Simd, const GROUP: usize>(simd: S, [mut x, mut y]: [S::u32s; 2], keys: [u32; 3]) -> [S::u32s; 2] {
    for by in if GROUP % 2 == 1 { [13, 15, 26, 6] } else { [17, 29, 16, 24] } {
        let (up, down) = (simd.splat_u32s(by), simd.splat_u32s(32 - by));
        x = simd.add_u32s(x, y);
        y = simd.xor_u32s(simd.or_u32s(simd.wrapping_dyn_shl_u32s(y, up), simd.wrapping_dyn_shr_u32s(y, down)), x);
    }
    let added = [keys[GROUP % 3], keys[(GROUP + 1) % 3].wrapping_add(GROUP as u32)];
    [simd.add_u32s(x, simd.splat_u32s(added[0])), simd.add_u32s(y, simd.splat_u32s(added[1]))]
}

/// Uniform on `0..n`, to within `n` parts in 2³².
#[inline(always)]
pub fn below(bits: u32, n: usize) -> u32 {
    (u64::from(bits).wrapping_mul(u64::from(n as u32)) >> 32) as u32
}

/// Uniform above 0 and up to 1.
#[inline(always)]
pub fn unit(bits: u32) -> f32 {
    (bits >> 8).wrapping_add(1).cast_signed() as f32 * (0.5 / ONE)
}

/// The randomness of one episode. An environment that draws from nothing else gives the same run
/// for the same seed.
#[derive(Debug)]
pub struct Random {
    key: Key,
    drawn: u64,
}

impl Random {
    pub(crate) fn new(key: Key) -> Self {
        Self { key, drawn: 0 }
    }

    /// 64 random bits, with which another generator can be seeded.
    pub fn bits(&mut self) -> u64 {
        self.drawn += 1;
        let [low, high] = self.key.bits([self.drawn as u32, (self.drawn >> 32) as u32]);
        u64::from(high) << 32 | u64::from(low)
    }

    /// Uniform from 0 up to, but not including, 1.
    pub fn uniform(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Uniform on `0..n`; 0 if `n` is.
    pub fn below(&mut self, n: usize) -> usize {
        ((u128::from(self.bits()) * n as u128) >> 64) as usize
    }

    /// Normal, with mean 0 and variance 1.
    pub fn normal(&mut self) -> f32 {
        let bits = self.bits();
        (-2.0 * ln(unit(bits as u32))).sqrt() * circle((bits >> 32) as u32)[0]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threefry_gives_its_authors_known_answers() {
        assert_eq!(Key([0, 0]).bits([0, 0]), [0x6b20_0159, 0x99ba_4efe]);
        assert_eq!(Key([u32::MAX; 2]).bits([u32::MAX; 2]), [0x1cb9_96fc, 0xbb00_2be7]);
        assert_eq!(Key([0x1319_8a2e, 0x0370_7344]).bits([0x243f_6a88, 0x85a3_08d3]), [0xc492_3a9c, 0x483d_f7a0]);
    }

    #[test]
    fn lanes_have_the_bits_of_single_counters() {
        let [left, right] = Key([3, 4]).lanes([u32::MAX - 7, 9]);
        (0..16).for_each(|i| assert_eq!([left[i], right[i]], Key([3, 4]).bits([(i as u32).wrapping_sub(8), 9])));
    }

    #[test]
    fn normal_numbers_have_the_right_moments() {
        let mut random = Random::new(Key([1, 2]));
        let mut rows = vec![Lanes::default(); 4_000];
        Key([1, 2]).normals([0, 0], 1.0, &mut rows);
        for sample in [rows.concat(), (0..64_000).map(|_| random.normal()).collect::<Vec<_>>()] {
            let moment = |k| sample.iter().map(|x| f64::from(*x).powi(k)).sum::<f64>() / sample.len() as f64;
            // Four standard errors each.
            for (k, expected, slack) in [(1, 0.0, 0.016), (2, 1.0, 0.023), (3, 0.0, 0.062), (4, 3.0, 0.16)] {
                assert!((moment(k) - expected).abs() < slack, "moment {k} is {}", moment(k));
            }
        }
    }
}
