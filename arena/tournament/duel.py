"""A tournament of two bots that stops as soon as the sequential test knows."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

import msgspec
from msgspec.structs import asdict, replace

from arena.entrants.remembered import game_of_named
from arena.entrants.sources import Source, find_bot
from arena.game.hosted import HostedGame
from arena.ratings.sequential import ScoreTest, SequentialTest, Verdict
from arena.referee.limits import ADMISSION, Limits
from arena.store.records import BotRecord, Rotation, match_id
from arena.store.result_table import ResultTable
from arena.text import one_line, slug
from arena.tournament.config import Config, config_from_flags, whole_rotations
from arena.tournament.run import run_tournament
from arena.tournament.run_log import Progress

MAX_MATCHES = 20_000
FORFEITS_BORNE = 0.05
"""The share of matches that a side may forfeit before they say more about a bug than about its strength."""
_FORFEITS_TO_GIVE_UP = 10
_REPEATS_TO_GIVE_UP = 20
"""Rotations in a row."""

DuelVerdict = Verdict | Literal["undecided", "forfeits"]


def duel_config(first: str, second: str, *, trust_bots: bool, **flags: Any) -> Config:
    """A duel's configuration. Its folder is named after all that cannot change on resuming, so none is refused."""
    config = config_from_flags(game=flags.pop("game", None) or game_of_named([first, second]), **flags)
    if not flags.get("matches"):
        config = replace(config, matches=whole_rotations(MAX_MATCHES, config.game, is_chosen=False))
    config = replace(config, bots=_sides(first, second, config.game))
    sides = sorted((bot.name or bot.default_name, bot.origin, bot.args) for bot in config.bots)
    limits = {name: value for name, value in asdict(config.limits).items() if name not in ADMISSION}
    if config.limits.disk == Limits().disk:  # duels that were stored before this limit existed keep their folders
        del limits["disk"]
    identity = msgspec.json.encode([sides, config.game_identity, limits, config.seed, trust_bots])
    names = "-".join(slug(name)[:16] for name, _, _ in sides)
    return replace(config, duel_folder=f"duel-{names}-{hashlib.sha256(identity).hexdigest()[:6]}")


def _sides(first: str, second: str, game: HostedGame) -> tuple[Source, ...]:
    """Find the two bots. If they have one name, they go by what the user typed."""
    bots = find_bot(first, game=game), find_bot(second, game=game)
    if bots[0].default_name != bots[1].default_name:
        return bots
    names = [one_line(first, 70), one_line(second, 70)]
    if names[0] == names[1]:
        names = [f"{names[0]} (A)", f"{names[1]} (B)"]
    return tuple(replace(bot, name=name) for bot, name in zip(bots, names, strict=True))


class Duel:
    """Plays a duel and keeps its tally, in which the first bot is A and the second B.

    A forfeit is a loss like any other. Leaving such rotations out would reward a bot for quitting when behind.
    """

    def __init__(self, margin: float, game: HostedGame) -> None:
        self._game = game
        self._seen: set[int] = set()
        self._repeats_in_a_row = 0
        self._first_of_two: Rotation | None = None
        self.test = SequentialTest(margin)
        self.score_test = ScoreTest(margin, game.max_lead) if game.is_ranked_by_score else None
        self.sides: list[BotRecord] = []
        self.counted: list[int] = []
        """The ids of the rotations in the test."""
        self.matches = 0
        self.wins: Counter[int] = Counter()
        """By bot: the counted matches in which it came first alone."""
        self.draws = 0
        self.leads: list[tuple[float, int]] = []
        """In a game with a margin: A's lead in each counted pair, and the game's units that it is spread over."""
        self.forfeits: Counter[int] = Counter()
        self.first_forfeit: dict[int, str] = {}

    def play(self, config: Config, folder: Path, *, trust_bots: bool, cluster: str | None, progress: Progress) -> None:
        def report(done: int, total: int) -> None:
            if done < total:
                progress(self.matches, total)

        self.sides = run_tournament(
            config, folder, trust_bots=trust_bots, cluster=cluster, progress=report, until=self.add
        )

    def add(self, sides: Sequence[BotRecord], rotation: Rotation) -> bool:
        """Count the next rotation, and say whether the duel is over."""
        self.sides = list(sides)
        self.matches += len(rotation.matches)
        for leg, bot in sorted({(leg, bot) for leg, bot, _ in rotation.faults()}):
            self.forfeits[bot] += 1
            self.first_forfeit.setdefault(bot, match_id(rotation.fixture.id, leg))
        if self._is_repeat(rotation):
            self._repeats_in_a_row += 1
        else:
            self._repeats_in_a_row = 0
            self.counted.append(rotation.fixture.id)
            if self._game.side_count == 1:
                self._count_solo(rotation, sides[0].id)
            else:
                self._count(rotation, sides[0].id)
        gives_up = self._forfeits_often() and max(self.forfeits.values()) >= _FORFEITS_TO_GIVE_UP
        return gives_up or self._verdict is not None or self._repeats_in_a_row == _REPEATS_TO_GIVE_UP

    def _is_repeat(self, rotation: Rotation) -> bool:
        """Whether a game without chance has been played in just this way before, which then tells nothing new.

        A mean score needs every match, since how often one repeats is part of it.
        """
        if self._game.has_chance or self._game.opening or self.score_test:
            return False
        known = len(self._seen)
        self._seen.add(hash((rotation.fixture.lineup, *(match.packed for match in rotation.matches))))
        return len(self._seen) == known

    def _count(self, rotation: Rotation, a: int) -> None:
        """Add a rotation to the tests. With more than two sides, each copy of A is compared with each copy of B."""
        table, lineup = ResultTable.of([rotation], self._game), rotation.fixture.lineup
        ours, theirs = ([team for team, bot in enumerate(lineup) if (bot == a) == is_a] for is_a in (True, False))
        self.test.add(2 * fmean(table.wins(one, other)[0] for one in ours for other in theirs) / len(lineup))
        if self.score_test:
            self.score_test.add(float(table.scores[0, ours].mean() - table.scores[0, theirs].mean()) / len(lineup))
        elif self._game.has_margin:
            self.leads.append((float(table.leads(ours[0])[0]), int(table.units[0] + table.cut_short.sum())))
        for leg, match in enumerate(rotation.matches):
            first = [lineup[(side + leg) % len(lineup)] for side, place in enumerate(match.places) if place == 1]
            if len(first) == 1:
                self.wins[first[0]] += 1
            elif first:
                self.draws += 1

    def _count_solo(self, rotation: Rotation, a: int) -> None:
        """The schedule lets the two take turns, and each match is compared with the other bot's beside it."""
        earlier = self._first_of_two
        self._first_of_two = None if earlier else rotation
        if earlier and self.score_test:
            both = sorted((earlier, rotation), key=lambda each: each.fixture.lineup != (a,))
            ours, theirs = ResultTable.of(both, self._game).scores[:, 0].tolist()
            self.score_test.add(ours - theirs)

    def _forfeits_often(self) -> bool:
        each_played = self.matches / 2 if self._game.side_count == 1 else self.matches
        return max(self.forfeits.values(), default=0) > FORFEITS_BORNE * each_played

    @property
    def _verdict(self) -> Verdict | None:
        return (self.score_test or self.test).verdict

    @property
    def outcome(self) -> DuelVerdict:
        return "forfeits" if self._forfeits_often() else self._verdict or "undecided"

    def describe(self) -> str:
        """What follows the count of matches on the progress line."""
        if len(self.counted) < 2:
            return " at most"
        name = one_line(self.sides[0].name, 20)
        if self.score_test:
            return f" at most; {name} leads by {self.score_test.estimate()[0]:+z.3g} a match"
        verb = "been ahead in" if self._game.side_count > 2 else "scored" if self.draws else "won"
        return f" at most; {name} has {verb} {self.test.share:.1%}"
