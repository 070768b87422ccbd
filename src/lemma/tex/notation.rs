//! The field's notation for built-ins, the standard library and the quantities of a model.

use super::math::{ANGLE, CURLY, Fence, Level, Math, ROUND, SQUARE, WIDEST};
use super::names::{Names, word};
use crate::lemma::builtins::Builtin;

/// A head, something in brackets, and a tail. In each of them:
///
/// - `#0` is the first argument, which is a script in the head or the tail;
/// - `!0` is that argument as an operand, in brackets unless it needs none;
/// - `@V@` is a letter that must differ from the user's.
#[derive(Clone, Copy)]
pub struct Notation {
    head: &'static str,
    inside: Option<(Fence, &'static str)>,
    tail: &'static str,
    /// For the legend. The usual notation of mathematics has none.
    pub meaning: &'static str,
}

const BARS: Fence = Fence(r"\lvert ", r"\rvert ");
const NORM: Fence = Fence(r"\lVert ", r"\rVert ");

const fn sign(head: &'static str) -> Notation {
    Notation { head, inside: None, tail: "", meaning: "" }
}

const fn call(head: &'static str, inside: &'static str) -> Notation {
    Notation { inside: Some((ROUND, inside)), ..sign(head) }
}

const fn fenced(fence: Fence, inside: &'static str, tail: &'static str) -> Notation {
    Notation { inside: Some((fence, inside)), tail, ..sign("") }
}

/// In a meaning, `$x$` is the argument that the built-in's signature calls `x`.
pub fn of_builtin(builtin: Builtin, arguments: usize) -> Option<Notation> {
    use Builtin::*;
    Some(match (builtin, arguments) {
        (Abs, _) => fenced(BARS, "#0", ""),
        (Ln, _) => call(r"\ln", "#0"),
        (Log2, _) => call(r"\log_{2}", "#0"),
        (Exp, _) => call(r"\exp", "#0"),
        (Floor, _) => fenced(Fence(r"\lfloor ", r"\rfloor "), "#0", ""),
        (Ceil, _) => fenced(Fence(r"\lceil ", r"\rceil "), "#0", ""),
        (Mod, _) => fenced(ROUND, r"!0 \bmod !1", ""),
        (Min, 1) => call(r"\min", "#0").means("the least entry of $v$"),
        (Max, 1) => call(r"\max", "#0").means("the largest entry of $v$"),
        (Sum, 1) => call(r"\operatorname{sum}", "#0").means("the sum of the entries of $v$"),
        (Norm1, _) => fenced(NORM, "#0", "_{1}"),
        (Norm2, _) => fenced(NORM, "#0", "_{2}"),
        (NormInf, _) => fenced(NORM, "#0", r"_{\infty}"),
        (Length, _) => call(r"\dim", "#0").means("the number of entries of $v$"),
        (Transpose, _) => sign(r"!0^{\top}"),
        (Inverse, _) => sign("!0^{-1}"),
        (PseudoInverse, _) => sign(r"!0^{\dagger}").means("the Moore--Penrose inverse of $K$"),
        (Determinant, _) => call(r"\det", "#0"),
        (Trace, _) => call(r"\operatorname{tr}", "#0"),
        (Sigma, _) => {
            call(r"@\sigma@_{#1}", "#0").means("the $k$-th largest singular value of $K$, or 0 past the last")
        }
        (Eigenvalue, _) => call(r"@\lambda@_{#1}", "#0").means("the $k$-th largest eigenvalue of a symmetric $K$"),
        (Observability, _) => call(r"@\gamma@", "#0").means("the observability constant of the kernel $K$"),
        (LeftInverseNorm, _) => call(r"\operatorname{left\_inverse\_norm}", "#0")
            .means("the least norm of a left inverse of $K$, where the norm is the largest absolute column sum"),
        (Design, _) => call(r"\operatorname{design}", "#0, #1")
            .means("a law on the rows of $K$ under which no row has a leverage above $1 + u$ times the rank"),
        (Spanner, _) => call(r"\operatorname{spanner}", "#0")
            .means("independent rows of $K$, of which each row is a combination with coefficients from $-1$ to $1$"),
        (States, _) => sign("@S@_{#0}").means("the number of states of $M$"),
        (Actions, _) => sign("@A@_{#0}").means("the number of actions of $M$"),
        (Observations, _) => sign("@O@_{#0}").means("the number of observations of $M$"),
        (Horizon, _) => sign("@H@_{#0}").means("the horizon of $M$"),
        (Initial, _) => sign(r"@\mu@^{#0}_{1}").means("the law of the first state of $M$"),
        (Emission, 2) => {
            sign(r"\mathbb{O}^{#0}_{#1}").means("the emission kernel of step $h$, with a row for each state")
        }
        (Emission, _) => sign(r"\mathbb{O}^{#0}_{#1,#2}").means("the emission kernel of step $h$ after the action $a$"),
        (Transition, _) => sign(r"\mathbb{T}^{#0}_{#1,#2}")
            .means("the transition kernel of the action $a$ at step $h$, with a row for each state that it leaves"),
        (Reward, _) => sign("@r@^{#0}_{#1}").means("the reward of step $h$, by observation and action"),
        (LatentReward, _) => sign(r"@r@^{#0,\mathrm{lat}}_{#1}").means("the reward of step $h$, by state and action"),
        (Run, _) => sign(r"\mathbb{P}^{#0,#1}_{#2}")
            .means("the law of the history up to the observation of step $h$, in $M$ under $pi$"),
        (Chance, _) => {
            call(r"\mathbb{P}^{#0,#1}", "#2").means("the probability of the history $tau$ in $M$ under $pi$")
        }
        (Likelihood, _) => call(r"\mathbb{P}^{#0}", "#1")
            .means("the probability of the observations of $tau$, if its actions are taken"),
        (Belief, _) => call(r"\mathbf{b}^{#0}", "#1").means("the law of the last state given the history $tau$"),
        (Value, _) => sign("@V@^{#1}_{#0}").means("the value of $pi$ in $M$"),
        (Weight, 2) => {
            sign("!0").of("#1").means("the product of the probabilities that $pi$ gives the actions of $tau$")
        }
        (Weight, _) => sign("!0")
            .of("#1, #2")
            .means("the product of the probabilities that $pi$ gives the actions of $tau$, and then $a$"),
        (Act, _) => sign("!0").of(r"{\cdot} \mid #1").means("the law of the action of $pi$ after $tau$"),
        (ThenUniform, _) => fenced(ROUND, r"!0 \circ_{#1} \mathrm{U}", "")
            .means("the policy that follows $pi$ before step $h$, and from then on acts uniformly"),
        (Start, _) => call(r"\operatorname{history}", "#0").means("the history of the one observation $o$"),
        (Extend, _) => fenced(ROUND, "#0, #1, #2", "").means("the history $tau$, followed by $a$ and $o$"),
        (Join, _) => fenced(ROUND, "#0, #1, #2", "").means("the history $tau$, followed by $a$ and the history $rho$"),
        (Prefix, _) => fenced(SQUARE, "#0", "_{1:#1}").means("the history $tau$ up to the observation of step $k$"),
        (Suffix, _) => fenced(SQUARE, "#0", "_{#1:}").means("the history $tau$ from the observation of step $k$"),
        (Steps, _) => fenced(BARS, "#0", "").means("the number of observations of $tau$"),
        (Observation, _) => call(r"\mathrm{o}_{#1}", "#0").means("the $k$-th observation of $tau$"),
        (Action, _) => call(r"\mathrm{a}_{#1}", "#0").means("the $k$-th action of $tau$"),
        (Tests, _) => sign(r"\lvert\mathcal{U}^{#0}_{#1}\rvert ").means("the number of core tests of $M$ at step $h$"),
        (Test, _) => sign(r"\mathrm{u}^{#0}_{#1,#2}").means("the core test number $u$ of step $h$"),
        (ActionSequences, _) => sign(r"@U@^{#0}_{\mathrm{A}}")
            .means("the most sequences of actions among the core tests of one step of $M$"),
        (FirstPrediction, _) => sign("@q@^{#0}_{0}").means("the probabilities of the first core tests of $M$"),
        (Operator, _) => {
            call(r"\mathbf{M}^{#0}_{#1}", "#2, #3").means("the projected operator of $o$ and $a$ at step $h$")
        }
        (CoreMatrix, _) => sign(r"\mathbf{K}^{#0}_{#1}").means("the best core matrix of $M$ after $h$ actions"),
        (CoreHistory, _) => sign(r"\mathrm{c}^{#0}_{#1,#2}").means("the core history number $i$ of $h$ actions"),
        (Dynamics, 2) => {
            sign(r"\mathbf{D}^{#0}_{#1}").means("a block that spans the system-dynamics matrix after $h$ actions")
        }
        (Dynamics, _) => {
            sign(r"\mathbf{D}^{#0}_{#1,#2}").means("the rows of that matrix for the futures of $m$ observations")
        }
        (Predictions, _) => call(r"\mathbf{D}^{#0}_{#1}", "#2").means("the row of that matrix for the test $tau$"),
        (Entries, _) => call(r"\operatorname{entries}", "#0")
            .means("the start law, emissions and transitions of $M$, as one vector"),
        (WithEntries, _) => call(r"\operatorname{with\_entries}", "#0, #1")
            .means("the model $M$ with the entries $v$, which need not be probabilities"),
        (Parameters, _) => call(r"\operatorname{parameters}", "#0")
            .means("the first predictive state and the operators of $M$, as one vector"),
        (WithParameters, _) => call(r"\operatorname{with\_parameters}", "#0, #1")
            .means("the PSR $M$ with the parameters $v$, which need not describe a system"),
        _ => return None,
    })
}

/// A function that is not here is printed by its name.
pub fn of_standard(name: &str, arguments: usize) -> Option<Notation> {
    Some(match (name, arguments) {
        ("zeros", 1) => sign(r"\mathbf{0}_{#0}"),
        ("ones", 1) => sign(r"\mathbf{1}_{#0}"),
        ("uniform", 1) => call(r"\operatorname{Unif}", "#0"),
        ("point", 2) => sign(r"\mathbf{e}^{(#0)}_{#1}"),
        ("indicator", 1) => Notation { head: r"\mathbf{1}", ..fenced(CURLY, "#0", "") },
        ("dot", 2) => fenced(ANGLE, "#0, #1", ""),
        ("hadamard", 2) => fenced(ROUND, r"!0 \odot !1", ""),
        ("outer", 2) => fenced(ROUND, r"!0 \otimes !1", ""),
        ("identity", 1) => sign(r"\mathbf{I}_{#0}"),
        ("column", 2) => sign("!0").of(r"{\cdot}, #1"),
        ("max_row_sum", 1) => fenced(NORM, "#0", r"_{\infty \to \infty}"),
        ("max_column_sum", 1) => fenced(NORM, "#0", r"_{1 \to 1}"),
        ("frobenius", 1) => fenced(NORM, "#0", r"_{\mathrm{F}}"),
        ("is_semidefinite", 1) => fenced(ROUND, r"#0 \succeq 0", ""),
        ("is_dominated", 2) => fenced(ROUND, r"#0 \ll #1", ""),
        ("tv", 2) => call(r"\operatorname{TV}", "#0, #1"),
        ("kl", 2) => call(r"\operatorname{KL}", r"#0 \,\Vert\, #1"),
        ("hellinger", 2) => call(r"\mathrm{D}_{\mathrm{H}}", "#0, #1"),
        ("hellinger2", 2) => call(r"\mathrm{D}_{\mathrm{H}}^{2}", "#0, #1"),
        ("chi2", 2) => call(r"@\chi@^{2}", r"#0 \,\Vert\, #1"),
        ("entropy", 1) => call(r"\mathrm{H}", "#0"),
        ("operator", 4) => call(r"\mathbf{B}^{#0}_{#1}", "#2, #3"),
        ("policy_value", 2) => return of_builtin(Builtin::Value, 2),
        _ => return None,
    })
}

/// The arguments are the model and then the length, if there is one.
pub fn of_quantity(name: &str, arguments: usize) -> Option<Notation> {
    Some(match (name, arguments) {
        ("value", 1) => sign("@V@^{*}_{#0}"),
        ("memory_value", 2) => sign("@V@^{*, #1}_{#0}"),
        ("mdp_value", 1) => sign(r"@V@^{\mathrm{MDP}}_{#0}"),
        ("gamma", 1) => call(r"@\gamma@", "#0"),
        ("alpha", 1) => call(r"@\alpha@", "#0"),
        ("alpha", 2) => call(r"@\alpha@", "#0, #1"),
        _ => return None,
    })
}

/// In the notation if there is one that fits, and else by name.
pub fn noted(notation: Option<Notation>, name: &str, arguments: Vec<Math>, names: &Names) -> Math {
    match notation.filter(|notation| notation.fits(&arguments)) {
        Some(notation) => notation.with(arguments, names),
        None => word(if name.len() > 16 { "mathrm" } else { "operatorname" }, name).applied(arguments),
    }
}

pub const HISTORIES: Notation = sign(r"\mathcal{H}^{#0}_{#1}");
pub const POLICIES: Notation = call(r"@\Pi@", "#0");
pub const SIMPLEX: Notation = call(r"@\Delta@", "#0");

impl Notation {
    const fn means(self, meaning: &'static str) -> Self {
        Self { meaning, ..self }
    }

    const fn of(self, inside: &'static str) -> Self {
        Self { inside: Some((ROUND, inside)), ..self }
    }

    pub fn has_in_script(&self, argument: usize) -> bool {
        [self.head, self.tail].iter().any(|part| part.contains(&format!("#{argument}")))
    }

    /// Whether these arguments leave its scripts narrow enough.
    pub fn fits(&self, arguments: &[Math]) -> bool {
        let scripts = arguments.iter().enumerate().filter(|(place, _)| self.has_in_script(*place));
        scripts.map(|(_, argument)| argument.width).sum::<f32>() <= WIDEST * 0.7
    }

    pub fn with(&self, mut arguments: Vec<Math>, names: &Names) -> Math {
        let lettered = |part: &str| {
            let parts = part.split('@').enumerate();
            parts
                .map(|(place, own)| if place % 2 == 1 { names.reserved(own) } else { own.to_owned() })
                .collect::<String>()
        };
        let scripted = |part: &str, arguments: &[Math]| {
            let scripts = arguments.iter().enumerate().filter(|(place, _)| self.has_in_script(*place));
            scripts.fold(lettered(part), |part, (place, own)| part.replace(&format!("#{place}"), &own.script_tex()))
        };
        let (head, tail) = (scripted(self.head, &arguments), scripted(self.tail, &arguments));
        // An operand that is only applied to something may have a superscript.
        let operand = if self.inside.is_some() { Level::Scripted } else { Level::Atom };
        let mut all = filled(&head, &mut arguments, operand);
        if let Some((fence, inside)) = self.inside {
            all = all.then(filled(inside, &mut arguments, operand).fenced(fence));
        }
        let is_atom = self.inside.is_some() && !matches!(self.head, r"\ln" | r"\log_{2}" | r"\exp");
        all.and(&tail).at(if is_atom { Level::Atom } else { Level::Scripted })
    }
}

fn filled(mut pattern: &str, arguments: &mut [Math], operand: Level) -> Math {
    let mut all = Math::default();
    while let Some(at) = pattern.find(['#', '!']) {
        let argument = std::mem::take(&mut arguments[usize::from(pattern.as_bytes()[at + 1] - b'0')]);
        let argument = if pattern[at..].starts_with('!') { argument.within(operand) } else { argument };
        all = if at == 0 { all } else { all.and(&pattern[..at]).or_break("") }.then(argument.grouped());
        pattern = &pattern[at + 2..];
    }
    all.and(pattern)
}
