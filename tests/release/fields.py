"""The fields of JSON and the columns of CSV, with their types."""

import csv
import json
from collections import defaultdict
from collections.abc import Iterator

from baseline import Baseline
from command import Command, Run

# The members of these depend on the row, so they need not be in every one.
BY_ROW = ("inputs.", "sources.")
# The members of these are data, or private to a shard, or those of a format that has runs of its own.
OPAQUE = (
    *("core_matrix", "steps[]", "undecided_because", "results", "results[]", "instance", "model", "other", "policy"),
    *("sizes", "givens", "lets", "variables", "start", "next", "evidence.value.lower", "evidence.value.upper"),
)
# What a search draws decides the keys of this object, which are written `*`, and whether this list has items.
DRAWN_KEYS, DRAWN_ITEMS = "kinds", "never_reached"
TYPES = {bool: "boolean", int: "integer", float: "float", str: "string", list: "list", dict: "object"}


def _type(value: object) -> str:
    match value:
        case {"lower": str(), "upper": str(), "approx": float() | None}:
            return "number"
    return TYPES[type(value)]


def _typed(path: str, values: list[object], mark: str = "") -> Iterator[str]:
    """The types of all the values at one path, and those of their parts. `mark` is `?` if some object lacks it."""
    by_type = defaultdict(list)
    for value in values:
        if value is not None:
            by_type[_type(value)].append(value)
    if path:
        yield from [f"{path}{mark}:{name}" for name in by_type] or [path + mark]
    lists = [value for value in by_type["list"] if isinstance(value, list) and not path.endswith(DRAWN_ITEMS)]
    if items := [item for value in lists for item in value]:
        words = list(_typed(f"{path}[]", items))
        # That an item has parts says already what it is.
        yield from (word for word in words if len(words) == 1 or word not in (f"{path}[]:list", f"{path}[]:object"))
    objects = [value for value in by_type["object"] if isinstance(value, dict) and not path.endswith(OPAQUE)]
    if path.endswith(DRAWN_KEYS):
        objects = [{"*": member} for members in objects for member in members.values()]
    prefix = f"{path}." if path else ""
    for key in dict.fromkeys(key for members in objects for key in members):
        found = [members[key] for members in objects if key in members]
        yield from _typed(prefix + key, found, "?" if len(found) < len(objects) or prefix.endswith(BY_ROW) else "")


def _values(path: str, value: object) -> Iterator[str]:
    match value:
        case {"lower": str(lower), "upper": upper} if lower == upper:
            yield f"{path}={lower}"
        case dict():
            for key, member in value.items():
                yield from _values(f"{path}.{key}" if path else key, member)
        case list():
            for item in value:
                yield from _values(f"{path}[]", item)
        case _:
            yield f"{path}={value if isinstance(value, str) else json.dumps(value)}"


def _described(run: Run) -> tuple[list[str], list[str]]:
    """The shape of a result, and its values."""
    if not run.out.startswith("{"):
        header = next(csv.reader(run.out.splitlines()), [])
        return [f"column={'_'.join(name.split())}" for name in header], [f"exit={run.status}"]
    report = json.loads(run.out)
    return list(_typed("", [report])), [f"exit={run.status}", *_values("", report)]


def _implied(word: str) -> set[str]:
    """A field with a type is there, and one that is in every object is in some."""
    path, colon, name = word.partition(":")
    return {start + end for start in (path, path.removesuffix("?") + "?") for end in ("", colon + name)}


def broken(command: Command, arguments: str, words: list[str]) -> Iterator[str]:
    run = command.result(arguments)
    if run.refusal:
        yield f"it is refused ({run.refusal})"
        return
    shape, values = _described(run)
    found = set(values).union(*map(_implied, shape))
    yield from (f"{word} is not in the result" for word in words if word not in found)


def renew(command: Command, baseline: Baseline) -> None:
    """Of the runs of one command in one format, only the first that shows a field lists it."""
    listed: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for arguments in baseline.sections:
        shape, values = _described(command.result(arguments))
        formats = [word for word in values if word.startswith("format=")]
        known = listed[arguments.split()[0], *formats]
        baseline.add(arguments, [values[0], *formats, *(word for word in shape if word not in known)])
        known.update(*map(_implied, shape if formats else []))
