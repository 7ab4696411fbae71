"""Feeding a recording to a bot again, under the referee or under Python's debugger."""

import logging
import shlex
import signal
import subprocess
import sys
import textwrap
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from arena.entrants.sources import Source, find_bot
from arena.entrants.workspace import Workspace, choose_confinement
from arena.errors import InputError
from arena.referee.faults import Fault
from arena.referee.journal import Journal
from arena.referee.match import referee_match
from arena.referee.notes import Note, note_text
from arena.referee.pool import ProcessPool, Program, Unstartable
from arena.replay.recording import Recording
from arena.report.faults import explanation
from arena.report.terminal import say
from arena.text import count

_DEBUGGER = Path(__file__).with_name("debugger.py")

log = logging.getLogger(__name__)


def rerun_recording(recording: Recording, reference: str | None, *, trust_bots: bool) -> Fault | None:
    source = _source(recording, reference)
    confined = choose_confinement([source], trust_bots=trust_bots)
    with Workspace(confined=confined, runner=recording.game.parts.runner) as workspace:
        program = _prepare(workspace, source, recording, is_stored_bot=reference is None)
        say(f"Match {recording.match.id}, seat {recording.seat}: {count(len(recording.turns), 'turn')}", "bold")
        pool = ProcessPool(workspace.launcher, {0: program}, recording.limits, spare_memory=0)

        def print_log() -> None:
            for usage in pool.take_usage().values():
                if usage.log:
                    say(textwrap.indent(str(usage.log).rstrip("\n"), "  | "), "dim")

        with closing(_Playback(recording, print_log)) as playback:
            faults = referee_match(playback, [recording.seat], lambda _: pool.process(0, None), _NotePrinter(print_log))
        fault = faults[0] if faults else None
        pool.empty()
        if not fault:
            print_log()
    _print_ending(recording, playback, fault, is_stored_bot=reference is None)
    for other in recording.match.faults:
        if other.seat != recording.seat:
            name = recording.match.names[other.seat]
            say(f"{name} forfeited in another seat of this match ({other.kind}): see --seat {other.seat}.", "dim")
    return fault


def debug_recording(recording: Recording, reference: str | None, *, trust_bots: bool) -> None:
    if not trust_bots:
        raise InputError("--pdb runs the bot without the sandbox, where it can do whatever you can: add --trust-bots")
    with Workspace(confined=False, runner=recording.game.parts.runner) as workspace:
        program = _prepare(workspace, _source(recording, reference), recording, is_stored_bot=reference is None)
        if isinstance(program, Unstartable):
            raise InputError(f"the bot cannot be started: {program.reason}")
        python, *words = program.argv
        script = next((place for place, word in enumerate(words) if word.lower().endswith(".py")), None)
        if python != sys.executable or script is None:
            raise InputError("--pdb is for a Python script. For another debugger, save --messages and use it as stdin")
        messages = workspace.root / "messages.jsonl"
        with messages.open("wb") as file:
            file.writelines(recording.messages())
        fault = recording.fault
        stop = "exception" if not fault or fault.kind in ("start", "crash") else "last-message"
        argv = [python, "-P", str(_DEBUGGER), str(messages), stop, *words[script:]]
        if "-P" not in words[:script]:
            program.environment["PYTHONPATH"] = f"{program.folder}:{program.environment['PYTHONPATH']}"
        before = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the debugger
        try:
            subprocess.run(argv, cwd=program.folder, env=program.environment, check=False)
        finally:
            signal.signal(signal.SIGINT, before)


def _source(recording: Recording, reference: str | None) -> Source:
    if reference:
        return find_bot(reference, game=recording.game)
    bot = recording.bot
    if bot.grant.trusted or bot.grant.env:
        log.warning(
            "%s played with `trusted` or `env`, which a results folder cannot grant, so it has neither here. "
            "To run it with them, pipe --messages into it yourself",
            bot.name,
        )
    try:
        return replace(find_bot(bot.source, game=recording.game), args=bot.args, name=bot.name)
    except InputError:
        if (house_name := bot.source.partition("@")[0]) in recording.game.parts.house_bots:
            raise InputError(
                f"{bot.source} played this seat, and is not in this release. "
                f"--bot {house_name} feeds the match to the newest version, and --messages prints what it was sent"
            ) from None
        where = shlex.quote(bot.source)
        raise InputError(f"{bot.name} is no longer at {where}: say where it is with --bot") from None


def _prepare(workspace: Workspace, source: Source, recording: Recording, *, is_stored_bot: bool) -> Program:
    source = replace(source, from_pattern=is_stored_bot)  # a non-bot then faults
    entrant = workspace.enter(source, max_size=recording.limits.entry_size)
    if is_stored_bot and entrant.version != recording.bot.version:
        log.warning(
            "%s has changed since this match (version %s then, %s now); running it as it is now",
            *(recording.bot.name, recording.bot.version, entrant.version),
        )
    return workspace.prepare(entrant, recording.limits, recording.hello)


class _NotePrinter(Journal):
    """Prints each note above its play, where a tournament would store it."""

    def __init__(self, print_log: Callable[[], None]) -> None:
        self._print_log = print_log

    def label(self, seat: int, when: str = "") -> str:
        return ""

    def add_note(self, seat: int, note: Note) -> None:
        self._print_log()
        say(textwrap.indent(f"Note: {note_text(note)}", "  | "), "dim")


class _Playback:
    """A session for the referee that goes on as recorded, whatever legal plays the bot now makes."""

    def __init__(self, recording: Recording, print_log: Callable[[], None]) -> None:
        self._recording = recording
        self.malformed, self.illegal = recording.malformed, recording.illegal
        self._print_log = print_log
        self._turns = list(recording.turns)
        self._messages = recording.turn_messages()
        self.seat = recording.seat if self._turns else -1
        self.last_reply: bytes | None = None
        self.changed_plays = 0

    def hello(self) -> bytes:
        return self._recording.hello

    def turn(self, time_ms: int, bank_ms: int) -> bytes:
        self.last_reply = None
        return next(self._messages)

    def reply(self, line: bytes) -> None:
        self.last_reply = line
        turn = self._turns.pop(0)
        play = self._recording.play_made_by(turn, line)
        changed = turn.made not in (None, play)
        self.changed_plays += changed
        self._print_log()
        say(f"{turn.place}: {play}" + (f" (in the match: {turn.made})" if changed else ""))
        if not self._turns:
            self.seat = -1

    def forfeit(self, seat: int) -> None:
        self.seat = -1

    def close(self) -> None:
        self._messages.close()

    def notices(self, seat: int) -> bytes:
        return self._recording.ending if seat == self._recording.seat else b""


def _print_ending(recording: Recording, playback: _Playback, fault: Fault | None, *, is_stored_bot: bool) -> None:
    earlier = recording.fault
    if playback.changed_plays:
        say(f"\n{count(playback.changed_plays, 'play')} differed from the match. The messages went on as recorded.")
    if fault:
        same = earlier and (earlier.kind, earlier.turn) == (fault.kind, fault.turn)
        say(f"\n{'The fault is reproduced' if same else 'A new fault'} ({fault.kind}): {fault.message}", "bold red")
        say(explanation(fault, recording.game, playback.last_reply))
    elif earlier:
        say(f"\nNo fault this time. In the match ({earlier.kind}): {earlier.message}", "bold green")
        if is_stored_bot:
            say("If the bot is unchanged, the fault depends on timing, unseeded randomness or an earlier match.")
    else:
        say("\nNo fault.", "bold green")
