"""What only a bot's author and the organisers may read of its matches."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from arena.game.hosted import HostedGame
from arena.report.faults import FAULTS, explanation
from arena.results.anonymous import AnonymousDatabase
from arena.results.privacy import without_paths
from arena.server.challenges import Challenge
from arena.store.reader import Database
from arena.text import printable

_FAULTS_SHOWN = 10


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

    def faults(self, name: str, version: str | None, game: HostedGame) -> Iterator[OwnFault]:
        """The latest first."""
        for bot in reversed(self._stored.bots.values()):
            is_own = (bot.name, bot.version) == (name, version)
            for match in map(self._stored.match, self._stored.forfeited_by([bot.id], _FAULTS_SHOWN) if is_own else ()):
                fault = next(fault for fault in match.faults if match.seats[fault.seat].id == bot.id)
                details = without_paths(f"{fault.message}\n{explanation(fault, game, None)}", [bot])
                yield OwnFault(self._public_id(match.id), FAULTS[fault.kind].summary, printable(details))

    def matches_of(self, challenge: Challenge) -> Iterable[OwnMatch]:
        sides = self._stored.game.sides
        for match in (match for rotation in challenge.played for match in self._stored.matches_of(rotation)):
            own = sides[match.names.index(challenge.name)]
            result = "drawn" if match.winner is None else "won" if match.winner == own else "lost"
            yield OwnMatch(self._public_id(match.id), result)
