"""Uploads: keeping each one safely, and what became of it. Nothing here looks inside a file."""

import hashlib
import os
import re
import shutil
import tempfile
import unicodedata
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO, NamedTuple

from arena.files.permissions import make_private_folder
from arena.server.admission import check_admission
from arena.server.contest import Contest
from arena.server.database import Refusal, ServerDatabase
from arena.server.people import Person
from arena.units import show_size

UPLOADS = "uploads"
NOTHING = f"{UPLOADS}/nothing"
"""An empty folder, which is graded for someone who has no bot on the ladder."""
DISK_FULL = "The server's disk is full, so nothing was stored: tell the organiser, and try again later."
_INCOMING = ".incoming-"
_QUERY = """SELECT submissions.id, person, name, coalesce(entered_as, name), arrived, file_name, digest, size, state,
                   version, pace, log, check_began, problem, current IS submissions.id AND NOT withdrawn, withdrawn
            FROM submissions JOIN people ON people.id = person"""
_PENDING = "state IN ('queued', 'checking')"


class Upload(NamedTuple):
    """A file that a participant sent to the site, and how its check went. status.py says what to call that."""

    id: int
    person: int
    name: str
    """The participant's."""
    entered_as: str
    arrived: float
    file_name: str
    digest: str
    size: int
    state: str
    version: str | None
    pace: float | None
    log: str
    check_began: float | None
    problem: str | None
    """Why this machine cannot check or start it. All but the first line is for the organisers alone."""
    is_current: bool
    is_withdrawn: bool

    @property
    def is_pending(self) -> bool:
        return self.state in ("queued", "checking")

    def path(self, folder: Path) -> Path:
        return folder / UPLOADS / self.digest / self.file_name


def _select(database: ServerDatabase, condition: str, *parameters: object) -> list[Upload]:
    rows = database.rows(f"{_QUERY} WHERE {condition} ORDER BY arrived, submissions.id", *parameters)
    return list(map(Upload._make, rows))


def with_id(database: ServerDatabase, submission: int | None) -> Upload | None:
    return next(iter(_select(database, "submissions.id = ?", submission)), None)


def of_person(database: ServerDatabase, person: int) -> list[Upload]:
    return _select(database, "person = ?", person)


def pending(database: ServerDatabase) -> list[Upload]:
    """In the order in which they arrived."""
    return _select(database, _PENDING)


def undecided(database: ServerDatabase) -> list[Upload]:
    """Those that the final waits for: each is still to be checked, or is in play and cannot be started."""
    return _select(database, f"NOT withdrawn AND ({_PENDING} OR submissions.id = current AND problem IS NOT NULL)")


def latest(database: ServerDatabase) -> list[Upload]:
    """Each person's last."""
    return _select(database, "submissions.id IN (SELECT max(id) FROM submissions GROUP BY person)")


def accepted(database: ServerDatabase) -> list[Upload]:
    return _select(database, "state = 'accepted'")


def playing(database: ServerDatabase) -> list[Upload]:
    return _select(database, "submissions.id = current AND NOT withdrawn")


def receive(
    database: ServerDatabase, contest: Contest, person: Person, files: Sequence[tuple[str, IO[bytes]]], arrived: float
) -> int:
    """Store one named file, or several as a zip, and return the upload's id once it would survive a power cut."""
    check_admission(database, contest, "submissions", person, arrived)
    if not files:
        raise Refusal(400, "No file came with this: send the bot in the multipart field 'file'.")
    size = sum(file.seek(0, os.SEEK_END) for _, file in files)
    if size > contest.upload_size:
        raise Refusal(413, f"An upload may be at most {show_size(contest.upload_size)}.")
    if not database.has_room(size):
        raise Refusal(507, DISK_FULL)
    uploads = database.folder / UPLOADS
    with tempfile.TemporaryDirectory(prefix=_INCOMING, dir=uploads) as scratch:
        incoming = Path(scratch, _file_name(files[0][0]) if len(files) == 1 else "files.zip")
        digest = _write(incoming, files)
        with database.transaction():
            check_admission(database, contest, "submissions", person, arrived)
            name = _earlier_name(database, person, digest, incoming) or incoming.name
            row = person.id, arrived, name, digest, incoming.stat().st_size
            (uploads / digest).mkdir(exist_ok=True)
            incoming.replace(uploads / digest / name)
            for folder in (uploads / digest, uploads):
                _sync(folder)
            insert = "INSERT INTO submissions (person, arrived, file_name, digest, size) VALUES (?, ?, ?, ?, ?)"
            return int(database.execute(insert, *row).lastrowid or 0)


def _earlier_name(database: ServerDatabase, person: Person, digest: str, incoming: Path) -> str | None:
    """The name under which they sent this file before. It is part of the version, and browsers add a `(1)` to it."""
    query = "SELECT file_name FROM submissions WHERE person = ? AND digest = ? AND state = 'accepted'"
    names = (name for (name,) in database.rows(query, person.id, digest))
    return next((name for name in names if Path(name).suffix == incoming.suffix), None)


def _write(path: Path, files: Sequence[tuple[str, IO[bytes]]]) -> str:
    """Returns the hash of what was written."""
    for _, file in files:
        file.seek(0)
    with path.open("w+b") as target:
        if len(files) == 1:
            shutil.copyfileobj(files[0][1], target)
        else:
            with zipfile.ZipFile(target, "w") as archive:
                for name, file in sorted(dict(files).items()):
                    with archive.open(zipfile.ZipInfo(name[:1000]), "w") as member:
                        shutil.copyfileobj(file, member)
        target.flush()
        os.fsync(target.fileno())
        target.seek(0)
        return hashlib.file_digest(target, "sha256").hexdigest()


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _file_name(sent: str) -> str:
    """As much of the name as is safe, since it says what kind of file this is, and a bot may import itself by it."""
    name = unicodedata.normalize("NFC", re.split(r"[/\\]", sent)[-1])
    name = "".join(each if each.isprintable() and each not in '"*:<>?|' else "_" for each in name)
    return name.encode()[-200:].decode(errors="ignore").lstrip(". -").rstrip() or "bot"


def prepare_folder(folder: Path) -> None:
    """Make uploads/ ready. What a killed server was still receiving was never acknowledged, and is removed."""
    make_private_folder(folder / UPLOADS)
    for left in (folder / UPLOADS).glob(f"{_INCOMING}*"):
        shutil.rmtree(left)
    _sync(folder)


def put_in_play(database: ServerDatabase, upload: Upload, chosen_at: float) -> None:
    """Make it its owner's entry, inside a transaction. No upload from before `chosen_at` can then displace it."""
    database.execute("UPDATE people SET current = ? WHERE id = ?", upload.id, upload.person)
    database.execute("UPDATE submissions SET problem = NULL WHERE id = ?", upload.id)
    database.execute(
        f"UPDATE submissions SET state = 'overtaken', problem = NULL WHERE person = ? AND arrived < ? AND {_PENDING}",
        *(upload.person, chosen_at),
    )


def check_again(database: ServerDatabase, upload: Upload) -> None:
    """Queue it again, inside a transaction. One that has passed its check is only built and started again."""
    if upload.state == "accepted":
        database.execute("UPDATE submissions SET problem = NULL WHERE id = ?", upload.id)
    else:
        update = "UPDATE submissions SET state = 'queued', version = NULL, log = '', problem = NULL WHERE id = ?"
        database.execute(update, upload.id)


def reject(database: ServerDatabase, upload: Upload) -> None:
    """Reject it, inside a transaction. If it was in play, the latest other version takes its place."""
    if upload.id not in (each.id for each in undecided(database)):
        raise Refusal(409, f"Upload {upload.id} no longer waits for a decision.")
    cause = (upload.problem or "its check had not ended").splitlines()[0]
    update = "UPDATE submissions SET state = 'rejected', problem = NULL, log = ? WHERE id = ?"
    database.execute(update, f"The organiser rejected this upload, which the server could not run: {cause}", upload.id)
    if upload.is_current:
        other = "SELECT max(id) FROM submissions WHERE person = people.id AND state = 'accepted' AND version != ?"
        database.execute(f"UPDATE people SET current = ({other}) WHERE id = ?", upload.version, upload.person)
