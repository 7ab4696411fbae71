"""What only a bot's author and the organisers may read of its matches."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from arena.game.hosted import HostedGame
from arena.referee.faults import Fault
from arena.report.faults import FAULTS, explanation
from arena.results.anonymous import AnonymousDatabase
from arena.results.privacy import without_paths
from arena.server.challenges import Challenge
from arena.store.reader import Database
from arena.store.records import Rotation, StoredMatch
from arena.store.result_table import ResultTable
from arena.text import ordinal, printable

_FAULTS_SHOWN = 10


class OwnFault(NamedTuple):
    match: str
    summary: str
    details: str


class OwnMatch(NamedTuple):
    id: str
    result: str
    """`won`, `drawn` or `lost`, for a first place alone, one shared with the rival, and any other. Empty if the game
    is ranked by score."""
    words: str
    stored_id: str
    forfeits: list[str]
    """`own` if the challenger forfeited it, and `rival` if the rival did."""


class Means(NamedTuple):
    """Over a bot's copies and matches."""

    place: float
    score: float


class PlayedChallenge(NamedTuple):
    matches: list[OwnMatch]
    own: Means | None = None
    rival: Means | None = None


class OwnResults:
    """Reads one participant's faults and challenges, with the ids that their matches have on the site.

    A `name` is the one that its owner entered as. A mended name reaches the results late, and may be another's by then.
    """

    def __init__(self, folder: Path, *, anonymous: bool | None) -> None:
        self._stored = Database.open(folder, allow_damage=True)
        self._public_id = AnonymousDatabase(self._stored).public_id if anonymous else str

    def close(self) -> None:
        self._stored.close()

    def benched(self, name: str, version: str | None) -> str | None:
        tries = [bot for bot in self._stored.bots.values() if (bot.entered_as, bot.version) == (name, version)]
        return without_paths(tries[-1].benched, tries) if tries and tries[-1].benched else None

    def faults(self, name: str, version: str | None, game: HostedGame) -> Iterator[OwnFault]:
        """The latest first."""
        for bot in reversed(self._stored.bots.values()):
            if (bot.entered_as, bot.version) != (name, version):
                continue
            for match in map(self._stored.match, self._stored.forfeited_by([bot.id], _FAULTS_SHOWN)):
                fault = next(fault for fault in match.faults if match.seats[fault.seat].id == bot.id)
                yield self._own_fault(match, fault, game)

    def faults_in(self, stored_id: str, name: str, game: HostedGame) -> list[OwnFault]:
        match = self._stored.match(stored_id)
        own = [fault for fault in match.faults if match.seats[fault.seat].entered_as == name]
        return [self._own_fault(match, fault, game) for fault in own]

    def _own_fault(self, match: StoredMatch, fault: Fault, game: HostedGame) -> OwnFault:
        details = without_paths(f"{fault.message}\n{explanation(fault, game, None)}", [match.seats[fault.seat]])
        return OwnFault(self._public_id(match.id), FAULTS[fault.kind].summary, printable(details))

    def challenge(self, challenge: Challenge) -> PlayedChallenge:
        game, name = self._stored.game, challenge.entered_as
        rotations = [legs for rotation in sorted(challenge.played) if (legs := self._stored.matches_of(rotation))]
        if not rotations:
            return PlayedChallenge([])
        table = ResultTable.of([Rotation(legs[0].fixture, tuple(legs), 0, game.sides) for legs in rotations], game)
        is_own = table.has_only([bot.id for bot in self._stored.bots.values() if bot.entered_as == name])
        own, rival = (
            Means(fmean(table.places[teams].flat), fmean(table.scores[teams]) / game.side_count)
            if teams.any()
            else None
            for teams in (is_own, ~is_own)
        )
        matches = [self._own_match(match, name) for legs in rotations for match in legs]
        return PlayedChallenge(matches, own, rival)

    def _own_match(self, match: StoredMatch, name: str) -> OwnMatch:
        game, public_id = self._stored.game, self._public_id(match.id)
        sides = sorted({side for side, bot in zip(game.sides, match.seats, strict=True) if bot.entered_as == name})
        forfeits = sorted({"own" if match.seats[seat].entered_as == name else "rival" for seat in match.fault_seats})
        if game.is_ranked_by_score:
            forfeited = {game.sides[seat] for seat in match.fault_seats}
            scores = ["forfeit" if side in forfeited else _score_words(match, side) for side in sides]
            return OwnMatch(public_id, "", ", ".join(scores), match.id, forfeits)
        result = _result(match.places, sides)
        places = ", ".join(map(ordinal, sorted(match.places[side] for side in sides)))
        return OwnMatch(public_id, result, result if game.side_count == 2 else places, match.id, forfeits)


def _score_words(match: StoredMatch, side: int) -> str:
    return f"scored {match.score[side]:zg}" if match.score else "no score"


def _result(places: Sequence[int], own_sides: Sequence[int]) -> str:
    first = {side for side, place in enumerate(places) if place == 1}
    if first.isdisjoint(own_sides):
        return "lost"
    return "won" if first.issubset(own_sides) else "drawn"
