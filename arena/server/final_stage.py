"""The matches' process's care of the final: beginning it, keeping its process going, and moving it when set aside."""

import itertools
import time

from msgspec.structs import replace

from arena.server import people, submissions
from arena.server.admission import closing_time
from arena.server.database import ServerDatabase, State
from arena.server.folder import FINAL, SET_ASIDE
from arena.server.processes import Child, Setup
from arena.store.opening import FILE_NAME
from arena.store.writer import Entry, open_writer

_GRACE_SECONDS = 3
"""After the close, for an upload that arrived in time to be stored."""


class FinalStage:
    def __init__(self, setup: Setup, database: ServerDatabase) -> None:
        self._database, self._contest, self._folder = database, setup.contest, setup.folder / FINAL
        self._setup = setup
        self._process = Child("final", setup)
        self._renamed: dict[str, str] | None = None

    def tend(self, state: State, *, may_play: bool, is_field_loaded: bool) -> None:
        """Begin, keep up or move the final, as the state asks. Call this several times a second."""
        if state.final == "playing" and may_play:
            self._keep_playing()
            return
        self.close()
        if state.final == "over":
            self._follow_names()
        elif not state.final:
            if self._folder.exists():
                self._move_aside()
            if may_play and is_field_loaded:
                self._begin_if_due()

    def close(self) -> None:
        self._process.stop()

    def _keep_playing(self) -> None:
        stops = self._process.restarts
        self._process.tend()
        if self._process.restarts > stops:
            update = "UPDATE contest SET final_problem = ? WHERE final = 'playing'"
            self._database.execute(update, self._process.last_error)

    def _move_aside(self) -> None:
        places = (self._folder.with_name(SET_ASIDE.format(number)) for number in itertools.count(1))
        self._folder.rename(next(place for place in places if not place.exists()))

    def _begin_if_due(self) -> None:
        if self._is_due():
            with self._database.transaction():
                if self._is_due():  # an organiser may have opened the contest again since
                    closed_at = closing_time(self._contest, self._database.state())
                    self._database.execute("UPDATE contest SET final = 'playing', closed_at = ?", closed_at)
                    self._process, self._renamed = Child("final", self._setup), None

    def _is_due(self) -> bool:
        """Whether the final may begin. Never without an entry, so a mistyped deadline does not end a new contest."""
        state = self._database.state()
        if not self._contest.final or not state.has_entries:
            return False
        is_past = time.time() > closing_time(self._contest, state) + _GRACE_SECONDS
        return is_past and not submissions.undecided(self._database)

    def _follow_names(self) -> None:
        """Give the final the corrected names, since a misspelt one is often noticed only once it has won."""
        renamed = people.renamed(self._database)
        if renamed != self._renamed and (self._folder / FILE_NAME).exists():
            with open_writer(self._folder) as store:
                assert store.settings
                entries = [Entry(bot.name, bot.version, bot.source, bot.args) for bot in store.bots() if bot.active]
                if store.settings.renamed != renamed:
                    store.begin(replace(store.settings, renamed=renamed), entries, new_schedule=False)
        self._renamed = renamed
