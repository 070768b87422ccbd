//! The model that a report is about.

use super::number::counted;
use crate::exact::decimal;
use crate::jobs::Subject;
use itertools::Itertools;
use num_traits::One;
use serde_json::{Value, json};

impl Subject {
    /// The sizes and form of a model, in a sentence or two.
    pub fn lead(&self) -> Vec<String> {
        let Self { name, analysis, horizon_assumed } = self;
        let (model, pomdp) = (analysis.model(), analysis.model().pomdp());
        let parts = [
            Some(model.states().map_or_else(|| "a PSR".to_owned(), |states| counted(states, "state"))),
            Some(counted(model.actions(), "action")),
            Some(counted(model.observations(), "observation")),
            Some(format!(
                "horizon {}{}",
                analysis.horizon(),
                if *horizon_assumed { " (the default: the file states none)" } else { "" }
            )),
            pomdp
                .filter(|pomdp| !pomdp.discount.is_one())
                .map(|pomdp| format!("discount {}", decimal::brief(&pomdp.discount))),
            model.silent_start().then(|| "a silent first step (-)".to_owned()),
        ];
        vec![format!("{name}: {}", parts.into_iter().flatten().join(", "))]
    }

    /// The first members of every JSON report about a model.
    pub fn json(&self, format: &str) -> Value {
        let model = self.analysis.model();
        json!({
            "format": format, "model": self.name, "horizon": self.analysis.horizon().json(), "horizon_assumed": self.horizon_assumed,
            "states": model.states(), "actions": model.actions(), "observations": model.observations(),
            "values": if self.minimises() { "cost" } else { "reward" },
        })
    }

    /// Those of the model's states, actions and observations.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        let (model, shape) = (self.analysis.model(), self.analysis.model().shape());
        let sets = model.pomdp().map(|pomdp| &pomdp.states).into_iter().chain([&shape.actions, &shape.observations]);
        sets.flat_map(|set| set.list()).flatten().map(String::as_str)
    }

    pub(super) fn minimises(&self) -> bool {
        self.analysis.model().pomdp().is_some_and(|pomdp| pomdp.minimise)
    }
}
