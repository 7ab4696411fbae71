"""A ladder: versions come and go, and matches are spent where they most sharpen the ranking.

The participants whose rating is still unsure take turns by the time that they have used. Each turn is a few pairs
against an opponent of about the same strength. The ratings in here are a quick running estimate, used only to pair.
"""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import accumulate, count
from typing import NamedTuple

from arena.store.records import BotRecord, Lineup, Settings, Tally
from arena.tournament.schedulers.field import Pairing

SLOW_SECONDS = 2.0
"""A pair that takes longer than this is slow."""
_ELO_REACH = 1.96 * 400 / math.log(10)  # half of a 95% interval in Elo, for a standard error of one in log-odds
_PRIOR_INFORMATION = 1 / 16
_FAR = 3.0  # log-odds: the weaker wins under 5%, so a match tells next to nothing
_LONGEST_TURN = 25  # pairs: starting the bots' processes costs more than this many quick ones
_TURN_SECONDS = 1.0
_LEAST_PACE = 0.001
_CAUTION = 6  # chosen by simulation: less ranks a little sooner, but spoils the intervals
_BRIDGING_SHARE = 0.1
_NEWCOMERS_SHARE = 10
_STARTING_SWEEPS = 10


class Turn(NamedTuple):
    bot: int
    pairings: list[Pairing]
    seconds: dict[int, float]
    """What each of the two bots is expected to use, and has been charged."""

    @property
    def is_slow(self) -> bool:
        return sum(self.seconds.values()) > SLOW_SECONDS * len(self.pairings)


class Ladder:
    """Every turn that it hands out must come back through `settle`, played or not.

    >>> settings = Settings(name="ladder", seed="1", protection="none", format="ladder", precision=25)
    >>> ann, bob = (BotRecord(n, name, "", 0, "", (), True, None) for n, name in enumerate(["ann", "bob"], 1))
    >>> ladder = Ladder(settings, [ann, bob])
    >>> ladder.change_field({ann: 0.01, bob: 0.01})
    >>> while turn := ladder.next_turn():
    ...     ladder.settle(turn, [2] * len(turn.pairings), turn.seconds, len(turn.pairings))
    >>> ladder.matches(ann.id), ladder.is_idle
    (20, True)
    """

    def __init__(self, settings: Settings, bots: Iterable[BotRecord], tallies: Iterable[Tally] = ()) -> None:
        """`bots` are all the stored versions, and `tallies` their results."""
        self._settings = settings
        self._wanted_information = (_ELO_REACH / settings.precision) ** 2
        self._bots = {bot.id: bot for bot in bots}
        self._paces: dict[int, float] = {}
        """The field, and the seconds that each of its versions takes of a pair."""
        self._met: defaultdict[int, dict[int, tuple[int, float]]] = defaultdict(dict)
        """Matches and wins, by version and opponent."""
        self._numbers: Counter[Lineup] = Counter()
        self._strengths: defaultdict[int, float] = defaultdict(float)
        self._information: defaultdict[int, float] = defaultdict(float)
        self._matches: Counter[int] = Counter()
        self._used: dict[str, float] = {}
        """By name, so that a new version does not get a new share."""
        self._clock = 0.0
        self._turns: Counter[int] = Counter()
        self._draws = count()
        for tally in tallies:
            lineup = (tally.first, tally.second) * 2
            self._numbers[lineup] = max(self._numbers[lineup], tally.next_number)
            if tally.is_rated and not (self._bots[tally.first].benched or self._bots[tally.second].benched):
                self._add(tally.first, tally.second, 2 * tally.pairs, tally.pairs * tally.wins)
        for bot in _STARTING_SWEEPS * list(self._met):
            self._estimate(bot)

    def change_field(self, paces: Mapping[BotRecord, float]) -> None:
        """The versions that play from now on, each with a first guess at its seconds for a pair."""
        earlier = {self._bots[bot].name: self._strengths[bot] for bot in self._paces}
        self._bots |= {bot.id: bot for bot in paces}
        self._paces = {bot.id: self._paces.get(bot.id, pace) for bot, pace in paces.items() if not bot.benched}
        for bot in self._paces.keys() - self._met.keys():
            self._strengths[bot] = earlier.get(self._bots[bot].name, 0.0)

    def bench(self, bot: int) -> None:
        """Its matches count for nobody."""
        self._paces.pop(bot, None)
        for other, (matches, _) in self._met.pop(bot, {}).items():
            del self._met[other][bot]
            self._matches[other] -= matches
            self._estimate(other)

    def matches(self, bot: int) -> int:
        return self._matches[bot]

    @property
    def provisional(self) -> list[int]:
        """The versions that have yet to play their first matches, and have someone to play."""
        return [bot for bot in self._paces if self._is_provisional(bot) and len(self._paces) > 1]

    @property
    def is_idle(self) -> bool:
        return not self._unsure()

    def next_turn(self, *, may_be_slow: bool = True, most_at_once: int = 1) -> Turn | None:
        """None if nothing is left to learn, or if that is only from slow pairs or from bots that are busy."""
        busy = {bot for bot, turns in self._turns.items() if turns >= most_at_once}
        unsure = self._unsure()
        house = {bot for bot in busy if self._bots[bot].name in self._settings.house}
        for bot in sorted(unsure - busy, key=lambda bot: (self._time_used(bot), self._matches[bot], bot)):
            room = math.inf if may_be_slow else SLOW_SECONDS - self._paces[bot]
            rivals = [other for other, pace in self._paces.items() if pace <= room and other != bot]
            if rivals := [other for other in rivals if other not in busy or other in house]:
                self._clock = self._time_used(bot)
                rival = self._choose(bot, rivals, unsure)
                return self.turn(bot, rival, self._length(bot))
        return None

    def turn(self, bot: int, rival: int, pairs: int, round_number: int = 1) -> Turn:
        """At most `pairs` pairs that have not been handed out before."""
        pairs = max(min(pairs, int(_TURN_SECONDS / (self._paces[bot] + self._paces[rival]))), 1)
        first, second = sorted((bot, rival))  # not by name, which would show the order of anonymous entrants' names
        lineup = first, second, first, second
        numbers = range(self._numbers[lineup], self._numbers[lineup] + pairs)
        self._numbers[lineup] += pairs
        seconds = {each: pairs * self._paces[each] for each in (bot, rival)}
        self._charge(seconds)
        self._turns[bot] += 1
        return Turn(bot, [Pairing(lineup, number, round_number) for number in numbers], seconds)

    def settle(self, turn: Turn, wins: Collection[float], seconds: Mapping[int, float], pairs: int) -> None:
        """`wins` are the first team's in each rated pair, and `seconds` what each bot used of the `pairs` played."""
        self._turns[turn.bot] -= 1
        self._charge({bot: seconds.get(bot, 0) - expected for bot, expected in turn.seconds.items()})
        for bot in self._paces.keys() & seconds.keys() if pairs else ():
            self._paces[bot] = max((self._paces[bot] + seconds[bot] / pairs) / 2, _LEAST_PACE)
        if wins:
            first, second = turn.pairings[0].lineup[:2]
            self._add(first, second, 2 * len(wins), sum(wins))
            for bot in (first, second) * 2:
                self._estimate(bot)

    def has(self, *bots: int) -> bool:
        return all(bot in self._paces for bot in bots)

    def is_slow(self, bot: int, rival: int) -> bool:
        return self._paces[bot] + self._paces[rival] > SLOW_SECONDS

    def _is_provisional(self, bot: int) -> bool:
        return self._matches[bot] < self._settings.matches

    def _unsure(self) -> set[int]:
        """The versions about which more matches would still tell something."""
        by_strength = sorted(self._paces, key=self._strengths.__getitem__)
        strengths = [-math.inf, *(self._strengths[bot] for bot in by_strength), math.inf]
        unsure = set(self.provisional)
        for bot, below, own, above in zip(by_strength, strengths, strengths[1:], strengths[2:], strict=False):
            # Every interval is measured from the anchor, and so holds the anchor's own error.
            wanted = self._wanted_information * (4 if self._bots[bot].name == self._settings.anchor else 1)
            has_rival = min(own - below, above - own) < _FAR
            if has_rival and self._information[bot] < wanted and self._matches[bot] < 8 * wanted:
                unsure.add(bot)
        return unsure

    def _choose(self, bot: int, rivals: list[int], unsure: Collection[int]) -> int:
        """At random, since a bot may do oddly well against one rival, but mostly among the close and the quick."""

        def weight(rival: int) -> float:
            # Pairing on a gap that may be luck would stretch the fitted scale, and its intervals would miss.
            variance = sum(1 / max(self._information[each], _PRIOR_INFORMATION) for each in (bot, rival))
            chance = _chance((self._strengths[bot] - self._strengths[rival]) / math.sqrt(1 + _CAUTION * variance))
            seconds = max(self._paces[bot] + self._paces[rival], _TURN_SECONDS / _LONGEST_TURN)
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
        digest = hashlib.sha256(f"ladder {self._settings.seed} {next(self._draws)}".encode()).digest()
        drawn = totals[-1] * int.from_bytes(digest[:6]) / (1 << 48)
        return next(rival for rival, total in zip(rivals, totals, strict=True) if total >= drawn)

    def _length(self, bot: int) -> int:
        """In pairs. Turns are short while each result can still change who the right opponent is."""
        return min(max(self._matches[bot] // 32, 1), _LONGEST_TURN)

    def _time_used(self, bot: int) -> float:
        """Time that a participant did not use while the others played is not saved up."""
        return max(self._used.get(self._bots[bot].name, 0.0), self._clock)

    def _charge(self, seconds: Mapping[int, float]) -> None:
        for bot, used in seconds.items():
            share = _NEWCOMERS_SHARE if self._is_provisional(bot) else 1
            self._used[self._bots[bot].name] = self._time_used(bot) + used / share

    def _add(self, first: int, second: int, matches: int, wins: float) -> None:
        for bot, other, won in ((first, second, wins), (second, first, matches - wins)):
            before = self._met[bot].get(other, (0, 0.0))
            self._met[bot][other] = before[0] + matches, before[1] + won
            self._matches[bot] += matches

    def _estimate(self, bot: int) -> None:
        """One step of Newton's method, with the opponents' strengths taken as known."""
        strength = self._strengths[bot]
        surprise, information = -_PRIOR_INFORMATION * strength, _PRIOR_INFORMATION
        for other, (matches, wins) in self._met[bot].items():
            chance = _chance(strength - self._strengths[other])
            surprise += wins - matches * chance
            information += matches * chance * (1 - chance)
        self._strengths[bot] += min(max(surprise / information, -1), 1)
        self._information[bot] = information


def _chance(lead: float) -> float:
    return (1 + math.tanh(lead / 2)) / 2
