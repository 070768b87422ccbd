//! Rows of probabilities as files give them: checked, counted and, if nearly right, repaired.

use super::repair::{self, RoundOff};
use super::{DEFAULT_TOLERANCE, ReadOptions};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::exact::sparse::Sparse;
use crate::exact::{Q, Z, decimal, lcm, parse_number, sum};
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

#[derive(Default)]
pub struct Rows {
    strict: bool,
    /// How far from 1 the sum of a row may be.
    tolerance: Q,
    round_off: RoundOff,
    entries: usize,
    /// Of the table being read.
    denominator: Option<Z>,
    /// Negative entries that were read as 0.
    zeroed: Tally,
    /// Rows whose remainder was moved.
    moved: Tally,
    /// Rows that were divided by their sums.
    divided: Tally,
    /// Rows whose sums are past the tolerance.
    refused: Tally,
    /// The line of the first of those, and what is wrong with it.
    first_refusal: Option<(usize, String)>,
}

/// How many numbers were off, the furthest that one was, and its line.
#[derive(Default)]
struct Tally {
    count: usize,
    worst: Q,
    line: usize,
}

impl Tally {
    fn add(&mut self, gap: Q, line: impl Fn() -> usize) {
        self.count += 1;
        if gap > self.worst {
            (self.worst, self.line) = (gap, line());
        }
    }

    /// A warning, if anything was counted. `fault` is in the singular and in the plural.
    fn warning(&self, fault: [&str; 2], remedy: &str) -> Option<String> {
        let Self { count, worst, line } = self;
        (*count > 0).then(|| {
            let (fault, worst) = (fault[usize::from(*count > 1)], decimal::nearest(worst, 3));
            format!("{count} {fault} (off by at most {worst}, on line {line}); {remedy}, which --strict refuses")
        })
    }
}

/// The shortest decimal that rounds to a float, and 0 for one that is negative or no number.
pub fn shortest_decimal(x: f64) -> Q {
    parse_number(&format!("{:e}", x.clamp(0.0, f64::MAX))).unwrap_or_default()
}

impl Rows {
    pub fn new(options: &ReadOptions) -> Self {
        let tolerance = if options.strict { Q::zero() } else { shortest_decimal(options.tolerance) };
        Self { strict: options.strict, tolerance, round_off: options.round_off, ..Self::default() }
    }

    /// Counts entries against the limit, before they are made.
    pub fn reserve(&mut self, entries: usize, line: impl Fn() -> usize) -> Result<()> {
        self.entries = self.entries.saturating_add(entries);
        if self.entries > limits::ENTRIES {
            return Err(Error::at(
                line(),
                format!("the tables are past the limit of {} nonzero entries", limits::ENTRIES),
            ));
        }
        Ok(())
    }

    /// Starts the tables of another step or kind.
    pub fn begin_table(&mut self) {
        self.denominator = None;
    }

    /// Counts the denominators of some numbers against the limit for one table.
    pub fn admit<'a>(&mut self, numbers: impl IntoIterator<Item = &'a Q>, line: impl Fn() -> usize) -> Result<()> {
        let denominator = self.denominator.get_or_insert_with(Z::one);
        let limit = limits::DENOMINATOR_BITS.min(limits::TABLE_BITS / self.entries.max(1) as u64);
        for x in numbers {
            if !denominator.is_multiple_of(x.denom()) {
                *denominator = lcm(denominator, x.denom());
            }
            if denominator.bits() > limit {
                let size = if limit < limits::DENOMINATOR_BITS { " for so many entries" } else { "" };
                let hint =
                    if self.divided.count > 0 { "; each row that is divided by its sum lengthens it" } else { "" };
                let cause =
                    format!("the common denominator of this table is past the limit of {limit} bits{size}{hint}");
                return Err(Error::at(line(), cause));
            }
        }
        Ok(())
    }

    /// The row as a probability law. `what` names it in errors.
    ///
    /// A row whose sum is past the tolerance comes back as it is, and [`Self::finish`] refuses it. By then the
    /// tolerance that would do for the whole file is known.
    pub fn law(
        &mut self,
        mut row: Sparse<Q>,
        line: impl Fn() -> usize,
        what: impl Fn() -> String,
    ) -> Result<Sparse<Q>> {
        self.drop_negative_round_off(&mut row, &line, &what)?;
        self.admit(row.iter().map(|(_, x)| x), &line)?;
        let total = sum(row.iter().map(|(_, x)| x));
        if total.is_one() {
            return Ok(row);
        }
        let (gap, fault) =
            ((&total - Q::one()).abs(), || format!("{} sums to {}, not 1", what(), decimal::brief(&total)));
        if total.is_zero() {
            return Err(Error::at(line(), fault()));
        }
        if gap > self.tolerance {
            self.first_refusal.get_or_insert_with(|| (line(), fault()));
            self.refused.add(gap, &line);
            return Ok(row);
        }
        let may_move = self.round_off == RoundOff::MoveRemainder && gap <= repair::round_off(row.len());
        if may_move && repair::is_of_floats(&row) && repair::move_remainder(&mut row, &total) {
            self.moved.add(gap, &line);
        } else {
            row.iter_mut().for_each(|(_, x)| *x /= &total);
            self.divided.add(gap, &line);
        }
        self.admit(row.iter().map(|(_, x)| x), &line)?;
        Ok(row)
    }

    /// Any other negative entry is refused.
    fn drop_negative_round_off(
        &mut self,
        row: &mut Sparse<Q>,
        line: impl Fn() -> usize,
        what: impl Fn() -> String,
    ) -> Result<()> {
        for (_, x) in row.iter().filter(|(_, x)| x.is_negative()) {
            let is_round_off = x.abs() <= repair::round_off(row.len());
            if !is_round_off || x.abs() > self.tolerance {
                let remedy = is_round_off.then(|| format!("; {} it is read as 0", self.allowing(&x.abs())));
                let cause = format!("{} has the negative probability {}", what(), decimal::brief(x));
                return Err(Error::at(line(), cause + &remedy.unwrap_or_default()));
            }
            self.zeroed.add(x.abs(), &line);
        }
        row.retain(|(_, x)| !x.is_negative());
        Ok(())
    }

    /// The change of flags that allows a gap.
    fn allowing(&self, gap: &Q) -> String {
        match self.strict && *gap <= shortest_decimal(DEFAULT_TOLERANCE) {
            true => "without --strict".to_owned(),
            false if self.strict => format!("with --tolerance {} in place of --strict", decimal::above(gap, 1)),
            false => format!("with --tolerance {}", decimal::above(gap, 1)),
        }
    }

    /// One warning for each kind of repair that was made.
    ///
    /// # Errors
    /// If the sum of some row is past the tolerance.
    pub fn finish(self) -> Result<Vec<String>> {
        if let Some((line, fault)) = &self.first_refusal {
            let Tally { count, worst, line: worst_line } = &self.refused;
            let remedy = match (count, self.allowing(worst)) {
                (1, flags) => format!("{flags} it is repaired"),
                (_, flags) => format!("{flags} all {count} such rows are repaired (the worst is on line {worst_line})"),
            };
            return Err(Error::at(*line, format!("{fault}; {remedy}")));
        }
        let misses = ["row does not sum to 1", "rows do not sum to 1"];
        let warnings = [
            self.zeroed.warning(["probability is negative", "probabilities are negative"], "each was read as 0"),
            self.moved.warning(misses, "that is round-off, and each row's remainder was moved to its largest entry"),
            self.divided.warning(misses, "each was divided by its sum"),
        ];
        Ok(warnings.into_iter().flatten().collect())
    }
}
