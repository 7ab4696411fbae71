"""Drawing the report's pages into the cache again whenever the results have changed."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import NoReturn

from arena.game.hosted import HostedGame
from arena.report.web.site import Site
from arena.results import Results
from arena.results.privacy import Privacy
from arena.server.cache import Cache
from arena.server.database import ServerDatabase
from arena.server.ladder_folder import FINAL
from arena.server.layout import MENU, TEMPLATES, Live, live_of
from arena.server.processes import Setup, Status, run_child
from arena.server.public_results import PublicDatabase
from arena.store.opening import ChangeWatcher
from arena.store.reader import Database

_POLL_SECONDS = 0.2
_REPLAYS = 300
_NICENESS = 3  # ahead of the matches, which get their share from the rest after each drawing

Publish = Callable[[Cache, str, Results, Site], None]
"""Is given where a site is served: "" for the ladder, and "final/" for its final."""


def run_publisher(publish: Publish, rest: Callable[[float], float]) -> NoReturn:
    """`rest` gives the seconds to wait after a drawing that took so much CPU time, so that the matches get most."""
    run_child(partial(_keep_publishing, publish=publish, rest=rest), _NICENESS)


def _keep_publishing(setup: Setup, status: Status, publish: Publish, rest: Callable[[float], float]) -> None:
    folder, contest, _ = setup
    game = contest.game.load()
    drawn: dict[str, object] = {}
    changes = {prefix: ChangeWatcher(folder / prefix) for prefix in ("", f"{FINAL}/")}
    with ServerDatabase(folder) as server, closing(Cache(folder)) as cache:
        while True:
            began, has_drawn = time.process_time(), False
            live = live_of(contest, server.state(), has_final=changes[f"{FINAL}/"].stamp() is not None)
            for prefix, shown in (f"{FINAL}/", live.in_final()), ("", live):
                stamp = changes[prefix].stamp()
                if stamp is not None and drawn.get(prefix) != (stamp, shown):
                    with _site(folder / prefix, game, shown, anonymous=contest.anonymous) as (results, site):
                        publish(cache, prefix, results, site)
                    drawn[prefix], has_drawn = (stamp, shown), True
            status["ready"] = True
            time.sleep(rest(time.process_time() - began) if has_drawn else _POLL_SECONDS)


@contextmanager
def _site(folder: Path, game: HostedGame, live: Live, *, anonymous: bool | None) -> Iterator[tuple[Results, Site]]:
    # The matches' process has checked the file for damage, which takes too long to do for every drawing.
    stored = Database.open(folder, allow_damage=True)
    with Results(PublicDatabase(stored), anonymous=bool(anonymous)) as results:
        menu = {"/index.html": "The ladder"} if live.is_final else MENU
        site = Site(results, game, _REPLAYS, Privacy(results.database, ()), template_folders=[TEMPLATES], menu=menu)
        site.templates.globals["live"] = live
        yield results, site
