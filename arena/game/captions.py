"""What has just been played, in words, as one seat may know it."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from arena.game.frames import Position, commentary_of
from arena.game.game import Game
from arena.text import one_line

Line = list[str | int]
"""A number stands for whoever is in that seat."""

_SEAT = re.compile(r"\b[Ss]eat (\d+)\b")


def caption_of(
    rules: Game,
    position: Position,
    plays: Sequence[Mapping[str, Any]],
    viewer: int | None,
    first_number: int | None = None,
    *,
    is_opening: bool = False,
) -> list[Line]:
    """Of the step that led to a position: the game's own commentary, or else a line for each of its `plays`."""
    if not plays:
        return [["A seat that forfeited is out."]]
    if commentary := commentary_of(position, viewer).strip():
        lines = [_with_seats(one_line(line, 400), len(rules.sides)) for line in commentary.splitlines()]
        if is_opening:
            lines[0].append(" (random opening)")
        return lines + [["A stand-in played for ", made["seat"], "."] for made in plays if "stand_in" in made]
    lines = []
    for place, made in enumerate(plays):
        number = "" if first_number is None else f"{first_number + place}. "
        role = "The random opening for " if is_opening else "The stand-in for " if "stand_in" in made else ""
        is_seen = rules.plays_are_public or viewer in (None, made["seat"])
        lines.append([number + role, made["seat"], f" plays {play_words(made['play']) if is_seen else 'unseen'}"])
    return lines


def _with_seats(text: str, seats: int) -> Line:
    line: Line = []
    end = 0
    for found in _SEAT.finditer(text):
        if int(found[1]) < seats:
            line += [text[end : found.start()], int(found[1])]
            end = found.end()
    return [*line, text[end:]]


def line_text(line: Line, names: Sequence[str]) -> str:
    return "".join(part if isinstance(part, str) else names[part] for part in line)


def seat_names_of(rules: Game) -> list[str]:
    """Such as "White", or else "seat 0"."""
    return own_seat_names(rules) or [f"seat {seat}" for seat in range(len(rules.sides))]


def own_seat_names(rules: Game) -> list[str]:
    """Empty unless the game names every seat. It may name more, if an option says how many play."""
    names, seats = rules.seat_names, len(rules.sides)
    is_enough = isinstance(names, Sequence) and len(names) >= seats
    return [one_line(str(name), 20) for name in names[:seats]] if is_enough else []


def play_words(play: object) -> str:
    """A play for a person: its `name` if it has one, and otherwise its fields. `check_play` may give any JSON."""
    if not isinstance(play, dict) or not play:
        return one_line(_value_words(play))
    if isinstance(play.get("name"), str) and play["name"].strip():
        return one_line(play["name"])
    return one_line(
        ", ".join(field if value is True else f"{field} {_value_words(value)}" for field, value in play.items())
    )


def _value_words(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
