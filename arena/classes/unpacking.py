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
from arena.entrants.other_languages import language_advice
from arena.entrants.programs import survey
from arena.entrants.repairs import repair
from arena.entrants.requirements import find_requirements
from arena.entrants.sizes import TooLarge
from arena.entrants.snapshots import take_snapshot, write_within_limits
from arena.errors import InputError
from arena.text import one_line

_MAX_ARCHIVES_TRIED = 4
_DOCUMENTS = {".md", ".pdf", ".doc", ".docx", ".odt"}
_OTHER_ARCHIVES = {".rar", ".7z"}


class NotTaken(Exception):
    """Why files that may well play were not imported: the download is damaged or lacks them, or they are too large."""


class Unpacked(NamedTuple):
    folder: Path
    problem: str | None


def unpack_submission(submission: HandIn, entry: str, scratch: Path, max_size: int) -> Unpacked:
    """The files as a tournament would unpack them, under `scratch`. If that fails, they stay as they came."""
    if submission.is_missing:
        raise NotTaken("the class list says that work was handed in, but the download lacks it: download it again")
    handed_in, unpacked = scratch / "handed-in" / entry, scratch / "unpacked"
    try:
        write_within_limits(submission.files, handed_in, entry, max_size)
    except TooLarge as error:
        raise NotTaken(str(error)) from None
    except InputError as error:
        shutil.rmtree(handed_in)
        handed_in.mkdir()
        return Unpacked(handed_in, str(error))
    except Exception as error:  # each decompressor has errors of its own
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        cause = one_line(getattr(error, "strerror", None) or str(error))
        raise NotTaken(f"its files cannot be read from the download ({cause})") from None
    if not submission.files:
        return Unpacked(handed_in, "no files were handed in")
    if submission.is_text_only:
        return Unpacked(handed_in, "only online text or a link was handed in, and no files")
    try:
        take_snapshot(_with_the_bot_unpacked(handed_in, scratch, max_size), unpacked, max_size=max_size)
    except InputError:
        return Unpacked(handed_in, None)  # `examine` gives the reason
    return Unpacked(unpacked, None)


def _with_the_bot_unpacked(handed_in: Path, scratch: Path, max_size: int) -> Path:
    """A snapshot leaves an archive packed beside a script or another archive. Here, the one with the bot is opened."""
    paths = sorted(handed_in.iterdir())
    archives = [path for path in paths if path.is_file() and is_archive(path)]
    if len(paths) == 1 or not 0 < len(archives) <= _MAX_ARCHIVES_TRIED or _holds_a_bot(handed_in):
        return handed_in
    bots = {}
    for number, archive in enumerate(archives):
        with suppress(InputError):
            take_snapshot(archive, opened := scratch / f"archive-{number}" / handed_in.name, max_size=max_size)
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
    is_too_large: bool = False
    has_requirements: bool = False
    """Whether it asks for packages."""


def examine(entry: Path, max_size: int) -> Examined:
    """What an entry's files show of it as a bot."""
    try:
        with _snapshot(entry, max_size) as folder:
            files = [path for path in folder.rglob("*") if path.is_file()]
            contents = sorted(file_hash(path) for path in files if path.suffix.lower() not in _DOCUMENTS)
            repair(folder)
            try:
                likeliest = candidates_in(folder, entry.name, max_size)[0]
            except InputError:
                if other := next((path for path in files if path.suffix.lower() in _OTHER_ARCHIVES), None):
                    raise InputError(f"{other.name} is not a zip or tar archive, so it was not unpacked") from None
                if files and not survey(folder) and not language_advice(folder):
                    names = ", ".join(sorted(path.name for path in files)[:4])
                    raise InputError(f"no program was found among its files ({names})") from None
                raise
            recipe = likeliest[0].recipe
            return Examined(None, recipe, tuple(contents), has_requirements=bool(find_requirements(folder, recipe)))
    except InputError as error:
        return Examined(one_line(str(error), 400), is_too_large=isinstance(error, TooLarge))


@contextmanager
def _snapshot(entry: Path, max_size: int) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="arena-") as scratch:
        take_snapshot(entry, folder := Path(scratch, "snapshot"), max_size=max_size)
        yield folder


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
