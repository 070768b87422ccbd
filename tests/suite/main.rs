//! The command, end to end.

mod alpha;
mod bounds;
mod cases;
mod cassandra;
mod certificates;
mod checks;
mod command;
mod corpus;
mod formats;
mod json;
mod planning;
mod random;
mod reference;
mod refute;
mod reports;
mod shards;
