//! The quantities of a model: planning, structure and beliefs, behind one table. It knows no statement or file.

pub mod analysis;
pub mod belief;
pub mod certify;
pub mod discounted;
pub mod long_horizon;
pub mod mdp;
pub mod memory;
pub mod numerical_rank;
pub mod plan;
pub mod quantities;
mod solutions;
pub mod structure;
