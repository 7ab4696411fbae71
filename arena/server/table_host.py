"""Refereeing a person's match against bots, in a thread of the matches' process."""

import json
import logging
import secrets
import time
from collections.abc import Mapping
from pathlib import Path

import msgspec

from arena.errors import HostError
from arena.game import Game
from arena.game.errors import watching_for_hangs
from arena.game.local_seats import LocalSeats, play_words
from arena.game.session import line_of
from arena.referee.faults import Fault
from arena.referee.match import referee_match
from arena.referee.pool import ProcessPool, Program
from arena.report.faults import FAULTS
from arena.sandbox.launcher import Launcher
from arena.server import tables
from arena.server.contest import Contest
from arena.server.database import ServerDatabase
from arena.server.tables import Table
from arena.text import score_text

_POLL_SECONDS = 0.05

log = logging.getLogger(__name__)


class _Left(Exception):
    """The person has gone, or has been away for too long."""


class BrowserSeat(LocalSeats):
    """A person in a browser. Each position goes to the database, and their answer comes back through it."""

    def __init__(self, database: ServerDatabase, table: Table, game: Game, idle_time: float) -> None:
        self.session = game.start_session(secrets.token_bytes(32), 0)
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

    def show_result(self, fault: Fault | None) -> None:
        """Of a fault only the kind is told, since the bot may be someone else's."""
        winner, score, reason, *_ = self._game.result_of(self.session)
        self._result = {
            "winner": winner,
            "score": score if self._game.has_points and not fault else None,
            "reason": reason,
            "fault": fault and {"seat": fault.seat, "summary": FAULTS[fault.kind].summary},
        }
        self.show([])

    def show(self, legal: list[dict[str, object]]) -> None:
        position = {
            **self._game.web_table(self.session, self.own_seat),
            "on_turn": self.seat,
            **self._result,
            "legal": [{"play": play, "words": play_words(play)} for play in legal],
        }
        update = "UPDATE tables SET position = ?, step = step + 1, choice = NULL WHERE id = ? AND state = 'playing'"
        if not self._database.execute(update, json.dumps(position), self._table).rowcount:
            raise _Left


def host_table(folder: Path, contest: Contest, game: Game, table: Table, programs: Mapping[int, Program]) -> None:
    """Returns once the match is over and its processes are gone. `programs` go by seat."""
    ending = "The server could not go on with this match."
    with ServerDatabase(folder) as database, Launcher(confined=True) as launcher, watching_for_hangs():
        database.execute("PRAGMA synchronous = NORMAL")  # a table does not outlive a restart anyway
        pool = ProcessPool(launcher, programs, contest.limits, spare_memory=0)
        try:
            seats = BrowserSeat(database, table, game.with_opening(0), contest.tables.idle_time)
            seats.show([])
            fault = referee_match(seats.begin(), seats.bot_seats, lambda seat: pool.process(seat, None), contest.limits)
            seats.show_result(fault)
            ending = _ending(game, seats, fault)
        except _Left:
            ending = "The table was cleared, because you were away for too long."
        except (HostError, OSError) as error:
            log.warning("A table was cleared: %s", error)
        finally:
            pool.abandon()
            tables.end(database, table.id, ending)


def _ending(game: Game, seats: BrowserSeat, fault: Fault | None) -> str:
    winner, score, *_ = game.result_of(seats.session)
    own_side = game.sides[seats.own_seat]
    result = "A draw" if winner is None else "You win" if winner == own_side else "You lose"
    if fault:
        return f"{result}: the bot in seat {fault.seat} {FAULTS[fault.kind].summary}."
    has_score = game.has_points and (game.stakes_vary or min(score) >= 0)
    return f"{result}, {score_text(score[own_side], score[1 - own_side])}." if has_score else f"{result}."
