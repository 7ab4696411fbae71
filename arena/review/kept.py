"""The verdicts that a results folder keeps, so that replays can show them and no play is judged twice."""

import hashlib
import logging
from collections.abc import Iterable
from pathlib import Path

import msgspec

from arena import __version__
from arena.files.atomic import write_private
from arena.files.permissions import make_private_folder
from arena.game.hosted import HostedGame
from arena.review.verdicts import Verdict
from arena.store.records import BotRecord, StoredMatch

FOLDER = "reviews"

log = logging.getLogger(__name__)


class _File(msgspec.Struct):
    stamp: str
    verdicts: list[Verdict]


class KeptVerdicts:
    """Each match has a file for each bot, so that two bots can be reviewed at once."""

    def __init__(self, results: Path, game: HostedGame) -> None:
        self._folder = results / FOLDER
        self._game = game
        self._is_writable = True

    def match_ids(self) -> set[str]:
        """Of the matches that may have verdicts."""
        return {path.name.partition(".")[0] for path in self._folder.glob("*.*.json")}

    def on_match(self, match: StoredMatch) -> list[Verdict]:
        return [verdict for bot in dict.fromkeys(match.seats) for verdict in self.on_bot(match, bot)]

    def on_bot(self, match: StoredMatch, bot: BotRecord) -> list[Verdict]:
        try:
            kept = msgspec.json.decode(self._path(match, bot).read_bytes(), type=_File)
        except (OSError, msgspec.DecodeError):  # they can be worked out again
            return []
        return kept.verdicts if kept.stamp == self._stamp(match) else []

    def add(self, match: StoredMatch, bot: BotRecord, verdicts: Iterable[Verdict]) -> None:
        earlier = self.on_bot(match, bot)
        merged = {(verdict.deal, verdict.play): verdict for verdict in (*earlier, *verdicts)}
        if len(merged) == len(earlier) or not self._is_writable:
            return
        try:
            make_private_folder(self._folder)
            write_private(self._path(match, bot), msgspec.json.encode(_File(self._stamp(match), [*merged.values()])))
        except OSError as error:
            self._is_writable = False
            log.warning("Replays will not show these marks, as %s cannot be written: %s", self._folder, error.strerror)

    def _path(self, match: StoredMatch, bot: BotRecord) -> Path:
        return self._folder / f"{match.id}.{bot.id}.json"

    def _stamp(self, match: StoredMatch) -> str:
        """Verdicts hold only for the same plays before the same judge."""
        game = self._game
        judge = repr((__version__, game.version, game.options, game.opening, game.judge.caveat()))
        return hashlib.sha256(judge.encode() + match.packed).hexdigest()
