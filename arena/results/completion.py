"""How much of a tournament has been played."""

from __future__ import annotations

from typing import NamedTuple

from arena.results.rounds import rounds_of
from arena.store.opening import reporting_damage
from arena.store.reader import Database
from arena.store.records import LADDER
from arena.tournament.schedulers.catalogue import FORMATS
from arena.tournament.schedulers.scheduler import Scheduler


class Completion(NamedTuple):
    """In matches that count. A ladder plans none, and neither does a duel, which stops when it has its verdict."""

    played: int
    planned: int | None

    @property
    def is_unfinished(self) -> bool:
        return self.planned is not None and self.played < self.planned


def completion_of(database: Database) -> Completion:
    settings, played = database.settings, database.counted_matches
    if settings.format == LADDER or settings.is_duel:
        return Completion(played, None)
    with reporting_damage(database.folder):
        if FORMATS[settings.format].is_adaptive:
            return Completion(played, played + _left_in_rounds(database))
        field = [bot for bot in database.bots.values() if bot.active]
        scheduler = Scheduler(settings, field, database.history())
        for bot in field:
            if bot.benched:
                scheduler.bench(bot.id)
        return Completion(played, max(database.game.side_count * scheduler.size(), played))


def _left_in_rounds(database: Database) -> int:
    """The matches that a Swiss or a knockout has yet to play.

    Walkovers and late entries change how many matches the past rounds had, so only those to come are counted.
    """
    settings, meetings = database.settings, database.meetings()
    playing = {bot.id for bot in database.bots.values() if bot.rated}
    drawn = max((meeting.round for meeting in meetings), default=0)
    begun = [meeting for meeting in meetings if not meeting.decided_by and {meeting.first, meeting.second} <= playing]
    if settings.format == "swiss":
        to_come = len(playing) // 2 * max((settings.rounds or 0) - drawn, 0)
    else:
        to_come = sum(len(later.meetings) for later in rounds_of(database, {})[drawn:]) if drawn else len(playing) - 1
    sides = {frozenset((meeting.first, meeting.second)) for meeting in begun}
    stored = sum(frozenset(fixture.lineup) in sides for fixture in database.fixtures(round_number=drawn))
    return max((to_come + len(begun)) * settings.matches - 2 * stored, 0)
