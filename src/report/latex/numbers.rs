//! The numbers, vectors and matrices of an instance, as displayed mathematics.

use super::text;
use crate::exact::{Interval, Q, decimal, parse_number};
use crate::lemma::tex::{self, Height, Level, Math};
use crate::report::Style;
use crate::report::prose::{self, Span, Verbatim};
use itertools::Itertools;
use std::ops::Range;

/// A matrix that is wider, in ems, or has more rows is shown in blocks.
const WIDEST_MATRIX: f32 = 25.0;
const MOST_ROWS: usize = 14;
/// `pmatrix` takes no more.
const MOST_COLUMNS: usize = 10;
/// A fraction of more characters is written as a decimal, if that is exact and shorter.
const SHORT_FRACTION: usize = 8;
/// What is given is exact up to so many bits a number, since a rounded counterexample may be none.
const LONGEST_GIVEN: u64 = 1000;

/// How numbers are written.
#[derive(Clone, Copy)]
pub struct Numbers<'a> {
    pub style: &'a Style,
    /// They define the instance, and are not computed from it.
    pub are_given: bool,
}

/// A decimal or an interval of two, as a report writes it.
pub fn decimals(written: &str) -> Math {
    let formula = |span: &Span| match span {
        Span::Formula(atoms) => {
            Some(Math::sized(text::formula_width(atoms), 1.0, Height::Line, text::formula(atoms, false)))
        }
        _ => None,
    };
    prose::words(written, &Verbatim::default()).iter().flatten().find_map(formula).expect("a number is a formula")
}

fn enclosure(number: &Interval, most_digits: usize) -> Math {
    decimals(&Style::default().interval(number, most_digits))
}

impl Numbers<'_> {
    /// `None` if it is too long.
    fn exact(self, x: &Q) -> Option<Math> {
        let (fraction, rounded) = (Style::default().fraction(x), decimal::nearest(x, 17));
        let is_decimal = parse_number(&rounded).is_ok_and(|own| own == *x);
        match fraction {
            Some(fraction)
                if fraction.len() <= SHORT_FRACTION.max(if is_decimal { rounded.len() } else { usize::MAX }) =>
            {
                Some(decimals(&fraction))
            }
            _ if is_decimal => Some(decimals(&rounded)),
            _ => {
                let is_wanted = self.are_given && x.numer().bits() + x.denom().bits() <= LONGEST_GIVEN;
                (is_wanted || self.style.fractions).then(|| tex::number(x))
            }
        }
    }

    /// The relation to it, and its value. A computed fraction has its decimal too.
    pub fn value(self, number: &Interval) -> (&'static str, Math) {
        let Some(x) = number.exact() else { return (r" \in ", enclosure(number, 7)) };
        let Some(exact) = self.exact(x) else { return (r" \approx ", decimals(&decimal::nearest(x, 10))) };
        if !exact.tex().contains("frac") {
            return (" = ", exact);
        }
        // A displayed fraction is set larger than one in a line of text.
        let exact = match exact.height {
            Height::Line => Math::sized(exact.width * 1.2, 2.0, Height::Stacked, exact.tex()),
            _ => exact,
        };
        let rounded = decimal::nearest(x, 6);
        let sign = if parse_number(&rounded).is_ok_and(|own| own == *x) { " = " } else { r" \approx " };
        (" = ", if self.are_given { exact } else { exact.infix(sign, decimals(&rounded)) })
    }

    pub fn equation(self, name: Math, number: &Interval) -> Math {
        let (relation, value) = self.value(number);
        name.grouped().infix(relation, value)
    }

    /// The relation that holds for all entries, and the entries.
    fn entries(self, rows: &[Vec<Interval>]) -> (&'static str, Vec<Vec<Math>>) {
        let each = |entry: &dyn Fn(&Interval) -> Option<Math>| {
            rows.iter().map(|row| row.iter().map(entry).collect()).collect::<Option<Vec<Vec<_>>>>()
        };
        let exact = |x: &Interval| self.exact(x.exact()?);
        let rounded = |x: &Interval| Some(decimals(&decimal::nearest(x.exact()?, 6)));
        let enclosed = || each(&|x| exact(x).or_else(|| Some(enclosure(x, 5)))).unwrap_or_default();
        (each(&exact).map(|all| (" = ", all)).or_else(|| Some((r" \approx ", each(&rounded)?))))
            .unwrap_or_else(|| (r" \in ", enclosed()))
    }

    /// One equation, or one for each block of a large array. A vector is one row, and has one index.
    /// A tall matrix is transposed, and of a large array with equal entries only one is shown.
    pub fn array(self, name: &Math, rows: &[Vec<Interval>], is_vector: bool) -> Vec<Math> {
        let (height, length) = (rows.len(), rows.first().map_or(0, Vec::len));
        let is_large = height.max(length) > MOST_ROWS / 2;
        if let Some(only) = rows.iter().flatten().all_equal_value().ok().filter(|_| is_large) {
            let bounds = if is_vector { vec![("i", length)] } else { vec![("i", height), ("j", length)] };
            let entry =
                name.clone().within(Level::Scripted).applied(bounds.iter().map(|(own, _)| Math::new(*own)).collect());
            let bounds = Math::list(bounds.iter().map(|(own, bound)| Math::new(format!("{own} < {bound}"))));
            return vec![Math::prose("# for all #", [self.equation(entry, only), bounds])];
        } else if is_large && 3 * length <= height {
            let columns = (0..length).map(|j| rows.iter().map(|row| row[j].clone()).collect()).collect_vec();
            return self.array(&name.clone().within(Level::Atom).and(r"^{\top}").at(Level::Scripted), &columns, false);
        }
        let (relation, entries) = self.entries(rows);
        let width = |column: usize| entries.iter().map(|row| row[column].width).fold(0.0, f32::max) + 1.0;
        let widths = (0..length).map(width).collect_vec();
        let part = |down: Range<usize>, across: Range<usize>| {
            let range = |own: Range<usize>| match own.len() {
                1 => Math::new(own.start.to_string()),
                _ => Math::new(format!(r"{}\mathbin{{..}}{}", own.start, own.end - 1)),
            };
            let indices = (!is_vector).then(|| range(down)).into_iter().chain([range(across)]).collect();
            name.clone().within(Level::Scripted).applied(indices)
        };
        if widths.iter().any(|width| *width > WIDEST_MATRIX) {
            let places = (0..rows.len()).cartesian_product(0..widths.len());
            return places.map(|(i, j)| self.equation(part(i..i + 1, j..j + 1), &rows[i][j])).collect();
        }
        let mut blocks = Vec::<Range<usize>>::new();
        for column in 0..widths.len() {
            match blocks.last_mut().filter(|own| widths[own.start..=column].iter().sum::<f32>() <= WIDEST_MATRIX) {
                Some(block) => block.end += 1,
                None => blocks.push(column..column + 1),
            }
        }
        let is_whole = blocks.len() == 1 && rows.len() <= MOST_ROWS;
        let bands = (0..rows.len()).step_by(MOST_ROWS).map(|first| first..rows.len().min(first + MOST_ROWS));
        let equation = |(down, across): (Range<usize>, Range<usize>)| {
            let block = entries[down.clone()].iter().map(|row| &row[across.clone()]).collect_vec();
            let block = matrix(&block, widths[across.clone()].iter().sum());
            if is_whole { name.clone() } else { part(down, across) }.grouped().infix(relation, block)
        };
        bands.cartesian_product(blocks).map(equation).collect()
    }
}

fn matrix(rows: &[&[Math]], width: f32) -> Math {
    let lines = rows.iter().map(|row| row.iter().map(Math::tex).join(" & ")).collect_vec();
    let has_fractions = lines.iter().any(|line| line.contains("frac"));
    // The braces keep an interval from being read as an option of the line break.
    let body = lines.join(if has_fractions { r" \\[3pt] " } else { r" \\ " }).replace(r"\\ [", r"\\ {}[");
    let tex = match rows[0].len() {
        ..=MOST_COLUMNS => format!(r"\begin{{pmatrix}} {body} \end{{pmatrix}}"),
        columns => format!(r"\left(\begin{{array}}{{@{{}}*{{{columns}}}{{c}}@{{}}}} {body} \end{{array}}\right)"),
    };
    Math::sized(
        width + 1.2,
        rows.len() as f32 * if has_fractions { 1.3 } else { 1.05 },
        Height::Tall,
        format!("{{{tex}}}"),
    )
}
