"""Finding the bot that a user means."""

import glob
import os
import shlex
import unicodedata
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from arena.entrants.house import BOTS_FOLDER, HOUSE_BOTS, HOUSE_NUMBERS
from arena.entrants.submissions import own_name, submitted_bots, versions_of
from arena.errors import InputError
from arena.game.hosted import HostedGame
from arena.text import one_line, suggestion


class Source(Struct, frozen=True):
    """Where a bot's files are, and its arguments."""

    path: Path
    default_name: str
    args: tuple[str, ...] = ()
    name: str | None = None
    """A name that the user chose."""
    is_house: bool = False
    from_pattern: bool = False
    """One of many that nobody listed by hand: if it is broken it is benched, and the tournament goes on."""

    @property
    def origin(self) -> str:
        """What `find_bot` would need to find it again from any folder."""
        return self.default_name if self.is_house else os.fsencode(self.path).decode(errors="replace")


def find_bot(reference: str, base: Path = Path()) -> Source:
    """A house bot's name, a path from `base`, a submitted bot's NAME or NAME@VERSION; then any arguments."""
    if source := _find(reference, base):
        return source
    first, args = _split(reference)
    if args and args[0].startswith("-") and (source := _find(first, base)):
        return replace(source, args=args)
    if _every_version(reference):
        raise InputError(f"'{one_line(reference)}' stands for every version, and one bot is needed here: give a number")
    if "/" in first or "." in first:
        raise InputError(f"there is no bot at {one_line(str(base / reference))}")
    known = [*HOUSE_BOTS, *submitted_bots()]
    raise InputError(
        f"'{one_line(reference)}' is not a file, a house bot or a submitted bot; {suggestion(first, known)}"
    )


def find_bots(reference: str, base: Path = Path()) -> list[Source]:
    """Like `find_bot`, but a pattern gives every match, or none, and NAME@* every version."""
    if not glob.has_magic(reference) or _find(reference, base):
        return [find_bot(reference, base)]
    matches = sorted(glob.glob(_as_path(reference), root_dir=base, recursive=True))  # noqa: PTH207 - it may be absolute
    files = [path_source(base / match, from_pattern=True) for match in matches if "__MACOSX" not in match]
    return files or _every_version(reference)


def find_house_bot(reference: str) -> Source | None:
    """The house bot called NAME or NAME@VERSION."""
    name, at, number = reference.partition("@")
    if name not in HOUSE_BOTS or (at and not number.isdecimal()):
        return None
    if at and int(number) != HOUSE_NUMBERS[name]:
        raise InputError(
            f"{reference} is not in this release, which has only {name}@{HOUSE_NUMBERS[name]}: write `{name}` instead"
        )
    return Source(HOUSE_BOTS[name], reference, is_house=True)


def for_game(source: Source, game: HostedGame) -> Source:
    """A house bot's name means the one that plays this game."""
    if not source.is_house:
        return source
    name = source.default_name.partition("@")[0]
    if name not in game.parts.house_bots:
        raise InputError(f"{name} does not play {game.name}: only `random` does")
    return replace(source, path=BOTS_FOLDER / game.parts.house_bots[name])


def path_source(path: Path, *, from_pattern: bool = False) -> Source:
    path = Path(os.path.abspath(path))  # noqa: PTH100 - a link keeps its own name
    name = own_name(path)
    if name.lower() in ("bot", "main") and not path.is_dir():
        name = own_name(path.parent) or name
    return Source(path, name, from_pattern=from_pattern)


def _split(reference: str) -> tuple[str, tuple[str, ...]]:
    try:
        first, *args = shlex.split(reference)
    except ValueError:
        return reference, ()
    return first, tuple(args)


def _every_version(reference: str) -> list[Source]:
    """What NAME@* stands for, oldest first and each with any arguments. It is nothing for any other reference."""
    first, args = (reference, ()) if reference.endswith("@*") else _split(reference)
    name = unicodedata.normalize("NFC", first.removesuffix("@*"))
    if not first.endswith("@*") or (args and not args[0].startswith("-")):
        return []
    if name in HOUSE_BOTS:
        return [Source(HOUSE_BOTS[name], f"{name}@{HOUSE_NUMBERS[name]}", args, is_house=True)]
    submitted = submitted_bots()
    if name not in submitted:
        return []
    # A bot that was copied in by hand has no numbered version.
    versions = {f"{name}@{number}": path for number, path in versions_of(name).items()} or {name: submitted[name]}
    return [Source(path.absolute(), label, args, from_pattern=not args) for label, path in versions.items()]


def _as_path(reference: str) -> str:
    return os.path.expanduser(reference.replace("\\", "/"))  # noqa: PTH111 - Path's raises on an unknown ~user


def _find(reference: str, base: Path) -> Source | None:
    if reference in HOUSE_BOTS:
        return find_house_bot(reference)
    # macOS names files with decomposed accents, and keyboards type composed ones.
    for form in (reference, *(unicodedata.normalize(form, _as_path(reference)) for form in ("NFC", "NFD"))):
        if form and os.path.exists(base / form):  # noqa: PTH110 - Path's raises on a name that is too long
            return path_source(base / form)
    name = unicodedata.normalize("NFC", reference)
    submitted = submitted_bots()
    if name in submitted:
        return Source(submitted[name].absolute(), name)
    bot, _, number = name.rpartition("@")
    if bot in submitted and number.isdecimal():
        return Source(_numbered(bot, versions_of(bot), number).absolute(), name)
    return find_house_bot(reference)


def _numbered(bot: str, versions: dict[int, Path], number: str) -> Path:
    if int(number) not in versions:
        raise InputError(f"{bot} has no version {number}; it has {', '.join(map(str, versions)) or 'none kept'}")
    return versions[int(number)]
