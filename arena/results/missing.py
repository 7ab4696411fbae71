"""Finding pairs that were once stored and are gone."""

from collections import Counter
from collections.abc import Iterator

from arena.store.reader import Database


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
