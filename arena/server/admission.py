"""Whether a participant may hand in more: the close, a withdrawal and the hourly quota."""

import math
from typing import Literal

from arena.server import people
from arena.server.contest import Contest
from arena.server.database import Refusal, ServerDatabase, State
from arena.server.people import Person
from arena.text import count

_HOUR = 3600
_PENDING_WAIT = 60
Work = Literal["submissions", "challenges"]


def file_deadline(contest: Contest) -> float:
    """The contest file's `closes`, which is infinite if it has none."""
    return contest.closes.timestamp() if contest.closes else math.inf


def deadline(contest: Contest, state: State) -> float:
    """The deadline that holds: the contest file's, unless an organiser opened the contest again after it."""
    return math.inf if file_deadline(contest) == state.lifted_deadline else file_deadline(contest)


def closing_time(contest: Contest, state: State) -> float:
    """When uploads end, by the deadline or by an organiser's close. Infinite if there is neither."""
    return min(deadline(contest, state), state.closed_at or math.inf)


def is_extended_in_vain(contest: Contest, state: State, now: float) -> bool:
    """Whether the file's deadline has been moved into the future since the contest closed, which does not open it."""
    return bool(state.closed_at) and file_deadline(contest) > max(state.deadline or math.inf, now)


def has_closed(contest: Contest, state: State, now: float) -> bool:
    return bool(state.final) or now > closing_time(contest, state)


def check_open(database: ServerDatabase, contest: Contest, person: Person, arrived: float) -> None:
    if has_closed(contest, database.state(), arrived):
        raise Refusal(403, "The contest has closed.")
    if (people.with_id(database, person.id) or person).withdrawn:
        raise Refusal(403, "Your entry has been withdrawn: ask the organiser.")


def counted(database: ServerDatabase, work: Work, person: Person, now: float) -> list[float]:
    """When each piece of work arrived that counts against the quota: the last hour's, and any that is still pending.

    An older upload that the machine cannot check does not count, or it would keep out one that it can.
    """
    is_pending = "state IN ('queued', 'checking')" + (" AND problem IS NULL" if work == "submissions" else "")
    query = f"SELECT arrived FROM {work} WHERE person = ? AND (arrived > ? OR {is_pending})"
    return sorted(arrived for (arrived,) in database.rows(query, person.id, now - _HOUR))


def check_admission(database: ServerDatabase, contest: Contest, work: Work, person: Person, arrived: float) -> None:
    """Refuse work after the close or over the quota. That holds only inside the transaction that adds the work."""
    check_open(database, contest, person, arrived)
    what, quota = (
        ("upload", contest.quota.uploads) if work == "submissions" else ("challenge", contest.quota.challenges)
    )
    if not quota:
        raise Refusal(403, f"This contest has no {what}s.")
    if len(earlier := counted(database, work, person, arrived)) >= quota:
        wait = earlier[-quota] + _HOUR - arrived
        wait = wait if wait > 0 else _PENDING_WAIT
        minutes = count(math.ceil(wait / 60), "minute")
        raise Refusal(429, f"You have used your {count(quota, what)} for this hour: try again in {minutes}.", wait)
