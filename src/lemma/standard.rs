//! The standard library, which is written in the language.

use super::syntax::{self, Item};
use std::sync::LazyLock;

pub const TEXT: &str = include_str!("../../theorems/standard.lemma");

/// Its definitions. Each is checked where it is called.
pub fn items() -> &'static [Item] {
    static ITEMS: LazyLock<Vec<Item>> = LazyLock::new(|| syntax::file(TEXT, true).0);
    &ITEMS
}
