//! The text of a plot, with italic variables and raised and lowered scripts.

use crate::base::error::printable;
use crate::report::prose::{self, Atom, Span, Verbatim};
use itertools::Itertools;
use maud::{Markup, html};

/// In pixels.
pub const FONT_SIZE: f64 = 18.0;
pub const LINE_HEIGHT: f64 = 24.0;
const SCRIPT: f64 = 0.72;

#[derive(Clone, Copy, Default, PartialEq)]
struct Font {
    is_italic: bool,
    /// Above the line, in pixels. Only a script has any.
    rise: f64,
}

#[derive(Clone, Default)]
pub struct Line(Vec<(char, Font)>);

fn push_formula(line: &mut Vec<(char, Font)>, atoms: &[Atom], rise: f64) {
    let (upright, lift) = (Font { is_italic: false, rise }, if rise == 0.0 { FONT_SIZE } else { FONT_SIZE * SCRIPT });
    let text = |text: String, font: Font| text.replace('-', "−").chars().map(|c| (c, font)).collect_vec();
    for (at, atom) in atoms.iter().enumerate() {
        let is_infix =
            at > 0 && rise == 0.0 && !atoms[at - 1].is_relation() && (atom.is_relation() || atom.is_operation());
        match atom {
            Atom::Number(own) | Atom::Name(own) => line.extend(text(own.clone(), upright)),
            Atom::Scientific(mantissa, power) => {
                let times = if mantissa == "1" { String::new() } else { format!("{mantissa}×") };
                line.extend(text(format!("{times}10"), upright));
                line.extend(text(power.clone(), Font { rise: rise + 0.4 * lift, ..upright }));
            }
            Atom::Fraction(top, bottom) => line.extend(text(format!("{top}/{bottom}"), upright)),
            Atom::Variable(letter) => {
                line.push((*letter, Font { is_italic: letter.is_ascii() || letter.is_lowercase(), rise }))
            }
            Atom::Sign(',') => line.extend(text(",\u{a0}".to_owned(), upright)),
            Atom::Sign(sign) if is_infix && *sign != '/' => line.extend(text(format!("\u{a0}{sign}\u{a0}"), upright)),
            Atom::Sign(sign) => line.push((*sign, upright)),
            Atom::Raised(inner) => push_formula(line, inner, rise + 0.4 * lift),
            Atom::Lowered(inner) => push_formula(line, inner, rise - 0.22 * lift),
        }
    }
}

/// In pixels. The reader's font is not known, so it is that of a wide one, DejaVu Serif.
fn width((c, font): &(char, Font)) -> f64 {
    let ems = match c {
        'i' | 'j' | 'l' | ' ' | '\u{a0}' | '.' | ',' | ':' | ';' | '\'' | '-' | '/' | '|' => 0.35,
        'f' | 't' | 'I' | 'J' | '(' | ')' | '[' | ']' => 0.41,
        'r' | 's' | '_' => 0.52,
        'a' | 'c' | 'e' | 'o' | 'v' | 'x' | 'y' | 'z' => 0.6,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '&' => 1.03,
        'a'..='z' | '0'..='9' => 0.65,
        'α'..='ω' => 0.75,
        ..='\u{2e7f}' => 0.88,
        _ => 1.1,
    };
    ems * FONT_SIZE * if font.rise == 0.0 { 1.0 } else { SCRIPT }
}

impl Line {
    pub fn new(text: &str) -> Self {
        let mut line = Vec::new();
        for word in prose::words(&printable(text), &Verbatim::default()) {
            line.extend((!line.is_empty()).then_some((' ', Font::default())));
            for span in &word {
                match span {
                    Span::Text(own) | Span::Code(own) => line.extend(own.chars().map(|c| (c, Font::default()))),
                    Span::Formula(atoms) => push_formula(&mut line, atoms, 0.0),
                }
            }
        }
        Self(line)
    }

    pub fn width(&self) -> f64 {
        self.0.iter().map(width).sum()
    }

    /// Lines of at most so many pixels, broken at spaces where there are any.
    pub fn wrapped(&self, room: f64) -> Vec<Self> {
        let (mut lines, mut rest) = (Vec::new(), &self.0[..]);
        while !rest.is_empty() {
            let ends = rest.iter().scan(0.0, |end, own| {
                *end += width(own);
                Some(*end)
            });
            let fitting = ends.take_while(|end| *end <= room + 1e-6).count().max(1);
            let space = rest.get(..=fitting).and_then(|own| own.iter().rposition(|(c, _)| *c == ' '));
            lines.push(Self(rest[..space.unwrap_or(fitting)].to_vec()));
            rest = &rest[space.map_or(fitting, |space| space + 1)..];
        }
        lines
    }

    /// `anchor` is `start`, `middle` or `end`. Scripts move by `dy`, since not every viewer knows `baseline-shift`.
    pub fn svg(&self, [x, y]: [f64; 2], anchor: &str) -> Markup {
        let runs = self.0.chunk_by(|one, next| one.1 == next.1).collect_vec();
        html! {
            text x=(format!("{x:.1}")) y=(format!("{y:.1}")) text-anchor=(anchor) xml:space="preserve" {
                @for (at, run) in runs.iter().enumerate() {
                    @let (font, text) = (run[0].1, String::from_iter(run.iter().map(|(c, _)| c)));
                    @let fall = at.checked_sub(1).map_or(0.0, |last| runs[last][0].1.rise) - font.rise;
                    @if font == Font::default() && fall == 0.0 {
                        (text)
                    } @else {
                        tspan
                            font-style=[font.is_italic.then_some("italic")]
                            font-size=[(font.rise != 0.0).then(|| format!("{:.0}", FONT_SIZE * SCRIPT))]
                            dy=[(fall != 0.0).then(|| format!("{fall:.1}"))] { (text) }
                    }
                }
            }
        }
    }
}
