//! What comes of a check: its verdict, its counts and its witnesses.

use super::run::Trial;
use super::searched::Searched;
use super::{Comparison, Stop, Variant, text};
use crate::base::Verdict;
use crate::base::budget::Budget;
use crate::claims::{Claim, Status};
use crate::format::json;
use crate::lemma::check::{Example, witness_file};
use crate::lemma::tree::Item;
use serde_json::{Value, json};
use std::sync::Arc;
use std::time::Duration;

pub(super) const WITNESS_FORMAT: &str = "witness/1";
pub(super) const RATE_UNTESTED: &str = "one step of the proof agreed, and the rate cannot be tested";

/// An instance, and the two sides on it.
#[derive(Clone, Debug)]
pub struct Witness {
    pub sides: Comparison,
    pub instance: Value,
}

/// The result of checking one statement.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The statement.
    pub claim: &'static Claim,
    /// If the statement hides a constant: its explicit form, which was tested in its place and of
    /// which alone the verdict speaks.
    pub checked_as: Option<&'static Claim>,
    /// What was found.
    pub verdict: Verdict,
    /// The instances that met the hypotheses and on which all comparisons were decided.
    pub tested: usize,
    /// Those of them on which things other than 0 were compared. It is `None` only after
    /// merging a shard that did not count them.
    pub nontrivial: Option<usize>,
    /// Why the verdict is what it is, or how the statement was read.
    pub detail: Option<String>,
    pub(crate) variant: Option<Variant>,
    /// The instances that were tried.
    pub(crate) instances: usize,
    /// Those of them whose sides could not be told apart. Only lemma text has any.
    pub(crate) tied: usize,
    pub(crate) witness: Option<Witness>,
    /// The witness's size before it was shrunk. A stored one has none, and so comes before all.
    pub(super) size_found: Option<usize>,
    /// The inequality that held with the largest ratio of left to right.
    pub(crate) tightest: Option<Witness>,
    /// How many of the tested instances were simulated, and with what confidence.
    pub(crate) statistical: Option<(usize, String)>,
    /// Some violation was found without a simulation.
    pub(crate) is_refuted_exactly: bool,
    /// What the stored counterexample that is shown says about itself.
    pub(crate) comment: Option<String>,
    /// The model takes so long to write out that it is kept only as a counterexample.
    pub(super) is_large: bool,
    /// It is undecided only because the statement gives a rate. The step of its proof that was tested agreed.
    pub(crate) lacks_only_rate: bool,
    /// The verdict goes against the claim's recorded status.
    pub(crate) contradicts: bool,
    /// If it is lemma text, and instances were generated.
    pub(super) searched: Option<Searched>,
    /// That of its run, from which comes the time for showing a witness.
    pub(super) budget: Budget,
}

impl Report {
    /// The report on no instances.
    pub(super) fn blank(claim: &'static Claim) -> Self {
        Self {
            claim,
            checked_as: None,
            verdict: Verdict::HypothesisNotMet,
            tested: 0,
            nontrivial: Some(0),
            detail: Some("no instance was tried".to_owned()),
            variant: None,
            instances: 0,
            tied: 0,
            witness: None,
            size_found: None,
            tightest: None,
            statistical: None,
            is_large: false,
            is_refuted_exactly: false,
            comment: None,
            lacks_only_rate: false,
            contradicts: false,
            searched: None,
            budget: Budget::new(Duration::ZERO),
        }
    }

    pub(crate) fn search(&self) -> Option<&crate::lemma::check::Report> {
        self.searched.as_ref().map(|found| &*found.0)
    }

    /// The text that was tested.
    pub(crate) fn lemma(&self) -> Option<&'static Arc<Item>> {
        self.checked_as.unwrap_or(self.claim).text.as_ref()?.lemma(self.variant.map(|variant| variant.name))
    }

    /// One of its witnesses in the names of its text, if it has one.
    pub(crate) fn example(&self, witness: &Witness) -> Option<Example> {
        text::example(self.lemma()?, &witness.instance, &self.budget)
    }

    pub(crate) fn name(&self) -> String {
        self.variant.map_or_else(|| self.claim.id.clone(), |variant| format!("{}:{}", self.claim.id, variant.name))
    }

    /// What was tested is a misprinted statement as it is evidently meant.
    pub(crate) fn is_of_evident_reading(&self) -> bool {
        let subject = self.checked_as.unwrap_or(self.claim);
        self.variant.is_none() && subject.status == Status::Misprint && !subject.literal
    }

    /// Puts a note before the detail.
    pub(super) fn preface(&mut self, note: String) {
        self.detail = Some([note].into_iter().chain(self.detail.take()).collect::<Vec<_>>().join("; "));
    }

    /// The counterexample as a `witness/1` file, which `pomcheck check --replay` reads.
    pub fn witness_file(&self) -> Option<String> {
        // No id finds the text of a user's paper, so the file has to hold it.
        if let Some(lemma) = self.lemma().filter(|_| !self.claim.is_built_in) {
            return Some(witness_file(lemma, &text::named_values(lemma, &self.witness.as_ref()?.instance)?));
        }
        let mut file = json!({"format": WITNESS_FORMAT, "claim": self.claim.id});
        if let Some(variant) = self.variant {
            file["variant"] = variant.name.into();
        }
        file["instance"] = self.witness.as_ref()?.instance.clone();
        Some(json::pretty(&file))
    }

    /// The statement gives a rate or has an unknown constant, so its check can never confirm it.
    pub(super) fn is_of_rate(&self) -> bool {
        self.variant.is_none() && self.checked_as.is_none() && self.claim.is_asymptotic()
            || self.lemma().is_some_and(|lemma| lemma.constants().next().is_some())
    }

    /// Some instance ran out of time or size, or had sides too close to tell apart.
    pub(crate) fn is_unfinished(&self) -> bool {
        self.verdict == Verdict::Undecided && !self.lacks_only_rate
    }

    fn count(&mut self, instances: usize, verdict: Verdict, lacks_only_rate: bool, detail: Option<String>) {
        let is_blank = self.instances == 0 && self.verdict == Verdict::HypothesisNotMet;
        if (verdict, !lacks_only_rate) > (self.verdict, !self.lacks_only_rate) || is_blank {
            (self.verdict, self.lacks_only_rate, self.detail) = (verdict, lacks_only_rate, detail);
        } else if verdict == Verdict::Holds && self.verdict == verdict && self.detail != detail {
            self.detail = None;
        }
        self.instances = self.instances.saturating_add(instances);
    }

    fn is_tighter(&self, sides: &Comparison) -> bool {
        let ratio = |sides: &Comparison| sides.ratio().map(|ratio| ratio.lower().clone());
        ratio(sides) > self.tightest.as_ref().and_then(|best| ratio(&best.sides))
    }

    /// Adds the report on the instances that follow, as if each had been recorded here.
    pub(super) fn absorb(&mut self, later: Self) {
        self.count(later.instances, later.verdict, later.lacks_only_rate, later.detail.clone());
        self.tested = self.tested.saturating_add(later.tested);
        self.nontrivial = self.nontrivial.zip(later.nontrivial).map(|(own, more)| own.saturating_add(more));
        self.tied = self.tied.saturating_add(later.tied);
        self.is_refuted_exactly |= later.is_refuted_exactly;
        self.comment = self.comment.take().or(later.comment);
        if let Some((simulated, confidence)) = later.statistical {
            self.statistical.get_or_insert((0, confidence)).0 += simulated;
        }
        if later.witness.is_some() && (self.witness.is_none() || later.size_found < self.size_found) {
            (self.witness, self.size_found, self.detail) = (later.witness, later.size_found, later.detail);
        }
        if later.tightest.as_ref().is_some_and(|tightest| self.is_tighter(&tightest.sides)) {
            self.tightest = later.tightest;
        }
    }

    /// Counts one instance. `instance` is asked for only if it is to be kept.
    pub(super) fn record(&mut self, (sides, end): Trial, instance: impl Fn() -> Value) {
        let (verdict, detail) = match (end, &sides.overlap) {
            (Err(Stop::HypothesisNotMet(why)), _) => (Verdict::HypothesisNotMet, Some(why)),
            _ if sides.violation.is_some() => (Verdict::Violated, sides.note),
            (Err(Stop::Undecided(why)), _) => (Verdict::Undecided, Some(why.to_string())),
            (Ok(()), Some(overlap)) => {
                (Verdict::Undecided, Some(format!("the enclosures of the two sides overlap: {}", overlap.at)))
            }
            _ if sides.comparisons == 0 => {
                (Verdict::HypothesisNotMet, Some("it says nothing about this instance".to_owned()))
            }
            _ => (Verdict::Holds, sides.note),
        };
        if verdict == Verdict::Holds && self.is_of_rate() {
            let detail = [Some(RATE_UNTESTED.to_owned()), detail].into_iter().flatten().collect::<Vec<_>>();
            self.count(1, Verdict::Undecided, true, Some(detail.join("; ")));
        } else {
            self.count(1, verdict, false, detail);
        }
        if !matches!(verdict, Verdict::Holds | Verdict::Violated) {
            return;
        }
        self.tested += 1;
        self.nontrivial = self.nontrivial.map(|count| count + usize::from(sides.is_nontrivial));
        self.is_refuted_exactly |= verdict == Verdict::Violated && sides.confidence.is_none();
        if let Some(confidence) = sides.confidence {
            self.statistical.get_or_insert((0, confidence)).0 += 1;
        }
        match (sides.violation, sides.tightest) {
            (Some(sides), _) => drop(self.witness.get_or_insert_with(|| Witness { sides, instance: instance() })),
            (_, Some((_, sides))) if self.is_tighter(&sides) => {
                self.tightest = Some(Witness { sides, instance: if self.is_large { Value::Null } else { instance() } });
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::budget::Undecided;
    use crate::checks::harness::{Sides, require};
    use crate::exact::{Interval, q};
    use itertools::Itertools;

    /// A digit is that against 5, and `s` and `S` are 2 and 9 by simulation. With `?` they overlap.
    /// After a 9, `t` runs out of time and `h` misses a hypothesis; `T` only runs out, and `-` compares nothing.
    /// `z` is 0 against 0.
    fn trial(kind: char) -> Trial {
        let mut sides = Sides::default();
        let left = match kind {
            '?' => Some(Interval::new(q(4, 1), q(6, 1))),
            's' => Some(2.into()),
            'S' | 't' | 'h' => Some(9.into()),
            _ => kind.to_digit(10).map(|digit| (digit as usize).into()),
        };
        left.into_iter().for_each(|left| sides.at_most(left, 5, String::new));
        if kind == 'z' {
            sides.at_most(0, 0, String::new);
        }
        if "sS".contains(kind) {
            sides.statistical("99%");
        }
        sides.note(kind);
        let end =
            if "tT".contains(kind) { Err(Undecided::because("late").into()) } else { require(kind != 'h', "unmet") };
        (sides, end)
    }

    fn report(kinds: &str) -> Report {
        report_on("crane.lemma-4", kinds)
    }

    fn report_on(id: &str, kinds: &str) -> Report {
        let mut report = crate::checks::find(id).unwrap().statement().blank();
        kinds.chars().for_each(|kind| report.record(trial(kind), || kind.to_string().into()));
        report
    }

    #[test]
    fn a_verdict_is_the_worst_of_its_instances() {
        for (kinds, verdict, tested, detail) in [
            ("", "hypothesis-not-met", 0, Some("no instance was tried")),
            ("h-", "hypothesis-not-met", 0, Some("unmet")),
            ("-", "hypothesis-not-met", 0, Some("it says nothing about this instance")),
            ("h55-", "holds", 2, Some("5")),
            ("15", "holds", 2, None),
            ("1T1", "undecided", 2, Some("late")),
            ("1?", "undecided", 1, Some("the enclosures of the two sides overlap: ")),
            ("T6?71", "violated", 3, Some("6")),
            ("t", "violated", 1, Some("t")),
        ] {
            let found = report(kinds);
            assert_eq!(
                (found.verdict.name(), found.tested, found.detail.as_deref()),
                (verdict, tested, detail),
                "{kinds}"
            );
            assert_eq!(
                (found.instances, found.witness_file().is_some()),
                (kinds.len(), verdict == "violated"),
                "{kinds}"
            );
        }
    }

    #[test]
    fn a_rate_never_holds_and_hides_no_unfinished_instance() {
        for (kinds, verdict, is_unfinished) in [
            ("1h2", "undecided", false),
            ("1T", "undecided", true),
            ("T1", "undecided", true),
            ("17", "violated", false),
        ] {
            let (whole, (first, second)) = (report_on("crane.corollary-2", kinds), kinds.split_at(1));
            assert_eq!((whole.verdict.name(), whole.is_unfinished()), (verdict, is_unfinished), "{kinds}");
            let mut joined = report_on("crane.corollary-2", first);
            joined.absorb(report_on("crane.corollary-2", second));
            assert_eq!(joined.write(), whole.write(), "{kinds}");
        }
    }

    #[test]
    fn only_tested_instances_count_as_nontrivial() {
        for (kinds, tested, nontrivial) in [("zz", 2, 0), ("z07z", 4, 2), ("zh?T-", 1, 0)] {
            let found = report(kinds);
            assert_eq!((found.tested, found.nontrivial), (tested, Some(nontrivial)), "{kinds}");
        }
    }

    #[test]
    fn a_report_keeps_its_instances_and_says_what_was_simulated() {
        let kept = |witness: Option<Witness>| witness.unwrap().instance;
        assert_eq!([kept(report("1s271").tightest), kept(report("1S7").witness)], ["s", "S"]);
        assert_eq!(["1", "sS", "S7", "7S"].map(|kinds| report(kinds).is_refuted_exactly), [false, false, true, true]);
        assert_eq!([report("1").statistical, report("s1Ss").statistical], [None, Some((3, "99%".to_owned()))]);
    }

    #[test]
    fn a_variant_is_named_after_its_statement() {
        let check = crate::checks::find("porl2.lemma-14.corrected").unwrap();
        assert_eq!(check.statement().name(), "porl2.lemma-14.corrected");
        assert_eq!(check.variant("no-factor").unwrap().name(), "porl2.lemma-14.corrected:no-factor");
    }

    #[test]
    fn parts_join_to_the_report_on_the_whole() {
        for kinds in (0..3).map(|_| "12sS7hTz".chars()).multi_cartesian_product().map(String::from_iter) {
            for (first, second) in (0..=3).map(|cut| kinds.split_at(cut)) {
                let mut joined = report(first);
                joined.absorb(report(second));
                assert_eq!(joined.write(), report(&kinds).write(), "{first} and {second}");
            }
        }
        let sized = |kind, size| Report { size_found: Some(size), ..report(kind) };
        for (size, expected) in [(4, "7"), (5, "6"), (6, "6")] {
            let mut joined = sized("6", 5);
            joined.absorb(sized("7", size));
            assert_eq!(joined.witness.unwrap().instance, expected);
        }
    }
}
