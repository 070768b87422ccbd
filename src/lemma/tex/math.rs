//! A formula: its TeX, about how large it is, how tightly it binds, and where it may be broken.

use std::collections::VecDeque;

/// The most ems of anything that cannot be broken. What is wider takes a form that can be.
pub const WIDEST: f32 = 25.0;
/// The size of a script against that of its line.
pub const SCRIPT: f32 = 0.8;

/// How tightly a formula holds together, from the loosest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// A quantifier, an implication or a choice of cases.
    Loose,
    /// With "and" or "or".
    Junction,
    Relation,
    Sum,
    /// A product with a minus before it.
    Signed,
    /// With a slash.
    Quotient,
    Product,
    /// A stacked fraction, or a large operator with its body.
    Factor,
    /// It takes no superscript without brackets.
    Scripted,
    #[default]
    Atom,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Height {
    #[default]
    Line,
    /// It has brackets, so those around it are larger.
    Bracketed,
    /// A fraction or a large operator.
    Stacked,
    /// Cases, or fractions within a fraction.
    Tall,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Fence(pub &'static str, pub &'static str);

pub const ROUND: Fence = Fence("(", ")");
pub const SQUARE: Fence = Fence("[", "]");
pub const CURLY: Fence = Fence(r"\{", r"\}");
pub const ANGLE: Fence = Fence(r"\langle ", r"\rangle ");

#[derive(Clone, PartialEq)]
pub enum Piece {
    Ink {
        tex: String,
        width: f32,
        /// How many lines of text it is as high as.
        lines: f32,
    },
    /// A line may end here. The next then begins with this.
    Break(&'static str),
    /// Between these two is a part that is better kept on one line.
    Begin,
    End,
}

#[derive(Clone, Default, PartialEq)]
pub struct Math {
    pub pieces: VecDeque<Piece>,
    pub width: f32,
    pub height: Height,
    pub level: Level,
    /// It ends in the body of a large operator, which would take in what follows.
    pub is_open: bool,
}

impl Math {
    pub fn new(tex: impl Into<String>) -> Self {
        let tex = tex.into();
        Self::sized(width_of(&tex), 1.0, Height::Line, tex)
    }

    pub fn sized(width: f32, lines: f32, height: Height, tex: String) -> Self {
        Self { pieces: [Piece::Ink { tex, width, lines }].into(), width, height, ..Self::default() }
    }

    /// Prose, which may be broken after each space but that after the first word of a sentence.
    pub fn words(text: &str) -> Self {
        text.split_inclusive(' ').fold(Self::default(), |all, word| {
            let all = all.then(Self::new(format!(r"\text{{{word}}}")));
            if word.ends_with(' ') && !word.starts_with(char::is_uppercase) { all.or_break("") } else { all }
        })
    }

    /// Prose with each `#` replaced by the next formula.
    pub fn prose(text: &str, formulas: impl IntoIterator<Item = Self>) -> Self {
        let mut formulas = formulas.into_iter();
        text.split('#').fold(Self::default(), |all, words| {
            all.then(Self::words(words)).then(formulas.next().map(Self::grouped).unwrap_or_default())
        })
    }

    pub fn at(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// The two side by side, at the level of the first.
    pub fn then(mut self, mut next: Self) -> Self {
        if self.pieces.len() < next.pieces.len() {
            self.pieces.into_iter().rev().for_each(|piece| next.pieces.push_front(piece));
            self.pieces = next.pieces;
        } else {
            self.pieces.extend(next.pieces);
        }
        Self { width: self.width + next.width, height: self.height.max(next.height), is_open: next.is_open, ..self }
    }

    pub fn and(self, tex: &str) -> Self {
        if tex.is_empty() { self } else { self.then(Self::new(tex)) }
    }

    pub fn or_break(mut self, resume: &'static str) -> Self {
        self.pieces.push_back(Piece::Break(resume));
        self
    }

    /// A place where a line ends only if no other will do.
    pub fn last_resort() -> Self {
        Self::default().or_break("").grouped().grouped().grouped()
    }

    pub fn grouped(mut self) -> Self {
        self.pieces.push_front(Piece::Begin);
        self.pieces.push_back(Piece::End);
        self
    }

    /// With a sign between, before which the line may end.
    pub fn infix(self, sign: &str, right: Self) -> Self {
        self.or_break("").and(sign).then(right.grouped())
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        let items = items.into_iter().map(Self::grouped);
        items.reduce(|all, item| all.and(", ").or_break("").then(item)).unwrap_or_default()
    }

    /// Brackets have a stated size where they can, since `\left` and `\right` must share a line.
    pub fn fenced(self, Fence(open, close): Fence) -> Self {
        let (height, is_short) = (self.height, self.width < 6.0);
        let (left, right, width) = match height {
            Height::Tall if self.width <= WIDEST / 2.0 => {
                let tex = format!(r"\left{open}{}\right{close}", self.tex());
                return Self::sized(self.width + 2.0, self.lines(), height, tex);
            }
            Height::Line => ("", "", 0.5),
            Height::Bracketed if is_short && open == "(" => ("", "", 0.4),
            Height::Bracketed => (r"\bigl", r"\bigr", 0.58),
            Height::Stacked => (r"\biggl", r"\biggr", 0.75),
            Height::Tall => (r"\Biggl", r"\Biggr", 0.9),
        };
        let lines = if height >= Height::Stacked { 2.2 } else { 1.0 };
        let side = |size, sign| Self::sized(width, lines, Height::Bracketed, format!("{size}{sign}"));
        let edge = || if is_short { Self::default() } else { Self::last_resort() };
        side(left, open).then(edge().then(self).then(edge()).grouped().grouped()).then(side(right, close))
    }

    /// In brackets, unless it binds at least this tightly.
    pub fn within(self, least: Level) -> Self {
        if self.level >= least { self } else { self.fenced(ROUND) }
    }

    /// In brackets if it would take in what follows.
    pub fn closed(self) -> Self {
        if self.is_open { self.fenced(ROUND) } else { self }
    }

    pub fn applied(self, arguments: Vec<Self>) -> Self {
        if arguments.is_empty() { self } else { self.then(Self::list(arguments).fenced(ROUND)).at(Level::Atom) }
    }

    /// As a script, after `_` or `^`.
    pub fn script(&self, sign: &str) -> Self {
        Self::sized(self.width * SCRIPT + 0.1, 1.0, Height::Line, format!("{sign}{{{}}}", self.script_tex()))
    }

    /// Brackets of a stated size do not shrink in a script.
    pub fn script_tex(&self) -> String {
        self.tex().replace(r"\bigl", "").replace(r"\bigr", "")
    }

    pub fn fits_script(&self) -> bool {
        self.width * SCRIPT <= WIDEST * 0.6
    }

    pub fn inks(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.pieces.iter().filter_map(|piece| if let Piece::Ink { tex, .. } = piece { Some(&**tex) } else { None })
    }

    pub fn lines(&self) -> f32 {
        let each = self.pieces.iter().map(|piece| if let Piece::Ink { lines, .. } = piece { *lines } else { 1.0 });
        each.fold(1.0, f32::max)
    }

    pub fn tex(&self) -> String {
        joined(self.inks())
    }

    /// For running text, where TeX may break it at the same places as a display is broken if it is wide.
    pub fn inline(&self) -> String {
        let inks = self.pieces.iter().filter_map(|piece| match piece {
            Piece::Ink { tex, .. } => Some(&**tex),
            Piece::Break(_) => Some(r"\allowbreak "),
            Piece::Begin | Piece::End => None,
        });
        format!("${}$", if self.width <= WIDEST * 0.65 { self.tex() } else { joined(inks) })
    }

    /// For a cell or one half of a fraction, which TeX would set smaller.
    pub fn displayed(&self) -> String {
        format!("{}{}", if self.height >= Height::Stacked { r"\displaystyle " } else { "" }, self.tex())
    }
}

/// Neighbouring words in one font share its command, and a command is kept apart from a letter after it.
pub fn joined<'a>(inks: impl IntoIterator<Item = &'a str>) -> String {
    let (mut all, mut last_font) = (String::new(), None);
    for ink in inks {
        let is_one_word = ink.find('}') == Some(ink.len() - 1);
        let font = [r"\text{", r"\mathtt{", r"\mathsf{", r"\mathrm{"].into_iter().find(|font| ink.starts_with(font));
        let font = font.filter(|_| is_one_word);
        match font {
            Some(own) if font == last_font => {
                all.pop();
                all.push_str(&ink[own.len()..]);
            }
            _ => {
                let stem = all.trim_end_matches(|c: char| c.is_ascii_alphabetic());
                if stem.len() < all.len() && stem.ends_with('\\') && ink.starts_with(|c: char| c.is_ascii_alphabetic())
                {
                    all.push(' ');
                }
                all.push_str(ink);
            }
        }
        last_font = font;
    }
    all.trim_end().to_owned()
}

/// About how many ems it takes in Computer Modern; seldom fewer than it does.
fn width_of(tex: &str) -> f32 {
    let is_text = tex.starts_with(r"\text");
    let (mut width, mut scales, mut next_scale, mut rest) = (0.0, vec![1.0], 1.0, tex);
    while let Some(first) = rest.chars().next() {
        let letters = rest[1..].chars().take_while(char::is_ascii_alphabetic).count();
        let token;
        (token, rest) = rest.split_at(if first == '\\' { 1 + letters.max(1) } else { 1 });
        let scale = scales.last().copied().unwrap_or(1.0);
        match token {
            "_" | "^" => next_scale = SCRIPT,
            "{" => scales.push(scale * std::mem::replace(&mut next_scale, 1.0)),
            "}" => _ = scales.pop(),
            _ => width += scale * if is_text { width_in_text(token) } else { width_in_math(token) },
        }
    }
    width
}

fn width_in_text(token: &str) -> f32 {
    match token {
        " " | "," | "." | ":" | "i" | "l" | "j" | "f" | "-" => 0.33,
        "t" | "r" | "s" => 0.39,
        "a" | "c" | "e" | "o" => 0.48,
        "m" | "w" => 0.82,
        _ if token.starts_with('\\') => 0.0,
        _ if token.starts_with(char::is_uppercase) => 0.78,
        _ => 0.55,
    }
}

fn width_in_math(token: &str) -> f32 {
    match token {
        " " | r"\operatorname" | r"\hat" | r"\bar" | r"\tilde" | r"\underline" | r"\boldsymbol" => 0.0,
        r"\," | r"\;" | r"\ " | "'" | "." => 0.3,
        "," | "(" | ")" | "i" | "l" | "t" | "j" => 0.43,
        "+" | "-" | r"\times" | r"\odot" | r"\otimes" | r"\dots" => 1.25,
        "=" | "<" | ">" | r"\le" | r"\ge" | r"\ne" | r"\in" | r"\sim" | r"\ll" | r"\succeq" => 1.35,
        r"\ln" | r"\quad" | "M" | "W" | "m" => 1.05,
        r"\min" | r"\max" | r"\log" | r"\exp" | r"\det" => 1.95,
        r"\implies" | r"\Leftrightarrow" | r"\bmod" => 3.0,
        _ if token.starts_with(r"\math") => 0.0,
        _ if token.trim_start_matches('\\').starts_with(char::is_uppercase) => 0.86,
        _ if token.starts_with('\\') => 0.68,
        _ => 0.55,
    }
}
