"""Does all that needs a GPU within ten minutes, and prints Markdown tables. Usage: gpu.py POMCHECK

It times the first start, compares the devices bit for bit, races PyTorch, and profiles the kernels with Nsight
Systems. Run it with a Python that has PyTorch, and with `nsys` on the path. A part that fails or lacks its tool says
so, and the others still run. The exit status is 1 unless every part was measured and the devices agree.
"""

import argparse
import csv
import io
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from timing import table

TARGET_OVER_PYTORCH = 10


class Unmeasured(Exception):
    """A command is missing, failed, or ran out of its time."""


def output(seconds: int, *command: object, statuses: tuple[int, ...] = (0,)) -> str:
    """The limits of all calls add up to less than ten minutes."""
    words = [str(word) for word in command]
    try:
        found = subprocess.run(words, capture_output=True, text=True, timeout=seconds, check=False)
    except (OSError, subprocess.TimeoutExpired) as cause:
        raise Unmeasured(str(cause)) from cause
    if found.returncode not in statuses:
        raise Unmeasured(f"`{' '.join(words)}` ended with status {found.returncode}: {found.stderr.strip()[-400:]}")
    return found.stdout


def report(seconds: int, *command: object, statuses: tuple[int, ...] = (0,)) -> Any:
    return json.loads(output(seconds, *command, "--json", statuses=statuses))


@dataclass
class Bench:
    pomcheck: str
    seeds: int
    horizon: int
    scratch: Path

    def learn(self, seeds: int) -> list[object]:
        sizes = ["--horizon", self.horizon, "--seeds", seeds]
        return [self.pomcheck, "learn", "porl2", "pocomblock", *sizes, "--device", "cuda"]

    def start(self) -> bool:
        """The driver keeps compiled kernels in a folder, which is empty for the first of the two runs."""
        command = ["env", f"CUDA_CACHE_PATH={self.scratch / 'cache'}", *self.learn(1)]
        first, later = (report(seconds, *command)["start_seconds"] for seconds in (90, 20))
        table(["start", "seconds"], [["the first, which compiles", f"{first:.2f}"], ["a later one", f"{later:.2f}"]])
        return True

    def devices(self) -> bool:
        command = [self.pomcheck, "compare-devices", "--horizon", self.horizon, "--threads", 2]
        mixture = report(120, *command, "--seeds", self.seeds, statuses=(0, 1))
        neural = report(70, *command, "--seeds", max(1, self.seeds // 32), "--neural", statuses=(0, 1))
        table(["kernels", "compared", "different"], (list(row.values()) for row in mixture["kernels"]))
        table(
            ["GPU", "class", "seeds", "runs that differ", "seeds a second on two threads", "on the GPU"],
            (
                [found[key] for key in ("gpu", "class", "seeds", "different_runs")]
                + [f"{device['seeds_per_second']:.1f}" for device in found["throughput"]]
                for found in (mixture, neural)
            ),
        )
        return bool(mixture["agree"] and neural["agree"])

    def pytorch(self) -> bool:
        """Neither time includes the start."""
        peer = [sys.executable, Path(__file__).with_name("torch_porl2.py"), "--horizon", self.horizon]
        both = {"pomcheck": report(40, *self.learn(self.seeds)), "PyTorch": report(130, *peer, "--seeds", self.seeds)}
        table(
            ["program", "solved", "median episodes", "seconds"],
            ([name, found["solved"], found["episodes"], f"{found['seconds']:.3f}"] for name, found in both.items()),
        )
        ratio = both["PyTorch"]["seconds"] / both["pomcheck"]["seconds"]
        print(f"\nOn {self.seeds} seeds pomcheck is {ratio:.3g} times as fast; the aim is {TARGET_OVER_PYTORCH}.")
        return True

    def profile(self) -> bool:
        trace = self.scratch / "trace.nsys-rep"
        output(60, "nsys", "profile", "--trace", "cuda", "--output", trace, *self.learn(self.seeds))
        sums = output(40, "nsys", "stats", "--quiet", "--report", "cuda_gpu_kern_sum", "--format", "csv", trace)
        rows = [row for row in csv.reader(io.StringIO(sums)) if len(row) > 1]
        if len(rows) < 2:
            raise Unmeasured(f"nsys listed no kernel: {sums.strip()[-400:]}")
        table(list(rows[0]), (list(row) for row in rows[1:]))
        return True


def succeeds(part: Callable[[], bool]) -> bool:
    try:
        return part()
    except Unmeasured as cause:
        print(f"\nNot measured, `{part.__name__}`: {cause}", flush=True)
        return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pomcheck", help="the binary, from a release build")
    parser.add_argument("--seeds", type=int, default=1024)
    parser.add_argument("--horizon", type=int, default=7)
    given = parser.parse_args()
    if shutil.which(given.pomcheck) is None:
        parser.error(f"{given.pomcheck} is not a program")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(given.pomcheck, given.seeds, given.horizon, Path(scratch))
        outcomes = [succeeds(part) for part in (bench.start, bench.devices, bench.pytorch, bench.profile)]
    sys.exit(0 if all(outcomes) else 1)


if __name__ == "__main__":
    main()
