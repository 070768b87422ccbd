//! Ranks from below by the rank of what is listed, and from above if that spans everything.

use super::{Proved, Range, Spans, ensure, ensure_traces};
use crate::budget::{Budget, Decided};
use crate::exact::sparse::{self, Matrix, Sparse};
use crate::exact::{Z, count, span};
use crate::model::{Model, ObservableForm, Pomdp};
use itertools::Itertools;

pub fn transition(model: &Pomdp, listed: &[Vec<usize>], budget: &Budget) -> Proved<Vec<Range>> {
    let (states, actions) = (model.states.len(), model.shape.actions.len());
    ensure(
        listed.len() + 1 == model.horizon() && listed.iter().flatten().all(|&row| row < states * actions),
        "the rows do not fit the model",
    )?;
    let key = |t: usize| (std::sync::Arc::as_ptr(model.transitions(t)), &listed[t]);
    let ranges = crate::model::shared(0..listed.len(), key, |t| {
        let rows = model
            .transitions(t)
            .iter()
            .flat_map(|table| &table.rows)
            .map(|row| sparse::clear_denominators(row).0)
            .collect_vec();
        let span = span::span(&listed[t].iter().map(|&row| rows[row].clone()).collect_vec(), states, budget)?;
        let upper = if span.holds_all(&rows, budget)? { span.dimension() } else { states };
        Decided::Ok(Range::between(count(span.dimension()), count(upper)))
    })?;
    Ok(ranges.iter().map(|range| Range::clone(range)).collect())
}

/// Whether the vectors span the seeds and the images of `others` under every map.
fn closed(
    vectors: &[Sparse<Z>],
    width: usize,
    seeds: &[&Sparse<Z>],
    others: &[Sparse<Z>],
    maps: &[([usize; 2], Matrix<Z>)],
    budget: &Budget,
) -> Decided<bool> {
    let normals = Matrix::from_columns(&span::span(vectors, width, budget)?.annihilator(), width);
    let images = itertools::iproduct!(others, maps).map(|(vector, (_, map))| map.apply(vector));
    for vector in seeds.iter().map(|seed| (*seed).clone()).chain(images).take_while(|_| normals.width > 0) {
        budget.check()?;
        if !normals.apply(&vector).is_empty() {
            return Ok(false);
        }
    }
    Ok(true)
}

pub fn psr(model: &Model, form: &ObservableForm, spans: &Spans, budget: &Budget) -> Proved<Vec<Range>> {
    ensure_traces(model, &spans.histories, true)?;
    ensure_traces(model, &spans.tests, false)?;
    let (mut histories, mut tests) = (Vec::new(), Vec::new());
    for t in 0..form.levels() {
        histories.push(
            spans.histories[t]
                .iter()
                .map(|history| budget.check().map(|()| form.state(&history.0)))
                .collect::<Decided<Vec<_>>>()?,
        );
        tests.push(
            spans.tests[t]
                .iter()
                .map(|test| budget.check().map(|()| sparse::primitive(form.test(t, &test.0).0)))
                .collect::<Decided<Vec<_>>>()?,
        );
    }
    let mut is_complete = closed(&histories[0], form.width(0), &[&form.start], &[], &[], budget)?;
    for (t, readout) in form.readouts.iter().enumerate() {
        let single = readout.observations.iter().map(|(_, function)| function).collect_vec();
        is_complete &= match form.steps.get(t) {
            None => closed(&tests[t], readout.width, &single, &[], &[], budget)?,
            Some(step) => {
                closed(&tests[t], readout.width, &single, &tests[t + 1], step.transposed(), budget)?
                    && closed(&histories[t + 1], form.width(t + 1), &[], &histories[t], &step.maps, budget)?
            }
        };
    }
    let range = |t: usize| {
        // Reduced bases have the same spans, and usually far shorter numbers.
        let reduced =
            |vectors: &[Sparse<Z>]| span::span(vectors, form.width(t), budget).map(|span| span.shorter_than(vectors));
        let columns = Matrix::from_columns(&reduced(&histories[t])?, form.width(t));
        let products = reduced(&tests[t])?
            .iter()
            .map(|test| budget.check().map(|()| columns.apply(test)))
            .collect::<Decided<Vec<_>>>()?;
        let rank = span::rank(&products, columns.width, budget)?;
        Ok(Range::between(count(rank), count(if is_complete { rank } else { form.width(t) })))
    };
    (0..form.levels()).map(range).collect()
}
