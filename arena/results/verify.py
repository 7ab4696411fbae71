"""Replaying stored matches against the rules and the tournament's seed, and finding those that are gone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from arena.errors import InputError
from arena.game.hosted import HostedGame
from arena.game.outcome import ranks
from arena.store.reader import Database
from arena.store.records import LADDER, counts_for_ratings, match_id


class Problem(NamedTuple):
    subject: str
    """Such as `match 17a`, `pair 17` or `the file`."""
    message: str


UNCHECKED = "the game does not play the same way twice"


def problems(database: Database, game: HostedGame, progress: Callable[[int, int], object]) -> Iterator[Problem]:
    """Everything that is wrong with a database, or `UNCHECKED`. `progress` is told the rotations done, and of all."""
    if damage := database.damage():
        yield Problem("the file", f"is damaged, so no match was replayed: {damage}")
        return
    total = database.rotation_count()
    for done, (rotation, _, _, units) in enumerate(database.rotation_rows(), 1):
        yield from _rotation_problems(database, game, rotation, units)
        progress(done, total)
    for match in database.stray_matches():
        yield Problem(f"match {match}", f"belongs to no stored {rotation_word(game)}")
    if database.format == 1:
        yield from (Problem(*missing) for missing in _inferred(database))
    for rotation in database.deleted_rotations():
        yield Problem(f"{rotation_word(game)} {rotation}", "was stored, and has been deleted")


def ranked_matches(database: Database) -> int:
    """How many the standings rest on. On a ladder, those are only the matches among the present versions."""
    if database.settings.format != LADDER:
        return database.counted_matches
    sides = database.game.side_count
    tables = ((number, [database.bots[bot] for bot in lineup]) for number, lineup in database.lineups())
    ranked = (number for number, bots in tables if counts_for_ratings(bots, sides) and all(bot.active for bot in bots))
    return sides * database.count_rotations(ranked)


def rotation_word(game: HostedGame) -> str:
    return "pair" if game.side_count == 2 else "rotation"


def _rotation_problems(database: Database, game: HostedGame, rotation: int, units: int) -> Iterator[Problem]:
    found = []
    for name in (match_id(rotation, leg) for leg in range(game.side_count)):
        problem: str | None = UNCHECKED
        try:
            match = database.match(name)
            if match.places != ranks(match.places):
                problem = "has impossible places"
            elif game.storage.can_play_again(match.packed):
                problem, finished = game.storage.problem_in(match, database.key_of(match.fixture))
                units -= finished
        except (InputError, LookupError, TypeError, ValueError):
            problem = "is missing or cannot be read"
        found += [Problem(f"match {name}", problem)] if problem else []
    yield from found
    if units and not found:
        yield Problem(f"{rotation_word(game)} {rotation}", "its summary does not agree with its matches")


def _inferred(database: Database) -> Iterator[tuple[str, str]]:
    """The pairs that a folder of format 1 has lost.

    Format 1 keeps no list of its pairs, but its clock counts every move, stored or not.
    """
    lineups = dict(database.lineups())
    stored = Counter(lineup for _, lineup, _, _ in database.rotation_rows())
    unstored = Counter({bot: sum(moves for _, moves in database.think_times(bot)) for bot in database.bots})
    for match in database.matches():
        unstored.subtract(match.seats[seat].id for seat, _ in database.game.storage.replies_in(match.packed))
        unstored.subtract([match.seats[match.fault.seat].id] if match.fault else [])
    # Benching a bot drops the pairs that were played ahead, and with them its opponents' moves.
    dropped = set(database.benched_at())
    excused = {
        bot for seats in lineups.values() if any(unstored[each] > 0 for each in dropped & {*seats}) for bot in seats
    }
    for lineup, seats in lineups.items():
        is_short = 2 * stored[lineup] < database.settings.matches
        has_lost_moves = excused.isdisjoint(seats) and all(unstored[bot] > 0 for bot in seats)
        if dropped.isdisjoint(seats) and (not stored[lineup] or (is_short and has_lost_moves)):
            names = ", ".join(dict.fromkeys(database.bots[bot].name for bot in seats))
            yield f"a pair of {names}", "was played and is not stored: it was deleted, or the host failed during it"
