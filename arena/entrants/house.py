"""The bots that come with the arena, and the part of the arena that bots may import."""

import compileall
import hashlib
import shutil
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from arena.entrants.recipes import RUNNERS

_PACKAGE = Path(__file__).parent.parent
BOTS_FOLDER = _PACKAGE / "bots" if (_PACKAGE / "bots").is_dir() else _PACKAGE.parent / "bots"
"""Inside the package in a wheel, and beside it in a checkout."""

HOUSE_BOTS = {
    "random": BOTS_FOLDER / "random_bot.py",  # a random.py would shadow the standard library's
    "greedy": BOTS_FOLDER / "greedy.py",
    "expert": BOTS_FOLDER / "expert.py",
    "ismcts": BOTS_FOLDER / "ismcts.py",
    "champion": BOTS_FOLDER / "champion.py",
}
"""The default game's. These names mean a house bot in every game: see `for_game`."""
HOUSE_NUMBERS = dict.fromkeys(HOUSE_BOTS, 1) | {"champion": 2}
"""The N of NAME@N. Only the newest version of a house bot comes with the arena."""
BOT_LIBRARY = ("scopa", "sdk", "search", "env")


def is_compiled() -> bool:
    """Whether bots get the search core as machine code."""
    return any((_PACKAGE / "search").glob(f"*{EXTENSION_SUFFIXES[0]}"))


def library_digest() -> str:
    digest = hashlib.sha256()
    for package in BOT_LIBRARY:
        for path in sorted((_PACKAGE / package).iterdir()):
            if path.suffix in (".py", ".bin"):
                digest.update(path.read_bytes())
    return digest.hexdigest()


def copy_library(folder: Path) -> None:
    """Give bots their own copy of the library, so that they need no access to a checkout and what lies in it."""
    target = folder / "arena"
    for package in BOT_LIBRARY:
        shutil.copytree(_PACKAGE / package, target / package)
    shutil.copy2(_PACKAGE / "__init__.py", target)
    for script, module in RUNNERS.items():
        shutil.copyfile(_PACKAGE / "entrants" / script, folder / f"{module}.py")
    for path in (target, *target.rglob("*")):
        path.chmod(0o700)  # a read-only installation must not leave a folder that cannot be removed
    compileall.compile_dir(target, quiet=2)  # bots cannot write bytecode, and would compile it at every start
