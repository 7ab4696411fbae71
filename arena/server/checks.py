"""Unpacking, building and checking uploads, in threads of the matches' process."""

import logging
import shutil
import time
from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from arena.entrants.check import CheckResult, check_fully
from arena.entrants.sources import Source
from arena.entrants.workspace import Entrant, Workspace
from arena.errors import HostError, InputError
from arena.game import GameError
from arena.game.hosted import HostedGame
from arena.logs import listening
from arena.referee.pool import Program
from arena.report.check import check_text
from arena.server.contest import Contest
from arena.server.submissions import Upload
from arena.text import one_line, printable

QUICK_PACE = 0.01
_TRIES = 3
_MOVES_IN_A_MATCH = 50

log = logging.getLogger(__name__)


class Loaded(NamedTuple):
    """A version that is ready to be started."""

    entrant: Entrant
    program: Program
    pace: float


class Checked(NamedTuple):
    submission: Upload
    loaded: Loaded | None
    """None if it cannot play."""
    notes: list[str]
    check: CheckResult | None = None

    def report(self) -> str:
        """The notes, and then the words of `arena check`."""
        lines = list(self.notes)
        if self.check:
            lines += check_text(self.check).splitlines()
        return printable("\n".join(line.rstrip() for line in lines))


class _Notes(logging.Handler):
    def __init__(self, notes: list[str]) -> None:
        super().__init__(logging.WARNING)
        self._notes = notes

    def emit(self, record: logging.LogRecord) -> None:
        if len(self._notes) < 20:
            self._notes.append(one_line(record.getMessage(), 400))


class Checker:
    """Works on one submission at a time, in a thread and a workspace of its own."""

    def __init__(self, folder: Path, contest: Contest, game: HostedGame) -> None:
        self._folder, self._limits, self._game = folder, contest.limits, game
        self._workspace = Workspace(confined=True, cache_builds=False)
        self._workspace.keep_private([folder])
        self._thread = ThreadPoolExecutor(1)
        self._work: Future[Checked] | None = None
        self.submission: Upload | None = None

    def begin(self, submission: Upload, in_use: Collection[Entrant]) -> None:
        """One that was accepted earlier is only loaded. The files of all but the versions `in_use` are removed."""
        self.submission, self._work = submission, self._thread.submit(self._judge, submission, in_use)

    def outcome(self) -> Checked | None:
        if not (self._work and self._work.done()):
            return None
        work, self._work, self.submission = self._work, None, None
        return work.result()

    def _judge(self, submission: Upload, in_use: Collection[Entrant]) -> Checked:
        for tried in range(_TRIES):
            time.sleep(tried / 2)
            self._clear_out({entrant.content for entrant in in_use})
            notes: list[str] = []
            try:
                with listening(_Notes(notes)):
                    return self._try(submission, notes)
            except InputError as error:
                return Checked(submission, None, [*notes, str(error)])
            except GameError as error:  # its traceback is the organiser's business
                log.warning("Upload %d could not be checked: %s", submission.id, error)
                failure = "the game's own code failed"
            except (HostError, OSError) as error:
                failure = getattr(error, "strerror", None) or str(error)
            except Exception:  # one odd upload must not stop the ladder, again after every restart
                log.exception("Upload %d could not be checked", submission.id)
                failure = "of an error of its own"
        log.warning("%s's upload %d could not be checked: %s", submission.name, submission.id, failure)
        return Checked(
            submission, None, [f"The server could not check this, which is no fault of the bot's: {failure}"]
        )

    def _try(self, submission: Upload, notes: list[str]) -> Checked:
        workspace, name = self._workspace, submission.file_name
        entrant = workspace.enter(Source(submission.path(self._folder), name, name=name))
        program = workspace.prepare(entrant, self._limits, self._game.hello())
        if submission.state == "accepted":
            return Checked(submission, Loaded(entrant, program, submission.pace or QUICK_PACE), notes)
        check = check_fully(workspace.launcher, name, program, self._game, self._limits)
        moves = _MOVES_IN_A_MATCH * self._game.side_count  # in a rotation
        pace = max(moves * check.seconds / max(check.think_times.total(), 1), QUICK_PACE)
        return Checked(submission, None if check.fault else Loaded(entrant, program, pace), notes, check)

    def _clear_out(self, kept: Collection[str]) -> None:
        root = self._workspace.root
        for path in (*root.glob("snapshots/*"), *root.glob("builds/*"), *root.glob("incoming*")):
            if path.name.partition("-")[0] not in kept:
                shutil.rmtree(path, ignore_errors=True)

    def close(self) -> None:
        self._thread.shutdown(wait=False)
        self._workspace.launcher.close()  # its supervisor then removes the folder
