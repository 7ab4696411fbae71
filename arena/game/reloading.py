"""Finding a game again from its record: in a results folder, or on another machine."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from arena.errors import HostError, InputError
from arena.game.finding import game_in_file, game_in_folder, installed_game, own_games
from arena.game.game import Game, SimultaneousGame
from arena.game.hosted import HostedGame, Parts
from arena.game.records import GameRecord

log = logging.getLogger(__name__)


def stored_game(record: GameRecord, options: Mapping[str, Any], opening: int) -> HostedGame:
    """A folder's game as far as reading needs it. Only the arena's own code runs, whatever the folder names."""
    if record.name in own_games() and not record.version:
        return installed_game(record.name).with_options(options).with_opening(opening)
    rules = SimultaneousGame() if record.is_simultaneous else Game()
    for name in ("name", "title", "sides", "has_chance", "max_lead", "min_score", "stakes_vary", "ranked_by"):
        setattr(rules, name, getattr(record, name))
    rules.options = options
    parts = Parts(folder=record.copy_in("") if record.is_folder else None)
    return HostedGame(rules, record.version, b"" if record.is_file else None, opening, parts)


def load_stored_game(
    record: GameRecord, options: Mapping[str, Any], opening: int, given: HostedGame | None
) -> HostedGame:
    """A folder's game with its rules: the one `given`, or else the installed one of its name."""
    if given is None and (record.is_file or record.name.lower().endswith(".py")):
        raise InputError(
            f"these results are of {record.name}, which was given as a {record.form}: "
            f"add --game {record.form.upper()}. "
            f"They keep a copy, {record.copy_in('').name}, which is a program: use it if you trust them"
        )
    game = given or installed_game(record.name)
    difference = game_difference(record, game.record())
    if game.name != record.name:
        raise InputError(f"these results are of another game: {difference}")
    if difference:  # a mended picture or a newer package must not lock the replays away
        log.warning("The game has changed since these matches were played: %s", difference)
    return game.with_options(options).with_opening(opening)


def game_difference(stored: GameRecord, wanted: GameRecord) -> str | None:
    if stored.name != wanted.name:
        return f"game is {stored.name}, not {wanted.name}"
    if stored.version != wanted.version:
        what = f"{stored.form} has the hash" if stored.is_file else "version is"
        return f"the game {stored.name}'s {what} {stored.version or 'built in'}, not {wanted.version or 'built in'}"
    return None


class SentGame(msgspec.Struct, frozen=True):
    """A game as it goes to another machine. A file or folder goes along, and anything else must be installed there."""

    record: GameRecord
    options: dict[str, Any]
    opening: int
    source: bytes | None
    is_repeatable: bool
    folder: str | None

    @classmethod
    def of(cls, game: HostedGame) -> SentGame:
        folder = str(game.parts.folder) if game.parts.folder else None
        return cls(game.record(), dict(game.options), game.opening, game.source, game.rules.is_repeatable, folder)

    def load(self) -> HostedGame:
        if self.source is None:
            game = installed_game(self.record.name)
        elif self.folder is None:
            game = game_in_file(self.source, self.record.name)
        else:
            game = game_in_folder(self.source, Path(self.folder))
        if difference := game_difference(game.record(), self.record):
            raise HostError(f"it has another game: {difference}")
        return game.with_options(self.options).with_opening(self.opening).with_rules(is_repeatable=self.is_repeatable)
