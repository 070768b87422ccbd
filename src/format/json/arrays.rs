//! The shapes of a model's arrays: reading those that lost their dimensions of size 1, and explaining wrong ones.

use super::Node;
use super::tables::Axis;
use crate::base::error::{Error, Result};
use crate::exact::parse_number;
use itertools::Itertools;

#[derive(Clone, Copy)]
pub struct Dimension<'a> {
    pub length: usize,
    /// What it has one entry for.
    pub thing: &'a str,
    may_be_squeezed: bool,
}

impl<'a> Dimension<'a> {
    pub fn new(length: usize, thing: &'a str) -> Self {
        Self { length, thing, may_be_squeezed: length == 1 }
    }

    /// A lone name that is a number may be a count in a box, so it must not make a lower array fit.
    pub fn of((names, kind): Axis) -> Self {
        let is_one = names.len() == 1 && names.list().is_none_or(|list| parse_number(&list[0]).is_err());
        Self { length: names.len(), thing: kind, may_be_squeezed: is_one }
    }
}

/// The array under a key, and the dimensions that it must have.
pub struct Array<'a> {
    pub key: &'a str,
    pub dimensions: &'a [Dimension<'a>],
    /// A dimension that it may have before those.
    pub steps: Option<Dimension<'a>>,
}

impl<'a> Array<'a> {
    /// Gives `read` the array with all its dimensions, and whether the first is that of the steps.
    ///
    /// Leaving out dimensions of size 1 keeps the order of the entries. The other dimensions show whether there is
    /// one for the steps, unless there is a single step, and then both readings are the same table.
    pub fn read<'n, T>(&self, node: Node<'n>, read: impl FnOnce(Node<'n>, bool) -> Result<T>) -> Result<T> {
        let (lengths, ends_in_object) = node.outline();
        let depth = node.depth();
        let forms = self.forms();
        let fitting = forms.iter().filter_map(|form| Some((form, squeezed(form, &lengths, ends_in_object)?)));
        let whole = fitting.clone().find(|(form, missing)| form.len() == depth && !missing.contains(&true));
        let (form, node) = match whole.or_else(|| fitting.clone().next()) {
            Some((form, missing)) => (form, node.unsqueezed(&missing)),
            // An empty list has one entry for each of no steps.
            None if lengths == [0] => (&forms[forms.len() - 1], node),
            None => match forms.iter().find(|form| form.len() == depth) {
                Some(form) => (form, node),
                None => return Err(self.error(node, &format!("`{}` is nested {depth} deep", self.key))),
            },
        };
        read(node, form.len() > self.dimensions.len())
            .map_err(|error| self.misfit(node, form, self.key).unwrap_or(error))
    }

    /// The error for the first list of a wrong length, if there is one, and else `error`.
    pub fn explain(&self, node: Node, error: Error) -> Error {
        self.misfit(node, self.dimensions, self.key).unwrap_or(error)
    }

    /// Without the steps, and perhaps with them.
    fn forms(&self) -> Vec<Vec<Dimension<'a>>> {
        let by_step = self.steps.map(|steps| [&[steps], self.dimensions].concat());
        [self.dimensions.to_vec()].into_iter().chain(by_step).collect()
    }

    fn misfit(&self, node: Node, dimensions: &[Dimension], place: &str) -> Option<Error> {
        let (Dimension { length, thing, .. }, inner) = dimensions.split_first().filter(|_| !node.is_object())?;
        let fault = match node.items() {
            Ok(items) if items.len() == *length => {
                let within = |(i, item)| self.misfit(item, inner, &format!("{place}[{i}]"));
                return items.into_iter().enumerate().filter(|_| !inner.is_empty()).find_map(within);
            }
            Ok(items) => format!("has length {}, but needs {length}:", items.len()),
            Err(_) => "must be a list with".to_owned(),
        };
        Some(self.error(node, &format!("`{place}` {fault} one entry for each {thing}")))
    }

    fn error(&self, node: Node, fault: &str) -> Error {
        let shape = |form: &Vec<Dimension>| {
            let things = form.iter().map(|dimension| format!("[{}]", dimension.thing)).join("");
            format!("{} as {things}", form.iter().map(|dimension| dimension.length).join("×"))
        };
        node.error(format!(
            "{fault}; the shape of `{}` must be {}",
            self.key,
            self.forms().iter().map(shape).join(", or ")
        ))
    }
}

/// Which dimensions are missing from nested lists of these lengths, if the lists have all the others.
fn squeezed(dimensions: &[Dimension], lengths: &[usize], ends_in_object: bool) -> Option<Vec<bool>> {
    // An object is a whole innermost row.
    let listed = &dimensions[..dimensions.len() - usize::from(ends_in_object)];
    let (mut rest, mut missing) = (lengths, Vec::new());
    for dimension in listed {
        let is_there = rest.first() == Some(&dimension.length);
        if !is_there && !dimension.may_be_squeezed {
            return None;
        }
        missing.push(!is_there);
        rest = &rest[usize::from(is_there)..];
    }
    let has_boxed_numbers = rest == [1] && !ends_in_object;
    (rest.is_empty() || has_boxed_numbers).then_some(missing)
}
