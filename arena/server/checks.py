"""Unpacking, building and checking uploads, in threads of the matches' process."""

import errno
import logging
import os
import shutil
import traceback
from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from arena.entrants.check import CheckResult, check_fully
from arena.entrants.sources import Source
from arena.entrants.workspace import Entrant, Workspace
from arena.errors import HostError, InputError
from arena.game.hosted import HostedGame
from arena.logs import listening
from arena.referee.pool import Program, Unstartable
from arena.report.check import check_text
from arena.server.contest import Contest
from arena.server.database import DISK_RESERVE
from arena.server.submissions import Upload
from arena.text import one_line, printable

QUICK_PACE = 0.01
_NO_ROOM = 1 << 20
_MOVES_IN_A_MATCH = 50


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
    problem: str | None = None
    """What kept the machine or the game from judging it, which says nothing of the bot."""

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
        self._workspace = Workspace(confined=True, cache_builds=False, runner=game.parts.runner)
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
        notes: list[str] = []
        try:
            self._workspace.keep_only(in_use)
            with listening(_Notes(notes)):
                checked = self._try(submission, notes)
        except InputError as error:
            checked = Checked(submission, None, [*notes, str(error)])
        except (HostError, OSError) as error:
            checked = Checked(submission, None, [], problem=getattr(error, "strerror", None) or str(error))
        except Exception:  # one odd upload must not stop the ladder, again after every restart
            checked = Checked(submission, None, [], problem=f"the server's own code failed:\n{traceback.format_exc()}")
        if not checked.loaded and self._ran_out_of_room(checked.problem or checked.report()):
            return Checked(submission, None, [], problem="the temporary folder is full")
        return checked

    def _ran_out_of_room(self, failure: str) -> bool:
        """A compiler that meets a full temporary folder fails as if the bot were at fault."""
        free = shutil.disk_usage(self._workspace.root.parent).free
        return free < _NO_ROOM or (free < DISK_RESERVE and os.strerror(errno.ENOSPC) in failure)

    def _try(self, submission: Upload, notes: list[str]) -> Checked:
        workspace, name = self._workspace, submission.file_name
        entrant = workspace.enter(
            Source(submission.path(self._folder), name, name=name), max_size=self._limits.entry_size
        )
        program = workspace.prepare(entrant, self._limits, self._game.hello())
        if submission.state == "accepted":
            if isinstance(program, Unstartable):
                return Checked(submission, None, [program.reason, program.log])
            return Checked(submission, Loaded(entrant, program, submission.pace or QUICK_PACE), notes)
        check = check_fully(workspace.launcher, name, program, self._game, self._limits)
        moves = _MOVES_IN_A_MATCH * self._game.side_count  # in a rotation
        pace = max(moves * check.seconds / max(check.think_times.total(), 1), QUICK_PACE)
        return Checked(submission, None if check.fault else Loaded(entrant, program, pace), notes, check)

    def close(self) -> None:
        self._thread.shutdown(wait=False)
        self._workspace.launcher.close()  # its supervisor then removes the folder
