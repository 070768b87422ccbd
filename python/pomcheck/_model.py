"""Models, from files, families, lists and arrays."""

import json
import numbers
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Protocol, Self, TypeAlias

from . import _native
from ._call import Call, InMemory, StrPath, pairs, warn
from ._errors import InputError
from ._numbers import Numeric, fraction, spell


class Array(Protocol):
    def __array__(self) -> Any: ...


Table: TypeAlias = Array | Sequence["Table | Numeric"] | Mapping[Any, Numeric]
"""Nested lists or an array. An innermost row may be a dict of its nonzero entries."""

Names: TypeAlias = int | Sequence[str]

# What the innermost rows of each table run over.
_COLUMNS = {
    "initial": "states",
    "emission": "observations",
    "action_emission": "observations",
    "transition": "states",
    "reward": "actions",
    "state_reward": "actions",
}


def _plain(value: Any) -> Any:
    """As JSON, with each number spelled exactly."""
    if isinstance(value, str | numbers.Number):
        return spell(value)
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if hasattr(value, "__array__"):
        array = value.__array__()
        if array.dtype.kind == "f":
            # Each becomes its shortest decimal. `tolist` alone would widen a float32, and so lengthen that.
            return array.astype(str).tolist()
        items = array.astype(int) if array.dtype.kind == "b" else array
        return _plain(items[()]) if items.ndim == 0 else [_plain(item) for item in items]
    return [_plain(item) for item in value] if isinstance(value, Sequence) else spell(value)


def _size(table: Any, axis: int) -> int | None:
    """The length of an axis, counted from the last, if the lists show it."""
    shape: list[int | None] = []
    while isinstance(table, list) and table:
        shape.append(len(table))
        table = table[0]
    shape += [None] * isinstance(table, dict)
    return shape[axis] if len(shape) >= -axis else None


def _lines(value: Any, place: str) -> Iterator[tuple[str, str]]:
    """JSON with a line for each row, and where each line is in the tables."""
    if isinstance(value, list) and any(isinstance(item, list | dict) for item in value):
        yield "[", place
        for i, item in enumerate(value):
            if i:
                yield ",", place
            yield from _lines(item, f"{place}[{i}]")
        yield "]", place
    else:
        yield json.dumps(value), place


class Model(InMemory):
    """A POMDP or a PSR. It is valid, and never changes."""

    # The file as it was given, if round-off in its rows was repaired.
    _unrepaired: InMemory | None = None

    def __init__(
        self,
        *,
        horizon: int,
        initial: Table,
        transition: Table,
        emission: Table | None = None,
        reward: Table | None = None,
        states: Names | None = None,
        actions: Names | None = None,
        observations: Names | None = None,
        silent_start: bool = False,
        action_emission: Table | None = None,
        state_reward: Table | None = None,
        outcome_reward: Sequence[Mapping[str, Numeric]] | None = None,
        discount: Numeric | None = None,
        values: Literal["reward", "cost"] | None = None,
        strict: bool = False,
        tolerance: Numeric | None = None,
        name: str = "model",
    ) -> None:
        """A POMDP from the tables of a pomdp/1 file.

        They are `initial[s]`, `emission[h][s][o]`, `transition[h][a][s][s']` and `reward[h][o][a]`. A table without
        its `[h]` holds at every step. Sizes are read off the tables where those show them.
        """
        given = {
            "horizon": horizon,
            "states": states,
            "actions": actions,
            "observations": observations,
            "initial": initial,
            "emission": emission,
            "action_emission": action_emission,
            "transition": transition,
            "reward": reward,
            "state_reward": state_reward,
            "outcome_reward": outcome_reward,
            "discount": discount,
            "values": values,
        }
        file = {key: _plain(value) for key, value in given.items() if value is not None}
        for size, places in {
            "states": [("initial", -1), ("emission", -2), ("transition", -2)],
            "actions": [("transition", -3), ("reward", -1), ("state_reward", -1)],
            "observations": [("emission", -1), ("action_emission", -1), ("reward", -2)],
        }.items():
            count = next(filter(None, (_size(file.get(key), axis) for key, axis in places)), None)
            if file.setdefault(size, count) is None:
                raise InputError(f"the tables do not show how many {size} there are; give `{size}`")
        lines = [('{"format": "pomdp/1"', "")]
        for key, value in (file | {"silent_start": bool(silent_start)}).items():
            lines += [(f', "{key}":', key), *_lines(value, key)]
        source = InMemory(name, "\n".join(text for text, _ in lines) + "}")
        call = Call("convert").read("MODEL", source).options({"strict": strict, "tolerance": tolerance})
        try:
            self._convert(call, name)
        except InputError as error:
            # The user never saw that file, so its line becomes a place in the tables.
            found = re.match(rf"<{re.escape(name)}>, line (\d+): (.*)", str(error), re.DOTALL)
            if found is None:
                raise
            raise InputError(f"{lines[int(found[1]) - 1][1] or name}: {found[2]}") from None

    def _convert(self, call: Call, name: str) -> Self:
        output = call.run()
        warn(output)
        super().__init__(name, output.forms["text"])
        if any("round-off" in warning for warning in output.warnings) and not call.keywords.get("tolerance"):
            given = call.packed().files.get(str(call.keywords["MODEL"][0]))
            self._unrepaired = None if given is None else InMemory(name, given.decode(errors="surrogateescape"))
        return self

    @classmethod
    def _written(cls, name: str, text: str) -> Self:
        """From JSON that pomcheck has just written, and that needs no second look."""
        model = cls.__new__(cls)
        InMemory.__init__(model, name, text)
        return model

    @classmethod
    def load(
        cls, path: StrPath, *, horizon: int | None = None, strict: bool = False, tolerance: Numeric | None = None
    ) -> Self:
        """Reads a JSON, Cassandra or POMDPX file or, if there is no such file, builds the built-in model so named."""
        options = {"horizon": horizon, "strict": strict, "tolerance": tolerance}
        call = Call("convert").read("MODEL", path).options(options)
        return cls.__new__(cls)._convert(call, Path(path).name)

    @classmethod
    def parse(
        cls,
        text: str,
        *,
        horizon: int | None = None,
        strict: bool = False,
        tolerance: Numeric | None = None,
        name: str = "model",
    ) -> Self:
        """Reads the text of a JSON, Cassandra or POMDPX file."""
        options = {"horizon": horizon, "strict": strict, "tolerance": tolerance}
        call = Call("convert").read("MODEL", InMemory(name, text)).options(options)
        return cls.__new__(cls)._convert(call, name)

    @classmethod
    def family(cls, name: StrPath | Callable[..., "Model"], /, **keys: Numeric | Sequence[int]) -> Self:
        """A named or seeded random model, as in `Model.family("lock", p=0.1, actions=3, secret=[0, 2, 1])`.

        The family may also be "FILE.lemma:NAME", or a function.
        """
        call = Call("model").read("FAMILY", name).add("KEYS", *pairs(keys))
        return cls.__new__(cls)._convert(call, Path(str(call.keywords["FAMILY"][0])).name.strip("<>"))

    @cached_property
    def _file(self) -> dict[str, Any]:
        file: dict[str, Any] = json.loads(self._text)
        return file

    def _count(self, key: str) -> int:
        names: int | list[str] = self._file[key]
        return names if isinstance(names, int) else len(names)

    @property
    def horizon(self) -> int:
        """The number of actions in an episode."""
        return self._count("horizon")

    @property
    def states(self) -> int | None:
        """The number of latent states. A PSR has none."""
        return self._count("states") if "states" in self._file else None

    @property
    def actions(self) -> int:
        """The number of actions."""
        return self._count("actions")

    @property
    def observations(self) -> int:
        """The number of observations."""
        return self._count("observations")

    def to_dict(self) -> dict[str, Any]:
        """The arguments of `Model` that give this POMDP, with each table as full lists of fractions."""
        if self.states is None:
            raise InputError("a PSR has no such tables; `to_json` has its operators")

        def full(table: Any, width: int) -> Any:
            if isinstance(table, dict):
                return [fraction(table.get(str(i), "0")) for i in range(width)]
            return fraction(table) if isinstance(table, str) else [full(item, width) for item in table]

        file: dict[str, Any] = json.loads(self._text)
        del file["format"]
        return file | {key: full(file[key], self._count(size)) for key, size in _COLUMNS.items() if key in file}

    def to_json(self) -> str:
        """The text of a pomdp/1 or psr/1 file."""
        return self._text

    def to_cassandra(self, *, decimals: int | None = None) -> str:
        """The text of a Cassandra file, if that format can hold the model. It is exact, or rounded to `decimals`."""
        output = Call("convert").read("MODEL", self).options({"to": "cassandra", "decimals": decimals}).run()
        warn(output)
        return output.forms["text"]

    def save(self, path: StrPath) -> None:
        """Writes the JSON file."""
        _native.write(path, self._text)

    def __eq__(self, other: object) -> bool:
        return self._text == other._text if isinstance(other, Model) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._text)

    def __repr__(self) -> str:
        sizes = {"S": self.states, "A": self.actions, "O": self.observations, "H": self.horizon}
        return f"<Model {self._name}: {' '.join(pairs(sizes))}>"
