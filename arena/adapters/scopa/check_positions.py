"""Steering a real match into the positions that bots get wrong.

A made-up position would mislead a bot that counts cards, so the other seats get there by legal play.
"""

import random
from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from arena.adapters.scopa.steps import reply_line, step_by
from arena.game.local_seats import CheckSeats, Trial
from arena.scopa import CardSet, GameState, Layout, Match, Play, Rules
from arena.scopa.captures import table_after, takes
from arena.scopa.cards import CARDS, COIN_BITS, numbers_in
from arena.scopa.dealing import layouts
from arena.scopa.wire import WireMatch

ACE_ON_EMPTY = "an ace on an empty table"
ACE_ON_FULL = "an ace on a full table"
SEVERAL = "several possible captures for one card"
SINGLE_OR_SUM = "a single card before a sum"
NO_CAPTURE = "nothing to take"
LAST_CARD = "the deal's last card"
POSITIONS_TO_CHECK = (ACE_ON_EMPTY, ACE_ON_FULL, SEVERAL, SINGLE_OR_SUM, NO_CAPTURE, LAST_CARD)
_TRIES = 6
_PLACES = (3, 0, 1, 2)
"""The bot's place in each trial's first deal: 0 leads, and the last deals."""


def positions_met(hand: int, table: int, rules: Rules, *, last_card: bool = False) -> Counter[str]:
    """How many cards of a hand meet each difficult case."""
    cases: Counter[str] = Counter([LAST_CARD] if last_card else [])
    can_take = False
    for card in numbers_in(hand):
        choices = takes(table, card, rules)
        can_take = can_take or choices != [0]
        if len(choices) > 1:
            cases[SEVERAL] += 1
        elif card < 4 and table.bit_count() not in (1, 2):
            cases[ACE_ON_FULL if table else ACE_ON_EMPTY] += 1
        elif card >= 4 and choices[0].bit_count() == 1 and takes(table ^ choices[0], card, rules) != [0]:
            cases[SINGLE_OR_SUM] += 1
    if table and not can_take:
        cases[NO_CAPTURE] += 1
    return cases


class _Line(NamedTuple):
    plays: list[tuple[int, int]]
    table: int


class Steering:
    """Plays the other seats of one match. The same seed and the same plays by the bot give the same match."""

    def __init__(self, bot_seat: int, seed: int) -> None:
        self.met: Counter[str] = Counter()
        """The bot's turns, by difficult case."""
        self._bot_seat = bot_seat
        self._random = random.Random(seed)
        self._planned: list[tuple[int, int]] = []

    def choose(self, state: GameState) -> Play:
        if not self._planned:
            lines = [self._random_line(state) for _ in range(_TRIES)]
            self._planned = max(lines, key=lambda line: self._novelty(state, line)).plays
        card, take = self._planned.pop(0)
        return Play(CARDS[card], CardSet.from_bits(take))

    def _random_line(self, state: GameState) -> _Line:
        """Plays up to the bot's turn or the end of the hands. Seats shun captures: a full table is difficult."""
        plays, table, players = [], state.table_bits, state.rules.players
        for offset in range(min((self._bot_seat - state.seat) % players, state.cards_remaining - state.stock)):
            hand = numbers_in(state.hand_bits[(state.seat + offset) % players])
            options = [(card, takes(table, card, state.rules)) for card in self._random.choices(hand, k=2)]
            card, choices = min(options, key=lambda option: option[1] != [0])
            plays.append((card, self._random.choice(choices)))
            table = table_after(table, *plays[-1])
        return _Line(plays, table)

    def _novelty(self, state: GameState, line: _Line) -> float:
        cases = positions_met(state.hand_bits[self._bot_seat], line.table, state.rules)
        novelty = sum(cards / (1 + self.met[case]) ** 2 for case, cards in cases.items())
        return novelty + 100 * self._stops_napoleone(state, line)

    def _stops_napoleone(self, state: GameState, line: _Line) -> bool:
        """Whether the other team takes its first coin, without which the match could end in one deal."""
        team = 1 - self._bot_seat % 2
        theirs = line.plays[(team - state.seat) % 2 :: 2]
        takes_a_coin = any(take and (take | 1 << card) & COIN_BITS for card, take in theirs)
        return takes_a_coin and not state.pile_bits[team] & COIN_BITS


def trials(rules: Rules) -> list[Trial]:
    """Every bot gets a deal's last card, a second deal, a second match and an opening lead. A quick one gets more."""
    seats, a_deal = [seat % rules.players for seat in (2, 1, 3, 0)], 40 // rules.players
    turns = (a_deal + 2, 3, 1000, 2 * a_deal)
    return [Trial(number, seats[number], turns[number], is_optional=number > 1) for number in range(4)]


class SteeredSeats(CheckSeats):
    def __init__(self, trial: Trial, rules: Rules) -> None:
        self._wire = WireMatch(Match(rules, _deals(trial, rules)), [1000 + trial.number] * 4)
        super().__init__(self._wire, trial, (0, 1, 0, 1))
        self._steering = Steering(trial.seat, trial.number)
        self.positions = self._steering.met

    def choose(self) -> bytes | None:
        return None if self.gives_up else reply_line(self._steering.choose(self._wire.match.state))

    def make(self, line: bytes) -> None:
        step = step_by(self._wire, line)
        if step.before.seat == self.trial.seat:
            hand, table, rules = step.before.hands[self.trial.seat], step.before.table, self._wire.match.rules
            self.positions.update(positions_met(hand.bits, table.bits, rules, last_card=bool(step.points)).keys())


def _deals(trial: Trial, rules: Rules) -> Iterator[Layout]:
    """Deals that begin with the bot in the trial's place, holding two aces."""

    def suits(key: bytes) -> bool:
        first = next(layouts(key, rules))
        in_place = (trial.seat - first.dealer - 1 - _PLACES[trial.number]) % rules.players == 0
        return in_place and first.hands[trial.seat].count(1) == 2

    return layouts(next(filter(suits, (b"check %d %d" % (trial.number, attempt) for attempt in count()))), rules)
