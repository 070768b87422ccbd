//! Numbers and arithmetic. Every bracket comes from the levels of the operands.

use super::math::{Height, Level, Math, ROUND, WIDEST};
use super::names::word;
use crate::exact::{Q, Z};
use num_integer::Integer;
use num_traits::{Pow, Signed, Zero};

/// A number with more zeros than this is written with a power of ten.
const MOST_ZEROS: i64 = 5;

/// As a decimal if it is one.
pub fn number(x: &Q) -> Math {
    if x.is_negative() {
        return negation(number(&-x));
    }
    let places = x.denom().bits();
    let (scaled, rest) = (x.numer() * Pow::pow(Z::from(10), places)).div_rem(x.denom());
    if x.is_zero() {
        return Math::new("0");
    } else if !rest.is_zero() {
        return quotient(digits(&x.numer().to_string()), digits(&x.denom().to_string()), false);
    }
    let scaled = scaled.to_string();
    let figures = scaled.trim_end_matches('0');
    let exponent = (scaled.len() - figures.len()) as i64 - places as i64;
    let whole = figures.len() as i64 + exponent;
    if exponent > MOST_ZEROS || -whole > MOST_ZEROS {
        let power = Math::new(format!("10^{{{}}}", whole - 1)).at(Level::Scripted);
        let mantissa = digits(format!("{}.{}", &figures[..1], &figures[1..]).trim_end_matches('.'));
        return if figures == "1" { power } else { mantissa.infix(r" \cdot ", power).at(Level::Product) };
    }
    digits(&match whole {
        _ if exponent >= 0 => format!("{figures}{}", "0".repeat(exponent as usize)),
        ..=0 => format!("0.{}{figures}", "0".repeat(-whole as usize)),
        _ => format!("{}.{}", &figures[..whole as usize], &figures[whole as usize..]),
    })
}

fn digits(text: &str) -> Math {
    if text.len() <= 24 { Math::new(text) } else { word("mathrm", text) }
}

fn is_numeral(x: &Math) -> bool {
    x.inks().all(|ink| ink.starts_with(r"\tfrac") || ink.chars().all(|c| c.is_ascii_digit() || c == '.'))
}

pub fn negation(x: Math) -> Math {
    let level = if x.level == Level::Quotient { Level::Sum } else { Level::Signed };
    Math::new("-").then(x.within(Level::Quotient).grouped()).at(level)
}

/// A large operator on the left is bracketed, unless the next term has one too.
pub fn sum(left: Math, sign: &str, right: Math) -> Math {
    let (left, right) = (left.within(Level::Sum), right.within(Level::Quotient));
    let left = if right.is_open { left } else { left.closed() };
    let left = if left.level > Level::Sum { left.grouped() } else { left };
    left.infix(&format!(" {sign} "), right).at(Level::Sum)
}

fn first_factor(x: Math) -> Math {
    if x.level == Level::Signed { x } else { x.within(Level::Product) }.closed()
}

/// The factors stand side by side, unless they could then be read as a call, a number or one name.
pub fn product(left: Math, right: Math, always_dotted: bool) -> Math {
    let (left, right) = (first_factor(left), right.within(Level::Factor));
    let (last, first) = (left.inks().next_back().unwrap_or_default(), right.inks().next().unwrap_or_default());
    let starts = |starts: &[&str]| starts.iter().any(|start| first.starts_with(start));
    let is_dotted = always_dotted
        || first.starts_with(|c: char| c.is_ascii_digit())
        || starts(&[r"\frac", r"\tfrac", r"\mathbf{0}", r"\mathbf{1}", r"\mathrm"]) && is_numeral_last(last)
        || starts(&["(", r"\bigl(", r"\biggl(", r"\Biggl(", r"\left("]) && !(left.width < WIDEST && is_numeral(&left))
        || first.ends_with(r"\lvert ") && left.inks().rev().take(64).any(|ink| ink.contains(r"\rvert"))
        || last.contains(r"\mathsf");
    let level = left.level.min(Level::Product);
    let left = if left.level > Level::Product { left.grouped() } else { left };
    if is_dotted { left.infix(r" \cdot ", right) } else { left.or_break(r"\cdot ").and(r"\,").then(right.grouped()) }
        .at(level)
}

fn is_numeral_last(ink: &str) -> bool {
    ink.ends_with(|c: char| c.is_ascii_digit()) || ink.contains("frac{")
}

pub fn quotient(above: Math, below: Math, is_in_script: bool) -> Math {
    // Two bars of one length would not show which is the main one.
    let [above, below] = [above, below].map(|half| {
        let has_bar = half.level == Level::Factor && half.inks().next().is_some_and(|ink| ink.starts_with(r"\frac"));
        if has_bar { half.fenced(ROUND) } else { half }
    });
    let (width, height) = (above.width.max(below.width) + 0.3, above.height.max(below.height));
    if is_in_script || width > WIDEST || height == Height::Tall {
        let above = first_factor(above);
        let level = if above.level == Level::Signed { Level::Sum } else { Level::Quotient };
        return above.infix("/", below.within(Level::Scripted)).at(level);
    }
    if [&above, &below].iter().all(|half| half.width < 1.2 && half.tex().bytes().all(|c| c.is_ascii_digit())) {
        let tex = format!(r"\tfrac{{{}}}{{{}}}", above.tex(), below.tex());
        return Math::sized(width, 1.0, Height::Bracketed, tex).at(Level::Factor);
    }
    let tex = format!(r"\frac{{{}}}{{{}}}", above.displayed(), below.displayed());
    let height = if height == Height::Stacked { Height::Tall } else { Height::Stacked };
    Math::sized(width, above.lines() + below.lines(), height, tex).at(Level::Factor)
}

pub fn power(base: Math, exponent: Math) -> Math {
    if !exponent.fits_script() {
        return word("operatorname", "power").applied(vec![base, exponent]);
    }
    base.within(Level::Atom).then(exponent.script("^")).at(Level::Scripted)
}

pub fn root(x: Math) -> Math {
    if x.width > WIDEST {
        return x.fenced(ROUND).and("^{1/2}").at(Level::Scripted);
    }
    let height = x.height.max(Height::Bracketed);
    Math::sized(x.width + 1.1, x.lines() + 0.2, height, format!(r"\sqrt{{{}}}", x.tex())).at(Level::Scripted)
}
