"""Prints the benchmark tables as Markdown. Usage: tables.py POMCHECK CORPUS [TABLE ...]"""

import csv
import os
import sys
import tempfile
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path

from timing import Run, run, table

POMCHECK, CORPUS = sys.argv[1], Path(sys.argv[2])
CAP_SECONDS = float(os.environ.get("PEER_SECONDS", "30"))
CASES = [("tiger.95", 10), ("tiger.95", 20), ("tiger.95", 50), ("4x3.95", 6), ("4x3.95", 8)]
CASES += [("cheese.95", 10), ("network", 8), ("hallway", 3), ("hallway", 4)]
FINITE_CASES = [*CASES, ("network", 20), ("paint.95", 50), ("cheng.D3-5", 10), ("hallway", 5), ("hallway", 6)]
POMDP_SOLVE = os.environ.get("POMDP_SOLVE")
# The reference solver does not divide these files' rows by their sums.
REPAIRED = {"1d.pomdp", "4x4.95.pomdp", "aloha.10.pomdp", "TagAvoid.pomdp"}


def ours(*arguments: object) -> Run:
    return run(POMCHECK, *arguments, "--json")


def peer(name: str, model: str, horizon: int, cap: float) -> Run:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        file.write(ours("convert", CORPUS / f"{model}.pomdp", "--horizon", horizon).out or "")
        file.flush()
        return run(sys.executable, Path(__file__).with_name("peers.py"), name, file.name, cap=cap)


def ends(number: dict[str, str]) -> tuple[Fraction, Fraction]:
    return Fraction(number["lower"]), Fraction(number["upper"])


def shown(number: dict[str, str] | None) -> str:
    if number is None:
        return "none"
    lower, upper = ends(number)
    if lower != upper:
        return f"[{float(lower * Fraction(995, 1000)):.2e}, {float(upper * Fraction(1005, 1000)):.2e}]"
    return str(lower) if len(str(lower)) < 10 else f"≈ {float(lower):.4g}"


def reference(name: str) -> dict[tuple[str, int], Fraction]:
    with (CORPUS / name).open() as file:
        rows = csv.DictReader(file, delimiter="\t")
        return {(row["file"], int(row["horizon"])): Fraction(row["value"]) for row in rows}


def valid_files() -> list[str]:
    return sorted({file for file, _ in reference("values.tsv")}, key=str.lower)


def planning() -> None:
    def row(model: str, horizon: int) -> list[object]:
        runs = [ours("value", CORPUS / f"{model}.pomdp", "--horizon", horizon) for _ in range(5)]
        value, upper = ends(runs[0].report["value"])
        assert value == upper, f"{model} at {horizon} is not exact"
        cells: list[object] = [model, horizon, f"{float(value):.9g}", f"{sorted(r.seconds for r in runs)[2]:.3f}"]
        for name, tolerance in [("storm-float", Fraction(1, 10**5)), ("storm-exact", Fraction(0))]:
            found = peer(name, model, horizon, CAP_SECONDS)
            agrees = found.out is not None and abs(Fraction(found.out) - value) <= tolerance * max(
                Fraction(1), abs(value)
            )
            stopped = f"> {CAP_SECONDS:g}" if found.seconds >= CAP_SECONDS else "failed"
            cells.append(stopped if found.out is None else f"{found.seconds:.2f}" + ("" if agrees else " (differs)"))
        return cells

    table(["model", "H", "value", "pomcheck, exact", "Storm, floats", "Storm, exact"], (row(*case) for case in CASES))


def typical(measure: Callable[[], Run]) -> Run:
    """The median of five runs by processor time, or the only run if it is long or fails."""
    first = measure()
    if first.out is None or first.processor_seconds > 2:
        return first
    return sorted([first, *(measure() for _ in range(4))], key=lambda found: found.processor_seconds)[2]


def finite() -> None:
    """Whole processes on one thread, in seconds of processor time."""
    stopped: set[str] = set()

    def beside(model: str, horizon: int, own: Run) -> list[object]:
        if POMDP_SOLVE is None:
            return ["not measured", ""]
        if model in stopped:
            return ["not run: a shorter horizon was stopped", ""]
        with tempfile.TemporaryDirectory() as folder:
            arguments = ["-pomdp", CORPUS / f"{model}.pomdp", "-horizon", horizon, "-o", Path(folder, "solution")]
            found = typical(lambda: run(POMDP_SOLVE, *arguments, cap=CAP_SECONDS))
        if found.out is None and found.seconds < CAP_SECONDS:
            return ["failed", ""]
        if found.out is None:
            stopped.add(model)
        over = "> " if found.out is None else ""
        return [f"{over}{found.processor_seconds:.3f}", f"{over}{found.processor_seconds / own.processor_seconds:.1f}"]

    def row(model: str, horizon: int) -> list[object]:
        arguments = [CORPUS / f"{model}.pomdp", "--horizon", horizon, "--threads", 1, "--budget", 120]
        own = typical(lambda: ours("value", *arguments))
        value, upper = ends(own.report["value"])
        assert value == upper, f"{model} at {horizon} is not exact"
        return [model, horizon, f"{float(value):.9g}", f"{own.processor_seconds:.3f}", *beside(model, horizon, own)]

    header = ["model", "H", "value", "pomcheck, exact", "pomdp-solve, floats", "ratio"]
    table(header, (row(*case) for case in sorted(FINITE_CASES)))


def values() -> None:
    exact, floats = reference("values-exact.tsv"), reference("values.tsv")
    runs, wide = [], []
    for (file, horizon), expected in {**floats, **exact}.items():
        runs.append(ours("value", CORPUS / file, "--horizon", horizon, "--budget", 8))
        (lower, upper), size = ends(runs[-1].report["value"]), max(Fraction(1), abs(expected))
        slack = 0 if (file, horizon) in exact else size * Fraction(1, 10**4 if file in REPAIRED else 10**7)
        assert expected - slack <= lower <= upper <= expected + slack, f"{file} at {horizon} is off"
        if lower != upper:
            wide.append(f"{file} at H = {horizon}: {float((upper - lower) / size):.1e}")
    slowest, largest = max(r.seconds for r in runs), max(r.mebibytes for r in runs)
    header = ["rows", "exact", "intervals, with relative width", "slowest, s", "peak MiB"]
    table(header, [[len(runs), len(runs) - len(wide), "; ".join(wide), f"{slowest:.1f}", f"{largest:.0f}"]])


def ranks() -> None:
    own = ours("analyze", CORPUS / "hallway.pomdp", "--horizon", 20, "--only", "psr_rank")
    rows, rank, seconds = (peer("flint", "hallway", 20, 600).out or "").split()
    cells = [max(own.report["psr_rank"]), f"{own.seconds:.2f}", f"{rows} rows, rank {rank}", f"{float(seconds):.3f}"]
    header = ["largest PSR rank", "pomcheck, all 20 steps", "test matrix", "python-flint, one rank", "ratio"]
    table(header, [[*cells, f"{own.seconds / float(seconds):.1f}"]])


def horizons() -> None:
    def seconds(model: str, horizon: int, field: str) -> str:
        found = ours("analyze", model, "--horizon", horizon, "--only", field)
        result = found.report[field]
        is_exact = isinstance(result, list) or result["lower"] == result["upper"]
        return f"{found.seconds:.2f}" + ("" if is_exact else " (interval)")

    fields = ["value", "psr_rank", "gamma", "alpha"]
    cases = [(model, horizon) for model in ["lock", "tiger"] for horizon in [20, 200]]
    table(["model", "H", *fields], ([m, h, *(seconds(m, h, field) for field in fields)] for m, h in cases))


def structure() -> None:
    def row(file: str) -> list[object]:
        fields = "transition_rank,psr_rank,alpha,gamma,decodable_length,predictive_length"
        found = ours("analyze", CORPUS / file, "--horizon", 5, "--only", fields).report
        lower, upper = ends(found["alpha"]) if "alpha" in found else (Fraction(0), Fraction(1))
        ratio = "exact" if lower == upper else f"{float(upper / lower):.3g}" if lower else "unbounded"
        alpha = shown(found["alpha"]) if "alpha" in found else "undecided"
        counts = [max(found["transition_rank"]), " ".join(map(str, found["psr_rank"])), found.get("m", "undecided")]
        lengths = [found.get(field, "undecided") or "none" for field in ["decodable_length", "predictive_length"]]
        return [file.removesuffix(".pomdp"), found["states"], *counts, alpha, ratio, shown(found["gamma"]), *lengths]

    header = ["file", "S", "transition rank", "PSR ranks", "m", "α", "ratio", "γ", "decodable", "predictive"]
    table(header, map(row, valid_files()))


def gamma() -> None:
    def one(seed: int) -> float:
        with tempfile.NamedTemporaryFile("w") as file:
            file.write(ours("model", "dense", "states=8", "observations=12", "horizon=5", "--seed", seed).out or "")
            file.flush()
            found = ours("analyze", file.name, "--only", "gamma")
        assert all(step["lower"] == step["upper"] for step in found.report["gamma_per_step"])
        return found.seconds

    table(["models", "slowest, s"], [[10, f"{max(map(one, range(10))):.2f}"]])


def analyze() -> None:
    runs = [ours("analyze", CORPUS / file, "--horizon", 5) for file in valid_files()]
    whole = sum(not found.report["undecided"] for found in runs)
    slowest, largest = max(r.seconds for r in runs), max(r.mebibytes for r in runs)
    table(
        ["files", "nothing undecided", "slowest, s", "peak MiB"],
        [[len(runs), whole, f"{slowest:.1f}", f"{largest:.0f}"]],
    )


def conjectures() -> None:
    def row(conjecture: str) -> list[object]:
        found = ours("refute", conjecture, "--random", 10_000, "--threads", 2, "--budget", 600)
        assert found.report["verdict"] == "holds", conjecture
        return [f"`{conjecture}`", found.report["tested"], f"{found.seconds:.1f}"]

    statements = [
        "value <= H",
        "psr_rank <= S",
        "gamma <= separation",
        "alpha <= A^(m - 1)",
        "for every h: prediction_error[h] <= belief_error[h]",
        "value_difference <= H * distance / 2",
    ]
    table(["conjecture", "tested", "seconds"], map(row, statements))


def lemmas() -> None:
    def row(name: str) -> list[object]:
        path = Path(__file__).parent.parent / "examples" / f"{name}.lemma"
        found = ours("check", f"{path}:{name}", "--random", 10_000, "--threads", 2, "--budget", 600)
        (check,) = found.report["checks"]
        assert check["verdict"] == "holds", name
        return [f"`{name}`", subjects[name], check["tested"], f"{found.seconds:.1f}"]

    subjects = {
        "bayes_step": "a kernel and two distributions",
        "divergence_of_posteriors": "the same, with logarithms and γ",
        "observable_and_revealing": "a kernel, with a singular value and γ",
        "decoding_error_falls": "a POMDP and every policy",
        "filter_stability": "a POMDP, a prior and every policy",
        "value_and_episode_distance": "two POMDPs and a policy",
    }
    table(["lemma", "about", "tested", "seconds"], map(row, subjects))


TABLES: list[Callable[[], None]] = [planning, finite, values, ranks, horizons, structure, gamma, analyze]
TABLES += [conjectures, lemmas]

if __name__ == "__main__":
    sys.set_int_max_str_digits(0)
    by_name = {make.__name__: make for make in TABLES}
    for chosen in sys.argv[3:] or by_name:
        by_name[chosen]()
