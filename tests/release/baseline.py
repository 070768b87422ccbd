"""The text of a baseline: sections of words, each word a promise.

A line `[TITLE]` opens a section, and `#` a comment. A line's first word, if it ends in a dot, is the start of each
other word on that line.
"""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

WIDTH = 120


@dataclass
class Baseline:
    comment: list[str]
    sections: dict[str, list[str]]

    @classmethod
    def read(cls, path: Path) -> Self:
        baseline, title = cls([], {}), ""
        for line in filter(None, path.read_text("utf-8").splitlines()):
            if line.startswith("#"):
                baseline.comment.append(line)
            elif line.startswith("[") and line.endswith("]"):
                title = line[1:-1]
                baseline.sections.setdefault(title, [])
            else:
                words = line.split()
                prefix = words.pop(0) if words[0].endswith(".") else ""
                baseline.sections[title] += [prefix + word for word in words]
        return baseline

    def add(self, title: str, words: Iterable[str]) -> None:
        self.sections[title] = list(dict.fromkeys([*self.sections.get(title, []), *words]))

    def write(self, path: Path) -> None:
        lines = list(self.comment)
        for title, words in self.sections.items():
            lines += ["", f"[{title}]", *_lines(words)]
        path.write_text("\n".join(lines) + "\n", "utf-8")


def _lines(words: list[str]) -> list[str]:
    groups: dict[str, list[str]] = {"": []}
    for word in words:
        end = word.split("=")[0].rfind(".") + 1
        groups.setdefault(word[:end], []).append(word[end:])
    # A prefix is not worth a line for one word.
    for prefix in [prefix for prefix, ends in groups.items() if prefix and len(ends) == 1]:
        groups[""].append(prefix + groups.pop(prefix)[0])
    lines = []
    for prefix, ends in groups.items():
        start = f"{prefix} ".lstrip()
        rows = textwrap.wrap(" ".join(ends), WIDTH - len(start), break_long_words=False, break_on_hyphens=False)
        lines += [start + row for row in rows]
    return lines
