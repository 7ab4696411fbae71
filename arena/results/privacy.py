"""Keeping the seed, the host's folders and the bots' logs out of what gets published."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from pathlib import Path, PurePath

from arena.errors import InputError
from arena.results.anonymous import AnonymousDatabase
from arena.store.reader import Database
from arena.store.records import BotRecord
from arena.text import printable

# In quotes a path's folders may hold spaces. A bare one ends at a space, unless the next word carries it on.
_QUOTED = r"""(?<=")~?/[^"\n]*/|(?<=')~?/(?:[^'\n]|\b'\b)*/(?=[^'\n]*')"""
_BARE = r"""(?:\bfile://|(?<![\w/.…<~])~?)/(?:[^\s/"]+(?:(?<![,;:]) [^\s/":]+)?/)+"""


class PathHider:
    """Cuts each absolute path in a text to its last part."""

    def __init__(self, bots: Iterable[BotRecord], *folders: PurePath) -> None:
        known = {*folders, *(PurePath(bot.source).parent for bot in bots)}
        # The folders that we know of may hold anything, so they are matched letter for letter, longest first.
        literal = sorted((str(path) for path in known if path.is_absolute() and path.name), key=len, reverse=True)
        patterns = [rf"""(?<![\w.]){re.escape(path)}(?![\w-])(?:/(?:[^\s/"]+/)*)?""" for path in literal]
        self._folders = re.compile("|".join([_QUOTED, *patterns, _BARE]))

    def hide(self, text: str) -> str:
        return self._folders.sub("…/", text)


def without_paths(message: str, bots: Iterable[BotRecord]) -> str:
    """A fault's message, which may quote an exception, as exports and tables show it."""
    return PathHider(bots).hide(message) if "/" in message else message


class Privacy:
    def __init__(self, database: Database, include: Collection[str]) -> None:
        self.is_anonymous = isinstance(database, AnonymousDatabase)
        if include and self.is_anonymous:
            raise InputError(f"--include {min(include)} would give the entrants away, so it cannot go with --anonymous")
        self.seed = database.settings.seed if "seed" in include else None
        self.shows_paths = "paths" in include
        self.shows_logs = "logs" in include
        self._paths = PathHider(database.bots.values(), database.folder.absolute(), Path.home())

    def clean(self, text: str) -> str:
        """A message or log as it may be published: of each path, only the file's name is left."""
        return printable(text if self.shows_paths else self._paths.hide(text))
