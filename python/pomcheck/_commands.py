"""The commands as functions."""

import json
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, TypeAlias, TypeVar, Unpack, overload

from ._call import Call, InMemory, Source, StrPath, pairs, warn
from ._conjecture import Conjecture, Judge, Need
from ._dask import Dask
from ._errors import InputError
from ._model import Model
from ._numbers import Numeric
from ._options import (
    AnalyzeOptions,
    BoundsArguments,
    CheckOptions,
    ClaimsOptions,
    LearnOptions,
    MergeOptions,
    ModelLike,
    OwnBounds,
    RefuteOptions,
    SweepOptions,
    ValueOptions,
)
from ._results import Analysis, Bounds, Checks, Claims, Learning, Refutation, Result, Shard, Sweep, Value

R = TypeVar("R", bound=Result)
Part: TypeAlias = tuple[int, int]
Ranges: TypeAlias = Mapping[str, str | Iterable[Numeric]]
Algorithm: TypeAlias = Literal["porl2", "porl2-observable", "crane", "briee"]
Keys: TypeAlias = Mapping[str, Numeric | Sequence[int]]


def _run(kind: type[R], call: Call, options: Mapping[str, object]) -> R:
    output = call.options(options).run()
    warn(output)
    return kind(output)


def _run_in_parts(
    kind: type[R], call: Call, options: Mapping[str, object], shard: Part | None, on: Dask | None
) -> R | Shard:
    """The whole run, one shard of it, or every shard on a cluster."""
    if shard is not None:
        if on is not None:
            raise InputError("`on` runs every shard, so it takes no `shard`")
        number, count = shard
        output = call.options(options).run(shard=f"{number}/{count}")
        warn(output)
        return Shard(output.forms["text"])
    if on is None:
        return _run(kind, call, options)
    if not isinstance(on, Dask):
        raise TypeError(f"`on` takes `pomcheck.Dask(client)`, not {type(on).__name__}")
    for_merge = {key: value for key, value in options.items() if key in MergeOptions.__annotations__}
    outputs = on._run(call.options({key: value for key, value in options.items() if key not in for_merge}))
    warn(*outputs)
    return _run(kind, Call("merge").read("SHARD", *(Shard(output.forms["text"]) for output in outputs)), for_merge)


def analyze(model: ModelLike, **options: Unpack[AnalyzeOptions]) -> Analysis:
    """A model's value, ranks, α, γ and windows, the lemmas' verdicts on it, and the bounds."""
    return _run(Analysis, Call("analyze").read("MODEL", model), options)


def value(model: ModelLike, **options: Unpack[ValueOptions]) -> Value:
    """The optimal value, the best with a window of `memory` observations, or that of a policy.

    With a discount below 1, `horizon` may be "inf" or `math.inf`.
    """
    given = {**options, "horizon": "inf"} if options.get("horizon") == math.inf else options
    return _run(Value, Call("value").read("MODEL", model), given)


def claims(id: str | None = None, **options: Unpack[ClaimsOptions]) -> Claims:
    """The papers' statements, one of them, or those with some `paper`, `status`, `proof` or `word`."""
    return _run(Claims, Call("claims").add("ID", *[] if id is None else [id]), options)


def bounds(model: ModelLike | None = None, **arguments: Unpack[BoundsArguments]) -> Bounds:
    """Every bound of both papers, for a model or for keys alone, as in `bounds(H=7, A=10, L=2, d=3)`."""
    flags = OwnBounds.__annotations__.keys() - ({"m"} if model is None else set())
    keys = {key: value for key, value in arguments.items() if key not in flags}
    options = {key: value for key, value in arguments.items() if key in flags}
    return _run(Bounds, Call("bounds").read("MODEL", model).add("KEYS", *pairs(keys)), options)


def _for_resuming(environment: ModelLike, options: LearnOptions) -> tuple[Source, Mapping[str, object]]:
    """With a checkpoint to go on from, models go as they were given, so that they can be repaired as they were then."""
    checkpoint, class_ = options.get("checkpoint"), options.get("class_") or []
    models = [environment, *class_] if isinstance(class_, list | tuple) else [environment]
    unrepaired = {model: model._unrepaired for model in models if isinstance(model, Model) and model._unrepaired}
    sets_repair = options.get("strict") or options.get("tolerance") is not None
    if not unrepaired or not checkpoint or not os.path.exists(checkpoint) or sets_repair:
        return environment, options
    source, *members = (unrepaired.get(model, model) if isinstance(model, Model) else model for model in models)
    horizon = options.get("horizon") or next(iter(unrepaired)).horizon
    return source, {**options, "horizon": horizon, "class_": members or class_}


def learn(algorithm: Algorithm, environment: ModelLike, **options: Unpack[LearnOptions]) -> Learning:
    """Runs a learner on a model, or on "pocomblock" or "pocomblock-memory"."""
    source, given = _for_resuming(environment, options)
    return _run(Learning, Call("learn").add("ALGORITHM", algorithm).read("ENV", source), given)


@overload
def check(*ids: StrPath, on: Dask | None = None, **options: Unpack[CheckOptions]) -> Checks: ...
@overload
def check(*ids: StrPath, shard: Part, **options: Unpack[CheckOptions]) -> Shard: ...
@overload
def check(*ids: StrPath, tex: Literal[True]) -> str: ...
def check(
    *ids: StrPath,
    shard: Part | None = None,
    on: Dask | None = None,
    tex: bool = False,
    **options: Unpack[CheckOptions],
) -> Checks | Shard | str:
    """Checks statements, by default all, on stored witnesses and generated instances, or on a `model`.

    Each is the id of a claim, "FILE.lemma", "FILE.lemma:NAME", or the text of a lemma file. With `tex`, lemmas are
    typeset and not checked. `paper`, `status`, `proof` and `word` choose among the papers' statements.
    """
    call = Call("check").statements(*ids)
    if not tex:
        return _run_in_parts(Checks, call, options, shard, on)
    if shard is not None or on is not None:
        raise InputError("`tex` searches nothing, so it takes no `shard` or `on`")
    output = call.options(options).run(tex=True)
    warn(output)
    return output.forms["text"]


@overload
def refute(
    conjecture: str | Conjecture,
    *,
    needs: Need | Sequence[Need] = (),
    on: Dask | None = None,
    **options: Unpack[RefuteOptions],
) -> Refutation: ...
@overload
def refute(
    conjecture: str | Conjecture, *, needs: Need | Sequence[Need] = (), shard: Part, **options: Unpack[RefuteOptions]
) -> Shard: ...
def refute(
    conjecture: str | Conjecture,
    *,
    needs: Need | Sequence[Need] = (),
    shard: Part | None = None,
    on: Dask | None = None,
    **options: Unpack[RefuteOptions],
) -> Refutation | Shard:
    """Searches for a small model that breaks a conjecture: a formula, or a function of `Quantities`.

    A function that speaks of a second model or a policy says so in `needs`.
    """
    if isinstance(conjecture, str):
        if needs:
            raise InputError("`needs` is for a function; a formula shows what it needs")
        return _run_in_parts(Refutation, Call("refute").add("EXPR", conjecture), options, shard, on)
    with Judge(conjecture) as judge:
        call = Call("refute", function=judge.function([needs] if isinstance(needs, str) else needs))
        return _run_in_parts(Refutation, call.add("EXPR", judge.name), options, shard, on)


@overload
def sweep(
    model: ModelLike | None = None,
    *,
    over: Ranges,
    show: str | Sequence[str],
    fixed: Keys | None = None,
    on: Dask | None = None,
    **options: Unpack[SweepOptions],
) -> Sweep: ...
@overload
def sweep(
    model: ModelLike | None = None,
    *,
    over: Ranges,
    show: str | Sequence[str],
    fixed: Keys | None = None,
    shard: Part,
    **options: Unpack[SweepOptions],
) -> Shard: ...
def sweep(
    model: ModelLike | None = None,
    *,
    over: Ranges,
    show: str | Sequence[str],
    fixed: Keys | None = None,
    shard: Part | None = None,
    on: Dask | None = None,
    **options: Unpack[SweepOptions],
) -> Sweep | Shard:
    """Quantities and bounds over a grid. `over` gives each key its values, or a range such as "2..64:x2".

    `show` takes names and expressions. `bound` adds the bounds of a lemma file, or of its text.
    """
    call = (
        Call("sweep").read("MODEL", model).add("KEYS", *pairs(fixed or {})).options({"over": pairs(over), "show": show})
    )
    return _run_in_parts(Sweep, call, options, shard, on)


def merge(shards: Iterable[Shard | StrPath], **options: Unpack[MergeOptions]) -> Checks | Learning | Refutation | Sweep:
    """Joins every shard of a run, or their files, into what one run would give."""
    sources = [shards] if isinstance(shards, str | InMemory) else shards
    output = Call("merge").read("SHARD", *sources).options(options).run()
    warn(output)
    kinds: dict[str, type[Checks | Learning | Refutation | Sweep]] = {
        "check/1": Checks,
        "learn/1": Learning,
        "refute/1": Refutation,
        "sweep/1": Sweep,
    }
    return kinds[json.loads(output.forms["json"])["format"]](output)
