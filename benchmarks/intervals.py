"""How often the 95% intervals of ratings and ranks hold the truth. For docs/ratings.md."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import combinations

import numpy as np
from simulation import holds, joined, on_the_scale_of, play, schedule

from arena.ratings.elo import ELO_PER_LOGIT, Rating, Schedule, rate
from arena.ratings.matchups import Floats, Ints, Outcomes
from arena.store.records import Meeting
from arena.tournament.schedulers.swiss import draw_round

COUPLINGS = (-0.8, -0.3, 0.0, 0.5)
RATINGS_PER_CELL = 8000
Tournament = Callable[[Floats, float, np.random.Generator], Outcomes]


def two_bots(pairs: int, win_rate: float, coupling: float, ratings: dict[tuple[int, int, int], Rating]) -> float:
    """The exact coverage: every likely count of lost, split and won pairs, weighted by its chance."""
    lose = 1 - win_rate
    both = (1 - abs(coupling)) * win_rate**2 + abs(coupling) * (win_rate if coupling > 0 else max(0, win_rate - lose))
    split = 2 * (win_rate - both)
    chances = (1 - both - split, split, both)
    covered = 0.0
    for lost in range(pairs + 1):
        for won in range(pairs + 1 - lost):
            counts = (lost, pairs - lost - won, won)
            terms = (
                count * math.log(chance) - math.lgamma(count + 1) for count, chance in zip(counts, chances, strict=True)
            )
            if (weight := math.exp(math.lgamma(pairs + 1) + sum(terms))) > 1e-6:
                if counts not in ratings:
                    outcomes = Outcomes(schedule([(0, 1)], pairs), np.full(pairs, 2), np.repeat(np.arange(3), counts))
                    ratings[counts] = rate(outcomes, anchor=(1, 0.0))[0]
                covered += weight * holds(ratings[counts], ELO_PER_LOGIT * math.log(win_rate / lose))
    return covered


def fixed(seats: Ints, draws: float = 0.0) -> Tournament:
    return lambda elo, coupling, random: play(elo, seats, coupling, random, draws)


def round_robin(bots: int, pairs: int, draws: float = 0.0) -> Tournament:
    return fixed(schedule(list(combinations(range(bots), 2)), pairs), draws)


def knockout(elo: Floats, coupling: float, random: np.random.Generator) -> Outcomes:
    alive, played = list(range(len(elo))), []
    while len(alive) > 1:
        first, second, *alive = alive
        played.append(play(elo, schedule([(first, second)], 10), coupling, random))
        alive.append(first if played[-1].wins.sum() >= 10 else second)
    return joined(played)


def mixed(elo: Floats, coupling: float, random: np.random.Generator) -> Outcomes:
    tables = np.concatenate([random.permutation(len(elo)).reshape(-1, 4) for _ in range(12)])
    return play(elo, np.tile(tables, (5, 1)), coupling, random)


def swiss(rounds: int, pairs: int) -> Tournament:
    def tournament(elo: Floats, coupling: float, random: np.random.Generator) -> Outcomes:
        meetings: list[Meeting] = []
        played = []
        for number in range(rounds):
            drawn = [(one, other or 0) for one, other in draw_round(range(1, len(elo) + 1), meetings)]
            played.append(play(elo, schedule(drawn, pairs) - 1, coupling, random))
            leads = played[-1].wins.reshape(pairs, -1).sum(axis=0) - pairs
            for (one, other), lead in zip(drawn, leads, strict=True):
                meetings.append(Meeting(number, 0, one, other, winner=one if lead > 0 else other if lead else None))
        return joined(played)

    return tournament


FIELDS: dict[str, tuple[int, float, Tournament]] = {  # the bots, the Elo that they are spread over, and the schedule
    "Round robin, 8 bots, 1 pair": (8, 380, round_robin(8, 1)),
    "Round robin, 3 bots, 10 pairs": (3, 380, round_robin(3, 10)),
    "Round robin, 8 bots, 10 pairs": (8, 380, round_robin(8, 10)),
    "Round robin, 8 bots, 100 pairs": (8, 380, round_robin(8, 100)),
    "Round robin, 60 bots, 5 pairs": (60, 380, round_robin(60, 5)),
    "Round robin, 20 bots over 2,000 Elo, 10 pairs": (20, 2000, round_robin(20, 10)),
    "Round robin, 20 bots over 20 Elo, 10 pairs": (20, 20, round_robin(20, 10)),
    "Round robin, 4 bots over 4,000 Elo, 10 pairs": (4, 4000, round_robin(4, 10)),
    "Round robin, 8 bots over 8,000 Elo, 10 pairs": (8, 8000, round_robin(8, 10)),
    "Round robin, 4 bots over 8,000 Elo, 10 pairs": (4, 8000, round_robin(4, 10)),
    "Swiss, 200 bots over 800 Elo, 10 rounds, 10 pairs": (200, 800, swiss(10, 10)),
    "Swiss, 200 bots over 800 Elo, 10 rounds, 5 pairs": (200, 800, swiss(10, 5)),
    "Swiss, 200 bots over 800 Elo, 10 rounds, 1 pair": (200, 800, swiss(10, 1)),
    "Swiss, 100 bots over 800 Elo, 9 rounds, 1 pair": (100, 800, swiss(9, 1)),
    "Swiss, 100 bots over 2,000 Elo, 9 rounds, 1 pair": (100, 2000, swiss(9, 1)),
    "Swiss, 100 bots over 20 Elo, 9 rounds, 1 pair": (100, 20, swiss(9, 1)),
    "Ring, 12 bots, 10 pairs": (12, 380, fixed(schedule([(bot, (bot + 1) % 12) for bot in range(12)], 10))),
    "Gauntlet, 1 against 11, 10 pairs": (12, 380, fixed(schedule([(0, bot) for bot in range(1, 12)], 10))),
    "Knockout, 16 bots, 10 pairs": (16, 380, knockout),
    "Mixed partners, 16 bots, 48 tables, 5 pairs": (16, 380, mixed),
    **{
        f"Round robin, {bots} bots, {pairs} pairs, {draws:.0%} draws": (bots, 380, round_robin(bots, pairs, draws))
        for draws in (0.3, 0.9)
        for bots, pairs in ((2, 10), (2, 100), (8, 10), (8, 100))
    },
}


def field(bots: int, spread: float, tournament: Tournament, coupling: float, kind: Schedule) -> tuple[float, ...]:
    """The coverage of ratings and of ranks, and the root mean square error of the ratings that have an interval."""
    random, covered, ranked, errors = np.random.default_rng(bots), [], [], []
    for _ in range(RATINGS_PER_CELL // bots):
        elo = random.uniform(0, spread, bots)
        ratings = rate(tournament(elo, coupling, random), schedule=kind)
        elo = on_the_scale_of(ratings, elo)
        for bot, rating in ratings.items():
            ranked.append(rating.rank_low <= (elo >= elo[bot]).sum() <= rating.rank_high)
            if rating.low != rating.high:  # a fixed bot, or one with no limits, cannot be wrong
                covered.append(holds(rating, elo[bot]))
                errors += [rating.elo - elo[bot]] if None not in rating else []
    return float(np.mean(covered)), float(np.mean(ranked)), float(np.sqrt(np.mean(np.square(errors))))


def main() -> None:
    couplings = " | ".join(f"Coupling {coupling:g}" for coupling in COUPLINGS)
    print(f"| Two bots | {couplings} |\n|---|---|---|---|---|")
    for pairs in (1, 5, 10, 25, 50, 200):
        ratings: dict[tuple[int, int, int], Rating] = {}
        rates = np.linspace(0.1, 0.9, 41)
        cells = [[100 * two_bots(pairs, chance, coupling, ratings) for chance in rates] for coupling in COUPLINGS]
        figures = (f"{np.mean(cell):.1f} ({min(cell):.1f} to {max(cell):.1f})" for cell in cells)
        print(f"| {2 * pairs} matches | {' | '.join(figures)} |", flush=True)
    print(f"\n| Field | {couplings} | Ranks, at worst | Error |\n|---|---|---|---|---|---|---|")
    for name, setting in FIELDS.items():
        kind: Schedule = "adaptive" if name.startswith(("Swiss", "Knockout")) else "planned"
        of_ratings, of_ranks, errors = zip(*(field(*setting, coupling, kind) for coupling in COUPLINGS), strict=True)
        shares = " | ".join(f"{100 * share:.1f}" for share in (*of_ratings, min(of_ranks)))
        print(f"| {name} | {shares} | {errors[COUPLINGS.index(0)]:.0f} |", flush=True)


if __name__ == "__main__":
    main()
