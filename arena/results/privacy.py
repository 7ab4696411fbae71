"""Keeping the host's folders out of what gets published."""

import re
from collections.abc import Iterable
from pathlib import PurePath

from arena.store.records import BotRecord

_FOLDERS = re.compile(r"""(?<=['"])/(?:[^/'"\n]+/)+|(?<![\w/.…])/(?:[^\s/'"]+/)+""")  # spaces only inside quotes


def without_paths(message: str, bots: Iterable[BotRecord]) -> str:
    """A fault's message, which may quote an exception, with each absolute path cut to its last part."""
    folders = {PurePath(bot.source).parent for bot in bots}
    for folder in sorted(folders, key=str, reverse=True):
        if folder.is_absolute() and folder.name:
            message = message.replace(f"{folder}/", "…/")
    return _FOLDERS.sub("…/", message)
