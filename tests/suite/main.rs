//! The command, end to end.

mod alpha;
mod bounds;
mod cases;
mod cassandra;
mod certificates;
mod checks;
mod command;
mod coq;
mod corpus;
mod cuda;
mod examples;
mod families;
mod filters;
mod floats;
mod formats;
mod inputs;
mod instances;
mod invariance;
mod json;
mod language;
mod layers;
mod learn;
mod learn_library;
mod learn_proved;
mod learn_tabular;
mod lemmas;
#[cfg(target_os = "linux")]
mod long_horizons;
mod memory;
mod outputs;
mod papers;
mod planning;
mod policies;
mod pomdpx;
#[cfg(target_os = "linux")]
mod process;
mod psrs;
mod random;
mod reference;
mod refute;
mod reports;
mod search;
mod shards;
mod summaries;
mod tex;
