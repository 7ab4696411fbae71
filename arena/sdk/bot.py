"""The two shapes of a Python bot: a function, or a class when it keeps state."""

import random
from collections.abc import Callable

from arena.scopa import Play, Points, Rules, View


class Bot:
    """Base of a bot with state. Each match gets a new one; `seat`, `rules` and `random` are set before `__init__`.

    >>> from arena.sdk import play_match
    >>> class Careless(Bot):
    ...     def play(self, view):
    ...         return self.random.choice(view.legal)
    >>> play_match(Careless, Careless, rules="scopa").reason
    'target'
    """

    seat: int
    rules: Rules
    random: random.Random

    def play(self, view: View) -> Play:
        raise NotImplementedError(f"{type(self).__name__} needs a method play(self, view)")

    def deal_end(self, points: tuple[Points, Points], score: tuple[int, int]) -> None:
        """Called after each deal, with each team's points and the new score."""

    def match_end(self, winner: int, score: tuple[int, int], reason: str) -> None:
        """Called once, with the winning team."""


Player = Callable[[View], Play] | type[Bot]


def new_bot(player: Player, seat: int, rules: Rules, seed: int) -> Bot:
    """The bot for one match. The `random` module is seeded too, so that a plain function repeats itself."""
    if isinstance(player, type) and not issubclass(player, Bot):
        raise TypeError(f"{player.__name__} must be a subclass of arena.sdk.Bot")
    random.seed(seed)
    kind = player if isinstance(player, type) else Bot
    bot: Bot = object.__new__(kind)
    bot.seat, bot.rules, bot.random = seat, rules, random.Random(seed)
    bot.__init__()  # type: ignore[misc]
    if not isinstance(player, type):
        vars(bot)["play"] = player
    return bot


def as_play(play: object) -> Play:
    """What a bot returned, checked."""
    if not isinstance(play, Play):
        raise TypeError(f"the bot returned {play!r}; it must return a Play, one of view.legal")
    return Play.of(*play)  # it may have been made by hand, as Play("7d", ["3c", "4s"])
