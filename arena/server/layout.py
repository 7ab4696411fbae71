"""What a live site adds to every one of the report's pages."""

import math
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from arena.server.admission import has_closed
from arena.server.contest import Contest
from arena.server.database import State
from arena.server.places import Place, winners_of
from arena.text import count

TEMPLATES = Path(__file__).with_name("templates")
MENU = {"/contest": "Rules", "/play": "Play", "/me": "My page"}


class Live(NamedTuple):
    notice: str | None
    is_open: bool
    has_final: bool
    places: list[Place]
    """The final's, once it is over."""
    is_final: bool = False

    @property
    def winners(self) -> list[Place]:
        return winners_of(self.places)

    def in_final(self) -> "Live":
        return self._replace(has_final=False, is_final=True)


def live_of(contest: Contest, state: State, places: list[Place], *, has_final: bool) -> Live:
    is_open = not has_closed(contest, state, time.time())
    notes = [] if is_open else ["The contest has closed."]
    if not is_open and (contest.final or state.final):
        notes.append(_stage_of_final(state, has_final=has_final))
    if state.paused and state.final != "over":
        notes.append("The organiser has paused the matches.")
    return Live(" ".join(notes) or None, is_open, has_final, places)


def _stage_of_final(state: State, *, has_final: bool) -> str:
    if state.final == "over":
        return (
            "The final has been played."
            if has_final or state.final_left is not None
            else "Too few entered for a final."
        )
    if state.final_problem:
        return "The final has stopped, and the organiser has been told why."
    if state.final and state.paused:
        return "The final has begun."
    if state.final:
        left = "" if state.final_left is None else f", and needs {_roughly(state.final_left)} more"
        return f"The final is being played{left}."
    if state.waits_for_decision:
        return "The final waits for an upload that the server cannot check yet."
    if not state.has_entries:
        return "No bot has been entered."
    if state.paused:
        return "The final is still to be played."
    return "The final begins once the last uploads have been checked."


def _roughly(seconds: float) -> str:
    minutes = max(round(seconds / 60), 1)
    return f"about {count(minutes, 'minute') if minutes < 90 else count(round(minutes / 60), 'hour')}"


def show_time(seconds: float, contest: Contest) -> str:
    """In the time zone of the contest's close. A browser shows it again in its own."""
    if math.isinf(seconds):
        return ""
    zone = contest.closes.tzinfo if contest.closes else UTC
    return datetime.fromtimestamp(seconds, zone).strftime("%Y-%m-%d %H:%M %Z")
