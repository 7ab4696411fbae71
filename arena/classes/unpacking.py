"""From a submission to the files of its entry, and what those look like as a bot. Nothing is run here."""

import errno
import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from arena.classes.platforms.hand_in import HandIn
from arena.entrants.archives import is_archive
from arena.entrants.candidates import candidates_in
from arena.entrants.manifest import Recipe
from arena.entrants.programs import survey
from arena.entrants.repairs import repair
from arena.entrants.snapshots import take_snapshot, write_within_limits
from arena.errors import InputError
from arena.text import one_line

_MAX_ARCHIVES_TRIED = 4
_DOCUMENTS = {".md", ".pdf", ".doc", ".docx", ".odt"}
_OTHER_ARCHIVES = {".rar", ".7z"}


class DamagedDownload(Exception):
    """The download's own copy of a file cannot be read, which is no fault of the student's."""


class Unpacked(NamedTuple):
    folder: Path
    problem: str | None


def unpack_submission(submission: HandIn, entry: str, scratch: Path) -> Unpacked:
    """The files as a tournament would unpack them, under `scratch`. If that fails, they stay as they came."""
    handed_in, unpacked = scratch / "handed-in" / entry, scratch / "unpacked"
    try:
        write_within_limits(submission.files, handed_in, entry)
    except InputError as error:
        shutil.rmtree(handed_in)
        handed_in.mkdir()
        return Unpacked(handed_in, str(error))
    except Exception as error:  # each decompressor has errors of its own
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise DamagedDownload(one_line(getattr(error, "strerror", None) or str(error))) from None
    if not submission.files:
        return Unpacked(handed_in, "no files were handed in")
    if submission.is_text_only:
        return Unpacked(handed_in, "only online text or a link was handed in, and no files")
    try:
        take_snapshot(_with_the_bot_unpacked(handed_in, scratch), unpacked)
    except InputError:
        return Unpacked(handed_in, None)  # `examine` gives the reason
    return Unpacked(unpacked, None)


def _with_the_bot_unpacked(handed_in: Path, scratch: Path) -> Path:
    """A snapshot leaves an archive packed beside a script or another archive. Here, the one with the bot is opened."""
    paths = sorted(handed_in.iterdir())
    archives = [path for path in paths if path.is_file() and is_archive(path)]
    if len(paths) == 1 or not 0 < len(archives) <= _MAX_ARCHIVES_TRIED or _holds_a_bot(handed_in):
        return handed_in
    bots = {}
    for number, archive in enumerate(archives):
        with suppress(InputError):
            take_snapshot(archive, opened := scratch / f"archive-{number}" / handed_in.name)
            if _holds_a_bot(opened):
                bots[archive] = opened
    if len(bots) != 1:
        return handed_in
    ((archive, opened),) = bots.items()
    try:
        shutil.copytree(handed_in, opened, ignore=lambda *_: [archive.name], dirs_exist_ok=True)
    except shutil.Error:  # a folder and a file have one name
        return handed_in
    return opened


def _holds_a_bot(folder: Path) -> bool:
    return any(file.says_ready or file.path.suffix == ".jar" for file in survey(folder))


class Examined(NamedTuple):
    problem: str | None = None
    """Why it is plainly no bot."""
    recipe: Recipe | None = None
    contents: tuple[str, ...] = ()
    """Its files' hashes, without their names and without documents such as a report."""


def examine(entry: Path) -> Examined:
    try:
        with _snapshot(entry) as folder:
            files = [path for path in folder.rglob("*") if path.is_file()]
            contents = sorted(file_hash(path) for path in files if path.suffix.lower() not in _DOCUMENTS)
            repair(folder)
            try:
                return Examined(None, candidates_in(folder, entry.name)[0][0].recipe, tuple(contents))
            except InputError:
                if other := next((path for path in files if path.suffix.lower() in _OTHER_ARCHIVES), None):
                    raise InputError(f"{other.name} is not a zip or tar archive, so it was not unpacked") from None
                if files and not survey(folder):
                    names = ", ".join(sorted(path.name for path in files)[:4])
                    raise InputError(f"no program was found among its files ({names})") from None
                raise
    except InputError as error:
        return Examined(one_line(str(error), 400))


@contextmanager
def _snapshot(entry: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="arena-") as scratch:
        take_snapshot(entry, folder := Path(scratch, "snapshot"))
        yield folder


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
