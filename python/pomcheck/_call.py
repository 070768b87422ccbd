"""One run of a command: Python's values as its options, and what it gives back."""

import inspect
import json
import os
import re
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self, TypeAlias, TypeGuard

from . import _native
from ._errors import InputError, ModelWarning
from ._family import Family
from ._numbers import spell

StrPath: TypeAlias = str | os.PathLike[str]

# The keywords that name files to read.
_INPUTS = {"model", "tests", "class", "other", "policy", "replay", "family"}
# A lemma file, with or without the name of an item in it.
_LEMMA_FILE = re.compile(r"(.*\.lemma)(:\S*)?", re.IGNORECASE)


class InMemory:
    """Something that a command reads as a file."""

    def __init__(self, name: str, text: str) -> None:
        self._name, self._text = name, text


# A function is a family of models.
Source: TypeAlias = InMemory | StrPath | Callable[..., InMemory]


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


def _as_json(value: object) -> object:
    """What `json` cannot write by itself, such as a fraction or an array of probabilities."""
    if isinstance(value, Mapping):
        return dict(value)
    return list(value) if _is_list(value) else spell(value)


def pairs(keys: Mapping[str, object]) -> list[str]:
    """`key=value` words. A list has commas between its items."""
    return [f"{key}={_word(value)}" for key, value in keys.items() if value is not None]


@dataclass
class Call:
    """It pickles, so that another machine can run it."""

    command: str
    # The values of each keyword. Those in capitals are the command's operands.
    keywords: dict[str, list[bool | str]] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    paths: list[str] = field(default_factory=list)
    function: Function | None = None
    families: list[Family] = field(default_factory=list)

    def _file(self, source: Source) -> str:
        if callable(source):
            self.families.append(Family(source, taken=len(self.families)))
            return self.families[-1].name
        if not isinstance(source, InMemory):
            word = os.fsdecode(source)
            item = _LEMMA_FILE.fullmatch(word)
            self.paths.append(item[1] if item else word)
            return word
        # A model that came from a lemma file must not be taken for one.
        own = re.sub(r"(?i).*\.lemma:", "", source._name)
        name = f"<{own}>"
        if name in self.files:
            name = f"<{own} {len(self.files) + 1}>"
        self.files[name] = source._text.encode(errors="surrogateescape")
        return name

    def _lemma_file(self, source: StrPath) -> str:
        """A string with a space is the text of a lemma file, unless it names one."""
        if not isinstance(source, str) or not re.search(r"\s", source) or _LEMMA_FILE.fullmatch(source):
            return self._file(source)
        name = f"<text {len(self.files) + 1}>.lemma"
        self.files[name] = source.encode()
        return name

    def read(self, operand: str, *sources: Source | None) -> Self:
        """Gives an operand files, built-in models or families."""
        return self.add(operand, *(self._file(source) for source in sources if source is not None))

    def statements(self, *sources: StrPath) -> Self:
        """Adds the ids of claims, lemma files, and the texts of such files."""
        return self.add("ID", *map(self._lemma_file, sources))

    def add(self, keyword: str, *values: bool | str) -> Self:
        self.keywords.setdefault(keyword, []).extend(values)
        return self

    def _value(self, keyword: str, value: object) -> bool | str:
        if isinstance(value, bool):
            return value
        if keyword == "bound" and isinstance(value, str | os.PathLike):
            return self._lemma_file(value)
        if keyword == "family" and isinstance(value, str):
            # Its keys follow its name.
            self.paths += [item[1] for item in [_LEMMA_FILE.match(value)] if item]
            return value
        if keyword in _INPUTS and (isinstance(value, InMemory | str | os.PathLike) or callable(value)):
            return self._file(value)
        if keyword in _INPUTS and isinstance(value, Mapping):
            return self._file(InMemory(keyword, json.dumps(value, default=_as_json)))
        return _word(value)

    def options(self, options: Mapping[str, object]) -> Self:
        """Adds each keyword with its value, or with those of a list. The command refuses those it does not know."""
        for name, given in options.items():
            keyword = name.rstrip("_").replace("-", "_")
            values = list(given) if _is_list(given) else [given]
            if keyword == "model" and not values:
                raise InputError("`model` is an empty list; leave it out to try generated models")
            self.add(keyword, *(self._value(keyword, value) for value in values if value is not None))
        return self

    def packed(self) -> Self:
        """With the files that it reads, for a machine that lacks them."""
        found = {path: Path(path).read_bytes() for path in self.paths if os.path.isfile(path)}
        return replace(self, files=self.files | found)

    def run(self, **more: bool | str) -> Output:
        keywords = [*self.keywords.items(), *((keyword, [value]) for keyword, value in more.items())]
        try:
            families = [family.native() for family in self.families]
            return Output(*_native.run(self.command, keywords, self.files, self.function, families))
        finally:
            for family in self.families:
                family.stop()


def warn(*outputs: Output) -> None:
    """Passes each of their warnings on once, from the line that called this package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    for message in dict.fromkeys(message for output in outputs for message in output.warnings):
        warnings.warn(message, ModelWarning, stacklevel=level)
