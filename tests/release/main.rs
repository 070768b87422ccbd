//! The released Rust API, item by item, as another crate sees it. This compiles only while all of it stands.
//!
//! A release adds lines here. None is changed or removed.

#![allow(dead_code, clippy::type_complexity)]

use num_bigint::BigInt;
use num_rational::BigRational;
use pomcheck::bounds::{self, Guarantee, Query, Row};
use pomcheck::checks::{self, Report, Verdict};
use pomcheck::claims::{self, Claim, Status};
use pomcheck::conjecture::{Conjecture, Example, Finding, Formula, Instance, Needs, Outcome, Search};
use pomcheck::learn::{self, Algorithm, Environment, Learned, Observation, Random, Settings, Space};
use pomcheck::{Analysis, Budget, Error, Interval, Loaded, Model, Policy, Prior, Q, ReadOptions, Undecided};
use pomcheck::{UndecidedKind, claims::Proof};
use serde::{Serialize, de::DeserializeOwned};
use std::fmt::{Debug, Display};
use std::num::NonZeroUsize;
use std::ops::{Add, Div, Mul, Sub};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;
use std::time::Duration;

/// Each item has this type.
macro_rules! items {
    ($($item:path: $type:ty;)*) => { $(const _: $type = $item;)* };
}

/// Each field has this type, and can be moved out.
macro_rules! fields {
    ($owner:ty { $($field:ident: $type:ty),* $(,)? }) => {
        $(const _: fn($owner) -> $type = |owner| owner.$field;)*
    };
}

/// These are variants, and not only constants of the same names.
macro_rules! variants {
    ($owner:ident { $($variant:ident $(($type:ty))?),* }) => {
        $(const _: () = {
            use $owner::$variant;
            let _: $(fn($type) ->)? $owner = $variant;
        };)*
    };
}

/// Each type has these traits.
macro_rules! traits {
    ($($type:ty),+: $($bound:tt)+) => {
        const _: () = {
            const fn has<T: $($bound)+>() {}
            $(has::<$type>();)+
        };
    };
}

trait Auto: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static {}
impl<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static> Auto for T {}

type Decided<T> = Result<T, Undecided>;

// The crate root.

items! {
    pomcheck::parse_number: fn(&str) -> Result<Q, Error>;
    Analysis::new: fn(Model, Budget) -> Analysis;
    Analysis::with_futures: fn(Analysis, NonZeroUsize) -> Analysis;
    Analysis::with_window: fn(Analysis, NonZeroUsize, Prior) -> Analysis;
    Analysis::model: fn(&Analysis) -> &Model;
    Analysis::value: fn(&Analysis) -> Decided<Interval>;
    Analysis::optimal_policy: fn(&Analysis) -> Decided<Policy>;
    Analysis::memory_value: fn(&Analysis) -> Decided<Interval>;
    Analysis::memory_policy: fn(&Analysis) -> Decided<Policy>;
    Analysis::mdp_value: fn(&Analysis) -> Decided<Option<Interval>>;
    Analysis::infinite_horizon_value: fn(&Analysis, &Q) -> Result<(Interval, Policy), Error>;
    Analysis::value_of: fn(&Analysis, &Policy) -> Result<Decided<Interval>, Error>;
    Analysis::transition_rank: fn(&Analysis) -> Decided<Option<Vec<usize>>>;
    Analysis::psr_rank: fn(&Analysis) -> Decided<Vec<usize>>;
    Analysis::classical_rank: fn(&Analysis) -> Decided<Option<usize>>;
    Analysis::m: fn(&Analysis) -> Decided<Option<usize>>;
    Analysis::alpha: fn(&Analysis) -> Decided<Option<Interval>>;
    Analysis::alpha_per_step: fn(&Analysis) -> Decided<Vec<Option<Interval>>>;
    Analysis::gamma: fn(&Analysis) -> Option<Interval>;
    Analysis::gamma_per_step: fn(&Analysis) -> Option<Vec<Option<Interval>>>;
    Analysis::decodable_length: fn(&Analysis) -> Decided<Option<usize>>;
    Analysis::predictive_length: fn(&Analysis) -> Decided<Option<usize>>;
    Analysis::belief_error: fn(&Analysis) -> Decided<Option<Vec<Interval>>>;
    Analysis::prediction_error: fn(&Analysis) -> Decided<Option<Vec<Interval>>>;
    Budget::new: fn(Duration) -> Budget;
    Budget::unlimited: fn() -> Budget;
    Error::line: fn(&Error) -> Option<usize>;
    Interval::lower: fn(&Interval) -> &Q;
    Interval::upper: fn(&Interval) -> &Q;
    Interval::exact: fn(&Interval) -> Option<&Q>;
    Interval::approx: fn(&Interval) -> Option<f64>;
    Model::parse: fn(&str, &ReadOptions) -> Result<Loaded, Error>;
    Model::to_json: fn(&Model) -> String;
    Model::to_cassandra: fn(&Model) -> Result<String, Error>;
    Model::family: fn(&str, &[&str], u64) -> Result<Model, Error>;
    Model::horizon: fn(&Model) -> usize;
    Model::states: fn(&Model) -> Option<usize>;
    Model::actions: fn(&Model) -> usize;
    Model::observations: fn(&Model) -> usize;
    Policy::parse: fn(&str, &Model) -> Result<Policy, Error>;
    Policy::to_json: fn(&Policy) -> String;
    Policy::to_json_with_names: fn(&Policy, &Model) -> String;
    Policy::is_randomised: fn(&Policy) -> bool;
    Undecided::kind: fn(&Undecided) -> UndecidedKind;
}

fn load<P: AsRef<Path>>(path: P, options: &ReadOptions) -> Result<Loaded, Error> {
    Model::load(path, options)
}

fn arithmetic<T: Into<Interval>>() -> [fn(Interval, T) -> Interval; 4] {
    [Add::add, Sub::sub, Mul::mul, Div::div]
}

const _: fn(Q) -> BigRational = |number| number;
fields!(Loaded { model: Model, warnings: Vec<String>, horizon_assumed: bool });
fields!(ReadOptions { horizon: Option<usize>, strict: bool, budget: Budget });
fields!(ReadOptions { tolerance: f64 });
variants!(Prior { Uniform, Reachable, Spanner });
variants!(UndecidedKind { Time, Interrupted, SizeLimit, Overlap, Other });
traits!(Analysis: Auto);
traits!(Budget: Auto + Copy + Debug);
traits!(Error, Undecided: Auto + Clone + Debug + Eq + Display + std::error::Error);
traits!(Interval: Display + From<Q> + From<BigInt> + From<usize> + for<'a> From<&'a Interval>);
traits!(Interval, Model, Policy: Auto + Clone + Debug + Eq);
traits!(Loaded: Auto + Clone + Debug);
traits!(Prior: Auto + Copy + Debug + Default + Eq);
traits!(ReadOptions: Auto + Copy + Debug + Default);
traits!(UndecidedKind: Auto + Copy + Debug + Eq);

// `bounds`.

items! {
    bounds::evaluate: fn(Option<&Analysis>, &Query) -> Vec<Row>;
    Guarantee::name: fn(Guarantee) -> &'static str;
}

fn query<S: AsRef<str>>(pairs: &[S]) -> Result<Query, Error> {
    Query::parse(pairs)
}

fields!(Row {
    id: &'static str,
    applies: Decided<bool>,
    reason: Option<String>,
    guarantee: Guarantee,
    episodes: Decided<Option<Interval>>,
});
variants!(Guarantee { Explicit, RateOnly, ProofGap });
variants!(Guarantee { Unverified });
traits!(Guarantee: Auto + Copy + Debug + Eq);
traits!(Query: Auto + Clone + Debug + Default);
traits!(Row: Auto + Clone + Debug);

// `checks` and `claims`.

items! {
    checks::on_random: fn(&str, usize, u64, &Budget) -> Result<Report, Error>;
    checks::on_model: fn(&str, &Analysis, u64) -> Result<Report, Error>;
    Report::witness_file: fn(&Report) -> Option<String>;
    Verdict::name: fn(Verdict) -> &'static str;
    claims::all: fn() -> &'static [Claim];
    claims::find: fn(&str) -> Result<&'static Claim, Error>;
    Claim::rests_on: fn(&Claim) -> Vec<&'static Claim>;
    Claim::supports: fn(&Claim) -> Vec<&'static Claim>;
    Claim::repairs: fn(&Claim) -> Vec<&'static Claim>;
    Status::describe: fn(Status) -> &'static str;
}

fields!(Report { claim: &'static Claim, verdict: Verdict, tested: usize, detail: Option<String> });
fields!(Report { checked_as: Option<&'static Claim>, nontrivial: Option<usize> });
fields!(Claim {
    id: String,
    status: Status,
    title: String,
    paper: &'static str,
    source: String,
    kind: String,
    derived: bool,
    hypotheses: Vec<String>,
    statement: String,
    formula: String,
    uses: Vec<String>,
    method: String,
    erratum: Option<String>,
});
fields!(Claim {
    proof: Option<Proof>,
    unproved_part: Option<String>,
    reply: Option<String>,
    consequence: Option<String>,
    extraction: bool,
    literal: bool,
    hidden_constant: bool,
    lemma: Option<String>,
});
variants!(Proof { Proved, Refuted });
variants!(Status { Confirmed, FalseAsPrinted, Misprint, ProofGap, NotCheckable, Predicate });
variants!(Verdict { HypothesisNotMet, Holds, Undecided, Violated });
traits!(Claim: Auto + Clone + Debug + Serialize + DeserializeOwned);
traits!(Proof: Auto + Copy + Debug + Eq + Serialize + DeserializeOwned);
traits!(Report: Auto + Clone + Debug);
traits!(Status: Auto + Copy + Debug + Eq + Serialize + DeserializeOwned);
traits!(Verdict: Auto + Copy + Debug + Ord);

#[test]
fn verdicts_keep_their_order() {
    assert!([Verdict::HypothesisNotMet, Verdict::Holds, Verdict::Undecided, Verdict::Violated].is_sorted());
}

// `conjecture`.

items! {
    Example::instance: fn(&Example) -> &Instance;
    Example::quantities: fn(&Example) -> &[(String, Option<Interval>)];
    Finding::holds: fn() -> Finding;
    Finding::violated: fn() -> Finding;
    Finding::hypothesis_not_met: fn() -> Finding;
    Finding::with_slack: fn(Finding, f64) -> Finding;
    Formula::parse: fn(&str) -> Result<Formula, Error>;
    Formula::assuming: fn(Formula, &str) -> Result<Formula, Error>;
    Instance::new: fn(Model) -> Instance;
    Instance::with_other: fn(Instance, Model) -> Result<Instance, Error>;
    Instance::with_policy: fn(Instance, Policy) -> Result<Instance, Error>;
    Instance::model: fn(&Instance) -> &Model;
    Instance::other: fn(&Instance) -> Option<&Model>;
    Instance::policy: fn(&Instance) -> Option<&Policy>;
    Instance::to_json: fn(&Instance) -> String;
    Outcome::instances: fn(&Outcome) -> usize;
    Search::new: fn() -> Search;
    Search::in_family: fn(&str) -> Result<Search, Error>;
    Search::on: fn(Vec<Instance>) -> Search;
    Search::instances: fn(Search, usize) -> Search;
    Search::seed: fn(Search, u64) -> Search;
    Search::without_shrinking: fn(Search) -> Search;
    Search::run: fn(&Search, &dyn Conjecture, &Budget) -> Result<Outcome, Error>;
}

fn findings<S: Into<String>>() -> [fn(S) -> Finding; 2] {
    [Finding::skipped, Finding::undecided]
}

/// It has only the methods that are required, and no trait but `Sync`.
struct Least<'a>(std::sync::MutexGuard<'a, ()>);

impl Conjecture for Least<'_> {
    fn judge(&self, _: &Instance, _: &Budget) -> Finding {
        Finding::holds()
    }
}

fn conjecture<C: Conjecture + ?Sized>(conjecture: &C) -> impl Sync {
    let _: fn(&C, &Instance, &Budget) -> Finding = Conjecture::judge;
    let _: fn(&C) -> Needs = Conjecture::needs;
    let _: fn(&C, [usize; 4], &Budget) -> bool = Conjecture::allows;
    conjecture
}

fn function<F: Fn(&Instance, &Budget) -> Finding + Sync>(function: &F) -> &dyn Conjecture {
    function
}

fields!(Needs { other: bool, policy: bool });
fields!(Outcome {
    verdict: Verdict,
    tested: usize,
    not_met: usize,
    skipped: usize,
    undecided: usize,
    is_cut_short: bool,
    skipped_because: Option<String>,
    undecided_because: Option<String>,
    witness: Option<Example>,
    tightest: Option<Example>,
});
fields!(Outcome { tied: usize });
traits!(Example: Auto + Clone + Debug + PartialEq + Serialize + DeserializeOwned);
traits!(Finding: Auto + Clone + Debug);
traits!(Formula: Auto + Conjecture);
traits!(Instance: Auto + Clone + Debug + Eq);
traits!(Needs: Auto + Copy + Debug + Default + Eq);
traits!(Outcome: Auto + Clone + Debug + PartialEq);
traits!(Search: Auto + Clone + Default);

// `learn`.

items! {
    learn::learn_model: fn(&Model, &Settings, u64, Budget) -> Result<Learned, Error>;
    Algorithm::name: fn(Algorithm) -> &'static str;
    Learned::episodes: fn(&Learned) -> u64;
    Learned::mean_return: fn(&Learned) -> f64;
    Learned::return_interval: fn(&Learned) -> [f64; 2];
    Learned::is_solved: fn(&Learned) -> bool;
    Learned::stopped: fn(&Learned) -> Option<&str>;
    Learned::curve: fn(&Learned) -> Vec<(u64, f64)>;
    Learned::action: fn(&Learned, &[Observation], &[usize]) -> Result<usize, Error>;
    Learned::policy: fn(&Learned) -> Decided<Policy>;
    Random::bits: fn(&mut Random) -> u64;
    Random::uniform: fn(&mut Random) -> f64;
    Random::below: fn(&mut Random, usize) -> usize;
    Random::normal: fn(&mut Random) -> f32;
    Settings::new: fn(Algorithm) -> Settings;
}

impl<'a> Environment for Least<'a> {
    /// It has no trait at all.
    type State = Box<dyn FnMut() + 'a>;

    fn horizon(&self) -> usize {
        1
    }

    fn actions(&self) -> usize {
        1
    }

    fn space(&self) -> Space {
        Space::Symbols(1)
    }

    fn start(&self, _: &mut Random) -> (Self::State, Observation) {
        (Box::new(|| {}), Observation::Symbol(0))
    }

    fn step(&self, _: &mut Self::State, _: usize, _: usize, _: &mut Random) -> (f64, Observation) {
        (0.0, Observation::Symbol(0))
    }
}

fn environment<E: Environment>(environment: &E) -> &(dyn Environment<State = E::State> + Sync) {
    let _: fn(&E) -> [f64; 2] = Environment::reward_range;
    let _: fn(&E) -> Option<f64> = Environment::goal;
    let _: fn(&E, &Settings, u64, Budget) -> Result<Learned, Error> = learn::learn;
    environment
}

fields!(Settings {
    algorithm: Algorithm,
    episodes: Option<usize>,
    window: Option<usize>,
    batch: Option<usize>,
    rank: Option<usize>,
    states: Option<usize>,
    bonus: Option<f32>,
    m: Option<usize>,
    beta: Option<f32>,
    class: Vec<Model>,
    neural: bool,
    faithful: bool,
});
variants!(Algorithm { Porl2, Porl2Observable, Crane, Briee });
variants!(Observation { Symbol(usize), Vector(Vec<f32>) });
variants!(Space { Symbols(usize), Vectors(usize) });
traits!(Algorithm, Space: Auto + Copy + Debug + Eq);
traits!(Learned: Send + Sync + Unpin + Debug);
traits!(Observation: Auto + Clone + Debug + PartialEq);
traits!(Random: Auto + Debug);
traits!(Settings: Auto + Clone + Debug);
