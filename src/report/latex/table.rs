//! Tables with booktabs rules: floats if all are short, and else tables that break across pages.

use super::columns::{self, Cell, Column};
use super::text::{self, SPACE, sentence, with_full_stop};
use crate::report::prose::Verbatim;
use crate::report::{Document, Grid, Style};
use itertools::Itertools;

/// The font sizes of a table, each with the ems that it has on a line of LaTeX's `article`.
const FONTS: [(&str, f32); 2] = [(r"\small", 37.2), (r"\footnotesize", 40.5)];
/// The lines of a float, with its caption and notes.
const TALLEST_FLOAT: usize = 34;
/// With more, floats would drift far from their place.
const MOST_FLOATS: usize = 6;
/// A page does not end within a row, so a taller cell goes on in the next one.
const TALLEST_CELL: f32 = 16.0;

struct Table<'a> {
    columns: Vec<&'a Column>,
    widths: Vec<f32>,
    /// A column that stands under each row, across the whole table.
    underneath: Option<&'a Column>,
    /// In ems, as the widths are.
    line: f32,
    caption: String,
    notes: Vec<String>,
}

/// The cell for each row that it takes.
fn broken(cell: &Cell, room: Option<f32>) -> Vec<String> {
    let (mut parts, mut part, mut filled) = (Vec::new(), String::new(), 0.0);
    for line in &cell.0 {
        for (at, word) in line.iter().enumerate() {
            if room.is_some_and(|room| filled > TALLEST_CELL * room) {
                parts.push(std::mem::take(&mut part));
                filled = 0.0;
            } else if !part.is_empty() {
                part += if at == 0 { r"\newline " } else { " " };
            }
            part += &text::word(word, room);
            filled += text::width(word) + SPACE;
        }
        filled += room.unwrap_or(0.0) / 2.0;
    }
    parts.into_iter().chain([part]).collect()
}

/// The type of a column that breaks its lines, and has this share of the line.
fn paragraphs(column: &Column, share: f32) -> String {
    let ragged = if column.is_numeric { r"\raggedleft" } else { r"\raggedright" };
    let apart = if column.has_fractions() { r"\lineskiplimit=2pt\lineskip=2pt" } else { "" };
    format!(r">{{{apart}{ragged}\arraybackslash}}p{{{share:.4}\linewidth}}")
}

impl Table<'_> {
    fn room(&self, at: usize) -> Option<f32> {
        (self.widths[at] < self.columns[at].full_width() || self.columns[at].has_lines()).then_some(self.widths[at])
    }

    /// The ems of what stands under a row.
    fn room_underneath(&self) -> f32 {
        self.widths.iter().sum::<f32>() - 1.0
    }

    fn row_height(&self, row: usize) -> usize {
        let cells = self.columns.iter().zip(&self.widths).map(|(column, width)| column.cells[row].height(*width));
        cells.max().unwrap_or(1) + self.underneath.map_or(0, |own| own.cells[row].height(self.room_underneath()))
    }

    fn rows(&self) -> std::ops::Range<usize> {
        0..self.columns[0].cells.len()
    }

    fn height(&self) -> usize {
        let around = self.notes.iter().chain([&self.caption]).map(|text| 1 + text.len() / 80).sum::<usize>();
        self.rows().map(|row| self.row_height(row)).sum::<usize>() + around
    }

    /// `longtable` aligns its head with columns of natural width only in a second run, so it gets none.
    fn preamble(&self, is_long: bool) -> String {
        let column = |(at, column): (usize, &&Column)| match (self.room(at).is_some() || is_long, column.is_numeric) {
            (false, true) => "r".to_owned(),
            (false, false) => "l".to_owned(),
            (true, _) => paragraphs(column, self.widths[at] / self.line),
        };
        format!("@{{}}{}@{{}}", self.columns.iter().enumerate().map(column).join(" "))
    }

    fn underneath(&self, row: usize) -> String {
        let Some(column) = self.underneath.filter(|own| !own.cells[row].0.is_empty()) else { return String::new() };
        let (span, room) = (self.columns.len(), self.room_underneath());
        let kind = format!(r"@{{\quad}}{}@{{}}", paragraphs(column, room / self.line));
        let parts = broken(&column.cells[row], Some(room));
        parts.iter().map(|part| format!("\\multicolumn{{{span}}}{{{kind}}}{{{part}}} \\\\\n")).join("")
    }

    fn row<'c>(&self, cells: impl Iterator<Item = &'c Cell>, underneath: &str) -> String {
        let mut beside = Vec::new();
        for (at, cell) in cells.enumerate() {
            let mut parts = broken(cell, self.room(at));
            if let Some((most, own)) = self.columns[at].places.zip(cell.places()).filter(|(most, own)| own < most) {
                let zeros = "0".repeat(most - own.max(1));
                parts[0] += &format!(r"\phantom{{{}{zeros}}}", if own == 0 { "." } else { "" });
            }
            beside.push(parts);
        }
        let line = |at: usize| beside.iter().map(|parts| parts.get(at).map_or("", String::as_str)).join(" & ");
        let lines = (0..beside.iter().map(Vec::len).max().unwrap_or(0)).map(line).join(" \\\\\n");
        // The star keeps a row on one page with what stands under it.
        format!("{lines} \\\\{}\n{underneath}", if underneath.is_empty() { "" } else { "*" })
    }

    fn tex(&self, font: &str, is_long: bool) -> String {
        let (caption, preamble) = (&self.caption, self.preamble(is_long));
        let header = self.row(self.columns.iter().map(|column| &column.header), "");
        let head = format!("\\toprule\n{header}\\midrule\n");
        let rows = self
            .rows()
            .map(|row| self.row(self.columns.iter().map(|column| &column.cells[row]), &self.underneath(row)));
        let is_tall = self.rows().any(|row| self.row_height(row) > 1);
        let body = { rows }.join(if is_tall { "\\addlinespace[2pt]\n" } else { "" });
        let stretch = match () {
            () if body.contains(r"\frac") && !is_tall => 1.4,
            () if body.contains(r"\frac") || body.contains("^{") => 1.2,
            () => 1.05,
        };
        let setup = format!(r"{font}\setlength{{\tabcolsep}}{{4pt}}\renewcommand{{\arraystretch}}{{{stretch}}}");
        let notes = self.notes.iter().map(|note| format!("{note}\\par\n")).join("");
        let notes = match notes.is_empty() {
            true => notes,
            false => format!("\\noindent\\parbox{{\\linewidth}}{{\\footnotesize\\raggedright\n{notes}}}\n"),
        };
        if is_long {
            return format!(
                "{{{setup}\\setlength{{\\LTcapwidth}}{{\\linewidth}}\n\\begin{{longtable}}{{{preamble}}}\n\
                 \\caption{{{caption}}} \\\\\n{head}\\endfirsthead\n{head}\\endhead\n\\bottomrule\n\\endfoot\n\
                 {body}\\end{{longtable}}\n{notes}\\par}}\n"
            );
        }
        let skip = if notes.is_empty() { "" } else { "\\par\\medskip\n" };
        format!(
            "\\begin{{table}}[!htbp]\n\\centering\n\\caption{{{caption}}}\n\\smallskip{setup}\n\
             \\begin{{tabular}}{{{preamble}}}\n{head}{body}\\bottomrule\n\\end{{tabular}}\n{skip}{notes}\\end{{table}}\n"
        )
    }
}

/// A line that says what the tables are about. What stands before its colon is a name.
fn lead(line: &str, style: &Style) -> String {
    let prose = |text: &str| sentence(&with_full_stop(text), &Verbatim::default(), style);
    match line.split_once(": ") {
        Some((name, rest)) => format!("{}: {}", text::literal(name), prose(rest)),
        None => prose(line),
    }
}

fn tables_of<'a>(grid: &Grid, columns: &'a [Column], lead: &[String], line: f32, style: &Style) -> Vec<Table<'a>> {
    let mut beside = columns.iter().collect_vec();
    let underneath = columns::crowded_out(columns, line).map(|at| beside.remove(at));
    let parts = columns::side_by_side(&beside, grid.keys.max(1), line);
    let title = grid.typeset.as_ref().map_or(&grid.title, |(title, _)| title);
    let (count, prose) = (parts.len(), |text: &str| sentence(text, &grid.names, style));
    let table = |(at, columns): (usize, Vec<&'a Column>)| {
        let part = if count > 1 { format!(" (part {} of {count})", at + 1) } else { String::new() };
        let title = prose(&with_full_stop(&format!("{title}{part}")));
        Table {
            widths: columns::widths(&columns, line),
            columns,
            underneath: underneath.filter(|_| at == 0),
            line,
            caption: [&title].into_iter().chain(lead.iter().filter(|_| at == 0)).join(" "),
            notes: grid.notes.iter().filter(|_| at + 1 == count).map(|note| prose(note)).collect(),
        }
    };
    parts.into_iter().enumerate().map(table).collect()
}

/// The lead is in the first caption, since a float may move away from the text before it.
pub fn tables(document: &Document, style: &Style) -> String {
    let columns = document.grids.iter().map(|grid| Column::all(grid, style)).collect_vec();
    let is_roomy = columns.iter().all(|own| columns::fit_unbroken(own, FONTS[0].1));
    let (font, line) = FONTS[usize::from(!is_roomy)];
    let (mut lead, mut tables) = (document.lead.iter().map(|line| lead(line, style)).collect_vec(), Vec::new());
    let mut loose_notes = Vec::new();
    for (grid, columns) in document.grids.iter().zip(&columns) {
        match columns.is_empty() {
            true => loose_notes.extend(grid.notes.iter().map(|note| sentence(note, &grid.names, style))),
            false => tables.extend(tables_of(grid, columns, &std::mem::take(&mut lead), line, style)),
        }
    }
    let is_long = tables.len() > MOST_FLOATS || tables.iter().any(|table| table.height() > TALLEST_FLOAT);
    let paragraphs = lead.iter().chain(&loose_notes).map(|own| text::paragraph(own));
    tables.iter().map(|table| table.tex(font, is_long)).chain(paragraphs).join("\n")
}
