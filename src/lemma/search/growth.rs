//! Whether the bounds on a constant level off as a size grows. It is an estimate, and proves nothing.

use itertools::Itertools;

/// A bound that gains this factor when a size doubles grows, unless its gains shrink.
const STEEP: f64 = 1.07;
/// From one doubling to the next, the gain of a logarithm stays, and that of 1 - 1/√n falls to 0.71 of itself.
const PERSISTENCE: f64 = 0.8;
/// A smaller gain shows growth only if it stays within this share of itself through three doublings.
const STEADY: f64 = 0.85;
/// Bounds within this factor count as equal.
const EQUAL: f64 = 1.005;
/// A rise has stalled if sizes so many times as large were tested, and none needed more.
const STALLED: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trend {
    /// The sizes that were reached are too few to tell.
    Unknown,
    LevelsOff,
    /// About as the size to this power.
    Grows(f64),
}

/// The sizes at which the bound passes all earlier ones. A larger size can mostly do what a smaller one does, so a
/// bound that falls only shows a weaker search.
fn records(bounds: &[(usize, f64)]) -> Vec<(f64, f64)> {
    let mut records: Vec<(f64, f64)> = Vec::new();
    for &(size, bound) in bounds.iter().filter(|(size, bound)| *size > 0 && *bound > 0.0) {
        if records.last().is_none_or(|(_, best)| bound > best * EQUAL) {
            records.push((size as f64, bound));
        }
    }
    records
}

/// The bound at a size, read off the line through the records around it, with the size on a logarithmic scale.
fn between(records: &[(f64, f64)], size: f64) -> f64 {
    let pair = records.iter().tuple_windows().find_or_last(|(_, (high, _))| *high >= size);
    pair.map_or(records[0].1, |((low, x), (high, y))| x + (y - x) * libm::log(size / low) / libm::log(high / low))
}

/// The last size at which the bound rose, if the `largest` that was tested is far past it.
pub fn stall(bounds: &[(usize, f64)], largest: usize) -> Option<usize> {
    records(bounds).last().map(|(top, _)| *top as usize).filter(|top| largest / STALLED >= *top)
}

/// Whether the bound was lower at every size from twice its last rise to the `largest` that was tested.
pub fn has_peaked(bounds: &[(usize, f64)], largest: usize) -> bool {
    records(bounds).last().is_some_and(|&(top, best)| {
        let mut later = bounds.iter().filter(|(size, _)| *size as f64 >= 2.0 * top);
        largest as f64 >= 2.0 * top && later.all(|(_, bound)| bound * EQUAL < best)
    })
}

impl Trend {
    /// From the bound at each value of a size, in rising order of the size.
    pub fn of(bounds: &[(usize, f64)]) -> Self {
        let records = records(bounds);
        let (Some(&(largest, _)), Some(&(top, best))) = (bounds.last(), records.last()) else { return Self::Unknown };
        if bounds.len() < 4 || largest < 2 * bounds[0].0.max(2) {
            return Self::Unknown;
        }
        let far = bounds.iter().filter(|(size, _)| *size as f64 >= 4.0 * top).map(|(_, bound)| bound * EQUAL >= best);
        let is_held_far =
            if top < 16.0 { far.clone().any(|is_held| is_held) } else { far.clone().all_equal_value() == Ok(true) };
        if records.len() < 3 || top < 2.0 * records[0].0 || is_held_far {
            return Self::LevelsOff;
        }
        match Self::of_records(&records) {
            // A short rise, and then sizes at which the search did worse.
            Self::Grows(_) if top < 8.0 && far.count() > 0 => Self::Unknown,
            trend => trend,
        }
    }

    /// From the last three stretches of the records, in each of which the size grows by the same factor.
    fn of_records(records: &[(f64, f64)]) -> Self {
        let (first, top) = (records[0].0, records[records.len() - 1].0);
        let stride = libm::cbrt(top / first).min(2.0);
        let at = |back: f64| between(records, top / libm::pow(stride, back));
        let power = |back: f64| libm::log(at(back) / at(back + 1.0)) / libm::log(stride);
        let (gains, powers) = ([2.0, 1.0, 0.0].map(|back| at(back) - at(back + 1.0)), [2.0, 1.0, 0.0].map(power));
        let keeps = |i: usize, share: f64| gains[i] >= libm::pow(share, libm::log2(stride)) * gains[i - 1];
        let is_steep = |i: usize| powers[i] >= libm::log2(STEEP) && keeps(i, PERSISTENCE);
        let is_steady = top >= 32.0 && keeps(1, STEADY) && keeps(2, STEADY);
        // The last stretch is the least searched. It does not outweigh two of fast growth before it.
        let was_fast = top >= 32.0 && is_steep(1) && powers[1] >= 0.4;
        if !(is_steep(2) || is_steady || was_fast) {
            return Self::LevelsOff;
        }
        // A long run of records gives the power from more stretches, of which fewer are poorly searched.
        let stretches = if top >= 64.0 * first { 5 } else { 3 };
        let mut all = (0..stretches).map(|back| power(f64::from(back))).sorted_by(f64::total_cmp);
        Self::Grows(all.nth(stretches as usize / 2).expect("it is the middle one"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trend(sizes: &[usize], bound: fn(f64) -> f64) -> Trend {
        Trend::of(&sizes.iter().map(|n| (*n, bound(*n as f64))).collect_vec())
    }

    #[test]
    fn growth_is_told_from_a_limit() {
        let sizes = [1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32];
        let bounded: [fn(f64) -> f64; 4] = [|_| 2.0, |n| 2.0 - 2.0 / n, |n| 1.0 - 1.0 / n.sqrt(), |n| n.min(3.0)];
        assert_eq!(bounded.map(|bound| trend(&sizes, bound)), [Trend::LevelsOff; 4]);
        let growing = [((|n| n) as fn(f64) -> f64, 1.0), (f64::sqrt, 0.5), (|n| n * n, 2.0), (f64::ln, 0.41)];
        for (bound, power) in growing {
            assert!(matches!(trend(&sizes, bound), Trend::Grows(found) if (found - power).abs() < 0.06), "{power}");
        }
        // The largest sizes are often searched too little.
        assert!(matches!(trend(&sizes, |n| if n > 12.0 { 1.0 } else { n }), Trend::Grows(_)));
        assert_eq!(trend(&[1, 2, 3], |n| n), Trend::Unknown);
    }

    #[test]
    fn slow_growth_a_late_limit_and_a_weak_search_do_not_mislead() {
        let sizes = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 512, 1024];
        assert!(matches!(trend(&sizes, |n| 10.0 + n.ln()), Trend::Grows(power) if power < 0.1));
        assert_eq!(trend(&sizes, |n| n.min(100.0)), Trend::LevelsOff);
        assert_eq!(trend(&sizes, |n| 2.0 - 1.0 / n.sqrt()), Trend::LevelsOff);
        let half_found = |n: f64| [2.0 * n, n, 100.0][usize::from(n > 64.0) + usize::from(n > 192.0)];
        assert!(matches!(trend(&sizes, half_found), Trend::Grows(power) if power > 0.9));
        assert!(matches!(trend(&sizes, |n| if n > 12.0 { 2.0 } else { n }), Trend::Grows(_)));
        assert_eq!(trend(&sizes, |n| if n > 4.0 { 2.0 } else { n }), Trend::Unknown);
    }
}
