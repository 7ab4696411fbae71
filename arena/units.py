"""Durations, sizes, counts and choices, as people type them and as messages show them."""

import re
from collections.abc import Callable, Collection
from typing import TypeVar

from arena.text import suggestion

Number = TypeVar("Number", int, float)

_SECONDS = {
    **dict.fromkeys(("", "s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "millisecond", "milliseconds"), 0.001),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60.0),
}
_BYTES = {
    **dict.fromkeys(("b", "byte", "bytes"), 1),
    **dict.fromkeys(("k", "kb", "kib"), 1 << 10),
    **dict.fromkeys(("m", "mb", "mib"), 1 << 20),
    **dict.fromkeys(("g", "gb", "gib"), 1 << 30),
}


def _quantity(text: str, units: dict[str, float] | dict[str, int], expected: str) -> float:
    found = re.fullmatch(r"(\d{1,12}(?:\.\d*)?|\.\d+)\s*([a-z]*)", text.strip().lower())
    if not found or found[2] not in units:
        comma = " (use a point for decimals, and no thousands separator)" if "," in text else ""
        raise ValueError(f"{text!r} is not {expected}{comma}")
    return float(found[1]) * units[found[2]]


def parse_duration(text: str) -> float:
    """Seconds. A bare number is in seconds."""
    return round(_quantity(text, _SECONDS, "a duration such as 500ms, 1.5s or 2min"), 6)


def parse_size(text: str) -> int:
    """Bytes, with 1 KB = 1,024 bytes. A bare number could mean bytes or megabytes, so it is refused."""
    return round(_quantity(text, _BYTES, "a size with its unit, such as 64KB, 512MB or 1GB"))


def parse_count(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,12}", digits := text.strip().replace("_", "")):
        raise ValueError(f"{text!r} is not a whole number written in plain digits, such as 1000")
    return int(digits)


def show_duration(seconds: float) -> str:
    if 0 < seconds < 0.001:
        return f"{seconds * 1e6:.0f} µs"
    return f"{seconds * 1000:.4g} ms" if 0 < seconds < 1 else f"{round(seconds, 3):g} s"


def show_size(size: int) -> str:
    for unit, factor in (("GB", 1 << 30), ("MB", 1 << 20), ("KB", 1 << 10)):
        if size >= factor:
            return f"{size / factor:.4g} {unit}"
    return f"{size} bytes"


def within(
    parse: Callable[[str], Number], low: Number, high: Number, show: Callable[[Number], str] = "{:,}".format
) -> Callable[[str], Number]:
    def parse_within(text: str) -> Number:
        if not low <= (number := parse(text)) <= high:
            raise ValueError(f"{text!r} is out of range: it must be from {show(low)} to {show(high)}")
        return number

    return parse_within


def parse_choice(valid: Collection[str], text: str) -> str:
    word = text if text in valid else "-".join(text.lower().replace("_", " ").replace("'", "").split())
    if word not in valid:
        raise ValueError(f"unknown value {text!r}; {suggestion(word, valid)}")
    return word


def parse_switch(text: str) -> bool:
    return parse_choice(("true", "false", "yes", "no", "on", "off"), text) in ("true", "yes", "on")
