//! The regret and its bounds along the rounds, and the table of the seeds.

use super::plain;
use crate::exact::{Interval, Q};
use crate::jobs::proved::Trial;
use crate::report::plot::{Plot, Series};
use crate::report::{Grid, csv_ends};
use itertools::Itertools;

impl Trial {
    /// From the least to the greatest, over the seeds that have one for so many rounds.
    fn regrets_at(&self, rounds: u64) -> Option<Interval> {
        let regrets = self.runs.iter().filter_map(|run| Some(run.regrets.get(&rounds)?.0.upper()));
        regrets.minmax().into_option().map(|(least, most)| Interval::new(least.clone(), most.clone()))
    }

    pub fn curve_table(&self) -> Grid {
        let header = ["rounds", "least_regret", "greatest_regret", "bound_lower", "bound_upper", "trivial_bound"];
        let mut grid = Grid::new("", &header);
        for (rounds, bound) in &self.bounds {
            let [_, trivial] = csv_ends(Some(&self.trivial_bound(*rounds).into()));
            let ends = [csv_ends(self.regrets_at(*rounds).as_ref()), csv_ends(Some(&bound.0))];
            grid.push([rounds.to_string()].into_iter().chain(ends.into_iter().flatten()).chain([trivial]));
        }
        grid
    }

    /// Both axes are logarithmic, so a regret of 0 is not drawn.
    pub fn plot(&self) -> Plot {
        let line = |name: String, value: &dyn Fn(u64) -> Option<Interval>| Series {
            name,
            points: self.bounds.keys().map(|rounds| (Q::from_integer((*rounds).into()), value(*rounds))).collect(),
        };
        let seeds = self.runs.len();
        let regret = if seeds > 1 { format!("regret, the greatest of {seeds} seeds") } else { "regret".to_owned() };
        let epsilon = &self.terms.epsilon.0;
        Plot {
            labels: ["rounds", "summed regret"].map(str::to_owned),
            logarithmic: [Some(true); 2],
            series: vec![
                line(regret, &|rounds| Some(self.regrets_at(rounds)?.upper().clone().into())),
                line(self.terms.id.clone(), &|rounds| Some(self.bounds[&rounds].0.clone())),
                line("the trivial bound, R a round".to_owned(), &|rounds| Some(self.trivial_bound(rounds).into())),
                line("ε a round".to_owned(), &|rounds| Some(epsilon.clone() * Q::from_integer(rounds.into()))),
            ],
            bands: Vec::new(),
        }
    }

    /// A row for each seed.
    pub fn runs_table(&self) -> Grid {
        let figures = ["seed", "end", "episodes", "rounds", "return", "seconds", "epsilon_optimal_from"];
        let ends = ["regret_lower", "regret_upper", "bound_lower", "bound_upper"];
        let mut grid = Grid::new("", &[&figures[..], &ends].concat());
        for run in &self.runs {
            let figures = [
                run.seed.to_string(),
                self.end_name(run).to_owned(),
                self.episodes(run).to_string(),
                run.rounds().to_string(),
                self.mixture_value(run).and_then(plain).map_or_else(String::new, |x| x.to_string()),
                run.seconds.to_string(),
                run.optimal_from().map_or_else(String::new, |round| round.to_string()),
            ];
            let ends = [run.regret().into(), self.bound(run)].map(|number| csv_ends(Some(&number)));
            grid.push(figures.into_iter().chain(ends.into_iter().flatten()));
        }
        grid
    }
}
