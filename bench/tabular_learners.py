"""Prints, as Markdown, how near the learners on symbols come to the optimum. Usage: tabular_learners.py POMCHECK

Most random models are solved by taking the best immediate reward. The models here are the first of their family on
which that rule is proved to fall short, and they are chosen before any learner runs.
"""

import itertools
import json
import math
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Any

MODELS, LOCKS = 24, 100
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


def fractions(table: Any) -> Any:
    return [fractions(row) for row in table] if isinstance(table, list) else Fraction(table)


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


def hard_models(family: str, myopic: bool) -> list[str]:
    """The first models on which that bound is at least SHORTFALL below the optimum."""
    found = []
    for seed in itertools.count():
        model = pomcheck("model", family, *SIZES, "--seed", seed)
        if optimum(model) - memoryless_bound(model, myopic) >= SHORTFALL:
            print(f"{family}: seed {seed}", file=sys.stderr)
            found.append(model)
            if len(found) == MODELS:
                break
    return found


def row(name: str, models: list[str], learner: str, arguments: Callable[[int], list[object]] = lambda _: []) -> None:
    gaps, seconds = [], []
    for seed, model in enumerate(models):
        options = [*learner.split(), "-", *arguments(seed), "--seed", seed, "--threads", 1, "--budget", 600]
        report = json.loads(pomcheck("learn", *options, "--json", model=model))
        gaps.append(optimum(model) - exact(report["runs"][0]["value"]))
        seconds.append(report["seconds"])
    within = f"{sum(gap <= TOLERANCE for gap in gaps)} of {len(gaps)}"
    figures = [f"{float(statistics.median(gaps)):.4f}", f"{float(max(gaps)):.4f}", f"{statistics.median(seconds):.2f}"]
    print("|", " | ".join([f"`{learner}`", name, within, *figures]), "|", flush=True)


def main() -> None:
    decodable, observable = hard_models("decodable", myopic=False), hard_models("observable", myopic=True)
    locks = [pomcheck("model", "lock", "p=1/3", "horizon=4", "actions=3", "--seed", seed) for seed in range(LOCKS)]
    print("| learner | models | within 0.05 | median gap | largest gap | median seconds |")
    print("| --- | --- | --- | --- | --- | --- |")
    row("decodable", decodable, "porl2")
    row("observable", observable, "porl2-observable --window 3")
    row("lock", locks, "crane")


if __name__ == "__main__":
    main()
