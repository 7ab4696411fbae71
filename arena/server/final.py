"""The final's process: an ordinary tournament between the versions that played at the close, on a fresh seed."""

import time
from statistics import fmean

import msgspec
from msgspec.structs import replace

from arena.entrants.sources import Source
from arena.game.hosted import HostedGame
from arena.results import Results
from arena.server import submissions
from arena.server.checks import QUICK_PACE
from arena.server.contest import Final
from arena.server.database import ServerDatabase
from arena.server.folder import FINAL
from arena.server.processes import Setup, Status, run_child
from arena.tournament.config import Config
from arena.tournament.run import run_tournament
from arena.workers.resources import choose_jobs

_Stored = tuple[Final, list[tuple[str, int | None]]]
_FORECAST_SECONDS = 2
_WEIGHT_OF_THE_GUESS = 4
"""In matches."""


class _Forecast:
    """Tells server.db how long the final still needs: at first from the uploads' checks, and then from its own pace."""

    def __init__(self, database: ServerDatabase, guess: float) -> None:
        """`guess` is in seconds for each match."""
        self._database, self._guess = database, guess
        self._began: tuple[float, int] | None = None
        self._due = 0.0

    def __call__(self, done: int, total: int) -> None:
        now = time.monotonic()
        self._began = self._began or (now, done)
        began_at, done_before = self._began
        if now < self._due:
            return
        self._due, played = now + _FORECAST_SECONDS, done - done_before
        each = (now - began_at + _WEIGHT_OF_THE_GUESS * self._guess) / (played + _WEIGHT_OF_THE_GUESS)
        self._database.execute("UPDATE contest SET final_left = ? WHERE final = 'playing'", each * (total - done))
        if played:
            self._database.execute("UPDATE contest SET final_problem = NULL")


def play(setup: Setup, status: Status) -> None:
    folder, contest, cluster = setup
    game = contest.game.load()
    with ServerDatabase(folder) as database:
        with Results(folder) as ladder:
            settings = ladder.database.settings
            house = dict(zip(settings.house, contest.house, strict=True))
            if database.state().finalists is None:
                ranked = [bot.entered_as for bot in ladder.ranking.bots]
                _choose_finalists(database, contest.final or Final(), game, ranked, list(house))
        if (finalists := database.state().finalists) is None:  # it has just been set aside
            return
        final, seeded = msgspec.json.decode(finalists, type=_Stored)
        bots, paces = [], []
        for name, submission_id in seeded:
            if submission := submissions.with_id(database, submission_id):
                bots.append(Source(submission.path(folder), name, name=name, from_pattern=True))
                paces.append(submission.pace or QUICK_PACE)
            elif name in house:
                bots.append(replace(house[name], name=name))
                paces.append(QUICK_PACE)
        config = Config(
            bots=tuple(bots),
            name=f"{contest.name}: the final",
            file=contest.file,
            format=final.format,
            partners=final.partners,
            matches=final.matches,
            rounds=final.rounds,
            game=game,
            limits=contest.limits,
            jobs=contest.jobs,
            final_of=settings,
        )
        status["ready"] = True
        if len(bots) >= _fewest(final, game):
            forecast = _Forecast(database, fmean(paces) / choose_jobs(contest.jobs, contest.limits.memory))
            run_tournament(config, folder / FINAL, cluster=cluster, progress=forecast)
        database.execute("UPDATE contest SET final = 'over', final_problem = NULL WHERE final = 'playing'")


def _fewest(final: Final, game: HostedGame) -> int:
    """How many bots a final needs. Copies fill a larger table."""
    return 4 if final.partners == "mixed" else min(game.side_count, 2)


def _choose_finalists(
    database: ServerDatabase, final: Final, game: HostedGame, ranked: list[str], house: list[str]
) -> None:
    """Seed the finalists by the ladder, and store them with the settings, so that a final resumes as it began."""
    chosen: dict[str, int | None] = {each.entered_as: each.id for each in submissions.playing(database)}
    if final.house or len(chosen) < _fewest(final, game):
        chosen |= dict.fromkeys(house)
    places = {name: place for place, name in enumerate(ranked)}
    seeded = sorted(chosen.items(), key=lambda finalist: places.get(finalist[0], len(places)))
    finalists = msgspec.json.encode((final, seeded)).decode()
    database.execute("UPDATE contest SET finalists = ? WHERE final = 'playing'", finalists)


if __name__ == "__main__":
    run_child(play)
