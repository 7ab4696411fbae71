"""Refereeing a person's match against bots, in a thread of the matches' process."""

import json
import logging
import secrets
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import msgspec

from arena.errors import HostError
from arena.game.errors import GameError, watching_for_hangs
from arena.game.finish import FORFEIT
from arena.game.hosted import HostedGame
from arena.game.json_session import JsonSession
from arena.game.local_seats import LocalSeats
from arena.game.outcome import winner_of
from arena.game.records import Result
from arena.game.session import line_of
from arena.referee.faults import Fault
from arena.referee.match import referee_match
from arena.referee.pool import ProcessPool, Program
from arena.report.endings import ending_for, points_in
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
        self.own_seat = table.seats.index(None)
        self.session = game.display.table_session(secrets.token_bytes(32), self.own_seat)
        super().__init__(self.session, set(range(len(table.seats))) - {self.own_seat})
        self._database, self._table, self._game, self._idle_time = database, table.id, game, idle_time
        self._result: dict[str, object] = {}
        self._shown: dict[str, object] = {}
        self._forfeits: dict[int, int] = {}
        """By seat: how many plays the position held when it forfeited."""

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
        is_own = self.seat == self.own_seat
        try:
            super().make(line)
        except (self.illegal, self.malformed) as error:
            if is_own:  # the referee would blame the bot that played before
                raise GameError(f"{self._game.name} refuses a play that is in legal_plays(): {error}") from None
            raise
        if self.seat not in (self.own_seat, -1):
            self.show([])

    def forfeit(self, seat: int) -> None:
        self._forfeits[seat] = self._applied()
        super().forfeit(seat)

    def _applied(self) -> int:
        return self.session.applied if isinstance(self.session, JsonSession) else 0

    def _known_forfeits(self) -> list[int]:
        """Where seats move at once, a forfeit is as secret as a play until its step is complete."""
        is_open = not self._game.is_simultaneous
        return [seat for seat, applied in self._forfeits.items() if is_open or applied < self._applied()]

    def close(self) -> None:
        self._game.storage.close_session(self.session)

    def show_result(self, result: Result, faults: Sequence[Fault]) -> None:
        """Of a fault only the kind is told, since the bot may be someone else's."""
        told = [{"seat": fault.seat, "summary": FAULTS[fault.kind].summary} for fault in faults]
        self._result = {
            "winner": winner_of(result.places),
            "places": result.places,
            "score": None if result.reason == FORFEIT else points_in(result.score, self._game),
            "reason": result.reason,
            "fault": told[0] if told else None,
            "faults": told,
        }
        self.show([])

    def show(self, legal: list[dict[str, object]]) -> None:
        """Seats that move at once are asked one by one, and nothing may tell how far that has got."""
        seen = {
            **self._game.display.web_table(self.session, self.own_seat),
            "on_turn": None if self._game.is_simultaneous else self.seat,
            "forfeited": self._known_forfeits(),
            **self._result,
        }
        if seen == self._shown and not legal:
            return
        self._shown = seen
        position = seen | {"legal": self._game.display.web_offers(self.session, legal) if legal else []}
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
                faults = referee_match(seats.begin(), seats.bot_seats, seat_bot)
                result = game.storage.result_of(seats.session)
                seats.show_result(result, faults)
                ending = _ending(game, game.sides[seats.own_seat], result, faults)
                for problem in game.storage.errors_in(seats.session)[:1]:
                    log.warning("At a person's table: %s", problem)
        except _Left:
            ending = "The table was cleared, because you were away for too long."
        except (GameError, HostError, OSError) as error:
            log.warning("A table was cleared: %s", error)
        finally:
            pool.abandon()
            tables.end(database, table.id, ending)


def _ending(game: HostedGame, side: int, result: Result, faults: Sequence[Fault]) -> str:
    words = ending_for(side, result._replace(score=None) if result.reason == FORFEIT else result, game)
    causes = [f"seat {fault.seat} {FAULTS[fault.kind].summary}" for fault in faults]
    if causes and result.reason == FORFEIT:
        return f"{words}: the bot in {causes[-1]}."
    return " ".join([f"{words}.", *(f"The bot in {cause}." for cause in causes)])
