//! Line plots as SVG, for print: mathematical labels, and the legend under the axes.
//!
//! The SVG is written here since plotters, Rust's plotting library, has no scripts in text and no dash patterns.

mod axis;
mod label;
mod pen;

use crate::base::error::printable;
use crate::exact::{Interval, Q};
use axis::Axis;
use itertools::Itertools;
use label::{FONT_SIZE, LINE_HEIGHT, Line};
use maud::{Markup, html};
use pen::{Pen, Point};

/// In pixels, as all lengths here are. The height grows with the labels and the legend.
const WIDTH: f64 = 640.0;
const MARGIN: f64 = 10.0;
const AREA_HEIGHT: f64 = 330.0;
/// The piece of its line that stands before a name in the legend.
const SAMPLE: f64 = 48.0;
const FONTS: &str = "'Times New Roman', Times, 'Liberation Serif', serif";
/// A longer series has a mark on only some of its points.
const MOST_MARKS: usize = 24;
/// A longer label of the vertical axis would leave no room for the plot.
const MOST_LABEL_LINES: usize = 6;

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

/// The rectangle of the data, with its axes.
struct Area {
    axes: [Axis; 2],
    left: f64,
    right: f64,
}

const TOP: f64 = MARGIN + FONT_SIZE / 2.0;
const BOTTOM: f64 = TOP + AREA_HEIGHT;

type Ticks = Vec<(f64, Line)>;

fn ticks(axis: &Axis, most: usize) -> Ticks {
    axis.ticks(most).into_iter().map(|(share, label)| (share, Line::new(&label))).collect()
}

fn widest<'a>(lines: impl IntoIterator<Item = &'a Line>) -> f64 {
    lines.into_iter().map(Line::width).fold(0.0, f64::max)
}

impl Area {
    fn x(&self, share: f64) -> f64 {
        self.left + share * (self.right - self.left)
    }

    fn y(&self, share: f64) -> f64 {
        BOTTOM - share * AREA_HEIGHT
    }

    /// Across, and the two ends of the interval.
    fn place(&self, (at, value): &(Q, Option<Interval>)) -> Option<[f64; 3]> {
        let ([x, y], value) = (&self.axes, value.as_ref()?);
        Some([self.x(x.share(at)?), self.y(y.share(value.lower())?), self.y(y.share(value.upper())?)])
    }

    /// As many as have room for their labels. The area gives way to a label that would stand out of the picture.
    fn horizontal_ticks(&mut self) -> Ticks {
        let has_room = |all: &Ticks| {
            let is_apart = |one: &(f64, Line), next: &(f64, Line)| {
                self.x(next.0) - self.x(one.0) >= (one.1.width() + next.1.width()) / 2.0 + FONT_SIZE / 2.0
            };
            all.iter().tuple_windows().all(|(one, next)| is_apart(one, next))
        };
        let all = (2..=9).rev().map(|most| ticks(&self.axes[0], most)).find(has_room).unwrap_or_default();
        for (share, label) in &all {
            let half = label.width() / 2.0 + 2.0;
            self.right -= (self.x(*share) + half - WIDTH).max(0.0) / share.max(0.5);
            self.left += (half - self.x(*share)).max(0.0) / (1.0 - share).max(0.5);
        }
        all
    }

    fn frame(&self, across: &Ticks, up: &Ticks) -> Markup {
        let Self { left, right, .. } = self;
        let upright = across.iter().map(|(share, _)| format!("M{:.1} {TOP}V{BOTTOM}", self.x(*share)));
        let level = up.iter().map(|(share, _)| format!("M{left:.1} {:.1}H{right:.1}", self.y(*share)));
        html! {
            path d=(upright.chain(level).join("")) fill="none" stroke="#e3e3e3" {}
            rect.area x=(format!("{left:.1}")) y=(TOP) width=(format!("{:.1}", right - left)) height=(AREA_HEIGHT)
                fill="none" stroke="#000" {}
            @for (share, label) in across { (label.svg([self.x(*share), BOTTOM + LINE_HEIGHT], "middle")) }
            @for (share, label) in up { (label.svg([left - 7.0, self.y(*share) + FONT_SIZE / 3.0], "end")) }
        }
    }

    fn band(&self, band: &Series) -> Markup {
        let placed = band.points.iter().filter_map(|point| self.place(point));
        let outline = placed.clone().map(|[x, low, _]| [x, low]).chain(placed.rev().map(|[x, _, high]| [x, high]));
        Pen(0).band(&outline.collect_vec())
    }

    fn series(&self, series: &Series, pen: Pen, has_marks: bool) -> Markup {
        let placed = series.points.iter().map(|point| self.place(point)).collect_vec();
        let every = placed.len().div_ceil(MOST_MARKS).max(1);
        let middles = |run: &[Option<[f64; 3]>]| -> Vec<Point> {
            run.iter().flatten().map(|[x, low, high]| [*x, (low + high) / 2.0]).collect()
        };
        html! {
            g.series {
                @for run in placed.split(Option::is_none).map(middles).filter(|run| !run.is_empty()) {
                    (pen.line(&run))
                    @if has_marks || run.len() == 1 {
                        @for point in run.iter().skip(pen.0 % every.min(run.len())).step_by(every) { (pen.mark(*point)) }
                    }
                }
                @for [x, low, high] in placed.iter().flatten().filter(|[_, low, high]| low - high > 1.5) {
                    (pen.bar(*x, *low, *high))
                }
            }
        }
    }
}

impl Plot {
    /// In as many columns as fit, from this height on. It comes with the height at which it ends.
    fn legend(&self, area: &Area, mut top: f64) -> (Markup, f64) {
        let names = self.series.iter().map(|series| Line::new(&series.name)).collect_vec();
        let text = widest(&names).min(WIDTH - 2.0 * MARGIN - SAMPLE - 8.0);
        let (entry, gap) = (SAMPLE + 8.0 + text, FONT_SIZE);
        let most_columns = (((WIDTH - 2.0 * MARGIN + gap) / (entry + gap)) as usize).max(1);
        let columns = names.len().div_ceil(names.len().div_ceil(most_columns));
        let width = columns as f64 * (entry + gap) - gap;
        let left = (area.x(0.5) - width / 2.0).min(WIDTH - MARGIN - width).max(MARGIN);
        let mut entries = Vec::new();
        for row in &names.iter().enumerate().chunks(columns) {
            let mut tallest = 1;
            for (at, name) in row {
                let (x, y, lines) =
                    (left + (at % columns) as f64 * (entry + gap), top + LINE_HEIGHT / 2.0, name.wrapped(text));
                tallest = tallest.max(lines.len());
                entries.push(html! {
                    g.entry aria-label=(printable(&self.series[at].name)) {
                        (Pen(at).line(&[[x, y], [x + SAMPLE, y]]))
                        @if self.bands.is_empty() { (Pen(at).mark([x + SAMPLE / 2.0, y])) }
                        @for (down, line) in lines.iter().enumerate() {
                            (line.svg([x + SAMPLE + 8.0, y + FONT_SIZE / 3.0 + down as f64 * LINE_HEIGHT], "start"))
                        }
                    }
                });
            }
            top += tallest as f64 * LINE_HEIGHT;
        }
        (html! { g.legend { @for entry in entries { (entry) } } }, top)
    }

    pub fn svg(&self) -> String {
        let points = self.series.iter().chain(&self.bands).flat_map(|series| &series.points);
        let x = Axis::new(&points.clone().map(|(x, _)| x).collect_vec(), self.logarithmic[0]);
        let ends = points.flat_map(|(_, y)| y).flat_map(|y| [y.lower(), y.upper()]);
        let y = Axis::new(&ends.collect_vec(), self.logarithmic[1]);
        let (up, mut y_label) = (ticks(&y, 8), Line::new(&self.labels[1]).wrapped(AREA_HEIGHT + FONT_SIZE));
        // Such a label is the name of the one series, which the legend then gives.
        let is_label_long = y_label.len() > MOST_LABEL_LINES;
        y_label.retain(|_| !is_label_long);
        let left = MARGIN + y_label.len() as f64 * LINE_HEIGHT + widest(up.iter().map(|(_, label)| label)) + 10.0;
        let mut area = Area { axes: [x, y], left, right: WIDTH - MARGIN };
        let across = area.horizontal_ticks();
        let x_label = Line::new(&self.labels[0]).wrapped(area.right - area.left);
        let below = |lines: usize| BOTTOM + 2.0 + (1 + lines) as f64 * LINE_HEIGHT;
        let has_legend = !self.series.is_empty() && (self.series.len() > 1 || !self.bands.is_empty() || is_label_long);
        let (legend, end) = has_legend.then(|| self.legend(&area, below(x_label.len()) + 12.0)).unzip();
        let height = (end.unwrap_or(below(x_label.len())) + MARGIN).ceil();
        let about = self.labels.iter().rev().filter(|label| !label.is_empty()).join(" against ");
        let picture = html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(WIDTH) height=(height) viewBox=(format!("0 0 {WIDTH} {height}"))
                font-family=(FONTS) font-size=(FONT_SIZE) role="img" aria-label=(printable(&about)) {
                rect width=(WIDTH) height=(height) fill="#fff" {}
                (area.frame(&across, &up))
                @for (at, line) in x_label.iter().enumerate() { (line.svg([area.x(0.5), below(at + 1)], "middle")) }
                g transform="rotate(-90)" {
                    @for (at, line) in y_label.iter().enumerate() {
                        (line.svg([-area.y(0.5), MARGIN + (at as f64 + 0.6) * LINE_HEIGHT], "middle"))
                    }
                }
                @for band in &self.bands { (area.band(band)) }
                @for (at, series) in self.series.iter().enumerate() { (area.series(series, Pen(at), self.bands.is_empty())) }
                @if let Some(legend) = legend { (legend) }
            }
        };
        picture.into_string() + "\n"
    }
}
