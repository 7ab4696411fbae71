"""The whole report, as files by their paths."""

from __future__ import annotations

import os
import shlex
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from arena import __version__
from arena.game import Game
from arena.report import chart_data
from arena.report.charts import Charts
from arena.report.standings import STAKES_VARY, repeats_note, stored_and_counted
from arena.report.web import labels
from arena.report.web.folder import write_files
from arena.report.web.profiles import Profiles, page_path, sketch
from arena.report.web.replays import replay_fields, replay_script
from arena.report.web.selection import Listing, list_matches, select
from arena.results import Results
from arena.results.privacy import Privacy
from arena.results.rounds import rounds_of, swiss_scores
from arena.store.opening import reporting_damage
from arena.text import count, ordinal, printable, rank_range
from arena.units import show_duration, show_size

_HERE = Path(__file__).parent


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
    game: Game | None = None,
) -> Written:
    """Write the site with at most `replays` replays. `include` may hold `seed`, `paths` and `logs`.

    Replays need the `game` with its rules, which is looked up by its name if it is not given.
    """
    database = results.database
    site = Site(
        results,
        database.settings.game_with_rules(game) if replays else database.game,
        replays,
        Privacy(results.database, include),
    )
    contents = dict(site.files())
    write_files(Path(folder), contents)
    return Written(Path(folder, "index.html"), len(site.replays), site.matches, sum(map(len, contents.values())))


class Site:
    def __init__(self, results: Results, game: Game, replays: int, privacy: Privacy) -> None:
        self._results, self._game, self._privacy = results, game, privacy
        self._chart_kinds = ["ratings", "history", "head-to-head", *(["points"] if game.point_items else [])]
        self._settings = results.database.settings
        self._charts = Charts(results)
        self._pages = {row.bot: page_path(row.bot) for row in results.ranking.standings}
        with reporting_damage(results.database.folder):
            matches = list_matches(results.database)
            self.replays = select(matches, list(self._pages), replays, knockout=self._settings.format == "knockout")
            replay_of = {(match.round, frozenset(match.bots)): match.id for match in self.replays}
            self._rounds = rounds_of(results.database, replay_of)
        self.matches = len(matches)
        self._published = {match.id for match in self.replays}
        self._templates = self._environment()

    def files(self) -> Iterator[tuple[str, bytes]]:
        yield from self._assets()
        yield from self._main_pages()
        yield from self._bot_pages()
        for kind in self._chart_kinds if self._charts.bots else ():
            yield f"charts/{kind}.svg", self._charts.render(kind, "svg")
        for listing in self.replays:
            with reporting_damage(self._results.database.folder):
                match = self._results.database.match(listing.id)
                key = self._results.database.key_of(match.fixture)
                fields = replay_fields(match, self._game, key, self._pages, self._published, self._privacy)
            yield f"replays/{match.id}.js", replay_script(fields)

    def _assets(self) -> Iterator[tuple[str, bytes]]:
        """A game's own replace those of the same name. Its pictures are templates, so that they can share shapes."""
        folders = [folder / "assets" for folder in (_HERE, self._game.web_folder) if folder]
        for name, file in {
            f"assets/{file.name}": file for folder in folders for file in sorted(folder.iterdir())
        }.items():
            is_template = file.suffix == ".svg" and file.parent != folders[0]
            yield self._page(name, name) if is_template else (name, file.read_bytes())

    def _main_pages(self) -> Iterator[tuple[str, bytes]]:
        yield self._page(
            "index.html",
            "index.html",
            anchor=self._results.anchor,
            gap=self._gap(),
            featured=self._featured(),
        )
        yield self._page("charts.html", "charts.html")
        yield self._page("replays.html", "replays.html", matches=self.replays, total=self.matches)
        yield self._page("replay.html", "replay.html")
        if self._rounds:
            yield self._page("rounds.html", "rounds.html")

    def _bot_pages(self) -> Iterator[tuple[str, bytes]]:
        profiles = Profiles(self._results, self.replays, self._privacy)
        for row, bot in zip(self._results.ranking.standings, self._results.ranking.bots, strict=True):
            yield self._page(
                self._pages[bot.name],
                "bot.html",
                row=row,
                source=shlex.join([bot.source, *bot.args]) if self._privacy.shows_paths else None,
                course=sketch(self._charts.courses.get(bot.name, {})),
                points=self._charts.points.get(bot.name),
                point_items=self._game.point_items,
                **profiles.of(bot.name),
            )

    def _gap(self) -> chart_data.Estimate | None:
        """How far the best bot is ahead of the next."""
        best = [bot.name for bot in self._charts.bots[:2]]
        return chart_data.Estimate(*self._results.ranking.difference(*best)) if best else None

    def _featured(self) -> Listing | None:
        """The match to invite a visitor to: a close one between the best bots, or from a knockout's last round."""
        places = {name: place for place, name in enumerate(self._pages)}
        knockout = self._settings.format == "knockout"

        def dullness(match: Listing) -> tuple[float, ...]:
            standing = -match.round if knockout else max(places[bot] for bot in match.bots)
            return bool(match.fault), standing, abs(match.score[0] - match.score[1])

        return min(self.replays, key=dullness, default=None)

    def _page(self, path: str, template: str, **values: Any) -> tuple[str, bytes]:
        page = self._templates.get_template(template).render(values, path=path, root="../" * path.count("/"))
        return path, page.encode()

    def _environment(self) -> Environment:
        templates = Environment(
            loader=FileSystemLoader([folder for folder in (self._game.web_folder, _HERE / "templates") if folder]),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        templates.filters |= {
            "printable": printable,
            "clean": self._privacy.clean,
            "counted": count,
            "thousands": "{:,}".format,
            "duration": show_duration,
            "size": show_size,
            "ordinal": ordinal,
            "percent": chart_data.percent,
            "signed": labels.signed,
            "number": labels.number,
        }
        groups = chart_data.by_group(self._charts.bots)
        finished = [played for played in self._rounds if all(meeting.decided_by for meeting in played.meetings)]
        menu = {"index.html": "Leaderboard", "charts.html": "Charts", "replays.html": "Replays"}
        if self._rounds:
            menu["rounds.html"] = "Bracket" if self._settings.format == "knockout" else "Rounds"
        templates.globals |= {
            "version": __version__,
            "tournament": printable(self._results.name),
            "menu": menu,
            "pages": self._pages,
            "published": self._published,
            "rounds": self._rounds,
            "swiss": swiss_scores(finished) if self._settings.format == "swiss" else [],
            "groups": groups,
            "scales": {group[0].group: chart_data.Scale.around(bot.rating for bot in group) for group in groups},
            "ratings": {bot.name: bot.rating for bot in self._charts.bots},
            "counted": self._results.ranking.matches,
            "split": stored_and_counted(self._results.database),
            "standings": {row.bot: row for row in self._results.ranking.standings},
            "settings": self._settings,
            "anonymous": self._privacy.is_anonymous,
            "seed": self._privacy.seed,
            "game": self._game,
            "has_draws": bool(self._results.ranking.draws),
            "repeats": self._results.ranking.repeats and repeats_note(self._results.ranking.repeats),
            "stakes_vary": self._game.stakes_vary and STAKES_VARY,
            "format": labels.FORMATS[self._settings.format],
            "decisions": labels.DECISIONS,
            "rank_range": rank_range,
        }
        return templates
