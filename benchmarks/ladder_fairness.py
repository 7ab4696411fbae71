"""What an accomplice or a lucky upload can gain on a ladder, and how well its earlier versions are rated.

The real scheduler pairs made-up bots of known strengths, and the real ranking rates them. For
docs/ratings.md.
"""

import argparse
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from simulation import finish, table_of

from arena.ratings.elo import rate
from arena.results.ranking import Ranking
from arena.results.rows import Standing
from arena.results.versions import every_version
from arena.store.records import LADDER, BotRecord, Settings
from arena.store.result_table import ResultTable
from arena.store.writer import Entry, Writer, open_writer
from arena.tournament.schedulers.ladder import Ladder

HOUSE = "house"
CHEAT, ACCOMPLICE = "cheat", "accomplice"


class Contest:
    """The accomplice plays its best, except that it loses every match to the cheat."""

    def __init__(self, store: Writer, random: np.random.Generator) -> None:
        self._store, self._random = store, random
        seed = str(random.integers(1 << 60))
        self._settings = Settings(
            name="", seed=seed, protection="none", format=LADDER, matches=40, house=(HOUSE,), anchor=HOUSE
        )
        self._entries: dict[str, Entry] = {}
        self._ladder = Ladder(self._settings, [])
        self._played: list[ResultTable] = []
        self.field: dict[str, BotRecord] = {}
        self.elo = np.zeros(1)
        """The truth, by version."""
        self.upload({HOUSE: 1500})

    def upload(self, strengths: dict[str, float]) -> None:
        self._entries |= {name: Entry(name, str(len(self.elo)), "", ()) for name in strengths}
        self.elo = np.concatenate([self.elo, np.zeros(len(strengths))])
        self._change_field()
        self.elo[[self.field[name].id for name in strengths]] = list(strengths.values())

    def withdraw(self, name: str) -> None:
        del self._entries[name]
        self._change_field()

    def _change_field(self) -> None:
        listed = self._store.begin(self._settings, list(self._entries.values()), new_schedule=False)
        self.field = {bot.name: bot for bot in listed}
        self._ladder.change_field(dict.fromkeys(listed, 0.002))

    def play(self, turns: int = 10**6) -> None:
        """Until the ladder rests, or for so many turns."""
        while turns and (turn := self._ladder.next_turn()):
            played = self.results_of(np.array([pairing.lineup for pairing in turn.pairings]))
            self._ladder.settle(turn, turn.seconds, len(turn.pairings))
            self._ladder.add(played)
            self._played.append(played)
            turns -= 1

    def results_of(self, tables: np.typing.NDArray[np.int64]) -> ResultTable:
        places = finish(self.elo, tables, self._random)
        if ACCOMPLICE in self.field:
            is_thrown = np.isin(tables, [self.field[CHEAT].id, self.field[ACCOMPLICE].id]).all(axis=1)
            places[is_thrown] = 1 + (tables[is_thrown] == self.field[ACCOMPLICE].id)[:, :, None]
        return table_of(tables, places)

    def matches(self, name: str) -> int:
        return self._ladder.matches(self.field[name].id)

    def ranking(self) -> Ranking:
        return Ranking(self._store.read(), None, ResultTable.joined(self._played))

    def versions(self) -> dict[int, Standing]:
        return every_version(self._store.read(), self.ranking())

    def gain(self, ratings: dict[int, float]) -> float:
        """How much too high the cheat stands among the honest bots."""
        honest = [bot.id for name, bot in self.field.items() if name not in (CHEAT, ACCOMPLICE)]
        errors = {bot: elo - self.elo[bot] for bot, elo in ratings.items()}
        return float(errors[self.field[CHEAT].id] - np.mean([errors[bot] for bot in honest]))

    def gain_on_the_ladder(self) -> float:
        return self.gain({bot: rating.elo for bot, rating in self.ranking().ratings().items()})

    def gain_in_a_round_robin(self) -> float:
        bots = np.array([bot.id for bot in self.field.values()])
        tables = np.tile(bots[np.stack(np.triu_indices(len(bots), 1), axis=1)], (8000 // len(bots), 1))
        outcomes = self.results_of(tables).outcomes(np.ones(tables.shape, bool))
        return self.gain({bot: rating.elo for bot, rating in rate(outcomes).items()})


@contextmanager
def contest(*seed: int) -> Iterator[Contest]:
    with tempfile.TemporaryDirectory() as folder, open_writer(Path(folder)) as store:
        yield Contest(store, np.random.default_rng(seed))


def collusion(honest: int, spread: int, runs: int) -> None:
    rows = []
    for run in range(runs):
        with contest(1, honest, run) as ladder:
            # They enter first, and so meet each other more than anyone.
            ladder.upload({CHEAT: 1450, ACCOMPLICE: 1500})
            ladder.play()
            strengths = np.linspace(1500 - spread / 2, 1500 + spread / 2, honest)
            ladder.upload({f"honest {number}": elo for number, elo in enumerate(strengths)})
            ladder.play()
            row = [ladder.gain_in_a_round_robin(), ladder.gain_on_the_ladder()]
            for _ in range(10):
                ladder.upload({ACCOMPLICE: 1500})
                ladder.play()
            row.append(ladder.gain_on_the_ladder())
            ladder.withdraw(ACCOMPLICE)
            ladder.play()
            rows.append([*row, ladder.gain_on_the_ladder()])
    means, errors = np.mean(rows, axis=0), np.std(rows, axis=0, ddof=1) / np.sqrt(runs)
    cells = (f"{mean:z.0f} ± {error:.0f}" for mean, error in zip(means, errors, strict=True))
    print(f"| {honest} | {spread:,} | {' | '.join(cells)} |", flush=True)


def luck(uploads: int) -> None:
    """A bot that is 50 Elo weaker than five others is uploaded again and again, and looked at every 20 matches."""
    highest = first = 0
    with contest(2) as ladder:
        ladder.upload({f"honest {number}": 1500 for number in range(5)})
        ladder.play()
        for _ in range(uploads):
            ladder.upload({CHEAT: 1450})
            looks = []
            for matches in range(40, 401, 20):
                while ladder.matches(CHEAT) < matches:
                    ladder.play(1)
                looks.append([row for row in ladder.ranking().standings if row.bot != HOUSE])
            highest += any(max(rows, key=lambda row: row.elo or 0).bot == CHEAT for rows in looks)
            first += any(rows[0].bot == CHEAT for rows in looks)
    print(f"Of {uploads} uploads, {highest} had the highest Elo at some time, and {first} were ranked first.")


def earlier_versions(runs: int) -> None:
    covered: list[bool] = []
    for run in range(runs):
        with contest(3, run) as ladder:
            random = np.random.default_rng(run)
            strengths = dict(zip(map(str, range(20)), random.normal(1400, 200, 20), strict=True))
            ladder.upload(strengths)
            for name in map(str, random.integers(20, size=100)):
                ladder.play(int(random.integers(20, 100)))
                strengths[name] += random.normal(30, 60)
                ladder.upload({name: strengths[name]})
            ladder.play()
            present = {bot.id for bot in ladder.field.values()}
            for bot, row in ladder.versions().items():
                if bot not in present and row.status == "rated":
                    covered.append((row.low or -np.inf) <= ladder.elo[bot] <= (row.high or np.inf))
    print(f"The intervals of {len(covered):,} earlier versions hold the truth {np.mean(covered):.1%} of the time.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    runs = parser.parse_args().runs
    print("| Honest bots | Their spread | In a round robin | On the ladder | Ten uploads later | Withdrawn |")
    print("|---" * 6 + "|")
    for honest, spread in ((5, 0), (30, 200), (30, 1500)):
        collusion(honest, spread, runs)
    luck(10 * runs)
    earlier_versions(runs)


if __name__ == "__main__":
    main()
