"""The verdicts, lengths and interval coverage of simulated duels. For docs/ratings.md."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import numpy as np
from simulation import pair_wins, win_chance

from arena.game import Game
from arena.game.hosted import HostedGame
from arena.ratings.sequential import SequentialTest
from arena.referee.faults import Fault
from arena.store.records import BotRecord, Fixture, MatchRecord, Rotation
from arena.tournament.duel import Duel, DuelVerdict

DUELS = 2000
DUELS_WITH_A_QUITTER = 400  # these go through the whole of a duel's bookkeeping, which is slower
CAP = 20_000
BATCH = 50
CASES = [(elo, coupling, 0.0) for elo in (0, 20) for coupling in (-0.95, -0.3, 1.0)]
CASES += [(elo, -0.3, 0.0) for elo in (10, 30, 50, 100, 400)]
CASES += [(elo, -0.3, draws) for draws in (0.3, 0.9) for elo in (0, 20, 100)]
QUITTERS = [(0, 0.02), (0, 0.05), (0, 0.08), (-20, 0.05)]


def in_schedule_order(wins: list[float], random: np.random.Generator) -> Iterator[float]:
    """Batches from eight workers, where the ones that A wins arrive sooner, each held until its turn."""
    batches = [wins[start : start + BATCH] for start in range(0, len(wins), BATCH)]
    arrival = [place // 8 + random.random() + (sum(batch) < BATCH) for place, batch in enumerate(batches)]
    waiting, turn = {}, 0
    for place in np.argsort(arrival):
        waiting[place] = batches[place]
        while turn in waiting:
            yield from waiting.pop(turn)
            turn += 1


def duel(wins: Iterator[float]) -> SequentialTest:
    test = SequentialTest()
    while test.verdict is None and test.rotations < CAP:
        test.add(next(wins))
    return test


def duel_with_a_quitter(wins: list[float], quitting: float, random: np.random.Generator) -> DuelVerdict:
    """A forfeits this share of the matches that it loses."""
    contest = Duel(20, HostedGame(Game()))
    sides = [BotRecord(bot, "", "", 0, "", (), True, None) for bot in (1, 2)]
    for number, (won, chances) in enumerate(zip(wins, random.random((len(wins), 2)).tolist(), strict=True)):
        first, second = (
            MatchRecord((1, 2) if (won > half) == (half == 0) else (2, 1), None, "", b"", faults)
            for half, chance in enumerate(chances)
            for faults in [(Fault(half, "crash", "", "", ""),) if won <= half and chance < quitting else ()]
        )
        if contest.add(sides, Rotation(Fixture(number, (1, 2), number, 1), (first, second), 0, (0, 1))):
            break
    return contest.outcome


def print_quitters() -> None:
    random, duels = np.random.default_rng(2), DUELS_WITH_A_QUITTER
    print("\n| A's true lead | Losses that A quits | Stronger | Equal | Weaker | Forfeits |\n" + "|---" * 6 + "|")
    for elo, quitting in QUITTERS:
        chance = win_chance(np.full(CAP // 2, float(elo)))
        wins = (pair_wins(chance, -0.3, random).tolist() for _ in range(duels))
        verdicts: Counter[str] = Counter(duel_with_a_quitter(each, quitting, random) for each in wins)
        shares = " | ".join(f"{verdicts[each] / duels:.1%}" for each in ("stronger", "equal", "weaker", "forfeits"))
        print(f"| {elo} | {quitting:.0%} | {shares} |", flush=True)


def main() -> None:
    headings = "Stronger | Equal | Weaker | Undecided | Median pairs | 90% within | Covered"
    print(f"| A's true lead | Coupling | Draws | {headings} |")
    print("|---" * 10 + "|")
    random, changed = np.random.default_rng(1), 0
    for elo, coupling, draws in CASES:
        chance = win_chance(np.full(CAP, float(elo)))
        tests = []
        for number in range(DUELS):
            wins = pair_wins(chance, coupling, random, draws).tolist()
            tests.append(duel(iter(wins)))
            if number % 20 == 0:
                batched = duel(in_schedule_order(wins, random))
                changed += (batched.verdict, batched.rotations) != (tests[-1].verdict, tests[-1].rotations)
        verdicts = Counter(test.verdict for test in tests)
        shares = " | ".join(f"{verdicts[verdict] / DUELS:.1%}" for verdict in ("stronger", "equal", "weaker", None))
        median, most = np.percentile([test.rotations for test in tests], [50, 90])
        intervals = (test.estimate()[1:] for test in tests)
        covered = np.mean([(low is None or low <= elo) and (high is None or elo <= high) for low, high in intervals])
        case = f"{elo} | {coupling:g} | {draws:.0%}"
        print(f"| {case} | {shares} | {median:,.0f} | {most:,.0f} | {covered:.1%} |", flush=True)
    print(f"\nDuels changed by batches arriving out of order: {changed} of {len(CASES) * DUELS // 20:,}")
    print_quitters()


if __name__ == "__main__":
    main()
