//! The progress bar. It shows on standard error, if that is a terminal and the work takes a while.

use crate::jobs::{Extent, Progress, UNLIMITED};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

impl Progress for ProgressBar {
    fn inc(&self, steps: u64) {
        Self::inc(self, steps);
    }

    fn set_message(&self, message: String) {
        Self::set_message(self, message);
    }
}

pub fn show<T>(extent: Extent, work: impl FnOnce(&ProgressBar) -> T) -> T {
    let (template, length) = match extent {
        Extent::Steps(steps) => ("{bar:30} {pos}/{len} {elapsed} {wide_msg}", steps as u64),
        Extent::Time(_, UNLIMITED) => ("{elapsed} {wide_msg}", 0),
        Extent::Time(_, whole) => ("{bar:30} {elapsed} of the budget {wide_msg}", whole.as_millis() as u64),
    };
    let style = ProgressStyle::with_template(template).expect("the template is well formed");
    let bar = &ProgressBar::hidden().with_style(style);
    bar.set_length(length);
    let (done, waiting) = mpsc::channel::<()>();
    let draw = move || {
        let mut pause = Duration::from_millis(500);
        while waiting.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
            if bar.is_hidden() {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            match extent {
                Extent::Steps(_) => bar.tick(),
                Extent::Time(started, _) => bar.set_position(started.elapsed().as_millis() as u64),
            }
            pause = Duration::from_millis(100);
        }
        bar.finish_and_clear();
    };
    std::thread::scope(|scope| {
        // Without a thread there is only no bar.
        _ = std::thread::Builder::new().spawn_scoped(scope, draw);
        let result = work(bar);
        drop(done);
        result
    })
}
