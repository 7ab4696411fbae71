"""The ladder's scheduler against uniformly random pairing, on made-up results of known strengths.

Both get the same number of matches, and the same fit ranks the bots afterwards. Kendall's tau compares that ranking
with the truth. The last column is how often the ladder's 95% intervals hold the truth, though each pairing depends on
the results before it. For docs/ratings.md.
"""

import argparse
from collections.abc import Iterator

import numpy as np
from scipy.stats import kendalltau
from simulation import finish, holds, joined, play, table_of

from arena.ratings.elo import rate
from arena.ratings.matchups import Floats, Outcomes
from arena.store.records import LADDER, BotRecord, Settings
from arena.tournament.schedulers.ladder import Ladder

BOTS = 60
ANCHOR = BOTS // 2
BUDGETS = (20, 40, 80, 160, 320, 640)
"""Matches that each bot plays, on average."""


def ladder_pairs(elo: Floats, random: np.random.Generator) -> Iterator[Outcomes]:
    """Each turn's results, until the ladder goes idle."""
    seed = str(random.integers(1 << 60))
    settings = Settings(name="", seed=seed, protection="none", format=LADDER, matches=40, anchor=str(ANCHOR))
    bots = [BotRecord(bot, str(bot), "", 0, "", (), True, None) for bot in range(len(elo))]
    ladder = Ladder(settings, bots)
    ladder.change_field(dict.fromkeys(bots, 0.002))
    while turn := ladder.next_turn():
        tables = np.array([pairing.lineup for pairing in turn.pairings])
        played = table_of(tables, finish(elo, tables, random))
        ladder.settle(turn, turn.seconds, len(tables))
        ladder.add(played)
        yield played.outcomes(np.ones(tables.shape, bool))


def by_ladder(elo: Floats, random: np.random.Generator) -> Outcomes:
    return joined(list(ladder_pairs(elo, random)))


def by_chance(elo: Floats, pairs: int, random: np.random.Generator) -> Outcomes:
    first = random.integers(len(elo), size=pairs)
    second = (first + random.integers(1, len(elo), size=pairs)) % len(elo)
    return play(elo, np.stack([first, second, first, second], axis=1), 0, random)


def judge(elo: Floats, outcomes: Outcomes, pairs: int | None = None) -> tuple[float, float]:
    """After the first `pairs`: Kendall's tau, and the share of the intervals that hold the truth."""
    first = Outcomes(outcomes.seats[:pairs], outcomes.matches[:pairs], outcomes.wins[:pairs])
    ratings = rate(first, (ANCHOR, elo[ANCHOR]), "adaptive")
    tau = kendalltau(elo, [ratings[bot].elo if bot in ratings else elo[ANCHOR] for bot in range(len(elo))]).statistic
    covered = [
        holds(rating, elo[bot])
        for bot, rating in ratings.items()
        if bot != ANCHOR and rating.group == ratings[ANCHOR].group
    ]
    return float(tau), float(np.mean(covered))


def field(spread: float, random: np.random.Generator) -> Floats:
    return random.uniform(1500 - spread / 2, 1500 + spread / 2, BOTS)


def compare(spread: float, runs: int, seed: int) -> None:
    rows, ends = [], []
    for run in range(runs):
        random = np.random.default_rng([seed, int(spread), run])
        elo = field(spread, random)
        ladder, uniform = by_ladder(elo, random), by_chance(elo, BUDGETS[-1] * BOTS // 2, random)
        sizes = [budget * BOTS // 4 for budget in BUDGETS]
        at_random = {n: judge(elo, uniform, n)[0] for n in (*sizes, 2 * sizes[-1])}
        rows.append([(*judge(elo, ladder, n), at_random[n], at_random[2 * n]) for n in sizes])
        ends.append((4 * len(ladder.seats) / BOTS, *judge(elo, ladder)))
    for budget, (tau, covered, uniform, twice) in zip(BUDGETS, np.mean(rows, axis=0), strict=True):
        print(f"| {spread:,.0f} | {budget} | {tau:.3f} | {uniform:.3f} | {twice:.3f} | {covered:.1%} |")
    matches, tau, covered = np.mean(ends, axis=0)
    print(f"| {spread:,.0f} | {matches:.0f}, when it goes idle | {tau:.3f} | | | {covered:.1%} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print("| Spread | Matches a bot | Ladder | Random | Random, with twice as many | Covered |\n" + "|---" * 6 + "|")
    for spread in (400, 2000):
        compare(spread, options.runs, options.seed)


if __name__ == "__main__":
    main()
