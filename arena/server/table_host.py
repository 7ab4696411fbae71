"""Refereeing a person's match against bots, in a thread of the matches' process."""

import json
import logging
import secrets
import time
from collections.abc import Mapping
from contextlib import closing
from functools import partial
from pathlib import Path

import msgspec

from arena.errors import HostError
from arena.game.errors import watching_for_hangs
from arena.game.finish import FORFEIT
from arena.game.hosted import HostedGame
from arena.game.local_seats import LocalSeats, play_words
from arena.game.outcome import winner_of
from arena.game.records import Result
from arena.game.session import line_of
from arena.referee.faults import Fault
from arena.referee.match import referee_match
from arena.referee.pool import ProcessPool, Program
from arena.report.endings import ending_for
from arena.report.faults import FAULTS
from arena.sandbox.launcher import Launcher
from arena.server import tables
from arena.server.contest import Contest
from arena.server.database import ServerDatabase
from arena.server.tables import Table

_POLL_SECONDS = 0.05

log = logging.getLogger(__name__)


class _Left(Exception):
    """The person has gone, or has been away for too long."""


class BrowserSeat(LocalSeats):
    """A person in a browser. Each position goes to the database, and their answer comes back through it."""

    def __init__(self, database: ServerDatabase, table: Table, game: HostedGame, idle_time: float) -> None:
        self.session = game.storage.start_session(secrets.token_bytes(32), 0)
        self.own_seat = table.seats.index(None)
        super().__init__(self.session, set(range(len(table.seats))) - {self.own_seat})
        self._database, self._table, self._game, self._idle_time = database, table.id, game, idle_time
        self._result: dict[str, object] = {}

    def choose(self) -> bytes | None:
        legal = msgspec.json.decode(self.session.turn(0, 0).splitlines()[-1])["legal"]
        self.show(legal)
        deadline = time.monotonic() + self._idle_time
        while time.monotonic() < deadline:
            rows = self._database.rows("SELECT choice FROM tables WHERE id = ? AND state = 'playing'", self._table)
            if not rows:
                break
            if rows[0][0] is not None:
                return line_of(legal[rows[0][0]])
            time.sleep(_POLL_SECONDS)
        raise _Left

    def make(self, line: bytes) -> None:
        super().make(line)
        if self.seat not in (self.own_seat, -1):
            self.show([])

    def close(self) -> None:
        self._game.storage.close_session(self.session)

    def show_result(self, result: Result, fault: Fault | None) -> None:
        """Of a fault only the kind is told, since the bot may be someone else's."""
        self._result = {
            "winner": winner_of(result.places),
            "places": result.places,
            "score": None if result.reason == FORFEIT else result.score,
            "reason": result.reason,
            "fault": fault and {"seat": fault.seat, "summary": FAULTS[fault.kind].summary},
        }
        self.show([])

    def show(self, legal: list[dict[str, object]]) -> None:
        position = {
            **self._game.display.web_table(self.session, self.own_seat),
            "on_turn": self.seat,
            **self._result,
            "legal": [{"play": play, "words": play_words(play)} for play in legal],
        }
        update = "UPDATE tables SET position = ?, step = step + 1, choice = NULL WHERE id = ? AND state = 'playing'"
        if not self._database.execute(update, json.dumps(position), self._table).rowcount:
            raise _Left


def host_table(folder: Path, contest: Contest, game: HostedGame, table: Table, programs: Mapping[int, Program]) -> None:
    """Returns once the match is over and its processes are gone. `programs` go by seat."""
    ending = "The server could not go on with this match."
    with ServerDatabase(folder) as database, Launcher(confined=True) as launcher, watching_for_hangs():
        database.execute("PRAGMA synchronous = NORMAL")  # a table does not outlive a restart anyway
        pool = ProcessPool(launcher, programs, contest.limits, spare_memory=0)
        try:
            with closing(BrowserSeat(database, table, game.with_opening(0), contest.tables.idle_time)) as seats:
                seats.show([])
                seat_bot = partial(pool.process, role=None)
                faults = referee_match(seats.begin(), seats.bot_seats, seat_bot, contest.limits)
                result = game.storage.result_of(seats.session)
                fault = faults[-1] if result.reason == FORFEIT else None
                seats.show_result(result, fault)
                ending = _ending(game, game.sides[seats.own_seat], result, fault)
        except _Left:
            ending = "The table was cleared, because you were away for too long."
        except (HostError, OSError) as error:
            log.warning("A table was cleared: %s", error)
        finally:
            pool.abandon()
            tables.end(database, table.id, ending)


def _ending(game: HostedGame, side: int, result: Result, fault: Fault | None) -> str:
    """A score of 1 to -1 would only repeat who won."""
    has_score = (
        not fault and result.score and (game.is_ranked_by_score or game.side_count > 2 or min(result.score) >= 0)
    )
    words = ending_for(side, result if has_score else result._replace(score=None), game)
    return f"{words}: the bot in seat {fault.seat} {FAULTS[fault.kind].summary}." if fault else f"{words}."
