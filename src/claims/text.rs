//! A statement as a lemma file. Its entry is TOML in the comments that start with `#:`. Its first item is the
//! statement, and the other lemmas are false variants. The check and the formula both come from that text.

use super::paper::{from_toml, line_of};
use super::{Claim, Status, malformed};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result, quoted};
use crate::format::json::Node;
use crate::lemma::check::Check;
use crate::lemma::notation::Notation;
use crate::lemma::tree::Item;
use crate::lemma::{Library, tex};
use itertools::Itertools;
use std::panic::UnwindSafe;
use std::sync::{Arc, LazyLock};

pub(super) const HEADER: &str = "#:";
/// Of a lemma and of a bound, unless the entry says more.
const METHODS: [&str; 2] =
    ["The search of lemma files tries its text.", "Nothing has checked that this bound is true."];

/// A text that is compiled when it is first read.
pub type Deferred = Arc<LazyLock<Text, Box<dyn FnOnce() -> Text + Send + UnwindSafe>>>;

/// The items of a statement's text.
pub struct Text {
    /// The file, with the notation that it needs.
    pub source: String,
    pub statement: Arc<Item>,
    pub is_bound: bool,
    /// Each under its name in an id.
    pub variants: Vec<(String, Arc<Item>)>,
}

impl std::fmt::Debug for Text {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.statement.name)
    }
}

impl Text {
    /// The statement, or the variant of this name.
    pub fn lemma(&self, variant: Option<&str>) -> Option<&Arc<Item>> {
        let Some(name) = variant else { return Some(&self.statement) };
        self.variants.iter().find(|(own, _)| own == name).map(|(_, lemma)| lemma)
    }

    fn parse(file: &str, source: String) -> Result<Self> {
        let library = Library::parse(file, &source)?;
        let (statement, variants) = match (&library.bounds[..], &library.lemmas[..]) {
            ([bound], []) => (bound, &[][..]),
            ([], [first, rest @ ..]) => (first, rest),
            _ => return Err(Error::new("an entry has one bound, or one lemma and its false variants").in_file(file)),
        };
        let variants = variants.iter().map(|lemma| (lemma.name.replace('_', "-"), lemma.clone())).collect();
        Ok(Self { source, statement: statement.clone(), is_bound: library.lemmas.is_empty(), variants })
    }

    /// The text under a header, if the two agree.
    fn of(entry: &Claim, source: String) -> Result<Self> {
        let file = &entry.file;
        let text = Self::parse(file, source)?;
        let refuse = |key: &str, cause: &str| Err(Error::at(line_of(key, &text.source), cause).in_file(file));
        let is_lemma = |name: &&String| text.variants.iter().any(|(own, _)| own == *name);
        if let Some(name) = entry.variants.keys().find(|name| !is_lemma(name)) {
            let hint = if name.contains('_') { "; its key has `-` for each `_` of the lemma's name" } else { "" };
            return refuse(
                &format!("variants.{name}"),
                &format!("the variant {} has no lemma after the statement{hint}", quoted(name)),
            );
        }
        if let Some((name, lemma)) = text.variants.iter().find(|(name, _)| !entry.variants.contains_key(name)) {
            let cause =
                format!("a later lemma is a false variant, and needs a line `{HEADER} variants.{name} = \"...\"`");
            return Err(Error::at(lemma.source.line(lemma.span), cause).in_file(file));
        }
        // The text of a rate states only the step that is tested.
        if !entry.formula.is_empty() && !entry.is_asymptotic() {
            return refuse("formula", "its formula comes from its text, so it takes no `formula`");
        }
        if let Some(Err(error)) = entry.counterexample.as_deref().map(|values| text.require_types(values)) {
            return refuse("counterexample", &format!("its `counterexample` is malformed: {}", error.cause()));
        }
        if entry.status == Status::Confirmed && (text.is_bound || text.statement.constants().next().is_some()) {
            return refuse(
                "status",
                "no instance confirms a bound, or a lemma with a `constant`; its status is `not-checkable`",
            );
        }
        Ok(text)
    }

    /// That the `counterexample` of an entry is of the statement's types.
    fn require_types(&self, values: &str) -> Result<()> {
        Check::of(&self.statement).read_values(&Node::parse(values)?, Budget::unlimited()).map(drop)
    }
}

impl Claim {
    /// With what comes from its text: its `lemma`, and its `formula` and `method` unless the header gives those.
    pub(crate) fn in_full(&self) -> Self {
        let mut claim = self.clone();
        if let Some(text) = &self.text {
            if claim.formula.is_empty() {
                claim.formula = tex::formula(&text.statement);
            }
            if claim.method.is_empty() {
                claim.method = METHODS[usize::from(text.is_bound)].to_owned();
            }
            claim.lemma = Some(text.source.clone());
        }
        claim
    }
}

fn header(file: &str, text: &str) -> Result<Claim> {
    // Other lines stay as empty ones, so that an error has the line of the file.
    let header = text.lines().map(|line| line.trim_start().strip_prefix(HEADER).unwrap_or_default());
    let header = header.map(|line| line.strip_prefix(' ').unwrap_or(line)).join("\n");
    if header.trim().is_empty() {
        let cause = format!("a paper's lemma file starts with its entry, in lines such as `{HEADER} title = \"...\"`");
        return Err(Error::at(1, cause).in_file(file));
    }
    let entry: Claim = from_toml(&header).map_err(|error| error.in_file(file))?;
    Ok(Claim { file: file.to_owned(), ..entry })
}

/// Its `counterexample` becomes the instance of a `witness/1` file.
fn with_text(entry: Claim, compile: impl FnOnce() -> Text + Send + UnwindSafe + 'static) -> Claim {
    let counterexample = entry.counterexample.as_ref().map(|values| format!(r#"{{"given": {values}}}"#));
    Claim { counterexample, text: Some(Arc::new(LazyLock::new(Box::new(compile)))), ..entry }
}

/// The entry of a lemma file, without its id and paper.
pub(super) fn read(file: &str, source: String) -> Result<Claim> {
    let entry = header(file, &source)?;
    let text = Text::of(&entry, source)?;
    Ok(with_text(entry, move || text).in_full())
}

/// As [`read`], for a file of the catalogue. Its text is left for later.
pub(super) fn read_header(file: &str, text: &str, notation: Arc<Notation>) -> Result<Claim> {
    let (entry, text) = (header(file, text)?, text.to_owned());
    Ok(with_text(entry.clone(), move || {
        Text::of(&entry, notation.complete(&text)).unwrap_or_else(|fault| malformed(&fault))
    }))
}
