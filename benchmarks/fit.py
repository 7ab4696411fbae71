"""What the ratings of a large field cost beside those of a tenth of it, in CPU time, on made-up results.

With --accuracy, how far the sparse fit is from the dense one.
"""

import argparse
import resource
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from timing import show, time_arena

from arena.store.records import LADDER, Meeting
from arena.store.writer import Entry, open_writer
from arena.tournament.schedulers.swiss import draw_round

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from made_up import play, settings_of  # type: ignore[import-not-found]
from schedules import SCHEDULES, differences, made_up  # type: ignore[import-not-found]

ROUNDS = 8
TURNS = 10
"""Of each version of a ladder, against a rival of about its strength."""


def swiss(folder: Path, size: int, ranked_by: str | None = None) -> None:
    random = np.random.default_rng(size)
    elo, entries = random.normal(0, 250, size + 1), [Entry(f"bot{bot}", "1", "", ()) for bot in range(size)]
    settings = settings_of("swiss", ranked_by=ranked_by, rounds=ROUNDS, matches=2)
    meetings: list[Meeting] = []
    with open_writer(folder) as writer:
        bots = [bot.id for bot in writer.begin(settings, entries, new_schedule=True)]
        for number in range(1, ROUNDS + 1):
            tables = draw_round(bots, meetings)
            places = play(writer, tables, elo, random, number)
            for slot, (table, wins) in enumerate(zip(tables, (places == 1).sum(axis=2).tolist(), strict=True)):
                winner = None if wins[0] == wins[1] else table[wins[1] > wins[0]]
                meetings.append(Meeting(number, slot, *table, wins[0], wins[1], winner, "wins" if winner else "draw"))
        writer.save_meetings(meetings)


def ladder(folder: Path, size: int, versions_each: int, ranked_by: str | None = None) -> None:
    random, people = np.random.default_rng(size), size // versions_each
    settings = settings_of(LADDER, ranked_by=ranked_by, house=("house",), anchor="house")
    gains = np.vstack([random.normal(0, 250, people), random.normal(20, 40, (versions_each - 1, people))])
    elo = np.concatenate([[0, 0], gains.cumsum(axis=0).ravel()])
    with open_writer(folder) as writer:
        for version in range(versions_each):
            entries = [
                Entry("house", "1", "house", ()),
                *(Entry(f"bot{n}", str(version), "", ()) for n in range(people)),
            ]
            bots = np.array([bot.id for bot in writer.begin(settings, entries, new_schedule=False)])
            orders = [bots[random.normal(elo[bots], 100).argsort()] for _ in range(TURNS)]
            tables = np.concatenate([np.stack([order[:-1], order[1:]], axis=1) for order in orders])
            play(writer, np.sort(tables).repeat(2, axis=0), elo, random)


def cost(command: str, folder: Path) -> tuple[float, float]:
    """CPU seconds, and the peak of memory in MB."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    peak = time_arena(command, folder).peak_mb
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, peak


FIELDS: dict[str, tuple[Callable[[Path, int], None], int]] = {
    "Swiss": (swiss, 2000),
    "Swiss by score": (partial(swiss, ranked_by="score"), 2000),
    "Ladder, a tenth in play": (partial(ladder, versions_each=10), 6000),
    "Ladder, all in play": (partial(ladder, versions_each=1), 6000),
}


def show_accuracy(size: int) -> None:
    show("Schedule", "Elo", "Interval narrower", "Interval wider", "Ranks narrower", "Ranks wider")
    for name in SCHEDULES:
        elo, *shares = differences(*made_up(name, size))
        show(name, f"{elo:.1f}", *(f"{share:z.1%}" for share in shares))


def show_costs(keep: Path | None) -> None:
    show("Field", "Versions", "Command", "A tenth", "All", "Ratio", "Memory")
    with tempfile.TemporaryDirectory() as scratch:
        for number, (name, (make, size)) in enumerate(FIELDS.items()):
            folders = {bots: Path(keep or scratch, f"{number}-{bots}") for bots in (size // 10, size)}
            for bots, folder in folders.items():
                if not folder.exists():
                    with ProcessPoolExecutor(1) as pool:  # a command's peak of memory starts at this process's
                        pool.submit(make, folder, bots).result()
            for command in ("standings", "plot"):
                (small, _), (large, peak) = (cost(command, folder) for folder in folders.values())
                figures = f"{small:.1f} s", f"{large:.1f} s", f"{large / small:.1f}", f"{peak:.0f} MB"
                show(name, f"{size:,}", f"`{command}`", *figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder for the results, which a later run uses again")
    parser.add_argument("--accuracy", type=int, nargs="?", const=1000, metavar="BOTS")
    options = parser.parse_args()
    if options.accuracy:
        show_accuracy(options.accuracy)
    else:
        show_costs(options.keep)


if __name__ == "__main__":
    main()
