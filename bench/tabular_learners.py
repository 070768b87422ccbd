"""Prints, as Markdown, how near the learners on symbols come to the optimum. Usage: tabular_learners.py POMCHECK

Most random models are solved by taking the best immediate reward. The seeds here are the rare ones at which that rule
falls short, and on the decodable models every memoryless policy. That is proved again before any learner runs.
"""

import itertools
import json
import math
import statistics
import subprocess
import sys
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

from timing import table

DECODABLE = [1129, 2531, 2745, 5243, 5485, 8423, 9852, 10312, 17781, 18215, 20576, 22528]
DECODABLE += [25152, 30167, 31963, 32458, 33573, 35554, 38534, 41236, 43457, 44461, 45298, 51180]
OBSERVABLE = [63, 564, 1077, 1201, 2675, 2840, 3061, 3222, 4116, 4230, 4594, 4811]
OBSERVABLE += [4846, 5700, 6831, 7984, 8323, 8513, 9997, 10090, 10224, 10716, 11313, 11318]
LOCKS = range(100)
SIZES = ["horizon=5", "states=3", "actions=3", "observations=4"]
TOLERANCE, SHORTFALL = Fraction(1, 20), Fraction(1, 10)
# Values are rounded up to multiples of one part in this many, which keeps a bound a bound.
GRID = 4096

Vector = tuple[int, ...]


def pomcheck(*arguments: object, model: str | None = None) -> str:
    command = [sys.argv[1], *map(str, arguments)]
    return subprocess.run(command, input=model, capture_output=True, text=True, check=True).stdout


def exact(number: Any) -> Fraction:
    if number["lower"] != number["upper"]:
        raise ValueError(f"not exact: {number}")
    return Fraction(number["lower"])


def optimum(model: str) -> Fraction:
    return exact(json.loads(pomcheck("value", "-", "--json", "--budget", 600, model=model))["value"])


def fractions(given: Any) -> Any:
    return [fractions(item) for item in given] if isinstance(given, list) else Fraction(given)


def undominated(vectors: Iterable[Vector]) -> list[Vector]:
    kept: list[Vector] = []
    for vector in sorted(set(vectors), reverse=True):
        if not any(all(x >= y for x, y in zip(other, vector, strict=True)) for other in kept):
            kept.append(vector)
    return kept


def memoryless_bound(model: str, myopic: bool) -> Fraction:
    """An upper bound on the value of every memoryless policy, or of every one that takes a best immediate reward."""
    tables = json.loads(model)
    initial, emission, transition, reward = (
        fractions(tables[key]) for key in ["initial", "emission", "transition", "reward"]
    )
    states = range(len(initial))

    def worth(step: int, seen: int, action: int, future: Vector) -> Vector:
        rows = transition[step][action] if step < len(transition) else [[0] * len(future) for _ in states]
        totals = (GRID * reward[step][seen][action] + sum(rows[s][t] * future[t] for t in states) for s in states)
        return tuple(math.ceil(emission[step][s][seen] * total) for s, total in enumerate(totals))

    def before(step: int, future: Vector) -> Iterator[Vector]:
        options = (
            undominated(worth(step, seen, a, future) for a, r in enumerate(paid) if r == max(paid) or not myopic)
            for seen, paid in enumerate(reward[step])
        )
        return (tuple(map(sum, zip(*rule, strict=True))) for rule in itertools.product(*options))

    values: list[Vector] = [(0,) * len(initial)]
    for step in reversed(range(len(reward))):
        values = undominated(vector for future in values for vector in before(step, future))
    return max(Fraction(sum(initial[s] * value[s] for s in states), GRID) for value in values)


def hard_models(family: str, seeds: list[int], myopic: bool) -> dict[int, str]:
    models = {seed: pomcheck("model", family, *SIZES, "--seed", seed) for seed in seeds}
    for seed, model in models.items():
        if optimum(model) - memoryless_bound(model, myopic) < SHORTFALL:
            sys.exit(f"the {family} model of seed {seed} is not proved to be hard")
    return models


def row(learner: str, name: str, models: dict[int, str]) -> list[object]:
    gaps, seconds = [], []
    for seed, model in models.items():
        report = pomcheck("learn", *learner.split(), "-", "--seed", seed, "--threads", 1, "--json", model=model)
        (run,) = json.loads(report)["runs"]
        gaps.append(optimum(model) - exact(run["value"]))
        seconds.append(run["seconds"])
    within = f"{sum(gap <= TOLERANCE for gap in gaps)} of {len(gaps)}"
    return [f"`{learner}`", name, within, f"{float(max(gaps)):.3f}", f"{statistics.mean(seconds):.2f}"]


def main() -> None:
    decodable = hard_models("decodable", DECODABLE, myopic=False)
    observable = hard_models("observable", OBSERVABLE, myopic=True)
    locks = {seed: pomcheck("model", "lock", "p=1/3", "horizon=4", "actions=3", "--seed", seed) for seed in LOCKS}
    cases = [("porl2", "decodable", decodable), ("porl2-observable --window 3", "observable", observable)]
    cases += [("crane", "lock", locks)]
    table(["learner", "models", "within 0.05", "largest gap", "mean seconds"], (row(*case) for case in cases))


if __name__ == "__main__":
    main()
