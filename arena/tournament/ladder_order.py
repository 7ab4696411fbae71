"""A ladder's order of play: its own turns, and its participants' challenges.

A ladder has no fixed schedule, so results count as they arrive, and a slow rotation holds up no other.
"""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from arena.store.records import UNRATED, BenchCause, BotRecord, Fixture, Settings
from arena.store.result_table import ResultTable
from arena.store.writer import Writer
from arena.tournament.director import Settle, Work
from arena.tournament.schedulers.ladder import SLOW_SECONDS, Ladder, Turn
from arena.workers.batches import BatchResult, Workers


class Challenge(NamedTuple):
    id: int
    bot: int
    rival: int
    rotations: int
    """How many are still to be played."""


class Running(NamedTuple):
    turn: Turn
    challenge: Challenge | None
    began: float

    @property
    def is_slow(self) -> bool:
        return self.turn.is_slow or time.monotonic() - self.began > 2 * SLOW_SECONDS


class LadderOrder:
    """Plays at most `jobs` quick batches at once. Slow ones come on top, in at most half of the workers' slots.

    `challenge_played` is told the ids of a challenge's rotations, once they are stored.
    """

    needs_every_rotation = False

    def __init__(
        self, settings: Settings, store: Writer, jobs: int, challenge_played: Callable[[Challenge, list[int]], None]
    ) -> None:
        results = store.read()
        self._game = results.game
        self._store = store
        self._jobs = jobs
        self._challenge_played = challenge_played
        self.bots = dict(results.bots)
        self.ladder = Ladder(settings, self.bots.values(), results.history().next_numbers)
        stored = results.result_table()
        self.ladder.add(stored.select(~stored.is_challenge))
        self.challenges: Sequence[Challenge] = ()
        self.running: dict[int, Running] = {}
        """By the id of the batch's first rotation."""
        self.benched: set[int] = set()
        """Since this began."""
        self._ids = count(results.last_rotation() + 1)
        self._is_challenges_turn = True

    def change_field(self, paces: Mapping[BotRecord, float], sitting_out: Iterable[BotRecord] = ()) -> None:
        """Let these versions play from now on. The store and the workers must already know them."""
        self.bots |= {bot.id: bot for bot in paces}
        self.ladder.change_field(paces, sitting_out)

    def next_work(self, workers: Workers, settle: Settle) -> Work | None:
        """A challenge or a turn of the ladder. The two alternate, so that neither starves the other."""
        slow = sum(each.is_slow for each in self.running.values())
        slow_slots = max(workers.slots() // 2, 1)
        if not workers.has_room() or len(self.running) - slow >= self._jobs:
            return None
        challenge = self._next_challenge(may_be_slow=slow < slow_slots)
        turn = None
        if not (challenge and self._is_challenges_turn):
            turn = self.ladder.next_turn(may_be_slow=slow < slow_slots, most_at_once=slow_slots)
        self._is_challenges_turn = bool(turn)
        if turn:
            return self._begin(turn, None)
        if challenge:
            return self._begin(
                self.ladder.turn(challenge.bot, [challenge.rival], challenge.rotations, UNRATED), challenge
            )
        return None

    def _next_challenge(self, *, may_be_slow: bool) -> Challenge | None:
        busy = {each.challenge.bot for each in self.running.values() if each.challenge}
        ready = (each for each in self.challenges if each.bot not in busy and self.ladder.has(each.bot, each.rival))
        return next((each for each in ready if may_be_slow or not self.ladder.is_slow(each.bot, each.rival)), None)

    def _begin(self, turn: Turn, challenge: Challenge | None) -> Work:
        fixtures = [Fixture(next(self._ids), *pairing) for pairing in turn.pairings]
        self.running[fixtures[0].id] = Running(turn, challenge, time.monotonic())
        return Work(fixtures, SLOW_SECONDS)

    def to_store(self, result: BatchResult) -> BatchResult:
        """All of it. Unplayed rotations are forgotten, since the ladder asks for more as long as it needs them."""
        return result

    def stored(self, result: BatchResult, settle: Settle) -> None:
        turn, challenge, _ = self.running.pop(result.first_id)
        self.ladder.settle(turn, _seconds_used(turn, result), len(result.rotations))
        if challenge:
            self._challenge_played(challenge, [each.fixture.id for each in result.rotations])
        elif result.rotations:
            self.ladder.add(ResultTable.of(result.rotations, self._game))
            for rotation in result.rotations:
                settle(rotation)

    def bench(self, bot: int, cause: BenchCause, reason: str, at: int) -> bool:
        """Bench a bot from now on. No rotation is dropped, as in a tournament, since it may have been shown."""
        self._store.bench_from_now(bot, cause, reason)
        self.ladder.bench(bot)
        self.benched.add(bot)
        return True


def _seconds_used(turn: Turn, result: BatchResult) -> dict[int, float]:
    """Each bot's own time. The rest, such as the game's, is shared as the turn's time was expected to be."""
    own = {bot: result.usage[bot].seconds if bot in result.usage else 0.0 for bot in turn.seconds}
    rest = max(result.seconds - sum(own.values()), 0) / sum(turn.seconds.values())
    return {bot: own[bot] + rest * expected for bot, expected in turn.seconds.items()}
