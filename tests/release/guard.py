"""Holds a build to the promises of the releases, which are in `baseline`. Additions pass."""

import argparse
import importlib
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType

import arguments
import fields
import python_api
import stored
from baseline import Baseline
from command import Command

BASELINES = Path(__file__).resolve().parent / "baseline"
# Each has `broken`, for one section of its baseline, and `renew`.
PARTS = {"arguments": arguments, "fields": fields, "stored": stored, "python": python_api}


def broken(part: str, subject: Command | ModuleType, sections: dict[str, list[str]]) -> list[str]:
    def in_section(title: str) -> list[str]:
        return [f"{part}.txt [{title}]: {fault}" for fault in PARTS[part].broken(subject, title, sections[title])]

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return [fault for faults in pool.map(in_section, sections) for fault in faults]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the command; the Python package is the one that is installed")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--renew", action="store_true", help="add this build's promises, if it keeps the old ones")
    options = parser.parse_args()
    status = 0
    for part in options.only:
        subject = importlib.import_module("pomcheck") if part == "python" else Command(options.binary.resolve())
        path = BASELINES / f"{part}.txt"
        baseline = Baseline.read(path)
        faults = broken(part, subject, baseline.sections)
        if faults:
            print(*faults, sep="\n")
            status = 1
            continue
        if options.renew:
            PARTS[part].renew(subject, baseline)
            baseline.write(path)
        print(f"{part}: {sum(map(len, baseline.sections.values()))} promises kept")
    return status


if __name__ == "__main__":
    sys.exit(main())
