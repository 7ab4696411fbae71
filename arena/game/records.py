"""What a game and the rest of the arena pass to each other."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from msgspec import Struct

from arena.text import slug


class GameRecord(Struct, frozen=True):
    """What a results folder says of its game: enough for standings and exports, without the game's code."""

    name: str = "scopa"
    version: str = ""
    """The hash of its rules' files, or its package's version. Empty for a game that is part of the arena."""
    is_file: bool = False
    """Whether it was given by its path, as a folder is too."""
    title: str = "Scopa"
    sides: tuple[int, ...] = (0, 1, 0, 1)
    has_chance: bool = True
    max_lead: float | None = None
    stakes_vary: bool = False
    ranked_by: str | None = None
    min_score: float | None = None
    is_simultaneous: bool = False
    is_folder: bool = False

    @property
    def side_count(self) -> int:
        return max(self.sides) + 1

    @property
    def form(self) -> str:
        """What a game that has a path is called."""
        return "folder" if self.is_folder else "file"

    def copy_in(self, folder: Path | str) -> Path:
        """Where a results folder keeps what it was played from. Only `--game` ever runs it."""
        return Path(folder, f"game-{slug(self.version)}.{'zip' if self.is_folder else 'py'}")

    def flag(self, folder: Path | str) -> str:
        """What a command that needs the rules must add, to read this folder."""
        return f" --game {shlex.quote(str(self.copy_in(folder)))}" if self.is_file else ""


class Result(NamedTuple):
    """A match that has ended, ready to store."""

    places: tuple[int, ...]
    score: tuple[float, ...] | None
    reason: str
    packed: bytes
    """Its plays, in the game's own encoding."""
    units: int
    """How many of the game's `unit` were played to their end."""


class Place(NamedTuple):
    """Where a play stands in its match. Both count from 1."""

    deal: int | None
    """None in a game without deals."""
    play: int

    def __str__(self) -> str:
        return f"play {self.play}" if self.deal is None else f"deal {self.deal}, play {self.play}"


class Event(NamedTuple):
    """What a bot did in a match."""

    seat: int
    reply: bytes | None
    """None for a forfeit."""


class PlayedMatch(Protocol):
    """A stored match, as a game sees it."""

    @property
    def id(self) -> str: ...
    @property
    def winner(self) -> int | None: ...
    @property
    def places(self) -> tuple[int, ...]: ...
    @property
    def score(self) -> tuple[float, ...] | None: ...
    @property
    def reason(self) -> str: ...
    @property
    def packed(self) -> bytes: ...
    @property
    def fault_seats(self) -> list[int]:
        """In the order that they forfeited."""

    @property
    def names(self) -> list[str]:
        """The bots, by seat."""

    @property
    def rated(self) -> bool: ...


Cells = Callable[[tuple[object, ...]], bytes]
"""Turns some values into cells of CSV, with no line's end."""


class DataTable(NamedTuple):
    """Plain rows, for the commands, which cannot wait for pandas to load."""

    row_type: type[Any]
    rows: Iterable[Any]
    as_csv: Callable[[Cells], Iterable[bytes]] | None = None
    """A quicker way to the rows' CSV, to be used in place of `rows`."""

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.row_type._fields)


class TextTable(NamedTuple):
    """A table for a person. Its first column is a name, and the others are figures."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]


class DuelDetails(NamedTuple):
    """Where a duel was won."""

    points: tuple[dict[str, float], dict[str, float]]
    """Each bot's mean points by item."""
    swings: list[Any]
    """The moments that mattered most, each as something that msgspec can turn into JSON."""
