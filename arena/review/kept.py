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
from arena.store.records import BotRecord, StoredMatch

FOLDER = "reviews"


class _File(msgspec.Struct):
    plays: str
    """A hash, since results that are made anew have other matches under the same ids."""
    judge: str
    verdicts: list[Verdict]


def reviewed_matches(results: Path) -> set[str]:
    """The ids of those that may have verdicts."""
    return {path.name.partition(".")[0] for path in (results / FOLDER).glob("*.*.json")}


def read_verdicts(results: Path, match: StoredMatch, bot: BotRecord, judge: str | None = None) -> list[Verdict]:
    """Those of the latest judge, or none unless that was this `judge`."""
    try:
        kept = msgspec.json.decode(_path(results, match, bot).read_bytes(), type=_File)
    except (OSError, msgspec.DecodeError):  # they can be worked out again
        return []
    return kept.verdicts if kept.plays == _hash(match) and judge in (None, kept.judge) else []


def add_verdicts(results: Path, match: StoredMatch, bot: BotRecord, judge: str, verdicts: Iterable[Verdict]) -> None:
    """They replace another judge's."""
    earlier = read_verdicts(results, match, bot, judge)
    merged = {(verdict.deal, verdict.play): verdict for verdict in (*earlier, *verdicts)}
    if len(merged) > len(earlier):
        make_private_folder(results / FOLDER)
        write_private(_path(results, match, bot), msgspec.json.encode(_File(_hash(match), judge, [*merged.values()])))


def _path(results: Path, match: StoredMatch, bot: BotRecord) -> Path:
    return results / FOLDER / f"{match.id}.{bot.id}.json"


def _hash(match: StoredMatch) -> str:
    return hashlib.sha256(match.packed).hexdigest()
