//! A trial as tables for a reader.

use crate::exact::{Interval, Q, decimal};
use crate::jobs::proved::Trial;
use crate::learn::proved::{Record, Stored};
use crate::report::learn::measured;
use crate::report::{Document, Grid, Style};
use itertools::Itertools;
use num_traits::{Signed, Zero};

/// The text lists each seed up to this many.
const MOST_LISTED: usize = 10;

fn optimal_from(run: &Record) -> String {
    run.optimal_from().map_or_else(|| "not yet".to_owned(), |round| format!("round {round}"))
}

impl Trial {
    fn lead(&self, style: &Style) -> Vec<String> {
        let terms = &self.terms;
        let inputs = terms.inputs.iter().map(|(name, value)| format!("{name}={}", style.brief(&value.0))).join(" ");
        let constants = terms.parameters.iter().map(|(name, x)| format!(", {name} {}", measured(*x))).join("");
        let how = if terms.is_optimistic { "as proved" } else { "without optimism, which no theorem covers" };
        let episodes = if terms.round_length == 1 { "episode" } else { "episodes" };
        vec![
            format!("{}: the hypotheses of {} hold, with {inputs}", terms.model, terms.id),
            format!("{}, {how}: {} {episodes} a round{constants}", terms.algorithm, terms.round_length),
            self.floats().to_owned(),
        ]
    }

    fn comparison(&self, run: &Record) -> String {
        match (self.keeps_bound(run), self.share_of_bound(run).filter(Q::is_positive)) {
            (Some(true), Some(share)) => {
                format!("kept: it is {} times the regret", decimal::nearest(&share.recip(), 3))
            }
            (Some(true), None) => "kept".to_owned(),
            (Some(false), _) => "BROKEN: the regret is above it".to_owned(),
            (None, _) if run.rounds() == 0 => "not tested: no round was played".to_owned(),
            (None, _) => "too near the regret to tell".to_owned(),
        }
    }

    fn theorem(&self, style: &Style) -> Grid {
        let (terms, run, seeds) = (&self.terms, self.worst(), self.runs.len());
        let title = match seeds {
            1 => "The theorem".to_owned(),
            _ => format!("The theorem, on seed {}, the worst of {seeds}", run.seed),
        };
        let round = |rounds: &Option<Stored>| {
            rounds.as_ref().map_or_else(|| "no round".to_owned(), |rounds| format!("round {}", style.large(&rounds.0)))
        };
        let exact = |number: Q| style.brief(&Interval::from(number));
        let yet = if self.is_below_trivial(run) { "is below it" } else { "is NOT yet below it, and is so" };
        let mut grid = Grid::plain(title, &["figure", "value", "note"]);
        let mut row = |name: &str, value: String, note: &str| grid.push([name, &value, note]);
        row("rounds", run.rounds().to_string(), &format!("{} episodes", self.episodes(run)));
        row("regret", exact(run.regret()), "the exact gaps of the rounds' policies, summed");
        row("bound", style.large(&self.bound(run)), &self.comparison(run));
        row(
            "trivial bound",
            style.large(&self.trivial_bound(run.rounds()).into()),
            &format!("the bound {yet} from {}", round(&terms.beats_trivial)),
        );
        row(
            &format!("mixture within ε = {}", decimal::brief(terms.epsilon.0.upper())),
            optimal_from(run),
            &format!("{} promises it from {}", terms.sample_id, round(&terms.promised_rounds)),
        );
        let optimum = format!("the optimum is {}", style.brief(&terms.optimum.0));
        row("value of the mixture", self.mixture_value(run).map_or_else(|| "-".to_owned(), exact), &optimum);
        if seeds > 1 {
            let allowed = format!("the theorem allows each a chance of {}", decimal::brief(terms.delta.0.upper()));
            let count = match self.finished() {
                finished if finished == seeds => format!("{} of {seeds}", self.broken()),
                finished => format!("{} so far; {finished} finished", self.broken()),
            };
            row("seeds that break it", count, &allowed);
        }
        // Fixed decimals keep the column's width the same from one run to the next.
        row("seconds", format!("{:.3}", self.seconds), "in all, on cpu");
        grid.notes = self.caveats(run);
        grid
    }

    /// What the runs do not show.
    fn caveats(&self, run: &Record) -> Vec<String> {
        let (terms, stopped) = (&self.terms, self.runs.len() - self.finished());
        let most_regret = terms.largest_gap.0.upper() * Q::from_integer(run.rounds().into());
        let caveats = [
            (stopped > 0).then(|| {
                let (seeds, rounds) = (self.runs.len(), terms.rounds);
                format!("{stopped} of {seeds} stopped before round {rounds}. These figures are of the finished rounds.")
            }),
            (most_regret <= *self.bound(run).lower()).then(|| {
                "Even the worst policy would keep the bound for so many rounds, so this tests nothing.".to_owned()
            }),
            (terms.member_gaps.iter().all(|gap| gap.0.upper().is_zero()))
                .then(|| "Every member's best policy is optimal in the model, so there is little to learn.".to_owned()),
            Some("This is statistical evidence about one model and class, and no proof.".to_owned()),
        ];
        caveats.into_iter().flatten().collect()
    }

    pub fn document(&self, style: &Style) -> Document {
        let mut each = Grid::new("Seeds", &["seed", "rounds", "regret", "mixture within ε"]);
        for run in &self.runs {
            let regret = style.brief(&run.regret().into());
            each.push([run.seed.to_string(), run.rounds().to_string(), regret, optimal_from(run)]);
        }
        let seeds = self.runs.len();
        let each = Some(each).filter(|_| seeds > 1 && (style.verbose || seeds <= MOST_LISTED));
        Document { lead: self.lead(style), grids: [self.theorem(style)].into_iter().chain(each).collect() }
    }
}
