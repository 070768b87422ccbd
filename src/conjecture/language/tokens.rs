//! The words, numbers and signs of a conjecture.

use super::syntax::{Fault, Span};
use crate::error::quoted;
use winnow::ascii::{digit1, multispace0};
use winnow::combinator::{alt, not, opt};
use winnow::error::EmptyError;
use winnow::stream::Location;
use winnow::token::{any, one_of, take_while};
use winnow::{LocatingSlice, Parser};

type Input<'a> = LocatingSlice<&'a str>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    Number(&'a str),
    /// A name or a keyword.
    Word(&'a str),
    /// In its one standard spelling.
    Sign(&'static str),
    End,
}

/// Each spelling with the token that it stands for. None begins with one that comes before it.
const SPELLINGS: &[(&str, Token)] = &[
    ("==>", Token::Word("implies")),
    ("=>", Token::Word("implies")),
    ("->", Token::Word("implies")),
    ("⇒", Token::Word("implies")),
    ("&&", Token::Word("and")),
    ("||", Token::Word("or")),
    ("α", Token::Word("alpha")),
    ("γ", Token::Word("gamma")),
    ("==", Token::Sign("==")),
    ("=", Token::Sign("==")),
    ("!=", Token::Sign("!=")),
    ("≠", Token::Sign("!=")),
    ("!", Token::Word("not")),
    ("≤", Token::Sign("<=")),
    ("≥", Token::Sign(">=")),
    ("**", Token::Sign("^")),
    ("·", Token::Sign("*")),
    ("×", Token::Sign("*")),
    ("−", Token::Sign("-")),
];
const SIGNS: [&str; 17] = ["<=", ">=", "..", "<", ">", "+", "-", "*", "/", "^", "(", ")", "[", "]", ",", ":", "."];

fn number<'a>(input: &mut Input<'a>) -> Result<&'a str, EmptyError> {
    let mantissa = alt(((digit1, opt(('.', not('.'), opt(digit1)))).void(), ('.', digit1).void()));
    (mantissa, opt((one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1))).take().parse_next(input)
}

fn word<'a>(input: &mut Input<'a>) -> Result<&'a str, EmptyError> {
    let rest = take_while(0.., |c: char| c.is_ascii_alphanumeric() || c == '_');
    (one_of(|c: char| c.is_ascii_alphabetic()), rest).take().parse_next(input)
}

fn sign<'a>(input: &mut Input<'a>) -> Result<Token<'a>, EmptyError> {
    let mut all = SPELLINGS.iter().copied().chain(SIGNS.map(|sign| (sign, Token::Sign(sign))));
    let (mut spelling, token) = all.find(|(spelling, _)| input.starts_with(spelling)).ok_or(EmptyError)?;
    spelling.parse_next(input).map(|_| token)
}

/// The tokens, the last of which is [`Token::End`].
pub fn split(text: &str) -> Result<Vec<(Token<'_>, Span)>, Fault> {
    let (mut input, mut tokens) = (Input::new(text), Vec::new());
    loop {
        _ = multispace0::<_, EmptyError>(&mut input);
        let start = input.current_token_start();
        match alt((number.map(Token::Number), word.map(Token::Word), sign)).with_span().parse_next(&mut input) {
            Ok(found) => tokens.push(found),
            Err(EmptyError) => match any::<_, EmptyError>(&mut input) {
                Ok(c) if c.is_whitespace() || c == '\u{feff}' => {}
                Ok(c) => {
                    let span = start..start + c.len_utf8();
                    return Err(Fault::new(&span, format!("{} has no meaning here", quoted(&text[span.clone()]))));
                }
                Err(EmptyError) => {
                    tokens.push((Token::End, start..start));
                    return Ok(tokens);
                }
            },
        }
    }
}
