//! `refute` for a paper: the conjecture, and its counterexample or what was tested.

use super::findings::{NO_PROOF, coverage, headed, prose};
use super::instance::instance;
use super::{PACKAGES, text};
use crate::base::Verdict;
use crate::exact::parse_number;
use crate::jobs::refute::{Question, Refutation};
use crate::lemma::check::{Example, Shown};
use crate::lemma::tree::Relation;
use crate::lemma::{Statement, conjecture, tex};
use crate::report::{Style, refute};
use itertools::Itertools;

/// A conjecture that is a Python function has only a name.
fn displayed(written: &str) -> String {
    match Statement::parse(written, "") {
        Ok(statement) => format!("\n{}", tex::display(tex::claim(&statement.item).and("."))),
        Err(_) => format!(" {} holds.\n", text::code(written)),
    }
}

fn statement(question: &Question) -> String {
    let among = match (&question.family, &question.models[..]) {
        (Some(family), _) => format!("a member of the family {}", text::code(family)),
        (_, []) => "a POMDP with rewards in $[0, 1]$, whose observations depend on the state alone".to_owned(),
        (_, [only]) => format!("the model {}", text::code(only)),
        (_, several) => format!("one of the models {}", several.iter().map(|name| text::code(name)).join(", ")),
    };
    let statements = question.assumptions.iter().chain([&question.conjecture]);
    let needs = statements.filter_map(|own| Some(Statement::parse(own, "").ok()?.needs)).collect_vec();
    let other = match needs.iter().any(|own| own.other) {
        true if question.family.is_none() && question.models.is_empty() => {
            " Let $M'$ be a second one, with the same sizes and rewards."
        }
        true => " Let $M'$ be a second model.",
        false => "",
    };
    let policy = if needs.iter().any(|own| own.policy) { " Let $\\pi$ be a policy." } else { "" };
    let assumptions = question.assumptions.iter().map(|own| format!("Assume that{}", displayed(own))).join("");
    headed(
        "Conjecture",
        &format!("Let $M$ be {among}.{other}{policy}\n{assumptions}Then{}", displayed(&question.conjecture)),
    )
}

/// In the form that the instances of lemmas have.
fn as_example(found: &conjecture::Example) -> Example {
    let mut file = found.instance().write();
    let mut part =
        |key: &str, name: &str| Some((name.to_owned(), Shown::Stored(file.as_object_mut()?.shift_remove(key)?)));
    let others = [part("other", "other"), part("policy", "pi")];
    let comparison = found.sides.as_ref().and_then(|sides| {
        let relation =
            Relation::ALL.into_iter().find(|own| [own.sign(), own.json_sign()].contains(&&*sides.relation))?;
        Some(([&sides.left, &sides.right].map(|(written, x)| (written.clone(), Shown::Number(x.clone()))), relation))
    });
    let variable = |pair: &str| {
        let (name, value) = pair.split_once(" = ")?;
        Some((name.to_owned(), Shown::Number(parse_number(value).ok()?.into())))
    };
    let quantity = |(name, value): &(String, Option<_>)| {
        (name.clone(), value.clone().map_or_else(|| Shown::Text("not defined".to_owned()), Shown::Number))
    };
    Example {
        role: found.sides.as_ref().map(|sides| sides.role).unwrap_or_default(),
        comparison,
        at: found.sides.iter().flat_map(|sides| sides.at.split(", ")).filter_map(variable).collect(),
        givens: [(String::new(), Shown::Stored(file))].into_iter().chain(others.into_iter().flatten()).collect(),
        lets: found.quantities().iter().map(quantity).collect(),
        instance: Default::default(),
    }
}

impl Refutation {
    pub fn latex(&self, style: &Style) -> String {
        let Self { question, outcome } = self;
        let found = match (&outcome.witness, outcome.verdict) {
            (Some(witness), _) => {
                // A shrunk model is none of the given ones, of which the conjecture speaks.
                let witness = witness.original.as_deref().unwrap_or(witness);
                let source = refute::source(question, witness);
                let source = source.map_or_else(String::new, |name| format!(" for {}", text::code(&name)));
                let parsed = Statement::parse(&question.conjecture, "").or_else(|_| Statement::parse("0 < 1", ""));
                let shown = instance(&parsed.expect("it is a conjecture").item, &as_example(witness), style);
                headed("Counterexample", &format!("The conjecture is false{source}.\n{shown}"))
            }
            (_, Verdict::Holds) => {
                let coverage = coverage(&outcome.tally, outcome.is_ended_by_budget, style);
                headed("No counterexample found", &format!("{coverage} {NO_PROOF}"))
            }
            (_, Verdict::HypothesisNotMet) => {
                let (missed, skipped) = (outcome.not_met, outcome.skipped);
                let words =
                    format!("Of the instances tried, {missed} missed a hypothesis, and {skipped} had to be skipped.");
                headed("Nothing tested", &words)
            }
            _ => {
                let reason = refute::undecided_because(outcome).unwrap_or_default();
                headed("Undecided", &prose(&format!("The reason: {reason}"), style))
            }
        };
        format!("{PACKAGES}{}{found}", statement(question))
    }
}
