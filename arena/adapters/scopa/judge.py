"""The champion as the judge of Scopa. It is shown each seat's view, and never the hidden cards or what came after."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from random import Random
from types import ModuleType
from typing import Any

from arena.adapters.scopa.mistakes import kind_of, position_line
from arena.adapters.scopa.packing import unpack_deals
from arena.game import Game
from arena.game.judge import Decision, Explanation, Judge
from arena.game.records import PlayedMatch
from arena.game.storage import Storage
from arena.scopa import DealRecord, GameState, Play, Rules, View

_NO_HURRY_MS = 10**9
"""A search that stopped on the clock would give another verdict on another machine."""


class ScopaJudge(Judge):
    smallest_mistake = 0.3

    def __init__(self, rules: Game, storage: Storage, opening: int) -> None:
        super().__init__(rules, storage, opening)
        self.rules = Rules(**rules.options)

    def is_offered(self) -> bool:
        return True

    def caveat(self) -> str:
        if _judging().SEARCHES:
            return ""
        return "The arena was installed without a C compiler, so the champion judged without searching, and roughly."

    def deals_in(self, match: PlayedMatch, seats: Collection[int]) -> dict[int, float]:
        whole = len(seats) * self.rules.plays_per_deal // self.rules.players
        deals = unpack_deals(match.packed, self.rules)
        shares = {
            number: sum(seat in seats for seat, _, _ in deal.moves[self._opening_of(number) :]) / whole
            for number, deal in enumerate(deals, 1)
        }
        return {number: share for number, share in shares.items() if share}

    def decisions(self, match: PlayedMatch, key: bytes, seats: Collection[int], deal: int) -> Iterator[Decision]:
        *earlier, record = unpack_deals(match.packed, self.rules)[:deal]
        state = GameState.of(self.rules, record.layout, _score_after(earlier), deal)
        for number, (seat, card, take) in enumerate(record.plays, 1):
            made = Play(card, take)
            if seat in seats and number > self._opening_of(deal) and len(state.legal_plays()) > 1:
                view = state.view(_NO_HURRY_MS)
                yield Decision(deal, number, seat, view, view.message["legal"], _fields(made), _words(made))
            state.play(made)

    def _opening_of(self, deal: int) -> int:
        return self._opening if deal == 1 else 0

    def suspicion(self, decision: Decision, random: Random) -> float:
        from arena.search import rate_plays

        return rate_plays(decision.view)[_play(decision.made)]

    def advice(self, decision: Decision, random: Random) -> dict[str, Any]:
        return _fields(_judging().advice(decision.view, random.getrandbits(64)))

    def gain(self, decision: Decision, other: dict[str, Any], random: Random) -> float:
        return float(_judging().gain(decision.view, _play(decision.made), _play(other), random.getrandbits(64)))

    def explain(self, decision: Decision, better: dict[str, Any], random: Random) -> Explanation:
        view: View = decision.view
        situation = [f"Hand    {view.hand}", f"Table   {view.table or 'empty'}"]
        kind = kind_of(view, _play(decision.made), _play(better))
        return Explanation(kind, decision.made_words, _words(_play(better)), situation, position_line(view))


def _judging() -> ModuleType:
    """The search's module, imported late so that the commands which never need it do not wait for it."""
    from arena.search import judging

    return judging


def _score_after(deals: list[DealRecord]) -> tuple[int, int]:
    first, second = (sum(deal.points[team].total for deal in deals if deal.points) for team in (0, 1))
    return first, second


def _play(fields: dict[str, Any]) -> Play:
    return Play.of(fields["card"], fields["take"])


def _fields(play: Play) -> dict[str, Any]:
    return {"card": str(play.card), "take": play.take.names()}


def _words(play: Play) -> str:
    return str(play) if play.take else f"laying {play.card}"
