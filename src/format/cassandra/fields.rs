//! The parts of a `T:`, `O:` or `R:` entry: the fields between its colons, and the numbers after them.

use super::tokens::{Token, Tokens};
use crate::base::error::{Error, Result};
use crate::exact::Q;
use crate::model::Names;

/// The words that stand for a row or a table.
const ROW_WORDS: [&str; 3] = ["uniform", "identity", "reset"];

/// The members named after a keyword, between colons; `None` is `*`.
pub fn subscripts(keyword: Token, tokens: &mut Tokens, sets: &[(&Names, &str)]) -> Result<Vec<Option<usize>>> {
    let mut found = Vec::new();
    for set in sets {
        if !found.is_empty() && !tokens.eat(":") {
            return Ok(found);
        }
        found.push(member(tokens, *set, found.len() + 1 == sets.len())?);
    }
    if has_another_field(*tokens) {
        let (keyword, most) = (keyword.text.to_ascii_uppercase(), if sets.len() == 3 { "three" } else { "four" });
        let fields = sets.iter().map(|(_, kind)| *kind).collect::<Vec<_>>().join(" : ");
        return Err(Error::at(tokens.last_line(), format!("`{keyword}:` has at most {most} fields: {fields}")));
    }
    Ok(found)
}

/// One field. What follows it needs no space before it where that is clear, as in `*-4` or `0-4`.
fn member(tokens: &mut Tokens, (names, kind): (&Names, &str), is_last: bool) -> Result<Option<usize>> {
    let before = *tokens;
    let word = tokens.word(&format!("a name or number for the {kind}"))?;
    let find = |text: &str| match text {
        "*" => Ok(None),
        _ => names.find(text, kind).map(Some).map_err(|cause| word.error(cause)),
    };
    find(word.text).or_else(|error| {
        let ends_fields = !tokens.eat(":");
        let length = field_before_value(word, is_last).filter(|_| ends_fields).ok_or(error)?;
        *tokens = before;
        tokens.take_part(length);
        find(&word.text[..length])
    })
}

/// The length of the field that a word begins with, if the rest of it is a value. An index before a signed number
/// could also be meant as a range, so only the last field, which takes a single number, is read so.
fn field_before_value(word: Token, is_last: bool) -> Option<usize> {
    let digits = word.text.bytes().take_while(u8::is_ascii_digit).count();
    let length = match word.text.starts_with('*') {
        true => 1,
        false if is_last && digits > 0 && word.text[digits..].starts_with(['+', '-']) => digits,
        false => return None,
    };
    let value = Token { text: &word.text[length..], ..word };
    (value.number().is_ok() || ROW_WORDS.iter().any(|row| value.is(row))).then_some(length)
}

/// Whether a colon comes next, and after it more than the one number that some writers put there.
fn has_another_field(mut ahead: Tokens) -> bool {
    if !ahead.eat(":") {
        return false;
    }
    let (Some(first), Some(second)) = (ahead.next(), ahead.next()) else { return false };
    first.is("*") || second.looks_numeric() || second.is(":") && !super::is_keyword(first)
}

/// The number that ends an entry. Some writers put a colon before it.
pub fn single(tokens: &mut Tokens) -> Result<Q> {
    tokens.eat(":");
    numbers(tokens, 1, 0, 1).map(|mut one| one.remove(0))
}

/// The next `wanted` numbers of an entry that needs `needed`, of which `before` have been read.
pub fn numbers(tokens: &mut Tokens, wanted: usize, before: usize, needed: usize) -> Result<Vec<Q>> {
    let mut next = |i: usize| match tokens.operand() {
        Some(word) => word.number(),
        None if needed == 1 => Err(Error::at(tokens.last_line(), "this entry lacks its number")),
        None => Err(Error::at(
            tokens.last_line(),
            format!("this entry has {} of the {needed} numbers that it needs", before + i),
        )),
    };
    (0..wanted).map(&mut next).collect()
}
