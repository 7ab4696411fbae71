"""A hundred matches of each of Kaggle's games: the arena on two jobs with the sandbox, beside Kaggle's `evaluate`.

Both play the game's starter in every seat. Halite and Kore take several minutes each.
"""

import argparse
import importlib
import shutil
import tempfile
from pathlib import Path
from time import perf_counter

from arena import api
from arena.game.finding import find_game

GAMES = ["connectx", "hungry_geese", "rps", "kore_fleets", "halite"]


def compare(name: str, matches: int, folder: Path) -> tuple[float, float]:
    """Seconds on the wall for Kaggle and for the arena. The arena's include starting its bots and storing results."""
    game = find_game(f"kaggle:{name}")
    assert game.parts.starter
    agents = [str(shutil.copyfile(game.parts.starter, folder / f"agent{seat}.py")) for seat in game.sides]
    evaluate = importlib.import_module("kaggle_environments").evaluate

    began = perf_counter()
    rewards = evaluate(name, agents, num_episodes=matches)
    theirs = perf_counter() - began
    assert all(None not in each for each in rewards)

    began = perf_counter()
    results = api.run(agents, game=game.name, matches=matches, jobs=2, out=folder / name, progress=False, chart=False)
    ours = perf_counter() - began
    with results:
        assert [match.faults for match in results.database.matches()] == [()] * matches
    return theirs, ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=GAMES)
    parser.add_argument("--matches", type=int, default=100, help="a multiple of four")
    arguments = parser.parse_args()
    for name in arguments.games:
        with tempfile.TemporaryDirectory() as folder:
            theirs, ours = compare(name, arguments.matches, Path(folder))
        print(
            f"{name:14} evaluate {theirs:6.1f} s   arena {ours:6.1f} s   {theirs / ours:4.1f} times as quick",
            flush=True,
        )


if __name__ == "__main__":
    main()
