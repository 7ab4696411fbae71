"""A person's seat at the table."""

import os

import click

from arena.adapters.scopa.steps import reply_line, step_by
from arena.adapters.scopa.words import coloured, deal_summary, long_names, play_words
from arena.game.local_seats import LocalSeats
from arena.game.person import ask
from arena.scopa import GameState, Play
from arena.scopa.cards import SUIT_NAMES
from arena.scopa.wire import WireMatch
from arena.text import count, printable


class PersonSeat(LocalSeats):
    def __init__(self, wire: WireMatch, seat: int) -> None:
        players = wire.match.rules.players
        super().__init__(wire, set(range(players)) - {seat})
        self._wire = wire
        self._seat = seat
        around = ("You", "Right", "Partner", "Left") if players == 4 else ("You", "Opponent")
        self._who = [around[(each - seat) % players] for each in range(players)]
        self._teams = ("us", "them") if seat % 2 == 0 else ("them", "us")
        _show("The suits are denari (coins), coppe (cups), spade (swords) and bastoni (batons).")

    def choose(self) -> bytes | None:
        state, team = self._wire.match.state, self._seat % 2
        if not state.moves:
            self._show_title(state.deal, state.dealer)
        legal, view = state.legal_plays(), state.view()
        _show(f"\nUs:    {_standing(state, team)}\nThem:  {_standing(state, 1 - team)}")
        if state.rules.has_stock:
            _show(f"Stock: {count(state.stock, 'card')}")
        _show(f"Table: {long_names(state.table) or 'empty'}")
        for number, play in enumerate(legal, 1):
            action = f"takes {long_names(play.take)}" if play.take else ""
            if view.outcome(play).scopa:
                action += ": scopa!"
            _show(f"{number:4}) {long_names([play.card]):11} {action}".rstrip())

        def matching(typed: str) -> list[Play]:
            return [
                play
                for number, play in enumerate(legal, 1)
                if typed.replace(" ", "") in (str(number), play.card, f"{play.card.rank}{SUIT_NAMES[play.card.suit]}")
            ]

        chosen = ask(f"its number, a card such as {legal[0].card}", legal, matching)
        return chosen and reply_line(chosen)

    def make(self, line: bytes) -> None:
        step = step_by(self._wire, line)
        seat, words = step.before.seat, play_words(step, long_names)
        if step.before.play == 1 and seat != self._seat:
            self._show_title(step.before.deal, step.before.dealer)
        _show(f"  {self._who[seat]} {words.replace('ays ', 'ay ', 1) if seat == self._seat else words}")
        if step.points:
            _show(f"\n{deal_summary(step, self._teams, self._wire.match.rules, long_names)}")

    def _show_title(self, deal: int, dealer: int) -> None:
        _show(f"\nDeal {deal}. Dealer: {self._who[dealer]}.")


def _show(text: str) -> None:
    click.echo(coloured(printable(text)), color=False if os.environ.get("NO_COLOR") else None)


def _standing(state: GameState, team: int) -> str:
    stats = state.stats[team]
    taken = [count(stats.cards, "card"), count(stats.coins, "coin"), count(state.scope[team], "scopa", "scope")]
    if stats.settebello:
        taken.append("the settebello")
    return f"{count(state.score[team], 'point')}; this deal {', '.join(taken)}"
