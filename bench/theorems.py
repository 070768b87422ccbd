"""Runs the explicit theorems to their own sample sizes, and prints what it finds as Markdown.

The result is statistical. The exit status is 1 if it rejects a theorem, or if a control does not break its bound.
"""

import argparse
import json
import math
import sys
import tempfile
from fractions import Fraction
from itertools import product
from pathlib import Path
from typing import Any

from timing import Run, run, table

CONFIDENCE = 0.95
LEARNERS = ["crane", "porl2"]
TABLES = ["speed", "theorems", "single", "controls"]
# The longest that one command may take, in seconds.
CAP = 24 * 3600
HEADER = ["learner", "class", "rounds", "greatest regret", "bound", "ε-optimal from round", "seconds a run"]
HEADER += ["broken", "rate of failure at most"]

Model = dict[str, Any]


def arms(wins: Fraction) -> Model:
    """The first action pays 1/2, and the second pays 1 with this chance."""
    stay = [1, 0, 0]
    return {
        "format": "pomdp/1",
        "horizon": 2,
        "states": 3,
        "actions": 2,
        "observations": 3,
        "initial": stay,
        "emission": [stay, [0, 1, 0], [0, 0, 1]],
        "transition": [[stay] * 3, [[0, str(wins), str(1 - wins)], stay, stay]],
        "reward": [[[0, 0]] * 3, [["1/2", "1/2"], [1, 1], [0, 0]]],
    }


def cued(right: tuple[int, ...]) -> Model:
    """A fair coin is shown. The right action for it then pays 1 with chance 9/10, and the other with chance 1/10."""
    wins, loses = ["9/10", "1/10"], ["1/10", "9/10"]
    return {
        "format": "pomdp/1",
        "horizon": 2,
        "states": 2,
        "actions": 2,
        "observations": 2,
        "initial": ["1/2", "1/2"],
        "emission": [[1, 0], [0, 1]],
        "transition": [[wins if action == best else loses for best in right] for action in range(2)],
        "reward": [[[0, 0]] * 2, [[1, 1], [0, 0]]],
    }


def classes(pomcheck: str) -> dict[str, list[Model]]:
    """In each the truth comes last, so that ties go against it."""

    def lock(p: str, secret: tuple[int, ...]) -> Any:
        keys = f"p={p}", f"horizon={len(secret) + 1}", "actions=2", "secret=" + ",".join(map(str, secret))
        return run(pomcheck, "model", "lock", *keys).report

    opens, shuts = [[[0, 1], [0, 1]], [[1, 0], [0, 1]]], [[[0, 1], [0, 1]]] * 2
    far = lock("1", (1, 1, 1))
    return {
        "lock of 2 steps": [lock("2/5", (secret,)) for secret in range(2)],
        "lock of 3 steps": [lock("1", secret) for secret in product(range(2), repeat=2)],
        "far arms": [arms(Fraction(1, 10)), arms(Fraction(9, 10))],
        "cue": [cued(right) for right in product(range(2), repeat=2)],
        "near arms": [arms(Fraction(499, 1000)), arms(Fraction(501, 1000))],
        "shut lock": [far | {"transition": [opens, opens, shuts]}, far],
    }


def upper(number: Any) -> float:
    return float(number if isinstance(number, int) else Fraction(number["upper"]))


def chance_of_at_most(failures: int, seeds: int, rate: float) -> float:
    return sum(math.comb(seeds, k) * rate**k * (1 - rate) ** (seeds - k) for k in range(failures + 1))


def largest_rate(failures: int, seeds: int) -> float:
    """Clopper and Pearson's one-sided bound on the rate of failure, rounded up to a thousandth."""
    rates = (k / 1000 for k in range(1001))
    return next((rate for rate in rates if chance_of_at_most(failures, seeds, rate) <= 1 - CONFIDENCE), 1.0)


def losses(report: Any) -> list[float]:
    """The leading term of the bound as a product: a scale of the errors, and a factor for each later step."""
    given = {name: upper(number) for name, number in report["inputs"].items()}
    h, a, d, r, rounds = given["H"], given["A"], given["d"], given["R"], report["theorem"]["rounds"]
    iota = math.log(2 * given["F"] / given["delta"])
    if report["algorithm"] == "crane":
        u, alpha = given["U_A"], given["alpha"]
        errors = r / 2 * math.sqrt(rounds * u * 12 * iota)
        return [errors, u / alpha * a * (1 + a * u / alpha), (h - 1) * d * math.log2(rounds + 1)]
    ridge, sequences = report["parameters"]["lambda"] * d, a ** given["L"]
    bonus = r * math.sqrt(48 * sequences * iota + ridge)
    of_bonus = 2 * math.sqrt(sequences * d * bonus**2 + r**2 * ridge)
    of_model = r * (2 * h + 1) * math.sqrt(8 * sequences * iota + ridge)
    return [bonus * math.sqrt(rounds), (of_bonus + of_model) / bonus, h * math.sqrt(2 * d * math.log1p(rounds / ridge))]


def looseness(name: str, report: Any) -> list[object]:
    regret, bound = report["theorem"]["regret"], upper(report["theorem"]["bound"])
    errors, transfer, potential = losses(report)
    parts = bound / regret, errors / regret, transfer, potential, bound / (errors * transfer * potential)
    return [f"`{report['algorithm']}`", name, f"{report['theorem']['rounds']:.3g}", *(f"{part:.3g}" for part in parts)]


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder, self.classes = options, folder, classes(options.pomcheck)
        self.surprises: list[str] = []
        # The reports of the algorithms as proved, each with the name of its class.
        self.kept: list[tuple[str, Any]] = []

    def learn(self, learner: str, name: str, epsilon: str, *more: object) -> Run:
        paths = [self.folder / f"{place}.json" for place in range(len(self.classes[name]))]
        for path, model in zip(paths, self.classes[name], strict=True):
            path.write_text(json.dumps(model))
        members = [word for path in paths for word in ("--class", path)]
        accuracy = "--epsilon", epsilon, "--delta", self.options.delta
        command = self.options.pomcheck, "learn", learner, paths[-1], *members, "--as-proved", *accuracy
        return run(*command, "--budget", "unlimited", "--json", *more, cap=CAP)

    def to_sample_size(self, learner: str, name: str, epsilon: str, *more: object) -> Run:
        first = self.learn(learner, name, epsilon, "--episodes", 1000).report
        given = first["inputs"]
        counted = given["H"] * (upper(given["U_A"]) if learner == "crane" else 2)
        episodes = round(upper(first["theorem"]["promised_rounds"]) * counted)
        return self.learn(learner, name, epsilon, "--episodes", episodes, *more)

    def speed(self) -> None:
        def row(learner: str, episodes: int) -> list[object]:
            done = self.learn(learner, "lock of 3 steps", "1/4", "--episodes", episodes, "--threads", 1)
            rounds = done.report["theorem"]["rounds"]
            return [f"`{learner}`", rounds, f"{rounds / done.processor_seconds / 1e6:.1f}", f"{done.mebibytes:.0f}"]

        rows = (row(learner, episodes) for learner in LEARNERS for episodes in [3 * 10**6, 3 * 10**7])
        table(["on the lock of 3 steps", "rounds", "million rounds a second", "MiB"], rows)

    def tested(self, learner: str, name: str, epsilon: str, seeds: int) -> list[object]:
        done = self.to_sample_size(learner, name, epsilon, "--seeds", seeds)
        report = done.report
        self.kept.append((name, report))
        theorem, broken = report["theorem"], report["broken"]
        if chance_of_at_most(broken - 1, seeds, upper(report["delta"])) >= CONFIDENCE:
            self.surprises.append(f"{theorem['id']} is rejected on the {name}")
        reached = [each["theorem"]["epsilon_optimal_from"] for each in report["runs"]]
        return [
            f"`{learner}`",
            name,
            f"{theorem['rounds']:.3g}",
            f"{theorem['regret']:.4g}",
            f"{upper(theorem['bound']):.3g}",
            "never" if None in reached else max(reached),
            f"{done.processor_seconds / seeds:.1f}",
            f"{broken} of {seeds}",
            largest_rate(broken, seeds),
        ]

    def theorems(self) -> None:
        """In each class, every wrong member's policy loses more than the default ε."""
        cases = product(LEARNERS, ["lock of 2 steps", "far arms", "cue"])
        table(HEADER, (self.tested(*case, self.options.epsilon, self.options.seeds) for case in cases))

    def single(self) -> None:
        """Longer runs, of one seed each."""
        cases = [*product(LEARNERS, ["lock of 2 steps", "near arms"]), ("crane", "lock of 3 steps")]
        table(HEADER[:-1], (self.tested(*case, "1/4", 1)[:-1] for case in sorted(cases)))

    def controls(self) -> None:
        def row(learner: str, name: str, epsilon: str, *more: str) -> list[object]:
            report = self.to_sample_size(learner, name, epsilon, *more).report
            theorem = report["theorem"]
            if report["optimism"]:
                self.kept.append((name, report))
            elif theorem["within_bound"] is not False:
                self.surprises.append(f"without optimism, {learner} keeps its bound on the {name}")
            figures = theorem["rounds"], theorem["regret"], upper(theorem["bound"])
            verdict = "kept" if theorem["within_bound"] else "**broken**"
            return ["`" + " ".join([learner, *more]) + "`", name, *(f"{figure:.3g}" for figure in figures), verdict]

        # Each ε is below the gap of the wrong member's policy.
        cases = [("crane", "far arms", "1/4"), ("porl2", "shut lock", "9/10")]
        rows = (row(*case, *more) for case in cases for more in [[], ["--no-optimism"]])
        table(["learner", "class", "rounds", "regret", "bound", "verdict"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pomcheck")
    parser.add_argument("tables", nargs="*", help=f"some of {', '.join(TABLES)}; by default all")
    parser.add_argument("--epsilon", default="1/3", help="of the table `theorems`")
    parser.add_argument("--delta", default="1/20")
    parser.add_argument("--seeds", type=int, default=59, help="59 with no failure bound its rate by 1/20")
    options = parser.parse_args()
    if set(options.tables) - set(TABLES):
        parser.error(f"the tables are {', '.join(TABLES)}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options, Path(folder))
        for name in options.tables or TABLES:
            getattr(bench, name)()
    if rows := [looseness(name, report) for name, report in bench.kept if report["theorem"]["regret"] > 0]:
        table(["learner", "class", "rounds", "bound / regret", "errors", "transfer", "potential", "rest"], rows)
    sys.exit("\n".join(bench.surprises) or None)


if __name__ == "__main__":
    main()
