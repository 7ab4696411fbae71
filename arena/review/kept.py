"""The verdicts that a results folder keeps, so that replays can show them and no play is judged twice.

Each match has a file for each bot, so that two bots can be reviewed at once.
"""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import msgspec

from arena.files.atomic import write_private
from arena.files.permissions import make_private_folder
from arena.review.verdicts import Verdict
from arena.store.opening import FILE_NAME
from arena.store.reader import Database
from arena.store.records import BotRecord, StoredMatch


class _File(msgspec.Struct):
    plays: str
    """A hash of them, since results that are made anew have other matches under the same ids."""
    judge: str
    verdicts: list[Verdict]


def verdicts_folder(database: Database) -> Path:
    """Where they are kept. A copy under another name may lie among the user's own files, so it has its own."""
    name = database.path.name
    return database.folder / ("reviews" if name == FILE_NAME else f"{name}-reviews")


def reviewed_matches(database: Database) -> set[str]:
    """The ids of the matches that may have verdicts."""
    return {path.name.partition(".")[0] for path in verdicts_folder(database).glob("*.*.json")}


def read_verdicts(database: Database, match: StoredMatch, bot: BotRecord, judge: str | None = None) -> list[Verdict]:
    """The verdicts that are kept on a bot's plays in a match. With `judge`, another judge's are ignored."""
    try:
        kept = msgspec.json.decode(_path(database, match, bot).read_bytes(), type=_File)
    except (OSError, msgspec.DecodeError):  # they can be worked out again
        return []
    return kept.verdicts if kept.plays == _hash(match) and judge in (None, kept.judge) else []


def add_verdicts(
    database: Database, match: StoredMatch, bot: BotRecord, judge: str, verdicts: Iterable[Verdict]
) -> None:
    """Keep these beside the same judge's earlier verdicts, and in place of another judge's."""
    earlier = read_verdicts(database, match, bot, judge)
    merged = {(verdict.deal, verdict.play): verdict for verdict in (*earlier, *verdicts)}
    if len(merged) > len(earlier):
        kept = _File(_hash(match), judge, list(merged.values()))
        make_private_folder(verdicts_folder(database))
        write_private(_path(database, match, bot), msgspec.json.encode(kept))


def _path(database: Database, match: StoredMatch, bot: BotRecord) -> Path:
    return verdicts_folder(database) / f"{match.id}.{bot.id}.json"


def _hash(match: StoredMatch) -> str:
    return hashlib.sha256(match.packed).hexdigest()
