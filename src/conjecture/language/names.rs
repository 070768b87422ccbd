//! What a name stands for: a variable, a size, a function, or an entry of the table of quantities.

use super::parse::{Parsed, Parser, Part};
use super::syntax::{Binary, Fault, Reference, SIZES, Span, Statement, Term, TermKind, Unary};
use super::tokens::Token;
use crate::belief::Prior;
use crate::error::quoted;
use crate::quantities::{Group, QUANTITIES, Quantity, RELATIONS};
use num_traits::{Signed, ToPrimitive};

const FUNCTIONS: [(&str, Unary); 8] = [
    ("sqrt", Unary::Sqrt),
    ("ln", Unary::Ln),
    ("log", Unary::Ln),
    ("log2", Unary::Log2),
    ("exp", Unary::Exp),
    ("abs", Unary::Abs),
    ("floor", Unary::Floor),
    ("ceil", Unary::Ceil),
];
const FOLDS: [(&str, Binary); 3] = [("min", Binary::Min), ("max", Binary::Max), ("sum", Binary::Add)];
const KEYWORDS: [&str; 7] = ["and", "or", "not", "implies", "for", "forall", "in"];

pub fn quantities() -> impl Iterator<Item = &'static Quantity> {
    QUANTITIES.iter().chain(RELATIONS)
}

fn quantity(name: &str) -> Option<&'static Quantity> {
    quantities().find(|quantity| quantity.name.eq_ignore_ascii_case(name))
}

fn known<'a>() -> impl Iterator<Item = &'a str> {
    let functions = FUNCTIONS.map(|(name, _)| name).into_iter().chain(FOLDS.map(|(name, _)| name));
    quantities().map(|quantity| quantity.name).chain(functions).chain(["exists", "other"]).chain(SIZES)
}

fn look_up<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    table.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|(_, meaning)| *meaning)
}

impl Parser<'_> {
    /// Refuses a variable that would hide a name. Only its case tells `h` from `H`.
    pub fn check_free(&self, variable: &str, span: &Span) -> Parsed<()> {
        let hides =
            |name: &str| if SIZES.contains(&name) { name == variable } else { name.eq_ignore_ascii_case(variable) };
        if known().chain(KEYWORDS).any(hides) || self.scopes.iter().any(|scope| scope.variable == variable) {
            return Err(Fault::new(span, format!("{} has a meaning already; choose another name", quoted(variable))));
        }
        Ok(())
    }

    pub fn named(&mut self) -> Parsed<Part> {
        const WANTED: &str = "a number, a name or `(`";
        if KEYWORDS.iter().any(|keyword| self.sees(0, keyword)) {
            return Err(self.expected(WANTED));
        }
        let (start, word) = (self.span(), self.word(WANTED)?);
        let kind = if let Some(depth) = self.scopes.iter().position(|scope| scope.variable == word) {
            TermKind::Variable(depth)
        } else if word == "h" {
            return Err(Fault::new(
                &start,
                "`h` is no step yet: begin with `for every h:`, or write `H` for the horizon",
            ));
        } else if let Some(size) = SIZES.iter().position(|size| size.eq_ignore_ascii_case(word)) {
            TermKind::Size(size)
        } else if let Some(function) = look_up(&FUNCTIONS, word) {
            TermKind::Unary(function, Box::new(self.argument()?))
        } else if let Some(operation) = look_up(&FOLDS, word) {
            self.fold(operation)?
        } else if word.eq_ignore_ascii_case("exists") {
            let term = self.argument()?;
            return Ok(Part::Statement(Statement::Exists(term), self.since(&start)));
        } else if word.eq_ignore_ascii_case("other") {
            self.need(".")?;
            self.needs.other = true;
            let (span, word) = (self.span(), self.word("a quantity of the second model")?);
            if SIZES.iter().any(|size| size.eq_ignore_ascii_case(word)) {
                return Err(Fault::new(&span, "the sizes are those of the first model, so they take no `other.`"));
            }
            self.reference(word, &span, true)?
        } else {
            self.reference(word, &start, false)?
        };
        self.built(&start, kind)
    }

    fn argument(&mut self) -> Parsed<Term> {
        self.need("(")?;
        let term = self.term()?;
        self.need(")").map(|()| term)
    }

    /// `(x, y, ...)`, or `(h: BODY)` with or without a range.
    fn fold(&mut self, operation: Binary) -> Parsed<TermKind> {
        self.need("(")?;
        let kind = if matches!(self.peek(0), Token::Word(_)) && (self.sees(1, ":") || self.sees(1, "in")) {
            let (range, body) = self.over()?;
            TermKind::Over(operation, range, Box::new(body.term()?))
        } else {
            let (first, mut rest) = (self.term()?, Vec::new());
            while self.eat(",") {
                rest.push((operation, self.term()?));
            }
            if rest.is_empty() && self.sees(0, ")") {
                return Err(Fault::new(
                    &first.span,
                    "give two numbers or more, or name the step, as in `(h: gamma[h])`",
                ));
            }
            TermKind::Chain(Box::new(first), rest)
        };
        self.need(")").map(|()| kind)
    }

    fn reference(&mut self, word: &str, span: &Span, of_other: bool) -> Parsed<TermKind> {
        let Some(named) = quantity(word) else { return Err(Fault::new(span, self.misspelt(word))) };
        self.references += 1;
        self.needs.other |= matches!(named.group, Group::Pair | Group::PairAndPolicy);
        self.needs.policy |= matches!(named.group, Group::Policy | Group::PairAndPolicy);
        let mut found = Reference {
            name: named.name,
            quantity: named,
            of_other,
            length: None,
            prior: Prior::default(),
            index: None,
        };
        let bracket = self.span();
        if self.eat("(") {
            self.parameters(&mut found, &bracket)?;
        }
        let bracket = self.span();
        if self.eat("[") {
            found.quantity = quantity(&format!("{}_per_step", named.name)).unwrap_or(named);
            if found.quantity.steps.is_none() && !named.name.ends_with("_per_action") {
                return Err(Fault::new(&bracket, format!("`{}` is one number, and has no steps", named.name)));
            }
            let index = self.term()?;
            self.need("]")?;
            self.narrow(found.quantity, &index)?;
            found.index = Some(index);
        }
        Ok(TermKind::Quantity(Box::new(found)))
    }

    fn parameters(&mut self, reference: &mut Reference, bracket: &Span) -> Parsed<()> {
        let Reference { name, quantity, .. } = *reference;
        if quantity.length().is_none() {
            let has_steps = quantity.steps.is_some() || name == "gamma";
            let hint = if has_steps { format!("; one step of it is `{name}[2]`") } else { String::new() };
            return Err(Fault::new(bracket, format!("`{name}` takes no parameter{hint}")));
        }
        let length = self.term()?;
        if matches!(&length.kind, TermKind::Number(x) if !x.is_integer() || !x.is_positive()) {
            return Err(Fault::new(&length.span, "a length must be a whole number from 1"));
        }
        reference.length = Some(length);
        if quantity.group == Group::Beliefs && self.eat(",") {
            let (span, word) = (self.span(), self.word("a prior")?);
            reference.prior = Prior::named(word).map_err(|cause| Fault::new(&span, cause))?;
        }
        self.need(")")
    }

    /// An index `h`, `h + k` or `h - k` keeps `h` to the steps at which the list has that entry.
    fn narrow(&mut self, quantity: &Quantity, index: &Term) -> Parsed<()> {
        let first = quantity.steps.map_or(0, |steps| steps.first);
        let (variable, shift) = match &index.kind {
            TermKind::Number(x) if !x.is_integer() || *x < crate::exact::count(first) => {
                return Err(Fault::new(&index.span, format!("the entries of this list are numbered from {first}")));
            }
            TermKind::Chain(variable, rest) => match &rest[..] {
                [(sign @ (Binary::Add | Binary::Subtract), Term { kind: TermKind::Number(k), .. })]
                    if k.is_integer() =>
                {
                    (
                        &variable.kind,
                        k.to_i32().map(|k| if *sign == Binary::Add { i64::from(k) } else { -i64::from(k) }),
                    )
                }
                _ => return Ok(()),
            },
            kind => (kind, Some(0)),
        };
        if let (TermKind::Variable(depth), Some(shift), Some(steps)) = (variable, shift, quantity.steps) {
            let (first, beyond) = (steps.first as i64 - shift, -(steps.short as i64) - shift);
            self.scopes[*depth].narrow([first, beyond]);
        }
        Ok(())
    }

    /// Suggests the nearest name: one within a few edits, or else one that holds the word or is part of it.
    fn misspelt(&self, word: &str) -> String {
        let folded = word.to_lowercase();
        let names = || known().chain(self.scopes.iter().map(|scope| scope.variable));
        let distance = |name: &&str| strsim::damerau_levenshtein(&folded, &name.to_lowercase());
        let close = names().min_by_key(distance).filter(|name| distance(name) <= (folded.len() + 1) / 3);
        let is_related =
            |name: &&str| name.len().min(folded.len()) > 2 && (name.contains(&folded) || folded.contains(name));
        match close.or_else(|| names().filter(is_related).min_by_key(distance)) {
            Some(name) => format!("unknown name {}; did you mean {}?", quoted(word), quoted(name)),
            None => format!("unknown name {} (`pomcheck refute --help` lists the names)", quoted(word)),
        }
    }
}
