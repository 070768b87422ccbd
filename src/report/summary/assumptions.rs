//! Which assumptions of the papers a model meets, each with its constant.

use super::phrases::ids;
use crate::base::budget::Decided;
use crate::checks::{Report, Verdict};
use crate::exact::Interval;
use crate::jobs::analyze::Survey;
use crate::report::analysis::{is_trivial, tests_span_horizon};
use crate::report::{Grid, Style};
use crate::solve::quantities::{Figure, FromFigure};
use num_traits::{Signed, Zero};

const REGULAR: &str = "crane.assumption-1";
const REVEALING: &str = "crane.def-3";
const OBSERVABLE: &str = "porl2.assumption-6";
const DECODABLE: &str = "crane.def-5";
const PREDICTIVE: &str = "porl2.assumption-2";

/// Whether the model meets an assumption, and with what.
type Answer = Decided<(&'static str, String)>;

pub fn assumptions(survey: &Survey, style: &Style) -> Grid {
    let mut grid = Grid::plain("Assumptions", &["assumption", "holds", "with"]);
    let mut push = |name: &str, answer: Answer| {
        let (holds, with) = answer.unwrap_or_else(|why| ("undecided", why.to_string()));
        grid.push([name, holds, &with]);
    };
    push("α-regular", regular(survey, style));
    if survey.analysis().model().pomdp().is_some() {
        push("weakly revealing", revealing(survey, style));
        push("γ-observable", observable(survey, style));
        push("decodable", decodable(survey));
        push("predictive window", window(survey, "predictive_length", "the law of the next state"));
    } else {
        grid.notes.push("The others speak of latent states, which a PSR lacks.".to_owned());
    }
    // The other conditions are mostly of a class, and say little unless one is given or they fail.
    let has_class = !survey.analysis().settings.class.is_empty();
    let is_other = |report: &&Report| {
        report.claim.is_condition()
            && ![REGULAR, REVEALING, OBSERVABLE, DECODABLE, PREDICTIVE].contains(&&*report.claim.id)
    };
    for (verdict, holds) in [(Verdict::Holds, "yes"), (Verdict::Violated, "no")] {
        let others = survey.checks.iter().flatten().filter(is_other).filter(|report| report.verdict == verdict);
        let others = ids(others.map(Report::name));
        if !others.is_empty() && (has_class || verdict == Verdict::Violated) {
            grid.push(["others", holds, &others]);
        }
    }
    grid
}

fn read<T: FromFigure>(survey: &Survey, name: &str) -> Decided<Option<T>> {
    let figure = survey.figure(name).cloned().transpose()?;
    Ok(figure.as_ref().and_then(T::from_figure))
}

fn verdict(survey: &Survey, id: &str) -> Option<Verdict> {
    survey.checks.iter().flatten().find(|report| report.claim.id == id).map(|report| report.verdict)
}

/// Such as "α = 1/3 ≈ 0.333333" or "α in [0.1, 0.2]".
fn equation(name: &str, number: &Interval, style: &Style) -> String {
    match style.number(number) {
        text if number.exact().is_none() => format!("{name} in {text}"),
        text if text.starts_with('≈') => format!("{name} {text}"),
        text => format!("{name} = {text}"),
    }
}

fn futures(survey: &Survey, m: usize) -> String {
    format!("m = {m}{}", if tests_span_horizon(survey, m) { " (spans the horizon)" } else { "" })
}

fn regular(survey: &Survey, style: &Style) -> Answer {
    let m = read::<usize>(survey, "m")?;
    let tests = m.map_or_else(|| "the given tests".to_owned(), |m| format!("tests of length {}", futures(survey, m)));
    let Some(alpha) = read::<Interval>(survey, "alpha")? else {
        return Ok(("no", format!("for {tests}: they are not core tests")));
    };
    let holds = match alpha.lower().is_positive() {
        false => "undecided",
        true if m.is_some_and(|m| tests_span_horizon(survey, m)) => "trivially",
        true => "yes",
    };
    Ok((holds, format!("{}, for {tests}", equation("α", &alpha, style))))
}

fn revealing(survey: &Survey, style: &Style) -> Answer {
    if survey.analysis().model().observes_nothing() {
        return Ok(("-", "no step is observed".to_owned()));
    }
    let Some(found) = survey.analysis().revealing()? else {
        return Ok(("no", "for no m do the m-step emissions have full rank".to_owned()));
    };
    // The constant is 0 unless the rank is full, and the rank is settled first.
    Ok(match &found.constant {
        Ok(constant) if constant.upper().is_zero() => {
            let least = read::<usize>(survey, "revealing_length").ok().flatten();
            let least = least.map_or_else(String::new, |least| format!("; the least m that works is {least}"));
            ("no", format!("not for m = {}{least}", found.length))
        }
        Ok(constant) => {
            ("yes", format!("{}, for {}", equation("constant", constant, style), futures(survey, found.length)))
        }
        Err(_) => ("yes", format!("for {}; its constant is undecided", futures(survey, found.length))),
    })
}

fn observable(survey: &Survey, style: &Style) -> Answer {
    let Some(gamma) = read::<Interval>(survey, "gamma")? else { return Ok(("-", "no step is observed".to_owned())) };
    // The check settles whether γ > 0 by a rank, also where the search leaves 0 in its interval.
    let holds = match verdict(survey, OBSERVABLE) {
        _ if gamma.lower().is_positive() => "yes",
        _ if gamma.upper().is_zero() => "no",
        Some(Verdict::Holds) => "yes",
        Some(Verdict::Violated) => "no",
        _ => "undecided",
    };
    Ok((holds, equation("γ", &gamma, style)))
}

/// CRANE's definition leaves the first steps free, and so may hold where no window fixes the state at every step.
fn decodable(survey: &Survey) -> Answer {
    Ok(match window(survey, "decodable_length", "the state at every step")? {
        ("no", _) if verdict(survey, DECODABLE) == Some(Verdict::Holds) => {
            ("in part", format!("not at the first steps, which {DECODABLE} leaves free"))
        }
        answer => answer,
    })
}

/// For the least window that fixes `what`.
fn window(survey: &Survey, name: &str, what: &str) -> Answer {
    let Some(least) = read::<usize>(survey, name)? else { return Ok(("no", format!("no window fixes {what}"))) };
    let quantity = survey.figures.iter().map(|(quantity, _)| quantity).find(|quantity| quantity.name == name);
    let spans = quantity.is_some_and(|quantity| is_trivial(survey, quantity, &Ok(Figure::Count(least))));
    Ok(match survey.analysis().settings.window.filter(|given| given.get() < least) {
        Some(given) => ("no", format!("not for L = {given}; the least L that works is {least}")),
        None if spans => ("trivially", format!("the least window, L = {least}, is so long that it always works")),
        None => ("yes", format!("a window of L = {least} fixes {what}")),
    })
}
