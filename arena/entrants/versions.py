"""A bot's version. Stored tournaments know bots by it, so an upgrade must give an unchanged bot the same one."""

import hashlib
import json
from collections.abc import Sequence

_NO_FILES = hashlib.sha256().hexdigest()[:32]


def version_of(content: str, args: Sequence[str], detail: str | None = None) -> str:
    """`content` is the hash of the files as they were handed in."""
    return hashlib.sha256(json.dumps([content, args, detail]).encode()).hexdigest()[:12]


def refused_version(args: Sequence[str]) -> str:
    """The version of an entry that is no bot."""
    return version_of(_NO_FILES, args, "refused")
