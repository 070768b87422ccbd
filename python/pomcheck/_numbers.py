"""Exact numbers, on their way in and out."""

import numbers
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import SupportsFloat, TypeAlias

Numeric: TypeAlias = int | float | Fraction | Decimal | str | SupportsFloat
"""A number to be read exactly. A float, numpy's included, is read as its shortest decimal."""


def spell(number: object) -> str:
    """The number as pomcheck reads it."""
    if isinstance(number, numbers.Rational):
        # str(int) refuses more than 4,300 digits, and Decimal has no such limit.
        top, bottom = (f"{Decimal(int(part)):f}" for part in (number.numerator, number.denominator))
        return top if bottom == "1" else f"{top}/{bottom}"
    if isinstance(number, float):
        return float.__repr__(number)
    # numpy prints each of its floats by the shortest decimal for that width.
    if isinstance(number, str | Decimal | numbers.Real):
        return str(number)
    raise TypeError(f"expected a number, found {type(number).__name__}")


def fraction(text: str) -> Fraction:
    """Reads a fraction that pomcheck wrote, of any length."""
    return Fraction(*(int(Decimal(part)) for part in text.split("/")))


@dataclass(frozen=True)
class Interval:
    """A proved enclosure of a number that is irrational, or that was not found exactly in time."""

    lower: Fraction
    upper: Fraction

    def __float__(self) -> float:
        """A float near the midpoint, as for a plot."""
        return float((self.lower + self.upper) / 2)

    def __contains__(self, number: Fraction | int) -> bool:
        return self.lower <= number <= self.upper


Number: TypeAlias = Fraction | Interval
"""A result: a fraction if it is exact, and else an interval."""


def enclosed(lower: Fraction, upper: Fraction) -> Number:
    return lower if lower == upper else Interval(lower, upper)
