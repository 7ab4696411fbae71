"""Which matches get a replay, when there are too many to publish them all."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

from arena.store.reader import Database


class Listing(NamedTuple):
    """A match without its plays."""

    id: str
    round: int
    teams: tuple[tuple[str, ...], ...]
    """Each team's one or two bots."""
    winner: int | None
    score: tuple[float, ...]
    ending: str
    """Its reason, unless that is the usual one."""
    fault: tuple[str, str] | None
    """Who forfeited, and the kind of fault."""
    rated: bool = True

    @property
    def bots(self) -> set[str]:
        return {*self.teams[0], *self.teams[1]}

    def lead(self, bot: str) -> float:
        lead = self.score[0] - self.score[1] or {0: 1, 1: -1, None: 0}[self.winner]
        return lead if bot in self.teams[0] else -lead


def list_matches(database: Database) -> list[Listing]:
    """The matches between the present versions of the bots, in schedule order."""
    teams: dict[tuple[str, ...], tuple[tuple[str, ...], ...]] = {}
    listings = []
    for match in database.matches():
        if all(bot.active for bot in match.seats):
            names = tuple(bot.name for bot in match.seats)
            if names not in teams:
                teams[names] = tuple(match.team(side, database.game.sides) for side in (0, 1))
            fault = (names[match.fault.seat], match.fault.kind) if match.fault else None
            ending = "" if match.reason == database.game.storage.usual_reason else match.reason
            result = match.winner, match.score or (0, 0), ending, fault
            listings.append(Listing(match.id, match.fixture.round, teams[names], *result, match.rated))
    return listings


def select(matches: Sequence[Listing], ranked: Sequence[str], limit: int, *, knockout: bool) -> list[Listing]:
    """At most `limit` matches, in schedule order. The `ranked` bots take turns to add their most telling one."""
    if len(matches) <= limit:
        return list(matches)
    played = defaultdict(list)
    for match in matches:
        for bot in match.bots:
            played[bot].append(match)
    chosen = {match.id for match in _last_of_each_meeting(matches)[:limit]} if knockout else set()
    places = {bot: place for place, bot in enumerate(ranked)}
    fresh = [(match for match in _by_interest(bot, played[bot], places) if match.id not in chosen) for bot in ranked]
    while len(chosen) < limit:
        for choices in fresh:
            if len(chosen) < limit and (choice := next(choices, None)):
                chosen.add(choice.id)
    return [match for match in matches if match.id in chosen]


def _last_of_each_meeting(matches: Sequence[Listing]) -> list[Listing]:
    """The final first."""
    return list({(match.round, frozenset(match.bots)): match for match in matches}.values())[::-1]


def _by_interest(bot: str, matches: Sequence[Listing], places: dict[str, int]) -> Iterator[Listing]:
    """All of a bot's matches, some of them twice. `replays.html` states this order to the reader."""
    first_faults = {match.fault: match for match in reversed(matches) if match.fault and match.fault[0] == bot}
    yield from first_faults.values()
    if finished := [match for match in matches if not match.ending]:
        yield min(finished, key=lambda match: abs(match.lead(bot)))
        yield max(finished, key=lambda match: match.lead(bot))
        yield min(finished, key=lambda match: match.lead(bot))
    rare = (match for match in matches if match.ending and not match.fault and bot in match.teams[match.winner or 0])
    yield from islice(rare, 1)
    against = defaultdict(list)
    for match in matches:
        against[match.teams[bot in match.teams[0]][0]].append(match)
    nearest_first = sorted(against, key=lambda opponent: abs(places[opponent] - places[bot]))
    for one_each in zip_longest(*(against[opponent] for opponent in nearest_first)):
        yield from filter(None, one_each)
