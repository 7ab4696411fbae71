"""What the chart of versions shows, worked out apart from how it is drawn."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from arena.errors import InputError
from arena.report.chart_data import LABEL_LENGTH, RatedBot, labels, rated_bots
from arena.report.estimates import Estimate, estimates_of
from arena.results import Results
from arena.results.bot_versions import Version, entries_by_bot, in_order
from arena.results.privacy import without_paths
from arena.results.rows import Standing
from arena.store.records import BotRecord
from arena.text import one_line, short_name, suggestion

USUAL_BOTS = 4
MAX_BOTS = 12
MAX_VERSIONS = 60
_LANDMARKS = 4
_NOTE_LENGTH = 400


class ShownVersion(NamedTuple):
    label: str
    rating: Estimate | None
    remark: str
    """Why it has no rating."""
    date: str
    arguments: str
    note: str


class Progress(NamedTuple):
    """One bot's versions, the oldest first."""

    label: str
    versions: list[ShownVersion]
    landmarks: list[RatedBot]
    """A few other bots to measure them by."""
    left_out: int
    """The number of still older versions."""


class ChosenVersions(NamedTuple):
    bots: list[Progress]
    left_out: int
    """The number of other bots with several versions, if none was asked for."""

    @property
    def text(self) -> str:
        own = (each.label + each.arguments + each.note for bot in self.bots for each in bot.versions)
        others = (each.label for bot in self.bots for each in bot.landmarks)
        return "".join([*own, *others, *(bot.label for bot in self.bots)])


def chosen_versions(results: Results, names: Sequence[str], top: int | None) -> ChosenVersions:
    """Of the `top` best bots that have several versions, and of those with these `names`."""
    entries = entries_by_bot(results.database)
    owners = {bot.name: name for name, bots in entries.items() for bot in bots} | {name: name for name in entries}
    ranked = dict.fromkeys(owners[row.bot] for row in results.ranking.standings)
    several = [name for name in ranked if len(entries[name]) > 1]
    for name in names:
        if name not in owners:
            raise InputError(f"'{one_line(name)}' is not in this tournament: {suggestion(name, several or entries)}")
        if len(entries[owners[name]]) == 1:
            raise InputError(_only_one_version(one_line(owners[name], 80)))
    if not several:
        raise InputError(_only_one_version(None))
    best = several[: top or (0 if names else USUAL_BOTS)]
    chosen = list(dict.fromkeys([*best, *(owners[name] for name in names)]))
    if len(chosen) > MAX_BOTS:
        raise InputError(f"a chart can show the versions of at most {MAX_BOTS} bots, not {len(chosen):,}")
    others = [bot for bot in rated_bots(results) if bot.rating.is_known and owners[bot.name] not in chosen]
    bots = [_progress(results, name, label, entries[name], others) for name, label in labels(chosen).items()]
    return ChosenVersions(bots, 0 if names else len(several) - len(chosen))


def _only_one_version(name: str | None) -> str:
    every = shlex.quote(f"{name or 'NAME'}@*")
    return (
        f"these results hold only one version of {name or 'each bot'}. Keep each version with `arena submit`, and then "
        f"let them all play with `arena run {every}`, which draws this chart as versions.png"
    )


def _progress(
    results: Results, name: str, label: str, bots: Sequence[BotRecord], others: Sequence[RatedBot]
) -> Progress:
    versions, by_id = in_order(name, bots), results.versions
    names = _labels(versions)[-MAX_VERSIONS:]
    versions = versions[-MAX_VERSIONS:]
    rows = [by_id[version.bot.id] for version in versions]
    group = next((row.group for row in reversed(rows) if row.group is not None), None)
    shown = []
    for version, short, row, rating in zip(versions, names, rows, estimates_of(rows), strict=True):
        remark, date = _why_unrated(row, rating, group), version.details.date
        arguments = one_line(without_paths(shlex.join(version.bot.args), [version.bot]), 120)
        note = one_line(version.details.note or "", _NOTE_LENGTH)
        day = f"{date.astimezone():%Y-%m-%d}" if date else ""
        shown.append(ShownVersion(short, None if remark else rating, remark, day, arguments, note))
    linked = [bot for bot in others if bot.group == group]
    return Progress(label, shown, _landmarks(linked), len(bots) - len(shown))


def _labels(versions: Sequence[Version]) -> list[str]:
    """Their numbers as `mybot@2` has them. Without any, versions that replaced each other are counted."""
    if len({version.bot.name for version in versions}) == 1 and not any(version.number for version in versions):
        return [str(place) for place in range(1, len(versions) + 1)]
    return list(map(_label, versions))


def _label(version: Version) -> str:
    if version.number:
        return f"@{version.number}"
    return short_name(version.bot.name, LABEL_LENGTH) if version.bot.active else version.bot.version[:7]


def _why_unrated(row: Standing, rating: Estimate | None, group: int | None) -> str:
    if row.status == "benched":
        return "benched"
    if rating is None or (rating.low is None and rating.high is None):
        return "not rated"
    return "" if row.group in (group, None) else "not linked"


def _landmarks(others: Sequence[RatedBot]) -> list[RatedBot]:
    """All the others if they are few, and otherwise the best of them and the anchor."""
    if len(others) <= _LANDMARKS:
        return list(others)
    return [bot for bot in others if bot is others[0] or bot.rating.is_fixed]
