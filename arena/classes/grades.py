"""All that is known of each entry once it has played the baselines."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from arena.classes.baselines import name_in_gauntlet
from arena.classes.entries import Entry
from arena.classes.importing import problem_of
from arena.classes.performance import Gauntlet, Performance
from arena.classes.unpacking import Examined, examine
from arena.classes.updating import hashes_in
from arena.entrants.manifest import Recipe
from arena.referee.faults import Fault
from arena.results.privacy import without_paths
from arena.store.reader import Database
from arena.store.records import BotRecord, StoredMatch
from arena.text import count


class Forfeit(NamedTuple):
    """One of a match's faults."""

    match: StoredMatch
    fault: Fault

    @property
    def culprit(self) -> BotRecord:
        return self.match.seats[self.fault.seat]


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
    performances: dict[str, Performance]
    matches: dict[str, list[StoredMatch]]
    """Those that count, against each baseline. In a solo task every baseline has the same ones."""
    baseline_faults: list[Forfeit]
    """Its own, when it played the baselines."""
    tournament_faults: list[Forfeit]
    is_untried: bool
    """Whether the student's work had no chance to play, so that nobody knows if it works."""
    mark: float | None = None

    @property
    def is_playable(self) -> bool:
        """Whether it got through its matches against the baselines."""
        return not self.bot.benched and self.recipe is not None

    @property
    def faults(self) -> int:
        return len(self.tournament_faults) + len(self.baseline_faults)

    @property
    def solo(self) -> Performance:
        """In a solo task the entry's own figures are the same beside every baseline."""
        return next(iter(self.performances.values()))


def grades_of(
    entries: Sequence[Entry], tournament: Database, database: Database, baselines: Sequence[str], matches: int
) -> list[Grade]:
    """Each entry's grade, as yet without a mark. `database` holds the matches against the baselines."""
    bots = {bot.name: bot for bot in database.bots.values() if bot.active}
    gauntlet = Gauntlet(database, [bots[name] for name in baselines], matches)
    gauntlet.check_baselines()
    faults = _faults_by_name(tournament)
    examined = {entry.name: examine(entry.path, tournament.settings.limits.entry_size) for entry in entries}
    alike = defaultdict(list)
    for name, each in examined.items():
        if each.contents:
            alike[each.contents].append(name)
    skips_packages = tournament.settings.limits.packages and not database.settings.limits.packages
    grades = []
    for entry in entries:
        bot, files = bots[name_in_gauntlet(entry, baselines)], examined[entry.name]
        counted = {name: gauntlet.counted(bot, bots[name]) for name in baselines}
        left_out = {name: gauntlet.left_out(bot, bots[name]) for name in baselines}
        grades.append(
            Grade(
                entry,
                bot,
                *_status(entry, bot, files),
                notes=[*_notes(entry, bot, files), *_left_out_notes(left_out)],
                identical_to=[name for name in alike[files.contents] if name != entry.name],
                is_corrected=bool(entry.student and hashes_in(entry.path) != (entry.student.files or {})),
                recipe=files.recipe,
                performances={name: gauntlet.performance(bot, bots[name]) for name in baselines},
                matches={name: [match for legs in counted[name] for match in legs] for name in baselines},
                baseline_faults=[each for each in _forfeits_in(gauntlet.matches_of(bot)) if each.culprit == bot],
                tournament_faults=faults[entry.name],
                is_untried=_is_untried(entry, files) or (skips_packages and files.has_requirements),
            )
        )
    return grades


def _forfeits_in(matches: Iterable[StoredMatch]) -> Iterator[Forfeit]:
    return (Forfeit(match, fault) for match in matches for fault in match.faults)


def _faults_by_name(database: Database) -> defaultdict[str, list[Forfeit]]:
    """Those that the standings count."""
    faults = defaultdict(list)
    for forfeit in _forfeits_in(database.matches(faults_only=True)):
        bot = forfeit.culprit
        if (forfeit.match.rated and bot.rated) or (bot.active and bot.benched):
            faults[bot.name].append(forfeit)
    return faults


def _left_out_notes(left_out: dict[str, int]) -> Iterator[str]:
    for baseline, matches in left_out.items():
        if matches:
            yield f"the grade leaves out {count(matches, 'match', 'matches')} against {baseline}, which forfeited there"


def _is_untried(entry: Entry, files: Examined) -> bool:
    return (
        files.is_too_large or not os.path.lexists(entry.path) or bool(entry.student and entry.student.has_newer_files)
    )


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
        return ["the server has not been able to try its last upload"] if entry.student.has_newer_files else []
    if standing is None:
        notes.append("it is not in the tournament: repeat `arena run` to rank it")
    elif standing.version != bot.version and (standing.rank or not files.problem):
        notes.append("its files have changed since the tournament: repeat `arena run` to rank the new ones")
    if entry.student and entry.student.is_draft:
        notes.append("it is a draft, which was never submitted")
    if entry.student and entry.student.successor:
        notes.append(f"its students are now part of {entry.student.successor}, whose mark they get")
    if entry.student and entry.student.has_newer_files:
        notes.append("`arena import` has not taken the files that were last handed in, and says why if you repeat it")
    return notes
