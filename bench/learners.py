"""Measures the learners against their targets, and prints one Markdown table."""

import argparse
import re
import shutil
import statistics
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from timing import Run, run, table

HORIZON, LONG_HORIZON, LONGEST_HORIZON, NEURAL_HORIZON = 7, 50, 100, 4
SEEDS, THREAD_SEEDS, LONG_SEEDS, MEMORYLESS_SEEDS, NEURAL_SEEDS = 40, 400, 3, 4, 10
CEILING = 200_000
REPEATS = 3
# Runs that never end early, and the episodes of the shorter of two. A fixed batch makes the rounds grow tenfold too.
GROWING = [
    ("porl2 pocomblock-memory --horizon 6 --window 1", 30_000),
    ("porl2 pocomblock-memory --horizon 4 --window 1 --neural", 30_000),
    ("porl2 pocomblock-memory --horizon 6 --window 1 --faithful", 30_000),
    ("porl2 dense --horizon 5 --batch 64", 300_000),
    ("porl2 lock --horizon 4 --class lock --batch 64", 100_000),
    ("porl2-observable dense --horizon 5 --batch 64", 30_000),
    ("crane dense --horizon 5 --batch 64", 30_000),
    ("crane lock --horizon 4 --class lock --batch 64", 100_000),
    ("briee pocomblock-memory --horizon 4 --window 1", 30_000),
]
# Far more than any command needs, so that a slow machine gives a slow figure and not a failure.
CAP_SECONDS = 3600

# A target, the measured figure, and whether it is met; None if it was not measured.
Row = tuple[str, str, bool | None]
VERDICTS = {True: "met", False: "missed", None: "not measured"}


class Unfinished(Exception):
    """A command failed, or stopped before each of its seeds was solved or at the ceiling on episodes."""


def finished(*command: object) -> Run:
    found = run(*command, cap=CAP_SECONDS)
    if found.out is None:
        words = " ".join(map(str, command))
        raise Unfinished(f"`{words}` failed or stopped early, at {found.seconds:.1f} s and {found.mebibytes:,.0f} MiB")
    return found


def solved(report: Any) -> str:
    return f"{report['solved']} of {report['seeds']} solved, median {report['episodes']:,} episodes"


@dataclass
class Bench:
    pomcheck: str
    prototype: Path | None

    def learn(self, horizon: int, seeds: int, *more: object, lock: str = "pocomblock") -> Run:
        sizes = ["--horizon", horizon, "--seeds", seeds, "--budget", CAP_SECONDS]
        return finished(self.pomcheck, "learn", "porl2", lock, *sizes, *more, "--json", "--device", "cpu")

    def solving(self) -> Iterator[Row]:
        report = self.learn(HORIZON, SEEDS).report
        target = f"H = {HORIZON}: {SEEDS - 1} of {SEEDS} seeds solved, median at most 15,000 episodes"
        yield target, solved(report), report["solved"] >= SEEDS - 1 and report["episodes"] <= 15_000

    def faithful(self) -> Iterator[Row]:
        report = self.learn(HORIZON, SEEDS, "--faithful", "--episodes", CEILING).report
        target = f"H = {HORIZON}, `--faithful`: {SEEDS - 1} of {SEEDS} seeds solved within {CEILING:,} episodes"
        yield target, solved(report), report["solved"] >= SEEDS - 1

    def own_seconds(self) -> float:
        runs = self.learn(HORIZON, SEEDS, "--threads", 1).report["runs"]
        return statistics.median(float(seed["seconds"]) for seed in runs)

    def run_prototype(self, seeds: int) -> Run:
        return finished("env", "OMP_NUM_THREADS=1", sys.executable, self.prototype, f"H={HORIZON}", f"seeds={seeds}")

    def prototype_seconds(self) -> float:
        """It reports processor time and pomcheck wall time, so a busy machine counts against pomcheck."""
        out = self.run_prototype(SEEDS).out
        found = re.search(r"cpu s median (\d+\.\d+)", out or "")
        if found is None:
            raise Unfinished(f"{self.prototype} printed no `cpu s median`")
        return float(found[1])

    def speed(self) -> Iterator[Row]:
        target = f"H = {HORIZON}, one thread: median time of a seed at most 1/15 of the numpy prototype's"
        if self.prototype is None:
            yield target, f"{1000 * min(self.own_seconds() for _ in range(REPEATS)):.1f} ms; no `--prototype`", None
            return
        pairs = [(self.own_seconds(), self.prototype_seconds()) for _ in range(REPEATS)]
        own, other = map(min, zip(*pairs, strict=True))
        yield target, f"{1000 * own:.1f} ms against {1000 * other:.0f} ms: 1/{other / own:.1f}", 15 * own <= other

    def process(self) -> Iterator[Row]:
        """Processor time from start to exit. A single seed shows the cost of starting, and many the learning."""
        for seeds in (1, SEEDS):
            target = f"H = {HORIZON}, one thread, `--seeds {seeds}`: the whole process at most 1/50 of the prototype's"
            own = min(self.learn(HORIZON, seeds, "--threads", 1).processor_seconds for _ in range(REPEATS))
            if self.prototype is None:
                yield target, f"{1000 * own:.1f} ms; no `--prototype`", None
                continue
            other = self.run_prototype(seeds).processor_seconds
            yield target, f"{1000 * own:.1f} ms against {1000 * other:.0f} ms: 1/{other / own:.1f}", 50 * own <= other

    def linear(self) -> Iterator[Row]:
        for learner, episodes in GROWING:
            command = [self.pomcheck, "learn", *learner.split(), "--no-exact", "--threads", 1, "--device", "cpu"]
            short, long = (
                finished(*command, "--budget", CAP_SECONDS, "--episodes", count) for count in (episodes, 10 * episodes)
            )
            time, memory = long.processor_seconds / short.processor_seconds, long.mebibytes / short.mebibytes
            target = f"`{learner}`: ten times {episodes:,} episodes cost at most 15 times the time, and of memory"
            figure = f"{short.processor_seconds:.2f} s, then {time:.1f} times that; {memory:.1f} times the memory"
            yield target, figure, max(time, memory) <= 15

    def longest(self) -> Iterator[Row]:
        runs = [self.learn(LONGEST_HORIZON, 1, "--seed", seed, "--threads", 1) for seed in range(LONG_SEEDS)]
        count, peak = sum(found.report["solved"] for found in runs), max(found.mebibytes for found in runs)
        seconds = [found.processor_seconds for found in runs]
        target = f"H = {LONGEST_HORIZON}, one thread: each of {LONG_SEEDS} seeds solved within 15 s and 1 GiB"
        figure = f"{count} of {LONG_SEEDS} solved in {min(seconds):.1f} to {max(seconds):.1f} s; peak {peak:,.0f} MiB"
        yield target, figure, count == LONG_SEEDS and max(seconds) <= 15 and peak <= 1024

    def threads(self) -> Iterator[Row]:
        def rate(threads: int) -> float:
            return THREAD_SEEDS / float(self.learn(HORIZON, THREAD_SEEDS, "--threads", threads).report["seconds"])

        one, two = map(max, zip(*((rate(1), rate(2)) for _ in range(REPEATS)), strict=True))
        target = f"H = {HORIZON}, {THREAD_SEEDS} seeds: two threads give 1.7 times the seeds per second of one"
        yield target, f"{two:.1f} against {one:.1f}: {two / one:.2f} times", two >= 1.7 * one

    def long(self) -> Iterator[Row]:
        runs = [self.learn(LONG_HORIZON, 1, "--seed", seed) for seed in range(LONG_SEEDS)]
        count, peak = sum(found.report["solved"] for found in runs), max(found.mebibytes for found in runs)
        each = ", ".join(f"{found.seconds:.1f} s ({found.report['episodes']:,} episodes)" for found in runs)
        is_met = count == LONG_SEEDS and max(found.seconds for found in runs) <= 120 and peak <= 4096
        target = f"H = {LONG_HORIZON}: each of {LONG_SEEDS} seeds solved within 120 s and 4 GiB"
        yield target, f"{count} of {LONG_SEEDS} solved: {each}; peak {peak:,.0f} MiB", is_met

    def memory(self) -> Iterator[Row]:
        def learn(window: int, seeds: int) -> Any:
            return self.learn(
                HORIZON, seeds, "--window", window, "--episodes", CEILING, lock="pocomblock-memory"
            ).report

        report, lead = learn(2, SEEDS), f"`pocomblock-memory`, H = {HORIZON}"
        yield f"{lead}, L = 2: {SEEDS - 1} of {SEEDS} seeds solved", solved(report), report["solved"] >= SEEDS - 1
        report = learn(1, MEMORYLESS_SEEDS)
        figure = f"{solved(report)}, best success {max(seed['success'] for seed in report['runs']):.1%}"
        yield f"{lead}, L = 1: no seed solved", figure, report["solved"] == 0

    def neural(self) -> Iterator[Row]:
        report = self.learn(NEURAL_HORIZON, NEURAL_SEEDS, "--neural").report
        target = f"H = {NEURAL_HORIZON}, `--neural`: 7 of {NEURAL_SEEDS} seeds solved"
        yield target, f"{solved(report)}, {report['seconds']:.1f} s in all", report["solved"] >= 7


MEASURES = [Bench.solving, Bench.faithful, Bench.speed, Bench.threads, Bench.long, Bench.memory, Bench.neural]
MEASURES += [Bench.process, Bench.linear, Bench.longest]
BY_NAME = {measure.__name__: measure for measure in MEASURES}


def rows(bench: Bench, names: list[str]) -> Iterator[list[object]]:
    for name in names:
        try:
            for target, figure, is_met in BY_NAME[name](bench):
                yield [target, figure, VERDICTS[is_met]]
        except Unfinished as cause:
            yield [name, cause, VERDICTS[False]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pomcheck", help="the binary, from a release build")
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"only these, of: {', '.join(BY_NAME)}")
    parser.add_argument("--prototype", type=Path, metavar="FILE", help="the numpy prototype, for `speed` and `process`")
    given = parser.parse_intermixed_args()
    if shutil.which(given.pomcheck) is None:
        parser.error(f"{given.pomcheck} is not a program")
    if given.prototype is not None and not given.prototype.is_file():
        parser.error(f"{given.prototype} is not a file")
    if unknown := [name for name in given.rows if name not in BY_NAME]:
        parser.error(f"there is no row `{unknown[0]}`; the rows are {', '.join(BY_NAME)}")
    table(["target", "measured", "result"], rows(Bench(given.pomcheck, given.prototype), given.rows or list(BY_NAME)))


if __name__ == "__main__":
    main()
