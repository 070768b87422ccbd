//! The formulas in a report's plain text, for the forms that typeset them.
//!
//! Reports write mathematics as a terminal shows it, as in `α=1/3 ≈ 0.333333` or `A^(m-1)`. A word is a formula
//! only if all of it reads as one, and it is none of the user's names. All else stays text.

mod formula;

pub use formula::Atom;

use std::collections::HashSet;

#[derive(Clone, Debug, PartialEq)]
pub enum Span {
    Text(String),
    /// What stood between backticks, and the flags of a command.
    Code(String),
    Formula(Vec<Atom>),
}

/// What stands between two spaces, where those within a formula do not count.
pub type Word = Vec<Span>;

/// The words of the user's names, which stay text even if they read as formulas.
#[derive(Clone, Default)]
pub struct Verbatim(HashSet<String>);

fn bare(word: &str) -> &str {
    word.trim_matches(|c| "(){}[],;:.".contains(c))
}

impl<S: AsRef<str>> Extend<S> for Verbatim {
    fn extend<I: IntoIterator<Item = S>>(&mut self, names: I) {
        for name in names {
            let words = name.as_ref().split_whitespace().map(bare);
            self.0.extend(words.filter(|word| !word.bytes().all(|c| c.is_ascii_digit())).map(str::to_owned));
        }
    }
}

/// A word with the punctuation around it set apart.
struct Token<'a> {
    before: &'a str,
    core: &'a str,
    after: &'a str,
    atoms: Option<Vec<Atom>>,
    is_code: bool,
}

impl<'a> Token<'a> {
    fn new(word: &'a str, verbatim: &Verbatim) -> Self {
        let excess = |text: &str, one: char, other: char| text.matches(one).count() > text.matches(other).count();
        let (mut start, mut end) = (0, word.len());
        loop {
            let core = &word[start..end];
            match (core.chars().next(), core.chars().next_back()) {
                (_, Some(',' | ';' | ':' | '.')) => end -= 1,
                (_, Some(')')) if excess(core, ')', '(') => end -= 1,
                (_, Some('}')) if excess(core, '}', '{') => end -= 1,
                (Some('('), _) if excess(core, '(', ')') => start += 1,
                (Some('{'), _) => start += 1,
                _ => break,
            }
        }
        let (is_name, is_code) = (verbatim.0.contains(bare(word)), word[start..end].starts_with("--"));
        let read = |end: usize| Some((end, formula::read(&word[start..end])?));
        // As in "ε-optimal".
        let prefix = || {
            let (first, rest) = word[start..end].split_once('-')?;
            (rest.len() > 2 && rest.bytes().all(|c| c.is_ascii_lowercase())).then(|| read(start + first.len()))?
        };
        let found = if is_name || is_code { None } else { read(end).or_else(prefix) };
        let (end, atoms) = found.map_or((end, None), |(end, atoms)| (end, Some(atoms)));
        Self {
            before: &word[..start],
            core: &word[start..end],
            after: &word[end..],
            atoms,
            is_code: is_code && !is_name,
        }
    }

    fn is_operator(&self) -> bool {
        matches!(self.atoms.as_deref(), Some([sign]) if sign.is_relation() || sign.is_operation())
    }

    /// Whether both are formulas, with only a space between them.
    fn touches(&self, next: &Self) -> bool {
        self.atoms.is_some() && next.atoms.is_some() && self.after.is_empty() && next.before.is_empty()
    }
}

/// Whether a word that reads as a formula is English here: an article, a dash, or the letter of an appendix.
fn is_english(tokens: &[Token], at: usize) -> bool {
    let (last, own, next) = (at.checked_sub(1).map(|at| &tokens[at]), &tokens[at], tokens.get(at + 1));
    let neighbours = [last.filter(|last| last.touches(own)), next.filter(|next| own.touches(next))];
    let is_operand = tokens.len() == 1 || neighbours.into_iter().flatten().any(Token::is_operator);
    match own.core {
        "-" | "+" | "*" | "/" => neighbours.iter().any(Option::is_none),
        "a" => !is_operand,
        "A" | "I" => !is_operand && own.after.is_empty() && last.is_none_or(|last| last.after.ends_with(['.', ':'])),
        _ => last.is_some_and(|last| last.core == "Appendix"),
    }
}

fn without_code(text: &str, verbatim: &Verbatim) -> Vec<Word> {
    let mut tokens: Vec<_> = text.split_whitespace().map(|word| Token::new(word, verbatim)).collect();
    for at in 0..tokens.len() {
        if is_english(&tokens, at) {
            tokens[at].atoms = None;
        }
    }
    let mut joined = Vec::<Token>::new();
    for token in tokens {
        if let Some(last) = joined.last_mut().filter(|_| token.before.is_empty())
            && let (Some(left), Some(right)) = (&mut last.atoms, &token.atoms)
        {
            let is_sign = |atom: Option<&Atom>| atom.is_some_and(|atom| atom.is_relation() || atom.is_operation());
            let states = |atoms: &[Atom]| atoms.iter().skip(1).any(Atom::is_relation);
            let continues = match last.after {
                "" => is_sign(left.last()) || token.is_operator(),
                "," => formula::is_open(left),
                _ => false,
            };
            if continues {
                left.extend((last.after == ",").then_some(Atom::Sign(',')).into_iter().chain(right.clone()));
                last.after = token.after;
                continue;
            } else if last.after.is_empty() && states(left) && states(right) {
                last.after = ",";
            }
        }
        joined.push(token);
    }
    let word = |Token { before, core, after, atoms, is_code }: Token| {
        let core = match atoms {
            Some(atoms) => Span::Formula(formula::with_fractions(&atoms)),
            None if is_code => Span::Code(core.to_owned()),
            None => return vec![Span::Text([before, core, after].concat())],
        };
        let text = |text: &str| (!text.is_empty()).then(|| Span::Text(text.to_owned()));
        text(before).into_iter().chain([core]).chain(text(after)).collect()
    };
    joined.into_iter().map(word).collect()
}

pub fn words(text: &str, verbatim: &Verbatim) -> Vec<Word> {
    let has_code = text.matches('`').count().is_multiple_of(2) && !verbatim.0.iter().any(|name| name.contains('`'));
    if !has_code {
        return without_code(text, verbatim);
    }
    let (mut all, mut is_word_open) = (Vec::<Word>::new(), false);
    for (place, part) in text.split('`').enumerate() {
        let mut own = match place % 2 {
            0 => without_code(part, verbatim).into_iter(),
            _ => Vec::from_iter(part.split_whitespace().map(|word| vec![Span::Code(word.to_owned())])).into_iter(),
        };
        if let Some(last) = all.last_mut().filter(|_| is_word_open && !part.starts_with(char::is_whitespace)) {
            last.extend(own.next().into_iter().flatten());
        }
        all.extend(own);
        is_word_open = !part.ends_with(char::is_whitespace);
    }
    all
}

/// Text in which nothing is a formula.
pub fn literal(text: &str) -> Vec<Word> {
    text.split_whitespace().map(|word| vec![Span::Text(word.to_owned())]).collect()
}
