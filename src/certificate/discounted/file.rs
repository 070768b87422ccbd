//! The evidence for a discounted value in a `certificate/2` file. Its numbers are integers, in which 2^52 stands for 1.

use super::upper::{Cover, Point};
use super::{Evidence, Horizon, lower, upper};
use crate::base::error::Result;
use crate::format::json::{Node, read_controller, write_controller};
use crate::model::{Model, SILENT};
use itertools::Itertools;
use serde_json::{Value, json};

/// Places, and their numbers.
type Sparse = (Vec<usize>, Vec<u64>);
/// An observation, or none for the silent one, then points and their weights.
type StoredCover = (Option<usize>, Vec<usize>, Vec<u64>);

pub fn read(node: Node, model: &Model, horizon: Horizon) -> Result<Evidence> {
    let ends = node.fields(&["lower", "upper"])?;
    Ok(Evidence { horizon, lower: read_lower(ends.need("lower")?, model)?, upper: read_upper(ends.need("upper")?)? })
}

fn read_lower(node: Node, model: &Model) -> Result<lower::Evidence> {
    let fields = node.fields(&["controller", "supports", "vectors", "backups"])?;
    Ok(lower::Evidence {
        controller: read_controller(&fields.need("controller")?, model)?,
        supports: fields.need("supports")?.read()?,
        vectors: fields.need("vectors")?.read()?,
        backups: fields.need("backups")?.whole()?,
    })
}

fn read_upper(node: Node) -> Result<upper::Evidence> {
    let fields = node.fields(&["corners", "corner_covers", "points", "start", "backups"])?;
    let corner = |node: Node| {
        let (state, action, stored) = node.read()?;
        Ok(([state, action], covers(node, stored)?))
    };
    let point = |node: Node| {
        let (action, value, belief, stored) = node.read()?;
        Ok(Point { belief: paired(node, belief)?, action, value, covers: covers(node, stored)? })
    };
    let start = fields.need("start")?;
    Ok(upper::Evidence {
        corners: fields.need("corners")?.read()?,
        corner_covers: fields.need("corner_covers")?.items()?.into_iter().map(corner).collect::<Result<_>>()?,
        points: fields.need("points")?.items()?.into_iter().map(point).collect::<Result<_>>()?,
        start: covers(start, start.read()?)?,
        backups: fields.need("backups")?.whole()?,
    })
}

fn paired(node: Node, (places, numbers): Sparse) -> Result<Vec<(usize, u64)>> {
    if places.len() != numbers.len() {
        return Err(node.error("a list of places and the list of their numbers differ in length"));
    }
    Ok(places.into_iter().zip(numbers).collect())
}

fn covers(node: Node, stored: Vec<StoredCover>) -> Result<Vec<Cover>> {
    let cover = |(observation, points, weights): StoredCover| {
        Ok(Cover { observation: observation.unwrap_or(SILENT), terms: paired(node, (points, weights))? })
    };
    stored.into_iter().map(cover).collect()
}

pub fn write(Evidence { lower, upper, .. }: &Evidence) -> Value {
    let apart = |entries: &[(usize, u64)]| -> Sparse { entries.iter().copied().unzip() };
    let cover = |cover: &Cover| -> StoredCover {
        let (points, weights) = apart(&cover.terms);
        (Some(cover.observation).filter(|observation| *observation != SILENT), points, weights)
    };
    let covers = |covers: &[Cover]| covers.iter().map(cover).collect_vec();
    let point = |point: &Point| json!((point.action, point.value, apart(&point.belief), covers(&point.covers)));
    let corner_covers = upper.corner_covers.iter().map(|([state, action], own)| json!((state, action, covers(own))));
    // `json!` would copy what is already a value.
    let object = |members: Vec<(&str, Value)>| members.into_iter().collect::<Value>();
    let lower = object(vec![
        ("controller", write_controller(&lower.controller)),
        ("supports", json!(lower.supports)),
        ("vectors", json!(lower.vectors)),
        ("backups", lower.backups.into()),
    ]);
    let upper = object(vec![
        ("corners", json!(upper.corners)),
        ("corner_covers", corner_covers.collect()),
        ("points", upper.points.iter().map(point).collect()),
        ("start", json!(covers(&upper.start))),
        ("backups", upper.backups.into()),
    ]);
    object(vec![("lower", lower), ("upper", upper)])
}
