"""The keywords of each function: the command's flags, with `_` for `-`. `pomcheck COMMAND --help` describes them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

from ._call import StrPath
from ._model import Model
from ._numbers import Numeric

ModelLike: TypeAlias = Model | StrPath | Callable[..., Model]
"""A model, the path of its file, a built-in name such as "tiger", or a family ("FILE.lemma:NAME" or a function)."""

Policy: TypeAlias = Mapping[str, Any] | StrPath
"""A policy/1, policy/2 or controller/1 file: its content as a dict, or its path."""


class Style(TypedDict, total=False):
    fractions: bool
    verbose: bool


class Common(Style, total=False):
    budget: Numeric | None
    seed: int
    threads: int | None


class Repair(Common, total=False):
    strict: bool
    tolerance: Numeric | None


class Reading(Repair, total=False):
    horizon: int | None


class Choices(Reading, total=False):
    m: int | None
    tests: StrPath | None
    window: int | None
    prior: Literal["uniform", "reachable", "spanner"]
    class_: Sequence[ModelLike]


class BoundsOptions(Choices, total=False):
    epsilon: Numeric | None
    delta: Numeric | None
    class_size: Numeric | None
    episodes: Numeric | None


class OwnBounds(BoundsOptions, total=False):
    bound: StrPath | Sequence[StrPath]


class BoundsKeys(TypedDict, total=False):
    H: int
    S: int
    A: int
    O: int  # noqa: E741
    d: int
    L: int
    U_A: int
    U: int
    alpha: Numeric
    gamma: Numeric
    epsilon_1: Numeric
    R: Numeric
    d_lin: int
    log_cover: Numeric
    grid: int
    p: Numeric
    F: Numeric


class BoundsArguments(OwnBounds, BoundsKeys):
    pass


class AnalyzeOptions(BoundsOptions, total=False):
    only: str | Sequence[str]
    belief_tolerance: Numeric | None
    design: Numeric | None
    certificate: StrPath | None
    html: StrPath | None


class ValueOptions(Repair, total=False):
    horizon: float | Literal["inf"] | None
    precision: Numeric | None
    policy: Policy | None
    memory: int | None
    policy_out: StrPath | None
    policy_names: bool
    certificate: StrPath | None


class CheckOutput(Style, total=False):
    witness_out: StrPath | None
    coq: StrPath | None
    plot: StrPath | None


Status: TypeAlias = Literal["confirmed", "false-as-printed", "misprint", "proof-gap", "not-checkable", "predicate"]
Proof: TypeAlias = Literal["proved", "refuted", "partial", "none"]


class Filter(TypedDict, total=False):
    paper: str | Sequence[str] | None
    status: Status | Sequence[Status] | None
    proof: Proof | Sequence[Proof] | None
    word: str | Sequence[str] | None


class ClaimsOptions(Filter, Style):
    pass


class CheckOptions(Choices, Filter, CheckOutput, total=False):
    model: ModelLike | None
    random: int | None
    sampling_only: bool
    variants: bool
    replay: StrPath | None
    alpha: Numeric | None
    gamma: Numeric | None
    rank: int | None


class RefuteOutput(Style, total=False):
    witness: StrPath | None


class RefuteOptions(Reading, RefuteOutput, total=False):
    assume: str | Sequence[str]
    family: StrPath | Callable[..., Model] | None
    random: int | None
    sampling_only: bool
    model: ModelLike | Sequence[ModelLike] | None
    other: ModelLike | None
    policy: Policy | None


class SweepOutput(Style, total=False):
    svg: StrPath | None
    log_x: bool | None
    log_y: bool | None


class SweepOptions(OwnBounds, SweepOutput):
    pass


class MergeOptions(CheckOutput, RefuteOutput, SweepOutput):
    pass


class LearnOptions(Reading, total=False):
    seeds: int
    seed_list: Sequence[int]
    device: Literal["auto", "cpu", "cuda"]
    epsilon: Numeric
    no_exact: bool
    episodes: int | None
    window: int | None
    faithful: bool
    neural: bool
    class_: Sequence[ModelLike]
    batch: int | None
    rank: int | None
    states: int | None
    bonus: Numeric | None
    m: int | None
    beta: Numeric | None
    as_proved: bool
    delta: Numeric | None
    no_optimism: bool
    policy_out: StrPath | None
    curve: StrPath | None
    plot: StrPath | None
    checkpoint: StrPath | None
    checkpoint_every: Numeric
