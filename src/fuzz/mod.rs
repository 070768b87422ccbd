//! What the targets in `fuzz/` ask of each reader. An input that breaks a rule here panics.

use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::certificate::Range;
use crate::certificate::file;
use crate::checks::{Verdict, harness};
use crate::exact::{Interval, count};
use crate::format::{ReadOptions, files};
use crate::lemma::Library;
use crate::lemma::check::{self, Check, Report};
use crate::lemma::conjecture::{Conjecture, Formula, Instance};
use crate::lemma::search::Extent;
use crate::lemma::tree::{Clause, Expr, Kind, Type};
use crate::model::{Model, Policy};
use crate::solve::analysis::Analysis;
use std::path::Path;
use std::time::Duration;

/// A fuzzer needs many inputs a second. The tests, whose inputs are fixed, read no clock.
fn moment() -> Budget {
    if cfg!(test) { Budget::unlimited() } else { Budget::new(Duration::from_millis(100)) }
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
    let Some(certificate) = read(bytes, |text| file::read_certificate(text, &options)) else { return false };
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

fn is_valid(expression: &Expr) -> bool {
    !matches!(expression.kind, Kind::Invalid)
        && expression.ty != Type::Invalid
        && expression.parts().into_iter().all(is_valid)
}

/// A message points into the file and holds no control character. A lemma that is accepted has no
/// part with an error and can be searched, and its counterexample does not hold when it is replayed.
pub fn lemma(bytes: &[u8]) -> bool {
    let require_shown = |message: &str| {
        assert!(message.contains("--> input:") && message.chars().all(|c| c == '\n' || !c.is_control()), "{message}");
    };
    let parsed = Library::parse("input", &String::from_utf8_lossy(bytes));
    let Ok(library) = parsed.inspect_err(|error| require_shown(&error.to_string())) else { return false };
    library.warnings.iter().for_each(|warning| require_shown(warning));
    for lemma in library.lemmas.iter().take(4) {
        assert!(lemma.functions.iter().all(|function| is_valid(&function.body)));
        assert!(lemma.clauses.iter().all(|clause| match clause {
            Clause::Assume(statement) | Clause::Claim(statement) => is_valid(statement),
            _ => true,
        }));
        let part = Check::of(lemma).run(Extent { instances: Some(40), ..Extent::default() }, 0, moment(), |_| true);
        if let Some(witness) = Report::of(lemma, &part, moment()).witness {
            let again =
                check::replay(&check::witness_file(lemma, &witness.instance), moment()).expect("its witness is read");
            assert!(matches!(again.verdict, Verdict::Violated | Verdict::Undecided), "{:?}", again.verdict);
        }
    }
    true
}

/// A lemma's witness that is accepted can be replayed.
pub fn lemma_witness(bytes: &[u8]) -> bool {
    read(bytes, |text| check::replay(text, moment())).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use itertools::Itertools;
    use rand::RngExt;
    use rand::seq::IndexedRandom;

    type Target = fn(&[u8]) -> bool;

    fn seeds(target: &str) -> Vec<std::path::PathBuf> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/seeds").join(target);
        folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).sorted().collect()
    }

    /// A seed whose name begins with `bad` is to be refused.
    #[test]
    fn every_seed_keeps_the_rules() {
        let targets: [(&str, Target); 9] = [
            ("cassandra", model),
            ("pomdpx", model),
            ("model", model),
            ("policy", policy),
            ("certificate", certificate),
            ("witness", witness),
            ("conjecture", conjecture),
            ("lemma", lemma),
            ("lemma_witness", lemma_witness),
        ];
        for (name, target) in targets {
            for seed in seeds(name) {
                let is_bad = seed.file_name().unwrap().to_string_lossy().starts_with("bad");
                assert_eq!(target(&std::fs::read(&seed).unwrap()), !is_bad, "{seed:?}");
            }
        }
    }

    /// Words of the seeds are exchanged, dropped and repeated. `FUZZ_ROUNDS=100000` makes a longer run.
    #[test]
    fn changed_seeds_keep_the_rules() {
        const EDGES: [&str; 9] = ["0", "1", "-1", "1001", "4294967296", "9223372036854775807", "1e30", "\u{1b}", "é"];
        let rounds = std::env::var("FUZZ_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap());
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let split = |text: String| -> Vec<String> {
            let chars = text.chars().collect_vec();
            chars.chunk_by(|x, y| is_word(*x) && is_word(*y)).map(String::from_iter).collect()
        };
        for (name, target) in [("lemma", lemma as Target), ("lemma_witness", lemma_witness), ("pomdpx", model)] {
            let texts = seeds(name).iter().map(|seed| split(std::fs::read_to_string(seed).unwrap())).collect_vec();
            let (rng, mut accepted) = (&mut crate::base::seeded(0), 0);
            for _ in 0..rounds {
                let (mut words, other) = (texts.choose(rng).unwrap().clone(), texts.choose(rng).unwrap());
                for _ in 0..rng.random_range(1..4) {
                    let (at, from) = (rng.random_range(0..words.len()), rng.random_range(0..other.len()));
                    let is_alike = |word: &&String| word.starts_with(is_word) == words[at].starts_with(is_word);
                    match rng.random_range(0..8) {
                        0 => drop(words.remove(at)),
                        1 => drop(words.splice(at..at, other[from..].iter().take(rng.random_range(1..20)).cloned())),
                        2 | 3 if words[at].starts_with(is_word) => words[at] = EDGES.choose(rng).unwrap().to_string(),
                        _ if words[at].trim().is_empty() => {}
                        _ => words[at] = words.iter().cycle().skip(from).find(is_alike).unwrap().clone(),
                    }
                }
                let text = words.concat();
                let found = std::panic::catch_unwind(|| target(text.as_bytes()));
                accepted += usize::from(found.unwrap_or_else(|_| panic!("a rule is broken by:\n{text}")));
            }
            println!("{name}: {accepted} of {rounds} were accepted");
            assert!(accepted > rounds / 20 && accepted < rounds);
        }
    }
}
