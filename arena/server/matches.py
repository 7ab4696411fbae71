"""The matches' process: the only writer of results.db. It does what server.db asks, and may be killed at any time."""

import logging
import time
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from threading import Thread

from arena.entrants.sources import Source
from arena.entrants.workspace import Entrant, Workspace
from arena.errors import HostError, InputError
from arena.files.atomic import write_private
from arena.referee.pool import Program, Unstartable
from arena.server import challenges, people, submissions, tables
from arena.server.admission import closing_time
from arena.server.checks import QUICK_PACE, Checked, Checker, Loaded
from arena.server.database import ServerDatabase
from arena.server.ladder_folder import add_to_log, enter_house, house_entries, log_path, settings_for
from arena.server.processes import Child, Setup, Status, run_child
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
_GRACE_SECONDS = 3
"""After the close, for an upload that arrived in time to be stored."""
_MAX_CHECKERS = 8
_RELOAD_SECONDS = 600

Version = tuple[str, str]
"""A name, and a version of its bot."""

log = logging.getLogger("arena.server.matches")


class Matches:
    def __init__(self, setup: Setup, stack: ExitStack) -> None:
        self._folder, self._contest, self._cluster = setup
        self._game = self._contest.game.load()
        self._store = stack.enter_context(open_writer(self._folder))
        self._store.sync_every_write()
        self._database = stack.enter_context(ServerDatabase(self._folder))
        self._workspace = stack.enter_context(Workspace(confined=True))
        self._loaded: dict[Version, Loaded] = {}
        self._unloadable: dict[int, float] = {}
        """When to try each of these submissions again."""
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
        self._checkers = [
            stack.enter_context(closing(Checker(self._folder, self._contest, self._game)))
            for _ in range(min(jobs + 1, _MAX_CHECKERS))
        ]
        self._final = Child("final", setup)
        stack.callback(self._final.stop)
        self._database.execute("UPDATE submissions SET state = 'queued' WHERE state = 'checking'")
        tables.end(self._database, None, "The server was restarted, which ended this match.")

    def _load_house(self) -> None:
        entrants = enter_house(self._workspace, self._folder, self._contest, self._store)
        self._house = house_entries(self._contest, entrants)
        names = [entrant.name for entrant in entrants]
        self._settings = settings_for(self._folder, self._contest, names, self._store.settings)
        for name in filter(partial(people.with_name, self._database), names):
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
        """Returns what the organiser's page shows of it."""
        database, order = self._database, self._order
        outcomes = [outcome for checker in self._checkers if (outcome := checker.outcome())]
        for outcome in outcomes:
            self._note(outcome)
        stamp = hash((database.value("PRAGMA data_version"), len(order.benched)))
        if outcomes or stamp != self._read_at:
            self._read_at = stamp
            self._follow_field()
        state, has_room = database.state(), database.has_room()
        is_checking = self._hand_out_checks(may_begin=has_room)
        self._seat_people()
        order.challenges = self._challenges()
        is_playing = has_room and not state.paused
        if state.final == "playing" and is_playing:
            self._final.tend()
        else:
            self._final.stop()
        if is_playing and state.final != "playing":
            self._director.dispatch()
        is_settled = not (is_checking or order.ladder.provisional)
        if is_settled and self._is_final_due():
            with database.transaction():
                if self._is_final_due():  # an organiser may have opened the contest again since
                    closed_at = closing_time(self._contest, database.state())
                    database.execute("UPDATE contest SET final = 'playing', closed_at = ?", closed_at)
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
            "final_error": self._final.last_error if state.final == "playing" and not self._final.is_healthy else None,
        }

    def _note(self, outcome: Checked) -> None:
        submission, loaded = outcome.submission, outcome.loaded
        if submission.state == "accepted":
            if not loaded or isinstance(loaded.program, Unstartable):
                self._unloadable[submission.id] = time.monotonic() + _RELOAD_SECONDS
                why = loaded.program.reason if loaded and isinstance(loaded.program, Unstartable) else outcome.report()
                log.warning("%s's bot can no longer be started here, so it sits out: %s", submission.name, why)
                return
            version = submission.version
        else:
            version = loaded.entrant.version if loaded else None
            self._record_check(outcome, version)
        if loaded and version:
            self._unloadable.pop(submission.id, None)
            self._loaded.setdefault((submission.name, version), loaded)

    def _record_check(self, outcome: Checked, version: str | None) -> None:
        database, submission, report = self._database, outcome.submission, outcome.report()
        with database.transaction():
            earlier = submissions.of_person(database, submission.person)
            if same := next((each for each in earlier if version and each.version == version), None):
                report += f"\n\nThese are the files of upload {same.id}, so this is that version, with its record."
            elif not version and any(each.is_current for each in earlier):
                report += "\n\nYour previous version plays on."
            database.execute(
                "UPDATE submissions SET state = ?, version = ?, pace = ?, log = ? WHERE id = ?",
                *("accepted" if version else "rejected", version, outcome.loaded and outcome.loaded.pace),
                *(report.replace(f"{submission.path(self._folder).parent}/", ""), submission.id),
            )
            if version:
                database.execute("UPDATE people SET current = ? WHERE id = ?", submission.id, submission.person)

    def _follow_field(self) -> None:
        """Make the stored field, and the one in play, what server.db says."""
        self._playing = submissions.playing(self._database)
        entries = [Entry(each.name, each.version or "", str(each.path(self._folder)), ()) for each in self._playing]
        asked = {name for (name,) in self._database.rows("SELECT name FROM people WHERE wants_retry")}
        benched = {name for name, bot in self._field.items() if bot.benched or bot.id in self._order.benched}
        if self._house + entries != self._entries or asked or any(not self._field[name].benched for name in benched):
            # A restart gives the house's benched bots another try, since the machine may have been at fault.
            retried = asked if self._entries else asked | set(self._settings.house)
            self._entries = self._house + entries
            stored = {(bot.name, bot.version): bot.benched for bot in self._store.bots()} if retried else {}
            retried &= {each.name for each in self._entries if stored.get((each.name, each.version))}
            listed = self._store.begin(self._settings, self._entries, new_schedule=False, retried=retried)
            self._field = {bot.name: bot for bot in listed}
            for name in asked:
                self._database.execute("UPDATE people SET wants_retry = 0 WHERE name = ?", name)
        ready = {bot: self._loaded[key] for bot in self._field.values() if (key := _version(bot)) in self._loaded}
        for bot, loaded in ready.items():
            self._programs[bot.id] = loaded.program
            if self._cluster and bot.id not in self._entrants:
                is_house = bot.name in self._settings.house
                self._entrants[bot.id] = (
                    loaded.entrant if is_house else self._workspace.enter(Source(Path(bot.source), loaded.entrant.name))
                )
        paces = {bot: loaded.pace for bot, loaded in ready.items()}
        self._order.change_field(paces, [bot for bot in self._field.values() if bot not in ready])

    def _hand_out_checks(self, *, may_begin: bool) -> bool:
        """Load the versions that play, then check uploads as they arrived. Returns whether any are left."""
        unloaded = [each for each in self._playing if (each.name, each.version) not in self._loaded]
        waiting = [
            *(each for each in unloaded if self._unloadable.get(each.id, 0) < time.monotonic()),
            *submissions.pending(self._database),
        ]
        for checker in self._checkers if may_begin else ():
            busy = {each.submission.person for each in self._checkers if each.submission}
            if not checker.submission and (submission := next((s for s in waiting if s.person not in busy), None)):
                update = "UPDATE submissions SET state = 'checking' WHERE id = ? AND state = 'queued'"
                self._database.execute(update, submission.id)
                checker.begin(submission, self._in_use())
        return bool(waiting)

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
        sitting_out = {each.name for each in self._playing if each.id in self._unloadable}
        bots = [self._field[name] for name in names if name in self._field and name not in sitting_out]
        return bots if len(bots) == len(names) and not any(bot.benched for bot in bots) else None

    def _challenges(self) -> list[Challenge]:
        asked = []
        for each in challenges.pending(self._database):
            if bots := self._available(*filter(None, (each.name, each.rival))):
                asked.append(Challenge(each.id, bots[0].id, bots[-1].id, each.rotations - len(each.played)))
            else:
                challenges.cancel(self._database, each)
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

    def _is_final_due(self) -> bool:
        """Never without an entry, so that a mistyped deadline does not end a new contest for good."""
        state = self._database.state()
        if not self._contest.final or state.final or not state.has_entries:
            return False
        is_past = time.time() > closing_time(self._contest, state) + _GRACE_SECONDS
        return is_past and not submissions.pending(self._database)

    def _challenge_played(self, challenge: Challenge, rotations: list[int]) -> None:
        challenges.add_played(self._database, challenge.id, rotations)

    def settled(self, rotation: Rotation) -> None:
        """The pages' process reads it from the database."""

    def played(self, result: BatchResult) -> None:
        for bot, usage in result.usage.items():
            if usage.log:
                path = log_path(self._folder, *_version(self._order.bots[bot]))
                add_to_log(path, str(usage.log), self._contest.limits.log_kept)


def _version(bot: BotRecord) -> Version:
    return bot.name, bot.version


def play(setup: Setup, status: Status) -> None:
    with ExitStack() as stack:
        matches = Matches(setup, stack)
        while True:
            status.update(matches.step())


if __name__ == "__main__":
    run_child(play)
