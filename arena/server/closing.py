"""Closing a contest, opening it again, and setting its final aside."""

import logging
import time

from arena.errors import InputError
from arena.server.admission import deadline, file_deadline, has_closed, is_extended_in_vain
from arena.server.contest import Contest
from arena.server.database import Refusal, ServerDatabase
from arena.server.layout import show_time

log = logging.getLogger(__name__)


def check_deadline(database: ServerDatabase, contest: Contest) -> None:
    """Refuse to serve with a deadline from before an upload that was taken as on time, which can only be a slip."""
    closes = deadline(contest, database.state())
    last = database.value("SELECT max(arrived) FROM submissions WHERE state != 'rejected'")
    if last and closes < last:
        raise InputError(
            f"{contest.file}, closes: {show_time(closes, contest)} lies before an upload that was accepted at "
            f"{show_time(last, contest)}: correct it. To end the contest now, close it on the organiser's page"
        )


def take_deadline(database: ServerDatabase, contest: Contest) -> None:
    """Keep the file's deadline, and warn if it does not do what one would expect."""
    update = "UPDATE contest SET deadline = ? WHERE closed_at IS NULL OR deadline IS NULL"
    database.execute(update, file_deadline(contest))
    state = database.state()
    if is_extended_in_vain(contest, state, time.time()):
        log.warning(
            "Warning: `closes` has been extended, but the contest stays closed until you %s on the organiser's page",
            "set its final aside" if state.final else "open it again",
        )
    elif not state.final and deadline(contest, state) < time.time():
        log.warning(
            "Warning: the contest closed at %s, so it takes no uploads%s",
            show_time(deadline(contest, state), contest),
            ", and its final begins. The organiser's page can undo that" if contest.final and state.has_entries else "",
        )


def close(database: ServerDatabase, contest: Contest, now: float) -> str:
    """Inside a transaction, as are the functions below. Each returns what it did, in words for the record."""
    if has_closed(contest, database.state(), now):
        raise Refusal(409, "The contest has closed already.")
    database.execute("UPDATE contest SET closed_at = ?", now)
    return "closed the contest"


def reopen(database: ServerDatabase, contest: Contest, now: float) -> str:
    """Take uploads again. A deadline that has passed is lifted, until the contest file gives another."""
    if database.state().final:
        raise Refusal(409, "The final has begun. To open the contest again, set the final aside.")
    closes = file_deadline(contest)
    lifted = closes if closes < now else None
    database.execute("UPDATE contest SET closed_at = NULL, deadline = ?, lifted_deadline = ?", closes, lifted)
    return "opened the contest again" + (", with no deadline" if lifted else "")


def set_final_aside(database: ServerDatabase) -> str:
    """Forget the final. The matches' process then moves its folder."""
    if not database.state().final:
        raise Refusal(409, "There is no final to set aside.")
    database.execute(
        """UPDATE contest SET final = NULL, finalists = NULL, final_left = NULL, final_problem = NULL,
           finals_set_aside = finals_set_aside + 1"""
    )
    return "set the final aside"
