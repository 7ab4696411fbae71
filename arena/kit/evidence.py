"""A fault, laid out for the bot's author."""

import json
import textwrap

from arena.referee.faults import Fault, FaultKind
from arena.referee.logs import as_text
from arena.text import one_line

_LOG_LINES = 25
_ADVICE: dict[FaultKind, str] = {
    "start": 'The bot must start, read the first line of stdin and print {"ready":true}. '
    "A bot on the Python SDK does that by ending in run(play).",
    "crash": "Start from the error in the log. The bot must answer every turn, and go on until its stdin closes.",
    "timeout": "Answer within the turn's time_ms of CPU time, end the line with a newline, and flush stdout.",
    "protocol": "Answer hello and turn with one line of JSON each, and nothing else. Write the log to stderr.",
    "illegal": 'Choose one of the legal plays, and send it back whole: "card" and "take".',
    "limit": "Use less than the limit, or ask the organiser for a higher one.",
}
_BUILD_ADVICE = "Start from the build's first error. A build has no network, and may write only in the bot's folder."


def evidence(fault: Fault, reply: bytes | None = None) -> str:
    """The position, the reply and the end of the log, indented."""
    lines = []
    if fault.turn:
        turn = json.loads(fault.turn)
        view = turn["view"]
        lines += [
            f"Position  deal {view['deal']}, play {view['play']}, seat {view['seat']}",
            f"Hand      {' '.join(view['hand'])}",
            f"Table     {' '.join(view['table']) or 'empty'}",
            f"Legal     {', '.join(map(_legal_play, turn['legal']))}",
        ]
    if reply is not None:
        lines.append(f"Reply     {one_line(as_text(reply[:800]))}")
    if fault.stderr.strip():
        log = fault.stderr.strip("\n").splitlines()
        lines += ["Log", *(f"  {line}" for line in (log[-_LOG_LINES:] if fault.turn else log))]
    return textwrap.indent("\n".join(lines), "  ")


def explanation(fault: Fault, reply: bytes | None) -> str:
    advice = _ADVICE[fault.kind]
    if fault.message.startswith("its build"):
        advice = _BUILD_ADVICE
    elif fault.kind == "start" and "exited with status 0" not in fault.message and "start_time" not in fault.message:
        advice = "Start from the error above: the bot never got as far as reading its first message."
    return "\n".join(filter(None, (evidence(fault, reply), f"To mend it: {advice}")))


def _legal_play(play: dict[str, str]) -> str:
    return f"{play['card']} taking {' '.join(play['take'])}" if play["take"] else play["card"]
