"""Runs one peer on a stationary pomdp/1 file with a silent start, and prints its answer.

Usage: peers.py storm-exact|storm-float|flint MODEL.json
"""

import json
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

Row = dict[int, Fraction]
Node = tuple[str, int, int, int]


def read_row(given: list[str] | dict[str, str]) -> Row:
    items = given.items() if isinstance(given, dict) else enumerate(given)
    return {int(i): Fraction(p) for i, p in items if p != "0"}


class Model:
    """The tables of a file, by action and state."""

    def __init__(self, path: str) -> None:
        self.file: dict[str, Any] = json.loads(Path(path).read_text())
        self.moves = [[read_row(row) for row in table] for table in self.file["transition"]]
        by_action = self.file.get("action_emission") or [self.file["emission"]] * len(self.moves)
        self.emissions = [[read_row(row) for row in table] for table in by_action]

    def outcomes(self, action: int, state: int) -> Iterator[tuple[int, int, Fraction]]:
        for after, p in self.moves[action][state].items():
            for seen, e in self.emissions[action][after].items():
                yield after, seen, p * e

    def reward(self, action: int, state: int) -> Fraction:
        total = Fraction(0)
        rules = [r for r in self.file["outcome_reward"] if r.get("action", action) == action]
        rules = [r for r in rules if r.get("state", state) == state]
        for after, seen, p in self.outcomes(action, state):
            fitting = [r for r in rules if (r.get("next_state", after), r.get("observation", seen)) == (after, seen)]
            total += p * Fraction(fitting[-1]["value"]) if fitting else 0
        return total


def unrolled(model: Model, exact: bool) -> tuple[str, Fraction]:
    """The model as a DRN file with time in its states, and what was added to its rewards."""
    horizon, discount = model.file["horizon"], Fraction(model.file.get("discount", 1))
    actions, states = range(len(model.moves)), range(len(model.moves[0]))
    rewards = [[model.reward(a, s) for s in states] for a in actions]
    shift = max(Fraction(0), -min(map(min, rewards)))
    goal: Node = ("goal", 0, 0, 0)

    def choices(node: Node) -> list[tuple[Fraction, dict[Node, Fraction]]]:
        kind, step, _, state = node
        if kind == "start":
            return [(Fraction(0), {("act", 0, 0, s): p for s, p in read_row(model.file["initial"]).items()})]
        if kind != "act":
            return [(Fraction(0), {goal if kind == "goal" else ("act", step, 0, state): Fraction(1)})]
        found = []
        for a in actions:
            targets = {("see", step + 1, o, s): p for s, o, p in model.outcomes(a, state)}
            paid = discount**step * (rewards[a][state] + shift)
            found.append((paid, targets if step + 1 < horizon else {goal: Fraction(1)}))
        return found

    def number(x: Fraction) -> str:
        return str(x) if exact else repr(float(x))

    nodes: list[Node] = [("start", 0, 0, 0)]
    index, classes, lines, count = {nodes[0]: 0}, dict[tuple[str, int, int], int](), [], 0
    for i, node in enumerate(nodes):
        label = {"start": " init", "goal": " goal"}.get(node[0], "")
        lines.append(f"state {i} {{{classes.setdefault(node[:3], len(classes))}}} [0]{label}")
        for a, (paid, targets) in enumerate(choices(node)):
            count += 1
            lines.append(f"\taction a{a} [{number(paid)}]")
            nodes.extend(t for t in targets if index.setdefault(t, len(index)) >= len(nodes))
            lines.extend(f"\t\t{j} : {number(p)}" for j, p in sorted((index[t], p) for t, p in targets.items()))
    head = f"@type: POMDP\n@parameters\n\n@reward_models\nr\n@nr_states\n{len(nodes)}\n@nr_choices\n{count}\n@model\n"
    return head + "\n".join(lines) + "\n", shift * sum(discount**t for t in range(horizon))


def storm(model: Model, exact: bool) -> Fraction:
    import stormpy
    import stormpy.pomdp

    text, added = unrolled(model, exact)
    options = stormpy.developer.DirectEncodingParserOptions()
    options.build_choice_labeling = True
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.drn"
        path.write_text(text)
        pomdp = stormpy.build_model_from_drn[stormpy.Rational if exact else float](str(path), options=options)
    formula = stormpy.parse_properties('Rmax=? [F "goal"]')[0]
    result = stormpy.pomdp.verify_with_belief_unfolding(pomdp, formula)
    if not result.statistics.completed_exploration:
        raise SystemExit("the exploration did not finish")
    return Fraction(str(result.value)) - added


def flint_rank(model: Model) -> tuple[int, int, float]:
    """The rows and rank of the matrix of a basis of tests with all their extensions, and the seconds for that rank."""
    import flint

    states = len(model.moves[0])
    basis: list[list[Fraction]] = [[Fraction(1)] * states]
    while True:
        rows = list(basis)
        for action, test in ((a, t) for t in basis for a in range(len(model.moves))):
            longer: dict[int, list[Fraction]] = defaultdict(lambda: [Fraction(0)] * states)
            for state in range(states):
                for after, seen, p in model.outcomes(action, state):
                    longer[seen][state] += p * test[after]
            rows.extend(longer.values())
        matrix = flint.fmpq_mat([[flint.fmpq(x.numerator, x.denominator) for x in row] for row in rows])
        started = time.perf_counter()
        rank = matrix.rank()
        seconds = time.perf_counter() - started
        if rank == len(basis):
            return len(rows), rank, seconds
        prime = 2**61 - 1
        residues = [[x.numerator * pow(x.denominator, -1, prime) % prime for x in row] for row in rows]
        reduced = flint.nmod_mat(residues, prime).transpose().rref()[0].tolist()
        basis = [rows[next(j for j, x in enumerate(row) if int(x))] for row in reduced[:rank]]


if __name__ == "__main__":
    peer, given = sys.argv[1], Model(sys.argv[2])
    print(*flint_rank(given) if peer == "flint" else [storm(given, peer == "storm-exact")])
