"""What only a bot's author and the organisers may read of its matches."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from arena.game import Game
from arena.report.faults import FAULTS, explanation
from arena.results.anonymous import AnonymousDatabase
from arena.results.privacy import without_paths
from arena.server.challenges import Challenge
from arena.store.reader import Database
from arena.store.records import match_id
from arena.text import printable

_FAULTS_SHOWN = 10
_FAULTS = """SELECT match FROM faults CROSS JOIN pairs ON pairs.id = match / 2
             WHERE CASE match % 2 WHEN 0 THEN blame_a ELSE blame_b END = ? ORDER BY match DESC LIMIT ?"""


class OwnFault(NamedTuple):
    match: str
    summary: str
    details: str


class OwnMatch(NamedTuple):
    id: str
    result: str


class OwnResults:
    """Its matches' ids are the public ones, which an anonymous site draws differently."""

    def __init__(self, folder: Path, *, anonymous: bool | None) -> None:
        self._stored = Database.open(folder, allow_damage=True)
        self._public_id = AnonymousDatabase(self._stored).public_id if anonymous else str

    def close(self) -> None:
        self._stored.close()

    def benched(self, name: str, version: str | None) -> str | None:
        tries = [bot for bot in self._stored.bots.values() if (bot.name, bot.version) == (name, version)]
        return without_paths(tries[-1].benched, tries) if tries and tries[-1].benched else None

    def faults(self, name: str, version: str | None, game: Game) -> Iterator[OwnFault]:
        """The latest first."""
        for bot in reversed(self._stored.bots.values()):
            rows = (
                self._stored.rows(_FAULTS, bot.id, _FAULTS_SHOWN) if (bot.name, bot.version) == (name, version) else ()
            )
            for (row,) in rows:
                match = self._stored.match(match_id(*divmod(row, 2)))
                assert match.fault
                details = without_paths(f"{match.fault.message}\n{explanation(match.fault, game, None)}", [bot])
                yield OwnFault(self._public_id(match.id), FAULTS[match.fault.kind].summary, printable(details))

    def matches_of(self, challenge: Challenge) -> Iterable[OwnMatch]:
        sides = self._stored.game.sides
        for match in (self._stored.match(match_id(pair, half)) for pair in challenge.played for half in (0, 1)):
            own = sides[match.names.index(challenge.name)]
            result = "drawn" if match.winner is None else "won" if match.winner == own else "lost"
            yield OwnMatch(self._public_id(match.id), result)
