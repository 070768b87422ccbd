//! Running many checks on one model within one budget.

use super::Report;
use super::harness::Form;
use crate::solve::analysis::Analysis;

/// A first turn is at most one of this many shares of the time.
const FIRST_TURNS: usize = 100;

/// Every check first gets a short turn, so that a slow one holds back no other. Those left
/// undecided then share the time that is left.
pub fn run_all(forms: &[Form], analysis: &Analysis, seed: u64) -> Vec<Report> {
    let mut reports: Vec<Option<Report>> = vec![None; forms.len()];
    let mut open: Vec<usize> = (0..forms.len()).collect();
    for shares in [FIRST_TURNS, 1] {
        for (waiting, i) in std::mem::take(&mut open).into_iter().enumerate().rev() {
            let turn = analysis.budget.share(shares.max(waiting + 1));
            let report = forms[i].on_model(analysis, seed, &turn);
            // A quantity in lemma text has only a share of the turn, which may have ended before the turn did.
            let may_lack_time = turn.is_spent() || turn.remaining().is_some() && forms[i].check.claim.text.is_some();
            if report.is_unfinished() && may_lack_time {
                open.push(i);
            }
            reports[i] = Some(report);
        }
    }
    reports.into_iter().flatten().collect()
}
