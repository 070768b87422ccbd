//! Aligned, wrapped text.

use textwrap::core::display_width;

const WIDTH: usize = 100;
/// A longer cell runs over instead of widening its column.
const WIDEST_CELL: usize = 34;

/// How much to show.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    /// Fractions of any length.
    pub fractions: bool,
    /// Every witness and note.
    pub verbose: bool,
}

#[derive(Default)]
pub struct Page(String);

impl Page {
    pub fn line(&mut self, text: impl AsRef<str>) {
        self.0.extend([text.as_ref().trim_end(), "\n"]);
    }

    pub fn heading(&mut self, text: impl AsRef<str>) {
        if !self.0.is_empty() {
            self.0.push('\n');
        }
        self.line(text);
    }

    /// Text after `lead`, wrapped under its own start. Words and numbers are never broken.
    pub fn hang(&mut self, lead: &str, text: &str) {
        self.wrap(lead, display_width(lead), text);
    }

    fn wrap(&mut self, lead: &str, indent: usize, text: &str) {
        let indent = " ".repeat(indent);
        let options = textwrap::Options::new(WIDTH).initial_indent(lead).subsequent_indent(&indent).break_words(false);
        let options = options
            .word_splitter(textwrap::WordSplitter::NoHyphenation)
            .word_separator(textwrap::WordSeparator::AsciiSpace);
        let options = options.wrap_algorithm(textwrap::WrapAlgorithm::FirstFit);
        self.line(textwrap::fill(text.trim_end(), options));
    }

    pub fn paragraph(&mut self, text: impl AsRef<str>) {
        self.hang("  ", text.as_ref());
    }

    /// Indented columns. The last cell of a row wraps.
    pub fn columns(&mut self, rows: &[Vec<String>]) {
        let width = |column: usize| {
            let cells =
                rows.iter().filter(|row| row[column.min(row.len() - 1)..].iter().skip(1).any(|cell| !cell.is_empty()));
            cells
                .map(|row| display_width(&row[column]))
                .filter(|&width| width <= if column == 0 { WIDTH / 2 } else { WIDEST_CELL })
                .max()
                .unwrap_or(0)
        };
        let widths: Vec<usize> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
        for row in rows {
            let last = row.iter().rposition(|cell| !cell.is_empty()).unwrap_or(0);
            let mut lead = "  ".to_owned();
            for (cell, width) in row[..last].iter().zip(&widths) {
                lead += &format!("{cell}{}  ", " ".repeat(width.saturating_sub(display_width(cell))));
            }
            // A cell that starts far to the right goes on under the second column.
            let indent = if display_width(&lead) > WIDEST_CELL + 4 {
                (widths[0] + 6).min(WIDEST_CELL)
            } else {
                display_width(&lead)
            };
            let first = row[last].lines().next().unwrap_or_default();
            if indent < display_width(&lead) && display_width(&lead) + display_width(first) > WIDTH && last > 1 {
                self.line(&lead);
                lead = " ".repeat(indent);
            }
            self.wrap(&lead, indent, &row[last]);
        }
    }

    pub fn finish(self) -> String {
        self.0
    }
}
