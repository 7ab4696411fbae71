"""The cheapest game there can be, so that a move costs only what the arena adds."""

from random import Random
from typing import Any

from arena.game import Game, Outcome


class Counting(Game):
    """The seats take turns to add 1, 2 or 3 to their own totals, for a hundred plays."""

    name = "counting"
    options = {"players": 2}  # noqa: RUF012
    max_lead = 200

    @property
    def sides(self) -> tuple[int, ...]:  # type: ignore[override]
        return tuple(range(self.options["players"]))

    def set_up(self, random: Random) -> None:
        self.totals = [random.randrange(10) for _ in self.sides]
        self.plays = 0

    def seat_on_turn(self) -> int:
        return self.plays % len(self.totals)

    def legal_plays(self) -> list[dict[str, Any]]:
        return [{"add": 1}, {"add": 2}, {"add": 3}]

    def apply(self, play: dict[str, Any]) -> None:
        self.totals[self.seat_on_turn()] += play["add"]
        self.plays += 1

    def view(self, seat: int) -> dict[str, Any]:
        return {"totals": self.totals}

    def outcome(self) -> Outcome | None:
        return Outcome.by_score(*self.totals) if self.plays == 100 else None
