//! The bound on a constant: by size, with an estimate of its growth, and as a plot.

use super::example;
use super::verdict::bound;
use crate::exact::{Q, count, decimal};
use crate::lemma::check::{Constant, Report};
use crate::lemma::search::Trend;
use crate::report::plot::{Plot, Series};
use crate::report::{Page, Style};
use itertools::Itertools;
use num_traits::Zero;

/// The text shows the bound at about so many values of a size.
const MOST_VALUES: usize = 12;
/// Over the sizes that a search reaches, a logarithm looks like a power below this.
const SLOW: f64 = 0.28;
/// And an exponential like a power above this.
const FAST: f64 = 10.0;

/// What to make of a constant that no instance bounds from below.
pub fn advice(constant: &Constant) -> String {
    let least = if constant.at_least.is_zero() { " If it has a least value, write `constant C >= 1`." } else { "" };
    format!(
        "That does not show that any value is valid. A constant is positive, the claim must get weaker as it grows, \
         and any other constant is left arbitrary.{least}"
    )
}

fn growing(constant: &Constant) -> impl Iterator<Item = (&String, f64)> {
    constant
        .trends
        .iter()
        .filter_map(|(size, trend)| if let Trend::Grows(power) = trend { Some((size, *power)) } else { None })
}

/// The estimate in a few words, if there is one.
pub fn growth(constant: &Constant) -> Option<String> {
    let varies = |size: &&String| by_size(constant).any(|own| own[0].0 == **size && own.len() > 1);
    let with = |wanted| {
        constant
            .trends
            .iter()
            .filter(move |(_, trend)| *trend == wanted)
            .map(|(size, _)| size)
            .filter(varies)
            .join(", ")
    };
    let rate = |(size, power): (&String, f64)| {
        let speed = match power {
            ..SLOW => "slowly, as a logarithm would".to_owned(),
            FAST.. => "fast, as an exponential would".to_owned(),
            _ => format!("about as {size}^{power:.1}"),
        };
        match constant.stalls.iter().find(|(own, _)| own == size) {
            Some((_, [top, largest])) => {
                format!("{size} ({speed}) up to {top}, but no larger {size} up to {largest} was found to need more")
            }
            None => format!("{size} ({speed})"),
        }
    };
    let grows = growing(constant).map(rate).join(" and ");
    let (level, unknown) = (with(Trend::LevelsOff), with(Trend::Unknown));
    let parts =
        [("seems to grow with", grows), ("seems to level off in", level), ("too few values to tell for", unknown)];
    match constant.witness {
        None => None,
        Some(_) if constant.seems_unbounded => Some("seems to have no bound, even at small sizes".to_owned()),
        Some(_) => Some(
            parts
                .iter()
                .filter(|(_, sizes)| !sizes.is_empty())
                .map(|(what, sizes)| format!("{what} {sizes}"))
                .join("; "),
        ),
    }
    .filter(|text| !text.is_empty())
}

fn by_size(constant: &Constant) -> impl Iterator<Item = &[(String, usize, Q)]> {
    constant.by_size.chunk_by(|x, y| x.0 == y.0)
}

pub fn show(page: &mut Page, name: &str, constant: &Constant, style: &Style) {
    let Some(witness) = &constant.witness else {
        page.heading(format!("No instance of {name} rules out all small values of {}", constant.name));
        return page.paragraph(advice(constant));
    };
    page.heading(format!("In {name}, every valid {}. That does not show that any is valid.", bound(constant)));
    let bounds = |own: &[(String, usize, Q)]| {
        let is_shown = |(at, (_, value, bound)): &(usize, &(String, usize, Q))| {
            let is_round = value.is_power_of_two() || *value % 3 == 0 && (value / 3).is_power_of_two();
            let is_first_best = *bound == constant.at_least && own[..*at].iter().all(|(.., other)| other != bound);
            style.verbose || own.len() <= MOST_VALUES || is_round || is_first_best
        };
        let each = own
            .iter()
            .enumerate()
            .filter(is_shown)
            .map(|(_, (_, value, bound))| format!("{value}: {}", decimal::below(bound, 4)));
        vec![format!("by {}", own[0].0), { each }.join(", ")]
    };
    let estimate = growth(constant).map(|text| vec!["estimate".to_owned(), format!("{} {text}", constant.name)]);
    page.columns(&by_size(constant).map(bounds).chain(estimate).collect_vec());
    example::show(page, &format!("The instance that needs this {}", constant.name), witness, style);
}

/// A line for each constant and size: the best bound up to each value of the size. `None` if there is none.
pub fn plot(reports: &[&Report]) -> Option<Plot> {
    let constants = reports
        .iter()
        .flat_map(|report| report.constants.iter().map(move |constant| (*report, constant)))
        .collect_vec();
    let lines = |(report, constant): &(&Report, &Constant)| {
        let line = |own: &[(String, usize, Q)]| {
            let best = own.iter().scan(Q::default(), |best, (_, value, bound)| {
                *best = bound.max(best).clone();
                Some((count(*value), Some(best.clone().into())))
            });
            let lemma = if reports.len() > 1 { format!("{}: ", report.name()) } else { String::new() };
            (
                own[0].0.clone(),
                Series { name: format!("{lemma}{} by {}", constant.name, own[0].0), points: best.collect() },
            )
        };
        by_size(constant).map(line).collect_vec()
    };
    let (sizes, series): (Vec<_>, Vec<_>) = constants.iter().flat_map(lines).unzip();
    let size = sizes.iter().all_equal_value().map_or("size", String::as_str);
    let name = constants.iter().map(|(_, constant)| &*constant.name).all_equal_value().unwrap_or("the constant");
    let is_growing = constants.iter().any(|(_, constant)| growing(constant).next().is_some());
    let has_zero = constants.iter().flat_map(|(_, constant)| &constant.by_size).any(|(_, value, _)| *value == 0);
    (!series.is_empty()).then(|| Plot {
        labels: [format!("largest {size}"), format!("proved lower bound on {name}")],
        logarithmic: [Some(!has_zero), is_growing.then_some(true)],
        series,
        bands: Vec::new(),
    })
}
