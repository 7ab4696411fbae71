"""A game that is a folder. It is read once into a zip, which is what results keep and other machines are sent."""

import atexit
import hashlib
import io
import os
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from arena.errors import InputError
from arena.game.house import HOUSE_NAME, HouseBot
from arena.units import show_size

MAIN_FILE = "game.py"
MAX_SIZE = 100 << 20
MAX_FILES = 5000

_BOTS = "bots"
_STARTERS = ("starter.py", "starter")
_CLUTTER = re.compile(r"\..*|.*(?:~|\.pyc)|__pycache__|__MACOSX|Thumbs\.db|desktop\.ini")
_NOT_THE_GAMES = ("results.db", "server.db", "pyvenv.cfg", ".arena-report")
"""They mark a folder of results, with its seed, a virtual environment and a report."""
_NAMES_A_GAME = re.compile(rb"^(?:\xef\xbb\xbf)?game *:", re.MULTILINE)

_copies: dict[Path, int] = {}
"""With the process that made each, since a forked worker shares them."""


@atexit.register
def remove_copies() -> None:
    """Delete this process's copies of games. A process that ends by `os._exit` must call this itself."""
    for root, owner in list(_copies.items()):
        if owner == os.getpid():
            shutil.rmtree(root, ignore_errors=True)


def pack(folder: Path) -> bytes:
    """A game's folder as a zip. The same files always give the same bytes."""
    if not (folder / MAIN_FILE).is_file():
        raise InputError(f"{folder} is not a game's folder, because it has no {MAIN_FILE}")
    packed, size = io.BytesIO(), 0
    with zipfile.ZipFile(packed, "w") as archive:
        for number, file in enumerate(_own_files(folder, folder), 1):
            size += file.stat().st_size
            _check_size(number, size, str(folder))
            archive.writestr(zipfile.ZipInfo(file.relative_to(folder).as_posix()), file.read_bytes())
    return packed.getvalue()


def _own_files(folder: Path, root: Path) -> Iterator[Path]:
    """The files that belong to the game. Links are followed, so that starter/game.py can stand for the rules."""
    for path in sorted(folder.iterdir()):
        if _CLUTTER.fullmatch(path.name) or path == root / _BOTS / "submitted":
            continue
        if path.is_file() and not _is_tournament_file(path):
            yield path
        elif path.is_dir() and not any((path / marker).exists() for marker in _NOT_THE_GAMES):
            if folder.resolve().is_relative_to(path.resolve()):
                raise InputError(f"{path} is a link to a folder that holds it: link to single files instead")
            yield from _own_files(path, root)


def _is_tournament_file(path: Path) -> bool:
    """Whether it is a YAML file that names a game. A new deadline in one beside the rules makes no new game."""
    return path.suffix.lower() in (".yaml", ".yml") and bool(_NAMES_A_GAME.search(path.read_bytes()))


def _check_size(files: int, size: int, label: str) -> None:
    if files > MAX_FILES or size > MAX_SIZE:
        raise InputError(
            f"the game {label} passes the limit of {MAX_FILES:,} files and {show_size(MAX_SIZE)}: "
            "keep only the game in its folder"
        )


class GameFolder:
    """A private copy, which lasts as long as this process. So editing the original changes no match under way."""

    def __init__(self, packed: bytes, label: str) -> None:
        self.root = Path(tempfile.mkdtemp(prefix="arena-game-")).resolve()
        _copies[self.root] = os.getpid()
        try:
            with zipfile.ZipFile(io.BytesIO(packed)) as archive:
                _check_size(len(archive.infolist()), sum(each.file_size for each in archive.infolist()), label)
                archive.extractall(self.root)
        except (zipfile.BadZipFile, RuntimeError) as error:
            raise InputError(f"cannot read the game {label}: {error}") from None
        if not (self.root / MAIN_FILE).is_file():
            raise InputError(f"{label} is not a game, because it has no {MAIN_FILE} at its top")
        files = sorted(path for path in self.root.rglob("*") if path.is_file())
        for file in files:
            file.chmod(0o700)  # one of them may be an engine that the rules start
        names = (PurePosixPath(file.relative_to(self.root).as_posix()) for file in files)
        self.rules_files = list(filter(_is_of_the_rules, names))

    def version(self) -> str:
        digest = hashlib.sha256()
        for name in self.rules_files:
            digest.update(os.fsencode(name) + b"\0" + hashlib.sha256((self.root / name).read_bytes()).digest())
        return digest.hexdigest()[:12]

    def house_bots(self) -> dict[str, HouseBot]:
        """Those in bots/, by name, without any file that begins with an underscore."""
        bots = {}
        for path in sorted(self.root.glob(f"{_BOTS}/[!_]*")):
            if path.is_dir() or path.suffix == ".py":
                name = path.name.removesuffix(".py")
                if not re.fullmatch(HOUSE_NAME, name):
                    raise InputError(f"rename {_BOTS}/{path.name}: a house bot's name has letters, digits, _ and -")
                bots[name] = HouseBot(path)
        return bots

    def starter(self) -> Path | None:
        return next((self.root / name for name in _STARTERS if (self.root / name).exists()), None)

    def rules_page(self) -> str:
        page = self.root / "rules.md"
        return page.read_text("utf-8-sig", errors="replace") if page.is_file() else ""


def _is_of_the_rules(name: PurePosixPath) -> bool:
    return name.parts[0] not in (_BOTS, *_STARTERS) and name.suffix.lower() != ".md"
