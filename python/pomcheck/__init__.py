"""Exact analysis of POMDPs and predictive state representations.

>>> import pomcheck
>>> pomcheck.analyze("tiger", horizon=4, only="alpha").alpha
Fraction(147, 649)

Each function is the command of the same name, and takes its flags as keywords.
"""

from ._commands import analyze, bounds, check, claims, learn, merge, refute, sweep, value
from ._conjecture import Quantities, Term, Truth
from ._dask import Dask
from ._errors import InputError, ModelWarning, Undecided
from ._model import Model
from ._native import VERSION as __version__
from ._numbers import Interval, Number
from ._results import (
    Analysis,
    Bounds,
    Checks,
    Claims,
    Constant,
    Example,
    Instance,
    Learning,
    Lemma,
    Record,
    Refutation,
    Shard,
    Sweep,
    Value,
    Verdict,
)

__all__ = [
    "Analysis",
    "Bounds",
    "Checks",
    "Claims",
    "Constant",
    "Dask",
    "Example",
    "InputError",
    "Instance",
    "Interval",
    "Learning",
    "Lemma",
    "Model",
    "ModelWarning",
    "Number",
    "Quantities",
    "Record",
    "Refutation",
    "Shard",
    "Sweep",
    "Term",
    "Truth",
    "Undecided",
    "Value",
    "Verdict",
    "__version__",
    "analyze",
    "bounds",
    "check",
    "claims",
    "learn",
    "merge",
    "refute",
    "sweep",
    "value",
]
