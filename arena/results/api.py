"""The one door to a tournament's results."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self, get_type_hints

from arena.errors import InputError
from arena.game.records import DataTable
from arena.results import export
from arena.results.aliases import Alias, aliases
from arena.results.anonymous import AnonymousDatabase, weak_points
from arena.results.completion import Completion, completion_of
from arena.results.faults_and_times import FaultCount, Forfeit, ThinkTime, fault_counts, forfeits, think_times
from arena.results.history import estimates_over_time, versions_over_time
from arena.results.notes import NoteRow, note_rows
from arena.results.ranking import Ranking
from arena.results.rows import Checkpoint, HeadToHead, Partnership, Standing
from arena.results.versions import every_version
from arena.store.reader import Database
from arena.store.records import LADDER, BotRecord

if TYPE_CHECKING:
    from pandas import DataFrame

_DTYPES = {int: "int64", int | None: "Int64", float: "float64", float | None: "float64", bool: "bool"}


class Results:
    """A tournament as it stood when opened, whether running, interrupted or finished.

    `anchor` is a bot's name and the Elo to give it. Without one, the mean rating is 1500. `points` and `deals` are
    for games that have them, such as Scopa, and raise `InputError` in any other. With `anonymous`, entrants appear
    under their aliases, and no table holds anything that a bot wrote.

    >>> from arena.api import run
    >>> with run(["greedy", "random"], seed=1, progress=False) as results:
    ...     list(results.standings().bot), len(results.matches())
    (['greedy', 'random'], 20)
    """

    def __init__(
        self,
        folder: str | os.PathLike[str] | Database,
        anchor: tuple[str, float] | None = None,
        anonymous: bool = False,
    ) -> None:
        self.database = self._named = folder if isinstance(folder, Database) else Database.open(folder)
        self.anonymous = anonymous
        if anonymous:
            self.database = AnonymousDatabase(self._named)
            anchor = anchor and (self.shown_name(anchor[0]), anchor[1])
        self.name = self.database.settings.name
        self._anchor = anchor
        if anchor is not None:
            try:
                self.ranking  # noqa: B018 - refuses a wrong anchor now, whichever tables are asked for
            except BaseException:
                self.close()
                raise

    @property
    def anchor(self) -> tuple[str, float] | None:
        """The one that was given, or else a ladder's own."""
        return self.ranking.anchor if self.database.settings.format == LADDER else self._anchor

    @property
    def named_bots(self) -> dict[int, BotRecord]:
        """Every version under its own name, even in anonymous results."""
        return self._named.bots

    def shown_name(self, name: str) -> str:
        """A bot's alias in anonymous results, and otherwise its name."""
        return self.database.aliases.get(name, name) if isinstance(self.database, AnonymousDatabase) else name

    def __repr__(self) -> str:
        return f"Results({str(self.database.folder)!r})"

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def standings(self) -> DataFrame:
        """Each bot's rating, rank and record, best first."""
        return self._frame("standings")

    def history(self) -> DataFrame:
        """The ratings at up to 60 points of the schedule; the last is the standings."""
        return self._frame("history")

    def head_to_head(self) -> DataFrame:
        """Each bot's record against each opponent that it met."""
        return self._frame("head_to_head")

    def partners(self) -> DataFrame:
        """With mixed partners, each bot's record with each partner that it had."""
        return self._frame("partners")

    def points(self) -> DataFrame:
        """Each bot's points per deal by item, and its results as the dealer's and as the leader's team."""
        return self._frame("points")

    def think_times(self) -> DataFrame:
        """Percentiles of each bot's CPU time per move."""
        return self._frame("think_times")

    def faults(self) -> DataFrame:
        """A row per forfeit."""
        return self._frame("faults")

    def fault_counts(self) -> DataFrame:
        """A row per bot and kind of fault that it made, commonest first."""
        return self._frame("fault_counts")

    def matches(self) -> DataFrame:
        """A row per stored match. `rated` tells whether it counts."""
        return self._frame("matches")

    def deals(self) -> DataFrame:
        """A row per deal and team."""
        return self._frame("deals")

    def plays(self) -> DataFrame:
        """A row per play: in Scopa, about 250 for each match."""
        return self._frame("plays")

    def notes(self) -> DataFrame:
        """A row per field of each note that a reply held. Its value is in `number` or in `text`."""
        return self._frame("notes")

    def aliases(self) -> DataFrame:
        """Each entrant's alias, for the organiser alone."""
        return self._frame("aliases")

    @cached_property
    def completion(self) -> Completion:
        """The matches `played` and `planned`, and whether the tournament `is_unfinished`."""
        return completion_of(self._named)

    def weak_points(self) -> list[str]:
        """What the aliases of anonymous results cannot hide."""
        return list(weak_points(self._named, is_unfinished=self.completion.is_unfinished)) if self.anonymous else []

    @cached_property
    def ranking(self) -> Ranking:
        table = self.database.in_public_order() if isinstance(self.database, AnonymousDatabase) else None
        return Ranking(self.database, self._anchor, table)

    @cached_property
    def versions(self) -> dict[int, Standing]:
        """The row of each of a ladder's versions, by its id."""
        return every_version(self.database, self.ranking)

    def checkpoints(self) -> list[Checkpoint]:
        """The rows of `history`."""
        if self.database.settings.format == LADDER:
            return versions_over_time(self.ranking, self.versions)
        return estimates_over_time(self.ranking)

    def table(self, name: str) -> DataTable:
        """The rows behind the method of that name."""
        database = self.database
        sources: dict[str, tuple[type[Any], Callable[[], Iterable[Any]]]] = {
            "standings": (Standing, lambda: self.ranking.standings),
            "history": (Checkpoint, self.checkpoints),
            "head_to_head": (HeadToHead, lambda: self.ranking.head_to_head()),
            "partners": (Partnership, lambda: self.ranking.partners()),
            "aliases": (Alias, lambda: [Alias(*row) for row in sorted(aliases(database).items()) if row[0] != row[1]]),
            "think_times": (ThinkTime, lambda: think_times(database, self.ranking.bots)),
            "notes": (NoteRow, lambda: note_rows(database)),
            "faults": (Forfeit, lambda: forfeits(database)),
            "fault_counts": (FaultCount, lambda: fault_counts(database)),
        }
        if name == "aliases" and self.anonymous:
            raise InputError("the table of aliases holds the names, so it cannot be anonymous")
        if name == "matches":
            return export.match_table(database)
        if name not in sources:
            database.game.require_table(name)
            bots = [bot.name for bot in self.ranking.bots] if name == "points" else []
            return export.game_table(database, name, bots)
        row_type, rows = sources[name]
        return DataTable(row_type, rows())

    def table_for_programs(self, name: str) -> DataTable:
        """That table as a DataFrame, JSON and CSV give it.

        A column that is always missing would make `dropna()` drop every row, so these have scores only where they rank.
        """
        table = self.table(name)
        if name not in ("history", "head_to_head") or self.database.game.is_ranked_by_score:
            return table
        kinds = [(column, kind) for column, kind in get_type_hints(table.row_type).items() if "score" not in column]
        row_type: Any = NamedTuple("Row", kinds)  # type: ignore[misc]
        return DataTable(row_type, (row_type._make(getattr(row, column) for column, _ in kinds) for row in table.rows))

    def _frame(self, name: str) -> DataFrame:
        import pandas as pd

        table = self.table_for_programs(name)
        dtypes = {column: _DTYPES[kind] for column, kind in get_type_hints(table.row_type).items() if kind in _DTYPES}
        return pd.DataFrame(list(table.rows), columns=list(table.columns)).astype(dtypes)
