"""The matches' process: the only writer of results.db. It does what server.db asks, and may be killed at any time."""

import logging
import time
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from threading import Thread

from msgspec.structs import replace

from arena.entrants.sources import Source
from arena.entrants.workspace import Entrant, Workspace
from arena.errors import HostError, InputError
from arena.files.atomic import write_private
from arena.referee.pool import Program, Unstartable
from arena.server import challenges, people, submissions, tables
from arena.server.check_queue import CheckQueue
from arena.server.checks import QUICK_PACE, Checker, Loaded
from arena.server.database import ServerDatabase
from arena.server.final_stage import FinalStage
from arena.server.ladder_folder import add_to_log, enter_house, house_entries, log_path, match_log_path, settings_for
from arena.server.processes import Setup, Status, run_child
from arena.server.server_log import log_file, logging_to
from arena.server.submissions import Upload
from arena.server.table_host import host_table
from arena.store.records import BotRecord, Rotation
from arena.store.writer import Entry, open_writer
from arena.tournament.director import Director
from arena.tournament.ladder_order import Challenge, LadderOrder
from arena.workers.batches import BatchPlayer, BatchResult, Workers
from arena.workers.local import LocalWorkers
from arena.workers.resources import choose_jobs

_TICK_SECONDS = 0.1
_MAX_CHECKERS = 8
_ENTERED_AS = "coalesce(entered_as, name)"

Version = tuple[str, str]
"""A name, and a version of its bot."""


class Matches:
    def __init__(self, setup: Setup, stack: ExitStack) -> None:
        self._folder, self._contest, self._cluster = setup
        self._game = self._contest.game.load()
        self._store = stack.enter_context(open_writer(self._folder))
        self._store.sync_every_write()
        self._database = stack.enter_context(ServerDatabase(self._folder))
        self._workspace = stack.enter_context(Workspace(confined=True, runner=self._game.parts.runner))
        self._loaded: dict[Version, Loaded] = {}
        self._field: dict[str, BotRecord] = {}
        self._entries: list[Entry] = []
        self._programs: dict[int, Program] = {}
        self._entrants: dict[int, Entrant] = {}
        self._tables: dict[Thread, list[Version]] = {}
        self._playing: list[Upload] = []
        self._read_at = -1
        log_handler = stack.enter_context(logging_to(log_file(self._folder)))
        self._load_house()
        if not self._store.settings:
            self._store.begin(self._settings, self._house, new_schedule=True)
        jobs = choose_jobs(self._contest.jobs, self._contest.limits.memory)
        self._workers = stack.enter_context(closing(self._start_workers(jobs, log_handler, stack)))
        self._order = LadderOrder(
            self._settings, self._store, 1 << 20 if self._cluster else jobs, self._challenge_played
        )
        self._director = Director(self._settings.seed, self._store, self._workers, self._order, self)
        self._checks = CheckQueue(
            self._database,
            self._store,
            lambda: stack.enter_context(closing(Checker(self._folder, self._contest, self._game))),
            min(jobs + 1, _MAX_CHECKERS),
        )
        self._final = stack.enter_context(closing(FinalStage(setup, self._database)))
        tables.end(self._database, None, "The server was restarted, which ended this match.")

    def _load_house(self) -> None:
        entrants = enter_house(self._workspace, self._folder, self._contest, self._store)
        self._house = house_entries(self._contest, entrants)
        names = [entrant.name for entrant in entrants]
        self._settings = settings_for(self._folder, self._contest, names, self._store.settings)
        for name in names:
            if people.holder_of(self._database, name):
                raise InputError(f"a participant is called '{name}' already: give the house's bot another `name:`")
        if self._game.source:
            write_private(self._settings.game.copy_in(self._folder), self._game.source)
        for entrant in entrants:
            program = self._workspace.prepare(entrant, self._contest.limits, self._game.hello())
            if isinstance(program, Unstartable):
                raise HostError(f"the house's {entrant.name} cannot play: {program.reason}")
            self._loaded[entrant.name, entrant.version] = Loaded(entrant, program, QUICK_PACE)

    def _start_workers(self, jobs: int, log_handler: logging.Handler, stack: ExitStack) -> Workers:
        if self._cluster:
            from arena.workers.cluster import ClusterWorkers, connect  # Dask is an optional extra

            client = stack.enter_context(connect(self._cluster))
            return ClusterWorkers(client, self._game, self._settings, self._entrants, self._workspace)
        # Twice the workers, so that slow bots share a core with quick ones. A bot is charged only its own CPU time.
        count = choose_jobs(2 * jobs, self._contest.limits.memory)
        new_player = partial(BatchPlayer, self._game, self._contest.limits, {}, confined=True, sharing=count)
        workers = LocalWorkers(new_player, self._programs, count, log_handler)
        workers.start_workers()
        return workers

    def step(self) -> Status:
        """Tend the checks, the tables, the final and the ladder once. Returns what the organiser's page shows."""
        database, order = self._database, self._order
        outcomes = self._checks.collect()
        for outcome in outcomes:
            if outcome.loaded:
                version = outcome.submission.version or outcome.loaded.entrant.version
                self._loaded.setdefault((outcome.submission.entered_as, version), outcome.loaded)
        stamp = hash((database.value("PRAGMA data_version"), len(order.benched)))
        if outcomes or stamp != self._read_at:
            self._read_at = stamp
            self._follow_field()
        state, has_room = database.state(), database.has_room()
        unloaded = [each for each in self._playing if (each.entered_as, each.version) not in self._loaded]
        if has_room:
            self._checks.hand_out(unloaded, self._in_use)
        self._seat_people()
        order.challenges = self._challenges()
        is_playing = has_room and not state.paused
        self._final.tend(state, may_play=is_playing, is_field_loaded=not unloaded)
        if is_playing and database.state().final != "playing":
            self._director.dispatch()
        self._director.collect(_TICK_SECONDS)
        return {
            "ready": True,
            "idle": not order.running and order.ladder.is_idle,
            "has_workers": self._workers.slots() > 0,
            "provisional": len(order.ladder.provisional),
            "running": [
                [[order.bots[bot].name for bot in each.turn.seconds], time.monotonic() - each.began]
                for each in list(order.running.values())[:20]
            ],
        }

    def _follow_field(self) -> None:
        """Make the stored field, and the one in play, what server.db says."""
        # This is read first, since a retry may come with another version to put in play.
        asked = {name for (name,) in self._database.rows(f"SELECT {_ENTERED_AS} FROM people WHERE wants_retry")}
        self._playing = submissions.playing(self._database)
        entries = [
            Entry(each.entered_as, each.version or "", str(each.path(self._folder)), ()) for each in self._playing
        ]
        # A restart too gives the house's benched bots another try, since the machine may have been at fault.
        if self._database.state().retry_house or not self._entries:
            asked |= set(self._settings.house)
            self._database.execute("UPDATE contest SET retry_house = 0")
        settings = replace(self._settings, renamed=people.renamed(self._database))
        benched = {name for name, bot in self._field.items() if bot.benched or bot.id in self._order.benched}
        has_changed = self._house + entries != self._entries or settings != self._settings
        if has_changed or asked or any(not self._field[name].benched for name in benched):
            self._settings, self._entries = settings, self._house + entries
            stored = {(bot.name, bot.version): bot.benched for bot in self._store.bots()} if asked else {}
            retried = asked & {each.name for each in self._entries if stored.get((each.name, each.version))}
            listed = self._store.begin(self._settings, self._entries, new_schedule=False, retried=retried)
            self._field = {bot.name: bot for bot in listed}
            for name in asked:
                self._database.execute(f"UPDATE people SET wants_retry = 0 WHERE {_ENTERED_AS} = ?", name)
        ready = {bot: self._loaded[key] for bot in self._field.values() if (key := _version(bot)) in self._loaded}
        for bot, loaded in ready.items():
            self._programs[bot.id] = loaded.program
            if self._cluster and bot.id not in self._entrants:
                self._entrants[bot.id] = self._entrant_for_cluster(bot, loaded)
        paces = {bot: loaded.pace for bot, loaded in ready.items()}
        self._order.change_field(paces, [bot for bot in self._field.values() if bot not in ready])

    def _entrant_for_cluster(self, bot: BotRecord, loaded: Loaded) -> Entrant:
        """Its files in this process's own workspace, from which the cluster's workers are sent them."""
        if bot.name in self._settings.house:
            return loaded.entrant
        source = Source(Path(bot.source), loaded.entrant.name)
        return self._workspace.enter(source, max_size=self._contest.limits.entry_size)

    def _in_use(self) -> list[Entrant]:
        """Forgets the loaded versions that no longer play anywhere."""
        running = (self._order.bots[bot] for each in self._order.running.values() for bot in each.turn.seconds)
        used = {
            *map(_version, (*self._field.values(), *running)),
            *(key for keys in self._tables.values() for key in keys),
        }
        self._loaded = {key: loaded for key, loaded in self._loaded.items() if key in used}
        return [loaded.entrant for loaded in self._loaded.values()]

    def _available(self, *names: str) -> list[BotRecord] | None:
        """The bots of these names, or None if one of them cannot play."""
        sitting_out = {each.entered_as for each in self._playing if each.problem}
        bots = [self._field[name] for name in names if name in self._field and name not in sitting_out]
        return bots if len(bots) == len(names) and not any(bot.benched for bot in bots) else None

    def _challenges(self) -> list[Challenge]:
        asked = []
        for each in challenges.pending(self._database):
            bots = self._available(*filter(None, (each.entered_as, each.rival)))
            if not bots or not each.is_in_play:
                challenges.cancel(self._database, each)
            elif bots[0].version == each.version:
                asked.append(Challenge(each.id, bots[0].id, bots[-1].id, each.rotations - len(each.played)))
        return asked

    def _seat_people(self) -> None:
        self._tables = {thread: versions for thread, versions in self._tables.items() if thread.is_alive()}
        for table in tables.waiting(self._database):
            seats = {seat: name for seat, name in enumerate(table.seats) if name}
            bots = self._available(*seats.values())  # a solo task has none
            if bots is None:
                tables.end(self._database, table.id, "That bot cannot play just now.")
            elif len(self._tables) < self._contest.tables.at_once and {*map(_version, bots)} <= self._loaded.keys():
                programs = {seat: self._loaded[_version(bot)].program for seat, bot in zip(seats, bots, strict=True)}
                self._database.execute(
                    "UPDATE tables SET state = 'playing' WHERE id = ? AND state = 'queued'", table.id
                )
                arguments = self._folder, self._contest, self._game, table, programs
                thread = Thread(target=host_table, args=arguments, daemon=True)
                self._tables[thread] = list(map(_version, bots))
                thread.start()

    def _challenge_played(self, challenge: Challenge, rotations: list[int]) -> None:
        challenges.add_played(self._database, challenge.id, rotations)

    def settled(self, rotation: Rotation) -> None:
        """The pages' process reads it from the database."""

    def played(self, result: BatchResult) -> None:
        for bot, usage in result.usage.items():
            if usage.log:
                path = log_path(self._folder, *_version(self._order.bots[bot]))
                add_to_log(path, str(usage.log), self._contest.limits.log_kept)
        challenge = self._order.running[result.first_id].challenge
        for (match, bot), text in result.match_logs.items():
            if challenge and bot == challenge.bot:  # the rival's log is not the challenger's to read
                add_to_log(match_log_path(self._folder, match), text, 2 * self._contest.limits.log_kept)


def _version(bot: BotRecord) -> Version:
    return bot.name, bot.version


def play(setup: Setup, status: Status) -> None:
    with ExitStack() as stack:
        matches = Matches(setup, stack)
        while True:
            status.update(matches.step())


if __name__ == "__main__":
    run_child(play)
