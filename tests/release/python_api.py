"""The names and signatures of the Python package."""

import inspect
import typing
from collections.abc import Callable, Iterator, Mapping
from inspect import Parameter
from types import ModuleType

from baseline import Baseline

# Users make these. The constructors of the other classes are private.
CONSTRUCTED = ("Dask", "Interval", "Model")
# Special methods that are not part of what a class offers.
PRIVATE = (
    "__init__",
    "__post_init__",
    "__setattr__",
    "__delattr__",
    "__replace__",
    "__annotate__",
    "__annotate_func__",
)


def _signature(function: Callable[..., object]) -> Iterator[str]:
    signature = inspect.signature(function)
    required = []
    for place, parameter in enumerate(signature.parameters.values()):
        name, kind = parameter.name, parameter.kind
        if kind is Parameter.VAR_POSITIONAL:
            yield f"*@{place}"
        elif kind is Parameter.VAR_KEYWORD:
            is_typed = typing.get_origin(parameter.annotation) is typing.Unpack
            yield from typing.get_args(parameter.annotation)[0].__annotations__ if is_typed else ["**"]
        else:
            key = name if kind is Parameter.KEYWORD_ONLY else f"@{place}"
            if name != "self":
                yield name + key if kind is Parameter.POSITIONAL_OR_KEYWORD else key
            if parameter.default is Parameter.empty:
                required.append(key)
            elif parameter.default is not None:
                yield f"{name}={parameter.default!r}".replace(" ", "")
    yield f"requires({','.join(required)})"
    result = signature.return_annotation
    if inspect.isclass(result) and result.__module__.startswith("pomcheck"):
        yield f"returns:{result.__name__}"


def _members(package: ModuleType, kind: type) -> Iterator[str]:
    exported = [getattr(package, name) for name in package.__all__]
    bases: list[type] = [*filter(inspect.isclass, exported), Mapping, Exception, ValueError, UserWarning]
    for base in bases:
        if base is not kind and issubclass(kind, base):
            yield f"is:{base.__name__}"
    for base in (base for base in kind.__mro__ if base.__module__.startswith("pomcheck")):
        for name in [*inspect.get_annotations(base), *vars(base)]:
            member = getattr(kind, name, None)
            if not name.startswith("_"):
                yield from (f"{name}.{word}" for word in _signature(member)) if callable(member) else [name]
            elif name.endswith("_") and callable(member) and name not in PRIVATE:
                yield name


def _described(package: ModuleType, name: str) -> Iterator[str]:
    item = getattr(package, name)
    if inspect.isclass(item):
        yield from _members(package, item)
        yield from (f"__init__.{word}" for word in _signature(item)) if name in CONSTRUCTED else []
    elif typing.get_origin(item) is not None:
        yield from (getattr(choice, "__name__", choice) for choice in typing.get_args(item))
    elif callable(item):
        yield from _signature(item)


def _implies(found: str, promised: str) -> bool:
    """A function may require less than it did, and a parameter may gain a name or a place."""
    (owner, _, word), (old_owner, _, old) = found.rpartition("."), promised.rpartition(".")
    if owner == old_owner and word.startswith("requires(") and old.startswith("requires("):
        required, given = (set(text.removeprefix("requires(").removesuffix(")").split(",")) for text in (word, old))
        return required - {""} <= given
    name, at, place = word.partition("@")
    return owner == old_owner and old in (word, name, at + place)


def broken(package: ModuleType, name: str, words: list[str]) -> Iterator[str]:
    if name not in package.__all__ or not hasattr(package, name):
        yield "it is not exported"
        return
    found = list(_described(package, name))
    yield from (f"{word} no longer holds" for word in words if not any(_implies(one, word) for one in found))


def renew(package: ModuleType, baseline: Baseline) -> None:
    for name in package.__all__:
        baseline.add(name, _described(package, name))
