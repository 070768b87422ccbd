//! Counter-based randomness: a draw is a function of a key and of where it is used, so episodes can
//! be played in any order, on any device.

use super::lanes::{Lanes, ONE, Words, circle, each, ln};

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

    #[inline(always)]
    pub fn bits(self, counter: [u32; 2]) -> [u32; 2] {
        let keys = [self.0[0], self.0[1], self.0[0] ^ self.0[1] ^ 0x1BD1_1BDA];
        let x = [counter[0].wrapping_add(keys[0]), counter[1].wrapping_add(keys[1])];
        let x = four_rounds::<1>(x, keys);
        let x = four_rounds::<2>(x, keys);
        let x = four_rounds::<3>(x, keys);
        let x = four_rounds::<4>(x, keys);
        four_rounds::<5>(x, keys)
    }

    /// The bits of sixteen counters, from `[first, second]` on in their first word.
    #[inline(always)]
    pub fn lanes(self, first: u32, second: u32) -> [Words; 2] {
        let (mut left, mut right) = (Words::default(), Words::default());
        for (i, (left, right)) in left.iter_mut().zip(&mut right).enumerate() {
            [*left, *right] = self.bits([first.wrapping_add(i as u32), second]);
        }
        [left, right]
    }
}

#[inline(always)]
fn four_rounds<const GROUP: usize>([mut x, mut y]: [u32; 2], keys: [u32; 3]) -> [u32; 2] {
    for rotation in if GROUP % 2 == 1 { [13, 15, 26, 6] } else { [17, 29, 16, 24] } {
        x = x.wrapping_add(y);
        y = y.rotate_left(rotation) ^ x;
    }
    [x.wrapping_add(keys[GROUP % 3]), y.wrapping_add(keys[(GROUP + 1) % 3]).wrapping_add(GROUP as u32)]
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

/// Two independent standard normal numbers in each lane, by Box and Muller's method.
#[inline(always)]
pub fn normals([radial, angular]: [Words; 2]) -> [Lanes; 2] {
    let radius = each(|i| (-2.0 * ln(unit(radial[i]))).sqrt());
    let (mut x, mut y) = (Lanes::default(), Lanes::default());
    for (i, (x, y)) in x.iter_mut().zip(&mut y).enumerate() {
        let point = circle(angular[i]);
        (*x, *y) = (radius[i] * point[0], radius[i] * point[1]);
    }
    [x, y]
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
    fn normal_numbers_have_the_right_moments() {
        let mut random = Random::new(Key([1, 2]));
        let in_lanes = (0..2_000).flat_map(|i| normals(Key([1, 2]).lanes(0, i))).flatten().collect();
        for sample in [in_lanes, (0..64_000).map(|_| random.normal()).collect::<Vec<_>>()] {
            let moment = |k| sample.iter().map(|x| f64::from(*x).powi(k)).sum::<f64>() / sample.len() as f64;
            // Four standard errors each.
            for (k, expected, slack) in [(1, 0.0, 0.016), (2, 1.0, 0.023), (3, 0.0, 0.062), (4, 3.0, 0.16)] {
                assert!((moment(k) - expected).abs() < slack, "moment {k} is {}", moment(k));
            }
        }
    }
}
