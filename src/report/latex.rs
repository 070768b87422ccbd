//! Tables for a paper. They need no package, and compile with pdfLaTeX as they are.

use super::{Document, Grid};
use itertools::Itertools;

/// About the characters that fit on a line in the small font.
const LINE: usize = 74;
/// Lines of one tabular.
const PAGE: usize = 36;

const SYMBOLS: [(char, &str); 43] = [
    ('α', r"\alpha"),
    ('β', r"\beta"),
    ('γ', r"\gamma"),
    ('δ', r"\delta"),
    ('ε', r"\varepsilon"),
    ('ζ', r"\zeta"),
    ('η', r"\eta"),
    ('ι', r"\iota"),
    ('λ', r"\lambda"),
    ('μ', r"\mu"),
    ('π', r"\pi"),
    ('ρ', r"\rho"),
    ('σ', r"\sigma"),
    ('τ', r"\tau"),
    ('φ', r"\phi"),
    ('ψ', r"\psi"),
    ('ω', r"\omega"),
    ('Π', r"\Pi"),
    ('Σ', r"\Sigma"),
    ('≈', r"\approx"),
    ('≤', r"\le"),
    ('≥', r"\ge"),
    ('≠', r"\ne"),
    ('×', r"\times"),
    ('·', r"\cdot"),
    ('−', "-"),
    ('…', r"\ldots"),
    ('√', r"\surd"),
    ('‖', r"\|"),
    ('⁺', "{}^+"),
    ('⁻', "{}^-"),
    ('<', "<"),
    ('>', ">"),
    ('|', "|"),
    ('\\', r"\backslash"),
    ('~', r"\sim"),
    ('{', r"\{"),
    ('}', r"\}"),
    ('⌈', r"\lceil"),
    ('⌉', r"\rceil"),
    ('∞', r"\infty"),
    ('ᵀ', r"{}^\top"),
    ('"', "''"),
];

/// Text as LaTeX. A character that the default fonts lack is shown by its code point.
fn escape(text: &str) -> String {
    let digit = |digits: &str, c: char| digits.chars().position(|d| d == c);
    let one = |c: char| match (
        c,
        SYMBOLS.iter().find(|(symbol, _)| *symbol == c),
        digit("⁰¹²³⁴⁵⁶⁷⁸⁹", c),
        digit("₀₁₂₃₄₅₆₇₈₉", c),
    ) {
        (_, Some((_, math)), ..) => format!("${math}$"),
        (_, _, Some(raised), _) => format!("${{}}^{raised}$"),
        (.., Some(lowered)) => format!("${{}}_{lowered}$"),
        ('&' | '%' | '$' | '#' | '_', ..) => format!("\\{c}"),
        ('^', ..) => r"\^{}".to_owned(),
        // Braces keep these from being read as an option of the line break before, or as a ligature.
        ('[' | '*' | '`', ..) => format!("{{{c}}}"),
        ('\n', ..) => "; ".to_owned(),
        (' '..='~', ..) => c.to_string(),
        ('À'..='ÿ', ..) if c.is_alphabetic() && !"ÐðÞþ".contains(c) => c.to_string(),
        _ => format!("{{[U+{:04X}]}}", u32::from(c)),
    };
    text.chars().map(one).collect::<String>().replace("--", "-{}-")
}

/// A cell that is one number such as `8.15e12` gets its power of ten.
fn cell(text: &str) -> String {
    match text.split_once('e').filter(|(mantissa, power)| {
        mantissa.bytes().all(|b| b.is_ascii_digit() || b == b'.')
            && !mantissa.is_empty()
            && power.parse::<i64>().is_ok()
    }) {
        Some((mantissa, power)) => format!(r"${mantissa} \times 10^{{{power}}}$"),
        None => escape(text),
    }
}

/// Columns take their own width if all fit on a line, and else these shares of it.
fn shares(grid: &Grid) -> Option<Vec<usize>> {
    let longest = |measure: fn(&String) -> usize| {
        (0..grid.header.len())
            .map(|i| grid.rows.iter().chain([&grid.header]).map(|row| measure(&row[i])).max().unwrap_or(0) + 3)
            .collect_vec()
    };
    let widths = longest(|cell| cell.chars().count());
    if widths.iter().sum::<usize>() <= LINE {
        return None;
    }
    let words = longest(|cell| cell.split(' ').map(|word| word.chars().count()).max().unwrap_or(0).min(30));
    let (spare, wanted) = (
        LINE.saturating_sub(words.iter().sum()),
        widths.iter().zip(&words).map(|(width, word)| (width - word).min(40)).collect_vec(),
    );
    Some(
        words
            .iter()
            .zip(&wanted)
            .map(|(word, wants)| word + spare * wants / wanted.iter().sum::<usize>().max(1))
            .collect(),
    )
}

/// A tabular cannot break across pages, so the rows are cut into parts that fit on one.
fn parts<'a>(grid: &'a Grid, shares: Option<&[usize]>) -> Vec<Vec<&'a Vec<String>>> {
    let (mut parts, mut used) = (Vec::<Vec<_>>::new(), PAGE);
    for row in &grid.rows {
        let heights = row
            .iter()
            .zip(shares.unwrap_or_default())
            .map(|(text, share)| 1 + text.chars().count() / share.saturating_sub(4).max(1));
        let height = heights.max().unwrap_or(1);
        match parts.last_mut().filter(|_| used + height <= PAGE) {
            Some(part) => part.push(row),
            None => {
                parts.push(vec![row]);
                used = 0;
            }
        }
        used += height;
    }
    parts
}

impl Document {
    pub fn latex(&self) -> String {
        let mut blocks = self.lead.iter().map(|text| format!("\\noindent {}\\par\n", escape(text))).collect_vec();
        for grid in &self.grids {
            let shares = shares(grid);
            let total: usize = shares.iter().flatten().sum();
            let part = |share: &usize| format!(r"p{{\dimexpr\linewidth*{share}/{total}-2\tabcolsep\relax}}");
            let (columns, ragged) = match &shares {
                Some(shares) => (shares.iter().map(part).join(""), r"\raggedright "),
                None => ("l".repeat(grid.header.len()), ""),
            };
            let line = |cells: &Vec<String>| {
                format!("{} \\tabularnewline\n", cells.iter().map(|text| format!("{ragged}{}", cell(text))).join(" & "))
            };
            let mut block =
                format!("\\medskip\\noindent\\textbf{{{}}}\\par\\nopagebreak\\smallskip\n", escape(&grid.title));
            for rows in parts(grid, shares.as_deref()) {
                let (header, body) = (line(&grid.header), rows.into_iter().map(line).join(""));
                block += &format!(
                    "{{\\footnotesize\\noindent\\begin{{tabular}}{{{columns}}}\n\\hline\n{header}\\hline\n{body}\\hline\n\\end{{tabular}}\\par}}\n"
                );
            }
            blocks.push(
                block
                    + &grid
                        .notes
                        .iter()
                        .map(|note| format!("{{\\footnotesize\\smallskip\\noindent {}\\par}}\n", escape(note)))
                        .join(""),
            );
        }
        blocks.join("\n")
    }
}
