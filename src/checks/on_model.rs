//! Running many checks on one model within one budget.

use super::Report;
use super::harness::Form;
use crate::base::budget::{Budget, OUT_OF_TIME};
use crate::base::workers;
use crate::solve::analysis::Analysis;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A first turn is at most one of this many shares of the time.
const FIRST_TURNS: usize = 100;
/// A second turn is this many equal shares, since most checks leave most of theirs.
const GENEROSITY: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Round {
    First,
    Second,
    Last,
}

impl Round {
    /// For one of the checks that are `waiting` for each worker.
    fn turn(self, budget: &Budget, waiting: usize) -> Budget {
        budget.share(match self {
            Self::First => FIRST_TURNS.max(waiting),
            Self::Second => waiting.div_ceil(GENEROSITY),
            Self::Last => waiting,
        })
    }

    /// A quantity in lemma text has only a share of the turn, which may have ended before the turn did.
    fn may_have_lacked_time(self, form: &Form, report: &Report, turn: &Budget) -> bool {
        let says_so = report.detail.as_ref().is_some_and(|detail| detail.contains(OUT_OF_TIME));
        let was_short = self == Self::First && turn.remaining().is_some() && form.check.claim.text.is_some();
        turn.is_spent() || says_so || was_short
    }
}

fn held<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The checks of one paper wait for the same results, such as α. So the papers run side by side, and one that waits
/// leaves the processor to the others.
pub fn run_all(forms: &[Form], analysis: &Analysis, seed: u64) -> Vec<Report> {
    let paper = |form: &Form| form.check.claim.id.split('.').next();
    std::thread::scope(|scope| {
        let papers = forms.chunk_by(|x, y| paper(x) == paper(y));
        let started: Vec<_> =
            papers.map(|own| workers::beside(scope, move || in_rounds(own, analysis, seed))).collect();
        started.into_iter().flat_map(|finish| finish()).collect()
    })
}

/// Every check first gets a short turn, so that a slow one holds back no other. Those that lacked time then share what
/// is left, twice. The workers take checks side by side.
fn in_rounds(forms: &[Form], analysis: &Analysis, seed: u64) -> Vec<Report> {
    let reports = Mutex::new(vec![None::<Report>; forms.len()]);
    let open = Mutex::new(Vec::from_iter(0..forms.len()));
    for round in [Round::First, Round::Second, Round::Last] {
        if round != Round::First && analysis.budget.is_spent() {
            break;
        }
        let waiting = Mutex::new(std::mem::take(&mut *held(&open)).into_iter().enumerate().rev());
        let (next, threads) = (|| held(&waiting).next(), workers::count().min(held(&waiting).len()));
        workers::on_threads(threads, || {
            while let Some((behind, i)) = next() {
                let turn = round.turn(&analysis.budget, 1 + behind / threads);
                let report = forms[i].on_model(analysis, seed, &turn);
                if report.is_unfinished() && round.may_have_lacked_time(&forms[i], &report, &turn) {
                    held(&open).push(i);
                }
                held(&reports)[i] = Some(report);
            }
        });
    }
    reports.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().flatten().collect()
}
