//! `check` for a paper: the table of verdicts, and each statement with what was found of it.

use super::instance::{instance, sides};
use super::numbers::{Numbers, decimals};
use super::text::{self, paragraph, with_full_stop};
use super::values::Values;
use crate::base::Verdict;
use crate::base::error::printable;
use crate::checks::{self, harness::Witness};
use crate::claims::Status;
use crate::exact::decimal;
use crate::jobs::check::Findings;
use crate::lemma::check::{Constant, Report};
use crate::lemma::search::Tally;
use crate::lemma::tex::{self, Detail, Glossary};
use crate::lemma::tree::Item;
use crate::report::claims::EXTRACTION_NOTE;
use crate::report::prose::Verbatim;
use crate::report::{Document, Style, account, checks as verdicts, lemmas};
use itertools::Itertools;

pub const NO_PROOF: &str = "That is no proof.";

/// A paragraph that opens with a heading. The words are LaTeX.
pub fn headed(heading: &str, words: &str) -> String {
    paragraph(&format!("\\textbf{{{heading}.}} {}", words))
}

pub fn prose(words: &str, style: &Style) -> String {
    let words = without_lines(&words.split_whitespace().join(" "));
    text::sentence(&with_full_stop(&printable(&words)), &Verbatim::default(), style)
}

/// A reader of the paper does not have the file whose lines these are.
fn without_lines(words: &str) -> String {
    let mut parts = words.split("` on line ");
    let first = parts.next().into_iter();
    first.chain(parts.map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit()))).join("`")
}

/// How many instances were tested, and all that keeps this from saying more.
pub fn coverage(tally: &Tally, is_ended_by_budget: bool, style: &Style) -> String {
    let (tested, tried) = (tally.tested, tally.instances());
    let counts = [
        (&tally.tied, "had sides that could not be told apart"),
        (&tally.undecided, "could not be decided"),
        (&tally.skipped, "had to be skipped"),
    ];
    let open = counts.iter().filter(|(count, _)| count.instances > 0).map(|(count, what)| {
        let because = count.because.iter().map(|why| format!(" {}", prose(&format!("The first: {why}"), style)));
        format!(" Of those tried, {} {what}.{}", count.instances, because.format(""))
    });
    let rows = account::rows(tally, is_ended_by_budget);
    let row = |label: &str, words: &str| {
        let found = rows.iter().find(|row| row[0] == label)?;
        Some(format!(" {}", prose(&format!("{words} {}", found[1]), style)))
    };
    let policies = Some(tally.for_every_policy).filter(|count| *count > 0);
    let never = Some(account::beyond_reach(tally).join("; ")).filter(|never| !never.is_empty());
    let account = [
        policies.map(|count| format!(" For {count} of them, the claim was decided for all policies at once.")),
        row("sizes", "The sizes were"),
        row("ended", "The search was ended"),
        never.map(|never| format!(" {}", prose(&format!("It never reached {never}"), style))),
    ];
    let trivial = match account::is_only_trivial(tally) {
        true => " Each of them was trivial: every comparison had 0 on both sides.",
        false => "",
    };
    let noun = if tried == 1 { "instance" } else { "instances" };
    let rest = account.into_iter().flatten().chain(open).join("");
    format!("Of {tried} {noun} tried, {tested} met the hypotheses and satisfied the claim.{trivial}{rest}")
}

fn constant(report: &Report, constant: &Constant, style: &Style) -> String {
    let name = Glossary::of(&report.lemma, None).variable(&constant.name).inline();
    let Some(witness) = &constant.witness else {
        return headed("No lower bound found", &format!("No instance tried rules out all small values of {name}."));
    };
    let least = decimals(&decimal::below(&constant.at_least, 6)).inline();
    let estimate = lemmas::growth(constant).map_or_else(String::new, |growth| {
        format!(" As an estimate only, the least valid value {}", prose(&growth, style))
    });
    let words = format!(
        "Every valid {name} is at least {least}. That does not show that any {name} is valid.{estimate} \
         The bound comes from the following instance.\n{}",
        instance(&report.lemma, witness, style)
    );
    headed("Lower bound on the constant", &words)
}

fn constants(report: &Report, style: &Style) -> String {
    let shown = report.constants.iter().filter(|own| own.witness.is_some() || report.verdict == Verdict::Holds);
    shown.map(|own| constant(report, own, style)).join("\n")
}

fn of_lemma(report: &Report, style: &Style) -> String {
    let (lemma, has_constants) = (&report.lemma, report.lemma.constants().next().is_some());
    let reason = || prose(&format!("The reason: {}", report.reason().unwrap_or_default()), style);
    let found = match (&report.witness, report.verdict) {
        (Some(witness), _) => {
            let every = if has_constants { " for every value of its constants, of which one is shown" } else { "" };
            headed("Counterexample", &format!("The statement is false{every}.\n{}", instance(lemma, witness, style)))
        }
        (_, Verdict::Holds) if has_constants => String::new(),
        (_, Verdict::Holds) => {
            let coverage = coverage(&report.tally, report.is_ended_by_budget, style);
            let tightest = report.tightest.as_ref().filter(|_| style.verbose);
            headed("No counterexample found", &format!("{coverage} {NO_PROOF}"))
                + &tightest.map_or_else(String::new, |own| headed("Tightest instance", &instance(lemma, own, style)))
        }
        (_, Verdict::HypothesisNotMet) => headed("Nothing tested", &reason()),
        _ => headed("Undecided", &reason()),
    };
    statement(lemma, style) + &found + &constants(report, style)
}

fn statement(lemma: &Item, style: &Style) -> String {
    let detail = if style.verbose { Detail::Definitions } else { Detail::Statement };
    format!("\\begingroup\\allowdisplaybreaks\n{}\\endgroup\n", tex::in_running_text(lemma, detail))
}

/// The witness of a check in Rust, which has no names of a lemma.
fn stored(Witness { sides: compared, instance }: &Witness, style: &Style) -> String {
    let mut glossary = Glossary::plain();
    let mut values = Values::new(&mut glossary, Numbers { style, are_given: true });
    let mut members =
        Vec::from_iter(instance.as_object().filter(|own| !own.contains_key("format")).into_iter().flatten());
    if members.is_empty() {
        values.stored(tex::label("M"), Vec::new(), instance);
    }
    // The `case` of an instance is its model with what belongs to that.
    members.extend(instance["case"].as_object().into_iter().flatten());
    for (key, value) in members.into_iter().filter(|(key, value)| *key != "case" || !value.is_object()) {
        values.stored(tex::label(if key == "model" { "M" } else { key }), Vec::new(), value);
    }
    let given = if instance.is_null() { "The instance is the given model.\n" } else { "" };
    let sign = tex::relation_sign(compared.relation);
    format!(
        "{given}{}The comparison is about {} It claims that $\\text{{left}}{sign}\\text{{right}}$.\n{}",
        values.tex("Take"),
        prose(&compared.at, style),
        sides(&compared.left, compared.relation, &compared.right, style)
    )
}

/// Where the statement is from and how it stands, with all that a fair reading of its verdict needs.
fn about(report: &checks::Report, style: &Style) -> String {
    let (claim, is_variant) = (report.claim, report.variant.is_some());
    let words = |text: &str| text::sentence(text.trim_end_matches('.'), &Verbatim::default(), style);
    let origin = match (is_variant, claim.derived) {
        (false, false) => "This is",
        (false, true) => "This is derived after",
        (true, false) => "This is a false variant of",
        (true, true) => "This is a false variant of a statement derived after",
    };
    let source = format!("{origin} {} of \\emph{{{}}}.", words(&claim.source), words(claim.paper));
    let standing = match &report.variant {
        Some(variant) => Some(format!("It says, and the paper does not: {}", variant.says)),
        // The verdict gives that of such a statement.
        None => (!claim.extraction).then(|| format!("Its recorded status: {}", claim.standing())),
    };
    let simulated =
        report.statistical.iter().map(|(count, how)| format!("{count} of the instances were simulated: {how}"));
    let erratum = claim.erratum.iter().chain(&claim.consequence).filter(|_| report.witness.is_some() && !is_variant);
    let notes = standing
        .into_iter()
        .chain([format!("The verdict: {}", verdicts::verdict(report))])
        .chain(claim.extraction.then(|| EXTRACTION_NOTE.to_owned()))
        .chain(report.detail.iter().map(|detail| format!("Note: {detail}")))
        .chain(simulated)
        .chain(erratum.cloned());
    let heading = format!("{}: {}", text::literal(&report.name()), words(&claim.title));
    headed(&heading, &[source].into_iter().chain(notes.map(|note| prose(&note, style))).join(" "))
}

fn of_claim(report: &checks::Report, style: &Style) -> String {
    let (claim, about) = (report.claim, about(report, style));
    let statement = match (report.lemma(), &report.variant) {
        (Some(lemma), _) => statement(lemma, style),
        (None, Some(_)) => String::new(),
        (None, None) => {
            paragraph(&format!("What was tested says: {}", prose(&report.checked_as.unwrap_or(claim).statement, style)))
        }
    };
    let found = match (&report.witness, report.verdict) {
        (Some(witness), _) => {
            let example = report.lemma().zip(report.example(witness));
            let shown = example.map_or_else(|| stored(witness, style), |(lemma, own)| instance(lemma, &own, style));
            let comment = report.comment.iter().map(|comment| prose(comment, style) + "\n").join("");
            headed(
                if claim.is_condition() && report.variant.is_none() { "Not satisfied" } else { "Counterexample" },
                &(comment + &shown),
            )
        }
        (_, Verdict::Holds) => {
            let (tested, tried) = (report.tested, report.instances);
            let words =
                format!("Of the instances tried, {tested} of {tried} met the hypotheses and satisfied the claim.");
            let is_false = report.variant.is_some() || claim.literal || claim.status == Status::FalseAsPrinted;
            let caveat = if is_false && report.checked_as.is_none() {
                "As it stands here, it is known to fail on other instances."
            } else {
                NO_PROOF
            };
            headed("No counterexample found", &format!("{words} {caveat}"))
        }
        _ => String::new(),
    };
    format!("{about}{statement}{found}{}", report.search().map_or_else(String::new, |own| constants(own, style)))
}

impl Findings {
    /// Of a whole paper, only the statements whose verdict goes against their status follow the table.
    pub fn latex(&self, style: &Style) -> String {
        let mut grid = verdicts::with_remark_last(self.grid(style));
        grid.notes.push(
            "Tested instances are those that met the hypotheses and could be decided. A verdict of “holds” speaks of them alone.".to_owned(),
        );
        grid.names.extend(self.lemmas.iter().map(Report::name));
        let table = Document { lead: Vec::new(), grids: vec![grid] }.latex(style);
        let in_full =
            self.reports.iter().filter(|report| !self.scope.whole_papers || style.verbose || report.contradicts);
        let statements = in_full
            .map(|report| of_claim(report, style))
            .chain(self.lemmas.iter().map(|report| of_lemma(report, style)));
        [table].into_iter().chain(statements).join("\n")
    }
}
