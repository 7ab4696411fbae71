"""Which of a tournament's entries are versions of one bot, in what order, and what each was submitted with."""

import os
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from arena.entrants.snapshots import content_hash, refused_version, take_snapshot, version_of
from arena.entrants.submissions import (
    VERSIONS,
    Details,
    details_of,
    is_submitted,
    own_name,
    submitted_bots,
    versions_of,
)
from arena.errors import InputError
from arena.store.reader import Database
from arena.store.records import BotRecord


class Version(NamedTuple):
    bot: BotRecord
    number: int | None
    """As in `mybot@2`, if it was submitted and is still kept."""
    details: Details


def entries_by_bot(database: Database) -> dict[str, list[BotRecord]]:
    """In the order that they entered. Of a version that was tried again, it holds only the last try."""
    present = {bot.name for bot in database.bots.values() if bot.active}
    entries: defaultdict[str, dict[tuple[str, str], BotRecord]] = defaultdict(dict)
    for bot in sorted(database.bots.values(), key=lambda bot: bot.id):
        if bot.name in present:
            entries[_bot_name(bot)][bot.name, bot.version] = bot
    return {name: list(bots.values()) for name, bots in entries.items()}


def has_rival_versions(database: Database) -> bool:
    """Whether a version such as `mybot@1` is in the present field beside another version of that bot."""
    present = ([bot for bot in bots if bot.active] for bots in entries_by_bot(database).values())
    return any(len({bot.version for bot in bots}) > 1 and any(map(_kept_path, bots)) for bots in present)


def _bot_name(bot: BotRecord) -> str:
    """That of the submitted bot, or else the entry's own, without the arguments and the suffix that tell it apart."""
    path = Path(bot.source)
    if is_submitted(path):
        return own_name(path)
    name = bot.name.removesuffix(" " + " ".join(bot.args))
    return own_name(path) if name == path.name else name


def in_order(name: str, bots: Sequence[BotRecord]) -> list[Version]:
    """The oldest first. One that was never submitted follows the highest that entered before it, or all in its run."""
    kept = {} if all(map(_kept_path, bots)) else _kept_by_hash(name)
    versions, places, highest = [], {}, 0
    for bot in bots:
        path = _kept_path(bot) or kept.get(bot.version)
        number, details = None, Details()
        if path:
            number = int(path.parent.name)
            # In another project, or after a fresh start, that number belongs to other files, with other notes.
            if bot.version == _version_at(path, bot.args):
                details = details_of(path)
        versions.append(Version(bot, number, details))
        highest = max(highest, number or 0)
        places[bot.id] = number or (sys.maxsize if bot.active else highest)
    return sorted(versions, key=lambda version: places[version.bot.id])


def _kept_path(bot: BotRecord) -> Path | None:
    """Where a bot that entered as NAME@NUMBER lies. If the project has moved, that is below the present folder."""
    path = Path(bot.source)
    if path.parts[-6:-3] != VERSIONS.parts or not path.parent.name.isdecimal():
        return None
    return path if os.access(path, os.R_OK) else Path(*path.parts[-6:])


def _kept_by_hash(name: str) -> dict[str, Path]:
    """The versions that are kept here. An entry may be one of them by its plain name, or as the author's own file."""
    if name not in submitted_bots():
        return {}
    return {_version_at(path, details_of(path).args): path for path in versions_of(name).values()}


def _version_at(path: Path, args: Sequence[str]) -> str:
    """The hash that results would give these files and arguments."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            take_snapshot(path, Path(folder, "bot"), [], sys.maxsize)
        except InputError:
            return refused_version(args)
        return version_of(content_hash(Path(folder, "bot")), args)
