"""Which matches get a replay, when there are too many to publish them all."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

from arena.game.outcome import winner_of
from arena.store.reader import Database


class Listing(NamedTuple):
    """A match without its plays."""

    id: str
    round: int
    teams: tuple[tuple[str, ...], ...]
    """Each side's one or two bots."""
    places: tuple[int, ...]
    score: tuple[float, ...] | None
    ending: str
    """Its reason, unless that is the usual one."""
    faults: tuple[tuple[str, str], ...]
    """Who forfeited, and the kind of fault."""
    rated: bool = True

    @property
    def bots(self) -> set[str]:
        return {bot for team in self.teams for bot in team}

    @property
    def winner(self) -> int | None:
        return winner_of(self.places)

    @property
    def order(self) -> list[int]:
        """The sides, from the first to the last."""
        return sorted(range(len(self.places)), key=self.places.__getitem__)

    def lead(self, bot: str) -> float:
        """Over its best rival, in points or else in places. Without a rival it is the bot's own score."""
        own = next(side for side in self.order if bot in self.teams[side])
        rival = next((side for side in self.order if bot not in self.teams[side]), None)
        if rival is None:
            return self.score[own] if self.score else 0
        points = self.score[own] - self.score[rival] if self.score else 0
        return points or self.places[rival] - self.places[own]


def list_matches(database: Database) -> list[Listing]:
    """The matches between the present versions of the bots, in schedule order."""
    game = database.game
    teams: dict[tuple[str, ...], tuple[tuple[str, ...], ...]] = {}
    listings = []
    for match in database.matches():
        if all(bot.active for bot in match.seats):
            names = tuple(bot.name for bot in match.seats)
            if names not in teams:
                teams[names] = tuple(match.team(side, game.sides) for side in range(game.side_count))
            faults = tuple((names[fault.seat], fault.kind) for fault in match.faults)
            ending = "" if match.reason == game.storage.usual_reason else match.reason
            result = match.places, match.score, ending, faults
            listings.append(Listing(match.id, match.fixture.round, teams[names], *result, match.rated))
    return listings


def select(
    matches: Sequence[Listing],
    ranked: Sequence[str],
    limit: int,
    *,
    knockout: bool,
    wanted: Mapping[str, Sequence[str]] = {},
) -> list[Listing]:
    """At most `limit` matches, in schedule order. The `ranked` bots take turns to add their most telling one.

    `wanted` has the ids of the matches with each bot's costliest plays.
    """
    if len(matches) <= limit:
        return list(matches)
    played = defaultdict(list)
    for match in matches:
        for bot in match.bots:
            played[bot].append(match)
    chosen = {match.id for match in _last_of_each_meeting(matches)[:limit]} if knockout else set()
    places = {bot: place for place, bot in enumerate(ranked)}
    in_order = (_by_interest(bot, played[bot], places, wanted.get(bot, ())) for bot in ranked)
    fresh = [(match for match in own if match.id not in chosen) for own in in_order]
    while len(chosen) < limit:
        for choices in fresh:
            if len(chosen) < limit and (choice := next(choices, None)):
                chosen.add(choice.id)
    return [match for match in matches if match.id in chosen]


def _last_of_each_meeting(matches: Sequence[Listing]) -> list[Listing]:
    """The final first."""
    return list({(match.round, frozenset(match.bots)): match for match in matches}.values())[::-1]


def _by_interest(
    bot: str, matches: Sequence[Listing], places: dict[str, int], wanted: Sequence[str]
) -> Iterator[Listing]:
    """All of a bot's matches, some of them twice. `replays.html` states this order to the reader."""
    first_faults = {fault: match for match in reversed(matches) for fault in match.faults if fault[0] == bot}
    yield from first_faults.values()
    yield from (match for each in wanted for match in matches if match.id == each)
    if finished := [match for match in matches if not match.ending and not match.faults]:
        if len(finished[0].teams) > 1:
            yield min(finished, key=lambda match: abs(match.lead(bot)))
        yield max(finished, key=lambda match: match.lead(bot))
        yield min(finished, key=lambda match: match.lead(bot))
    rare = (match for match in matches if match.ending and not match.faults and bot in match.teams[match.order[0]])
    yield from islice(rare, 1)
    against = defaultdict(list)
    for match in matches:
        for opponent in {team[0] for team in match.teams if bot not in team} or {bot}:
            against[opponent].append(match)
    nearest_first = sorted(against, key=lambda opponent: (abs(places[opponent] - places[bot]), places[opponent]))
    for one_each in zip_longest(*(against[opponent] for opponent in nearest_first)):
        yield from filter(None, one_each)
