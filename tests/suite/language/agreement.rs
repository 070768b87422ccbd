//! The two evaluators on the same random terms. The command gets its instance as a witness to replay.

use super::episodes::{Model, Policy};
use super::evaluate::{Scope, Truth, Value};
use super::generate::{Generator, LAWS, MATRICES, VECTORS};
use super::real::{Failure, Real, whole};
use super::term::Term;
use super::{outcome, report};
use crate::command::ends;
use itertools::Itertools;
use pomcheck::Q;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Map, Value as Json, json};
use std::collections::BTreeMap;
use std::rc::Rc;

/// S, A, O and H. All but the last have at most 64 deterministic policies.
const SIZES: [[usize; 4]; 7] =
    [[2, 2, 2, 2], [3, 3, 1, 3], [3, 2, 2, 2], [2, 1, 2, 3], [2, 3, 3, 1], [1, 2, 2, 2], [2, 2, 2, 3]];

fn law(n: usize, rng: &mut ChaCha8Rng) -> Vec<Q> {
    let mut weights = (0..n).map(|_| rng.random_range(-1..4).max(0)).collect_vec();
    weights[rng.random_range(0..n)] += 1;
    weights.iter().map(|weight| whole(*weight) / whole(weights.iter().sum())).collect()
}

fn entries(n: usize, rng: &mut ChaCha8Rng) -> Vec<Real> {
    (0..n).map(|_| (whole(rng.random_range(-2..4)) / whole(rng.random_range(1..3))).into()).collect()
}

/// Each `given` with its type and its value.
fn givens(model: &Model, rng: &mut ChaCha8Rng) -> Vec<(&'static str, String, Value)> {
    let histories = (1..=model.horizon).flat_map(|h| model.histories(h));
    let policy: Policy = histories.map(|history| (history, law(model.actions, rng))).collect();
    let mut all = vec![
        ("M", "general pomdp".to_owned(), Value::Model),
        ("pi", "policy(M)".to_owned(), Value::Policy(Rc::new(policy))),
    ];
    all.extend(
        ["x", "y"].into_iter().zip(entries(2, rng)).map(|(name, x)| (name, "real".to_owned(), Value::Number(x))),
    );
    for n in 1..=3 {
        all.push((VECTORS[n - 1], format!("vector({n})"), Value::Vector(entries(n, rng))));
        all.push((
            LAWS[n - 1],
            format!("distribution({n})"),
            Value::Vector(law(n, rng).into_iter().map(Real::from).collect()),
        ));
        for m in 1..=3 {
            let rows = (0..n).map(|_| entries(m, rng)).collect();
            all.push((MATRICES[n - 1][m - 1], format!("matrix({n}, {m})"), Value::Matrix(rows)));
        }
    }
    all
}

fn stored(value: &Value, model: &Model) -> Json {
    let row = |row: &Vec<Real>| row.iter().map(|x| x.lower.to_string()).collect::<Json>();
    match value {
        Value::Number(x) => x.lower.to_string().into(),
        Value::Vector(v) => row(v),
        Value::Matrix(k) => k.iter().map(row).collect(),
        Value::Model => model.file.clone(),
        Value::History(history) => history.iter().join(" ").into(),
        Value::Policy(policy) => {
            let rule = |seen: Vec<usize>| (seen.iter().join(" "), policy[&seen].iter().map(Q::to_string).collect());
            let steps = (1..=model.horizon).map(|h| model.histories(h).into_iter().map(rule).collect::<Map<_, _>>());
            json!({"window": model.horizon, "steps": steps.collect_vec()})
        }
    }
}

/// One instance, with two functions that call themselves.
struct Case<'a> {
    generator: Generator<'a>,
    scope: Scope<'a>,
    head: Vec<String>,
    instance: Map<String, Json>,
}

fn with_case(seed: u64, test: impl FnOnce(&mut Case)) {
    let [states, actions, observations, horizon] = SIZES[seed as usize % SIZES.len()];
    let model = &Model::new(crate::random::model(seed, horizon, [states, actions, observations]));
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let givens = givens(model, &mut rng);
    let (functions, integers, has_few_policies) =
        (Vec::new(), Vec::new(), seed as usize % SIZES.len() + 1 < SIZES.len());
    let mut generator = Generator { rng, model, functions, integers, has_history: false, has_few_policies };
    let functions = &["f", "g"].map(|name| {
        let body = generator.recursion(name);
        generator.functions.push(name);
        (name, body)
    });
    let mut head = vec!["lemma case:".to_owned()];
    // With sizes that are plain numbers, the model's tables fit the other arrays.
    let sizes = format!("({states}, {actions}, {observations}, {horizon})");
    head.extend(
        givens.iter().map(|(name, ty, _)| format!("given {name}: {ty}{}", if *name == "M" { &sizes } else { "" })),
    );
    head.extend(functions.iter().map(|(name, body)| format!("let {name}(n, z) = {body}")));
    let instance = givens.iter().map(|(name, _, value)| (name.to_string(), stored(value, model))).collect();
    let names = givens.into_iter().map(|(name, _, value)| (name, value)).collect_vec();
    test(&mut Case { generator, scope: Scope { model, functions, givens: names.len(), names }, head, instance });
}

/// The numbers of a JSON number, vector or matrix.
fn numbers(shown: &Json) -> Vec<[Q; 2]> {
    shown.as_array().map_or_else(|| vec![ends(shown)], |items| items.iter().flat_map(numbers).collect())
}

/// How often each kind of result was compared.
type Counts = BTreeMap<&'static str, usize>;

#[track_caller]
fn require(counts: &Counts, least: &[(&str, usize)]) {
    println!("{counts:?}");
    assert!(least.iter().all(|(kind, least)| counts.get(kind).is_some_and(|count| count >= least)), "{counts:?}");
}

impl Case<'_> {
    fn replay(&self, clauses: impl IntoIterator<Item = String>) -> Json {
        let text = self.head.iter().cloned().chain(clauses).collect_vec();
        report(
            "--replay -",
            &json!({"format": "lemma-witness/1", "lemma": "case", "instance": self.instance, "text": text}).to_string(),
        )
    }

    /// Each is a `let` of a false lemma, whose counterexample shows its value.
    fn compare_values(&self, terms: &[Term], counts: &mut Counts) {
        let lets = terms.iter().enumerate().map(|(k, term)| format!("let t{k} = {term} let exists{k} = exists(t{k})"));
        let report = self.replay(lets.chain(["claim 0 == 1".to_owned()]));
        let lets = &report["checks"][0]["witness"]["lets"];
        for (k, term) in terms.iter().enumerate() {
            let (shown, expected) = (&lets[format!("t{k}")], self.scope.value(term));
            let context =
                || format!("{term}\nis {shown}, not {expected:?}\n{:#?}\n{}", self.head, json!(self.instance));
            if !matches!(expected, Err(Failure::Unsure)) {
                let exists = lets[format!("exists{k}")].to_string();
                assert_eq!(exists.trim_matches('"'), expected.is_ok().to_string(), "{}", context());
            }
            let kind = match &expected {
                Err(Failure::Unsure) => "left out",
                Err(Failure::Undefined) => "undefined",
                Ok(value) => {
                    let entries = value.rows().concat();
                    for ([lower, upper], own) in numbers(shown).into_iter().zip_eq(&entries) {
                        assert!(lower <= own.upper && own.lower <= upper, "{}", context());
                        assert!(own.exact().is_err() || lower == upper, "{}", context());
                    }
                    if entries.iter().all(|x| x.exact().is_ok()) { "exact" } else { "enclosed" }
                }
            };
            *counts.entry(kind).or_default() += 1;
        }
    }

    fn compare_outcomes(&self, statement: &Term, counts: &mut Counts) {
        let expected: &[&str] = match self.scope.truth(statement) {
            Err(_) => return *counts.entry("left out").or_default() += 1,
            Ok(Truth { is_true: Some(false), .. }) => &["violated"],
            Ok(Truth { is_complete: false, .. }) => &["skipped"],
            Ok(_) => &["holds", "hypothesis_not_met"],
        };
        let found = outcome(&self.replay([format!("claim {statement}")]));
        assert!(
            expected.contains(&found),
            "{statement}\n{found}, not {expected:?}\n{:#?}\n{}",
            self.head,
            json!(self.instance)
        );
        *counts.entry(found).or_default() += 1;
    }
}

/// `LEMMA_ROUNDS=50` makes these tests fifty times as long.
fn seeds() -> std::ops::Range<u64> {
    0..14 * std::env::var("LEMMA_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap())
}

#[test]
fn values_agree() {
    let mut counts = Counts::new();
    for seed in seeds() {
        with_case(seed, |case| {
            let term = |k: usize| match k % 6 {
                0 => case.generator.vector(1 + k / 6 % 3, 2),
                1 => case.generator.any_matrix(2),
                _ => case.generator.number(1 + k % 3),
            };
            let terms = (0..84).map(term).collect_vec();
            case.compare_values(&terms, &mut counts);
        });
    }
    require(&counts, &[("exact", 500), ("enclosed", 40), ("undefined", 100)]);
}

#[test]
fn outcomes_agree() {
    let mut counts = Counts::new();
    for seed in seeds() {
        with_case(seed, |case| {
            for k in 0..24 {
                let statement = case.generator.statement(1 + k % 3);
                case.compare_outcomes(&statement, &mut counts);
            }
        });
    }
    require(&counts, &[("holds", 50), ("violated", 50), ("skipped", 30), ("hypothesis_not_met", 5)]);
}

#[test]
fn the_recursion_over_policies_agrees_with_trying_each() {
    let mut counts = Counts::new();
    for seed in seeds().filter(|seed| *seed as usize % SIZES.len() + 1 < SIZES.len()) {
        with_case(seed, |case| {
            let mut terms = (0..6).map(|_| case.generator.optimum()).collect_vec();
            terms.push(Term::Call("M.value", Vec::new()));
            case.compare_values(&terms, &mut counts);
            for _ in 0..8 {
                let statement = case.generator.about_policies();
                case.compare_outcomes(&statement, &mut counts);
            }
        });
    }
    require(&counts, &[("exact", 50), ("holds", 20), ("violated", 20)]);
}
