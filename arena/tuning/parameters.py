"""A bot's numeric arguments, and the ranges in which to tune them."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from arena.errors import InputError
from arena.text import one_line

MAX_PARAMETERS = 20
_NUMBER = r"[+-]?(?:[0-9]{1,12}\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9])?"
_PARAMETER = re.compile(rf"(?:--)?(\w[\w.-]*) ?= ?({_NUMBER}) ?: ?({_NUMBER})(?: ?: ?(int|log))?", re.IGNORECASE)

Values = dict[str, float]
"""By parameter."""


class Parameter(NamedTuple):
    """One argument to tune. The search sees its range as *positions* from -1 to 1."""

    name: str
    low: float
    high: float
    kind: str
    """`int` for whole numbers, `log` for a range that spans orders of magnitude, or `float`."""

    def value_at(self, position: float) -> float:
        """The value to try, rounded to about a thousandth of the range, since nobody wants to paste more digits."""
        start, end = self._ends
        value = start + (end - start) * (position + 1) / 2
        if self.kind == "int":
            return min(max(round(value), int(self.low)), int(self.high))
        value = float(f"{math.exp(value):.3g}") if self.kind == "log" else round(value, _decimals(end - start))
        return min(max(value, self.low), self.high) + 0.0  # adding nothing turns -0.0 into 0.0

    def position_of(self, value: float) -> float:
        start, end = self._ends
        return 2 * ((math.log(value) if self.kind == "log" else value) - start) / (end - start) - 1

    def is_near_an_end(self, value: float) -> bool:
        return value in (self.low, self.high) or abs(self.position_of(value)) > 0.8

    @property
    def _ends(self) -> tuple[float, float]:
        if self.kind == "log":
            return math.log(self.low), math.log(self.high)
        room = 0.5 if self.kind == "int" else 0  # or the two ends would be tried half as often as the rest
        return self.low - room, self.high + room


def _decimals(width: float) -> int:
    return 2 - math.floor(math.log10(width))


def parse_parameters(texts: Sequence[str]) -> list[Parameter]:
    parameters = list(map(_parse, texts))
    if not 1 <= len(parameters) <= MAX_PARAMETERS:
        raise InputError(f"give from 1 to {MAX_PARAMETERS} parameters to tune, as in --param risk=0:8")
    names = [parameter.name for parameter in parameters]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"the parameter '{name}' is given twice")
    return parameters


def _parse(text: str) -> Parameter:
    shown = one_line(text, 80)
    if not (found := _PARAMETER.fullmatch(text.strip())):
        raise InputError(f"'{shown}' is not a parameter and its range, such as risk=0:8, depth=1:6:int or k=1:1000:log")
    parameter = Parameter(found[1], float(found[2]), float(found[3]), (found[4] or "float").lower())
    if parameter.low >= parameter.high:
        raise InputError(f"{shown}: the first number must be below the second")
    if parameter.kind == "int" and not (parameter.low.is_integer() and parameter.high.is_integer()):
        raise InputError(f"{shown}: the ends of an int's range must be whole numbers")
    if parameter.kind == "log" and parameter.low <= 0:
        raise InputError(f"{shown}: a log range must lie above 0")
    return parameter


def show_value(value: float) -> str:
    """A value as an argument. It has no exponent, which argparse would take for a flag after a minus sign."""
    return f"{value:z.15f}".rstrip("0").rstrip(".") if abs(value) < 1e-4 else f"{value:.15g}"


def with_values(arguments: Sequence[str], values: Mapping[str, float]) -> tuple[str, ...]:
    """A bot's arguments, with these values in place of any that it had for the same parameters.

    >>> with_values(["--risk", "3", "--quiet", "--depth=2"], {"risk": 0.5, "depth": 4})
    ('--quiet', '--risk', '0.5', '--depth', '4')
    """
    flags = {f"--{name}": show_value(value) for name, value in values.items()}
    kept = [
        word
        for before, word in zip(("", *arguments), arguments, strict=False)
        if word.partition("=")[0] not in flags and before not in flags
    ]
    return *kept, *(word for pair in flags.items() for word in pair)
