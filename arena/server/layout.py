"""What a live site adds to every one of the report's pages."""

import math
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from arena.server.admission import has_closed
from arena.server.contest import Contest
from arena.server.database import State

TEMPLATES = Path(__file__).with_name("templates")
MENU = {"/contest": "Rules", "/play": "Play", "/me": "My page"}


class Live(NamedTuple):
    notice: str | None
    is_open: bool
    has_final: bool
    is_final: bool = False

    def in_final(self) -> "Live":
        return Live(None, is_open=False, has_final=False, is_final=True)


def live_of(contest: Contest, state: State, *, has_final: bool) -> Live:
    is_open = not has_closed(contest, state, time.time())
    notes = [] if is_open else ["The contest has closed."]
    if not is_open and contest.final:
        stages = {
            None: "The final begins once the last uploads have had their first matches."
            if state.has_entries
            else "Nobody entered.",
            "playing": "The final is being played.",
            "over": "The final has been played." if has_final else "Too few entered for a final.",
        }
        notes.append(stages[state.final])
    if state.paused:
        notes.append("The organiser has paused the matches.")
    return Live(" ".join(notes) or None, is_open, has_final)


def show_time(seconds: float, contest: Contest) -> str:
    """In the time zone of the contest's close. A browser shows it again in its own."""
    if math.isinf(seconds):
        return ""
    zone = contest.closes.tzinfo if contest.closes else UTC
    return datetime.fromtimestamp(seconds, zone).strftime("%Y-%m-%d %H:%M %Z")
