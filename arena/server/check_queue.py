"""Which upload is checked next, and keeping what came of it. One that the machine could not check is tried again."""

import logging
import time
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from arena.entrants.workspace import Entrant
from arena.results.privacy import without_paths
from arena.server import submissions
from arena.server.checks import Checked, Checker
from arena.server.database import ServerDatabase
from arena.server.submissions import Upload
from arena.store.writer import Writer
from arena.text import printable

_LONGEST_PAUSE = 20
_PAUSE_FOR_EACH_SECOND = 5
"""So that tries which take long use only a small share of a checker."""

log = logging.getLogger(__name__)


class _Retry(NamedTuple):
    due: float = 0
    pause: float = 0.5


class CheckQueue:
    """Keeps `size` checkers busy. `new_checker` must leave each open, since versions in play use its files."""

    def __init__(self, database: ServerDatabase, store: Writer, new_checker: Callable[[], Checker], size: int) -> None:
        self._database, self._store, self._new_checker = database, store, new_checker
        self._checkers = [new_checker() for _ in range(size)]
        self._began: dict[int, float] = {}
        self._retries: dict[int, _Retry] = {}
        database.execute("UPDATE submissions SET state = 'queued' WHERE state = 'checking'")

    def hand_out(self, unloaded: Sequence[Upload], in_use: Callable[[], Collection[Entrant]]) -> None:
        """Load the versions in play that are `unloaded`, and then check the uploads as they arrived."""
        for place, checker in enumerate(self._checkers):
            if checker.submission and self._is_called_off(checker.submission):
                self._checkers[place] = self._new_checker()  # a thread cannot be stopped, and this one may hang
        waiting = [each for each in (*unloaded, *submissions.pending(self._database)) if self._is_due(each)]
        for checker in self._checkers:
            busy = {each.submission.person for each in self._checkers if each.submission}
            if not checker.submission and (upload := next((u for u in waiting if u.person not in busy), None)):
                update = "UPDATE submissions SET state = 'checking', check_began = ? WHERE id = ? AND state = 'queued'"
                self._database.execute(update, time.time(), upload.id)
                self._began[upload.id] = time.monotonic()
                checker.begin(upload, in_use())

    def _is_due(self, upload: Upload) -> bool:
        return not upload.problem or self._retries.get(upload.id, _Retry()).due < time.monotonic()

    def _is_called_off(self, upload: Upload) -> bool:
        """Whether it has been rejected, overtaken or queued again since its check began."""
        expected = "checking" if upload.is_pending else upload.state
        return bool(self._database.value("SELECT state != ? FROM submissions WHERE id = ?", expected, upload.id))

    def collect(self) -> list[Checked]:
        """Store what came of the checks that have ended, and return them."""
        outcomes = [outcome for checker in self._checkers if (outcome := checker.outcome())]
        for outcome in outcomes:
            with self._database.transaction():
                if not self._is_called_off(outcome.submission):
                    self._keep(outcome)
        return outcomes

    def _keep(self, outcome: Checked) -> None:
        upload = outcome.submission
        if outcome.problem or (upload.state == "accepted" and not outcome.loaded):
            self._put_off(upload, outcome.problem or outcome.report())
        elif upload.state == "accepted":
            self._database.execute("UPDATE submissions SET problem = NULL WHERE id = ?", upload.id)
        else:
            self._keep_verdict(outcome)

    def _put_off(self, upload: Upload, problem: str) -> None:
        if not upload.problem:
            log.warning("%s's upload %d cannot be run here, and waits: %s", upload.name, upload.id, problem)
        self._database.execute(
            "UPDATE submissions SET state = ?, problem = ? WHERE id = ?",
            *("queued" if upload.is_pending else upload.state, printable(without_paths(problem, ())), upload.id),
        )
        now, pause = time.monotonic(), min(2 * self._retries.get(upload.id, _Retry()).pause, _LONGEST_PAUSE)
        self._retries[upload.id] = _Retry(now + pause + _PAUSE_FOR_EACH_SECOND * (now - self._began[upload.id]), pause)

    def _keep_verdict(self, outcome: Checked) -> None:
        database, upload, loaded = self._database, outcome.submission, outcome.loaded
        version = loaded.entrant.version if loaded else None
        others = [each for each in submissions.of_person(database, upload.person) if each.state == "accepted"]
        same = next((each for each in others if each.version == version), None)
        is_benched = bool(same and self._is_benched(same))
        takes_over = version and not is_benched and all(each.arrived <= upload.arrived for each in others)
        report = outcome.report().replace(f"{upload.path(database.folder).parent}/", "")
        if same:
            report += f"\n\nThese are the files of upload {same.id}, so this is that version, with its record."
        if is_benched:
            report += " It is benched: mend it, or ask the organiser to give it another try."
        if not takes_over and (current := next((each for each in others if each.is_current), None)):
            report += f"\n\nUpload {current.id} is still your entry."
        database.execute(
            "UPDATE submissions SET state = ?, version = ?, pace = ?, log = ?, problem = NULL WHERE id = ?",
            *("accepted" if version else "rejected", version, loaded and loaded.pace, report, upload.id),
        )
        if takes_over:
            submissions.put_in_play(database, upload, upload.arrived)

    def _is_benched(self, upload: Upload) -> bool:
        tries = [bot for bot in self._store.bots() if (bot.name, bot.version) == (upload.entered_as, upload.version)]
        return bool(tries and tries[-1].benched)
