//! The `psr/1` format, and lists of core tests.

use super::arrays::{Array, Dimension};
use super::tables::{Axis, LoneNumber, indexed, read_initial, read_rewards, read_row, read_shape, with_lone_numbers};
use super::tables::{write_indexed, write_names, write_row, write_steps, write_table};
use super::{Fields, Node};
use crate::base::error::{Error, Result, quoted};
use crate::exact::Q;
use crate::exact::sparse::{Matrix, Sparse};
use crate::format::rows::Rows;
use crate::format::{Loaded, ReadOptions};
use crate::model::validity::{self, Fault};
use crate::model::{Model, Names, Psr, SILENT, Shape, Trace};
use itertools::Itertools;
use num_traits::One;
use serde_json::{Value, json};
use std::collections::BTreeMap;

pub const FORMAT: &str = "psr/1";
const TESTS_FORMAT: &str = "tests/1";
const KEYS: [&str; 12] = [
    "format",
    "comment",
    "horizon",
    "actions",
    "observations",
    "tests",
    "initial",
    "operators",
    "last",
    "reward",
    "other",
    "policy",
];

pub fn read(node: &Node, options: &ReadOptions) -> Result<Loaded> {
    let fields = node.fields(&KEYS)?;
    with_lone_numbers(&fields, |lone| read_fields(&fields, lone, options))
}

fn read_fields(fields: &Fields, lone: LoneNumber, options: &ReadOptions) -> Result<Loaded> {
    let shape = read_shape(fields, 1, lone)?;
    if let Some(horizon) = options.horizon.filter(|&horizon| horizon != shape.horizon) {
        return Err(Error::new(format!(
            "the operators are given for {} steps, so the horizon cannot be {horizon}",
            shape.horizon
        )));
    }
    let (rows, observations) = (&mut Rows::new(options), (&shape.observations, "observation"));
    let tests = tests_by_step(fields.need("tests")?, &shape, false)?;
    let numbered = tests.iter().map(|step| Names::numbered(step.len())).collect_vec();
    let axis = |t: usize| (&numbered[t], "test");
    let initial = read_initial(fields.need("initial")?, axis(0), rows)?;

    let steps = fields.need("operators")?;
    let array =
        Array { key: "operators", dimensions: &[Dimension::new(shape.horizon - 1, "step but the last")], steps: None };
    let steps = steps.items_for(shape.horizon - 1, "step but the last").map_err(|error| array.explain(steps, error))?;
    let mut operators = Vec::new();
    for (t, step) in steps.into_iter().enumerate() {
        let axes = [observations, (&shape.actions, "action"), (&numbered[t + 1], "test of the next step"), axis(t)];
        let array = Array { key: &format!("operators[{t}]"), dimensions: &axes.map(Dimension::of), steps: None };
        operators.push(read_operators(step, axes, rows).map_err(|error| array.explain(step, error))?);
    }
    rows.begin_table();
    let last = match fields.get("last") {
        Some(last) => {
            let axes = [observations, axis(shape.horizon - 1)];
            let array = Array { key: "last", dimensions: &axes.map(Dimension::of), steps: None };
            let read = indexed(last, observations).and_then(|items| read_rows(items, axes[1], rows));
            read.map_err(|error| array.explain(last, error))?
        }
        None => unit_rows(&tests[shape.horizon - 1]),
    };
    let reward = read_rewards(fields, "reward", observations, &shape, rows)?;
    let psr = Psr { shape, tests, initial, operators, last, reward };
    match validity::check(&psr, &options.budget) {
        Ok(None) => Ok(Loaded { model: psr.into(), warnings: Vec::new(), horizon_assumed: false }),
        Ok(Some(Fault { step, cause })) => {
            let at = step
                .and_then(|t| fields.get("operators")?.items().ok()?.get(t).copied())
                .map_or_else(|| fields.need("initial"), Ok)?;
            Err(at.error(format!("this is not a valid PSR: {cause}")))
        }
        Err(why) => Err(fields
            .need("operators")?
            .error(format!("these operators could not be proved to give probabilities: {why}"))),
    }
}

/// The nonzero operators of one step, by observation and action.
fn read_operators(step: Node, axes: [Axis; 4], rows: &mut Rows) -> Result<BTreeMap<[usize; 2], Matrix<Q>>> {
    let [observations, actions, next_tests, tests] = axes;
    rows.begin_table();
    let mut maps = BTreeMap::new();
    for (o, by_action) in indexed(step, observations)? {
        for (a, matrix) in indexed(by_action, actions)? {
            let rows = read_rows(indexed(matrix, next_tests)?, tests, rows)?;
            if !rows.is_empty() {
                maps.insert([o, a], Matrix { rows, height: next_tests.0.len(), width: tests.0.len() });
            }
        }
    }
    Ok(maps)
}

fn read_rows(items: Sparse<Node>, columns: Axis, rows: &mut Rows) -> Result<Sparse<Sparse<Q>>> {
    let read = items.into_iter().map(|(i, item)| Ok((i, read_row(item, columns, rows)?)));
    read.filter_ok(|(_, row)| !row.is_empty()).collect()
}

/// Each last test gives the probability of its own observation; others have none.
fn unit_rows(tests: &[Trace]) -> Sparse<Sparse<Q>> {
    tests.iter().enumerate().map(|(u, test)| (test.0[0], vec![(u, Q::one())])).sorted_by_key(|(o, _)| *o).collect()
}

/// The tests of a `tests/1` file, or those of a `psr/1` file, for each step of a model.
pub fn read_tests(text: &str, model: &Model) -> Result<Vec<Vec<Trace>>> {
    let node = Node::parse(text)?;
    let keys =
        if node.format(&[TESTS_FORMAT, FORMAT])? == FORMAT { &KEYS[..] } else { &["format", "comment", "tests"] };
    tests_by_step(node.fields(keys)?.need("tests")?, model.shape(), model.silent_start())
}

/// A list of tests for each step, or one list for all. There, tests are cut at the horizon, and at
/// a silent first step their first observation becomes the silent one.
pub fn tests_by_step(node: Node, shape: &Shape, silent_start: bool) -> Result<Vec<Vec<Trace>>> {
    let read = |item: &Node| {
        let test = Trace::parse(&item.word()?, shape).map_err(|cause| item.error(cause))?;
        if test.0.len().is_multiple_of(2) {
            return Err(
                item.error(format!("the test {} must begin and end with an observation", quoted(&test.to_string())))
            );
        }
        Ok(test)
    };
    let for_all = if node.depth() == 1 { Some(node.items()?) } else { None };
    let lists = if for_all.is_some() { vec![node; shape.horizon] } else { node.items_for(shape.horizon, "step")? };
    let mut rows = Rows::default();
    let mut step = |(t, list): (usize, Node)| {
        let (silent, room) = (silent_start && t == 0, 2 * (shape.horizon - t) - 1);
        let mut tests = Vec::new();
        for item in for_all.clone().map_or_else(|| list.items(), Ok)? {
            let mut test = read(&item)?;
            rows.reserve(test.0.len(), || item.line())?;
            if for_all.is_some() {
                test.0.truncate(room);
                test.0[0] = if silent { SILENT } else { test.0[0] };
            }
            if test.0.len() > room {
                return Err(item.error(format!("this test of step {} runs past the horizon", t + 1)));
            }
            if silent != (test.0[0] == SILENT) {
                return Err(item.error("a test begins with `-` exactly when its step is silent"));
            }
            tests.push(test);
        }
        if tests.is_empty() || for_all.is_none() && !tests.iter().all_unique() {
            return Err(list.error(format!("step {} needs at least one test, and none twice", t + 1)));
        }
        Ok(tests.into_iter().unique().collect())
    };
    lists.into_iter().enumerate().map(&mut step).collect()
}

type Labelled<'a> = (&'a [usize; 2], &'a Matrix<Q>);

pub fn write(psr: &Psr) -> Value {
    let (shape, width) = (&psr.shape, |t: usize| psr.tests[t].len());
    let rows = |rows: &Sparse<Sparse<Q>>, height: usize, width: usize| {
        write_indexed(rows.iter().map(|(i, row)| (*i, write_row(row, width))).collect(), height, write_row(&[], width))
    };
    let step = |(t, maps): (usize, &BTreeMap<[usize; 2], Matrix<Q>>)| {
        let by_action = |(o, maps): (usize, Vec<Labelled>)| {
            let matrices = maps.into_iter().map(|([_, a], m)| (*a, rows(&m.rows, width(t + 1), width(t)))).collect();
            (o, write_indexed(matrices, shape.actions.len(), json!({})))
        };
        let grouped = maps.iter().into_group_map_by(|([o, _], _)| *o).into_iter().sorted_by_key(|(o, _)| *o);
        write_indexed(grouped.map(by_action).collect(), shape.observations.len(), json!({}))
    };
    let mut file = json!({
        "format": FORMAT,
        "horizon": shape.horizon,
        "actions": write_names(&shape.actions),
        "observations": write_names(&shape.observations),
        "tests": psr.tests.iter().map(|step| step.iter().map(Trace::to_string).collect_vec()).collect_vec(),
        "initial": write_row(&psr.initial, width(0)),
        "operators": psr.operators.iter().enumerate().map(step).collect_vec(),
    });
    if psr.last != unit_rows(&psr.tests[shape.horizon - 1]) {
        file["last"] = rows(&psr.last, shape.observations.len(), width(shape.horizon - 1));
    }
    if let Some(reward) = &psr.reward {
        file["reward"] = write_steps(reward, write_table);
    }
    file
}
