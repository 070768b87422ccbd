//! An instance in the notation of its statement, with both sides of the comparison that decides it.

use super::numbers::Numbers;
use super::text;
use super::values::Values;
use crate::exact::Interval;
use crate::lemma::check::{Example, Shown};
use crate::lemma::tex::{self, Glossary, Math};
use crate::lemma::tree::{Item, Relation};
use crate::report::Style;
use crate::report::lemmas::narrow_gap;
use crate::report::number::order;

/// Both sides in a sentence, and what follows for the comparison where their enclosures prove it.
pub fn sides(left: &Interval, relation: Relation, right: &Interval, style: &Style) -> String {
    let is = |number: &Interval| {
        let (relation, value) = Numbers { style, are_given: false }.value(number);
        let verb = match relation.trim() {
            "=" => "is",
            r"\in" => "lies in",
            _ => "is about",
        };
        format!("{verb} {}", value.inline())
    };
    let truth = order(left, right).map(|order| match relation {
        Relation::Less => order.is_lt(),
        Relation::AtMost => order.is_le(),
        Relation::Equal => order.is_eq(),
        Relation::Unequal => order.is_ne(),
        Relation::AtLeast => order.is_ge(),
        Relation::Greater => order.is_gt(),
    });
    let gap = narrow_gap(left, right).map_or_else(String::new, |gap| format!(" Left minus right {}.", is(&gap)));
    let conclusion = truth.map_or_else(String::new, |truth| format!(" So the comparison is {truth}."));
    format!("The left side {}, and the right side {}.{gap}{conclusion}\n", is(left), is(right))
}

fn comparison(glossary: &mut Glossary, example: &Example, style: &Style) -> String {
    let Some(([left, right], relation)) = &example.comparison else { return String::new() };
    let numbers = Numbers { style, are_given: false };
    let lead = match example.role.is_alternative {
        true => "Every alternative fails. One of them is decided",
        false => "The claim is decided",
    };
    let mut tex = match glossary.comparison.clone() {
        Some(found) => {
            let within = if found.is_standard { ", within the definition of a standard function," } else { "" };
            format!("{lead}{within} by the comparison\n{}", tex::display(found.formula.and(".")))
        }
        None => {
            let written = text::code(&format!("{} {} {}", left.0, relation.sign(), right.0));
            format!("{lead} by the comparison {written}.\n")
        }
    };
    let mut around = Values::new(glossary, Numbers { are_given: true, ..numbers });
    around.add_all(&example.at, Glossary::variable);
    tex += &around.tex("It is taken at");
    if let (Shown::Number(left), Shown::Number(right)) = (&left.1, &right.1) {
        return tex + &sides(left, *relation, right, style);
    }
    let mut both = Values::new(glossary, numbers);
    both.add(Math::words("left side"), &left.1);
    both.add(Math::words("right side"), &right.1);
    tex + &both.tex("Its sides are")
}

/// Sentences and displays, to stand within a paragraph.
pub fn instance(statement: &Item, example: &Example, style: &Style) -> String {
    let written = example.comparison.as_ref().map(|([left, right], relation)| ([&*left.0, &*right.0], *relation));
    let mut glossary = Glossary::of(statement, written);
    let mut givens = Values::new(&mut glossary, Numbers { style, are_given: true });
    givens.add_all(&example.givens, Glossary::variable);
    let is_constant = |name: &str| statement.constants().any(|place| statement.globals[place].name == name);
    givens.add_all(example.lets.iter().filter(|(name, _)| is_constant(name)), Glossary::variable);
    let givens = givens.tex("Take");
    let mut lets = Values::new(&mut glossary, Numbers { style, are_given: false });
    lets.add_all(example.lets.iter().filter(|(name, _)| !is_constant(name)), Glossary::computed);
    let denied = if example.role.is_denied { "The claim needs that comparison to be false.\n" } else { "" };
    [givens, lets.tex("This gives"), comparison(&mut glossary, example, style)].concat() + denied
}
