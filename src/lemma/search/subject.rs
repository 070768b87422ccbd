//! What the search needs of a statement, and what a statement says of one instance.

use super::Rejection;
use crate::exact::{Interval, Q};
use crate::lemma::evaluate::{Comparison, Distance, Outcome, Role, Truth, Value};
use crate::lemma::instances::{Instance, Place, Space};
use crate::lemma::numbers::{Cause, Found, Gap, Meter, Number};
use crate::lemma::source::Span;
use crate::lemma::tree::Relation;
use std::sync::Arc;

/// Gives the value at a place, from its type and the earlier values, or says why it has none.
pub type Fill<'a> = dyn FnMut(&Place, &Space, &Instance, &Meter) -> Found<Result<Value, String>> + 'a;

/// An instance, or as much of one as there is with the judgement on why there is no more.
pub type Built = Result<Instance, Box<Trial>>;

pub trait Subject: Sync {
    fn outline(&self) -> &Outline;

    /// Takes the free values from `fill`, in their order.
    fn build(&self, meter: &Meter, fill: &mut Fill) -> Built;

    /// Under an approximate meter, the judgement is an estimate.
    fn judge(&self, instance: Instance, constants: &Constants, policies: Policies, meter: &Meter) -> Trial;

    /// Whether an instance with these values of its free sizes can meet the hypotheses. It only steers the search.
    fn allows(&self, sizes: &[usize], meter: &Meter) -> bool;
}

/// What is known of a statement before any instance.
#[derive(Default)]
pub struct Outline {
    pub sizes: Vec<Size>,
    /// The numbers in its text that are worth trying.
    pub literals: Vec<Number>,
    /// The least value of each constant, if it has one.
    pub constants: Vec<Option<Q>>,
    /// It can be estimated in doubles. Otherwise each step of a climb is an exact instance.
    pub has_doubles: bool,
    /// The user gave a model, so no instance is too large to try.
    pub has_given_model: bool,
}

pub struct Size {
    /// Empty for one that a report leaves out.
    pub name: String,
    pub given: usize,
    /// Which of S, A, O and H it is, if the `given` is a model.
    pub axis: Option<usize>,
    pub is_free: bool,
}

/// What the constants of a lemma stand for. One is known by its place among them.
pub enum Constants {
    /// Each is all that it may be, at once.
    Anything,
    /// Each is its least value, or 1.
    Least,
    /// This one is this number, and the others are very large.
    At(usize, Number),
    /// This one is all that it may be up to a bound, and the others are anything.
    UpTo(usize, Q),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Policies {
    AsGiven,
    /// Where the claim is linear in a policy, it is decided for all at once, and the instance gets the worst.
    Worst,
}

/// The left side less the right, in the comparison that decides.
#[derive(Clone, Debug)]
pub struct Margin {
    pub comparison: Span,
    pub approximate: f64,
    pub is_equation: bool,
    /// Of an equation whose sides are fractions.
    pub exact: Option<Q>,
}

/// A comparison as it is written, with the value of each side.
#[derive(Clone, Debug, PartialEq)]
pub struct Sides {
    pub left: (String, Interval),
    pub relation: String,
    pub right: (String, Interval),
    /// The values of the variables, such as `h = 2`.
    pub at: String,
    pub role: Role,
}

/// What a conjecture read on an instance. A function is not called a second time to show it.
#[derive(Clone, Debug, Default)]
pub struct Figures {
    pub sides: Option<Sides>,
    /// `None` for one that does not exist.
    pub quantities: Vec<(String, Option<Interval>)>,
}

#[derive(Clone, Debug)]
pub struct Judgement {
    pub outcome: Outcome,
    /// Why it is tied, skipped or undecided.
    pub reason: Option<String>,
    /// It ranks the instances that hold, and is infinite if there is none.
    pub slack: f64,
    /// From a counterexample or, if a hypothesis is not met, from that.
    pub distance: Distance,
    /// How many clauses follow the hypothesis that is not met.
    pub clauses_left: usize,
    pub rejected_by: Option<Rejection>,
    pub margin: Option<Margin>,
    /// Every comparison has 0 on both sides.
    pub is_trivial: bool,
    /// A limit on work was met.
    pub is_too_large: bool,
    /// Its values make no instance at all, as with parameters that a family refuses.
    pub is_void: bool,
    /// It holds for every policy in place of a `given` one, and the instance has the worst.
    pub is_for_every_policy: bool,
    /// The comparisons and branches of the claim that this instance does not put to the test.
    pub unreached: Vec<Arc<str>>,
    pub figures: Figures,
    /// The comparison that decides. It is kept where values were given, since judging those again can be dear.
    pub comparison: Option<Arc<Comparison>>,
}

#[derive(Clone)]
pub struct Trial {
    pub instance: Instance,
    pub judgement: Judgement,
}

impl Judgement {
    pub fn plain(outcome: Outcome, reason: Option<String>) -> Self {
        Self {
            outcome,
            reason,
            slack: f64::INFINITY,
            distance: Distance { signed: f64::MAX, is_tie: false },
            clauses_left: 0,
            comparison: None,
            rejected_by: None,
            margin: None,
            is_trivial: false,
            is_too_large: false,
            is_void: false,
            is_for_every_policy: false,
            unreached: Vec::new(),
            figures: Figures::default(),
        }
    }

    pub fn of(truth: &Truth) -> Self {
        let found = truth.finding();
        let margin = truth.comparison.as_ref().and_then(|comparison| {
            let (left, right) = (comparison.left.1.number().ok()?, comparison.right.1.number().ok()?);
            let is_equation = matches!(comparison.relation, Relation::Equal | Relation::Unequal);
            let exact = is_equation.then(|| Some(left.fraction()? - right.fraction()?)).flatten();
            Some(Margin {
                comparison: comparison.left.0,
                approximate: left.approximate() - right.approximate(),
                is_equation,
                exact,
            })
        });
        Self {
            // Adding zero makes -0 into 0.
            slack: if truth.slack.is_nan() { f64::INFINITY } else { truth.slack + 0.0 },
            distance: truth.distance,
            margin,
            is_trivial: truth.is_trivial,
            ..Self::plain(found.outcome, found.reason)
        }
    }

    /// Of an evaluation that ended at a gap.
    pub fn stopped(gap: Box<Gap>) -> Self {
        Self { is_too_large: gap.cause == Cause::Limit, ..Self::of(&Truth::stopped(gap)) }
    }

    pub fn is_violated(&self) -> bool {
        self.outcome == Outcome::Violated
    }

    /// It meets the hypotheses, and is decided.
    pub fn is_tested(&self) -> bool {
        self.outcome <= Outcome::Holds
    }

    /// Less is nearer to a counterexample. An instance that fails a later assumption has met the earlier ones.
    pub fn remoteness(&self) -> (Outcome, usize, f64) {
        (
            if self.outcome == Outcome::Tied { Outcome::Holds } else { self.outcome },
            self.clauses_left,
            self.distance.signed,
        )
    }
}

impl Outline {
    /// The value of each size, and 0 for one that the instance lacks.
    pub fn sizes_of(&self, instance: &Instance) -> Vec<usize> {
        self.sizes.iter().map(|size| size.on(instance).unwrap_or(0)).collect()
    }

    /// Those that a report shows.
    pub fn named_sizes(&self, instance: &Instance) -> Vec<(String, usize)> {
        let named = self.sizes.iter().filter(|size| !size.name.is_empty());
        named.filter_map(|size| Some((size.name.clone(), size.on(instance)?))).collect()
    }

    pub fn bulk(&self, instance: &Instance) -> usize {
        self.sizes.iter().filter(|size| !size.name.is_empty()).filter_map(|size| size.on(instance)).sum()
    }

    /// Of the numbers in a text, those that a search would not try by itself.
    pub fn worth_trying<'a>(numbers: impl IntoIterator<Item = &'a Q>) -> Vec<Number> {
        const MOST: usize = 32;
        let distinct: std::collections::BTreeSet<&Q> = numbers.into_iter().collect();
        let numbers = distinct.into_iter().map(Number::from);
        numbers.filter(|x| !matches!(x, Number::Small(0..=4, 1) | Number::Small(1, 2))).take(MOST).collect()
    }
}
