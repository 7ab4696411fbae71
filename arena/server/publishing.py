"""Drawing the report's pages into the cache again whenever the results have changed."""

import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import NoReturn

from arena.errors import InputError
from arena.report.web.site import Site
from arena.results import Results
from arena.results.privacy import Privacy
from arena.server.cache import Cache
from arena.server.database import ServerDatabase, State
from arena.server.folder import FINAL
from arena.server.layout import MENU, TEMPLATES, Live, live_of
from arena.server.places import Place, places_of
from arena.server.processes import Setup, Status, run_child
from arena.server.public_results import PublicDatabase
from arena.store.opening import ChangeWatcher
from arena.store.reader import Database

_POLL_SECONDS = 0.2
_REPLAYS = 300
_NICENESS = 3  # ahead of the matches, which get their share from the rest after each drawing
_FINAL = f"{FINAL}/"

Draw = Callable[[Cache, Results, Site, Live], dict[str, bytes]]
"""Gives pages by their paths. It is called for the ladder, and for its final."""


def run_publisher(name: str, draw: Draw, rest: Callable[[float], float]) -> NoReturn:
    """`rest` gives the seconds to wait after a drawing that took so much CPU time, so that the matches get most."""
    run_child(partial(_keep_publishing, name=name, draw=draw, rest=rest), _NICENESS)


def _keep_publishing(setup: Setup, status: Status, name: str, draw: Draw, rest: Callable[[float], float]) -> None:
    with ServerDatabase(setup.folder) as server, closing(Cache(setup.folder)) as cache:
        publisher = _Publisher(setup, cache, name, draw)
        while True:
            began, state = time.process_time(), server.state()
            try:
                has_drawn = publisher.update(state)
            except InputError:
                if server.state().finals_set_aside == state.finals_set_aside:
                    raise
                continue  # the final's folder was moved just now
            status["ready"] = True
            time.sleep(rest(time.process_time() - began) if has_drawn else _POLL_SECONDS)


class _Publisher:
    def __init__(self, setup: Setup, cache: Cache, name: str, draw: Draw) -> None:
        self._folder, self._contest, _ = setup
        self._game = self._contest.game.load()
        self._cache, self._name, self._draw = cache, name, draw
        self._changes = {"": ChangeWatcher(self._folder)}
        self._drawn: dict[str, object] = {}
        self._finals_set_aside: int | None = None
        self._places: tuple[int | None, list[Place]] = None, []
        """With the stamp of the results that they are from."""

    def update(self, state: State) -> bool:
        """Returns whether anything was drawn."""
        if state.finals_set_aside != self._finals_set_aside:
            self._finals_set_aside = state.finals_set_aside
            self._forget_final()
        stamps = {_FINAL: self._changes[_FINAL].stamp() if state.final else None, "": self._changes[""].stamp()}
        has_final = stamps[_FINAL] is not None
        places = self._final_places(stamps[_FINAL]) if has_final and state.final == "over" else []
        live = live_of(self._contest, state, places, has_final=has_final)
        has_drawn = False
        for prefix, shown in (_FINAL, live.in_final()), ("", live):
            if stamps[prefix] is not None and self._drawn.get(prefix) != (stamps[prefix], shown):
                with self._results(prefix) as results:
                    pages = self._draw(self._cache, results, self._site(results, shown), shown)
                self._cache.replace_pages(prefix + self._name, {prefix + path: pages[path] for path in pages})
                self._drawn[prefix], has_drawn = (stamps[prefix], shown), True
        return has_drawn

    def _forget_final(self) -> None:
        self._changes[_FINAL] = ChangeWatcher(self._folder / FINAL)
        self._drawn.pop(_FINAL, None)
        self._places = None, []
        self._cache.replace_pages(_FINAL + self._name, {})

    def _final_places(self, stamp: int | None) -> list[Place]:
        if self._places[0] != stamp:
            with self._results(_FINAL) as final:
                self._places = stamp, places_of(final)
        return self._places[1]

    def _results(self, prefix: str) -> Results:
        # The matches' process has checked the file for damage, which takes too long to do for every drawing.
        stored = Database.open(self._folder / prefix, allow_damage=True)
        return Results(PublicDatabase(stored), anonymous=bool(self._contest.anonymous))

    def _site(self, results: Results, live: Live) -> Site:
        menu, privacy = {"/index.html": "The ladder"} if live.is_final else MENU, Privacy(results.database, ())
        site = Site(results, self._game, _REPLAYS, privacy, template_folders=[TEMPLATES], menu=menu)
        site.templates.globals["live"] = live
        return site
