//! `T:` and `O:` entries, resolved into tables. The last entry for a cell wins.

use crate::base::error::{Error, Result};
use crate::exact::sparse::Sparse;
use crate::exact::{Q, sum};
use crate::format::rows::Rows;
use crate::model::{Names, Row, Table};
use itertools::Itertools;
use num_traits::{One, Zero};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::sync::Arc;

/// What an entry says about a whole row.
pub enum Whole {
    /// One value in every column.
    Fill(Q),
    Given(Sparse<Q>),
    Identity,
    /// The start belief.
    Reset,
}

/// An entry's place in the file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    order: usize,
    line: usize,
}

/// The entries still in force for one action and state, either of which may be `*`.
#[derive(Default)]
struct Bucket {
    whole: Option<(Place, Whole)>,
    cells: BTreeMap<usize, (Place, Q)>,
}

#[derive(Default)]
pub struct Entries {
    buckets: FxHashMap<[Option<usize>; 2], Bucket>,
    count: usize,
    /// The numbers held, which are counted as they come so that a long file is refused early.
    held: Rows,
}

/// What the tables of one kind are about.
pub struct Layout<'a> {
    pub kind: &'static str,
    pub actions: &'a Names,
    pub states: &'a Names,
    pub width: usize,
    pub start: &'a Sparse<Q>,
    pub last_line: usize,
}

impl Entries {
    fn place(&mut self, line: usize) -> Place {
        self.count += 1;
        Place { order: self.count, line }
    }

    pub fn set_row(&mut self, at: [Option<usize>; 2], line: usize, whole: Whole) -> Result<()> {
        self.held.reserve(if let Whole::Given(row) = &whole { row.len() } else { 0 }, || line)?;
        let whole = Some((self.place(line), whole));
        self.buckets.insert(at, Bucket { whole, cells: BTreeMap::new() });
        Ok(())
    }

    pub fn set_cell(&mut self, at: [Option<usize>; 2], line: usize, column: usize, value: Q) {
        let place = self.place(line);
        self.buckets.entry(at).or_default().cells.insert(column, (place, value));
    }

    fn buckets(&self, a: usize, s: usize) -> impl Iterator<Item = &Bucket> {
        [[None, None], [Some(a), None], [None, Some(s)], [Some(a), Some(s)]]
            .into_iter()
            .filter_map(|at| self.buckets.get(&at))
    }

    fn whole(&self, a: usize, s: usize) -> Option<&(Place, Whole)> {
        self.buckets(a, s).filter_map(|bucket| bucket.whole.as_ref()).max_by_key(|(place, _)| *place)
    }

    /// Counts all entries against the limit, without making any.
    pub fn reserve(&self, layout: &Layout, rows: &mut Rows) -> Result<()> {
        for (a, s) in itertools::iproduct!(0..layout.actions.len(), 0..layout.states.len()) {
            let whole = self.whole(a, s);
            let size = match whole.map(|(_, whole)| whole) {
                Some(Whole::Fill(x)) if !x.is_zero() => layout.width,
                Some(Whole::Given(row)) => row.len(),
                Some(Whole::Reset) => layout.start.len(),
                _ => 0,
            };
            let cells: usize = self.buckets(a, s).map(|bucket| bucket.cells.len()).sum();
            rows.reserve((size + cells).min(layout.width), || whole.map_or(layout.last_line, |(place, _)| place.line))?;
        }
        Ok(())
    }

    /// One table for each action.
    pub fn resolve(&self, layout: &Layout, rows: &mut Rows) -> Result<Vec<Table>> {
        rows.begin_table();
        let mut plain = FxHashMap::default();
        let mut table = |a| {
            let rows =
                (0..layout.states.len()).map(|s| self.row(a, s, layout, rows, &mut plain)).collect::<Result<_>>()?;
            Ok(Table { rows, width: layout.width })
        };
        (0..layout.actions.len()).map(&mut table).collect()
    }

    /// `plain` shares the rows that one entry gives for many actions or states, unchanged.
    fn row(
        &self,
        a: usize,
        s: usize,
        layout: &Layout,
        rows: &mut Rows,
        plain: &mut FxHashMap<usize, Row>,
    ) -> Result<Row> {
        let what = || {
            format!(
                "the {} row of action {} and state {}",
                layout.kind,
                layout.actions.label(a),
                layout.states.label(s)
            )
        };
        let whole = self.whole(a, s);
        let since = whole.map(|(place, _)| *place);
        let cells = self.buckets(a, s).flat_map(|bucket| &bucket.cells).filter(|(_, (place, _))| Some(*place) > since);
        let cells = cells.sorted_by_key(|(_, (place, _))| *place).collect_vec();
        let Some(last) = cells.last().map(|(_, (place, _))| *place).or(since) else {
            return Err(Error::at(layout.last_line, format!("the file ends without {}", what())));
        };
        if let Some(row) = plain.get(&last.order).filter(|_| cells.is_empty()) {
            return Ok(Arc::clone(row));
        }
        let mut entries: BTreeMap<usize, Q> = match whole.map(|(_, whole)| whole) {
            Some(Whole::Fill(x)) if !x.is_zero() => (0..layout.width).map(|j| (j, x.clone())).collect(),
            Some(Whole::Given(row)) => row.iter().cloned().collect(),
            Some(Whole::Identity) => [(s, Q::one())].into(),
            Some(Whole::Reset) => layout.start.iter().cloned().collect(),
            _ => BTreeMap::new(),
        };
        entries.extend(cells.iter().map(|(column, (_, x))| (**column, x.clone())));
        let given = entries.into_iter().filter(|(_, x)| !x.is_zero()).collect_vec();
        let row = Arc::new(rows.law(given.clone(), || last.line, what)?);
        // A row that is repaired or refused is counted each time.
        let is_right = || *row == given && sum(given.iter().map(|(_, x)| x)).is_one();
        if cells.is_empty() && is_right() && !matches!(whole, Some((_, Whole::Identity))) {
            plain.insert(last.order, Arc::clone(&row));
        }
        Ok(row)
    }
}
