//! Titled tables, and the ways to write them. Cells are plain text, and stay text in every format.

use super::Page;
use super::prose::Verbatim;
use crate::exact::parse_number_within;
use itertools::Itertools;

#[derive(Default)]
pub struct Grid {
    pub title: String,
    pub header: Vec<String>,
    /// The header says nothing that a person needs in a terminal.
    pub is_plain: bool,
    pub rows: Vec<Vec<String>>,
    pub notes: Vec<String>,
    /// The title and the header for a paper, where the plain ones have the names that a user types.
    pub typeset: Option<(String, Vec<String>)>,
    /// The user's names in it, which a paper does not set as formulas.
    pub names: Verbatim,
    /// How many columns tell the rows apart, if more than the first. A table that is cut in parts repeats them.
    pub keys: usize,
}

impl Grid {
    pub fn new(title: impl Into<String>, header: &[&str]) -> Self {
        Self { title: title.into(), header: header.iter().map(|&name| name.to_owned()).collect(), ..Self::default() }
    }

    pub fn plain(title: impl Into<String>, header: &[&str]) -> Self {
        Self { is_plain: true, ..Self::new(title, header) }
    }

    /// Adds a row, with empty cells to fill it.
    pub fn push(&mut self, cells: impl IntoIterator<Item = impl Into<String>>) {
        self.rows.push(cells.into_iter().map(Into::into).pad_using(self.header.len(), |_| String::new()).collect());
    }

    /// A cell that a spreadsheet would run as a formula gets an apostrophe before it.
    pub fn csv(&self) -> String {
        let is_formula = |cell: &str| {
            cell.trim_start().starts_with(['=', '+', '-', '@'])
                && parse_number_within(cell, usize::MAX, 1 << 20).is_err()
        };
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in [&self.header].into_iter().chain(&self.rows) {
            let cells = row.iter().map(|cell| if is_formula(cell) { format!("'{cell}") } else { cell.clone() });
            writer.write_record(cells).expect("rows are of one length, and memory takes any text");
        }
        String::from_utf8_lossy(&writer.into_inner().expect("memory takes any text")).into_owned()
    }
}

#[derive(Default)]
pub struct Document {
    /// Lines that say what the tables are about.
    pub lead: Vec<String>,
    pub grids: Vec<Grid>,
}

impl Document {
    pub fn text(&self) -> String {
        let mut page = Page::default();
        self.lead.iter().for_each(|line| page.hang("", line));
        for grid in &self.grids {
            page.heading(&grid.title);
            let header = Some(grid.header.clone()).filter(|_| !grid.is_plain && !grid.rows.is_empty());
            page.columns(&header.into_iter().chain(grid.rows.iter().cloned()).collect_vec());
            grid.notes.iter().for_each(|note| page.paragraph(note));
        }
        page.finish()
    }

    pub fn markdown(&self) -> String {
        let line = |cells: &Vec<String>| format!("| {} |\n", cells.iter().map(|cell| markdown(cell)).join(" | "));
        let mut blocks = self.lead.iter().map(|text| markdown(text) + "\n").collect_vec();
        for grid in &self.grids {
            blocks.push(format!("### {}\n", markdown(&grid.title)));
            if !grid.rows.is_empty() {
                blocks.push(format!(
                    "{}|{}\n{}",
                    line(&grid.header),
                    " --- |".repeat(grid.header.len()),
                    grid.rows.iter().map(line).join("")
                ));
            }
            blocks.extend(grid.notes.iter().map(|note| markdown(note) + "\n"));
        }
        blocks.join("\n")
    }
}

fn markdown(text: &str) -> String {
    let escape = |(i, c): (usize, char)| match c {
        '\n' => "<br>".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '$' | '~' | '#' => format!("\\{c}"),
        '-' | '+' | '=' if i == 0 && !text[1..].starts_with(|next: char| next.is_ascii_digit()) => format!("\\{c}"),
        _ => c.to_string(),
    };
    text.char_indices().map(escape).collect()
}
