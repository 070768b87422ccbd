//! The statements of a Cassandra file.

use super::entries::{Entries, Layout, Whole};
use super::fields::{numbers, single, subscripts};
use super::tokens::{Token, Tokens};
use super::{HORIZON_COMMENT, KEYWORDS, is_keyword};
use crate::base::error::{Error, Result, quoted, unknown};
use crate::base::limits;
use crate::exact::sparse::{self, Sparse};
use crate::exact::{Q, count};
use crate::format::rows::Rows;
use crate::format::{DEFAULT_HORIZON, Loaded, ReadOptions};
use crate::model::{Names, Pomdp, Reward, Rule, Shape, Steps, check_horizon, oversize};
use num_traits::{One, Signed};
use std::collections::BTreeSet;
use std::rc::Rc;

const KINDS: [&str; 3] = ["state", "action", "observation"];

pub fn read(text: &str, options: &ReadOptions) -> Result<Loaded> {
    let mut file = File::default();
    let mut tokens = Tokens::new(text);
    while let Some(keyword) = tokens.next() {
        file.statement(keyword, &mut tokens).map_err(|error| stray_statement(text, &error).unwrap_or(error))?;
    }
    let horizon = options.horizon.or(stated_horizon(text)?);
    let (pomdp, warnings) = file.finish(horizon.unwrap_or(DEFAULT_HORIZON), options, tokens.last_line())?;
    Ok(Loaded { model: pomdp.into(), warnings, horizon_assumed: horizon.is_none() })
}

/// The true cause of an error on a line that begins like `label 0:`. Its first word passes for one more name of the
/// statement before it, so the reader stumbles only later.
fn stray_statement(text: &str, error: &Error) -> Option<Error> {
    let line = error.line()?;
    let words: Vec<_> =
        Tokens::new(text).skip_while(|word| word.line < line).take_while(|word| word.line == line).collect();
    let head = &words[..words.iter().position(|word| word.is(":"))?];
    let &[first, .., last] = head else { return None };
    if first.looks_numeric() || is_keyword(last) || last.is("include") || last.is("exclude") {
        return None;
    }
    let cause = match is_keyword(first) {
        true => format!("{} needs a colon after it", quoted(first.text)),
        false => unknown("statement", first.text, KEYWORDS),
    };
    Some(first.error(cause))
}

fn stated_horizon<'a>(text: &'a str) -> Result<Option<usize>> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let stated = |(line, number): (&'a str, usize)| {
        let (label, word) = line.split_once(':').filter(|_| line.trim_start().starts_with('#'))?;
        let bare = |text: &str| text.replace(|c: char| c.is_whitespace() || c == ':', "");
        bare(label).eq_ignore_ascii_case(&bare(HORIZON_COMMENT)).then(|| (word.trim(), number))
    };
    let found = lines.zip(1..).find_map(stated);
    let read = |(word, line): (&str, usize)| {
        let horizon =
            word.parse().map_err(|_| Error::at(line, format!("the horizon {} is not a whole number", quoted(word))))?;
        check_horizon(horizon).map_err(|cause| Error::at(line, cause))
    };
    found.map(read).transpose()
}

/// A `start` statement, which is read once the states are known.
struct Start<'a> {
    line: usize,
    /// `Some(true)` for `include`, `Some(false)` for `exclude`.
    includes: Option<bool>,
    words: Vec<Token<'a>>,
}

#[derive(Default)]
struct File<'a> {
    discount: Option<Q>,
    minimise: Option<bool>,
    /// States, actions and observations.
    sets: [Option<Rc<Names>>; 3],
    start: Option<Start<'a>>,
    transitions: Entries,
    emissions: Entries,
    rules: Vec<Rule>,
    /// Names that begin a line as `start` or `values` would, had it lost its colon.
    suspects: Vec<(&'static str, Token<'a>)>,
}

fn set_once<T>(slot: &mut Option<T>, value: T, keyword: Token) -> Result<()> {
    slot.replace(value).map_or(Ok(()), |_| Err(keyword.error(format!("{} is given twice", quoted(keyword.text)))))
}

/// The other statements cannot pass for names: they hold numbers or colons, or must be there.
fn lost_statements<'a>(names: &[Token<'a>]) -> impl Iterator<Item = (&'static str, Token<'a>)> {
    (1..names.len()).filter(|&i| names[i].line > names[i - 1].line).filter_map(|i| {
        let name = names[i];
        let head = name.text.split('=').next()?;
        let goes_on = head != name.text || names.get(i + 1).is_some_and(|next| next.line == name.line);
        let keyword = ["start", "values"].into_iter().find(|keyword| goes_on && keyword.eq_ignore_ascii_case(head))?;
        Some((keyword, name))
    })
}

impl<'a> File<'a> {
    fn statement(&mut self, keyword: Token<'a>, tokens: &mut Tokens<'a>) -> Result<()> {
        let includes = [("include", true), ("exclude", false)]
            .into_iter()
            .find(|(word, _)| keyword.is("start") && tokens.eat(word));
        if !tokens.eat(":") {
            let hint = if keyword.number().is_ok() { ": the entry before it has too many numbers" } else { "" };
            return Err(
                keyword.error(format!("expected a statement such as `T:`, found {}{hint}", quoted(keyword.text)))
            );
        }
        match keyword.text.to_ascii_lowercase().as_str() {
            "discount" => {
                let word = tokens.word("a number")?;
                let discount = word.number()?;
                if discount.is_negative() || discount > Q::one() {
                    return Err(word.error(format!("the discount must be from 0 to 1, not {}", quoted(word.text))));
                }
                set_once(&mut self.discount, discount, keyword)
            }
            "values" => match tokens.word("`reward` or `cost`")? {
                word if word.is("reward") || word.is("rewards") => set_once(&mut self.minimise, false, keyword),
                word if word.is("cost") || word.is("costs") => set_once(&mut self.minimise, true, keyword),
                word => Err(word.error(format!("`values` must be `reward` or `cost`, not {}", quoted(word.text)))),
            },
            "states" => self.declare(0, keyword, tokens),
            "actions" => self.declare(1, keyword, tokens),
            "observations" => self.declare(2, keyword, tokens),
            "start" => {
                let words = std::iter::from_fn(|| tokens.operand()).take(limits::SIZE + 1).collect();
                set_once(&mut self.start, Start { line: keyword.line, includes: includes.map(|(_, is)| is), words }, keyword)
            }
            "t" | "o" => self.probabilities(keyword, tokens),
            "r" => self.rewards(keyword, tokens),
            "oo" => Err(keyword.error("`OO:` is a private extension, in which an observation depends on the previous state too; it is not supported")),
            "costs" => Err(keyword.error("`costs:` is a private extension for constrained models; it is not supported")),
            _ => Err(keyword.error(unknown("statement", keyword.text, KEYWORDS))),
        }
    }

    fn declare(&mut self, which: usize, keyword: Token, tokens: &mut Tokens<'a>) -> Result<()> {
        let kind = KINDS[which];
        let words: Vec<_> = std::iter::from_fn(|| tokens.operand()).take(limits::SIZE + 1).collect();
        self.suspects.extend(lost_statements(&words));
        let names = match words[..] {
            [size] if size.is_digits() => Names::check_count(size.text.parse().ok(), kind).map(Names::numbered),
            [size, extra, ..] if size.is_digits() && !extra.looks_numeric() => {
                let hint = if extra.line == size.line { "; a name cannot be a number" } else { "" };
                let found = quoted(extra.text);
                return Err(
                    extra.error(format!("expected a statement after the number of {kind}s, found {found}{hint}"))
                );
            }
            _ if !words.is_empty() && words.iter().enumerate().all(|(i, word)| word.text == i.to_string()) => {
                Names::check_count(Some(words.len()), kind).map(Names::numbered)
            }
            _ => {
                if let Some(word) = words.iter().find(|word| word.looks_numeric() || word.is("*")) {
                    let why = if word.is("*") { "it stands for all of them" } else { "a name cannot be a number" };
                    let fault = match words.len() {
                        1 => format!("is neither a number of {kind}s nor a name"),
                        _ => format!("is among the names of the {kind}s, but {why}"),
                    };
                    return Err(word.error(format!("{} {fault}", quoted(word.text))));
                }
                Names::named(words.iter().map(|word| word.text.to_owned()).collect(), kind)
            }
        };
        set_once(&mut self.sets[which], Rc::new(names.map_err(|cause| keyword.error(cause))?), keyword)?;
        let [states, actions, observations] =
            self.sets.each_ref().map(|set| set.as_ref().map_or(1, |names| names.len()));
        oversize(states, actions, observations).map_or(Ok(()), |cause| Err(keyword.error(cause)))
    }

    /// The states, actions and observations, which must have been declared by `line`.
    fn sets(&self, line: usize) -> Result<[Rc<Names>; 3]> {
        let get = |which: usize| {
            let hint = if which == 2 { "; a plain MDP is not supported" } else { "" };
            self.sets[which]
                .clone()
                .ok_or_else(|| Error::at(line, format!("`{}s:` is missing before this point{hint}", KINDS[which])))
        };
        Ok([get(0)?, get(1)?, get(2)?])
    }

    fn probabilities(&mut self, keyword: Token, tokens: &mut Tokens) -> Result<()> {
        let [states, actions, observations] = self.sets(keyword.line)?;
        let is_transition = keyword.is("t");
        let columns = if is_transition { (&*states, "state") } else { (&*observations, "observation") };
        let entries = if is_transition { &mut self.transitions } else { &mut self.emissions };
        let (width, line) = (columns.0.len(), keyword.line);
        let at = subscripts(keyword, tokens, &[(&actions, "action"), (&states, "state"), columns])?;
        let row = [at[0], at.get(1).copied().flatten()];
        match at[..] {
            [_, _, Some(column)] => entries.set_cell(row, line, column, single(tokens)?),
            [_, _, None] => entries.set_row(row, line, Whole::Fill(single(tokens)?))?,
            _ if tokens.eat("uniform") => entries.set_row(row, line, Whole::Fill(count(width).recip()))?,
            _ if is_transition && tokens.eat("reset") => entries.set_row(row, line, Whole::Reset)?,
            [_] if tokens.eat("identity") => {
                if width != states.len() {
                    return Err(keyword.error(format!(
                        "`identity` needs as many observations as states, not {width} and {}",
                        states.len()
                    )));
                }
                entries.set_row(row, line, Whole::Identity)?;
            }
            [action] => {
                for s in 0..states.len() {
                    let given = numbers(tokens, width, s * width, states.len() * width)?;
                    entries.set_row([action, Some(s)], tokens.last_line(), Whole::Given(sparse::from_dense(given)))?;
                }
            }
            _ => {
                let given = numbers(tokens, width, 0, width)?;
                entries.set_row(row, tokens.last_line(), Whole::Given(sparse::from_dense(given)))?;
            }
        }
        Ok(())
    }

    fn rewards(&mut self, keyword: Token, tokens: &mut Tokens) -> Result<()> {
        let [states, actions, observations] = self.sets(keyword.line)?;
        let at = subscripts(
            keyword,
            tokens,
            &[(&actions, "action"), (&states, "state"), (&states, "state"), (&observations, "observation")],
        )?;
        let (width, rules) = (observations.len(), &mut self.rules);
        let next_states = match at[..] {
            [action, state, next, observation] => {
                rules.push(Rule { when: [action, state, next, observation], value: single(tokens)? });
                Vec::new()
            }
            [_, _, next] => vec![next],
            [_, _] => (0..states.len()).map(Some).collect(),
            _ => return Err(keyword.error("`R:` needs at least an action and a state")),
        };
        for (i, &next) in next_states.iter().enumerate() {
            let row = numbers(tokens, width, i * width, next_states.len() * width)?;
            rules.extend(
                row.into_iter().enumerate().map(|(o, value)| Rule { when: [at[0], at[1], next, Some(o)], value }),
            );
            Rows::default().reserve(rules.len(), || keyword.line)?;
        }
        Ok(())
    }

    fn finish(self, horizon: usize, options: &ReadOptions, last_line: usize) -> Result<(Pomdp, Vec<String>)> {
        let is_missing = |keyword| if keyword == "start" { self.start.is_none() } else { self.minimise.is_none() };
        if let Some((keyword, name)) = self.suspects.iter().find(|(keyword, _)| is_missing(*keyword)) {
            return Err(name.error(format!(
                "did you mean `{keyword}:`? If {} is a name, move it to the line before",
                quoted(name.text)
            )));
        }
        let [states, actions, observations] = self.sets(last_line)?.map(Rc::unwrap_or_clone);
        let mut rows = Rows::new(options);
        let start = self
            .start
            .as_ref()
            .map_or_else(|| Ok(uniform(0..states.len())), |start| start.belief(&states, &mut rows))?;
        let layout = |kind, width| Layout { kind, actions: &actions, states: &states, width, start: &start, last_line };
        let (moving, emitting) = (layout("transition", states.len()), layout("observation", observations.len()));
        self.transitions.reserve(&moving, &mut rows)?;
        self.emissions.reserve(&emitting, &mut rows)?;
        let transition = Steps::every(self.transitions.resolve(&moving, &mut rows)?);
        let emission = Steps::every(Pomdp::merge_emissions(self.emissions.resolve(&emitting, &mut rows)?));
        rows.begin_table();
        rows.admit(self.rules.iter().map(|rule| &rule.value), || last_line)?;
        let repairs = rows.finish()?;
        let defaults = [
            self.discount.is_none().then(|| "there is no `discount:`, so it is 1".to_owned()),
            self.minimise.is_none().then(|| "there is no `values:`, so they are rewards".to_owned()),
            self.rules.is_empty().then(|| "there is no `R:`, so every reward is 0".to_owned()),
        ];
        let pomdp = Pomdp {
            silent_start: true,
            reward: Reward { rules: self.rules, ..Reward::default() },
            discount: self.discount.unwrap_or_else(Q::one),
            minimise: self.minimise.unwrap_or(false),
            ..Pomdp::new(Shape { horizon, actions, observations }, states, start, emission, transition)
        };
        Ok((pomdp, defaults.into_iter().flatten().chain(repairs).collect()))
    }
}

impl Start<'_> {
    fn belief(&self, states: &Names, rows: &mut Rows) -> Result<Sparse<Q>> {
        let n = states.len();
        if self.includes.is_none() {
            match self.words[..] {
                [word] if word.is("uniform") => return Ok(uniform(0..n)),
                [word] if word.is_digits() && (n > 1 || word.is("0")) => {}
                ref words if words.first().is_none_or(Token::looks_numeric) => {
                    let given = words.iter().map(Token::number).collect::<Result<Vec<_>>>()?;
                    if given.len() != n {
                        return Err(Error::at(
                            self.line,
                            format!("the start belief has length {}, but the number of states is {n}", given.len()),
                        ));
                    }
                    return rows.law(sparse::from_dense(given), || self.line, || "the start belief".to_owned());
                }
                _ => {}
            }
        }
        let find = |word: &Token| states.find(word.text, "state").map_err(|cause| word.error(cause));
        let listed = self.words.iter().map(find).collect::<Result<BTreeSet<_>>>()?;
        let belief = uniform((0..n).filter(|s| listed.contains(s) == self.includes.unwrap_or(true)));
        if belief.is_empty() {
            return Err(Error::at(self.line, "the start belief has no states, so it sums to 0, not 1"));
        }
        Ok(belief)
    }
}

fn uniform(states: impl Iterator<Item = usize> + Clone) -> Sparse<Q> {
    let share = count(states.clone().count().max(1)).recip();
    states.map(|s| (s, share.clone())).collect()
}
