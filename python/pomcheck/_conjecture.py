"""A conjecture as a function. Its arithmetic is spelled out in the language of `refute`, which evaluates it exactly."""

import contextlib
import ctypes
import dis
import functools
import inspect
import json
import threading
import warnings
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal, NoReturn, Self, TypeAlias

from ._call import Function
from ._errors import InputError, Stop
from ._model import Model
from ._native import Inquiry
from ._numbers import Number, Numeric, enclosed, spell

Need: TypeAlias = Literal["other", "policy"]
Operand: TypeAlias = "Term | Numeric"

# How tightly a term's text holds together.
_SUM, _PRODUCT, _SIGNED, _POWER, _ATOM = range(5)
# Nobody writes a float with so many digits: it is 1/3 or the like, rounded.
_ROUNDED_DIGITS = 14


@dataclass(frozen=True, eq=False)
class Truth:
    """A comparison that was decided. It acts as a bool, and tells the search how close it was."""

    _is_true: bool
    _answer: int

    def __bool__(self) -> bool:
        return self._is_true

    def __eq__(self, other: object) -> bool:
        return self._is_true == bool(other) if isinstance(other, bool | Truth) else NotImplemented

    def __repr__(self) -> str:
        return repr(self._is_true)


def _decided(value: object) -> tuple[bool, int | None]:
    if isinstance(value, Truth):
        return value._is_true, value._answer
    if isinstance(value, bool) or type(value).__module__ == "numpy" and type(value).__name__.startswith("bool"):
        return bool(value), None
    raise TypeError(f"expected a comparison, True or False, found {type(value).__name__}")


def _spelled(operand: object, binding: int = _SUM) -> str:
    """Its text, in brackets unless it holds together at least so tightly."""
    if isinstance(operand, Term):
        text, own = operand._text, operand._binding
    else:
        text = spell(operand)
        if isinstance(operand, float) and len(Decimal(text).normalize().as_tuple().digits) >= _ROUNDED_DIGITS:
            warnings.warn(f"{text} is read as it stands; for an exact 1/3, write q.number(1) / 3", stacklevel=1)
        own = _SUM if isinstance(operand, str) else _PRODUCT if "/" in text else _SIGNED if text[0] == "-" else _ATOM
    return text if own >= binding else f"({text})"


class _Watched:
    """An inquiry that notes which quantities are named, and which are ever evaluated."""

    def __init__(self, inquiry: Inquiry) -> None:
        self.assume, self.part, self._inquiry = inquiry.assume, inquiry.part, inquiry
        self.named: set[str] = set()
        self.evaluated = ""

    def decide(self, text: str) -> tuple[bool, int]:
        self.evaluated += f" {text}"
        return self._inquiry.decide(text)

    def value(self, text: str, exactly: bool) -> tuple[Fraction, Fraction]:
        self.evaluated += f" {text}"
        return self._inquiry.value(text, exactly)


class Term:
    """A real number on one instance. Arithmetic and comparisons are exact, and it never becomes a float."""

    # Makes numpy leave `array_scalar * term` to this class.
    __array_ufunc__ = None

    def __init__(self, inquiry: _Watched, text: str, binding: int = _ATOM) -> None:
        self._inquiry, self._text, self._binding = inquiry, text, binding

    def fraction(self) -> Fraction:
        """Its value. The instance is undecided if that is irrational, or not known exactly."""
        return self._inquiry.value(self._text, True)[0]

    def enclosure(self) -> Number:
        """Its value, or an interval around it."""
        return enclosed(*self._inquiry.value(self._text, False))

    def __call__(self, *parameters: Operand) -> "Term":
        """With a length, as in `alpha(1)`, and perhaps a prior, as in `belief_error(2, "reachable")`."""
        return Term(self._inquiry, f"{self._text}({', '.join(map(_spelled, parameters))})")

    def __getitem__(self, step: Operand) -> "Term":
        """At one step, numbered as in the papers."""
        return Term(self._inquiry, f"{self._text}[{_spelled(step)}]")

    def _join(self, left: Operand, sign: str, right: Operand, binding: int) -> "Term":
        return Term(self._inquiry, f"{_spelled(left, binding)} {sign} {_spelled(right, binding + 1)}", binding)

    def _power(self, base: Operand, exponent: Operand) -> "Term":
        return Term(self._inquiry, f"{_spelled(base, _ATOM)}^{_spelled(exponent, _ATOM)}", _POWER)

    def _compare(self, sign: str, other: object) -> Truth:
        return Truth(*self._inquiry.decide(f"{self._text} {sign} {_spelled(other)}"))

    def __add__(self, other: Operand) -> "Term":
        return self._join(self, "+", other, _SUM)

    def __radd__(self, other: Operand) -> "Term":
        return self._join(other, "+", self, _SUM)

    def __sub__(self, other: Operand) -> "Term":
        return self._join(self, "-", other, _SUM)

    def __rsub__(self, other: Operand) -> "Term":
        return self._join(other, "-", self, _SUM)

    def __mul__(self, other: Operand) -> "Term":
        return self._join(self, "*", other, _PRODUCT)

    def __rmul__(self, other: Operand) -> "Term":
        return self._join(other, "*", self, _PRODUCT)

    def __truediv__(self, other: Operand) -> "Term":
        return self._join(self, "/", other, _PRODUCT)

    def __rtruediv__(self, other: Operand) -> "Term":
        return self._join(other, "/", self, _PRODUCT)

    def __floordiv__(self, other: Operand) -> "Term":
        return (self / other).__floor__()

    def __rfloordiv__(self, other: Operand) -> "Term":
        return self.__rtruediv__(other).__floor__()

    def __pow__(self, other: Operand) -> "Term":
        return self._power(self, other)

    def __rpow__(self, other: Operand) -> "Term":
        return self._power(other, self)

    def __neg__(self) -> "Term":
        return Term(self._inquiry, f"-{_spelled(self, _POWER)}", _SIGNED)

    def __abs__(self) -> "Term":
        return Term(self._inquiry, "abs")(self)

    def __floor__(self) -> "Term":
        return Term(self._inquiry, "floor")(self)

    def __ceil__(self) -> "Term":
        return Term(self._inquiry, "ceil")(self)

    def __lt__(self, other: Operand) -> Truth:
        return self._compare("<", other)

    def __le__(self, other: Operand) -> Truth:
        return self._compare("<=", other)

    def __gt__(self, other: Operand) -> Truth:
        return self._compare(">", other)

    def __ge__(self, other: Operand) -> Truth:
        return self._compare(">=", other)

    def __eq__(self, other: object) -> Truth:  # type: ignore[override]
        return self._compare("==", other)

    def __ne__(self, other: object) -> Truth:  # type: ignore[override]
        return self._compare("!=", other)

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __index__(self) -> int:
        """For `range(q.H)` and the like."""
        value = self.fraction()
        if value.denominator != 1:
            raise TypeError(f"{self._text} is {value}, which is no whole number")
        return value.numerator

    def __float__(self) -> NoReturn:
        raise TypeError("a float could decide wrongly; use `**`, `q.sqrt`, `q.ln` or `q.exp`, or take `.fraction()`")

    def __iter__(self) -> NoReturn:
        raise TypeError(f"{self._text} is one number; take its steps one by one, as in `q.gamma[h]`")

    def __repr__(self) -> str:
        return self._text


class ModelQuantities:
    """Each quantity of the conjecture language is an attribute: `gamma`, `alpha(1)`, `belief_error(2)[h]`, `H`."""

    def __init__(self, inquiry: _Watched, part: str) -> None:
        self._inquiry, self._part = inquiry, part

    def __getattr__(self, name: str) -> Term:
        if name.startswith("_"):
            raise AttributeError(name)
        self._inquiry.named.add(name)
        return Term(self._inquiry, name if self._part == "model" else f"other.{name}")

    def _file(self, part: str) -> str:
        text = self._inquiry.part(part)
        if text is None:
            raise InputError(f'`{part}` needs "{part}" among the function\'s `needs`')
        return text

    @property
    def model(self) -> Model:
        """The model itself."""
        return Model._written(self._part, self._file(self._part))


class Quantities(ModelQuantities):
    """What a conjecture's function is given. `sqrt`, `ln`, `log2` and `exp` are attributes too."""

    @property
    def other(self) -> ModelQuantities:
        """The quantities of the second model."""
        return ModelQuantities(self._inquiry, "other")

    @property
    def policy(self) -> dict[str, Any]:
        """The content of the policy's file."""
        file: dict[str, Any] = json.loads(self._file("policy"))
        return file

    def number(self, number: Numeric) -> Term:
        """A constant with exact arithmetic, as in `q.number(1) / 3`."""
        return Term(self._inquiry, _spelled(number, _ATOM))

    def exists(self, term: Term) -> Truth:
        """Whether it exists. Any other use of one that does not skips the instance."""
        return self.formula(f"exists({_spelled(term)})")

    def formula(self, text: str) -> Truth:
        """Decides a statement of the conjecture language."""
        return Truth(*self._inquiry.decide(text))

    def assume(self, hypothesis: Truth | bool) -> None:
        """Ends the function unless this is true, and the instance is then not tested."""
        self._inquiry.assume(*_decided(hypothesis))


Conjecture: TypeAlias = Callable[[Quantities], Truth | bool]


def _asks_for_none(function: object) -> bool:
    """Whether its code may have `is None`, which no class can answer for itself."""
    code = getattr(getattr(function, "func", function), "__code__", None)
    return code is not None and any(i.opname == "IS_OP" or "NONE" in i.opname for i in dis.get_instructions(code))


def _description(function: object) -> str:
    """What tells two functions apart on any machine: the source, and the plain values bound into it."""
    bound: list[object] = []
    while isinstance(function, functools.partial):
        bound += [*function.args, *sorted(function.keywords.items())]
        function = function.func
    source = ""
    if inspect.isfunction(function):
        with contextlib.suppress(OSError, ValueError):
            source = inspect.getsource(function)
        with contextlib.suppress(ValueError):
            bound += [cell.cell_contents for cell in function.__closure__ or ()]
        bound += [*function.__code__.co_consts, *function.__code__.co_names, *(function.__defaults__ or ())]
    return source + repr([value for value in bound if _is_plain(value)])


def _is_plain(value: object) -> bool:
    return all(map(_is_plain, value)) if isinstance(value, tuple) else isinstance(value, str | int | float | Fraction)


class Judge:
    """Calls the function for the search's threads. As a context, it leaves none of those calls running."""

    def __init__(self, conjecture: Conjecture) -> None:
        if not callable(conjecture):
            raise TypeError(f"a conjecture is a formula or a function, not {type(conjecture).__name__}")
        self._conjecture = conjecture
        self._threads: set[int] = set()
        self._asks_for_none = _asks_for_none(conjecture)
        self.name: str = getattr(conjecture, "__name__", type(conjecture).__name__)

    def function(self, needs: Sequence[Need]) -> Function:
        if unknown := set(needs) - {"other", "policy"}:
            raise InputError(f'`needs` takes "other" and "policy", not {unknown.pop()!r}')
        mark = f"{zlib.crc32(_description(self._conjecture).encode()):08x}"
        return Function(self, mark, "other" in needs, "policy" in needs)

    def __call__(self, inquiry: Inquiry) -> tuple[bool, int | None]:
        self._threads.add(threading.get_ident())
        try:
            watched = _Watched(inquiry)
            found = _decided(self._conjecture(Quantities(watched, "model")))
            if self._asks_for_none and (unread := [name for name in watched.named if name not in watched.evaluated]):
                raise TypeError(f"`{min(unread)}` is never evaluated; for `is None`, write `not q.exists(...)`")
            return found
        finally:
            self._threads.discard(threading.get_ident())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # Ctrl-C reaches only the main thread, and the function may be in a loop without end on another.
        for thread in list(self._threads):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Stop))
