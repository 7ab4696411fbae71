"""A game as the arena holds it: its rules under the chosen options, with their storage, display and judge."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from arena.errors import InputError
from arena.game import sampling
from arena.game.display import Display
from arena.game.errors import GameError, guarded
from arena.game.game import Game, SimultaneousGame
from arena.game.house import RANDOM, HouseBot
from arena.game.judge import Judge
from arena.game.options import Options
from arena.game.own_viewer import OwnViewer
from arena.game.records import GameRecord
from arena.game.storage import Storage
from arena.game.traits import count_sides, is_ranked_by_score, may_have_scores
from arena.text import one_line, suggestion
from arena.units import parse_choice

MAX_SEATS = 16


class Parts(NamedTuple):
    """What a game may bring besides its rules, as its attribute `arena_parts`. This may change between releases."""

    options: type[Options] = Options
    storage: type[Storage] = Storage
    display: type[Display] = Display
    house_bots: Mapping[str, HouseBot] = {"random": RANDOM}
    quick_house_bots: Sequence[str] = ("random",)
    """Those that play when nobody names any."""
    starters: Path | None = None
    """A folder with its own starter for every language, laid out as bots/starters/any/ is."""
    starter: Path | None = None
    """Its own starter in one language: a file or a folder."""
    rules_page: str = ""
    """In Markdown."""
    folder: Path | None = None
    """Where it was read from, if it is a folder."""
    runner: Path | None = None
    """A script that speaks the protocol for a Python entry, whose main file it is given. It runs in the sandbox."""
    viewer: type[OwnViewer] | None = None
    replays: int = 600
    """How many a report usually holds."""
    opening: int | None = None
    """Its usual opening. None leaves that to the arena."""
    judge: type[Judge] = Judge


class HostedGame:
    """A game with its options and parts. It never changes: each `with_` method gives another.

    `version` is the hash of its rules or its package's version, and `source` its file's text or its folder's zip.
    `opening` is how many plays of each match are made at random.
    """

    def __init__(
        self, rules: Game, version: str = "", source: bytes | None = None, opening: int = 0, parts: Parts | None = None
    ) -> None:
        self.rules, self.version, self.source, self.opening = rules, version, source, opening
        self.name, self.title, self.options, self.presets = rules.name, rules.title, rules.options, rules.presets
        self.sides = _checked_sides(rules)
        self.side_count = count_sides(rules)
        self.has_chance, self.max_lead, self.stakes_vary = rules.has_chance, rules.max_lead, rules.stakes_vary
        self.is_ranked_by_score = is_ranked_by_score(rules)
        self.is_simultaneous = isinstance(rules, SimultaneousGame)
        self.parts: Parts = parts or getattr(rules, "arena_parts", Parts())
        self._options = self.parts.options(rules)
        self.storage = self.parts.storage(rules, opening)
        self.display = self.parts.display(rules, self.storage)
        self.judge = self.parts.judge(rules, self.storage, opening)
        self.viewer = self.parts.viewer(rules, self.storage) if self.parts.viewer else None

    @property
    def has_margin(self) -> bool:
        """Whether one side's lead over the other is measured in points."""
        return self.side_count == 2 and self.max_lead is not None

    @property
    def may_have_scores(self) -> bool:
        return may_have_scores(self.rules)

    @property
    def private_paths(self) -> list[Path]:
        """What bots must not be able to read. A folder may hold secrets, such as a task's answers."""
        return [self.parts.folder] if self.parts.folder else []

    def description(self) -> str:
        return self.display.description()

    def record(self) -> GameRecord:
        return GameRecord(
            name=self.name,
            version=self.version,
            is_file=self.source is not None,
            title=self.title,
            sides=self.sides,
            has_chance=self.has_chance,
            max_lead=self.max_lead,
            stakes_vary=self.stakes_vary,
            ranked_by=self.rules.ranked_by,
            min_score=self.rules.min_score,
            is_simultaneous=self.is_simultaneous,
            is_folder=self.parts.folder is not None,
        )

    def hello(self) -> bytes:
        session = self.storage.start_session(b"", 0)
        try:
            return session.hello()
        finally:
            self.storage.close_session(session)

    def require_table(self, name: str) -> None:
        if name not in self.storage.table_names:
            raise InputError(f"{self.name} has no table of {name}")

    # Options. These raise `ValueError`.

    def option_values(self) -> dict[str, Any]:
        return self._options.values()

    def parse_option(self, option: str, text: str) -> Any:
        return self._options.parse(option, text)

    def configured(self, preset: str | None, options: Mapping[str, str]) -> Self:
        """Under a preset, if one is given, and then these options as typed."""
        chosen = dict(self.options)
        if preset is not None:
            if not self.presets:
                raise ValueError(f"{self.name} has no presets")
            chosen = {**type(self.rules).options, **self.presets[parse_choice(self.presets, preset)]}
        for option, text in options.items():
            if option not in self.option_values():
                hint = suggestion(option, self.option_values()) if self.option_values() else "it has none"
                raise ValueError(f"{self.name} has no option '{one_line(option, 60)}'; {hint}")
            chosen[option] = self.parse_option(option, text)
        return self.with_options(chosen)

    def with_options(self, options: Mapping[str, Any]) -> Self:
        try:
            return self.with_rules(options=self._options.checked(options))
        except GameError as error:
            if type(error.__cause__) is ValueError:  # that is how a game refuses a value
                raise ValueError(one_line(str(error.__cause__))) from None
            raise

    def with_opening(self, plays: int) -> Self:
        self._options.check_opening(plays)
        return type(self)(self.rules, self.version, self.source, plays, self.parts)

    def with_rules(self, **attributes: Any) -> Self:
        """With other values for some attributes of its rules."""
        rules = copy.copy(self.rules)
        vars(rules).update(attributes)
        return guarded(self.name, type(self), rules, self.version, self.source, self.opening, self.parts)

    def ready_to_play(self, opening: int | None) -> Self:
        """With that opening or else the usual one, and set to store its pictures if its matches do not repeat."""
        stores_plays = self.parts.storage is Storage and self.rules.is_repeatable
        game = self.with_rules(is_repeatable=sampling.seems_repeatable(self.rules)) if stores_plays else self
        opening = self.parts.opening if opening is None else opening
        return game.with_opening(sampling.usual_opening(game.rules) if opening is None else opening)


def _checked_sides(rules: Game) -> tuple[int, ...]:
    sides = tuple(rules.sides) if isinstance(rules.sides, tuple | list | range) else ()
    if not 1 <= len(sides) <= MAX_SEATS or set(sides) != set(range(len(set(sides)))):
        raise GameError(
            f"`sides` of {rules.name} must give the side of each of 1 to {MAX_SEATS} seats, numbered from 0 with no "
            f"gaps, such as (0, 1, 2, 3) or (0, 1, 0, 1), not {one_line(repr(rules.sides), 80)}"
        )
    return tuple(map(int, sides))
