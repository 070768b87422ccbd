//! What the theorems promise: sample complexities, regrets, and the lower bound.

pub mod lock;
