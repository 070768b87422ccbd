//! Breaks paragraphs into lines, and lines into blocks that fit a page.

use super::math::{Math, Piece, joined};
use itertools::Itertools;

/// In ems. The text of LaTeX's `article` is 34.5 wide.
const LINE: f32 = 33.0;
/// How many ems of a line are rather left empty than a part is broken one level deeper.
const COST_OF_DEPTH: f32 = 9.0;
/// LaTeX keeps a block on one page, so a block has at most this many lines of text.
const PAGE: f32 = 28.0;

pub struct Paragraph {
    pub indent: usize,
    pub text: Math,
    /// It stays in the block of the next paragraph.
    pub is_heading: bool,
}

struct Line {
    tex: String,
    height: f32,
}

/// What stands between two places where a line may end.
#[derive(Default)]
struct Run<'a> {
    /// Of the place before it.
    depth: usize,
    resume: &'a str,
    inks: Vec<&'a str>,
    width: f32,
    height: f32,
}

fn runs(text: &Math) -> Vec<Run<'_>> {
    let (mut all, mut run, mut depth) = (Vec::new(), Run::default(), 0);
    for piece in &text.pieces {
        match piece {
            Piece::Begin => depth += 1,
            Piece::End => depth -= 1,
            Piece::Break(resume) => all.push(std::mem::replace(&mut run, Run { depth, resume, ..Run::default() })),
            Piece::Ink { tex, width, lines } => {
                run.inks.push(tex);
                (run.width, run.height) = (run.width + width, run.height.max(*lines));
            }
        }
    }
    all.into_iter().chain([run]).filter(|run| !run.inks.is_empty()).collect()
}

/// How many of the runs go on a line of this width: at least one.
fn first_line(runs: &[Run], mut room: f32) -> usize {
    let (mut best, mut least) = (1, f32::MAX);
    for (place, run) in runs.iter().enumerate() {
        room -= run.width;
        if room < 0.0 {
            return best;
        }
        let cost = room + COST_OF_DEPTH * runs.get(place + 1).map_or(0, |next| next.depth) as f32;
        if cost <= least {
            (best, least) = (place + 1, cost);
        }
    }
    runs.len()
}

fn lines(Paragraph { indent, text, .. }: &Paragraph) -> Vec<Line> {
    let (runs, mut lines) = (runs(text), Vec::new());
    let mut rest = &runs[..];
    while let Some(first) = rest.first() {
        let is_continued = !lines.is_empty() && (first.depth > 0 || *indent > 0);
        let indent = indent + if is_continued { 1 + (first.depth / 3).min(2) } else { 0 };
        let line;
        (line, rest) = rest.split_at(first_line(rest, LINE - indent as f32));
        let inks = line.iter().flat_map(|run| run.inks.iter().copied()).skip_while(|ink| *ink == r"\,");
        let tex = format!("&{}{}{}", r"\quad ".repeat(indent), first.resume, joined(inks));
        lines.push(Line { tex, height: line.iter().map(|run| run.height).fold(1.0, f32::max) });
    }
    lines
}

pub fn blocks(paragraphs: Vec<Paragraph>) -> String {
    let (mut blocks, mut block, mut filled) = (Vec::new(), Vec::new(), 0.0);
    let mut kept_together = Vec::new();
    for paragraph in &paragraphs {
        kept_together.extend(lines(paragraph));
        if paragraph.is_heading {
            continue;
        }
        let lines = std::mem::take(&mut kept_together);
        let mut to_keep: f32 = lines.iter().map(|line| line.height).sum();
        for line in lines {
            if filled + to_keep.max(line.height) > PAGE && !block.is_empty() {
                blocks.push(std::mem::take(&mut block));
                filled = 0.0;
            }
            (filled, to_keep) = (filled + line.height, 0.0);
            block.push(line.tex);
        }
    }
    let block_tex = |lines: Vec<String>| format!("\\begin{{align*}}\n{}\n\\end{{align*}}\n", lines.join(" \\\\\n"));
    blocks.into_iter().chain([block]).map(block_tex).join("")
}

/// One block however long, for LaTeX with `\allowdisplaybreaks`. It is flush left, or else centred.
pub fn breakable(paragraphs: &[Paragraph], is_flush_left: bool) -> String {
    let ended = |paragraph: &Paragraph| {
        let end = if paragraph.is_heading { " \\\\*\n" } else { " \\\\\n" };
        lines(paragraph).into_iter().map(move |line| line.tex + end)
    };
    let rows = paragraphs.iter().flat_map(ended).join("");
    let (kind, last_column) = if is_flush_left { ("flalign*", " &") } else { ("align*", "") };
    format!("\\begin{{{kind}}}\n{}{last_column}\n\\end{{{kind}}}\n", rows.strip_suffix(" \\\\\n").unwrap_or(&rows))
}

pub fn aligned(paragraphs: &[Paragraph]) -> String {
    let rows = paragraphs.iter().flat_map(lines).map(|line| line.tex).join(" \\\\\n");
    format!("\\begin{{aligned}}\n{rows}\n\\end{{aligned}}")
}
