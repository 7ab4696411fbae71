"""A ladder: versions come and go, and matches are spent where they most sharpen the ranking.

The participants whose rating is still unsure take turns by the time that they have used. Each turn is a few rotations
against opponents of about the same strength. The ratings in here are a quick running estimate, used only to pair.
"""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import accumulate, count, cycle, islice
from typing import NamedTuple

import numpy as np

from arena.ratings.dispersion import comparison_worth
from arena.ratings.fair_shares import improbable, surprise_of_records
from arena.store.records import BotRecord, Lineup, Settings
from arena.store.result_table import ResultTable
from arena.tournament.schedulers.field import Pairing

SLOW_SECONDS = 2.0
"""A rotation that takes longer than this is slow."""
_ELO_REACH = 1.96 * 400 / math.log(10)  # half of a 95% interval in Elo, for a standard error of one in log-odds
_PRIOR_INFORMATION = 1 / 16
_FAR = 3.0  # log-odds: the weaker wins under 5%, so a match tells next to nothing
_LONGEST_TURN = 25  # rotations: starting the bots' processes costs more than this many quick ones
_TURN_SECONDS = 1.0
_LEAST_PACE = 0.001
_CAUTION = 6  # chosen by simulation: less ranks a little sooner, but spoils the intervals
_BRIDGING_SHARE = 0.1
_NEWCOMERS_SHARE = 10
_STARTING_SWEEPS = 10
_MOST_PARTS = 256


def fewest_matches(precision: float) -> float:
    """No game gives a rating of that `precision` in fewer. A match of many sides tells up to three times one of two."""
    return 4 * (_ELO_REACH / precision) ** 2 / 3


class Turn(NamedTuple):
    bot: int
    """Who gets no other turn meanwhile: the slowest bot of a slow turn, and otherwise the one whose turn it is."""
    pairings: list[Pairing]
    seconds: dict[int, float]
    """What each of its bots is expected to use, and has been charged."""

    @property
    def is_slow(self) -> bool:
        return sum(self.seconds.values()) > SLOW_SECONDS * len(self.pairings)


class Ladder:
    """Hands out a ladder's turns. Every one must come back through `settle`, played or not.

    >>> settings = Settings(name="ladder", seed="1", protection="none", format="ladder", precision=25)
    >>> ann, bob = (BotRecord(n, name, "", 0, "", (), True, None) for n, name in enumerate(["ann", "bob"], 1))
    >>> ladder = Ladder(settings, [ann, bob])
    >>> ladder.change_field({ann: 0.01, bob: 0.01})
    >>> turn = ladder.next_turn()
    >>> turn.pairings[0].lineup, ladder.provisional
    ((1, 2), [1, 2])
    """

    def __init__(
        self, settings: Settings, bots: Iterable[BotRecord], next_numbers: Mapping[Lineup, int] | None = None
    ) -> None:
        """`bots` are all the stored versions, and `next_numbers` follow those of each lineup's stored rotations."""
        self._sides, self._is_by_score = settings.game.side_count, settings.stored_game().is_ranked_by_score
        self._settings = settings
        self._wanted_information = (_ELO_REACH / settings.precision) ** 2
        self._bots = {bot.id: bot for bot in bots}
        self._paces: dict[int, float] = {}
        """The versions that can play, and the seconds that each takes of a rotation."""
        self._field: set[int] = set()
        self._played: list[ResultTable] = []
        """Of every version, since an earlier one may come back."""
        self._met: defaultdict[int, dict[int, tuple[float, float]]] = defaultdict(dict)
        """Matches and wins within the field, by version and opponent."""
        self._numbers: Counter[Lineup] = Counter(next_numbers)
        self._strengths: defaultdict[int, float] = defaultdict(float)
        self._information: defaultdict[int, float] = defaultdict(float)
        self._with_upsets: set[int] = set()
        self._matches: Counter[int] = Counter()
        self._used: dict[str, float] = {}
        """By name, so that a new version does not get a new share."""
        self._clock = 0.0
        self._turns: Counter[int] = Counter()
        self._draws = count()

    def add(self, played: ResultTable) -> None:
        """Take in results, whether of a turn or of earlier runs."""
        if len(played.ids):
            self._played.append(played)
            if len(self._played) > _MOST_PARTS:
                self._played = [ResultTable.joined(self._played)]
            self._estimate_all(self._count(played), sweeps=2)

    def _count(self, table: ResultTable) -> list[int]:
        """As on the leaderboard, only rotations within the field count. Returns the bots that played in those."""
        table = table.played_by(list(self._field))
        among = ~table.has_only([bot.id for bot in self._bots.values() if bot.benched])
        for bot, rotations in Counter(table.teams[table.counted_once(among), 0].tolist()).items():
            self._matches[bot] += self._sides * rotations
        worth, outcomes = comparison_worth(self._sides), table.outcomes(among)
        twos, index = np.unique(outcomes.seats[:, :2], axis=0, return_inverse=True)
        totals = (worth * np.bincount(index.ravel(), column) for column in (outcomes.matches, outcomes.wins))
        for (first, second), matches, wins in zip(twos.tolist(), *totals, strict=True):
            for bot, other, won in ((first, second, wins), (second, first, matches - wins)):
                before = self._met[bot].get(other, (0.0, 0.0))
                self._met[bot][other] = before[0] + float(matches), before[1] + float(won)
        return list(map(int, np.unique(twos)))

    def change_field(self, paces: Mapping[BotRecord, float], sitting_out: Iterable[BotRecord] = ()) -> None:
        """The versions that play from now on, each with a first guess at its seconds for a rotation.

        Those `sitting_out` are in the field too, but cannot be started just now.
        """
        earlier = {self._bots[bot].name: self._strengths[bot] for bot in self._field}
        field = {bot.id: bot for bot in (*paces, *sitting_out)}
        self._bots |= field
        self._paces = {bot.id: self._paces.get(bot.id, pace) for bot, pace in paces.items() if not bot.benched}
        if field.keys() == self._field:
            return
        sweeps = 1 if self._field else _STARTING_SWEEPS
        self._field = set(field)
        for bot in self._field - self._strengths.keys():
            self._strengths[bot] = earlier.get(self._bots[bot].name, 0.0)
        for tally in (self._met, self._matches, self._information):
            tally.clear()
        if self._played:
            self._estimate_all(self._count(ResultTable.joined(self._played)), sweeps)

    def bench(self, bot: int) -> None:
        """Take a version out of play. Its matches count for nobody."""
        self._paces.pop(bot, None)
        for other, (matches, _) in self._met.pop(bot, {}).items():
            del self._met[other][bot]
            self._matches[other] -= round(matches) if self._sides == 2 else 0  # with more sides, the match still counts
            self._estimate(other)

    def matches(self, bot: int) -> int:
        return self._matches[bot]

    @property
    def provisional(self) -> list[int]:
        """The versions that have yet to play their first matches, and have someone to play."""
        return [bot for bot in self._paces if self._is_provisional(bot) and len(self._paces) >= min(self._sides, 2)]

    @property
    def is_idle(self) -> bool:
        return not self._unsure()

    def next_turn(self, *, may_be_slow: bool = True, most_at_once: int = 1) -> Turn | None:
        """The next turn. None if nothing is left to learn, or only from slow rotations or from bots that are busy."""
        busy = {bot for bot, turns in self._turns.items() if turns >= most_at_once}
        unsure = self._unsure()
        house = {bot for bot in busy if self._bots[bot].name in self._settings.house}
        for bot in sorted(unsure - busy, key=lambda bot: (self._time_used(bot), self._matches[bot], bot)):
            room = math.inf if may_be_slow else SLOW_SECONDS - self._paces[bot]
            rivals = [other for other, pace in self._paces.items() if pace <= room and other != bot]
            rivals = [other for other in rivals if other not in busy or other in house]
            if rivals or (self._sides == 1 and room >= 0):
                self._clock = self._time_used(bot)
                chosen: list[int] = []
                while len(chosen) < min(self._sides - 1, len(rivals)):
                    chosen.append(self._choose(bot, [other for other in rivals if other not in chosen], unsure))
                return self.turn(bot, chosen, self._length(bot))
        return None

    def turn(self, bot: int, rivals: Sequence[int], rotations: int, round_number: int = 1) -> Turn:
        """At most so many rotations that have not been handed out before. Copies fill the table evenly."""
        table = list(islice(cycle([bot, *rivals]), self._sides))
        rotations = max(min(rotations, int(_TURN_SECONDS / sum(self._paces[each] for each in table))), 1)
        pairings = []
        for _ in range(rotations):
            # Not by name, which would show the order of anonymous entrants' names.
            lineup = tuple(sorted(table) if self._sides <= 2 else sorted(table, key=lambda _: self._draw()))
            pairings.append(Pairing(lineup, self._numbers[lineup], round_number))
            self._numbers[lineup] += 1
        seconds = {each: rotations * table.count(each) * self._paces[each] for each in table}
        self._charge(seconds)
        turn = Turn(bot, pairings, seconds)
        if turn.is_slow:  # a quick bot goes on with its other turns
            turn = turn._replace(bot=max(seconds, key=seconds.__getitem__))
        self._turns[turn.bot] += 1
        return turn

    def settle(self, turn: Turn, seconds: Mapping[int, float], rotations: int) -> None:
        """`seconds` are what each bot used of the `rotations` that were played. Their results go to `add`."""
        self._turns[turn.bot] -= 1
        self._charge({bot: seconds.get(bot, 0) - expected for bot, expected in turn.seconds.items()})
        if not rotations:
            return
        for bot in self._paces.keys() & seconds.keys():
            pace = seconds[bot] / rotations / turn.pairings[0].lineup.count(bot)
            self._paces[bot] = max((self._paces[bot] + pace) / 2, _LEAST_PACE)

    def has(self, *bots: int) -> bool:
        return all(bot in self._paces for bot in bots)

    def is_slow(self, bot: int, rival: int) -> bool:
        return self._paces[bot] + self._paces[rival] > SLOW_SECONDS

    def _is_provisional(self, bot: int) -> bool:
        return self._matches[bot] < self._settings.matches

    def _unsure(self) -> set[int]:
        """The versions about which more matches would still tell something."""
        if self._is_by_score:  # as many matches as would give the wanted precision between equal bots
            has_table = len(self._paces) >= min(self._sides, 2)
            wanted = max(4 * self._wanted_information, self._settings.matches)
            return {bot for bot in self._paces if has_table and self._matches[bot] < wanted}
        by_strength = sorted(self._paces, key=self._strengths.__getitem__)
        strengths = [-math.inf, *(self._strengths[bot] for bot in by_strength), math.inf]
        unsure = set(self.provisional)
        for bot, below, own, above in zip(by_strength, strengths, strengths[1:], strengths[2:], strict=False):
            # Every interval is measured from the anchor, and so holds the anchor's own error.
            wanted = self._wanted_information * (4 if self._bots[bot].name == self._settings.anchor else 1)
            has_rival = min(own - below, above - own) < _FAR
            most = wanted * (32 if bot in self._with_upsets else 8)
            if has_rival and self._information[bot] < wanted and self._matches[bot] < most:
                unsure.add(bot)
        return unsure

    def _choose(self, bot: int, rivals: list[int], unsure: Collection[int]) -> int:
        """Draw a rival, mostly a close and quick one. It is random, since a bot may do oddly well against one."""

        def weight(rival: int) -> float:
            seconds = max(self._paces[bot] + self._paces[rival], _TURN_SECONDS / _LONGEST_TURN)
            if self._is_by_score:  # a score against any rival tells as much
                return 1 / seconds
            # Pairing on a gap that may be luck would stretch the fitted scale, and its intervals would miss.
            variance = sum(1 / max(self._information[each], _PRIOR_INFORMATION) for each in (bot, rival))
            chance = _chance((self._strengths[bot] - self._strengths[rival]) / math.sqrt(1 + _CAUTION * variance))
            return (chance * (1 - chance)) ** 3 * (2 if rival in unsure else 1) / seconds

        weights = {rival: weight(rival) for rival in rivals}
        # A few unlucky matches can open a gap that the weights alone would never cross again.
        bridge, own = _BRIDGING_SHARE * sum(weights.values()), self._strengths[bot]
        for sign in (1, -1):
            gaps = {rival: sign * (self._strengths[rival] - own) for rival in rivals}
            nearest = min((rival for rival in rivals if gaps[rival] > 0), key=gaps.__getitem__, default=None)
            if nearest is not None and gaps[nearest] > _FAR / 2:
                weights[nearest] += bridge
        totals = list(accumulate(weights.values()))
        drawn = totals[-1] * self._draw()
        return next(rival for rival, total in zip(rivals, totals, strict=True) if total >= drawn)

    def _draw(self) -> float:
        digest = hashlib.sha256(f"ladder {self._settings.seed} {next(self._draws)}".encode()).digest()
        return int.from_bytes(digest[:6]) / (1 << 48)

    def _length(self, bot: int) -> int:
        """A turn's length in rotations. It is short while each result can still change who the right rival is."""
        return min(max(self._matches[bot] // (16 * self._sides), 1), _LONGEST_TURN)

    def _time_used(self, bot: int) -> float:
        """The seconds that a participant is charged with. What it did not use while others played is not saved up."""
        return max(self._used.get(self._bots[bot].name, 0.0), self._clock)

    def _charge(self, seconds: Mapping[int, float]) -> None:
        for bot, used in seconds.items():
            share = _NEWCOMERS_SHARE if self._is_provisional(bot) else 1
            self._used[self._bots[bot].name] = self._time_used(bot) + used / share

    def _estimate_all(self, bots: Sequence[int], sweeps: int) -> None:
        for _ in range(sweeps):
            for bot in bots:
                self._estimate(bot)

    def _estimate(self, bot: int) -> None:
        """One step of Newton's method, with the opponents' strengths taken as known.

        The leaderboard counts only a share of an improbable record against one rival, so it must not settle a bot here.
        """
        strength, met = self._strengths[bot], self._met[bot]
        matches, wins = np.array(list(met.values())).reshape(-1, 2).T
        chance = np.array([_chance(strength - self._strengths[other]) for other in met])
        usual = np.sort(matches)[len(met) // 2] if met else 0
        is_upset = (matches > usual) & (surprise_of_records(matches, wins, chance) > improbable(len(met)))
        self._with_upsets.discard(bot)
        if is_upset.any():
            self._with_upsets.add(bot)
        weights = np.where(is_upset, usual / matches, 1)
        surprise = float(weights @ (wins - matches * chance)) - _PRIOR_INFORMATION * strength
        information = float(weights @ (matches * chance * (1 - chance))) + _PRIOR_INFORMATION
        self._strengths[bot] += min(max(surprise / information, -1), 1)
        self._information[bot] = information


def _chance(lead: float) -> float:
    return (1 + math.tanh(lead / 2)) / 2
