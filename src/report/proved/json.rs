//! A trial as JSON.

use super::plain;
use crate::jobs::proved::Trial;
use crate::learn::proved::{Record, Stored};
use crate::report::bounds::input_value_json;
use crate::report::{fill, number_json};
use itertools::Itertools;
use serde_json::{Map, Value, json};

fn stored_json(number: &Stored) -> Value {
    number_json(&number.0)
}

impl Trial {
    fn theorem_json(&self, run: &Record) -> Value {
        let terms = &self.terms;
        json!({
            "id": terms.id, "rounds": run.rounds(), "regret": plain(run.regret()), "bound": number_json(&self.bound(run)),
            "seed": run.seed, "exact_regret": number_json(&run.regret().into()), "within_bound": self.keeps_bound(run),
            "trivial_bound": number_json(&self.trivial_bound(run.rounds()).into()),
            "below_trivial": self.is_below_trivial(run),
            "below_trivial_from": terms.beats_trivial.as_ref().map(stored_json),
            "sample_id": terms.sample_id, "epsilon_optimal_from": run.optimal_from(),
            "promised_rounds": terms.promised_rounds.as_ref().map(stored_json),
        })
    }

    fn run_json(&self, run: &Record) -> Value {
        json!({
            "seed": run.seed, "end": self.end_name(run), "episodes": self.episodes(run), "rounds": run.rounds(),
            "return": self.mixture_value(run).and_then(plain),
            "mixture_value": self.mixture_value(run).map(|value| number_json(&value.into())),
            "seconds": run.seconds, "theorem": self.theorem_json(run),
        })
    }

    pub fn json(&self) -> Value {
        let (terms, worst) = (&self.terms, self.worst());
        let inputs = terms.inputs.iter().map(|(name, value)| (name.clone(), input_value_json(name, &value.0)));
        let parameters = terms.parameters.iter().map(|(name, x)| (name.clone(), Value::from(*x)));
        let mut report = json!({
            "format": "learn/1", "model": terms.model, "horizon": terms.horizon, "horizon_assumed": terms.horizon_assumed,
            "states": terms.states, "actions": terms.actions, "observations": terms.observations,
            "values": if terms.minimises { "cost" } else { "reward" },
            "algorithm": terms.algorithm, "class": "finite", "as_proved": true, "optimism": terms.is_optimistic,
            "floats": self.floats(), "parameters": parameters.collect::<Map<_, _>>(), "inputs": inputs.collect::<Map<_, _>>(),
            "epsilon": stored_json(&terms.epsilon), "delta": stored_json(&terms.delta),
            "device": "cpu", "seeds": self.runs.len(), "finished": self.finished(), "broken": self.broken(),
            "episodes": self.episodes(worst),
            "return": self.mixture_value(worst).and_then(plain), "seconds": self.seconds,
            "optimum": stored_json(&terms.optimum), "largest_gap": stored_json(&terms.largest_gap),
            "member_gaps": terms.member_gaps.iter().map(stored_json).collect_vec(), "theorem": self.theorem_json(worst),
        });
        fill(&mut report, Vec::new(), Vec::new());
        report["runs"] = self.runs.iter().map(|run| self.run_json(run)).collect();
        report
    }
}
