//! The cells of a table as words, and how wide each column may be.

use super::text::{self, SPACE};
use crate::exact::parse_number;
use crate::report::prose::{Atom, Span, Word};
use crate::report::{Grid, Style};
use itertools::Itertools;

/// Between two columns, in ems.
pub const GAP: f32 = 0.95;
/// A wider word is broken rather than given a column of its width.
const WIDEST_WORD: f32 = 15.0;
/// A wider word is broken at its hyphens, if another column needs the room.
const WIDEST_UNBROKEN: f32 = 12.0;
/// A column of text is too narrow if it has fewer ems than this, and a cell then has more lines than that.
const NARROW: f32 = 13.0;
const TALLEST_NARROW_CELL: usize = 5;
/// What stands for a number where there is none.
const BLANKS: [&str; 5] = ["", "-", "none", "undecided", "not counted"];

/// The lines of a cell.
pub struct Cell(pub Vec<Vec<Word>>);

impl Cell {
    fn new(text: &str, grid: &Grid, style: &Style) -> Self {
        Self(if text == "-" { "–" } else { text }.lines().map(|line| text::words(line, &grid.names, style)).collect())
    }

    fn line_widths(&self) -> impl Iterator<Item = f32> {
        self.0.iter().map(|line| line.iter().map(|word| text::width(word) + SPACE).sum::<f32>() - SPACE)
    }

    pub fn width(&self) -> f32 {
        self.line_widths().fold(0.0, f32::max)
    }

    /// About how many lines it takes in a column of this width.
    pub fn height(&self, room: f32) -> usize {
        self.line_widths().map(|width| if width <= room { 1 } else { (1.2 * width / room).ceil() as usize }).sum()
    }

    fn only_formula(&self) -> Option<&[Atom]> {
        match self.0.iter().flatten().flatten().exactly_one() {
            Ok(Span::Formula(atoms)) => Some(atoms),
            _ => None,
        }
    }

    /// How many characters follow the whole part, if it is one decimal.
    pub fn places(&self) -> Option<usize> {
        match self.only_formula()? {
            [Atom::Number(digits)] | [Atom::Sign('−'), Atom::Number(digits)] => {
                Some(digits.find('.').map_or(0, |point| digits.len() - point))
            }
            _ => None,
        }
    }
}

pub struct Column {
    pub header: Cell,
    pub cells: Vec<Cell>,
    /// It is set flush right.
    pub is_numeric: bool,
    /// If all its numbers are decimals, which then stand point under point: the most that `Cell::places` is.
    pub places: Option<usize>,
}

impl Column {
    /// Those of the grid that have something in them.
    pub fn all(grid: &Grid, style: &Style) -> Vec<Self> {
        let column = |(at, header): (usize, &String)| {
            // If some values of a key are fractions, all are.
            let has_fractions = at < grid.keys && grid.rows.iter().any(|row| row[at].contains('/'));
            let as_fraction = |text: &str| style.fraction(&parse_number(text).ok().filter(|_| has_fractions)?);
            let cell = |text: &str| Cell::new(as_fraction(text).as_deref().unwrap_or(text), grid, style);
            let cells = grid.rows.iter().map(|row| cell(&row[at])).collect_vec();
            let filled = cells.iter().zip(&grid.rows).filter(|(_, row)| !BLANKS.contains(&&*row[at]));
            let filled = filled.map(|(cell, _)| cell);
            let is_number = |atoms: &[Atom]| {
                !atoms.iter().any(|atom| matches!(atom, Atom::Variable(_))) && !atoms[1..].iter().any(Atom::is_relation)
            };
            // The figures of a list of unlike things are not compared with each other.
            let is_list = grid.is_plain && grid.header[at] == "value";
            let is_numeric = !is_list
                && filled.clone().count() > 0
                && filled.clone().all(|cell| cell.only_formula().is_some_and(is_number));
            let places = filled.map(Cell::places).try_fold(0, |most, own| Some(own?.max(most))).filter(|_| is_numeric);
            Self { header: Cell::new(header, grid, style), cells, is_numeric, places }
        };
        let columns = grid.typeset.as_ref().map_or(&grid.header, |(_, header)| header).iter().enumerate();
        columns.filter(|(at, _)| grid.rows.iter().any(|row| !row[*at].is_empty())).map(column).collect()
    }

    fn with_header(&self) -> impl Iterator<Item = &Cell> {
        self.cells.iter().chain([&self.header])
    }

    /// The width at which no line is broken.
    pub fn full_width(&self) -> f32 {
        let padding = |cell: &Cell| self.places.zip(cell.places()).map_or(0, |(most, own)| most.saturating_sub(own));
        self.with_header().map(|cell| cell.width() + 0.5 * padding(cell) as f32).fold(1.0, f32::max) + 0.05
    }

    pub fn has_fractions(&self) -> bool {
        let is_fraction =
            |span: &Span| matches!(span, Span::Formula(all) if all.iter().any(|own| matches!(own, Atom::Fraction(..))));
        self.cells.iter().flat_map(|cell| &cell.0).flatten().flatten().any(is_fraction)
    }

    /// Whether some cell has lines of its own.
    pub fn has_lines(&self) -> bool {
        self.cells.iter().any(|cell| cell.0.len() > 1)
    }

    fn widest(&self, measure: fn(&Word) -> f32) -> f32 {
        let words = self.with_header().flat_map(|cell| cell.0.iter().flatten());
        let least = if self.places.is_some() { self.cells.iter().map(Cell::width).fold(0.0, f32::max) } else { 0.0 };
        let padding = 0.5 * self.places.unwrap_or(0) as f32;
        (words.map(measure).fold(least + padding, f32::max).min(WIDEST_WORD) + 0.05).min(self.full_width())
    }
}

fn total(widths: impl IntoIterator<Item = f32>) -> f32 {
    widths.into_iter().map(|width| width + GAP).sum::<f32>() - GAP
}

pub fn fit_unbroken(columns: &[Column], line: f32) -> bool {
    total(columns.iter().map(Column::full_width)) <= line
}

/// The column of long text that has no room beside the others, and so stands under each row.
pub fn crowded_out(columns: &[Column], line: f32) -> Option<usize> {
    let of_text = (1..columns.len()).filter(|at| !columns[*at].is_numeric);
    let at = of_text.max_by(|x, y| columns[*x].full_width().total_cmp(&columns[*y].full_width()))?;
    let widths = widths(&columns.iter().collect_vec(), line);
    let is_tall = columns[at].cells.iter().any(|cell| cell.height(widths[at]) > TALLEST_NARROW_CELL);
    let is_crowded = total(widths.clone()) > line || widths[at] < NARROW && is_tall;
    (is_crowded && columns[at].cells.iter().any(|cell| cell.width() > NARROW)).then_some(at)
}

/// The columns as few tables that fit the line. Each begins with the `keys` first ones, which tell the rows apart.
pub fn side_by_side<'a>(columns: &[&'a Column], keys: usize, line: f32) -> Vec<Vec<&'a Column>> {
    let fits = |part: &[&Column]| total(part.iter().map(|column| column.widest(text::least_width))) <= line;
    let mut keys = columns.iter().copied().take(keys).collect_vec();
    while keys.len() > 1 && total(keys.iter().map(|column| column.widest(text::least_width))) > line / 2.0 {
        keys.pop();
    }
    let mut parts = vec![keys.clone()];
    for &column in &columns[keys.len()..] {
        match parts.last_mut().filter(|part| part.len() == keys.len() || fits(&[&part[..], &[column]].concat())) {
            Some(part) => part.push(column),
            None => parts.push([&keys[..], &[column]].concat()),
        }
    }
    parts
}

/// In ems. Each has room for its longest word, and the rest goes to those that have the most text to break.
pub fn widths(columns: &[&Column], line: f32) -> Vec<f32> {
    let full = columns.iter().map(|column| column.full_width()).collect_vec();
    let of_words = |measure: fn(&Word) -> f32| columns.iter().map(|column| column.widest(measure)).collect_vec();
    let mut widths =
        [full.clone(), of_words(|word| text::width(word).min(WIDEST_UNBROKEN).max(text::least_width(word)))]
            .into_iter()
            .find(|widths| total(widths.clone()) <= line)
            .unwrap_or_else(|| of_words(text::least_width));
    let cells = columns.iter().map(|own| own.with_header().flat_map(Cell::line_widths).collect_vec()).collect_vec();
    loop {
        let need = |at: usize| cells[at].iter().filter(|own| **own > widths[at]).sum::<f32>() / widths[at].powi(2);
        let neediest =
            (0..columns.len()).filter(|at| widths[*at] < full[*at]).max_by(|x, y| need(*x).total_cmp(&need(*y)));
        match neediest.filter(|_| total(widths.clone()) + 0.25 <= line) {
            Some(at) => widths[at] = (widths[at] + 0.25).min(full[at]),
            None => return widths,
        }
    }
}
