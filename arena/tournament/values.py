"""Reading one setting from text, the same way in a file and in a flag. Each parser raises `ValueError`."""

import unicodedata
from collections.abc import Callable, Collection
from typing import Any, TypeVar

from arena.scopa import PRESETS, Rules
from arena.text import printable, suggestion
from arena.units import parse_count, parse_duration, parse_size, show_duration, show_size

Number = TypeVar("Number", int, float)
_DAY = 86_400.0


def _within(
    parse: Callable[[str], Number], low: Number, high: Number, show: Callable[[Number], str] = "{:,}".format
) -> Callable[[str], Number]:
    def parse_within(text: str) -> Number:
        if not low <= (number := parse(text)) <= high:
            raise ValueError(f"{text!r} is out of range: it must be from {show(low)} to {show(high)}")
        return number

    return parse_within


def parse_choice(valid: Collection[str], text: str) -> str:
    word = "-".join(text.lower().replace("_", " ").replace("'", "").split())
    if word not in valid:
        raise ValueError(f"unknown value {text!r}; {suggestion(word, valid)}")
    return word


def parse_preset(text: str) -> Rules:
    return PRESETS[parse_choice(PRESETS, text)]


def parse_name(text: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(text.split()))
    if not 0 < len(name) <= 80 or printable(name) != name:
        raise ValueError(f"{text!r} is not a name: use 1 to 80 printable characters")
    return name


def _parse_seed(text: str) -> str:
    if not text.strip() or not text.isprintable() or text.lower() in ("null", "none", "~", "random"):
        raise ValueError(f"{text!r} is not a seed: give any number or word, or leave it out to draw a secret one")
    return text.strip()


def _parse_switch(text: str) -> bool:
    return parse_choice(("true", "false", "yes", "no", "on", "off"), text) in ("true", "yes", "on")


RULE_OPTIONS: dict[str, Callable[[str], Any]] = {
    "target": _within(parse_count, 1, 1000),
    "table_cards": lambda text: int(parse_choice(("0", "4"), text)),
    **dict.fromkeys(("ace_sweeps", "ace_scopa", "ace_takes_itself", "ace_takes_only_ace", "napula"), _parse_switch),
}
LIMITS: dict[str, Callable[[str], Any]] = {
    "move_time": _within(parse_duration, 0.001, _DAY, show_duration),
    "time_bank": _within(parse_duration, 0.0, _DAY, show_duration),
    "start_time": _within(parse_duration, 0.001, _DAY, show_duration),
    "build_time": _within(parse_duration, 0.001, _DAY, show_duration),
    "memory": _within(parse_size, 16 << 20, 1 << 40, show_size),
    "threads": _within(parse_count, 1, 4096),
    "reply_length": _within(parse_size, 256, 16 << 20, show_size),
    "log_size": _within(parse_size, 1 << 10, 1 << 40, show_size),
    "log_kept": _within(parse_size, 1 << 10, 64 << 20, show_size),
}
SETTINGS: dict[str, Callable[[str], Any]] = {
    "name": parse_name,
    "rules": parse_preset,
    "seed": _parse_seed,
    "matches": _within(parse_count, 1, 10_000_000),
    "jobs": _within(parse_count, 1, 1024),
    "rounds": _within(parse_count, 1, 1000),
    "target": RULE_OPTIONS["target"],
    **LIMITS,
}
