"""What the benchmarks share: timing a process, and printing a Markdown table."""

import json
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any


@dataclass
class Run:
    """The output of a whole process, or None if it failed or was stopped, with its status, times and peak memory."""

    out: str | None
    status: int
    seconds: float
    mebibytes: float
    processor_seconds: float

    @property
    def report(self) -> Any:
        return json.loads(self.out or "")


def run(*command: object, cap: float = 600) -> Run:
    with tempfile.TemporaryFile("w+") as out:
        started = time.perf_counter()
        child = subprocess.Popen([str(word) for word in command], stdout=out, stderr=subprocess.DEVNULL)
        timer = threading.Timer(cap, child.kill)
        timer.start()
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        timer.cancel()
        out.seek(0)
        return Run(
            out.read() if status == 0 else None,
            os.waitstatus_to_exitcode(status),
            seconds,
            usage.ru_maxrss / 1024,
            usage.ru_utime + usage.ru_stime,
        )


def table(header: list[str], rows: Iterable[list[object]]) -> None:
    print("\n| " + " | ".join(header) + " |\n|" + " --- |" * len(header), flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
