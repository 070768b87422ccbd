//! Line plots as SVG. Logarithms are taken before floats, so a plot can span any range.

use crate::exact::{Interval, Q, Z, approximate, decimal};
use itertools::Itertools;
use num_traits::{Signed, Zero};
use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use std::ops::Range;

/// Okabe and Ito's colours, which are told apart with any colour vision.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];
const FONT: (&str, u32) = ("sans-serif", 16);

pub struct Series {
    pub name: String,
    /// A line breaks where there is no number. An interval is drawn as a bar.
    pub points: Vec<(Q, Option<Interval>)>,
}

pub struct Plot {
    pub labels: [String; 2],
    /// Whether each axis is logarithmic; by default, if its numbers are positive and far apart.
    pub logarithmic: [Option<bool>; 2],
    pub series: Vec<Series>,
    /// Intervals that are shaded behind the first series. With them, points have no marks.
    pub bands: Vec<Series>,
}

struct Axis {
    is_logarithmic: bool,
    range: Range<f64>,
    /// All numbers are whole, so only whole marks are labelled.
    is_whole: bool,
}

fn log10(x: &Q) -> f64 {
    let of = |n: &Z| approximate(n, &(Z::from(1) << n.bits())).log10() + n.bits() as f64 * std::f64::consts::LOG10_2;
    of(x.numer()) - of(x.denom())
}

impl Axis {
    fn new(numbers: &[&Q], logarithmic: Option<bool>) -> Self {
        let spread = numbers.iter().filter(|x| x.is_positive()).map(|x| log10(x)).minmax().into_option();
        let is_wide = spread.is_some_and(|(low, high)| high - low >= 2.99 || high > 9.0 || low < -9.0);
        let is_logarithmic = logarithmic.unwrap_or(is_wide && numbers.iter().all(|x| x.is_positive()));
        let mut axis = Self {
            is_logarithmic,
            range: 0.0..1.0,
            is_whole: !is_logarithmic && numbers.iter().all(|x| x.is_integer()),
        };
        if let Some((low, high)) = numbers.iter().filter_map(|x| axis.place(x)).minmax().into_option() {
            let margin =
                if high - low > 1e-9 * high.abs() { (high - low) / 20.0 } else { (high.abs() / 10.0).max(0.5) };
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

    /// Too few powers of ten lie on it to mark only those.
    fn is_narrow(&self) -> bool {
        self.is_logarithmic && self.range.end - self.range.start < 2.0
    }

    fn label(&self, mark: f64) -> String {
        let short = |x: f64| {
            Q::from_float(if x.abs() < 1e-12 * (self.range.end - self.range.start) { 0.0 } else { x })
                .map_or_else(String::new, |x| decimal::nearest(&x, 6))
        };
        let is_round = (mark - mark.round()).abs() < 1e-6;
        let decade = (mark + 1e-9).floor();
        match self.is_logarithmic {
            true if self.is_narrow() && (-4.0..6.0).contains(&decade) => short(10f64.powf(mark)),
            true if self.is_narrow() => format!("{}e{decade}", short(10f64.powf(mark - decade))),
            true if is_round => format!("1e{}", mark.round() + 0.0),
            false if is_round || !self.is_whole => short(mark),
            _ => String::new(),
        }
    }
}

impl Ranged for &Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, place: &f64, pixels: (i32, i32)) -> i32 {
        RangedCoordf64::from(self.range()).map(place, pixels)
    }

    /// A narrow axis is marked at 1, 2 and 5 times the powers of ten or, if those are few, at even steps.
    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if !self.is_narrow() || hint.max_num_points() == 0 {
            return RangedCoordf64::from(self.range()).key_points(hint);
        }
        let decade = self.range.start.floor();
        let [low, high] = [self.range.start, self.range.end].map(|end| 10f64.powf(end - decade));
        let mut marks = vec![1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0, 500.0];
        marks.retain(|mark| (low..=high).contains(mark));
        if marks.len() < 3 {
            marks = RangedCoordf64::from(low..high).key_points(6);
        }
        marks.into_iter().map(|mark| mark.log10() + decade).collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl Plot {
    pub fn svg(&self) -> String {
        let mut svg = String::new();
        self.draw(&mut svg).expect("drawing into a string cannot fail");
        svg
    }

    fn draw(&self, svg: &mut String) -> Result<(), Box<dyn std::error::Error>> {
        let points = self.series.iter().chain(&self.bands).flat_map(|series| &series.points);
        let x = Axis::new(&points.clone().map(|(x, _)| x).collect_vec(), self.logarithmic[0]);
        let y = Axis::new(
            &points.flat_map(|(_, y)| y).flat_map(|y| [y.lower(), y.upper()]).collect_vec(),
            self.logarithmic[1],
        );
        let legend =
            if self.series.len() > 1 || !self.bands.is_empty() { 20 * self.series.len() as u32 + 8 } else { 0 };
        let page = SVGBackend::with_string(svg, (640, 400 + legend)).into_drawing_area();
        page.fill(&WHITE)?;
        let (top, bottom) = page.split_vertically(400);
        let mut chart =
            ChartBuilder::on(&top).margin(16).x_label_area_size(44).y_label_area_size(76).build_cartesian_2d(&x, &y)?;
        let (of_x, of_y) = (|mark: &f64| x.label(*mark), |mark: &f64| y.label(*mark));
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0)
            .bold_line_style(RGBColor(225, 225, 225))
            .label_style(FONT)
            .x_label_formatter(&of_x)
            .y_label_formatter(&of_y);
        mesh.x_desc(&self.labels[0]).y_desc(&self.labels[1]).draw()?;
        let place = |(at, value): &(Q, Option<Interval>)| {
            Some((x.place(at)?, y.place(value.as_ref()?.lower())?, y.place(value.as_ref()?.upper())?))
        };
        for band in &self.bands {
            let placed = band.points.iter().filter_map(place);
            let outline =
                placed.clone().map(|(at, low, _)| (at, low)).chain(placed.rev().map(|(at, _, high)| (at, high)));
            chart.draw_series([Polygon::new(outline.collect_vec(), COLOURS[0].mix(0.15))])?;
        }
        for (i, (series, colour)) in self.series.iter().zip(COLOURS.iter().cycle()).enumerate() {
            let placed = series.points.iter().map(place).collect_vec();
            for run in placed.split(Option::is_none) {
                let middles = run.iter().flatten().map(|(at, low, high)| (*at, (low + high) / 2.0));
                chart.draw_series(LineSeries::new(middles.clone(), colour.stroke_width(2)))?;
                chart.draw_series(
                    middles
                        .filter(|_| self.bands.is_empty() || run.len() == 1)
                        .map(|point| Circle::new(point, 3, colour.filled())),
                )?;
            }
            let bars =
                placed.iter().flatten().filter(|(_, low, high)| high - low > (y.range.end - y.range.start) / 200.0);
            chart.draw_series(
                bars.map(|(at, low, high)| ErrorBar::new_vertical(*at, *low, (low + high) / 2.0, *high, colour, 8)),
            )?;
            if legend > 0 {
                let line = 20 * i as i32 + 10;
                bottom.draw(&PathElement::new([(92, line), (116, line)], colour.stroke_width(3)))?;
                bottom.draw(&Text::new(&*series.name, (124, line - 6), FONT))?;
            }
        }
        Ok(page.present()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::parse_number;

    #[test]
    fn a_narrow_logarithmic_axis_is_marked_at_round_numbers() {
        for (ends, labels) in [
            (["4", "100"], "5 10 20 50 100"),
            (["30", "70"], "30 40 50 60 70"),
            (["0.01", "0.2"], "0.01 0.02 0.05 0.1 0.2"),
            (["2e400", "2e401"], "2e400 5e400 1e401 2e401"),
        ] {
            let axis = &Axis::new(&ends.map(|end| parse_number(end).unwrap()).each_ref(), Some(true));
            assert_eq!(axis.key_points(10).into_iter().map(|mark| axis.label(mark)).join(" "), labels);
        }
    }
}
