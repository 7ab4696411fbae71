"""The whole report, as files by their paths."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from arena.game.hosted import HostedGame
from arena.report import chart_data
from arena.report.charts import Charts
from arena.report.estimates import Estimate
from arena.report.standings import (
    FORFEITS_IN_A_MARGIN,
    grant_notes,
    repeats_in,
    shows_margin,
    stored_and_counted,
    unfinished_note,
)
from arena.report.stats import TWO_OPPONENTS
from arena.report.web.folder import write_files
from arena.report.web.profiles import Profiles, page_path, sketch
from arena.report.web.rendering import assets_for, templates_for
from arena.report.web.replays import replay_file
from arena.report.web.selection import Listing, list_matches, select
from arena.results import Results
from arena.results.aliases import is_house
from arena.results.notes import note_remarks
from arena.results.privacy import Privacy
from arena.results.rounds import rounds_of, swiss_scores
from arena.results.rows import Standing, by_place
from arena.review.mistakes import Mistake, kept_mistakes_by_bot
from arena.store.opening import reporting_damage
from arena.store.records import FORMAT_WORDS, BotRecord
from arena.text import printable

_MISTAKES_LISTED = 5


class Written(NamedTuple):
    front_page: Path
    replays: int
    matches: int
    size: int


def write_report(
    results: Results,
    folder: str | os.PathLike[str],
    replays: int,
    include: Collection[str] = (),
    game: HostedGame | None = None,
) -> Written:
    """Write the site with at most `replays` replays. `include` may hold `seed`, `paths` and `logs`.

    Replays need the `game` with its rules, which is looked up by its name if it is not given.
    """
    database = results.database
    game = database.settings.game_with_rules(game) if replays or game else database.game
    # Which bots have been reviewed would be a clue to who is behind an alias.
    mistakes = kept_mistakes_by_bot(database) if replays and not results.anonymous else {}
    site = Site(results, game, replays, Privacy(database, include), mistakes=mistakes)
    size = write_files(Path(folder), site.paths)
    return Written(Path(folder, "index.html"), len(site.replays), site.matches, size)


class Site:
    """The report's pages, charts and replays.

    Each of `paths` is made only when it is asked for.

    A live site may add its own `template_folders`, which come first, and `menu` items, and draw its pages with `page`.
    """

    def __init__(
        self,
        results: Results,
        game: HostedGame,
        replays: int,
        privacy: Privacy,
        *,
        template_folders: Sequence[Path] = (),
        menu: Mapping[str, str] | None = None,
        mistakes: Mapping[str, Sequence[Mistake]] | None = None,
    ) -> None:
        self._results, self._game, self._privacy = results, game, privacy
        self._settings = results.database.settings
        self._mistakes = mistakes or {}
        self._worst = {bot: each[:_MISTAKES_LISTED] for bot, each in self._mistakes.items()}
        self.charts = Charts(results)
        self._pages = {row.bot: page_path(row.bot) for row in results.ranking.standings}
        with reporting_damage(results.database.folder):
            matches = list_matches(results.database)
            wanted = {bot: [mistake.match for mistake in worst] for bot, worst in self._worst.items()}
            is_knockout = self._settings.format == "knockout"
            self.replays = select(matches, list(self._pages), replays, knockout=is_knockout, wanted=wanted)
            replay_of = {(match.round, frozenset(match.bots)): match.id for match in self.replays}
            self._rounds = rounds_of(results.database, replay_of)
        self.matches = len(matches)
        self._published = {match.id for match in self.replays}
        self.templates = templates_for(game, template_folders)
        self.templates.filters["clean"] = privacy.clean
        self.templates.globals |= self._shared_values(menu or {})
        self.paths = assets_for(game, self.templates) | self._main_pages() | self._generated()

    def page(self, path: str, template: str | None = None, **values: Any) -> bytes:
        """A template, by default the one of the same name, as it is served at `path`."""
        where = {"path": path, "root": "../" * path.count("/")}
        return self.templates.get_template(template or path).render(where | values).encode()

    def _replay(self, match_id: str) -> bytes:
        database, marks = self._results.database, chain.from_iterable(self._mistakes.values())
        remarks = [mistake.remark() for mistake in marks if mistake.match == match_id]
        if self._privacy.shows_logs:
            remarks += note_remarks(database, database.match(match_id))
        return replay_file(database, self._game, match_id, self._pages, self._published, self._privacy, remarks=remarks)

    def _main_pages(self) -> dict[str, Callable[[], bytes]]:
        plain = ["charts.html", "replay.html", *(["rounds.html"] if self._rounds else [])]
        return {path: partial(self.page, path) for path in plain} | {
            "index.html": lambda: self.page(
                "index.html", anchor=self._results.anchor, gap=self._gap(), featured=self._featured()
            ),
            "replays.html": partial(self.page, "replays.html", matches=self.replays, total=self.matches),
        }

    def _generated(self) -> dict[str, Callable[[], bytes]]:
        ranking = self._results.ranking
        kinds = self.charts.kinds if self.charts.bots else []
        bots = zip(ranking.standings, ranking.bots, strict=True)
        return {
            **{self._pages[row.bot]: partial(self._bot_page, row, bot) for row, bot in bots},
            **{f"charts/{kind}.svg": partial(self.charts.render, kind, "svg") for kind in kinds},
            **{f"replays/{match.id}.js": partial(self._replay, match.id) for match in self.replays},
        }

    @cached_property
    def _profiles(self) -> Profiles:
        return Profiles(self._results, self.replays, self._privacy)

    def _bot_page(self, row: Standing, bot: BotRecord) -> bytes:
        return self.page(
            self._pages[bot.name],
            "bot.html",
            row=row,
            limits=bot.grant.applied_to(self._settings.limits),
            source=shlex.join([bot.source, *bot.args]) if self._privacy.shows_paths else None,
            course=sketch(self.charts.history.courses.get(bot.name, {})),
            points=self.charts.points.get(bot.name),
            mistakes=[each for each in self._worst.get(bot.name, ()) if each.match in self._published],
            point_items=self._game.storage.point_items,
            **self._profiles.of(bot.name),
        )

    def _gap(self) -> Estimate | None:
        """How far the best bot is ahead of the next, in Elo."""
        best = [bot.name for bot in self.charts.bots[:2]]
        return (
            Estimate(*self._results.ranking.difference(*best)) if best and not self._game.is_ranked_by_score else None
        )

    def _featured(self) -> Listing | None:
        """The match to invite a visitor to: a close one between the best bots, or from a knockout's last round."""
        places = {name: place for place, name in enumerate(self._pages)}
        knockout = self._settings.format == "knockout"

        def dullness(match: Listing) -> tuple[float, ...]:
            standing = -match.round if knockout else max(places[bot] for bot in match.bots)
            lead = match.lead(match.teams[match.order[0]][0])
            return not match.rated, bool(match.faults), standing, -lead if len(match.teams) == 1 else abs(lead)

        return min(self.replays, key=dullness, default=None)

    def _house(self) -> set[str]:
        """The bots to mark as no entrants. Where only house bots play, and nobody could enter, there are none."""
        bots = self._results.ranking.bots
        house = {bot.name for bot in bots if is_house(bot)}
        return set(self._settings.house) or (house if len(house) < len(bots) else set())

    def _shared_values(self, more_menu: Mapping[str, str]) -> dict[str, Any]:
        groups = chart_data.by_group(self.charts.bots)
        finished = [played for played in self._rounds if all(meeting.decided_by for meeting in played.meetings)]
        menu = {"index.html": "Leaderboard", "charts.html": "Charts", "replays.html": "Replays"}
        if self._rounds:
            menu["rounds.html"] = "Bracket" if self._settings.format == "knockout" else "Rounds"
        return {
            "tournament": printable(self._results.name),
            "menu": {**menu, **more_menu},
            "pages": self._pages,
            "published": self._published,
            "rounds": self._rounds,
            "swiss": swiss_scores(finished) if self._settings.format == "swiss" else [],
            "house": self._house(),
            "groups": groups,
            "scales": {group[0].group: chart_data.Scale.around(bot.rating for bot in group) for group in groups},
            "ratings": {bot.name: bot.rating for bot in self.charts.bots},
            "counted": self._results.ranking.matches,
            "split": stored_and_counted(self._results.database, self._results.ranking.matches),
            "standings": {row.bot: row for row in self._results.ranking.standings},
            "settings": self._settings,
            "anonymous": self._privacy.is_anonymous,
            "seed": self._privacy.seed,
            "has_draws": self._game.side_count == 2 and bool(self._results.ranking.draws),
            "grants": grant_notes(self._results.database),
            "repeats": repeats_in(self._results),
            "shows_margin": shows_margin(self._game),
            "forfeits_in_a_margin": FORFEITS_IN_A_MARGIN,
            "chart_kinds": self.charts.kinds,
            "format": FORMAT_WORDS[self._settings.format].capitalize(),
            "placed": by_place(self._results.ranking.standings),
            "unfinished": unfinished_note(self._results),
            "matches_played": chart_data.matches_played(self._results),
            "two_opponents": self._settings.partners == "mixed" and TWO_OPPONENTS,
        }
