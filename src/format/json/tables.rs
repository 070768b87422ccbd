//! The pieces that the JSON model formats share: sets, rows, tables and steps.

use super::arrays::{Array, Dimension};
use super::{Fields, Node};
use crate::base::error::Result;
use crate::exact::Q;
use crate::exact::sparse::{self, Sparse};
use crate::format::rows::Rows;
use crate::model::{Names, Shape, Steps, Table, check_horizon, oversize};
use num_traits::Zero;
use serde_json::Value;

/// Wider rows are written by their nonzero entries if most are zero.
const ALWAYS_DENSE: usize = 16;

/// A set, and what one member is called.
pub type Axis<'a> = (&'a Names, &'static str);

/// What a set that is written like `[3]` is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LoneNumber {
    /// The name of its one member.
    Name,
    /// Its size, in the box that R puts around a scalar.
    Count,
}

fn is_lone_number(set: &Node) -> bool {
    set.is_array() && !set.unboxed().is_text() && set.whole().is_ok()
}

/// Reads a model. A lone number is a name if the file boxes no other scalar and its tables fit a single member.
pub fn with_lone_numbers<T>(fields: &Fields, read: impl Fn(LoneNumber) -> Result<T>) -> Result<T> {
    let any =
        |keys: &[&str], test: fn(&Node) -> bool| keys.iter().filter_map(|key| fields.get(key)).any(|node| test(&node));
    if any(&["states", "actions", "observations"], is_lone_number)
        && !any(&["format", "horizon"], |node| node.is_array())
        && let Ok(model) = read(LoneNumber::Name)
    {
        return Ok(model);
    }
    read(LoneNumber::Count)
}

/// A count, a list of names, or a single name without its list.
pub fn read_names(node: Node, kind: &str, lone: LoneNumber) -> Result<Names> {
    let is_name = |word: &String| word.trim_start().starts_with(char::is_alphabetic);
    let names = if node.is_array() && !(lone == LoneNumber::Count && is_lone_number(&node)) {
        Names::named(node.items()?.iter().map(Node::word).collect::<Result<_>>()?, kind)
    } else if let Some(name) = node.text().ok().filter(is_name) {
        Names::named(vec![name], kind)
    } else {
        Names::check_count(Some(node.whole()?), kind).map(Names::numbered)
    };
    names.map_err(|cause| node.error(cause))
}

pub fn read_shape(fields: &Fields, states: usize, lone: LoneNumber) -> Result<Shape> {
    let (given, actions_node) = (fields.need("horizon")?, fields.need("actions")?);
    let horizon = check_horizon(given.whole()?).map_err(|cause| given.error(cause))?;
    let actions = read_names(actions_node, "action", lone)?;
    let observations = read_names(fields.need("observations")?, "observation", lone)?;
    if let Some(cause) = oversize(states, actions.len(), observations.len()) {
        return Err(actions_node.error(cause));
    }
    Ok(Shape { horizon, actions, observations })
}

/// The items of a list with one for each member, or of an object keyed by some of the members.
pub fn indexed<'a>(node: Node<'a>, (names, kind): Axis) -> Result<Sparse<Node<'a>>> {
    if !node.is_object() {
        return Ok(node.items_for(names.len(), kind)?.into_iter().enumerate().collect());
    }
    let find =
        |(key, item): (String, Node<'a>)| Ok((names.find(key.trim(), kind).map_err(|cause| item.error(cause))?, item));
    let mut items = node.members()?.into_iter().map(find).collect::<Result<Vec<_>>>()?;
    items.sort_by_key(|(i, _)| *i);
    match items.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some(pair) => Err(pair[1].1.error(format!("{kind} {} is given twice", names.label(pair[1].0)))),
        None => Ok(items),
    }
}

/// A row of any numbers.
pub fn read_row(node: Node, columns: Axis, rows: &mut Rows) -> Result<Sparse<Q>> {
    let mut row =
        indexed(node, columns)?.into_iter().map(|(i, item)| Ok((i, item.number()?))).collect::<Result<Vec<_>>>()?;
    row.retain(|(_, x)| !x.is_zero());
    rows.reserve(row.len(), || node.line())?;
    rows.admit(row.iter().map(|(_, x)| x), || node.line())?;
    Ok(row)
}

/// A table with a row for each member of `sources`. With a `name`, the rows are probability laws.
pub fn read_table(node: Node, sources: Axis, columns: Axis, rows: &mut Rows, name: Option<&str>) -> Result<Table> {
    let mut read = |(i, item): (usize, Node)| {
        let row = read_row(item, columns, rows)?;
        let Some(name) = name else { return Ok(row) };
        rows.law(row, || item.line(), || format!("the row of {} {} in {name}", sources.1, sources.0.label(i)))
    };
    let found = node
        .items_for(sources.0.len(), sources.1)?
        .into_iter()
        .enumerate()
        .map(&mut read)
        .collect::<Result<Vec<_>>>()?;
    Ok(Table::new(found, columns.0.len()))
}

/// The row under the key `initial`.
pub fn read_initial(node: Node, columns: Axis, rows: &mut Rows) -> Result<Sparse<Q>> {
    let array = Array { key: "initial", dimensions: &[Dimension::of(columns)], steps: None };
    array.read(node, |row, _| read_row(row, columns, rows))
}

/// An array over `axes` that holds at every step, or a list with one for each of `steps`.
/// `read` is told the key with the index in that list, for messages.
pub fn read_steps<T: PartialEq>(
    node: Node,
    key: &str,
    steps: Dimension,
    axes: &[Axis],
    rows: &mut Rows,
    read: impl Fn(Node, &mut Rows, &str) -> Result<T>,
) -> Result<Steps<T>> {
    let mut table = |node, place: &str| {
        rows.begin_table();
        read(node, rows, place)
    };
    let dimensions: Vec<_> = axes.iter().copied().map(Dimension::of).collect();
    Array { key, dimensions: &dimensions, steps: Some(steps) }.read(node, |node, is_by_step| {
        if !is_by_step {
            return table(node, key).map(Steps::every);
        }
        let items = node.items_for(steps.length, steps.thing)?.into_iter().enumerate();
        Ok(Steps::each(items.map(|(t, item)| table(item, &format!("{key}[{t}]"))).collect::<Result<Vec<_>>>()?))
    })
}

/// The rewards under a key, with a row for each member of `sources` and a column for each action.
pub fn read_rewards(
    fields: &Fields,
    key: &str,
    sources: Axis,
    shape: &Shape,
    rows: &mut Rows,
) -> Result<Option<Steps<Table>>> {
    let (actions, steps) = ((&shape.actions, "action"), Dimension::new(shape.horizon, "step"));
    let table = |node: Node, rows: &mut Rows, _: &str| read_table(node, sources, actions, rows, None);
    fields.get(key).map(|node| read_steps(node, key, steps, &[sources, actions], rows, table)).transpose()
}

pub fn write_names(names: &Names) -> Value {
    names.list().map_or_else(|| names.len().into(), Value::from)
}

/// A list with `blank` for the items left out or, if it is long and mostly blank, an object.
pub fn write_indexed(items: Sparse<Value>, length: usize, blank: Value) -> Value {
    if length > ALWAYS_DENSE && 3 * items.len() < length {
        return Value::Object(items.into_iter().map(|(i, item)| (i.to_string(), item)).collect());
    }
    (0..length).map(|i| sparse::entry(&items, i).unwrap_or(&blank).clone()).collect()
}

pub fn write_row(row: &[(usize, Q)], width: usize) -> Value {
    write_indexed(row.iter().map(|(i, x)| (*i, x.to_string().into())).collect(), width, "0".into())
}

pub fn write_table(table: &Table) -> Value {
    table.rows.iter().map(|row| write_row(row, table.width)).collect()
}

pub fn write_steps<T>(steps: &Steps<T>, write: impl Fn(&T) -> Value) -> Value {
    match steps {
        Steps::Every(value) => write(value),
        Steps::Each(values) => values.iter().map(|value| write(value)).collect(),
    }
}
