"""Running a build of the command among the stored files."""

import json
import shlex
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def refusal(self) -> str | None:
        """Why the command gave no result, if it gave none."""
        return None if self.status in (0, 1, 3) else f"status {self.status}: " + self.err.strip().split("\n")[0]


@dataclass(frozen=True)
class Command:
    binary: Path

    def run(self, arguments: str, given: str = "", folder: Path = FIXTURES) -> Run:
        """The budget has no end, so that a slow machine gives the same answers."""
        words = shlex.split(arguments) + ([] if "--budget" in arguments else ["--budget=unlimited"])
        done = subprocess.run([self.binary, *words], input=given, capture_output=True, encoding="utf-8", cwd=folder)
        return Run(done.returncode, done.stdout, done.stderr)

    def json(self, arguments: str) -> Any:
        return json.loads(self.run(f"{arguments} --json").out)

    def result(self, arguments: str) -> Run:
        """Runs on copies of the stored files. A file or a folder's first file named `out` stands for the output."""
        with tempfile.TemporaryDirectory() as scratch:
            folder = shutil.copytree(FIXTURES, Path(scratch, "fixtures"))
            run = self.run(arguments, folder=folder)
            written = [path for path in [folder / "out", *sorted(folder.glob("out/*"))] if path.is_file()]
            return run._replace(out=written[0].read_text("utf-8")) if written else run
