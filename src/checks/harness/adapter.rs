//! What a released check could do that its text alone cannot.

use super::{Case, Checked, Sides, Values, read_instance};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::format::json::Node;
use crate::solve::analysis::Analysis;
use std::sync::Arc;

/// The values of each instance of the text that an older witness stands for. The outer error is a malformed file, and
/// the inner one a missed hypothesis or a limit.
pub type Migrated = Result<Checked<Vec<Values>>>;

/// Reads the instance of an older witness.
type Migration = Arc<dyn Fn(Node, &Budget) -> Migrated + Send + Sync>;

/// The values that a user's model and choices settle: of one instance, or of several, such as one for each member of
/// its class.
type OnModel = Arc<dyn Fn(&Analysis, &mut Sides) -> Checked<Vec<Values>> + Send + Sync>;

#[derive(Clone)]
pub struct Adapter {
    pub id: &'static str,
    pub(super) migration: Migration,
    /// Without it, the statement is not run on a user's model.
    pub(super) on_model: Option<OnModel>,
    /// How many times the values that a model leaves open are drawn.
    pub(super) draws: usize,
}

pub fn adapter(id: &'static str, migration: impl Fn(Node, &Budget) -> Migrated + Send + Sync + 'static) -> Adapter {
    Adapter { id, migration: Arc::new(migration), on_model: None, draws: 1 }
}

/// For a statement whose older instances were a model with its choices. They are read as a user's are.
pub fn case_adapter<V: Into<Vec<Values>> + 'static>(
    id: &'static str,
    settle: fn(&Analysis, &mut Sides) -> Checked<V>,
) -> Adapter {
    let migration = move |node: Node, budget: &Budget| {
        let analysis = read_instance::<Case>(node)?.analysis(budget);
        Ok(settle(&analysis, &mut Sides::default()).map(V::into))
    };
    adapter(id, migration).on_model(settle)
}

impl Adapter {
    pub fn on_model<V: Into<Vec<Values>> + 'static>(self, settle: fn(&Analysis, &mut Sides) -> Checked<V>) -> Self {
        Self { on_model: Some(Arc::new(move |analysis, sides| settle(analysis, sides).map(V::into))), ..self }
    }

    pub fn draws(self, draws: usize) -> Self {
        Self { draws, ..self }
    }
}

impl From<Values> for Vec<Values> {
    fn from(one: Values) -> Self {
        vec![one]
    }
}
