//! Learning curves.

use super::Grid;
use super::plot::{Plot, Series};
use crate::exact::{Interval, Q, count};
use crate::learn::study::{CurvePoint, Study};

/// A longer curve is drawn through this many of its points.
const MOST_POINTS: usize = 400;

pub fn table(study: &Study) -> Grid {
    let header =
        ["episodes", "seeds_playing", "least", "lower_quartile", "median", "upper_quartile", "greatest", "mean"];
    let mut grid = Grid::new("", &header);
    for CurvePoint { episodes, playing, returns } in study.curve() {
        let figures = returns.quantiles.into_iter().chain([returns.mean]).map(|x| x.to_string());
        grid.push([episodes.to_string(), playing.to_string()].into_iter().chain(figures));
    }
    grid
}

pub fn plot(study: &Study) -> Plot {
    let curve = study.curve();
    let is_drawn = |(k, _): &(usize, _)| (curve.len() - 1 - k).is_multiple_of(curve.len().div_ceil(MOST_POINTS));
    let line = |name: String, value: &dyn Fn(&CurvePoint) -> Option<Interval>| Series {
        name,
        points: curve
            .iter()
            .enumerate()
            .filter(is_drawn)
            .map(|(_, point)| (count(point.episodes as usize), value(point)))
            .collect(),
    };
    let between = |low: usize, high: usize| {
        move |point: &CurvePoint| {
            let [low, high] = [low, high].map(|k| Q::from_float(point.returns.quantiles[k]));
            Some(Interval::new(low?, high?))
        }
    };
    let (seeds, optimum) = (study.started().count(), study.optimum.clone().and_then(Result::ok));
    let name = if seeds > 1 {
        format!("median of {seeds} seeds, with quartiles and extremes")
    } else {
        "greedy policy".to_owned()
    };
    let mut series = vec![line(name, &between(2, 2))];
    series.extend(optimum.map(|optimum| line("optimum".to_owned(), &|_| Some(optimum.clone()))));
    Plot {
        labels: ["episodes", study.objective()].map(str::to_owned),
        logarithmic: [Some(false); 2],
        series,
        bands: [between(0, 4), between(1, 3)].iter().map(|ends| line(String::new(), ends)).collect(),
    }
}
