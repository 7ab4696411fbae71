"""All that is known of each entry once it has played the baselines."""

import os
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from arena.classes.baselines import Score, Scores, name_in_gauntlet
from arena.classes.entries import Entry
from arena.classes.importing import problem_of
from arena.classes.unpacking import Examined, examine
from arena.classes.updating import hashes_in
from arena.entrants.manifest import Recipe
from arena.errors import InputError
from arena.results.privacy import without_paths
from arena.store.reader import Database
from arena.store.records import BotRecord, StoredMatch


class Grade(NamedTuple):
    entry: Entry
    bot: BotRecord
    """In the gauntlet."""
    status: str
    reason: str | None
    notes: list[str]
    """For the organiser."""
    identical_to: list[str]
    is_corrected: bool
    recipe: Recipe | None
    scores: dict[str, Score]
    matches: dict[str, list[StoredMatch]]
    """Against each baseline."""
    tournament_faults: list[StoredMatch]

    @property
    def baseline_faults(self) -> list[StoredMatch]:
        return [match for matches in self.matches.values() for match in matches if culprit(match) == self.bot]

    @property
    def faults(self) -> int:
        return len(self.tournament_faults) + len(self.baseline_faults)


def culprit(match: StoredMatch) -> BotRecord | None:
    return match.seats[match.fault.seat] if match.fault else None


def grades_of(
    entries: Sequence[Entry], tournament: Database, gauntlet: Database, baselines: Sequence[str], matches: int
) -> list[Grade]:
    bots = {bot.name: bot for bot in gauntlet.bots.values() if bot.active}
    for name in baselines:
        if bots[name].benched:
            raise InputError(
                f"the baseline {name} is benched, so no grades were written: {bots[name].benched}. "
                "Mend it, or add --retry-benched if this machine was at fault"
            )
    scores, faults = Scores(gauntlet, matches), _faults_by_name(tournament)
    played = defaultdict(list)
    for match in gauntlet.matches():
        if match.fixture.number < matches // gauntlet.game.side_count:
            played[frozenset(match.fixture.lineup)].append(match)
    examined = {entry.name: examine(entry.path) for entry in entries}
    alike = defaultdict(list)
    for name, each in examined.items():
        if each.contents:
            alike[each.contents].append(name)
    grades = []
    for entry in entries:
        bot, files = bots[name_in_gauntlet(entry, baselines)], examined[entry.name]
        grades.append(
            Grade(
                entry,
                bot,
                *_status(entry, bot, files),
                notes=_notes(entry, bot, files),
                identical_to=[name for name in alike[files.contents] if name != entry.name],
                is_corrected=bool(entry.student and hashes_in(entry.path) != (entry.student.files or {})),
                recipe=files.recipe,
                scores={name: scores.of(bot, bots[name]) for name in baselines},
                matches={name: played[frozenset((bot.id, bots[name].id))] for name in baselines},
                tournament_faults=faults[entry.name],
            )
        )
    return grades


def _faults_by_name(database: Database) -> defaultdict[str, list[StoredMatch]]:
    """Those that the standings count."""
    faults = defaultdict(list)
    for match in database.matches(faults_only=True):
        if (bot := culprit(match)) and (match.rated or (bot.active and bot.benched)):
            faults[bot.name].append(match)
    return faults


def _status(entry: Entry, bot: BotRecord, files: Examined) -> tuple[str, str | None]:
    if not os.path.lexists(entry.path):
        return "missing", "its files are no longer where they were"
    if files.problem:
        return "benched", problem_of(entry.path, entry.student, files.problem)
    if bot.benched:
        return "benched", without_paths(bot.benched, [bot])
    if entry.standing is None:
        return "unplayed", "it is not in the tournament, so it has no rank"
    if entry.standing.reason:
        return entry.standing.status, f"in the tournament: {entry.standing.reason}"
    return entry.standing.status, None


def _notes(entry: Entry, bot: BotRecord, files: Examined) -> list[str]:
    standing, notes = entry.standing, []
    if entry.student and entry.student.platform == "server":  # its files never change, and nobody can run it again
        return []
    if standing is None:
        notes.append("it is not in the tournament: repeat `arena run` to rank it")
    elif standing.version != bot.version and (standing.rank or not files.problem):
        notes.append("its files have changed since the tournament: repeat `arena run` to rank the new ones")
    if entry.student and entry.student.has_newer_files:
        notes.append("`arena import` held back newer files, because they would have replaced your correction")
    return notes
