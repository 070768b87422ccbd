//! A statement as a lemma file. Its entry is TOML in the comments that start with `#:`. Its first item is the
//! statement, and the other lemmas are false variants. The check and the formula both come from that text.

use super::Claim;
use super::paper::{from_toml, line_of};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result, quoted};
use crate::format::json::Node;
use crate::lemma::check::Check;
use crate::lemma::tree::Item;
use crate::lemma::{Library, tex};
use itertools::Itertools;
use std::sync::Arc;

pub(super) const HEADER: &str = "#:";
/// Of a lemma and of a bound, unless the entry says more.
const METHODS: [&str; 2] =
    ["The search of lemma files tries its text.", "Nothing has checked that this bound is true."];

/// The items of a statement's text.
#[derive(Clone)]
pub struct Text {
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

    /// The `counterexample` of an entry as the instance of a `witness/1` file, if it is of the statement's types.
    fn instance(&self, values: &str) -> Result<String> {
        let node = Node::parse(values)?;
        Check::of(&self.statement).read_values(&node, Budget::unlimited())?;
        Ok(format!(r#"{{"given": {values}}}"#))
    }

    fn parse(file: &str, text: &str) -> Result<Self> {
        let library = Library::parse(file, text)?;
        let (statement, variants) = match (&library.bounds[..], &library.lemmas[..]) {
            ([bound], []) => (bound, &[][..]),
            ([], [first, rest @ ..]) => (first, rest),
            _ => return Err(Error::new("an entry has one bound, or one lemma and its false variants").in_file(file)),
        };
        let variants = variants.iter().map(|lemma| (lemma.name.replace('_', "-"), lemma.clone())).collect();
        Ok(Self { statement: statement.clone(), is_bound: library.lemmas.is_empty(), variants })
    }
}

/// The entry of a lemma file, without its id and paper.
pub(super) fn read(file: &str, text: &str) -> Result<Claim> {
    let refuse = |key: &str, cause: String| Err(Error::at(line_of(key, text), cause).in_file(file));
    // Other lines stay as empty ones, so that an error has the line of the file.
    let header = text.lines().map(|line| line.trim_start().strip_prefix(HEADER).unwrap_or_default());
    let header = header.map(|line| line.strip_prefix(' ').unwrap_or(line)).join("\n");
    if header.trim().is_empty() {
        return refuse(
            "title",
            format!("a paper's lemma file starts with its entry, in lines such as `{HEADER} title = \"...\"`"),
        );
    }
    let entry: Claim = from_toml(&header).map_err(|error| error.in_file(file))?;
    let items = Text::parse(file, text)?;
    let is_lemma = |name: &&String| items.variants.iter().any(|(own, _)| own == *name);
    if let Some(name) = entry.variants.keys().find(|name| !is_lemma(name)) {
        let hint = if name.contains('_') { "; its key has `-` for each `_` of the lemma's name" } else { "" };
        return refuse(
            &format!("variants.{name}"),
            format!("the variant {} has no lemma after the statement{hint}", quoted(name)),
        );
    }
    if let Some((name, lemma)) = items.variants.iter().find(|(name, _)| !entry.variants.contains_key(name)) {
        let cause = format!("a later lemma is a false variant, and needs a line `{HEADER} variants.{name} = \"...\"`");
        return Err(Error::at(lemma.source.line(lemma.span), cause).in_file(file));
    }
    // The text of a rate states only the step that is tested.
    if !entry.formula.is_empty() && !entry.is_asymptotic() {
        return refuse("formula", "its formula comes from its text, so it takes no `formula`".to_owned());
    }
    let counterexample = match entry.counterexample.as_deref().map(|values| items.instance(values)).transpose() {
        Ok(instance) => instance,
        Err(error) => return refuse("counterexample", format!("its `counterexample` is malformed: {}", error.cause())),
    };
    Ok(Claim {
        formula: if entry.formula.is_empty() { tex::formula(&items.statement) } else { entry.formula },
        method: if entry.method.is_empty() { METHODS[usize::from(items.is_bound)].to_owned() } else { entry.method },
        lemma: Some(text.to_owned()),
        file: file.to_owned(),
        counterexample,
        text: Some(items),
        ..entry
    })
}
