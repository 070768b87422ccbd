//! The report of `learn`.

use super::{Document, Grid, Style, bounds, csv_ends, fill, number_json};
use crate::exact::{Interval, Q, decimal};
use crate::jobs::learn::Learning;
use crate::learn::confidence::CONFIDENCE;
use crate::learn::episodes::Space;
use crate::learn::run::{End, Run};
use crate::learn::study::Spread;
use itertools::Itertools;
use serde_json::{Value, json};

/// The text lists each seed up to this many.
const MOST_LISTED: usize = 10;

fn end_name(run: &Run) -> &'static str {
    match run.end {
        End::Solved => "solved",
        End::Ceiling => "ceiling",
        End::Stopped(_) => "stopped",
    }
}

/// Four significant digits, or all before the point.
pub fn measured(x: f64) -> String {
    if x.abs() >= 1e4 && x.abs() < 1e15 {
        format!("{x:.0}")
    } else {
        Q::from_float(x).map_or_else(String::new, |x| decimal::nearest(&x, 4))
    }
}

/// The ends of a confidence interval, rounded outwards to four significant digits.
fn ends([lower, upper]: [f64; 2]) -> String {
    let shown = |x, round: fn(&Q, usize) -> String| Q::from_float(x).map_or_else(String::new, |x| round(&x, 4));
    format!("[{}, {}]", shown(lower, decimal::below), shown(upper, decimal::above))
}

impl Learning {
    fn has_goal(&self) -> bool {
        self.study.interface.goal.is_some()
    }

    fn returns(&self) -> Option<Spread> {
        self.study.spread(|run| run.mean_return(&self.study.interface))
    }

    fn returns_are_exact(&self) -> bool {
        self.study.started().map(|run| run.value().is_some_and(|value| value.exact().is_some())).all_equal_value()
            == Ok(true)
    }

    /// The exact figures of a run, by their names in JSON and CSV.
    fn exact(&self, run: &Run) -> [(&'static str, Option<Interval>); 4] {
        let (value, study) = (run.value(), &self.study);
        [
            ("value", value.cloned()),
            ("gap", value.and_then(|value| study.gap(value))),
            ("mixture_value", run.mixture_value()),
            ("regret", study.regret(run)),
        ]
    }

    fn add_exact(&self, run: &Run, entry: &mut Value) {
        if self.is_exact {
            self.exact(run).iter().for_each(|(name, number)| number.iter().for_each(|x| entry[name] = number_json(x)));
            entry["episodes_to_epsilon"] = self.study.episodes_to(&self.epsilon, run).into();
        }
    }

    pub fn json(&self) -> Value {
        let (method, interface, study) = (&self.method, &self.study.interface, &self.study);
        let lock = || json!({"format": "learn/1", "model": self.name, "horizon": interface.horizon, "actions": interface.actions});
        let mut report = self.subject.as_ref().map_or_else(lock, |subject| subject.json("learn/1"));
        let run = |run: &Run| {
            let mut entry = json!({
                "seed": run.seed, "end": end_name(run), "stopped_because": run.stopped(), "episodes": run.episodes(),
                "rounds": run.rounds.len(), "return": run.mean_return(interface),
                "success": run.success().filter(|_| self.has_goal()), "seconds": run.seconds,
                "evaluation_episodes": run.rounds.last().map(|round| round.estimate.episodes),
                "return_interval": run.return_interval(interface), "success_interval": run.success_interval(interface),
            });
            self.add_exact(run, &mut entry);
            entry
        };
        let parameter = |(name, x): &(&str, String)| ((*name).to_owned(), x.parse::<Value>().unwrap_or_default());
        let rest = json!({
            "algorithm": self.algorithm.name(), "class": method.class, "faithful": self.faithful,
            "approximation": method.approximation, "window": method.window,
            "parameters": method.parameters.iter().map(parameter).collect::<serde_json::Map<_, _>>(),
            "ceiling": self.ceiling, "device": self.device, "seeds": study.runs.len(),
            "started": study.started().count(), "solved": self.has_goal().then(|| study.solved()), "episodes": study.episodes(),
            "total_episodes": study.runs.iter().map(Run::episodes).sum::<u64>(),
            "return": self.returns().map(|returns| returns.median()), "return_is_exact": self.returns_are_exact(),
            "success": study.spread(Run::success).filter(|_| self.has_goal()).map(|shares| shares.median()),
            "confidence": CONFIDENCE, "seconds": self.seconds, "start_seconds": self.start_seconds,
        });
        rest.as_object().into_iter().flatten().for_each(|(key, value)| report[key] = value.clone());
        if let [only] = &study.runs[..] {
            report["return_interval"] = json!(only.return_interval(interface));
            report["success_interval"] = json!(only.success_interval(interface));
            self.add_exact(only, &mut report);
        }
        let optimum = study
            .optimum
            .iter()
            .map(|found| ("optimum".to_owned(), found.as_ref().map(number_json).map_err(Clone::clone)));
        let fields = optimum.chain(self.bounds.iter().flat_map(bounds::fields)).collect();
        fill(&mut report, fields, self.bounds.iter().flat_map(bounds::undecided).collect());
        report["runs"] = study.runs.iter().map(run).collect();
        report
    }

    fn lead(&self) -> Vec<String> {
        let (method, interface) = (&self.method, &self.study.interface);
        let mut lead = match (&self.subject, interface.space) {
            (Some(subject), _) => subject.lead(),
            (None, Space::Vectors(width) | Space::Symbols(width)) => {
                vec![format!(
                    "{}: {} actions, horizon {}, observed vectors of length {width}",
                    self.name, interface.actions, interface.horizon
                )]
            }
        };
        let window = method.window.map(|window| format!("window {window}"));
        let constants =
            window.into_iter().chain(method.parameters.iter().map(|(name, x)| format!("{name} {x}"))).join(", ");
        let faithful = if self.faithful { ", as in the paper" } else { "" };
        lead.push(format!("{}{faithful}: class {}, {constants}", self.algorithm.name(), method.class));
        lead.extend(method.approximation.map(str::to_owned));
        lead
    }

    /// One figure, or the median and the range over the seeds.
    fn shown(&self, spread: Option<Spread>) -> String {
        match spread.map(|spread| spread.quantiles.map(measured)) {
            None => "-".to_owned(),
            Some([least, _, median, _, greatest]) if least != greatest => format!("{median} ({least} to {greatest})"),
            Some([figure, ..]) => figure,
        }
    }

    /// How far the sampled returns can be trusted.
    fn confidence(&self) -> Option<String> {
        let (study, percent) = (&self.study, CONFIDENCE * 100.0);
        let intervals = study.runs.iter().filter_map(|run| run.return_interval(&study.interface));
        let hull = ends(intervals.reduce(|x, y| [x[0].min(y[0]), x[1].max(y[1])])?);
        Some(if study.runs.len() > 1 {
            format!("The {percent}% confidence interval of each sampled {} is within {hull}.", study.objective())
        } else {
            format!("The {percent}% confidence interval of the {} is {hull}.", study.objective())
        })
    }

    fn summary(&self) -> Grid {
        let (study, seeds) = (&self.study, self.study.runs.len());
        let title = if seeds > 1 {
            format!("Learning: the median and range of {} seeds", study.started().count())
        } else {
            "Learning".to_owned()
        };
        let mut grid = Grid::plain(title, &["figure", "value", "note"]);
        if self.has_goal() {
            grid.push([
                "solved".to_owned(),
                format!("{} of {seeds}", study.solved()),
                "at least 99% of fresh episodes succeed".to_owned(),
            ]);
        }
        let episodes = self.shown(study.spread(|run| Some(run.episodes() as f64)));
        grid.push(["episodes".to_owned(), episodes, format!("of at most {}", self.ceiling)]);
        let source =
            if self.returns_are_exact() { "from its exact value" } else { "a sample mean over fresh episodes" };
        grid.push([
            study.objective().to_owned(),
            self.shown(self.returns()),
            format!("of the last greedy policy, {source}"),
        ]);
        // Fixed decimals keep the column's width the same from one run to the next.
        grid.push(["seconds".to_owned(), format!("{:.3}", self.seconds), format!("in all, on {}", self.device)]);
        if let Some(seconds) = self.start_seconds {
            grid.push(["start".to_owned(), format!("{seconds:.3}"), "seconds more, to start the GPU".to_owned()]);
        }
        grid.notes.extend(self.confidence());
        let stopped = study.runs.iter().filter_map(Run::stopped).counts();
        let note = |(why, count)| {
            format!("{count} of {seeds} stopped early: {why}. These figures are of the finished rounds.")
        };
        grid.notes.extend(stopped.into_iter().sorted().map(note));
        grid
    }

    fn values(&self, style: &Style) -> Option<Grid> {
        let (study, optimum) = (&self.study, self.study.optimum.as_ref()?);
        let title =
            if study.runs.len() > 1 { "Exact values, rounded to their median and range" } else { "Exact values" };
        let mut grid = Grid::plain(title, &["figure", "value", "note"]);
        grid.push([
            "optimum".to_owned(),
            optimum.as_ref().map_or_else(|why| format!("undecided: {why}"), |value| style.number(value)),
        ]);
        let labels = [
            ("last greedy policy", ""),
            ("its gap", "to the optimum"),
            ("uniform mixture", "of the optimistic policies of all rounds"),
            ("regret", "their gaps, summed over the rounds"),
        ];
        let exact = study.runs.iter().map(|run| self.exact(run).map(|(_, number)| number)).collect_vec();
        for (k, (label, note)) in labels.into_iter().enumerate() {
            let middles = |end: fn(&Interval) -> &Q| {
                Spread::of(exact.iter().filter_map(|row| Interval::from(end(row[k].as_ref()?).clone()).approx()))
            };
            let shown = match (&exact[..], self.shown(middles(Interval::lower)), self.shown(middles(Interval::upper))) {
                ([only], ..) => only[k].as_ref().map_or_else(|| "undecided".to_owned(), |number| style.brief(number)),
                (_, lower, upper) if lower == upper => lower,
                (_, lower, upper) => format!("from {lower} to {upper}"),
            };
            grid.push([label, &shown, note]);
        }
        let reached =
            study.runs.iter().filter_map(|run| study.episodes_to(&self.epsilon, run)).map(|n| n as f64).collect_vec();
        let note = format!(
            "after which the greedy policy stays proved within ε; {} of {} seeds get there",
            reached.len(),
            study.runs.len()
        );
        grid.push([
            format!("episodes to ε = {}", decimal::brief(&self.epsilon)),
            self.shown(Spread::of(reached)),
            note,
        ]);
        Some(grid)
    }

    pub fn document(&self, style: &Style) -> Document {
        let seeds = self.study.runs.len();
        let mut each = Grid::new("Seeds", &["seed", "end", "episodes", self.study.objective()]);
        for run in &self.study.runs {
            let reached = run.mean_return(&self.study.interface).map_or_else(|| "-".to_owned(), measured);
            each.push([run.seed.to_string(), end_name(run).to_owned(), run.episodes().to_string(), reached]);
        }
        let each = Some(each).filter(|_| seeds > 1 && (style.verbose || seeds <= MOST_LISTED));
        let optimum = self.study.optimum.as_ref().and_then(|found| found.as_ref().ok());
        let promised = self.bounds.iter().flat_map(|found| bounds::grids(found, optimum, style));
        Document {
            lead: self.lead(),
            grids: [Some(self.summary()), each, self.values(style)].into_iter().flatten().chain(promised).collect(),
        }
    }

    /// A row for each seed.
    pub fn runs_table(&self) -> Grid {
        let mut grid = Grid::new("", &["seed", "end", "episodes", "rounds", "return", "success", "seconds"]);
        let names = self.exact(&self.study.runs[0]).map(|(name, _)| name);
        grid.header.extend(names.into_iter().flat_map(|name| [format!("{name}_lower"), format!("{name}_upper")]));
        grid.header.extend(["return_interval_lower", "return_interval_upper"].map(str::to_owned));
        for run in &self.study.runs {
            let whole = [
                run.seed.to_string(),
                end_name(run).to_owned(),
                run.episodes().to_string(),
                run.rounds.len().to_string(),
            ];
            let floats =
                [run.mean_return(&self.study.interface), run.success().filter(|_| self.has_goal()), Some(run.seconds)];
            let exact = self.exact(run).into_iter().flat_map(|(_, number)| csv_ends(number.as_ref()));
            let interval = run.return_interval(&self.study.interface).map_or([None; 2], |ends| ends.map(Some));
            let cell = |x: Option<f64>| x.map_or_else(String::new, |x| x.to_string());
            grid.push(whole.into_iter().chain(floats.map(cell)).chain(exact).chain(interval.map(cell)));
        }
        grid
    }
}
