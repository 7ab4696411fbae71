"""A fault in words: what each kind means, what happened, and how to mend it."""

import json
import textwrap
from typing import NamedTuple

from arena.game.hosted import HostedGame
from arena.game.messages import short_turn
from arena.referee.faults import Fault
from arena.referee.usage import as_text
from arena.text import one_line

_LOG_LINES = 25
_BUILD_ADVICE = "Start from the build's first error. A build has no network, and may write only in the bot's folder."


class FaultWords(NamedTuple):
    title: str
    summary: str
    """Follows the bot's name."""
    explanation: str
    """For a visitor to the report."""
    advice: str
    """For the author, who has just seen the fault."""


FAULTS = {
    "start": FaultWords(
        "Failures to start",
        "did not start",
        "The program ended, or stayed silent, before it had answered the referee's greeting. "
        "Look for a syntax error, a missing import, or slow work at start-up.",
        'The bot must start, read the first line of stdin and print {"ready":true}. '
        "A bot on the Python SDK does that by ending in run(play).",
    ),
    "crash": FaultWords(
        "Crashes",
        "crashed",
        "The program ended in the middle of a match, usually on an exception that nothing caught. "
        "Rare positions, such as the first play or the last, are the common cause.",
        "Start from the error in the log. The bot must answer every turn, and go on until its stdin closes.",
    ),
    "timeout": FaultWords(
        "Timeouts",
        "ran out of time",
        "The answer did not come within the time for a move. "
        "The bot thought for too long, or it was waiting for something. The message says which.",
        "Answer within the turn's time_ms, which counts both CPU time and waiting.",
    ),
    "protocol": FaultWords(
        "Unreadable answers",
        "gave an answer that could not be read",
        "The referee expected one line of JSON naming a play, and got something else. "
        "Debugging output belongs on stderr, since everything on stdout is read as an answer.",
        "Answer hello and turn with one line of JSON each, and nothing else. Write the log to stderr.",
    ),
    "illegal": FaultWords(
        "Illegal plays",
        "made an illegal play",
        "The answer named a play that the rules forbid. "
        "Every turn comes with the list of legal plays, and any entry of that list is safe.",
        "Start from the reason given. Any of the legal plays is safe, if it is sent back whole.",
    ),
    "limit": FaultWords(
        "Limits passed",
        "went over a limit",
        "The bot used more of something than the tournament allows, such as memory, disk, threads or log output. "
        "The message names the limit.",
        "Use less than the limit, or ask the organiser for a higher one.",
    ),
}


def position_lines(fault: Fault, game: HostedGame) -> list[str]:
    """The turn that the bot was answering, if there was one."""
    if not fault.turn:
        return []
    if short := short_turn(fault.turn):
        return [f"View      {short.view_start}", f"Legal     {short.legal_start}"]
    return game.display.turn_lines(json.loads(fault.turn))


def fault_details(fault: Fault, game: HostedGame, reply: bytes | None = None) -> str:
    """The position, the reply and the end of the log, indented."""
    lines = position_lines(fault, game)
    if reply is not None:
        lines.append(f"Reply     {one_line(as_text(reply[:800]))}")
    if fault.stderr.strip():
        log = fault.stderr.strip("\n").splitlines()
        lines += ["Log", *(f"  {line}" for line in (log[-_LOG_LINES:] if fault.turn else log))]
    return textwrap.indent("\n".join(lines), "  ")


def explanation(fault: Fault, game: HostedGame, reply: bytes | None) -> str:
    advice = FAULTS[fault.kind].advice
    if fault.cause == "build":
        advice = _BUILD_ADVICE
    elif fault.kind == "start" and fault.cause != "silence":
        advice = "Start from the error above: the bot failed before it had answered hello."
    return "\n".join(filter(None, (fault_details(fault, game, reply), f"To mend it: {advice}")))
