"""Finding the bot that a user means."""

import glob
import os
import shlex
import unicodedata
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from arena.entrants.programs import SOURCE_SUFFIXES
from arena.entrants.submissions import details_of, game_of, own_name, submitted_bots, versions_of
from arena.errors import InputError
from arena.game.finding import find_game
from arena.game.hosted import HostedGame
from arena.game.house import HouseBot
from arena.referee.grants import NO_GRANT, Grant
from arena.text import one_line, suggestion

STUDENTS_FILE = Path(".arena-import", "students.json")
"""In a folder that `arena import` filled. It is hidden, so FOLDER/* does not match it and no snapshot holds it."""


class Source(Struct, frozen=True):
    """Where a bot's files are, and its arguments."""

    path: Path
    default_name: str
    args: tuple[str, ...] = ()
    name: str | None = None
    """A name that the user chose."""
    house: HouseBot | None = None
    from_pattern: bool = False
    """One of many that nobody listed by hand: if it is broken it is benched, and the tournament goes on."""
    grant: Grant = NO_GRANT
    at_once: int | None = None
    """How many matches a trusted bot may be playing."""

    @property
    def is_house(self) -> bool:
        return self.house is not None

    @property
    def given_args(self) -> tuple[str, ...]:
        """Its arguments, without those that make a house bot what it is."""
        return self.args[len(self.house.args) :] if self.house else self.args

    @property
    def origin(self) -> str:
        """What `find_bot` would need to find it again from any folder."""
        return self.default_name if self.is_house else os.fsencode(self.path).decode(errors="replace")


def find_bot(reference: str, base: Path = Path(), game: HostedGame | None = None) -> Source:
    """A house bot's name, a path from `base`, a submitted bot's NAME or NAME@VERSION; then any arguments.

    The house bots are those of `game`, or else of the default game.
    """
    game = game or find_game()
    if source := _find(reference, base, game):
        return source
    first, args = _split(reference)
    if args and (source := _find(first, base, game)) and _are_arguments(args, first, source):
        return replace(source, args=source.args + args)
    if _every_version(reference, game):
        raise InputError(f"'{one_line(reference)}' stands for every version, and one bot is needed here: give a number")
    if "/" in first or "." in first:
        raise InputError(f"there is no bot at {one_line(str(base / reference))}")
    known = [*game.parts.house_bots, *submitted_bots()]
    raise InputError(
        f"'{one_line(reference)}' is not a file, a house bot of {game.name} or a submitted bot; "
        f"{suggestion(first, known)}"
    )


def find_bots(reference: str, base: Path = Path(), game: HostedGame | None = None) -> list[Source]:
    """Like `find_bot`, but a pattern gives every match, or none, and NAME@* every version."""
    game = game or find_game()
    first, args = _split(reference)
    is_in_arguments = bool(args) and not glob.has_magic(first) and first.endswith(SOURCE_SUFFIXES)
    if not glob.has_magic(reference) or is_in_arguments or _find(reference, base, game):
        return [find_bot(reference, base, game)]
    matches = sorted(glob.glob(_as_path(reference), root_dir=base, recursive=True))  # noqa: PTH207 - it may be absolute
    files = [path_source(base / match, from_pattern=True) for match in matches if "__MACOSX" not in match]
    return files or _every_version(reference, game)


def find_house_bot(reference: str, game: HostedGame) -> Source | None:
    """The game's house bot called NAME or NAME@VERSION."""
    name, at, number = reference.partition("@")
    bot = game.parts.house_bots.get(name)
    if bot is None or (at and not number.isdecimal()):
        return None
    if at and int(number) != bot.number:
        raise InputError(
            f"{reference} is not in this release, which has only {name}@{bot.number}: write `{name}` instead"
        )
    return Source(bot.path, reference, bot.args, house=bot)


def quick_house_bots(game: HostedGame) -> list[Source]:
    return [find_bot(name, game=game) for name in game.parts.quick_house_bots]


def other_game_of(source: Source, game: HostedGame) -> str | None:
    """The name of the game that a bot was submitted for, unless that is this one."""
    own = game_of(source.path)
    return own.name if own and own.name != game.name else None


def for_game(source: Source, game: HostedGame) -> Source:
    """The bot as it plays this game. Raises `InputError` if it is known to be another game's."""
    name = source.default_name
    if other := other_game_of(source, game):
        raise InputError(f"{name} was submitted for {other}, not {game.name}: submit it again to change its game")
    if not source.house:
        return source
    if not (own := find_house_bot(name, game)):
        raise InputError(f"{name} is not a house bot of {game.name}; {suggestion(name, game.parts.house_bots)}")
    return replace(source, path=own.path, args=own.args + source.given_args, house=own.house)


def path_source(path: Path, *, from_pattern: bool = False) -> Source:
    path = Path(os.path.abspath(path))  # noqa: PTH100 - a link keeps its own name
    name = own_name(path)
    if name.lower() in ("bot", "main") and not path.is_dir():
        name = own_name(path.parent) or name
    return Source(path, name, details_of(path).args, from_pattern=from_pattern)


def _are_arguments(words: tuple[str, ...], first: str, source: Source) -> bool:
    """Whether the words are the bot's. Without a dash, they may be a second bot, or the rest of a mistyped name."""
    if words[0].startswith("-"):
        return True
    return not source.is_house and not any(source.path.parent.glob(f"{glob.escape(Path(first).name)} *"))


def _split(reference: str) -> tuple[str, tuple[str, ...]]:
    try:
        first, *args = shlex.split(reference)
    except ValueError:
        return reference, ()
    return first, tuple(args)


def _every_version(reference: str, game: HostedGame) -> list[Source]:
    """What NAME@* stands for, oldest first and each with any arguments. It is nothing for any other reference."""
    first, args = (reference, ()) if reference.endswith("@*") else _split(reference)
    name = unicodedata.normalize("NFC", first.removesuffix("@*"))
    if not first.endswith("@*"):
        return []
    if bot := game.parts.house_bots.get(name):
        return [Source(bot.path, f"{name}@{bot.number}", bot.args + args, house=bot)]
    submitted = submitted_bots()
    if name not in submitted:
        return []
    # A bot that was copied in by hand has no numbered version.
    versions = {f"{name}@{number}": path for number, path in versions_of(name).items()} or {name: submitted[name]}
    return [
        Source(path.absolute(), label, details_of(path).args + args, from_pattern=not args)
        for label, path in versions.items()
    ]


def _as_path(reference: str) -> str:
    return os.path.expanduser(reference.replace("\\", "/"))  # noqa: PTH111 - Path's raises on an unknown ~user


def _find(reference: str, base: Path, game: HostedGame) -> Source | None:
    if reference in game.parts.house_bots:
        return find_house_bot(reference, game)
    # macOS names files with decomposed accents, and keyboards type composed ones.
    for form in (reference, *(unicodedata.normalize(form, _as_path(reference)) for form in ("NFC", "NFD"))):
        if form and os.path.exists(base / form):  # noqa: PTH110 - Path's raises on a name that is too long
            return path_source(base / form)
    name = unicodedata.normalize("NFC", reference)
    submitted = submitted_bots()
    bot, _, number = name.rpartition("@")
    if name in submitted:
        path = submitted[name]
    elif bot in submitted and number.isdecimal():
        path = _numbered(bot, versions_of(bot), number)
    else:
        return find_house_bot(reference, game)
    return Source(path.absolute(), name, details_of(path).args)


def _numbered(bot: str, versions: dict[int, Path], number: str) -> Path:
    if int(number) not in versions:
        raise InputError(f"{bot} has no version {number}; it has {', '.join(map(str, versions)) or 'none kept'}")
    return versions[int(number)]


def is_imported(entry: Path) -> bool:
    """Whether it lies in a folder that `arena import` filled."""
    return os.path.isfile(entry.parent / STUDENTS_FILE)  # noqa: PTH113 - Path's raises without permission
