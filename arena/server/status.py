"""What has become of an upload or an entry. The pages, the API and `arena submit` all say what this says."""

import time
from typing import NamedTuple

from arena.server.cache import Record
from arena.server.people import Person
from arena.server.submissions import Upload
from arena.text import count

_LONG_CHECK_SECONDS = 120


class EntryStatus(NamedTuple):
    word: str
    """docs/routes.md lists them."""
    sentence: str = ""
    needs_organiser: bool = False


def upload_status(upload: Upload, record: Record | None) -> EntryStatus:
    """What to call an upload. `record` is its owner's."""
    if upload.state == "accepted":
        return _accepted_status(upload, record)
    if upload.state == "rejected":
        return EntryStatus("rejected", "It did not pass its check.")
    if upload.state == "overtaken":
        return EntryStatus("replaced", "Another upload was put in play before this one could be checked.")
    if upload.problem:
        sentence = "It is safely stored, but the server cannot check it yet, which is no fault of the bot's"
        return _machine_failure("queued", sentence, upload.problem)
    if upload.state == "queued":
        return EntryStatus("queued", "It is safely stored, and waits for its turn to be checked.")
    seconds = time.time() - (upload.check_began or time.time())
    if seconds > _LONG_CHECK_SECONDS:
        return EntryStatus("checking", f"Its check has lasted {count(int(seconds // 60), 'minute')}.", True)
    return EntryStatus("checking", "It is being built, and is playing a few trial matches.")


def _accepted_status(upload: Upload, record: Record | None) -> EntryStatus:
    row = record.versions.get(upload.version or "") if record else None
    if upload.is_withdrawn:
        return EntryStatus("withdrawn", "It passed its check, but the organiser has withdrawn the entry.")
    if upload.is_current and upload.problem:
        return _machine_failure("unavailable", "It passed its check, but can no longer be started here", upload.problem)
    if row and row.reason:
        sentence = f"This version is benched, so it does not play on the ladder: {row.reason}."
        return EntryStatus("benched", sentence, bool(upload.is_current))
    if upload.is_current:
        return EntryStatus("playing", "It passed its check, and is on the ladder.")
    return EntryStatus("replaced", "It passed its check, and is not the version that plays.")


def _machine_failure(word: str, sentence: str, problem: str) -> EntryStatus:
    cause = problem.splitlines()[0].rstrip(".:")
    return EntryStatus(word, f"{sentence}: {cause}. It is on the organiser's list, and will be tried again.", True)


def entry_status(person: Person, upload: Upload | None, record: Record | None) -> EntryStatus:
    """What to call someone's entry. `upload` is the one in play, or else their latest."""
    if person.is_organiser:
        return EntryStatus("organiser")
    if person.withdrawn:
        return EntryStatus("withdrawn", "The organiser has withdrawn the entry.")
    return upload_status(upload, record) if upload else EntryStatus("none", "Nothing has been uploaded yet.")
