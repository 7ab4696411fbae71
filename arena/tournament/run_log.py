"""What a run tells as it goes: its log file, the bots' logs, and each bot's first fault of each kind."""

import hashlib
import logging
import shlex
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from arena.files.atomic import write_private
from arena.files.permissions import make_private_file, make_private_folder
from arena.logs import listening
from arena.referee.usage import CappedLog, Usage
from arena.store.records import BotRecord, Rotation, match_id
from arena.text import count, slug
from arena.workers.batches import BatchResult

Progress = Callable[[int, int], None]
"""Takes the matches done and the matches in all."""

log = logging.getLogger(__name__)


@contextmanager
def log_file(folder: Path) -> Iterator[logging.Handler]:
    make_private_file(folder / "arena.log")
    handler = logging.FileHandler(folder / "arena.log", encoding="utf-8", errors="backslashreplace")
    handler.setFormatter(logging.Formatter("%(asctime)s %(process)d %(levelname)s %(message)s"))
    with closing(handler), listening(handler):
        yield handler


class RunLog:
    """The director's observer. It tells of faults as they come to count, and writes the bots' logs as it closes."""

    def __init__(self, folder: Path, bots: Mapping[int, BotRecord], game_flag: str = "") -> None:
        self._game_flag = game_flag
        self._folder = folder
        self._bots = bots
        self._logs: dict[int, CappedLog] = {}
        self._unsettled: set[int] = set()
        self._absent: set[int] = set()
        self._faults: Counter[tuple[int, str]] = Counter()

    def played(self, result: BatchResult) -> None:
        self.add_logs(result.usage)
        self._unsettled.update(each.fixture.id for each in result.rotations)
        self._absent |= result.absent

    def settled(self, rotation: Rotation) -> None:
        if rotation.fixture.id not in self._unsettled:
            return  # an earlier run played it
        self._unsettled.remove(rotation.fixture.id)
        for leg, bot, fault in rotation.faults():
            if bot not in self._absent:
                self._faults[bot, fault.kind] += 1
                if self._faults[bot, fault.kind] == 1:
                    where = match_id(rotation.fixture.id, leg)
                    log.warning("%s forfeits match %s (%s): %s", self._bots[bot].name, where, fault.kind, fault.message)
                    where += f" --seat {fault.seat}" if fault != rotation.matches[leg].fault else ""
                    folder = shlex.quote(str(self._folder))
                    log.warning("  Reproduce it: arena rerun %s %s", folder, where + self._game_flag)

    def add_logs(self, usage: Mapping[int, Usage]) -> None:
        for bot, used in usage.items():
            if bot in self._logs:
                self._logs[bot].extend(used.log)
            elif used.log:
                self._logs[bot] = used.log

    def close(self) -> None:
        if not self._folder.is_dir():
            return
        for bot, text in self._logs.items():
            path = self._folder / "logs" / self._log_name(self._bots[bot].name)
            make_private_folder(path.parent)
            write_private(path, str(text).encode())
        if self._faults.total() > len(self._faults):
            total, folder = count(self._faults.total(), "fault"), shlex.quote(str(self._folder))
            log.warning("%s in this run. To list every fault: arena matches %s --faults", total, folder)

    def _log_name(self, name: str) -> str:
        shared = sum(slug(bot.name).casefold() == slug(name).casefold() for bot in self._bots.values()) > 1
        return f"{slug(name)}-{hashlib.sha256(name.encode()).hexdigest()[:6]}.log" if shared else f"{slug(name)}.log"
