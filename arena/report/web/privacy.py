"""What a report keeps to itself unless the organiser asks: the seed, the host's paths and the bots' logs."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path

from arena.store.reader import Database
from arena.text import printable

# In quotes a path's folders may hold spaces. A bare one ends at a space, unless the next word carries it on.
_QUOTED_FOLDERS = r"""(?<=")~?/[^"\n]*/|(?<=')~?/(?:[^'\n]|\b'\b)*/(?=[^'\n]*')"""
_BARE_FOLDERS = r"""(?:\bfile://|(?<![\w/.…<~])~?)/(?:[^\s/"]+(?: [^\s/":]+)?/)+"""


class Privacy:
    def __init__(self, database: Database, include: Collection[str]) -> None:
        self.seed = database.settings.seed if "seed" in include else None
        self.shows_paths = "paths" in include
        self.shows_logs = "logs" in include
        known = [Path(bot.source).parent for bot in database.bots.values()] + [database.folder.absolute(), Path.home()]
        # The folders that we know of may hold anything, so they are matched letter for letter, longest first.
        literal = sorted({str(path) for path in known if path.is_absolute() and path.name}, key=len, reverse=True)
        patterns = [rf"""(?<![\w.]){re.escape(path)}(?![\w-])(?:/(?:[^\s/"]+/)*)?""" for path in literal]
        self._folders = re.compile("|".join([_QUOTED_FOLDERS, *patterns, _BARE_FOLDERS]))

    def clean(self, text: str) -> str:
        """A message or log as it may be published: of each path, only the file's name is left."""
        return printable(text if self.shows_paths else self._folders.sub("…/", text))
