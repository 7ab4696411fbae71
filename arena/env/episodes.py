"""One table of the referee's own game, cut into episodes: what the PettingZoo and Gymnasium environments share."""

import random
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import SupportsIndex

import numpy as np

from arena.env.deal import Deal
from arena.env.encoding import Flags, Floats, deal_of, observe, play_in
from arena.env.players import player_for
from arena.env.rewards import FORFEIT_MARGIN, is_by_match, margin, win_or_loss
from arena.scopa import Match, Rules
from arena.scopa.dealing import layouts
from arena.scopa.wire import WireMatch
from arena.sdk.bot import Player
from arena.sdk.session import Session
from arena.sdk.turns import reply_for
from arena.search.board import Board

RENDER_MODES = ["ansi", "human"]
_MOVE_TIME_MS = 1000  # what the bots are told, as under the default limits


class Episodes:
    """The caller plays the seats that have no bot. The bots are sent the same messages as in a tournament."""

    def __init__(self, rules: Rules, episode: str, bots: Mapping[int, Player | str], render_mode: str | None) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(f"render_mode must be 'ansi', 'human' or None, not {render_mode!r}")
        self._rules = rules
        self._render_mode = render_mode
        self._by_match = is_by_match(episode)
        self._players = {seat: player_for(bot, rules) for seat, bot in bots.items()}
        self._can_go_on = self._is_running = False
        self._random_state = random.getstate()
        self._deal: Deal | None = None
        self.rewards: list[int] | None = None
        """Each seat's, once the episode is over."""
        self.forfeited = False

    @property
    def seat(self) -> int:
        return self._state.seat

    def start(self, generator: np.random.Generator, *, new_match: bool) -> None:
        """Begin an episode. A deal that was played out is followed by its match's next, so that scores vary."""
        if new_match or not self._can_go_on:
            seeds = generator.integers(1 << 32, size=4).tolist()
            self._match = Match(self._rules, layouts(generator.bytes(16), self._rules))
            self._wire = WireMatch(self._match, seeds)
            self._sessions = {seat: Session(player) for seat, player in self._players.items()}
            for session in self._sessions.values():
                session.answer(self._wire.hello())
        self._state = self._match.state
        self._can_go_on, self.rewards, self.forfeited = False, None, False
        self._play_on()

    def step(self, action: SupportsIndex) -> None:
        """Play for the seat on turn, and then for the bots. A masked action forfeits the match."""
        if not self._is_running:
            raise RuntimeError("no episode is in progress: call reset()")
        play = play_in(self._current_deal(), action)
        if play is None:
            self.forfeited = True
            self._wire.forfeit(self.seat)
        else:
            self._wire.reply(reply_for(play))
        self._play_on()

    def observe(self, seat: int) -> tuple[Floats, Flags]:
        """A seat's observation and mask. Once an episode is over, no action is legal."""
        observation, mask = observe(self._current_deal(), seat)
        if not self._is_running:
            mask[:] = False
        return observation, mask

    def render(self) -> str | None:
        """Every hand, the table and the score."""
        if self._render_mode is None:
            return None
        self._current_deal()
        hands = [f"Seat {seat}: {hand}" for seat, hand in enumerate(self._state.hands)]
        text = "\n".join([*hands, f"Table: {self._state.table or 'empty'}", "Score: {}-{}".format(*self._match.score)])
        if self._render_mode == "ansi":
            return text
        print(text, end="\n\n")
        return None

    def _current_deal(self) -> Deal:
        if self._deal is None:
            raise RuntimeError("no episode is in progress: call reset()")
        return self._deal

    def _play_on(self) -> None:
        """Let the bots play until the caller is on turn or the episode is over. If one raises, so does this."""
        self._is_running, self._deal = False, None
        with self._bots_random():
            while not self._has_ended() and self._wire.seat in self._sessions:
                self._wire.reply(self._tell(self._wire.seat, self._wire.turn(_MOVE_TIME_MS, 0)))
            for seat in self._sessions:
                self._tell(seat, self._wire.notices(seat))
        if self._has_ended():
            self.rewards = [self._reward(seat) for seat in range(self._rules.players)]
            self._can_go_on = self._match.winner is None
        else:
            self._is_running = True
        if self._by_match:
            self._state = self._match.state
        self._deal = deal_of(self._state, Board().load(self._state), self._state.moves)
        if self._render_mode == "human":
            self.render()

    def _tell(self, seat: int, messages: bytes) -> bytes:
        reply = None
        for line in messages.splitlines(keepends=True):
            reply = self._sessions[seat].answer(line)
        return reply or b""

    @contextmanager
    def _bots_random(self) -> Iterator[None]:
        """Give the bots their own state of `random`, so that they neither disturb the caller's nor depend on it."""
        callers_state = random.getstate()
        random.setstate(self._random_state)
        try:
            yield
        finally:
            self._random_state = random.getstate()
            random.setstate(callers_state)

    def _has_ended(self) -> bool:
        return self._match.winner is not None or (self._state.is_over and not self._by_match)

    def _reward(self, seat: int) -> int:
        if self._by_match:
            return win_or_loss(self._match.winner, seat)
        points = self._match.deals[-1].points
        return margin(points, seat) if points else FORFEIT_MARGIN * win_or_loss(self._match.winner, seat)
