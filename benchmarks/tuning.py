"""`arena tune`'s search against keeping the best of Optuna's trials, on made-up bots whose best values are known.

Each bot is 300 Elo below its best as it is given, and its last parameter does nothing. Prints the table of
docs/tuning.md. It needs `pip install optuna`.

With --useless it prints instead how often the search and its duel claim a gain where no parameter matters.
"""

import argparse
from collections import Counter
from collections.abc import Callable

import numpy as np
import optuna
from scipy.stats import binomtest
from simulation import win_chance

from arena.ratings.matchups import Floats
from arena.ratings.sequential import SequentialTest
from arena.tuning.parameters import Parameter, Values
from arena.tuning.search import Plan, Search

START = 300
DUELS_FOR_A_SEARCH = 40  # each is on fresh matches, and costs far less than a search
SHAPES: dict[str, Callable[[Floats], Floats]] = {
    "A parabola": lambda distance: distance**2,
    "A sharp peak": lambda distance: distance,
}
"""The share of `START` that is lost, at a distance from the best values at which the bot as given has 1."""


class Bot:
    """Its parameters go from 0 to 10, matter unequally, and interact."""

    def __init__(self, shape: str, size: int, random: np.random.Generator) -> None:
        self.parameters = [Parameter(f"p{number}", 0, 10, "float") for number in range(size)]
        self._shape, self._random = SHAPES[shape], random
        self._best = random.uniform(1, 9, size - 1)
        mixing = np.eye(size - 1) + random.normal(size=(size - 1, size - 1)) / (2 * np.sqrt(size))
        self._mixing = random.uniform(0.4, 1, size - 1)[:, None] * mixing
        given = (self._best + random.uniform(3, 7, size - 1)) % 10
        self._mixing /= np.linalg.norm((given - self._best) @ self._mixing)

    def loss(self, values: Values) -> float:
        distance = np.linalg.norm((np.array(list(values.values()))[:-1] - self._best) @ self._mixing)
        return float(START * self._shape(np.array(distance)))

    def play(self, loss: float, rivals_loss: float, pairs: int) -> Floats:
        """Its share of each pair."""
        return self._random.binomial(2, win_chance(np.array(rivals_loss - loss)), pairs) / 2


class UselessBot(Bot):
    """It plays the same whatever its values are."""

    def loss(self, values: Values) -> float:
        return START


def tuned(bot: Bot, matches: int, *, has_rival: bool) -> float:
    """The Elo by which the search's result falls short of the best values."""
    plan = Plan.within(matches, len(bot.parameters), 2, 1)
    search, loss = Search(bot.parameters, plan.trials, 1), float(START)
    for number in range(plan.rounds):
        rivals_loss, rival = (START / 2, 0) if has_rival else (loss, number)
        shares = np.array([bot.play(bot.loss(each), rivals_loss, plan.rotations) for each in search.next_trials])
        loss = bot.loss(search.add(shares.mean(axis=1), shares.var(axis=1, ddof=1) / plan.rotations, rival).best)
    return loss


def best_trial(bot: Bot, matches: int, seed: int) -> float:
    """Trials of 100 matches, chosen by Optuna's default sampler."""

    def share(trial: optuna.Trial) -> float:
        values = {each.name: trial.suggest_float(each.name, each.low, each.high) for each in bot.parameters}
        return float(bot.play(bot.loss(values), START / 2, 50).mean())

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(share, n_trials=matches // 100)
    return bot.loss(study.best_params)


def duel_verdict(bot: Bot, loss: float, matches: int) -> str:
    """The verdict that `arena tune` ends with: of the search's result against the bot as given, on fresh matches."""
    test = SequentialTest()
    for share in bot.play(loss, START, matches // 2).tolist():
        test.add(2 * share)
        if test.verdict:
            return test.verdict
    return "undecided"


def print_false_claims(runs: int, matches: int) -> None:
    verdicts: Counter[str] = Counter()
    for run in range(runs):
        bot = UselessBot("A parabola", 3, np.random.default_rng(run))
        loss = tuned(bot, matches, has_rival=False)
        verdicts.update(duel_verdict(bot, loss, matches) for _ in range(DUELS_FOR_A_SEARCH))
    duels = verdicts.total()
    low, high = binomtest(verdicts["stronger"], duels).proportion_ci()
    print(f"After {runs:,} searches where nothing matters, {duels:,} duels said: {dict(verdicts.most_common())}")
    print(f"A gain was claimed in {verdicts['stronger'] / duels:.1%} (95% interval {low:.1%} to {high:.1%}).")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=30)
    parser.add_argument("--matches", type=int, default=3000)
    parser.add_argument("--useless", action="store_true", help="tune bots whose values do not matter")
    options = parser.parse_args()
    if options.useless:
        print_false_claims(options.runs, options.matches)
        return
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    print("| The bot's strength is | Parameters | Against a rival | Against itself | Optuna |\n" + "|---" * 5 + "|")
    for shape in SHAPES:
        for size in (3, 6, 10):
            losses = []
            for run in range(options.runs):
                bot = Bot(shape, size, np.random.default_rng([size, run]))
                ours = [tuned(bot, options.matches, has_rival=has_rival) for has_rival in (True, False)]
                losses.append([*ours, best_trial(bot, options.matches, run)])
            cells = (f"{middle:.0f} ({poor:.0f})" for middle, poor in np.quantile(losses, [0.5, 0.9], axis=0).T)
            print(f"| {shape} | {size} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
