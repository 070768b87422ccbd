//! How a series is drawn. Series differ in lightness, dashes and marks, so that they stay apart in grey print.

use itertools::Itertools;
use maud::{Markup, html};

/// Navy, vermilion, sky blue, purple and amber. No two have the same shade of grey.
const COLOURS: [&str; 5] = ["#082654", "#d55e00", "#4aa3df", "#7b2d8b", "#e6ab02"];
const DASHES: [Option<&str>; 6] = [None, Some("9 5"), Some("2 4"), Some("11 4 2 4"), Some("17 6"), Some("8 3 2 3 2 3")];
/// A circle, a square, a triangle, a diamond, a cross, a triangle on its tip and a plus, as paths from their centres.
/// The three counts have no common factor, so 42 series differ even without colour.
const MARKS: [&str; 7] = [
    "m-4.2 0a4.2 4.2 0 1 0 8.4 0a4.2 4.2 0 1 0-8.4 0z",
    "m-4-4h8v8h-8z",
    "m0-5.5l5 9h-10z",
    "m0-5.5l5.5 5.5l-5.5 5.5l-5.5-5.5z",
    "m-4-4l8 8m0-8l-8 8",
    "m0 5.5l5-9h-10z",
    "m-5.5 0h11m-5.5-5.5v11",
];

pub type Point = [f64; 2];

/// That of the series with this number.
#[derive(Clone, Copy)]
pub struct Pen(pub usize);

fn coordinates(points: &[Point]) -> String {
    points.iter().map(|[x, y]| format!("{x:.1},{y:.1}")).join(" ")
}

impl Pen {
    fn colour(self) -> &'static str {
        COLOURS[self.0 % COLOURS.len()]
    }

    pub fn line(self, points: &[Point]) -> Markup {
        html! {
            polyline points=(coordinates(points)) fill="none" stroke=(self.colour()) stroke-width="2"
                stroke-linejoin="round" stroke-dasharray=[DASHES[self.0 % DASHES.len()]] {}
        }
    }

    /// Only the first series has filled marks, so that those of the others do not hide what lies under them.
    pub fn mark(self, [x, y]: Point) -> Markup {
        let (path, fill) = (MARKS[self.0 % MARKS.len()], if self.0 == 0 { self.colour() } else { "none" });
        html! { path.mark d=(format!("M{x:.1} {y:.1}{path}")) fill=(fill) stroke=(self.colour()) stroke-width="1.6" {} }
    }

    pub fn bar(self, x: f64, low: f64, high: f64) -> Markup {
        let path = format!("M{x:.1} {low:.1}m-5 0h10m-5 0V{high:.1}m-5 0h10");
        html! { path d=(path) fill="none" stroke=(self.colour()) stroke-width="1.4" {} }
    }

    pub fn band(self, outline: &[Point]) -> Markup {
        html! { polygon points=(coordinates(outline)) fill=(self.colour()) fill-opacity="0.15" {} }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_colours_differ_in_grey_and_show_on_white() {
        let grey = |colour: &str| {
            let channel = |at: usize| f64::from(u8::from_str_radix(&colour[at..at + 2], 16).unwrap());
            0.299 * channel(1) + 0.587 * channel(3) + 0.114 * channel(5)
        };
        let greys = COLOURS.map(grey);
        assert!(greys.iter().tuple_combinations().all(|(one, other)| (one - other).abs() > 24.0), "{greys:?}");
        assert!(greys.iter().all(|grey| *grey < 180.0), "{greys:?}");
    }
}
