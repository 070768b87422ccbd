//! What the targets in `fuzz/` ask of each reader. An input that breaks a rule here panics.

use crate::analysis::Analysis;
use crate::budget::Budget;
use crate::certificate::Range;
use crate::checks::harness;
use crate::conjecture::{Conjecture, Formula, Instance};
use crate::error::Result;
use crate::exact::{Interval, count};
use crate::format::{ReadOptions, files, json};
use crate::model::{Model, Policy};
use std::path::Path;
use std::time::Duration;

fn moment() -> Budget {
    Budget::new(Duration::from_millis(100))
}

fn family(name: &str) -> Model {
    Model::family(name, &["horizon=3"], 0).expect("the family exists")
}

/// A refusal must name its line.
fn read<T>(bytes: &[u8], parse: impl FnOnce(&str) -> Result<T>) -> Option<T> {
    let parsed = files::parse_bytes(Path::new("input"), bytes, parse);
    parsed.inspect_err(|error| assert!(error.line().is_some(), "no line in: {error}")).ok()
}

fn is_small(model: &Model) -> bool {
    model.horizon() <= 5 && model.states().unwrap_or(1) * model.actions() * model.observations() <= 200
}

/// A model that is accepted is written and read back as itself, and can be analysed. Returns
/// whether it was accepted, as the others do.
pub fn model(bytes: &[u8]) -> bool {
    let options = ReadOptions { budget: moment(), ..ReadOptions::default() };
    let Some((instance, _)) = read(bytes, |text| Instance::parse(text, &options)) else { return false };
    let model = instance.model();
    if is_small(model) {
        let strict = ReadOptions { strict: true, ..ReadOptions::default() };
        assert_eq!(Instance::parse(&instance.to_json(), &strict).expect("its JSON is read").0, instance);
        if let Ok(text) = model.to_cassandra() {
            let again = Model::parse(&text, &strict).expect("its Cassandra file is read").model;
            assert_eq!(again.to_cassandra().as_ref(), Ok(&text));
            assert!(model.pomdp().is_some_and(|pomdp| pomdp.reward.state.is_some()) || again.is_same_process(model));
        }
        let analysis = Analysis::new(model.clone(), moment());
        _ = (analysis.value(), analysis.psr_rank(), analysis.gamma(), analysis.alpha());
    }
    true
}

/// A policy that is accepted is written and read back as itself, and has a value.
pub fn policy(bytes: &[u8]) -> bool {
    let fits = |model: Model| {
        let Some(policy) = read(bytes, |text| Policy::parse(text, &model)) else { return false };
        assert_eq!(Policy::parse(&policy.to_json(), &model).as_ref(), Ok(&policy));
        Analysis::new(model, Budget::unlimited()).value_of(&policy).expect("it fits").expect("it has a value");
        true
    };
    fits(family("tiger")) | fits(family("lock"))
}

/// Whatever a certificate proves, valid or not, the searches do not contradict.
pub fn certificate(bytes: &[u8]) -> bool {
    let options = ReadOptions { budget: moment(), ..ReadOptions::default() };
    let Some(certificate) = read(bytes, |text| json::read_certificate(text, &options)) else { return false };
    if !is_small(&certificate.model) {
        return true;
    }
    let mut analysis = Analysis::new(certificate.model.clone(), moment());
    let futures = certificate.alpha.as_ref().and_then(|alpha| alpha.tests.as_ref().ok()?.to_owned().try_into().ok());
    if let Some(m) = futures {
        analysis = analysis.with_futures(m);
    }
    let ranks = |ranks: Vec<usize>| ranks.into_iter().map(|rank| count(rank).into()).collect();
    for (field, proved) in certificate.verify(&moment()).proves {
        let found: Option<Vec<Interval>> = match field {
            "value" => analysis.value().ok().map(|value| vec![value]),
            "transition_rank" => analysis.transition_rank().ok().flatten().map(ranks),
            "psr_rank" => analysis.psr_rank().ok().map(ranks),
            "alpha" => futures.and_then(|_| Some(vec![analysis.alpha().ok()?.expect("α is bounded, so it exists")])),
            _ => analysis.gamma().map(|gamma| vec![gamma]),
        };
        for (Range { lower, upper }, found) in proved.iter().zip(found.iter().flatten()) {
            let meets = lower.iter().all(|end| end <= found.upper()) && upper.iter().all(|end| end >= found.lower());
            assert!(meets, "{field}: {proved:?} against {found:?}");
        }
    }
    true
}

/// A witness that is accepted can be replayed.
pub fn witness(bytes: &[u8]) -> bool {
    read(bytes, |text| harness::replay(text, &moment())).is_some()
}

/// A conjecture that is accepted can be judged.
pub fn conjecture(bytes: &[u8]) -> bool {
    let Ok(formula) = Formula::parse(&String::from_utf8_lossy(bytes)) else { return false };
    let other = Model::family("tiger", &["horizon=3", "accuracy=0.7"], 0).expect("the family exists");
    let policy = Policy::parse(r#"{"format": "policy/1", "window": 1, "steps": [{}, {}, {}]}"#, &other);
    let instance = Instance::new(family("tiger")).with_other(other).and_then(|both| both.with_policy(policy?));
    formula.judge(&instance.expect("its parts fit"), &moment());
    formula.allows([2, 2, 2, 3], &moment());
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A seed whose name begins with `bad` is to be refused.
    #[test]
    fn every_seed_keeps_the_rules() {
        let seeds = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/seeds");
        let targets = ["cassandra", "model", "policy", "certificate", "witness", "conjecture"];
        for (name, target) in targets.into_iter().zip([model, model, policy, certificate, witness, conjecture]) {
            for seed in seeds.join(name).read_dir().unwrap().map(|entry| entry.unwrap()) {
                let is_bad = seed.file_name().to_string_lossy().starts_with("bad");
                assert_eq!(target(&std::fs::read(seed.path()).unwrap()), !is_bad, "{:?}", seed.path());
            }
        }
    }
}
