"""Keeping the host's folders out of what gets published."""

import re
from collections.abc import Iterable
from pathlib import PurePath

from arena.store.records import BotRecord

# In quotes a path's folders may hold spaces. A bare one ends at a space, unless the next word carries it on.
_QUOTED = r"""(?<=")~?/[^"\n]*/|(?<=')~?/(?:[^'\n]|\b'\b)*/(?=[^'\n]*')"""
_BARE = r"""(?:\bfile://|(?<![\w/.…<~])~?)/(?:[^\s/"]+(?:(?<![,;:]) [^\s/":]+)?/)+"""
_FOLDERS = re.compile(f"{_QUOTED}|{_BARE}")


def without_paths(message: str, bots: Iterable[BotRecord]) -> str:
    """A fault's message, which may quote an exception, with each absolute path cut to its last part."""
    folders = {PurePath(bot.source).parent for bot in bots}
    for folder in sorted(folders, key=str, reverse=True):
        if folder.is_absolute() and folder.name:
            message = message.replace(f"{folder}/", "…/")
    return _FOLDERS.sub("…/", message)
