//! From tokens to a tree, by descent through the levels of precedence.

use super::syntax::{Binary, Fault, Quantifier, RELATIONS, Range, Span, Statement, Term, TermKind, Unary};
use super::tokens::{self, Token};
use crate::conjecture::Needs;
use crate::error::quoted;
use crate::exact::{count, parse_number};
use crate::limits;
use num_traits::Signed;

pub type Parsed<T> = Result<T, Fault>;

/// What stands between brackets can be either, until its use is seen.
pub enum Part {
    Term(Term),
    Statement(Statement, Span),
}

/// A variable, and the steps that the lists it indexes have in common: from `first` to H + `beyond`.
pub struct Scope<'a> {
    pub variable: &'a str,
    pub steps: Option<[i64; 2]>,
    /// Two comparisons have their lists at different steps.
    is_mixed: bool,
}

impl Scope<'_> {
    /// Keeps the steps from `first` to H + `beyond` alone.
    pub fn narrow(&mut self, [first, beyond]: [i64; 2]) {
        self.steps = Some(self.steps.map_or([first, beyond], |old| [old[0].max(first), old[1].min(beyond)]));
    }
}

pub struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token<'a>, Span)>,
    at: usize,
    depth: usize,
    pub scopes: Vec<Scope<'a>>,
    pub needs: Needs,
    /// How often a quantity is named.
    pub references: usize,
}

/// The statement, what it speaks of, and how many quantities it names.
pub fn parse(text: &str) -> Parsed<(Statement, Needs, usize)> {
    if let Some((end, _)) = text.char_indices().nth(limits::CONJECTURE_LENGTH) {
        return Err(Fault::new(
            &(end..end),
            format!("it is past the limit of {} characters", limits::CONJECTURE_LENGTH),
        ));
    }
    let tokens = tokens::split(text)?;
    let mut parser =
        Parser { text, tokens, at: 0, depth: 0, scopes: Vec::new(), needs: Needs::default(), references: 0 };
    let whole = parser.any()?;
    if parser.peek(0) != Token::End {
        return Err(parser.expected("an operator or the end"));
    }
    Ok((whole.statement()?, parser.needs, parser.references))
}

impl Part {
    pub fn term(self) -> Parsed<Term> {
        match self {
            Self::Term(term) => Ok(term),
            Self::Statement(_, span) => Err(Fault::new(&span, "this is true or false, where a number is needed")),
        }
    }

    fn statement(self) -> Parsed<Statement> {
        match self {
            Self::Statement(statement, _) => Ok(statement),
            Self::Term(term) => {
                Err(Fault::new(&term.span, "this is a number, where a comparison such as `x <= y` is needed"))
            }
        }
    }
}

impl<'a> Parser<'a> {
    pub fn peek(&self, ahead: usize) -> Token<'a> {
        self.tokens.get(self.at + ahead).map_or(Token::End, |(token, _)| *token)
    }

    pub fn span(&self) -> Span {
        self.tokens[self.at].1.clone()
    }

    /// From the start of `first` to the end of the last token read.
    pub fn since(&self, first: &Span) -> Span {
        first.start..self.tokens[self.at - 1].1.end
    }

    /// Whether the token that far ahead is this sign or keyword.
    pub fn sees(&self, ahead: usize, wanted: &str) -> bool {
        match self.peek(ahead) {
            Token::Sign(sign) => sign == wanted,
            Token::Word(word) => word.eq_ignore_ascii_case(wanted),
            Token::Number(_) | Token::End => false,
        }
    }

    pub fn eat(&mut self, wanted: &str) -> bool {
        let found = self.sees(0, wanted);
        self.at += usize::from(found);
        found
    }

    fn choose<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        choices.iter().find(|(sign, _)| self.eat(sign)).map(|(_, meaning)| *meaning)
    }

    pub fn need(&mut self, wanted: &str) -> Parsed<()> {
        if self.eat(wanted) { Ok(()) } else { Err(self.expected(&quoted(wanted))) }
    }

    pub fn word(&mut self, wanted: &str) -> Parsed<&'a str> {
        let Token::Word(word) = self.peek(0) else { return Err(self.expected(wanted)) };
        self.at += 1;
        Ok(word)
    }

    pub fn expected(&self, wanted: &str) -> Fault {
        let found = if self.peek(0) == Token::End { "the end".to_owned() } else { quoted(&self.text[self.span()]) };
        Fault::new(&self.span(), format!("expected {wanted}, found {found}"))
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth > limits::CONJECTURE_NESTING {
            return Err(Fault::new(
                &self.span(),
                format!("the nesting is past the limit of {} levels", limits::CONJECTURE_NESTING),
            ));
        }
        self.depth += 1;
        let found = read(self);
        self.depth -= 1;
        found
    }

    pub fn term(&mut self) -> Parsed<Term> {
        self.any()?.term()
    }

    fn any(&mut self) -> Parsed<Part> {
        self.nested(|parser| {
            let start = parser.span();
            let first = parser
                .joined("or", Quantifier::Some, |parser| parser.joined("and", Quantifier::Every, Self::negation))?;
            if !parser.eat("implies") {
                return Ok(first);
            }
            let both = Box::new([first.statement()?, parser.any()?.statement()?]);
            Ok(Part::Statement(Statement::Implies(both), parser.since(&start)))
        })
    }

    fn joined(&mut self, word: &str, quantifier: Quantifier, read: fn(&mut Self) -> Parsed<Part>) -> Parsed<Part> {
        let (start, first) = (self.span(), read(self)?);
        if !self.sees(0, word) {
            return Ok(first);
        }
        let mut all = vec![first.statement()?];
        while self.eat(word) {
            all.push(read(self)?.statement()?);
        }
        Ok(Part::Statement(Statement::Join(quantifier, all), self.since(&start)))
    }

    fn negation(&mut self) -> Parsed<Part> {
        let start = self.span();
        let statement = if self.eat("not") {
            Statement::Not(Box::new(self.nested(Self::negation)?.statement()?))
        } else if let Some(quantifier) = self.quantifier()? {
            let (range, body) = self.over()?;
            Statement::Over(quantifier, range, Box::new(body.statement()?))
        } else {
            return self.clause();
        };
        Ok(Part::Statement(statement, self.since(&start)))
    }

    /// A comparison or a term. Were the steps of two comparisons cut to those that they share, adding
    /// one to a false statement could make it true.
    fn clause(&mut self) -> Parsed<Part> {
        let earlier: Vec<_> = self.scopes.iter_mut().map(|scope| scope.steps.take()).collect();
        let part = self.comparison()?;
        for (scope, earlier) in self.scopes.iter_mut().zip(earlier) {
            let Some(earlier) = earlier else { continue };
            scope.is_mixed |= matches!(part, Part::Statement(..)) && scope.steps.is_some_and(|own| own != earlier);
            scope.narrow(earlier);
        }
        Ok(part)
    }

    fn comparison(&mut self) -> Parsed<Part> {
        let (start, first) = (self.span(), self.sum()?);
        let Some(relation) = self.choose(&RELATIONS) else { return Ok(first) };
        let (mut terms, mut relations) = (vec![first.term()?, self.sum()?.term()?], vec![relation]);
        while let Some(relation) = self.choose(&RELATIONS) {
            relations.push(relation);
            terms.push(self.sum()?.term()?);
        }
        Ok(Part::Statement(Statement::Compare(terms, relations), self.since(&start)))
    }

    fn quantifier(&mut self) -> Parsed<Option<Quantifier>> {
        if !self.eat("for") {
            return Ok(self.choose(&[("forall", Quantifier::Every)]));
        }
        let every = Quantifier::Every;
        let found = self.choose(&[("every", every), ("all", every), ("each", every), ("some", Quantifier::Some)]);
        found.map(Some).ok_or_else(|| self.expected("`every` or `some`"))
    }

    /// `h: BODY` or `h in FIRST..LAST: BODY`.
    pub fn over(&mut self) -> Parsed<(Box<Range>, Part)> {
        if matches!(self.peek(1), Token::Word(_)) && !self.sees(1, "in") {
            self.eat("step");
        }
        let (span, variable) = (self.span(), self.word("a name for the step, as in `for every h:`")?);
        self.check_free(variable, &span)?;
        let mut given = None;
        if self.eat("in") {
            let first = self.nested(Self::sum)?.term()?;
            self.need("..")?;
            given = Some((first, self.nested(Self::sum)?.term()?));
        }
        if !self.eat(",") {
            self.need(":")?;
        }
        self.scopes.push(Scope { variable, steps: None, is_mixed: false });
        let body = self.any()?;
        let scope = self.scopes.pop().expect("it was just pushed");
        if scope.is_mixed && given.is_none() {
            let cause = format!(
                "these comparisons have their lists at different steps; give a range, as in `{variable} in 1..H - 1`, or give each its own `for`"
            );
            return Err(Fault::new(&span, cause));
        }
        let [first, beyond] = scope.steps.unwrap_or([1, 0]);
        let term = |kind| Term { span: span.clone(), kind };
        let number = |n: i64| term(TermKind::Number(crate::exact::q(n, 1)));
        let end = TermKind::Chain(Box::new(term(TermKind::Size(3))), vec![(Binary::Add, number(beyond))]);
        let (first, last) = given.unwrap_or_else(|| (number(first), term(end)));
        Ok((Box::new(Range { variable: variable.to_owned(), first, last }), body))
    }

    fn sum(&mut self) -> Parsed<Part> {
        self.chain(&[("+", Binary::Add), ("-", Binary::Subtract)], |parser| {
            parser.chain(&[("*", Binary::Multiply), ("/", Binary::Divide)], Self::signed)
        })
    }

    fn chain(&mut self, signs: &[(&str, Binary)], read: fn(&mut Self) -> Parsed<Part>) -> Parsed<Part> {
        let (start, first, mut rest) = (self.span(), read(self)?, Vec::new());
        while let Some(operation) = self.choose(signs) {
            rest.push((operation, read(self)?.term()?));
        }
        if rest.is_empty() {
            return Ok(first);
        }
        self.built(&start, TermKind::Chain(Box::new(first.term()?), rest))
    }

    fn signed(&mut self) -> Parsed<Part> {
        let start = self.span();
        if let Some(is_minus) = self.choose(&[("-", true), ("+", false)]) {
            let term = self.nested(Self::signed)?.term()?;
            return self
                .built(&start, if is_minus { TermKind::Unary(Unary::Minus, Box::new(term)) } else { term.kind });
        }
        let base = self.atom()?;
        if !self.eat("^") {
            return Ok(base);
        }
        let exponent = self.nested(Self::signed)?.term()?;
        if matches!(&exponent.kind, TermKind::Number(x) if x.abs() > count(limits::CONJECTURE_EXPONENT)) {
            let cause = format!("the exponent is past the limit of ±{}", limits::CONJECTURE_EXPONENT);
            return Err(Fault::new(&exponent.span, cause));
        }
        self.built(&start, TermKind::Chain(Box::new(base.term()?), vec![(Binary::Power, exponent)]))
    }

    /// The term that ends here. One made of numbers alone is worked out at once, if it is rational.
    pub fn built(&self, start: &Span, kind: TermKind) -> Parsed<Part> {
        let mut term = Term { span: self.since(start), kind };
        if let Some(number) = super::evaluate::constant(&term).map_err(|cause| Fault::new(&term.span, cause))? {
            term.kind = TermKind::Number(number);
        }
        Ok(Part::Term(term))
    }

    fn atom(&mut self) -> Parsed<Part> {
        let start = self.span();
        if self.eat("(") {
            let inner = self.any()?;
            return self.need(")").map(|()| inner);
        }
        let Token::Number(digits) = self.peek(0) else { return self.named() };
        self.at += 1;
        self.built(
            &start,
            TermKind::Number(parse_number(digits).map_err(|cause| Fault::new(&start, cause.to_string()))?),
        )
    }
}
