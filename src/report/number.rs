//! Numbers as text.

use super::Style;
use crate::exact::{Interval, Q, decimal, parse_number};
use crate::solve::quantities::Figure;
use itertools::Itertools;
use std::cmp::Ordering;

/// Longer fractions are shown only on request.
const LONGEST_FRACTION: usize = 25;
const DIGITS: usize = 6;
/// Beyond the usual ones, to tell two sides apart.
const MOST_MORE_DIGITS: usize = 6;

impl Style {
    /// The fraction, unless it is long and long ones were not asked for.
    pub fn fraction(&self, x: &Q) -> Option<String> {
        let may_fit = self.fractions || x.numer().bits() + x.denom().bits() <= 4 * LONGEST_FRACTION as u64;
        may_fit.then(|| x.to_string()).filter(|text| self.fractions || text.len() <= LONGEST_FRACTION)
    }

    /// A fraction with its decimal, a long one as its decimal alone, or an interval.
    pub fn number(&self, number: &Interval) -> String {
        let Some(x) = number.exact() else { return self.interval(number, DIGITS + 1) };
        let rounded = decimal::nearest(x, DIGITS);
        match self.fraction(x) {
            Some(fraction) if x.is_integer() => fraction,
            Some(fraction) if decimal::exact(x).as_ref() == Some(&rounded) => format!("{fraction} = {rounded}"),
            Some(fraction) => format!("{fraction} ≈ {rounded}"),
            None => format!("≈ {}", decimal::nearest(x, DIGITS + 4)),
        }
    }

    /// As short as it can be, for a list: a very short fraction, a rounded decimal or an interval.
    pub fn brief(&self, number: &Interval) -> String {
        self.brief_with(number, 0).0
    }

    /// With `more` digits than usual, and with the numbers that the text spells.
    fn brief_with(&self, number: &Interval, more: usize) -> (String, Interval) {
        let spelled = |text: &str| parse_number(text).ok();
        let (lower, upper) = match number.exact() {
            Some(x) => match self.fraction(x).filter(|text| self.fractions || text.len() <= 7) {
                Some(text) => return (text, number.clone()),
                None => (decimal::nearest(x, 4 + more), decimal::nearest(x, 4 + more)),
            },
            None if self.fractions => return (self.number(number), number.clone()),
            None => (decimal::below(number.lower(), 3 + more), decimal::above(number.upper(), 3 + more)),
        };
        let ends = spelled(&lower).zip(spelled(&upper)).map(|(lower, upper)| Interval::new(lower, upper));
        let text = if number.exact().is_some() { format!("≈{lower}") } else { format!("[{lower}, {upper}]") };
        (text, ends.unwrap_or_else(|| number.clone()))
    }

    /// Two sides and the sign between them. Sides that are apart get the digits that show it, or else their distance.
    pub fn compared(&self, left: &Interval, sign: &str, right: &Interval) -> String {
        let written = |more| {
            let [(first, a), (second, b)] = [left, right].map(|side| self.brief_with(side, more));
            (format!("{first} {sign} {second}"), order(&a, &b))
        };
        let gap = match order(left, right) {
            Some(Ordering::Less) => right.clone() - left,
            Some(Ordering::Greater) => left.clone() - right,
            _ => return written(0).0,
        };
        match (0..=MOST_MORE_DIGITS).map(written).find(|(_, shown)| *shown == order(left, right)) {
            Some((text, _)) => text,
            None => format!("the sides differ by {}", self.brief(&gap)),
        }
    }

    /// Both ends rounded outwards, with enough digits to show how close they are.
    pub fn interval(&self, number: &Interval, most: usize) -> String {
        let (lower, upper) = (number.lower(), number.upper());
        if self.fractions {
            return format!("[{lower}, {upper}]");
        }
        let digits =
            (4..=most).find(|&n| decimal::nearest(lower, n - 2) != decimal::nearest(upper, n - 2)).unwrap_or(most);
        format!("[{}, {}]", decimal::below(lower, digits), decimal::above(upper, digits))
    }

    /// A count that may be huge: whole if it is short, and else rounded up to three digits.
    pub fn large(&self, number: &Interval) -> String {
        self.in_full(number).unwrap_or_else(|| decimal::above(number.upper(), 3))
    }

    /// Likewise, but rounded down, as a lower bound must be.
    pub fn large_below(&self, number: &Interval) -> String {
        self.in_full(number).unwrap_or_else(|| decimal::below(number.lower(), 3))
    }

    fn in_full(&self, number: &Interval) -> Option<String> {
        let whole = number.exact().filter(|x| x.is_integer()).and_then(|x| self.fraction(x));
        whole.filter(|text| self.fractions || text.len() <= 6).or_else(|| self.fractions.then(|| self.number(number)))
    }

    pub fn figure(&self, figure: &Figure) -> String {
        match figure {
            Figure::Number(number) => self.number(number),
            other => self.item(other),
        }
    }

    /// In a list, repeats are counted and, unless everything is asked for, the middle of a long one is cut.
    fn item(&self, figure: &Figure) -> String {
        match figure {
            Figure::None => "none".to_owned(),
            Figure::Count(count) => count.to_string(),
            Figure::Number(number) => self.brief(number),
            Figure::List(items) if items.is_empty() => "none".to_owned(),
            Figure::List(items) => {
                let runs = items.iter().dedup_with_count().flat_map(|(times, item)| match times {
                    ..=5 => vec![self.item(item); times],
                    _ => vec![format!("{} ({times} times)", self.item(item))],
                });
                let mut parts = runs.collect_vec();
                if parts.len() > 10 && !self.verbose {
                    parts.splice(6..parts.len() - 3, ["…".to_owned()]);
                }
                parts.join(", ")
            }
        }
    }
}

/// `1 state`, or `2 states`.
pub(super) fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

/// The order of two numbers, where their enclosures prove it.
pub(super) fn order(left: &Interval, right: &Interval) -> Option<Ordering> {
    match () {
        () if left.upper() < right.lower() => Some(Ordering::Less),
        () if left.lower() > right.upper() => Some(Ordering::Greater),
        () => left.exact().filter(|x| Some(*x) == right.exact()).map(|_| Ordering::Equal),
    }
}

/// The ends as decimals rounded outwards, for a spreadsheet.
pub fn csv_ends(number: Option<&Interval>) -> [String; 2] {
    let plain = |text: String, x: &Q| decimal::exact(x).filter(|exact| exact.len() <= 16).unwrap_or(text);
    number.map_or_else(Default::default, |n| {
        [plain(decimal::below(n.lower(), 15), n.lower()), plain(decimal::above(n.upper(), 15), n.upper())]
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compared_sides_show_their_order() {
        let number = |text: &str| parse_number(text).unwrap();
        let exact = |text: &str| Interval::from(number(text));
        let above = |left, right| Style::default().compared(&left, ">", &exact(right));
        assert_eq!(above(exact("1/2"), "1/4"), "1/2 > 1/4");
        assert_eq!(above(exact("0.00195341"), "0.00195312"), "≈0.0019534 > ≈0.0019531");
        assert_eq!(above(exact("0.3333421"), "1/3"), "≈0.33334 > 1/3");
        assert_eq!(above(Interval::new(number("1.00121"), number("1.00122")), "1"), "[1.001, 1.002] > 1");
        assert_eq!(above(exact("1.000000000000002"), "1"), "the sides differ by ≈2e-15");
    }
}
