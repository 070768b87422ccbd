//! What the theorems promise: sample complexities, regrets, and the lower bound.
//!
//! ```
//! use pomcheck::bounds::{self, Query};
//!
//! let query = Query::parse(&["H=3", "A=2", "d=2", "L=1", "R=1", "F=4", "epsilon=1/2", "delta=1/10"])?;
//! let rows = bounds::evaluate(None, &query);
//! let row = rows.iter().find(|row| row.id == "porl2.theorem-5.explicit").unwrap();
//! assert!(row.episodes.clone()?.unwrap().approx().unwrap() > 1e8);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod baseline;
mod brackets;
mod constants;
mod core_tests;
mod crane;
mod curve;
mod facts;
pub(crate) mod lock;
mod lower;
mod own;
mod porl2;
mod promise;
mod query;
mod row;
mod sheet;

pub(crate) use brackets::Bracket;
pub(crate) use facts::Facts;
pub(crate) use own::Own;
pub(crate) use promise::Promise;
pub(crate) use query::KEYS;
pub use query::Query;
pub(crate) use row::Kind;
pub use row::{Guarantee, Row};
pub(crate) use sheet::Input;

use crate::base::budget::Budget;
use crate::solve::analysis::Analysis;
use itertools::Itertools;
use row::Bound;

/// The bounds that an analysis reports.
pub(crate) const HEADLINE: [&str; 5] =
    ["porl2.theorem-5", "porl2.theorem-5.explicit", "crane.theorem-1", "crane.theorem-1.explicit", "baseline"];

fn all() -> impl Iterator<Item = &'static Bound> {
    [porl2::BOUNDS, crane::BOUNDS, baseline::BOUNDS, lower::BOUNDS].into_iter().flatten()
}

pub(crate) fn is_lower(id: &str) -> bool {
    all().any(|bound| bound.id == id && bound.kind == Kind::Lower)
}

/// Whether the bound of this id is only a rate.
pub(crate) fn is_rate(id: &str) -> bool {
    all().any(|bound| bound.id == id && bound.guarantee.is_rate())
}

pub(crate) fn is_for_samples(id: &str) -> bool {
    all().any(|bound| bound.id == id && bound.kind == Kind::Samples)
}

pub(crate) fn ids() -> impl Iterator<Item = &'static str> {
    all().map(|bound| bound.id)
}

/// Every bound: for a model, within the budget of its analysis, or for the parameters of the query alone.
pub fn evaluate(analysis: Option<&Analysis>, query: &Query) -> Vec<Row> {
    let budget = analysis.map_or_else(Budget::unlimited, |analysis| analysis.budget);
    Facts::new(analysis, query, &budget).ranked_rows(|_| true)
}

impl Facts<'_> {
    /// The chosen bounds and the user's, without ranks.
    pub(crate) fn rows(&self, chosen: impl Fn(&str) -> bool) -> Vec<Row> {
        // The user's come first in time, since our searches may take all of it.
        let own = self.query.own.iter().map(|bound| bound.row(self)).collect_vec();
        all().filter(|bound| chosen(bound.id)).map(|bound| bound.row(self)).chain(own).collect()
    }

    /// The chosen bounds, and all the explicit sample bounds. A rank is a place among those of the latter that apply.
    pub(crate) fn ranked_rows(&self, chosen: impl Fn(&str) -> bool) -> Vec<Row> {
        let competes = |id: &str| {
            all().any(|bound| bound.id == id && bound.guarantee == Guarantee::Explicit && bound.kind == Kind::Samples)
                || self.query.own.iter().any(|bound| bound.id == id)
        };
        let mut rows = self.rows(|id| chosen(id) || competes(id));
        let promise = |row: &Row| {
            Some(row.episodes.clone().ok()??.upper().clone()).filter(|_| row.applies == Ok(true) && competes(row.id))
        };
        let promises = rows.iter().filter_map(promise).collect_vec();
        for row in &mut rows {
            row.rank = promise(row).map(|own| 1 + promises.iter().filter(|other| **other < own).count());
        }
        rows
    }
}

#[cfg(test)]
mod tests;
