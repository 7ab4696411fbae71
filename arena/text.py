"""Wording that every output shares, and making names and bots' messages harmless in it."""

import difflib
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence

_HARMLESS = "\n\t\u200c\u200d"  # the joiners are part of Persian names and of emoji


def printable(text: str) -> str:
    """Spell out whatever a terminal would obey rather than show; line breaks and tabs stay."""
    if text.isprintable():
        return text
    return "".join(
        char if char.isprintable() or char in _HARMLESS else char.encode("unicode_escape").decode() for char in text
    )


def one_line(text: str, width: int = 200) -> str:
    """`text` as one printable line, cut to `width` characters."""
    line = printable(" ".join(text[: 4 * width].split()))
    return line if len(line) <= width else line[: width - 1] + "…"


def slug(text: str) -> str:
    """A short file name without separators, quotes or a leading dot. Two texts may share one."""
    return re.sub(r"[^\w.+-]+", "-", text)[:48].strip("-.") or "unnamed"


def folded(name: str) -> str:
    """As a file system compares names at worst."""
    return unicodedata.normalize("NFC", name).casefold()


def count(number: int, singular: str, plural: str = "") -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def first_few(names: Sequence[str], most: int = 5) -> str:
    """For a message: each on one line, and a count of those past `most`."""
    shown = ", ".join(one_line(name, 80) for name in names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def ordinal(number: int) -> str:
    suffix = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"


def rank_range(best: int, worst: int) -> str:
    return ordinal(best) if best == worst else f"{ordinal(best)} to {ordinal(worst)}"


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The end of an error message: the nearest valid word, or else all of them."""
    valid = list(choices)
    nearest = difflib.get_close_matches(word, valid, n=1)
    return f"did you mean '{nearest[0]}'?" if nearest else f"choose from {', '.join(valid)}"


def figure(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)


def common_format(values: Iterable[float]) -> str:
    """For `format`: it gives the largest of these three digits or more, and the rest as many decimals.

    >>> common_format([600, 199.5]), common_format([0.06, -0.125])
    ('z.0f', 'z.3f')
    """
    largest = max(map(abs, values), default=0) or 100
    return f"z.{min(max(2 - math.floor(math.log10(largest)), 0), 6)}f"


def figures(values: Sequence[float | None]) -> list[str]:
    """For a column, in their `common_format`."""
    form = common_format(value for value in values if value is not None)
    return [figure(value, form) for value in values]


def score_text(first: float, second: float) -> str:
    """A dash between them would read as a sign where scores can be negative."""
    return f"{first:zg}{'-' if min(first, second) >= 0 else ' to '}{second:zg}"
