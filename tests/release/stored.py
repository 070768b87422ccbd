"""Stored files stay as they were released, and every released witness replays."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

from baseline import Baseline
from command import FIXTURES, Command

# This folder is the input of a test, and grows with the language.
NOT_RELEASED = ("coq",)


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]


def broken(command: Command, name: str, words: list[str]) -> Iterator[str]:
    path = FIXTURES / name
    if not path.is_file() or [_digest(path)] != words:
        yield "the file is gone, or has changed"
    elif path.suffix == ".jsonl":
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
            run, witness = command.run("check --replay -", line), json.loads(line)
            if run.refusal:
                yield f"the witness of {witness['claim']} on line {number} is refused ({run.refusal})"
            # The verdict on a paper's statement may be corrected. A false variant stays false.
            elif "variant" in witness and run.status != 1:
                yield f"line {number} does not refute {witness['claim']}:{witness['variant']}"


def renew(_: Command, baseline: Baseline) -> None:
    for path in sorted(filter(Path.is_file, FIXTURES.rglob("*"))):
        if (name := path.relative_to(FIXTURES)).parts[0] not in NOT_RELEASED:
            baseline.add(name.as_posix(), [_digest(path)])
