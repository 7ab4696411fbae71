"""A view read straight from the referee's line. Parsing a whole turn costs more than a quick bot's move."""

import json
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

from arena.scopa import CardSet, Play, Played, Rules, View

decode: Callable[[str], Any] = json.JSONDecoder().decode


@lru_cache(maxsize=8192)
def _legal_play(entry: str) -> Play:
    fields = decode(f"{{{entry}}}")
    return Play.of(fields["card"], fields["take"])


class LineView(View):
    """`earlier` is this seat's previous view of the same deal."""

    def __init__(self, line: str, rules: Rules, earlier: "LineView | None") -> None:
        self._line = line
        self.rules = rules
        self._earlier = earlier

    def __getattr__(self, name: str) -> Any:
        """Called only for what is not set yet, so the line is parsed at most once."""
        if name != "message":
            raise AttributeError(f"a view has no attribute {name!r}", name=name, obj=self)
        self.message = decode(self._line)
        return self.message

    @property
    def legal(self) -> list[Play]:
        entries = self._line.rpartition('"legal":[{')[2].removesuffix("}]}\n")
        try:
            return list(map(_legal_play, entries.split("},{")))
        except (ValueError, KeyError):  # the line is laid out in another way than the referee's
            return super().legal

    # A bot reads these once for each play that it weighs.
    @cached_property
    def hand(self) -> CardSet:
        return super().hand

    @cached_property
    def table(self) -> CardSet:
        return super().table

    @cached_property
    def unseen(self) -> CardSet:
        return super().unseen

    @cached_property
    def cards_remaining(self) -> int:
        return super().cards_remaining

    @property
    def history(self) -> list[Played]:
        return list(self._plays)

    @cached_property
    def _plays(self) -> tuple[Played, ...]:
        recent = self.message["view"]["recent"]
        plays = tuple(Played(each["seat"], *Play.of(each["card"], each["take"])) for each in recent)
        return self._earlier._plays + plays if self._earlier else plays
