//! A report as it is kept in a shard.

use super::report::{Report, Witness};
use super::{Comparison, Form};
use crate::base::Verdict;
use crate::base::error::{Result, unknown};
use crate::format::json::Node;
use crate::format::json::shard::{read_interval, write_interval};
use crate::lemma::tree::Relation;
use serde_json::{Value, json};

/// Those that a [`Comparison`] may have.
const RELATIONS: [Relation; 4] = [Relation::Less, Relation::AtMost, Relation::Equal, Relation::Unequal];

impl Verdict {
    pub(crate) fn read(node: Node) -> Result<Self> {
        let (all, name) = ([Self::HypothesisNotMet, Self::Holds, Self::Undecided, Self::Violated], node.text()?);
        let found = all.into_iter().find(|verdict| verdict.name().eq_ignore_ascii_case(&name));
        found.ok_or_else(|| node.error(unknown("verdict", &name, all.map(Self::name))))
    }
}

impl Witness {
    fn write(&self) -> Value {
        let Comparison { at, left, relation, right } = &self.sides;
        let mut written = json!({
            "at": at, "left": write_interval(left), "equal": *relation == Relation::Equal,
            "right": write_interval(right), "instance": self.instance,
        });
        if matches!(relation, Relation::Less | Relation::Unequal) {
            written["relation"] = relation.json_sign().into();
        }
        written
    }

    fn read(node: Node) -> Result<Self> {
        let fields = node.fields(&["at", "left", "equal", "relation", "right", "instance"])?;
        let relation = match fields.get("relation") {
            Some(sign) => {
                let text = sign.text()?;
                let found = RELATIONS.into_iter().find(|relation| relation.json_sign() == text);
                found.ok_or_else(|| sign.error(unknown("relation", &text, RELATIONS.map(Relation::json_sign))))?
            }
            None if fields.need("equal")?.flag()? => Relation::Equal,
            None => Relation::AtMost,
        };
        let sides = Comparison {
            at: fields.need("at")?.text()?,
            left: read_interval(fields.need("left")?)?,
            relation,
            right: read_interval(fields.need("right")?)?,
        };
        Ok(Self { sides, instance: fields.get("instance").map_or(Ok(Value::Null), |node| node.read())? })
    }
}

impl Report {
    pub(crate) fn write(&self) -> Value {
        let (simulated, confidence) = self.statistical.clone().unzip();
        let mut report = json!({
            "verdict": self.verdict.name(), "instances": self.instances, "tested": self.tested,
            "nontrivial": self.nontrivial, "tied": (self.tied > 0).then_some(self.tied),
            "detail": self.detail, "comment": self.comment, "simulated": simulated, "confidence": confidence,
            "refuted_exactly": self.is_refuted_exactly, "contradicts": self.contradicts,
            "lacks_only_rate": self.lacks_only_rate,
            "size_found": self.size_found, "witness": self.witness.as_ref().map(Witness::write),
            "tightest": self.tightest.as_ref().map(Witness::write),
        });
        report.as_object_mut().expect("it was made an object").retain(|_, value| !value.is_null() && *value != false);
        report
    }

    /// Reads what [`Self::write`] wrote, and refuses a verdict that its counts and witness do not bear out.
    pub(crate) fn read(form: &Form, node: Node) -> Result<Self> {
        let keys = "verdict instances tested nontrivial tied detail comment simulated confidence refuted_exactly \
                    contradicts lacks_only_rate size_found witness tightest";
        let fields = node.fields(&keys.split_whitespace().collect::<Vec<_>>())?;
        let text = |key| fields.get(key).map(|node| node.text()).transpose();
        let whole = |key| fields.get(key).map(|node| node.whole()).transpose();
        let flag = |key| fields.get(key).map_or(Ok(false), |node| node.flag());
        let report = Self {
            verdict: Verdict::read(fields.need("verdict")?)?,
            instances: fields.need("instances")?.whole()?,
            tested: fields.need("tested")?.whole()?,
            nontrivial: whole("nontrivial")?,
            tied: whole("tied")?.unwrap_or(0),
            detail: text("detail")?,
            comment: text("comment")?,
            statistical: whole("simulated")?.zip(text("confidence")?),
            is_refuted_exactly: flag("refuted_exactly")?,
            contradicts: flag("contradicts")?,
            lacks_only_rate: flag("lacks_only_rate")?,
            size_found: whole("size_found")?,
            witness: fields.get("witness").map(Witness::read).transpose()?,
            tightest: fields.get("tightest").map(Witness::read).transpose()?,
            ..form.blank()
        };
        let is_borne_out = match report.verdict {
            _ if report.lacks_only_rate => {
                report.verdict == Verdict::Undecided && report.is_of_rate() && report.tested > 0
            }
            Verdict::Holds if report.is_of_rate() => false,
            Verdict::HypothesisNotMet => report.tested == 0,
            Verdict::Holds | Verdict::Violated => report.tested > 0,
            Verdict::Undecided => true,
        };
        let simulated = report.statistical.as_ref().map_or(0, |(simulated, _)| *simulated);
        if !is_borne_out
            || !(simulated..=report.instances).contains(&report.tested)
            || report.nontrivial > Some(report.tested)
            || report.tied > report.instances - report.tested
            || report.witness.is_some() != (report.verdict == Verdict::Violated)
        {
            return Err(node.error("this verdict does not fit its counts and witness"));
        }
        Ok(report)
    }
}
