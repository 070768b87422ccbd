//! Brute force: act uniformly, estimate every policy's value by importance sampling, take the best.
//! The book derives it from Bernstein's inequality and a union bound.

use super::curve::{Curve, Terms};
use super::row::{Bound, Formula, Guarantee, Kind};
use super::sheet::{Filled, Sheet, steps};
use crate::exact::{Interval, q};

pub const BOUNDS: &[Bound] = &[Bound { id: "baseline", kind: Kind::Samples, guarantee: Guarantee::Explicit, fill }];

fn fill(sheet: &mut Sheet) -> Filled<Formula> {
    let (horizon, a, r) = (steps(&sheet.size("H")?), sheet.size("A")?, sheet.total_reward()?);
    // A deterministic policy picks an action for each sequence of observations. In a class that
    // holds the model, the optimal policies of the members are enough.
    let every_policy =
        sheet.size("O").map(|o| (0..horizon).fold(Interval::from(0), |sequences, _| (sequences + 1) * &o) * a.ln());
    let mut with_class = sheet.clone();
    let policies =
        match (every_policy, with_class.given_class().filter(|_| with_class.doubts.len() == sheet.doubts.len())) {
            (Ok(every), members) if members.as_ref().is_none_or(|members| every.upper() <= members.upper()) => {
                sheet.record("ln_policies", every, "all deterministic policies")
            }
            (every, None) => every?,
            (_, Some(members)) => {
                *sheet = with_class;
                sheet.record("ln_policies", members, "an optimal policy of each member of the class")
            }
        };
    let (log, weight) = (policies + (Interval::from(2) / sheet.delta()).ln(), a.pow(horizon));
    sheet.factors = vec![
        ("R²", r.pow(2)),
        ("A^H", weight.clone()),
        ("ln(2|Π|/δ)", log.clone()),
        ("1/ε²", Interval::from(1) / sheet.epsilon()?.pow(2)),
    ];
    sheet.note("uniform exploration with importance sampling, which assumes no structure");
    let (fast, slow) = (weight.clone() * &r * &log * q(4, 3), (weight * log * 2).sqrt() * r * 2);
    Ok(Formula::Curve(Curve::new(1.into(), move |_| Terms { fast: fast.clone(), ..Terms::slow(slow.clone()) })))
}
