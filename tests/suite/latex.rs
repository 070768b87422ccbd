//! `--format latex`. That it compiles and stays on the page is tested by `book/tools/tex.test.js`.

use crate::command::{Scratch, output, run, run_words};

const AWKWARD: &str = "tests/suite/latex.lemma";

fn latex(arguments: &str, input: &str) -> String {
    let found = run(&format!("{arguments} --format latex"), input);
    assert!(found.out.starts_with("% Needs \\usepackage{"), "{}{}", found.out, found.err);
    found.out
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in\n{text}");
    }
}

#[test]
fn a_table_has_symbols_fractions_and_rules() {
    let table = latex("sweep lock --over p=1/3,1/2 --show alpha,gamma,psr_rank,belief_error(2)", "");
    let header = r"$p$ & $\alpha$ & $\gamma$ & PSR rank & belief error ($L = 2$) \\";
    assert_has(&table, &["\\toprule\n", header, "\\midrule\n", r"$\frac{1}{3}$ & $\frac{1}{3}$", "\\bottomrule\n"]);
    assert!(table.contains("{@{}r r r r r@{}}") && !table.contains("0.333") && table.is_ascii(), "{table}");
    let decimals = latex("sweep lock --over p=0.25,0.5,1 --show psr_rank", "");
    assert_has(&decimals, &["\n0.25 &", "\n0.5\\phantom{0} &", "\n1\\phantom{.00} &"]);
}

#[test]
fn a_number_keeps_its_meaning() {
    let analyze = "analyze tiger --only value,revealing,value_gap,window_value";
    assert_has(&output(analyze, ""), &["4420953909/1600000000 ≈ 2.7631", "[0.4949747, 0.4949748]"]);
    assert_has(&latex(analyze, ""), &[r"$\approx 2.7631$", "[0.4949747, 0.4949748]", r"$\approx -4.52438$"]);
    assert_has(&latex(&format!("{analyze} --fractions"), ""), &[r"\frac{4420953909}{1600000000}"]);
    assert_has(&output("bounds lock --verbose", ""), &["1.15e6", "U_A=8"]);
    assert_has(&latex("bounds lock --verbose", ""), &[r"$1.15 \times 10^{6}$", "U_A = 8", "A^{m - 1}"]);
}

#[test]
fn a_long_table_breaks_across_pages_and_a_wide_one_into_parts() {
    let sweep =
        |last: usize, shown: &str| latex(&format!("sweep A=2 d=2 L=2 F=9 --over H=3..{last} --show {shown}"), "");
    assert_has(&sweep(5, "baseline"), &["\\begin{table}", "\\begin{tabular}"]);
    assert_has(&sweep(60, "baseline"), &["\\begin{longtable}", "\\endhead"]);
    let wide = sweep(4, &(1..=12).map(|power| format!("sqrt(H+{power}.5)")).collect::<Vec<_>>().join(","));
    assert!(
        wide.contains("(part 2 of") && wide.matches("\\toprule\n$H$ &").count() == wide.matches("\\toprule").count()
    );
}

#[test]
fn a_name_that_reads_as_a_formula_stays_text() {
    let model = output("model lock horizon=3", "").replace("\"good\"", "\"1e5\"").replace("\"bad\"", "\"beta\"");
    let table = latex("analyze - --only gamma", &model);
    assert!(table.contains("1e5") && table.contains("beta") && !table.contains("\\beta"), "{table}");
    assert_has(&latex(&format!("check {AWKWARD}:alpha --random 9"), ""), &["\nalpha & violated"]);
}

#[test]
fn a_counterexample_has_its_statement_its_instance_and_both_sides() {
    let (scratch, file) = (Scratch::new(), "book/examples/potential.lemma");
    let found = latex(&format!("check {file} --witness-out {}", scratch.path("out")), "");
    let instance = &found[found.find("\\textbf{Counterexample.}").unwrap()..];
    assert_has(&found, &[r"\mathtt{potential}", r"\lambda \in (0, \infty)"]);
    assert_has(instance, &[r"\lambda = \frac{1}{3}", r"G(1) = {\begin{pmatrix} 1 \end{pmatrix}}"]);
    assert_has(instance, &[r"\mathsf{traces} \le 2\,\mathsf{growth}", "left side is $3$", "in $[2.772588, 2.772589]$"]);
    assert!(latex(&format!("check --replay {}", scratch.path("out/potential.json")), "").ends_with(instance));
}

#[test]
fn awkward_counterexamples_are_told_truly() {
    let of = |name: &str| latex(&format!("check {AWKWARD}:{name} --random 40"), "");
    assert_has(&of("alpha"), &["Left minus right is $", "10^{-30}", "So the comparison is false."]);
    assert_has(&of("negated"), &["The statement is false.", "So the comparison is true."]);
    assert_has(&of("arrays"), &["p = q", r"$\mathsf{entry} = 0$"]);
    assert_has(
        &of("histories"),
        &["Let $M$ be the POMDP with 2 states", r"\mathbb{T}^{M}_{4,1}", r"Let $\pi$ be", r"\tau = ("],
    );
    assert_has(
        &of("uniform_and_thin"),
        &[r"K(i, j) = 1\text{ for all }i < 40, j < 1", r"T^{\top} = {\begin{pmatrix} 0 & 1 & 2"],
    );
    assert_has(
        &of("wide_and_tall"),
        &[r"K(14\mathbin{..}16, ", r"\mathsf{tiny}(2) \approx ", r" \in {\begin{pmatrix} [1.414"],
    );
}

#[test]
fn what_was_not_refuted_is_not_called_proved() {
    let of = |clauses: &str| latex("check - --random 30", &format!("lemma l: given x: real in [0, 1] {clauses}"));
    assert_has(&of("claim x <= 2"), &["No counterexample found.", "met the hypotheses", "no proof"]);
    assert_has(&of("assume x > 2 claim x < 0"), &["Nothing tested."]);
    assert_has(
        &of("constant C claim x <= C"),
        &["Every valid $C$ is at least $", "does not show that any $C$ is valid"],
    );
}

#[test]
fn an_erratum_comes_with_what_is_fair_to_the_paper() {
    let replay = |id: &str| {
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("theorems/witnesses").join(id);
        let files = folder.read_dir().unwrap().map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap());
        files.map(|file| latex("check --replay -", &file)).collect::<String>()
    };
    assert_has(&replay("porl2.lemma-17b"), &["Counterexample.", "if read literally", "may not be the paper's"]);
    assert_has(&replay("crane.core-matrix"), &["This is a false variant of", "and the paper does not"]);
}

#[test]
fn a_conjecture_is_typeset_with_its_model() {
    let refute =
        |more: &[&str]| run_words([&["refute", "alpha(1) >= gamma / 2", "--assume", "gamma > 0"], more].concat(), "");
    let found = refute(&["--format", "latex"]);
    assert_eq!(found.code, 1);
    assert_has(
        &found.out,
        &[r"\gamma(M) > 0", r"\alpha(M, 1) \ge \frac{\gamma(M)}{2}", r"\mathbb{O}^{M}_{1}", "is false."],
    );
    assert_has(&refute(&["--format", "csv"]).out, &["\nalpha(1) >= gamma / 2,gamma > 0,violated,"]);
    assert_has(&latex("refute value<=H --random 20", ""), &["No counterexample found.", "no proof"]);
}

#[test]
fn one_comparison_is_not_said_to_refute_a_claim_of_alternatives() {
    let lemma = |claim: &str| format!("lemma a:\n  given n: integer in 2..4\n  given x: vector(n)\n  claim {claim}\n");
    for claim in ["for some k in n: x[k] > k", "x[0] > 0 or x[1] > 0", "not (x[0] <= 0 and x[1] <= 0)"] {
        assert_has(&latex("check -", &lemma(claim)), &["Every alternative fails"]);
        assert_has(&run("check -", lemma(claim)).out, &["Every alternative fails"]);
    }
    assert!(!latex("check -", &lemma("for every k in n: x[k] > k")).contains("alternative"));

    let scratch = Scratch::new();
    let refute = "refute (value<=1/2)or(gamma>=1/2) --random 50";
    let shard = scratch.write("shard", output(&format!("{refute} --shard 1/1"), ""));
    for command in [refute, &format!("merge {shard}")] {
        assert_has(&latex(command, ""), &["Every alternative fails"]);
        assert_has(&run(command, "").out, &["Every alternative fails"]);
    }
    assert!(!run("refute value<=1/2 --random 50", "").out.contains("alternative"));
}

#[test]
fn what_a_reader_could_mistake_is_said() {
    let shifted = "lemma a:\n  given a(n in 1..2): real\n  let v = vector(n in 1..2: a(n))\n  claim v[1] <= a(1)\n";
    assert_has(&latex("check -", shifted), &["first entry at the index"]);
    let partial = "lemma a:\n  given x: real in [-1, 1]\n  claim sqrt(x) <= 1\n";
    assert_has(&latex("check - --random 80", partial), &["skipped.", "The first:"]);
    let rates = latex("sweep A=2 d=2 L=2 F=100 --over H=4 --show porl2.theorem-5,baseline", "");
    assert_has(&rates, &["(rate only)", "promises nothing", r"\varepsilon = 0.1"]);
    assert!(!rates.contains("Parameters") && rates.matches("(rate only)").count() == 1, "{rates}");
    assert_has(&latex("bounds tiger --budget 0", ""), &["undecided explicit bounds"]);
}

#[test]
fn a_true_comparison_that_refutes_is_said_to_be_denied() {
    let lemma = |claim: &str| format!("lemma a:\n  given x: real in [0, 1]\n  claim {claim}\n");
    for (claim, is_denied) in [
        ("not (x >= 1/2)", true),
        ("x > 0 implies not (x >= 1/2 and x <= 1)", true),
        ("not (not (x < 1/2))", false),
        ("not (x > 2 implies x > 3)", false),
        ("x < 1/2", false),
    ] {
        assert_eq!(run("check -", lemma(claim)).out.contains("needs it false"), is_denied, "{claim}");
        assert_eq!(latex("check -", &lemma(claim)).contains("needs that comparison to be false"), is_denied, "{claim}");
    }
    assert_has(&run("refute not(value>=1/2)", "").out, &["needs it false"]);
}

#[test]
fn a_paper_has_the_caveats_of_the_terminal_but_no_line_of_the_file() {
    for command in ["analyze tiger", "bounds tiger"] {
        assert_has(&latex(command, ""), &["for repaired theorems", "slips in the text", "spans the horizon"]);
    }
    let unreached = "lemma a:\n  given x: real in [0, 1]\n  claim if x > 2 then x < 0 else x <= 1\n";
    assert_has(&run("check - --random 20", unreached).out, &["on line 3"]);
    let typeset = latex("check - --random 20", unreached);
    assert!(typeset.contains("It never reached") && !typeset.contains("on line"), "{typeset}");
    assert_has(&latex("check book/examples/guessing.lemma --random 20", ""), &["for all policies at once"]);
}
