//! `check` for a paper: the table of verdicts, and each statement with what was found of it.

use super::instance::{instance, sides};
use super::numbers::{Numbers, decimals};
use super::text::{self, paragraph, with_full_stop};
use super::values::Values;
use crate::base::Verdict;
use crate::base::error::printable;
use crate::checks::{self, harness::Witness};
use crate::exact::decimal;
use crate::jobs::check::Findings;
use crate::lemma::check::{Constant, Report};
use crate::lemma::search::Tally;
use crate::lemma::tex::{self, Detail, Glossary};
use crate::report::claims::EXTRACTION_NOTE;
use crate::report::prose::Verbatim;
use crate::report::{Document, Style, account, checks as verdicts, lemmas};
use itertools::Itertools;

pub const NO_PROOF: &str = "That is evidence, and no proof.";

/// A paragraph that opens with a heading. The words are LaTeX.
pub fn headed(heading: &str, words: &str) -> String {
    paragraph(&format!("\\textbf{{{heading}.}} {}", words.trim_end()))
}

pub fn prose(words: &str, style: &Style) -> String {
    text::sentence(&with_full_stop(&printable(words)), &Verbatim::default(), style)
}

/// How many instances were tested, and all that keeps this from saying more.
pub fn coverage(tally: &Tally, is_ended_by_budget: bool, style: &Style) -> String {
    let (tested, tried) = (tally.tested, tally.instances());
    let counts = [
        (tally.tied.instances, "had sides that could not be told apart"),
        (tally.undecided.instances, "could not be decided"),
        (tally.skipped.instances, "had to be skipped"),
    ];
    let open =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!(" Of those tried, {count} {what}."));
    let rows = account::rows(tally, is_ended_by_budget);
    let row = |label: &str, words: &str| {
        let found = rows.iter().find(|row| row[0] == label)?;
        Some(format!(" {}", prose(&format!("{words} {}", found[1]), style)))
    };
    let account = [
        row("sizes", "The sizes were"),
        row("ended", "The search was ended"),
        row("never reached", "It never reached"),
    ];
    let trivial = match account::is_only_trivial(tally) {
        true => " Each of them was trivial: every comparison had 0 on both sides.",
        false => "",
    };
    let noun = if tried == 1 { "instance" } else { "instances" };
    let rest = open.chain(account.into_iter().flatten()).join("");
    format!("Of {tried} {noun} tried, {tested} met the hypotheses and satisfied the claim.{trivial}{rest}")
}

fn constant(report: &Report, constant: &Constant, style: &Style) -> String {
    let name = Glossary::of(&report.lemma, None).variable(&constant.name).inline();
    let Some(witness) = &constant.witness else {
        return headed("No bound on the constant", &format!("No instance tried rules out all small values of {name}."));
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
    tex::typeset(lemma, detail(style)) + &found + &constants(report, style)
}

fn detail(style: &Style) -> Detail {
    if style.verbose { Detail::Definitions } else { Detail::Statement }
}

/// The witness of a check in Rust, which has no names of a lemma.
fn stored(Witness { sides: compared, instance }: &Witness, style: &Style) -> String {
    let mut glossary = Glossary::plain();
    let mut values = Values::new(&mut glossary, Numbers { style, are_given: true });
    match instance.as_object().filter(|members| !members.contains_key("format")) {
        Some(members) => members.iter().for_each(|(key, value)| values.stored(tex::label(key), Vec::new(), value)),
        None => values.stored(tex::label("M"), Vec::new(), instance),
    }
    let given = if instance.is_null() { "The instance is the given model.\n" } else { "" };
    let sign = tex::relation_sign(compared.relation);
    format!(
        "{given}{}The claim is that $\\text{{left}}{sign}\\text{{right}}$, for: {}\n{}",
        values.tex("Take"),
        prose(&compared.at, style),
        sides(&compared.left, compared.relation, &compared.right, style)
    )
}

fn of_claim(report: &checks::Report, style: &Style) -> String {
    let claim = report.claim;
    let standing = match &report.variant {
        Some(variant) => format!("This is a false variant, and not the paper's statement: {}", variant.says),
        None => format!("Its recorded status: {}", claim.standing()),
    };
    let simulated =
        report.statistical.iter().map(|(count, how)| format!("{count} of the instances were simulated: {how}"));
    let origin = if claim.derived { "Derived after" } else { "From" };
    let notes = [format!("{origin} {} of {}", claim.source, claim.paper), standing]
        .into_iter()
        .chain(claim.extraction.then(|| EXTRACTION_NOTE.to_owned()))
        .chain([format!("The verdict: {}", verdicts::verdict(report))])
        .chain(report.detail.iter().map(|detail| format!("Note: {detail}")))
        .chain(simulated);
    let title = text::sentence(claim.title.trim_end_matches('.'), &Verbatim::default(), style);
    let about = headed(
        &format!("{}: {title}", text::literal(&report.name())),
        &notes.map(|note| prose(&note, style)).join(" "),
    );
    let statement = match (report.lemma(), &report.variant) {
        (Some(lemma), _) => tex::typeset(lemma, detail(style)),
        (None, Some(_)) => String::new(),
        (None, None) => paragraph(&format!("It says: {}", prose(&report.checked_as.unwrap_or(claim).statement, style))),
    };
    let found = match (&report.witness, report.verdict) {
        (Some(witness), _) => {
            let example = report.lemma().zip(report.example(witness));
            let shown = example.map_or_else(|| stored(witness, style), |(lemma, own)| instance(lemma, &own, style));
            let comment = report.comment.iter().map(|comment| prose(comment, style) + "\n").join("");
            headed(if claim.is_condition() { "Not satisfied" } else { "Counterexample" }, &(comment + &shown))
        }
        (_, Verdict::Holds) => {
            let (tested, tried) = (report.tested, report.instances);
            let words =
                format!("Of the instances tried, {tested} of {tried} met the hypotheses and satisfied the claim.");
            headed("No counterexample found", &format!("{words} {NO_PROOF}"))
        }
        _ => String::new(),
    };
    format!(
        "\\medskip\n{about}{statement}{found}{}",
        report.search().map_or_else(String::new, |own| constants(own, style))
    )
}

impl Findings {
    /// Of a whole paper, only the statements whose verdict goes against their status follow the table.
    pub fn latex(&self, style: &Style) -> String {
        let mut grid = self.grid(style);
        grid.notes.push(
            "Tested instances are those that met the hypotheses. A verdict of “holds” speaks of them alone.".to_owned(),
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
