"""Infinite horizons on one thread, beside SARSOP, as a Markdown table. See `bench/run`."""

import csv
import os
import re
import sys
import tempfile
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from timing import Run, run, table

POMCHECK, CORPUS = sys.argv[1], Path(sys.argv[2])
SARSOP = os.environ.get("SARSOP")
PRECISION, SECONDS = 1e-4, 10
# A line of SARSOP's progress: time, trials, backups, lower, upper, width, vectors and beliefs.
PROGRESS = re.compile(r"^ *[\d.]+ +\d+ +\d+ +(\S+) +(\S+) +(\S+) +\d+ +\d+ *$", re.MULTILINE)


@dataclass
class Bounds:
    lower: float
    upper: float
    width: float
    process: Run

    def agrees_with(self, lower: float, upper: float) -> bool:
        """SARSOP prints six digits, and keeps the rows of a file as they are written."""
        slack = 1e-4 * max(1, abs(lower))
        return self.lower <= upper + slack and lower - slack <= self.upper

    def cells(self) -> list[object]:
        return [f"{self.width:.2g}", f"{self.process.processor_seconds:.2f}"]


def ours(file: Path) -> Bounds:
    arguments = ["--horizon", "inf", "--precision", PRECISION, "--budget", SECONDS, "--threads", 1, "--json"]
    found = run(POMCHECK, "value", file, *arguments)
    lower, upper = (Fraction(found.report["value"][end]) for end in ("lower", "upper"))
    return Bounds(float(lower), float(upper), float(upper - lower), found)


def theirs(sarsop: str, file: Path) -> Bounds:
    with tempfile.TemporaryDirectory() as folder:
        found = run(sarsop, "--precision", PRECISION, "--timeout", SECONDS, "--output", Path(folder, "policy"), file)
    lower, upper, width = map(float, PROGRESS.findall(found.out or "")[-1])
    return Bounds(lower, upper, width, found)


def comparison(own: Bounds, peer: Bounds) -> str:
    if peer.width > PRECISION:
        return f"{peer.width / own.width:,.1f} times as narrow"
    if own.width > PRECISION:
        return "the width is not reached"
    if peer.process.processor_seconds <= 0.2:
        return "both are quick"
    return f"{peer.process.processor_seconds / own.process.processor_seconds:.0f} times as fast"


def row(name: str, reference: dict[str, str] | None) -> list[object]:
    own, peer = ours(CORPUS / name), theirs(SARSOP, CORPUS / name) if SARSOP else None
    assert reference is None or own.agrees_with(float(reference["lower"]), float(reference["upper"])), name
    assert peer is None or own.agrees_with(peer.lower, peer.upper), name
    beside = [*peer.cells(), comparison(own, peer)] if peer else ["not measured", "", ""]
    value = f"[{own.lower:.7g}, {own.upper:.7g}]"
    return [Path(name).name, value, *own.cells(), f"{own.process.mebibytes:.0f}", *beside]


if __name__ == "__main__":
    with open(CORPUS / "values-discounted.tsv") as stored:
        references = {line["file"]: line for line in csv.DictReader(stored, delimiter="\t")}
    header = ["file", "value", "width", "seconds", "MiB", "SARSOP's width", "its seconds", "pomcheck is"]
    table(header, (row(name, references.get(name)) for name in sys.argv[3:] or references))
