"""Replaying stored matches against the rules and the tournament's seed, and finding those that are gone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from arena.errors import InputError
from arena.games.scopa.packing import split_deals
from arena.scopa import DealRecord, IllegalPlay, Match, Play, Points, Rules
from arena.scopa.dealing import layouts
from arena.store.opening import damage_in
from arena.store.reader import Database
from arena.store.records import PairRecord, StoredMatch, match_id
from arena.store.seeds import pair_key


class Problem(NamedTuple):
    subject: str
    """Such as `match 17a`, `pair 17` or `the file`."""
    message: str


class _Mismatch(Exception):
    pass


def problems(database: Database, progress: Callable[[int, int], object]) -> Iterator[Problem]:
    """Everything that is wrong with a database. `progress` is told the pairs done and their total."""
    if damage := damage_in(database.connection, database.path, "integrity_check"):
        yield Problem("the file", f"is damaged, so no match was replayed: {damage}")
        return
    total = database.pair_count()
    for done, summary in enumerate(database.pair_summaries(), 1):
        yield from _pair_problems(database, summary)
        progress(done, total)
    for match in database.stray_matches():
        yield Problem(f"match {match}", "belongs to no stored pair")
    yield from (Problem(*missing) for missing in missing_pairs(database))


def _pair_problems(database: Database, summary: tuple[int, ...]) -> Iterator[Problem]:
    """Check the two matches of one of `Database.pair_summaries`, and then that summary against them."""
    pair, halves = summary[0], []
    for name in (match_id(pair, 0), match_id(pair, 1)):
        try:
            match = database.match(name)
            lineup = [database.bots[bot] for bot in match.fixture.lineup]
            _replay(match, database.settings.rules, pair_key(database.settings.seed, lineup, match.fixture.number))
            halves.append(match)
        except _Mismatch as mismatch:
            yield Problem(f"match {name}", str(mismatch))
        except (InputError, LookupError, TypeError, ValueError):
            yield Problem(f"match {name}", "is missing or cannot be read")
    if len(halves) == 2:
        deals = sum(bool(points) for match in halves for _, _, points, _ in split_deals(match.packed_deals))
        record = PairRecord(halves[0].fixture, (halves[0], halves[1]), deals)
        if summary[2:] != (*record.won, record.blamed(0) or 0, record.blamed(1) or 0, record.lead, deals):
            yield Problem(f"pair {pair}", "its summary, which the ratings use, does not agree with its two matches")


def _replay(stored: StoredMatch, rules: Rules, key: bytes) -> None:
    match, dealt = Match(rules, layouts(key, rules)), layouts(key, rules)
    for number, deal in enumerate(stored.deals, 1):
        if match.winner is not None:
            raise _Mismatch(f"goes on to deal {number} after it was over")
        if deal.layout != next(dealt):
            raise _Mismatch(f"the cards of deal {number} do not follow from the seed")
        _play_deal(match, deal, number)
        if deal.points is not None:
            if not match.state.is_over:
                raise _Mismatch(f"deal {number} was scored before its last card")
            if (points := match.end_deal()) != deal.points:
                raise _Mismatch(f"deal {number} is scored {_items(deal.points)}, but its plays give {_items(points)}")
        elif stored.fault is None or stored.fault.seat not in range(4):
            raise _Mismatch(f"deal {number} is cut short, but no seat is blamed")
        else:
            match.forfeit(stored.fault.seat)
    if match.winner is None:
        raise _Mismatch("ends before either team has won")
    if stored.fault and match.reason != "forfeit":
        raise _Mismatch("has a fault, but was played to its end")
    if _result(stored) != _result(match):
        raise _Mismatch(f"is stored as {_result(stored)}, but its plays give {_result(match)}")


def _play_deal(match: Match, deal: DealRecord, number: int) -> None:
    for place, (_, card, take) in enumerate(deal.plays, 1):
        try:
            match.state.play(Play(card, take))
        except IllegalPlay as error:
            raise _Mismatch(f"deal {number}, play {place}: seat {match.state.seat} {error}") from None


def _items(points: tuple[Points, Points]) -> str:
    return " and ".join("+".join(map(str, team)) for team in points)


def _result(match: Match | StoredMatch) -> str:
    return f"won by team {match.winner} at {match.score[0]}-{match.score[1]} ({match.reason})"


def missing_pairs(database: Database) -> Iterator[tuple[str, str]]:
    """What is missing, and how that is known."""
    if next(database.rows("SELECT count(*) FROM sqlite_master WHERE name = 'written_pairs'"))[0]:
        for (pair,) in database.rows("SELECT id FROM written_pairs EXCEPT SELECT id FROM pairs"):
            yield f"pair {pair}", "was stored, and has been deleted"
    else:
        yield from _inferred(database)


def _inferred(database: Database) -> Iterator[tuple[str, str]]:
    """Release 1.0 kept no list of its pairs, but its clock counted every move, stored or not."""
    lineups = {lineup: seats for lineup, *seats in database.lineups()}
    stored = Counter(summary[1] for summary in database.pair_summaries())
    unstored = Counter({bot: sum(moves for _, moves in database.think_times(bot)) for bot in database.bots})
    for match in database.matches():
        unstored.subtract(match.seats[seat].id for deal in match.deals for seat, _, _ in deal.moves)
        unstored.subtract([match.seats[match.fault.seat].id] if match.fault else [])
    # Benching a bot drops the pairs that were played ahead, and with them its opponents' moves.
    dropped = {bot for (bot,) in database.rows("SELECT id FROM bots WHERE benched IS NOT NULL")}
    excused = {
        bot for seats in lineups.values() if any(unstored[each] > 0 for each in dropped & {*seats}) for bot in seats
    }
    for lineup, seats in lineups.items():
        is_short = 2 * stored[lineup] < database.settings.matches
        has_lost_moves = excused.isdisjoint(seats) and all(unstored[bot] > 0 for bot in seats)
        if dropped.isdisjoint(seats) and (not stored[lineup] or (is_short and has_lost_moves)):
            names = ", ".join(dict.fromkeys(database.bots[bot].name for bot in seats))
            yield f"a pair of {names}", "was played and is not stored: it was deleted, or the host failed during it"
