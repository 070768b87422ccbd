//! An instance: the comparison that decides it, and the values of the lemma's names.

use super::values::{Row, rows, write};
use crate::base::error::printable;
use crate::exact::{Interval, q};
use crate::lemma::check::{Example, Shown};
use crate::lemma::evaluate::Role;
use crate::lemma::tree::Relation;
use crate::report::{Page, Style, number};
use itertools::Itertools;
use num_traits::Signed;
use std::cmp::Ordering;

/// Of the `given`s, and of the `let`s.
const MOST_NAMES: usize = 40;

pub fn comparison(example: &Example) -> Option<String> {
    example.comparison.as_ref().map(|([left, right], relation)| format!("{} {} {}", left.0, relation.sign(), right.0))
}

pub fn numbers(example: &Example) -> Option<(&Interval, Relation, &Interval)> {
    match &example.comparison {
        Some(([(_, Shown::Number(left)), (_, Shown::Number(right))], relation)) => Some((left, *relation, right)),
        _ => None,
    }
}

/// The side that should be the smaller over the other, where that is positive.
pub fn ratio(example: &Example) -> Option<Interval> {
    let (smaller, larger) = match numbers(example)? {
        (left, Relation::Less | Relation::AtMost, right) => (left, right),
        (left, Relation::Greater | Relation::AtLeast, right) => (right, left),
        _ => return None,
    };
    larger.lower().is_positive().then(|| (smaller.clone() / larger).tidy())
}

/// The ratio of an instance that holds. Under `not` it passes 1, and below 0 too it says nothing of how tight a bound is.
pub fn tightness(example: &Example) -> Option<Interval> {
    ratio(example).filter(|ratio| (q(0, 1)..=q(1, 1)).contains(ratio.lower()))
}

/// The proved order of the sides. The written sign cannot tell it, since the comparison may stand under `not`.
pub fn order(example: &Example) -> Option<&'static str> {
    let (left, _, right) = numbers(example)?;
    Some(match number::order(left, right) {
        Some(Ordering::Less) => "<",
        Some(Ordering::Greater) => ">",
        Some(Ordering::Equal) => "=",
        None => "against",
    })
}

/// Both sides with their proved order.
pub fn sides(example: &Example, style: &Style) -> Option<String> {
    let (left, _, right) = numbers(example)?;
    Some(style.compared(left, order(example)?, right))
}

/// In one line: the comparison with its sides, and the `given`s that are whole numbers.
pub fn summary(example: &Example, style: &Style) -> Option<String> {
    let whole = example.givens.iter().filter_map(|(name, value)| match value {
        Shown::Number(x) if x.exact().is_some_and(|x| x.is_integer()) && !name.contains('(') => {
            Some(format!("{name} = {x}"))
        }
        _ => None,
    });
    let at =
        Some(whole.take(6).join(", ")).filter(|at| !at.is_empty()).map_or_else(String::new, |at| format!(" at {at}"));
    Some(printable(&format!("{}{at}; --verbose shows the instance", sides(example, style)?)))
}

/// Left minus right, where they are proved to differ by less than their printed digits may show.
pub fn narrow_gap(left: &Interval, right: &Interval) -> Option<Interval> {
    let gap = left.clone() - right;
    let is_apart = gap.lower().is_positive() || gap.upper().is_negative();
    (is_apart && gap.lower().abs() * q(100_000, 1) < left.lower().abs()).then_some(gap)
}

fn listed<'a>(values: impl Iterator<Item = &'a (String, Shown)>, style: &Style) -> Vec<Row> {
    let (values, most) = (values.collect_vec(), if style.verbose { usize::MAX } else { MOST_NAMES });
    let rest = (values.len() > most).then(|| Row::words("…", "--verbose shows the rest"));
    values.iter().take(most).flat_map(|(name, value)| rows(name, value, style)).chain(rest).collect()
}

/// The line above the sides of a comparison.
pub fn decided_in(comparison: &str, at: &str, role: Role) -> String {
    let lead = if role.is_alternative { "Every alternative fails. In" } else { "In" };
    let denied = if role.is_denied { ", which is true where the claim needs it false" } else { "" };
    format!("{lead} `{comparison}`{at}{denied}:")
}

pub fn show(page: &mut Page, heading: &str, example: &Example, style: &Style) {
    page.heading(heading);
    let mut all = Vec::new();
    if let Some(([left, right], _)) = &example.comparison {
        let at = Some(example.place()).filter(|at| !at.is_empty()).map_or_else(String::new, |at| format!(", at {at}"));
        page.paragraph(decided_in(&printable(&comparison(example).unwrap_or_default()), &at, example.role));
        all.extend([rows("left side", &left.1, style), rows("right side", &right.1, style)].into_iter().flatten());
        let gap = numbers(example).and_then(|(left, _, right)| narrow_gap(left, right));
        all.extend(gap.into_iter().flat_map(|gap| rows("difference", &Shown::Number(gap), style)));
    }
    all.extend(listed(example.givens.iter(), style));
    all.extend(listed(example.at.iter().filter(|(_, value)| matches!(value, Shown::Stored(_))), style));
    all.extend(listed(example.lets.iter(), style));
    write(page, &all);
}
