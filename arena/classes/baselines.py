"""Playing each entry against the baselines, in a gauntlet with a results folder of its own."""

import hmac
import logging
from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from arena.classes.entries import Entry
from arena.entrants.names import distinct_names
from arena.entrants.sources import Source, find_bot
from arena.errors import InputError
from arena.game.hosted import HostedGame
from arena.ratings.margins import margin_interval, win_rate_interval
from arena.results import totals
from arena.store.reader import Database
from arena.store.records import BotRecord, Settings
from arena.tournament.config import Config, with_flags

log = logging.getLogger(__name__)


class Score(NamedTuple):
    """An entry's record against one baseline. A draw counts as half a win in the rate and its 95% interval."""

    matches: int = 0
    wins: int = 0
    draws: int = 0
    win_rate: float | None = None
    low: float | None = None
    high: float | None = None
    margin: float | None = None
    margin_low: float | None = None
    margin_high: float | None = None


def find_baselines(references: Sequence[str], game: HostedGame) -> dict[str, Source]:
    """By the names that their columns get."""
    sources = list(dict.fromkeys(find_bot(reference, game=game) for reference in references))
    names = distinct_names(sources, [source.default_name for source in sources], {})
    return {name: replace(source, name=name) for name, source in zip(names, sources, strict=True)}


def without_baselines(entries: Sequence[Entry], baselines: dict[str, Source]) -> list[Entry]:
    """The organiser's own bot may have played in the tournament too."""
    paths = {source.path.resolve() for source in baselines.values()}
    for entry in entries:
        if entry.path.resolve() in paths and entry.student:
            raise InputError(
                f"{entry.name} is a student's entry, and every page names the baselines: use a copy under another name"
            )
        if entry.path.resolve() in paths:
            log.warning("%s is a baseline, so it gets no grade", entry.name)
    graded = [entry for entry in entries if entry.path.resolve() not in paths]
    if not graded:
        raise InputError("every entry is a baseline, so there is nobody to grade")
    return graded


def name_in_gauntlet(entry: Entry, baselines: Sequence[str]) -> str:
    return f"{entry.name} (entry)" if entry.name in baselines else entry.name


def gauntlet_config(
    settings: Settings, game: HostedGame, entries: Sequence[Entry], baselines: dict[str, Source], **flags: Any
) -> Config:
    """Under the tournament's rules and limits.

    The seed follows from the tournament's, so grading again gives the same matches, but none of the tournament's own.
    """
    names = [name_in_gauntlet(entry, list(baselines)) for entry in entries]
    sources = [
        Source(entry.path, name, entry.args, name, from_pattern=True)
        for entry, name in zip(entries, names, strict=True)
    ]
    config = Config(
        bots=(*sources, *baselines.values()),
        name="baselines",
        format="gauntlet",
        challengers=tuple(names),
        one_challenger_at_a_time=True,
        game=game,
        opening=settings.opening,
        limits=settings.limits,
        seed=hmac.digest(settings.seed.encode(), b"grade", "sha256")[:16].hex(),
    )
    return with_flags(config, **flags)


class Scores:
    """Only the first `matches` against each baseline count, however many an earlier run played."""

    def __init__(self, database: Database, matches: int) -> None:
        self._game = database.game
        self._table = database.result_table()
        self._size = max(database.bots) + 1
        self._wanted = matches // self._game.side_count

    def of(self, bot: BotRecord, baseline: BotRecord) -> Score:
        game = self._game
        table = self._table.select(self._table.has_only([bot.id, baseline.id]).min(axis=1)).select(slice(self._wanted))
        if not len(table.ids):
            return Score()
        record = totals.records(table, table.counted_once(table.has_only([bot.id, baseline.id])), self._size)
        matches, wins, draws = (int(each[bot.id]) for each in (record.matches, record.wins, record.draws))
        rate = (wins + draws / 2) / matches
        interval = win_rate_interval(rate, max(matches - game.side_count * int(table.is_repeat.sum()), 1))
        score = Score(matches, wins, draws, rate, *interval, record.margin(bot.id) if game.has_margin else None)
        if game.stakes_vary and game.has_margin and game.max_lead:
            leads, units = (each[table.has_only([bot.id])] for each in totals.own_leads(table))
            low, high = margin_interval(leads, units, game.max_lead)
            return score._replace(margin_low=low, margin_high=high)
        return score
