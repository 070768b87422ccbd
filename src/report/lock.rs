//! The best learner on the lock, beside the lower bound.

use super::{Document, Grid, Style, csv_ends, number_json};
use crate::bounds::lock::{Lock, LowerBound};
use crate::exact::{Interval, decimal};
use itertools::Itertools;
use serde_json::{Value, json};

impl LowerBound {
    pub fn json(&self) -> Value {
        let row = |(episodes, [best, bound]): (usize, &[Interval; 2])| json!({"episodes": episodes, "success": number_json(best), "bound": number_json(bound)});
        let whole = |n: crate::exact::Z| number_json(&n.into());
        json!({
            "format": "lower-bound/1", "p": number_json(&self.lock.p.clone().into()), "horizon": self.lock.horizon, "actions": self.lock.actions,
            "secrets": whole(self.lock.secrets()), "printed_threshold": whole(self.lock.printed_threshold()),
            "rows": self.rows.iter().enumerate().map(row).collect_vec(),
        })
    }

    pub fn document(&self, style: &Style) -> Document {
        let Lock { p, horizon, actions } = &self.lock;
        let mut grid = Grid::new(
            "The chance of ending with a policy of value at least 1/2",
            &["episodes", "best learner", "bound (crane.theorem-3.corrected)"],
        );
        self.rows.iter().enumerate().for_each(|(episodes, [best, bound])| {
            grid.push([episodes.to_string(), style.number(best), style.number(bound)])
        });
        grid.notes
            .extend(self.stopped.as_ref().map(|why| format!("The intervals are proved; the search stopped: {why}.")));
        grid.notes.push(format!(
            "The printed proof of crane.theorem-3 speaks of up to min(1/(2pH), secrets/10) = {} episodes.",
            self.lock.printed_threshold()
        ));
        let secrets = style.large(&self.lock.secrets().into());
        Document {
            lead: vec![format!(
                "lock: p = {}, H = {horizon}, A = {actions}, with the secret drawn at random from {secrets}",
                decimal::brief(p)
            )],
            grids: vec![grid],
        }
    }

    pub fn csv(&self) -> Grid {
        let mut grid = Grid::new("", &["episodes", "success_lower", "success_upper", "bound"]);
        for (episodes, [best, bound]) in self.rows.iter().enumerate() {
            grid.push(
                [episodes.to_string()]
                    .into_iter()
                    .chain(csv_ends(Some(best)))
                    .chain([csv_ends(Some(bound))[1].clone()]),
            );
        }
        grid
    }
}
