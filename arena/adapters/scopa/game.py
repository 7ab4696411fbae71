"""Scopa's rules, plainly. The referee plays through its quicker storage, and the conformance test tries both."""

from __future__ import annotations

from random import Random
from typing import Any

from arena.adapters.scopa.display import ScopaDisplay
from arena.adapters.scopa.house import HOUSE_BOTS
from arena.adapters.scopa.judge import ScopaJudge
from arena.adapters.scopa.options import ScopaOptions
from arena.adapters.scopa.storage import ScopaStorage
from arena.game import Game, Outcome
from arena.game.hosted import Parts
from arena.game.house import BOTS_FOLDER
from arena.scopa import ALL_PRESETS, Match, Play, Rules
from arena.scopa.dealing import layouts


class Scopa(Game):
    options = Rules().options()
    presets = {name: rules.options() for name, rules in ALL_PRESETS.items()}  # noqa: RUF012
    max_lead = 1100  # the highest target, and a deal
    arena_parts = Parts(
        ScopaOptions,
        ScopaStorage,
        ScopaDisplay,
        judge=ScopaJudge,
        house_bots=HOUSE_BOTS,
        quick_house_bots=("random", "greedy", "expert"),
        starters=BOTS_FOLDER / "starters" / "scopa",
    )

    @property
    def sides(self) -> tuple[int, ...]:  # type: ignore[override]
        return (0, 1, 0, 1)[: Rules(**self.options).players]

    def set_up(self, random: Random) -> None:
        rules = Rules(**self.options)
        self._match = Match(rules, layouts(random.randbytes(16), rules))

    def seat_on_turn(self) -> int:
        return self._match.state.seat

    def view(self, seat: int) -> dict[str, Any]:
        return dict(self._match.state.view().message["view"])

    def legal_plays(self) -> list[dict[str, Any]]:
        return [{"card": str(card), "take": take.names()} for card, take in self._match.state.legal_plays()]

    def apply(self, play: dict[str, Any]) -> None:
        self._match.state.play(Play.of(play["card"], play["take"]))
        if self._match.state.is_over:
            self._match.end_deal()

    def outcome(self) -> Outcome | None:
        match = self._match
        return None if match.winner is None else Outcome(match.winner, match.score, match.reason)

    def picture(self, seat: int | None) -> str:
        state = self._match.state
        hands = (f"Seat {each}: {hand}" for each, hand in enumerate(state.hands) if seat in (None, each))
        return "\n".join([*hands, f"Table: {state.table or 'empty'}"])
