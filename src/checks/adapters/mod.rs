//! What the released checks of PORL² and CRANE could do that their text alone cannot: read their old witness files,
//! and run on a user's model that has to be reduced or cut first. A new statement needs no adapter.

mod crane;
mod porl2;
mod values;

use super::harness::Adapter;

pub fn all() -> Vec<Adapter> {
    crane::adapters().into_iter().chain(porl2::adapters()).collect()
}
