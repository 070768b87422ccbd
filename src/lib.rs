#![allow(dead_code)]
mod budget;
mod error;
mod exact;
mod format;
mod limits;
mod model;
mod params;
mod structure;
#[cfg(test)]
mod testing;

/// The generator behind everything random. Its stream is the same on every platform.
pub(crate) type Rng = rand_chacha::ChaCha8Rng;

pub(crate) fn seeded(seed: u64) -> Rng {
    rand::SeedableRng::seed_from_u64(seed)
}
