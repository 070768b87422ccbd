//! The formats `certificate/1` and `certificate/2`. The second differs in its evidence for the value, which is that
//! of `discounted`, and in that its horizon may be infinite.

use super::discounted::{self, Horizon};
use super::{AlphaEvidence, Certificate, FIELDS, Figures, GammaEvidence, Range, Spans, ValueEvidence};
use crate::base::error::Result;
use crate::base::limits;
use crate::exact::dense::Dense;
use crate::exact::{Q, parse_number_within};
use crate::format::ReadOptions;
use crate::format::json::tables::{indexed, write_row};
use crate::format::json::{Node, read_deterministic_policy, read_model, write_model, write_policy};
use crate::model::{Model, Names, SILENT, Trace};
use itertools::Itertools;
use num_traits::Zero;
use serde_json::{Map, Value, json};

const FORMAT: &str = "certificate/1";
const DISCOUNTED_FORMAT: &str = "certificate/2";
/// Results are longer than the numbers they come from.
const LONGEST_NUMBER: usize = 200_000;

fn number(node: Node) -> Result<Q> {
    parse_number_within(&node.word()?, LONGEST_NUMBER, limits::EXPONENT).map_err(|cause| node.error(cause))
}

fn list<'a, T>(node: Node<'a>, read: impl Fn(Node<'a>) -> Result<T>) -> Result<Vec<T>> {
    node.items()?.into_iter().map(read).collect()
}

pub fn read_certificate(text: &str, options: &ReadOptions) -> Result<Certificate> {
    let node = Node::parse(text)?;
    let is_discounted = node.format(&[FORMAT, DISCOUNTED_FORMAT])? == DISCOUNTED_FORMAT;
    let keys = ["format", "comment", "model", "claims", "evidence", "horizon"];
    let file = node.fields(&keys[..keys.len() - usize::from(!is_discounted)])?;
    let model = read_model(&file.need("model")?, &ReadOptions { strict: true, horizon: None, ..*options })?.model;
    let horizon = if is_discounted { horizon(file.need("horizon")?, &model)? } else { Horizon::Steps(model.horizon()) };
    let names = FIELDS.map(|(name, _)| name);
    let names = if horizon == Horizon::Infinite { &["value"][..] } else { &names };
    let (claimed, evidence) = (file.need("claims")?.fields(names)?, file.need("evidence")?.fields(names)?);
    let mut claims = Vec::new();
    for (field, is_list) in FIELDS {
        if let Some(node) = claimed.get(field) {
            claims.push((field, if is_list { list(node, range)? } else { vec![range(node)?] }));
        }
    }
    let trace = |node: Node| Trace::parse(&node.word()?, model.shape()).map_err(|cause| node.error(cause));
    let traces = |node: Node| list(node, |level| list(level, trace));
    let spans = |node: Node| {
        let fields = node.fields(&["histories", "tests"])?;
        Ok(Spans { histories: traces(fields.need("histories")?)?, tests: traces(fields.need("tests")?)? })
    };
    let alpha = |node: Node| {
        let fields = node.fields(&["m", "tests", "core_histories"])?;
        let tests =
            fields.get("tests").map_or_else(|| fields.need("m")?.whole().map(Ok), |tests| traces(tests).map(Err))?;
        Ok(AlphaEvidence { tests, core_histories: traces(fields.need("core_histories")?)? })
    };
    let states = Names::numbered(model.states().unwrap_or(1));
    Ok(Certificate {
        claims,
        value: evidence.get("value").filter(|_| !is_discounted).map(|node| value(node, &model)).transpose()?,
        discounted_value: is_discounted
            .then(|| discounted::file::read(evidence.need("value")?, &model, horizon))
            .transpose()?,
        transition_rows: evidence
            .get("transition_rank")
            .map(|node| list(node, |step| list(step, |row| row.whole())))
            .transpose()?,
        spans: evidence.get("psr_rank").map(spans).transpose()?,
        alpha: evidence.get("alpha").map(alpha).transpose()?,
        gamma: evidence.get("gamma").map(|node| list(node, |table| gamma(table, &states))).transpose()?,
        model,
    })
}

fn horizon(node: Node, model: &Model) -> Result<Horizon> {
    let horizon = node.word()?.parse().ok();
    let fits = |horizon: &Horizon| [Horizon::Infinite, Horizon::Steps(model.horizon())].contains(horizon);
    horizon.filter(fits).ok_or_else(|| node.error("the horizon must be that of the model, or \"inf\""))
}

/// A number by itself is both ends.
fn range(node: Node) -> Result<Range> {
    if !node.is_object() {
        return Ok(Range::between(number(node)?, number(node)?));
    }
    let fields = node.fields(&["lower", "upper"])?;
    Ok(Range {
        lower: fields.get("lower").map(number).transpose()?,
        upper: fields.get("upper").map(number).transpose()?,
    })
}

fn value(node: Node, model: &Model) -> Result<ValueEvidence> {
    let fields = node.fields(&["policy", "followed"])?;
    let extension = |node: Node| {
        let parts = node.items_for(3, "of parent, observation and action")?;
        let parent = (!parts[0].is_null()).then(|| parts[0].whole()).transpose()?;
        let observation = if parts[1].word()? == "-" {
            SILENT
        } else {
            parts[1].member(&model.shape().observations, "observation")?
        };
        Ok((parent, observation, parts[2].member(&model.shape().actions, "action")?))
    };
    Ok(ValueEvidence {
        policy: read_deterministic_policy(&fields.need("policy")?, model)?,
        followed: list(fields.need("followed")?, extension)?,
    })
}

fn gamma(node: Node, states: &Names) -> Result<GammaEvidence> {
    let fields = node.fields(&["beliefs", "left_inverse", "scores"])?;
    let belief = |node: Node| {
        indexed(node, (states, "state"))?
            .into_iter()
            .map(|(s, p)| Ok((s, number(p)?)))
            .filter_ok(|(_, p)| !p.is_zero())
            .collect::<Result<_>>()
    };
    let pair = |node: Node| node.items_for(2, "belief").and_then(|both| Ok([belief(both[0])?, belief(both[1])?]));
    let matrix = |key| fields.get(key).map(|node| list(node, |row| list(row, number))).transpose();
    Ok(GammaEvidence {
        beliefs: fields.get("beliefs").map(pair).transpose()?,
        left_inverse: matrix("left_inverse")?,
        scores: matrix("scores")?,
    })
}

/// Each field's ranges, as a list where the field is one.
pub fn write_figures(figures: &Figures, write: impl Fn(&Range) -> Value) -> Value {
    let field = |(name, ranges): &(&str, Vec<Range>)| {
        let is_list = FIELDS.contains(&(name, true));
        ((*name).to_owned(), if is_list { ranges.iter().map(&write).collect() } else { write(&ranges[0]) })
    };
    Value::Object(figures.iter().map(field).collect())
}

fn without_nulls(object: Value) -> Value {
    let Value::Object(members) = object else { return object };
    Value::Object(members.into_iter().filter(|(_, value)| !value.is_null()).collect::<Map<_, _>>())
}

pub fn write_certificate(certificate: &Certificate) -> Value {
    let traces = |lists: &Vec<Vec<Trace>>| {
        lists.iter().map(|list| list.iter().map(Trace::to_string).collect_vec()).collect_vec()
    };
    let matrix = |rows: &Option<Dense<Q>>| {
        rows.as_ref().map(|rows| rows.iter().map(|row| row.iter().map(Q::to_string).collect_vec()).collect_vec())
    };
    let range = |range: &Range| {
        without_nulls(
            json!({"lower": range.lower.as_ref().map(Q::to_string), "upper": range.upper.as_ref().map(Q::to_string)}),
        )
    };
    let value = |evidence: &ValueEvidence| {
        let followed = evidence
            .followed
            .iter()
            .map(|(parent, o, a)| json!([parent, if *o == SILENT { json!("-") } else { json!(o) }, a]));
        json!({"policy": write_policy(&evidence.policy), "followed": followed.collect_vec()})
    };
    let alpha = |evidence: &AlphaEvidence| {
        let (m, tests) = (evidence.tests.as_ref().ok(), evidence.tests.as_ref().err().map(traces));
        without_nulls(json!({"m": m, "tests": tests, "core_histories": traces(&evidence.core_histories)}))
    };
    let gamma = |evidence: &GammaEvidence| {
        let beliefs = evidence
            .beliefs
            .as_ref()
            .map(|both| both.each_ref().map(|belief| write_row(belief, certificate.model.states().unwrap_or(0))));
        without_nulls(
            json!({"beliefs": beliefs, "left_inverse": matrix(&evidence.left_inverse), "scores": matrix(&evidence.scores)}),
        )
    };
    let evidence = json!({
        "value": certificate.value.as_ref().map(value),
        "transition_rank": certificate.transition_rows,
        "psr_rank": certificate.spans.as_ref().map(|spans| json!({"histories": traces(&spans.histories), "tests": traces(&spans.tests)})),
        "alpha": certificate.alpha.as_ref().map(alpha),
        "gamma": certificate.gamma.as_ref().map(|tables| tables.iter().map(gamma).collect_vec()),
    });
    let mut file = json!({"format": FORMAT, "claims": write_figures(&certificate.claims, range), "model": write_model(&certificate.model), "evidence": without_nulls(evidence)});
    if let Some(evidence) = &certificate.discounted_value {
        file["format"] = DISCOUNTED_FORMAT.into();
        file.as_object_mut().expect("the file is an object").shift_insert(
            1,
            "horizon".to_owned(),
            evidence.horizon.json(),
        );
        file["evidence"]["value"] = discounted::file::write(evidence);
    }
    file
}
