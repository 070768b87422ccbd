//! The bounds that given evidence yields, worked out on paper.

use crate::base::budget::Budget;
use crate::certificate::file::read_certificate;
use crate::exact::{Interval, Q, q};
use crate::format::ReadOptions;
use serde_json::{Value, json};

const ONE: u64 = super::ONE;

/// A coin is tossed once and never seen, and each right guess pays 1. With a discount of 1/2 the value is 1, and an
/// agent who is told the side one step late gets 3/2. In fixed point, 1 stands for 2.
fn certificate(horizon: Value, change: impl FnOnce(&mut Value)) -> Result<Interval, String> {
    let model = json!({
        "format": "pomdp/1", "horizon": 2, "states": 2, "actions": 2, "observations": 1, "discount": "1/2",
        "initial": ["1/2", "1/2"], "emission": [[1], [1]], "transition": [[[1, 0], [0, 1]], [[1, 0], [0, 1]]],
        "state_reward": [[1, 0], [0, 1]],
    });
    let controller = json!({"format": "controller/1", "nodes": [{"action": 0}]});
    let covers = json!([[0, [0], [ONE / 2]], [0, [1], [ONE / 2]]]);
    let point = |action: usize| json!([action, ONE / 2, [[0, 1], [ONE / 2, ONE / 2]], covers]);
    let mut evidence = json!({
        "lower": {"controller": controller, "supports": [[0, 1]], "vectors": [[0, [ONE, 0]]], "backups": 1},
        "upper": {
            "corners": [[ONE, ONE / 2], [ONE / 2, ONE]], "corner_covers": [], "points": [point(0), point(1)],
            "start": [[0, [0], [ONE]], [0, [1], [ONE]]], "backups": 1,
        },
    });
    change(&mut evidence);
    let file = json!({"format": "certificate/2", "horizon": horizon, "model": model, "claims": {}, "evidence": {"value": evidence}});
    let certificate =
        read_certificate(&file.to_string(), &ReadOptions::default()).map_err(|error| error.to_string())?;
    let verification = certificate.verify(&Budget::unlimited());
    let (_, ranges) = verification.proves.first().ok_or_else(|| verification.faults.join(" "))?;
    Ok(Interval::new(ranges[0].lower.clone().unwrap(), ranges[0].upper.clone().unwrap()))
}

fn between(lower: Q, upper: Q) -> Result<Interval, String> {
    Ok(Interval::new(lower, upper))
}

#[test]
fn numbers_that_a_backup_keeps_prove_themselves() {
    assert_eq!(certificate("inf".into(), |_| ()), between(q(1, 1), q(1, 1)));
    assert_eq!(certificate("inf".into(), |evidence| evidence["upper"]["start"] = json!([])), between(q(1, 1), q(3, 2)));
}

#[test]
fn numbers_that_claim_too_much_pay_for_it() {
    // The backup is (1, 1/4), which is 1/4 less than claimed. That may recur: 5/8 - 1/4.
    let high = certificate("inf".into(), |evidence| evidence["lower"]["vectors"] = json!([[0, [ONE, ONE / 2]]]));
    assert_eq!(high, between(q(3, 4), q(1, 1)));
    // Both points back up to 1/4 from 0, and that may recur too.
    let low = certificate("inf".into(), |evidence| (0..2).for_each(|i| evidence["upper"]["points"][i][1] = 0.into()));
    assert_eq!(low, between(q(1, 1), q(1, 1)));
}

#[test]
fn a_finite_horizon_is_backed_up_from_zero() {
    let found = certificate(2.into(), |evidence| {
        evidence["lower"]["vectors"] = json!([[0, [0, 0]]]);
        evidence["upper"]["corners"] = json!([[0, 0], [0, 0]]);
        (0..2).for_each(|i| evidence["upper"]["points"][i][1] = 0.into());
        ["lower", "upper"].into_iter().for_each(|end| evidence[end]["backups"] = 2.into());
    });
    assert_eq!(found, between(q(3, 4), q(3, 4)));
}

#[test]
fn malformed_evidence_is_refused() {
    let cases = [
        ("/lower/supports/0", json!([1, 0]), "increasing"),
        ("/lower/vectors/0/1", json!([u64::MAX, 0]), "vector does not fit"),
        ("/lower/backups", json!(0), "number of backups"),
        ("/lower/controller/nodes", json!([{"action": 0, "next": {"0": 1}}]), "has no node 1"),
        ("/upper/corners/1", json!([]), "has no corner"),
        ("/upper/points/0/2/0", json!([0, 2]), "point does not fit"),
        ("/upper/points/0/3/0/2", json!([ONE]), "does not contract"),
        ("/upper/start/0", json!([0, [0, 1], [1, 1]]), "points of one action"),
        ("/upper/start/0/2", json!([]), "differ in length"),
    ];
    for (place, value, cause) in cases {
        let refusal = certificate("inf".into(), |evidence| *evidence.pointer_mut(place).unwrap() = value).unwrap_err();
        assert!(refusal.contains(cause), "{place}: {refusal}");
    }
    let partial = certificate("inf".into(), |evidence| {
        (evidence["lower"]["supports"], evidence["lower"]["vectors"]) = (json!([[0]]), json!([[0, [ONE]]]));
    });
    assert!(partial.unwrap_err().contains("has no number"));
    assert!(certificate(3.into(), |_| ()).unwrap_err().contains("that of the model"));
}
