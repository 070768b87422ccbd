//! The file as a stream of words and colons. Line breaks matter only to comments and errors.

use crate::base::error::{Error, Result, quoted};
use crate::exact::{Q, parse_number};

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    pub line: usize,
}

impl Token<'_> {
    pub fn is(&self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word)
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::at(self.line, cause)
    }

    pub fn number(&self) -> Result<Q> {
        parse_number(self.text).map_err(|cause| self.error(cause))
    }

    pub fn is_digits(&self) -> bool {
        self.text.bytes().all(|b| b.is_ascii_digit())
    }

    /// Whether it is made of what numbers are made of, and so is no name.
    pub fn looks_numeric(&self) -> bool {
        !self.text.starts_with(['e', 'E']) && self.text.bytes().all(|b| b.is_ascii_digit() || b"+-./eE".contains(&b))
    }
}

#[derive(Clone, Copy)]
pub struct Tokens<'a> {
    rest: &'a str,
    line: usize,
    /// The line of the last token taken.
    taken: usize,
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let first = self.rest.chars().next()?;
            let ends_word = |c: char| c.is_whitespace() || c == ':' || c == '#';
            let length = match first {
                '#' => self.rest.find(['\n', '\r']).unwrap_or(self.rest.len()),
                _ if ends_word(first) => first.len_utf8(),
                _ => self.rest.find(ends_word).unwrap_or(self.rest.len()),
            };
            let text;
            (text, self.rest) = self.rest.split_at(length);
            self.line += usize::from(first == '\n' || first == '\r' && !self.rest.starts_with('\n'));
            if first != '#' && !first.is_whitespace() {
                self.taken = self.line;
                return Some(Token { text, line: self.line });
            }
        }
    }
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1, taken: 1 }
    }

    /// The line of the last token taken.
    pub fn last_line(&self) -> usize {
        self.taken
    }

    /// Takes the next token if it is `word`.
    pub fn eat(&mut self, word: &str) -> bool {
        let mut ahead = *self;
        let found = ahead.next().is_some_and(|token| token.is(word));
        if found {
            *self = ahead;
        }
        found
    }

    /// Takes the next token, which must be a word.
    pub fn word(&mut self, expected: &str) -> Result<Token<'a>> {
        match self.next() {
            Some(token) if token.text != ":" => Ok(token),
            Some(token) => Err(token.error(format!("expected {expected}, found {}", quoted(token.text)))),
            None => Err(Error::at(self.taken, format!("expected {expected}, but the file ends"))),
        }
    }

    /// Takes only the first bytes of the next token, and leaves the others as a token of their own.
    pub fn take_part(&mut self, length: usize) {
        let before = self.rest;
        if let Some(token) = self.next() {
            self.rest = &before[before.len() - self.rest.len() - token.text.len() + length..];
        }
    }

    /// Takes the next word, unless the file ends or another statement begins there.
    pub fn operand(&mut self) -> Option<Token<'a>> {
        let mut ahead = *self;
        let token = ahead.next()?;
        let after = ahead;
        let begins_statement =
            ahead.eat(":") || token.is("start") && (ahead.eat("include") || ahead.eat("exclude")) && ahead.eat(":");
        if token.text == ":" || begins_statement {
            return None;
        }
        *self = after;
        Some(token)
    }
}
