"""Working out a mark from the gradebook's columns. The expression is parsed and never run."""

import ast
import math
import operator
import re
import unicodedata
from collections.abc import Callable, Collection, Mapping
from decimal import ROUND_HALF_UP, Decimal
from typing import Any, NamedTuple

from arena.errors import InputError
from arena.text import one_line, suggestion

_MAX_LENGTH = 500
_LARGEST = 1e12


def _rounded(value: float, digits: float = 0) -> float:
    """Round with a half going up, as in a spreadsheet. Python's own would give 6 for 6.5."""
    if not (abs(value) < _LARGEST and abs(digits) < 10):
        raise OverflowError
    return float(Decimal(f"{value:.9f}").quantize(Decimal(1).scaleb(-int(digits)), ROUND_HALF_UP))


_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
}
_FUNCTIONS: dict[str, tuple[Callable[..., Any], range]] = {
    "min": (min, range(2, 100)),
    "max": (max, range(2, 100)),
    "abs": (abs, range(1, 2)),
    "round": (_rounded, range(1, 3)),
}
"""With the numbers of arguments that each takes."""

Row = Mapping[str, Any]


class Mark(NamedTuple):
    value: float | None
    why_none: str | None = None


class Formula:
    """Arithmetic on the `columns`. A comparison counts as 1 or 0, and so does a column such as `late`."""

    def __init__(self, text: str, columns: Collection[str]) -> None:
        if len(text) > _MAX_LENGTH:
            raise InputError(f"--mark may have {_MAX_LENGTH} characters")
        self._columns = {_as_a_name(column): column for column in columns}
        self._used: list[str] = []
        for column in sorted(columns, key=len, reverse=True):  # a baseline may be called my-bot or champion@2
            text = re.sub(rf"(?<!\w){re.escape(column)}(?!\w)", _as_a_name(column), text)
        try:
            self._work_out = self._compile(ast.parse(" ".join(text.split()), mode="eval").body)
        except (SyntaxError, ValueError, RecursionError, OverflowError):
            raise _not_arithmetic(text) from None

    def mark(self, row: Row) -> Mark:
        """To two decimals. An empty cell is unknown, and is never taken for 0."""
        if empty := [column for column in self._used if row[column] is None]:
            return Mark(None, f"its {empty[0]} is empty")
        try:
            return Mark(_rounded(self._work_out(row), 2))
        except (ArithmeticError, ValueError):
            return Mark(None, "--mark gives no number for it, as in a division by 0")

    def _compile(self, node: ast.expr) -> Callable[[Row], float]:
        match node:
            case ast.Constant(value=int() | float() as value):
                number = float(value)
                return lambda _: number
            case ast.Name(id=name):
                if name not in self._columns:
                    raise InputError(f"--mark: '{name}' is no column of numbers: {suggestion(name, self._columns)}")
                self._used.append(self._columns[name])
                return lambda row: float(row[self._columns[name]])
            case ast.UnaryOp(op=sign, operand=operand) if type(sign) in _OPERATORS:
                return self._applied(_OPERATORS[type(sign)], [operand])
            case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
                return self._applied(_OPERATORS[type(sign)], [left, right])
            case ast.Compare(left=left, ops=[comparison], comparators=[right]) if type(comparison) in _OPERATORS:
                return self._applied(_OPERATORS[type(comparison)], [left, right])
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in _FUNCTIONS:
                function, takes = _FUNCTIONS[name]
                if len(arguments) in takes:
                    return self._applied(function, arguments)
        raise _not_arithmetic(ast.unparse(node))

    def _applied(self, function: Callable[..., Any], nodes: list[ast.expr]) -> Callable[[Row], float]:
        parts = [self._compile(node) for node in nodes]
        return lambda row: float(function(*(part(row) for part in parts)))


def _as_a_name(column: str) -> str:
    return re.sub(r"\W|^(?=\d)", "_", unicodedata.normalize("NFKC", column))


def _not_arithmetic(text: str) -> InputError:
    return InputError(
        f"--mark: '{one_line(text, 80)}' is not arithmetic. Use the gradebook's columns, numbers with a decimal point, "
        "+ - * / ** ( ), < <= > >= ==, min(a, b), max(a, b), abs and round"
    )
