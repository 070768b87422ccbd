"""What the commands give: their JSON with exact numbers, and their tables."""

import json
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any, Literal, NoReturn, TypeAlias

from . import _native
from ._call import InMemory, Output, StrPath
from ._errors import Undecided
from ._model import Model
from ._numbers import Number, enclosed, fraction

Verdict: TypeAlias = Literal["holds", "violated", "hypothesis-not-met", "undecided"]


class Record(Mapping[str, Any]):
    """A JSON object. Its members are items and attributes, and one that is undecided raises `Undecided`."""

    def __init__(self, members: Mapping[str, Any]) -> None:
        self._members = dict(members)

    def __getitem__(self, key: str) -> Any:
        if key not in self._members and key in self._members.get("undecided", ()):
            raise Undecided(f"{key}: {self._members.get('undecided_because', {}).get(key, 'it was not decided')}")
        return self._members[key]

    def __getattr__(self, key: str) -> Any:
        try:
            if not key.startswith("_"):
                # A trailing underscore reaches a keyword, such as `return`.
                return self[key.removesuffix("_")]
        except KeyError:
            pass
        raise AttributeError(f"this {type(self).__name__} has no {key!r}")

    def __contains__(self, key: object) -> bool:
        return key in self._members

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._members]

    def __repr__(self) -> str:
        return repr(self._members)


def _decode(members: dict[str, Any]) -> Number | Record:
    if members.keys() == {"lower", "upper", "approx"} and isinstance(members["lower"], str):
        return enclosed(fraction(members["lower"]), fraction(members["upper"]))
    return Record(members)


class Result(Record):
    """The JSON of a command. It prints as the command's text, and shows as tables in a notebook."""

    def __init__(self, output: Output) -> None:
        super().__init__(json.loads(output.forms["json"], object_hook=_decode))
        self._output = output

    @property
    def exit_status(self) -> int:
        """That of the command: 0 done, 1 violated, 3 undecided."""
        return self._output.status

    def to_json(self) -> str:
        """What `--json` prints."""
        return self._output.forms["json"]

    def __repr__(self) -> str:
        return self._output.forms["text"].rstrip("\n")


class Tables(Result):
    """A result that has tables."""

    def to_markdown(self) -> str:
        """What `--format markdown` prints."""
        return self._output.forms["markdown"]

    def to_latex(self) -> str:
        """What `--format latex` prints."""
        return self._output.forms["latex"]

    def to_csv(self) -> str:
        """What `--format csv` prints."""
        return self._output.forms["csv"]

    def _repr_html_(self) -> str:
        return self._output.forms["html"]


class Analysis(Tables):
    """From `analyze`. `None` means that a quantity does not exist."""

    value: Number
    transition_rank: list[int] | None
    psr_rank: list[int]
    classical_rank: int | None
    m: int | None
    alpha: Number | None
    alpha_per_step: list[Number | None]
    gamma: Number | None
    gamma_per_step: list[Number | None] | None
    gamma_per_action: list[Number] | None
    revealing_length: int | None
    revealing: Number | None
    revealing_m: int | None
    decodable_length: int | None
    predictive_length: int | None
    window: int
    belief_error: list[Number] | None
    prediction_error: list[Number] | None
    window_value: Number | None
    value_gap: Number | None
    checks: list[Record]
    bounds: list[Record]
    best_theorem: Record | None
    undecided: list[str]


class Value(Result):
    """From `value`."""

    value: Number


class Claims(Tables):
    """From `claims`."""

    claims: list[Record]


class Instance(Record):
    """An instance of a lemma file, in the lemma's own names. A vector is a list, and a matrix a list of rows."""

    comparison: str | None
    left: Number | None
    right: Number | None
    variables: Record
    givens: Record | None
    lets: Record

    def model(self, name: str) -> Model:
        """The model that is `given` under this name."""
        if self.instance is None:
            raise LookupError("the instance is too long for a report; `witness_out=` saves it")
        return Model.parse(json.dumps(self.instance[name], default=dict), name=name)


class _Search(Record):
    """What the search of a lemma came to."""

    id: str
    file: str
    detail: str | None
    instances: int
    tested: int
    nontrivial: int
    hypothesis_not_met: int
    rejected_by: list[Record]
    skipped: int
    tied: int
    not_decided: int
    sizes: Record
    nontrivial_sizes: Record
    kinds: Record
    estimates: int
    given_up: int
    never_reached: list[str]
    ended_by_budget: bool
    witness: Instance | None

    def __init__(self, members: Mapping[str, Any]) -> None:
        super().__init__(members)
        self._members |= {key: Instance(self[key]) for key in ["witness", "tightest"] if self.get(key) is not None}


class Lemma(_Search):
    """The verdict on a lemma of a file. "holds" speaks of the tested instances alone."""

    verdict: Verdict
    tightest: Instance | None


class Constant(_Search):
    """A `constant` of a lemma. No value below `at_least` is valid, as `witness` proves."""

    name: str
    at_least: Fraction
    by_size: list[Record]
    estimate: Record
    verdict: Literal["hypothesis-not-met", "undecided"] | None


class Checks(Tables):
    """From `check`. A lemma with a `constant` is in `constants`, and in `checks` only if no value is valid."""

    checks: list[Record]
    constants: list[Constant]
    undecided: list[str]

    def __init__(self, output: Output) -> None:
        super().__init__(output)
        self._members["checks"] = [Lemma(check) if "file" in check else check for check in self.checks]
        self._members["constants"] = [Constant(constant) for constant in self.constants]

    @property
    def lemmas(self) -> list[Lemma]:
        """Those of `checks` that come from lemma files."""
        return [check for check in self.checks if isinstance(check, Lemma)]

    @property
    def verdicts(self) -> dict[str, Verdict]:
        """By id, which for a false variant is `ID:VARIANT`."""
        return {":".join(filter(None, [check.id, check.variant])): check.verdict for check in self.checks}

    def __bool__(self) -> NoReturn:
        raise TypeError("checks are neither true nor false; read their `verdicts`")


class Example(Record):
    """An instance of a conjecture, with the two sides and the quantities on it."""

    left: Number | None
    right: Number | None
    quantities: Record

    def _file(self) -> dict[str, Any]:
        if self.instance is None:
            raise LookupError("the instance is too long for a report; `witness=` saves a counterexample")
        file: dict[str, Any] = json.loads(json.dumps(self.instance, default=dict))
        return file

    @property
    def model(self) -> Model:
        """The model, or the first of two."""
        return Model.parse(json.dumps(self._file()))

    @property
    def other(self) -> Model | None:
        """The second model."""
        other = self._file().get("other")
        return None if other is None else Model.parse(json.dumps(other), name="other")

    @property
    def policy(self) -> dict[str, Any] | None:
        """The policy, as `value` and `refute` take it."""
        return self._file().get("policy")


class Refutation(Result):
    """From `refute`. "holds" speaks of the tested instances alone."""

    verdict: Verdict
    tested: int
    instances: int
    hypothesis_not_met: int
    skipped: int
    not_decided: int
    witness: Example | None
    tightest: Example | None

    def __init__(self, output: Output) -> None:
        super().__init__(output)
        self._members |= {key: Example(self[key]) for key in ["witness", "tightest"] if self[key] is not None}

    def to_latex(self) -> str:
        """What `--format latex` prints."""
        return self._output.forms["latex"]

    def __bool__(self) -> NoReturn:
        raise TypeError("a search is neither true nor false; read its `verdict`")


class Bounds(Tables):
    """From `bounds`."""

    bounds: list[Record]
    undecided: list[str]


class Sweep(Tables):
    """From `sweep`."""

    points: list[Record]

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A dict for each point, as `pandas.DataFrame` takes them. It lacks the fields that it names as `undecided`."""
        return [
            {key: fraction(value) for key, value in point.at.items()}
            | {key: value for key, value in point.items() if key not in ("at", "undecided_because")}
            for point in self.points
        ]


class Learning(Tables):
    """From `learn`. Measured figures are floats; `return_` is the return."""

    episodes: int
    return_: float | None
    confidence: float
    seconds: float
    start_seconds: float | None
    device: str
    runs: list[Record]


class Shard(InMemory):
    """One part of a run, for `merge`."""

    def __init__(self, text: str) -> None:
        super().__init__(f"shard {json.loads(text)['shard']}", text)

    def save(self, path: StrPath) -> None:
        """Writes the shard/1 file."""
        _native.write(path, self._text)

    def __repr__(self) -> str:
        return f"<{self._name}>"
