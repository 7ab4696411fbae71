"""Replaying stored matches against the rules and the tournament's seed, and finding those that are gone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from arena.errors import InputError
from arena.game import Game
from arena.store.opening import damage_in
from arena.store.reader import Database
from arena.store.records import PairRecord, match_id


class Problem(NamedTuple):
    subject: str
    """Such as `match 17a`, `pair 17` or `the file`."""
    message: str


def problems(database: Database, game: Game, progress: Callable[[int, int], object]) -> Iterator[Problem]:
    """Everything that is wrong with a database. `progress` is told the pairs done and their total."""
    if damage := damage_in(database.connection, database.path, "integrity_check"):
        yield Problem("the file", f"is damaged, so no match was replayed: {damage}")
        return
    total = database.pair_count()
    for done, summary in enumerate(database.pair_summaries(), 1):
        yield from _pair_problems(database, game, summary)
        progress(done, total)
    for match in database.stray_matches():
        yield Problem(f"match {match}", "belongs to no stored pair")
    yield from (Problem(*missing) for missing in missing_pairs(database))


def _pair_problems(database: Database, game: Game, summary: tuple[Any, ...]) -> Iterator[Problem]:
    """Check the two matches of one of `Database.pair_summaries`, and then that summary against them."""
    pair, halves, units = summary[0], [], 0
    for name in (match_id(pair, 0), match_id(pair, 1)):
        try:
            match = database.match(name)
            problem, finished = game.problem_in(match, database.key_of(match.fixture))
        except (InputError, LookupError, TypeError, ValueError):
            problem = "is missing or cannot be read"
        if problem:
            yield Problem(f"match {name}", problem)
        else:
            halves.append(match)
            units += finished
    if len(halves) == 2:
        record = PairRecord(halves[0].fixture, (halves[0], halves[1]), units, tuple(game.sides))
        if summary[2:] != (*record.won, record.blamed(0) or 0, record.blamed(1) or 0, record.lead, units):
            yield Problem(f"pair {pair}", "its summary, which the ratings use, does not agree with its two matches")


def missing_pairs(database: Database) -> Iterator[tuple[str, str]]:
    """What is missing, and how that is known."""
    if database.format > 1:
        for (pair,) in database.rows("SELECT id FROM written_pairs EXCEPT SELECT id FROM pairs"):
            yield f"pair {pair}", "was stored, and has been deleted"
    else:
        yield from _inferred(database)


def _inferred(database: Database) -> Iterator[tuple[str, str]]:
    """Format 1 keeps no list of its pairs, but its clock counts every move, stored or not."""
    lineups = {lineup: seats for lineup, *seats in database.lineups()}
    stored = Counter(summary[1] for summary in database.pair_summaries())
    unstored = Counter({bot: sum(moves for _, moves in database.think_times(bot)) for bot in database.bots})
    for match in database.matches():
        unstored.subtract(match.seats[seat].id for seat, _ in database.game.replies_in(match.packed))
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
