"""One run of a command: Python's values as its arguments, and what it gives back."""

import inspect
import json
import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self, TypeAlias, TypeGuard

from . import _native
from ._errors import InputError, ModelWarning
from ._numbers import spell

StrPath: TypeAlias = str | os.PathLike[str]

# The options that name files to read, and those that take true or false where the others are switches.
_INPUTS = {"model", "tests", "class", "other", "policy", "replay"}
_TRUE_OR_FALSE = {"log-x", "log-y"}


class InMemory:
    """Something that a command reads as a file."""

    def __init__(self, name: str, text: str) -> None:
        self._name, self._text = name, text


class Output(NamedTuple):
    status: int
    forms: dict[str, str]
    warnings: list[str]


class Function(NamedTuple):
    """A conjecture, as the search calls it."""

    judge: Callable[[_native.Inquiry], tuple[bool, int | None]]
    mark: str
    needs_other: bool
    needs_policy: bool


def _is_list(value: object) -> TypeGuard[Iterable[object]]:
    return isinstance(value, Iterable) and not isinstance(value, str | Mapping)


def _word(value: object) -> str:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    return ",".join(map(_word, value)) if _is_list(value) else spell(value)


def pairs(keys: Mapping[str, object]) -> list[str]:
    """`key=value` words. A list has commas between its items."""
    return [f"{key}={_word(value)}" for key, value in keys.items() if value is not None]


@dataclass
class Call:
    """It pickles, so that another machine can run it."""

    command: str
    flags: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    paths: list[str] = field(default_factory=list)
    function: Function | None = None

    def _file(self, source: InMemory | StrPath) -> str:
        if not isinstance(source, InMemory):
            self.paths.append(os.fsdecode(source))
            return self.paths[-1]
        name = f"<{source._name}>"
        if name in self.files:
            name = f"<{source._name} {len(self.files) + 1}>"
        self.files[name] = source._text.encode()
        return name

    def read(self, *sources: InMemory | StrPath | None) -> Self:
        """Adds files, or built-in models, as arguments."""
        self.words += [self._file(source) for source in sources if source is not None]
        return self

    def add(self, *words: str) -> Self:
        self.words += words
        return self

    def options(self, options: Mapping[str, object]) -> Self:
        """Adds a flag for each keyword, and repeats it for a list. The command refuses those it does not know."""
        for keyword, given in options.items():
            flag = keyword.rstrip("_").replace("_", "-")
            values = list(given) if _is_list(given) else [given]
            if flag == "model" and not values:
                raise InputError("`model` is an empty list; leave it out to try generated models")
            for value in values:
                if isinstance(value, bool) and flag in _TRUE_OR_FALSE:
                    self.flags.append(f"--{flag}={str(value).lower()}")
                elif value is True:
                    self.flags.append(f"--{flag}")
                elif flag in _INPUTS and isinstance(value, InMemory | str | os.PathLike):
                    self.flags.append(f"--{flag}={self._file(value)}")
                elif flag in _INPUTS and isinstance(value, Mapping):
                    self.flags.append(f"--{flag}={self._file(InMemory(flag, json.dumps(value)))}")
                elif value is not None and value is not False:
                    self.flags.append(f"--{flag}={_word(value)}")
        return self

    def packed(self) -> Self:
        """With the files that it reads, for a machine that lacks them."""
        found = {path: Path(path).read_bytes() for path in self.paths if os.path.isfile(path)}
        return replace(self, files=self.files | found)

    def run(self, *flags: str) -> Output:
        return Output(*_native.run([self.command, *self.flags, *flags, "--", *self.words], self.files, self.function))


def warn(*outputs: Output) -> None:
    """Passes each of their warnings on once, from the line that called this package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    for message in dict.fromkeys(message for output in outputs for message in output.warnings):
        warnings.warn(message, ModelWarning, stacklevel=level)
