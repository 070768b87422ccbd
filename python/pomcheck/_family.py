"""A function from numbers to a model, as a family."""

import ctypes
import functools
import inspect
import numbers
import threading
import zlib
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from ._errors import InputError, Stop
from ._numbers import spell


class Parameter(NamedTuple):
    name: str
    default: Fraction | None
    is_whole: bool


Native: TypeAlias = tuple[Callable[[list[Fraction]], tuple[bool, str]], str, str, list[Parameter]]


def _parameters(function: Callable[..., object]) -> list[Parameter]:
    """Those that take a number. What `functools.partial` binds stays fixed."""
    bound = function.keywords if isinstance(function, functools.partial) else {}
    found = []
    for name, parameter in inspect.signature(function).parameters.items():
        default, annotation = parameter.default, getattr(parameter.annotation, "__name__", parameter.annotation)
        has_default = default is not parameter.empty
        is_number = isinstance(default, numbers.Real | Decimal) and not isinstance(default, bool)
        is_variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        if name in bound or is_variadic or (has_default and not is_number):
            continue
        if parameter.kind == parameter.POSITIONAL_ONLY:
            raise InputError(f"a family takes its parameters by name, and `{name}` is positional only")
        is_annotated = parameter.annotation is not parameter.empty
        is_whole = annotation == "int" if is_annotated else isinstance(default, numbers.Integral)
        found.append(Parameter(name, Fraction(spell(default)) if has_default else None, is_whole))
    return found


class Family:
    """Calls the function for a command's threads."""

    def __init__(self, function: Callable[..., object], taken: int = 0) -> None:
        """`taken` is the number of families that the command has already."""
        self._function = function
        self._parameters = _parameters(function)
        self._threads: set[int] = set()
        inner = function.func if isinstance(function, functools.partial) else function
        own_name: str = getattr(inner, "__name__", type(inner).__name__)
        self.name = f"<{own_name.strip('<>')}{f' {taken + 1}' if taken else ''}>"

    def native(self) -> Native:
        # That module needs the models, which need this one.
        from ._conjecture import _description

        return self, self.name, f"{zlib.crc32(_description(self._function).encode()):08x}", self._parameters

    def _argument(self, parameter: Parameter, value: Fraction) -> int | Fraction:
        """Without a default, a whole number is an int, since it may be a size."""
        return int(value) if value.denominator == 1 and (parameter.is_whole or parameter.default is None) else value

    def __call__(self, values: list[Fraction]) -> tuple[bool, str]:
        """Whether there is such a member, and then its file or why there is none."""
        from ._model import Model

        pairs = list(zip(self._parameters, values, strict=True))
        for parameter, value in pairs:
            if parameter.is_whole and value.denominator != 1:
                return False, f"`{parameter.name}` must be a whole number, since its default or annotation is an int"
        self._threads.add(threading.get_ident())
        try:
            model = self._function(**{parameter.name: self._argument(parameter, value) for parameter, value in pairs})
        except (InputError, ValueError, ArithmeticError, LookupError) as error:
            return False, str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        finally:
            self._threads.discard(threading.get_ident())
        if not isinstance(model, Model):
            raise TypeError(f"a family returns a Model, not {type(model).__name__}")
        return True, model._text

    def stop(self) -> None:
        """Ends the calls that are still running. Ctrl-C reaches only the main thread."""
        for thread in list(self._threads):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Stop))
