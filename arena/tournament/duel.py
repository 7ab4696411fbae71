"""A tournament of two bots that stops as soon as the sequential test knows."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from arena.entrants.sources import Source, find_bot
from arena.game import Game
from arena.ratings.sequential import SequentialTest, Verdict
from arena.store.records import BotRecord, PairRecord
from arena.text import one_line, slug
from arena.tournament.config import Config, config_from_flags
from arena.tournament.run import run_tournament
from arena.tournament.run_log import Progress

MAX_MATCHES = 20_000
_FORFEITS_BORNE = 0.05
"""The share of matches that a side may forfeit before they say more about a bug than about its strength."""
_FORFEITS_TO_GIVE_UP = 10
_REPEATS_TO_GIVE_UP = 20
"""Pairs in a row."""

DuelVerdict = Verdict | Literal["undecided", "forfeits"]


def duel_config(first: str, second: str, *, trust_bots: bool, **flags: Any) -> Config:
    """Its folder depends on everything that a stored tournament cannot change, so a duel is never refused."""
    config = config_from_flags(**flags | {"matches": flags.get("matches") or MAX_MATCHES})
    config = replace(config, bots=_sides(first, second))
    sides = sorted((bot.name or bot.default_name, bot.origin, bot.args) for bot in config.bots)
    identity = msgspec.json.encode([sides, config.game_identity, config.limits, config.seed, trust_bots])
    names = "-".join(slug(name)[:16] for name, _, _ in sides)
    return replace(config, duel_folder=f"duel-{names}-{hashlib.sha256(identity).hexdigest()[:6]}")


def _sides(first: str, second: str) -> tuple[Source, ...]:
    """Two bots of one name go by what the user typed."""
    bots = find_bot(first), find_bot(second)
    if bots[0].default_name != bots[1].default_name:
        return bots
    names = [one_line(first, 70), one_line(second, 70)]
    if names[0] == names[1]:
        names = [f"{names[0]} (A)", f"{names[1]} (B)"]
    return tuple(replace(bot, name=name) for bot, name in zip(bots, names, strict=True))


class Duel:
    """A forfeit is a loss like any other. Leaving such pairs out would reward a bot for quitting when behind."""

    def __init__(self, margin: float, game: Game) -> None:
        self._game = game
        self._seen: set[tuple[bytes, bytes]] = set()
        self._repeats_in_a_row = 0
        self.test = SequentialTest(margin)
        self.sides: list[BotRecord] = []
        self.counted: list[int] = []
        """The ids of the pairs in the test. Workers may have stored others beyond the verdict."""
        self.matches = 0
        self.wins = 0
        """A's, in the counted pairs."""
        self.draws = 0
        self.leads: list[tuple[float, int]] = []
        """A's lead in each counted pair, and the game's units that it is spread over."""
        self.forfeits: Counter[int] = Counter()
        self.first_forfeit: dict[int, tuple[int, int]] = {}
        """Each forfeiting bot's first pair and half."""

    def play(self, config: Config, folder: Path, *, trust_bots: bool, cluster: str | None, progress: Progress) -> None:
        def report(done: int, total: int) -> None:
            if done < total:
                progress(self.matches, total)

        self.sides = run_tournament(
            config, folder, trust_bots=trust_bots, cluster=cluster, progress=report, until=self.add
        )

    def add(self, sides: Sequence[BotRecord], pair: PairRecord) -> bool:
        """Count the next pair, and say whether the duel is over."""
        self.sides = list(sides)
        self.matches += 2
        culprits = {half: bot for half in (0, 1) if (bot := pair.blamed(half)) is not None}
        for half, bot in culprits.items():
            self.forfeits[bot] += 1
            self.first_forfeit.setdefault(bot, (pair.fixture.id, half))
        if self._is_repeat(pair):
            self._repeats_in_a_row += 1
        else:
            self._repeats_in_a_row = 0
            self._count(pair, is_a_first=pair.fixture.lineup[0] == sides[0].id)
        gives_up = self._forfeits_often() and max(self.forfeits.values()) >= _FORFEITS_TO_GIVE_UP
        return gives_up or self.test.verdict is not None or self._repeats_in_a_row == _REPEATS_TO_GIVE_UP

    def _is_repeat(self, pair: PairRecord) -> bool:
        if self._game.has_chance or self._game.opening:
            return False
        known = len(self._seen)
        self._seen.add((pair.halves[0].packed, pair.halves[1].packed))
        return len(self._seen) == known

    def _count(self, pair: PairRecord, *, is_a_first: bool) -> None:
        won = [share if is_a_first else 1 - share for share in pair.won]
        lead, forfeits = pair.lead_with_forfeits(self._game), sum(bool(match.fault) for match in pair.halves)
        self.test.add(sum(won))
        self.wins += won.count(1)
        self.draws += won.count(0.5)
        self.leads.append((lead if is_a_first else -lead, pair.units + forfeits))
        self.counted.append(pair.fixture.id)

    def _forfeits_often(self) -> bool:
        return max(self.forfeits.values(), default=0) > _FORFEITS_BORNE * self.matches

    @property
    def outcome(self) -> DuelVerdict:
        return "forfeits" if self._forfeits_often() else self.test.verdict or "undecided"

    def describe(self) -> str:
        """What follows the count of matches on the progress line."""
        if not self.counted:
            return " at most"
        share = (self.wins + self.draws / 2) / 2 / len(self.counted)
        return f" at most; {one_line(self.sides[0].name, 20)} has {'scored' if self.draws else 'won'} {share:.1%}"
