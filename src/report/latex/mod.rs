//! Reports for a paper. They compile with pdfLaTeX as they are, and fit the text of LaTeX's `article`.

mod columns;
mod findings;
mod instance;
mod numbers;
mod refutation;
mod table;
mod text;
mod values;

use super::{Document, Style};

const PACKAGES: &str = "% Needs \\usepackage{amsmath,amssymb,array,booktabs,longtable}\n";

impl Document {
    pub fn latex(&self, style: &Style) -> String {
        format!("{PACKAGES}{}", table::tables(self, style))
    }
}
