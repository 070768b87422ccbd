//! `check --tex`. That its output compiles is tested in book/tools/tex.test.js.

use crate::command::{json, output, refused};
use itertools::Itertools;

/// The TeX of each claim, on one line and without the sizes of its brackets.
fn claims<T: AsRef<str>>(claims: impl IntoIterator<Item = T>) -> Vec<String> {
    let givens = "given n: size given a, b, c, d: real given x, y: vector(n) given A, B: matrix(n, n)";
    let claims = claims.into_iter().map(|claim| format!("claim {}\n", claim.as_ref())).join("");
    let mut tex = output("check - --tex", &format!("lemma test: {givens}\n{claims}"));
    let layout = [" \\\\\n", "\n", r"\begin{align*}", r"\end{align*}", r"&\quad ", r"\quad "];
    for noise in layout.into_iter().chain([r"\bigl", r"\bigr", r"\biggl", r"\biggr", r"\displaystyle "]) {
        tex = tex.replace(noise, "");
    }
    let body = tex.split(r"&\text{Then}").nth(1).unwrap().split(r"&\text{Indices").next().unwrap();
    body.split(r"&\text{Moreover,}").map(|claim| claim.trim_end_matches('.').to_owned()).collect()
}

#[track_caller]
fn assert_printed(cases: &[(&str, &str)], after: &str) {
    let printed = claims(cases.iter().map(|(written, _)| format!("{written}{after}")));
    let printed = cases.iter().zip_eq(&printed).map(|((written, _), tex)| (*written, tex.strip_suffix(after).unwrap()));
    let wrong = printed.filter(|case| !cases.contains(case)).collect_vec();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn lemmas_are_printed_as_in_the_snapshot() {
    let printed = output("check tests/suite/tex/paper.lemma --tex", "");
    assert_eq!(printed.lines().collect_vec(), include_str!("tex/paper.tex").lines().collect_vec());
}

#[test]
fn arithmetic_has_the_brackets_that_it_needs() {
    let cases = [
        ("a - (b - c)", "a - (b - c)"),
        ("(a - b) - c", "a - b - c"),
        ("a - -b", "a - (-b)"),
        ("-(a + b)", "-(a + b)"),
        ("(-a)^2", "(-a)^{2}"),
        ("-a^2", "-a^{2}"),
        ("(a^2)^3", "(a^{2})^{3}"),
        ("a^2^3", "a^{2^{3}}"),
        ("(a / b)^2", r"(\frac{a}{b})^{2}"),
        ("a / b / c", r"\frac{(\frac{a}{b})}{c}"),
        ("a / (b / c)", r"\frac{a}{(\frac{b}{c})}"),
        ("ln(a)^2", r"(\ln(a))^{2}"),
        ("a^(b / c * d)", r"a^{(b/c)\,d}"),
        ("a^(b / (c * d))", r"a^{b/(c\,d)}"),
        ("a * (b + c)", r"a \cdot (b + c)"),
        ("a * -b", r"a \cdot (-b)"),
        ("2 * 3", r"2 \cdot 3"),
        ("2 * (1/2)", r"2 \cdot \tfrac{1}{2}"),
        ("2.5e20^2", r"(2.5 \cdot 10^{20})^{2}"),
        ("0.0125 + 1e-9 + 1200", "0.0125 + 10^{-9} + 1200"),
        ("abs(a) * b * abs(c)", r"\lvert a\rvert \,b \cdot \lvert c\rvert "),
        ("sum(i in n: x[i]) * a", r"(\sum_{i \in [n]} x(i))\,a"),
        ("sum(i in n: x[i] * a)", r"\sum_{i \in [n]} x(i)\,a"),
        ("sum(i in n: x[i]) + a", r"(\sum_{i \in [n]} x(i)) + a"),
        ("sum(i in 1..n: i + a)", r"\sum_{i = 1}^{n} (i + a)"),
        ("a * max(i in n: i) * b", r"(a\,\max_{i \in [n]} i)\,b"),
        ("(x * A * y)", r"\langle x\,A, y\rangle "),
        ("(A * x * B)[0]", r"((A\,x)\,B)(0)"),
        ("transpose(inverse(A * B))[0, 1]", r"((A\,B)^{-1})^{\top}(0, 1)"),
        ("a^(if a < b then c else d)", r"a^{\text{if }a < b\text{ then }c\text{ else }d}"),
        (
            "(if a < b then c else d) + a",
            r"\left(\begin{cases} c & \text{if }a < b \\ d & \text{otherwise} \end{cases}\right) + a",
        ),
    ];
    assert_printed(&cases, " < 7");
}

#[test]
fn logic_has_the_brackets_that_it_needs() {
    let cases = [
        ("a < 0 implies b < 0 implies c < 0", r"a < 0 \implies (b < 0 \implies c < 0)"),
        ("(a < 0 implies b < 0) implies c < 0", r"(a < 0 \implies b < 0) \implies c < 0"),
        ("a < 0 and b < 0 or c < 0", r"(a < 0\text{ and }b < 0)\text{ or }c < 0"),
        ("a < 0 and (b < 0 or c < 0)", r"a < 0\text{ and }(b < 0\text{ or }c < 0)"),
        ("not a < 0 and b < 0", r"\neg (a < 0)\text{ and }b < 0"),
        ("not (a < 0 and b < 0)", r"\neg (a < 0\text{ and }b < 0)"),
        ("(for every i in n: i < a) implies b < 0", r"(\text{for every }i \in [n]\text{: }i < a) \implies b < 0"),
        ("for every i in n: i < a implies b < 0", r"\text{for every }i \in [n]\text{: }i < a \implies b < 0"),
        (
            "for every i in n: for some j in i: j < a",
            r"\text{for every }i \in [n]\text{: for some }j \in [i]\text{: }j < a",
        ),
        ("for every n in n, j in n: j < a", r"\text{for every }n \in [n], j \in [n]\text{: }j < a"),
        (
            "(if a < 0 then b < 0 else c < 0) or d < 0",
            r"(\text{if }a < 0\text{ then }b < 0\text{ else }c < 0)\text{ or }d < 0",
        ),
    ];
    assert_printed(&cases, "");
}

/// Each expression with this many operators, on the variables from the `first`, with its value and the next variable.
fn expressions(operators: usize, first: usize) -> Vec<(String, f64, usize)> {
    let Some(rest) = operators.checked_sub(1) else {
        return vec![(["a", "b", "c", "d"][first].to_owned(), [1.3, 2.0, 3.0, 5.0][first], first + 1)];
    };
    let mut all = Vec::new();
    for (text, x, next) in expressions(rest, first) {
        // The sum stands for an operator with which nothing commutes.
        all.extend([(format!("(-{text})"), -x, next), (format!("sum(i in n: {text})"), (x + 0.7).atan(), next)]);
    }
    for (on_left, (left, x, next)) in (0..=rest).flat_map(|n| expressions(n, first).into_iter().map(move |e| (n, e))) {
        for (right, y, next) in expressions(rest - on_left, next) {
            let each = [('+', x + y), ('-', x - y), ('*', x * y), ('/', x / y), ('^', x.powf(y))];
            all.extend(each.map(|(sign, value)| (format!("({left} {sign} {right})"), value, next)));
        }
    }
    all
}

#[test]
fn expressions_of_different_values_are_printed_differently() {
    let all = (0..=3).flat_map(|operators| expressions(operators, 0)).filter(|(_, x, _)| x.is_finite()).collect_vec();
    assert!(all.len() > 1000);
    for place in ["# < 7", "n^# < 7"] {
        let printed = claims(all.iter().map(|(text, ..)| place.replace('#', text)));
        for (tex, alike) in printed.iter().zip_eq(&all).into_group_map() {
            assert!(alike.iter().all(|(_, x, _)| (x - alike[0].1).abs() <= 1e-9 * x.abs()), "{tex}: {alike:?}");
        }
    }
}

#[test]
fn different_names_are_printed_differently() {
    let names = "mu μ µ x1 x_1 x₁ x' x′ x_1' x'_1 x_1_2 x_12 eps ε A Α А ab a_b a__b ж з é e ell ℓ x_hat x_star rank";
    let names = names.split(' ').collect_vec();
    let claims = names.iter().map(|name| format!("claim {name} < 7")).join("\n");
    let tex = output("check - --tex", &format!("lemma test: given {}: real\n{claims}", names.join(", ")));
    assert!(tex.is_ascii());
    let symbols = tex.lines().filter_map(|line| Some(line.split_once(" < 7")?.0));
    assert_eq!(symbols.unique().count(), names.len());
}

#[test]
fn a_name_is_not_mistaken_for_notation_or_for_a_definition_that_it_hides() {
    let text = "def f(x) = x + 1 def g(x) = f(x)
        lemma test: given M: pomdp given S, gamma: real let f(x) = g(x) claim f(S) * gamma < M.S * M.gamma";
    let tex = output("check - --tex", text);
    for part in [r"\underline{f}(x) := x + 1", r"f(S)\,\gamma < \boldsymbol{S}\,\boldsymbol{\gamma}(M)"] {
        assert!(tex.contains(part), "{part} is not in {tex}");
    }
}

#[test]
fn verbose_defines_the_standard_library_and_the_notation() {
    let text = "lemma test: given n: size given p, q: distribution(n) claim tv(p, q) <= tv(q, ones(n))";
    assert!(!output("check - --tex", text).contains(":="));
    let tex = output("check - --tex --verbose", text);
    assert_eq!(tex.matches(r"\operatorname{TV}(p, q) := \frac{\lVert p - q\rVert _{1}}{2}").count(), 1, "{tex}");
    assert!(tex.contains(r"\Delta(n)\text{ is the set of distributions"), "{tex}");
}

#[test]
fn json_has_the_tex_of_lemmas_and_of_the_catalogue() {
    let text = "lemma wrong: claim 1 < 0";
    let found = json("check - crane.assumption-2 --tex", text);
    assert_eq!(found["format"], "tex/1");
    assert_eq!(found["statements"][0]["id"], "crane.assumption-2");
    let formula = &pomcheck::claims::find("crane.assumption-2").unwrap().formula;
    assert!(found["statements"][0]["tex"].as_str().unwrap().contains(formula));
    assert_eq!(found["statements"][1]["id"], "wrong");
    assert_eq!(found["statements"][1]["tex"], output("check - --tex", text));
}

#[test]
fn what_belongs_to_a_search_is_refused() {
    let flags = ["--model lock", "--random 3", "--variants", "--witness-out x", "--shard 1/2", "--format csv", "--m 2"];
    for flag in flags.into_iter().chain(["--horizon 2", "--window 2", "--prior spanner", "--strict", "--tolerance 1"]) {
        refused(&format!("check tests/suite/tex/paper.lemma --tex {flag}"), "", &["--tex", "cannot be used with"]);
    }
    refused("check --tex", "", &["<ID>"]);
    refused("check crane.def-3:core-futures --tex", "", &["false variant"]);
    refused("check tests/suite/tex/paper.lemma:array --tex", "", &["arrays"]);
}
