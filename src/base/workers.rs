//! Threads, and how many a search may use.

use std::cell::Cell;
use std::thread::{Scope, ScopedJoinHandle};

/// A browser gives a module only the thread that calls it.
pub const HAS_THREADS: bool = !cfg!(target_family = "wasm");

/// Searches recurse once for each step of the horizon.
pub const STACK_BYTES: usize = 16 << 20;

thread_local! {
    /// A thread from [`beside`] is in no pool, so it keeps the count of the thread that started it.
    static INHERITED: Cell<Option<usize>> = const { Cell::new(None) };
}

/// A pool of this many workers, or for 0 of one for each core.
pub fn pool(workers: usize) -> rayon::ThreadPoolBuilder {
    rayon::ThreadPoolBuilder::new().num_threads(workers).stack_size(STACK_BYTES)
}

/// The workers that a search on this thread may use.
pub fn count() -> usize {
    INHERITED.get().unwrap_or_else(rayon::current_num_threads)
}

/// Runs `work` on a thread of its own, or later on this one if no thread can be had.
pub fn beside<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl Fn() -> T + Send + Copy + 'scope,
) -> impl FnOnce() -> T + 'scope {
    let workers = count();
    let on_thread = move || {
        INHERITED.set(Some(workers));
        work()
    };
    let thread: Option<ScopedJoinHandle<T>> =
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, on_thread).ok();
    move || thread.map_or_else(work, |thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}

/// Runs `work` on this many threads at once.
pub fn on_threads(threads: usize, work: impl Fn() + Sync) {
    std::thread::scope(|scope| {
        let started: Vec<_> = (0..threads).map(|_| beside(scope, &work)).collect();
        started.into_iter().for_each(|finish| finish());
    });
}

/// Runs `work` where it can recurse as deeply as a worker, whatever the caller's stack.
pub fn on_deep_stack<T: Send>(work: impl Fn() -> T + Sync) -> T {
    std::thread::scope(|scope| beside(scope, &work)())
}
