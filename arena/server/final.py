"""The final's process: an ordinary tournament between the versions that played at the close, on a fresh seed."""

import msgspec
from msgspec.structs import replace

from arena.entrants.sources import Source
from arena.game.hosted import HostedGame
from arena.results import Results
from arena.server import submissions
from arena.server.contest import Final
from arena.server.database import ServerDatabase
from arena.server.ladder_folder import FINAL
from arena.server.processes import Setup, Status, run_child
from arena.tournament.config import Config
from arena.tournament.run import run_tournament

_Stored = tuple[Final, list[tuple[str, int | None]]]


def play(setup: Setup, status: Status) -> None:
    folder, contest, cluster = setup
    game = contest.game.load()
    with ServerDatabase(folder) as database:
        with Results(folder) as ladder:
            settings = ladder.database.settings
            house = dict(zip(settings.house, contest.house, strict=True))
            if database.state().finalists is None:
                ranked = [row.bot for row in ladder.ranking.standings]
                _choose_finalists(database, contest.final or Final(), game, ranked, list(house))
        final, seeded = msgspec.json.decode(database.state().finalists or "", type=_Stored)
        bots = []
        for name, submission_id in seeded:
            if submission := submissions.with_id(database, submission_id):
                bots.append(Source(submission.path(folder), name, name=name, from_pattern=True))
            elif name in house:
                bots.append(replace(house[name], name=name))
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
            run_tournament(config, folder / FINAL, cluster=cluster)
        database.execute("UPDATE contest SET final = 'over'")


def _fewest(final: Final, game: HostedGame) -> int:
    """Copies fill a larger table."""
    return 4 if final.partners == "mixed" else min(game.side_count, 2)


def _choose_finalists(
    database: ServerDatabase, final: Final, game: HostedGame, ranked: list[str], house: list[str]
) -> None:
    """They are seeded by the ladder, and stored with the settings, so that a final resumes as it began."""
    chosen: dict[str, int | None] = {each.name: each.id for each in submissions.playing(database)}
    if final.house or len(chosen) < _fewest(final, game):
        chosen |= dict.fromkeys(house)
    places = {name: place for place, name in enumerate(ranked)}
    seeded = sorted(chosen.items(), key=lambda finalist: places.get(finalist[0], len(places)))
    database.execute("UPDATE contest SET finalists = ?", msgspec.json.encode((final, seeded)).decode())


if __name__ == "__main__":
    run_child(play)
