"""A bot's version. Stored tournaments know bots by it, so an upgrade must give an unchanged bot the same one."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

_RULE_BASED = "dd655f68e8179016fb42899e95005e42fd5c07c05c9481d980fedaa4a4207007"
_SEARCHING = "ef31c8e902286185b117840734dd4f5fc0002f56bcca3b4e74cf827b184a6ba6"
# By the name of the script. Any two strings will do, and tests/promises/ pins the play that each pair stands for.
_HOUSE_VERSIONS = {
    "any_random": ("1", "1"),
    "random": ("76203e8e61439d0dea975653f05cb943", _RULE_BASED),
    "greedy": ("59bd2e4b1a47a41a1cb6ec84463b6ce8", _RULE_BASED),
    "expert": ("b03f72e4b7afaff5e1366d749d88e632", _RULE_BASED),
    "ismcts": ("beb25af5107cbd18c52b2037a5eb470e", _SEARCHING),
    "champion": ("champion", "2"),
}
_NO_FILES = hashlib.sha256().hexdigest()[:32]


def version_of(content: str, args: Sequence[str], detail: str | None = None) -> str:
    """`content` is the hash of the files as they were handed in."""
    return hashlib.sha256(json.dumps([content, args, detail]).encode()).hexdigest()[:12]


def house_version(script: Path, args: Sequence[str]) -> str:
    content, detail = _HOUSE_VERSIONS[script.stem.removesuffix("_bot")]
    return version_of(content, args, detail)


def refused_version(args: Sequence[str]) -> str:
    """The version of an entry that is no bot."""
    return version_of(_NO_FILES, args, "refused")
