//! A user's `bound` item as a row: its numbers are filled by name, as those of our bounds are.

use super::core_tests::{self, Reason};
use super::facts::Facts;
use super::row::{Guarantee, Kind, Row};
use super::sheet::{Filled, Gap, Sheet, steps};
use super::{KEYS, Query, porl2};
use crate::base::budget::{Budget, Undecided};
use crate::base::error::{Result, quoted};
use crate::claims::Claim;
use crate::exact::{Interval, Q, Z, count, decimal, q};
use crate::lemma::bound::{self, Evaluated, Subject};
use crate::lemma::evaluate::Process;
use crate::lemma::numbers::{Cause, MOST_BITS, Number};
use crate::lemma::source::Diagnostic;
use crate::lemma::tree::Item;
use crate::model::params::interned;
use crate::solve::analysis::Analysis;
use itertools::Itertools;
use num_traits::ToPrimitive;
use std::sync::Arc;

/// Other names for keys.
const ALIASES: [(&str, &str); 7] = [
    ("ε", "epsilon"),
    ("eps", "epsilon"),
    ("δ", "delta"),
    ("class_size", "F"),
    ("α", "alpha"),
    ("γ", "gamma"),
    ("horizon", "H"),
];
/// The keys that stand for a model's quantities where there is no model.
const QUANTITY_KEYS: [(&str, &str); 8] = [
    ("gamma", "gamma"),
    ("alpha", "alpha"),
    ("m", "m"),
    ("revealing_length", "m"),
    ("transition_rank", "d"),
    ("psr_rank", "d"),
    ("decodable_length", "L"),
    ("predictive_length", "L"),
];
/// The ε that some episodes buy is looked for within this many powers of 2 of the ε asked for.
const OCTAVES: i32 = 1024;

#[derive(Clone)]
pub struct Own {
    pub id: &'static str,
    pub item: Arc<Item>,
    /// It was named, and did not just come with a family. So a name that nothing fills is an error.
    pub is_asked_for: bool,
    /// Its entry, if it is a statement of a paper.
    pub entry: Option<Arc<Claim>>,
}

impl std::fmt::Debug for Own {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.id)
    }
}

/// Where the value of a `given` number comes from.
enum Origin<'a> {
    Key(&'static str),
    Value(&'a Q, &'static str),
}

/// All that a bound is evaluated on.
struct Inputs {
    /// The model and the other members of its class, or `None` alone.
    subjects: Vec<Option<Subject>>,
    numbers: Vec<(usize, Number)>,
    /// The places of the numbers that are ε.
    epsilons: Vec<usize>,
    budget: Budget,
}

impl Own {
    pub fn new(item: Arc<Item>, is_asked_for: bool) -> Self {
        Self { id: interned(&item.name), item, is_asked_for, entry: None }
    }

    /// `None` unless the statement is a `bound` item.
    pub fn of_claim(claim: &Claim) -> Option<Self> {
        let item = claim.text.as_ref().filter(|text| text.is_bound)?.statement.clone();
        Some(Self { id: interned(&claim.id), item, is_asked_for: true, entry: Some(Arc::new(claim.in_full())) })
    }

    /// The key of our bounds that a name stands for.
    pub fn key(name: &str) -> Option<&'static str> {
        let key = KEYS.iter().map(|(key, ..)| *key).find(|key| *key == name);
        key.or_else(|| ALIASES.iter().find(|(alias, _)| *alias == name).map(|(_, key)| *key))
    }

    /// Whether it is given a number of this name.
    pub fn takes(&self, name: &str) -> bool {
        bound::numbers(&self.item).any(|place| self.item.globals[place].name == name)
    }

    fn origin<'a>(&self, place: usize, query: &'a Query) -> Option<Origin<'a>> {
        let name = &*self.item.globals[place].name;
        let given = query.extra.get(name).map(|value| Origin::Value(value, "given"));
        let key = bound::role(&self.item, place).or(Self::key(name)).or((name == "ln_F").then_some("ln_F"));
        let parameter = query.parameters.get(name).map(|value| Origin::Value(value, "a parameter of the family"));
        // No model has these, so the family's parameter comes before the key.
        let is_uncomputed = matches!(key, Some("p" | "d_lin" | "log_cover" | "grid" | "episodes"));
        if is_uncomputed { parameter.or(key.map(Origin::Key)) } else { given.or(key.map(Origin::Key)).or(parameter) }
    }

    /// Refuses a `given` that nothing can fill.
    pub(super) fn require_filled(&self, query: &Query) -> Result<()> {
        bound::require_plain_givens(&self.item)?;
        let names = KEYS.iter().map(|(key, ..)| *key).chain(["ln_F"]).chain(ALIASES.map(|(alias, _)| alias));
        let known = names.chain(query.parameters.keys().map(String::as_str)).unique().join(", ");
        let error = |place: usize| {
            let given = &self.item.globals[place];
            Diagnostic::error(given.span, format!("{} has no value", quoted(&given.name)))
                .help(format!("give it one, as in `{}=2`, or use a name that is filled in: {known}", given.name))
        };
        let errors = bound::numbers(&self.item).filter(|place| self.origin(*place, query).is_none()).map(error);
        let errors = errors.collect_vec();
        if errors.is_empty() { Ok(()) } else { Err(self.item.source.error(&errors)) }
    }

    pub(super) fn row(&self, facts: &Facts) -> Row {
        let reads_model = bound::model(&self.item).is_some();
        let mut sheet = if reads_model { Sheet::as_given(facts) } else { Sheet::new(facts) };
        self.describe(&mut sheet);
        sheet.needs_common_reward();
        let found = self.inputs(&mut sheet).and_then(|inputs| {
            let Evaluated { unmet, open, episodes } = inputs.evaluate(&self.item, None);
            sheet.doubts.extend(unmet);
            sheet.open = sheet.open.take().or(open.map(Undecided::because));
            let episodes = episodes.map_err(|gap| match gap.cause {
                Cause::Undefined if sheet.open.is_none() => Gap::NotMet(gap.why.into_owned()),
                _ => Gap::Undecided(Undecided::because(gap.why)),
            })?;
            Ok((episodes, inputs))
        });
        // A rate with its constants set to 1 must not be ranked against bounds that have theirs.
        let is_rate = self.entry.as_ref().is_some_and(|entry| entry.hidden_constant);
        let mut row =
            Row::new(self.id, Kind::Samples, if is_rate { Guarantee::RateOnly } else { Guarantee::Unverified }, &sheet);
        match found {
            Ok((episodes, inputs)) => {
                row.episodes = Ok(Some(episodes.tidy()));
                if let Some((allowed, scale)) = facts.query.get("episodes").zip(sheet.scale().ok()) {
                    let bought = inputs.bought(&self.item, facts.query.epsilon() / &scale, allowed);
                    let total = fill("R", &mut sheet).ok();
                    row.buys_nothing = bought.as_ref().zip(total).is_some_and(|(error, total)| error >= total.upper());
                    row.epsilon_bought = bought.map(|error| (error * scale).into());
                }
            }
            // A hypothesis that fails is the reason, whatever became of the formula.
            Err(_) if !sheet.doubts.is_empty() => {}
            Err(gap) => row.stop(gap),
        }
        row
    }

    /// Says whose it is, and which model and which ε it is for.
    fn describe(&self, sheet: &mut Sheet) {
        sheet.note(match &self.entry {
            Some(entry) => format!("{} of {}. {}", entry.source, entry.paper, entry.method.trim_end_matches('.')),
            None => format!("your own bound, from {}; nothing has checked that it is true", self.item.source.name),
        });
        let facts = sheet.facts;
        let differs = facts.is_reduced() || facts.scale().is_ok_and(|scale| scale != q(1, 1));
        match (sheet.is_as_given(), sheet.has_model()) {
            (true, false) => sheet.note("without a model, the type of its model is taken as given unless a key denies it"),
            (true, true) if differs => sheet.note(format!(
                "it is for the model as given and ε = {} in that model's units, while the other rows are for the model as a learner sees it, with rewards and ε scaled to fit [0, 1]",
                decimal::brief(&facts.query.epsilon())
            )),
            (false, true) if differs => sheet.note(
                "it names no model, so it has the inputs of the other rows: the model as a learner sees it, with rewards and ε scaled to fit [0, 1]",
            ),
            _ => {}
        }
    }

    fn inputs(&self, sheet: &mut Sheet) -> Filled<Inputs> {
        let (item, facts) = (&*self.item, sheet.facts);
        if bound::require_plain_givens(item).is_err() {
            return Err(Sheet::missing("a `given` that is neither a number nor its model"));
        }
        let budget = facts.analysis.map_or(facts.arithmetic, |analysis| analysis.budget.share(2));
        let mut inputs = Inputs { subjects: vec![None], numbers: Vec::new(), epsilons: Vec::new(), budget };
        // γ settles which form of the model the other constants are of.
        let origins = bound::numbers(item).map(|place| (place, self.origin(place, facts.query)));
        for (place, origin) in origins.sorted_by_key(|(_, origin)| !matches!(origin, Some(Origin::Key("gamma")))) {
            let name = interned(&item.globals[place].name);
            inputs.epsilons.extend(matches!(origin, Some(Origin::Key("epsilon"))).then_some(place));
            let value = match origin.ok_or_else(|| Sheet::missing(name))? {
                Origin::Key(key) => fill(key, sheet)?,
                Origin::Value(value, source) => sheet.record(name, value.clone(), source),
            };
            inputs.numbers.push((place, value.into()));
        }
        if sheet.is_as_given() && sheet.has_model() {
            let subject = |view: &Analysis| Some(Subject::Model(Process::of_model(view.model().clone())));
            inputs.subjects = sheet.constants().views()?.into_iter().map(subject).collect();
            sheet.for_whole_class("its hypotheses");
            // Each is recorded, and doubted if a key contradicts the model.
            let sizes = bound::constants_read(item).into_iter().flatten().filter(|name| is_size(name));
            sizes.filter(|_| !facts.is_psr()).try_for_each(|size| sheet.size(size).map(drop))?;
        } else if sheet.is_as_given() {
            inputs.subjects = vec![Some(stand_in(item, sheet)?)];
        }
        Ok(inputs)
    }
}

fn is_size(name: &str) -> bool {
    ["S", "A", "O", "H"].contains(&name)
}

/// A model that has the constants which the keys give it.
fn stand_in(item: &Item, sheet: &mut Sheet) -> Filled<Subject> {
    let read = bound::constants_read(item).ok_or_else(|| Sheet::missing("a model"))?;
    let mut sizes = [1; 4];
    for (size, key) in sizes.iter_mut().zip(["S", "A", "O", "H"]).filter(|(_, key)| read.contains(key)) {
        *size = steps(&sheet.size(key)?);
    }
    let mut quantities = Vec::new();
    for name in read.into_iter().filter(|name| !is_size(name)) {
        let (_, key) = QUANTITY_KEYS.iter().find(|(own, _)| *own == name).ok_or_else(|| Sheet::missing("a model"))?;
        quantities.push((name, sheet.given(key).ok_or_else(|| Sheet::missing(key))?.into()));
    }
    let keys = KEYS.iter().filter_map(|(key, ..)| Some((*key, sheet.facts.query.get(key)?.into())));
    Ok(Subject::Constants(Process::of_constants(sizes, quantities), keys.collect()))
}

/// The value of a key: the given one, which is compared with the model's, or else the model's.
fn fill(key: &'static str, sheet: &mut Sheet) -> Filled {
    let has_model = sheet.has_model();
    match key {
        _ if is_size(key) => sheet.size(key),
        "epsilon" => sheet.epsilon(),
        "delta" => Ok(sheet.delta()),
        "gamma" => porl2::gamma(sheet),
        "ln_F" => sheet.finite_class(),
        "F" => class_size(sheet),
        "R" if sheet.is_as_given() && has_model => {
            let own = sheet.facts.rewards()?.map(|(scale, total)| scale * total).unwrap_or_default();
            let Some(given) = sheet.given("R") else {
                return Ok(sheet.record("R", own, "the sum of the steps' ranges of reward, in the model's units"));
            };
            let cause = format!("the model's steps can pay up to {} in all, above the given R", decimal::brief(&own));
            sheet.doubts.extend((own > *given.lower()).then_some(cause));
            Ok(given)
        }
        "R" => sheet.total_reward(),
        "d" if sheet.facts.is_psr() => sheet.at_least("d", "PSR rank", |view| Ok(view.psr_rank()?.into_iter().max())),
        "d" => sheet.transition_rank(),
        "L" => {
            sheet.needs_states()?;
            sheet.at_least("L", "predictive length", Analysis::predictive_length)
        }
        "decodable_length" => {
            if has_model && sheet.constants().worst(Analysis::decodable_length)?.is_none() {
                return Err(Gap::NotMet("the model is not decodable with any window".to_owned()));
            }
            sheet.at_least("L", "decodable length", Analysis::decodable_length)
        }
        "m" | "alpha" | "U_A" | "U" if has_model => of_core_tests(key, sheet),
        "U_A" | "U" if sheet.facts.query.get(key).is_none() => {
            let m = steps(&sheet.given("m").ok_or_else(|| Sheet::missing(key))?);
            let tests = if key == "U" { sheet.size("O")?.pow(m) } else { 1.into() } * sheet.size("A")?.pow(m - 1);
            Ok(sheet.record(key, tests, "that of the m-step futures"))
        }
        "epsilon_1" if has_model => {
            let window = steps(&fill("L", sheet)?);
            let own = sheet.constants().belief_error(window)?;
            let Some(given) = sheet.given(key) else {
                return Ok(sheet.record(key, own, sheet.source("the belief error with the spanner prior")));
            };
            let cause = "the belief error is not proved to be at most the given ε₁";
            sheet.doubts.extend((own > *given.lower()).then(|| cause.to_owned()));
            Ok(given)
        }
        _ => sheet.given(key).ok_or_else(|| Sheet::missing(key)),
    }
}

/// `m`, `alpha`, `U_A` or `U`, for the user's tests or the shortest futures that are core.
fn of_core_tests(key: &'static str, sheet: &mut Sheet) -> Filled {
    let core = match if key == "m" { None } else { core_tests::listed_core(sheet)? } {
        Some(core) => core,
        None => {
            let least = sheet.constants().least_m()?.ok_or_else(|| Sheet::missing("m"))?;
            let fixed = core_tests::fixed_length(sheet);
            let m = fixed.unwrap_or(least);
            if m < least {
                return Err(core_tests::too_short(sheet, Reason::Rank, m, least));
            }
            let recorded = sheet.record("m", m, if fixed.is_some() { "given" } else { "the least that works" });
            if key == "m" {
                return Ok(recorded);
            }
            core_tests::futures(sheet, m, None, true)?
        }
    };
    match key {
        "alpha" => Ok(core.alpha),
        "U_A" => Ok(core.sequences),
        _ => {
            let m = core.m.unwrap_or(1);
            let futures = sheet.size("O")?.pow(m) * sheet.size("A")?.pow(m - 1);
            let own = core.listed.map_or(futures, Interval::from);
            let Some(given) = sheet.given("U") else { return Ok(sheet.record("U", own, "the core tests of a step")) };
            sheet
                .doubts
                .extend((given.lower() < own.lower()).then(|| "there are more core tests than the given U".to_owned()));
            Ok(given)
        }
    }
}

/// The number itself, which the language holds only up to a limit.
fn class_size(sheet: &mut Sheet) -> Filled {
    sheet.finite_class()?;
    let recorded =
        |sheet: &Sheet, name| sheet.inputs.iter().find(|input| input.name == name).map(|input| input.value.clone());
    let size = match (sheet.facts.query.get("F"), sheet.facts.class()) {
        (Some(size), _) => Some(size.clone()),
        (None, Some((files, _))) => Some(count(files)),
        (None, None) => {
            let entries = sheet.tabular_parameters()?.exact().and_then(|entries| entries.to_integer().to_u32());
            let grid = recorded(sheet, "grid").and_then(|grid| Some(grid.exact()?.to_integer() + Z::from(1)));
            let fits = |(grid, entries): &(Z, u32)| grid.bits().saturating_mul(u64::from(*entries)) < 2 * MOST_BITS;
            grid.zip(entries).filter(fits).map(|(grid, entries)| grid.pow(entries).into())
        }
    };
    let too_large = || {
        Undecided::too_large(format!("the class size is past {MOST_BITS} bits; `given ln_F: real` is its logarithm"))
    };
    Ok(size.filter(|size| size.numer().bits() < MOST_BITS).ok_or_else(too_large)?.into())
}

impl Inputs {
    /// The worst over the members of the class, at the ε asked for or at another.
    fn evaluate(&self, item: &Item, epsilon: Option<&Q>) -> Evaluated {
        let at = |(place, number): &(usize, Number)| {
            (*place, epsilon.filter(|_| self.epsilons.contains(place)).map_or_else(|| number.clone(), Number::from))
        };
        let numbers = self.numbers.iter().map(at).collect_vec();
        let each = self.subjects.iter().map(|subject| bound::evaluate(item, subject.as_ref(), &numbers, self.budget));
        let worse = |first: Evaluated, next: Evaluated| Evaluated {
            unmet: first.unmet.or(next.unmet.map(|why| format!("for a member of the class, {why}"))),
            open: first.open.or(next.open),
            episodes: first.episodes.and_then(|first| Ok(first.greatest(next.episodes?))),
        };
        each.reduce(worse).expect("there is a subject")
    }

    /// An ε at which the hypotheses hold and `allowed` episodes are enough. If the episodes fall as
    /// ε grows, it is within a millionth of the least.
    fn bought(&self, item: &Item, asked: Q, allowed: &Q) -> Option<Q> {
        let is_bought = |epsilon: &Q| {
            let Evaluated { unmet, open, episodes } = self.evaluate(item, Some(epsilon));
            unmet.is_none() && open.is_none() && episodes.is_ok_and(|episodes| episodes.upper() <= allowed)
        };
        if self.epsilons.is_empty() {
            return None;
        }
        let at = |octave: i32| &asked * count(2).pow(octave);
        let (mut low, mut high) = (-OCTAVES, (0..64).find(|octave| is_bought(&at(*octave)))?);
        while high - low > 1 {
            let middle = low.midpoint(high);
            *(if is_bought(&at(middle)) { &mut high } else { &mut low }) = middle;
        }
        let (mut low, mut high) = (at(low), at(high));
        for _ in 0..20 {
            let middle = (&low + &high) / count(2);
            let end = if is_bought(&middle) { &mut high } else { &mut low };
            *end = middle;
        }
        Some(high)
    }
}
