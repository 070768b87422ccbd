//! Words and their formulas as LaTeX, with about how wide they are in Computer Modern.

use crate::lemma::tex::greek_command;
use crate::report::Style;
use crate::report::prose::{self, Atom, Span, Verbatim, Word};
use itertools::Itertools;

/// In a table or a sentence, a fraction with more digits gives way to its decimal.
const MOST_DIGITS: usize = 8;
/// The ems of a word or formula in a paragraph that are kept on one line.
const WIDEST_IN_PARAGRAPH: f32 = 14.0;
pub const SPACE: f32 = 0.34;
const SCRIPT: f32 = 0.87;

/// The characters that are set in math mode, beside the Greek letters, each with its command.
const SYMBOLS: &str = r#"≈:\approx ≤:\le ≥:\ge ≠:\ne ∈:\in ×:\times ·:\cdot −:- ±:\pm …:\dots ⋯:\cdots √:\surd ‖:\| <:< >:> |:|
    \:\backslash ~:\sim {:\{ }:\} ⌈:\lceil ⌉:\rceil ∞:\infty ⊤:\top ⊗:\otimes →:\to ′:{}' ":{}'' 𝕆:\mathbb{O} ᵀ:{}^\top
    ⁺:{}^+ ⁻:{}^- ⁿ:{}^n ⁰:{}^0 ¹:{}^1 ²:{}^2 ³:{}^3 ⁴:{}^4 ⁵:{}^5 ⁶:{}^6 ⁷:{}^7 ⁸:{}^8 ⁹:{}^9
    ₀:{}_0 ₁:{}_1 ₂:{}_2 ₃:{}_3 ₄:{}_4 ₅:{}_5 ₆:{}_6 ₇:{}_7 ₈:{}_8 ₉:{}_9"#;
/// The Latin letters up to U+017F that LaTeX's default fonts lack.
const NOT_IN_FONTS: &str = "ÐðÞþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ";
const COMBINING_HAT: char = '\u{302}';

fn symbol(c: char) -> Option<String> {
    let listed = || SYMBOLS.split_whitespace().find_map(|entry| entry.strip_prefix(c)?.strip_prefix(':'));
    match c.is_ascii_alphanumeric() {
        true => None,
        false => greek_command(c).map(|name| format!(r"\{name}")).or_else(|| listed().map(str::to_owned)),
    }
}

/// A character as text, with its width. One that the default fonts lack is shown by its code point.
fn character(c: char) -> (String, f32) {
    let width = match c {
        'i' | 'l' | '.' | ',' | ':' | ';' | '\'' | '!' | '[' | ']' => 0.28,
        'f' | 'j' | '-' => 0.34,
        'r' | 's' | 't' | 'I' | '(' | ')' | '_' => 0.4,
        'c' | 'e' | 'z' => 0.45,
        'a' | 'g' | 'o' | '0'..='9' | '/' | '*' => 0.5,
        'm' | 'w' | '%' | '#' => 0.84,
        'a'..='z' => 0.56,
        'M' | 'W' => 1.03,
        _ if c.is_ascii() => 0.79,
        _ => 1.03,
    };
    match (c, symbol(c)) {
        (_, Some(math)) => (format!("${math}$"), if c == '…' { 1.4 } else { 0.9 }),
        ('&' | '%' | '$' | '#' | '_', _) => (format!("\\{c}"), width),
        ('^' | COMBINING_HAT, _) => (r"\^{}".to_owned(), width),
        // Braces keep these from being read as an option of the line break before, or as a ligature.
        ('[' | '*' | '`', _) => (format!("{{{c}}}"), width),
        (' '..='~' | '—' | '‘' | '’', _) => (c.to_string(), width),
        ('–', _) => ("--".to_owned(), 0.5),
        ('“', _) => ("``".to_owned(), 0.5),
        ('”', _) => ("''".to_owned(), 0.5),
        ('À'..='ſ', _) if c.is_alphabetic() && !NOT_IN_FONTS.contains(c) => (c.to_string(), width),
        _ => (format!("{{[U+{:04X}]}}", u32::from(c)), 4.9),
    }
}

/// Each character, or letter with its hat, with its LaTeX and its width.
fn characters(text: &str, is_code: bool) -> Vec<(char, String, f32)> {
    let (mut all, mut rest) = (Vec::new(), text.chars().peekable());
    while let Some(c) = rest.next() {
        let (tex, width) = character(c);
        let letter = if c.is_ascii_alphabetic() { Some(c.to_string()) } else { greek_command(c).and(symbol(c)) };
        all.push(match letter.filter(|_| rest.peek() == Some(&COMBINING_HAT)) {
            Some(letter) => (rest.next().unwrap_or(c), format!(r"$\hat{{{letter}}}$"), 1.1),
            None if c == '-' && rest.peek() == Some(&'-') => (c, "-{}".to_owned(), 0.53),
            None => (c, tex, if is_code { width.max(0.53) } else { width }),
        });
    }
    all
}

/// With places to break wherever more than `room` ems would have none.
fn escaped(text: &str, is_code: bool, room: f32) -> String {
    let all = characters(text, is_code);
    let mut tex = String::new();
    // TeX breaks a word after a hyphen by itself, but not in a typewriter font.
    for part in all.split_inclusive(|(c, ..)| *c == '-' && !is_code) {
        let (is_wide, mut run) = (part.iter().map(|(.., width)| width).sum::<f32>() > room, 0.0);
        for (c, own, width) in part {
            if run + width > room {
                (tex, run) = (tex + r"\allowbreak{}", 0.0);
            }
            tex += own;
            run = if is_wide && "._/:,-".contains(*c) { f32::INFINITY } else { run + width };
        }
    }
    if is_code { format!(r"\texttt{{{tex}}}") } else { tex }
}

/// Whether the sign at this place has nothing on its left to join.
fn is_prefix(atoms: &[Atom], at: usize) -> bool {
    atoms[..at].last().is_none_or(|last| last.is_relation() || matches!(last, Atom::Sign(',' | '(' | '[')))
}

pub fn formula_width(atoms: &[Atom]) -> f32 {
    let digits = |text: &str| text.chars().map(|c| character(c).1).sum::<f32>();
    let width = |(at, atom): (usize, &Atom)| match atom {
        Atom::Number(text) => digits(text),
        Atom::Name(text) => digits(text) + 0.35,
        Atom::Scientific(mantissa, power) => {
            let sign = if power.starts_with('-') { 0.5 } else { 0.0 };
            (if mantissa == "1" { 1.1 } else { digits(mantissa) + 2.35 }) + SCRIPT * (digits(power) + sign)
        }
        Atom::Fraction(top, bottom) => SCRIPT * digits(top).max(digits(bottom)) + 0.3,
        Atom::Variable('M' | 'W') => 1.1,
        Atom::Variable(letter) if letter.is_uppercase() || *letter == 'm' => 0.92,
        Atom::Variable(_) => 0.66,
        Atom::Sign('(' | ')' | '[' | ']' | '|' | '′') => 0.4,
        Atom::Sign(',' | '/' | '‖') => 0.5,
        Atom::Sign(_) if is_prefix(atoms, at) => 1.1,
        Atom::Sign(_) => 1.4,
        Atom::Raised(inner) | Atom::Lowered(inner) => SCRIPT * formula_width(inner) + 0.1,
    };
    atoms.iter().enumerate().map(width).sum()
}

/// For math mode. If it `breaks`, a line may end between any two of its parts, and within a long number.
pub fn formula(atoms: &[Atom], breaks: bool) -> String {
    let digits = |text: &str| match breaks {
        true => text.as_bytes().chunks(8).map(String::from_utf8_lossy).join(r"\allowbreak "),
        false => text.to_owned(),
    };
    let tex = |(at, atom): (usize, &Atom)| {
        let own = match atom {
            Atom::Number(text) => digits(text),
            Atom::Scientific(mantissa, power) if mantissa == "1" => format!("10^{{{power}}}"),
            Atom::Scientific(mantissa, power) => format!(r"{} \times 10^{{{power}}}", digits(mantissa)),
            Atom::Fraction(top, bottom) if breaks => format!(r"{}/\allowbreak {}", digits(top), digits(bottom)),
            Atom::Fraction(top, bottom) => format!(r"\frac{{{top}}}{{{bottom}}}"),
            Atom::Name(name) => format!(r"\operatorname{{{name}}}"),
            Atom::Raised(inner) => return format!("^{{{}}}", formula(inner, false)),
            Atom::Lowered(inner) if matches!(inner[..], [Atom::Variable('A'..='z')]) => {
                return format!("_{}", formula(inner, false));
            }
            Atom::Lowered(inner) => return format!("_{{{}}}", formula(inner, false)),
            Atom::Sign(',') => return ", ".to_owned(),
            Atom::Sign(c) | Atom::Variable(c) => {
                let own = symbol(*c).unwrap_or_else(|| c.to_string());
                let is_infix = atom.is_relation() || atom.is_operation() && *c != '/';
                match (is_infix, is_prefix(atoms, at)) {
                    (true, true) if atom.is_relation() && at > 0 => format!(r"\mathopen{{{own}}}\,"),
                    (true, is_prefix) if !is_prefix || atom.is_relation() => format!(" {own} "),
                    _ if own.starts_with('\\') && atoms.get(at + 1).is_some_and(|next| !next.is_script()) => own + " ",
                    _ => own,
                }
            }
        };
        if breaks && at > 0 { format!(r"\allowbreak {own}") } else { own }
    };
    atoms.iter().enumerate().map(tex).join("").split_whitespace().join(" ")
}

/// A formula that ends in a fraction and its decimal, with only one of the two.
fn in_one_form(atoms: &[Atom], style: &Style) -> Option<Vec<Atom>> {
    let (exact, rest) = atoms.split_at(atoms.iter().rposition(Atom::is_relation)?);
    let ([before @ .., Atom::Fraction(top, bottom)], [sign @ Atom::Sign('≈' | '='), decimal @ ..]) = (exact, rest)
    else {
        return None;
    };
    let minus = [Atom::Sign('−')];
    let before = before.strip_suffix(&minus).unwrap_or(before);
    let is_decimal =
        matches!(decimal.strip_prefix(&minus).unwrap_or(decimal), [Atom::Number(_) | Atom::Scientific(..)]);
    if !is_decimal || !matches!(before, [] | [.., Atom::Sign('=')]) {
        return None;
    }
    Some(match before {
        _ if style.fractions || top.len() + bottom.len() <= MOST_DIGITS => exact.to_vec(),
        [] if *sign == Atom::Sign('=') => decimal.to_vec(),
        _ => [&before[..before.len().saturating_sub(1)], rest].concat(),
    })
}

pub fn words(text: &str, verbatim: &Verbatim, style: &Style) -> Vec<Word> {
    // A reader of the paper cannot ask for more.
    let mut all = prose::words(text.split("; --verbose").next().unwrap_or(text), verbatim);
    for span in all.iter_mut().flatten() {
        if let Span::Formula(atoms) = span {
            *atoms = in_one_form(atoms, style).unwrap_or_else(|| std::mem::take(atoms));
        }
    }
    all
}

pub fn width(word: &Word) -> f32 {
    let of_text = |text: &str, is_code| characters(text, is_code).iter().map(|(.., width)| width).sum::<f32>();
    let of_span = |span: &Span| match span {
        Span::Text(text) => of_text(text, false),
        Span::Code(text) => of_text(text, true),
        Span::Formula(atoms) => formula_width(atoms),
    };
    word.iter().map(of_span).sum()
}

/// The width of its widest part between hyphens.
pub fn least_width(word: &Word) -> f32 {
    match &word[..] {
        [Span::Text(text)] => {
            text.split_inclusive('-').map(|part| width(&vec![Span::Text(part.to_owned())])).fold(0.0, f32::max)
        }
        _ => width(word),
    }
}

/// For lines of so many ems, or for one line of any length.
pub fn word(word: &Word, room: Option<f32>) -> String {
    let is_wide = room.is_some_and(|room| least_width(word) > room);
    let room_for_text = room.filter(|_| is_wide).unwrap_or(f32::INFINITY);
    let span = |span: &Span| match span {
        Span::Text(text) => escaped(text, false, room_for_text),
        Span::Code(text) => escaped(text, true, room_for_text),
        Span::Formula(atoms) => match (&atoms[..], formula(atoms, is_wide)) {
            ([Atom::Number(_)], digits) if !is_wide => digits,
            // TeX does not break a formula within braces.
            (_, tex) if room.is_some() && !is_wide && tex.contains(' ') => format!("${{{tex}}}$"),
            (_, tex) => format!("${tex}$"),
        },
    };
    word.iter().map(span).join(if is_wide { r"\allowbreak{}" } else { "" })
}

fn running(words: &[Word]) -> String {
    words.iter().map(|own| word(own, Some(WIDEST_IN_PARAGRAPH))).join(" ")
}

/// Text of a report, for a paragraph or a caption.
pub fn sentence(text: &str, verbatim: &Verbatim, style: &Style) -> String {
    running(&words(text, verbatim, style))
}

/// A user's name or text, likewise.
pub fn literal(text: &str) -> String {
    running(&prose::literal(text))
}

/// What the user typed, in a typewriter font.
pub fn code(text: &str) -> String {
    running(&text.split_whitespace().map(|word| vec![Span::Code(word.to_owned())]).collect_vec())
}

/// Its lines stretch, so that no formula stands out into the margin, and a page may end within its displays.
pub fn paragraph(tex: &str) -> String {
    let breaks = if tex.contains("align*}") { r"\allowdisplaybreaks" } else { "" };
    format!("\\begin{{sloppypar}}{breaks}\\medskip\\noindent\n{}\n\\end{{sloppypar}}\n", tex.trim_end())
}

pub fn with_full_stop(text: &str) -> String {
    if text.ends_with(['.', '?']) { text.to_owned() } else { format!("{text}.") }
}
