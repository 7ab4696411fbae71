"""Bot processes that go on from one match to the next."""

import time
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

from arena.referee.bot_process import BotProcess, dismiss
from arena.referee.faults import BotError, Cause
from arena.referee.grants import NO_GRANT, Grant
from arena.referee.limits import Limits
from arena.referee.shared_core import SharedCore
from arena.referee.usage import CappedLog, Usage
from arena.sandbox.command import Command
from arena.sandbox.launcher import Launcher

CAPACITY = 128
"""32 bots in four seats each."""
_RECENT = 48
"""So many processes hold a round robin's group of bots, and those that visit it."""
_LONGEST_WAIT_SECONDS = 60
"""For any other process. Its bot may never play again."""
WARM_MEMORY = 320 << 20
"""For the processes outside the last rotation that are quick to start again."""
_SLOW_START_NS = 500_000_000


class Unstartable(NamedTuple):
    """A bot that does not build, or whose files are not a bot."""

    reason: str
    log: str
    cause: Cause | None = None


Program = Command | Unstartable


def own_launcher(grant: Grant, usual: Launcher) -> Launcher:
    """For a bot whose grant needs one."""
    return Launcher(confined=usual.confined and not grant.trusted)


class ProcessPool:
    """Keeps processes for later matches, up to `capacity` and to `spare_memory` bytes for the idle ones."""

    def __init__(
        self,
        launcher: Launcher,
        programs: Mapping[int, Program],
        limits: Limits,
        spare_memory: int,
        capacity: int | None = None,
        grants: Mapping[int, Grant] | None = None,
        core: SharedCore | None = None,
    ) -> None:
        self._grants = {} if grants is None else grants
        self._core = core
        self._own_launchers: dict[int, Launcher] = {}
        self._capacity = CAPACITY if capacity is None else min(capacity, CAPACITY)
        self._launcher = launcher
        self._programs = programs
        self._limits = limits
        self._spare_memory = spare_memory
        self._processes: dict[tuple[int, Hashable], BotProcess] = {}
        self._usage: dict[int, Usage] = {}
        self._shared_memory: dict[str, int] = {}

    def process(self, bot: int, role: Hashable) -> BotProcess:
        """A process of `bot`. Different roles never share one."""
        process = self._processes.pop((bot, role), None)
        program = self._programs[bot]
        if process is not None and process.command != program:  # it was prepared anew, and its old files may be gone
            process.kill()
        if process is None or not process.alive:
            if isinstance(program, Unstartable):
                raise BotError("start", *program)
            grant = self._grants.get(bot, NO_GRANT)
            if grant.needs_own_launcher and bot not in self._own_launchers:
                self._own_launchers[bot] = own_launcher(grant, self._launcher)
            launcher = self._own_launchers.get(bot, self._launcher)
            process = BotProcess(launcher, program, self._limits_of(bot), self._usage_of(bot), grant, self._core)
        self._processes[bot, role] = process
        process.seated_at = time.monotonic()
        return process

    def bot_of(self, process: object) -> int:
        return next(bot for (bot, _), each in self._processes.items() if each is process)

    def _limits_of(self, bot: int) -> Limits:
        return self._grants.get(bot, NO_GRANT).applied_to(self._limits)

    def _close_unused_launchers(self) -> None:
        for bot in [bot for bot in self._own_launchers if all(bot != owner for owner, _ in self._processes)]:
            self._own_launchers.pop(bot).close()

    def trim(self, seats: int, legs: int) -> None:
        """Between matches, let go of the processes that there is no room for. A rotation has `legs` matches.

        A process whose log file keeps growing goes too, or it would pass the disk limit only for having played long.
        """
        leaving = [process for process in self._processes.values() if process.disk.is_filling_up]
        by_age = [each for each in self._processes.values() if each.alive and not each.disk.is_filling_up]
        recent, long_ago = max(_RECENT, seats * legs), time.monotonic() - _LONGEST_WAIT_SECONDS
        leaving += [process for process in by_age[:-recent] if process.seated_at < long_ago]
        older = [process for process in by_age[:-recent] if process.seated_at >= long_ago]
        # The first of these goes first. A large field comes round in the same order, so the oldest is needed next.
        kept = [*reversed(older), *by_age[-recent:]]
        quick = [process for process in kept[: -seats * legs] if process.start_ns < _SLOW_START_NS]
        quick_memory = sum(map(self._own_memory, quick))
        while quick_memory > WARM_MEMORY:
            leaving.append(quick.pop(0))
            kept.remove(leaving[-1])
            quick_memory -= self._own_memory(leaving[-1])
        idle_memory = sum(process.memory for process in kept[:-seats])
        while len(kept) > self._capacity or idle_memory > self._spare_memory:
            leaving.append(kept.pop(0))
            idle_memory -= leaving[-1].memory
        staying = set(kept)
        self._processes = {key: process for key, process in self._processes.items() if process in staying}
        dismiss(leaving)
        self._close_unused_launchers()

    def _own_memory(self, process: BotProcess) -> int:
        """What ending it would free. A forked bot may have more than half of its memory in common with others."""
        folder = process.command.folder
        if folder not in self._shared_memory:  # it is slow to measure, and alike in all processes of a bot
            self._shared_memory[folder] = process.shared_memory()
        return process.memory - self._shared_memory[folder]

    def begin_match_logs(self, bots: Iterable[int]) -> dict[int, CappedLog]:
        return {bot: self._usage_of(bot).begin_match_log() for bot in set(bots)}

    def _usage_of(self, bot: int) -> Usage:
        return self._usage.setdefault(bot, Usage(self._limits_of(bot).log_kept))

    def take_usage(self) -> dict[int, Usage]:
        """What each bot has used and logged since the last call."""
        return {bot: usage.take() for bot, usage in self._usage.items() if usage.think_times or usage.log}

    def empty(self) -> None:
        processes, self._processes = self._processes, {}
        dismiss(processes.values())
        self._close_unused_launchers()

    def interrupt(self) -> None:
        """Have every process killed, from another thread than the one that plays."""
        for launcher in (self._launcher, *self._own_launchers.values()):
            launcher.interrupt()

    def abandon(self) -> None:
        """Close the pipes without a word to the bots, for when their launcher is about to close."""
        while self._own_launchers:
            self._own_launchers.popitem()[1].close()
        while self._processes:
            self._processes.popitem()[1].abandon()
