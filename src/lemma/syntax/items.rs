//! Items and their clauses. After an error, reading goes on at the next clause.

use super::parser::{Parsed, Parser};
use super::tokens::Token;
use super::{Clause, Definition, Domain, Expr, Item, ItemKind, Name, Within};
use crate::lemma::source::{Diagnostic, Dialect, Span};
use crate::limits;
use itertools::Itertools;

const ITEMS: [&str; 3] = ["def", "lemma", "family"];
const LEMMA_CLAUSES: &[&str] = &["given", "let", "assume", "constant", "claim"];
const BOUND_CLAUSES: &[&str] = &["given", "let", "assume", "episodes"];
const FAMILY_CLAUSES: &[&str] = &[
    "let",
    "horizon",
    "states",
    "actions",
    "observations",
    "initial",
    "emission",
    "transition",
    "reward",
    "latent_reward",
];
/// The words that end the type of a `given`. Those before them are properties.
const TYPES: [&str; 10] =
    ["size", "integer", "real", "distribution", "vector", "matrix", "kernel", "pomdp", "policy", "history"];

fn refuse_long(text: &str, most: usize) -> Parsed<()> {
    let Some((end, _)) = text.char_indices().nth(most) else { return Ok(()) };
    let span = Span { is_standard: false, start: end, end };
    Err(Diagnostic::error(span, format!("it is past the limit of {most} characters")))
}

/// The one statement of a conjecture.
pub fn conjecture(text: &str) -> Parsed<Expr> {
    refuse_long(text, limits::CONJECTURE_LENGTH)?;
    let mut parser = Parser::new(text, Dialect::Conjecture, false);
    let whole = parser.expression()?;
    if parser.peek(0) == Token::End { Ok(whole) } else { Err(parser.expected("an operator or the end")) }
}

/// The items of a file, and its syntax errors.
pub fn file(text: &str, is_standard: bool) -> (Vec<Item>, Vec<Diagnostic>) {
    if let Err(error) = refuse_long(text, limits::LEMMA_LENGTH) {
        return (Vec::new(), vec![error]);
    }
    let (mut parser, mut items, mut errors) = (Parser::new(text, Dialect::File, is_standard), Vec::new(), Vec::new());
    while parser.peek(0) != Token::End {
        match parser.item(&mut errors) {
            Ok(item) => items.push(item),
            Err(error) => {
                errors.push(error);
                parser.skip_to(&[]);
            }
        }
    }
    (items, errors)
}

impl Parser<'_> {
    /// `bound` is a common name, so it starts an item only before a name and a colon.
    fn sees_item(&self) -> bool {
        let is_bound = self.sees(0, "bound") && self.sees_name(1) && self.sees(2, ":");
        is_bound || self.peek(0) == Token::End || ITEMS.iter().any(|word| self.sees(0, word))
    }

    /// Goes on to the next item, or to one of these clauses.
    fn skip_to(&mut self, clauses: &[&str]) {
        while !self.sees_item() && !clauses.iter().any(|word| self.sees(0, word) && !self.sees_name(0)) {
            self.advance();
        }
    }

    fn item(&mut self, errors: &mut Vec<Diagnostic>) -> Parsed<Item> {
        let Some(word) = ITEMS.into_iter().chain(["bound"]).find(|word| self.eat(word)) else {
            let error = self.expected("`lemma`, `def`, `family` or `bound`");
            return Err(error.help("a lemma starts with `lemma NAME:`, and a comment with `#`"));
        };
        let (name, before) = (self.name(&format!("a name for the {word}"))?, errors.len());
        let kind = self.after_item_name(word, errors).unwrap_or_else(|error| {
            errors.push(error);
            self.skip_to(&[]);
            ItemKind::Broken
        });
        Ok(Item { name, kind: if errors.len() > before { ItemKind::Broken } else { kind } })
    }

    fn after_item_name(&mut self, word: &str, errors: &mut Vec<Diagnostic>) -> Parsed<ItemKind> {
        if word == "def" {
            let definition = self.definition()?;
            return match self.sees_item() {
                true => Ok(ItemKind::Definition(definition)),
                false => Err(self.expected_more("an operator or the next item")),
            };
        }
        let with_default = |parser: &mut Self| {
            let name = parser.name("a parameter, as in `H = 3`")?;
            parser.need("==").map_err(|error| error.help("each parameter of a family has a default, as in `H = 3`"))?;
            Ok((name, parser.expression()?))
        };
        let parameters = if word == "family" { self.bracketed(with_default)? } else { Vec::new() };
        self.need(":").map_err(|error| match self.sees(0, "-") {
            true => error.help("a name has letters, digits and `_`"),
            false => error,
        })?;
        Ok(match word {
            "lemma" => ItemKind::Lemma(self.clauses(LEMMA_CLAUSES, errors)),
            "family" => ItemKind::Family(parameters, self.clauses(FAMILY_CLAUSES, errors)),
            _ => ItemKind::Bound(self.clauses(BOUND_CLAUSES, errors)),
        })
    }

    /// The error for what follows something that looks complete.
    fn expected_more(&self, wanted: &str) -> Diagnostic {
        let error = self.expected(wanted);
        match self.sees_name(0) || self.sees(0, "(") {
            true => error.help("a product needs its `*`, as in `2 * x`"),
            false => error,
        }
    }

    fn clauses(&mut self, allowed: &[&str], errors: &mut Vec<Diagnostic>) -> Vec<Clause> {
        let mut clauses = Vec::new();
        while !self.sees_item() {
            match self.clause(allowed) {
                Ok(found) => clauses.extend(found),
                Err(error) => {
                    errors.push(error);
                    self.skip_to(allowed);
                }
            }
        }
        clauses
    }

    fn clause(&mut self, allowed: &[&str]) -> Parsed<Vec<Clause>> {
        let span = self.span();
        let Some(word) = allowed.iter().find(|word| self.eat(word)) else {
            let clauses = allowed.iter().map(|word| format!("`{word}`")).join(", ");
            let Token::Word(found) = self.peek(0) else { return Err(self.expected_more("an operator or a clause")) };
            return Err(match crate::lemma::source::nearest(found, allowed.iter().copied()) {
                Some(near) => self.expected("a clause").help(format!("did you mean `{near}`?")),
                None => self
                    .expected("an operator or a clause")
                    .help(format!("a product needs its `*`, and a clause here starts with one of {clauses}")),
            });
        };
        let clause = match *word {
            "given" => {
                let names = self.listed(|parser| Ok((parser.name("a name")?, parser.bracketed(Self::binder)?)))?;
                self.need(":")
                    .map_err(|error| error.help("write `given NAME: TYPE`, as in `given p: real in [0, 1]`"))?;
                Clause::Given(names, Box::new(self.domain()?))
            }
            "let" => Clause::Let(self.name("a name")?, self.definition()?),
            "assume" => Clause::Assume(self.expression()?),
            "claim" => Clause::Claim(self.expression()?),
            "constant" => {
                return self.listed(|parser| {
                    let name = parser.name("a name")?;
                    Ok(Clause::Constant(name, parser.eat(">=").then(|| parser.sum()).transpose()?))
                });
            }
            "horizon" | "states" | "actions" | "observations" | "episodes" => {
                self.eat("==");
                let size = Definition { parameters: Vec::new(), body: self.expression()? };
                Clause::Part(Name { text: (*word).to_owned(), span }, size)
            }
            _ => Clause::Part(Name { text: (*word).to_owned(), span }, self.definition()?),
        };
        Ok(vec![clause])
    }

    fn definition(&mut self) -> Parsed<Definition> {
        let parameters = self.bracketed(|parser| parser.name("a parameter"))?;
        self.need("==")?;
        Ok(Definition { parameters, body: self.expression()? })
    }

    fn domain(&mut self) -> Parsed<Domain> {
        let (start, mut words) = (self.span(), Vec::new());
        loop {
            let is_last = TYPES.iter().any(|word| self.sees(0, word));
            words.push((self.name("a type, such as `size` or `distribution(S)`")?, self.bracketed(Self::expression)?));
            if is_last || !self.sees_name(0) || self.sees(0, "like") {
                break;
            }
        }
        let like = self.eat("like").then(|| self.sum()).transpose()?;
        let is_whole = words.last().is_some_and(|(word, _)| ["integer", "size"].contains(&&*word.text.to_lowercase()));
        let within = match self.eat("in") {
            true if is_whole && !self.sees(0, "[") => Some(Within::Range(self.range()?)),
            true => Some(self.interval()?),
            false => None,
        };
        Ok(Domain { words, like, within, span: self.since(start) })
    }

    fn interval(&mut self) -> Parsed<Within> {
        let bracket = |parser: &mut Self, [closed, open]: [&str; 2]| match parser.eat(closed) {
            true => Ok(false),
            false if parser.eat(open) => Ok(true),
            false => Err(parser
                .expected(&format!("`{closed}` or `{open}`"))
                .help("an interval is written `[0, 1]` or `(0, 1/2]`")),
        };
        let is_open = bracket(self, ["[", "("])?;
        let lower = (self.sum()?, is_open);
        self.need(",")?;
        Ok(Within::Interval(Box::new([lower, (self.sum()?, bracket(self, ["]", ")"])?)])))
    }
}
