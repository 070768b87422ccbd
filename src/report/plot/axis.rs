//! An axis and its ticks. Logarithms are taken before floats, so it can span any range.

use crate::exact::{Q, Z, approximate, decimal};
use itertools::Itertools;
use num_traits::{Signed, Zero};
use std::ops::Range;

pub struct Axis {
    is_logarithmic: bool,
    range: Range<f64>,
    /// All numbers are whole, so only whole ticks are made.
    is_whole: bool,
}

fn log10(x: &Q) -> f64 {
    let of = |n: &Z| approximate(n, &(Z::from(1) << n.bits())).log10() + n.bits() as f64 * std::f64::consts::LOG10_2;
    of(x.numer()) - of(x.denom())
}

/// The multiples in the range of the least step that gives at most so many. A step is 1, 2 or 5 times a power of ten.
fn round_numbers(range: &Range<f64>, most: usize, least_step: f64) -> Vec<f64> {
    let rough = ((range.end - range.start) / most as f64).max(least_step);
    let decade = 10f64.powi(rough.log10().floor() as i32);
    let step =
        [1.0, 2.0, 5.0].map(|times| times * decade).into_iter().find(|step| *step >= rough).unwrap_or(10.0 * decade);
    ((range.start / step).ceil() as i64..=(range.end / step).floor() as i64).map(|times| times as f64 * step).collect()
}

fn short(x: f64) -> String {
    Q::from_float(x).map_or_else(String::new, |x| decimal::nearest(&x, 12))
}

/// All with the same number of decimals or, if some would be long, all with a power of ten.
fn written(numbers: &[f64]) -> Vec<String> {
    let is_plain = numbers.iter().all(|x| *x == 0.0 || (0.99e-4..0.99e6).contains(&x.abs()));
    let scientific = |x: f64| {
        let text = format!("{x:.11e}");
        let (mantissa, power) = text.split_once('e')?;
        Some(format!("{}e{power}", mantissa.trim_end_matches('0').trim_end_matches('.')))
    };
    let decimals = |x: &f64| short(*x).split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let places = numbers.iter().map(decimals).max().unwrap_or(0);
    let label = |&x: &f64| match is_plain {
        true => format!("{x:.places$}"),
        false => scientific(x).filter(|_| x != 0.0).unwrap_or_else(|| "0".to_owned()),
    };
    numbers.iter().map(label).collect()
}

impl Axis {
    pub fn new(numbers: &[&Q], logarithmic: Option<bool>) -> Self {
        let spread = numbers.iter().filter(|x| x.is_positive()).map(|x| log10(x)).minmax().into_option();
        let is_wide = spread.is_some_and(|(low, high)| high - low >= 2.99 || high > 9.0 || low < -9.0);
        let is_logarithmic = logarithmic.unwrap_or(is_wide && numbers.iter().all(|x| x.is_positive()));
        let mut axis = Self { is_logarithmic, range: 0.0..1.0, is_whole: numbers.iter().all(|x| x.is_integer()) };
        if let Some((low, high)) = numbers.iter().filter_map(|x| axis.place(x)).minmax().into_option() {
            let is_flat = high - low <= (1e-9 * high.abs()).max(if is_logarithmic { 1e-9 } else { 1e-290 });
            let margin = match (is_flat, is_logarithmic) {
                (true, true) => 0.5,
                (true, false) => (high.abs() / 10.0).max(0.5),
                (false, _) => (high - low) / 20.0,
            };
            axis.range = low - margin..high + margin;
        }
        axis
    }

    fn place(&self, x: &Q) -> Option<f64> {
        match self.is_logarithmic {
            true => x.is_positive().then(|| log10(x)),
            false => {
                Some(if x.is_zero() { 0.0 } else { approximate(x.numer(), x.denom()) }).filter(|x| x.abs() < 1e300)
            }
        }
    }

    fn share_at(&self, place: f64) -> f64 {
        (place - self.range.start) / (self.range.end - self.range.start)
    }

    /// How far along the axis it lies, from 0 to 1, if it has a place there.
    pub fn share(&self, x: &Q) -> Option<f64> {
        self.place(x).map(|place| self.share_at(place))
    }

    /// With too few powers of ten on it, a logarithmic axis has ticks at 1, 2 and 5 times them, or at even steps.
    fn narrow_ticks(&self, most: usize) -> (Vec<f64>, Vec<String>) {
        let decade = self.range.start.floor();
        let [low, high] = [self.range.start, self.range.end].map(|end| 10f64.powf(end - decade));
        let mut marks = vec![1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0, 500.0];
        marks.retain(|mark| (low..=high).contains(mark));
        if marks.len() < 3 {
            marks = round_numbers(&(low..high), most, if self.is_whole { 10f64.powf(-decade) } else { 0.0 });
        } else if marks.len() > most {
            marks = marks.into_iter().step_by(2).collect();
        }
        let label = |mark: &f64| match (mark.log10() + 1e-12).floor() {
            _ if (-4.0..4.0).contains(&decade) => short(mark * 10f64.powf(decade)),
            more => format!("{}e{}", short(mark / 10f64.powf(more)), decade + more + 0.0),
        };
        (marks.iter().map(|mark| mark.log10() + decade).collect(), marks.iter().map(label).collect())
    }

    /// About so many at most, each with its share of the axis and its label.
    pub fn ticks(&self, most: usize) -> Vec<(f64, String)> {
        let (places, labels) = match self.is_logarithmic {
            true if self.range.end - self.range.start < 2.0 => self.narrow_ticks(most),
            true => round_numbers(&self.range, most, 1.0)
                .into_iter()
                .map(|power| (power, format!("1e{}", power + 0.0)))
                .unzip(),
            false => {
                let places = round_numbers(&self.range, most, if self.is_whole { 1.0 } else { 0.0 });
                let labels = written(&places);
                (places, labels)
            }
        };
        places.into_iter().map(|place| self.share_at(place)).zip(labels).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::parse_number;

    fn labels(ends: [&str; 2], is_logarithmic: bool) -> String {
        let axis = Axis::new(&ends.map(|end| parse_number(end).unwrap()).each_ref(), Some(is_logarithmic));
        axis.ticks(8).into_iter().map(|(_, label)| label).join(" ")
    }

    #[test]
    fn a_narrow_logarithmic_axis_is_marked_at_round_numbers() {
        for (ends, expected) in [
            (["4", "100"], "5 10 20 50 100"),
            (["30", "70"], "30 40 50 60 70"),
            (["0.01", "0.2"], "0.01 0.02 0.05 0.1 0.2"),
            (["2e400", "2e401"], "2e400 5e400 1e401 2e401"),
            (["1", "2"], "1 2"),
        ] {
            assert_eq!(labels(ends, true), expected);
        }
    }

    #[test]
    fn the_ticks_of_one_axis_are_written_alike_and_differ() {
        assert_eq!(labels(["0", "2e6"], false), "0 5e5 1e6 1.5e6 2e6");
        assert_eq!(labels(["-0.3", "0.3"], false), "-0.3 -0.2 -0.1 0.0 0.1 0.2 0.3");
        assert_eq!(labels(["1", "1.0000002"], false), "1.00000000 1.00000005 1.00000010 1.00000015 1.00000020");
        assert_eq!(labels(["1", "1e30"], true), "1e0 1e5 1e10 1e15 1e20 1e25 1e30");
    }
}
