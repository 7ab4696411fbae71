"""CSV in which a spreadsheet finds no formula, whatever a name or a bot's message says. All our CSV is written here."""

import csv
import io
import re
from collections.abc import Iterable
from functools import lru_cache

import msgspec

from arena.text import printable

# A spreadsheet that expects another separator ignores our quotes, so a cell may begin at any separator or line.
_FORMULA = re.compile(r"(^|[,;\t\n])(?=[\s\"]*[=+\-@])")
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_SIGN_IN_JSON_STRING = re.compile(r'((?:^|[,;])[\s"]*)([=+\-@])')


class Verbatim:
    """A cell that is not to be guarded, such as a number that is already written out, with its minus sign."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __str__(self) -> str:
        return self._text


def csv_text(rows: Iterable[Iterable[object]], *, separator: str = ",", line_end: str = "\n") -> str:
    """Each text is guarded against formulas, each float is rounded, and None is an empty cell."""
    text = io.StringIO()
    cells = ([_guarded(cell) if isinstance(cell, str) else rounded(cell) for cell in row] for row in rows)
    csv.writer(text, delimiter=separator, lineterminator=line_end).writerows(cells)
    return text.getvalue()


def rounded(value: object) -> object:
    """A float with the digits that every output for programs gives. Anything else is left as it is."""
    return round(value, 6) if isinstance(value, float) else value


@lru_cache(maxsize=1024)
def _guarded(text: str) -> str:
    """The text as a cell that is no formula.

    An apostrophe stops a spreadsheet from taking what follows for a formula.

    It would spoil JSON, such as a game's play `[1,-2]`, so that is guarded with JSON's own escapes.
    """
    guarded = _FORMULA.sub(r"\1'", printable(text))
    if guarded != text and _is_one_line_of_json(text):
        return _JSON_STRING.sub(lambda string: _escaped(string[0]), text)  # outside these, a sign is a number's
    return guarded


def _is_one_line_of_json(text: str) -> bool:
    if any(space in text for space in "\t\r\n"):
        return False
    try:
        msgspec.json.decode(text)
    except (ValueError, RecursionError):
        return False
    return True


def _escaped(string: str) -> str:
    """The same JSON string, without a sign that could begin a formula or a character that a terminal would obey."""
    string = "".join(char if printable(char) == char else _json_escape(char) for char in string)
    return _SIGN_IN_JSON_STRING.sub(lambda found: found[1] + _json_escape(found[2]), string)


def _json_escape(char: str) -> str:
    units = char.encode("utf-16-be").hex(" ", 2).split()
    return "".join(f"\\u{unit}" for unit in units)
