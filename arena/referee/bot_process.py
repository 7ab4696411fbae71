"""Talking to one bot process, under its limits."""

from __future__ import annotations

import contextlib
import select
import signal
import time
from collections.abc import Iterable, Sequence
from os import read

from msgspec.structs import replace

from arena.game.messages import room_for_reply
from arena.referee import pipes
from arena.referee.clock import TICK_MS, SleepWatch, time_bucket
from arena.referee.diagnosis import Silence, check_footprint, explain_death, explain_timeout, wrong_greeting
from arena.referee.disk import DiskWatch
from arena.referee.faults import BotError, BotKilled
from arena.referee.grants import NO_GRANT, Grant
from arena.referee.limits import Limits, with_limits
from arena.referee.process_log import ProcessLog
from arena.referee.secrets import Secrets
from arena.referee.shared_core import SharedCore
from arena.referee.usage import Usage
from arena.sandbox.command import Command
from arena.sandbox.launcher import Launcher
from arena.sandbox.meter import out_of_memory_kills
from arena.sandbox.process import Ending
from arena.units import show_size

_CHUNK = 1 << 16
_SLEEP_GRACE_NS = 2 * TICK_MS * 1_000_000  # sleep is sampled, so the bot gets the benefit of the error
_BUSY_NS = 1_000_000
_WARY_MOVES = 32
_INSPECT_EVERY_NS = 10_000_000  # of its CPU time, without which it cannot grow
_PARTING_BYTES_PER_SECOND = 1 << 20


class BotProcess:
    """Any `BotError` leaves the process unusable, and the caller must `kill` it.

    All the CPU time that a process uses is charged to its next reply, so thinking off turn gains nothing.
    Freezing it off turn therefore only has to protect others, and is skipped while everyone answers at once,
    unless it writes files: nobody watches how much it writes off turn.
    """

    def __init__(
        self,
        launcher: Launcher,
        command: Command,
        limits: Limits,
        usage: Usage,
        grant: Grant = NO_GRANT,
        core: SharedCore | None = None,
    ) -> None:
        self.usage = usage
        self.unsent = b""
        """Messages that need no answer, which go out with the next one that does."""
        self.bank_ns = 0
        self.memory = 0
        self.start_ns = 0
        self.seated_at = 0.0
        """When its pool last handed it out."""
        self.alive = True
        self.greeted = False
        self.limits = limits
        self.grant, self.secrets, self.core = grant, Secrets(grant.env), core
        self.needs_care = bool(grant.trusted or grant.env or core)
        self._waits = grant.trusted
        self.move_ms, self._move_ns = round(limits.move_time * 1000), round(limits.move_time * 1e9)
        self._confined = launcher.confined
        self._kills_before = 0 if launcher.confined else out_of_memory_kills()
        self.command = command
        self._process = launcher.start(
            replace(command, environment=command.environment | self.secrets.environment), limits.disk
        )
        self.disk = DiskWatch(self._process, limits)
        private = self._process.private_folder
        self.log = ProcessLog(usage, limits, private.home if private else command.folder, self.secrets)
        self._stdin, self._stdout = self._process.stdin, self._process.stdout
        self._stderr = self._process.stderr
        self._listener = self._process.attendant.listener if self._process.attendant else -1
        self._cpu_clock = self._process.meter.cpu_clock
        self._is_frozen = False
        self._writes = self._confined and self._process.may_have_written()
        self._pipes = select.poll()
        for pipe in {self._stdout, self._stderr, self._listener} - {-1}:
            self._pipes.register(pipe, select.POLLIN)
        self._reply_length = limits.reply_length
        self._charged_ns = 0
        self._slept_ns = 0
        self._unread = b""
        self._undelivered = bytearray()  # what has not fitted into its stdin yet
        self._moves = 0
        self._wary_until = 0
        self._inspection_ns = 0

    def greet(self, hello: bytes) -> bytes:
        allowance = round(self.limits.start_time * 1e9)
        self._send(with_limits(hello, self.limits))
        line = self._wait_for_line(hello, allowance, ())
        self.start_ns = self._charged_ns = self._cpu_ns()
        if self.start_ns > allowance:
            raise self._timeout(self.start_ns, 0)
        self.freeze()
        self.disk.check_start()
        self._inspect()
        self.greeted = True
        return line

    def ask(self, turn: bytes, table: Sequence[BotProcess]) -> bytes:
        """Send a turn and return the reply's line. `table` is everyone in the match."""
        self._slept_ns = 0
        line = self._exchange(turn, self._move_ns + self.bank_ns, table)
        cpu_ns = self._cpu_ns()
        used = cpu_ns - self._charged_ns
        self._charged_ns = cpu_ns
        self._moves += 1
        self.usage.think_times[time_bucket(used)] += 1
        overrun = used + self._slept_ns - self._move_ns
        if overrun > 0:
            if overrun > self.bank_ns:
                raise self._timeout(used, self._slept_ns)
            self.bank_ns -= overrun
        if used > _BUSY_NS:
            self._wary_until = self._moves + _WARY_MOVES
        if self._writes or self._moves < self._wary_until:
            self.freeze()
        if used > _BUSY_NS or cpu_ns >= self._inspection_ns:
            self._inspection_ns = cpu_ns + _INSPECT_EVERY_NS
            self._inspect()
        return line

    def _exchange(self, message: bytes, allowance_ns: int, table: Sequence[BotProcess]) -> bytes:
        is_delivered = self._send(message)
        if self._is_frozen:
            self._thaw()
        if is_delivered and not self._unread and not self._waits:
            chunk = pipes.quick_reply(self._stdout, self._stderr, self._listener)
            if 0 < len(chunk) <= self._reply_length and _is_one_line(chunk):
                return chunk  # nearly always: one whole line, at once
            self._unread = chunk
        return self._wait_for_line(message, allowance_ns, table)

    def _send(self, message: bytes) -> bool:
        """Whether all of it fitted into the pipe. The rest is left for `_deliver`."""
        if self.unsent:
            message, self.unsent = self.unsent + message, b""
        written = pipes.write(self._stdin, message)
        if written == len(message):
            return True
        self._undelivered += memoryview(message)[written:]
        self._pipes.register(self._stdin, select.POLLOUT)
        return False

    def _deliver(self) -> None:
        """Write as much more as the bot has made room for."""
        while self._undelivered and (written := pipes.write(self._stdin, bytes(self._undelivered[:_CHUNK]))):
            del self._undelivered[:written]
        if not self._undelivered:
            self._pipes.unregister(self._stdin)

    def _cpu_ns(self) -> int:
        return pipes.clock_ns(self._cpu_clock) if self._cpu_clock else self._process.meter.cpu_ns()

    def _wait_for_line(self, message: bytes, allowance_ns: int, table: Sequence[BotProcess]) -> bytes:
        sleep = SleepWatch(self._cpu_ns(), self._waits)
        self.log.begin_move()
        if self._process.attendant:
            self._process.attendant.refused_network = False
        longest = self._reply_length
        while not self._has_line(longest):
            self._wait(sleep, allowance_ns, table)
        if not 0 <= self._unread.find(b"\n") < longest:
            longest = max(longest, room_for_reply(message))  # how long its plays are is the game's doing
            while not self._has_line(longest):
                self._wait(sleep, allowance_ns, table)
        line, newline, self._unread = self._unread.partition(b"\n")
        if len(line + newline) > longest:
            limit = show_size(self._reply_length)
            raise BotError("protocol", f"sent a line longer than the reply_length limit of {limit}")
        if self._undelivered:  # it has answered early, and must still take the rest
            self._pipes.unregister(self._stdout)
            while self._undelivered:
                self._wait(sleep, allowance_ns, table)
            self._pipes.register(self._stdout, select.POLLIN)
        if self.greeted and (self._waits or sleep.slept_ns):
            self.usage.add_wait(sleep.waited_ns(self._cpu_ns()))
            self._waits = self.grant.trusted or sleep.slept_ns > 0  # its next move is then timed from the start
        return line + newline

    def _has_line(self, longest: int) -> bool:
        return b"\n" in self._unread or len(self._unread) > longest

    def _wait(self, sleep: SleepWatch, allowance_ns: int, table: Sequence[BotProcess]) -> None:
        """Serve the bot's pipes for up to one tick."""
        if sleep.is_due():
            for other in table:
                if other is not self:
                    other.freeze()
            self._look(sleep, allowance_ns)
        for pipe, events in self._pipes.poll(TICK_MS):
            if pipe == self._stdin:
                self._deliver()
            elif pipe == self._listener:
                self._answer_held_call(events)
            else:
                self._read(pipe)

    def _answer_held_call(self, events: int) -> None:
        """This is work for the bot, so it is charged to the bot."""
        if self._process.attendant and events & select.POLLIN:
            started = time.thread_time_ns()
            self._process.attendant.answer()
            self._charged_ns -= time.thread_time_ns() - started
            self._writes = self._process.may_have_written()
        elif events & select.POLLHUP:  # it has exited
            self._pipes.unregister(self._listener)

    def _look(self, sleep: SleepWatch, allowance_ns: int) -> None:
        """Check on a bot that is taking its time."""
        state, cpu_ns = self._process.meter.state(), self._cpu_ns()
        has_answered_wrongly = not self.greeted and not self._unread and self._has_printed_its_all()
        if any(pipe != self._stderr for pipe, _ in self._pipes.poll(0)):
            state = "runnable"  # it has just answered, or waits for the referee, and rightly sleeps
        elif state == "exited":
            raise self._death()  # a child of its own still holds the pipe open
        elif has_answered_wrongly:
            raise wrong_greeting(self.log.banner)
        slept_before = sleep.slept_ns
        sleep.look(state, cpu_ns)
        self.usage.slept_ns += sleep.slept_ns - slept_before if self.greeted else 0
        self._inspect()
        used = cpu_ns - self._charged_ns
        self._slept_ns = max(0, sleep.slept_ns - _SLEEP_GRACE_NS)
        if used + self._slept_ns > allowance_ns:
            raise self._timeout(used, sleep.slept_ns, has_answered=False)

    def _has_printed_its_all(self) -> bool:
        """Whether its banner must be its answer to hello. Without the sandbox, a child of its own might yet answer."""
        return self._confined and bool(self.log.banner.strip()) and self._process.meter.is_waiting_for_stdin()

    def _read(self, pipe: int) -> None:
        if pipe != self._stdout:
            self._read_log()
        elif chunk := read(pipe, _CHUNK):
            self._unread += chunk
            if not self.greeted:
                self._unread = self.log.take_banner(self._unread)
        else:
            raise self._death()
        self.log.check_size()

    def _read_log(self) -> None:
        try:
            chunk = read(self._stderr, _CHUNK)
        except BlockingIOError:
            return
        if not chunk:
            with contextlib.suppress(KeyError):
                self._pipes.unregister(self._stderr)
        self.log.add(self.secrets.hide_in_log(chunk))

    def _inspect(self) -> None:
        footprint = self._process.meter.footprint()
        self.memory = max(self.memory, footprint.memory)
        self.disk.check(self._cpu_ns(), is_frozen=self._is_frozen)
        check_footprint(footprint, self.limits)

    def shared_memory(self) -> int:
        return self._process.meter.shared_memory()

    def _timeout(self, cpu_ns: int, slept_ns: int, *, has_answered: bool = True) -> BotError:
        silence = Silence(
            is_greeted=self.greeted,
            bank_ns=self.bank_ns,
            has_answered=has_answered,
            is_first_move=self.greeted and self._moves == int(has_answered),
            is_reading=not self._undelivered,
            wants_network=self._process.wants_network(),
            unfinished=self._unread,
            banner=self.log.banner,
        )
        return explain_timeout(self.limits, cpu_ns, slept_ns, silence, confined=self._confined)

    def _death(self) -> BotError:
        for _ in range(200):  # the pipe closes a moment before the exit status is final
            if self._process.meter.state() == "exited":
                break
            self._see_it_out()
            time.sleep(0.001)
        else:
            return BotError("crash", "closed its stdout")
        self.disk.check_room()
        refused_write = self._process.refused_write()
        ending = self._finish()
        # A confined bot cannot send itself this signal. Any other could, to be given a lost match again.
        was_killed = ending.status == -signal.SIGKILL and ending.peak_memory <= self.limits.memory
        if was_killed and (self._confined or out_of_memory_kills() > self._kills_before):
            raise BotKilled("the host killed a bot that was within its memory limit, probably for lack of memory")
        log = self.log.last_words()
        return explain_death(ending, log, self.limits, self.command, refused_write, confined=self._confined)

    def _see_it_out(self) -> None:
        """Let nothing keep a bot from exiting."""
        self._read_log()
        if (self._listener, select.POLLIN) in self._pipes.poll(0):
            self._answer_held_call(select.POLLIN)

    def freeze(self) -> None:
        if self.alive and not self._is_frozen:
            self._process.freeze()
            self._is_frozen = True

    def _thaw(self) -> None:
        self._process.thaw()
        self._is_frozen = False

    def kill(self) -> None:
        if self.alive:
            self._finish()

    def abandon(self) -> None:
        self.alive = False
        self._process.close()

    def _finish(self) -> Ending:
        self.alive = False
        try:
            ending = self._process.end()
            self._read_log()
            return ending
        finally:
            self.log.close()
            self._process.close()

    def _hang_up(self) -> None:
        self.log.keep_lines_whole()
        if self._send(b""):
            self._process.close_stdin()
        self._thaw()

    def _is_leaving(self) -> bool:
        """Serve its pipes once more, unless it has exited or written too much."""
        if self._process.meter.state() == "exited":
            return False
        try:
            self.disk.check(self._cpu_ns(), is_frozen=False)
        except BotError:
            self.kill()
            return False
        self._see_it_out()
        if self._undelivered:
            self._deliver()
            if not self._undelivered:
                self._process.close_stdin()
        return True


def _is_one_line(chunk: bytes) -> bool:
    """`find` would make an object of its answer."""
    for index in range(len(chunk)):
        if chunk[index] == 10:
            return index == len(chunk) - 1
    return False


def dismiss(bots: Iterable[BotProcess]) -> None:
    """Send the last messages, give the bots a moment to read them and exit, then kill what is left."""
    leaving = [bot for bot in bots if bot.alive]
    seconds = 0.5 + 0.01 * len(leaving) + sum(len(bot.unsent) for bot in leaving) / _PARTING_BYTES_PER_SECOND
    for bot in leaving:
        bot._hang_up()
    deadline, lingering = time.monotonic() + seconds, leaving
    while (lingering := [bot for bot in lingering if bot._is_leaving()]) and time.monotonic() < deadline:
        time.sleep(0.001)
    for bot in leaving:
        bot.kill()
