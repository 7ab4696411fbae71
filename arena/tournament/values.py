"""Reading one setting from text, the same way in a file and in a flag. Each parser raises `ValueError`."""

import unicodedata
from collections.abc import Callable, Mapping
from typing import Any

from arena.errors import InputError
from arena.text import printable
from arena.units import parse_count, parse_duration, parse_size, parse_switch, show_duration, show_size, within

_DAY = 86_400.0
_SIZES = ("memory", "disk", "reply_length", "log_size", "log_kept", "notes_kept", "entry_size", "package_size")


def parse_name(text: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(text.split()))
    if not 0 < len(name) <= 80 or printable(name) != name:
        raise ValueError(f"{text!r} is not a name: use 1 to 80 printable characters")
    return name


def _parse_seed(text: str) -> str:
    if not text.strip() or not text.isprintable() or text.lower() in ("null", "none", "~", "random"):
        raise ValueError(f"{text!r} is not a seed: give any number or word, or leave it out to draw a secret one")
    return text.strip()


LIMITS: dict[str, Callable[[str], Any]] = {
    "move_time": within(parse_duration, 0.001, _DAY, show_duration),
    "time_bank": within(parse_duration, 0.0, _DAY, show_duration),
    "start_time": within(parse_duration, 0.001, _DAY, show_duration),
    "build_time": within(parse_duration, 0.001, _DAY, show_duration),
    "memory": within(parse_size, 16 << 20, 1 << 40, show_size),
    "disk": within(parse_size, 1 << 20, 1 << 40, show_size),
    "threads": within(parse_count, 1, 4096),
    "reply_length": within(parse_size, 256, 16 << 20, show_size),
    "log_size": within(parse_size, 1 << 10, 1 << 40, show_size),
    "log_kept": within(parse_size, 1 << 10, 64 << 20, show_size),
    "notes_kept": within(parse_size, 0, 1 << 40, show_size),
    "entry_size": within(parse_size, 1 << 10, 64 << 30, show_size),
    "package_size": within(parse_size, 1 << 10, 1 << 40, show_size),
    "install_time": within(parse_duration, 0.001, _DAY, show_duration),
}
SETTINGS: dict[str, Callable[[str], Any]] = {
    "name": parse_name,
    "seed": _parse_seed,
    "matches": within(parse_count, 1, 10_000_000),
    "jobs": within(parse_count, 1, 1024),
    "rounds": within(parse_count, 1, 1000),
    "opening": within(parse_count, 0, 1000),
    "packages": parse_switch,
    **LIMITS,
}


def parse_flags(flags: Mapping[str, Any]) -> dict[str, Any]:
    """The flags that were given. A program may give a number for the text: seconds, bytes or a count."""
    given = {name: value for name, value in flags.items() if value is not None}
    for name in given.keys() & SETTINGS.keys():
        is_bytes = name in _SIZES and isinstance(given[name], int)
        try:
            given[name] = SETTINGS[name](f"{given[name]}{'b' * is_bytes}")
        except ValueError as error:
            raise InputError(f"{name}: {error}") from None
    return given
