"""Coverage with more than two sides and with scores, and the errors of a duel on scores. For docs/ratings.md."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

import numpy as np
from simulation import compared, finish, holds

from arena.ratings.elo import Schedule, rate
from arena.ratings.matchups import Floats, Ints
from arena.ratings.scores import Tables, mean_scores, surprise_of
from arena.ratings.sequential import ScoreTest

RATINGS_PER_CELL = 6000
DUELS = 1000
SETTINGS = {"Plain": (0, 0), "Ties": (0, 250), "A seat worth 200 Elo": (200, 0), "Both": (200, 250)}
"""The worth of the first seat, and the steps that performances are rounded to."""
FIELDS = [(3, 3, 20), (3, 8, 60), (4, 4, 10), (4, 8, 75), (4, 60, 450), (8, 8, 3), (8, 16, 60), (8, 60, 225)]
"""The sides, the bots and the rotations."""
Noise = Callable[[np.random.Generator, int], Floats]
NOISES: dict[str, tuple[Noise, float | None]] = {  # with a standard deviation of 1, and the game's max_lead
    "Normal, no `max_lead`": (lambda random, size: random.normal(size=size), None),
    "Skewed, no `max_lead`": (lambda random, size: random.exponential(size=size) - 1, None),
    "Rare large stakes": (lambda random, size: (random.random(size) < 0.02) / 0.14 - 1 / 7, 8),
}


def random_tables(sides: int, bots: int, rotations: int, random: np.random.Generator) -> Ints:
    return random.random((rotations, bots)).argsort(axis=1)[:, :sides]


def elo_coverage(sides: int, bots: int, rotations: int, worth: float, ties: float, kind: Schedule) -> float:
    """The truth is the rating that unlimited play would give, since ties and seats change how often a bot is ahead."""
    random, covered = np.random.default_rng([sides, bots]), []
    for _ in range(10):
        elo = random.uniform(0, 380, bots)
        tables = random_tables(sides, bots, 40_000 * bots // sides**3 + 300 * bots, random)
        truth = rate(compared(tables, finish(elo, tables, random, worth, ties)))
        for _ in range(RATINGS_PER_CELL // bots // 10):
            tables = random_tables(sides, bots, rotations, random)
            ratings = rate(compared(tables, finish(elo, tables, random, worth, ties)), schedule=kind)
            covered += [holds(rating, truth[bot].elo) for bot, rating in ratings.items()]
    return float(np.mean(covered))


def score_coverage(sides: int, bots: int, rotations: int, noise: Noise, max_lead: float | None) -> float:
    """A bot's score is its own skill, less half of its rivals' mean skill, plus the noise."""
    random, covered = np.random.default_rng([sides, bots]), []
    for _ in range(RATINGS_PER_CELL // bots):
        skill, tables = random.uniform(0, 1, bots), random_tables(sides, bots, rotations, random)
        rivals = (skill[tables].sum(axis=1, keepdims=True) - skill[tables]) / max(sides - 1, 1)
        scores = skill[tables] - rivals / 2 + noise(random, tables.size * sides).reshape(*tables.shape, -1).mean(axis=2)
        truth = skill - (sides > 1) * (skill.sum() - skill) / (bots - 1) / 2
        played = Tables(tables, scores, np.ones(tables.shape, bool))
        surprise = surprise_of(played, ~played.counts, max_lead)
        found = mean_scores(played, surprise, range(bots))
        covered += [score.low <= truth[bot] <= score.high for bot, score in found.items()]
    return float(np.mean(covered))


def score_duels(margins: float, noise: Noise, max_lead: float | None) -> str:
    """A leads by so many times the margin, from the moment that the test has set that."""
    random, verdicts, lengths = np.random.default_rng(1), Counter[str | None](), []
    for _ in range(DUELS):
        test = ScoreTest(20, max_lead)
        for each in noise(random, 20_000).reshape(2, -1).mean(axis=0).tolist():
            test.add(each + margins * (test.margin_in_points or 0))
            if test.verdict:
                break
        verdicts[test.verdict] += 1
        lengths.append(test.rotations)
    shares = " | ".join(f"{verdicts[each] / DUELS:.1%}" for each in ("stronger", "equal", "weaker", None))
    return f"{shares} | {np.median(lengths):,.0f}"


def main() -> None:
    print(f"| Sides | Bots | Rotations | {' | '.join(SETTINGS)} | Both, on a ladder's prior |\n" + "|---" * 8 + "|")
    for field in FIELDS:
        cells = [elo_coverage(*field, *setting, "planned") for setting in SETTINGS.values()]
        cells.append(elo_coverage(*field, *SETTINGS["Both"], "adaptive"))
        print(f"| {' | '.join([*map(str, field), *(f'{100 * cell:.1f}' for cell in cells)])} |", flush=True)
    print(f"\n| Sides | Bots | Rotations | {' | '.join(NOISES)} |\n" + "|---" * 6 + "|")
    for field in [(1, 5, 100), (1, 5, 1000), (2, 5, 100), (2, 20, 1000), (4, 8, 150), (8, 16, 200)]:
        cells = [score_coverage(*field, *noise) for noise in NOISES.values()]
        print(f"| {' | '.join([*map(str, field), *(f'{100 * cell:.1f}' for cell in cells)])} |", flush=True)
    print(
        "\n| Leads | A's lead in margins | Stronger | Equal | Weaker | Undecided | Median pairs |\n" + "|---" * 7 + "|"
    )
    for name, noise in NOISES.items():
        for lead in (0, 1, -1):
            print(f"| {name} | {lead:g} | {score_duels(lead, *noise)} |", flush=True)


if __name__ == "__main__":
    main()
