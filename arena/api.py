"""What `arena run`, `duel`, `review` and `tune` do, for a script or a notebook. See docs/analysis.md."""

from __future__ import annotations

import importlib
import os
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from arena import SCHEMA
from arena.entrants.remembered import game_of_named
from arena.entrants.sources import find_bot
from arena.errors import InputError
from arena.game.finding import find_game
from arena.report.progress import progress_display
from arena.report.review import review_progress
from arena.results import Results
from arena.results.duel import DuelResult, result_of
from arena.review.review import Review, review_bot
from arena.store.reader import Database
from arena.text import suggestion
from arena.tournament.config import Config, config_for, config_from_flags
from arena.tournament.duel import Duel, duel_config
from arena.tournament.run import run_tournament
from arena.tournament.run_log import Progress
from arena.tournament.values import LIMITS
from arena.tuning.parameters import parse_parameters
from arena.tuning.playing import Tuning

__all__ = ["Verdict", "duel", "review", "run", "tune"]

_Path = str | os.PathLike[str]
_Record = TypeVar("_Record", DuelResult, Review)
_BUDGET = 4000
_PAIRS_BEFORE_LOADING = 200
"""By then a batch keeps each worker busy for about as long as matplotlib takes to load."""
_GAME_FLAGS = ("game", "rules", "target", "option", "opening")
_FLAGS = (*_GAME_FLAGS, "matches", "seed", "jobs", "retry_benched", "packages", *LIMITS)


def run(
    bots: _Path | Iterable[_Path | Mapping[str, Any]] = (),
    *,
    out: _Path | None = None,
    cluster: str | None = None,
    trust_bots: bool = False,
    progress: bool = True,
    chart: bool = True,
    **flags: Any,
) -> Results:
    """Play or resume a tournament of some bots, or of a tournament file, and draw its ratings.png.

    A bot may be a dictionary, with the keys of an item of a file's `bots`, such as `trusted`.
    The other keywords are the command's flags, such as `game`, `rules`, `matches`, `seed` and `move_time`. Each takes
    the flag's text or a number, and `option` a dictionary. Bad input raises `arena.errors.InputError`. After an
    interrupt, the same call resumes.

    >>> results = run(["greedy", "random"], matches=10, rules="scopa", seed=1, out="results/try", progress=False)
    >>> results.standings()[["bot", "matches"]]
          bot  matches
    0  greedy       10
    1  random       10
    >>> results.close()
    """
    given = [bots] if isinstance(bots, str | os.PathLike) else bots
    listed = [bot if isinstance(bot, Mapping) else os.fspath(bot) for bot in given]
    results = play_tournament(
        listed, out=out, cluster=cluster, trust_bots=trust_bots, progress=progress, will_draw=chart, **flags
    )
    if chart:
        from arena.report.charts import save_chart  # matplotlib is slow to import

        save_chart(results, results.database.folder / "ratings.png")
    return results


def play_tournament(
    bots: Sequence[str | Mapping[str, Any]],
    *,
    out: _Path | None,
    cluster: str | None,
    trust_bots: bool,
    progress: bool,
    will_draw: bool,
    **flags: Any,
) -> Results:
    """`run` without its chart, which the command draws only after it has printed the standings."""
    _check_names(flags, (*_FLAGS, "name"))
    with _display(progress) as show:

        def update(done: int, total: int) -> None:
            show(done, total)
            if will_draw and total > 2 * done > 2 * _PAIRS_BEFORE_LOADING:
                importlib.import_module("arena.report.charts")  # while the workers play, this process only waits

        config = config_for(bots, **flags)
        folder = Path(out or config.folder)
        run_tournament(config, folder, trust_bots=trust_bots, cluster=cluster, progress=update)
    return Results(folder)


class Fields(dict[str, Any], Generic[_Record]):
    """The fields of a command's JSON, as keys and as attributes."""

    def __init__(self, record: _Record) -> None:
        super().__init__({"schema": SCHEMA} | msgspec.to_builtins(record))
        self.record: _Record = record

    def __getattr__(self, name: str) -> Any:
        return self[name] if name == "schema" else getattr(vars(self).get("record"), name)


class Verdict(Fields[DuelResult]):
    """Those of `arena duel --format json`."""


def duel(
    first: _Path,
    second: _Path,
    *,
    margin: float = 20,
    out: _Path | None = None,
    cluster: str | None = None,
    trust_bots: bool = False,
    progress: bool = True,
    **flags: Any,
) -> Verdict:
    """Find out whether the first bot is stronger than the second. The keywords are as for `run`.

    >>> verdict = duel("greedy", "random", seed=1, progress=False)
    >>> verdict["verdict"], verdict.a.bot, verdict.meets("not-weaker")
    ('stronger', 'greedy', True)
    """
    _check_names(flags, _FLAGS)
    if not 1 <= margin <= 400:
        raise InputError(f"margin: {margin} is out of range: it must be from 1 to 400")
    with _display(progress):
        config = duel_config(os.fspath(first), os.fspath(second), trust_bots=trust_bots, **flags)
    return _play_duel(config, Path(out or config.folder), margin, cluster, trust_bots=trust_bots, progress=progress)


def _play_duel(
    config: Config, folder: Path, margin: float, cluster: str | None, *, trust_bots: bool, progress: bool
) -> Verdict:
    contest = Duel(float(margin), config.game)
    with _display(progress, contest.describe) as update:
        contest.play(config, folder, trust_bots=trust_bots, cluster=cluster, progress=update)
    return Verdict(result_of(contest, folder, config.game))


def review(
    folder: _Path,
    bot: str,
    *,
    deals: int = 100,
    version: str | None = None,
    game: _Path | None = None,
    jobs: int | None = None,
    progress: bool = True,
) -> Fields[Review]:
    """Find a bot's costliest plays in a results folder. Returns the fields of `arena review --format json`.

    >>> run(["greedy", "random"], matches=2, rules="scopa", seed=1, out="results/few", progress=False).close()
    >>> found = review("results/few", "random", deals=2, progress=False)
    >>> found["bot"], found.mistakes[0].loss > 0
    ('random', True)
    """
    for name, number in {"deals": deals, "jobs": 1 if jobs is None else jobs}.items():
        if not isinstance(number, int) or number < 1:
            raise InputError(f"{name}: {number!r} is not a whole number of at least 1")
    with Database.open(folder) as database, review_progress(is_shown=progress) as update:
        played = database.settings.game_with_rules(find_game(os.fspath(game)) if game else None)
        return Fields(review_bot(database, played, bot, version=version, deals=deals, jobs=jobs, progress=update))


def tune(
    bot: _Path,
    params: Sequence[str],
    *,
    against: Iterable[_Path] = (),
    out: _Path | None = None,
    cluster: str | None = None,
    trust_bots: bool = False,
    progress: bool = True,
    **flags: Any,
) -> dict[str, Any]:
    """Search for the best values of a bot's arguments. Returns the fields of `arena tune --format json`.

    Each of the `params` is as in the flag, such as "risk=0:8". The other keywords are as for `run`.
    """
    from arena.report.charts import save_paths  # matplotlib is slow to import

    _check_names(flags, _FLAGS)
    parameters = parse_parameters([params] if isinstance(params, str) else params)
    names = [os.fspath(each) for each in (bot, *([against] if isinstance(against, str | os.PathLike) else against))]
    with _display(progress) as update:
        flags |= {"game": flags.get("game") or game_of_named(names), "matches": flags.get("matches") or _BUDGET}
        config = config_from_flags(**flags)
        config = msgspec.structs.replace(config, bots=tuple(find_bot(name, game=config.game) for name in names))
        tuning = Tuning(config, parameters, Path(out) if out else None, trust_bots=trust_bots)
        steps = tuning.search(cluster=cluster, progress=update)
    best, chart = steps[-1].guess.best, tuning.folder / "tuning.png"
    save_paths(chart, f"Tuning {config.bots[0].default_name}", config.game.description(), parameters, steps)
    verdict = _play_duel(
        tuning.duel(best), tuning.folder / "duel", 20, cluster, trust_bots=trust_bots, progress=progress
    )
    tuned = tuning.with_values(best)
    reference = shlex.join([tuned.origin if tuned.is_house else os.path.relpath(tuned.path), *tuned.given_args])
    return {
        "schema": SCHEMA,
        "best": best,
        "at_an_end": [each.name for each in parameters if each.is_near_an_end(best[each.name])],
        "command": shlex.join(["arena", "submit", reference]),
        "duel": verdict,
        "path": [{"matches": step.matches, **step.guess._asdict()} for step in steps],
        "folder": str(tuning.folder),
        "chart": str(chart),
    }


def _check_names(flags: Mapping[str, Any], known: Sequence[str]) -> None:
    if not isinstance(flags.get("game") or "", str | os.PathLike):
        raise TypeError("`game` is a name or a path, so that the results can record it: save the class in a file")
    for name in flags.keys() - known:
        raise TypeError(f"there is no keyword '{name}'; {suggestion(name, known)}")


def _display(is_shown: bool, note: Callable[[], str] = str) -> AbstractContextManager[Progress]:
    return progress_display(note) if is_shown else nullcontext(lambda done, total: None)
