//! What every layer needs: errors, budgets, limits, verdicts, seeds, threads and shards. It knows no mathematics.

pub mod budget;
pub mod error;
pub mod limits;
pub mod shard;
mod verdict;
pub mod workers;

pub use verdict::Verdict;

/// The generator behind everything random. Its stream is the same on every platform.
pub type Rng = rand_chacha::ChaCha8Rng;

/// The nearest `usize`. Where that has 32 bits, a number that is too large stays large.
pub fn nearest_usize(n: i64) -> usize {
    usize::try_from(n.max(0)).unwrap_or(usize::MAX)
}

pub fn seeded(seed: u64) -> Rng {
    rand::SeedableRng::seed_from_u64(seed)
}
